//! Values on a plane of pixels, and their contours.

use super::canvas::rounded;
use super::survey::{Surveyor, natural_area};
use super::{Plane, Sitting, palette};
use crate::error::Result;
use crate::grid::Aabb;
use crate::program::StepId;
use glam::{DVec2, DVec3};

const POINTS_AT_A_TIME: usize = 1 << 18;

/// Square pixels on a plane, which take in all of a box.
pub struct Sheet {
    /// To the right, and down the picture.
    pub axes: [usize; 2],
    pub first: DVec3,
    pub across: DVec3,
    down: DVec3,
    size: [usize; 2],
}

/// A value for each pixel.
pub struct Values {
    pub values: Vec<f32>,
    size: [usize; 2],
    pub range: [f64; 2],
}

impl Sheet {
    pub fn new(area: Aabb, plane: Plane, offset: Option<f64>, size: [usize; 2]) -> Self {
        let (axes, down) = match plane {
            Plane::Xy => ([0, 1], DVec3::NEG_Y),
            Plane::Zy => ([2, 1], DVec3::NEG_Y),
            Plane::Xz => ([0, 2], DVec3::Z),
        };
        let spacing = (area.size()[axes[0]] / size[0] as f64).max(area.size()[axes[1]] / size[1] as f64);
        let (across, down) = (DVec3::AXES[axes[0]] * spacing, down * spacing);
        let mut first = area.center() - (across * (size[0] - 1) as f64 + down * (size[1] - 1) as f64) / 2.0;
        offset.inspect(|&offset| first[3 - axes[0] - axes[1]] = offset);
        Self { axes, first, across, down, size }
    }

    fn point(&self, pixel: usize) -> DVec3 {
        self.first + self.across * (pixel % self.size[0]) as f64 + self.down * (pixel / self.size[0]) as f64
    }

    pub fn area(&self) -> Aabb {
        let half = (self.across + self.down) / 2.0;
        Aabb::from_corners(self.first - half, self.point(self.size[0] * self.size[1] - 1) + half)
    }

    pub fn caption(&self) -> String {
        let area = self.area();
        let range = |axis: usize| {
            let [from, to] = [area.min, area.max].map(|corner| rounded(corner[axis], area.size()[axis]));
            format!("{} {from} to {to}", ["x", "y", "z"][axis])
        };
        self.axes.map(range).join(", ")
    }

    pub fn sample(&self, sitting: &Sitting, root: StepId) -> Result<Values> {
        let (count, mut values) = (self.size[0] * self.size[1], Vec::new());
        for first in (0..count).step_by(POINTS_AT_A_TIME) {
            let points: Vec<DVec3> =
                (first..count.min(first + POINTS_AT_A_TIME)).map(|pixel| self.point(pixel)).collect();
            values.extend(sitting.sample(root, &points)?.into_iter().map(|value| value as f32));
        }
        Ok(Values::new(values, self.size))
    }
}

impl Values {
    pub fn new(values: Vec<f32>, size: [usize; 2]) -> Self {
        let range = values.iter().fold([f32::MAX, f32::MIN], |[low, high], &value| [low.min(value), high.max(value)]);
        Self { values, size, range: range.map(f64::from) }
    }

    pub fn at(&self, x: usize, y: usize) -> f64 {
        self.values[y * self.size[0] + x].into()
    }

    /// For each pixel.
    pub fn slope(&self, x: usize, y: usize) -> DVec2 {
        let ([left, top], [right, bottom]) = (
            [x.saturating_sub(1), y.saturating_sub(1)],
            [(x + 1).min(self.size[0] - 1), (y + 1).min(self.size[1] - 1)],
        );
        DVec2::new(self.at(right, y) - self.at(left, y), self.at(x, bottom) - self.at(x, top))
            / DVec2::new((right - left).max(1) as f64, (bottom - top).max(1) as f64)
    }

    /// 1, 2 or 5 times a power of ten, which gives about so many contours.
    pub fn interval(&self, lines: f64) -> f64 {
        let least = if self.range[1] > self.range[0] { (self.range[1] - self.range[0]) / lines } else { 1.0 };
        let power = 10f64.powf(least.log10().floor());
        power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0)
    }

    /// How much of a pixel a line at a level covers, if the line is so many pixels wide.
    pub fn line(&self, x: usize, y: usize, level: f64, width: f64) -> f32 {
        let away = (self.at(x, y) - level).abs() / self.slope(x, y).length();
        if away.is_finite() { (width / 2.0 + 0.5 - away).clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// Every fifth is heavier. They fade where they would crowd.
    pub fn contours(&self, x: usize, y: usize, interval: f64) -> f32 {
        let (nth, room) = ((self.at(x, y) / interval).round(), interval / self.slope(x, y).length());
        let (width, room) = if nth % 5.0 == 0.0 { (1.5, 2.0 * room) } else { (0.8, room) };
        self.line(x, y, nth * interval, width) * palette::smooth_step(1.5, 5.0, room as f32)
    }
}

/// The box that was asked for, or else one around the terrain's surface, or else one that suits the node.
pub fn area_to_show(sitting: &Sitting, root: StepId) -> Result<(Aabb, bool)> {
    if let Some([min, max]) = sitting.preview.extent {
        return Ok((Aabb::from_corners(min, max), false));
    }
    let surface = sitting.graph().density().ok().map(|density| Surveyor::new(sitting.generator, density)?.frame());
    Ok(match surface.transpose()?.flatten() {
        Some(surface) if surface.is_endless => (surface.area, true),
        Some(surface) => (surface.area.expanded(0.08 * surface.area.size().max_element()), false),
        None => (natural_area(sitting.graph(), root), false),
    })
}
