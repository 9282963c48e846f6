//! The figures in `docs/performance.md` that `landform bench` does not give. Arguments pick groups by name.

#[path = "../common/mod.rs"]
mod common;
mod games;
mod world;

use common::*;
use landform::glam::DVec3;
use landform::{
    Backend, Budget, ChunkKey, Generator, Graph, HeightmapExport, LodPlanner, MapGrid, MeshExport, Options, Preview,
    Region, Scene, View,
};
use std::path::Path;
use std::process::Command;
use tiff::encoder::{Compression, TiffEncoder, colortype::GrayI16};

/// The environment variable that makes this program load one graph, print its peak memory and stop.
const GRAPH_TO_LOAD: &str = "LANDFORM_BENCH_GRAPH_TO_LOAD";

fn main() {
    if let Some(graph) = std::env::var_os(GRAPH_TO_LOAD) {
        Graph::load(graph).unwrap();
        print!("{}", peak_memory());
        return;
    }
    let groups: [(&str, fn()); 10] = [
        // First, since it reads the process's peak memory.
        ("stream", stream),
        ("assets", assets),
        ("elevation", elevation),
        ("compile", compile),
        ("growth", growth),
        ("export", export),
        ("world", world::run),
        ("games", games::run),
        ("ticks", world::ticks),
        ("preview", preview),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    groups
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .for_each(|(_, run)| run());
}

fn show(what: &str, milliseconds: f64) {
    println!("{what:<64}{milliseconds:>10.3} ms");
}

/// The process's peak resident memory so far, with its unit. Only Linux tells it.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.map_or("unknown", str::trim).into()
}

fn example(name: &str) -> Graph {
    Graph::parse(example_text(name)).unwrap()
}

fn on(backend: Backend, graph: &Graph) -> Generator {
    Generator::new(graph, Options::default().backend(backend)).unwrap()
}

fn assets() {
    let mut random = fastrand::Rng::with_seed(1);
    let mask: Vec<f32> = (0..4096 * 4096).map(|_| f32::from(random.u16(..) < 60)).collect();
    let builder = Graph::builder().image("mask", &mask, 4096, [0.0; 2], 1.0).node("height", "distance_transform(mask)");
    show("distance transform of a 4096² mask, with loading", best(3, || builder.clone().build().unwrap()));

    for roads in [10, 1000] {
        // Winding roads of 100 segments each, over the same 4 km square.
        let mut road = |_| {
            let (mut at, mut heading) = ([random.f64() * 4096.0, random.f64() * 4096.0], random.f64() * 7.0);
            let mut step = |_| {
                heading += random.f64() * 0.6 - 0.3;
                at = [at[0] + 8.0 * heading.cos(), at[1] + 8.0 * heading.sin()];
                at
            };
            (0..=100).map(&mut step).collect::<Vec<_>>()
        };
        let lines: Vec<Vec<[f64; 2]>> = (0..roads).map(&mut road).collect();
        let builder = Graph::builder().lines("roads", &lines.iter().map(Vec::as_slice).collect::<Vec<_>>(), 6.0);
        let terrain = on(Backend::Cpu, &builder.clone().node("height", "distance_to_lines(roads)").build().unwrap());
        let time = best(3, || terrain.heightmap(MapGrid::new(2048, 2048).spacing(2.0)).unwrap());
        show(&format!("distance_to_lines at 2048² pixels, {} segments", 100 * roads), time);

        let graded = builder.node("height", "grade(roads, 100 * fbm(p.xz, size = 900))");
        let start = || {
            let terrain = on(Backend::Cpu, &graded.clone().build().unwrap());
            terrain.compute_maps().unwrap();
            terrain
        };
        show(&format!("  grade: loading and smoothing those {} km", roads * 8 / 10), best(3, start));
        let terrain = start();
        show("  grade at 2048² pixels", best(3, || terrain.heightmap(MapGrid::new(2048, 2048).spacing(2.0)).unwrap()));
    }
}

