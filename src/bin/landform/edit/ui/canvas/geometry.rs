//! Where the cards, pins and wires lie on the screen in one frame, and what lies under a point.

use crate::edit::document::{CardId, Layout, Outline, metrics};
use egui::epaint::CubicBezierShape;
use egui::{Color32, Pos2, Rect, Stroke, Vec2, pos2};
use landform::glam;

/// How near the pointer must come to a pin or to a wire, in points.
const PIN_REACH: f32 = 9.0;
const WIRE_REACH: f32 = 5.0;
/// Below this zoom pins lie too close together to be told apart, and a wire is dropped on the card instead.
pub const MIN_ZOOM_FOR_PINS: f32 = 0.3;
/// The fewest and the most straight pieces that a wire is drawn with.
const WIRE_PIECES: [usize; 2] = [4, 32];

/// The part of the cards' plane that the canvas shows.
#[derive(Clone, Copy)]
pub struct View {
    pub rect: Rect,
    pub center: glam::Vec2,
    pub zoom: f32,
}

impl View {
    pub fn to_screen(self, position: glam::Vec2) -> Pos2 {
        self.rect.center() + Vec2::from((position - self.center).to_array()) * self.zoom
    }

    pub fn to_plane(self, point: Pos2) -> glam::Vec2 {
        let offset = (point - self.rect.center()) / self.zoom;
        self.center + glam::Vec2::new(offset.x, offset.y)
    }

    /// Moves the plane by some points of the screen.
    pub fn pan(&mut self, points: Vec2) {
        self.center = self.to_plane(self.rect.center() - points);
    }
}

/// Cards and pins are named by their indices in the outline.
#[derive(Clone, Copy, PartialEq)]
pub struct Wire {
    pub from: usize,
    pub to: usize,
    pub pin: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Nothing,
    Card(usize),
    Output(usize),
    Input { card: usize, pin: usize },
    Wire(Wire),
}

impl Target {
    pub fn card(self) -> Option<usize> {
        match self {
            Self::Card(card) | Self::Output(card) | Self::Input { card, .. } => Some(card),
            Self::Nothing | Self::Wire(_) => None,
        }
    }

    pub fn wire(self) -> Option<Wire> {
        if let Self::Wire(wire) = self { Some(wire) } else { None }
    }
}

pub struct Geometry<'a> {
    pub outline: &'a Outline,
    pub view: View,
    /// Each card's rectangle on the screen.
    pub rects: Vec<Rect>,
}

impl<'a> Geometry<'a> {
    pub fn new(outline: &'a Outline, layout: &Layout, view: View) -> Self {
        let rect_of = |card| {
            Rect::from_min_max(
                view.to_screen(layout.position(card)),
                view.to_screen(layout.position(card) + card.size()),
            )
        };
        Self { outline, view, rects: outline.cards.iter().map(rect_of).collect() }
    }

    pub fn bounds(&self, ids: &[CardId]) -> Rect {
        let chosen = self.outline.cards.iter().zip(&self.rects).filter(|(card, _)| ids.contains(&card.id));
        chosen.map(|(_, &rect)| rect).reduce(Rect::union).unwrap_or(self.view.rect)
    }

    /// Where a card's wires start, if it can be read.
    pub fn output(&self, card: usize) -> Option<Pos2> {
        let rect = self.rects[card];
        self.outline.cards[card]
            .id
            .name()
            .map(|_| pos2(rect.right(), rect.top() + metrics::HEADER / 2.0 * self.view.zoom))
    }

    pub fn input(&self, card: usize, pin: usize) -> Pos2 {
        let offset = self.outline.cards[card].body_top() + (pin as f32 + 0.5) * metrics::ROW;
        self.rects[card].left_top() + Vec2::Y * offset * self.view.zoom
    }

    /// The wires that may cross a rectangle, each with its line.
    pub fn wires_near(&self, area: Rect) -> impl Iterator<Item = (Wire, Vec<Pos2>)> {
        let wires_into = move |to: usize| {
            let pins = self.outline.cards[to].pins.iter().enumerate();
            pins.flat_map(move |(pin, sources)| sources.sources.iter().map(move |&from| Wire { from, to, pin }))
        };
        (0..self.rects.len()).flat_map(wires_into).filter_map(move |wire| {
            let controls = wire_controls(self.output(wire.from)?, self.input(wire.to, wire.pin), self.view.zoom);
            Rect::from_points(&controls).intersects(area).then(|| (wire, flatten(controls)))
        })
    }

    pub fn target_at(&self, point: Pos2) -> Target {
        // Small cards leave their pins less room.
        let reach = PIN_REACH * self.view.zoom.clamp(MIN_ZOOM_FOR_PINS, 1.0).sqrt();
        for card in (0..self.rects.len()).rev().filter(|&card| self.rects[card].expand(reach).contains(point)) {
            if self.output(card).is_some_and(|output| output.distance(point) < reach) {
                return Target::Output(card);
            }
            let distance_to = |pin: usize| self.input(card, pin).distance(point);
            let pins = (0..self.outline.cards[card].pins.len()).filter(|_| self.view.zoom >= MIN_ZOOM_FOR_PINS);
            if let Some(pin) =
                pins.min_by(|&a, &b| distance_to(a).total_cmp(&distance_to(b))).filter(|&pin| distance_to(pin) < reach)
            {
                return Target::Input { card, pin };
            }
            if self.rects[card].contains(point) {
                return Target::Card(card);
            }
        }
        self.nearest_wire(point, Rect::from_pos(point).expand(WIRE_REACH), |_| true)
            .map_or(Target::Nothing, Target::Wire)
    }

    /// Of the wires that pass through an area, the one that comes nearest to a point in it.
    pub fn nearest_wire(&self, point: Pos2, area: Rect, is_wanted: impl Fn(&Wire) -> bool) -> Option<Wire> {
        let mut nearest = None;
        let mut least_distance = f32::MAX;
        for (wire, line) in self.wires_near(area).filter(|(wire, _)| is_wanted(wire)) {
            for &[start, end] in line.array_windows() {
                let along = (point - start).dot(end - start) / start.distance_sq(end).max(f32::EPSILON);
                let foot = start.lerp(end, along.clamp(0.0, 1.0));
                if area.contains(foot) && foot.distance(point) < least_distance {
                    least_distance = foot.distance(point);
                    nearest = Some(wire);
                }
            }
        }
        nearest
    }
}

/// The control points of a cubic Bézier curve that leaves to the right, and arrives from the left.
pub fn wire_controls(start: Pos2, end: Pos2, zoom: f32) -> [Pos2; 4] {
    let reach = Vec2::X * ((end.x - start.x).abs() / 2.0).clamp(30.0 * zoom, 160.0 * zoom);
    [start, start + reach, end - reach, end]
}

pub fn flatten(controls: [Pos2; 4]) -> Vec<Pos2> {
    let curve = CubicBezierShape::from_points_stroke(controls, false, Color32::TRANSPARENT, Stroke::NONE);
    let pieces = controls[0].distance(controls[3]).sqrt() as usize;
    let pieces = pieces.clamp(WIRE_PIECES[0], WIRE_PIECES[1]);
    (0..=pieces).map(|piece| curve.sample(piece as f32 / pieces as f32)).collect()
}
