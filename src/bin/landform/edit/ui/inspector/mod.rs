//! The selected card's name, help and values. With nothing selected, it has the graph's seed and params.
//!
//! [`rows`] lays out a field, with the [`controls`] that suit its value or with the [`formula_field`]. [`curve`] and
//! [`ramp`] edit those assets.

mod controls;
mod curve;
pub mod formula_field;
mod ramp;
mod rows;

use super::canvas::cards::{cost_text, range_text, thumbnail_of};
use super::colors;
use crate::edit::document::{Card, CardId, Field, Outline, Slot};
use crate::edit::session::Session;
use crate::edit::work::scale::{range_of, short};
use crate::window::theme;
use egui::{FontId, Id, RichText, ScrollArea, TextEdit, Ui};
use rows::Rows;

/// A curve or a ramp fits its input if the two ranges share this much of the wider one.
const MIN_FIT: f64 = 0.3;

#[derive(Default)]
pub struct Inspector {
    /// The card whose name is being typed, and the name so far.
    renaming: Option<(CardId, String)>,
    wants_name_focused: bool,
}

impl Inspector {
    pub fn start_renaming(&mut self) {
        self.wants_name_focused = true;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        // In a child of their own, contents that are too wide cannot push the panel wider.
        let mut child = ui.new_child(egui::UiBuilder::new());
        ui.take_available_space();
        let ui = &mut child;
        let Some(outline) = session.outline() else {
            ui.add_space(8.0);
            ui.weak("The cards come back once the text is mended.");
            return;
        };
        // The selection may have moved on, with the click that ended the typing.
        if let Some((id, name)) = self.renaming.take_if(|_| !ui.memory(|memory| memory.has_focus(name_field_id())))
            && !ui.input(|input| input.key_pressed(egui::Key::Escape))
        {
            session.edit(|outline| outline.rename(&id, &name.trim().replace([' ', '-'], "_")));
            ui.ctx().request_repaint();
        }

        let card = session.selection.last().and_then(|id| outline.card(id));
        ScrollArea::vertical().id_salt(card.map(|card| &card.key)).auto_shrink(false).show(ui, |ui| {
            ui.add_space(8.0);
            match card {
                Some(card) => self.show_card(ui, session, &outline, card),
                None => show_graph(ui, session, &outline),
            }
            ui.add_space(8.0);
        });
        self.wants_name_focused = false;
    }

    fn show_card(&mut self, ui: &mut Ui, session: &mut Session, outline: &Outline, card: &Card) {
        self.show_name(ui, card);
        let kind = match (&card.id, card.node_type) {
            (CardId::Param(_), _) => "Param".into(),
            (CardId::Asset(_), _) => format!("Asset: {}", card.type_name),
            (CardId::Node(_), _) if card.shows_formula() => "Formula".into(),
            (CardId::Node(_), Some(node_type)) => format!("{}: {}", node_type.family(), node_type.name()),
            (CardId::Node(_), None) => format!("Function: {}", card.type_name),
            _ => "Output".into(),
        };
        ui.colored_label(colors::lightened(colors::of_card(card)), kind);
        if let Some(thumbnail) = thumbnail_of(session, card).filter(|_| card.id != CardId::Terrain) {
            let explanation = "Its least and greatest value in the thumbnail. Then its own cost: nanoseconds for each \
                               sample, and any seconds that it spends once on the whole extent.";
            ui.weak(format!("{}  ·  {}", range_text(thumbnail), cost_text(thumbnail))).on_hover_text(explanation);
        }
        ui.separator();

        let mut rows = Rows { session, outline, card };
        if let Some(formula) = &card.formula {
            rows.whole_formula(ui, formula);
        }
        if let Some(editor) = asset_editor(card) {
            editor(ui, rows.session, outline, card);
        }
        for field in &card.fields {
            rows.field(ui, field);
        }
        show_inputs(ui, session, outline, card);
        // Errors come and go while a slider is dragged, so they stand where they cannot move it.
        for error in session.errors_of(card) {
            ui.colored_label(theme::ERROR, &error.message);
        }

        let help = help_for(card);
        if !help.is_empty() {
            ui.separator();
            ui.weak(help);
        }
    }

    fn show_name(&mut self, ui: &mut Ui, card: &Card) {
        let font = FontId::proportional(18.0);
        if !card.id.has_own_name() {
            ui.label(RichText::new(card.id.title()).font(font));
            return;
        }
        let mut name = self.renaming.as_ref().map_or(card.id.title(), |(_, name)| name).to_owned();
        let field = TextEdit::singleline(&mut name).id(name_field_id()).font(font).background_color(theme::PANEL);
        let mut output = field.desired_width(f32::INFINITY).show(ui);
        let response =
            output.response.response.accessible_name("Name").on_hover_text("Rename it here, and every use follows");
        if self.wants_name_focused {
            response.request_focus();
            output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
            output.state.store(ui.ctx(), name_field_id());
        }
        if response.changed() {
            self.renaming = Some((card.id.clone(), name));
        }
    }
}

