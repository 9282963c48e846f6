//! The cpu back end: plans, shared out between threads.

use super::cache::{Cache, Spares};
use super::engine::{Batches, Engine, Order, every_chunk};
use crate::cpu::{self, Bound, ChunkMaker, Culler, Machine, Shortcuts, Stack, Surface};
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkKey, Lattice, MapGrid};
use crate::plan::{Plan, SurfacePlans};
use crate::program::Id;
use crate::simd::{Target, wide};
use crate::stats::Meter;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

/// Enough to keep threads busy to the end of a batch, and few enough that its meshes stay in their caches.
const CHUNKS_FOR_A_THREAD: usize = 64;
/// A full batch of the interpreter.
const ROWS_FOR_A_THREAD: usize = 64;

pub struct OnCpu {
    target: Target,
    shortcuts: Shortcuts,
    meter: Meter,
    values: Cache<Arc<Plan>, Bound>,
    surfaces: Cache<SurfacePlans, Surface>,
    samplers: Spares<(Arc<Bound>, Machine)>,
    /// For most stacks, and for those that reach farther.
    makers: [Spares<(Arc<Surface>, Lattice, ChunkMaker)>; 2],
}

impl OnCpu {
    pub fn new(target: Target, shortcuts: Shortcuts, meter: Meter) -> Self {
        Self {
            target,
            shortcuts,
            meter,
            values: Cache::default(),
            surfaces: Cache::default(),
            samplers: Spares::default(),
            makers: Default::default(),
        }
    }

    pub fn values(&self, graph: &Graph, roots: &[Id]) -> Result<Arc<Bound>> {
        let compile = || Ok(self.meter.compiling(|| Arc::new(Plan::values(graph.program(), roots))));
        Ok(self.values.get(graph, roots, compile, |plan| Ok(Bound::new(plan, graph.inputs(), self.target)))?.1)
    }

    pub fn surface(&self, graph: &Graph, roots: &[Id]) -> Result<(Arc<SurfacePlans>, Arc<Surface>)> {
        let compile = || Ok(self.meter.compiling(|| SurfacePlans::new(graph.program(), roots)));
        self.surfaces.get(graph, roots, compile, |plans| Ok(Surface::new(plans, graph.inputs(), self.target)))
    }

    /// The chunks that may hold a surface.
    pub fn cull(&self, surface: &Surface, order: &Order) -> Box<dyn Iterator<Item = ChunkKey> + Send> {
        if self.shortcuts.skips {
            Box::new(Culler::new(&surface.boxes, order.selection.lattice(), order.runs(), order.edits.clone()))
        } else {
            Box::new(every_chunk(order.runs()))
        }
    }

    pub fn with_maker<T>(
        &self,
        surface: &Arc<Surface>,
        lattice: Lattice,
        reaches_farther: bool,
        work: impl FnOnce(&mut ChunkMaker) -> T,
    ) -> T {
        let makers = &self.makers[usize::from(reaches_farther)];
        let spare = makers.take(|(other, on, _)| Arc::ptr_eq(other, surface) && *on == lattice);
        let mut maker = spare
            .map_or_else(|| ChunkMaker::new(surface, lattice, reaches_farther, self.shortcuts), |(.., maker)| maker);
        let result = work(&mut maker);
        makers.give_back((surface.clone(), lattice, maker));
        result
    }
}

/// Shares a map's rows between threads.
pub fn in_bands(grid: &MapGrid, pixels: &mut [f32], fill: impl Fn(&MapGrid, &mut [f32]) + Sync) {
    let [width, height] = grid.size;
    let rows = height.div_ceil(rayon::current_num_threads()).min(ROWS_FOR_A_THREAD);
    let bands = pixels.par_chunks_mut(rows * width).enumerate();
    bands.for_each(|(band, pixels)| fill(&grid.rows(band * rows..band * rows + pixels.len() / width), pixels));
}

impl Engine for OnCpu {
    fn sample(&self, graph: &Graph, roots: &[Id], points: &[DVec3]) -> Result<Vec<f64>> {
        let (bound, mut values) = (self.values(graph, roots)?, vec![0.0; points.len() * roots.len()]);
        let shares = points.par_chunks(Machine::LANES).zip(values.par_chunks_mut(Machine::LANES * roots.len()));
        shares.for_each(|(points, values)| {
            let spare = self.samplers.take(|(other, _)| Arc::ptr_eq(other, &bound));
            let mut machine = spare.map_or_else(|| Machine::for_points(&bound), |(_, machine)| machine);
            machine.sample(points, values);
            self.samplers.give_back((bound.clone(), machine));
        });
        Ok(values.into_iter().map(f64::from).collect())
    }

    fn map(&self, graph: &Graph, root: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let bound = self.values(graph, &[root])?;
        in_bands(grid, pixels, |grid, pixels| cpu::map(&bound, grid, pixels));
        Ok(())
    }

    fn top_surface(&self, graph: &Graph, density: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let (_, surface) = self.surface(graph, &[density])?;
        let levels: Vec<[f32; 2]> = grid.search_levels().into_iter().map(wide).collect();
        in_bands(grid, pixels, |grid, pixels| cpu::top_surface(&surface, grid, &levels, pixels));
        Ok(())
    }

    fn chunks<'a>(&'a self, order: Order<'a>) -> Result<Batches<'a>> {
        let (_, surface) = self.surface(order.graph, &order.roots)?;
        let mut wanted = self.cull(&surface, &order);
        let make = move |stack: &Stack| {
            let reaches_farther = stack.keys.iter().any(|key| key.seams.reaches_farther());
            self.with_maker(&surface, order.selection.lattice(), reaches_farther, |maker| {
                maker.make(stack, order.edits.as_ref(), &self.meter)
            })
        };
        Ok(Box::new(std::iter::from_fn(move || {
            let (mut stacks, mut watch) = (Vec::new(), self.meter.stopwatch());
            wanted
                .by_ref()
                .take(CHUNKS_FOR_A_THREAD * rayon::current_num_threads())
                .for_each(|chunk| Stack::add(&mut stacks, chunk));
            watch.lap("cull");
            stacks.first()?;
            let made: Result<Vec<_>> = stacks.par_iter().with_max_len(1).map(&make).collect();
            Some(made.map(|stacks| stacks.into_iter().flatten().collect()))
        })))
    }
}
