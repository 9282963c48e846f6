//! `landform chunks`: meshes a box of a graph or a world, and writes the meshes to files.

use crate::box_flags::{BoxFlags, Corners, voxel_size};
use crate::common::{Common, is_world};
use crate::console::{self, Outcome};
use crate::report::{self, JobStats};
use crate::values::{self, Shard};
use landform::glam::DVec3;
use landform::{Generator, MeshExport, MeshReport, MesherKind, Region, World};
use std::path::PathBuf;

/// How far the default box reaches from the origin, in metres.
const DEFAULT_HALF_SIZE: DVec3 = DVec3::splat(128.0);

/// Meshes every chunk that overlaps a box, which by default is the graph's extent, or else -128 to 128 on each axis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform chunks island.toml -o island.glb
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
    /// A .glb, .obj or .ply file; with {x}, {y} and {z} in its name, one for each chunk
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let (generator, exported) = if is_world(&self.source) {
            let world = common.open_world(&self.source, common.options())?;
            let export = self.export(world.unedited(), Some(&world))?;
            let exported = world.export_with_progress(&export, console::progress_bar())?;
            (world.unedited().clone(), exported)
        } else {
            let generator = common.load_generator(&self.source)?;
            let export = self.export(&generator, None)?;
            let exported = export.run_with_progress(&generator, console::progress_bar())?;
            (generator, exported)
        };
        console::warn_all(&exported.warnings);

        let stats = JobStats::collect(&generator, exported.write_time);
        report::print(common, stats, &exported, |timing| self.summary(&exported, timing))
    }

    /// The export that the flags describe. A world or the graph's extent supplies the defaults.
    fn export(&self, generator: &Generator, world: Option<&World>) -> Outcome<MeshExport> {
        let voxel = voxel_size(self.extent.voxel, world, generator.graph());
        if generator.graph().extent().is_some() {
            // Finding the default box may take a whole erosion, so try the other flags on one voxel first.
            let one_voxel = Region::new(DVec3::ZERO, DVec3::splat(voxel));
            self.export_of(one_voxel.voxel(voxel)).lod(self.lod, DVec3::ZERO).check(generator)?;
        }
        let region = self.extent.region(|| Corners::of_extent_or(generator, DEFAULT_HALF_SIZE))?;
        Ok(self.export_of(region.voxel(voxel)))
    }

    fn export_of(&self, region: Region) -> MeshExport {
        let region = region.chunk_cells(self.chunk).mesher(self.mesher);
        let export = MeshExport::new(region).lod(self.lod, self.focus).shard(self.shard.index, self.shard.count);
        match &self.output {
            Some(path) => export.file(path),
            None => export,
        }
    }

    fn summary(&self, exported: &MeshReport, timing: &str) -> String {
        let MeshReport { chunks, meshed_chunks, triangles, .. } = exported;
        let counts = format!("{triangles} triangles in {meshed_chunks} of {chunks} chunks, {timing}");
        match &self.output {
            Some(path) => format!("{}: {counts}", path.display()),
            None => counts,
        }
    }
}
