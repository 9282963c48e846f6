//! The view from above.

use super::canvas::{Canvas, rounded};
use super::sheet::{Sheet, Values, area_to_show};
use super::survey::Surveyor;
use super::{Drawn, Plane, Sitting, palette};
use crate::grid::MapGrid;
use glam::DVec3;

pub fn draw(sitting: &Sitting) -> Drawn {
    let graph = sitting.graph();
    let (node, root) =
        (sitting.node.filter(|&node| Some(node) != graph.height()), sitting.node.map_or_else(|| graph.density(), Ok)?);
    let (area, is_endless) = area_to_show(sitting, root)?;
    let sheet =
        Sheet::new(area.expanded(if is_endless { 0.12 * area.size().x } else { 0.0 }), Plane::Xz, None, sitting.size);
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
        sitting
            .generator
            .fill_map(sitting.backend, node, &grid, &mut values)
            .map(|()| Values::new(values, sitting.size))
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
