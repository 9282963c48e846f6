//! Exports a region's chunks as meshes, all in one file or each in a file of its own.
//!
//! The chunks come from the generator in batches, ordered by *ordinal*: a chunk's number in the job. This file checks
//! the settings, and [`job`] runs them. [`pieces`] finishes each chunk, and adds its water and objects. [`sink`]
//! sends each to its file, [`files`] names and opens the files, and [`glb`], [`obj`], [`ply`] and [`stl`] each implement
//! [`encoder::Encoder`].

mod chunk_finder;
mod encoder;
mod estimate;
mod files;
mod glb;
mod job;
mod obj;
mod pieces;
mod ply;
mod sink;
mod stl;

use super::inputs::InputFiles;
use super::shard::Shard;
use super::{Preset, Progress};
use crate::error::{Result, require};
use crate::generator::Generator;
use crate::grid::{Region, Selection};
use crate::lod::LodPlanner;
use files::{Format, MeshFiles};
use glam::DVec3;
use job::Job;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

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
    /// The metres by which simplifying may move the surface.
    simplify: Option<f64>,
    is_capped: bool,
    is_merged: bool,
    has_water: bool,
    has_objects: bool,
    preset: Option<Preset>,
}

/// The levels of detail of an export.
#[derive(Clone, Copy, Debug)]
struct Lod {
    levels: u8,
    /// The point that the finest chunks surround.
    focus: DVec3,
}

/// What a [`MeshExport`] made.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// The number of chunks in the region, or in this shard of it.
    pub chunks: u64,
    /// The number of chunks that have triangles.
    pub meshed_chunks: u64,
    /// The number of the ground's vertices. One on a seam counts in each chunk that has it, unless they are merged.
    pub vertices: u64,
    /// The number of the ground's triangles.
    pub triangles: u64,
    /// The number of the water's triangles.
    pub water_triangles: u64,
    /// The number of scattered objects.
    pub objects: u64,
    /// Messages for the user about results that may not be what was meant.
    pub warnings: Vec<String>,
    /// The time spent on encoding and writing. Some of it overlaps the meshing of later chunks.
    #[serde(skip)]
    pub write_time: Duration,
}

impl MeshExport {
    /// An export of a region. Until it has a [`file`](Self::file), it only counts the meshes and drops them.
    pub fn new(region: Region) -> Self {
        Self {
            region,
            file: None,
            shard: Shard::WHOLE,
            lod: None,
            simplify: None,
            is_capped: false,
            is_merged: false,
            has_water: false,
            has_objects: false,
            preset: None,
        }
    }

    /// Names a `.glb`, `.obj`, `.ply` or `.stl` file.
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

    /// Uses fewer triangles, and moves the surface by about `metres` at most.
    ///
    /// See [`Chunk::simplified`](crate::Chunk::simplified).
    pub fn simplify(self, metres: f64) -> Self {
        Self { simplify: Some(metres), ..self }
    }

    /// Cuts the ground at the region's box, rounded out to whole voxels, and closes it there. The mesh is then a solid.
    pub fn capped(self, is_capped: bool) -> Self {
        Self { is_capped, ..self }
    }

    /// Writes one mesh with shared vertices, in place of one for each chunk. All of it is then held in memory.
    pub fn merge(self, is_merged: bool) -> Self {
        Self { is_merged, ..self }
    }

    /// Adds the graph's water to a GLB, as a translucent node named `water`.
    pub fn water(self, has_water: bool) -> Self {
        Self { has_water, ..self }
    }

    /// Adds the scattered objects of every chunk to a GLB.
    pub fn scatter(self, has_objects: bool) -> Self {
        Self { has_objects, ..self }
    }

    /// Writes a GLB that an engine imports whole. Only [`Preset::Godot`] applies to meshes.
    ///
    /// For Godot, the ground has colliders, and its first four layers or else its material are in `UV` and `UV2`. Each
    /// object is a node. `FILE.import` is written too, unless it exists.
    pub fn preset(self, preset: Preset) -> Self {
        Self { preset: Some(preset), ..self }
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
    fn plan<'a>(&'a self, generator: &'a Generator) -> Result<Job<'a>> {
        let selection = self.selection()?;
        let ordinals = self.shard.ordinals(selection.ordinals().end)?;
        generator.graph().density()?;
        self.check_contents(generator, &selection)?;
        let files = match &self.file {
            Some(path) => Some(self.checked_files(path, generator, &selection, ordinals.clone())?),
            None => None,
        };
        Ok(Job { export: self, generator, selection, ordinals, files })
    }

    /// Not generic, so that it is compiled once for all callbacks.
    fn export(&self, generator: &Generator, progress: Progress) -> Result<MeshReport> {
        let job = self.plan(generator)?;
        // If the GPU fails, all of it starts again on the CPU.
        generator.with_fallback(|_backend| job.run(progress))
    }

    /// Refuses what the graph cannot give, and settings that contradict each other.
    fn check_contents(&self, generator: &Generator, selection: &Selection) -> Result<()> {
        if let Some(metres) = self.simplify {
            require!(metres > 0.0 && metres.is_finite(), "simplify takes a positive number of metres, not {metres}");
            require!(
                !selection.layout().is_blocky(),
                "only surface nets can be simplified; blocky faces are merged already"
            );
        }
        if self.is_capped && !selection.layout().is_blocky() {
            let least_voxels = self.region.rounded_out().size().min_element() / selection.layout().voxel;
            require!(least_voxels.round() >= 2.0, "a capped box must be at least 2 voxels thick; use smaller voxels");
        }
        if self.has_water {
            require!(
                generator.graph().surface().water.is_some(),
                "the graph has no water; give its [surface] a `water` or a `water_radius`"
            );
        }
        if self.has_objects {
            generator.find_scatter_layers(&[])?;
        }
        require!(!self.is_merged || self.shard.is_whole(), "a merged mesh is made whole, so it cannot have shards");
        require!(self.preset.is_none_or(|preset| preset == Preset::Godot), "the only preset for meshes is godot");
        Ok(())
    }

    fn is_for_godot(&self) -> bool {
        self.preset == Some(Preset::Godot)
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
        let files = MeshFiles::new(path, generator, self.is_for_godot())?;
        let needing_glb = [(self.has_water, "water"), (self.has_objects, "scatter"), (self.is_for_godot(), "a preset")];
        for (is_used, what) in needing_glb {
            require!(!is_used || files.format == Format::Glb, "with {what}, {} must end in .glb", path.display());
        }
        let one_ordinal_per_file = if files.pattern.has_fields() {
            require!(!self.is_merged, "a merged mesh is one file; take the fields out of {}", path.display());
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
