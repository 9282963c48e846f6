//! The bar of menus and buttons at the top, and the status bar at the bottom.

use super::actions::Action;
use super::workspace::{Tab, Workspace};
use crate::window::theme;
use egui::{Align, Button, Label, Layout, ProgressBar, RichText, Sense, Ui};

const PROGRESS_BAR_SIZE: [f32; 2] = [110.0, 6.0];

pub fn toolbar(ui: &mut Ui, workspace: &mut Workspace, actions: &mut Vec<Action>) {
    use Action::*;
    let session = &workspace.session;
    let has_cards = session.outline().is_some();
    let has_selection = has_cards && !session.selection.is_empty();
    let shows_cards = workspace.tab == Tab::Cards;
    let is_enabled = |action: Action| match action {
        _ if action.needs_cards() && !shows_cards => false,
        Undo => session.document.can_undo(),
        Redo => session.document.can_redo(),
        Cut | Copy | Duplicate | Delete | Rename => has_selection,
        Paste | SelectAll | AddNode | Arrange | ShowAll | Frame | AddData | Export => has_cards,
        _ => true,
    };
    let menu = |ui: &mut Ui, title, groups: &[&[Action]], actions: &mut Vec<Action>| {
        ui.menu_button(title, |ui| {
            for (index, group) in groups.iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for &action in *group {
                    action.menu_item(ui, is_enabled(action), actions);
                }
            }
        });
    };
    let button = |ui: &mut Ui, action: Action, fill, actions: &mut Vec<Action>| {
        let mut response = ui.add_enabled(is_enabled(action), Button::new(action.label()).fill(fill));
        if let shortcut = action.shortcut_text(ui.ctx())
            && !shortcut.is_empty()
        {
            response = response.on_hover_text(shortcut);
        }
        actions.extend(response.clicked().then_some(action));
    };

    let title = workspace.title();
    ui.horizontal(|ui| {
        menu(ui, "File", &[&[New, Open], &[Save, SaveAs], &[AddData, ReloadData, Export], &[Quit]], actions);
        menu(
            ui,
            "Edit",
            &[&[Undo, Redo], &[Cut, Copy, Paste, Duplicate, Delete], &[Rename, SelectAll, Frame]],
            actions,
        );
        ui.separator();
        button(ui, Undo, theme::RAISED, actions);
        button(ui, Redo, theme::RAISED, actions);
        ui.separator();
        button(ui, AddNode, theme::ACCENT_FILL, actions);
        button(ui, Arrange, theme::RAISED, actions);
        button(ui, ShowAll, theme::RAISED, actions);
        ui.separator();
        ui.selectable_value(&mut workspace.tab, Tab::Cards, "Cards");
        ui.selectable_value(&mut workspace.tab, Tab::Text, "Text");

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button(ui, Help, theme::RAISED, actions);
            button(ui, Export, theme::RAISED, actions);
            button(ui, Save, theme::RAISED, actions);
            ui.add(Label::new(RichText::new(title).weak()).truncate());
        });
    });
}

pub fn status_bar(ui: &mut Ui, workspace: &mut Workspace) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let previews = &workspace.session.previews;
        if let Some(terrain) = &previews.terrain {
            ui.weak(format!("on the {}", terrain.generator().backend().to_string().to_uppercase()));
        }
        let is_meshing = workspace.shot().is_some_and(|shot| shot.terrain.is_busy());
        if let Some((task, fraction)) = previews.progress().or(is_meshing.then(|| ("Meshing".into(), None))) {
            if let Some(fraction) = fraction {
                let [width, height] = PROGRESS_BAR_SIZE;
                ui.add(ProgressBar::new(fraction as f32).desired_width(width).desired_height(height));
            }
            ui.label(task + "…");
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| trouble_or_advice(ui, workspace));
    });
}

/// The first error, which a click leads to, or else a hint.
fn trouble_or_advice(ui: &mut Ui, workspace: &mut Workspace) {
    let previews = &workspace.session.previews;
    let line = |text: String, color| Label::new(RichText::new(text).color(color)).truncate();
    if let Some(error) = previews.errors.first().cloned() {
        let place = error.node.clone().unwrap_or_else(|| format!("line {}", error.line));
        let more = if previews.errors.len() > 1 {
            format!(" (and {} more)", previews.errors.len() - 1)
        } else {
            String::new()
        };
        if ui.add(line(format!("{place}: {}{more}", error.message), theme::ERROR).sense(Sense::click())).clicked() {
            workspace.reveal(&error);
        }
    } else if let Some(error) = previews.terrain.as_ref().and_then(|terrain| terrain.error()) {
        ui.add(line(error.into(), theme::ERROR));
    } else if let Some(warning) = previews.graph().and_then(|graph| graph.warnings().into_iter().next()) {
        ui.add(line(format!("{}: {}", warning.node.unwrap_or_default(), warning.message), theme::WARNING));
    } else {
        let hint =
            "Right-click between the cards to add a node. Drag from a card's dot to wire it. Click a card to tune it.";
        ui.add(line(hint.into(), theme::WEAK_TEXT));
    }
}
