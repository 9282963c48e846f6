//! The pinhole camera of the 3d view, and where it stands by default.
//!
//! A *pixel* here is the square of one ray, so with supersampling it is smaller than a pixel of the picture.

use crate::error::{Result, require};
use crate::grid::{Aabb, MAX_COORDINATE};
use crate::preview::context::PanelContext;
use crate::preview::survey::{Surface, Surveyor};
use glam::{BVec3, DVec2, DVec3};
use std::ops::Range;

/// The vertical field of view, in degrees.
const DEFAULT_FIELD_OF_VIEW: f64 = 40.0;
/// How far one can see past the middle of endless land, in scene radii.
const VISIBILITY_OVER_LAND: f64 = 5.0;
/// How far one can see past the middle of a closed shape, in scene radii.
const VISIBILITY_PAST_SHAPE: f64 = 12.0;
/// How far the default eye stays above the ground and the sea, in scene radii.
const EYE_CLEARANCE: f64 = 0.05;
/// How far the default eye is raised at a time to clear the ground, in scene radii.
const EYE_LIFT: f64 = 0.03;
const MAX_EYE_LIFTS: usize = 40;
/// Pixels stop shrinking at this fraction of the far distance from the eye.
const MIN_PIXEL_DISTANCE: f64 = 1.0 / 256.0;

pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    /// The unit vector from the eye to the target.
    pub forward: DVec3,
    /// The width and the height of the picture, in pixels.
    size: DVec2,
    /// The offset from the eye to the top left corner of the image plane, which is one unit ahead.
    top_left: DVec3,
    /// The offset on the image plane from a pixel to the one on its right.
    pixel_right: DVec3,
    /// The offset on the image plane from a pixel to the one below it.
    pixel_down: DVec3,
    /// Half the diagonal of the framed box, in metres. Lengths are scaled by it, so that all sizes look alike.
    pub scene_radius: f64,
    /// The distance at which rays end, in metres.
    pub far: f64,
    /// The distance at which the haze starts, in metres. Only the air within the scene is hazy.
    pub haze_start: f64,
    /// The box outside which nothing is drawn: the cutaway, or else the whole world.
    pub clip_box: Aabb,
}

/// Four planes through the eye.
pub struct Frustum {
    inward_normals: [DVec3; 4],
}

impl Frustum {
    /// Whether any of a ball may be inside. Its centre is relative to the eye.
    #[inline]
    pub fn may_hold(&self, center: DVec3, radius: f64) -> bool {
        self.inward_normals.iter().all(|normal| normal.dot(center) > -radius)
    }
}

/// The unit vector at a compass bearing and an elevation above the horizon, both in degrees. North is -z.
pub fn compass_direction(bearing: f64, elevation: f64) -> DVec3 {
    let (east, north) = bearing.to_radians().sin_cos();
    let (up, horizontal) = elevation.to_radians().sin_cos();
    DVec3::new(east * horizontal, up, -north * horizontal)
}

impl Camera {
    /// A camera that frames a surface, as far as the settings leave that open.
    pub fn framing(
        context: &PanelContext,
        surveyor: &Surveyor,
        surface: Surface,
        cutaway: Option<Aabb>,
        supersampling: usize,
    ) -> Result<Self> {
        let preview = context.preview;
        let width = (context.size.width * supersampling) as f64;
        let height = (context.size.height * supersampling) as f64;
        let tan_half_fov = (preview.field_of_view.unwrap_or(DEFAULT_FIELD_OF_VIEW) / 2.0).to_radians().tan();
        let scene_radius = surface.aabb.size().length() / 2.0;
        let target = preview.target.unwrap_or(surface.aabb.center());

        // Place the eye.
        let aspect_ratio = width / height;
        let mut default_eye = if surface.is_endless {
            eye_over_land(surveyor, target, scene_radius)?
        } else if context.land_extent(surveyor.density).is_some() {
            eye_before_box(target, surface.aabb, tan_half_fov, aspect_ratio)
        } else {
            // A planet leaves the corners of its box empty.
            let is_planet = context.graph().sea_radius().is_some() && cutaway.is_none();
            let radius = if is_planet { surface.aabb.size().max_element() / 2.0 } else { scene_radius };
            eye_before_shape(target, radius, tan_half_fov * aspect_ratio.min(1.0))
        };
        if let Some(sea_level) = context.sea_level() {
            default_eye.y = default_eye.y.max(sea_level + EYE_CLEARANCE * scene_radius);
        }
        let eye = preview.eye.unwrap_or(default_eye);
        require!(eye.distance(target) > 0.0, "the eye and the target must differ");

        // Set up the image plane.
        let forward = (target - eye).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let down = forward.cross(right);
        let pixel_right = right * 2.0 * tan_half_fov / height;
        let pixel_down = down * 2.0 * tan_half_fov / height;
        let top_left = forward - (pixel_right * width + pixel_down * height) / 2.0;

        // Limit the rays.
        let to_middle = eye.distance(surface.aabb.center()).max(eye.distance(target));
        let far = if surface.is_endless {
            // An eye that stands well back sees more land than was surveyed, and must see as far into it.
            to_middle + VISIBILITY_OVER_LAND * scene_radius.max(eye.distance(target) / 2.0)
        } else {
            to_middle + VISIBILITY_PAST_SHAPE * scene_radius
        };
        let to_bounding_sphere = (eye.distance(surface.aabb.center()) - scene_radius).max(0.0);
        let haze_start = if surface.is_endless { 0.0 } else { to_bounding_sphere };
        let world = Aabb::from_corners(DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE));
        let clip_box = cutaway.unwrap_or(world);

