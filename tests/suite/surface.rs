//! A graph's colour, layers, material and water reach each vertex and each map, on every back end.

use crate::camera::Camera;
use crate::common::{ALL_BACKENDS, FAST_BACKENDS, collect_chunks, cpu_options, density_graph, generator_on, wait_for};
use crate::scratch::ScratchDir;
use landform::glam::{DVec3, IVec3};
use landform::{Brush, Budget, Chunk, ChunkKey, Generator, Graph, MesherKind, Options, Region, SurfaceValues, World};
use std::collections::HashMap;

/// A rough slope. Its red follows x, its layers follow z, and its material changes at x = 0.
const SLOPE: &str = r##"
    [nodes]
    density = "y - x / 4 + 3 * fbm(p, size = 9, octaves = 2)"
    north = "-z"
    south = "z"
    everywhere = "8"

    [materials]
    sand = { id = 2, color = "#d8c38a" }
    brick = { id = 4, color = "#ff0000" }

    [surface]
    color = "[x / 40 + 0.5, 0.2, 2]"
    layers = ["north", "south", "everywhere"]
    material = "if(x > 0, sand, 7)"
    water = 1.5
"##;

fn slope() -> Graph {
    Graph::parse(SLOPE).unwrap()
}

fn region() -> Region {
    Region::new([-32.0; 3], [32.0; 3])
}

/// Each vertex's position, material and surface values.
fn vertices(chunks: &[Chunk]) -> Vec<(DVec3, u32, SurfaceValues)> {
    let mut vertices = Vec::new();
    for chunk in chunks {
        assert_eq!(chunk.mesh.surface.len(), chunk.mesh.vertices.len());
        for (vertex, &values) in chunk.mesh.vertices.iter().zip(&chunk.mesh.surface) {
            vertices.push((chunk.world_position(vertex), vertex.material, values));
        }
    }
    assert!(vertices.len() > 100);
    vertices
}

#[track_caller]
fn assert_byte_is(byte: u8, fraction: f64, tolerance: f64) {
    assert!((f64::from(byte) - 255.0 * fraction).abs() <= tolerance, "{byte} is not {fraction} of 255");
}

#[test]
fn each_vertex_has_the_values_of_its_own_position() {
    let regions = [region(), region().voxel(3.5), region().mesher(MesherKind::Blocky)];
    for (backend, region) in ALL_BACKENDS.into_iter().flat_map(|backend| regions.map(|region| (backend, region))) {
        for (position, material, values) in vertices(&collect_chunks(&generator_on(backend, &slope()), region)) {
            assert_byte_is(values.color[0], (position.x / 40.0 + 0.5).clamp(0.0, 1.0), 0.51);
            assert_eq!(values.color[1..], [51, 255, 255]);

            let weights = [(-position.z).max(0.0), position.z.max(0.0), 8.0];
            for (byte, weight) in values.layers.into_iter().zip(weights) {
                assert_byte_is(byte, weight / weights.iter().sum::<f64>(), 1.01);
            }
            assert_eq!(values.layers.map(u32::from).iter().sum::<u32>(), 255);

            assert_eq!(material, if position.x > 0.0 { 2 } else { 7 }, "{backend} at {position}");
            assert!((f64::from(values.water_depth) - (1.5 - position.y)).abs() < 1e-4, "{backend} at {position}");
        }
    }
}

#[test]
fn exact_mode_gives_the_same_values_on_both_back_ends_and_in_both_chunks_of_a_seam() {
    let [on_cpu, on_gpu] = FAST_BACKENDS.map(|backend| {
        let generator = Generator::new(&slope(), Options::default().backend(backend).exact(true)).unwrap();
        collect_chunks(&generator, region().voxel(0.7))
    });
    assert!(on_cpu == on_gpu);

    let mut values_at = HashMap::new();
    let mut shared = 0;
    for (position, _, values) in vertices(&on_cpu) {
        if let Some(other) = values_at.insert(position.to_array().map(f64::to_bits), values) {
            assert_eq!(values, other);
            shared += 1;
        }
    }
    assert!(shared > 100, "{shared}");
}

#[test]
fn where_all_weights_are_zero_the_first_layer_takes_all() {
    let builder = Graph::builder().node("height", "0.5").node("a", "0").node("b", "-1").layers(&["a", "b"]);
    let graph = builder.build().unwrap();
    for backend in ALL_BACKENDS {
        for (_, _, values) in vertices(&collect_chunks(&generator_on(backend, &graph), region())) {
            assert_eq!(values.layers, [255, 0, 0, 0, 0, 0, 0, 0], "{backend}");
        }
    }
}

#[test]
fn without_a_colour_a_vertex_has_its_material_s_and_a_plain_graph_has_no_values() {
    let graph = Graph::builder().node("height", "0.5").node("material", "sand").material("sand", 2, "#d8c38a");
    let graph = graph.build().unwrap();
    for backend in ALL_BACKENDS {
        for (_, material, values) in vertices(&collect_chunks(&generator_on(backend, &graph), region())) {
            assert_eq!((material, values.color), (2, [0xd8, 0xc3, 0x8a, 255]), "{backend}");
        }
        let plain = collect_chunks(&generator_on(backend, &density_graph("y - 0.5")), region());
        assert!(!plain.is_empty() && plain.iter().all(|chunk| chunk.mesh.surface.is_empty()), "{backend}");
    }
}

