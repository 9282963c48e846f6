//! Ties the world to the Earth.
//!
//! A *map grid* is a projection of longitude and latitude to an easting and a northing, in metres. The world is that
//! grid, moved so that a chosen origin lies at x = z = 0. East is +x, and north is -z.

use super::Line;
use proj4rs::Proj;

/// Projected points are rounded to this many steps in a metre. Sines differ between platforms in the last bit, and
/// that must not reach exact mode's results.
const STEPS_PER_METRE: f64 = 1024.0;

/// A graph's `[geo]` table: where on the Earth its world lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Geo {
    /// The longitude and latitude of x = z = 0, in degrees.
    pub origin: [f64; 2],
    /// The map grid's EPSG code. Without one, the grid is a transverse Mercator through the origin.
    pub epsg: Option<u16>,
    /// The origin's easting and northing.
    grid_origin: [f64; 2],
}

impl Geo {
    /// `crs` names the map grid, as in `EPSG:32632`.
    pub fn new(origin: [f64; 2], crs: Option<&str>) -> Result<Self, String> {
        let epsg = crs.map(parse_crs).transpose()?;
        let mut geo = Self { origin, epsg, grid_origin: [0.0; 2] };
        // While `grid_origin` is zero, x is the easting and -z the northing.
        let [x, z] = geo.projector()?(origin)?;
        if epsg.is_some() {
            geo.grid_origin = [x, -z];
        }
        Ok(geo)
    }

    /// Whether an EPSG code can be the map grid.
    pub fn supports(epsg: u16) -> bool {
        utm_definition(epsg).is_some()
    }

    /// The map grid's name, in a form that GDAL takes.
    pub fn grid_name(&self) -> String {
        match self.epsg {
            Some(code) => format!("EPSG:{code}"),
            None => self.definition(),
        }
    }

    /// The map grid as a PROJ string.
    fn definition(&self) -> String {
        if let Some(utm) = self.epsg.and_then(utm_definition) {
            return utm;
        }
        let [longitude, latitude] = self.origin;
        format!("+proj=tmerc +lon_0={longitude} +lat_0={latitude} +k=1 +datum=WGS84")
    }

    pub fn grid_to_world(&self, [east, north]: [f64; 2]) -> [f64; 2] {
        let [origin_east, origin_north] = self.grid_origin;
        [east - origin_east, origin_north - north]
    }

    pub fn world_to_grid(&self, [x, z]: [f64; 2]) -> [f64; 2] {
        let [origin_east, origin_north] = self.grid_origin;
        [origin_east + x, origin_north - z]
    }

    /// A function from longitude and latitude, in degrees, to x and z.
    pub fn projector(&self) -> Result<impl Fn([f64; 2]) -> Result<[f64; 2], String>, String> {
        check_degrees(self.origin)?;
        let parse = |definition: &str| Proj::from_proj_string(definition).map_err(|error| error.to_string());
        let earth = parse("+proj=longlat +datum=WGS84")?;
        let grid = parse(&self.definition())?;
        Ok(move |degrees| {
            let on_grid = project(&earth, &grid, degrees)?;
            Ok(self.grid_to_world(on_grid))
        })
    }
}

impl Line {
    /// Turns the lines' longitudes and latitudes into x and z.
    pub fn project_all(lines: &mut [Line], geo: Option<&Geo>) -> Result<(), String> {
        for &point in lines.iter().flat_map(|line| &line.points) {
            check_degrees(point).map_err(|error| format!("{error}; for lines in metres, say `units = \"metres\"`"))?;
        }
        let Some(geo) = geo else {
            let [longitude, latitude] = middle_of(lines);
            let table = format!("[geo]\norigin = [{longitude:.5}, {latitude:.5}]");
            return Err(format!("lines in degrees need a place on the Earth; add this to the graph:\n\n{table}\n"));
        };
        let project = geo.projector()?;
        for point in lines.iter_mut().flat_map(|line| &mut line.points) {
            *point = project(*point)?;
        }
        Ok(())
    }
}

/// The middle of the lines' bounding box.
fn middle_of(lines: &[Line]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let mut min = f64::MAX;
        let mut max = f64::MIN;
        for point in lines.iter().flat_map(|line| &line.points) {
            min = min.min(point[axis]);
            max = max.max(point[axis]);
        }
        (min + max) / 2.0
    })
}

/// The easting and northing of a longitude and latitude.
fn project(earth: &Proj, grid: &Proj, [longitude, latitude]: [f64; 2]) -> Result<[f64; 2], String> {
    check_degrees([longitude, latitude])?;
    let mut point = (longitude.to_radians(), latitude.to_radians());
    let outcome = proj4rs::transform::transform(earth, grid, &mut point);
    let (east, north) = point;
    if outcome.is_err() || !east.is_finite() || !north.is_finite() {
        return Err(format!("[{longitude}, {latitude}] is too far from the map grid's middle; check [geo]"));
    }
    Ok([east, north].map(|metres| (metres * STEPS_PER_METRE).round() / STEPS_PER_METRE))
}

fn check_degrees([longitude, latitude]: [f64; 2]) -> Result<(), String> {
    if longitude.abs() <= 360.0 && latitude.abs() <= 90.0 {
        return Ok(());
    }
    Err(format!("[{longitude}, {latitude}] is not a longitude and a latitude in degrees, in that order"))
}

/// The EPSG code in a map grid's name, if it is a supported one.
fn parse_crs(crs: &str) -> Result<u16, String> {
    let name = crs.trim().to_uppercase();
    let code = name.strip_prefix("EPSG:").and_then(|digits| digits.trim().parse().ok());
    match code {
        Some(code) if Geo::supports(code) => Ok(code),
        _ => Err(format!("the grid `{crs}` is not known; use a UTM zone, such as \"EPSG:32632\", or leave `crs` out")),
    }
}

/// The PROJ string of a UTM zone. The three datums are taken as one, which holds to about a metre.
fn utm_definition(epsg: u16) -> Option<String> {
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
