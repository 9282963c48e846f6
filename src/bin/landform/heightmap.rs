use crate::common::{Common, Work};
use crate::console::{self, Outcome};
use crate::values;
use landform::{HeightmapExport, MapGrid, MapKind, Preset};
use std::ops::Range;
use std::path::PathBuf;

/// Writes heightmaps, or the maps that go with them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform heightmap island.toml --size 1025 --origin -512,-512 -o island.png
  landform heightmap island.toml --size 1025 --tiles 4x4 --preset unity -o 'tiles/{x}_{y}.raw'
  landform heightmap island.toml --size 256 --spacing 8 --seeds 0..200 --map hillshade -o 'seeds/{seed}.png'")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    /// Pixels in each file
    #[arg(long, value_name = "W[xH]", value_parser = values::size)]
    size: [u32; 2],
    /// Where the first pixel lies
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true, value_parser = values::array::<2>)]
    origin: [f64; 2],
    /// Metres between pixels
    #[arg(long, value_name = "METRES", default_value = "1", allow_hyphen_values = true, value_parser = values::number)]
    spacing: f64,
    /// The heights of the least and greatest 16-bit code [default: the extremes of all tiles]
    #[arg(long, value_name = "LO,HI", allow_hyphen_values = true, value_parser = values::array::<2>)]
    range: Option<[f64; 2]>,
    /// Where a graph without `height` is searched for its top surface
    #[arg(long, value_name = "LO,HI", default_value = "-256,256", allow_hyphen_values = true, value_parser = values::array::<2>)]
    y_range: [f64; 2],
    /// The step of that search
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
    /// Writes only share K of N, counted from 0
    #[arg(long, value_name = "K/N", default_value = "0/1", value_parser = values::shard)]
    shard: [u64; 2],
    /// Skips files that are complete and up to date
    #[arg(long)]
    resume: bool,
    /// 16 bits in .png, .raw or .r16; f32 metres in .tif, .exr or .r32
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Command {
    fn export(&self) -> HeightmapExport {
        let grid = MapGrid::new(self.size[0], self.size[1]).origin(self.origin).spacing(self.spacing);
        let mut export =
            HeightmapExport::new(grid.y_range(self.y_range[0], self.y_range[1]).y_step(self.y_step), &self.output)
                .kind(self.map)
                .weights(self.weights.iter().map(|name| name.trim()))
                .tiles(self.tiles[0], self.tiles[1])
                .shard(self.shard[0], self.shard[1])
                .resume(self.resume);
        export = self.range.into_iter().fold(export, |export, [low, high]| export.range(low, high));
        export = self.node.iter().fold(export, HeightmapExport::node);
        export = self.preset.into_iter().fold(export, HeightmapExport::preset);
        export = self.overlap.into_iter().fold(export, HeightmapExport::overlap);
        self.seeds.iter().cloned().fold(export, HeightmapExport::seeds)
    }

    pub fn run(self, common: &Common) -> Outcome {
        let generator = common.generator(&self.graph)?;
        let report = self.export().run_with_progress(&generator, console::progress())?;
        console::warn(&report.warnings);
        common.report(Work::of(&generator, report.write_time), &report, |how| {
            let mut words = format!(
                "{}: {} {} {how}",
                self.output.display(),
                report.files,
                if report.files == 1 { "file" } else { "files" }
            );
            if self.resume {
                words += &format!("; {} were complete", report.skipped_files);
            }
            words.extend(report.import.iter().map(|dialog| format!("\n{dialog}")));
            if report.import.is_some() && report.files > 1 {
                words += "\nEach other file's numbers are in the .json beside it.";
            }
            words
        })
    }
}
