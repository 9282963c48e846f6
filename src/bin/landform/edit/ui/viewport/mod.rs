//! The picture of the terrain. It can also show one node: painted on the terrain, as a map, or as a slice.
//!
//! That node is the *subject*: the selected one, unless another is pinned. [`handles`] are dragged over the terrain,
//! [`flat`] is the map and the slice, and [`legend`] says what their colours mean.

mod flat;
mod handles;
mod legend;

use crate::edit::document::{CardId, TerrainBox, formula};
use crate::edit::session::Session;
use crate::edit::work::scale::Scale;
use crate::edit::work::survey::Thumbnail;
use crate::edit::work::{Aim, Paint};
use crate::window::camera::{Camera, draw_line};
use crate::window::terrain::Observer;
use crate::window::{Shot, Style, WindowFlags, theme};
use egui::{Align2, Button, FontId, Frame, Painter, Rect, Response, Sense, Ui, UiBuilder, vec2};
use flat::FlatView;
use landform::glam::{DVec2, DVec3, Vec3Swizzles};

/// The camera first looks from the south and from above, along this direction.
const FIRST_DIRECTION: DVec3 = DVec3::new(0.0, -0.5, -1.0);
/// How far back the camera stands to frame something, as a sum of shares of its width and its height.
const DISTANCE_IN_WIDTHS: f64 = 0.82;
const DISTANCE_IN_HEIGHTS: f64 = 0.5;
/// The camera stays put until the terrain has grown or shrunk by this factor, or moved by this share of its distance.
const MAX_UNFRAMED_GROWTH: f64 = 6.0;
const MAX_UNFRAMED_SHIFT: f64 = 0.4;
/// The nearest that the camera can come to its pivot.
const MIN_DISTANCE_IN_VOXELS: f64 = 4.0;
/// The voxels are finest this share of the way from the eye to the pivot, since that is what is looked at.
const FOCUS_SHARE: f64 = 0.4;
/// The straight pieces of each side of the extent's outline.
const OUTLINE_PIECES: u32 = 96;
/// The steps in which the line of sight to each of those is tested against the ground.
const SIGHT_STEPS: u32 = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Terrain,
    Painted,
    Map,
    Slice,
}

pub struct Viewport {
    flags: WindowFlags,
    /// It is `None` until the terrain has been found.
    pub camera: Option<Camera>,
    pub rect: Rect,
    mode: Mode,
    /// The mode that the last frame really showed, since most need a subject.
    shown_mode: Mode,
    pinned: Option<String>,
    flat: FlatView,
    is_hovered: bool,
    /// The box that the terrain had when the camera was last placed for it.
    framed: Option<TerrainBox>,
}

impl Viewport {
    pub fn new(flags: WindowFlags) -> Self {
        let mode = Mode::Terrain;
        Self {
            flags,
            camera: None,
            rect: Rect::ZERO,
            mode,
            shown_mode: mode,
            pinned: None,
            flat: FlatView::default(),
            is_hovered: false,
            framed: None,
        }
    }

    pub fn is_hovered(&self) -> bool {
        self.is_hovered
    }

    fn subject<'a>(&'a self, session: &'a Session) -> Option<&'a str> {
        let selected = session.selection.last().filter(|id| matches!(id, CardId::Node(_))).map(CardId::title);
        self.pinned.as_deref().or(selected)
    }

