use crate::common::{BoxFlags, Common, Work, is_world};
use crate::console::{self, Outcome};
use crate::values;
use landform::{MeshExport, MeshReport, MesherKind, World, glam::DVec3};
use std::path::PathBuf;

/// Meshes every chunk that overlaps a box, which is -128 to 128 on each axis unless told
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
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", requires = "lod", allow_hyphen_values = true, value_parser = values::point)]
    focus: DVec3,
    /// Does only share K of N, counted from 0
    #[arg(long, value_name = "K/N", default_value = "0/1", value_parser = values::shard)]
    shard: [u64; 2],
    /// A .glb, .obj or .ply file; with {x}, {y} and {z} in its name, one for each chunk
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let world = is_world(&self.source).then(|| common.world(&self.source, common.options())).transpose()?;
        let voxel = self.extent.voxel.or(world.as_ref().map(World::voxel_size)).unwrap_or(1.0);
        let region = self.extent.region(DVec3::splat(128.0))?.voxel(voxel).chunk_cells(self.chunk).mesher(self.mesher);
        let export = self.output.iter().fold(
            MeshExport::new(region).lod(self.lod, self.focus).shard(self.shard[0], self.shard[1]),
            MeshExport::file,
        );
        let generator =
            world.as_ref().map_or_else(|| common.generator(&self.source), |world| Ok(world.unedited().clone()))?;
        let report = match &world {
            Some(world) => world.export_with_progress(&export, console::progress())?,
            None => export.run_with_progress(&generator, console::progress())?,
        };
        console::warn(&report.warnings);
        let MeshReport { chunks, meshed_chunks, triangles, .. } = report;
        common.report(Work::of(&generator, report.write_time), &report, |how| {
            let file = self.output.map(|path| format!("{}: ", path.display())).unwrap_or_default();
            format!("{file}{triangles} triangles in {meshed_chunks} of {chunks} chunks, {how}")
        })
    }
}
