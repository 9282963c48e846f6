//! The cards and their wires, on a plane that can be panned and zoomed.
//!
//! The whole canvas is one widget that paints itself, and finds what lies under the pointer. That keeps a frame short
//! with hundreds of cards, and leaves the text as the only copy of the graph.
//!
//! [`geometry`] says where everything is on the screen, and [`gestures`] turns clicks and drags into edits. [`wires`]
//! and [`cards`] paint.

pub mod cards;
pub mod geometry;
mod gestures;
mod wires;

use super::actions::Action;
use super::palette::{Outcome, Palette};
use crate::edit::document::{CardId, Feed, Outline, PinTarget, Recipe, metrics};
use crate::edit::session::Session;
use crate::window::ZOOM_SCROLL_POINTS;
use egui::{Pos2, Rect, Sense, Ui, Vec2};
use geometry::{Geometry, Target, View};
use gestures::Drag;
use landform::glam;

const ZOOM_RANGE: [f32; 2] = [0.04, 2.0];
/// A graph is first shown no smaller than this, from its outputs back, so that its names can be read.
const MIN_FIRST_ZOOM: f32 = 0.42;
/// The room around framed cards, in points.
const FRAME_MARGIN: f32 = 16.0;

pub struct Canvas {
    pub view: View,
    framing: Option<Framing>,
    drag: Option<Drag>,
    palette: Option<(Palette, Link)>,
    menu: Option<gestures::Menu>,
    /// Whether the menu has yet to be opened at the pointer.
    is_menu_new: bool,
}

/// What the view is to move to in the next frame.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    First,
    All,
    Selection,
}

/// The end of a wire.
#[derive(Clone)]
pub struct Input {
    card: CardId,
    pin: PinTarget,
}

/// How a node from the palette is wired once it is added.
#[derive(Clone)]
enum Link {
    None,
    From(CardId),
    To(Input),
    Between(CardId, Input),
}

impl Default for Canvas {
    fn default() -> Self {
        let view = View { rect: Rect::ZERO, center: glam::Vec2::ZERO, zoom: 1.0 };
        Self { view, framing: Some(Framing::First), drag: None, palette: None, menu: None, is_menu_new: false }
    }
}

impl Canvas {
    pub fn frame_all(&mut self) {
        self.framing = Some(Framing::All);
    }

    /// Frames the selected cards, or all of them if none is.
    pub fn frame_selection(&mut self) {
        self.framing = Some(Framing::Selection);
    }

    /// Opens the search at the pointer, or else in the middle.
    pub fn open_palette(&mut self, context: &egui::Context) {
        self.palette = Some((Palette::new(self.drop_spot(context)), Link::None));
    }

    fn drop_spot(&self, context: &egui::Context) -> Pos2 {
        let pointer = context.pointer_hover_pos().filter(|&pointer| self.view.rect.contains(pointer));
        pointer.unwrap_or(self.view.rect.center())
    }

    /// Pans and zooms out by as little as shows some new cards. A small graph is then shown whole.
    fn bring_into_view(&mut self, session: &Session, outline: &Outline, mut added: Vec<CardId>) {
        // A new output has moved the terrain's card.
        let is_added = |index: usize| added.contains(&outline.cards[index].id);
        if outline.card(&CardId::Terrain).is_some_and(|terrain| terrain.sources().any(is_added)) {
            added.push(CardId::Terrain);
        }

        let room = self.view.rect.shrink(FRAME_MARGIN);
        let scale_to_fit = |bounds: Rect| (room.size() / bounds.size()).min_elem();
        let layout = session.document.layout();
        let geometry = Geometry::new(outline, layout, self.view);
        let all: Vec<CardId> = outline.cards.iter().map(|card| card.id.clone()).collect();
        let is_graph_small = self.view.zoom * scale_to_fit(geometry.bounds(&all)) >= MIN_FIRST_ZOOM;
        let is_in_view = room.contains_rect(geometry.bounds(&added));
        let shown = if is_graph_small && !is_in_view { all } else { added };

        let scale = scale_to_fit(geometry.bounds(&shown)).min(1.0);
        self.view.zoom = (self.view.zoom * scale).max(ZOOM_RANGE[0]);
        let bounds = Geometry::new(outline, layout, self.view).bounds(&shown);
        let right_and_down = (room.min - bounds.min).max(Vec2::ZERO);
        let left_and_up = (room.max - bounds.max).min(Vec2::ZERO);
        self.view.pan(right_and_down + left_and_up);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.view.rect = response.rect;
        let Some(outline) = session.outline() else { return };
        let mut added = std::mem::take(&mut session.added);
        added.retain(|id| *id != CardId::Extent && outline.card(id).is_some());
        if !added.is_empty() {
            self.bring_into_view(session, &outline, added);
        }
        self.move_view(&response, session, &outline);

        let geometry = Geometry::new(&outline, session.document.layout(), self.view);
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let target = pointer.map_or(Target::Nothing, |pointer| geometry.target_at(pointer));
        self.handle_pointer(&response, session, &geometry, target);
        self.context_menu(&response, session, actions);

        wires::paint_grid(&painter, self.view);
        let lit_wire = match &self.drag {
            Some(Drag::Cards) => gestures::wire_to_split(&geometry, &session.selection),
            None => target.wire(),
            Some(_) => None,
        };
        wires::paint(&painter, &geometry, &session.selection, lit_wire);
        cards::paint(&painter, &geometry, session, target);
        if let (Some(drag), Some(pointer)) = (&self.drag, pointer) {
            drag.paint(&painter, &geometry, pointer);
            if matches!(drag, Drag::FromOutput { .. }) {
                cards::name_pin(&painter, &geometry, target);
            }
        } else if self.palette.is_none() && self.menu.is_none() {
            cards::explain(response, &geometry, session, target);
        }
        self.show_palette(ui.ctx(), session, &outline);
    }

