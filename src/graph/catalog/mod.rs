//! The catalog of built-in nodes. One declaration gives a node's name, parameters, entry in the manual and lowering.
//!
//! # Declaring a node
//!
//! Each *family* of nodes has a file, whose `nodes` function lists them in the manual's order. A node that works on
//! each component by itself needs only a formula on scalars:
//!
//! ```text
//! node("clamp", [pin("value"), pin("min").default("0"), pin("max").default("1")])
//!     .summary("`min(max(value, min), max)`.")
//!     .example("clamp(y, -2, 3)")
//!     .componentwise(|[value, min, max]| value.clamp(min, max)),
//! ```
//!
//! Any other node has a function that reads its arguments from a [`Call`], which checks their types:
//!
//! ```text
//! node("ball", [pin("position").default("p"), setting("radius").default("1")])
//!     .summary("The signed distance to a ball around the origin.")
//!     .example("ball(radius = 5)")
//!     .lower_with(ball),
//!
//! fn ball<'a>(call: &Call<'a>) -> NodeResult<'a> {
//!     let position = call.vec3("position")?;
//!     let radius = call.positive("radius")?;
//!     Ok((position.length() - radius).into())
//! }
//! ```
//!
//! A parameter is a *pin*, which may vary from sample to sample, a *setting*, which may not, or a setting that is one
//! of a few *words*: see `parameter.rs`. Give it a range and a unit too, and the editor shows a fitting slider.
//!
//! The arithmetic is symbolic: each operator appends a step to the program. So a node that is made of existing
//! operations works on every back end at once. It must guard against NaN itself, as the formulas in `maths.rs` do.
//!
//! Then give the node an expected value in `tests/suite/nodes.rs`, and run the tests with `UPDATE_MANUAL=1` to write
//! its entry into `docs/nodes.md`.
//!
//! Steps are numbered in the order in which they are appended. So even swapping two independent statements of a
//! lowering changes the text of the shaders.

mod call;
mod colors;
mod declaration;
mod landforms;
mod lookups;
mod maths;
mod noise;
mod parameter;
mod shapes;
mod shaping;
mod surroundings;
mod vectors;
mod whole_maps;

pub(super) use call::Call;
pub use parameter::{Parameter, ParameterKind};

use super::names::canonical;
use super::source::Problem;
use super::value::Vector;
use crate::error::{Error, suggest};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::LazyLock;

/// What lowering one call of a node gives: its value, or a problem with its arguments.
type NodeResult<'a> = Result<Vector<'a>, Problem>;
/// Appends a node's steps to the program.
type Lowering = Box<dyn for<'a> Fn(&Call<'a>) -> NodeResult<'a> + Send + Sync>;

const WHOLE_MAPS: &str = "Whole maps";
/// What shader languages and other terrain tools call some of the nodes, in canonical form.
const OTHER_TOOLS_NAMES: [(&str, &str); 14] = [
    ("voronoi", "cellular"),
    ("worley", "cellular"),
    ("noise", "perlin"),
    ("fractal", "fbm"),
    ("ridged", "fbm"),
    ("billow", "fbm"),
    ("domainwarp", "warp"),
    ("saturate", "clamp"),
    ("magnitude", "length"),
    ("ln", "log"),
    ("erosion", "erode"),
    ("hydraulic", "erode"),
    ("thermal", "slump"),
    ("talus", "slump"),
];

static NODE_TYPES: LazyLock<Vec<NodeType>> = LazyLock::new(|| {
    let families = [
        ("Maths", maths::nodes()),
        ("Shaping and choice", shaping::nodes()),
        ("Looking around", surroundings::nodes()),
        ("Vectors", vectors::nodes()),
        ("Distances and shapes", shapes::nodes()),
        ("Noise", noise::nodes()),
        ("Landforms", landforms::nodes()),
        ("Curves, textures and lines", lookups::nodes()),
        ("Colour", colors::nodes()),
        (WHOLE_MAPS, whole_maps::nodes()),
    ];
    let mut all = Vec::new();
    for (family, node_types) in families {
        for node_type in node_types {
            all.push(NodeType { family, ..node_type });
        }
    }
    all
});

