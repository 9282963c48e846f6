//! The plates at the bottom of the viewport: what the colours mean, and what lies under the pointer.

use crate::edit::ui::asset_preview::draw_gradient;
use crate::edit::work::Reading;
use crate::edit::work::scale::{Scale, ValueRange, short};
use crate::window::theme;
use egui::{Align2, Color32, FontId, Painter, Rect, vec2};

/// The ground of anything that lies over the picture.
pub const PLATE: Color32 = Color32::from_rgba_premultiplied(19, 21, 25, 225);
const MARGIN: f32 = 8.0;
const LEGEND_SIZE: egui::Vec2 = vec2(230.0, 42.0);
const GRADIENT_COLORS: u32 = 64;

/// A range widened to round numbers. It then seldom changes, and each change would paint the terrain again.
pub fn rounded_out([least, greatest]: ValueRange) -> ValueRange {
    let step = 10f64.powf(((greatest - least) / 2.0).log10().floor());
    [(least / step).floor() * step, (greatest / step).ceil() * step]
}

pub fn show(painter: &Painter, node: &str, scale: Scale) {
    let Some([low, high]) = scale.ends() else { return };
    let plate = Align2::LEFT_BOTTOM.align_size_within_rect(LEGEND_SIZE, painter.clip_rect().shrink(MARGIN));
    painter.rect_filled(plate, 6, PLATE);
    let inside = plate.shrink2(vec2(8.0, 6.0));
    let color_at = |index: u32| scale.color(&[low + (high - low) * f64::from(index) / f64::from(GRADIENT_COLORS - 1)]);
    draw_gradient(painter, inside.with_max_y(inside.top() + 12.0), (0..GRADIENT_COLORS).map(color_at));
    for (align, text) in
        [(Align2::LEFT_BOTTOM, short(low)), (Align2::CENTER_BOTTOM, node.into()), (Align2::RIGHT_BOTTOM, short(high))]
    {
        painter.text(align.pos_in_rect(&inside), align, text, FontId::proportional(12.0), theme::TEXT);
    }
}

pub fn show_reading(painter: &Painter, reading: &Reading) {
    let [x, y, z] = reading.position.to_array().map(short);
    let value: Vec<String> = reading.value.iter().copied().map(short).collect();
    let value = if value.is_empty() { String::new() } else { format!("{}  at  ", value.join(", ")) };
    let galley =
        painter.layout_no_wrap(format!("{value}x {x}   y {y}   z {z}"), FontId::proportional(12.0), theme::TEXT);
    let padding = vec2(8.0, 5.0);
    let plate: Rect =
        Align2::RIGHT_BOTTOM.align_size_within_rect(galley.size() + 2.0 * padding, painter.clip_rect().shrink(MARGIN));
    painter.rect_filled(plate, 6, PLATE);
    painter.galley(plate.min + padding, galley, theme::TEXT);
}
