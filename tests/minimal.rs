//! The library works with none of its features, as a game server builds it.
//!
//! `.ci/run` runs these tests with `--no-default-features`. They also run with the rest, which shows that the features
//! change no result.

use landform::glam::DVec3;
use landform::{Backend, Generator, Graph, HeightmapExport, MapGrid, MeshExport, Options, Region, Template};

fn exact_generator(template: &str) -> Generator {
    let graph = Graph::parse(Template::named(template).unwrap().text()).unwrap();
    Generator::new(&graph, Options::default().backend(Backend::Cpu).exact(true)).unwrap()
}

#[test]
fn values_are_the_pinned_ones() {
    let points = [DVec3::ZERO, DVec3::new(100.5, 20.0, -73.25), DVec3::new(-1e7, -9.0, 3e6)];
    let values = exact_generator("alpine").sample(&["density"], &points).unwrap();
    assert_eq!(values, [9.790237f32, 30.160816, -4.3953686].map(f64::from));
}

#[test]
fn meshes_and_heightmaps_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let generator = exact_generator("hills");

    let region = Region::new([0.0, -64.0, 0.0], [32.0, 64.0, 32.0]);
    let mesh_path = folder.path().join("hills.glb");
    let report = MeshExport::new(region).file(&mesh_path).run(&generator).unwrap();
    assert!(report.triangles >= 2 * 32 * 32);
    assert!(std::fs::read(mesh_path).unwrap().starts_with(b"glTF"));

    let grid = MapGrid::new(33, 33);
    let map_path = folder.path().join("hills.r32");
    HeightmapExport::new(grid, &map_path).run(&generator).unwrap();
    let written: Vec<f32> = bytemuck::pod_collect_to_vec(&std::fs::read(map_path).unwrap());
    assert_eq!(written, generator.heightmap(grid).unwrap().values);
}

#[test]
fn a_geotiff_on_a_utm_zone_is_placed() {
    let graph = Graph::builder()
        .geo([7.420_483_2, 43.734_704_5], Some("EPSG:32632"))
        .file("dem.tif", include_bytes!("data/places/lzw.tif").as_slice())
        .asset("dem", "{ type = 'image', path = 'dem.tif' }")
        .node("height", "texture(dem, filter = 'nearest')");
    let generator = Generator::new(&graph.build().unwrap(), Options::default().backend(Backend::Cpu)).unwrap();
    assert_eq!(generator.sample(&["height"], &[DVec3::new(5.0, 0.0, 5.0)]).unwrap(), [424.0]);
}

#[test]
#[cfg(not(feature = "gpu"))]
fn without_the_gpu_feature_auto_takes_the_cpu_and_gpu_is_refused() {
    let generator = exact_generator("hills");
    let automatic = Generator::new(generator.graph(), Options::default()).unwrap();
    assert_eq!(automatic.backend(), Backend::Cpu);
    assert!(automatic.take_warnings().is_empty());

    let error = Generator::new(generator.graph(), Options::default().backend(Backend::Gpu)).unwrap_err();
    assert!(matches!(error, landform::Error::NoAdapter(_)));
    assert!(error.to_string().contains("`gpu` feature"), "{error}");
}
