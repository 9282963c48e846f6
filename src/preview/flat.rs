//! Maps and slices.

use super::canvas::{Canvas, rounded};
use super::survey::{Surveyor, natural_area};
use super::{Drawn, Plane, Sitting, palette};
use crate::error::Result;
use crate::grid::{Area, MapGrid};
use crate::program::Id;
use glam::{DVec2, DVec3, Vec3};

const POINTS_AT_A_TIME: usize = 1 << 18;

/// Square pixels on a plane, which take in all of a box.
pub struct Sheet {
    /// To the right, and down the picture.
    axes: [usize; 2],
    first: DVec3,
    across: DVec3,
    down: DVec3,
    size: [usize; 2],
}

/// A value for each pixel.
pub struct Values {
    values: Vec<f32>,
    size: [usize; 2],
    pub range: [f64; 2],
}

impl Sheet {
    pub fn new(area: Area, plane: Plane, offset: Option<f64>, size: [usize; 2]) -> Self {
        let (axes, down) = match plane {
            Plane::Xy => ([0, 1], DVec3::NEG_Y),
            Plane::Zy => ([2, 1], DVec3::NEG_Y),
            Plane::Xz => ([0, 2], DVec3::Z),
        };
        let spacing = (area.size()[axes[0]] / size[0] as f64).max(area.size()[axes[1]] / size[1] as f64);
        let (across, down) = (DVec3::AXES[axes[0]] * spacing, down * spacing);
        let mut first = area.middle() - (across * (size[0] - 1) as f64 + down * (size[1] - 1) as f64) / 2.0;
        offset.inspect(|&offset| first[3 - axes[0] - axes[1]] = offset);
        Self { axes, first, across, down, size }
    }

    fn point(&self, pixel: usize) -> DVec3 {
        self.first + self.across * (pixel % self.size[0]) as f64 + self.down * (pixel / self.size[0]) as f64
    }

    fn area(&self) -> Area {
        let half = (self.across + self.down) / 2.0;
        Area::between(self.first - half, self.point(self.size[0] * self.size[1] - 1) + half)
    }

    pub fn caption(&self) -> String {
        let area = self.area();
        let range = |axis: usize| {
            let [from, to] = [area.min, area.max].map(|corner| rounded(corner[axis], area.size()[axis]));
            format!("{} {from} to {to}", ["x", "y", "z"][axis])
        };
        self.axes.map(range).join(", ")
    }

    pub fn sample(&self, sitting: &Sitting, root: Id) -> Result<Values> {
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
    fn new(values: Vec<f32>, size: [usize; 2]) -> Self {
        let range = values.iter().fold([f32::MAX, f32::MIN], |[low, high], &value| [low.min(value), high.max(value)]);
        Self { values, size, range: range.map(f64::from) }
    }

    pub fn at(&self, x: usize, y: usize) -> f64 {
        self.values[y * self.size[0] + x].into()
    }

    /// For each pixel.
    fn slope(&self, x: usize, y: usize) -> DVec2 {
        let ([left, top], [right, bottom]) = (
            [x.saturating_sub(1), y.saturating_sub(1)],
            [(x + 1).min(self.size[0] - 1), (y + 1).min(self.size[1] - 1)],
        );
        DVec2::new(self.at(right, y) - self.at(left, y), self.at(x, bottom) - self.at(x, top))
            / DVec2::new((right - left).max(1) as f64, (bottom - top).max(1) as f64)
    }

    /// 1, 2 or 5 times a power of ten, which gives about so many contours.
    fn interval(&self, lines: f64) -> f64 {
        let least = if self.range[1] > self.range[0] { (self.range[1] - self.range[0]) / lines } else { 1.0 };
        let power = 10f64.powf(least.log10().floor());
        power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0)
    }

