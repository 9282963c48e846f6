//! The file formats around a map's pixels. Each takes them a band at a time.

use super::pixels::Encoding;
use super::png::Png;
use crate::assets::Geo;
use crate::error::Result;
use crate::export::output::{Output, failed};
use crate::grid::MapGrid;
use rayon::prelude::*;
use std::io::{self, Seek, Write};
use tiff::encoder::{TiffEncoder, TiffKind, colortype::Gray32Float};
use tiff::tags::Tag;

/// A band is a multiple of this many rows, unless it is the last. Strips and segments divide it, so that a file's
/// bytes do not depend on the bands' size.
pub const BAND_STEP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Raw,
    Png,
    Tiff,
    Exr,
}

/// Takes which of the tile's files some rows are for, and their pixels.
pub type Sink<'a> = &'a mut (dyn FnMut(usize, &[u8]) -> io::Result<()> + Send);

pub struct Layout<'a> {
    pub grid: &'a MapGrid,
    pub encoding: Encoding,
    pub geo: Option<&'a Geo>,
}

impl Container {
    /// `produce` hands all the rows to its sink. Only PNGs come several to a tile.
    pub fn write(
        self,
        outputs: &mut [Output],
        layout: &Layout,
        produce: impl FnOnce(Sink) -> Result<()>,
    ) -> Result<()> {
        let path = outputs[0].path().to_owned();
        let file = &mut outputs[0].file;
        let is_big = 4 * layout.grid.pixels() > (u32::MAX - (1 << 20)) as usize;
        let written = match self {
            Self::Raw => return produce(&mut |_, rows| file.write_all(rows)),
            Self::Png => pngs(outputs, layout, produce),
            Self::Tiff if is_big => {
                TiffEncoder::new_big(file).and_then(|tiff| geotiff(tiff, layout, produce)).map_err(io::Error::other)
            }
            Self::Tiff => {
                TiffEncoder::new(file).and_then(|tiff| geotiff(tiff, layout, produce)).map_err(io::Error::other)
            }
            Self::Exr => exr(file, layout.grid.size, produce).map_err(io::Error::other),
        };
        written.map_err(failed(&path))?
    }
}

fn pngs(outputs: &mut [Output], layout: &Layout, produce: impl FnOnce(Sink) -> Result<()>) -> io::Result<Result<()>> {
    let pngs = outputs.iter_mut().map(|output| Png::new(&mut output.file, layout.grid.size, layout.encoding));
    let mut pngs = pngs.collect::<io::Result<Vec<_>>>()?;
    match produce(&mut |file, rows| pngs[file].add(rows)) {
        Ok(()) => pngs.into_iter().try_for_each(Png::finish).map(Ok),
        failure => Ok(failure),
    }
}

fn geotiff<K: TiffKind<OffsetType: Send> + Send>(
    mut tiff: TiffEncoder<impl Write + Seek + Send, K>,
    Layout { grid, geo, .. }: &Layout,
    produce: impl FnOnce(Sink) -> Result<()>,
) -> tiff::TiffResult<Result<()>> {
    let [width, height] = grid.size;
    let mut image = tiff.new_image::<Gray32Float>(width as u32, height as u32)?;
    image.rows_per_strip(BAND_STEP as u32)?;
    let [x, z] = [0, 1].map(|axis| grid.coordinate(axis, 0));
    let [east, north] = geo.map_or([x, 0.0 - z], |geo| geo.world_to_grid([x, z]));
    let (keys, numbers) = crate::assets::geo_keys(*geo);
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[grid.spacing, grid.spacing, 0.0][..])?;
    image.encoder().write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, east, north, 0.0][..])?;
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &keys[..])?;
    if !numbers.is_empty() {
        image.encoder().write_tag(Tag::GeoDoubleParamsTag, &numbers[..])?;
    }
    let produced = produce(&mut |_, rows| {
        let strips = rows.chunks(4 * width * BAND_STEP).map(bytemuck::pod_collect_to_vec::<u8, f32>);
        strips.into_iter().try_for_each(|strip| image.write_strip(&strip)).map_err(io::Error::other)
    });
    if produced.is_ok() { image.finish().map(Ok) } else { Ok(produced) }
}

/// The same values go in R, G and B, which Godot needs. Heights barely compress, and trying takes twenty times as long.
fn exr(
    file: impl Write + Seek + Send,
    [width, height]: [usize; 2],
    produce: impl FnOnce(Sink) -> Result<()>,
) -> exr::error::Result<Result<()>> {
    use exr::block::{BlockIndex, UncompressedBlock, writer::ChunksWriter};
    use exr::meta::{BlockDescription, header::Header};
    use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, Vec2};

    let channels = ["B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
    let mut header = Header::new("height".into(), (width, height), channels.into_iter().collect()).with_encoding(
        Compression::Uncompressed,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    let (lines, mut produced) = (Compression::Uncompressed.scan_lines_per_block(), Ok(()));
    let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let mut done = 0;
        produced = produce(&mut |_, rows| {
            let blocks = rows.par_chunks(4 * width * lines).enumerate().map(|(nth, rows)| {
                let data = rows.chunks(4 * width).flat_map(|row| [row; 3]).collect::<Vec<_>>().concat();
                let (pixel_position, pixel_size) =
                    (Vec2(0, (done + nth) * lines), Vec2(width, rows.len() / (4 * width)));
                let index = BlockIndex { layer: 0, level: Vec2(0, 0), pixel_position, pixel_size };
                UncompressedBlock { index, data }.compress_to_chunk(&meta.headers)
            });
            for block in blocks.collect::<Vec<_>>() {
                block.and_then(|block| writer.write_chunk(done, block)).map_err(io::Error::other)?;
                done += 1;
            }
            Ok(())
        });
        Ok(())
    });
    if produced.is_ok() { written.map(Ok) } else { Ok(produced) }
}
