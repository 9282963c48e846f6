//! Composes the shaders, and validates each with naga in both arithmetic modes.

#[allow(dead_code)]
#[path = "src/constants.rs"]
mod constants;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::path::Path;

const GRAPH_LIBRARY: &[&str] = &[
    "graph/memory",
    "graph/lattice",
    "graph/strands",
    "graph/fractal",
    "graph/cellular",
    "graph/mandelbrot",
    "graph/tables",
];

/// Each module's name, whether a graph goes with it, and its own files.
const MODULES: [(&str, bool, &[&str]); 6] = [
    ("pixels", true, &["jobs/pixels"]),
    ("search", true, &["jobs/pixels", "jobs/search"]),
    ("density", true, &["chunks/batch", "chunks/density"]),
    (
        "mesher",
        false,
        &["chunks/batch", "chunks/classify", "chunks/scan", "chunks/emit", "chunks/vertex", "chunks/faces"],
    ),
    ("edits", false, &["chunks/batch", "chunks/edits"]),
    ("probes", false, &["jobs/probes"]),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=shaders");
    for (name, has_graph, files) in MODULES {
        let library = if has_graph { GRAPH_LIBRARY } else { &[] };
        let module = read(&[files, library, &["arithmetic/floats"]].concat())? + "\n" + &constants::wgsl();
        for arithmetic in ["arithmetic/fast", "arithmetic/exact"] {
            let graph: &[&str] = if has_graph { &["graph/placeholder"] } else { &[] };
            if let Err(message) = validate(&(read(&[graph, &[arithmetic]].concat())? + &module)) {
                eprintln!("{message}");
                return Err(format!("the shader `{name}` is invalid with {arithmetic}.wgsl").into());
            }
        }
        std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join(format!("{name}.wgsl")), module)?;
    }
    Ok(())
}

fn read(files: &[&str]) -> std::io::Result<String> {
    let texts = files.iter().map(|file| std::fs::read_to_string(format!("shaders/{file}.wgsl")));
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn validate(source: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(source))
}
