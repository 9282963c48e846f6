//! The look of the controls: dark and cool, so that the terrain has the only strong colours.

use egui::{Color32, CornerRadius, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, vec2};

/// The darkest ground, which lies behind the cards and in fields of text.
pub const BACKDROP: Color32 = Color32::from_rgb(21, 23, 28);
pub const PANEL: Color32 = Color32::from_rgb(31, 34, 41);
/// For cards and buttons, which stand out from a panel.
pub const RAISED: Color32 = Color32::from_rgb(46, 50, 60);
pub const HOVERED: Color32 = Color32::from_rgb(62, 68, 81);
pub const BORDER: Color32 = Color32::from_rgb(54, 59, 70);
pub const TEXT: Color32 = Color32::from_rgb(226, 229, 235);
pub const WEAK_TEXT: Color32 = Color32::from_rgb(156, 163, 177);
pub const ACCENT: Color32 = Color32::from_rgb(122, 184, 255);
/// The accent as a fill, on which text can still be read.
pub const ACCENT_FILL: Color32 = Color32::from_rgb(47, 98, 163);
pub const WARNING: Color32 = Color32::from_rgb(245, 196, 100);
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 120);

pub fn apply(context: &egui::Context) {
    // The catalog's help has arrows and other signs that only the monospaced font can draw.
    let mut fonts = FontDefinitions::default();
    let monospaced = fonts.families[&FontFamily::Monospace][0].clone();
    fonts.families.entry(FontFamily::Proportional).or_default().push(monospaced);
    context.set_fonts(fonts);

    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.slider_rail_height = 5.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.window_stroke = Stroke::new(1.0, BORDER);
        visuals.extreme_bg_color = BACKDROP;
        visuals.weak_text_color = Some(WEAK_TEXT);
        visuals.warn_fg_color = WARNING;
        visuals.error_fg_color = ERROR;
        visuals.selection.bg_fill = ACCENT_FILL;
        visuals.selection.stroke = Stroke::new(1.0, TEXT);
        visuals.slider_trailing_fill = true;
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, BORDER);
        widgets.noninteractive.fg_stroke.color = TEXT;
        for (state, fill) in [(&mut widgets.inactive, RAISED), (&mut widgets.hovered, HOVERED)] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(4);
        }
    });
}
