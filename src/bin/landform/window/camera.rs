//! A perspective camera, which either flies freely or orbits a *pivot* that lies straight ahead of it.
//!
//! +y is up and north is -z. Its speed follows the size of the voxels or the distance to the pivot, so that it suits
//! terrain of any scale.

use super::ZOOM_SCROLL_POINTS;
use egui::{Key, PointerButton};
use landform::glam::DVec3;
use std::ops::RangeInclusive;

/// The tangent of half the vertical field of view, which is about 55 degrees.
const TAN_HALF_FOV: f64 = 0.52;
/// How far the camera can tilt up or down, in radians: just short of a right angle.
const MAX_ELEVATION: f64 = 1.57;

/// How far a chunk's vertices can lie outside it, as a share of its side.
const CHUNK_MARGIN: f64 = 1.0 / 16.0;

const START_SPEED_IN_VOXELS: f64 = 60.0;

/// How far a drag of one of egui's points turns the camera.
const RADIANS_PER_POINT: f32 = 0.004;
/// Scrolling by this many points multiplies the speed by e.
const SPEED_SCROLL_POINTS: f32 = 200.0;
/// The speed of an orbiting camera that flies, in distances to its pivot a second.
const ORBIT_SPEED: f64 = 0.6;
/// How many times faster the camera flies while Shift is held.
const SHIFT_BOOST: f64 = 5.0;
/// The longest time for which one frame moves the camera, so that a stall does not fling it away.
const MAX_FRAME_SECONDS: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// The angle clockwise from north, in radians.
    bearing: f64,
    /// The angle up from the horizon, in radians.
    elevation: f64,
    /// The flying speed, in metres a second.
    pub speed: f64,
    /// The metres from the eye to the pivot.
    pub distance: f64,
}

/// The camera's axes, scaled so that `forward + x * right + y * up` covers the view for x and y from -1 to 1.
pub struct ViewAxes {
    pub right: DVec3,
    pub up: DVec3,
    /// The unit vector through the middle of the view.
    pub forward: DVec3,
}

/// The four sides of the view's pyramid. It has no near or far plane.
pub struct Frustum {
    /// The unit normals of the sides, which all pass through the eye.
    inward_normals: [DVec3; 4],
}

impl Camera {
    /// A camera at `eye` that looks at `target`, in a terrain whose finest voxels measure `voxel` metres.
    pub fn new(eye: DVec3, target: DVec3, voxel: f64) -> Self {
        let forward = (target - eye).normalize_or(DVec3::NEG_Z);
        Self {
            eye,
            bearing: forward.x.atan2(-forward.z),
            elevation: forward.y.asin(),
            speed: START_SPEED_IN_VOXELS * voxel,
            distance: eye.distance(target).max(voxel),
        }
    }

    /// The axes for a view whose width is `aspect_ratio` times its height.
    pub fn axes(&self, aspect_ratio: f64) -> ViewAxes {
        let (east, north) = self.bearing.sin_cos();
        let (vertical, horizontal) = self.elevation.sin_cos();
        let forward = DVec3::new(east * horizontal, vertical, -north * horizontal);
        let right = DVec3::new(north, 0.0, east);
        let up = right.cross(forward);
        ViewAxes { right: right * TAN_HALF_FOV * aspect_ratio, up: up * TAN_HALF_FOV, forward }
    }

    pub fn pivot(&self) -> DVec3 {
        self.eye + self.axes(1.0).forward * self.distance
    }

    /// Moves so as to look at a point from some distance, in the same direction as before.
    pub fn center_on(&mut self, pivot: DVec3, distance: f64) {
        self.distance = distance;
        self.eye = pivot - self.axes(1.0).forward * distance;
    }

    /// The direction from the eye through a point of the viewport. It is not normalised.
    pub fn direction_through(&self, point: egui::Pos2, viewport: egui::Rect) -> DVec3 {
        let axes = self.axes(viewport.aspect_ratio().into());
        // The offset is from -1 to 1 on each axis, and egui's y points down.
        let offset = 2.0 * (point - viewport.center()) / viewport.size();
        axes.forward + axes.right * f64::from(offset.x) - axes.up * f64::from(offset.y)
    }

    /// Where in the viewport a point shows, unless it is behind the eye.
    pub fn project(&self, point: DVec3, viewport: egui::Rect) -> Option<egui::Pos2> {
        let axes = self.axes(viewport.aspect_ratio().into());
        let from_eye = point - self.eye;
        let depth = from_eye.dot(axes.forward);
        let along = |axis: DVec3| (from_eye.dot(axis) / axis.length_squared() / depth) as f32;
        (depth > 0.0)
            .then(|| viewport.center() + egui::vec2(along(axes.right), -along(axes.up)) * viewport.size() / 2.0)
    }

    /// Applies one frame's input: dragging turns the camera, and scrolling sets its speed.
    pub fn fly(&mut self, viewport: &egui::Response) {
        self.turn(viewport.drag_delta());
        self.speed *= f64::from(scroll_over(viewport) / SPEED_SCROLL_POINTS).exp();
        self.move_by_keys(&viewport.ctx);
    }