/// Loads a square degree of one-second pixels from a file, and places it on a metric grid.
fn elevation() {
    const SIDE: u32 = 3601;
    let hills = on(Backend::Cpu, &example("alpine")).heightmap(MapGrid::new(SIDE, SIDE).spacing(30.0)).unwrap();
    let heights: Vec<i16> = hills.values.iter().map(|height| (10.0 * height) as i16).collect();
    let folder = tempfile::tempdir().unwrap();

    let big_endian: Vec<u8> = heights.iter().flat_map(|height| height.to_be_bytes()).collect();
    std::fs::write(folder.path().join("N46E008.hgt"), big_endian).unwrap();
    let file = std::fs::File::create(folder.path().join("tile.tif")).unwrap();
    let mut tiff = TiffEncoder::new(file).unwrap().with_compression(Compression::Lzw);
    tiff.write_image::<GrayI16>(SIDE, SIDE, &heights).unwrap();
    let second = 1.0 / 3600.0;
    std::fs::write(folder.path().join("tile.tfw"), format!("{second} 0 0 -{second} 8 47")).unwrap();

    for name in ["N46E008.hgt", "tile.tif"] {
        let graph = folder.path().join("place.toml");
        let asset = format!("{{ type = 'elevation', path = '{name}', crs = 'EPSG:4326' }}");
        std::fs::write(&graph, format!("assets.dem = {asset}\nnodes.height = 'texture(dem)'")).unwrap();
        let first_height =
            || on(Backend::Cpu, &Graph::load(&graph).unwrap()).sample(&["height"], &[DVec3::ZERO]).unwrap();
        show(&format!("{name}, 3601² pixels in degrees: from the file to a height"), best(3, first_height));
    }

    for (part, extent) in [("10 km of it", "extent = [[-5000, -5000], [5000, 5000]]"), ("all of it", "")] {
        let graph = folder.path().join("place.toml");
        std::fs::write(&graph, format!("[assets.dem]\ntype = 'elevation'\npath = 'N46E008.hgt'\n{extent}")).unwrap();
        println!("  peak memory to load {part}: {}", peak_memory_to_load(&graph));
    }
}

