//! The search for a node to add. With no text it lists the whole catalog, with the families that make land first.

use super::colors;
use crate::edit::document::{Outline, Recipe, key_path};
use crate::window::theme;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Area, FontId, Frame, Id, Key, Modifiers, Order, Pos2, Role, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, vec2,
};
use landform::NodeType;

const WIDTH: f32 = 440.0;
const LIST_HEIGHT: f32 = 290.0;
const ROW_HEIGHT: f32 = 22.0;
/// Where the help starts in a row.
const HELP_INDENT: f32 = 150.0;
const BASICS: &str = "Basics";
const FIRST_FAMILIES: [&str; 6] = ["Noise", "Whole maps", "Landforms", "Colour", BASICS, "Distances and shapes"];

pub struct Palette {
    /// Where the new card goes, on the screen.
    pub spot: Pos2,
    query: String,
    /// The index of the entry that Enter chooses.
    current: usize,
    is_new: bool,
}

pub enum Outcome {
    Open,
    Dismissed,
    Chosen(Recipe),
}

struct Entry {
    name: String,
    family: &'static str,
    help: String,
    recipe: Recipe,
}

impl Palette {
    pub fn new(spot: Pos2) -> Self {
        Self { spot, query: String::new(), current: 0, is_new: true }
    }

    pub fn show(&mut self, context: &egui::Context, outline: &Outline) -> Outcome {
        let was_pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let previous = self.current;
        if was_pressed(Key::ArrowDown) {
            self.current += 1;
        }
        if was_pressed(Key::ArrowUp) {
            self.current = self.current.saturating_sub(1);
        }
        let is_confirmed = was_pressed(Key::Enter);
        if was_pressed(Key::Escape) {
            return Outcome::Dismissed;
        }

        let mut chosen = None;
        let area = Area::new(Id::unique("palette"))
            .order(Order::Foreground)
            .fixed_pos(self.spot)
            .default_size([WIDTH, LIST_HEIGHT + 50.0]);
        let shown = area.show(context, |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(WIDTH);
                let field = TextEdit::singleline(&mut self.query).hint_text("Search, as for noise, erosion or colour");
                let response = ui.add(field.desired_width(WIDTH)).accessible_name("Search");
                response.request_focus();
                if response.changed() {
                    self.current = 0;
                }
                let entries = search(outline, &self.query);
                self.current = self.current.min(entries.len().saturating_sub(1));
                let follows_current = self.current != previous || response.changed() || self.is_new;
                let list =
                    ScrollArea::vertical().min_scrolled_height(LIST_HEIGHT).max_height(LIST_HEIGHT).auto_shrink(false);
                let clicked = list.show(ui, |ui| self.list(ui, &entries, follows_current)).inner;
                chosen =
                    clicked.or(is_confirmed.then_some(self.current)).and_then(|index| entries.into_iter().nth(index));
            });
        });

        let is_pressed_outside =
            context.input(|input| input.pointer.any_pressed()) && !shown.response.contains_pointer();
        let was_new = std::mem::take(&mut self.is_new);
        match chosen {
            Some(entry) => Outcome::Chosen(entry.recipe),
            None if is_pressed_outside && !was_new => Outcome::Dismissed,
            None => Outcome::Open,
        }
    }

    /// Lays out the entries, and gives the index of one that was clicked.
    fn list(&self, ui: &mut Ui, entries: &[Entry], follows_current: bool) -> Option<usize> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        for (index, entry) in entries.iter().enumerate() {
            let color = colors::lightened(colors::of_family(entry.family));
            if self.query.trim().is_empty() && (index == 0 || entries[index - 1].family != entry.family) {
                ui.add_space(6.0);
                ui.colored_label(color, entry.family);
            }
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &entry.name));
            if index == self.current && follows_current {
                ui.scroll_to_rect(rect.expand(ROW_HEIGHT), None);
            }
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let painter = ui.painter();
            if index == self.current || response.hovered() {
                painter.rect_filled(rect, 4, if index == self.current { theme::ACCENT_FILL } else { theme::RAISED });
            }
            painter.circle_filled(rect.left_center() + vec2(9.0, 0.0), 3.5, color);
            for (text, indent, size, color) in
                [(&entry.name, 20.0, 13.0, theme::TEXT), (&entry.help, HELP_INDENT, 12.0, theme::WEAK_TEXT)]
            {
                let mut job = LayoutJob::simple_singleline(text.clone(), FontId::proportional(size), color);
                job.wrap = TextWrapping::truncate_at_width(rect.width() - indent - 10.0);
                let galley = painter.layout_job(job);
                painter.galley(rect.left_center() + vec2(indent, -galley.size().y / 2.0), galley, color);
            }
            if response.on_hover_text(&entry.help).clicked() {
                clicked = Some(index);
            }
        }
        if entries.is_empty() {
            ui.weak("No node matches that.");
        }
        clicked
    }
}

fn all_entries(outline: &Outline) -> Vec<Entry> {
    let basic = |name: &str, help: &str, recipe| Entry { name: name.into(), family: BASICS, help: help.into(), recipe };
    let mut entries = vec![
        basic("formula", "Any expression, typed.", Recipe::Formula),
        basic("param", "A named number with a slider, which --set can change too.", Recipe::Param),
        basic("scatter", "A layer of objects such as trees or rocks, for exported meshes.", Recipe::Scatter),
    ];
    for name in outline.source.keys(&key_path(&["functions"])) {
        entries.push(basic(&name, "A function of this graph.", Recipe::Function(name.clone())));
    }
    for node_type in NodeType::all() {
        let help = colors::plain(node_type.summary());
        entries.push(Entry {
            name: node_type.name().into(),
            family: node_type.family(),
            help,
            recipe: Recipe::Node(node_type),
        });
    }
    entries.sort_by_key(|entry| {
        FIRST_FAMILIES.iter().position(|&family| family == entry.family).unwrap_or(FIRST_FAMILIES.len())
    });
    entries
}

/// The entries that match a query, best first. A near miss matches too, as `erosion` does `erode`.
fn search(outline: &Outline, query: &str) -> Vec<Entry> {
    const MIN_SIMILARITY: f64 = 0.78;
    let plain = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "").replace("colour", "color");
    let query = plain(query);
    let rank = |entry: &Entry| {
        let name = plain(&entry.name);
        let is_near_miss = name.get(..3) == query.get(..3) && strsim::jaro_winkler(&name, &query) >= MIN_SIMILARITY;
        let tests = [
            name == query,
            name.starts_with(&query),
            name.contains(&query),
            plain(entry.family).contains(&query),
            is_near_miss,
            plain(&entry.help).contains(&query),
        ];
        tests.into_iter().position(|holds| holds)
    };
    let mut ranked: Vec<(usize, Entry)> =
        all_entries(outline).into_iter().filter_map(|entry| Some((rank(&entry)?, entry))).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, entry)| entry).collect()
}
