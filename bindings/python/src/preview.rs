//! Builds a preview from its keyword arguments, and encodes a picture for a notebook.

use crate::arguments::choose;
use landform::{Error, Plane, Preview, View};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const VIEWS: [(&str, View); 4] =
    [("3d", View::Solid), ("map", View::Map), ("slice", View::Slice), ("octaves", View::Octaves)];
const PLANES: [(&str, Plane); 3] = [("xy", Plane::Xy), ("zy", Plane::Zy), ("xz", Plane::Xz)];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PreviewArguments {
    view: String,
    size: [u32; 2],
    nodes: Vec<String>,
    min: Option<[f64; 3]>,
    max: Option<[f64; 3]>,
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    field_of_view: Option<f64>,
    sun: Option<[f64; 2]>,
    supersample: Option<u32>,
    plane: Option<String>,
    offset: Option<f64>,
}

impl PreviewArguments {
    pub fn preview(self) -> landform::Result<Preview> {
        let [width, height] = self.size;
        let mut preview = Preview::new(choose("view", &self.view, &VIEWS)?).size(width, height);
        for node in self.nodes {
            preview = preview.node(node);
        }
        match (self.min, self.max) {
            (Some(min), Some(max)) => preview = preview.extent(min, max),
            (None, None) => {}
            _ => return Err(Error::Input("a preview needs both min and max, or neither".into())),
        }
        if let Some(eye) = self.eye {
            preview = preview.eye(eye);
        }
        if let Some(target) = self.target {
            preview = preview.target(target);
        }
        if let Some(degrees) = self.field_of_view {
            preview = preview.field_of_view(degrees);
        }
        if let Some([bearing, elevation]) = self.sun {
            preview = preview.sun(bearing, elevation);
        }
        if let Some(rays) = self.supersample {
            preview = preview.supersample(rays);
        }
        if let Some(word) = self.plane {
            preview = preview.plane(choose("plane", &word, &PLANES)?);
        }
        if let Some(metres) = self.offset {
            preview = preview.offset(metres);
        }
        Ok(preview)
    }
}

/// A PNG file of red, green and blue bytes, row by row.
#[pyfunction]
pub fn encode_png(py: Python<'_>, pixels: &[u8], width: u32, height: u32) -> PyResult<Vec<u8>> {
    let encode = || {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        writer.finish()?;
        Ok(file)
    };
    py.detach(encode).map_err(|error: png::EncodingError| PyValueError::new_err(error.to_string()))
}
