//! Handles over the terrain, for the selected card's places: a shape's centre, or the points of lines and paths.
//!
//! A point of a map slides over the ground. A point in space keeps its height, unless Shift is held: if it followed the
//! surface, it would climb the very shape that it moves.

use crate::edit::document::literals::{KnownCall, known_calls};
use crate::edit::document::{
    Card, CardId, Edit, Field, KeyPath, Outline, Source, TerrainBox, child, formula, list_text,
};
use crate::edit::session::Session;
use crate::edit::work::survey::Survey;
use crate::window::camera::{Camera, draw_line};
use crate::window::theme;
use egui::emath::smart_aim::best_in_range_f64;
use egui::{Button, Color32, CursorIcon, Id, Painter, Pos2, Rect, Response, Sense, Stroke, Ui};
use landform::ParameterKind;
use landform::glam::{DVec2, DVec3, Vec3Swizzles};
use std::ops::Range;

const RADIUS: f32 = 6.0;
const MAX_HANDLES: usize = 512;
/// The steps in which a ray looks for the ground, out to this many times the distance to the pivot.
const MARCH_STEPS: u32 = 1024;
const MARCH_REACH: f64 = 6.0;
/// A dragged coordinate is rounded to within this share of its distance from the eye, which is under a pixel.
const ROUNDING: f64 = 0.0005;

struct Handle {
    /// An x and a z, or else an x, a y and a z, which a radius may follow.
    numbers: Vec<f64>,
    place: Place,
}

/// Where a handle's numbers stand in the text.
enum Place {
    InField(Box<Field>, Range<usize>),
    /// An item of a list of points, and how many more than the fewest that list has.
    InList {
        path: KeyPath,
        spare_points: usize,
    },
}

/// Handles that a line joins.
struct Chain {
    handles: Vec<Handle>,
    is_closed: bool,
}

impl Handle {
    fn position(&self, survey: Option<&Survey>) -> DVec3 {
        match self.numbers[..] {
            [x, z] => DVec3::new(x, survey.map_or(0.0, |survey| survey.height_at(DVec2::new(x, z))), z),
            _ => DVec3::from_slice(&self.numbers),
        }
    }

    fn moved_to(&self, position: DVec3, source: &Source) -> Edit<Source> {
        let mut numbers = self.numbers.clone();
        match &mut numbers[..] {
            pair @ [_, _] => pair.copy_from_slice(&position.xz().to_array()),
            longer => position.write_to_slice(longer),
        }
        match &self.place {
            Place::InList { path, .. } => source.with_formula(path, &list_text(&numbers)),
            Place::InField(field, span) => {
                source.with_slot(&field.slot, Some(&field.text_with(span.clone(), &list_text(&numbers))))
            }
        }
    }
}

/// The box around the selection's handles, if it has any.
pub fn bounds(session: &Session) -> Option<TerrainBox> {
    let chains = chains(session);
    let positions =
        chains.iter().flat_map(|chain| &chain.handles).map(|handle| handle.position(session.previews.survey.as_ref()));
    positions
        .map(|point| TerrainBox { min: point, max: point })
        .reduce(|a, b| TerrainBox { min: a.min.min(b.min), max: a.max.max(b.max) })
}