    /// Applies one frame's input: dragging orbits, pans or turns, by its button, and scrolling zooms within a range.
    pub fn orbit(&mut self, viewport: &egui::Response, distances: RangeInclusive<f64>) {
        let drag = viewport.drag_delta();
        let pivot = self.pivot();
        let is_shift_down = viewport.ctx.input(|input| input.modifiers.shift);
        if viewport.dragged_by(PointerButton::Secondary) {
            self.turn(drag);
        } else if viewport.dragged_by(PointerButton::Middle) || (viewport.dragged() && is_shift_down) {
            // The ground at the pivot's height follows the pointer.
            let metres_per_point = 2.0 * TAN_HALF_FOV * self.distance / f64::from(viewport.rect.height());
            let (east, north) = self.bearing.sin_cos();
            let foreshortening = self.elevation.sin().abs().max(0.3);
            let ahead = DVec3::new(east, 0.0, -north) * f64::from(drag.y) / foreshortening;
            let left = DVec3::new(-north, 0.0, -east) * f64::from(drag.x);
            self.eye += (ahead + left) * metres_per_point;
        } else if viewport.dragged() {
            self.turn(drag);
            self.center_on(pivot, self.distance);
        }

        let scroll = scroll_over(viewport);
        if scroll != 0.0 {
            let distance = self.distance / f64::from(scroll / ZOOM_SCROLL_POINTS).exp();
            self.center_on(self.pivot(), distance.min(*distances.end()).max(*distances.start()));
        }
        if viewport.contains_pointer() {
            self.speed = ORBIT_SPEED * self.distance;
            self.move_by_keys(&viewport.ctx);
        }
    }

    fn turn(&mut self, drag: egui::Vec2) {
        let rotation = drag * RADIANS_PER_POINT;
        self.bearing += f64::from(rotation.x);
        self.elevation = (self.elevation - f64::from(rotation.y)).clamp(-MAX_ELEVATION, MAX_ELEVATION);
    }

    /// W, A, S, D, Q and E fly, unless they are part of a shortcut or are being typed.
    fn move_by_keys(&mut self, context: &egui::Context) {
        let is_typing = context.text_edit_focused() || context.input(|input| input.modifiers.command);
        let movement = context.input(|input| self.movement(input));
        if movement != DVec3::ZERO && !is_typing {
            self.eye += movement;
            // The flight must go on for as long as a key is held, with or without new events.
            context.request_repaint();
        }
    }

    /// How far the keys that are held move the camera in this frame, in metres.
    fn movement(&self, input: &egui::InputState) -> DVec3 {
        let key_axis = |plus, minus| f64::from(i8::from(input.key_down(plus)) - i8::from(input.key_down(minus)));
        let axes = self.axes(1.0);
        let direction = axes.forward * key_axis(Key::W, Key::S)
            + axes.right.normalize() * key_axis(Key::D, Key::A)
            + DVec3::Y * key_axis(Key::E, Key::Q);
        let seconds = f64::from(input.stable_dt.min(MAX_FRAME_SECONDS));
        let boost = if input.modifiers.shift { SHIFT_BOOST } else { 1.0 };
        direction * self.speed * seconds * boost
    }
}

/// How far the wheel has turned in this frame, in points, if the pointer is over the viewport.
fn scroll_over(viewport: &egui::Response) -> f32 {
    if viewport.contains_pointer() { viewport.ctx.input(|input| input.smooth_scroll_delta.y) } else { 0.0 }
}

impl ViewAxes {
    pub fn frustum(&self) -> Frustum {
        // `forward + to_edge` lies in a side, and this normal's dot product with it is 1 - 1.
        let inward_normal = |to_edge: DVec3| (self.forward - to_edge / to_edge.length_squared()).normalize();
        Frustum { inward_normals: [self.right, -self.right, self.up, -self.up].map(inward_normal) }
    }
}

impl Frustum {
    /// Whether any part of a chunk may be in view. Its least corner is relative to the eye.
    pub fn may_contain_chunk(&self, corner: DVec3, side: f64) -> bool {
        let center = corner + side / 2.0;
        let half_side = (0.5 + CHUNK_MARGIN) * side;
        self.inward_normals.iter().all(|normal| normal.dot(center) > -half_side * normal.abs().element_sum())
    }
}

/// Draws the parts of a line through the world that lie in front of the eye. They go over the terrain.
pub fn draw_line(painter: &egui::Painter, camera: &Camera, line: &[DVec3], color: egui::Color32) {
    // A wider dark line lies underneath, so that it shows on any ground.
    const SHADOW: egui::Stroke = egui::Stroke { width: 3.5, color: egui::Color32::from_black_alpha(110) };
    const WIDTH: f32 = 1.5;

    let projected: Vec<_> = line.iter().map(|&point| camera.project(point, painter.clip_rect())).collect();
    for visible in projected.split(Option::is_none) {
        for stroke in [SHADOW, egui::Stroke::new(WIDTH, color)] {
            painter.line(visible.iter().flatten().copied().collect(), stroke);
        }
    }
}
