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

use super::projection::{DEGREE_CODES, Projection, metres_per_height_unit};
use super::{Crs, Geo};
use tiff::tags::Tag;

// The IDs of keys.
const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const GEOGRAPHIC_CRS_KEY: u16 = 2048;
const DATUM_KEY: u16 = 2050;
const PRIME_MERIDIAN_KEY: u16 = 2051;
const ANGULAR_UNITS_KEY: u16 = 2054;
const SEMI_MAJOR_AXIS_KEY: u16 = 2057;
const SEMI_MINOR_AXIS_KEY: u16 = 2058;
const INVERSE_FLATTENING_KEY: u16 = 2059;
const PRIME_LONGITUDE_KEY: u16 = 2061;
const TO_WGS_84_KEY: u16 = 2062;
const PROJECTED_CRS_KEY: u16 = 3072;
const PROJECTION_KEY: u16 = 3074;
const PROJECTION_METHOD_KEY: u16 = 3075;
const LINEAR_UNITS_KEY: u16 = 3076;
const LINEAR_UNIT_SIZE_KEY: u16 = 3077;
const VERTICAL_CRS_KEY: u16 = 4096;
const VERTICAL_UNITS_KEY: u16 = 4099;
// A projection's parameters. Each has several keys, and writers differ in which they use. landform writes the first.
const LONGITUDE_KEYS: &[u16] = &[3080, 3084, 3088, 3095];
const LATITUDE_KEYS: &[u16] = &[3081, 3085, 3089];
const SCALE_KEYS: &[u16] = &[3092, 3093];
const FALSE_EASTING_KEYS: &[u16] = &[3082, 3086, 3090];
const FALSE_NORTHING_KEYS: &[u16] = &[3083, 3087, 3091];
const STANDARD_PARALLEL_KEYS: [u16; 2] = [3078, 3079];

// The values of keys.
const PROJECTED_MODEL: u16 = 1;
const GEOGRAPHIC_MODEL: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const WGS_84: u16 = 4326;
const TRANSVERSE_MERCATOR: u16 = 1;
const MERCATOR: u16 = 7;
const LAMBERT_CONIC_2_PARALLELS: u16 = 8;
const LAMBERT_CONIC_1_PARALLEL: u16 = 9;
const LAMBERT_AZIMUTHAL: u16 = 10;
const ALBERS: u16 = 11;
const AZIMUTHAL_EQUIDISTANT: u16 = 12;
const POLAR_STEREOGRAPHIC: u16 = 15;
const OBLIQUE_STEREOGRAPHIC: u16 = 16;
const CASSINI: u16 = 18;
const METRES: u16 = 9001;
const GREENWICH: u16 = 8901;
const DEGREES: [u16; 2] = [9102, 9122];
const USER_DEFINED: u16 = 32_767;
/// Units of length, and the metres in each.
const UNITS: [(u16, f64); 6] =
    [(METRES, 1.0), (9002, 0.3048), (9003, 1200.0 / 3937.0), (1025, 0.001), (1033, 0.01), (9036, 1000.0)];

const WGS_84_SEMI_MAJOR_AXIS: f64 = 6_378_137.0;
/// Two scales, or two offsets in metres, are the same if they differ by less than this.
const GRID_TOLERANCE: f64 = 1e-9;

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
            let [longitude, latitude] = geo.origin;
            for (ids, parameter) in [
                (LONGITUDE_KEYS, longitude),
                (LATITUDE_KEYS, latitude),
                (SCALE_KEYS, 1.0),
                (FALSE_EASTING_KEYS, 0.0),
                (FALSE_NORTHING_KEYS, 0.0),
            ] {
                keys.push(double_key(ids[0], doubles.len() as u16));
                doubles.push(parameter);
            }
        }
    }

    // The format wants the keys in order of their IDs.
    keys.sort_unstable();
    let header = [1, 1, 0, keys.len() as u16];
    ([&header, keys.as_flattened()].concat(), doubles)
}

/// The keys of a file that is being read.
pub struct KeyDirectory {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    /// The values of the keys that are text, each ended by `|`.
    pub texts: String,
}

