//! The whole file as text, with the places of its errors marked.

use crate::edit::session::Session;
use crate::window::theme;
use egui::text::{CCursor, LayoutJob};
use egui::{Align, FontId, Frame, ScrollArea, TextBuffer, TextEdit, TextFormat, Ui};

/// A longer text would take more than a frame to lay out.
const MAX_TEXT_BYTES: usize = 1 << 20;
const COMMENT_COLOR: egui::Color32 = egui::Color32::from_rgb(128, 150, 132);

pub fn field_id() -> egui::Id {
    egui::Id::unique("whole text")
}

pub struct TextView {
    wants_error_in_view: bool,
}

impl Default for TextView {
    fn default() -> Self {
        Self { wants_error_in_view: true }
    }
}

impl TextView {
    pub fn scroll_to_error(&mut self) {
        self.wants_error_in_view = true;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.take_available_space();
        let file_text = session.document.text().clone();
        if file_text.len() > MAX_TEXT_BYTES {
            ui.centered_and_justified(|ui| {
                ui.weak("This file is over 1 MiB. Edit it in a text editor, and the terrain follows.")
            });
            return;
        }

        // The field has plain line ends and no byte-order mark, and the file gets its own back.
        let body = file_text.trim_start_matches('\u{feff}');
        let byte_order_mark = &file_text[..file_text.len() - body.len()];
        let is_all_crlf = body.contains('\n') && body.matches('\n').count() == body.matches("\r\n").count();
        let mut text = if is_all_crlf { body.replace("\r\n", "\n") } else { body.into() };

        let mut faults: Vec<Fault> =
            session.previews.errors.iter().map(|error| Fault { line: error.line, column: error.column }).collect();
        if let Err(error) = session.document.outline() {
            let before = file_text[..file_text.floor_char_boundary(error.offset)].trim_start_matches('\u{feff}');
            let fault = Fault {
                line: before.split('\n').count(),
                column: before.rsplit('\n').next().unwrap_or_default().chars().count() + 1,
            };
            let heading = format!("Line {}, column {}: {}", fault.line, fault.column, error.message);
            Frame::new().inner_margin(6).show(ui, |ui| ui.colored_label(theme::ERROR, heading));
            faults = vec![fault];
        }

        let mut layouter =
            |ui: &Ui, text: &dyn TextBuffer, _| ui.painter().layout_job(highlighted(text.as_str(), &faults));
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let field = TextEdit::multiline(&mut text).id(field_id()).code_editor().frame(Frame::new().inner_margin(8));
            let output =
                field.desired_width(f32::INFINITY).min_size(ui.available_size()).layouter(&mut layouter).show(ui);
            if let Some(fault) = faults.first().filter(|_| self.wants_error_in_view) {
                self.wants_error_in_view = false;
                let characters: usize =
                    text.split_inclusive('\n').take(fault.line - 1).map(|line| line.chars().count()).sum();
                let rect =
                    output.galley.pos_from_cursor(CCursor::new(characters)).translate(output.galley_pos.to_vec2());
                ui.scroll_to_rect(rect, Some(Align::Center));
            }
            if output.response.response.accessible_name("The file's text").changed() {
                let text = if is_all_crlf { text.replace('\n', "\r\n") } else { text };
                session.document.set_text(&format!("{byte_order_mark}{text}"));
            }
        });
    }
}

/// The place of an error. Both count from 1, and the column counts characters.
struct Fault {
    line: usize,
    column: usize,
}

fn highlighted(text: &str, faults: &[Fault]) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let color = match line.trim_start().chars().next() {
            Some('#') => COMMENT_COLOR,
            Some('[') if line.starts_with('[') => theme::ACCENT,
            _ => theme::TEXT,
        };
        let mut format = TextFormat::simple(FontId::monospace(12.0), color);
        let Some(fault) = faults.iter().find(|fault| fault.line == number) else {
            job.append(line, 0.0, format);
            continue;
        };
        let (before, after) =
            line.split_at(line.char_indices().nth(fault.column - 1).map_or(line.len(), |(index, _)| index));
        format.background = theme::ERROR.gamma_multiply(0.18);
        job.append(before, 0.0, format.clone());
        job.append(after, 0.0, TextFormat { color: theme::ERROR, ..format });
    }
    if text.is_empty() {
        job.append("", 0.0, TextFormat::simple(FontId::monospace(12.0), theme::TEXT));
    }
    job
}
