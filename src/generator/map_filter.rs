//! Runs one map node, such as `erode`, on a map of the caller's own.
//!
//! It builds a graph whose extent has a sample on each of the map's pixels, and reads that graph's height back.

use super::{Generator, Map, Options};
use crate::error::{Error, Result, require, suggest};
use crate::graph::catalog::{NodeType, Parameter, ParameterKind};
use crate::graph::{Graph, GraphBuilder};
use crate::grid::MapGrid;

/// A job that runs one of the nodes that [need an extent](NodeType::needs_extent) on a map of your own.
///
/// ```
/// use landform::{MapFilter, Options};
///
/// let heights: Vec<f32> = (0..64 * 64).map(|pixel| (pixel % 64) as f32).collect();
/// let filter = MapFilter::new("erode", &heights, 64, 2.0)?.number("strength", 2.0)?.word("output", "wear")?;
/// assert_eq!(filter.run(Options::default())?.values.len(), heights.len());
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MapFilter {
    node: &'static NodeType,
    /// The number of columns and of rows.
    size: [u32; 2],
    cell: f64,
    builder: GraphBuilder,
    /// Each argument of the call, as `name = expression`.
    arguments: Vec<String>,
}

impl MapFilter {
    /// A job whose node's first argument is a map with rows of `width` values, which lie `cell` metres apart.
    pub fn new(node: &str, values: &[f32], width: u32, cell: f64) -> Result<Self> {
        let node = NodeType::named(node)?;
        require!(node.needs_extent(), "`{}` does not work on a whole map", node.name());
        require!(cell > 0.0 && cell.is_finite(), "the cell must be a positive number");
        let rows = values.len().checked_div(width as usize).unwrap_or(0);
        require!(width >= 2 && rows >= 2, "a map needs at least 2 rows and 2 columns");

        let size = [width, u32::try_from(rows).unwrap_or(u32::MAX)];
        let max = size.map(|samples| f64::from(samples - 1) * cell);
        let builder = Graph::builder().extent("0", &format!("{max:?}"), Some(&format!("{cell:?}")));
        Self { node, size, cell, builder, arguments: Vec::new() }.map(node.parameters()[0].name(), values)
    }

    /// Sets an argument to a number.
    pub fn number(mut self, name: &str, value: f64) -> Result<Self> {
        require!(self.parameter(name)?.kind() != ParameterKind::Word, "`{name}` takes a word, not a number");
        require!(value.is_finite(), "`{name}` must be a finite number");
        self.arguments.push(format!("{name} = {value:?}"));
        Ok(self)
    }

    /// Sets an argument to one of its [words](Parameter::words), such as `output` to `wear`.
    pub fn word(mut self, name: &str, word: &str) -> Result<Self> {
        let words = self.parameter(name)?.words();
        require!(!words.is_empty(), "`{name}` takes a number, not a word");
        let hint = || suggest(word, words.iter().copied());
        require!(words.contains(&word), "`{name}` cannot be `{}`{}", word.escape_debug(), hint());
        self.arguments.push(format!("{name} = '{word}'"));
        Ok(self)
    }

    /// Sets an argument, such as `hardness`, to a map of the same size as the first.
    pub fn map(mut self, name: &str, values: &[f32]) -> Result<Self> {
        require!(!self.parameter(name)?.is_setting(), "`{name}` is the same everywhere, so it cannot be a map");
        let [width, height] = self.size;
        let length = values.len();
        require!(length == self.grid().pixels(), "`{name}` has {length} values, and the map {width} by {height}");
        require!(values.iter().all(|value| value.is_finite()), "`{name}` has a value that is NaN or infinite");

        let image = format!("{name}_map");
        self.builder = self.builder.image(&image, values, width, [0.0; 2], self.cell);
        self.arguments.push(format!("{name} = texture({image}, filter = 'nearest')"));
        Ok(self)
    }

    /// Runs the job. It is always in exact mode, so every back end gives the same bits.
    pub fn run(self, options: Options) -> Result<Map> {
        let grid = self.grid();
        let call = format!("{}({})", self.node.name(), self.arguments.join(", "));
        let graph = self.builder.node("height", &call).build().map_err(without_positions)?;
        Generator::new(&graph, options.exact(true))?.on_cpu().heightmap(grid)
    }

    fn grid(&self) -> MapGrid {
        let [width, height] = self.size;
        MapGrid::new(width, height).spacing(self.cell)
    }

    fn parameter(&self, name: &str) -> Result<&'static Parameter> {
        let parameters = self.node.parameters();
        parameters.iter().find(|parameter| parameter.name() == name).ok_or_else(|| {
            let hint = suggest(name, parameters.iter().map(Parameter::name));
            Error::Input(format!("`{}` has no argument `{}`{hint}", self.node.name(), name.escape_debug()))
        })
    }
}

/// The caller has never seen the graph's text, so a position in it would not help.
fn without_positions(error: Error) -> Error {
    let Error::Graph(diagnostics) = error else { return error };
    let messages: Vec<String> = diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect();
    Error::Input(messages.join("; "))
}
