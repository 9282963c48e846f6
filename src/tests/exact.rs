//! Exact mode holds by construction, on each instruction set and each adapter.

use super::{chunks, example, on_cpu, random};
use crate::wgsl::Library;
use crate::{Backend, Error, Generator, Graph, MapGrid, Options, Region, adapters};
use fearless_simd::Level;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{BinaryOperator, Expression, MathFunction, Module, ScalarKind, Statement};

pub fn parse(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    (module, info)
}

/// The float operations that could differ between devices, each with the function that holds it.
fn loose_operations(source: &str) -> Vec<String> {
    let (module, info) = parse(source);
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(nth, entry)| (&entry.function, info.get_entry_point(nth)));
    let mut loose = Vec::new();
    for (function, info) in functions.chain(entries) {
        let is_float = |handle: naga::Handle<Expression>| {
            info[handle].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Float)
        };
        // A function of one operation, whose result goes straight to `pin`.
        let is_pinned = |handle| {
            function.body.iter().any(|statement| {
                matches!(statement, Statement::Call { function, arguments, .. }
                    if module.functions[*function].name.as_deref() == Some("pin") && arguments[..] == [handle])
            }) && function.expressions.len() <= function.arguments.len() + 2
        };
        for (handle, expression) in function.expressions.iter() {
            use {BinaryOperator::*, MathFunction::*};
            let is_safe = match *expression {
                Expression::Binary { op: Add | Subtract | Multiply, .. } | Expression::Math { fun: Floor, .. } => {
                    !is_float(handle) || is_pinned(handle)
                }
                Expression::Binary { .. } => !is_float(handle),
                Expression::Math { fun: Min | Max | Clamp | Abs, .. } => true,
                Expression::Math { arg, .. } => !is_float(handle) && !is_float(arg),
                _ => true,
            };
            loose.extend((!is_safe).then(|| format!("{expression:?} in {:?}", function.name)));
        }
    }
    loose
}

#[test]
fn exact_shaders_hold_only_pinned_sums_products_and_floors() {
    let graph = random::every_node();
    let plans = |graph: &Graph| {
        crate::plan::DensityPlans::new(
            graph.program(),
            &graph.nodes().flat_map(|name| graph.node(name).unwrap()).collect::<Vec<_>>(),
        )
    };
    let graphs = [graph, example("alpine")].map(|graph| crate::wgsl::Transpiled::density(&plans(&graph)).text);
    for library in [Library::Search, Library::Density] {
        graphs.iter().for_each(|graph| assert_eq!(loose_operations(&(graph.clone() + &library.text(true))), [""; 0]));
    }
    assert_eq!(loose_operations(&Library::Mesher.text(true)), [""; 0]);
    assert_eq!(loose_operations(&Library::Edits.text(false)), [""; 0], "edits are exact in both modes");
    assert!(loose_operations(&Library::Mesher.text(false)).len() >= 6, "the walk must see default arithmetic");
}

/// Exact mode on each instruction set that this CPU has, and on each adapter.
fn everywhere() -> Vec<Options> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        Some(best),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(best)];
    let usable: Vec<_> = adapters().into_iter().filter(|adapter| adapter.shortfall.is_none()).collect();
    assert!(!usable.is_empty(), "these tests need an adapter");
    let gpus =
        usable.into_iter().map(|adapter| Options::default().backend(Backend::Gpu).adapter(adapter.index.to_string()));
    levels
        .into_iter()
        .flatten()
        .map(|instruction_set| Options { instruction_set, ..on_cpu() })
        .chain(gpus)
        .map(|options| options.exact(true))
        .collect()
}

fn assert_same<T: PartialEq>(job: impl Fn(Options) -> T) {
    let first = job(on_cpu().exact(true));
    everywhere().into_iter().for_each(|options| assert!(job(options.clone()) == first, "{options:?} differs"));
}

fn bits(values: impl IntoIterator<Item = impl Into<f64>>) -> Vec<u64> {
    values.into_iter().map(|value| value.into().to_bits()).collect()
}

#[test]
fn every_node_has_the_same_bits_everywhere() {
    let (graph, random) = (random::every_node(), &mut fastrand::Rng::with_seed(5));
    let mut coordinate = |_| (random.f64() - 0.5) * 2f64.powi(if random.bool() { 4 } else { random.i32(-130..28) });
    let points: Vec<glam::DVec3> = (0..2000).map(|_| [0; 3].map(&mut coordinate).into()).collect();
    assert_same(|options| {
        bits(Generator::new(&graph, options).unwrap().sample(&graph.nodes().collect::<Vec<_>>(), &points).unwrap())
    });
}

#[test]
fn meshes_and_top_surfaces_have_the_same_bits_everywhere() {
    let (graph, region) = (example("caves"), Region::new([1e7, -20.0, 0.0], [1e7 + 40.0, 70.0, 30.0]).voxel(0.9));
    assert_same(|options| {
        let meshes: Vec<_> = chunks(&graph, options.clone(), region).into_iter().map(|chunk| chunk.mesh).collect();
        let vertices: Vec<u32> =
            meshes.iter().flat_map(|mesh| bytemuck::cast_slice::<_, u32>(&mesh.vertices).to_vec()).collect();
        let top = Generator::new(&example("overhangs"), options)
            .unwrap()
            .heightmap(MapGrid::new(70, 70).spacing(1.3).y_step(0.7));
        assert!(vertices.len() > 10_000);
        (meshes, vertices, bits(top.unwrap().values))
    });
}

#[test]
fn an_adapter_that_fails_the_self_test_is_never_used() {
    let (graph, options) = (example("hills"), Options::default().adapter("0").exact(true));
    let faulty =
        Options { fault: Some(["size < bitcast<u32>(TINY)", "size < bitcast<u32>(1e-30)"]), ..options.clone() };
    assert_eq!(Generator::new(&graph, options).unwrap().backend(), Backend::Gpu);
    assert!(matches!(Generator::new(&graph, faulty.clone().backend(Backend::Gpu)), Err(Error::Unsupported(_))));
    let automatic = Generator::new(&graph, faulty).unwrap();
    assert_eq!(automatic.backend(), Backend::Cpu);
    assert!(automatic.take_warnings()[0].contains("self-test"));
}
