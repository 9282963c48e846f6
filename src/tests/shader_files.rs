//! Writes out every shader that the templates need, for `scripts/second-opinion` to give to another compiler.

use super::exact_shaders::parse_and_validate;
use super::random;
use crate::plan::{DensityPlans, Plan};
use crate::wgsl::{Library, RasterShader, Transpiled};
use crate::{Graph, Template};
use std::path::PathBuf;

/// The name and the text of each module that a graph's jobs compile.
fn modules_of(graph: &Graph, exact: bool) -> Vec<(String, String)> {
    let every_node: Vec<_> = graph.nodes().flat_map(|name| graph.node(name).unwrap()).collect();
    let terrain: Vec<_> = graph.density().ok().into_iter().chain(graph.material()).collect();
    let density_roots = if terrain.is_empty() { &every_node } else { &terrain };
    let density = Transpiled::density(&DensityPlans::new(graph.program(), density_roots)).text;
    let values = |roots| Transpiled::values(&Plan::values(graph.program(), roots)).text;

    let mut modules =
        vec![(Library::Density, density.clone()), (Library::Search, density), (Library::Pixels, values(&every_node))];
    if graph.has_surface_values() {
        modules.push((Library::Surface, values(&graph.surface().vertex_roots)));
    }
    modules.into_iter().map(|(library, text)| (format!("{library:?}"), text + &library.text(exact))).collect()
}

#[test]
#[ignore = "it writes files, to the folder that LANDFORM_SHADERS names"]
fn every_shader_is_valid_and_is_written_out() {
    let folder = PathBuf::from(std::env::var_os("LANDFORM_SHADERS").expect("LANDFORM_SHADERS names a folder"));
    let write = |name: String, text: &str| {
        parse_and_validate(text);
        std::fs::write(folder.join(format!("{name}.wgsl")), text).unwrap();
    };

    let templates = Template::all().iter().map(|template| (template.name(), Graph::parse(template.text()).unwrap()));
    let graphs: Vec<_> = templates.chain([("every_node", random::every_node())]).collect();
    for (mode, exact) in [("default", false), ("exact", true)] {
        for (name, graph) in &graphs {
            for (library, text) in modules_of(graph, exact) {
                write(format!("{name}-{library}-{mode}"), &text);
            }
        }
        for library in [Library::Mesher, Library::Edits, Library::Copies, Library::Probes] {
            write(format!("{library:?}-{mode}"), &library.text(exact));
        }
    }
    for (name, text) in RasterShader::all() {
        write(format!("raster-{name}"), &text);
    }
}
