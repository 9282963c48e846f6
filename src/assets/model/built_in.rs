//! The built-in models: a few dozen flat, coloured faces each, so that a graph needs no files to grow a forest.
//!
//! Each is made of *lathes*: outlines that are turned about the y axis. All reach below their origin, so that they
//! leave no gap on a slope.

use super::{Model, ModelPart};
use crate::color::{rgb, to_linear};
use glam::Vec3;
use std::f32::consts::TAU;

const BARK: u32 = 0x4f3b2a;

/// A point of an outline: its distance from the axis and its height, in metres.
type Ring = [f32; 2];
type Constructor = fn() -> Model;

impl Model {
    /// The name of each built-in model, and the function that makes it.
    pub const BUILT_IN: [(&str, Constructor); 5] =
        [("marker", Self::marker), ("pine", pine), ("tree", tree), ("bush", bush), ("rock", rock)];

    /// A bright spike, 1 m tall, that only shows where an object is.
    pub fn marker() -> Self {
        from_lathes(&[Lathe {
            color: 0xe8762c,
            sides: 4,
            roughness: 0.0,
            rings: &[[0.0, -0.2], [0.25, 0.1], [0.0, 1.0]],
        }])
    }
}

/// A conifer, 10 m tall.
fn pine() -> Model {
    let needles = |color, rings| Lathe { color, sides: 6, roughness: 0.15, rings };
    from_lathes(&[
        Lathe { color: BARK, sides: 4, roughness: 0.0, rings: &[[0.3, -1.0], [0.2, 2.0]] },
        needles(0x25401f, &[[0.0, 1.8], [2.2, 1.4], [0.0, 6.2]]),
        needles(0x2b4823, &[[0.0, 4.2], [1.7, 3.9], [0.0, 8.2]]),
        needles(0x335229, &[[0.0, 6.5], [1.1, 6.3], [0.0, 10.0]]),
    ])
}

/// A broadleaf tree, 8 m tall.
fn tree() -> Model {
    let crown = &[[0.0, 2.2], [2.4, 3.0], [3.1, 4.8], [2.2, 6.8], [0.0, 8.0]];
    from_lathes(&[
        Lathe { color: BARK, sides: 4, roughness: 0.0, rings: &[[0.4, -1.0], [0.25, 3.0]] },
        Lathe { color: 0x44652a, sides: 6, roughness: 0.2, rings: crown },
    ])
}

/// A shrub, 1.2 m tall.
fn bush() -> Model {
    let rings = &[[0.0, -0.4], [0.9, 0.1], [0.8, 0.8], [0.0, 1.2]];
    from_lathes(&[Lathe { color: 0x5d6b38, sides: 5, roughness: 0.25, rings }])
}

/// A boulder, 2 m across.
fn rock() -> Model {
    let rings = &[[0.0, -0.6], [1.0, -0.1], [0.75, 0.7], [0.0, 0.95]];
    from_lathes(&[Lathe { color: 0x837d75, sides: 5, roughness: 0.3, rings }])
}

struct Lathe {
    /// `0xRRGGBB` in sRGB.
    color: u32,
    sides: usize,
    /// The greatest fraction by which a corner's distance from the axis varies.
    roughness: f32,
    /// The outline, from the bottom up.
    rings: &'static [Ring],
}

impl Lathe {
    fn corner(&self, ring: usize, side: usize) -> Vec3 {
        let [radius, height] = self.rings[ring];
        let side = side % self.sides;
        let (sine, cosine) = libm::sincosf(TAU * side as f32 / self.sides as f32 + height);
        // Any jumble of the two indices will do.
        let radius = radius * (1.0 + self.roughness * libm::sinf((7 * side + 11 * ring) as f32 * 2.4));
        Vec3::new(radius * sine, height, radius * cosine)
    }
}

fn from_lathes(lathes: &[Lathe]) -> Model {
    let mut part = ModelPart::default();
    for lathe in lathes {
        for ring in 1..lathe.rings.len() {
            for side in 0..lathe.sides {
                let [a, b] = [side, side + 1].map(|side| lathe.corner(ring - 1, side));
                let [d, c] = [side, side + 1].map(|side| lathe.corner(ring, side));
                add_triangle(&mut part, [a, b, c], lathe.color);
                add_triangle(&mut part, [a, c, d], lathe.color);
            }
        }
    }
    Model { parts: vec![part], ..Model::default() }
}

fn add_triangle(part: &mut ModelPart, [a, b, c]: [Vec3; 3], color: u32) {
    // At a tip, one of each two triangles has no area.
    let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
    let [red, green, blue] = rgb(color).map(to_linear);
    for corner in [a, b, c] {
        part.indices.push(part.positions.len() as u32);
        part.positions.push(corner.into());
        part.normals.push(normal.into());
        part.colors.push([red, green, blue, 1.0]);
    }
}
