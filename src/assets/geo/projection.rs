//! Converts between the coordinates of one CRS, and longitude and latitude on WGS 84.
//!
//! Degrees, UTM zones and the local grid are built in, and take ETRS89 and NAD83 as WGS 84, which holds to about a
//! metre. Stored worlds depend on their exact results. Every other CRS is left to `registry`.

use super::Crs;
#[cfg(feature = "gis")]
use super::registry::RegisteredCrs;
#[cfg(feature = "gis")]
pub use super::registry::metres_per_height_unit;
use glam::DVec2;
use proj4rs::Proj;

/// The EPSG codes of longitude and latitude on WGS 84, and on modern datums that are within a metre or two of it.
pub const DEGREE_CODES: [u32; 10] = [4326, 4979, 4258, 4937, 4269, 4171, 4283, 7844, 4167, 4674];

pub enum Projection {
    Degrees,
    TransverseMercator(Box<Mercator>),
    #[cfg(feature = "gis")]
    Registered(Box<RegisteredCrs>),
}

pub struct Mercator {
    earth: Proj,
    grid: Proj,
}

impl Projection {
    /// `near` is the longitude and latitude at which to choose a shift between datums. Without it, there is no shift.
    pub fn new(crs: &Crs, near: Option<DVec2>) -> Result<Self, String> {
        let projection = match crs {
            Crs::Epsg(code) if DEGREE_CODES.contains(code) => Ok(Self::Degrees),
            Crs::Epsg(code) if let Some(utm) = utm_definition(*code) => Self::transverse_mercator(&utm),
            Crs::Local(_) => Self::transverse_mercator(&crs.to_string()),
            Crs::Epsg(_) | Crs::Defined { .. } => Self::registered(crs, near),
            Crs::Unsupported(cause) => Err(cause.clone()),
        };
        projection.map_err(|cause| format!("the grid {crs} is not supported ({cause})"))
    }

    fn transverse_mercator(definition: &str) -> Result<Self, String> {
        let parse = |text| Proj::from_proj_string(text).map_err(|error| error.to_string());
        let earth = parse("+proj=longlat +datum=WGS84")?;
        let grid = parse(definition)?;
        Ok(Self::TransverseMercator(Box::new(Mercator { earth, grid })))
    }

    #[cfg(feature = "gis")]
    fn registered(crs: &Crs, near: Option<DVec2>) -> Result<Self, String> {
        Ok(Self::Registered(Box::new(RegisteredCrs::new(crs, near)?)))
    }

    #[cfg(not(feature = "gis"))]
    fn registered(_: &Crs, _: Option<DVec2>) -> Result<Self, String> {
        Err("landform was built without its `gis` feature".into())
    }

    /// The length of the CRS's unit, or `None` if that is a degree.
    pub fn metres_per_unit(&self) -> Option<f64> {
        match self {
            Self::Degrees => None,
            Self::TransverseMercator(_) => Some(1.0),
            #[cfg(feature = "gis")]
            Self::Registered(crs) => crs.metres_per_unit,
        }
    }

    /// The coordinates of a longitude and latitude, or `None` if the CRS does not reach there.
    pub fn project(&self, degrees: DVec2) -> Option<DVec2> {
        let point = match self {
            Self::Degrees => degrees,
            Self::TransverseMercator(mercator) => {
                transform(&mercator.earth, &mercator.grid, degrees.map(f64::to_radians))?
            }
            #[cfg(feature = "gis")]
            Self::Registered(crs) => crs.project(degrees)?,
        };
        point.is_finite().then_some(point)
    }

    /// The longitude and latitude of some coordinates, or `None` if they are no place on the Earth.
    pub fn unproject(&self, point: DVec2) -> Option<DVec2> {
        let degrees = match self {
            Self::Degrees => point,
            Self::TransverseMercator(mercator) => {
                transform(&mercator.grid, &mercator.earth, point)?.map(f64::to_degrees)
            }
            #[cfg(feature = "gis")]
            Self::Registered(crs) => crs.unproject(point)?,
        };
        (degrees.x.is_finite() && degrees.y.abs() <= 90.0).then_some(degrees)
    }
}

#[cfg(not(feature = "gis"))]
pub fn metres_per_height_unit(_epsg: u32) -> Option<f64> {
    None
}

fn transform(from: &Proj, to: &Proj, point: DVec2) -> Option<DVec2> {
    let mut pair = (point.x, point.y);
    proj4rs::transform::transform(from, to, &mut pair).ok()?;
    Some(pair.into())
}

/// The PROJ string of a UTM zone.
fn utm_definition(epsg: u32) -> Option<String> {
    let (zone, options) = match epsg {
        // WGS 84, north and south of the equator.
        32_601..=32_660 => (epsg - 32_600, "+datum=WGS84"),
        32_701..=32_760 => (epsg - 32_700, "+south +datum=WGS84"),
        // ETRS89.
        25_828..=25_837 => (epsg - 25_800, "+ellps=GRS80"),
        // NAD83.
        26_901..=26_923 => (epsg - 26_900, "+ellps=GRS80"),
        _ => return None,
    };
    Some(format!("+proj=utm +zone={zone} {options}"))
}
