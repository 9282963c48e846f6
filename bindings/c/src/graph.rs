//! Loads graphs, and reads and sets their params.

use crate::pointers::{array, give, give_handle, not_null, text, to_c_string};
use crate::status::{LandformStatus, bad_argument, guard};
use landform::{Graph, Loader};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

/// A checked graph with its assets, params and seed.
pub struct LandformGraph {
    pub graph: Graph,
    // The strings that are lent to C.
    param_names: Vec<CString>,
    scatter_layers: Vec<CString>,
    warnings: CString,
}

/// The bytes of one of a graph's asset files.
#[repr(C)]
pub struct LandformFile {
    /// Its path, exactly as the graph writes it.
    pub path: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

/// What a graph has.
#[repr(C)]
pub struct LandformGraphInfo {
    pub seed: i64,
    pub param_count: usize,
    pub scatter_layer_count: usize,
    /// Warnings about its assets, or an empty string. It lives as long as the graph.
    pub warnings: *const c_char,
    pub has_water: bool,
}

/// One of a graph's params.
#[repr(C)]
pub struct LandformParam {
    /// It lives as long as the graph.
    pub name: *const c_char,
    /// 1 for a number, and from 2 to 4 for a vector.
    pub components: usize,
    /// Its current components, and then zeros.
    pub value: [f64; 4],
}

impl From<Graph> for LandformGraph {
    fn from(graph: Graph) -> Self {
        let warnings: Vec<String> = graph.warnings().iter().map(ToString::to_string).collect();
        Self {
            param_names: graph.params().map(|(name, _)| to_c_string(name)).collect(),
            scatter_layers: graph.scatter_layers().map(to_c_string).collect(),
            warnings: to_c_string(&warnings.join("\n")),
            graph,
        }
    }
}

/// Reads a TOML or JSON graph. Its assets' paths are relative to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_graph_load(
    path: *const c_char,
    graph: Option<&mut MaybeUninit<Option<Box<LandformGraph>>>>,
) -> LandformStatus {
    give_handle("graph", graph, || {
        // SAFETY: The header asks for a string.
        let path = unsafe { text("path", path) }?;
        Ok(Graph::load(path)?.into())
    })
}

/// Reads a graph from text. An asset that is not among `files` is looked for from the current folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_graph_parse(
    source: *const c_char,
    files: *const LandformFile,
    file_count: usize,
    graph: Option<&mut MaybeUninit<Option<Box<LandformGraph>>>>,
) -> LandformStatus {
    give_handle("graph", graph, || {
        // SAFETY: The header asks for a string, and an array of that count.
        let (source, files) = unsafe { (text("source", source)?, array("files", files, file_count)?) };
        let mut loader = Loader::new();
        for file in files {
            // SAFETY: As above.
            let (path, bytes) = unsafe { (text("path", file.path)?, array("bytes", file.bytes, file.size)?) };
            loader = loader.file(path, bytes);
        }
        Ok(loader.parse("graph", source)?.into())
    })
}

/// Frees a graph.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_free(graph: Option<Box<LandformGraph>>) -> LandformStatus {
    guard(|| not_null("graph", graph).map(drop))
}

/// Says what a graph has.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_info(
    graph: Option<&LandformGraph>,
    info: Option<&mut MaybeUninit<LandformGraphInfo>>,
) -> LandformStatus {
    give("info", info, || {
        let handle = not_null("graph", graph)?;
        Ok(LandformGraphInfo {
            seed: handle.graph.seed(),
            param_count: handle.param_names.len(),
            scatter_layer_count: handle.scatter_layers.len(),
            warnings: handle.warnings.as_ptr(),
            has_water: handle.graph.has_water(),
        })
    })
}

/// Gives the param at an index, in the file's order.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_param(
    graph: Option<&LandformGraph>,
    index: usize,
    param: Option<&mut MaybeUninit<LandformParam>>,
) -> LandformStatus {
    give("param", param, || {
        let handle = not_null("graph", graph)?;
        let Some((_, components)) = handle.graph.params().nth(index) else {
            return Err(bad_argument(format!("the graph has no param at the index {index}")));
        };
        let mut value = [0.0; 4];
        value[..components.len()].copy_from_slice(components);
        Ok(LandformParam { name: handle.param_names[index].as_ptr(), components: components.len(), value })
    })
}

/// Gives the name of the scatter layer at an index, in the file's order. It lives as long as the graph.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_scatter_layer(
    graph: Option<&LandformGraph>,
    index: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> LandformStatus {
    give("name", name, || match not_null("graph", graph)?.scatter_layers.get(index) {
        Some(name) => Ok(name.as_ptr()),
        None => Err(bad_argument(format!("the graph has no scatter layer at the index {index}"))),
    })
}

/// Gives a material's colour as 0xRRGGBB in sRGB, for meshes that have no surface values.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_material_color(
    graph: Option<&LandformGraph>,
    material: u8,
    color: Option<&mut MaybeUninit<u32>>,
) -> LandformStatus {
    give("color", color, || {
        let [red, green, blue] = not_null("graph", graph)?.graph.material_color(material);
        Ok(u32::from_be_bytes([0, red, green, blue]))
    })
}

/// Changes a param: one number, or a vector's components. Generators that exist keep the old value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_graph_set_param(
    graph: Option<&mut LandformGraph>,
    name: *const c_char,
    components: *const f64,
    count: usize,
) -> LandformStatus {
    guard(|| {
        // SAFETY: The header asks for a string, and an array of that count.
        let (name, components) = unsafe { (text("name", name)?, array("components", components, count)?) };
        Ok(not_null("graph", graph)?.graph.set_param(name, components)?)
    })
}

/// Changes the seed. Generators that exist keep the old one.
#[unsafe(no_mangle)]
pub extern "C" fn landform_graph_set_seed(graph: Option<&mut LandformGraph>, seed: i64) -> LandformStatus {
    guard(|| Ok(not_null("graph", graph)?.graph.set_seed(seed)?))
}
