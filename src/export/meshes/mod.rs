//! Exports a region's chunks as meshes, all in one file or each in a file of its own.
//!
//! The chunks come from the generator in batches, ordered by *ordinal*: a chunk's number in the job. One batch is
//! written while the next is meshed. [`sink`] sends each chunk to its file, [`files`] names and opens the files, and
//! [`glb`], [`obj`] and [`ply`] each implement [`encoder::Encoder`].

mod encoder;
mod files;
mod glb;
mod obj;
mod ply;
mod sink;

use super::Progress;
use super::inputs::InputFiles;
use super::shard::Shard;
use crate::error::{Result, require};
use crate::generator::Generator;
use crate::grid::{Region, Selection};
use crate::lod::LodPlanner;
use crate::mesh::Chunk;
use files::MeshFiles;
use glam::{DVec3, IVec3};
use sink::Sink;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A job that meshes a region.
///
/// ```no_run
/// # use landform::*;
/// let terrain = Generator::new(&Graph::load("island.toml")?, Options::default())?;
/// let report = MeshExport::new(Region::new([-128.0; 3], [128.0; 3])).file("island.glb").run(&terrain)?;
/// println!("{} triangles", report.triangles);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshExport {
    region: Region,
    file: Option<PathBuf>,
    shard: Shard,
    lod: Option<Lod>,
}

/// The levels of detail of an export.
#[derive(Clone, Copy, Debug)]
struct Lod {
    levels: u8,
    /// The point that the finest chunks surround.
    focus: DVec3,
}

/// What an export is about to do.
struct ExportPlan {
    /// The chunks of all shards.
    selection: Selection,
    /// Those of this shard.
    ordinals: Range<u64>,
    files: Option<MeshFiles>,
}

/// What a [`MeshExport`] made.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// The number of chunks in the region, or in this shard of it.
    pub chunks: u64,
    /// The number of chunks that have triangles.
    pub meshed_chunks: u64,
    /// The number of vertices in all chunks. One on a seam counts in each chunk that has it.
    pub vertices: u64,
    /// The number of triangles in all chunks.
    pub triangles: u64,
    /// Messages for the user about results that may not be what was meant.
    pub warnings: Vec<String>,
    /// The time spent on encoding and writing. Some of it overlaps the meshing of later chunks.
    #[serde(skip)]
    pub write_time: Duration,
}

impl MeshExport {
    /// An export of a region. Until it has a [`file`](Self::file), it only counts the meshes and drops them.
    pub fn new(region: Region) -> Self {
        Self { region, file: None, shard: Shard::WHOLE, lod: None }
    }

