//! The octaves view: each octave of an fbm (fractal Brownian motion) as a heat map, and then their sum.
//!
//! An fbm is a single step of the program. To show its octaves, the graph gets a copy of that step for each of them.

use super::canvas::Canvas;
use super::context::{Panel, PanelContext};
use super::labels::format_rounded;
use super::natural_box::natural_box;
use super::palette;
use super::pixel_plane::PixelPlane;
use super::settings::Plane;
use super::value_range::ValueRange;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::noise::Fractal;
use crate::program::{Function, NOISE_SETTINGS, Op, Step, StepId, reachable};
use crate::reference::Evaluator;
use glam::DVec3;

/// The colour scale that all octaves share, since each is shown at an amplitude of 1.
const OCTAVE_RANGE: ValueRange = ValueRange { min: -1.0, max: 1.0 };

/// A step of the program that evaluates fractal noise.
#[derive(Clone, Copy)]
struct Fbm {
    id: StepId,
    fractal: Fractal,
}

pub fn draw(context: &PanelContext) -> Result<Panel> {
    let graph = context.graph();
    let preview = context.preview;
    let Some(fbm) = choose_fbm(graph, context.node) else {
        return Err(Error::Input("there is no fbm here to take apart; name a node that has one".into()));
    };
    let step = graph.program().step(fbm.id);
    let name = &graph.program().names[step.node as usize];

    // List the heat maps: one for each octave, and then the sum.
    let single_octave = |index| {
        let fractal = Fractal { only: Some(index), ..fbm.fractal };
        Step { op: Op::Intrinsic(Function::Fractal(fractal)), ..step.clone() }
    };
    let (graph_with_octaves, mut roots) = graph.with_steps((0..fbm.fractal.octaves).map(single_octave));
    let mut titles = octave_titles(graph, fbm);
    let sum = if fbm.has_fixed_weights() { fbm.id } else { graph.node(name)?[0] };
    let sum_title = match context.node {
        Some(_) => format!("{} sum", context.title),
        None => format!("{} {name} sum", context.title),
    };
    roots.push(sum);
    titles.push(sum_title.trim().to_owned());

    // Without a chosen box, show the middle half of the natural box, so that the finer octaves can be seen.
    let natural = natural_box(graph, fbm.id);
    let aabb = context.chosen_box(None)?.unwrap_or(natural.expanded(-natural.size().min_element() / 4.0));
    let plane = preview.plane.unwrap_or(Plane::Xz);

    let canvas = Canvas::from_panels(context.size, roots.len(), &mut |index, size| {
        let pixels = PixelPlane::covering(aabb, plane, preview.offset, size);
        let values = pixels.sample(&|points| context.backend.sample(&graph_with_octaves, &[roots[index]], points))?;
        let is_sum = roots[index] == sum;
        let range = if is_sum { values.range } else { OCTAVE_RANGE };
        let caption = if is_sum { pixels.caption() } else { String::new() };

        let color_of = |value| palette::viridis(value, range);
        let mut heat_map = Canvas::from_fn(size, &|x, y| color_of(values.at(x, y)));
        heat_map.draw_title(&titles[index]);
        heat_map.draw_legend(range, &caption, &color_of);
        Ok(heat_map)
    })?;
    Ok(Panel { canvas, warning: None })
}

impl Fbm {
    /// Whether the step sums its octaves itself. If the persistence varies with position, each octave is a step of its
    /// own, and its node sums them with weights that vary too.
    fn has_fixed_weights(self) -> bool {
        self.fractal.only.is_none()
    }
}

/// The node's own fbm, or else the one with the most octaves among those that it reads.
///
/// Without a node it looks at what the density reads, and without a density at every node.
fn choose_fbm(graph: &Graph, node: Option<StepId>) -> Option<Fbm> {
    let program = graph.program();
    let roots: Vec<StepId> = match node.or(graph.density().ok()) {
        Some(root) => vec![root],
        None => graph.nodes().filter_map(|name| graph.node(name).ok()).flatten().collect(),
    };

    let mut candidates = Vec::new();
    for id in reachable(&program.steps, &roots, |_| true) {
        // The noises of a warp are in other streams.
        if let Op::Intrinsic(Function::Fractal(fractal)) = program.step(id).op
            && fractal.stream == 0
        {
            candidates.push(Fbm { id, fractal });
        }
    }
    let belongs_to_node = |fbm: &Fbm| node.is_some_and(|node| program.step(fbm.id).node == program.step(node).node);
    candidates.into_iter().max_by_key(|fbm| (belongs_to_node(fbm), fbm.fractal.octaves))
}

/// A title for each octave, with its weight in the sum if that is fixed.
fn octave_titles(graph: &Graph, fbm: Fbm) -> Vec<String> {
    if !fbm.has_fixed_weights() {
        return (1..=fbm.fractal.octaves).map(|number| format!("octave {number}")).collect();
    }

    // The settings do not depend on position, so any point gives them.
    let setting_steps = &graph.program().step(fbm.id).args[..NOISE_SETTINGS];
    let mut evaluator = Evaluator::new(graph.program(), graph.inputs(), setting_steps);
    evaluator.evaluate(DVec3::ZERO);
    let settings: Vec<f64> = setting_steps.iter().map(|&setting| evaluator.value(setting)).collect();

    let mut titles = Vec::new();
    for (index, octave) in graph.inputs().octave_settings(&settings).of_fractal(fbm.fractal).iter().enumerate() {
        titles.push(format!("{}: weight {}", index + 1, format_rounded(octave.amplitude.into(), 1.0)));
    }
    titles
}
