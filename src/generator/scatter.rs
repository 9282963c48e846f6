//! Scatters the objects of a region, as an iterator that works a batch of patches at a time.

use super::Generator;
use super::object_pool::ObjectPool;
use crate::edit::GroundSample;
use crate::error::{Error, Result, require, suggest};
use crate::grid::{Aabb, Region};
use crate::program::StepId;
use crate::scatter::{Object, ObjectPatch, PatchKey, ScatterPlans, Scatterer, Workspace};
use rayon::prelude::*;

const BATCH_PATCHES_PER_THREAD: usize = 16;
/// An object stays if edits leave ground this many voxels under it, and air as far over it.
const FOOTING_IN_VOXELS: f64 = 0.25;

/// The patches of a region that have objects, layer by layer. It ends after an error.
#[must_use]
pub struct ObjectPatches<'a> {
    generator: &'a Generator,
    job: Option<ScatterJob>,
    /// What is left of the last batch.
    ready: std::vec::IntoIter<Result<ObjectPatch>>,
}

struct ScatterJob {
    scatterer: Scatterer,
    patches: Vec<PatchKey>,
    /// The number of those that have been started.
    started: usize,
    workspaces: ObjectPool<Workspace>,
}

impl Generator {
    /// Places the objects of some scatter layers in a region's half-open box. An empty list stands for all layers.
    ///
    /// Only the box matters, and not the region's voxels or chunks. Objects are always placed on the CPU in exact mode,
    /// so they depend on the graph, the seed and the params alone.
    ///
    /// ```
    /// use landform::{Generator, Graph, Options, Region};
    ///
    /// let graph = Graph::parse("nodes.height = '20 * fbm(p.xz, size = 100)'\nscatter.pines.spacing = 6")?;
    /// let terrain = Generator::new(&graph, Options::default())?;
    /// for patch in terrain.scatter(Region::new([-64.0; 3], [64.0; 3]), &["pines"]) {
    ///     assert!(patch?.objects.iter().all(|pine| pine.position.y.abs() < 20.0));
    /// }
    /// # Ok::<(), landform::Error>(())
    /// ```
    pub fn scatter(&self, region: Region, layers: &[&str]) -> ObjectPatches<'_> {
        match self.in_thread_pool(|| self.start_scattering(region, layers)) {
            Ok(job) => ObjectPatches { generator: self, job: Some(job), ready: Vec::new().into_iter() },
            Err(error) => ObjectPatches { generator: self, job: None, ready: vec![Err(error)].into_iter() },
        }
    }

    /// Like [`Self::scatter`], but an empty box has no objects, and is no error.
    pub(crate) fn scatter_within(&self, Aabb { min, max }: Aabb, layers: &[&str]) -> ObjectPatches<'_> {
        if min.cmplt(max).all() {
            self.scatter(Region::new(min, max), layers)
        } else {
            ObjectPatches { generator: self, job: None, ready: Vec::new().into_iter() }
        }
    }

    /// The indices of the layers with these names, in the file's order. An empty list stands for all.
    pub(crate) fn find_scatter_layers(&self, names: &[&str]) -> Result<Vec<usize>> {
        self.graph.density()?;
        let known: Vec<&str> = self.graph.scatter_layers().collect();
        require!(
            !known.is_empty(),
            "the graph has nothing to scatter; add a table such as [scatter.trees] with a `spacing`"
        );
        if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
            let hint = suggest(unknown, known);
            return Err(Error::Input(format!("the graph has no scatter layer `{}`{hint}", unknown.escape_debug())));
        }
        Ok((0..known.len()).filter(|&index| names.is_empty() || names.contains(&known[index])).collect())
    }

    fn start_scattering(&self, region: Region, names: &[&str]) -> Result<ScatterJob> {
        region.check_box()?;
        let [min, max] = region.corners();
        let aabb = Aabb { min, max };
        let wanted = self.find_scatter_layers(names)?;

        let scatterer = Scatterer::new(self.graph.scatter(), self.graph.seed(), self.scatter_plans(&wanted)?, aabb);
        let mut patches = Vec::new();
        for layer in wanted {
            patches.extend(scatterer.patches(layer)?);
        }
        Ok(ScatterJob { scatterer, patches, started: 0, workspaces: ObjectPool::default() })
    }

    /// For each scatter layer, whether it is wanted, or is avoided by one that is needed.
    fn needed_scatter_layers(&self, wanted: &[usize]) -> Vec<bool> {
        let layers = self.graph.scatter();
        let mut is_needed = vec![false; layers.len()];
        let mut pending = wanted.to_vec();
        while let Some(index) = pending.pop() {
            if !is_needed[index] {
                is_needed[index] = true;
                pending.extend(layers[index].avoid.iter().map(|&(other, _)| other));
            }
        }
        is_needed
    }

    /// The plans for some layers, and for those that they avoid.
    fn scatter_plans(&self, wanted: &[usize]) -> Result<ScatterPlans> {
        let cpu = &self.backends.exact_cpu;
        let instance_of = |root: StepId| Ok((*cpu.value_instance(&self.graph, &[root])?).clone());
        let density = self.graph.density()?;

        let mut sideways_densities = None;
        let mut chances = Vec::new();
        for (layer, is_needed) in self.graph.scatter().iter().zip(self.needed_scatter_layers(wanted)) {
            if is_needed {
                sideways_densities = sideways_densities.or(layer.sideways_densities);
            }
            chances.push(layer.chance.filter(|_| is_needed));
        }

        let mut densities = Vec::new();
        for searched in std::iter::once(density).chain(sideways_densities.into_iter().flatten()) {
            let (_, instances) = cpu.density_plans(&self.graph, &[searched])?;
            densities.push(instances);
        }
        Ok(ScatterPlans {
            densities,
            density: instance_of(density)?,
            height: self.graph.plain_height().map(instance_of).transpose()?,
            chances: chances.into_iter().map(|chance| chance.map(instance_of).transpose()).collect::<Result<_>>()?,
        })
    }

    /// Takes away the objects whose ground a world's edits have dug away or buried.
    fn remove_uprooted(&self, patch: &mut ObjectPatch) -> Result<()> {
        let Some(edits) = &self.edits else { return Ok(()) };
        let finder = edits.finder();
        let footing = FOOTING_IN_VOXELS * edits.voxel;
        let stands = |object: &Object| -> Result<bool> {
            let offset = object.normal.as_dvec3() * footing;
            // The graph has ground under the object and air over it, so only the strokes need evaluating.
            let mut samples = [-footing, footing].map(|density| GroundSample { density, material: 0 });
            finder.apply(&[object.position - offset, object.position + offset], &mut samples)?;
            let [under, over] = samples;
            Ok(under.is_ground() && !over.is_ground())
        };

        let mut standing = Vec::with_capacity(patch.objects.len());
        for object in &patch.objects {
            if stands(object)? {
                standing.push(*object);
            }
        }
        patch.objects = standing;
        Ok(())
    }
}