pub fn show(ui: &mut Ui, painter: &Painter, camera: &Camera, session: &mut Session) {
    for (chain_index, chain) in chains(session).iter().enumerate() {
        let positions: Vec<DVec3> =
            chain.handles.iter().map(|handle| handle.position(session.previews.survey.as_ref())).collect();
        let line: Vec<DVec3> = positions.iter().chain(positions.first().filter(|_| chain.is_closed)).copied().collect();
        draw_line(painter, camera, &line, theme::ACCENT);

        for (index, (handle, &position)) in chain.handles.iter().zip(&positions).enumerate() {
            let Some(center) = camera.project(position, painter.clip_rect()) else { continue };
            let area = Rect::from_pos(center).expand(2.0 * RADIUS).intersect(painter.clip_rect());
            let response = ui.interact(area, Id::unique(("handle", chain_index, index)), Sense::CLICK | Sense::DRAG);
            let fill = if response.hovered() || response.dragged() { Color32::WHITE } else { theme::ACCENT };
            painter.circle(center, RADIUS, fill, Stroke::new(1.5, theme::BACKDROP));

            if let Some(moved) = dragged_position(
                &response,
                handle,
                position,
                camera,
                painter.clip_rect(),
                session.previews.survey.as_ref(),
            ) {
                session.edit(|outline| Ok(handle.moved_to(moved, &outline.source)?.into()));
            }
            point_menu(&response, session, &chain.handles, index);
            let hint = if handle.numbers.len() == 2 {
                "Drag it over the ground"
            } else {
                "Drag to move it, and Shift-drag to lift it"
            };
            response.on_hover_cursor(CursorIcon::Grab).on_hover_text(hint);
        }
    }
}

fn dragged_position(
    response: &Response,
    handle: &Handle,
    position: DVec3,
    camera: &Camera,
    viewport: Rect,
    survey: Option<&Survey>,
) -> Option<DVec3> {
    let pointer: Pos2 = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO)?;
    let direction = camera.direction_through(viewport.clamp(pointer), viewport).normalize();
    let reach = MARCH_REACH * camera.distance;
    let on_plane = |normal: DVec3| {
        let distance = (position - camera.eye).dot(normal) / direction.dot(normal);
        (0.0..reach).contains(&distance).then(|| camera.eye + direction * distance)
    };
    let tolerance = ROUNDING * camera.eye.distance(position);
    let rounded =
        |point: DVec3| point.map(|coordinate| best_in_range_f64(coordinate - tolerance, coordinate + tolerance));

    if let ([_, _], Some(survey)) = (&handle.numbers[..], survey) {
        let mut along_ray =
            (0..MARCH_STEPS).map(|step| camera.eye + direction * reach * f64::from(step) / f64::from(MARCH_STEPS));
        along_ray.find(|point| point.y <= survey.height_at(point.xz())).map(rounded)
    } else if response.ctx.input(|input| input.modifiers.shift) {
        on_plane(direction.with_y(0.0)).map(|point| position.with_y(rounded(point).y))
    } else {
        on_plane(DVec3::Y).map(|point| rounded(point).with_y(position.y))
    }
}

fn point_menu(response: &Response, session: &mut Session, handles: &[Handle], index: usize) {
    let Handle { numbers, place: Place::InList { path, spare_points } } = &handles[index] else { return };
    response.context_menu(|ui| {
        if ui.button("Add a point after this").clicked() {
            // It goes halfway to the next point, or as far beyond the last.
            let (other, share) =
                handles.get(index + 1).map_or((&handles[index.saturating_sub(1)], -0.5), |next| (next, 0.5));
            let mut new: Vec<f64> = numbers
                .iter()
                .zip(&other.numbers)
                .map(|(own, other)| ((own + share * (other - own)) * 100.0).round() / 100.0)
                .collect();
            if let Some(radius) = new.get_mut(3) {
                *radius = numbers[3];
            }
            session.edit(|outline| Ok(outline.source.with_item_after(path, &list_text(&new))?.into()));
        }
        if ui.add_enabled(*spare_points > 0, Button::new("Remove this point")).clicked() {
            session.edit(|outline| Ok(outline.source.without_item(path)?.into()));
        }
    });
}

