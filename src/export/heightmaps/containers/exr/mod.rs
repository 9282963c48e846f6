//! An OpenEXR file of f32, with the same values in R, G and B, which Godot needs. [`zip`] compresses its rows.
//!
//! EXR calls the pixels that are compressed together a *block*, and a block that is ready for the file a *chunk*.
//! Neither has to do with meshes. Here a block is one row, or in a very wide map, a *tile* that is part of one row.

mod deflate;
mod zip;

use super::{ImageInfo, RowSource};
use crate::error::Result;
use crate::export::output::{Output, write_error};
use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock, CompressedTileBlock, TileCoordinates};
use exr::block::writer::ChunksWriter;
use exr::math::RoundingMode;
use exr::meta::BlockDescription;
use exr::meta::attribute::{LevelMode, TileDescription};
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, Vec2};
use rayon::prelude::*;
use std::io;

/// EXR wants channels in alphabetical order.
const CHANNELS: [&str; 3] = ["B", "G", "R"];

pub fn write(output: &mut Output, info: &ImageInfo, source: RowSource) -> Result<()> {
    let blocks = Blocks::new(info.grid.size);
    let headers = [blocks.header()].into_iter().collect();
    let check_compatibility = true;

    // The library's callback can only return the library's errors, so the source's result is carried out in this.
    let mut source_result = Ok(());
    let written = exr::block::write(&mut output.file, headers, check_compatibility, |_, writer| {
        let mut chunks_written = 0;
        source_result = source(&mut |_, rows| {
            for chunk in blocks.compress(rows, chunks_written / blocks.per_row) {
                writer.write_chunk(chunks_written, chunk).map_err(io::Error::other)?;
                chunks_written += 1;
            }
            Ok(())
        });
        Ok(())
    });
    // If the source failed, the library's error would only say that blocks are missing.
    source_result?;
    written.map_err(io::Error::other).map_err(write_error(output.path()))
}

/// How a map is cut into blocks.
struct Blocks {
    map_size: [usize; 2],
    per_row: usize,
    /// The pixels in a block. A row's last may have fewer.
    width: usize,
}

impl Blocks {
    fn new(map_size: [usize; 2]) -> Self {
        let per_row = map_size[0].div_ceil(zip::MAX_BLOCK_WIDTH);
        Self { map_size, per_row, width: map_size[0].div_ceil(per_row) }
    }

    fn header(&self) -> Header {
        let mut description = BlockDescription::ScanLines;
        if self.per_row > 1 {
            description = BlockDescription::Tiles(TileDescription {
                tile_size: Vec2(self.width, 1),
                level_mode: LevelMode::Singular,
                rounding_mode: RoundingMode::Down,
            });
        }
        let [width, height] = self.map_size;
        let channels = CHANNELS.map(|name| ChannelDescription::named(name, SampleType::F32));
        let header = Header::new("height".into(), (width, height), channels.into_iter().collect());
        let mut header = header.with_encoding(Compression::ZIP1, description, LineOrder::Increasing);
        // `Header::new` demands a name, but a file with one layer needs none.
        header.own_attributes.layer_name = None;
        header
    }

    /// The chunks of some whole rows, in order.
    fn compress(&self, rows: &[u8], first_row: usize) -> Vec<Chunk> {
        let rows = rows.par_chunks(size_of::<f32>() * self.map_size[0]).enumerate();
        let chunks = rows.flat_map_iter(|(index, row)| {
            let blocks = row.chunks(size_of::<f32>() * self.width).enumerate();
            blocks.map(move |(column, block)| self.chunk(column, first_row + index, zip::compress(block)))
        });
        chunks.collect()
    }

    fn chunk(&self, column: usize, row: usize, compressed_pixels_le: Vec<u8>) -> Chunk {
        let compressed_block = if self.per_row > 1 {
            let coordinates = TileCoordinates { tile_index: Vec2(column, row), level_index: Vec2(0, 0) };
            CompressedBlock::Tile(CompressedTileBlock { coordinates, compressed_pixels_le })
        } else {
            CompressedBlock::ScanLine(CompressedScanLineBlock { y_coordinate: row as i32, compressed_pixels_le })
        };
        Chunk { layer_index: 0, compressed_block }
    }
}
