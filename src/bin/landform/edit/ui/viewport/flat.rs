//! A node as a map or as a slice, which can be panned and zoomed without end.
//!
//! The last picture is drawn where it lies in the world, so it follows the pointer at once while the next is sampled.

use super::{Mode, legend};
use crate::edit::session::Session;
use crate::edit::work::plane::{PixelGrid, PlaneView, Projection};
use crate::window::{WHOLE_TEXTURE, ZOOM_SCROLL_POINTS, theme};
use egui::{Color32, DragValue, Painter, Pos2, Rect, Response, Stroke, StrokeKind, Ui, Vec2};
use landform::glam::{DVec2, Vec3Swizzles};

/// The most samples in a picture.
const MAX_PIXELS: f32 = 200_000.0;
/// The room that the terrain first has around it, as a factor of its size.
const FIRST_MARGIN: f64 = 1.15;
const METRES_PER_POINT: [f64; 2] = [1e-3, 1e4];

#[derive(Default)]
pub struct FlatView {
    map: Option<Pane>,
    slice: Option<Pane>,
    /// Where the slice lies.
    z: f64,
}

/// The part of a plane that is in view. Its axes are those of a [`PixelGrid`].
#[derive(Clone, Copy)]
struct Pane {
    center: DVec2,
    metres_per_point: f64,
}

impl Pane {
    fn to_plane(self, point: Pos2, rect: Rect) -> DVec2 {
        let offset = point - rect.center();
        self.center + DVec2::new(offset.x.into(), offset.y.into()) * self.metres_per_point
    }

    fn to_screen(self, place: DVec2, rect: Rect) -> Pos2 {
        rect.center() + Vec2::from(((place - self.center) / self.metres_per_point).as_vec2().to_array())
    }

    fn rect_to_screen(self, [min, max]: [DVec2; 2], rect: Rect) -> Rect {
        Rect::from_min_max(self.to_screen(min, rect), self.to_screen(max, rect))
    }

    fn pan_and_zoom(&mut self, response: &Response) {
        let rect = response.rect;
        self.center = self.to_plane(rect.center() - response.drag_delta(), rect);
        let scroll = response.ctx.input(|input| input.smooth_scroll_delta.y);
        if let Some(pointer) = response.hover_pos().filter(|_| scroll != 0.0) {
            let anchor = self.to_plane(pointer, rect);
            let scale = self.metres_per_point / f64::from(scroll / ZOOM_SCROLL_POINTS).exp();
            self.metres_per_point = scale.clamp(METRES_PER_POINT[0], METRES_PER_POINT[1]);
            self.center += anchor - self.to_plane(pointer, rect);
        }
    }
}

impl FlatView {
    pub fn show(&mut self, response: &Response, painter: &Painter, session: &mut Session, node: &str, mode: Mode) {
        let rect = response.rect;
        let terrain_box = session.previews.terrain_box.unwrap_or_default();
        let fitting =
            |center, metres: f64| Pane { center, metres_per_point: FIRST_MARGIN * metres / f64::from(rect.height()) };
        let pane = if mode == Mode::Slice {
            self.slice.get_or_insert_with(|| {
                self.z = terrain_box.center().z.round();
                fitting(terrain_box.center().xy() * DVec2::new(1.0, -1.0), terrain_box.max.y - terrain_box.min.y)
            })
        } else {
            self.map.get_or_insert_with(|| fitting(terrain_box.center().xz(), terrain_box.max.z - terrain_box.min.z))
        };
        pane.pan_and_zoom(response);
        let pane = *pane;

        let projection = if mode == Mode::Slice { Projection::Slice { z: self.z } } else { Projection::Map };
        let points_per_pixel = (rect.area() / MAX_PIXELS).sqrt().max(1.0);
        let size = <[f32; 2]>::from(rect.size() / points_per_pixel).map(|side| side.ceil().max(1.0) as usize);
        let grid = PixelGrid {
            projection,
            center: pane.center,
            metres_per_pixel: pane.metres_per_point * f64::from(points_per_pixel),
            size,
        };
        session.previews.want_plane(PlaneView { node: node.into(), grid });

        let is_current = |view: &PlaneView| view.node == node && view.grid.is_slice() == grid.is_slice();
        let Some(plane) = session.previews.plane.as_ref().filter(|plane| is_current(&plane.view)) else { return };
        let picture = pane.rect_to_screen(plane.view.grid.corners(), rect);
        painter.image(plane.texture.id(), picture, WHOLE_TEXTURE, Color32::WHITE);
        if let Some(extent) = session.previews.graph().and_then(|graph| graph.extent()).filter(|_| mode == Mode::Map) {
            painter.rect_stroke(
                pane.rect_to_screen([extent.min, extent.max], rect),
                0,
                Stroke::new(1.5, theme::WARNING),
                StrokeKind::Middle,
            );
        }
        if let Some(profile) = plane.profile() {
            painter.line(profile.map(|place| pane.to_screen(place, rect)).collect(), Stroke::new(2.0, Color32::WHITE));
        }
        legend::show(painter, node, plane.scale);
        if let Some(reading) = response.hover_pos().and_then(|pointer| plane.reading_at(pane.to_plane(pointer, rect))) {
            legend::show_reading(painter, &reading);
        }
    }

    /// The control that moves the slice north and south.
    pub fn show_depth(&mut self, ui: &mut Ui) {
        let speed = self.slice.map_or(1.0, |pane| pane.metres_per_point);
        ui.add(DragValue::new(&mut self.z).speed(speed).range(-1e9..=1e9).prefix("z = ").suffix(" m"))
            .accessible_name("Slice at z");
    }
}
