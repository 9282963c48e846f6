//! Builds a graph from code. The builder only writes TOML, which is then loaded like any other graph's text.

use super::Graph;
use super::loader::Loader;
use super::param::ParamValue;
use crate::error::{Error, Result};
use std::sync::Arc;
use toml::{Table, Value};

/// Builds a graph from code. It writes the text of a graph file, so the two can say the same things.
///
/// ```
/// let graph = landform::Graph::builder()
///     .seed(7)
///     .param("relief", 60.0)
///     .curve("profile", &[[-1.0, -0.2], [0.0, 0.0], [1.0, 1.0]])
///     .node("hills", "fbm(p.xz, size = 256, octaves = 6)")
///     .node("height", "relief * curve(profile, hills)")
///     .build()?;
/// assert!(graph.source().contains("[nodes]"));
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GraphBuilder {
    /// The top level of the graph file.
    file: Table,
    loader: Loader,
    /// The message of the latest error. It waits for [`GraphBuilder::build`], so that the other calls can be chained.
    fault: Option<String>,
}

impl GraphBuilder {
    /// Sets the seed.
    pub fn seed(mut self, seed: i64) -> Self {
        self.file.insert("seed".into(), seed.into());
        self
    }

    /// Adds a param: one number, or a vector of 2 to 4.
    pub fn param(self, name: &str, value: impl Into<ParamValue>) -> Self {
        let ParamValue(components) = value.into();
        let value = match *components {
            [float] => Value::from(float),
            _ => Value::from(components),
        };
        self.add("params", name, value)
    }

    /// Adds a node, as an expression.
    pub fn node(self, name: &str, expression: &str) -> Self {
        self.add("nodes", name, expression.into())
    }

    /// Adds a function, with its own nodes as names and expressions.
    pub fn function(self, name: &str, inputs: &[&str], nodes: &[(&str, &str)], output: &str) -> Self {
        let nodes = table(nodes.iter().map(|&(name, expression)| (name, expression.into())));
        let function = table([("inputs", inputs.to_vec().into()), ("nodes", nodes), ("output", output.into())]);
        self.add("functions", name, function)
    }

    /// Adds a smooth curve through some points.
    pub fn curve(self, name: &str, points: &[[f64; 2]]) -> Self {
        let curve = table([("type", "curve".into()), ("points", point_list(points))]);
        self.add("assets", name, curve)
    }

    /// Adds lines of one width, each a list of x and z in metres.
    pub fn lines(self, name: &str, lines: &[&[[f64; 2]]], width: f64) -> Self {
        let points = Value::Array(lines.iter().map(|line| point_list(line)).collect());
        let lines = table([("type", "lines".into()), ("points", points), ("width", width.into())]);
        self.add("assets", name, lines)
    }

    /// Adds an image from rows of `width` values. The first pixel's centre lies at `origin`, in x and z.
    pub fn image(self, name: &str, pixels: &[f32], width: u32, origin: [f64; 2], pixel_size: f64) -> Self {
        // The pixels become a RAW file in memory.
        let path = format!("{name}.r32");
        let bytes: Vec<u8> = pixels.iter().flat_map(|pixel| pixel.to_le_bytes()).collect();
        let image = table([
            ("type", "image".into()),
            ("path", path.as_str().into()),
            ("width", width.into()),
            ("origin", origin.to_vec().into()),
            ("pixel_size", pixel_size.into()),
        ]);
        self.file(&path, bytes).add("assets", name, image)
    }

    /// Adds any asset, as the inline table that a graph file would hold: `{ type = "image", path = "dem.tif" }`.
    pub fn asset(self, name: &str, inline_table: &str) -> Self {
        self.add_inline_table("assets", "asset", name, inline_table)
    }

    /// Supplies the bytes of the asset whose `path` is exactly this, in place of a file.
    pub fn file(mut self, path: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.loader = self.loader.file(path, bytes);
        self
    }

    /// Ties x = z = 0 to a longitude and latitude, on a grid such as "EPSG:32632" or a local one.
    pub fn geo(self, origin: [f64; 2], crs: Option<&str>) -> Self {
        let builder = self.add("geo", "origin", origin.to_vec().into());
        match crs {
            Some(crs) => builder.add("geo", "crs", crs.into()),
            None => builder,
        }
    }

    /// Says where the terrain lies. Each value is an expression that may use params, such as `"[-512, -512]"`.
    pub fn extent(self, min: &str, max: &str, cell: Option<&str>) -> Self {
        let builder = self.add("extent", "min", min.into()).add("extent", "max", max.into());
        match cell {
            Some(cell) => builder.add("extent", "cell", cell.into()),
            None => builder,
        }
    }

    /// Sets `color`, `material`, `water` or `water_radius` of the graph's `[surface]` to an expression.
    pub fn surface(self, key: &str, expression: &str) -> Self {
        self.add("surface", key, expression.into())
    }

    /// Names the nodes that are the surface's layers.
    pub fn layers(self, nodes: &[&str]) -> Self {
        self.add("surface", "layers", nodes.to_vec().into())
    }

    /// Names a material's number, and gives it a colour such as `"#d8c38a"`.
    pub fn material(self, name: &str, id: u8, color: &str) -> Self {
        self.add("materials", name, table([("id", id.into()), ("color", color.into())]))
    }

    /// Adds a scatter layer, as the inline table that a graph file would hold: `{ spacing = 6, chance = "grass" }`.
    pub fn scatter(self, name: &str, inline_table: &str) -> Self {
        self.add_inline_table("scatter", "scatter layer", name, inline_table)
    }

    /// Checks the graph and reads its assets.
    pub fn build(self) -> Result<Graph> {
        if let Some(message) = self.fault {
            return Err(Error::Input(message));
        }
        self.loader.parse("built graph", &self.file.to_string())
    }

    /// Like [`Self::add`], for the text of a table. `kind` is what an error calls it.
    fn add_inline_table(mut self, section: &str, kind: &str, name: &str, inline_table: &str) -> Self {
        match inline_table.parse() {
            Ok(value) => self.add(section, name, value),
            Err(error) => {
                self.fault = Some(format!("the {kind} `{name}` is not an inline TOML table: {error}"));
                self
            }
        }
    }

    /// Adds `name = value` to a table at the top level, such as `[nodes]`.
    fn add(mut self, section: &str, name: &str, value: Value) -> Self {
        if let Value::Table(entries) = self.file.entry(section).or_insert(Table::new().into()) {
            let replaced = entries.insert(name.into(), value);
            if replaced.is_some() {
                self.fault = Some(format!("`{name}` was added to the graph's {section} twice"));
            }
        }
        self
    }
}

fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn point_list(points: &[[f64; 2]]) -> Value {
    Value::Array(points.iter().map(|point| point.to_vec().into()).collect())
}
