//! The jobs that read a terrain. A world's snapshot is a generator too, so it has all the same ones.

use crate::arguments::{BackendArguments, GridArguments, RegionArguments};
use crate::arrays::{Array2, Points, map_to_array, rows_to_array};
use crate::chunks::ChunkBatches;
use crate::errors::warn_all;
use crate::exports::{HeightmapArguments, MeshArguments, to_json};
use crate::graph::Graph;
use crate::preview::PreviewArguments;
use crate::workers::Workers;
use landform::glam::DVec3;
use landform::{Backend, Comparison, Hit, MapPlacement, Object, Ray, ScatterExport};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use std::path::PathBuf;

/// It never changes, so threads can share it: a new graph makes a new one, with the same device and threads.
#[pyclass(frozen, module = "landform._native")]
pub struct Generator {
    pub generator: landform::Generator,
    pub workers: Workers,
}

#[derive(IntoPyObject)]
struct VolumeArrays<'py> {
    density: Bound<'py, PyArray3<f32>>,
    material: Bound<'py, PyArray3<u8>>,
    origin: (f64, f64, f64),
    voxel: f64,
}

/// A ray that misses has an infinite distance, and NaN for its position and normal.
#[derive(IntoPyObject)]
struct HitArrays<'py> {
    distance: Bound<'py, PyArray1<f64>>,
    position: Array2<'py, f64>,
    normal: Array2<'py, f64>,
    material: Bound<'py, PyArray1<u8>>,
}

#[derive(IntoPyObject)]
struct ObjectArrays<'py> {
    ids: Bound<'py, PyArray1<u64>>,
    positions: Array2<'py, f64>,
    normals: Array2<'py, f32>,
    rotations: Array2<'py, f32>,
    scales: Bound<'py, PyArray1<f32>>,
}

