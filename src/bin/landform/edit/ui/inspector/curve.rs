//! The editor of a curve: drag a point, double-click to add one, and right-click to remove it.

use crate::edit::document::{Card, Knots, Outline, child, list_text};
use crate::edit::session::Session;
use crate::edit::ui::asset_preview;
use crate::edit::work::scale::{ValueRange, range_of, short};
use crate::window::theme;
use egui::emath::smart_aim::best_in_range_f64;
use egui::{Align2, FontId, Id, Pos2, Rect, Sense, Stroke, Ui, vec2};

const HEIGHT: f32 = 160.0;
/// The room around the points, as a share of their range.
const MARGIN: f64 = 0.1;
const POINT_RADIUS: f32 = 4.5;
/// The most points that get a handle.
const MAX_POINTS: usize = 128;

/// One axis of a plot.
#[derive(Clone, Copy)]
pub struct Axis {
    pub values: ValueRange,
    /// Where on the screen the least and the greatest value lie.
    pub ends: [f32; 2],
}

impl Axis {
    pub fn to_screen(self, value: f64) -> f32 {
        let [least, greatest] = self.values;
        egui::lerp(self.ends[0]..=self.ends[1], ((value - least) / (greatest - least)) as f32)
    }

    /// The value with the fewest digits within half a point of a place on the screen.
    pub fn to_value(self, place: f32) -> f64 {
        let exact = |place: f32| {
            egui::lerp(
                self.values[0]..=self.values[1],
                f64::from((place - self.ends[0]) / (self.ends[1] - self.ends[0])),
            )
        };
        let [least, greatest] = range_of([exact(place - 0.5), exact(place + 0.5)]);
        best_in_range_f64(least, greatest)
    }
}

/// The range to plot some values in. It holds still during a drag, or the point would run away from the pointer.
pub fn steady_range(ui: &Ui, id: Id, values: impl IntoIterator<Item = f64>, margin: f64) -> ValueRange {
    let held = ui.data(|data| data.get_temp(id)).filter(|_| ui.input(|input| input.pointer.any_down()));
    let range = held.unwrap_or_else(|| {
        let [least, greatest] = range_of(values);
        if greatest > least {
            [least - margin * (greatest - least), greatest + margin * (greatest - least)]
        } else {
            [least - 1.0, least + 1.0]
        }
    });
    ui.data_mut(|data| data.insert_temp(id, range));
    range
}

pub fn show(ui: &mut Ui, session: &mut Session, outline: &Outline, card: &Card) {
    let source = &outline.source;
    let Some(Knots { path: list, .. }) = &card.knots else { return };
    let point_at = |index: &String| <[f64; 2]>::try_from(source.numbers(&child(list, index))?).ok();
    let points: Option<Vec<[f64; 2]>> = source.keys(list).iter().map(point_at).collect();
    let Some(points) = points.filter(|points| (1..=MAX_POINTS).contains(&points.len())) else {
        ui.weak("Edit these points in the text.");
        return;
    };

    let id = Id::unique(&card.key);
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
    let rect = response.rect;
    let [inputs, outputs] =
        [0, 1].map(|axis| steady_range(ui, id.with(("range", axis)), points.iter().map(|point| point[axis]), MARGIN));
    let axes = [
        Axis { values: inputs, ends: [rect.left(), rect.right()] },
        Axis { values: outputs, ends: [rect.bottom(), rect.top()] },
    ];
    let to_point = |place: Pos2| [axes[0].to_value(place.x), axes[1].to_value(place.y)];

    painter.rect_filled(rect, 4, theme::BACKDROP);
    painter.vline(axes[0].to_screen(0.0), rect.y_range(), Stroke::new(1.0, theme::BORDER));
    painter.hline(rect.x_range(), axes[1].to_screen(0.0), Stroke::new(1.0, theme::BORDER));
    let samples = asset_preview::samples(ui.ctx(), card, inputs);
    asset_preview::draw_curve(&painter, rect, &samples, outputs, Stroke::new(2.0, theme::ACCENT));

    let [spanned_inputs, spanned_outputs] =
        [0, 1].map(|axis| range_of(points.iter().map(|point| point[axis])).map(short).join(" to "));
    let caption = format!("{spanned_inputs} gives {spanned_outputs}");
    painter.text(
        rect.right_bottom() - vec2(6.0, 3.0),
        Align2::RIGHT_BOTTOM,
        caption,
        FontId::proportional(11.0),
        theme::WEAK_TEXT,
    );

    for (index, &[input, output]) in points.iter().enumerate() {
        let path = child(list, index);
        let center = Pos2::new(axes[0].to_screen(input), axes[1].to_screen(output));
        let handle =
            ui.interact(Rect::from_pos(center).expand(2.0 * POINT_RADIUS), id.with(index), Sense::CLICK | Sense::DRAG);
        let is_lit = handle.hovered() || handle.dragged();
        painter.circle_filled(center, POINT_RADIUS + f32::from(is_lit), theme::TEXT);
        if is_lit {
            let text = format!("{}, {}", short(input), short(output));
            painter.text(
                rect.left_top() + vec2(6.0, 4.0),
                Align2::LEFT_TOP,
                text,
                FontId::proportional(12.0),
                theme::TEXT,
            );
        }
        if let Some(place) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            session.edit(|_| Ok(source.with_formula(&path, &list_text(&to_point(rect.clamp(place))))?.into()));
        } else if handle.secondary_clicked() && points.len() > 2 {
            session.edit(|_| Ok(source.without_item(&path)?.into()));
        }
    }
    if let Some(point) = response.interact_pointer_pos().filter(|_| response.double_clicked()).map(to_point) {
        let previous = points.iter().rposition(|other| other[0] < point[0]).unwrap_or(0);
        session.edit(|_| Ok(source.with_item_after(&child(list, previous), &list_text(&point))?.into()));
    }
    ui.small(egui::RichText::new("Drag a point. Double-click adds one, and right-click removes it.").weak());
}
