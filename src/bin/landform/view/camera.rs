//! A camera that flies.

use super::terrain::Terrain;
use egui::Key;
use landform::glam::{DVec3, DVec4};

/// The tangent of half the angle from top to bottom.
const HALF_HEIGHT: f64 = 0.52;

pub struct Camera {
    pub eye: DVec3,
    /// In radians, clockwise from north and up from the horizon.
    bearing: f64,
    elevation: f64,
    /// In metres a second.
    pub speed: f64,
}

impl Camera {
    /// Unless told, it looks north at the ground over the origin.
    pub fn over(terrain: &Terrain, eye: Option<DVec3>, target: Option<DVec3>) -> landform::Result<Self> {
        let (voxel, sky) = (terrain.voxel, (8192.0 * terrain.voxel).min(1e8));
        let ground = |at: DVec3| {
            terrain.raycast(at.with_y(sky), DVec3::NEG_Y, 2.0 * sky).map(|hit| hit.map_or(at, |hit| hit.position))
        };
        let target = target.map_or_else(|| ground(DVec3::ZERO), Ok)?;
        let back = target + DVec3::Z * 260.0 * voxel;
        let eye = eye.map_or_else(|| ground(back).map(|under| back.max(under) + DVec3::Y * 50.0 * voxel), Ok)?;
        let way = (target - eye).normalize_or(DVec3::NEG_Z);
        Ok(Self { eye, bearing: way.x.atan2(-way.z), elevation: way.y.asin(), speed: 60.0 * voxel })
    }

    /// From the middle of the view to its right edge and to its top, and straight ahead.
    pub fn axes(&self, aspect: f64) -> [DVec3; 3] {
        let ((east, north), (up, level)) = (self.bearing.sin_cos(), self.elevation.sin_cos());
        let (ahead, right) = (DVec3::new(east * level, up, -north * level), DVec3::new(north, 0.0, east));
        [right * HALF_HEIGHT * aspect, right.cross(ahead) * HALF_HEIGHT, ahead]
    }

    pub fn ray(&self, pointer: egui::Pos2, stage: egui::Rect) -> DVec3 {
        let ([right, up, ahead], place) =
            (self.axes(stage.aspect_ratio().into()), 2.0 * (pointer - stage.center()) / stage.size());
        ahead + right * f64::from(place.x) - up * f64::from(place.y)
    }

    /// Whether any of a ball may be in view. It holds the centre, as seen from the eye, and the radius.
    pub fn may_see(&self, ball: DVec4, aspect: f64) -> bool {
        let [right, up, ahead] = self.axes(aspect);
        let inward = [right, -right, up, -up].map(|side| (ahead - side / side.length_squared()).normalize());
        inward.iter().all(|normal| normal.dot(ball.truncate()) > -ball.w)
    }

    pub fn fly(&mut self, stage: &egui::Response) {
        let turn = stage.drag_delta() * 0.004;
        self.bearing += f64::from(turn.x);
        self.elevation = (self.elevation - f64::from(turn.y)).clamp(-1.57, 1.57);
        let (is_typing, is_hovered, [right, _, ahead]) =
            (stage.ctx.egui_wants_keyboard_input(), stage.hovered(), self.axes(1.0));
        let step = stage.ctx.input(|input| {
            self.speed *= f64::from(if is_hovered { input.smooth_scroll_delta.y / 200.0 } else { 0.0 }).exp();
            let along = |on: Key, back: Key| f64::from(i8::from(input.key_down(on)) - i8::from(input.key_down(back)));
            let way = ahead * along(Key::W, Key::S)
                + right.normalize() * along(Key::D, Key::A)
                + DVec3::Y * along(Key::E, Key::Q);
            way * self.speed * f64::from(input.stable_dt.min(0.25)) * if input.modifiers.shift { 5.0 } else { 1.0 }
        });
        if step != DVec3::ZERO && !is_typing {
            self.eye += step;
            stage.ctx.request_repaint();
        }
    }
}
