//! Draws a curve or a ramp. The library evaluates it, so the picture has just the interpolation that the terrain has.

use crate::edit::document::Card;
use crate::edit::work::scale::{Scale, ValueRange, range_of};
use egui::{Color32, Id, Mesh, Painter, Rect, Stroke, pos2};
use landform::glam::DVec3;
use landform::{Backend, Generator, Graph, Options};
use std::sync::Arc;

const SAMPLES: usize = 96;

/// Samples that egui keeps from frame to frame.
#[derive(Clone)]
struct Cached {
    /// A hash of the asset and the range that they are of.
    key: Id,
    values: Arc<[f64]>,
}

/// A curve's or a ramp's value at evenly spaced inputs. It is empty if the asset is broken.
pub fn samples(context: &egui::Context, card: &Card, [first, last]: ValueRange) -> Arc<[f64]> {
    let Some(knots) = &card.knots else { return Arc::default() };

    // The card and the inspector may show different ranges, and each has an entry.
    let is_whole = [first, last] == range_of(knots.inputs.iter().copied());
    let id = Id::unique((&card.key, is_whole));
    let key = Id::unique((&knots.asset_toml, first.to_bits(), last.to_bits()));
    if let Some(cached) = context.data(|data| data.get_temp::<Cached>(id))
        && cached.key == key
    {
        return cached.values;
    }

    let graph = format!("assets.a = {}\nnodes.value = '{}(a, x)'", knots.asset_toml, card.type_name);
    let at = |index: usize| DVec3::X * (first + (last - first) * index as f64 / (SAMPLES - 1) as f64);
    let points: Vec<DVec3> = (0..SAMPLES).map(at).collect();
    let evaluate = || {
        Generator::new(&Graph::parse(&graph)?, Options::default().backend(Backend::Reference))?
            .sample(&["value"], &points)
    };
    let values: Arc<[f64]> = evaluate().unwrap_or_default().into();
    context.data_mut(|data| data.insert_temp(id, Cached { key, values: values.clone() }));
    values
}

pub fn draw_curve(painter: &Painter, rect: Rect, samples: &[f64], [low, high]: ValueRange, stroke: Stroke) {
    let point = |(index, value): (usize, &f64)| {
        let share = if high > low { (value - low) / (high - low) } else { 0.5 };
        rect.lerp_inside([index as f32 / (SAMPLES - 1) as f32, 1.0 - share as f32])
    };
    painter.line(samples.iter().enumerate().map(point).collect(), stroke);
}

pub fn draw_ramp(painter: &Painter, rect: Rect, samples: &[f64]) {
    draw_gradient(painter, rect, samples.chunks(3).map(|color| Scale::Color.color(color)));
}

/// Fills a rectangle with evenly spaced colours, from left to right.
pub fn draw_gradient(painter: &Painter, rect: Rect, colors: impl ExactSizeIterator<Item = Color32>) {
    let intervals = colors.len().max(2) as f32 - 1.0;
    let mut mesh = Mesh::default();
    for (index, color) in (0..).zip(colors) {
        let x = rect.left() + rect.width() * index as f32 / intervals;
        mesh.colored_vertex(pos2(x, rect.top()), color);
        mesh.colored_vertex(pos2(x, rect.bottom()), color);
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    painter.add(mesh);
}