impl ScatterJob {
    /// The next batch's patches that have objects, or `None` at the end.
    fn next_batch(&mut self, generator: &Generator) -> Option<Result<Vec<ObjectPatch>>> {
        let batch_size = BATCH_PATCHES_PER_THREAD * rayon::current_num_threads();
        let keys = self.patches[self.started..].chunks(batch_size).next()?;
        self.started += keys.len();

        let place = |&key: &PatchKey| {
            let mut workspace = self.workspaces.take(|_| true).unwrap_or_else(|| self.scatterer.workspace());
            let mut patch = self.scatterer.objects(&mut workspace, key)?;
            self.workspaces.give_back(workspace);
            generator.remove_uprooted(&mut patch)?;
            Ok((!patch.objects.is_empty()).then_some(patch))
        };
        Some(keys.par_iter().with_max_len(1).map(place).filter_map(Result::transpose).collect())
    }
}

impl ObjectPatches<'_> {
    /// The fraction of the work that is done, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        self.job.as_ref().map_or(1.0, |job| job.started as f64 / job.patches.len().max(1) as f64)
    }
}

impl std::fmt::Debug for ObjectPatches<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ObjectPatches").field("generator", self.generator).finish_non_exhaustive()
    }
}

impl Iterator for ObjectPatches<'_> {
    type Item = Result<ObjectPatch>;

    fn next(&mut self) -> Option<Result<ObjectPatch>> {
        loop {
            if let Some(patch) = self.ready.next() {
                return Some(patch);
            }
            let job = self.job.as_mut()?;
            let batch = self.generator.in_thread_pool(|| job.next_batch(self.generator))?;
            match self.generator.check_cancelled().and(batch) {
                Ok(batch) => self.ready = batch.into_iter().map(Ok).collect::<Vec<_>>().into_iter(),
                Err(error) => {
                    self.job = None;
                    return Some(Err(error));
                }
            }
        }
    }
}
