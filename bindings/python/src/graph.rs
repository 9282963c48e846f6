//! A checked graph. It never changes, so threads can share it: a new seed or param makes a new one.

use crate::arrays::Image;
use crate::errors::{OrRaise, warn_all};
use crate::workers::Workers;
use landform::{Loader, Template};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::collections::BTreeMap;
use std::path::PathBuf;

type Pair = (f64, f64);

#[pyclass(frozen, module = "landform._native")]
pub struct Graph(pub landform::Graph);

/// Where a graph's assets come from, besides its own folder.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct AssetArguments {
    images: BTreeMap<String, Image>,
    files: BTreeMap<String, PyBackedBytes>,
    asset_root: Option<PathBuf>,
}

impl AssetArguments {
    fn read_graph(
        &self,
        py: Python<'_>,
        read: impl FnOnce(Loader) -> landform::Result<landform::Graph> + Send,
    ) -> PyResult<Graph> {
        let graph = Workers::start(None)?.run(py, || read(self.loader()?))?;
        warn_all(py, graph.warnings())?;
        Ok(Graph(graph))
    }

    fn loader(&self) -> landform::Result<Loader> {
        let mut loader = Loader::new();
        for (name, image) in &self.images {
            loader = loader.image(name, &image.values, image.width)?;
        }
        for (path, bytes) in &self.files {
            loader = loader.file(path, &bytes[..]);
        }
        if let Some(folder) = &self.asset_root {
            loader = loader.asset_root(folder);
        }
        Ok(loader)
    }
}

#[pymethods]
impl Graph {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, assets: AssetArguments) -> PyResult<Self> {
        assets.read_graph(py, |loader| loader.load(path))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, name: &str, text: &str, assets: AssetArguments) -> PyResult<Self> {
        assets.read_graph(py, |loader| loader.parse(name, text))
    }

    #[staticmethod]
    fn template_text(name: &str) -> PyResult<&'static str> {
        Ok(Template::named(name).or_raise()?.text())
    }

    fn with_seed(&self, seed: i64) -> PyResult<Self> {
        let mut graph = self.0.clone();
        graph.set_seed(seed).or_raise()?;
        Ok(Self(graph))
    }

    fn with_params(&self, params: BTreeMap<String, Vec<f64>>) -> PyResult<Self> {
        let mut graph = self.0.clone();
        graph.set_params(params.iter().map(|(name, value)| (name.as_str(), value.as_slice()))).or_raise()?;
        Ok(Self(graph))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn source(&self) -> &str {
        self.0.source()
    }

    fn seed(&self) -> i64 {
        self.0.seed()
    }

    fn params(&self) -> Vec<(&str, &[f64])> {
        self.0.params().collect()
    }

    fn nodes(&self) -> Vec<&str> {
        self.0.nodes().collect()
    }

    fn layers(&self) -> Vec<&str> {
        self.0.layers().collect()
    }

    fn scatter_layers(&self) -> Vec<&str> {
        self.0.scatter_layers().collect()
    }

    fn extent(&self) -> Option<(Pair, Pair, f64)> {
        self.0.extent().map(|extent| (extent.min.into(), extent.max.into(), extent.cell))
    }

    fn asset_bytes(&self, py: Python<'_>) -> PyResult<BTreeMap<String, Vec<u8>>> {
        Workers::start(None)?.run(py, || self.0.asset_bytes())
    }
}