    fn thumbnail<'a>(&self, session: &'a Session) -> Option<&'a Thumbnail> {
        session.previews.survey.as_ref()?.thumbnails.get(self.subject(session)?)
    }

    /// The subject as it would be painted. A vector that is no colour cannot be.
    fn possible_paint(&self, session: &Session) -> Option<Paint> {
        let scale = match self.thumbnail(session)?.scale {
            Scale::Sequential(range) => Scale::Sequential(legend::rounded_out(range)),
            Scale::Diverging(magnitude) => Scale::Diverging(legend::rounded_out([0.0, magnitude])[1]),
            Scale::Color => Scale::Color,
            Scale::Components(_) => return None,
        };
        self.subject(session).filter(|name| formula::is_identifier(name)).map(|name| Paint { node: name.into(), scale })
    }

    pub fn paint(&self, session: &Session) -> Option<Paint> {
        self.possible_paint(session).filter(|_| self.shown_mode == Mode::Painted)
    }

    fn shown_camera(&self) -> Option<Camera> {
        self.camera.filter(|_| matches!(self.shown_mode, Mode::Terrain | Mode::Painted))
    }

    pub fn observer(&self) -> Option<Observer> {
        let camera = self.shown_camera()?;
        Some(Observer {
            camera,
            aspect_ratio: self.rect.aspect_ratio().into(),
            focus: camera.eye.lerp(camera.pivot(), FOCUS_SHARE),
        })
    }

    pub fn shot<'a>(&self, session: &'a Session) -> Option<Shot<'a>> {
        let style = Style { is_neutral: self.shown_mode == Mode::Painted, ..Style::default() };
        Some(Shot { terrain: session.previews.terrain.as_ref()?, camera: self.shown_camera()?, style, rect: self.rect })
    }

    /// Brings the selection's handles into view, or else the whole terrain.
    pub fn frame(&mut self, session: &Session) {
        let whole = session.previews.terrain_box.unwrap_or_default();
        let terrain_box = handles::bounds(session).map_or(whole, |TerrainBox { min, max }| {
            let margin = whole.width() / 10.0;
            TerrainBox { min: min - margin, max: max + margin }
        });
        self.look_at(terrain_box);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.rect = response.rect;
        self.is_hovered = response.contains_pointer();
        painter.rect_filled(self.rect, 0, theme::BACKDROP);
        if self.camera.is_none() && session.previews.terrain.is_some() {
            self.camera = Some(self.first_camera(session.previews.terrain_box.unwrap_or_default()));
        }
        self.follow_terrain(session);
        let outline = session.outline();
        self.pinned.take_if(|name| outline.is_some_and(|outline| outline.named(name).is_none()));

        let subject = self.subject(session).map(String::from);
        self.shown_mode = match self.mode {
            _ if subject.is_none() => Mode::Terrain,
            Mode::Painted if self.possible_paint(session).is_none() => Mode::Map,
            mode => mode,
        };
        match (self.shown_mode, &subject) {
            (Mode::Map | Mode::Slice, Some(node)) => {
                self.flat.show(&response, &painter, session, node, self.shown_mode)
            }
            _ => self.show_terrain(ui, &response, &painter, session),
        }
        self.show_modes(ui, session, subject);
    }

    /// Frames the terrain again if an edit has put it somewhere else, or made it another size altogether.
    fn follow_terrain(&mut self, session: &Session) {
        let Some(current) = session.previews.terrain_box else { return };
        let framed = *self.framed.get_or_insert(current);
        let growth = framing_distance(current) / framing_distance(framed);
        let shift = current.center().distance(framed.center()) / framing_distance(framed);
        if growth.max(1.0 / growth) > MAX_UNFRAMED_GROWTH || shift > MAX_UNFRAMED_SHIFT {
            self.framed = Some(current);
            self.look_at(current);
        }
    }

    fn look_at(&mut self, subject: TerrainBox) {
        self.flat = FlatView::default();
        if let Some(camera) = &mut self.camera {
            camera.center_on(subject.center(), framing_distance(subject));
        }
    }

    fn first_camera(&self, terrain_box: TerrainBox) -> Camera {
        let target = self.flags.target.unwrap_or(terrain_box.center());
        let eye = self.flags.eye.unwrap_or(target - FIRST_DIRECTION.normalize() * framing_distance(terrain_box));
        Camera::new(eye, target, f64::MIN_POSITIVE)
    }

    fn show_terrain(&mut self, ui: &mut Ui, response: &Response, painter: &Painter, session: &mut Session) {
        let paint = self.paint(session);
        let (Some(camera), Some(terrain)) = (&mut self.camera, &session.previews.terrain) else {
            let text = if session.previews.progress().is_some() {
                "Making the terrain…"
            } else if session.previews.errors.is_empty() {
                "There is no terrain yet. Wire a node to the Terrain card."
            } else {
                "The terrain comes once the error below is mended."
            };
            painter.text(self.rect.center(), Align2::CENTER_CENTER, text, FontId::proportional(15.0), theme::WEAK_TEXT);
            return;
        };
        let view_distance = terrain.view_distance();
        camera.orbit(response, MIN_DISTANCE_IN_VOXELS * terrain.voxel()..=view_distance / 2.0);
        if let Some(reading) = session.previews.reading.as_ref().filter(|_| response.double_clicked()) {
            camera.center_on(reading.position, camera.eye.distance(reading.position));
        }
        let camera = *camera;
        Shot::paint(painter);
        draw_extent(painter, &camera, session);
        handles::show(ui, painter, &camera, session);

        let pointer = response.hover_pos().filter(|_| !response.dragged());
        if let Some(pointer) = pointer {
            let direction = camera.direction_through(pointer, self.rect);
            let node = paint.as_ref().map(|paint| paint.node.clone());
            session.previews.want_reading(Aim { eye: camera.eye, direction, max_distance: view_distance, node });
        }
        if let Some(paint) = &paint {
            legend::show(painter, &paint.node, paint.scale);
        }
        if let Some(reading) = session.previews.reading.as_ref().filter(|_| pointer.is_some()) {
            legend::show_reading(painter, reading);
        }
    }

    fn show_modes(&mut self, ui: &mut Ui, session: &Session, subject: Option<String>) {
        let mut bar = ui.new_child(UiBuilder::new().max_rect(self.rect.shrink(8.0)));
        let frame = Frame::new().fill(legend::PLATE).corner_radius(6).inner_margin(vec2(4.0, 3.0));
        frame.show(&mut bar, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let modes =
                    [(Mode::Terrain, "3D"), (Mode::Painted, "Painted"), (Mode::Map, "Map"), (Mode::Slice, "Slice")];
                for (mode, label) in modes {
                    let is_enabled = mode == Mode::Terrain
                        || (subject.is_some() && (mode != Mode::Painted || self.possible_paint(session).is_some()));
                    let button = ui.add_enabled(is_enabled, Button::selectable(self.shown_mode == mode, label));
                    if button
                        .on_disabled_hover_text("Select a node that is a number or a colour, to see it this way")
                        .clicked()
                    {
                        self.mode = mode;
                    }
                }
                let Some(subject) = subject.filter(|_| self.shown_mode != Mode::Terrain) else { return };
                ui.separator();
                let pin = ui.add(Button::selectable(self.pinned.is_some(), format!("Pin {subject}")));
                if pin.on_hover_text("Keep showing this node while others are selected").clicked() {
                    self.pinned = self.pinned.is_none().then_some(subject);
                }
                if self.shown_mode == Mode::Slice {
                    self.flat.show_depth(ui);
                }
            });
        });
    }
}

