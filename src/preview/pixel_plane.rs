//! Places a panel's pixels on an axis-aligned plane in the world, and samples a graph there.

use super::canvas::Size;
use super::labels::format_rounded;
use super::settings::Plane;
use super::value_image::ValueImage;
use crate::error::Result;
use crate::grid::Aabb;
use glam::DVec3;

pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];
/// The most points in one call to the back end.
const MAX_BATCH_POINTS: usize = 1 << 18;

impl Plane {
    /// The world's axes that lie across the picture, and up or down it.
    fn axes(self) -> [usize; 2] {
        match self {
            Self::Xy => [0, 1],
            Self::Zy => [2, 1],
            Self::Xz => [0, 2],
        }
    }

    /// The axis that is perpendicular to the plane.
    pub(super) fn normal_axis(self) -> usize {
        match self {
            Self::Zy => 0,
            Self::Xz => 1,
            Self::Xy => 2,
        }
    }

    /// The direction in the world that points down the picture.
    fn down(self) -> DVec3 {
        match self {
            Self::Xy | Self::Zy => DVec3::NEG_Y,
            Self::Xz => DVec3::Z,
        }
    }
}

/// A grid of square pixels on a plane. All lengths are in metres.
pub struct PixelPlane {
    plane: Plane,
    size: Size,
    /// The centre of the top left pixel.
    pub origin: DVec3,
    /// The side of a pixel.
    pub spacing: f64,
    /// The offset from a pixel to the one on its right.
    right: DVec3,
    /// The offset from a pixel to the one below it.
    down: DVec3,
}

impl PixelPlane {
    /// The finest grid that covers a box. It lies at `offset` on the normal axis, or else through the box's centre.
    pub fn covering(aabb: Aabb, plane: Plane, offset: Option<f64>, size: Size) -> Self {
        let [horizontal, vertical] = plane.axes();
        let spacing = (aabb.size()[horizontal] / size.width as f64).max(aabb.size()[vertical] / size.height as f64);
        let right = DVec3::AXES[horizontal] * spacing;
        let down = plane.down() * spacing;
        let diagonal = right * (size.width - 1) as f64 + down * (size.height - 1) as f64;
        let mut origin = aabb.center() - diagonal / 2.0;
        if let Some(offset) = offset {
            origin[plane.normal_axis()] = offset;
        }
        Self { plane, size, origin, spacing, right, down }
    }

    /// The flat box that the pixels cover, out to their edges.
    pub fn aabb(&self) -> Aabb {
        let half_pixel = (self.right + self.down) / 2.0;
        let last = self.pixel_center(self.size.pixel_count() - 1);
        Aabb::from_corners(self.origin - half_pixel, last + half_pixel)
    }

    /// How far a pixel's centre lies outside a box, in pixels, within the plane. It is negative inside.
    pub fn pixels_outside(&self, aabb: Aabb, index: usize) -> f64 {
        let beyond_faces = (self.pixel_center(index) - aabb.center()).abs() - aabb.size() / 2.0;
        let [horizontal, vertical] = self.plane.axes();
        beyond_faces[horizontal].max(beyond_faces[vertical]) / self.spacing
    }

    /// The extent in words, such as "x -64 to 64, z -36 to 36".
    pub fn caption(&self) -> String {
        let aabb = self.aabb();
        let describe_axis = |axis: usize| {
            let length = aabb.size()[axis];
            let from = format_rounded(aabb.min[axis], length);
            let to = format_rounded(aabb.max[axis], length);
            format!("{} {from} to {to}", AXIS_NAMES[axis])
        };
        self.plane.axes().map(describe_axis).join(", ")
    }

    /// Takes a value at the centre of each pixel. `evaluate` gives one for each of a batch of points.
    pub fn sample(&self, evaluate: &dyn Fn(&[DVec3]) -> Result<Vec<f64>>) -> Result<ValueImage> {
        let count = self.size.pixel_count();
        let mut values = Vec::new();
        for start in (0..count).step_by(MAX_BATCH_POINTS) {
            let end = count.min(start + MAX_BATCH_POINTS);
            let points: Vec<DVec3> = (start..end).map(|index| self.pixel_center(index)).collect();
            let batch = evaluate(&points)?;
            values.extend(batch.into_iter().map(|value| value as f32));
        }
        Ok(ValueImage::new(values, self.size))
    }

    /// The position of the pixel at an index, counting row by row from the top.
    pub fn pixel_center(&self, index: usize) -> DVec3 {
        let x = index % self.size.width;
        let y = index / self.size.width;
        self.origin + self.right * x as f64 + self.down * y as f64
    }
}