static BY_CANONICAL_NAME: LazyLock<FxHashMap<String, &NodeType>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::default();
    for node_type in NodeType::all() {
        by_name.insert(canonical(&node_type.name), node_type);
        if let Some(alias) = node_type.alias {
            by_name.insert(canonical(alias), node_type);
        }
    }
    by_name
});

/// Finds a node type by any spelling of its name or alias.
pub(super) fn find(name: &str) -> Option<&'static NodeType> {
    // Most names are canonical as they stand, so the first lookup saves an allocation.
    BY_CANONICAL_NAME.get(name).or_else(|| BY_CANONICAL_NAME.get(&canonical(name))).copied()
}

/// Whether this is a word that some node's setting accepts.
pub(super) fn is_word(text: &str) -> bool {
    NODE_TYPES.iter().flat_map(|node_type| &node_type.parameters).any(|parameter| parameter.words.contains(&text))
}

/// A kind of node. It displays as its entry in the manual, in Markdown.
pub struct NodeType {
    name: String,
    alias: Option<&'static str>,
    family: &'static str,
    pub(super) parameters: Vec<Parameter>,
    summary: String,
    example: String,
    lowering: Lowering,
}

impl NodeType {
    /// Every kind of node, family by family.
    pub fn all() -> &'static [Self] {
        &NODE_TYPES
    }

    /// Finds a kind by name, ignoring letter case, spaces, hyphens and underscores.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        find(name).ok_or_else(|| {
            let hint = suggest_node_type(name, []);
            Error::Input(format!("there is no node type `{name}`{hint}"))
        })
    }

    /// The name, such as `smooth_step`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The heading that it stands under in the manual, such as `Maths`.
    pub fn family(&self) -> &str {
        self.family
    }

    /// Its parameters, in their positional order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Whether it works on the whole of the graph's `[extent]` at once, and so needs one.
    pub fn needs_extent(&self) -> bool {
        self.family == WHOLE_MAPS
    }

    /// The call with its defaults. Arguments after a semicolon can only be passed by name.
    pub fn signature(&self) -> String {
        let mut positional = Vec::new();
        let mut named_only = Vec::new();
        for parameter in &self.parameters {
            let list = if parameter.is_named_only { &mut named_only } else { &mut positional };
            list.push(parameter.to_string());
        }
        let separator = if named_only.is_empty() { "" } else { "; " };
        format!("{}({}{separator}{})", self.name, positional.join(", "), named_only.join(", "))
    }

    /// What it computes, including special cases such as a division by zero.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// An expression that uses it. It may name the assets `profile`, `dem`, `mask`, `roads`, `lakes`, `tunnel` and
    /// `strata`, and may need an `[extent]`.
    pub fn example(&self) -> &str {
        &self.example
    }

    /// Whether the parameter of this name takes a word, or other text.
    pub(super) fn takes_word(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name && parameter.is_quoted())
    }
}

impl fmt::Display for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "`{}`\n\n{}", self.signature(), self.summary)?;
        if let Some(alias) = self.alias {
            writeln!(f, "Also called `{alias}`.")?;
        }
        let mut settings = Vec::new();
        for setting in self.parameters.iter().filter(|parameter| parameter.is_setting) {
            if setting.words.is_empty() {
                settings.push(format!("`{}`", setting.name));
            } else {
                settings.push(format!("`{}` ({})", setting.name, setting.words.join(", ")));
            }
        }
        if !settings.is_empty() {
            writeln!(f, "Settings: {}.", settings.join(", "))?;
        }
        write!(f, "Example: `{}`", self.example)
    }
}

impl fmt::Debug for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature())
    }
}

/// The end of a message about an unknown node type. It offers ours for another tool's name, or else a similar name.
pub fn suggest_node_type<'a>(unknown: &str, functions: impl IntoIterator<Item = &'a str>) -> String {
    let canonical_name = canonical(unknown);
    match OTHER_TOOLS_NAMES.iter().find(|(theirs, _)| *theirs == canonical_name) {
        Some((_, ours)) => format!("; here that is called `{ours}`"),
        None => suggest(unknown, NODE_TYPES.iter().map(NodeType::name).chain(functions)),
    }
}

#[cfg(test)]
#[test]
fn each_name_from_another_tool_leads_to_a_node() {
    for (theirs, ours) in OTHER_TOOLS_NAMES {
        assert!(find(theirs).is_none() && find(ours).is_some(), "{theirs}, {ours}");
    }
}
