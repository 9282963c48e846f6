//! What the library offers to editors: reloading a changed text cheaply, describing nodes, and cancelling work.

use crate::common::{cpu_options, example, generator_on};
use crate::scratch::ScratchDir;
use landform::{
    Backend, Error, Generator, Graph, HeightmapExport, Loader, MapGrid, MeshExport, NodeType, ParameterKind, Region,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const ERODED_IMAGE: &str = "assets.dem = { type = 'image', path = 'dem.r32', pixel_size = 64 }\n\
                            assets.twin = { type = 'image', path = 'dem.r32' }\n\
                            extent = { min = 0, max = 64, cell = 2 }\n\
                            nodes.height = 'erode(texture(dem))'\n";

#[test]
fn a_changed_text_keeps_the_assets_and_the_erosion_that_it_leaves_alone() {
    let dir = ScratchDir::new();
    dir.write("dem.r32", bytemuck::cast_slice(&[0.0f32, 10.0, 20.0, 50.0]));
    let path = dir.path("unsaved.toml");
    let first = Loader::new().parse_as_file(&path, ERODED_IMAGE).unwrap();
    let mut generator = generator_on(Backend::Cpu, &first);
    assert!(!generator.has_computed_maps());
    generator.compute_maps().unwrap();

    // Without its file, only an asset that is reused can load.
    std::fs::remove_file(dir.path("dem.r32")).unwrap();
    let reload = |text: &str| Loader::new().reuse_assets(&first).parse_as_file(&path, text);
    generator.set_graph(&reload(&format!("# Moved down.\n{ERODED_IMAGE}nodes.more = 'x'")).unwrap());
    assert!(generator.has_computed_maps());
    assert!(reload(&ERODED_IMAGE.replace("pixel_size = 64", "pixel_size = 32")).is_err());
    assert!(Loader::new().reuse_assets(&first).parse_as_file(dir.path("elsewhere/a.toml"), ERODED_IMAGE).is_err());

    // The second asset to read a file still lists it once the first is gone.
    let twin_alone = reload("assets.twin = { type = 'image', path = 'dem.r32' }").unwrap();
    assert!(twin_alone.asset_files().eq([dir.path("dem.r32").as_path()]));
}

#[test]
fn a_generator_s_cpu_twin_needs_no_shader_and_shares_its_maps() {
    let graph = Graph::parse("extent = { min = 0, max = 64, cell = 2 }\nnodes.height = 'bake(x * z)'").unwrap();
    let on_gpu = generator_on(Backend::Gpu, &graph);
    let on_cpu = on_gpu.on_cpu();
    on_cpu.heightmap(MapGrid::new(8, 8)).unwrap();
    assert_eq!((on_cpu.backend(), on_gpu.backend()), (Backend::Cpu, Backend::Gpu));
    assert_eq!(on_gpu.stats().shaders, 0);
    on_gpu.heightmap(MapGrid::new(8, 8)).unwrap();
    assert_eq!((on_gpu.stats().shaders, on_gpu.stats().maps_computed), (1, 1));
}

#[test]
fn the_cancel_flag_stops_each_kind_of_job_and_leaves_no_file() {
    let flag = Arc::new(AtomicBool::new(false));
    let generator = Generator::new(&example("hills"), cpu_options().threads(1).cancel_flag(flag.clone())).unwrap();
    let dir = ScratchDir::new();
    let region = Region::new([-512.0, -64.0, -512.0], [512.0, 64.0, 512.0]);
    let cancel = |_| flag.store(true, Ordering::Relaxed);
    let assert_cancelled = |result: landform::Result<()>| {
        assert!(matches!(result, Err(Error::Cancelled)), "{result:?}");
        flag.store(false, Ordering::Relaxed);
    };

    let map = HeightmapExport::new(MapGrid::new(2048, 2048), dir.path("out/map.png"));
    assert_cancelled(map.run_with_progress(&generator, cancel).map(drop));
    assert_cancelled(
        MeshExport::new(region).file(dir.path("out/mesh.glb")).run_with_progress(&generator, cancel).map(drop),
    );
    assert_eq!(dir.path("out").read_dir().map_or(0, Iterator::count), 0);

    let mut eroding = generator.clone();
    eroding.set_graph(&example("volcano"));
    assert_cancelled(eroding.compute_maps_while(|| false));
    cancel(0.0);
    assert_cancelled(eroding.compute_maps());
    map.run(&generator).unwrap();
}

#[test]
fn the_nodes_own_costs_add_up_to_that_of_the_output() {
    let text = "extent = { min = 0, max = 1024 }\n[nodes]\nground = 'warp(p.xz, size = 90)'\n\
                land = 'erode(fbm(p.xz, size = 99, octaves = 9))'\ndensity = 'y - slope(land) + simplex(ground)'";
    let graph = Graph::parse(text).unwrap();
    let [ground, land, density] = &graph.node_summaries()[..] else { panic!("there are three nodes") };
    assert_eq!((ground.components, ground.depends_on_y, density.depends_on_y), (2, false, true));
    assert!(ground.map_time.is_zero() && !land.map_time.is_zero());

    // `land` itself is only read at the four points of the slope.
    let total = graph.output_costs()[0].1.as_nanos() as f64;
    assert!((ground.nanoseconds + density.nanoseconds - total).abs() < 2.0, "{ground:?} {density:?} {total}");
}

#[test]
fn the_preview_region_holds_the_thin_parts_of_a_shape() {
    let [min, max] = generator_on(Backend::Cpu, &example("shapes")).preview_region().unwrap().corners();
    // The ring reaches 39 m from the middle.
    assert!(min.x.max(min.z) < -38.8 && max.x.min(max.z) > 39.3 && max.max_element() < 60.0, "{min} {max}");
}

#[test]
fn each_slider_of_the_catalog_spans_its_default_and_its_suggestion() {
    let mut sliders = 0;
    for node_type in NodeType::all() {
        for parameter in node_type.parameters() {
            assert_eq!(parameter.kind() == ParameterKind::Word, !parameter.words().is_empty());
            let Some(range) = parameter.range() else { continue };
            sliders += 1;
            let numbers =
                [parameter.default_value(), parameter.suggestion()].into_iter().flatten().flat_map(str::parse::<f64>);
            for number in numbers {
                assert!(range.contains(&number), "{}: {parameter}", node_type.name());
            }
        }
    }
    assert!(sliders > 60, "only {sliders} parameters have a range");
}
