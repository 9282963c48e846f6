//! Lowers `[surface]` to the steps that are evaluated at each finished vertex.
//!
//! Colours and layers are clamped, scaled and rounded to bytes here, as ordinary steps. So every back end gets the same
//! bytes by construction, and only has to pack them.

use super::lowerer::Lowerer;
use super::scope::Scope;
use super::{Failure, to_material};
use crate::constants::{COLOR_ROOT, FIRST_LAYER_ROOT, MATERIAL_ROOT, UNEDITED_MARK, WATER_DEPTH_ROOT};
use crate::graph::definition::Global;
use crate::graph::value::Scalar;
use crate::program::{Axes, Function, StepId};

/// Weights whose sum is below this count as all 0. Dividing 255 by it still gives a finite f32.
const MIN_TOTAL_WEIGHT: f64 = 1e-30;
/// Water that is no deeper than this, in metres, counts as none. Off its lakes, `lakes` gives the ground's own height.
const MIN_WATER_DEPTH: f64 = 0.01;

#[derive(Clone, Default)]
pub struct SurfaceSteps {
    /// The bytes of `surface.color`.
    pub color: Option<[StepId; 3]>,
    pub material: Option<StepId>,
    /// From `water` or `water_radius`, or else from a param named `sea_level`.
    pub water: Option<Water>,
    /// All that a vertex needs, in the order that `constants.rs` gives. There are none if vertices need nothing.
    pub vertex_roots: Vec<StepId>,
    /// The `material` node plus [`UNEDITED_MARK`], if there are vertex roots.
    pub marked_material: Option<StepId>,
}

#[derive(Clone, Copy)]
pub struct Water {
    pub shape: WaterShape,
    /// The height of the water's surface, or the radius of its sphere.
    pub level: StepId,
    /// A density whose surface is the water's. It is negative under water.
    pub density: StepId,
    /// For a point on the water's surface, a value that is positive if the ground leaves room for water there.
    pub clearance: StepId,
    /// For a point on the ground, the metres of water above it. It is 0 or less on dry land.
    pub depth: StepId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WaterShape {
    /// One height everywhere, as a sea has.
    Plane,
    /// A height that varies with x and z, as lakes have.
    Varying,
    /// A sphere about the origin.
    Sphere,
}

impl<'a> Lowerer<'a> {
    /// `density` and `material` are the graph's outputs.
    pub(super) fn lower_surface(
        &mut self,
        scope: &Scope<'a>,
        density: Option<Scalar<'a>>,
        material: Option<Scalar<'a>>,
    ) -> Result<SurfaceSteps, Failure> {
        let keys = &self.definition.surface;
        let mut steps = SurfaceSteps::default();
        if let Some(key) = self.lower_optional_key(&keys.color, scope)? {
            let color = key.vector(3)?;
            steps.color = Some([0, 1, 2].map(|channel| to_byte(color[channel] * 255.0).id));
        }
        if let Some(key) = self.lower_optional_key(&keys.material, scope)? {
            steps.material = Some(to_material(key.float()?).id);
        }
        let mut weights = Vec::new();
        for key in &keys.layers {
            weights.push(self.lower_key(key, scope)?.float()?);
        }
        steps.water = self.lower_water(scope, density)?;

        if keys.all().next().is_none() && !self.definition.materials.palette.has_chosen_colors() {
            return Ok(steps);
        }
        let zero = self.recorder.number(0.0);
        let absent = self.recorder.number(-1.0).id;
        let mut roots = vec![zero.id; WATER_DEPTH_ROOT + 1];
        roots[COLOR_ROOT..][..3].copy_from_slice(&steps.color.unwrap_or([absent; 3]));
        roots[MATERIAL_ROOT] = steps.material.unwrap_or(absent);
        for (root, byte) in roots[FIRST_LAYER_ROOT..].iter_mut().zip(layer_bytes(&weights)) {
            *root = byte.id;
        }
        if let Some(water) = steps.water {
            roots[WATER_DEPTH_ROOT] = water.depth;
        }
        steps.vertex_roots = roots;
        steps.marked_material = Some((material.unwrap_or(zero) + f64::from(UNEDITED_MARK)).id);
        Ok(steps)
    }

