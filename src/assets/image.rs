//! One channel of a picture, and where it lies in the world.

use super::distance::map_nearest;
use super::{Pyramid, Shared, Table};
use std::sync::OnceLock;

/// The centre of the pixel in column c and row r lies at `origin + [c, r] * pixel_size`, in x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub origin: [f64; 2],
    pub pixel_size: [f64; 2],
}

/// What a pixel without a value becomes.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    Nearest,
    Value(f32),
}

pub struct Image {
    /// The layers, stacked top to bottom. Every value is finite.
    pub pixels: Shared<Table>,
    /// Columns, rows in a layer, and layers.
    pub size: [usize; 3],
    pub placement: Placement,
    pyramid: OnceLock<Pyramid>,
    distances: OnceLock<Option<Shared<Image>>>,
}

impl Image {
    /// `pixels` holds NaN where it has no value.
    pub fn new(mut pixels: Table, layers: usize, placement: Placement, fill: Fill) -> Result<Self, String> {
        if !pixels.rows().is_multiple_of(layers) {
            return Err(format!("its {} rows do not divide into {layers} `layers`", pixels.rows()));
        }
        let size = [pixels.width, pixels.rows() / layers, layers];
        for layer in pixels.values.chunks_mut(size[0] * size[1]).filter(|layer| layer.iter().any(|v| !v.is_finite())) {
            match fill {
                Fill::Value(value) => layer.iter_mut().filter(|v| !v.is_finite()).for_each(|v| *v = value),
                Fill::Nearest => {
                    let nearest = |index: usize, _| layer[index];
                    let filled = map_nearest(layer, size[0], placement.pixel_size, f32::is_finite, nearest)
                        .ok_or("it has no valid pixel to fill its holes from; give `fill` a number")?;
                    layer.copy_from_slice(&filled);
                }
            }
        }
        Ok(Self::whole(pixels, size, placement))
    }

    fn whole(pixels: Table, size: [usize; 3], placement: Placement) -> Self {
        Self { pixels: Shared::new(pixels), size, placement, pyramid: OnceLock::new(), distances: OnceLock::new() }
    }

    pub fn pyramid(&self) -> &Pyramid {
        self.pyramid.get_or_init(|| Pyramid::new(&self.pixels.values, self.size))
    }

    /// The metres from each pixel to the nearest one that is not 0, if there is one. The image has one layer.
    pub fn distances(&self) -> Option<Shared<Image>> {
        let transform = || {
            let (width, metres) = (self.size[0], |_, squared: f64| squared.sqrt() as f32);
            let values = map_nearest(&self.pixels.values, width, self.placement.pixel_size, |v| v != 0.0, metres)?;
            Some(Shared::new(Self::whole(Table { width, values }, self.size, self.placement)))
        };
        self.distances.get_or_init(transform).clone()
    }
}