/// Loads the graph in a fresh process, since this one would reuse the pages that it has freed.
fn peak_memory_to_load(graph: &Path) -> String {
    let this_program = std::env::current_exe().unwrap();
    let output = Command::new(this_program).env(GRAPH_TO_LOAD, graph).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Set `MESA_SHADER_CACHE_DISABLE=true`, or a driver's own cache hides the work.
fn compile() {
    let noise = |nth: usize| {
        format!(
            "fbm({}, '{}', size = {}, seed = {nth})",
            ["p", "p.xz"][nth % 2],
            ["perlin", "simplex"][nth / 2 % 2],
            20 + nth
        )
    };
    let fifty = Graph::builder()
        .node("density", &format!("y + {}", (0..50).map(noise).collect::<Vec<_>>().join(" + ")))
        .build()
        .unwrap();
    for (name, graph) in [("alpine", example("alpine")), ("fifty noises", fifty)] {
        let column = Region::new([0.0, -64.0, 0.0], [32.0, 160.0, 32.0]);
        show(
            &format!("{name}: from nothing to the first chunk on the GPU"),
            best(1, || on(Backend::Gpu, &graph).chunks(column).next().unwrap().unwrap()),
        );
    }
}

fn growth() {
    let terrain = on(Backend::Cpu, &example("overhangs"));
    let time = |runs, region| best(runs, || MeshExport::new(region).run(&terrain).unwrap());
    show("headline world", time(20, headline_box()));
    show("  ten times as wide", time(5, Region::new([-2560.0, -128.0, -256.0], [2560.0, 128.0, 256.0])));
    show("  ten times as tall", time(20, Region::new([-256.0, -1280.0, -256.0], [256.0, 1280.0, 256.0])));
    let origins: Vec<DVec3> = terrain.chunks(headline_box()).map(|chunk| chunk.unwrap().origin).collect();
    let alone = |origin: DVec3| best(1, || terrain.chunks(Region::new(origin, origin + 32.0)).next());
    let mut times: Vec<f64> = origins.into_iter().map(alone).collect();
    times.sort_by(f64::total_cmp);
    show("  its median surface chunk, alone", times[times.len() / 2]);
    let (far, reach) = (DVec3::new(16_777_216.0, 0.0, 0.0), DVec3::new(256.0, 128.0, 256.0));
    show("  2^24 m from the origin", time(20, Region::new(far - reach, far + reach)));
}

fn preview() {
    let terrain = on(Backend::Cpu, &example("alpine"));
    for view in [View::Solid, View::Map, View::Slice, View::Octaves] {
        show(&format!("alpine at 1280 by 720: {view:?}"), best(3, || Preview::new(view).run(&terrain).unwrap()));
    }
}

fn export() {
    let (terrain, folder) = (on(Backend::Cpu, &example("hills")), tempfile::tempdir().unwrap());
    let job = |name: &str| HeightmapExport::new(MapGrid::new(8192, 8192), folder.path().join(name));
    show("8192² hills as RAW, with a given range", best(3, || job("h.raw").range(-60.0, 60.0).run(&terrain).unwrap()));
    for name in ["h.raw", "h.png", "h.tif", "h.exr"] {
        show(&format!("8192² hills as {name}"), best(3, || job(name).run(&terrain).unwrap()));
    }
}

fn stream() {
    let (terrain, world) = (on(Backend::Cpu, &example("alpine")), Region::new([-1e6, -128.0, -1e6], [1e6, 256.0, 1e6]));
    let (planner, eye) = (LodPlanner::new(world, 6, 4000.0).unwrap(), |metres: u32| {
        DVec3::new(0.8, 0.0, 0.6) * f64::from(metres) + DVec3::Y * 30.0
    });
    let mut scene = Scene::new(planner.clone(), terrain.stream(world, Budget::default()).unwrap()).unwrap();
    let mut polls = Vec::new();
    let mut fly_to = |metres| {
        while {
            polls.push(best(1, || scene.update(eye(metres)).unwrap()));
            scene.pending() > 0
        } {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    };
    show("alpine out to 4 km: filling the scene", best(1, || fly_to(0)));
    for kilometres in [0..1, 1..10, 10..100] {
        (1000 * kilometres.start..1000 * kilometres.end).step_by(250).for_each(&mut fly_to);
        println!("  peak memory after {} km: {}", kilometres.end, peak_memory());
    }
    polls.sort_by(f64::total_cmp);
    [("median", 0.5), ("99th percentile", 0.99), ("longest", 1.0)].into_iter().for_each(|(name, share)| {
        show(&format!("  Scene::update: {name}"), polls[((polls.len() - 1) as f64 * share) as usize]);
    });

    let mut planner = planner;
    let keys = planner.update(eye(0)).unwrap().add;
    let (mut stream, mut longest) = (terrain.stream(world, Budget::default()).unwrap(), 0f64);
    stream.request(keys.iter().copied()).unwrap();
    while stream.pending() > 0 {
        longest = longest.max(best(1, || stream.poll().unwrap()));
        std::thread::sleep(std::time::Duration::from_millis(16));
    }
    show("  Stream::poll at 60 Hz while it fills: longest", longest);
    let apart: Vec<ChunkKey> = keys.iter().map(|key| ChunkKey::new(key.level, key.index)).collect();
    show("  its chunks, stitched", best(15, || terrain.chunks_for(world, &keys).count()));
    show("  the same chunks, apart", best(15, || terrain.chunks_for(world, &apart).count()));
    let meshed = |keys: &[ChunkKey]| terrain.chunks_for(world, keys).count() as f64;
    let remeshed: f64 = (1..=64).map(|step| meshed(&planner.update(eye(32 * step)).unwrap().add)).sum();
    println!(
        "  each 32 m of a 2 km flight remeshes {:.1}% of its {} meshes",
        100.0 * remeshed / 64.0 / meshed(&keys),
        meshed(&keys)
    );
}
