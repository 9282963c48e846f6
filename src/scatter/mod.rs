//! Places objects, such as trees, on a density's true surface. No mesh is involved.
//!
//! It is Poisson-disc sampling by Matérn's second hard-core process, which needs no order and suits an endless world:
//!
//! 1. `candidates` finds *candidates*: about one point on the surface for each `spacing` squared, each with an id.
//! 2. A candidate becomes a *place* unless another within `spacing` has a higher id. Roughly a third do.
//! 3. `chance`, `steepest` and `avoid` then only take places away, and move no object. But a `steepest` that allows
//!    walls has added candidates in step 1.
//! 4. `object` gives each that is left its rotation and scale.
//!
//! Every decision looks only a fixed distance around, and draws its numbers from `random`. So any box gives the same
//! objects as any other that holds them. The work is cut into *patches*: squares on x and z, of 64 spacings a side.
//!
//! All of it runs on the CPU in exact mode, so that every machine agrees on which tree is which.

mod candidates;
mod object;
mod patches;
mod point_grid;
mod random;

pub use object::{Object, ObjectPatch};
pub use patches::{PatchKey, patch_side};

use crate::cpu::{DensityInstances, Interpreter, LineSearch, PlanInstance, TooManySamples};
use crate::error::{Error, Result};
use crate::graph::ScatterLayer;
use crate::grid::Aabb;
use crate::sync::lock;
use candidates::Candidate;
use glam::DVec3;
use lru::LruCache;
use point_grid::PointGrid;
use random::{Draw, Hash};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, OnceLock};

/// The most patches of avoided layers whose objects are kept. Each takes about 50 kB on open ground.
const MAX_CACHED_PATCHES: NonZeroUsize = NonZeroUsize::new(1024).unwrap();
/// A normal comes from samples this share of a line's step to each side.
const NORMAL_OFFSET_PER_STEP: f64 = 0.125;

/// The plans that a graph's layers need.
pub struct ScatterPlans {
    /// The terrain's density and then, if any layer allows walls, its two sideways forms.
    pub densities: Vec<Arc<DensityInstances>>,
    /// The terrain's density and nothing else, for normals.
    pub density: PlanInstance,
    /// The terrain's height, if it is no more than that. It saves searching.
    pub height: Option<PlanInstance>,
    /// For each layer, its `chance`. It is `None` if the layer has none, or if this job does not need the layer.
    pub chances: Vec<Option<PlanInstance>>,
}

/// Places the objects of one box. Threads share it, and each brings a [`Workspace`].
pub struct Scatterer {
    layers: Vec<ScatterLayer>,
    /// For each layer, the box within which its objects matter. It is larger for one that others avoid.
    reaches: Vec<Aabb>,
    aabb: Aabb,
    seed: i64,
    plans: ScatterPlans,
    avoided: Mutex<LruCache<PatchKey, Arc<AvoidedPatch>>>,
}

/// The objects of a patch that other layers avoid. The first thread that needs them places them.
type AvoidedPatch = OnceLock<Result<PointGrid, TooManySamples>>;

/// One thread's interpreters.
pub struct Workspace {
    searches: Vec<LineSearch>,
    density: Interpreter,
    height: Option<Interpreter>,
    chances: Vec<Option<Interpreter>>,
}

/// A candidate that is to become an object.
struct Place {
    candidate: Candidate,
    normal: DVec3,
}

impl Scatterer {
    pub fn new(layers: &[ScatterLayer], seed: i64, plans: ScatterPlans, aabb: Aabb) -> Self {
        // No chain of layers that avoid each other is longer than their number.
        let mut reaches = vec![aabb; layers.len()];
        for _ in layers {
            for (index, layer) in layers.iter().enumerate() {
                for &(other, distance) in &layer.avoid {
                    reaches[other] = reaches[other].union(reaches[index].expanded(distance));
                }
            }
        }
        let avoided = Mutex::new(LruCache::new(MAX_CACHED_PATCHES));
        Self { layers: layers.to_vec(), reaches, aabb, seed, plans, avoided }
    }

    pub fn workspace(&self) -> Workspace {
        let ScatterPlans { densities, density, height, chances } = &self.plans;
        Workspace {
            searches: densities.iter().map(|density| LineSearch::new(density)).collect(),
            density: Interpreter::for_scattered(density),
            height: height.as_ref().map(Interpreter::for_scattered),
            chances: chances.iter().map(|chance| chance.as_ref().map(Interpreter::for_scattered)).collect(),
        }
    }

    /// The patches of a layer that may have objects in the box.
    pub fn patches(&self, layer: usize) -> Result<Vec<PatchKey>> {
        patches::near_surface(layer, &self.layers[layer], &self.plans.densities[0].box_bounds, self.aabb)
    }

    /// The objects of one patch that lie in the box.
    pub fn objects(&self, workspace: &mut Workspace, key: PatchKey) -> Result<ObjectPatch> {
        let layer = &self.layers[key.layer];
        let aabb = key.part_of(self.aabb, layer);
        let places = self.places(workspace, key.layer, aabb).map_err(|TooManySamples| {
            Error::Input(format!(
                "the surface for `{}` goes on too far up or down to be searched; make the box less tall",
                layer.name.escape_debug()
            ))
        })?;
        let objects: Vec<Object> =
            places.iter().map(|place| Object::new(layer, &place.candidate, place.normal)).collect();
        // The middle of a tall box may be far from its objects.
        let origin = objects.first().map_or(aabb.center(), |object| aabb.center().with_y(object.position.y)).round();
        Ok(ObjectPatch { layer: layer.name.clone(), origin, objects })
    }

