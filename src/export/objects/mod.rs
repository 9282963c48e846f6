//! Exports a region's scattered objects: as a table in [`text`], or as instances in a GLB.

mod text;

use super::Progress;
use super::gltf::{Document, Instancing, ObjectWriter};
use super::inputs::InputFiles;
use super::output::{Output, encoding_error, extension_of, folder_of};
use crate::error::{Error, Result};
use crate::generator::Generator;
use crate::grid::Region;
use crate::scatter::ObjectPatch;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A job that writes the objects in a region's half-open box.
///
/// ```no_run
/// # use landform::*;
/// let terrain = Generator::new(&Graph::load("island.toml")?, Options::default())?;
/// let report = ScatterExport::new(Region::new([-512.0; 3], [512.0; 3]), "trees.csv").run(&terrain)?;
/// println!("{} objects", report.objects);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ScatterExport {
    region: Region,
    file: PathBuf,
    layers: Vec<String>,
}

/// What a [`ScatterExport`] wrote.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ScatterReport {
    /// The number of objects.
    pub objects: u64,
    /// The number of objects in each layer that was asked for.
    pub layers: BTreeMap<String, u64>,
    /// Messages for the user about results that may not be what was meant.
    pub warnings: Vec<String>,
    /// The time spent on encoding and writing.
    #[serde(skip)]
    pub write_time: Duration,
}

/// Writes one file of objects, a patch at a time. Every call is passed the same `file`.
trait ObjectEncoder {
    fn add(&mut self, patch: &ObjectPatch, file: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()>;
}

impl ScatterExport {
    /// An export of all layers to a `.csv`, `.json` or `.glb` file.
    pub fn new(region: Region, file: impl Into<PathBuf>) -> Self {
        Self { region, file: file.into(), layers: Vec::new() }
    }

    /// Adds a layer to those that are written. If none is added, all are written.
    pub fn layer(mut self, name: impl Into<String>) -> Self {
        self.layers.push(name.into());
        self
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<ScatterReport> {
        self.export(generator, &|_| {})
    }

    /// Runs the job, and calls `progress` with the fraction that is done, from 0 to 1.
    pub fn run_with_progress(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Result<ScatterReport> {
        self.export(generator, &progress)
    }

    /// Reports a mistake in the job's file or layers, as [`run`](Self::run) would. It computes and writes nothing.
    pub fn check(&self, generator: &Generator) -> Result<()> {
        self.region.check_box()?;
        generator.find_scatter_layers(&self.layer_names())?;
        self.encoder(generator)?;
        let inputs = InputFiles::of(generator.graph());
        inputs.refuse_overwrite(&extension_of(&self.file), &mut std::iter::once(self.file.clone()))
    }

    fn layer_names(&self) -> Vec<&str> {
        self.layers.iter().map(String::as_str).collect()
    }

    fn encoder(&self, generator: &Generator) -> Result<Box<dyn ObjectEncoder>> {
        Ok(match extension_of(&self.file).as_str() {
            "csv" => Box::new(text::Csv::default()),
            "json" => Box::new(text::Json::default()),
            "glb" => Box::new(Glb {
                document: Document::new(folder_of(&self.file)),
                objects: ObjectWriter::new(generator.graph(), Instancing::Extension),
            }),
            _ => return Err(Error::Input(format!("{} must end in .csv, .json or .glb", self.file.display()))),
        })
    }

    /// Not generic, so that it is compiled once for all callbacks.
    fn export(&self, generator: &Generator, progress: Progress) -> Result<ScatterReport> {
        self.check(generator)?;
        let names = self.layer_names();
        let mut report = ScatterReport::default();
        for index in generator.find_scatter_layers(&names)? {
            report.layers.insert(generator.graph().scatter()[index].name.clone(), 0);
        }

        let to_error = encoding_error(&self.file, "use a smaller box, or a .csv");
        let mut output = Output::create(&self.file)?;
        let mut encoder = self.encoder(generator)?;
        let mut patches = generator.scatter(self.region, &names);
        while let Some(patch) = patches.next().transpose()? {
            report.objects += patch.objects.len() as u64;
            *report.layers.entry(patch.layer.clone()).or_default() += patch.objects.len() as u64;
            let started = Instant::now();
            encoder.add(&patch, &mut output.file).map_err(&to_error)?;
            report.write_time += started.elapsed();
            progress(patches.progress());
        }
        let started = Instant::now();
        encoder.finish(&mut output.file).map_err(&to_error)?;
        output.commit()?;
        report.write_time += started.elapsed();
        progress(1.0);

        for (name, _) in report.layers.iter().filter(|&(_, &count)| count == 0) {
            let advice = "see that the box holds the surface, and check the layer's `chance` and `steepest`";
            report.warnings.push(format!("`{}` has no objects in the box; {advice}", name.escape_debug()));
        }
        Ok(report)
    }
}

struct Glb {
    document: Document,
    objects: ObjectWriter,
}

impl ObjectEncoder for Glb {
    fn add(&mut self, patch: &ObjectPatch, _file: &mut dyn Write) -> io::Result<()> {
        self.objects.add(&mut self.document, patch)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.document.write_to(file)
    }
}
