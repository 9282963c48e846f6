//! `landform chunks`: meshes a box of a graph or a world, and writes the meshes to files.

use crate::box_flags::{BoxFlags, Corners, voxel_size};
use crate::common::Common;
use crate::console::{self, Outcome};
use crate::report::{JobReport, JobStats};
use crate::values::{self, Shard};
use landform::glam::DVec3;
use landform::{Generator, Graph, MeshExport, MeshReport, MesherKind, Preset, Region, World};
use std::path::PathBuf;
use std::time::Duration;

/// How far the default box reaches from the origin, in metres.
pub const DEFAULT_HALF_SIZE: DVec3 = DVec3::splat(128.0);

/// Meshes every chunk that overlaps a box, which by default is the graph's extent, or else -128 to 128 on each axis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform chunks island.toml --water --scatter --simplify 0.2 -o island.glb
  landform chunks island.toml --capped -o print.stl
  landform chunks island.toml --min -512,-64,-512 --max 512,192,512 -o 'chunks/{x}_{y}_{z}.glb'")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    #[command(flatten)]
    extent: BoxFlags,
    /// Cells along a chunk's side: 16, 32 or 64
    #[arg(long, value_name = "CELLS", default_value_t = 32)]
    chunk: u32,
    /// How samples become triangles
    #[arg(long, value_name = "KIND", value_enum, ignore_case = true, default_value_t)]
    mesher: MesherKind,
    /// Uses up to this many sizes of voxel, each twice the last
    #[arg(long, value_name = "N", default_value_t = 1)]
    lod: u8,
    /// Where the finest voxels are
    #[arg(
        long,
        value_name = "X,Y,Z",
        default_value = "0,0,0",
        requires = "lod",
        allow_hyphen_values = true,
        value_parser = values::point
    )]
    focus: DVec3,
    /// Cuts the job into N parts and does only part K, where K counts from 0
    #[arg(long, value_name = "K/N", default_value = "0/1", value_parser = values::shard)]
    shard: Shard,
    /// Uses fewer triangles, and moves the surface by about this much at most
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    simplify: Option<f64>,
    /// Cuts the ground at the box and closes it there, so that the mesh is a solid
    #[arg(long)]
    capped: bool,
    /// Writes one mesh with shared vertices, in place of one for each chunk
    #[arg(long)]
    merge: bool,
    /// Adds the graph's water to a GLB
    #[arg(long)]
    water: bool,
    /// Adds the graph's scattered objects to a GLB
    #[arg(long)]
    scatter: bool,
    /// Writes a GLB that an engine imports whole
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true)]
    preset: Option<Engine>,
    /// A .glb, .obj, .ply or .stl file; with {x}, {y} and {z} in its name, one for each chunk
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// Colliders, layers in UV and UV2, and import settings that keep the seams shut
    Godot,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let estimate = |graph: &Graph, world: Option<&World>| self.estimate(graph, world);
        common.run_on_graph_or_world(&self.source, estimate, |generator, world| {
            self.write(generator, world, console::progress_bar())
        })
    }

    pub fn estimate(&self, graph: &Graph, world: Option<&World>) -> Outcome<Duration> {
        Ok(self.stand_in(graph, world)?.estimate(graph)?)
    }

    /// Meshes a world, or else the generator's graph.
    pub fn write(
        &self,
        generator: &Generator,
        world: Option<&World>,
        progress: impl Fn(f64) + Sync,
    ) -> Outcome<JobReport> {
        self.check(generator, world)?;
        let region = self.extent.region(|| Corners::of_extent_or(generator, DEFAULT_HALF_SIZE))?;
        let export = self.export_of(region.voxel(voxel_size(self.extent.voxel, world, generator.graph())));
        let exported = match world {
            Some(world) => world.export_with_progress(&export, progress)?,
            None => export.run_with_progress(generator, progress)?,
        };
        console::warn_all(&exported.warnings);
        let stats = JobStats::collect(generator, exported.write_time);
        if self.extent.corners.are_missing() && generator.graph().extent().is_none() {
            warn_if_cut(generator, region)?;
        }
        Ok(JobReport::new(stats, &exported, self.summary(&exported)))
    }

    /// Reports the mistakes that can be found without computing any terrain.
    pub fn check(&self, generator: &Generator, world: Option<&World>) -> Outcome {
        Ok(self.stand_in(generator.graph(), world)?.check(generator)?)
    }

    /// The export, with a stand-in for any part of its box that would take the terrain to find.
    fn stand_in(&self, graph: &Graph, world: Option<&World>) -> Outcome<MeshExport> {
        let voxel = voxel_size(self.extent.voxel, world, graph);
        let corners = self.extent.corners.for_checking(graph, DEFAULT_HALF_SIZE)?;
        Ok(self.export_of(corners.region().voxel(voxel)))
    }

    fn export_of(&self, region: Region) -> MeshExport {
        let region = region.chunk_cells(self.chunk).mesher(self.mesher);
        let mut export = MeshExport::new(region)
            .lod(self.lod, self.focus)
            .shard(self.shard.index, self.shard.count)
            .capped(self.capped)
            .merge(self.merge)
            .water(self.water)
            .scatter(self.scatter);
        if let Some(metres) = self.simplify {
            export = export.simplify(metres);
        }
        if let Some(Engine::Godot) = self.preset {
            export = export.preset(Preset::Godot);
        }
        if let Some(path) = &self.output {
            export = export.file(path);
        }
        export
    }

    fn summary(&self, exported: &MeshReport) -> String {
        let MeshReport { chunks, meshed_chunks, triangles, water_triangles, objects, .. } = exported;
        let mut counts = format!("{triangles} triangles in {meshed_chunks} of {chunks} chunks,");
        if self.water {
            counts += &format!(" {water_triangles} triangles of water,");
        }
        if self.scatter {
            counts += &format!(" {objects} objects,");
        }
        match &self.output {
            Some(path) => format!("{}: {counts}", path.display()),
            None => counts,
        }
    }
}

/// Any box cuts land that goes on. But whoever meshes a planet in the default box most likely wanted all of it.
fn warn_if_cut(generator: &Generator, meshed: Region) -> Outcome {
    let Some(shape) = generator.closed_shape_region()? else { return Ok(()) };
    let [min, max] = shape.corners();
    let [meshed_min, meshed_max] = meshed.corners();
    if min.cmplt(meshed_min).any() || max.cmpgt(meshed_max).any() {
        let [min, max] = [min.floor(), max.ceil()].map(|DVec3 { x, y, z }| format!("{x},{y},{z}"));
        console::warn(format!("the default box may cut this shape; to mesh all of it, add --min {min} --max {max}"));
    }
    Ok(())
}
