//! The gpu back end. The CPU plans for it, works out its uniform values, and rules out whole chunks.

use super::cache::{Cache, Spares};
use super::engine::{Batches, Engine, Order};
use super::on_cpu::OnCpu;
use crate::cpu::{Bound, Surface};
use crate::error::Result;
use crate::gpu::{BatchRoom, BoundShader, ChunkJob, Gpu, GraphShader, Keep, Meshing, PixelRoom};
use crate::graph::Graph;
use crate::grid::MapGrid;
use crate::plan::SurfacePlans;
use crate::program::Id;
use crate::wgsl::{Library, Transpiled};
use glam::DVec3;

use std::sync::Arc;

type Shaders = Cache<GraphShader, BoundShader>;

pub struct OnGpu {
    pub gpu: Arc<Gpu>,
    cpu: Arc<OnCpu>,
    pixel_shaders: Shaders,
    search_shaders: Shaders,
    density_shaders: Shaders,
    pixel_rooms: Spares<PixelRoom>,
    batch_rooms: Spares<BatchRoom>,
}

impl OnGpu {
    pub fn new(gpu: Gpu, cpu: Arc<OnCpu>) -> Self {
        Self {
            gpu: Arc::new(gpu),
            cpu,
            pixel_shaders: Shaders::default(),
            search_shaders: Shaders::default(),
            density_shaders: Shaders::default(),
            pixel_rooms: Spares::default(),
            batch_rooms: Spares::default(),
        }
    }

    fn values(&self, graph: &Graph, roots: &[Id]) -> Result<(BoundShader, Arc<Bound>)> {
        let bound = self.cpu.values(graph, roots)?;
        let compile = || GraphShader::new(&self.gpu, &Transpiled::values(&bound.plan), Library::Pixels);
        let bind = |shader: &Arc<GraphShader>| BoundShader::new(&self.gpu, shader.clone(), &[&bound]);
        Ok((BoundShader::clone(&self.pixel_shaders.get(graph, roots, compile, bind)?.1), bound))
    }

    fn surface(
        &self,
        graph: &Graph,
        roots: &[Id],
        shaders: &Shaders,
        library: Library,
    ) -> Result<(BoundShader, Arc<SurfacePlans>, Arc<Surface>)> {
        let (plans, surface) = self.cpu.surface(graph, roots)?;
        let compile = || GraphShader::new(&self.gpu, &Transpiled::surface(&plans), library);
        let bind = |shader: &Arc<GraphShader>| {
            BoundShader::new(&self.gpu, shader.clone(), &[&surface.values, &surface.blocks])
        };
        Ok((BoundShader::clone(&shaders.get(graph, roots, compile, bind)?.1), plans, surface))
    }

    /// A room that failed may hold a mapped buffer, so it is not kept.
    fn in_pixel_room(&self, job: impl FnOnce(&mut PixelRoom) -> Result<()>) -> Result<()> {
        let mut room = self.pixel_rooms.take(|_| true).unwrap_or_default();
        job(&mut room).map(|()| self.pixel_rooms.give_back(room))
    }

    /// Without `keep`, it gives the meshes in host memory.
    pub fn meshing<'a>(&'a self, order: Order, mut keep: Option<Keep<'a>>) -> Result<Batches<'a>> {
        let (shader, plans, surface) =
            self.surface(order.graph, &order.roots, &self.density_shaders, Library::Density)?;
        let (room, wanted) = (self.batch_rooms.take(|_| true), self.cpu.cull(&surface, &order));
        let job = ChunkJob::new(&self.gpu, shader, plans, &order.selection, order.edits)?;
        let mut meshing = Some(Meshing::new(self.gpu.clone(), job, room.unwrap_or_default(), wanted));
        Ok(Box::new(std::iter::from_fn(move || {
            let batch = meshing.as_mut()?.next_batch(&mut keep).transpose();
            if batch.is_none() {
                self.batch_rooms.give_back(meshing.take()?.room);
            }
            batch
        })))
    }
}

impl Engine for OnGpu {
    fn sample(&self, graph: &Graph, roots: &[Id], points: &[DVec3]) -> Result<Vec<f64>> {
        let ((shader, bound), mut values) = (self.values(graph, roots)?, vec![0.0; points.len() * roots.len()]);
        self.in_pixel_room(|room| room.sample(&self.gpu, &shader, &bound.plan, points, &mut values))?;
        Ok(values.into_iter().map(f64::from).collect())
    }

    fn map(&self, graph: &Graph, root: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let (shader, bound) = self.values(graph, &[root])?;
        self.in_pixel_room(|room| room.map(&self.gpu, &shader, &bound.plan, grid, pixels))
    }

    fn top_surface(&self, graph: &Graph, density: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let (shader, plans, _) = self.surface(graph, &[density], &self.search_shaders, Library::Search)?;
        self.in_pixel_room(|room| room.top_surface(&self.gpu, &shader, &plans, grid, pixels))
    }

    fn chunks<'a>(&'a self, order: Order<'a>) -> Result<Batches<'a>> {
        self.meshing(order, None)
    }
}
