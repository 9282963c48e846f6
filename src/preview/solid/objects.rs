//! Gathers the scattered objects that the camera can see, and casts their shadows.
//!
//! For shadows, each object stands in as the ellipsoid within its model's box. Those are sorted into a grid as the sun
//! sees them, so a point need only test the ones in its own cell.

use super::camera::Camera;
use crate::assets::Model;
use crate::error::Result;
use crate::generator::Generator;
use crate::graph::ScatterLayer;
use crate::grid::{Aabb, indices_between};
use crate::preview::palette::smoothstep;
use crate::scatter::Object;
use glam::{DVec3, I64Vec2, IVec3, Vec3};
use rustc_hash::FxHashMap;

/// Objects are left out beyond the distance at which their model's radius spans this many rays.
const MIN_RAYS_ACROSS: f64 = 2.0;
/// A layer is drawn out to at most this many of its spacings from the middle of the view.
const MAX_REACH_IN_SPACINGS: f64 = 600.0;
/// A layer whose models reach more than this many spacings is thinned, since drawing so many overlaps is slow.
const MAX_RADIUS_IN_SPACINGS: f64 = 8.0;
/// A layer's box is cut into this many columns along x and z, so that those out of view can be skipped.
const COLUMNS_PER_SIDE: i32 = 12;
/// The most triangles of one layer that are drawn. The nearest objects get them.
const MAX_TRIANGLES: usize = 1 << 26;
/// An object that is out of view by at most this many of its radii is kept, since its shadow may fall in view.
const SHADOW_REACH_IN_RADII: f64 = 4.0;
/// A shadow's ellipsoid is this share of its model's box, since models are far from filling theirs.
const SHADOW_SHARE: f32 = 0.85;

/// A triangle of a model, with one albedo in linear light.
pub struct Face {
    pub corners: [Vec3; 3],
    pub albedo: Vec3,
}

/// One layer's model, and its objects that may be in view.
pub struct VisibleLayer {
    pub faces: Vec<Face>,
    /// The distance from the model's origin to its farthest corner.
    pub radius: f64,
    pub objects: Vec<Object>,
    shadows: ShadowGrid,
}

#[derive(Default)]
pub struct VisibleObjects {
    pub layers: Vec<VisibleLayer>,
}

impl VisibleObjects {
    pub fn gather(generator: &Generator, camera: &Camera, to_sun: DVec3) -> Result<Self> {
        let mut layers = Vec::new();
        for layer in generator.graph().scatter() {
            let faces = faces_of(&layer.model);
            let corners = || faces.iter().flat_map(|face| face.corners);
            let radius = f64::from(corners().map(Vec3::length).fold(0.0, f32::max));
            let model_box = [corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max)];

            let [_, max_scale] = layer.scale;
            let max_radius = radius * max_scale;
            let mut objects = objects_in_view(generator, camera, layer, max_radius)?;

            // Thin a crowded layer, and spend the triangles on the nearest objects.
            let crowding = (max_radius / (MAX_RADIUS_IN_SPACINGS * layer.spacing)).powi(2).ceil().max(1.0) as u64;
            objects.retain(|object| object.id.is_multiple_of(crowding));
            objects.sort_by_cached_key(|object| object.position.distance(camera.eye).to_bits());
            objects.truncate(MAX_TRIANGLES / faces.len());

            let shadows = ShadowGrid::new(&objects, model_box, max_radius, to_sun);
            layers.push(VisibleLayer { faces, radius, objects, shadows });
        }
        Ok(Self { layers })
    }

    /// The fraction of the sun's light that gets past all objects to a point.
    pub fn sun_visibility(&self, point: DVec3) -> f32 {
        self.layers.iter().map(|layer| layer.shadows.sun_visibility(&layer.objects, point)).product()
    }
}

/// A layer's objects that may be in view, and are near enough to make out. None reaches more than `max_radius` metres.
fn objects_in_view(
    generator: &Generator,
    camera: &Camera,
    layer: &ScatterLayer,
    max_radius: f64,
) -> Result<Vec<Object>> {
    let cube_around = |center: DVec3, half_side: f64| Aabb::from_corners(center, center).expanded(half_side);
    let max_distance = camera.distance_for_pixel_size(max_radius / MIN_RAYS_ACROSS).min(camera.far);
    let near_eye = cube_around(camera.eye, max_distance);
    let near_target = cube_around(camera.target, MAX_REACH_IN_SPACINGS * layer.spacing);
    let aabb = camera.clip_box.intersection(near_eye).intersection(near_target);

    let may_show = |object: &Object| camera.may_see(object.position, SHADOW_REACH_IN_RADII * max_radius);
    let mut objects = Vec::new();
    for column in columns_of(aabb) {
        if camera.may_see(column.center(), column.size().length() / 2.0 + max_radius) {
            for patch in generator.scatter_within(column, &[&layer.name]) {
                objects.extend(patch?.objects.into_iter().filter(may_show));
            }
        }
    }
    Ok(objects)
}

