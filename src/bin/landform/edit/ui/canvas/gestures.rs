//! Turns clicks and drags on the canvas into selections and edits.

use super::geometry::{Geometry, Target, Wire, flatten, wire_controls};
use super::{Canvas, Input, Link, wires};
use crate::edit::document::{CardId, PinTarget};
use crate::edit::session::Session;
use crate::edit::ui::actions::Action;
use crate::edit::ui::palette::Palette;
use crate::window::theme;
use egui::{Painter, PointerButton, Popup, Pos2, Rect, Response, SetOpenCommand, Stroke, StrokeKind, Ui};
use landform::glam;

pub enum Drag {
    Pan,
    Cards,
    /// A rectangle that selects, from this corner.
    Marquee(Pos2),
    /// A wire from a card's output. It may have been pulled off a pin, where it stays until it is dropped.
    FromOutput {
        card: CardId,
        pulled_from: Option<Input>,
    },
    FromInput(Input),
}

/// A menu at the pointer.
pub enum Menu {
    Cards,
    Wire {
        from: CardId,
        to: Input,
        spot: Pos2,
    },
    /// The choice of a pin, for a wire that was dropped on the body of a card.
    Pins {
        from: CardId,
        to: CardId,
    },
}

impl Drag {
    pub fn paint(&self, painter: &Painter, geometry: &Geometry, pointer: Pos2) {
        let outline = geometry.outline;
        let ends = match self {
            Self::Pan | Self::Cards => None,
            Self::Marquee(corner) => {
                let fill = theme::ACCENT.gamma_multiply(0.12);
                painter.rect(
                    Rect::from_two_pos(*corner, pointer),
                    0,
                    fill,
                    Stroke::new(1.0, theme::ACCENT),
                    StrokeKind::Inside,
                );
                None
            }
            Self::FromOutput { card, .. } => {
                outline.index_of(card).and_then(|card| geometry.output(card)).map(|start| (start, pointer))
            }
            Self::FromInput(input) => outline.index_of(&input.card).and_then(|card| {
                let pin = outline.cards[card].pins.iter().position(|pin| pin.target == input.pin)?;
                Some((pointer, geometry.input(card, pin)))
            }),
        };
        if let Some((start, end)) = ends {
            let zoom = geometry.view.zoom;
            painter
                .line(flatten(wire_controls(start, end, zoom)), Stroke::new(wires::width(zoom) + 0.5, theme::ACCENT));
        }
    }
}

/// The wire that the selection would be put into if it were dropped now. Only a lone node that nothing reads can be.
pub fn wire_to_split(geometry: &Geometry, selection: &[CardId]) -> Option<Wire> {
    let [id @ CardId::Node(_)] = selection else { return None };
    let cards = &geometry.outline.cards;
    let index = geometry.outline.index_of(id)?;
    let is_read = cards.iter().any(|card| card.sources().any(|source| source == index));
    let reads_node = cards[index].sources().any(|source| matches!(cards[source].id, CardId::Node(_)));
    if is_read || reads_node {
        return None;
    }
    let rect = geometry.rects[index];
    geometry
        .nearest_wire(rect.center(), rect, |wire| wire.to != index && !matches!(cards[wire.from].id, CardId::Asset(_)))
}

fn input_at(geometry: &Geometry, card: usize, pin: usize) -> Input {
    let card = &geometry.outline.cards[card];
    Input { card: card.id.clone(), pin: card.pins[pin].target.clone() }
}

