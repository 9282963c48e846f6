//! The slice view: a heat map of the density or a node on an axis-aligned plane, with contours and a dark line at 0.

use super::canvas::Canvas;
use super::context::{Panel, PanelContext};
use super::labels::format_rounded;
use super::palette;
use super::pixel_plane::{AXIS_NAMES, PixelPlane};
use super::settings::Plane;
use super::survey::Surveyor;
use crate::error::Result;
use crate::grid::Aabb;
use glam::{DVec3, Vec3};

const MAX_CONTOURS: f64 = 30.0;
/// The fraction by which a contour darkens the colour under it.
const CONTOUR_DARKENING: f32 = 0.25;
const ZERO_LINE_COLOR: Vec3 = Vec3::splat(0.05);
/// The width of the line at 0, in pixels.
const ZERO_LINE_WIDTH: f64 = 2.0;

pub fn draw(context: &PanelContext) -> Result<Panel> {
    let graph = context.graph();
    let root = context.node_or_density()?;

    // Frame the slice, and evaluate it.
    let frame = context.frame(root)?;
    let plane = context.preview.plane.unwrap_or_else(|| default_plane(frame.aabb));
    let aabb = if frame.is_endless && plane != Plane::Xz { crop_land_for_side_view(frame.aabb) } else { frame.aabb };
    let pixels = PixelPlane::covering(aabb, plane, context.preview.offset, context.size);
    let values = pixels.sample(&|points| context.sample(root, points))?;

    // Colour it.
    let contour_spacing = values.contour_spacing(MAX_CONTOURS);
    let color_of = |value| palette::diverging(value, values.range);
    let mut canvas = Canvas::from_fn(context.size, &|x, y| {
        let brightness = 1.0 - CONTOUR_DARKENING * values.contour_coverage(x, y, contour_spacing);
        let color = color_of(values.at(x, y)) * brightness;
        color.lerp(ZERO_LINE_COLOR, values.isoline_coverage(x, y, 0.0, ZERO_LINE_WIDTH))
    });

    // Label it. A node's name is in the title already.
    let name = if context.node.is_some() { "" } else { "  density" };
    let axis = plane.normal_axis();
    let offset = format_rounded(pixels.origin[axis], aabb.size().max_element());
    canvas.draw_title(format!("{}{name} at {} = {offset}", context.title, AXIS_NAMES[axis]).trim());
    let caption = format!("{}; rings every {}", pixels.caption(), format_rounded(contour_spacing, contour_spacing));
    canvas.draw_legend(values.range, &caption, &color_of);

    let shows_density = graph.density().is_ok_and(|density| density == root);
    let has_one_sign = values.range.min >= 0.0 || values.range.max < 0.0;
    let mut warning = None;
    if shows_density && has_one_sign {
        warning = Some(Surveyor::new(context.generator, root)?.directions_to_surface("the slice", pixels.aabb())?);
    }
    Ok(Panel { canvas, warning })
}

/// The plane of a flat box, or else xy.
fn default_plane(aabb: Aabb) -> Plane {
    let is_flat_in = |plane: &Plane| aabb.size()[plane.normal_axis()] == 0.0;
    [Plane::Zy, Plane::Xz].into_iter().find(is_flat_in).unwrap_or(Plane::Xy)
}

/// Narrows a piece of land, and adds a margin above and below. Land is far wider than it is tall, so a slice through
/// all of it would be a thin strip.
fn crop_land_for_side_view(land: Aabb) -> Aabb {
    let size = land.size();
    let max_half_width = size.y.max(size.x / 16.0);
    let half_size = (size / 2.0).min(DVec3::splat(max_half_width)).with_y(0.6 * size.y);
    Aabb::from_corners(land.center() - half_size, land.center() + half_size)
}
