//! What a field means, and so which control suits it.
//!
//! The catalog describes each parameter of a built-in node. The keys of the graph's tables are described here.

use super::source::{Source, key_path};
use landform::{NodeType, Parameter, ParameterKind};
use std::ops::RangeInclusive;

#[derive(Clone, Debug)]
pub struct Spec {
    pub name: String,
    /// A word that has no `words` to choose from is any text.
    pub kind: ParameterKind,
    pub words: Vec<&'static str>,
    pub default: Option<&'static str>,
    pub suggestion: Option<&'static str>,
    pub range: Option<RangeInclusive<f64>>,
    pub unit: &'static str,
    pub is_required: bool,
    pub is_setting: bool,
    pub is_named_only: bool,
}

impl From<&Parameter> for Spec {
    fn from(parameter: &Parameter) -> Self {
        Self {
            name: parameter.name().into(),
            kind: parameter.kind(),
            words: parameter.words().into(),
            default: parameter.default_value(),
            suggestion: parameter.suggestion(),
            range: parameter.range(),
            unit: parameter.unit(),
            is_required: parameter.is_required(),
            is_setting: parameter.is_setting(),
            is_named_only: parameter.is_named_only(),
        }
    }
}

impl Spec {
    /// An optional value that may vary from place to place.
    pub fn pin(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: ParameterKind::Value,
            words: Vec::new(),
            default: None,
            suggestion: None,
            range: None,
            unit: "",
            is_required: false,
            is_setting: false,
            is_named_only: false,
        }
    }

    pub fn setting(name: &str) -> Self {
        Self { is_setting: true, ..Self::pin(name) }
    }

    pub fn text(name: &str) -> Self {
        Self { kind: ParameterKind::Word, ..Self::setting(name) }
    }

    fn word(name: &str, words: &[&'static str], default: &'static str) -> Self {
        Self { words: words.into(), ..Self::text(name).or(default) }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    fn spans(self, range: RangeInclusive<f64>, unit: &'static str) -> Self {
        Self { range: Some(range), unit, ..self }
    }

    /// Whether a formula gives it in quotes, which a table leaves out.
    pub fn is_quoted(&self) -> bool {
        matches!(self.kind, ParameterKind::Word | ParameterKind::Color)
    }

    /// A formula to give it when it has none.
    pub fn start(&self) -> String {
        if let Some(formula) = self.suggestion.or(self.default) {
            return formula.into();
        }
        match (&self.range, self.kind) {
            (_, ParameterKind::Point) => "[0, 0, 0]".into(),
            (Some(range), ParameterKind::Count) => range.start().to_string(),
            // The geometric mean, to one digit, is the middle of a logarithmic slider.
            (Some(range), _) if *range.start() > 0.0 => {
                let middle = format!("{:.0e}", (range.start() * range.end()).sqrt());
                middle.parse().map_or(middle, super::number_text)
            }
            _ => "0".into(),
        }
    }

    pub fn default_or_start(&self) -> String {
        self.default.map_or_else(|| self.start(), String::from)
    }
}

/// What a call of some name means.
pub struct Callee {
    /// It is `None` for one of the graph's own functions.
    pub node_type: Option<&'static NodeType>,
    pub specs: Vec<Spec>,
}

impl Callee {
    pub fn find(source: &Source, name: &str) -> Option<Self> {
        let canonical = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
        let functions = source.keys(&key_path(&["functions"]));
        let exact = functions.iter().find(|function| *function == name);
        if let Some(function) = exact.or(functions.iter().find(|function| canonical(function) == canonical(name))) {
            let inputs = source.get(&key_path(&["functions", function, "inputs"])).and_then(|inputs| inputs.as_array());
            let names = inputs.into_iter().flatten().filter_map(|input| input.as_str());
            return Some(Self { node_type: None, specs: names.map(|name| Spec::pin(name).required()).collect() });
        }
        let node_type = NodeType::named(name).ok()?;
        Some(Self { node_type: Some(node_type), specs: node_type.parameters().iter().map(Spec::from).collect() })
    }
}

pub fn seed() -> Spec {
    Spec { kind: ParameterKind::Count, ..Spec::setting("seed").or("0").spans(0.0..=99.0, "") }
}

/// The three nodes that jobs read.
pub fn outputs() -> [Spec; 3] {
    [Spec { unit: "m", ..Spec::pin("height") }, Spec::pin("density"), Spec::pin("material")]
}

pub fn surface_keys() -> Vec<Spec> {
    vec![
        Spec { kind: ParameterKind::Color, suggestion: Some("'#6b8a47'"), ..Spec::pin("color") },
        Spec::pin("water").spans(-100.0..=100.0, "m"),
        Spec::setting("water_radius").spans(10.0..=10_000.0, "m"),
        Spec::pin("material"),
    ]
}

pub fn extent_keys() -> Vec<Spec> {
    let corner = |name| Spec { unit: "m", ..Spec::setting(name).required() };
    vec![corner("min"), corner("max"), Spec::setting("cell").spans(0.5..=64.0, "m")]
}

pub fn scatter_keys() -> Vec<Spec> {
    vec![
        Spec::pin("chance").or("1").spans(0.0..=1.0, ""),
        Spec::setting("spacing").required().spans(1.0..=100.0, "m"),
        Spec::setting("steepest").or("60").spans(0.0..=180.0, "°"),
        Spec::setting("scale").or("[1, 1]").spans(0.1..=4.0, ""),
        Spec::setting("align").or("0").spans(0.0..=1.0, ""),
        Spec::word("model", &["marker", "pine", "tree", "bush", "rock"], "'marker'"),
    ]
}

/// The keys of an asset that are worth offering even if its table lacks them.
pub fn asset_keys(asset_type: &str) -> Vec<Spec> {
    match asset_type {
        "curve" => vec![Spec::word("interpolation", &["smooth", "linear", "step"], "'smooth'")],
        "lines" => vec![Spec::setting("width").or("0").spans(0.0..=40.0, "m")],
        "image" => vec![
            Spec::text("path").required(),
            Spec { unit: "m", ..Spec::setting("origin").or("[0, 0]") },
            Spec::setting("pixel_size").or("1").spans(0.1..=100.0, "m"),
            Spec::setting("range").or("[0, 1]"),
            Spec::word("channel", &["r", "g", "b", "a"], "'r'"),
        ],
        _ => Vec::new(),
    }
}
