//! Exact mode gives the same bits on each instruction set and each adapter that this machine has.

use super::{chunks, example, instruction_sets, on_cpu, on_gpu, random};
use crate::wgsl::Library;
use crate::{Backend, Error, Generator, Graph, MapGrid, Options, Region, adapters};
use glam::DVec3;

/// Runs a job in exact mode on each instruction set and each adapter, and asserts that all results are equal.
fn assert_same_everywhere<T: PartialEq>(job: impl Fn(Options) -> T) {
    let expected = job(on_cpu().exact(true));
    for instruction_set in instruction_sets() {
        let options = Options { instruction_set, ..on_cpu() };
        assert!(job(options.exact(true)) == expected, "{instruction_set:?} differs");
    }

    let usable: Vec<_> = adapters().into_iter().filter(|adapter| adapter.shortfall.is_none()).collect();
    assert!(!usable.is_empty(), "these tests need an adapter");
    for adapter in usable {
        let options = on_gpu().adapter(adapter.index.to_string());
        assert!(job(options.exact(true)) == expected, "{} through {} differs", adapter.name, adapter.api);
    }
}

/// Unlike floats, their bits tell -0 from 0.
fn bits(values: impl IntoIterator<Item = impl Into<f64>>) -> Vec<u64> {
    values.into_iter().map(|value| value.into().to_bits()).collect()
}

#[test]
fn every_node_has_the_same_bits_everywhere() {
    let graph = random::every_node();
    let nodes: Vec<&str> = graph.nodes().collect();
    // Half of the coordinates are ordinary. The others range from below the least normal f32 to far from the origin.
    let mut rng = fastrand::Rng::with_seed(5);
    let mut coordinate = || {
        let fraction = rng.f64() - 0.5;
        let exponent = if rng.bool() { 4 } else { rng.i32(-130..28) };
        fraction * 2f64.powi(exponent)
    };
    let points: Vec<DVec3> = (0..2000).map(|_| DVec3::new(coordinate(), coordinate(), coordinate())).collect();

    assert_same_everywhere(|options| {
        let generator = Generator::new(&graph, options).unwrap();
        bits(generator.sample(&nodes, &points).unwrap())
    });
}

#[test]
fn meshes_have_the_same_bits_everywhere() {
    let graph = example("caves");
    let region = Region::new([1e7, -20.0, 0.0], [1e7 + 40.0, 70.0, 30.0]).voxel(0.9);
    assert_same_everywhere(|options| {
        let chunks = chunks(&graph, options, region);
        let mut vertex_bits: Vec<u32> = Vec::new();
        for chunk in &chunks {
            vertex_bits.extend_from_slice(bytemuck::cast_slice(&chunk.mesh.vertices));
        }
        assert!(vertex_bits.len() > 10_000);
        (chunks, vertex_bits)
    });
}

#[test]
fn top_surfaces_have_the_same_bits_everywhere() {
    let graph = example("overhangs");
    let grid = MapGrid::new(70, 70).spacing(1.3).y_step(0.7);
    assert_same_everywhere(|options| {
        let generator = Generator::new(&graph, options).unwrap();
        bits(generator.heightmap(grid).unwrap().values)
    });
}

#[test]
fn the_default_mode_is_near_exact_mode_on_each_instruction_set() {
    let graph = example("overhangs");
    let heights = |options| Generator::new(&graph, options).unwrap().heightmap(MapGrid::new(40, 40)).unwrap().values;
    let expected = heights(on_cpu().exact(true));
    for instruction_set in instruction_sets() {
        let actual = heights(Options { instruction_set, ..on_cpu() });
        assert!(actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01), "{instruction_set:?} differs");
    }
}

#[test]
fn a_quotient_or_a_root_that_is_a_float_is_met_by_a_device_that_rounds_loosely() {
    let graph = Graph::parse("nodes.results = '[x / z, sqrt(y), x / z < sqrt(y), sqrt(y) < x / z]'").unwrap();
    let mut points = Vec::new();
    let mut expected = Vec::new();
    for whole in (1..40).map(f64::from) {
        for divisor in [3.0, 7.0, -49.0, 0.375] {
            points.push(DVec3::new(whole * divisor, whole * whole, divisor));
            expected.extend([whole, whole, 0.0, 0.0]);
        }
    }
    // Each imitates a device whose results are two ulps out, as WGSL allows.
    for fault in [
        ["pin(a / b)", "bitcast<f32>(bitcast<u32>(a / b) - select(2u, 0u, a == 0.0))"],
        ["pin(a / b)", "bitcast<f32>(bitcast<u32>(a / b) + 2u)"],
        ["pin(sqrt(a))", "bitcast<f32>(bitcast<u32>(sqrt(a)) - 2u)"],
        ["pin(sqrt(a))", "bitcast<f32>(bitcast<u32>(sqrt(a)) + 2u)"],
    ] {
        assert!(Library::Pixels.text(false).contains(fault[0]));
        let generator = Generator::new(&graph, Options { fault: Some(fault), ..on_gpu() }).unwrap();
        assert_eq!(generator.sample(&["results"], &points).unwrap(), expected, "{fault:?}");
    }
}

#[test]
fn an_adapter_that_fails_the_self_test_is_never_used() {
    let graph = example("hills");
    let sound = Options::default().adapter("0").exact(true);
    // This imitates a device that flushes far too much to zero.
    let faulty = Options { fault: Some(["bitcast<u32>(TINY)", "bitcast<u32>(1e-30)"]), ..sound.clone() };
    assert_eq!(Generator::new(&graph, sound).unwrap().backend(), Backend::Gpu);

    let forced = Generator::new(&graph, faulty.clone().backend(Backend::Gpu));
    assert!(matches!(forced, Err(Error::Unsupported(_))));

    let automatic = Generator::new(&graph, faulty).unwrap();
    assert_eq!(automatic.backend(), Backend::Cpu);
    assert!(automatic.take_warnings()[0].contains("self-test"));
}
