//! Exports report their progress as a fraction that rises from 0 towards 1, and jobs can be cancelled.

use crate::common::{ALL_BACKENDS, cpu_options, density_graph, example};
use crate::scratch::ScratchDir;
use landform::glam::DVec3;
use landform::{Backend, Error, Generator, HeightmapExport, MapGrid, MeshExport, Region};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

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

#[test]
fn every_job_fails_while_the_cancel_flag_is_set() {
    let region = Region::new([0.0; 3], [4.0; 3]);
    for backend in ALL_BACKENDS {
        let flag = Arc::new(AtomicBool::new(true));
        let options = cpu_options().backend(backend).cancel_flag(flag.clone());
        let generator = Generator::new(&example("hills"), options).unwrap();
        let run_each = || {
            [
                generator.sample(&["height"], &[DVec3::ZERO]).map(drop),
                generator.heightmap(MapGrid::new(2, 2)).map(drop),
                generator.volume(region).map(drop),
                generator.raycast(DVec3::ZERO, DVec3::Y, 1.0).map(drop),
            ]
        };
        assert!(run_each().iter().all(|result| matches!(result, Err(Error::Cancelled))), "{backend}");
        flag.store(false, Ordering::Relaxed);
        assert!(run_each().iter().all(Result::is_ok), "{backend}");
    }
}

#[test]
fn the_cancel_flag_stops_a_ray_on_its_way() {
    // This is always air, but bounds only prove that for a few centimetres at a time.
    let graph = density_graph("sin(x) * sin(x) + cos(x) * cos(x) - 0.99");
    let flag = Arc::new(AtomicBool::new(false));
    let generator = Generator::new(&graph, cpu_options().cancel_flag(flag.clone())).unwrap();

    let ray = std::thread::spawn(move || generator.raycast(DVec3::ZERO, DVec3::X, 1e9));
    std::thread::sleep(Duration::from_millis(100));
    flag.store(true, Ordering::Relaxed);

    assert!(matches!(ray.join().unwrap(), Err(Error::Cancelled)));
}

#[test]
fn the_cancel_flag_stops_the_search_of_a_huge_region_of_air() {
    let air = Region::new([-5e5, 1000.0, -5e5], [5e5, 1001.0, 5e5]).chunk_cells(32);
    for backend in [Backend::Cpu, Backend::Gpu] {
        let flag = Arc::new(AtomicBool::new(false));
        let options = cpu_options().backend(backend).cancel_flag(flag.clone());
        let generator = Generator::new(&example("hills"), options).unwrap();

        let first_chunk = std::thread::spawn(move || generator.chunks(air).next());
        std::thread::sleep(Duration::from_millis(100));
        flag.store(true, Ordering::Relaxed);

        assert!(matches!(first_chunk.join().unwrap(), Some(Err(Error::Cancelled))), "{backend}");
    }
}
