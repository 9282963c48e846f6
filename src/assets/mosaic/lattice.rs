//! Rectangles of pixels on a *lattice*: an image's grid, carried on beyond its edges in all directions.

use crate::assets::decode::{PixelGrid, Window};
use glam::{DVec2, I64Vec2};

/// A file lies on a lattice if none of its pixels is further than this from one of the lattice's, in pixels.
pub const MAX_MISFIT: f64 = 0.01;
/// Columns and rows are clamped to this, so that no sum of them overflows. It is far past the limit on an image.
const MAX_INDEX: f64 = 1e15;

/// Whether all of a file's pixels are those of a lattice in the same CRS.
pub fn lies_on(lattice: &PixelGrid, file: &PixelGrid, size: [usize; 2]) -> bool {
    let offset = lattice.pixel(file.first_centre).round();
    let [columns, rows] = size.map(|pixels| pixels as f64);
    let fits = |pixel: DVec2| lattice.pixel(file.coordinates(pixel)).abs_diff_eq(pixel + offset, MAX_MISFIT);
    [DVec2::ZERO, DVec2::X * columns, DVec2::Y * rows].into_iter().all(fits)
}

/// At least one pixel.
#[derive(Clone, Copy, PartialEq)]
pub struct PixelRect {
    first: I64Vec2,
    /// The column and the row just past its last.
    end: I64Vec2,
}

impl PixelRect {
    /// `first` is rounded to the nearest pixel.
    pub fn new(first: DVec2, size: [usize; 2]) -> Self {
        let first = whole(first.round());
        Self { first, end: first + whole(DVec2::from(size.map(|pixels| pixels as f64))) }
    }

    /// The pixels whose centres lie between two corners.
    pub fn within([min, max]: [DVec2; 2]) -> Self {
        let first = whole(min.ceil());
        Self { first, end: whole(max.floor()).max(first) + 1 }
    }

    /// The pixels whose centres lie between two corners, or up to `margin` pixels beyond them.
    pub fn around([min, max]: [DVec2; 2], margin: f64) -> Self {
        Self::within([min - margin, max + margin])
    }

    pub fn first(self) -> DVec2 {
        self.first.as_dvec2()
    }

    /// Its least and its greatest corner, half a pixel beyond its outer pixels' centres.
    pub fn outer_edges(self) -> [DVec2; 2] {
        [self.first, self.end].map(|corner| corner.as_dvec2() - 0.5)
    }

    pub fn middle(self) -> DVec2 {
        self.first().midpoint((self.end - 1).as_dvec2())
    }

    pub fn size(self) -> [usize; 2] {
        (self.end - self.first).to_array().map(|pixels| pixels as usize)
    }

    pub fn shifted(self, columns: i64) -> Self {
        let shift = I64Vec2::new(columns, 0);
        Self { first: self.first + shift, end: self.end + shift }
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), end: self.end.max(other.end) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let first = self.first.max(other.first);
        let end = self.end.min(other.end);
        first.cmplt(end).all().then_some(Self { first, end })
    }

    /// These pixels as a window of an image that holds them.
    pub fn window_of(self, image: Self) -> Window {
        Window { first: (self.first - image.first).to_array().map(|pixel| pixel as usize), size: self.size() }
    }
}

fn whole(pixel: DVec2) -> I64Vec2 {
    pixel.clamp(DVec2::splat(-MAX_INDEX), DVec2::splat(MAX_INDEX)).as_i64vec2()
}
