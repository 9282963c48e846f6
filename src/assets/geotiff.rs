//! Reads the tags that place a GeoTIFF on a map grid.

use super::{Geo, Placement};
use std::io::{Read, Seek};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
const RASTER_TYPE_KEY: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const GEOGRAPHIC_GRID_KEY: u16 = 2048;
const PROJECTED_GRID_KEY: u16 = 3072;
const USER_DEFINED: u16 = 32_767;

/// Longitude, latitude, scale, false easting and false northing of a grid that a file defines itself.
const OWN_GRID_KEYS: [u16; 5] = [3080, 3081, 3092, 3082, 3083];

fn own_grid(geo: &Geo) -> [f64; 5] {
    [geo.origin[0], geo.origin[1], 1.0, 0.0, 0.0]
}

/// The key directory for a map of point samples, and the numbers that it refers to.
pub fn geo_keys(geo: Option<&Geo>) -> (Vec<u16>, Vec<f64>) {
    let (projected, metres, wgs_84, transverse_mercator) =
        ((1024, 1), (3076, 9001), (GEOGRAPHIC_GRID_KEY, 4326), (3075, 1));
    let (grid, numbers) = match geo {
        None => (vec![], vec![]),
        Some(Geo { epsg: Some(code), .. }) => (vec![projected, (PROJECTED_GRID_KEY, *code), metres], vec![]),
        Some(geo) => {
            let keys = vec![
                projected,
                wgs_84,
                (PROJECTED_GRID_KEY, USER_DEFINED),
                (3074, USER_DEFINED),
                transverse_mercator,
                metres,
            ];
            (keys, own_grid(geo).into())
        }
    };
    let words = grid.into_iter().chain([(RASTER_TYPE_KEY, PIXEL_IS_POINT)]).map(|(key, value)| [key, 0, 1, value]);
    let doubles = OWN_GRID_KEYS
        .into_iter()
        .zip(0..numbers.len() as u16)
        .map(|(key, nth)| [key, Tag::GeoDoubleParamsTag.to_u16(), 1, nth]);
    let mut entries: Vec<[u16; 4]> = words.chain(doubles).collect();
    entries.sort_unstable();
    ([&[1, 1, 0, entries.len() as u16], entries.as_flattened()].concat(), numbers)
}

#[derive(Default)]
pub struct GeoTags {
    /// The easting and northing of the first pixel's centre, and the steps east and south to the next.
    grid: Option<([f64; 2], [f64; 2])>,
    is_rotated: bool,
    is_unsigned: bool,
    /// GDAL's metadata gives a scale or an offset.
    is_scaled: bool,
    epsg: Option<u16>,
    own_grid: [Option<f64>; 5],
}

impl GeoTags {
    /// The ways in which a placed picture is likely to be read other than its user means.
    pub fn surprises(&self, has_range: bool, has_own_place: bool, has_geo: bool) -> Vec<String> {
        let Some((_, [pixel, _])) = self.grid else { return Vec::new() };
        let surprises = [
            (
                self.is_unsigned && !has_range,
                "its pixels are unsigned, so they span 0 to 1; for metres in 16 bits, say `range = [0, 65535]`".into(),
            ),
            (
                self.is_scaled,
                "its scale and offset are not applied; remove them with `gdal_translate -unscale -ot Float32`".into(),
            ),
            (has_geo && has_own_place, "its tags are not read, since it has its own `origin` or `pixel_size`".into()),
            (
                !has_geo && !has_own_place,
                format!(
                    "without [geo] its pixels are taken as 1 m, though its tags say {pixel}; add [geo] or `pixel_size`"
                ),
            ),
        ];
        surprises.into_iter().filter_map(|(applies, surprise)| applies.then_some(surprise)).collect()
    }

    /// Where the picture lies in the world, if it says.
    pub fn placement(&self, geo: &Geo) -> Result<Option<Placement>, String> {
        let remedy = format!("reproject it with `gdalwarp -t_srs \"{}\" -r bilinear IN.tif OUT.tif`", geo.grid_name());
        if self.is_rotated {
            return Err(format!("its rows do not run east and its columns south; {remedy}"));
        }
        let Some(([east, north], pixel_size)) = self.grid else { return Ok(None) };
        let matches = match geo.epsg {
            Some(code) => self.epsg == Some(code),
            None => self
                .own_grid
                .iter()
                .zip(own_grid(geo))
                .all(|(got, wanted)| got.is_some_and(|got| (got - wanted).abs() < 1e-9)),
        };
        if !matches {
            let own = self.epsg.map_or("another grid".into(), |code| format!("EPSG:{code}"));
            let or_adopt = match self.epsg.filter(|&code| Geo::knows(code)) {
                Some(_) => format!(", or set `crs = \"{own}\"` in [geo]"),
                None => String::new(),
            };
            return Err(format!("it is in {own}, not in the graph's map grid; {remedy}{or_adopt}"));
        }
        Ok(Some(Placement { origin: geo.grid_to_world([east, north]), pixel_size }))
    }

    pub fn read(tiff: &mut Decoder<impl Read + Seek>) -> Self {
        let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
        let doubles = tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default();
        let key = |id: u16| keys.chunks_exact(4).skip(1).find(|entry| entry[0] == id).map(|entry| entry[3]);
        let double = |id: u16| doubles.get(usize::from(key(id)?)).copied();
        let mut numbers = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
        let [scale, tie, matrix] =
            [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag].map(&mut numbers);
        let (corner, steps, is_skewed) = match (&scale[..], &tie[..], &matrix[..]) {
            (&[dx, dy, ..], &[column, row, _, east, north, ..], _) => {
                ([east - column * dx, north + row * dy], [dx, dy], false)
            }
            (_, _, &[dx, skew_x, _, east, skew_y, dy, _, north, ..]) => {
                ([east, north], [dx, -dy], skew_x != 0.0 || skew_y != 0.0)
            }
            _ => return Self::default(),
        };
        let to_centre = if key(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let first = [corner[0] + to_centre * steps[0], corner[1] - to_centre * steps[1]];
        let is_plain = steps.iter().all(|step| (1e-12..1e12).contains(step)) && first.iter().all(|at| at.abs() < 1e12);
        Self {
            grid: Some((first, steps)),
            is_unsigned: tiff.get_tag_u16_vec(Tag::SampleFormat).map_or(true, |formats| formats.first() == Some(&1)),
            is_scaled: tiff
                .get_tag_ascii_string(GDAL_METADATA)
                .is_ok_and(|xml| xml.contains(r#"role="scale""#) || xml.contains(r#"role="offset""#)),
            is_rotated: is_skewed || !is_plain,
            epsg: key(PROJECTED_GRID_KEY).or(key(GEOGRAPHIC_GRID_KEY)).filter(|&code| code != USER_DEFINED),
            own_grid: OWN_GRID_KEYS.map(double),
        }
    }
}
