//! Reads heights in memory, and then exports the same island as tiles for Unity, for three seeds.

use landform::{Generator, Graph, HeightmapExport, MapGrid, Options, Preset};

fn main() -> landform::Result<()> {
    let terrain = Generator::new(&Graph::parse(include_str!("graphs/island.toml"))?, Options::default())?;
    let overview = terrain.heightmap(MapGrid::new(256, 256).origin([-512.0; 2]).spacing(4.0))?;
    println!("the summit is at about {:.0} m", overview.values.iter().copied().fold(f32::MIN, f32::max));

    let tile = MapGrid::new(513, 513).origin([-512.0; 2]);
    let export =
        HeightmapExport::new(tile, "target/island/{seed}_{x}_{y}.raw").tiles(2, 2).seeds(0..3).preset(Preset::Unity);
    let report = export.run(&terrain)?;
    println!("wrote {} files\n{}", report.files, report.import.unwrap_or_default());
    Ok(())
}
