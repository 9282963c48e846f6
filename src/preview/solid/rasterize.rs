//! Rasterizes scattered objects into a patch of rays, with edge functions and a depth buffer.
//!
//! A *pixel* here is the square of one ray, as in `camera.rs`.

use super::camera::Camera;
use super::objects::VisibleObjects;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

/// The nearest object's face at one pixel.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// One over the distance along the camera's axis. Unlike the distance, it is linear across the picture.
    pub inverse_depth: f64,
    /// The face's normal, on the side that the eye sees.
    pub normal: Vec3,
    pub albedo: Vec3,
}

/// The fragments of a rectangle of pixels, row by row.
pub struct FragmentBuffer {
    /// The first pixel, and one past the last.
    corners: [DVec2; 2],
    width: usize,
    fragments: Vec<Option<Fragment>>,
}

impl FragmentBuffer {
    /// Draws every object that reaches the rectangle with this first pixel and size.
    pub fn draw(
        objects: &VisibleObjects,
        camera: &Camera,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
    ) -> Self {
        let first = DVec2::new(left as f64, top as f64);
        let end = first + DVec2::new(width as f64, height as f64);
        let mut buffer = Self { corners: [first, end], width, fragments: vec![None; width * height] };
        let frustum = camera.frustum(first, end);

        for layer in &objects.layers {
            for object in &layer.objects {
                let offset = object.position - camera.eye;
                if !frustum.may_hold(offset, layer.radius * f64::from(object.scale)) {
                    continue;
                }
                for face in &layer.faces {
                    let [a, b, c] =
                        face.corners.map(|corner| offset + (object.rotation * corner * object.scale).as_dvec3());
                    let normal = (b - a).cross(c - a);
                    let towards_eye = (-normal * normal.dot(a).signum()).as_vec3().normalize_or(Vec3::Y);
                    // A face that reaches behind the eye is dropped, and not clipped.
                    if let [Some(a), Some(b), Some(c)] = [a, b, c].map(|corner| camera.project(corner)) {
                        buffer.draw_triangle([a, b, c], towards_eye, face.albedo);
                    }
                }
            }
        }
        buffer
    }

    /// The fragment at a pixel, counted from the rectangle's first.
    pub fn at(&self, x: usize, y: usize) -> Option<Fragment> {
        self.fragments[y * self.width + x]
    }

    /// Each corner is an x and a y in pixels, and an inverse depth.
    fn draw_triangle(&mut self, [a, b, c]: [DVec3; 3], normal: Vec3, albedo: Vec3) {
        let [first, end] = self.corners;
        // A pixel is covered if its centre is.
        let min = (a.min(b).min(c).xy().max(first) - first + 0.5).as_usizevec2();
        let max = (a.max(b).max(c).xy().min(end) - first + 0.5).as_usizevec2();
        let double_area = (b - a).xy().perp_dot((c - a).xy());

        for y in min.y..max.y {
            for x in min.x..max.x {
                let center = first + DVec2::new(x as f64, y as f64) + 0.5;
                let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - center);
                let weights = DVec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b)) / double_area;
                let inverse_depth = weights.dot(DVec3::new(a.z, b.z, c.z));
                let fragment = &mut self.fragments[y * self.width + x];
                if weights.cmpge(DVec3::ZERO).all() && inverse_depth > fragment.map_or(0.0, |drawn| drawn.inverse_depth)
                {
                    *fragment = Some(Fragment { inverse_depth, normal, albedo });
                }
            }
        }
    }
}