        let size = DVec2::new(width, height);
        Ok(Self {
            eye,
            target,
            forward,
            size,
            top_left,
            pixel_right,
            pixel_down,
            scene_radius,
            far,
            haze_start,
            clip_box,
        })
    }

    /// The unit vector from the eye through the centre of a pixel.
    pub fn ray_direction(&self, x: usize, y: usize) -> DVec3 {
        (self.top_left + self.pixel_right * (x as f64 + 0.5) + self.pixel_down * (y as f64 + 0.5)).normalize()
    }

    /// The metres that a pixel spans at a distance. Steps are measured in pixels, so it never falls to 0 at the eye.
    pub fn pixel_size(&self, distance: f64) -> f64 {
        self.pixel_right.length() * distance.max(self.far * MIN_PIXEL_DISTANCE)
    }

    /// The distance at which a pixel spans so many metres.
    pub fn distance_for_pixel_size(&self, metres: f64) -> f64 {
        metres / self.pixel_right.length()
    }

    /// The x and y in pixels of an offset from the eye, and one over its depth. It is `None` behind the eye.
    pub fn project(&self, offset: DVec3) -> Option<DVec3> {
        let depth = offset.dot(self.forward);
        let on_plane = offset / depth - self.top_left;
        let [x, y] = [self.pixel_right, self.pixel_down].map(|step| on_plane.dot(step) / step.length_squared());
        (depth > 0.0).then_some(DVec3::new(x, y, 1.0 / depth))
    }

    /// The part of space that a rectangle of pixels sees.
    pub fn frustum(&self, first: DVec2, end: DVec2) -> Frustum {
        let through = |x: f64, y: f64| self.top_left + self.pixel_right * x + self.pixel_down * y;
        let edges =
            [through(first.x, first.y), through(end.x, first.y), through(end.x, end.y), through(first.x, end.y)];
        Frustum { inward_normals: std::array::from_fn(|side| edges[side].cross(edges[(side + 1) % 4]).normalize()) }
    }

    /// Whether any of a ball may be in the picture.
    pub fn may_see(&self, center: DVec3, radius: f64) -> bool {
        self.frustum(DVec2::ZERO, self.size).may_hold(center - self.eye, radius)
    }

    /// The distances at which a ray is inside the clip box and short of the far distance, by the slab method.
    pub fn clip(&self, origin: DVec3, direction: DVec3) -> Range<f64> {
        let to_min_faces = (self.clip_box.min - origin) / direction;
        let to_max_faces = (self.clip_box.max - origin) / direction;
        let entry = to_min_faces.min(to_max_faces).max_element();
        let exit = to_min_faces.max(to_max_faces).min_element();
        entry.max(0.0)..exit.min(self.far)
    }
}

/// An eye low in the south-south-east, which sees land out to its horizon. It is raised until it clears the ground.
fn eye_over_land(surveyor: &Surveyor, target: DVec3, scene_radius: f64) -> Result<DVec3> {
    let mut eye = target + compass_direction(155.0, 15.0) * 1.15 * scene_radius;
    for _ in 0..MAX_EYE_LIFTS {
        let below_eye = eye - DVec3::Y * EYE_CLEARANCE * scene_radius;
        let is_too_low = surveyor.densities(&[below_eye, eye])?.iter().any(|&density| density < 0.0);
        if !is_too_low {
            break;
        }
        eye.y += EYE_LIFT * scene_radius;
    }
    Ok(eye)
}

/// An eye in the south-east, just far enough away to see the whole of the scene's bounding sphere.
///
/// `tan_half_fov` is for the narrower of the picture's two axes.
fn eye_before_shape(target: DVec3, scene_radius: f64, tan_half_fov: f64) -> DVec3 {
    let distance_in_radii = 1.02 / tan_half_fov.atan().sin();
    target + direction_to_eye() * scene_radius * distance_in_radii
}

/// An eye in the south-east, just far enough away to see all of a box. An extent is flat, and would look tiny if its
/// bounding sphere were framed.
fn eye_before_box(target: DVec3, aabb: Aabb, tan_half_fov: f64, aspect_ratio: f64) -> DVec3 {
    let back = direction_to_eye();
    let right = DVec3::Y.cross(back).normalize();
    let up = back.cross(right);
    let mut distance: f64 = 0.0;
    for corner in 0..8 {
        let is_at_max = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let offset = DVec3::select(is_at_max, aabb.max, aabb.min) - target;
        let half_height = offset.dot(up).abs().max(offset.dot(right).abs() / aspect_ratio);
        distance = distance.max(offset.dot(back) + half_height / tan_half_fov);
    }
    target + back * distance
}

/// The direction from a closed shape or a box to the default eye.
fn direction_to_eye() -> DVec3 {
    compass_direction(145.0, 27.0)
}
