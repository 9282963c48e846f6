//! `landform heightmap`: writes the heights of a graph or a world, or another map of it, to image files.

use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{JobReport, JobStats};
use crate::values::{self, Shard};
use landform::{Generator, Graph, HeightmapExport, HeightmapReport, MapGrid, MapKind, MapPlacement, Preset, World};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// Writes heightmaps, or the maps that go with them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform heightmap island.toml --size 1025 --origin -512,-512 -o island.png
  landform heightmap island.toml --size 1025 --tiles 4x4 --preset unity -o 'tiles/{x}_{y}.raw'
  landform heightmap island.toml --size 256 --spacing 8 --seeds 0..200 --map hillshade -o 'seeds/{seed}.png'")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    /// Pixels in each file [default: enough to cover the graph's extent]
    #[arg(long, value_name = "W[xH]", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Where the first pixel lies [default: the extent's min, or 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = values::array::<2>)]
    origin: Option<[f64; 2]>,
    /// Metres between pixels [default: the extent's cell, or what fits the extent to --size, or 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    spacing: Option<f64>,
    /// The heights of the least and greatest 16-bit code [default: the extremes of all tiles]
    #[arg(long, value_name = "LO,HI", allow_hyphen_values = true, value_parser = values::array::<2>)]
    range: Option<[f64; 2]>,
    /// Where a graph without `height` is searched for its top surface
    /// [default: -256,256, widened to hold the terrain of the graph's extent]
    #[arg(long, value_name = "LO,HI", allow_hyphen_values = true, value_parser = values::array::<2>)]
    y_range: Option<[f64; 2]>,
    /// The step of the search for the top surface
    #[arg(long, value_name = "METRES", default_value = "1", allow_hyphen_values = true, value_parser = values::number)]
    y_step: f64,
    /// Maps this node in place of the height
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// What the map shows
    #[arg(long, value_name = "KIND", value_enum, ignore_case = true, default_value_t)]
    map: MapKind,
    /// Writes these nodes as layer weights: a file for each with {node} in the name, and else one RGBA
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    weights: Vec<String>,
    /// Follows an engine's rules, and prints what to type into its import dialog
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true)]
    preset: Option<Preset>,
    /// Files along x and along z; the name holds {x} and {y}
    #[arg(long, value_name = "NxM", default_value = "1x1", value_parser = values::size)]
    tiles: [u32; 2],
    /// Pixels that neighbouring tiles share [default: 1, or 0 for unreal and godot]
    #[arg(long, value_name = "PIXELS")]
    overlap: Option<u32>,
    /// Repeats the job for each seed from A up to but not including B; the name holds {seed}
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, conflicts_with = "seed", value_parser = values::seeds)]
    seeds: Option<Range<i64>>,
    /// Cuts the job into N parts and writes only part K, where K counts from 0
    #[arg(long, value_name = "K/N", default_value = "0/1", value_parser = values::shard)]
    shard: Shard,
    /// Skips files that are complete and up to date
    #[arg(long)]
    resume: bool,
    /// 16 bits in .png, .raw or .r16; f32 metres in .tif, .exr or .r32
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let estimate = |graph: &Graph, _: Option<&World>| self.estimate(graph);
        common.run_on_graph_or_world(&self.source, estimate, |generator, world| {
            self.write(generator, world, console::progress_bar())
        })
    }

    pub fn estimate(&self, graph: &Graph) -> Outcome<Duration> {
        Ok(self.stand_in(graph)?.estimate(graph)?)
    }

    /// Works on a world, or else on the generator's graph.
    pub fn write(
        &self,
        generator: &Generator,
        world: Option<&World>,
        progress: impl Fn(f64) + Sync,
    ) -> Outcome<JobReport> {
        let grid = self.grid(generator.graph(), || Ok(generator.default_y_range()?))?;
        let exported = match world {
            Some(world) => world.export_heightmap(&self.export(grid), progress)?,
            None => self.export(grid).run_with_progress(generator, progress)?,
        };
        console::warn_all(&exported.warnings);

        let stats = JobStats::collect(generator, exported.write_time);
        let noun = if exported.files == 1 { "file" } else { "files" };
        let summary = format!("{}: {} {noun}", self.output.display(), exported.files);
        Ok(JobReport { details: self.details(&exported), ..JobReport::new(stats, &exported, summary) })
    }

    /// Reports the mistakes that can be found without computing any terrain.
    pub fn check(&self, generator: &Generator) -> Outcome {
        Ok(self.stand_in(generator.graph())?.check(generator)?)
    }

    /// What the export makes of the output's name, other than by filling in numbers.
    pub fn derived_names(&self, graph: &Graph) -> Vec<PathBuf> {
        // The names do not depend on the grid.
        self.export(MapGrid::new(1, 1)).file_names(graph)
    }

    /// The export, with a stand-in for the y-range that would take the terrain to find.
    fn stand_in(&self, graph: &Graph) -> Outcome<HeightmapExport> {
        let grid = self.grid(graph, || Ok(MapGrid::DEFAULT_Y_RANGE))?;
        Ok(self.export(grid))
    }

    fn grid(&self, graph: &Graph, default_y_range: impl FnOnce() -> Outcome<[f64; 2]>) -> Outcome<MapGrid> {
        if self.size.is_none() && graph.extent().is_none() {
            let message = "this needs --size, as in --size 1025, unless the graph has an [extent]";
            return Err(Failure::BadInput(message.into()));
        }
        let mut placement = MapPlacement::default();
        placement.size = self.size;
        placement.origin = self.origin;
        placement.spacing = self.spacing;
        placement.tiles = self.tiles;
        placement.overlap = self.overlap.unwrap_or(self.preset.map_or(1, Preset::default_overlap));
        let grid = placement.grid(graph)?;
        let [min_y, max_y] = self.y_range.map_or_else(default_y_range, Ok)?;
        Ok(grid.y_range(min_y, max_y).y_step(self.y_step))
    }

    /// The export that the flags describe.
    fn export(&self, grid: MapGrid) -> HeightmapExport {
        let [tiles_along_x, tiles_along_z] = self.tiles;
        let mut export = HeightmapExport::new(grid, &self.output)
            .kind(self.map)
            .weights(self.weights.iter().map(|name| name.trim()))
            .tiles(tiles_along_x, tiles_along_z)
            .shard(self.shard.index, self.shard.count)
            .resume(self.resume);
        if let Some([low, high]) = self.range {
            export = export.range(low, high);
        }
        if let Some(node) = &self.node {
            export = export.node(node);
        }
        if let Some(preset) = self.preset {
            export = export.preset(preset);
        }
        if let Some(overlap) = self.overlap {
            export = export.overlap(overlap);
        }
        if let Some(seeds) = &self.seeds {
            export = export.seeds(seeds.clone());
        }
        export
    }

    fn details(&self, exported: &HeightmapReport) -> String {
        let mut text = String::new();
        if self.resume {
            text += &format!("; {} were complete", exported.skipped_files);
        }
        if let Some(import_settings) = &exported.import {
            text += &format!("\n{import_settings}");
            if exported.files > 1 {
                text += "\nEach other file's numbers are in the .json beside it.";
            }
        }
        text
    }
}
