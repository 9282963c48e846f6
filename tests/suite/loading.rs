//! Graphs from files and from the builder: which assets they may read, their functions, and the causes of errors.

use crate::common::generator_on;
use crate::scratch::ScratchDir;
use landform::glam::DVec3;
use landform::{Backend, Error, Graph, HeightmapExport, Loader, MapGrid};
use std::error::Error as _;
use std::io;

/// Writes `project/land.toml`, whose height is the one pixel of the image at `asset_path`.
///
/// `project/inside.r32` holds 7, and `outside.r32` and `project_backup/beside.r32` hold 9.
fn project_that_reads(asset_path: &str) -> ScratchDir {
    let dir = ScratchDir::new();
    dir.write("project/inside.r32", 7f32.to_le_bytes());
    dir.write("outside.r32", 9f32.to_le_bytes());
    dir.write("project_backup/beside.r32", 9f32.to_le_bytes());
    let graph = format!("assets.dem = {{ type = 'image', path = '{asset_path}' }}\nnodes.height = 'texture(dem)'");
    dir.write("project/land.toml", graph);
    dir
}

fn load_within_project(dir: &ScratchDir) -> landform::Result<Graph> {
    Loader::new().asset_root(dir.path("project")).load(dir.path("project/land.toml"))
}

fn value_at(graph: &Graph, node: &str, point: DVec3) -> f64 {
    generator_on(Backend::Cpu, graph).sample(&[node], &[point]).unwrap()[0]
}

#[test]
fn an_asset_root_allows_the_files_within_it() {
    for path in ["inside.r32", "../project/inside.r32"] {
        let graph = load_within_project(&project_that_reads(path)).unwrap();
        assert_eq!(value_at(&graph, "height", DVec3::ZERO), 7.0, "{path}");
    }
}

#[test]
fn an_asset_root_refuses_the_files_outside_it() {
    // The second folder's name only starts with the root's.
    for path in ["../outside.r32", "../project_backup/beside.r32"] {
        let dir = project_that_reads(path);
        let unrestricted = Graph::load(dir.path("project/land.toml")).unwrap();
        assert_eq!(value_at(&unrestricted, "height", DVec3::ZERO), 9.0, "{path}");

        let error = load_within_project(&dir).unwrap_err();
        assert!(error.to_string().contains("outside the asset root"), "{path}: {error}");
        dir.assert_refuses("check project/land.toml --asset-root project", &["outside the asset root"]);
    }
}

#[test]
#[cfg(unix)]
fn an_asset_root_refuses_a_link_that_leads_outside_it() {
    let dir = project_that_reads("link.r32");
    std::os::unix::fs::symlink(dir.path("outside.r32"), dir.path("project/link.r32")).unwrap();

    let error = load_within_project(&dir).unwrap_err();
    assert!(error.to_string().contains("outside the asset root"), "{error}");
}

#[test]
fn a_builder_s_function_sees_its_inputs_its_nodes_and_the_params() {
    let graph = Graph::builder()
        .param("gain", 10.0)
        .function("cone", &["position", "radius"], &[("distance", "length(position)")], "gain * (radius - distance)")
        .node("height", "cone(p.xz, 8) + cone(p.xz - [3, 0], radius = 1)")
        .build()
        .unwrap();

    // The point is 5 m from the first cone's centre, and 4 m from the second's.
    let point = DVec3::new(3.0, 0.0, 4.0);
    assert_eq!(value_at(&graph, "height", point), 10.0 * (8.0 - 5.0) + 10.0 * (1.0 - 4.0));
    assert_eq!(value_at(&graph, "height", DVec3::ZERO), 10.0 * 8.0 + 10.0 * (1.0 - 3.0));
}

#[test]
fn a_builder_s_function_may_not_call_itself() {
    let builder = Graph::builder().function("forever", &["a"], &[], "forever(a)").node("height", "forever(x)");
    let error = builder.build().unwrap_err();
    assert!(matches!(error, Error::Graph(_)) && error.to_string().contains("forever"), "{error}");
}

#[test]
fn errors_of_reading_and_writing_give_their_cause() {
    let dir = ScratchDir::new();
    let cause = |error: &Error| error.source()?.downcast_ref::<io::Error>().map(io::Error::kind);

    let unreadable = Graph::load(dir.path("missing.toml")).unwrap_err();
    assert_eq!(cause(&unreadable), Some(io::ErrorKind::NotFound));

    // A file stands where the output's folder would be.
    let generator = generator_on(Backend::Cpu, &Graph::parse("nodes.height = 'x'").unwrap());
    let export = HeightmapExport::new(MapGrid::new(2, 2), dir.path("hills.toml/map.png"));
    let unwritable = export.run(&generator).unwrap_err();
    assert!(matches!(unwritable, Error::Write(..)) && cause(&unwritable).is_some(), "{unwritable:?}");
}
