//! An uncompressed GeoTIFF of f32, in strips. Its tags say where the pixels lie on the graph's map projection.

use super::{ImageInfo, RowSource};
use crate::assets::geo_keys;
use crate::error::{Error, Result};
use crate::export::heightmaps::encoding::BAND_STEP;
use crate::export::output::{Output, write_error};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

const ROWS_PER_STRIP: usize = BAND_STEP;
/// More bytes of pixels than this need a BigTIFF. A plain TIFF's offsets are u32, and 1 MiB is left for its tags.
const MAX_PLAIN_TIFF_BYTES: usize = (u32::MAX - (1 << 20)) as usize;

type Writer<'a> = &'a mut BufWriter<File>;

pub fn write(output: &mut Output, info: &ImageInfo, source: RowSource) -> Result<()> {
    let path = output.path().to_owned();
    if size_of::<f32>() * info.grid.pixels() > MAX_PLAIN_TIFF_BYTES {
        let tiff = TiffEncoder::new_big(&mut output.file).map_err(tiff_error(&path))?;
        write_image(tiff, &path, info, source)
    } else {
        let tiff = TiffEncoder::new(&mut output.file).map_err(tiff_error(&path))?;
        write_image(tiff, &path, info, source)
    }
}

fn write_image<Kind: TiffKind<OffsetType: Send> + Send>(
    mut tiff: TiffEncoder<Writer, Kind>,
    path: &Path,
    info: &ImageInfo,
    source: RowSource,
) -> Result<()> {
    let [width, height] = info.grid.size;
    let mut image = tiff.new_image::<Gray32Float>(width as u32, height as u32).map_err(tiff_error(path))?;
    image.rows_per_strip(ROWS_PER_STRIP as u32).map_err(tiff_error(path))?;
    write_geo_tags(image.encoder(), info).map_err(tiff_error(path))?;

    source(&mut |_, rows| {
        for strip in rows.chunks(size_of::<f32>() * width * ROWS_PER_STRIP) {
            // The bytes are copied, since they may not be aligned for f32.
            let values: Vec<f32> = bytemuck::pod_collect_to_vec(strip);
            image.write_strip(&values).map_err(io::Error::other)?;
        }
        Ok(())
    })?;
    image.finish().map_err(tiff_error(path))
}

fn write_geo_tags<Kind: TiffKind>(tags: &mut DirectoryEncoder<Writer, Kind>, info: &ImageInfo) -> TiffResult<()> {
    let grid = info.grid;
    let [x, z] = [0, 1].map(|axis| grid.coordinate(axis, 0));
    let [east, north] = match info.geo {
        Some(geo) => geo.world_to_grid([x, z]),
        // North is -z. Subtracting from 0, unlike negating, never gives -0.
        None => [x, 0.0 - z],
    };
    tags.write_tag(Tag::ModelPixelScaleTag, &[grid.spacing, grid.spacing, 0.0][..])?;
    // The tie point pins the pixel at (0, 0, 0) to its position on the projection.
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, east, north, 0.0][..])?;

    let (key_directory, double_params) = geo_keys(info.geo);
    tags.write_tag(Tag::GeoKeyDirectoryTag, &key_directory[..])?;
    if !double_params.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &double_params[..])?;
    }
    Ok(())
}

fn tiff_error(path: &Path) -> impl Fn(TiffError) -> Error {
    move |error| write_error(path)(io::Error::other(error))
}
