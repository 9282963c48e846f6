//! An editable world, and the brushes that edit it. It is read through its snapshots, which are generators.

use crate::arguments::BackendArguments;
use crate::exports::{HeightmapArguments, to_json};
use crate::generator::Generator;
use crate::graph::Graph;
use crate::workers::{Workers, is_handling_signal};
use landform::glam::DQuat;
use landform::{Edit, Options};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

#[pyclass(frozen, module = "landform._native")]
pub struct Brush(landform::Brush);

#[pymethods]
impl Brush {
    #[staticmethod]
    fn sphere(center: [f64; 3], radius: f64) -> Self {
        Self(landform::Brush::sphere(center, radius))
    }

    #[staticmethod]
    fn cuboid(center: [f64; 3], half_size: [f64; 3], rotation: Option<[f64; 4]>) -> Self {
        Self(match rotation {
            Some(rotation) => landform::Brush::rotated_cuboid(center, half_size, DQuat::from_array(rotation)),
            None => landform::Brush::cuboid(center, half_size),
        })
    }

    #[staticmethod]
    fn capsule(start: [f64; 3], end: [f64; 3], radius: f64) -> Self {
        Self(landform::Brush::capsule(start, end, radius))
    }

    #[staticmethod]
    fn hemisphere(center: [f64; 3], radius: f64, flat_direction: [f64; 3], smoothness: f64) -> Self {
        Self(landform::Brush::hemisphere(center, radius, flat_direction, smoothness))
    }
}

#[pyclass(frozen, module = "landform._native")]
pub struct World {
    /// It is `None` once the world is closed.
    world: Mutex<Option<landform::World>>,
    workers: Workers,
}

impl World {
    fn start(
        py: Python<'_>,
        backend: &BackendArguments,
        open: impl FnOnce(Options) -> landform::Result<landform::World> + Send,
    ) -> PyResult<Self> {
        let workers = backend.start_workers()?;
        let world = workers.run(py, || open(backend.options(&workers)?))?;
        Ok(Self { world: Mutex::new(Some(world)), workers })
    }

    /// Only a Python thread takes this lock. A worker that waited for it might be the one that holds it.
    fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, Option<landform::World>>> {
        self.workers.check_present()?;
        if is_handling_signal() && matches!(self.world.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(PyRuntimeError::new_err("reentrant call: a signal's handler cannot use a world that is busy"));
        }
        Ok(self.world.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner))
    }

    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut landform::World) -> landform::Result<T> + Send,
    ) -> PyResult<T> {
        let mut world = self.lock(py)?;
        let world = world.as_mut().ok_or_else(closed)?;
        self.workers.run(py, || job(world))
    }

    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(&landform::World) -> T) -> PyResult<T> {
        self.lock(py)?.as_ref().map(read).ok_or_else(closed)
    }

    fn apply(&self, py: Python<'_>, edit: Edit) -> PyResult<()> {
        self.run(py, |world| world.apply(edit))
    }
}

fn closed() -> PyErr {
    PyValueError::new_err("the world is closed")
}

#[pymethods]
impl World {
    #[staticmethod]
    fn create(
        py: Python<'_>,
        path: Option<PathBuf>,
        graph: &Graph,
        voxel: f64,
        backend: BackendArguments,
    ) -> PyResult<Self> {
        Self::start(py, &backend, |options| match path {
            Some(path) => landform::World::create(path, &graph.0, voxel, options),
            None => landform::World::in_memory(&graph.0, voxel, options),
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, backend: BackendArguments) -> PyResult<Self> {
        Self::start(py, &backend, |options| landform::World::open(path, options))
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Generator> {
        Ok(Generator { generator: self.read(py, landform::World::snapshot)?, workers: self.workers.clone() })
    }

    fn revision(&self, py: Python<'_>) -> PyResult<u64> {
        self.read(py, landform::World::revision)
    }

    fn voxel(&self, py: Python<'_>) -> PyResult<f64> {
        self.read(py, landform::World::voxel_size)
    }

    fn dig(&self, py: Python<'_>, brush: &Brush) -> PyResult<()> {
        self.apply(py, brush.0.removing())
    }

    fn build(&self, py: Python<'_>, brush: &Brush, material: u8) -> PyResult<()> {
        self.apply(py, brush.0.adding(material))
    }

    fn paint(&self, py: Python<'_>, brush: &Brush, material: u8) -> PyResult<()> {
        self.apply(py, brush.0.painting(material))
    }

    fn smooth(&self, py: Python<'_>, brush: &Brush, strength: f64) -> PyResult<()> {
        self.apply(py, brush.0.smoothing(strength))
    }

    fn flatten(&self, py: Python<'_>, brush: &Brush, normal: [f64; 3]) -> PyResult<()> {
        self.apply(py, brush.0.flattening(normal))
    }

    fn undo(&self, py: Python<'_>) -> PyResult<bool> {
        self.run(py, landform::World::undo)
    }

    fn redo(&self, py: Python<'_>) -> PyResult<bool> {
        self.run(py, landform::World::redo)
    }

    fn begin_step(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, landform::World::begin_step)
    }

    fn end_step(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, landform::World::end_step)
    }

    fn regraph(&self, py: Python<'_>, graph: &Graph) -> PyResult<()> {
        self.run(py, |world| world.regraph(&graph.0))
    }

    fn export_heightmap(&self, py: Python<'_>, arguments: HeightmapArguments) -> PyResult<String> {
        to_json(&self.run(py, |world| world.export_heightmap(&arguments.export(&world.snapshot())?, |_| {}))?)
    }

    fn flush(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, landform::World::flush)
    }

    fn save_as(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.run(py, |world| world.save_as(path))
    }

    /// If the edits cannot be written, the world stays open, so that they can be saved elsewhere.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let mut world = self.lock(py)?;
        let world = &mut *world;
        self.workers.run(py, || {
            if let Some(world) = world {
                world.end_step()?;
                world.flush()?;
            }
            *world = None;
            Ok(())
        })
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let world = self.world.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        // Dropping a world flushes it, which needs threads. And the file is the parent's, so a fork must leave it
        // alone.
        if self.workers.are_missing() {
            std::mem::forget(world);
        } else {
            self.workers.run_to_end(|| drop(world));
        }
    }
}