impl Canvas {
    pub(super) fn handle_pointer(
        &mut self,
        response: &Response,
        session: &mut Session,
        geometry: &Geometry,
        target: Target,
    ) {
        let id_of = |card: usize| geometry.outline.cards[card].id.clone();
        let extends_selection = response.ctx.input(|input| input.modifiers.shift || input.modifiers.command);
        let Some(pointer) = response.interact_pointer_pos() else {
            self.drag = None;
            return;
        };

        if response.clicked() {
            match (target.card().map(id_of), extends_selection) {
                (Some(id), true) if session.selection.contains(&id) => session.selection.retain(|other| *other != id),
                (Some(id), true) => session.selection.push(id),
                (id, false) => session.selection = id.into_iter().collect(),
                (None, true) => {}
            }
        }
        if response.secondary_clicked() {
            match (target.card().map(id_of), target.wire()) {
                (Some(id), _) => {
                    select_unless_selected(session, id);
                    self.open_menu(response, Menu::Cards);
                }
                (None, Some(Wire { from, to, pin })) => {
                    self.open_menu(
                        response,
                        Menu::Wire { from: id_of(from), to: input_at(geometry, to, pin), spot: pointer },
                    );
                }
                (None, None) => self.palette = Some((Palette::new(pointer), Link::None)),
            }
        }

        // A drag only starts once the pointer has moved some way, so it looks at where the button went down.
        let mut movement = response.drag_delta();
        if response.drag_started()
            && let Some(origin) = response.ctx.input(|input| input.pointer.press_origin())
        {
            movement = pointer - origin;
            self.drag = Some(match geometry.target_at(origin) {
                _ if !response.dragged_by(PointerButton::Primary) => Drag::Pan,
                Target::Output(card) => Drag::FromOutput { card: id_of(card), pulled_from: None },
                Target::Input { card, pin } => match geometry.outline.cards[card].pins[pin].sources.last() {
                    Some(&source) => {
                        Drag::FromOutput { card: id_of(source), pulled_from: Some(input_at(geometry, card, pin)) }
                    }
                    None => Drag::FromInput(input_at(geometry, card, pin)),
                },
                Target::Card(card) => {
                    select_unless_selected(session, id_of(card));
                    Drag::Cards
                }
                Target::Nothing | Target::Wire(_) if extends_selection => Drag::Marquee(origin),
                Target::Nothing | Target::Wire(_) => Drag::Pan,
            });
        }
        match self.drag {
            Some(Drag::Pan) => self.view.pan(movement),
            Some(Drag::Cards) if movement != egui::Vec2::ZERO => {
                let shift = glam::Vec2::new(movement.x, movement.y) / self.view.zoom;
                let Session { document, selection, .. } = session;
                document.change_layout(|layout| {
                    for card in geometry.outline.cards.iter().filter(|card| selection.contains(&card.id)) {
                        layout.set_position(&card.id, layout.position(card) + shift);
                    }
                });
            }
            _ => {}
        }
        if movement != egui::Vec2::ZERO {
            // This frame's geometry is from before the movement.
            response.ctx.request_repaint();
        }
        if let Some(drag) = self.drag.take_if(|_| response.drag_stopped()) {
            self.finish_drag(drag, response, session, geometry, pointer);
        }
    }

    fn finish_drag(
        &mut self,
        drag: Drag,
        response: &Response,
        session: &mut Session,
        geometry: &Geometry,
        pointer: Pos2,
    ) {
        let cards = &geometry.outline.cards;
        let target = geometry.target_at(pointer);
        match drag {
            Drag::Pan => {}
            Drag::Cards => {
                if let Some(wire) = wire_to_split(geometry, &session.selection) {
                    let Input { card, pin } = input_at(geometry, wire.to, wire.pin);
                    let inserted = session.selection[0].clone();
                    session.rewire(|outline| outline.insert(&inserted, &cards[wire.from].id, &card, &pin));
                }
            }
            Drag::Marquee(corner) => {
                let area = Rect::from_two_pos(corner, pointer);
                let inside = cards.iter().zip(&geometry.rects).filter(|(_, rect)| area.intersects(**rect));
                session.selection = inside.map(|(card, _)| card.id.clone()).collect();
            }
            _ if !geometry.view.rect.contains(pointer) => {}
            Drag::FromInput(input) => match target.card() {
                Some(from) if cards[from].id == input.card => {}
                Some(from) => _ = session.rewire(|outline| outline.connect(&cards[from].id, &input.card, &input.pin)),
                None => self.palette = Some((Palette::new(pointer), Link::To(input))),
            },
            Drag::FromOutput { card, pulled_from } => self.drop_wire(response, session, geometry, card, pulled_from),
        }
    }

