//! Ties the world to the Earth.
//!
//! A *CRS* (coordinate reference system) says what a file's coordinates mean. A *map grid* is a CRS that projects
//! longitude and latitude to an easting and a northing. The world is one such grid, in metres, moved so that a chosen
//! origin lies at x = z = 0. East is +x, and north is -z.
//!
//! ```text
//! a file's CRS ◀── Projection ──▶ degrees on WGS 84 ◀── Projection ──▶ the world's grid ◀── shift ──▶ x and z
//! └──────────────────────────────────────── Reprojection ───────────────────────────────────────────────────┘
//! ```
//!
//! `crs` reads the names of grids, and `keys` those in a GeoTIFF. `registry` adds all of EPSG's grids to the few that
//! `projection` knows by itself.

mod crs;
mod keys;
mod projection;
#[cfg(feature = "gis")]
mod registry;
mod reprojection;

pub use crs::Crs;
pub use keys::{KeyDirectory, geo_keys};
pub use reprojection::Reprojection;

use glam::DVec2;
use projection::Projection;

/// For the commands that messages suggest. Without a no-data value, the corners outside an image would be 0.
pub const GDALWARP_OPTIONS: &str = "-r bilinear -ot Float32 -dstnodata -32768";

/// Projected points are rounded to this many steps in a metre. Sines differ between platforms in the last bit, and
/// that must not reach exact mode's results.
const STEPS_PER_METRE: f64 = 1024.0;
/// An origin that is derived from data is rounded to this many steps in a degree, or about a centimetre.
const STEPS_PER_DEGREE: f64 = 1e7;
/// A file's grid becomes the world's only if its metres are within this share of true ones.
const MAX_SCALE_ERROR: f64 = 0.01;
/// The distance over which a grid's scale is measured, in its metres.
const SCALE_PROBE: f64 = 1000.0;

/// A graph's `[geo]` table: where on the Earth its world lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Geo {
    /// The longitude and latitude of x = z = 0, in degrees.
    pub origin: [f64; 2],
    /// The map grid's EPSG code. Without one, the grid is a transverse Mercator through the origin.
    pub epsg: Option<u16>,
    /// The origin's easting and northing.
    grid_origin: DVec2,
}

impl Geo {
    /// `crs` names the map grid, as in `EPSG:32632`.
    pub fn new(origin: [f64; 2], crs: Option<&str>) -> Result<Self, String> {
        Self::on_grid(origin, crs.map(epsg_code).transpose()?)
    }

    fn on_grid(origin: [f64; 2], epsg: Option<u16>) -> Result<Self, String> {
        check_degrees(origin.into())?;
        let mut geo = Self { origin, epsg, grid_origin: DVec2::ZERO };
        if epsg.is_some() {
            let crs = geo.crs();
            let projection = Projection::new(&crs, Some(origin.into()))?;
            if projection.metres_per_unit() != Some(1.0) {
                return Err(format!("{crs} is not a map grid in metres; name one that is, or leave `crs` out"));
            }
            let on_grid = projection.project(origin.into()).ok_or_else(|| too_far(origin.into()))?;
            geo.grid_origin = round_metres(on_grid);
        }
        Ok(geo)
    }

    /// A table whose origin is a point of a file. It has the file's own grid, if that is true to scale there.
    pub fn centred_on(crs: &Crs, point: DVec2) -> Result<Self, String> {
        // The shift between two datums depends on the place, so that is first found without one.
        let off_the_earth = || format!("{point} is no place on the Earth in {crs}");
        let roughly = Projection::new(crs, None)?.unproject(point).ok_or_else(off_the_earth)?;
        let degrees = Projection::new(crs, Some(roughly))?.unproject(point).ok_or_else(off_the_earth)?;
        let degrees = degrees.with_x(nearest_longitude(degrees.x, 0.0));
        // Adding 0 turns -0 into 0.
        let origin = ((degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE + 0.0).into();

        let local = Self::on_grid(origin, None)?;
        let to_local = Reprojection::new(crs, &local)?;
        let is_true_to_scale = |axis: DVec2| {
            let probe = to_local.to_world(point + axis * SCALE_PROBE);
            probe.is_some_and(|probe| (probe.length() / SCALE_PROBE - 1.0).abs() < MAX_SCALE_ERROR)
        };
        if let Crs::Epsg(code) = crs
            && DVec2::AXES.into_iter().all(is_true_to_scale)
            && let Ok(code) = u16::try_from(*code)
            && let Ok(on_own_grid) = Self::on_grid(origin, Some(code))
        {
            return Ok(on_own_grid);
        }
        Ok(local)
    }

    /// The world's map grid.
    pub fn crs(&self) -> Crs {
        match self.epsg {
            Some(code) => Crs::Epsg(code.into()),
            None => Crs::Local(self.origin),
        }
    }

    pub fn world_to_grid(&self, [x, z]: [f64; 2]) -> [f64; 2] {
        [self.grid_origin.x + x, self.grid_origin.y - z]
    }

    /// Adds to a complaint about an image's grid the command that puts the image on the world's.
    pub fn with_remedy(&self, complaint: String) -> String {
        format!("{complaint}; reproject it with `gdalwarp -t_srs \"{}\" {GDALWARP_OPTIONS} IN OUT.tif`", self.crs())
    }

    /// The table as a graph file writes it.
    pub fn to_toml(&self) -> String {
        let [longitude, latitude] = self.origin;
        let mut table = format!("[geo]\norigin = [{longitude}, {latitude}]\n");
        if let Some(code) = self.epsg {
            table += &format!("crs = \"EPSG:{code}\"\n");
        }
        table
    }
}

/// Rounds a projected point, so that it is the same on every platform.
fn round_metres(point: DVec2) -> DVec2 {
    (point * STEPS_PER_METRE).round() / STEPS_PER_METRE
}

/// The same meridian as `longitude`, but within 180° of `near`.
fn nearest_longitude(longitude: f64, near: f64) -> f64 {
    longitude - 360.0 * ((longitude - near) / 360.0).round()
}

pub fn check_degrees(point: DVec2) -> Result<(), String> {
    if point.x.abs() <= 360.0 && point.y.abs() <= 90.0 {
        return Ok(());
    }
    Err(format!("{point} is not a longitude and a latitude in degrees, in that order"))
}

/// The error for a point that the world's grid does not cover.
pub fn too_far(point: DVec2) -> String {
    format!("{point} is too far from the map grid's middle; check [geo]")
}

/// The EPSG code in a map grid's name.
fn epsg_code(name: &str) -> Result<u16, String> {
    if let Crs::Epsg(code) = Crs::parse(name)
        && let Ok(code) = u16::try_from(code)
    {
        return Ok(code);
    }
    let name = name.escape_debug();
    Err(format!("the grid `{name}` is not known; give an EPSG code, such as \"EPSG:32632\", or leave `crs` out"))
}
