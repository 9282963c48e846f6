//! Where the errors lie: a column for each pair, seen from above and then from the south.

use glam::{IVec3, Vec3};
use image::{Rgb, RgbImage};

const PANEL: usize = 256;
const GAP: usize = 8;
/// Shades run over this many decades, up to the allowed error.
const DECADES: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct Spot {
    /// The largest error behind it, over the allowed one.
    share: f32,
    is_on_step: bool,
}

pub struct Picture {
    samples: IVec3,
    /// For each pair and each view, up to a panel's pixels.
    spots: Vec<Spot>,
}

impl Picture {
    pub fn new(samples: IVec3) -> Self {
        Self { samples, spots: vec![Spot::default(); 3 * 2 * PANEL * PANEL] }
    }

    fn spots_along(&self, axis: usize) -> usize {
        PANEL.min(self.samples[axis] as usize)
    }

    fn index(pair: usize, view: usize, column: usize, row: usize) -> usize {
        ((2 * pair + view) * PANEL + row) * PANEL + column
    }

    pub fn add(&mut self, pair: usize, place: IVec3, share: f64, is_on_step: bool) {
        let [x, y, z] =
            [0, 1, 2].map(|axis| place[axis] as usize * self.spots_along(axis) / self.samples[axis] as usize);
        for (view, row) in [z, self.spots_along(1) - 1 - y].into_iter().enumerate() {
            let spot = &mut self.spots[Self::index(pair, view, x, row)];
            *spot = if is_on_step {
                Spot { is_on_step, ..*spot }
            } else {
                Spot { share: spot.share.max(share as f32), ..*spot }
            };
        }
    }

    pub fn draw(&self) -> RgbImage {
        let [width, height] = [3, 2].map(|panels| (panels * (PANEL + GAP) + GAP) as u32);
        RgbImage::from_fn(width, height, |x, y| {
            let [(pair, column), (view, row)] =
                [x, y].map(|along| (along as usize / (PANEL + GAP), along as usize % (PANEL + GAP)));
            if column < GAP || row < GAP {
                return Rgb([255; 3]);
            }
            let (column, row) =
                ((column - GAP) * self.spots_along(0) / PANEL, (row - GAP) * self.spots_along(2 - view) / PANEL);
            Rgb(self.spots[Self::index(pair, view, column, row)].colour())
        })
    }
}

impl Spot {
    fn colour(self) -> [u8; 3] {
        match self {
            Self { share, .. } if share > 1.0 => [230, 30, 30],
            Self { is_on_step: true, .. } => [250, 200, 40],
            Self { share, .. } => {
                (Vec3::new(110.0, 190.0, 255.0) * (1.0 + share.log10() / DECADES).max(0.0)).as_u8vec3().into()
            }
        }
    }
}