    /// The places of a layer in a half-open box that pass all its tests, in order of their ids.
    fn places(&self, workspace: &mut Workspace, index: usize, aabb: Aabb) -> Result<Vec<Place>, TooManySamples> {
        let layer = &self.layers[index];
        let layer_hash = Hash::of_layer(self.seed, &layer.name);
        let candidates = candidates::find(workspace, layer, layer_hash, aabb.expanded(layer.spacing))?;
        let mut kept = spaced_apart(&candidates, layer.spacing, aabb);

        if let Some(chance) = &mut workspace.chances[index] {
            let mut chances = evaluate(chance, kept.iter().map(|candidate| candidate.position)).into_iter();
            kept.retain(|candidate| {
                chances.next().is_some_and(|chance| candidate.id.draw(Draw::Chance) < chance.into())
            });
        }
        for &(other, distance) in &layer.avoid {
            kept = self.clear_of(workspace, kept, other, distance)?;
        }
        kept.sort_unstable_by_key(|candidate| candidate.id);

        let normals = workspace.normals(&kept, NORMAL_OFFSET_PER_STEP * candidates::line_step(layer));
        // The allowance lets 0° have level ground, and 180° a level ceiling.
        let min_upwardness = libm::cos(layer.steepest.to_radians()) - 1e-9;
        let places = kept.into_iter().zip(normals).map(|(candidate, normal)| Place { candidate, normal });
        Ok(places.filter(|place| place.normal.y >= min_upwardness).collect())
    }

    /// Those of some candidates that have no object of another layer within a distance.
    fn clear_of(
        &self,
        workspace: &mut Workspace,
        candidates: Vec<Candidate>,
        other: usize,
        distance: f64,
    ) -> Result<Vec<Candidate>, TooManySamples> {
        let mut clear = Vec::with_capacity(candidates.len());
        // Neighbouring candidates mostly meet the same patch, which saves locking the cache for each.
        let mut latest: Option<(PatchKey, Arc<AvoidedPatch>)> = None;
        'candidates: for candidate in candidates {
            let around = Aabb::from_corners(candidate.position, candidate.position).expanded(distance);
            for key in PatchKey::all_meeting(other, &self.layers[other], around) {
                latest.take_if(|(latest_key, _)| *latest_key != key);
                let (_, patch) = latest.get_or_insert_with(|| (key, self.avoided_patch(key)));
                let placed = patch.get_or_init(|| self.avoided_objects(workspace, key));
                let objects = placed.as_ref().map_err(|&error| error)?;
                if objects.any_within(candidate.position, distance, |_| true) {
                    continue 'candidates;
                }
            }
            clear.push(candidate);
        }
        Ok(clear)
    }

    /// A patch's entry in the cache. A new one has no objects placed yet.
    fn avoided_patch(&self, key: PatchKey) -> Arc<AvoidedPatch> {
        lock(&self.avoided).get_or_insert(key, Arc::default).clone()
    }

    /// The objects of one patch of a layer that others avoid, arranged for the farthest that any of them looks.
    fn avoided_objects(&self, workspace: &mut Workspace, key: PatchKey) -> Result<PointGrid, TooManySamples> {
        let layer = &self.layers[key.layer];
        let aabb = key.part_of(self.reaches[key.layer], layer);
        let candidates: Vec<Candidate> =
            self.places(workspace, key.layer, aabb)?.into_iter().map(|place| place.candidate).collect();
        let avoidances = self.layers.iter().flat_map(|layer| &layer.avoid).filter(|&&(other, _)| other == key.layer);
        let max_distance = avoidances.fold(layer.spacing, |max, &(_, distance)| max.max(distance));
        Ok(PointGrid::new(&candidates, max_distance))
    }
}

/// The candidates in a half-open box that have none with a higher id within `spacing`.
fn spaced_apart(candidates: &[Candidate], spacing: f64, aabb: Aabb) -> Vec<Candidate> {
    let grid = PointGrid::new(candidates, spacing);
    let is_kept = |candidate: &&Candidate| {
        aabb.holds(candidate.position) && !grid.any_within(candidate.position, spacing, |rival| rival.id > candidate.id)
    };
    grid.candidates().iter().filter(is_kept).copied().collect()
}

impl Workspace {
    /// The ground's unit normal at each candidate, by central differences `offset` metres to each side.
    fn normals(&mut self, candidates: &[Candidate], offset: f64) -> Vec<DVec3> {
        let rises_along = |interpreter: &mut Interpreter, axis: DVec3| -> Vec<f64> {
            let [before, after] = [-offset, offset].map(|offset| {
                evaluate(interpreter, candidates.iter().map(|candidate| candidate.position + axis * offset))
            });
            before.into_iter().zip(after).map(|(before, after)| f64::from(after) - f64::from(before)).collect()
        };
        let gradients: Vec<DVec3> = if let Some(height) = &mut self.height {
            let [x, z] = [DVec3::X, DVec3::Z].map(|axis| rises_along(height, axis));
            x.into_iter().zip(z).map(|(x, z)| DVec3::new(0.0 - x, 2.0 * offset, 0.0 - z)).collect()
        } else {
            let [x, y, z] = DVec3::AXES.map(|axis| rises_along(&mut self.density, axis));
            (0..candidates.len()).map(|index| DVec3::new(x[index], y[index], z[index])).collect()
        };
        gradients.into_iter().map(|gradient| gradient.normalize_or(DVec3::Y)).collect()
    }
}

/// A plan's one output at each of some points.
fn evaluate(interpreter: &mut Interpreter, points: impl Iterator<Item = DVec3>) -> Vec<f32> {
    let points: Vec<DVec3> = points.collect();
    let mut values = vec![0.0; points.len()];
    interpreter.eval_points(&points, &mut values);
    values
}
