//! The map view: the terrain's heights or a node's values from above, with hillshade and contours.
//!
//! Terrain has the graph's own colours if it has any, and otherwise the tints of an atlas.
//!
//! The hillshade is Lambertian, with no cast shadows. It is lit from the north-west, as is usual on maps.

use super::border::Border;
use super::canvas::Canvas;
use super::context::{Frame, Panel, PanelContext};
use super::cover::Cover;
use super::labels::format_rounded;
use super::palette;
use super::pixel_plane::PixelPlane;
use super::settings::Plane;
use super::survey::Surveyor;
use super::value_image::ValueImage;
use super::value_range::ValueRange;
use crate::error::Result;
use crate::grid::MapGrid;
use crate::program::StepId;
use glam::{DVec2, DVec3, Vec3};
use std::f64::consts::FRAC_1_SQRT_2;

/// The margin around the surveyed piece of endless land, as a fraction of its width.
const LAND_MARGIN: f64 = 0.12;
/// The heights that are searched for the ground if the frame is flat, in metres.
const DEFAULT_SEARCH_RANGE: ValueRange = ValueRange { min: -256.0, max: 256.0 };
/// The number of steps in which the search goes down a column.
const SEARCH_STEPS: f64 = 512.0;

const MAX_HEIGHT_CONTOURS: f64 = 25.0;
const MAX_NODE_CONTOURS: f64 = 8.0;
const CONTOUR_COLOR: Vec3 = palette::rgb(0x33261a);
const CONTOUR_OPACITY: f32 = 0.4;
const CONTOUR_OPACITY_OVER_COLORS: f32 = 0.12;
/// The colour of a column that has no ground.
const VOID_COLOR: Vec3 = palette::rgb(0x232a36);

/// The unit vector towards the light: north-west, and 45° up.
const TO_LIGHT: DVec3 = DVec3::new(-0.5, FRAC_1_SQRT_2, -0.5);
/// Without terrain, a node is shaded as a relief that is this many times as wide as it is tall.
const NODE_RELIEF_ASPECT: f64 = 40.0;

pub fn draw(context: &PanelContext) -> Result<Panel> {
    let graph = context.graph();
    let root = context.node_or_density()?;
    // The `height` node is drawn as the terrain is.
    let node = context.node.filter(|&node| Some(node) != graph.height());
    let has_terrain = graph.density().is_ok();

    // Frame the map.
    let frame = context.frame(root)?;
    let margin = if frame.is_endless { LAND_MARGIN * frame.aabb.size().x } else { 0.0 };
    let pixels = PixelPlane::covering(frame.aabb.expanded(margin), Plane::Xz, None, context.size);
    let search_range = search_range(&frame, pixels.spacing);
    let grid = MapGrid::new(context.size.width as u32, context.size.height as u32)
        .origin([pixels.origin.x, pixels.origin.z])
        .spacing(pixels.spacing)
        .y_range(search_range.min, search_range.max)
        .y_step(search_range.spread() / SEARCH_STEPS);
    grid.check()?;

    // Evaluate it. A node is shaded by the terrain under it, if there is any.
    let mut values = evaluate(context, node, &grid)?;
    let terrain = if node.is_some() && has_terrain { Some(evaluate(context, None, &grid)?) } else { None };

    // Without a `height` node, heights come from a search. It gives the bottom of its range for a column of air, and
    // the top for one that starts in the ground.
    let mut void_height = None;
    let mut is_blank = false;
    if node.is_none() && graph.height().is_none() {
        let bottom = search_range.min as f32;
        let top = search_range.max as f32;
        let is_all_at = |height: f32| values.range == ValueRange { min: height.into(), max: height.into() };
        is_blank = is_all_at(bottom) || is_all_at(top);
        void_height = Some(bottom);
    }
    let is_void = |value: f32| Some(value) == void_height;
    let non_void = values.values.iter().filter(|&&value| !is_void(value));
    values.range.min = non_void.fold(values.range.max, |min, &value| min.min(value.into()));

    // Colour it.
    let relief = terrain.as_ref().unwrap_or(&values);
    let gradient_to_slope = if has_terrain {
        1.0 / pixels.spacing
    } else {
        context.size.width as f64 / NODE_RELIEF_ASPECT / values.range.spread().max(1e-30)
    };
    let contour_spacing = values.contour_spacing(if node.is_some() { MAX_NODE_CONTOURS } else { MAX_HEIGHT_CONTOURS });
    let sea_level = context.sea_level();
    let color_of = |value| match node {
        Some(_) => palette::viridis(value, values.range),
        None => palette::hypsometric(value, values.range, sea_level),
    };
    let cover = if node.is_none() { Cover::evaluate(context, &pixels, &grid, &values)? } else { Cover::default() };
    let border = Border::of(context, root, &frame, &pixels);
    let mut canvas = Canvas::from_fn(context.size, &|x, y| {
        let index = y * context.size.width + x;
        let value = values.at(x, y);
        if is_void(value as f32) {
            return border.draw_over(VOID_COLOR, index);
        }
        let light = hillshade(relief.gradient(x, y) * gradient_to_slope);
        // The sea bed has less contrast than the land.
        let brightness = if cover.is_under_water(index) { 0.8 + 0.28 * light } else { 0.35 + 0.85 * light };
        let shaded = cover.color(index, color_of(value)) * brightness as f32;
        let contour_opacity = if cover.colors.is_empty() { CONTOUR_OPACITY } else { CONTOUR_OPACITY_OVER_COLORS };
        let with_contours =
            shaded.lerp(CONTOUR_COLOR, contour_opacity * values.contour_coverage(x, y, contour_spacing));
        border.draw_over(with_contours, index)
    });

    canvas.draw_title(context.title);
    let caption = format!("{}; lines every {}", pixels.caption(), format_rounded(contour_spacing, contour_spacing));
    if cover.colors.is_empty() {
        canvas.draw_legend(values.range, &caption, &color_of);
    } else {
        let [lowest, highest] = [values.range.min, values.range.max].map(|y| format_rounded(y, values.range.spread()));
        canvas.draw_caption(&format!("{caption}, from {lowest} to {highest}"));
    }

    let mut warning = None;
    if is_blank {
        warning = Some(Surveyor::new(context.generator, root)?.directions_to_surface("the map", frame.aabb)?);
    }
    Ok(Panel { canvas, warning })
}

/// The heights between which each column is searched for the ground, in metres.
fn search_range(frame: &Frame, pixel_spacing: f64) -> ValueRange {
    let height = frame.aabb.size().y;
    if height > 0.0 {
        // Land may rise and fall farther outside the piece that was surveyed.
        let margin = if frame.is_endless { height.max(pixel_spacing) } else { 0.0 };
        ValueRange { min: frame.aabb.min.y - margin, max: frame.aabb.max.y + margin }
    } else {
        DEFAULT_SEARCH_RANGE
    }
}

/// A node's value at each pixel or, without a node, the terrain's height.
fn evaluate(context: &PanelContext, node: Option<StepId>, grid: &MapGrid) -> Result<ValueImage> {
    let mut values = vec![0.0; grid.pixels()];
    context.generator.fill_map(context.backend, node, grid, &mut values)?;
    Ok(ValueImage::new(values, context.size))
}

/// The light, from 0 to 1, that falls on ground with these slopes along x and z.
fn hillshade(slope: DVec2) -> f64 {
    let normal = DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y);
    normal.dot(TO_LIGHT).max(0.0)
}