/// A model's triangles. Each has its first corner's colour times its material's, and textures are left out.
fn faces_of(model: &Model) -> Vec<Face> {
    let mut faces = Vec::new();
    for part in &model.parts {
        let mut tint = Vec3::ONE;
        if let Some(material) = part.material {
            let factor = &model.materials[material]["pbrMetallicRoughness"]["baseColorFactor"];
            tint = [0, 1, 2].map(|channel| factor[channel].as_f64().unwrap_or(1.0) as f32).into();
        }
        for triangle in part.indices.as_chunks::<3>().0 {
            let color = part.colors.get(triangle[0] as usize).map_or(Vec3::ONE, |color| Vec3::from_slice(color));
            faces.push(Face {
                corners: triangle.map(|index| part.positions[index as usize].into()),
                albedo: tint * color,
            });
        }
    }
    faces
}

/// Cuts a box into columns. Those of an empty box are empty too.
fn columns_of(aabb: Aabb) -> impl Iterator<Item = Aabb> {
    let counts = IVec3::new(COLUMNS_PER_SIDE, 1, COLUMNS_PER_SIDE);
    let corner_at = move |index: IVec3| aabb.min + aabb.size() * index.as_dvec3() / counts.as_dvec3();
    indices_between([IVec3::ZERO, counts]).map(move |index| Aabb { min: corner_at(index), max: corner_at(index + 1) })
}

/// One layer's shadows, sorted into square cells on a plane that faces the sun.
struct ShadowGrid {
    to_sun: DVec3,
    /// Two directions across the sun's rays, in cells per metre.
    axes: [DVec3; 2],
    /// The centre and the half-axes of the ellipsoid, in the model's own space.
    center: Vec3,
    radii: Vec3,
    /// The indices of the objects whose shadows may fall in each cell.
    cells: FxHashMap<I64Vec2, Vec<u32>>,
}

impl ShadowGrid {
    fn new(objects: &[Object], [min, max]: [Vec3; 2], cell_size: f64, to_sun: DVec3) -> Self {
        let axes = <[DVec3; 2]>::from(to_sun.any_orthonormal_pair()).map(|axis| axis / cell_size);
        let radii = (SHADOW_SHARE * (max - min) / 2.0).max(Vec3::splat(f32::EPSILON));
        let mut grid = Self { to_sun, axes, center: min.midpoint(max), radii, cells: FxHashMap::default() };
        for (index, object) in (0..).zip(objects) {
            let center = object.position + (object.rotation * grid.center * object.scale).as_dvec3();
            let reach = f64::from(radii.max_element() * object.scale) * cell_size * (axes[0] + axes[1]);
            let [first, last] = [center - reach, center + reach].map(|corner| grid.cell_of(corner));
            for row in first.y..=last.y {
                for column in first.x..=last.x {
                    grid.cells.entry(I64Vec2::new(column, row)).or_default().push(index);
                }
            }
        }
        grid
    }

    fn cell_of(&self, point: DVec3) -> I64Vec2 {
        self.axes.map(|axis| point.dot(axis).floor() as i64).into()
    }

    fn sun_visibility(&self, objects: &[Object], point: DVec3) -> f32 {
        let mut visibility = 1.0;
        for &index in self.cells.get(&self.cell_of(point)).into_iter().flatten() {
            // In this space the ellipsoid is the unit ball.
            let object = &objects[index as usize];
            let unrotate = object.rotation.inverse();
            let start = (unrotate * (point - object.position).as_vec3() / object.scale - self.center) / self.radii;
            let direction = (unrotate * self.to_sun.as_vec3() / self.radii).normalize();
            let to_nearest = -start.dot(direction);
            // An object's own faces are shaded by their normals alone.
            if to_nearest > 0.7 {
                visibility *= smoothstep(0.6, 1.0, (start + direction * to_nearest).length());
            }
        }
        visibility
    }
}