    /// The graph's water, if it has any, and has ground to hold it.
    fn lower_water(&mut self, scope: &Scope<'a>, ground: Option<Scalar<'a>>) -> Result<Option<Water>, Failure> {
        let keys = &self.definition.surface;
        let radius_key = self.lower_optional_key(&keys.water_radius, scope)?;
        let height_key = self.lower_optional_key(&keys.water, scope)?;
        let (shape, level) = match (&radius_key, &height_key, self.sea_level_param()) {
            (Some(key), _, _) => {
                let radius = key.uniform(1)?[0];
                let metres = self.recorder.evaluate(radius);
                if metres <= 0.0 {
                    return Err(key.problem(&format!("must be positive, but is {metres}")).into());
                }
                (WaterShape::Sphere, radius)
            }
            (None, Some(key), _) => {
                let height = key.float()?;
                if height.axes().intersects(Axes::Y) {
                    return Err(key.problem("is a height, so it must not depend on y").into());
                }
                (if height.axes() == Axes::NONE { WaterShape::Plane } else { WaterShape::Varying }, height)
            }
            (None, None, Some(sea_level)) => (WaterShape::Plane, sea_level),
            (None, None, None) => return Ok(None),
        };
        let Some(ground) = ground else { return Ok(None) };

        let position = self.recorder.position();
        let altitude = if shape == WaterShape::Sphere { position.length() } else { position[1] };
        let density = altitude - level;
        let mut clearance = ground;
        let mut depth = -density;
        if let Some(key) = height_key.filter(|_| shape == WaterShape::Varying) {
            // A vertex lies a little off the true ground, where such water may lie right on it. So ask the field.
            clearance = self.substitute(ground, [position[0], level, position[2]], &key)? - MIN_WATER_DEPTH;
            depth = clearance.greater(0.0).select(depth, depth.min(clearance));
        }
        Ok(Some(Water { shape, level: level.id, density: density.id, clearance: clearance.id, depth: depth.id }))
    }

    fn sea_level_param(&self) -> Option<Scalar<'a>> {
        let &Global::Param(index) = self.definition.globals.get("sea_level")? else { return None };
        Some(self.recorder.leaf(Function::Param(self.definition.params[index].components.start)))
    }
}

/// The nearest whole number from 0 to 255.
fn to_byte(value: Scalar) -> Scalar {
    (value + 0.5).clamp(0.0, 255.0).floor()
}

/// Scales weights to bytes that add up to 255. A negative one counts as 0, and where all are 0 the first takes all.
fn layer_bytes<'a>(weights: &[Scalar<'a>]) -> Vec<Scalar<'a>> {
    let mut running_sums: Vec<Scalar> = Vec::new();
    for weight in weights {
        let weight = weight.max(0.0);
        running_sums.push(running_sums.last().map_or(weight, |&sum| sum + weight));
    }
    let Some(total) = running_sums.pop() else { return Vec::new() };
    let scale = 255.0 / total.max(MIN_TOTAL_WEIGHT);

    // Rounding the running sums, and not each weight, makes the bytes add up, and leaves a weight of 0 at 0.
    let mut bytes = Vec::new();
    let mut handed_out = total.number(0.0);
    for sum in running_sums {
        let least = if bytes.is_empty() { total.less(MIN_TOTAL_WEIGHT) * 255.0 } else { handed_out };
        let rounded_sum = to_byte(sum * scale).max(least);
        bytes.push(rounded_sum - handed_out);
        handed_out = rounded_sum;
    }
    bytes.push(255.0 - handed_out);
    bytes
}
