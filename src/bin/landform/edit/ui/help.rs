//! The dialog that lists what the mouse and the keys do.

use super::actions::Action;
use super::dialogs::{buttons, title};
use crate::window::theme;
use egui::{Grid, Ui};

/// It gives something once it is closed.
pub fn show(ui: &mut Ui) -> Option<()> {
    const TERRAIN: [(&str, &str); 7] = [
        ("Drag", "orbit"),
        ("Shift-drag, middle-drag", "pan"),
        ("Wheel", "zoom"),
        ("Double-click", "orbit around that place"),
        ("Right-drag, W A S D Q E", "look around, and fly"),
        ("Drag a handle", "move it; Shift lifts it"),
        ("F", "frame the selection, or all"),
    ];
    const CARDS: [(&str, &str); 8] = [
        ("Drag, wheel", "pan, zoom"),
        ("Shift-drag, Shift-click", "select several"),
        ("Right-click", "add a node, or open a menu"),
        ("Drag from a dot", "draw a wire"),
        ("Drop a wire on nothing", "add a node there"),
        ("Pull a wire off its pin", "disconnect"),
        ("Drop a card on a wire", "insert it"),
        ("Tab, in a formula", "complete a name"),
    ];
    use Action::*;
    let actions = [
        AddNode, Frame, Undo, Redo, Cut, Copy, Paste, Duplicate, Delete, Rename, SelectAll, Save, SaveAs, Open, Export,
    ];
    let shortcuts =
        actions.map(|action| (action.shortcut_text(ui.ctx()), action.label().trim_end_matches('…').to_lowercase()));

    let table = |ui: &mut Ui, heading: &str, rows: &mut dyn Iterator<Item = (&str, &str)>| {
        ui.colored_label(theme::ACCENT, heading);
        Grid::new(heading).spacing([18.0, 4.0]).min_row_height(0.0).show(ui, |ui| {
            for (input, effect) in rows {
                ui.label(input);
                ui.weak(effect);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    };
    title(ui, "Mouse and keys");
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            table(ui, "Over the terrain", &mut TERRAIN.into_iter());
            table(ui, "Over the cards", &mut CARDS.into_iter());
        });
        ui.add_space(24.0);
        ui.vertical(|ui| {
            table(ui, "Anywhere", &mut shortcuts.iter().map(|(keys, label)| (keys.as_str(), label.as_str())))
        });
    });
    buttons(ui, &[("Close", ())])
}
