//! Paints the cards. Text never shrinks past reading: a small card shows only its name and its thumbnail.
//!
//! ```text
//! ┌ name ──────────── type ┐●  the output
//! │ a formula, if not a    │
//! │ single call            │
//! ● pin  value   ┌───────┐ │
//! ● pin  value   └───────┘ │   the thumbnail
//! │ least to greatest cost │
//! └────────────────────────┘
//! ```

use super::geometry::{Geometry, MIN_ZOOM_FOR_PINS, Target};
use crate::edit::document::{Card, CardId, Pin, PinTarget, child, formula, metrics};
use crate::edit::session::Session;
use crate::edit::ui::{asset_preview, colors};
use crate::edit::work::scale::{range_of, short};
use crate::edit::work::survey::Thumbnail;
use crate::window::theme;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, pos2, vec2};
use std::time::Duration;

/// From this zoom on, a card shows its pins' names and its formula.
const MIN_ZOOM_FOR_DETAIL: f32 = 0.55;
const MIN_ZOOM_FOR_SECOND_LINE: f32 = 0.7;
/// Below this one it is too small for any text.
const MIN_ZOOM_FOR_NAME: f32 = 0.17;
const MIN_FONT_SIZE: f32 = 10.0;
const CORNER_RADIUS: f32 = 6.0;
const PIN_RADIUS: f32 = 4.5;
/// The most characters of a formula that are laid out, which is more than its two lines hold.
const MAX_FORMULA_CHARS: usize = 100;
/// A node is marked as costly if it has this share of the graph's cost, and at least these nanoseconds.
const COSTLY_SHARE: f64 = 0.2;
const COSTLY_NANOSECONDS: f64 = 30.0;

pub fn paint(painter: &Painter, geometry: &Geometry, session: &Session, target: Target) {
    let visible = (0..geometry.rects.len())
        .filter(|&index| geometry.rects[index].expand(PIN_RADIUS).intersects(geometry.view.rect));
    let (selected, others): (Vec<usize>, Vec<usize>) =
        visible.partition(|&index| session.selection.contains(&geometry.outline.cards[index].id));

    // A change of texture is a draw call, so all the thumbnails of a group follow all else of it.
    for (group, is_selected) in [(others, false), (selected, true)] {
        let mut thumbnails = Vec::new();
        for index in group {
            let card = CardPainter {
                painter,
                geometry,
                session,
                index,
                card: &geometry.outline.cards[index],
                zoom: geometry.view.zoom,
            };
            thumbnails.extend(card.paint(is_selected, target));
        }
        if let Some(survey) = &session.previews.survey {
            for (rect, uv) in thumbnails {
                painter.image(survey.atlas.id(), rect, uv, Color32::WHITE);
            }
        }
    }
}

/// The thumbnail that stands for a card. The terrain has that of its height, or else of its density.
pub fn thumbnail_of<'a>(session: &'a Session, card: &Card) -> Option<&'a Thumbnail> {
    let thumbnails = &session.previews.survey.as_ref()?.thumbnails;
    match &card.id {
        CardId::Node(name) => thumbnails.get(name),
        CardId::Terrain => thumbnails.get("height").or(thumbnails.get("density")),
        CardId::Surface | CardId::Scatter(_) => thumbnails.get(&card.id.diagnostic_name()),
        _ => None,
    }
}

pub fn range_text(thumbnail: &Thumbnail) -> String {
    let [least, greatest] = thumbnail.range.map(short);
    if least == greatest { least } else { format!("{least} to {greatest}") }
}

pub fn cost_text(thumbnail: &Thumbnail) -> String {
    let per_sample = match thumbnail.summary.nanoseconds {
        ..1.0 => "<1 ns".into(),
        nanoseconds => format!("{nanoseconds:.0} ns"),
    };
    match thumbnail.summary.map_time {
        Duration::ZERO => per_sample,
        once => format!("{per_sample} + {} s", short(once.as_secs_f64())),
    }
}

/// Shows a tooltip for a card that has an error, or that is too small to be read.
pub fn explain(response: egui::Response, geometry: &Geometry, session: &Session, target: Target) {
    let Some(card) = target.card().map(|index| &geometry.outline.cards[index]) else { return };
    let is_small = geometry.view.zoom < MIN_ZOOM_FOR_DETAIL;
    let text = match (target, session.errors_of(card).next()) {
        (Target::Input { pin, .. }, _) if card.pins[pin].target == PinTarget::Sum => {
            "A wire that is dropped here is added to the formula".into()
        }
        (Target::Input { pin, .. }, _) if is_small => pin_texts(card, &card.pins[pin]).0.into(),
        (Target::Card(_), Some(error)) => error.message.clone(),
        (Target::Card(_), None) if is_small => {
            let formula = card.formula_text();
            let definition = formula.map_or(String::new(), |formula| format!(" = {}", abridged(formula)));
            let facts = thumbnail_of(session, card)
                .map_or(String::new(), |thumbnail| format!("\n{}, {}", range_text(thumbnail), cost_text(thumbnail)));
            format!("{}{definition}{facts}", card.id.title())
        }
        _ => return,
    };
    response.on_hover_text_at_pointer(text);
}

