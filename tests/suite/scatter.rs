//! Scattered objects stand on the true surface, keep their distance, and depend on nothing but the graph.

use crate::common::{cpu_options, generator_on, wait_until};
use crate::scratch::ScratchDir;
use landform::glam::{DVec3, Vec3};
use landform::{Backend, Brush, Budget, Generator, Graph, LodPlanner, Object, ObjectPatches, Region, Scene, World};
use std::f64::consts::PI;

const HILLS: &str = "nodes.height = '12 * fbm(p.xz, size = 90, octaves = 3)'";
const OVERHANGS: &str = "nodes.density = \"y + 16 * fbm(p, 'simplex', size = 30, octaves = 2)\"";

fn graph(terrain: &str, layers: &str) -> Graph {
    Graph::parse(&format!("{terrain}\n[scatter]\n{layers}")).unwrap()
}

fn cube(half_size: f64) -> Region {
    Region::new([-half_size; 3], [half_size; 3])
}

fn sorted(patches: ObjectPatches) -> Vec<Object> {
    let mut objects: Vec<Object> = patches.flat_map(|patch| patch.unwrap().objects).collect();
    objects.sort_by_key(|object| object.id);
    objects
}

/// A layer's objects in a region, in order of their ids.
fn objects(graph: &Graph, layer: &str, region: Region) -> Vec<Object> {
    sorted(generator_on(Backend::Cpu, graph).scatter(region, &[layer]))
}

/// The least distance from an object of one list to a different object of another.
fn closest(some: &[Object], others: &[Object]) -> f64 {
    let pairs = some.iter().flat_map(|one| others.iter().map(move |other| (one, other)));
    pairs.filter(|(a, b)| a.id != b.id).map(|(a, b)| a.position.distance(b.position)).fold(f64::INFINITY, f64::min)
}

#[test]
fn objects_lie_within_two_centimetres_of_the_surface_and_keep_their_spacing() {
    for terrain in [HILLS, OVERHANGS] {
        let graph = graph(terrain, "moss = { spacing = 2.5, steepest = 180 }");
        let moss = objects(&graph, "moss", cube(70.0));
        assert!(moss.len() as f64 >= 0.3 * (140.0f64 / 2.5).powi(2), "{}", moss.len());
        assert!(closest(&moss, &moss) >= 2.5);

        let reference = generator_on(Backend::Reference, &graph);
        for offset in [-0.02, 0.02] {
            let points: Vec<DVec3> = moss.iter().map(|one| one.position + one.normal.as_dvec3() * offset).collect();
            let densities = reference.sample(&["density"], &points).unwrap();
            assert!(densities.iter().all(|density| density * offset > 0.0), "{terrain}");
        }
    }
}

#[test]
fn any_box_on_any_back_end_gives_the_same_objects() {
    for terrain in [HILLS, OVERHANGS] {
        let graph = graph(terrain, "rocks.spacing = 7\ntrees = { spacing = 1.5, steepest = 120, avoid.rocks = 3 }");
        let (min, max) = (DVec3::new(-101.3, -2.0, 7.7), DVec3::new(-20.0, 5.5, 96.0));
        let mut expected = objects(&graph, "trees", cube(110.0));
        expected.retain(|tree| tree.position.cmpge(min).all() && tree.position.cmplt(max).all());
        assert!(expected.len() > 100);

        let one_thread = Generator::new(&graph, cpu_options().threads(1)).unwrap();
        for generator in [one_thread, generator_on(Backend::Gpu, &graph)] {
            assert!(sorted(generator.scatter(Region::new(min, max).voxel(4.0), &["trees"])) == expected, "{terrain}");
        }
    }
}

#[test]
fn the_count_follows_chance_and_raising_it_only_adds_objects() {
    let with_chance =
        |chance: f64| objects(&graph(HILLS, &format!("a = {{ spacing = 1, chance = {chance} }}")), "a", cube(400.0));
    let [rare, some, all] = [0.001, 0.3, 1.0].map(with_chance);
    assert!((rare.len() as f64 / all.len() as f64 / 0.001 - 1.0).abs() < 0.25, "{}", rare.len());
    assert!((some.len() as f64 / all.len() as f64 / 0.3 - 1.0).abs() < 0.02, "{}", some.len());
    for (fewer, more) in [(&rare, &some), (&some, &all)] {
        for object in fewer {
            let index = more.binary_search_by_key(&object.id, |other| other.id).unwrap();
            assert_eq!(&more[index], object);
        }
    }
}

#[test]
fn a_layer_keeps_clear_of_those_that_it_avoids() {
    let graph = graph(HILLS, "rocks.spacing = 15\ntrees = { spacing = 3, avoid.rocks = 6 }");
    let trees = objects(&graph, "trees", cube(100.0));
    assert!(trees.len() > 500);
    assert!((6.0..6.5).contains(&closest(&trees, &objects(&graph, "rocks", cube(110.0)))));
}

#[test]
fn a_planet_is_covered_evenly_and_its_objects_can_lean_with_the_ground() {
    let layers =
        "all = { spacing = 2, steepest = 180, align = 1, scale = [2, 3] }\ntop = { spacing = 2, steepest = 30 }";
    let graph = graph("nodes.density = 'length(p) - 60'", layers);
    let all = objects(&graph, "all", cube(64.0));
    assert!(all.len() as f64 >= 0.3 * 4.0 * PI * 30.0 * 30.0);
    // Slices of equal height have equal areas.
    for bottom in [-60.0, -20.0, 20.0] {
        let count = all.iter().filter(|one| (bottom..bottom + 40.0).contains(&one.position.y)).count();
        assert!((3.0 * count as f64 / all.len() as f64 - 1.0).abs() < 0.1, "{count} of {}", all.len());
    }
    for one in &all {
        assert!((one.rotation * Vec3::Y).distance(one.position.normalize().as_vec3()) < 1e-3);
        assert!((2.0..=3.0).contains(&one.scale));
    }

    let top = objects(&graph, "top", cube(64.0));
    assert!(top.len() > 100);
    for one in top {
        assert!(one.normal.y >= 30f32.to_radians().cos() - 1e-6);
        assert!((one.rotation * Vec3::Y).distance(Vec3::Y) < 1e-6);
    }
}