fn name_field_id() -> Id {
    Id::unique("card name")
}

/// The params, curves and ramps that a card reads are tuned together with it, so their controls follow its own.
fn show_inputs(ui: &mut Ui, session: &mut Session, outline: &Outline, reader: &Card) {
    let mut sources: Vec<usize> = reader.sources().collect();
    sources.sort_unstable();
    sources.dedup();
    for card in sources.into_iter().map(|index| &outline.cards[index]) {
        if matches!(card.id, CardId::Param(_)) {
            ui.separator();
            Rows { session, outline, card }.field(ui, &card.fields[0]);
        } else if let Some(editor) = asset_editor(card) {
            ui.separator();
            ui.weak(card.id.title());
            offer_fit(ui, session, reader, card);
            editor(ui, session, outline, card);
        }
    }
}

/// Offers to stretch a curve or a ramp over the values that a call passes to it.
fn offer_fit(ui: &mut Ui, session: &mut Session, reader: &Card, asset: &Card) {
    let Some(knots) = &asset.knots else { return };
    let input = reader.fields.iter().find(|field| field.spec.name == "value").and_then(Field::value_or_default);
    let sampled = input.map(|name| if name == "y" { "height" } else { name });
    let thumbnail = sampled.and_then(|name| session.previews.survey.as_ref()?.thumbnails.get(name));
    let range = thumbnail.map(|thumbnail| thumbnail.range);
    let Some([least, greatest]) = range.filter(|[least, greatest]| least < greatest) else { return };

    let [first, last] = range_of(knots.inputs.iter().copied());
    let overlap = greatest.min(last) - least.max(first);
    let fits = overlap > MIN_FIT * (greatest - least).max(last - first);
    let label = RichText::new(format!("Fit it to its input, {} to {}", short(least), short(greatest)));
    let button = egui::Button::new(label.color(if fits { theme::TEXT } else { theme::WARNING }));
    if ui.add_enabled(first < last, button).clicked() {
        session.edit(|outline| outline.fit_knots(knots, [first, last], [least, greatest]));
    }
}

fn asset_editor(card: &Card) -> Option<fn(&mut Ui, &mut Session, &Outline, &Card)> {
    match (&card.id, card.type_name.as_str()) {
        (CardId::Asset(_), "curve") => Some(curve::show),
        (CardId::Asset(_), "ramp") => Some(ramp::show),
        _ => None,
    }
}

fn help_for(card: &Card) -> String {
    let is_placeable = ["lines", "polygons", "path"].contains(&card.type_name.as_str())
        && card.fields.iter().all(|field| field.spec.name != "path");
    match &card.id {
        CardId::Node(_) if card.shows_formula() => {
            "Each name in the formula is a wire, and each number has a slider. p is the position.".into()
        }
        CardId::Node(_) => card.node_type.map_or(String::new(), |node_type| colors::plain(node_type.summary())),
        CardId::Param(_) => "Any formula can use it, and --set changes it from the command line.".into(),
        CardId::Asset(_) if is_placeable => {
            "Drag its points over the terrain. Right-click one to add or remove a point.".into()
        }
        CardId::Asset(_) => String::new(),
        CardId::Scatter(_) => {
            "Its objects are not drawn here, but an exported mesh can have them. The thumbnail shows their chance."
                .into()
        }
        CardId::Terrain => {
            "Wire a node to height, which is in metres. For caves and overhangs, wire one to density, which is \
             negative in the ground."
                .into()
        }
        CardId::Surface => {
            "Pick a colour, or wire one in: a ramp node colours the ground by its height. Water is a level in metres."
                .into()
        }
        CardId::Extent => {
            "The land that erosion works on and that exports cover. A smaller cell is finer, and slower.".into()
        }
    }
}

fn show_graph(ui: &mut Ui, session: &mut Session, outline: &Outline) {
    ui.label(RichText::new("Graph").size(18.0));
    ui.weak("Click a card to see its settings.");
    ui.separator();
    let is_input = |field: &&Field| !matches!(field.slot, Slot::Output(_));
    let params = outline.cards.iter().filter(|card| matches!(card.id, CardId::Param(_)));
    for card in outline.card(&CardId::Terrain).into_iter().chain(params) {
        for field in card.fields.iter().filter(is_input) {
            Rows { session, outline, card }.field(ui, field);
        }
    }

    ui.separator();
    for (step, advice) in [
        ("Add", "Right-click between the cards, and choose a node such as fbm or erode."),
        (
            "Wire",
            "Drag from the dot at a card's top right to a dot on another's left. What reaches the Terrain card is \
             the land.",
        ),
        ("Colour", "Add a ramp, and wire it to the Surface card."),
        ("Export", "Write a heightmap or a mesh for Unity, Unreal or Godot."),
    ] {
        ui.add_space(2.0);
        ui.colored_label(theme::ACCENT, step);
        ui.weak(advice);
    }
}