impl Generator {
    /// Runs a job, and then passes on the generator's warnings.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&landform::Generator) -> landform::Result<T> + Send,
    ) -> PyResult<T> {
        let result = self.workers.run(py, || job(&self.generator))?;
        warn_all(py, self.generator.take_warnings())?;
        Ok(result)
    }
}

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, graph: &Graph, backend: BackendArguments) -> PyResult<Self> {
        let workers = backend.start_workers()?;
        let generator = workers.run(py, || landform::Generator::new(&graph.0, backend.options(&workers)?))?;
        warn_all(py, generator.take_warnings())?;
        Ok(Self { generator, workers })
    }

    fn with_graph(&self, graph: &Graph) -> Self {
        let mut generator = self.generator.clone();
        generator.set_graph(&graph.0);
        Self { generator, workers: self.workers.clone() }
    }

    fn is_inherited(&self) -> bool {
        self.workers.are_missing()
    }

    fn graph(&self) -> Graph {
        Graph(self.generator.graph().clone())
    }

    fn backend(&self) -> String {
        self.generator.backend().to_string()
    }

    fn heightmap<'py>(&self, py: Python<'py>, grid: GridArguments, node: Option<&str>) -> PyResult<Array2<'py, f32>> {
        let map = self.run(py, |generator| {
            let grid = grid.grid(generator, MapPlacement::default())?;
            match node {
                Some(node) => generator.map(node, grid),
                None => generator.heightmap(grid),
            }
        })?;
        map_to_array(py, map)
    }

    /// The node's components at each point in turn, and how many it has.
    fn sample<'py>(&self, py: Python<'py>, points: Points, node: &str) -> PyResult<(Bound<'py, PyArray1<f64>>, usize)> {
        let values = self.run(py, |generator| generator.sample(&[node], &points.0))?;
        // Only a `density` or a `material` that the graph lacks has no count, and those are floats.
        let components = self.generator.graph().components(node).unwrap_or(1);
        Ok((values.into_pyarray(py), components))
    }

    fn volume<'py>(&self, py: Python<'py>, region: RegionArguments) -> PyResult<VolumeArrays<'py>> {
        let volume = self.run(py, |generator| generator.volume(region.region(generator)?))?;
        let voxel = region.voxel(&self.generator);
        let shape = [volume.size.y, volume.size.z, volume.size.x].map(|side| side as usize);
        Ok(VolumeArrays {
            density: volume.values.into_pyarray(py).reshape(shape)?,
            material: volume.materials.into_pyarray(py).reshape(shape)?,
            origin: (volume.first.as_dvec3() * voxel).into(),
            voxel,
        })
    }

    fn raycast<'py>(
        &self,
        py: Python<'py>,
        origins: Points,
        directions: Points,
        reach: f64,
    ) -> PyResult<HitArrays<'py>> {
        let to_ray = |(origin, direction): (DVec3, DVec3)| Ray::new(origin, direction, reach);
        let rays: Vec<Ray> = origins.0.into_iter().zip(directions.0).map(to_ray).collect();
        let hits = self.run(py, |generator| generator.raycast_many(&rays))?;

        let vectors = |field: fn(Hit) -> DVec3| hits.iter().map(move |hit| hit.map_or(DVec3::NAN, field).to_array());
        Ok(HitArrays {
            distance: PyArray1::from_iter(py, hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.distance))),
            position: rows_to_array(py, vectors(|hit| hit.position))?,
            normal: rows_to_array(py, vectors(|hit| hit.normal))?,
            material: PyArray1::from_iter(py, hits.iter().map(|hit| hit.map_or(0, |hit| hit.material))),
        })
    }

    fn chunks(&self, py: Python<'_>, region: RegionArguments) -> PyResult<ChunkBatches> {
        self.run(py, |generator| ChunkBatches::start(generator, region.region(generator)?, &self.workers))
    }

    fn scatter<'py>(&self, py: Python<'py>, region: RegionArguments, layer: &str) -> PyResult<ObjectArrays<'py>> {
        let objects = self.run(py, |generator| {
            let mut objects: Vec<Object> = Vec::new();
            for patch in generator.scatter(region.region(generator)?, &[layer]) {
                objects.extend(patch?.objects);
            }
            Ok(objects)
        })?;
        Ok(ObjectArrays {
            ids: PyArray1::from_iter(py, objects.iter().map(|object| object.id)),
            positions: rows_to_array(py, objects.iter().map(|object| object.position.to_array()))?,
            normals: rows_to_array(py, objects.iter().map(|object| object.normal.to_array()))?,
            rotations: rows_to_array(py, objects.iter().map(|object| object.rotation.to_array()))?,
            scales: PyArray1::from_iter(py, objects.iter().map(|object| object.scale)),
        })
    }

    fn preview<'py>(&self, py: Python<'py>, arguments: PreviewArguments) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let picture = self.run(py, |generator| arguments.preview()?.run(generator))?;
        warn_all(py, &picture.warnings)?;
        picture.pixels.into_pyarray(py).reshape([picture.height as usize, picture.width as usize, 3])
    }

    /// Like the next two, it returns its report as JSON.
    fn export_heightmap(&self, py: Python<'_>, arguments: HeightmapArguments) -> PyResult<String> {
        to_json(&self.run(py, |generator| arguments.export(generator)?.run(generator))?)
    }

    fn export_mesh(&self, py: Python<'_>, arguments: MeshArguments) -> PyResult<String> {
        to_json(&self.run(py, |generator| arguments.export(generator)?.run(generator))?)
    }

    fn export_objects(
        &self,
        py: Python<'_>,
        path: PathBuf,
        region: RegionArguments,
        layers: Vec<String>,
    ) -> PyResult<String> {
        let report = self.run(py, |generator| {
            let mut export = ScatterExport::new(region.region(generator)?, path);
            for layer in layers {
                export = export.layer(layer);
            }
            export.run(generator)
        })?;
        to_json(&report)
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        if self.workers.are_missing() {
            // A forked process must not close its parent's device. Clones that are never dropped keep it open.
            std::mem::forget((self.generator.clone(), self.workers.clone()));
        }
    }
}

/// Compares the back ends, and returns the report both as text and as JSON.
#[pyfunction]
pub fn compare(
    py: Python<'_>,
    graph: &Graph,
    backend: BackendArguments,
    region: RegionArguments,
    node: String,
    tolerance: f64,
) -> PyResult<(String, String)> {
    let workers = backend.start_workers()?;
    let report = workers.run(py, || {
        let options = backend.options(&workers)?;
        let on_cpu = landform::Generator::new(&graph.0, options.clone().backend(Backend::Cpu))?;
        Comparison::new(region.region(&on_cpu)?).node(node).tolerance(tolerance).run(&graph.0, options)
    })?;
    Ok((report.to_string(), to_json(&report)?))
}
