//! Lists the panels of a picture, one for each seed and node, and has the view draw each.

use super::canvas::{Canvas, Size};
use super::context::PanelContext;
use super::settings::{Preview, View};
use super::{map, octaves, slice, solid};
use crate::error::Result;
use crate::generator::{BackendImpl, Generator};
use crate::graph::Graph;
use crate::program::StepId;

/// One scalar to show: a node, a component of a vector node, or the terrain.
struct Subject {
    /// The name in the panel's title. The terrain's is empty.
    name: String,
    /// The step to show, or `None` for the terrain.
    node: Option<StepId>,
}

/// A panel that is yet to be drawn.
struct PanelSpec {
    /// The generator, set to the panel's seed.
    generator: Generator,
    node: Option<StepId>,
    title: String,
}

/// Draws the whole picture. It comes with its panels' warnings, each of them once.
pub fn draw(
    preview: &Preview,
    generator: &Generator,
    backend: &dyn BackendImpl,
    size: Size,
) -> Result<(Canvas, Vec<String>)> {
    let specs = list_panels(preview, generator)?;
    let mut warnings = Vec::new();
    let canvas = Canvas::from_panels(size, specs.len(), &mut |index, size| {
        let PanelSpec { generator, node, title } = &specs[index];
        let context = PanelContext { preview, generator, backend, node: *node, title, size };
        let panel = match preview.view {
            View::Solid => solid::draw(&context)?,
            View::Map => map::draw(&context)?,
            View::Slice => slice::draw(&context)?,
            View::Octaves => octaves::draw(&context)?,
        };
        if let Some(warning) = panel.warning
            && !warnings.contains(&warning)
        {
            warnings.push(warning);
        }
        Ok(panel.canvas)
    })?;
    Ok((canvas, warnings))
}

/// The panels in reading order: all the subjects of one seed, then those of the next.
fn list_panels(preview: &Preview, generator: &Generator) -> Result<Vec<PanelSpec>> {
    let Some(seeds) = preview.seeds.clone() else { return panels_of_one_seed(preview, generator, "") };
    let mut specs = Vec::new();
    for seed in seeds {
        let mut generator = generator.clone();
        generator.set_seed(seed)?;
        specs.extend(panels_of_one_seed(preview, &generator, &format!("seed {seed}  "))?);
    }
    Ok(specs)
}

fn panels_of_one_seed(preview: &Preview, generator: &Generator, title_prefix: &str) -> Result<Vec<PanelSpec>> {
    let mut specs = Vec::new();
    for Subject { name, node } in subjects(preview, generator.graph())? {
        let title = format!("{title_prefix}{name}").trim().to_owned();
        specs.push(PanelSpec { generator: generator.clone(), node, title });
    }
    Ok(specs)
}

/// Fails if the graph lacks a node that was asked for, or the terrain that is to be shown.
pub fn check_subjects(preview: &Preview, graph: &Graph) -> Result<()> {
    if subjects(preview, graph)?.iter().any(|subject| subject.node.is_none()) {
        graph.density()?;
    }
    Ok(())
}

/// The steps that the panels show, and the terrain that they may be shown on.
pub fn roots_shown(preview: &Preview, graph: &Graph) -> Result<Vec<StepId>> {
    let nodes = subjects(preview, graph)?.into_iter().filter_map(|subject| subject.node);
    Ok(nodes.chain(graph.density().ok()).collect())
}

/// The nodes that were asked for, or else those of the type `visualize`, or else the terrain.
fn subjects(preview: &Preview, graph: &Graph) -> Result<Vec<Subject>> {
    let names: Vec<&str> = if preview.nodes.is_empty() {
        graph.visualized().collect()
    } else {
        preview.nodes.iter().map(String::as_str).collect()
    };
    if names.is_empty() {
        return Ok(vec![Subject { name: String::new(), node: None }]);
    }

    let mut subjects = Vec::new();
    for name in names {
        let components = graph.node(name)?;
        if let [scalar] = components[..] {
            subjects.push(Subject { name: name.into(), node: Some(scalar) });
        } else {
            for (component, axis) in components.into_iter().zip("xyzw".chars()) {
                subjects.push(Subject { name: format!("{name}.{axis}"), node: Some(component) });
            }
        }
    }
    Ok(subjects)
}