#[test]
fn a_tall_box_costs_no_more_than_its_surface() {
    let graph = graph(OVERHANGS, "a.spacing = 4");
    let tall = Region::new([-50.0, -1e7, -50.0], [50.0, 1e7, 50.0]);
    assert!(objects(&graph, "a", tall) == objects(&graph, "a", cube(50.0)));
}

#[test]
fn an_edit_removes_the_objects_whose_ground_it_digs_or_buries_and_adds_none() {
    let graph = graph("nodes.height = '0.25'", "a.spacing = 1");
    let mut world = World::in_memory(&graph, 1.0, cpu_options()).unwrap();
    let [pit, heap, paint] = [-20.0, 0.0, 20.0].map(|x| DVec3::new(x, 0.25, 0.0));
    world.apply(Brush::sphere(pit, 8.0).removing()).unwrap();
    world.apply(Brush::sphere(heap, 8.0).adding(1)).unwrap();
    world.apply(Brush::sphere(paint, 8.0).painting(2)).unwrap();

    let (before, after) = (objects(&graph, "a", cube(32.0)), sorted(world.scatter(cube(32.0), &["a"])));
    assert!(after.iter().all(|object| before.contains(object)));
    for object in before {
        let distance = object.position.distance(pit).min(object.position.distance(heap));
        if (distance - 8.0).abs() > 0.5 {
            assert_eq!(after.contains(&object), distance > 8.0, "{object:?}");
        }
    }
}

#[test]
fn a_scene_gives_the_objects_around_its_viewer_and_follows_edits() {
    let graph = graph(HILLS, "trees.spacing = 2");
    let mut world = World::in_memory(&graph, 1.0, cpu_options()).unwrap();
    let region = cube(512.0);
    let stream = world.stream(region, Budget::default()).unwrap();
    let mut scene = Scene::new(LodPlanner::new(region, 2, 40.0).unwrap(), stream).unwrap();
    scene.show_objects("trees", 50.0).unwrap();
    assert!(scene.show_objects("tree", 50.0).is_err() && scene.show_objects("trees", 1e9).is_err());

    let far_away = DVec3::new(250.0, 5.0, -130.0);
    for (viewer, digs) in [(DVec3::ZERO, false), (far_away, false), (far_away, true)] {
        if digs {
            world.apply(Brush::sphere(viewer, 25.0).removing()).unwrap();
        }
        wait_until(|| {
            scene.update(viewer).unwrap();
            !scene.is_placing_objects()
        });
        let mut shown: Vec<Object> = scene.objects("trees").copied().collect();
        shown.sort_by_key(|object| object.id);
        let mut expected = sorted(world.scatter(Region::new(viewer - 60.0, viewer + 60.0), &["trees"]));
        expected.retain(|object| object.position.distance(viewer) <= 50.0);
        assert!(expected.len() > 300 && shown == expected, "{} of {} at {viewer}", shown.len(), expected.len());
    }
}

#[test]
fn the_three_formats_hold_the_same_objects() {
    let dir = ScratchDir::new();
    let graph = graph(HILLS, "'=trees' = { spacing = 5, model = 'pine' }");
    dir.write("trees.toml", graph.source());
    for extension in ["csv", "json", "glb"] {
        dir.run(&format!("scatter trees.toml --min -60,-60,-60 --max 60,60,60 -o trees.{extension}"));
    }
    let expected = objects(&graph, "=trees", cube(60.0));
    let expected_ids: Vec<u64> = expected.iter().map(|object| object.id).collect();

    let csv = String::from_utf8(dir.read("trees.csv")).unwrap();
    assert_eq!(csv.lines().next(), Some("layer,id,x,y,z,nx,ny,nz,qx,qy,qz,qw,scale"));
    assert!(csv.lines().all(|line| !line.trim_start_matches('"').starts_with('=')), "a name has become a formula");
    let mut ids: Vec<u64> = csv.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, expected_ids);

    let records = dir.read_json("trees.json");
    assert_eq!(records.as_array().unwrap().len(), expected.len());
    for record in records.as_array().unwrap() {
        let index = expected_ids.binary_search(&record["id"].as_str().unwrap().parse().unwrap()).unwrap();
        assert_eq!(["x", "y", "z"].map(|key| record[key].as_f64().unwrap()), expected[index].position.to_array());
    }

    assert_eq!(dir.read_glb("trees.glb").instance_count(), expected.len());
}

#[test]
fn a_faulty_layer_is_refused_with_its_cause() {
    for (layers, phrase) in [
        ("a.chance = 1", "spacing"),
        ("a.spacing = 0", "spacing"),
        ("a = { spacing = 1, steepest = 181 }", "steepest"),
        ("a = { spacing = 1, scale = [2, 1] }", "scale"),
        ("a = { spacing = 1, avoid.b = 1 }", "`b`"),
        ("a = { spacing = 1, avoid.b = 1 }\nb = { spacing = 1, avoid.a = 1 }", "cycle"),
        ("a = { spacing = 1, model = 'missing.glb' }", "missing.glb"),
    ] {
        let error = Graph::parse(&format!("{HILLS}\n[scatter]\n{layers}")).expect_err(layers).to_string();
        assert!(error.lines().next().unwrap().contains(phrase), "{layers}: {error}");
    }
}
