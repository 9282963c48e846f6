//! Runs a map node, such as `erode`, on a NumPy array.

use crate::arguments::BackendArguments;
use crate::arrays::{Array2, Image, map_to_array};
use landform::MapFilter;
use pyo3::prelude::*;
use std::collections::BTreeMap;

#[derive(FromPyObject)]
pub enum Argument {
    Word(String),
    Map(Image),
    Number(f64),
}

#[pyfunction]
pub fn filter_map<'py>(
    py: Python<'py>,
    node: &str,
    input: Image,
    cell: f64,
    arguments: BTreeMap<String, Argument>,
    backend: BackendArguments,
) -> PyResult<Array2<'py, f32>> {
    let workers = backend.start_workers()?;
    let map = workers.run(py, || {
        let mut filter = MapFilter::new(node, &input.values, input.width, cell)?;
        for (name, argument) in &arguments {
            filter = match argument {
                Argument::Word(word) => filter.word(name, word)?,
                Argument::Map(map) => filter.map(name, &map.values)?,
                Argument::Number(number) => filter.number(name, *number)?,
            };
        }
        filter.run(backend.options(&workers)?)
    })?;
    map_to_array(py, map)
}
