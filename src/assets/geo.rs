//! Ties the world to the Earth. East is +x, north is -z, and the origin lies at x = z = 0.

use proj4rs::Proj;

#[derive(Clone, Debug, PartialEq)]
pub struct Geo {
    /// Longitude and latitude, in degrees.
    pub origin: [f64; 2],
    /// The map grid. Without one it is a transverse Mercator through the origin.
    pub epsg: Option<u16>,
    /// The origin's easting and northing.
    grid_origin: [f64; 2],
}

impl Geo {
    pub fn new(origin: [f64; 2], crs: Option<&str>) -> Result<Self, String> {
        let code = |crs: &str| {
            let code = crs.trim().to_uppercase().strip_prefix("EPSG:").and_then(|code| code.trim().parse().ok());
            code.filter(|&code| Self::knows(code)).ok_or_else(|| {
                format!("the grid `{crs}` is not known; use a UTM zone, such as \"EPSG:32632\", or leave `crs` out")
            })
        };
        let mut geo = Self { origin, epsg: crs.map(code).transpose()?, grid_origin: [0.0; 2] };
        let [x, z] = geo.projector()?(origin)?;
        geo.grid_origin = [x, -z].map(|metres| if geo.epsg.is_some() { metres } else { 0.0 });
        Ok(geo)
    }

    pub fn knows(epsg: u16) -> bool {
        utm_zone(epsg).is_some()
    }

    /// The grid as GDAL takes it.
    pub fn grid_name(&self) -> String {
        self.epsg.map_or_else(|| self.definition(), |code| format!("EPSG:{code}"))
    }

    fn definition(&self) -> String {
        let [longitude, latitude] = self.origin;
        let local = || format!("+proj=tmerc +lon_0={longitude} +lat_0={latitude} +k=1 +datum=WGS84");
        self.epsg.and_then(utm_zone).unwrap_or_else(local)
    }

    pub fn grid_to_world(&self, [east, north]: [f64; 2]) -> [f64; 2] {
        [east - self.grid_origin[0], self.grid_origin[1] - north]
    }

    pub fn world_to_grid(&self, [x, z]: [f64; 2]) -> [f64; 2] {
        [self.grid_origin[0] + x, self.grid_origin[1] - z]
    }

    /// A function from longitude and latitude to x and z.
    pub fn projector(&self) -> Result<impl Fn([f64; 2]) -> Result<[f64; 2], String>, String> {
        check_degrees(self.origin)?;
        let parse = |definition: &str| Proj::from_proj_string(definition).map_err(|error| error.to_string());
        let (earth, grid) = (parse("+proj=longlat +datum=WGS84")?, parse(&self.definition())?);
        Ok(move |[longitude, latitude]: [f64; 2]| {
            check_degrees([longitude, latitude])?;
            let mut point = (longitude.to_radians(), latitude.to_radians());
            match proj4rs::transform::transform(&earth, &grid, &mut point) {
                // Sines differ between platforms in the last bit, which must not reach exact results.
                Ok(()) if point.0.is_finite() && point.1.is_finite() => {
                    Ok(self.grid_to_world([point.0, point.1].map(|metres| (metres * 1024.0).round() / 1024.0)))
                }
                _ => Err(format!("[{longitude}, {latitude}] is too far from the map grid's middle; check [geo]")),
            }
        })
    }
}

pub fn check_degrees([longitude, latitude]: [f64; 2]) -> Result<(), String> {
    if longitude.abs() <= 360.0 && latitude.abs() <= 90.0 {
        return Ok(());
    }
    Err(format!("[{longitude}, {latitude}] is not a longitude and a latitude in degrees, in that order"))
}

/// The UTM zones on WGS 84, ETRS89 and NAD83. The datums are taken as one, which holds to about a metre.
fn utm_zone(epsg: u16) -> Option<String> {
    let (zone, rest) = match epsg {
        32_601..=32_660 => (epsg - 32_600, "+datum=WGS84"),
        32_701..=32_760 => (epsg - 32_700, "+south +datum=WGS84"),
        25_828..=25_837 => (epsg - 25_800, "+ellps=GRS80"),
        26_901..=26_923 => (epsg - 26_900, "+ellps=GRS80"),
        _ => return None,
    };
    Some(format!("+proj=utm +zone={zone} {rest}"))
}
