//! Paints what lies behind the cards: the grid and the wires.

use super::geometry::{Geometry, View, Wire};
use crate::edit::document::CardId;
use crate::edit::ui::colors;
use crate::window::theme;
use egui::{Color32, Painter, Stroke};
use landform::glam;

/// The spacing of the grid, in the plane's points. It doubles until it is at least as large on the screen.
const GRID_SPACING: f32 = 64.0;
const GRID_COLOR: Color32 = Color32::from_rgb(27, 30, 36);

pub fn paint_grid(painter: &Painter, view: View) {
    let spacing = GRID_SPACING * view.zoom * (-view.zoom.log2()).ceil().max(0.0).exp2();
    let origin = view.to_screen(glam::Vec2::ZERO);
    let lines = |range: egui::Rangef, origin: f32| {
        let first = range.min + (origin - range.min).rem_euclid(spacing);
        (0..=(range.span() / spacing) as u32).map(move |index| first + index as f32 * spacing)
    };
    let stroke = Stroke::new(1.0, GRID_COLOR);
    for x in lines(view.rect.x_range(), origin.x) {
        painter.vline(x, view.rect.y_range(), stroke);
    }
    for y in lines(view.rect.y_range(), origin.y) {
        painter.hline(view.rect.x_range(), y, stroke);
    }
}

pub fn width(zoom: f32) -> f32 {
    (1.8 * zoom).max(1.0)
}

/// A wire has the colour of the card that it leaves. Those of the selection stand out, and lie on top.
pub fn paint(painter: &Painter, geometry: &Geometry, selection: &[CardId], lit: Option<Wire>) {
    let cards = &geometry.outline.cards;
    let is_selected: Vec<bool> = cards.iter().map(|card| selection.contains(&card.id)).collect();
    let width = width(geometry.view.zoom);
    let opacity = if selection.is_empty() { 0.65 } else { 0.4 };

    let mut on_top = Vec::new();
    for (wire, line) in geometry.wires_near(geometry.view.rect) {
        let color = colors::lightened(colors::of_card(&cards[wire.from]));
        if lit == Some(wire) {
            on_top.push((line, Stroke::new(width + 1.5, theme::TEXT)));
        } else if is_selected[wire.from] || is_selected[wire.to] {
            on_top.push((line, Stroke::new(width + 0.5, colors::lightened(color))));
        } else {
            painter.line(line, Stroke::new(width, color.gamma_multiply(opacity)));
        }
    }
    for (line, stroke) in on_top {
        painter.line(line, stroke);
    }
}
