//! Converts between a file's coordinates, and the world's x and z.

use super::projection::Projection;
use super::{Crs, Geo, nearest_longitude};
use glam::DVec2;

pub struct Reprojection {
    /// The easting and northing of x = z = 0, on the world's grid.
    grid_origin: DVec2,
    /// It is `None` if the file is on the world's grid already.
    detour: Option<Detour>,
}

/// The way from one CRS to another, through longitude and latitude.
struct Detour {
    file: Projection,
    world: Projection,
    origin_longitude: f64,
}

impl Reprojection {
    /// For a file on a grid in metres, whose point `grid_origin` becomes x = z = 0.
    pub fn shift(grid_origin: DVec2) -> Self {
        Self { grid_origin, detour: None }
    }

    pub fn new(crs: &Crs, geo: &Geo) -> Result<Self, String> {
        let world_crs = geo.crs();
        if crs.is_same_grid(&world_crs) {
            return Ok(Self::shift(geo.grid_origin));
        }
        let origin = DVec2::from(geo.origin);
        let file = Projection::new(crs, Some(origin))?;
        let world = Projection::new(&world_crs, Some(origin))?;
        Ok(Self { grid_origin: geo.grid_origin, detour: Some(Detour { file, world, origin_longitude: origin.x }) })
    }

    /// Whether it only moves points, and turns north into -z.
    pub fn is_shift(&self) -> bool {
        self.detour.is_none()
    }

    /// Whether the file's coordinates are a longitude and a latitude.
    pub fn is_from_degrees(&self) -> bool {
        self.detour.as_ref().is_some_and(|detour| detour.file.metres_per_unit().is_none())
    }

    /// A file's point, moved by whole turns of the Earth to where [`Self::to_file`] would put it.
    pub fn unwrapped(&self, point: DVec2) -> DVec2 {
        match &self.detour {
            Some(detour) if self.is_from_degrees() => point.with_x(nearest_longitude(point.x, detour.origin_longitude)),
            _ => point,
        }
    }

    /// The x and z of a file's point, or `None` if one of the two grids does not reach there.
    pub fn to_world(&self, point: DVec2) -> Option<DVec2> {
        let on_grid = match &self.detour {
            Some(detour) => super::round_metres(detour.world.project(detour.file.unproject(point)?)?),
            None => point,
        };
        Some(DVec2::new(on_grid.x - self.grid_origin.x, self.grid_origin.y - on_grid.y))
    }

    /// The file's coordinates at an x and a z. A longitude is within 180° of the origin's.
    pub fn to_file(&self, point: DVec2) -> Option<DVec2> {
        let on_grid = DVec2::new(self.grid_origin.x + point.x, self.grid_origin.y - point.y);
        match &self.detour {
            Some(detour) => Some(self.unwrapped(detour.file.project(detour.world.unproject(on_grid)?)?)),
            None => Some(on_grid),
        }
    }
}
