//! Exports report their progress as a fraction that rises from 0 towards 1.

use crate::common::{cpu_options, example};
use crate::scratch::ScratchDir;
use landform::{Generator, HeightmapExport, MapGrid, MeshExport, Region};
use std::sync::Mutex;

/// One thread makes batches small, and makes the reports arrive in order.
fn hills_on_one_thread() -> Generator {
    Generator::new(&example("hills"), cpu_options().threads(1)).unwrap()
}

#[track_caller]
fn assert_rises_to(fractions: &[f64], min_last: f64) {
    assert!(fractions.len() >= 4, "too few reports: {fractions:?}");
    assert!(fractions.is_sorted(), "{fractions:?}");
    assert!((0.0..0.5).contains(&fractions[0]), "{fractions:?}");
    assert!((min_last..=1.0).contains(fractions.last().unwrap()), "{fractions:?}");
}

#[test]
fn a_mesh_export_reports_each_batch() {
    let generator = hills_on_one_thread();
    let whole = MeshExport::new(Region::new([-256.0, -64.0, -256.0], [256.0, 64.0, 256.0]));
    let dir = ScratchDir::new();
    let second_half = whole.clone().file(dir.path("chunks/{x}_{y}_{z}.ply")).shard(1, 2);

    for export in [whole, second_half] {
        let fractions = Mutex::new(Vec::new());
        export.run_with_progress(&generator, |fraction| fractions.lock().unwrap().push(fraction)).unwrap();
        // The last chunks are air, and only chunks with triangles move the fraction on.
        assert_rises_to(&fractions.into_inner().unwrap(), 0.99);
    }
}

#[test]
fn a_heightmap_export_reports_across_all_its_files() {
    let dir = ScratchDir::new();
    let export = HeightmapExport::new(MapGrid::new(129, 129), dir.path("{seed}/{x}_{y}.png")).tiles(2, 2).seeds(0..2);

    let fractions = Mutex::new(Vec::new());
    export.run_with_progress(&hills_on_one_thread(), |fraction| fractions.lock().unwrap().push(fraction)).unwrap();
    assert_rises_to(&fractions.into_inner().unwrap(), 1.0);
}
