//! Reads the tags that put a GeoTIFF on a map grid, and from them finds where it lies in the world.
//!
//! Nothing is reprojected. A file must be north up and on the graph's own map grid, or it is refused with the GDAL
//! command that would make it so.

use super::geokeys::{KeyDirectory, custom_grid_parameters};
use super::{Geo, Placement};
use std::io::{Read, Seek};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
/// The value of `SampleFormat` for unsigned integers, which is also its default.
const UNSIGNED_SAMPLES: u16 = 1;

/// Two custom grids are the same if no parameter differs by this much.
const GRID_TOLERANCE: f64 = 1e-9;
// The range of plausible values in a file's tags, in the map grid's units.
const MIN_PIXEL_SIZE: f64 = 1e-12;
const MAX_GRID_DISTANCE: f64 = 1e12;

/// What a GeoTIFF says about its position and its values. The default stands for a file that has no position.
#[derive(Default)]
pub struct GeoTags {
    transform: Option<GridTransform>,
    /// The EPSG code of the file's map grid.
    epsg: Option<u16>,
    /// The parameters of a grid that the file defines itself, in the order of [`custom_grid_parameters`].
    custom_grid: [Option<f64>; 5],
    has_unsigned_samples: bool,
    /// Whether GDAL's metadata gives the values a scale or an offset.
    has_scale_or_offset: bool,
}

impl GeoTags {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> Self {
        let keys = KeyDirectory::read(decoder);
        let Some(transform) = GridTransform::read(decoder, &keys) else {
            return Self::default();
        };
        let has_unsigned_samples = match decoder.get_tag_u16_vec(Tag::SampleFormat) {
            Ok(formats) => formats.first() == Some(&UNSIGNED_SAMPLES),
            Err(_) => true,
        };
        let metadata_xml = decoder.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
        Self {
            transform: Some(transform),
            epsg: keys.epsg(),
            custom_grid: keys.custom_grid(),
            has_unsigned_samples,
            has_scale_or_offset: metadata_xml.contains(r#"role="scale""#) || metadata_xml.contains(r#"role="offset""#),
        }
    }

    /// Where the image lies in the world, or `None` if its file does not say.
    pub fn placement(&self, geo: &Geo) -> Result<Option<Placement>, String> {
        let Some(transform) = &self.transform else {
            return Ok(None);
        };
        let remedy = format!("reproject it with `gdalwarp -t_srs \"{}\" -r bilinear IN.tif OUT.tif`", geo.grid_name());
        if !transform.is_north_up() {
            return Err(format!("its rows do not run east and its columns south; {remedy}"));
        }
        if !self.is_on_grid_of(geo) {
            let file_grid = match self.epsg {
                Some(code) => format!("EPSG:{code}"),
                None => "another grid".into(),
            };
            let mut message = format!("it is in {file_grid}, not in the graph's map grid; {remedy}");
            if self.epsg.is_some_and(Geo::supports) {
                message += &format!(", or set `crs = \"{file_grid}\"` in [geo]");
            }
            return Err(message);
        }
        Ok(Some(Placement { origin: geo.grid_to_world(transform.first_centre), pixel_size: transform.pixel_size }))
    }

    /// Warnings for a GeoTIFF that is likely to be read other than its user means.
    ///
    /// The flags say whether the asset has a `range`, whether it has an `origin` or a `pixel_size`, and whether the
    /// graph has `[geo]`.
    pub fn warnings(&self, has_range: bool, has_own_placement: bool, has_geo: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        let Some(transform) = &self.transform else {
            return warnings;
        };
        if self.has_unsigned_samples && !has_range {
            warnings.push(
                "its pixels are unsigned, so they span 0 to 1; for metres in 16 bits, say `range = [0, 65535]`".into(),
            );
        }
        if self.has_scale_or_offset {
            warnings.push(
                "its scale and offset are not applied; remove them with `gdal_translate -unscale -ot Float32`".into(),
            );
        }
        if has_geo && has_own_placement {
            warnings.push("its tags are not read, since it has its own `origin` or `pixel_size`".into());
        }
        if !has_geo && !has_own_placement {
            let [size, _] = transform.pixel_size;
            warnings.push(format!(
                "without [geo] its pixels are taken as 1 m, though its tags say {size}; add [geo] or `pixel_size`"
            ));
        }
        warnings
    }

    fn is_on_grid_of(&self, geo: &Geo) -> bool {
        if geo.epsg.is_some() {
            return self.epsg == geo.epsg;
        }
        let mut parameters = self.custom_grid.into_iter().zip(custom_grid_parameters(geo));
        parameters.all(|(found, expected)| found.is_some_and(|found| (found - expected).abs() < GRID_TOLERANCE))
    }
}

/// Where a file's pixels lie on its map grid.
struct GridTransform {
    /// The easting and northing of the first pixel's centre.
    first_centre: [f64; 2],
    /// The step east to the next column, and the step south to the next row.
    pixel_size: [f64; 2],
    /// Whether the file's matrix also rotates or shears.
    is_skewed: bool,
}

impl GridTransform {
    /// A file gives either a pixel scale and a tie point, or a 4 by 4 matrix. With neither, the result is `None`.
    fn read(decoder: &mut Decoder<impl Read + Seek>, keys: &KeyDirectory) -> Option<Self> {
        let scale = decoder.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap_or_default();
        let tie_point = decoder.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap_or_default();
        let matrix = decoder.get_tag_f64_vec(Tag::ModelTransformationTag).unwrap_or_default();

        // The tags give the position of column 0 and row 0, which is the first pixel's centre or its corner.
        let pixels_to_centre = if keys.pixel_is_point() { 0.0 } else { 0.5 };
        let new = |[east, north]: [f64; 2], [step_east, step_south]: [f64; 2], is_skewed| Self {
            first_centre: [east + pixels_to_centre * step_east, north - pixels_to_centre * step_south],
            pixel_size: [step_east, step_south],
            is_skewed,
        };

        if let [step_east, step_south, ..] = scale[..]
            && let [column, row, _, east, north, ..] = tie_point[..]
        {
            let origin = [east - column * step_east, north + row * step_south];
            Some(new(origin, [step_east, step_south], false))
        } else if let [step_east, east_per_row, _, east, north_per_column, step_north, _, north, ..] = matrix[..] {
            let is_skewed = east_per_row != 0.0 || north_per_column != 0.0;
            Some(new([east, north], [step_east, -step_north], is_skewed))
        } else {
            None
        }
    }

    /// Whether the rows run east and the columns south, at a plausible size and position.
    fn is_north_up(&self) -> bool {
        let has_plausible_size = self.pixel_size.iter().all(|size| (MIN_PIXEL_SIZE..MAX_GRID_DISTANCE).contains(size));
        let has_plausible_position = self.first_centre.iter().all(|coordinate| coordinate.abs() < MAX_GRID_DISTANCE);
        !self.is_skewed && has_plausible_size && has_plausible_position
    }
}