    fn move_view(&mut self, response: &egui::Response, session: &Session, outline: &Outline) {
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) = response.ctx.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            let anchor = self.view.to_plane(pointer);
            self.view.zoom =
                (self.view.zoom * pinch * (scroll.y / ZOOM_SCROLL_POINTS).exp()).clamp(ZOOM_RANGE[0], ZOOM_RANGE[1]);
            self.view.center += anchor - self.view.to_plane(pointer);
            self.view.pan(Vec2::X * scroll.x);
        }

        let Some(framing) = self.framing.take() else { return };
        let unzoomed = View { zoom: 1.0, ..self.view };
        let all: Vec<CardId> = outline.cards.iter().map(|card| card.id.clone()).collect();
        let ids =
            if framing == Framing::Selection && !session.selection.is_empty() { &session.selection } else { &all };
        let bounds = Geometry::new(outline, session.document.layout(), unzoomed).bounds(ids);
        let room = self.view.rect.shrink(FRAME_MARGIN).size();
        let fit = (room / bounds.size()).min_elem().clamp(ZOOM_RANGE[0], 1.0);
        self.view.zoom = if framing == Framing::First { fit.max(MIN_FIRST_ZOOM) } else { fit };
        let overflow = (bounds.width() - room.x / self.view.zoom).max(0.0);
        self.view.center = unzoomed.to_plane(bounds.center() + Vec2::X * overflow / 2.0);
    }

    fn show_palette(&mut self, context: &egui::Context, session: &mut Session, outline: &Outline) {
        let Some((palette, link)) = &mut self.palette else { return };
        let corner = self.view.to_plane(palette.spot);
        match palette.show(context, outline) {
            Outcome::Open => return,
            Outcome::Dismissed => {}
            Outcome::Chosen(recipe) => {
                session.document.end_step();
                add_card(session, &recipe, corner, link);
            }
        }
        self.palette = None;
        context.request_repaint();
    }
}

fn add_card(session: &mut Session, recipe: &Recipe, spot: glam::Vec2, link: &Link) {
    let terrain_box = session.terrain_box();
    let card = if let Link::From(from) | Link::Between(from, _) = link { Some(from) } else { None };
    let thumbnail = card.and_then(|card| session.previews.survey.as_ref()?.thumbnails.get(card.name()?));
    let feed = Feed { card, range: thumbnail.map(|thumbnail| thumbnail.range) };
    let Some(change) = session.edit(|outline| outline.add(recipe, terrain_box, feed)) else { return };
    let (Some(new), Some(outline)) = (change.added.last(), session.outline()) else { return };

    // The wire's loose end becomes the new card's pin. An asset that came with the card goes before it.
    let offset = match link {
        Link::From(_) => 0.0,
        Link::None | Link::Between(..) => metrics::WIDTH / 2.0,
        Link::To(_) => metrics::WIDTH,
    };
    session.document.change_layout(|layout| {
        layout.set_position(new, spot - glam::Vec2::new(offset, metrics::HEADER));
        layout.move_to_free_spot(&outline, new);
        for id in change.added.iter().filter(|id| matches!(id, CardId::Asset(_))) {
            layout.forget(id);
        }
    });
    session.selection = vec![new.clone()];
    if change.added.contains(&CardId::Extent) {
        session.inform("This node works on a bounded piece of land, so an Extent card was added too.");
    }

    match link {
        Link::None => false,
        Link::From(from) => session.rewire(|outline| outline.connect_to_main_pin(from, new)),
        Link::To(input) => session.rewire(|outline| outline.connect(new, &input.card, &input.pin)),
        Link::Between(from, input) => session.rewire(|outline| outline.insert(new, from, &input.card, &input.pin)),
    };
}
