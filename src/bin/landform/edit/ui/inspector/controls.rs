//! The control for one literal: a slider, a row of numbers, a menu, a checkbox or a colour picker.

use crate::edit::document::{Outline, Spec, formula, hex_text, number_text};
use egui::{Color32, ComboBox, DragValue, Id, Slider, SliderClamping, TextEdit, Ui};
use landform::ParameterKind;

const NUMBER_WIDTH: f32 = 62.0;
const HEX_WIDTH: f32 = 72.0;
/// A slider is logarithmic if its upper end is at least this many times its lower.
const MIN_LOGARITHMIC_RATIO: f64 = 50.0;

pub struct Control<'a> {
    pub id: Id,
    pub spec: &'a Spec,
    /// The ends that the user has given to its slider.
    pub chosen_range: Option<[f64; 2]>,
    pub outline: &'a Outline,
}

/// Whether a formula is a literal that has a control.
pub fn exists_for(spec: &Spec, text: &str) -> bool {
    match spec.kind {
        ParameterKind::Word => formula::word(text).is_some(),
        ParameterKind::Color => color_of(text).is_some(),
        ParameterKind::Flag => text.parse::<bool>().is_ok(),
        ParameterKind::Asset(_) => formula::is_identifier(text),
        _ => {
            formula::number(text).is_some()
                || formula::vector(text).is_some_and(|vector| (1..=4).contains(&vector.len()))
        }
    }
}

/// The ends that a slider had when it was last shown.
pub fn shown_range(context: &egui::Context, id: Id) -> Option<[f64; 2]> {
    context.data(|data| data.get_temp(id))
}

fn color_of(text: &str) -> Option<[u8; 3]> {
    let [red, green, blue, _] = Color32::from_hex(formula::word(text)?.trim()).ok()?.to_array();
    Some([red, green, blue])
}

/// A colour picker with a field for `#rrggbb` beside it. It returns whether the colour has changed.
pub fn color_field(ui: &mut Ui, color: &mut [u8; 3], name: &str) -> bool {
    let before = *color;
    ui.color_edit_button_srgb(color).accessible_name(name);

    let id = ui.make_persistent_id((name, "hex"));
    let half_typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = half_typed.unwrap_or_else(|| hex_text(*color));
    let field = TextEdit::singleline(&mut text).id(id).font(egui::TextStyle::Monospace).desired_width(HEX_WIDTH);
    if ui.add(field).accessible_name(format!("{name} as hex")).changed() {
        *color = color_of(&format!("'#{}'", text.trim().trim_start_matches('#'))).unwrap_or(*color);
    }
    ui.data_mut(|data| data.insert_temp(id, text));
    *color != before
}

