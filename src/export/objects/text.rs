//! Objects as CSV, or as a JSON array. Both have the same flat record for each object.

use super::ObjectEncoder;
use crate::scatter::{Object, ObjectPatch};
use std::io::{self, Write};

const CSV_HEADER: &str = "layer,id,x,y,z,nx,ny,nz,qx,qy,qz,qw,scale";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

#[derive(serde::Serialize)]
struct Record<'a> {
    layer: &'a str,
    /// It is text, since JavaScript would round such a number.
    id: String,
    x: f64,
    y: f64,
    z: f64,
    nx: f32,
    ny: f32,
    nz: f32,
    qx: f32,
    qy: f32,
    qz: f32,
    qw: f32,
    scale: f32,
}

impl<'a> Record<'a> {
    fn new(layer: &'a str, object: &Object) -> Self {
        let [x, y, z] = object.position.to_array();
        let [nx, ny, nz] = object.normal.to_array();
        let [qx, qy, qz, qw] = object.rotation.to_array();
        Self { layer, id: object.id.to_string(), x, y, z, nx, ny, nz, qx, qy, qz, qw, scale: object.scale }
    }
}

#[derive(Default)]
pub struct Csv {
    has_header: bool,
}

impl Csv {
    fn ensure_header(&mut self, file: &mut dyn Write) -> io::Result<()> {
        if !self.has_header {
            writeln!(file, "{CSV_HEADER}")?;
            self.has_header = true;
        }
        Ok(())
    }
}

impl ObjectEncoder for Csv {
    fn add(&mut self, patch: &ObjectPatch, file: &mut dyn Write) -> io::Result<()> {
        self.ensure_header(file)?;
        // An apostrophe makes a spreadsheet take the rest as text.
        let is_formula = patch.layer.trim_start_matches(' ').starts_with(FORMULA_STARTS);
        let layer = if is_formula { format!("'{}", patch.layer) } else { patch.layer.clone() };

        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for object in &patch.objects {
            writer.serialize(Record::new(&layer, object))?;
        }
        file.write_all(&writer.into_inner().map_err(|failure| failure.into_error())?)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.ensure_header(file)
    }
}

#[derive(Default)]
pub struct Json {
    has_records: bool,
}

impl ObjectEncoder for Json {
    fn add(&mut self, patch: &ObjectPatch, file: &mut dyn Write) -> io::Result<()> {
        // Serialising makes many small writes, which cost less in a `Vec` than through `dyn Write`.
        let mut text = Vec::new();
        for object in &patch.objects {
            text.extend(if self.has_records { b",\n" } else { b"[\n" });
            serde_json::to_writer(&mut text, &Record::new(&patch.layer, object))?;
            self.has_records = true;
        }
        file.write_all(&text)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(if self.has_records { b"\n]\n" } else { b"[]\n" })
    }
}