#[test]
fn an_edited_vertex_takes_its_material_s_colour_if_it_has_one() {
    let [brick_ball, plain_ball] = [-12.0, 12.0].map(|z| DVec3::new(0.0, 20.0, z));
    for backend in ALL_BACKENDS {
        let mut world = World::in_memory(&slope(), 1.0, Options::default().backend(backend)).unwrap();
        world.apply(Brush::sphere(brick_ball, 5.0).adding(4)).unwrap();
        world.apply(Brush::sphere(plain_ball, 5.0).adding(9)).unwrap();
        let chunks: Vec<Chunk> = world.chunks(region()).map(Result::unwrap).collect();

        let mut on_balls = 0;
        for (position, material, values) in vertices(&chunks) {
            let is_on = |ball: DVec3| position.distance(ball) < 6.0;
            assert_eq!(values.color == [255, 0, 0, 255], is_on(brick_ball), "{backend} at {position}");
            assert_eq!((material == 4, material == 9), (is_on(brick_ball), is_on(plain_ball)), "{backend}");
            on_balls += usize::from(is_on(brick_ball));
        }
        assert!(on_balls > 100, "{backend}");
    }
}

#[test]
fn a_mesh_on_the_device_has_a_buffer_of_values_only_if_its_graph_has_any() {
    let camera = Camera::open().unwrap();
    for (backend, graph) in
        FAST_BACKENDS.into_iter().flat_map(|backend| [(backend, slope()), (backend, density_graph("y - 4"))])
    {
        let options = Options::default().backend(backend).device(&camera.device, &camera.queue);
        let generator = Generator::new(&graph, options).unwrap();
        let mut stream = generator.stream_on_device(region(), Budget::default()).unwrap();
        stream.request([ChunkKey::new(0, IVec3::ZERO)]).unwrap();
        let (_, chunk) = wait_for(|| stream.poll().unwrap().pop());
        assert_eq!(chunk.unwrap().surface_buffer().is_some(), graph.has_surface_values(), "{backend}");
    }
}

#[test]
fn maps_show_the_colour_and_the_layers_and_an_image_can_be_draped_again() {
    let dir = ScratchDir::new();
    dir.write("slope.toml", SLOPE);
    let grid = "--size 41 --origin -20,-20";
    dir.run(&format!("heightmap slope.toml {grid} --map color -o color.png"));
    let colors = image::open(dir.path("color.png")).unwrap().into_rgb8();
    for (column, _, pixel) in colors.enumerate_pixels() {
        assert_byte_is(pixel[0], f64::from(column) / 40.0, 0.51);
        assert_eq!(pixel.0[1..], [51, 255]);
    }

    dir.run(&format!("heightmap slope.toml {grid} --map layers -o layers.png"));
    dir.run(&format!("heightmap slope.toml {grid} --weights north,south,everywhere -o weights.png"));
    assert!(dir.read("layers.png") == dir.read("weights.png"));

    let draped = "assets.photo = { type = 'image', path = 'color.png', origin = [-20, -20] }
                  nodes.height = '0'
                  surface.color = 'color_texture(photo)'";
    dir.write("draped.toml", draped);
    dir.run(&format!("heightmap draped.toml {grid} --map color -o draped.png"));
    assert!(image::open(dir.path("draped.png")).unwrap().into_rgb8() == colors);
}

#[test]
fn a_preview_lights_a_colour_and_never_repaints_it() {
    let dir = ScratchDir::new();
    dir.write("red.toml", "nodes.height = '90 * fbm(p.xz, size = 100)'\nsurface.color = '#c00'");
    for view in ["--view map", "--eye 0,400,1 --target 0,0,0"] {
        dir.run(&format!("preview red.toml --size 96x96 --backend cpu {view} -o red.png"));
        let picture = image::open(dir.path("red.png")).unwrap().into_rgb8();
        // The middle is clear of any caption.
        for (x, y) in (24..72).flat_map(|x| (24..64).map(move |y| (x, y))) {
            let [red, green, blue] = picture[(x, y)].0;
            assert!(red > green && red > blue, "{view} has {:?} at {x}, {y}", [red, green, blue]);
        }
    }
}

#[test]
fn a_faulty_surface_is_refused_with_its_cause() {
    for (table, phrase) in [
        ("surface.color = 'color(\"#12345\")'", "#rrggbb"),
        ("surface.color = 'p.xz'", "color"),
        ("surface.colour = '#fff'", "color"),
        ("surface.layers = ['missing']", "missing"),
        ("surface.layers = []", "layers"),
        ("surface = { water = 0, water_radius = 9 }", "water_radius"),
        ("surface.water = 'y'", "water"),
        ("materials.sand = { id = 256 }", "255"),
        ("assets.strata = { type = 'ramp', stops = [] }", "stops"),
    ] {
        let error = Graph::parse(&format!("nodes.height = '0'\n{table}")).expect_err(table).to_string();
        let message = error.lines().next().unwrap();
        assert!(message.contains(phrase), "{table}: {error}");
    }
}

#[test]
fn a_param_recolours_without_a_new_generator() {
    let builder = Graph::builder().param("red", 0.0).node("height", "0.5").surface("color", "[red, 0, 0]");
    let mut generator = Generator::new(&builder.build().unwrap(), cpu_options()).unwrap();
    for (red, byte) in [(0.0, 0), (0.2, 51)] {
        generator.set_param("red", red).unwrap();
        assert_eq!(vertices(&collect_chunks(&generator, region()))[0].2.color, [byte, 0, 0, 255]);
    }
}
