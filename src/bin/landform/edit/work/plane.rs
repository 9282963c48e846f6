//! Samples nodes on a plane through the world: a map, which lies on the terrain's surface, or an upright slice.

use super::Reading;
use super::scale::{Scale, range_of};
use super::worker::Task;
use crate::edit::document::TerrainBox;
use landform::glam::{DVec2, DVec3};
use landform::{Generator, MapGrid};

/// The steps in which a map searches for the top of a graph that has no `height`.
const SEARCH_STEPS: f64 = 160.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// From above, with north at the top.
    Map,
    /// From the south, through this z.
    Slice { z: f64 },
}

/// A rectangle of pixels on a plane. Its own axes point right and down, so for a slice the second is -y.
#[derive(Clone, Copy, PartialEq)]
pub struct PixelGrid {
    pub projection: Projection,
    pub center: DVec2,
    pub metres_per_pixel: f64,
    pub size: [usize; 2],
}

#[derive(Clone, PartialEq)]
pub struct PlaneView {
    pub node: String,
    pub grid: PixelGrid,
}

/// A node's picture, with the values behind it.
pub struct Plane {
    pub view: PlaneView,
    pub texture: egui::TextureHandle,
    pub scale: Scale,
    points: Vec<DVec3>,
    values: Vec<f64>,
}

impl PixelGrid {
    /// The outer corners of its first and its last pixel.
    pub fn corners(&self) -> [DVec2; 2] {
        let half_size = DVec2::from(self.size.map(|side| side as f64)) * self.metres_per_pixel / 2.0;
        [self.center - half_size, self.center + half_size]
    }

    pub fn is_slice(&self) -> bool {
        self.projection != Projection::Map
    }

    /// The middle of each pixel in the world, row by row. Without a terrain, a map lies at y = 0.
    pub fn points(&self, generator: &Generator, terrain_box: TerrainBox) -> Vec<DVec3> {
        let [width, height] = self.size;
        let first = self.corners()[0] + self.metres_per_pixel / 2.0;
        let places = (0..width * height)
            .map(|pixel| first + DVec2::new((pixel % width) as f64, (pixel / width) as f64) * self.metres_per_pixel);
        if let Projection::Slice { z } = self.projection {
            return places.map(|place| DVec3::new(place.x, -place.y, z)).collect();
        }
        let grid = MapGrid::new(width as u32, height as u32).origin(first).spacing(self.metres_per_pixel);
        let grid = grid
            .y_range(terrain_box.min.y, terrain_box.max.y)
            .y_step((terrain_box.max.y - terrain_box.min.y) / SEARCH_STEPS);
        let heights = generator.heightmap(grid).map_or_else(|_| vec![0.0; width * height], |map| map.values);
        places.zip(heights).map(|(place, height)| DVec3::new(place.x, height.into(), place.y)).collect()
    }
}

impl Plane {
    /// For a slice of a float that does not vary with y, the line at which y equals that float.
    pub fn profile(&self) -> Option<impl Iterator<Item = DVec2>> {
        let [width, _] = self.view.grid.size;
        let is_float = self.values.len() == self.points.len();
        let ignores_y = self.values.chunks(width).all(|row| row == &self.values[..width]);
        let line = self.points.iter().zip(&self.values).take(width).map(|(point, value)| DVec2::new(point.x, -value));
        (self.view.grid.is_slice() && is_float && ignores_y).then_some(line)
    }

    /// The pixel at a place on the plane.
    pub fn reading_at(&self, place: DVec2) -> Option<Reading> {
        let grid = &self.view.grid;
        let [width, height] = grid.size;
        let pixel = (place - grid.corners()[0]) / grid.metres_per_pixel;
        let is_inside = pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(DVec2::new(width as f64, height as f64)).all();
        let index = is_inside.then(|| pixel.y as usize * width + pixel.x as usize)?;
        let value = self.values.chunks(self.values.len() / self.points.len()).nth(index)?;
        Some(Reading { position: self.points[index], value: value.into() })
    }
}

pub fn run((generator, terrain_box, view): (Generator, TerrainBox, PlaneView), task: &Task<Plane>) {
    let points = view.grid.points(&generator, terrain_box);
    // The node may be broken or gone, which its card shows.
    let Ok(values) = generator.sample(&[&view.node], &points) else { return };
    let components = values.len() / points.len();
    let range = range_of(values.iter().copied());
    let scale = Scale::choose(components, range, view.grid.is_slice());
    let image =
        egui::ColorImage::new(view.grid.size, values.chunks(components).map(|value| scale.color(value)).collect());
    let texture = task.context.load_texture("plane", image, egui::TextureOptions::LINEAR);
    task.reply(Plane { view, texture, scale, points, values });
}
