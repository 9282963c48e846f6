//! Several files of elevation are read as one, and all that watches a graph's files sees each of them.

use crate::common::cpu_options;
use crate::places::*;
use crate::scratch::ScratchDir;
use landform::{Graph, GraphBuilder, Loader, World};

/// In UTM zone 31, x = z = 0 is then at 500,000 east and 0 north.
fn on_the_equator() -> GraphBuilder {
    Graph::builder().geo([3.0, 0.0], Some("EPSG:32631"))
}

/// A square tile of a plane that rises by 1 m for each metre east, and by 2 for each metre north.
fn tile(side: usize, [x, north]: [f64; 2], cell: f64, raised_by: f64) -> Vec<u8> {
    ascii_grid([side; 2], [500_000.0 + x, north], cell, |east, north| east - 500_000.0 + 2.0 * north + raised_by)
}

#[test]
fn tiles_have_no_seam_and_the_first_with_data_wins() {
    let holed = ascii_grid([2, 1], [500_000.0, 0.0], 10.0, |east, _| if east > 500_000.0 { -9999.0 } else { 77.0 });
    let builder = on_the_equator()
        .file("patch.asc", holed)
        .file("tiles/b.ASC", tile(4, [40.0, 0.0], 10.0, 0.0))
        .file("tiles/a.asc", tile(4, [0.0, 0.0], 10.0, 0.0))
        .file("tiles/c.asc", tile(4, [40.0, 0.0], 10.0, 1000.0))
        .file("tiles/c.prj", b"EPSG:32631".as_slice())
        .file("tiles/._a.asc", b"not a tile".as_slice());
    let graph = with_elevation(builder, "path = ['patch.asc', 'tiles/*'], crs = 'EPSG:32631'").build().unwrap();
    let places = [[0.0, 0.0], [10.0, 0.0], [36.0, 15.0], [70.0, 30.0]];
    assert_heights(&graph, &places, &[77.0, 10.0, 6.0, 10.0], 1e-4, "the mosaic");
}

#[test]
fn coarse_tiles_fill_in_around_a_fine_one() {
    let builder = on_the_equator()
        .file("a.asc", tile(5, [1.0, -1.0], 2.0, 100.0))
        .file("b.asc", tile(4, [-75.0, 45.0], 30.0, 0.0))
        .file("c.asc", tile(4, [45.0, 45.0], 30.0, 0.0));
    let graph = with_elevation(builder, "path = '*.asc', crs = 'EPSG:32631'").build().unwrap();
    assert_heights(&graph, &[[3.0, 5.0], [-40.0, 20.0], [28.0, -33.0]], &[93.0, -80.0, 94.0], 0.02, "the mosaic");
}

#[test]
fn tiles_meet_across_the_180th_meridian() {
    let builder = Graph::builder()
        .file("S17E179.hgt", srtm_tile(|column, _| column))
        .file("S17W180.hgt", srtm_tile(|column, _| column + 1200));
    let graph = with_elevation(builder, "path = '*.hgt'").build().unwrap();
    // A column is 88.97 m wide there.
    assert_heights(&graph, &[[-889.7, 0.0], [889.7, 0.0]], &[1190.0, 1210.0], 0.05, "two tiles");

    let whole_earth = ascii_grid([360, 180], [0.5, 89.5], 1.0, |longitude, _| (longitude + 180.0) % 360.0 - 180.0);
    let builder = Graph::builder().geo([0.0, 0.0], None).file("earth.asc", whole_earth);
    let keys = "path = 'earth.asc', crs = 'EPSG:4326'";
    assert_refused(with_elevation(builder.clone(), keys), "`extent`");
    let graph =
        with_elevation(builder.clone(), &format!("{keys}, extent = [[-2e5, -2e5], [2e5, 2e5]]")).build().unwrap();
    assert_heights(&graph, &[[-111_325.0, 0.0], [111_325.0, 0.0]], &[-1.0, 1.0], 0.01, "a file of the whole Earth");

    let keys = "path = ['town.asc', 'earth.asc'], crs = 'EPSG:4326', extent = [[-9e4, -9e4], [9e4, 9e4]]";
    let town = ascii_grid([3, 3], [-0.01, 0.01], 0.01, |_, _| 50.0);
    let graph = with_elevation(builder.file("town.asc", town), keys).build().unwrap();
    assert_heights(&graph, &[[0.0, 0.0], [-55_660.0, 0.0]], &[50.0, -0.5], 0.01, "a town over the whole Earth");
}