/// Names the pin that a wire is held over, since a small card does not.
pub fn name_pin(painter: &Painter, geometry: &Geometry, target: Target) {
    let Target::Input { card: index, pin } = target else { return };
    let card = &geometry.outline.cards[index];
    let (name, _) = pin_texts(card, &card.pins[pin]);
    let galley = painter.layout_no_wrap(name.into(), FontId::proportional(13.0), theme::TEXT);
    let rect = Align2::LEFT_CENTER.anchor_size(geometry.input(index, pin) + vec2(16.0, 0.0), galley.size());
    painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), 4, theme::ACCENT_FILL);
    painter.galley(rect.min, galley, theme::TEXT);
}

/// A width for text. egui keeps a layout for as long as its width stays the same, so zooming should seldom change that.
fn in_steps(width: f32) -> f32 {
    const STEP: f32 = 6.0;
    (width / STEP).floor() * STEP
}

/// The start of a formula, on one line.
fn abridged(formula: &str) -> String {
    let start: String = formula.chars().take(2 * MAX_FORMULA_CHARS).collect();
    start.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_FORMULA_CHARS).collect()
}

/// A pin's name, and its value unless a wire says all of that.
fn pin_texts<'a>(card: &'a Card, pin: &'a Pin) -> (&'a str, &'a str) {
    match &pin.target {
        PinTarget::Name(name) => (name, ""),
        PinTarget::Sum => ("+", ""),
        PinTarget::Field(index) => {
            let field = &card.fields[*index];
            let value = field.text();
            let is_plain_wire = !pin.sources.is_empty() && formula::is_identifier(value);
            (&field.spec.name, if is_plain_wire { "" } else { value })
        }
    }
}

struct CardPainter<'a> {
    painter: &'a Painter,
    geometry: &'a Geometry<'a>,
    session: &'a Session,
    index: usize,
    card: &'a Card,
    zoom: f32,
}

