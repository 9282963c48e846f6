//! Exports a region's chunks, to one file or to one for each.

mod encoder;
mod glb;
mod obj;
mod ply;
mod sink;

use super::InputFiles;
use super::Shard;
use super::pattern::Pattern;
use crate::error::{Error, Result, require};
use crate::generator::Generator;
use crate::grid::{Region, Selection};
use crate::lod::LodPlanner;
use crate::mesh::Chunk;
use encoder::Start;
use glam::DVec3;
use sink::{Files, Sink};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FIELDS: &[&str] = &["x", "y", "z", "level"];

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
    lod: Option<(u8, DVec3)>,
}

/// What a [`MeshExport`] made.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// The chunks in the region, or in this shard of it.
    pub chunks: u64,
    /// Those that have triangles.
    pub meshed_chunks: u64,
    /// In all chunks. One on a seam counts in each chunk that has it.
    pub vertices: u64,
    /// In all chunks.
    pub triangles: u64,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Time spent on encoding and writing, some of it while the next chunks were made.
    #[serde(skip)]
    pub write_time: Duration,
}

impl MeshExport {
    /// Without a file, the meshes are made and dropped.
    pub fn new(region: Region) -> Self {
        Self { region, file: None, shard: Shard::WHOLE, lod: None }
    }

    /// Names a `.glb`, `.obj` or `.ply` file. With `{x}`, `{y}` and `{z}` in the name, each chunk that has triangles
    /// gets its own, and the file of one that has none is removed.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Does only one of `count` equal shares of the chunks, counted from 0.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Shard { index, count }, ..self }
    }

    /// Uses up to so many sizes of voxel, each twice the last, with the finest around a focus. A name with fields then
    /// needs `{level}` too.
    pub fn lod(self, levels: u8, focus: impl Into<DVec3>) -> Self {
        Self { lod: Some((levels, focus.into())), ..self }
    }

    fn selection(&self) -> Result<Selection> {
        let Some((levels, focus)) = self.lod.filter(|&(levels, _)| levels != 1) else {
            return self.region.chunks().map(Selection::Range);
        };
        Selection::of_keys(
            self.region.layout()?,
            LodPlanner::new(self.region, levels, f64::INFINITY)?.update(focus)?.add,
        )
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<MeshReport> {
        self.run_with_progress(generator, |_| {})
    }

    /// The same, and reports the share that is done, from 0 to 1.
    pub fn run_with_progress(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Result<MeshReport> {
        let selection = &self.selection()?;
        let places = self.shard.share(selection.ordinals().end)?;
        generator.graph().density()?;
        let files = self.file.as_ref().map(|path| self.files(path, generator, selection, &places)).transpose()?;
        generator.with_fallback(|_| {
            let mut report = MeshReport { chunks: places.end - places.start, ..MeshReport::default() };
            let mut sink = files.as_ref().map(|files| Sink::open(files, selection, places.clone())).transpose()?;
            if selection.may_have_seams()
                && self.shard.count == 1
                && sink.as_ref().is_some_and(Sink::may_meet_older_files)
            {
                report
                    .warnings
                    .push("the folder was not empty; any files there from another focus now overlap these".into());
            }
            let (mut chunks, mut batch) = (generator.chunks_at(selection, places.clone()), Some(Vec::new()));
            while let Some(made) = batch {
                report.count(&made);
                made.last().inspect(|last| {
                    progress((selection.ordinal_of(&last.key) - places.start) as f64 / report.chunks as f64)
                });
                let write =
                    || timed(&mut report.write_time, || sink.as_mut().map_or(Ok(()), |sink| sink.add(&{ made })));
                let (written, next) = rayon::join(write, || chunks.next_batch());
                batch = written.and(next.transpose())?;
            }
            timed(&mut report.write_time, || sink.map_or(Ok(()), Sink::finish))?;
            if report.triangles == 0 && self.shard.count == 1 {
                let first = selection.key_at(0);
                let corner = selection.layout().at_level(first.level).position(first.index, glam::IVec3::ZERO);
                let (what, way) =
                    if generator.ground_at(corner)?.0 < 0.0 { ("ground", "higher") } else { ("air", "lower") };
                report.warnings.push(format!("the box holds no surface: it is all {what}; try a {way} or larger one"));
            }
            Ok(report)
        })
    }

    fn files(&self, path: &Path, generator: &Generator, selection: &Selection, places: &Range<u64>) -> Result<Files> {
        let pattern = Pattern::new(path, FIELDS)?;
        let start: Start = match &*pattern.extension() {
            "glb" => glb::start,
            "obj" => obj::start,
            "ply" => ply::start,
            _ => return Err(Error::Input(format!("{} must end in .glb, .obj or .ply", path.display()))),
        };
        let files = Files { pattern, start, has_materials: generator.has_materials() };
        let mut named = places.clone();
        if files.pattern.has_fields() {
            let (levels, [first, end]) = (self.lod.map_or(1, |(levels, _)| levels), self.region.chunk_corners(0));
            let counts = (end - first).extend(levels.into()).to_array();
            let varying = FIELDS.iter().zip(counts).filter(|&(_, count)| count > 1);
            files.pattern.check_distinct(&varying.map(|(field, _)| *field).collect::<Vec<_>>())?;
        } else {
            require!(
                self.shard.count == 1,
                "a shard writes a file for each chunk; put {{x}}, {{y}} and {{z}} in the name"
            );
            named.end = named.start + 1;
        }
        InputFiles::of(generator.graph())
            .refuse_overwrite(&files.pattern.extension(), named.map(|place| files.name(selection.key_at(place))))?;
        Ok(files)
    }
}

impl MeshReport {
    fn count(&mut self, chunks: &[Chunk]) {
        for Chunk { mesh, .. } in chunks {
            self.meshed_chunks += 1;
            self.vertices += mesh.vertices.len() as u64;
            self.triangles += mesh.triangle_count() as u64;
        }
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), work());
    *total += started.elapsed();
    result
}
