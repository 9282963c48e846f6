//! An fbm, taken apart.

use super::canvas::{Canvas, rounded};
use super::sheet::Sheet;
use super::survey::natural_area;
use super::{Drawn, Plane, Sitting, palette};
use crate::error::Error;
use crate::grid::Aabb;
use crate::noise::Fractal;
use crate::program::{Function, NOISE_SETTINGS, Op, Step, reachable};
use crate::reference::Evaluator;
use glam::DVec3;

pub fn draw(sitting: &Sitting) -> Drawn {
    let (graph, preview) = (sitting.graph(), sitting.preview);
    let (program, root) = (graph.program(), sitting.node.or(graph.density().ok()));
    let roots =
        root.map_or_else(|| graph.nodes().flat_map(|name| graph.node(name)).flatten().collect(), |root| vec![root]);
    // The node's own fbm comes first, and then the richest that it reads. A warp's are in other streams.
    let candidates =
        reachable(&program.steps, &roots, |_| true).into_iter().filter_map(|id| match program.step(id).op {
            Op::Intrinsic(Function::Fractal(fractal)) if fractal.stream == 0 => Some((id, fractal)),
            _ => None,
        });
    let (id, fractal) = candidates
        .max_by_key(|&(id, fractal)| {
            (sitting.node.is_some_and(|node| program.step(id).node == program.step(node).node), fractal.octaves)
        })
        .ok_or_else(|| Error::Input("there is no fbm here to take apart; name a node that has one".into()))?;
    let step = program.step(id);
    let alone =
        |index| Step { op: Op::Intrinsic(Function::Fractal(Fractal { only: Some(index), ..fractal })), ..step.clone() };
    let (mut generator, (taken_apart, octaves)) =
        (sitting.generator.clone(), graph.with_steps((0..fractal.octaves).map(alone)));
    generator.set_graph(&taken_apart);

    // Where the persistence varies, the sum is made outside the step, and no octave has one weight.
    let name = &program.names[step.node as usize];
    let sum = if fractal.only.is_none() { id } else { graph.node(name)?[0] };
    let mut evaluator = Evaluator::new(program, graph.inputs(), &[id]);
    let evaluated = evaluator.evaluate(DVec3::ZERO);
    let settings: Vec<f64> = step.args[..NOISE_SETTINGS].iter().map(|&arg| evaluated.value(arg)).collect();
    let weights = graph.inputs().octaves(&settings).of_fractal(fractal);
    let label = |nth: usize| match fractal.only {
        None => format!("{}: weight {}", nth + 1, rounded(weights[nth].amplitude.into(), 1.0)),
        Some(_) => format!("octave {}", nth + 1),
    };
    let title = format!(
        "{} sum",
        if sitting.node.is_some() { sitting.title.clone() } else { format!("{} {name}", sitting.title) }
    );
    let mut panels =
        octaves.into_iter().enumerate().map(|(nth, id)| (id, label(nth))).chain([(sum, title.trim().to_owned())]);

    let natural = natural_area(graph, id);
    let area = preview
        .extent
        .map_or(natural.expanded(-natural.size().min_element() / 4.0), |[min, max]| Aabb::from_corners(min, max));
    let sheet = Canvas::of_panels(sitting.size, usize::from(fractal.octaves) + 1, |size| {
        let (id, label) = panels.next().expect("there is one for each panel");
        let sheet = Sheet::new(area, preview.plane.unwrap_or(Plane::Xz), preview.offset, size);
        let values = sheet.sample(&Sitting { generator: &generator, title: String::new(), ..*sitting }, id)?;
        let range = if id == sum { values.range } else { [-1.0, 1.0] };
        let mut panel = Canvas::of(size, |x, y| palette::heat(values.at(x, y), range));
        panel.title(&label);
        panel.legend(range, &if id == sum { sheet.caption() } else { String::new() }, |value| {
            palette::heat(value, range)
        });
        Ok(panel)
    })?;
    Ok((sheet, None))
}
