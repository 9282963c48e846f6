//! One channel of an image, and where it lies in the world.
//!
//! An image may hold a volume, as *layers* of equal size that are stacked top to bottom in its file. A *hole* is a
//! pixel that has no finite value.

use super::distance::map_nearest;
use super::{Placement, Pyramid, Shared, Table};
use glam::DVec2;
use std::sync::OnceLock;

/// What a hole becomes.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// The value of the nearest pixel in its layer that is no hole.
    Nearest,
    Value(f32),
}

/// An image whose holes have been filled. What is derived from it is worked out on first use.
pub struct Image {
    /// All the layers, one under the other.
    pub pixels: Shared<Table>,
    /// The number of columns, of rows in a layer, and of layers.
    pub size: [usize; 3],
    pub placement: Placement,
    pyramid: OnceLock<Pyramid>,
    distances: OnceLock<Option<Shared<Image>>>,
}

impl Image {
    /// Splits decoded pixels into layers, and fills their holes.
    pub fn new(mut pixels: Table, layers: usize, placement: Placement, fill: Fill) -> Result<Self, String> {
        if !pixels.rows().is_multiple_of(layers) {
            return Err(format!("its {} rows do not divide into {layers} `layers`", pixels.rows()));
        }
        let width = pixels.width;
        let rows_per_layer = pixels.rows() / layers;
        for layer in pixels.values.chunks_mut(width * rows_per_layer) {
            if layer.iter().any(|value| !value.is_finite()) {
                fill_holes(layer, width, placement.pixel_size, fill)?;
            }
        }
        Ok(Self::without_holes(pixels, [width, rows_per_layer, layers], placement))
    }

    /// An image whose pixels are known to be finite.
    pub fn without_holes(pixels: Table, size: [usize; 3], placement: Placement) -> Self {
        Self { pixels: Shared::new(pixels), size, placement, pyramid: OnceLock::new(), distances: OnceLock::new() }
    }

    /// The column and row of its last pixel.
    pub fn last_pixel(&self) -> DVec2 {
        DVec2::new(self.size[0] as f64, self.size[1] as f64) - 1.0
    }

    /// The min-max pyramid that bounds the image's values.
    pub fn pyramid(&self) -> &Pyramid {
        self.pyramid.get_or_init(|| Pyramid::new(&self.pixels.values, self.size))
    }

    /// An image of the distance in metres from each pixel to the nearest that is not 0, or `None` if all are 0.
    ///
    /// This image must have one layer.
    pub fn distances(&self) -> Option<Shared<Image>> {
        self.distances.get_or_init(|| self.distance_transform().map(Shared::new)).clone()
    }

    fn distance_transform(&self) -> Option<Self> {
        let [width, ..] = self.size;
        let is_marked = |value| value != 0.0;
        let distance = |_, squared_distance: f64| squared_distance.sqrt() as f32;
        let values = map_nearest(&self.pixels.values, width, self.placement.pixel_size, is_marked, distance)?;
        Some(Self::without_holes(Table { width, values }, self.size, self.placement.clone()))
    }
}

fn fill_holes(layer: &mut [f32], width: usize, pixel_size: [f64; 2], fill: Fill) -> Result<(), String> {
    match fill {
        Fill::Value(fill_value) => {
            for hole in layer.iter_mut().filter(|value| !value.is_finite()) {
                *hole = fill_value;
            }
        }
        Fill::Nearest => {
            let filled = map_nearest(layer, width, pixel_size, f32::is_finite, |nearest, _| layer[nearest])
                .ok_or("it has no valid pixel to fill its holes from; give `fill` a number")?;
            layer.copy_from_slice(&filled);
        }
    }
    Ok(())
}
