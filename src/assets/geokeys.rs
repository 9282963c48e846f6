//! Reads and writes a GeoTIFF's key directory, which names its map grid.
//!
//! The directory is one TIFF tag: an array of u16 in rows of four. A key's value is either the u16 in its row, or an
//! f64 in a second tag, the *doubles*.
//!
//! ```text
//! header      version   revision           minor revision   number of keys
//! a u16 key   its ID    0                  1                the value
//! an f64 key  its ID    the doubles' tag   1                an index into the doubles
//! ```

use super::Geo;
use std::io::{Read, Seek};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

// The IDs of keys.
const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const GEOGRAPHIC_CRS_KEY: u16 = 2048;
const PROJECTED_CRS_KEY: u16 = 3072;
const PROJECTION_KEY: u16 = 3074;
const PROJECTION_METHOD_KEY: u16 = 3075;
const LINEAR_UNITS_KEY: u16 = 3076;
/// The IDs of the keys that hold a custom grid's parameters, in the order of [`custom_grid_parameters`].
const CUSTOM_GRID_KEYS: [u16; 5] = [3080, 3081, 3092, 3082, 3083];

// The values of keys.
const PROJECTED_MODEL: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const WGS_84: u16 = 4326;
const TRANSVERSE_MERCATOR: u16 = 1;
const METRES: u16 = 9001;
const USER_DEFINED: u16 = 32_767;

/// The parameters of a graph's map grid, if that has no EPSG code: the longitude and latitude of its origin, its scale,
/// and its false easting and northing.
pub fn custom_grid_parameters(geo: &Geo) -> [f64; 5] {
    let [longitude, latitude] = geo.origin;
    [longitude, latitude, 1.0, 0.0, 0.0]
}

/// The key directory for a map of point samples, and the doubles that it refers to.
pub fn geo_keys(geo: Option<&Geo>) -> (Vec<u16>, Vec<f64>) {
    let short_key = |id: u16, value: u16| [id, 0, 1, value];
    let double_key = |id: u16, index: u16| [id, Tag::GeoDoubleParamsTag.to_u16(), 1, index];

    let mut keys = vec![short_key(RASTER_TYPE_KEY, PIXEL_IS_POINT)];
    let mut doubles = Vec::new();
    if let Some(geo) = geo {
        keys.push(short_key(MODEL_TYPE_KEY, PROJECTED_MODEL));
        keys.push(short_key(PROJECTED_CRS_KEY, geo.epsg.unwrap_or(USER_DEFINED)));
        keys.push(short_key(LINEAR_UNITS_KEY, METRES));
        if geo.epsg.is_none() {
            keys.push(short_key(GEOGRAPHIC_CRS_KEY, WGS_84));
            keys.push(short_key(PROJECTION_KEY, USER_DEFINED));
            keys.push(short_key(PROJECTION_METHOD_KEY, TRANSVERSE_MERCATOR));
            for (id, parameter) in CUSTOM_GRID_KEYS.into_iter().zip(custom_grid_parameters(geo)) {
                keys.push(double_key(id, doubles.len() as u16));
                doubles.push(parameter);
            }
        }
    }

    // The format wants the keys in order of their IDs.
    keys.sort_unstable();
    let header = [1, 1, 0, keys.len() as u16];
    ([&header, keys.as_flattened()].concat(), doubles)
}

/// The keys of a file that is being read. A missing or unreadable tag counts as empty.
pub struct KeyDirectory {
    directory: Vec<u16>,
    doubles: Vec<f64>,
}

impl KeyDirectory {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> Self {
        Self {
            directory: decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
            doubles: decoder.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
        }
    }

    /// Whether the file's coordinates are those of its pixels' centres, and not of their top left corners.
    pub fn pixel_is_point(&self) -> bool {
        self.short(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT)
    }

    /// The EPSG code of the file's coordinates, unless it defines a custom grid.
    pub fn epsg(&self) -> Option<u16> {
        let code = self.short(PROJECTED_CRS_KEY).or(self.short(GEOGRAPHIC_CRS_KEY));
        code.filter(|&code| code != USER_DEFINED)
    }

    /// Those of a custom grid's parameters that the file has, in the order of [`custom_grid_parameters`].
    pub fn custom_grid(&self) -> [Option<f64>; 5] {
        CUSTOM_GRID_KEYS.map(|id| self.double(id))
    }

    fn short(&self, id: u16) -> Option<u16> {
        let (rows, _) = self.directory.as_chunks::<4>();
        let [.., value] = rows.iter().skip(1).find(|[key, ..]| *key == id)?;
        Some(*value)
    }

    fn double(&self, id: u16) -> Option<f64> {
        let index = self.short(id)?;
        self.doubles.get(usize::from(index)).copied()
    }
}