#[test]
fn only_the_extent_counts_towards_the_limit() {
    let builder =
        on_the_equator().file("a.asc", tile(40, [0.0, 0.0], 1.0, 0.0)).file("b.asc", tile(2, [9e4, 9e4], 1.0, 0.0));
    let keys = "path = '*.asc', crs = 'EPSG:32631'";
    assert_refused(with_elevation(builder.clone(), keys), "2^30 pixels");

    let graph = with_elevation(builder.clone(), &format!("{keys}, extent = [[10, 10], [20, 20]]")).build().unwrap();
    // Two more pixels are kept on each side, and the last of those goes on for ever.
    assert_heights(&graph, &[[10.0, 20.0], [35.0, 15.0]], &[-30.0, -8.0], 0.0, "the extent");
    assert_refused(with_elevation(builder, &format!("{keys}, extent = [[-90, 10], [-80, 20]]")), "none of it lies in");
}

/// A folder with `g.toml`, which reads two tiles and their sidecars from `tiles/`.
fn folder_with_mosaic() -> ScratchDir {
    let dir = ScratchDir::new();
    std::fs::create_dir(dir.path("tiles")).unwrap();
    for (name, x) in [("a", 0.0), ("b", 40.0)] {
        dir.write(&format!("tiles/{name}.asc"), tile(4, [x, 0.0], 10.0, 0.0));
        dir.write(&format!("tiles/{name}.prj"), "EPSG:32631");
    }
    dir.write("g.toml", "assets.dem = { type = 'elevation', path = 'tiles/*.asc' }\nnodes.height = 'texture(dem)'");
    dir
}

#[test]
fn a_world_holds_every_tile_and_sidecar() {
    let dir = folder_with_mosaic();
    let graph = Graph::load(dir.path("g.toml")).unwrap();
    assert_eq!(graph.asset_files().count(), 4);
    drop(World::create(dir.path("a.world"), &graph, 1.0, cpu_options()).unwrap());
    std::fs::remove_dir_all(dir.path("tiles")).unwrap();

    let world = World::open(dir.path("a.world"), cpu_options()).unwrap();
    let places = [[-30.0, 0.0], [0.0, 0.0], [30.0, 5.0]];
    assert_heights(world.unedited().graph(), &places, &heights_at(&graph, &places), 0.0, "the world");
    assert_heights(&graph, &places, &[-25.0, 5.0, 25.0], 0.05, "the graph");
}

#[test]
fn a_resumed_export_sees_a_changed_sidecar() {
    let dir = folder_with_mosaic();
    let export = || {
        dir.run("heightmap g.toml --size 9 --backend cpu --resume -o h.tif");
        dir.read("h.tif")
    };
    let before = export();
    dir.write("tiles/a.prj", "EPSG:32632");
    dir.write("tiles/b.prj", "EPSG:32632");
    assert_ne!(export(), before);
}

#[test]
#[cfg(unix)]
fn the_asset_root_holds_for_patterns_and_sidecars() {
    let dir = folder_with_mosaic();
    let load = |root: &str| Loader::new().asset_root(dir.path(root)).load(dir.path("g.toml"));
    assert!(load("tiles").is_ok());

    std::fs::create_dir(dir.path("empty")).unwrap();
    let error = load("empty").unwrap_err().to_string();
    assert!(error.contains("outside the asset root") && !error.contains("a.asc"), "{error}");

    std::fs::rename(dir.path("tiles/b.prj"), dir.path("b.prj")).unwrap();
    std::os::unix::fs::symlink("../b.prj", dir.path("tiles/b.prj")).unwrap();
    assert!(load("tiles").unwrap_err().to_string().contains(".prj file cannot be used: it is outside the asset root"));
}