impl KeyDirectory {
    /// Whether the file's coordinates are those of its pixels' centres, and not of their top left corners.
    pub fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT)
    }

    /// The CRS of the file's coordinates, if it names or defines one.
    pub fn crs(&self) -> Option<Crs> {
        let is_projected = match self.code(MODEL_TYPE_KEY) {
            Some(PROJECTED_MODEL) => true,
            Some(GEOGRAPHIC_MODEL) => false,
            _ => self.row(PROJECTED_CRS_KEY).is_some() || self.esri_definition().is_some(),
        };
        let code = if is_projected { self.code(PROJECTED_CRS_KEY).map(u32::from) } else { self.geographic_code() };
        if let Some(code) = code {
            return Some(Crs::Epsg(code));
        }

        if let Some(oddity) = self.oddity() {
            return Some(Crs::Unsupported(oddity.into()));
        }
        if !is_projected {
            return Some(Crs::Defined { text: format!("+proj=longlat {}", self.ellipsoid()?), base: None });
        }
        match self.esri_definition() {
            Some(text) if self.code(PROJECTION_METHOD_KEY).is_none() => Some(Crs::parse(text)),
            _ => self.own_grid(),
        }
    }

    /// The WKT that ArcGIS writes for a grid that the keys cannot describe.
    fn esri_definition(&self) -> Option<&str> {
        self.texts.split('|').find_map(|text| text.strip_prefix("ESRI PE String = "))
    }

    /// What in a file's own definition is not supported, if anything.
    fn oddity(&self) -> Option<&'static str> {
        let has_other_meridian = self.code(PRIME_MERIDIAN_KEY).is_some_and(|code| code != GREENWICH)
            || self.double(PRIME_LONGITUDE_KEY).is_some_and(|longitude| longitude != 0.0);
        if has_other_meridian {
            Some("longitudes that are not counted from Greenwich")
        } else if self.code(ANGULAR_UNITS_KEY).is_some_and(|code| !DEGREES.contains(&code)) {
            Some("angles that are not in degrees")
        } else if self.code(LINEAR_UNITS_KEY).is_some() && self.metres_per_unit().is_none() {
            Some("an unusual unit of length")
        } else {
            None
        }
    }

    /// What the file's coordinates must be multiplied by, where it overrides the unit of its EPSG grid.
    pub fn coordinate_scale(&self) -> f64 {
        let ratio = || {
            let grid = Projection::new(&Crs::Epsg(self.code(PROJECTED_CRS_KEY)?.into()), None).ok()?;
            Some(self.metres_per_unit()? / grid.metres_per_unit()?)
        };
        ratio().filter(|ratio| (ratio - 1.0).abs() > GRID_TOLERANCE).unwrap_or(1.0)
    }

    /// The metres in a unit of height, if the keys say.
    pub fn metres_per_height_unit(&self) -> Option<f64> {
        self.unit(VERTICAL_UNITS_KEY).or_else(|| metres_per_height_unit(self.code(VERTICAL_CRS_KEY)?.into()))
    }

    /// A map grid that the file defines itself, by a projection and its parameters.
    fn own_grid(&self) -> Option<Crs> {
        let unit = self.metres_per_unit().unwrap_or(1.0);
        let base = self.geographic_code();
        let parameter = |ids: &[u16]| ids.iter().find_map(|&id| self.double(id));
        let longitude = parameter(LONGITUDE_KEYS).unwrap_or(0.0);
        let latitude = parameter(LATITUDE_KEYS).unwrap_or(0.0);
        let scale = parameter(SCALE_KEYS).unwrap_or(1.0);
        let false_easting = parameter(FALSE_EASTING_KEYS).unwrap_or(0.0) * unit;
        let false_northing = parameter(FALSE_NORTHING_KEYS).unwrap_or(0.0) * unit;
        let [first_parallel, second_parallel] = STANDARD_PARALLEL_KEYS.map(|id| self.double(id).unwrap_or(latitude));

        let method = self.code(PROJECTION_METHOD_KEY);
        let differences = [scale - 1.0, unit - 1.0, false_easting, false_northing];
        let is_local = differences.iter().all(|difference| difference.abs() < GRID_TOLERANCE);
        let has_wgs84_size = self.double(SEMI_MAJOR_AXIS_KEY).is_none_or(|axis| axis == WGS_84_SEMI_MAJOR_AXIS);
        let is_on_wgs84 = base.map_or(has_wgs84_size, |code| DEGREE_CODES.contains(&code));
        if is_local && is_on_wgs84 && method == Some(TRANSVERSE_MERCATOR) {
            return Some(Crs::Local([longitude, latitude]));
        }

        let origin = format!("+lon_0={longitude} +x_0={false_easting} +y_0={false_northing}");
        let parallels = format!("+lat_1={first_parallel} +lat_2={second_parallel}");
        // The file gives a UTM zone by its EPSG code, or a method and its parameters.
        let projection = match (self.code(PROJECTION_KEY), method) {
            (Some(code @ 16_001..=16_060), _) => format!("utm +zone={}", code - 16_000),
            (Some(code @ 16_101..=16_160), _) => format!("utm +zone={} +south", code - 16_100),
            (_, Some(TRANSVERSE_MERCATOR)) => format!("tmerc {origin} +lat_0={latitude} +k={scale}"),
            (_, Some(MERCATOR)) if first_parallel == 0.0 => format!("merc {origin} +k={scale}"),
            (_, Some(MERCATOR)) => format!("merc {origin} +lat_ts={first_parallel}"),
            (_, Some(LAMBERT_CONIC_2_PARALLELS | LAMBERT_CONIC_1_PARALLEL)) => {
                format!("lcc {origin} +lat_0={latitude} {parallels} +k_0={scale}")
            }
            (_, Some(LAMBERT_AZIMUTHAL)) => format!("laea {origin} +lat_0={latitude}"),
            (_, Some(ALBERS)) => format!("aea {origin} +lat_0={latitude} {parallels}"),
            (_, Some(AZIMUTHAL_EQUIDISTANT)) => format!("aeqd {origin} +lat_0={latitude}"),
            (_, Some(POLAR_STEREOGRAPHIC)) => {
                format!("stere {origin} +lat_0={} +lat_ts={latitude} +k={scale}", 90f64.copysign(latitude))
            }
            (_, Some(OBLIQUE_STEREOGRAPHIC)) => format!("sterea {origin} +lat_0={latitude} +k={scale}"),
            (_, Some(CASSINI)) => format!("cass {origin} +lat_0={latitude}"),
            (_, Some(other)) => return Some(Crs::Unsupported(format!("GeoTIFF's projection method {other}"))),
            (Some(other), None) => return Some(Crs::Unsupported(format!("EPSG's projection {other}"))),
            (None, None) => return None,
        };
        // A base replaces the ellipsoid.
        let ellipsoid = self.ellipsoid().unwrap_or("+datum=WGS84".into());
        Some(Crs::Defined { text: format!("+proj={projection} +to_meter={unit} {ellipsoid}"), base })
    }

    /// The EPSG code of the file's longitudes and latitudes. That of a datum from 6001 to 6999 is 2000 higher.
    fn geographic_code(&self) -> Option<u32> {
        let of_datum = self.code(DATUM_KEY).filter(|code| (6001..7000).contains(code)).map(|code| code - 2000);
        self.code(GEOGRAPHIC_CRS_KEY).or(of_datum).map(u32::from)
    }

    /// The file's own ellipsoid and its shift to WGS 84, as the parameters of a PROJ string.
    fn ellipsoid(&self) -> Option<String> {
        let major = self.double(SEMI_MAJOR_AXIS_KEY)?;
        let minor = match self.double(INVERSE_FLATTENING_KEY) {
            Some(inverse_flattening) if inverse_flattening > 0.0 => major - major / inverse_flattening,
            _ => self.double(SEMI_MINOR_AXIS_KEY).unwrap_or(major),
        };
        let mut parameters = format!("+a={major} +b={minor}");
        if let Some(shift) = self.doubles(TO_WGS_84_KEY) {
            let numbers: Vec<String> = shift.iter().map(f64::to_string).collect();
            parameters += &format!(" +towgs84={}", numbers.join(","));
        }
        Some(parameters)
    }

    fn metres_per_unit(&self) -> Option<f64> {
        self.unit(LINEAR_UNITS_KEY).or(self.double(LINEAR_UNIT_SIZE_KEY))
    }

    fn unit(&self, id: u16) -> Option<f64> {
        let code = self.code(id)?;
        UNITS.iter().find(|(unit, _)| *unit == code).map(|(_, metres)| *metres)
    }

    fn row(&self, id: u16) -> Option<[u16; 4]> {
        let (rows, _) = self.directory.as_chunks::<4>();
        rows.iter().skip(1).find(|[key, ..]| *key == id).copied()
    }

    /// The value of a u16 key, unless it stands for "undefined" or "user-defined".
    fn code(&self, id: u16) -> Option<u16> {
        let [.., value] = self.row(id)?;
        (value != 0 && value != USER_DEFINED).then_some(value)
    }

    fn doubles(&self, id: u16) -> Option<&[f64]> {
        let [_, _, count, first] = self.row(id)?.map(usize::from);
        self.doubles.get(first..first + count)
    }

    fn double(&self, id: u16) -> Option<f64> {
        self.doubles(id)?.first().copied()
    }
}
