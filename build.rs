//! Composes the files in `shaders/` into shader modules, and validates each with naga.
//!
//! WGSL has no imports, so a module is a concatenation of files and of the constants in `src/constants.rs`. Two parts
//! are only added at run time: the transpiled graph, and the file of the arithmetic mode. Here a placeholder stands in
//! for the graph, and each module is validated in both modes. `wgsl::Library` includes what this script writes.

#[allow(dead_code, reason = "the build script only needs the constants as WGSL")]
#[path = "src/constants.rs"]
mod constants;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::error::Error;
use std::path::PathBuf;

/// The functions that a transpiled graph may call.
const GRAPH_LIBRARY: &[&str] = &[
    "graph/memory",
    "graph/lattice",
    "graph/strands",
    "graph/fractal",
    "graph/cellular",
    "graph/phasor",
    "graph/mandelbrot",
    "graph/tables",
    "graph/winding",
    "graph/grade",
    "graph/tube",
];
const PLACEHOLDER_GRAPH: &str = "graph/placeholder";
/// The float functions that both arithmetic modes share.
const SHARED_ARITHMETIC: &str = "arithmetic/floats";
const ARITHMETIC_MODES: [&str; 2] = ["arithmetic/fast", "arithmetic/exact"];

struct ShaderModule {
    /// The stem of the file that is written to `OUT_DIR`.
    name: &'static str,
    /// Whether a transpiled graph is added to it at run time.
    has_graph: bool,
    /// Its own files, relative to `shaders/` and without their extension.
    files: &'static [&'static str],
}

const MODULES: [ShaderModule; 8] = [
    ShaderModule { name: "pixels", has_graph: true, files: &["jobs/pixels", "jobs/point"] },
    ShaderModule { name: "search", has_graph: true, files: &["jobs/pixels", "jobs/point", "jobs/search"] },
    ShaderModule { name: "density", has_graph: true, files: &["chunks/batch", "chunks/control", "chunks/density"] },
    ShaderModule {
        name: "mesher",
        has_graph: false,
        files: &[
            "chunks/batch",
            "chunks/control",
            "chunks/classify",
            "chunks/scan",
            "chunks/emit",
            "chunks/vertex",
            "chunks/faces",
        ],
    },
    ShaderModule { name: "edits", has_graph: false, files: &["chunks/batch", "chunks/control", "chunks/edits"] },
    ShaderModule { name: "surface", has_graph: true, files: &["chunks/control", "chunks/surface", "jobs/point"] },
    ShaderModule { name: "copies", has_graph: false, files: &["jobs/copies"] },
    ShaderModule { name: "probes", has_graph: false, files: &["jobs/probes"] },
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    for module in MODULES {
        let text = module.compose()?;
        module.validate_in_each_mode(&text)?;
        std::fs::write(out_dir.join(format!("{}.wgsl", module.name)), text)?;
    }
    std::fs::write(out_dir.join("raster_shaders.rs"), raster_shaders()?)?;
    Ok(())
}

/// Validates each shader for whole maps, and gives Rust that declares their texts. `wgsl::RasterShader` includes it.
fn raster_shaders() -> Result<String, Box<dyn Error>> {
    let shared = concatenate(&["raster/grid", SHARED_ARITHMETIC, "arithmetic/exact"])? + "\n" + &constants::wgsl();
    let mut shaders = vec![("filter".to_owned(), concatenate(&["raster/filter"])?)];
    for name in ["accumulate", "connect_basins", "fill_and_cut"] {
        shaders.push((name.into(), concatenate(&[&format!("raster/{name}"), "raster/rounds"])?));
    }
    for file in std::fs::read_dir("shaders/raster/stencils")? {
        let path = file?.path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let helpers = if name.ends_with("_receivers") { "raster/receivers" } else { "raster/erosion" };
            let text = concatenate(&[&format!("raster/stencils/{name}"), helpers, "raster/stencil"])?;
            shaders.push((name, text));
        }
    }
    shaders.sort();
    for (name, text) in &shaders {
        if let Err(diagnostic) = validate(&format!("{text}\n{shared}")) {
            eprintln!("{diagnostic}");
            return Err(format!("the shader `{name}` is invalid").into());
        }
    }
    Ok(format!("const SHARED_TEXT: &str = {shared:?};\nconst OWN_TEXTS: &[(&str, &str)] = &{shaders:?};\n"))
}

impl ShaderModule {
    /// All of the module that is known at build time.
    fn compose(&self) -> std::io::Result<String> {
        let mut files = self.files.to_vec();
        if self.has_graph {
            files.extend(GRAPH_LIBRARY);
        }
        files.push(SHARED_ARITHMETIC);
        Ok(concatenate(&files)? + "\n" + &constants::wgsl())
    }

    fn validate_in_each_mode(&self, text: &str) -> Result<(), Box<dyn Error>> {
        for arithmetic in ARITHMETIC_MODES {
            let run_time_files: &[&str] = if self.has_graph { &[PLACEHOLDER_GRAPH, arithmetic] } else { &[arithmetic] };
            let source = concatenate(run_time_files)? + text;
            if let Err(diagnostic) = validate(&source) {
                eprintln!("{diagnostic}");
                return Err(format!("the shader `{}` is invalid with {arithmetic}.wgsl", self.name).into());
            }
        }
        Ok(())
    }
}

fn concatenate(files: &[&str]) -> std::io::Result<String> {
    let mut texts = Vec::new();
    for file in files {
        texts.push(std::fs::read_to_string(format!("shaders/{file}.wgsl"))?);
    }
    Ok(texts.join("\n"))
}

/// Checks WGSL, with no optional capability allowed. The error is naga's diagnostic, ready to print.
fn validate(source: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok(())
}
