//! A graph and a seed give the same world in every release. If a value here changes, users' worlds have changed.

use crate::common::{EXAMPLES, collect_chunks, cpu_options, example, generator_on, random_points};
use landform::glam::DVec3;
use landform::{Backend, Chunk, Generator, Graph, Region};

/// A short hash of all the vertices and indices, in hexadecimal.
fn mesh_hash(chunks: &[Chunk]) -> String {
    let mut hasher = blake3::Hasher::new();
    for chunk in chunks {
        hasher.update(bytemuck::cast_slice(&chunk.mesh.vertices));
        hasher.update(chunk.mesh.indices.as_bytes());
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

#[test]
fn each_example_is_pinned() {
    let points = [[0.0; 3], [100.5, 20.0, -73.25], [-1e7, -9.0, 3e6]].map(DVec3::from);
    let region = Region::new([-64.0, -128.0, -64.0], [64.0, 640.0, 64.0]).voxel(2.0);

    let mut pinned = String::new();
    for name in EXAMPLES {
        let graph = example(name);
        let reference = generator_on(Backend::Reference, &graph).sample(&["density"], &points).unwrap();

        let generator = Generator::new(&graph, cpu_options().exact(true)).unwrap();
        let hash = mesh_hash(&collect_chunks(&generator, region));
        let densities = generator.sample(&["density"], &points).unwrap();
        let exact: Vec<f32> = densities.into_iter().map(|density| density as f32).collect();

        pinned += &format!("{name}\n  reference {reference:.6?}\n  exact {exact:?}\n  mesh {hash}\n");
    }
    insta::assert_snapshot!(pinned);
}

#[test]
fn colors_layers_and_water_depths_are_pinned() {
    let graph = Graph::parse(
        "nodes = { height = '9 * fbm(p.xz, size = 50)', grass = 'y / 4', rock = 'frac(x / 7)' }
         surface = { color = '[grass, rock, 0.5]', layers = ['grass', 'rock'], water = 1.5 }",
    );
    let generator = Generator::new(&graph.unwrap(), cpu_options().exact(true)).unwrap();
    let mut hasher = blake3::Hasher::new();
    for chunk in collect_chunks(&generator, Region::new([-32.0; 3], [32.0; 3])) {
        assert_eq!(chunk.mesh.surface.len(), chunk.mesh.vertices.len());
        hasher.update(bytemuck::cast_slice(&chunk.mesh.surface));
    }
    assert_eq!(&hasher.finalize().to_hex()[..16], "e97e02d03a9d3055");
}

/// Games store the ids of objects, so neither those nor the places may change.
#[test]
fn scattered_objects_are_pinned() {
    let layers = "scatter.trees = { spacing = 3, chance = 0.5, scale = [1, 2] }
                  scatter.moss = { spacing = 5, steepest = 180, align = 0.5, avoid = { trees = 2 } }
                  scatter.pebbles = { spacing = 0.5, chance = 'frac(x / 9) / 20', steepest = 180 }
                  scatter.huts = { spacing = 20, steepest = 180 }";
    let terrains = ["height = '9 * fbm(p.xz, size = 50)'", "density = 'y + 14 * fbm(p, octaves = 2, size = 20)'"];

    let mut pinned = String::new();
    for terrain in terrains {
        let graph = Graph::parse(&format!("nodes.{terrain}\n{layers}")).unwrap();
        let generator = generator_on(Backend::Cpu, &graph);
        for layer in graph.scatter_layers() {
            let patches = generator.scatter(Region::new([-40.0; 3], [40.0; 3]), &[layer]);
            let mut objects: Vec<_> = patches.flat_map(|patch| patch.unwrap().objects).collect();
            objects.sort_by_key(|object| object.id);
            let hash = blake3::hash(format!("{objects:?}").as_bytes()).to_hex();
            pinned += &format!("{layer} on {terrain}: {} objects, hash {}\n", objects.len(), &hash[..16]);
        }
    }
    insta::assert_snapshot!(pinned);
}

/// Each map node, and each setting and output of `erode`, on an extent that is neither square nor a power of two.
const MAP_NODES: &str = r#"
    seed = 9
    extent = { min = [-700, 100], max = [1500, 1700], cell = 8 }
    [nodes]
    hills = "200 * fbm(p.xz, 'simplex', size = 900, octaves = 7)"
    eroded = "erode(hills)"
    wear = "erode(hills, output = 'wear')"
    deposit = "erode(hills, output = 'deposit')"
    weak = "erode(hills, strength = 0.3, sediment = 0, rain = 0.5, seed = 1)"
    strong = "erode(hills, strength = 3, valley_size = 1000, talus_angle = 25, sediment = 3, rain = 2)"
    varied = "erode(hills, hardness = x / 1000, rain = z / 1000, sea_level = -30)"
    slumped = "slump(hills, angle = 12)"
    drained = "flow(hills, rain = z / 1000)"
    lake = "lakes(hills, min_depth = 3)"
    bank = "rivers(hills, min_area = 50000)"
    narrow_blur = "blur(hills, 10)"
    wide_blur = "blur(hills, 150)"
    baked = "bake(hills)"
    levelled = "autolevel(hills)"
    to_summits = "distance_to_mask(hills > 60)"
    sky = "occlusion(hills)"
"#;

#[test]
fn each_map_node_is_pinned() {
    let graph = Graph::parse(MAP_NODES).unwrap();
    let generator = Generator::new(&graph, cpu_options().exact(true)).unwrap();
    // These lie between the samples, and reach past the fade.
    let points = random_points(20_000, DVec3::new(400.0, 0.0, 900.0), 1500.0);

    let mut pinned = String::new();
    for node in graph.nodes() {
        let values = generator.sample(&[node], &points).unwrap();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let hash = blake3::hash(bytemuck::cast_slice(&values)).to_hex();
        pinned += &format!("{node}: mean {mean:.4}, hash {}\n", &hash[..16]);
    }
    insta::assert_snapshot!(pinned);
}