impl Control<'_> {
    /// Gives the new literal, if the user has changed it.
    pub fn show(&self, ui: &mut Ui, text: &str) -> Option<String> {
        let name = &self.spec.name;
        let requoted = |word: &str| format!("{0}{word}{0}", &text.trim()[..1]);
        ui.push_id(self.id, |ui| match self.spec.kind {
            ParameterKind::Word if self.spec.words.is_empty() => {
                self.free_text(ui, formula::word(text)?).map(|word| requoted(&word))
            }
            ParameterKind::Word => self.menu(ui, formula::word(text)?, &self.spec.words).map(requoted),
            ParameterKind::Asset(asset_type) => {
                self.menu(ui, text, &self.outline.assets_of_type(asset_type)).map(String::from)
            }
            ParameterKind::Flag => {
                let mut flag: bool = text.parse().ok()?;
                ui.checkbox(&mut flag, "").accessible_name(name).changed().then(|| flag.to_string())
            }
            ParameterKind::Color => {
                let mut color = color_of(text)?;
                color_field(ui, &mut color, name).then(|| requoted(&hex_text(color)))
            }
            _ => match formula::number(text) {
                Some(number) => self.slider(ui, number).map(number_text),
                None => self.vector(ui, text),
            },
        })
        .inner
    }

    fn menu<'w>(&self, ui: &mut Ui, current: &str, choices: &[&'w str]) -> Option<&'w str> {
        let mut chosen = None;
        let menu = ComboBox::from_id_salt("menu").selected_text(current).width(ui.available_width()).truncate();
        let shown = menu.show_ui(ui, |ui| {
            for &choice in choices {
                if ui.selectable_label(choice == current, choice).clicked() {
                    chosen = Some(choice);
                }
            }
        });
        shown.response.accessible_name(&self.spec.name);
        chosen
    }

    fn free_text(&self, ui: &mut Ui, current: &str) -> Option<String> {
        let mut text = current.to_owned();
        let field = TextEdit::singleline(&mut text).desired_width(ui.available_width());
        ui.add(field).accessible_name(&self.spec.name).changed().then_some(text)
    }

    fn slider(&self, ui: &mut Ui, number: f64) -> Option<f64> {
        let [low, high] = self.range(ui, number);
        let mut value = number;
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let mut slider = Slider::new(&mut value, low..=high).show_value(false).clamping(SliderClamping::Never);
        if self.spec.kind == ParameterKind::Count {
            slider = slider.step_by(1.0);
        } else if low > 0.0 && high / low >= MIN_LOGARITHMIC_RATIO {
            slider = slider.logarithmic(true);
        }
        ui.add(slider).accessible_name(&self.spec.name);
        let label = format!("{} value", self.spec.name);
        ui.add_sized([NUMBER_WIDTH, ui.available_height()], self.number_field(&mut value, true)).accessible_name(label);
        (value != number && value.is_finite()).then_some(value)
    }

    /// A slider's ends hold still, until its value is set to one that they do not span.
    fn range(&self, ui: &Ui, number: f64) -> [f64; 2] {
        let spans = |&[low, high]: &[f64; 2]| (low..=high).contains(&number);
        let suggested = self.spec.range.clone().map(|range| <[f64; 2]>::from(range.into_inner()));
        let is_dragging = ui.input(|input| input.pointer.any_down());
        let shown = shown_range(ui.ctx(), self.id).filter(|range| is_dragging || spans(range));
        let range = self.chosen_range.or(shown).or(suggested.filter(spans)).unwrap_or_else(|| range_around(number));
        ui.data_mut(|data| data.insert_temp(self.id, range));
        range
    }

    fn number_field<'v>(&self, value: &'v mut f64, has_room_for_unit: bool) -> DragValue<'v> {
        let is_count = self.spec.kind == ParameterKind::Count;
        let speed =
            if is_count { 0.05 } else { (value.abs() / 150.0).max(if self.spec.unit == "m" { 0.2 } else { 0.002 }) };
        let unit = match self.spec.unit {
            "°" => "°".into(),
            unit if has_room_for_unit && !unit.is_empty() => format!(" {unit}"),
            _ => String::new(),
        };
        let field = DragValue::new(value).speed(speed).suffix(unit).update_while_editing(false);
        // The file's own digits are shown, so that merely entering the field changes nothing.
        let field = field.custom_formatter(|number, _| number_text(number));
        if is_count { field.max_decimals(0) } else { field }
    }

    fn vector(&self, ui: &mut Ui, text: &str) -> Option<String> {
        let spans = formula::components(text)?;
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().interact_size.x = 0.0;
        let size = [(ui.available_width() + 3.0) / spans.len() as f32 - 3.0, ui.available_height()];
        let mut changed = None;
        for (index, span) in spans.into_iter().enumerate() {
            let number = formula::number(&text[span.clone()])?;
            let mut value = number;
            ui.add_sized(size, self.number_field(&mut value, false)).accessible_name(format!(
                "{} {}",
                self.spec.name,
                index + 1
            ));
            if value != number && value.is_finite() {
                changed = Some(format!("{}{}{}", &text[..span.start], number_text(value), &text[span.end..]));
            }
        }
        changed
    }
}

/// Round ends for a number that nothing is known about, with room to double it.
fn range_around(number: f64) -> [f64; 2] {
    let doubled = (2.0 * number.abs()).max(if number == 0.0 { 1.0 } else { f64::MIN_POSITIVE });
    let power = 10f64.powf(doubled.log10().floor());
    let end =
        [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|&end| end >= doubled).unwrap_or(doubled);
    if number > 0.0 { [0.0, end] } else { [-end, end] }
}