    /// Ends the drag of a wire that starts at a card, and that may have been pulled off a pin.
    fn drop_wire(
        &mut self,
        response: &Response,
        session: &mut Session,
        geometry: &Geometry,
        from: CardId,
        old: Option<Input>,
    ) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let target = geometry.target_at(pointer);
        let Some(card) = target.card().map(|index| &geometry.outline.cards[index]) else {
            match old {
                Some(old) => _ = session.edit(|outline| outline.disconnect(&from, &old.card, &old.pin)),
                None => self.palette = Some((Palette::new(pointer), Link::From(from))),
            }
            return;
        };
        let pin = match target {
            Target::Input { pin, .. } => Some(card.pins[pin].target.clone()),
            _ => card.shows_formula().then_some(PinTarget::Sum),
        };

        // Within one formula, a name that has moved could not be told from the uses that it had.
        let is_put_back = |old: &Input| {
            old.card == card.id && (card.shows_formula() || pin.as_ref().is_none_or(|pin| *pin == old.pin))
        };
        if old.as_ref().is_some_and(is_put_back) || (card.id == from && !matches!(target, Target::Input { .. })) {
            return;
        }
        let Some(pin) = pin else { return self.open_menu(response, Menu::Pins { from, to: card.id.clone() }) };
        // The new wire is made first, so that a refusal leaves the old one.
        let is_connected = session.rewire(|outline| outline.connect(&from, &card.id, &pin));
        if let Some(old) = old.filter(|_| is_connected) {
            session.rewire(|outline| outline.disconnect(&from, &old.card, &old.pin));
        }
    }

    fn open_menu(&mut self, response: &Response, menu: Menu) {
        self.menu = Some(menu);
        self.is_menu_new = true;
        response.ctx.request_repaint();
    }

    pub(super) fn context_menu(&mut self, response: &Response, session: &mut Session, actions: &mut Vec<Action>) {
        let Some(menu) = self.menu.take() else { return };
        let command = std::mem::take(&mut self.is_menu_new).then_some(SetOpenCommand::Bool(true));
        let popup = Popup::menu(response).open_memory(command).at_pointer_fixed();
        if popup.show(|ui| self.menu_items(ui, &menu, session, actions)).is_some() {
            self.menu = Some(menu);
        }
    }

    fn menu_items(&mut self, ui: &mut Ui, menu: &Menu, session: &mut Session, actions: &mut Vec<Action>) {
        match menu {
            Menu::Cards => {
                for action in [Action::Rename, Action::Duplicate, Action::Copy, Action::Cut, Action::Delete] {
                    action.menu_item(ui, true, actions);
                }
            }
            Menu::Wire { from, to, spot } => {
                if ui.button("Insert a node…").clicked() {
                    self.palette = Some((Palette::new(*spot), Link::Between(from.clone(), to.clone())));
                }
                if ui.button("Disconnect").clicked() {
                    session.edit(|outline| outline.disconnect(from, &to.card, &to.pin));
                }
            }
            Menu::Pins { from, to } => {
                let Some(outline) = session.outline() else { return };
                ui.weak(format!("Wire {} to", from.title()));
                let fields = outline.card(to).map_or(&[][..], |card| card.wirable_fields());
                for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.takes_wire()) {
                    if ui.button(&field.spec.name).clicked() {
                        session.rewire(|outline| outline.connect(from, to, &PinTarget::Field(index)));
                    }
                }
                if fields.is_empty() {
                    ui.label("This card has no pins.");
                }
            }
        }
    }
}

fn select_unless_selected(session: &mut Session, id: CardId) {
    if !session.selection.contains(&id) {
        session.selection = vec![id];
    }
}
