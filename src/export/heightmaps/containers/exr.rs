//! An OpenEXR file of f32, with the same values in R, G and B, which Godot needs.
//!
//! It is not compressed: heights barely shrink, and trying takes twenty times as long.
//!
//! EXR stores rows in *blocks*, and calls a block that is ready for the file a *chunk*. Neither has to do with meshes.

use super::{ImageInfo, RowSource};
use crate::error::Result;
use crate::export::output::{Output, write_error};
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, Vec2};
use rayon::prelude::*;
use std::io;

/// EXR wants channels in alphabetical order.
const CHANNELS: [&str; 3] = ["B", "G", "R"];
const COMPRESSION: Compression = Compression::Uncompressed;

pub fn write(output: &mut Output, info: &ImageInfo, source: RowSource) -> Result<()> {
    let [width, height] = info.grid.size;
    let rows_per_block = COMPRESSION.scan_lines_per_block();
    let block_bytes = size_of::<f32>() * width * rows_per_block;
    let headers = [header(width, height)].into_iter().collect();
    let check_compatibility = true;

    // The library's callback can only return the library's errors, so the source's result is carried out in this.
    let mut source_result = Ok(());
    let written = exr::block::write(&mut output.file, headers, check_compatibility, |metadata, writer| {
        let mut blocks_written = 0;
        source_result = source(&mut |_, rows| {
            let chunks = rows.par_chunks(block_bytes).enumerate().map(|(index, rows)| {
                let first_row = (blocks_written + index) * rows_per_block;
                block(rows, width, first_row).compress_to_chunk(&metadata.headers)
            });
            for chunk in chunks.collect::<Vec<_>>() {
                let chunk = chunk.map_err(io::Error::other)?;
                writer.write_chunk(blocks_written, chunk).map_err(io::Error::other)?;
                blocks_written += 1;
            }
            Ok(())
        });
        Ok(())
    });
    // If the source failed, the library's error would only say that blocks are missing.
    source_result?;
    written.map_err(io::Error::other).map_err(write_error(output.path()))
}

fn header(width: usize, height: usize) -> Header {
    let channels = CHANNELS.map(|name| ChannelDescription::named(name, SampleType::F32));
    let header = Header::new("height".into(), (width, height), channels.into_iter().collect());
    let mut header = header.with_encoding(COMPRESSION, BlockDescription::ScanLines, LineOrder::Increasing);
    // `Header::new` demands a name, but a file with one layer needs none.
    header.own_attributes.layer_name = None;
    header
}

/// A block of some rows. Each row is stored once for each channel.
fn block(rows: &[u8], width: usize, first_row: usize) -> UncompressedBlock {
    let row_bytes = size_of::<f32>() * width;
    let mut data = Vec::with_capacity(CHANNELS.len() * rows.len());
    for row in rows.chunks(row_bytes) {
        for _ in CHANNELS {
            data.extend_from_slice(row);
        }
    }
    let index = BlockIndex {
        layer: 0,
        level: Vec2(0, 0),
        pixel_position: Vec2(0, first_row),
        pixel_size: Vec2(width, rows.len() / row_bytes),
    };
    UncompressedBlock { index, data }
}