impl CardPainter<'_> {
    /// Paints all but the thumbnail, and gives where that goes on the screen and where it lies in the atlas.
    fn paint(&self, is_selected: bool, target: Target) -> Option<(Rect, Rect)> {
        let Self { painter, card, zoom, .. } = *self;
        let rect = self.geometry.rects[self.index];
        let has_detail = zoom >= MIN_ZOOM_FOR_DETAIL;
        let has_name = zoom >= MIN_ZOOM_FOR_NAME;
        let error = self.session.errors_of(card).next();

        // The frame. A small card's header grows to hold its name, even past a param's own height.
        let radius = CornerRadius::same((CORNER_RADIUS * zoom) as u8);
        let header_height = (metrics::HEADER * zoom).max(if has_name { MIN_FONT_SIZE + 3.0 } else { 2.0 });
        let header = Rect::from_min_size(rect.min, vec2(rect.width(), header_height));
        let rect = rect.union(header);
        let body = rect.with_min_y(header.bottom());
        painter.rect_filled(rect, radius, theme::RAISED);
        let header_radius = if body.height() > 1.0 { CornerRadius { sw: 0, se: 0, ..radius } } else { radius };
        painter.rect_filled(header, header_radius, colors::of_card(card));
        let outline = match (error, is_selected) {
            (Some(_), _) => Stroke::new(if is_selected { 3.0 } else { 1.5 }, theme::ERROR),
            (None, true) => Stroke::new(2.0, theme::TEXT),
            (None, false) if target.card() == Some(self.index) => Stroke::new(1.0, theme::WEAK_TEXT),
            (None, false) => Stroke::NONE,
        };
        if !outline.is_empty() {
            painter.rect_stroke(rect, radius, outline, StrokeKind::Outside);
        }
        if has_name {
            self.paint_header(header, has_detail);
        }
        self.paint_dots(target);

        let inside = body.shrink((metrics::PADDING * zoom).max(1.0));
        if matches!(card.id, CardId::Asset(_)) {
            self.paint_asset(inside, has_detail);
        }
        let thumbnail = thumbnail_of(self.session, card).filter(|_| error.is_none());
        if !has_detail {
            let side =
                inside.height().min(if zoom >= MIN_ZOOM_FOR_PINS { inside.width() * 0.48 } else { inside.width() });
            let square = Align2::RIGHT_CENTER.align_size_within_rect(Vec2::splat(side), inside);
            if let Some(thumbnail) = thumbnail.filter(|_| zoom >= MIN_ZOOM_FOR_PINS) {
                self.paint_small_facts(inside.with_max_x(square.left() - 2.0), thumbnail);
            }
            if card.id == CardId::Extent && has_name {
                self.paint_extent_size(inside);
            }
            return thumbnail.map(|thumbnail| (square, thumbnail.uv));
        }

        let side = if card.has_thumbnail() { metrics::THUMBNAIL * zoom } else { 0.0 };
        let square =
            Rect::from_min_size(pos2(inside.right() - side, rect.top() + card.body_top() * zoom), Vec2::splat(side));
        self.paint_formula_and_pins(inside, square.left());
        match (error, thumbnail) {
            (Some(error), _) => {
                let width = inside.width();
                self.text(
                    inside.left_bottom(),
                    Align2::LEFT_BOTTOM,
                    width,
                    self.plain(&error.message, 11.0, theme::ERROR),
                );
            }
            (None, Some(thumbnail)) => self.paint_footer(inside, thumbnail),
            (None, None) => {}
        }
        if thumbnail.is_none() {
            painter.rect_filled(square, 0, theme::PANEL);
        }
        thumbnail.map(|thumbnail| (square, thumbnail.uv))
    }

    fn paint_header(&self, header: Rect, has_detail: bool) {
        let card = self.card;
        let inside = header.shrink2(vec2((8.0 * self.zoom).max(3.0), 0.0));
        let title = self.text(
            inside.left_center(),
            Align2::LEFT_CENTER,
            inside.width(),
            self.plain(card.id.title(), 13.0, Color32::WHITE),
        );
        let note = match card.id {
            CardId::Param(_) => card.fields[0].value.as_deref().unwrap_or_default(),
            _ if has_detail => &card.type_name,
            _ => "",
        };
        let room = inside.right() - title.right() - 6.0;
        if !note.is_empty() && room > 2.0 * MIN_FONT_SIZE {
            self.text(
                inside.right_center(),
                Align2::RIGHT_CENTER,
                room,
                self.plain(note, 11.0, Color32::from_white_alpha(200)),
            );
        }
    }

    fn paint_dots(&self, target: Target) {
        let dot = |center: Pos2, is_wired: bool, is_hovered: bool| {
            let radius = (PIN_RADIUS * self.zoom).max(2.5) + if is_hovered { 2.0 } else { 0.0 };
            let fill = if is_wired || is_hovered { theme::TEXT } else { theme::BACKDROP };
            self.painter.circle(center, radius, fill, Stroke::new(1.0, theme::WEAK_TEXT));
        };
        if self.zoom < MIN_ZOOM_FOR_PINS {
            return;
        }
        if let Some(center) = self.geometry.output(self.index) {
            dot(center, true, target == Target::Output(self.index));
        }
        for (pin, Pin { sources, .. }) in self.card.pins.iter().enumerate() {
            dot(
                self.geometry.input(self.index, pin),
                !sources.is_empty(),
                target == Target::Input { card: self.index, pin },
            );
        }
    }

    fn paint_formula_and_pins(&self, inside: Rect, right: f32) {
        let card = self.card;
        if let Some(formula) = card.formula_text().filter(|_| card.shows_formula()) {
            let mut job = colors::highlighted(&abridged(formula), &FontId::monospace(self.font_size(10.5)), None);
            job.wrap = TextWrapping {
                max_width: in_steps(inside.width()),
                max_rows: if self.zoom >= MIN_ZOOM_FOR_SECOND_LINE { 2 } else { 1 },
                ..Default::default()
            };
            self.painter.galley(inside.left_top(), self.painter.layout_job(job), theme::TEXT);
        }
        for (index, pin) in card.pins.iter().enumerate() {
            let (name, value) = pin_texts(card, pin);
            let color = if pin.target == PinTarget::Sum { theme::WEAK_TEXT } else { theme::TEXT };
            let mut job = self.plain(name, 11.5, color);
            job.append(
                &abridged(value),
                5.0,
                egui::TextFormat::simple(FontId::proportional(self.font_size(11.0)), theme::WEAK_TEXT),
            );
            let start = self.geometry.input(self.index, index) + Vec2::X * 10.0 * self.zoom;
            self.text(start, Align2::LEFT_CENTER, right - start.x - 2.0, job);
        }
    }

    fn paint_footer(&self, inside: Rect, thumbnail: &Thumbnail) {
        let mut room = inside.width();
        if self.card.id != CardId::Terrain {
            let cost = self.plain(&cost_text(thumbnail), 11.0, self.cost_color(thumbnail));
            room -= self.text(inside.right_bottom(), Align2::RIGHT_BOTTOM, room, cost).width();
        }
        let note = if thumbnail.is_slice { ", sliced" } else { "" };
        self.text(
            inside.left_bottom(),
            Align2::LEFT_BOTTOM,
            room,
            self.plain(&(range_text(thumbnail) + note), 11.0, theme::WEAK_TEXT),
        );
    }

    /// The least value, the greatest and the cost, one under another, as far as they fit.
    fn paint_small_facts(&self, area: Rect, thumbnail: &Thumbnail) {
        let [least, greatest] = thumbnail.range.map(short);
        // There is room only for the greater of its two costs.
        let cost = cost_text(thumbnail).rsplit(" + ").next().unwrap_or_default().to_owned();
        let cost = (self.card.id != CardId::Terrain).then(|| (cost, self.cost_color(thumbnail)));
        let mut corner = area.right_top();
        for (line, color) in [(least, theme::TEXT), (format!("to {greatest}"), theme::TEXT)].into_iter().chain(cost) {
            if corner.y + MIN_FONT_SIZE <= area.bottom() + 2.0 {
                corner.y = self.text(corner, Align2::RIGHT_TOP, area.width(), self.plain(&line, 11.0, color)).bottom();
            }
        }
    }

    fn paint_extent_size(&self, inside: Rect) {
        if let Some(extent) = self.session.previews.graph().and_then(|graph| graph.extent()) {
            let text = format!("{} m", short((extent.max - extent.min).max_element()));
            self.text(inside.center(), Align2::CENTER_CENTER, inside.width(), self.plain(&text, 11.0, theme::TEXT));
        }
    }

    fn cost_color(&self, thumbnail: &Thumbnail) -> Color32 {
        let total = self.session.previews.survey.as_ref().map_or(0.0, |survey| survey.nanoseconds);
        let is_costly = thumbnail.summary.nanoseconds >= COSTLY_NANOSECONDS.max(COSTLY_SHARE * total);
        if is_costly || !thumbnail.summary.map_time.is_zero() { theme::WARNING } else { theme::WEAK_TEXT }
    }

    fn paint_asset(&self, inside: Rect, has_detail: bool) {
        if let Some(knots) = &self.card.knots {
            let inputs = range_of(knots.inputs.iter().copied());
            let samples = asset_preview::samples(self.painter.ctx(), self.card, inputs);
            if self.card.type_name == "ramp" {
                asset_preview::draw_ramp(self.painter, inside, &samples);
            } else {
                let outputs = range_of(samples.iter().copied());
                asset_preview::draw_curve(self.painter, inside, &samples, outputs, Stroke::new(1.5, theme::TEXT));
            }
        } else if has_detail {
            let path = self.geometry.outline.source.string(&child(&self.card.id.path(), "path"));
            let file_name = path.and_then(|path| path.rsplit('/').next()).unwrap_or("in the graph's text");
            self.text(
                inside.left_center(),
                Align2::LEFT_CENTER,
                inside.width(),
                self.plain(file_name, 11.0, theme::WEAK_TEXT),
            );
        }
    }

    /// Sizes are whole, so that zooming does not fill the atlas of glyphs.
    fn font_size(&self, size: f32) -> f32 {
        let least = if self.zoom >= MIN_ZOOM_FOR_DETAIL { MIN_FONT_SIZE - 1.0 } else { MIN_FONT_SIZE };
        (size * self.zoom).round().max(least)
    }

    fn plain(&self, text: &str, size: f32, color: Color32) -> LayoutJob {
        LayoutJob::simple_singleline(text.into(), FontId::proportional(self.font_size(size)), color)
    }

    /// Paints one line, cut short with an ellipsis, and gives its rectangle.
    fn text(&self, anchor: Pos2, align: Align2, max_width: f32, mut job: LayoutJob) -> Rect {
        let mut galley = self.painter.layout_job(job.clone());
        if galley.size().x > max_width {
            job.wrap = TextWrapping::truncate_at_width(in_steps(max_width));
            galley = self.painter.layout_job(job);
        }
        let rect = align.anchor_size(anchor, galley.size());
        self.painter.galley(rect.min, galley, theme::TEXT);
        rect
    }
}