/// The handles of the selected card, and of the assets that it reads.
fn chains(session: &Session) -> Vec<Chain> {
    let Some(outline) = session.outline() else { return Vec::new() };
    let Some(card) = session.selection.last().and_then(|id| outline.card(id)) else { return Vec::new() };
    let mut chains = Vec::new();
    for card in std::iter::once(card).chain(card.sources().map(|index| &outline.cards[index])) {
        if matches!(card.id, CardId::Asset(_)) {
            chains.extend(chains_of_asset(&outline.source, card));
        }
    }
    chains.extend(
        handles_of_node(&outline, card).into_iter().map(|handle| Chain { handles: vec![handle], is_closed: false }),
    );

    let mut count = 0;
    chains.retain(|chain| {
        count += chain.handles.len();
        count <= MAX_HANDLES
    });
    chains
}

fn chains_of_asset(source: &Source, card: &Card) -> Vec<Chain> {
    let points = child(&card.id.path(), "points");
    let lists = || source.keys(&points).into_iter().take(MAX_HANDLES).map(|index| child(&points, index)).collect();
    let is_in_degrees =
        source.string(&child(&card.id.path(), "units")).is_some_and(|units| units.eq_ignore_ascii_case("degrees"));
    let (lists, numbers_per_point, fewest_points): (Vec<KeyPath>, usize, usize) = match card.type_name.as_str() {
        "path" => (vec![points.clone()], 4, 2),
        "lines" if !is_in_degrees => (lists(), 2, 2),
        "polygons" if !is_in_degrees => (lists(), 2, 3),
        _ => return Vec::new(),
    };
    let chain_of = |list: KeyPath| {
        let indices = source.keys(&list);
        let spare_points = indices.len().saturating_sub(fewest_points);
        let handle_of = |index: &String| {
            let path = child(&list, index);
            let numbers = source.numbers(&path).filter(|numbers| numbers.len() == numbers_per_point)?;
            Some(Handle { numbers, place: Place::InList { path, spare_points } })
        };
        Chain {
            handles: indices.iter().take(MAX_HANDLES + 1).filter_map(handle_of).collect(),
            is_closed: card.type_name == "polygons",
        }
    };
    lists.into_iter().map(chain_of).collect()
}

/// A handle for each argument that is a place, if it is written as numbers or is a param.
fn handles_of_node(outline: &Outline, card: &Card) -> Vec<Handle> {
    // A shape that is given another position, such as a turned one, does not lie at its centre.
    let is_in_world = |position: Option<&str>| position.is_none_or(|position| ["p", "p.xz"].contains(&position));
    let own_position = card.fields.iter().find(|field| field.spec.name == "position").and_then(Field::value_or_default);

    let mut handles = Vec::new();
    for field in card.formula.iter().filter(|_| card.shows_formula()).chain(card.wirable_fields()) {
        let text = field.text();
        let mut spans = Vec::from_iter(
            (field.spec.kind == ParameterKind::Point && is_in_world(own_position)).then_some(0..text.len()),
        );
        for KnownCall { call, specs } in known_calls(&outline.source, text) {
            let argument = |index: usize| call.argument(text, &specs, index).map(|argument| argument.value.clone());
            let position = specs.iter().position(|spec| spec.name == "position").and_then(argument);
            if is_in_world(position.map(|span| &text[span])) {
                spans.extend(
                    (0..specs.len()).filter(|&index| specs[index].kind == ParameterKind::Point).filter_map(argument),
                );
            }
        }
        handles.extend(spans.into_iter().filter_map(|span| handle_at(outline, field, span)));
    }
    handles
}

/// The handle for a part of a field. If that part names a param, the handle moves the param's value.
fn handle_at(outline: &Outline, field: &Field, span: Range<usize>) -> Option<Handle> {
    let (field, span) = match outline.named(&field.text()[span.clone()]) {
        Some(Card { id: CardId::Param(_), fields, .. }) => (&fields[0], 0..fields[0].text().len()),
        _ => (field, span),
    };
    let numbers = formula::vector(&field.text()[span.clone()]).filter(|numbers| (2..=3).contains(&numbers.len()))?;
    Some(Handle { numbers, place: Place::InField(Box::new(field.clone()), span) })
}