fn framing_distance(terrain_box: TerrainBox) -> f64 {
    DISTANCE_IN_WIDTHS * terrain_box.width() + DISTANCE_IN_HEIGHTS * (terrain_box.max.y - terrain_box.min.y)
}

/// Outlines the graph's extent, on the ground, wherever that can be seen.
fn draw_extent(painter: &Painter, camera: &Camera, session: &Session) {
    let (Some(extent), Some(survey)) =
        (session.previews.graph().and_then(|graph| graph.extent()), &session.previews.survey)
    else {
        return;
    };
    let sea_level = session.previews.graph().and_then(|graph| graph.sea_level()).unwrap_or(f64::MIN);
    let corners =
        [extent.min, extent.min.with_x(extent.max.x), extent.max, extent.max.with_x(extent.min.x), extent.min];
    let on_ground = |place: DVec2| DVec3::new(place.x, survey.height_at(place).max(sea_level), place.y);
    let is_hidden = |point: DVec3| {
        // The last stretch is left out, since the line itself lies on the ground.
        let mut sight_line =
            (1..SIGHT_STEPS - 1).map(|step| camera.eye.lerp(point, f64::from(step) / f64::from(SIGHT_STEPS)));
        let is_within = |place: DVec2| place.cmpge(extent.min).all() && place.cmple(extent.max).all();
        sight_line.any(|sample| is_within(sample.xz()) && sample.y < survey.height_at(sample.xz()))
    };
    for &[from, to] in corners.array_windows() {
        let line: Vec<DVec3> = (0..=OUTLINE_PIECES)
            .map(|piece| on_ground(from.lerp(to, f64::from(piece) / f64::from(OUTLINE_PIECES))))
            .collect();
        for visible in line.split(|&point| is_hidden(point)) {
            draw_line(painter, camera, visible, theme::WARNING);
        }
    }
}
