//! The colours of the cards' families, and of the parts of a formula.

use crate::edit::document::formula::{self, TokenKind};
use crate::edit::document::{Card, CardId};
use crate::window::theme;
use egui::text::LayoutJob;
use egui::{Color32, FontId, Stroke, TextFormat};

/// For arithmetic, and for any family that has no colour of its own.
const PLAIN: Color32 = Color32::from_rgb(78, 88, 110);
const PARAM: Color32 = Color32::from_rgb(70, 74, 82);
const DATA: Color32 = Color32::from_rgb(128, 104, 44);
const OUTPUT: Color32 = Color32::from_rgb(168, 88, 48);

const CALLEE: Color32 = Color32::from_rgb(130, 200, 255);
const NUMBER: Color32 = Color32::from_rgb(240, 200, 130);
const WORD: Color32 = Color32::from_rgb(160, 215, 150);

/// Each is dark enough for white text.
pub fn of_family(family: &str) -> Color32 {
    match family {
        "Noise" => Color32::from_rgb(34, 120, 122),
        "Landforms" => Color32::from_rgb(72, 122, 62),
        "Whole maps" => Color32::from_rgb(48, 102, 172),
        "Distances and shapes" => Color32::from_rgb(112, 86, 168),
        "Looking around" => Color32::from_rgb(108, 116, 56),
        "Curves, textures and lines" => DATA,
        "Colour" => Color32::from_rgb(158, 72, 116),
        _ => PLAIN,
    }
}

pub fn of_card(card: &Card) -> Color32 {
    match card.id {
        CardId::Param(_) => PARAM,
        CardId::Asset(_) => DATA,
        CardId::Node(_) => card.node_type.map_or(PLAIN, |node_type| of_family(node_type.family())),
        CardId::Scatter(_) | CardId::Terrain | CardId::Surface | CardId::Extent => OUTPUT,
    }
}

/// A family's colour, light enough for a thin line or for text on the backdrop.
pub fn lightened(color: Color32) -> Color32 {
    color.lerp_to_gamma(Color32::WHITE, 0.35)
}

/// A formula in colour. The token at or before the offset of an error is underlined.
pub fn highlighted(text: &str, font: &FontId, error_offset: Option<usize>) -> LayoutJob {
    let tokens = formula::tokens(text);
    let faulty = error_offset.and_then(|offset| tokens.iter().rposition(|token| token.span.start <= offset));
    let mut job = LayoutJob::default();
    let mut written = 0;
    for (index, token) in tokens.iter().enumerate() {
        let color = match token.kind {
            TokenKind::Name | TokenKind::Swizzle => theme::TEXT,
            TokenKind::Callee => CALLEE,
            TokenKind::Number => NUMBER,
            TokenKind::Word => WORD,
            _ => theme::WEAK_TEXT,
        };
        let mut format = TextFormat::simple(font.clone(), color);
        if faulty == Some(index) {
            format.color = theme::ERROR;
            format.underline = Stroke::new(1.5, theme::ERROR);
        }
        job.append(&text[written..token.span.end], 0.0, format);
        written = token.span.end;
    }
    job.append(&text[written..], 0.0, TextFormat::simple(font.clone(), theme::TEXT));
    job
}

/// A text of the catalog without its Markdown.
pub fn plain(markdown: &str) -> String {
    markdown.replace('`', "")
}
