//! Moves data between NumPy's arrays and Rust's vectors.
//!
//! An input is copied, since another Python thread could write to it while a job reads it. A result is not.

use landform::Map;
use landform::glam::DVec3;
use numpy::{Element, IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

pub type Array2<'py, T> = Bound<'py, PyArray2<T>>;

/// A contiguous array with three columns.
pub struct Points(pub Vec<DVec3>);

impl<'py> FromPyObject<'_, 'py> for Points {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array: PyReadonlyArray2<f64> = object.extract()?;
        let (rows, _) = array.as_slice()?.as_chunks();
        Ok(Self(rows.iter().copied().map(DVec3::from_array).collect()))
    }
}

/// A contiguous array of two dimensions.
pub struct Image {
    /// Row by row.
    pub values: Vec<f32>,
    pub width: u32,
}

impl<'py> FromPyObject<'_, 'py> for Image {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array: PyReadonlyArray2<f32> = object.extract()?;
        Ok(Self { values: array.as_slice()?.to_vec(), width: array.shape()[1].try_into()? })
    }
}

pub fn map_to_array(py: Python<'_>, map: Map) -> PyResult<Array2<'_, f32>> {
    map.values.into_pyarray(py).reshape([map.height as usize, map.width as usize])
}

/// An array with a row for each item.
pub fn rows_to_array<T: Element, const N: usize>(
    py: Python<'_>,
    rows: impl Iterator<Item = [T; N]>,
) -> PyResult<Array2<'_, T>> {
    let rows: Vec<[T; N]> = rows.collect();
    let shape = [rows.len(), N];
    rows.into_flattened().into_pyarray(py).reshape(shape)
}
