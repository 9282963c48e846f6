//! A map's lowest and highest value, by branch and bound: only pixels that bounds cannot rule out are evaluated.

use super::band::Extremes;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::generator::{Backend, BackendImpl, Generator};
use crate::grid::MapGrid;
use crate::program::StepId;
use crate::sync::lock;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Mutex;

/// The sides of the squares that threads take, and of the smallest that is bounded.
const SECTION: usize = 256;
const LEAF: usize = 4;
/// Samples along each side of a first look, which lets most squares be ruled out at once.
const FIRST_LOOK: usize = 256;

pub fn extremes(
    generator: &Generator,
    backend: &dyn BackendImpl,
    node: Option<StepId>,
    grid: &MapGrid,
) -> Result<Extremes> {
    let graph = generator.graph();
    // Bounds hold for the fast back ends' arithmetic, and not for a surface that is searched for.
    let bounded =
        node.or(graph.height()).filter(|&root| !graph.depends_on_y(root) && generator.backend() != Backend::Reference);
    let plans = bounded.map(|root| generator.density_on_cpu(&[root])).transpose()?;
    let evaluate = |root, points: &[DVec3]| {
        Ok(Extremes::of(
            &backend.sample(graph, &[root], points)?.into_iter().map(|value| value as f32).collect::<Vec<_>>(),
        ))
    };
    let found = Mutex::new(bounded.map_or(Ok(Extremes::NONE), |root| evaluate(root, &first_look(grid)))?);

    let [across, down] = grid.size.map(|side| side.div_ceil(SECTION));
    let interpreter = || plans.as_ref().map(|surface| Interpreter::for_scattered(&surface.box_bounds));
    (0..across * down).into_par_iter().try_for_each_init(interpreter, |interpreter, section| {
        let first = [section % across, section / across].map(|nth| nth * SECTION);
        let section =
            grid.window(first.map(|pixel| pixel as i64), [0, 1].map(|axis| SECTION.min(grid.size[axis] - first[axis])));
        let so_far = *lock(&found);
        let doubtful = interpreter.as_mut().and_then(|interpreter| doubtful_points(interpreter, &section, so_far));
        let own = match bounded.zip(doubtful) {
            Some((_, points)) if points.is_empty() => return Ok(()),
            Some((root, points)) => evaluate(root, &points)?,
            None => {
                let mut pixels = vec![0.0; section.pixels()];
                generator.fill_map(backend, node, &section, &mut pixels).map(|()| Extremes::of(&pixels))?
            }
        };
        let mut found = lock(&found);
        *found = found.and(own);
        Result::<()>::Ok(())
    })?;
    Ok(*lock(&found))
}

fn first_look(grid: &MapGrid) -> Vec<DVec3> {
    let along = |axis: usize| (0..grid.size[axis]).step_by(grid.size[axis].div_ceil(FIRST_LOOK).max(4 * LEAF));
    along(1)
        .flat_map(|row| {
            along(0).map(move |column| DVec3::new(grid.coordinate(0, column), 0.0, grid.coordinate(1, row)))
        })
        .collect()
}

/// The pixels that may lie beyond what has been found, unless they are so many that a plain pass is faster.
fn doubtful_points(
    interpreter: &mut Interpreter,
    section: &MapGrid,
    Extremes([least, greatest]): Extremes,
) -> Option<Vec<DVec3>> {
    let corners = |first: [usize; 2], side: usize, step: usize| {
        let along = move |axis: usize| (first[axis]..section.size[axis].min(first[axis] + side)).step_by(step);
        along(1).flat_map(move |row| along(0).map(move |column| [column, row]))
    };
    let mut side = SECTION / 8;
    let mut squares: Vec<[usize; 2]> = corners([0, 0], SECTION, side).collect();
    loop {
        let point =
            |[column, row]: [usize; 2]| DVec3::new(section.coordinate(0, column), 0.0, section.coordinate(1, row));
        let ranges = interpreter
            .eval_intervals(squares.iter().map(|&first| [first, first.map(|along| along + side - 1)].map(point)));
        let doubtful = squares.iter().zip(ranges).filter(|&(_, [low, high])| low < least || high > greatest);
        let kept: Vec<[usize; 2]> = doubtful.map(|(&first, _)| first).collect();
        if side == LEAF {
            let is_worth_it = 4 * kept.len() * LEAF * LEAF < section.pixels();
            return is_worth_it
                .then(|| kept.into_iter().flat_map(|first| corners(first, LEAF, 1)).map(point).collect());
        }
        squares = kept.into_iter().flat_map(|first| corners(first, side, side / 2)).collect();
        side /= 2;
    }
}