    /// Names a `.glb`, `.obj` or `.ply` file.
    ///
    /// With `{x}`, `{y}` and `{z}` in the name, each chunk that has triangles gets a file of its own. Any older file of
    /// a chunk that has none is removed.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Divides the chunks into `count` equal parts, and meshes only the part at `index`, counted from 0.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Shard { index, count }, ..self }
    }

    /// Uses up to `levels` sizes of voxel, each twice the last, with the finest around `focus`.
    ///
    /// A file name with fields then needs `{level}` too.
    pub fn lod(self, levels: u8, focus: impl Into<DVec3>) -> Self {
        Self { lod: Some(Lod { levels, focus: focus.into() }), ..self }
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<MeshReport> {
        self.export(generator, &|_| {})
    }

    /// Runs the job, and calls `progress` with the fraction that is done, from 0 to 1.
    pub fn run_with_progress(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Result<MeshReport> {
        self.export(generator, &progress)
    }

    /// Reports any mistake in the job's settings, as [`run`](Self::run) would. It computes and writes nothing.
    pub fn check(&self, generator: &Generator) -> Result<()> {
        self.plan(generator).map(drop)
    }

    /// Checks all that can be checked before anything is written.
    fn plan(&self, generator: &Generator) -> Result<ExportPlan> {
        let selection = self.selection()?;
        let ordinals = self.shard.ordinals(selection.ordinals().end)?;
        generator.graph().density()?;
        let files = match &self.file {
            Some(path) => Some(self.checked_files(path, generator, &selection, ordinals.clone())?),
            None => None,
        };
        Ok(ExportPlan { selection, ordinals, files })
    }

    /// Not generic, so that it is compiled once for all callbacks.
    fn export(&self, generator: &Generator, progress: Progress) -> Result<MeshReport> {
        let ExportPlan { selection, ordinals, files } = self.plan(generator)?;

        // If the GPU fails, all of this starts again on the CPU.
        generator.with_fallback(|_backend| {
            let sink = Sink::open(files.as_ref(), &selection, ordinals.clone())?;
            // A shard cannot tell older files from those of the other shards.
            let may_overlap = selection.may_have_seams() && self.shard.is_whole() && sink.may_meet_older_files();

            let mut report = mesh_and_write(generator, &selection, ordinals.clone(), sink, progress)?;
            if may_overlap {
                let warning = "the folder was not empty; any files there from another focus now overlap these";
                report.warnings.push(warning.into());
            }
            if report.triangles == 0 && self.shard.is_whole() {
                report.warnings.push(no_surface_warning(generator, &selection)?);
            }
            Ok(report)
        })
    }

    /// The chunks of the whole job, over all shards.
    fn selection(&self) -> Result<Selection> {
        match self.lod {
            Some(Lod { levels, focus }) if levels != 1 => {
                let layout = self.region.layout()?;
                let keys = LodPlanner::new(self.region, levels, f64::INFINITY)?.update(focus)?.add;
                Selection::of_keys(layout, keys)
            }
            _ => Ok(Selection::Range(self.region.chunks()?)),
        }
    }

    /// The files that `path` stands for, if none of them would replace another or an input.
    fn checked_files(
        &self,
        path: &Path,
        generator: &Generator,
        selection: &Selection,
        ordinals: Range<u64>,
    ) -> Result<MeshFiles> {
        let files = MeshFiles::new(path, generator.has_materials())?;
        let one_ordinal_per_file = if files.pattern.has_fields() {
            let [first, end] = self.region.chunk_corners(0);
            let [x, y, z] = (end - first).to_array().map(|chunks| chunks as u64);
            let levels = self.lod.map_or(1, |lod| lod.levels);
            files.pattern.check_distinct(&[x, y, z, levels.into()])?;
            ordinals
        } else {
            require!(
                self.shard.is_whole(),
                "a shard writes a file for each chunk; put {{x}}, {{y}} and {{z}} in the name"
            );
            ordinals.start..ordinals.start + 1
        };
        let mut paths = one_ordinal_per_file.map(|ordinal| files.path(selection.key_at(ordinal)));
        InputFiles::of(generator.graph()).refuse_overwrite(&files.pattern.extension(), &mut paths)?;
        Ok(files)
    }
}

/// Meshes the chunks with these ordinals, and writes each batch while the next is meshed.
fn mesh_and_write(
    generator: &Generator,
    selection: &Selection,
    ordinals: Range<u64>,
    mut sink: Sink,
    progress: Progress,
) -> Result<MeshReport> {
    let mut report = MeshReport { chunks: ordinals.end - ordinals.start, ..MeshReport::default() };
    let mut chunks = generator.chunks_at(selection, ordinals.clone());

    // The first iteration has nothing to write yet.
    let mut pending = Some(Vec::new());
    while let Some(batch) = pending {
        report.count(&batch);
        if let Some(last) = batch.last() {
            let chunks_done = selection.ordinal_of(&last.key) - ordinals.start;
            progress(chunks_done as f64 / report.chunks as f64);
        }
        let write_batch = || {
            let started = Instant::now();
            let written = sink.add(&batch);
            // Freeing the meshes here overlaps the meshing too.
            drop(batch);
            report.write_time += started.elapsed();
            written
        };
        let (written, next_batch) = rayon::join(write_batch, || chunks.next_batch());
        written?;
        pending = next_batch.transpose()?;
    }

    let started = Instant::now();
    sink.finish()?;
    report.write_time += started.elapsed();
    Ok(report)
}

/// Advice for a selection without triangles. It is all ground or all air, so one point tells which.
fn no_surface_warning(generator: &Generator, selection: &Selection) -> Result<String> {
    let key = selection.key_at(0);
    let corner = selection.layout().at_level(key.level).position(key.index, IVec3::ZERO);
    let density = generator.ground_at(corner)?.density;
    let advice = if density < 0.0 {
        "it is all ground; try a higher or larger one"
    } else {
        "it is all air; try a lower or larger one"
    };
    Ok(format!("the box holds no surface: {advice}"))
}

impl MeshReport {
    fn count(&mut self, chunks: &[Chunk]) {
        for chunk in chunks {
            self.meshed_chunks += 1;
            self.vertices += chunk.mesh.vertices.len() as u64;
            self.triangles += chunk.mesh.triangle_count() as u64;
        }
    }
}
