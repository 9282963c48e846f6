//! The editor of a ramp: its gradient with a handle for each stop, and a row for each with its colour and value.

use super::controls::color_field;
use super::curve::{Axis, steady_range};
use crate::edit::document::{Card, Knots, Outline, Source, child, hex_text, number_text, quoted};
use crate::edit::session::Session;
use crate::edit::ui::asset_preview;
use crate::edit::work::scale::Scale;
use crate::window::theme;
use egui::{Button, Color32, DragValue, Id, Rect, Sense, Stroke, Ui, pos2, vec2};

const BAR_HEIGHT: f32 = 26.0;
const HANDLE_RADIUS: f32 = 6.0;
/// The room beyond the first and the last stop, as a share of their range.
const MARGIN: f64 = 0.06;
/// The most stops that get a row.
const MAX_STOPS: usize = 64;

#[derive(Clone, Copy)]
struct Stop {
    value: f64,
    color: [u8; 3],
}

fn read_stop(source: &Source, path: &[String]) -> Option<Stop> {
    let color_path = child(path, 1);
    let color = match source.string(&color_path) {
        Some(hex) => Color32::from_hex(hex.trim()).ok()?,
        None => Scale::Color.color(&source.numbers(&color_path)?),
    };
    Some(Stop { value: source.number(&child(path, 0))?, color: [color.r(), color.g(), color.b()] })
}

pub fn show(ui: &mut Ui, session: &mut Session, outline: &Outline, card: &Card) {
    let source = &outline.source;
    let Some(Knots { path: list, .. }) = &card.knots else { return };
    let stops: Option<Vec<Stop>> =
        source.keys(list).iter().map(|index| read_stop(source, &child(list, index))).collect();
    let Some(stops) = stops.filter(|stops| (1..=MAX_STOPS).contains(&stops.len())) else {
        ui.weak("Edit these stops in the text.");
        return;
    };

    let id = Id::unique(&card.key);
    let (area, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT + HANDLE_RADIUS + 4.0), Sense::hover());
    let bar = area.with_max_y(area.top() + BAR_HEIGHT);
    let values = steady_range(ui, id.with("range"), stops.iter().map(|stop| stop.value), MARGIN);
    let axis = Axis { values, ends: [bar.left(), bar.right()] };
    asset_preview::draw_ramp(ui.painter(), bar, &asset_preview::samples(ui.ctx(), card, values));

    for (index, &stop) in stops.iter().enumerate() {
        let path = child(list, index);
        let Stop { mut value, mut color } = stop;
        let center = pos2(axis.to_screen(value), bar.bottom());
        let handle = ui.interact(Rect::from_pos(center).expand(HANDLE_RADIUS + 2.0), id.with(index), Sense::DRAG);
        let [red, green, blue] = color;
        ui.painter().circle(center, HANDLE_RADIUS, Color32::from_rgb(red, green, blue), Stroke::new(1.5, theme::TEXT));
        if let Some(place) = handle.interact_pointer_pos().filter(|_| handle.drag_delta().x != 0.0) {
            value = axis.to_value(bar.clamp(place).x);
        }

        let mut is_removed = false;
        ui.push_id(id.with(("row", index)), |ui| {
            ui.horizontal(|ui| {
                color_field(ui, &mut color, &format!("colour {}", index + 1));
                ui.weak("at");
                let field =
                    DragValue::new(&mut value).speed((values[1] - values[0]) / 300.0).update_while_editing(false);
                ui.add(field.custom_formatter(|number, _| number_text(number)))
                    .accessible_name(format!("stop {}", index + 1));
                is_removed =
                    ui.add_enabled(stops.len() > 1, Button::new("Remove").frame_when_inactive(false)).clicked();
            });
        });
        if is_removed {
            session.edit(|_| Ok(source.without_item(&path)?.into()));
        } else if color != stop.color {
            session.edit(|_| Ok(source.with_formula(&child(&path, 1), &hex_text(color))?.into()));
        } else if value != stop.value && value.is_finite() {
            session.edit(|_| Ok(source.with_formula(&child(&path, 0), &number_text(value))?.into()));
        }
    }

    if ui.button("Add a stop").clicked() {
        let (previous, stop) = new_stop(&stops);
        let toml =
            format!("[{}, {}]", number_text(axis.to_value(axis.to_screen(stop.value))), quoted(&hex_text(stop.color)));
        session.edit(|_| Ok(source.with_item_after(&child(list, previous), &toml)?.into()));
    }
}

/// A stop in the middle of the widest gap, and the index of the one before it.
fn new_stop(stops: &[Stop]) -> (usize, Stop) {
    let gap_after = |index: usize| (stops[index + 1].value - stops[index].value).abs();
    let Some(index) = (0..stops.len() - 1).max_by(|&a, &b| gap_after(a).total_cmp(&gap_after(b))) else {
        return (0, Stop { value: stops[0].value + 1.0, ..stops[0] });
    };
    let [before, after] = [stops[index], stops[index + 1]];
    let color = std::array::from_fn(|channel| before.color[channel].midpoint(after.color[channel]));
    (index, Stop { value: before.value.midpoint(after.value), color })
}