    /// How much of a pixel a line at a level covers, if the line is so many pixels wide.
    fn line(&self, x: usize, y: usize, level: f64, width: f64) -> f32 {
        let away = (self.at(x, y) - level).abs() / self.slope(x, y).length();
        if away.is_finite() { (width / 2.0 + 0.5 - away).clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// Every fifth is heavier. They fade where they would crowd.
    fn contours(&self, x: usize, y: usize, interval: f64) -> f32 {
        let (nth, room) = ((self.at(x, y) / interval).round(), interval / self.slope(x, y).length());
        let (width, room) = if nth % 5.0 == 0.0 { (1.5, 2.0 * room) } else { (0.8, room) };
        self.line(x, y, nth * interval, width) * palette::smooth_step(1.5, 5.0, room as f32)
    }
}

/// The box that was asked for, or else one around the terrain's surface, or else one that suits the node.
fn area(sitting: &Sitting, root: Id) -> Result<(Area, bool)> {
    if let Some([min, max]) = sitting.preview.extent {
        return Ok((Area::between(min, max), false));
    }
    let surface = sitting.graph().density().ok().map(|density| Surveyor::new(sitting.generator, density)?.frame());
    Ok(match surface.transpose()?.flatten() {
        Some(surface) if surface.is_endless => (surface.area, true),
        Some(surface) => (surface.area.grown(0.08 * surface.area.size().max_element()), false),
        None => (natural_area(sitting.graph(), root), false),
    })
}

pub fn map(sitting: &Sitting) -> Drawn {
    let graph = sitting.graph();
    let (node, root) =
        (sitting.node.filter(|&node| Some(node) != graph.height()), sitting.node.map_or_else(|| graph.density(), Ok)?);
    let (area, is_endless) = area(sitting, root)?;
    let sheet =
        Sheet::new(area.grown(if is_endless { 0.12 * area.size().x } else { 0.0 }), Plane::Xz, None, sitting.size);
    // The land may rise and fall farther outside the part that was surveyed.
    let (spacing, margin) = (sheet.across.x, if is_endless { area.size().y.max(sheet.across.x) } else { 0.0 });
    let y_range = if area.size().y > 0.0 { [area.min.y - margin, area.max.y + margin] } else { [-256.0, 256.0] };
    let grid = MapGrid::new(sitting.size[0] as u32, sitting.size[1] as u32)
        .origin([sheet.first.x, sheet.first.z])
        .spacing(spacing);
    let grid = grid.y_range(y_range[0], y_range[1]).y_step((y_range[1] - y_range[0]) / 512.0);
    grid.check()?;
    let fill = |node| {
        let mut values = vec![0.0; grid.pixels()];
        sitting.generator.fill(sitting.engine, node, &grid, &mut values).map(|()| Values::new(values, sitting.size))
    };
    // A node is shaded by the land under it, or by its own rise and fall if there is none.
    let (mut values, heights) = (fill(node)?, node.and(graph.density().ok()).map(|_| fill(None)).transpose()?);
    // A search gives the bottom of its range for a column of air.
    let is_searched = graph.height().is_none() && node.is_none();
    let is_blank = is_searched && y_range.iter().any(|&end| values.range == [f64::from(end as f32); 2]);
    let is_void = |value: f32| is_searched && value == y_range[0] as f32;
    values.range[0] = values
        .values
        .iter()
        .filter(|&&value| !is_void(value))
        .fold(values.range[1], |low, &value| low.min(value.into()));
    let (relief, spread) = (heights.as_ref().unwrap_or(&values), (values.range[1] - values.range[0]).max(1e-30));
    let steepness = if graph.density().is_ok() { 1.0 / spacing } else { sitting.size[0] as f64 / 40.0 / spread };
    let (interval, sea_level) = (values.interval(if node.is_some() { 8.0 } else { 25.0 }), sitting.sea_level());
    let colour = |value| {
        if node.is_some() {
            palette::heat(value, values.range)
        } else {
            palette::height(value, values.range, sea_level)
        }
    };
    let mut canvas = Canvas::of(sitting.size, |x, y| {
        if is_void(values.at(x, y) as f32) {
            return palette::rgb(0x232a36);
        }
        let slope = relief.slope(x, y) * steepness;
        let light = DVec3::new(-slope.x, 1.0, -slope.y)
            .normalize_or(DVec3::Y)
            .dot(DVec3::new(-0.5, 0.5f64.sqrt(), -0.5))
            .max(0.0);
        let is_sea = node.is_none() && sea_level.is_some_and(|sea| values.at(x, y) < sea);
        let shade = if is_sea { 0.8 + 0.28 * light } else { 0.35 + 0.85 * light } as f32;
        (colour(values.at(x, y)) * shade).lerp(palette::rgb(0x33261a), 0.4 * values.contours(x, y, interval))
    });
    canvas.title(&sitting.title);
    canvas.legend(values.range, &format!("{}; lines every {}", sheet.caption(), rounded(interval, interval)), colour);

    Ok((canvas, is_blank.then(|| Surveyor::new(sitting.generator, root)?.directions("the map", area)).transpose()?))
}

pub fn slice(sitting: &Sitting) -> Drawn {
    let (preview, root) = (sitting.preview, sitting.node.map_or_else(|| sitting.graph().density(), Ok)?);
    let (mut area, is_endless) = area(sitting, root)?;
    let flat = [Plane::Zy, Plane::Xz, Plane::Xy].into_iter().zip(area.size().to_array()).find(|&(_, side)| side == 0.0);
    let plane = preview.plane.or(flat.map(|(plane, _)| plane)).unwrap_or(Plane::Xy);
    if is_endless && plane != Plane::Xz {
        // Land is far wider than it is tall.
        let reach =
            (area.size() / 2.0).min(DVec3::splat(area.size().y.max(area.size().x / 16.0))).with_y(0.6 * area.size().y);
        area = Area::between(area.middle() - reach, area.middle() + reach);
    }
    let sheet = Sheet::new(area, plane, preview.offset, sitting.size);
    let values = sheet.sample(sitting, root)?;
    let (interval, colour) = (values.interval(30.0), |value| palette::signed(value, values.range));
    let mut canvas = Canvas::of(sitting.size, |x, y| {
        let ringed = colour(values.at(x, y)) * (1.0 - 0.25 * values.contours(x, y, interval));
        ringed.lerp(Vec3::splat(0.05), values.line(x, y, 0.0, 2.0))
    });
    let third = 3 - sheet.axes[0] - sheet.axes[1];
    let name = if sitting.node.is_some() { "" } else { "  density" };
    let place = format!("{} = {}", ["x", "y", "z"][third], rounded(sheet.first[third], area.size().max_element()));
    canvas.title(format!("{}{name} at {place}", sitting.title).trim());
    canvas.legend(values.range, &format!("{}; rings every {}", sheet.caption(), rounded(interval, interval)), colour);
    let is_blank = sitting.graph().density().is_ok_and(|density| density == root)
        && (values.range[0] >= 0.0 || values.range[1] < 0.0);
    Ok((
        canvas,
        is_blank.then(|| Surveyor::new(sitting.generator, root)?.directions("the slice", sheet.area())).transpose()?,
    ))
}
