//! Lowers all the nodes of a graph to one program, and checks their types on the way.
//!
//! Lowering is symbolic execution. `lowerer` runs each node's tokens on a stack, where a number is a handle to a *step*
//! on a *tape*, and arithmetic appends more steps. The finished tape is the program. The tape stores equal steps once,
//! so nodes that repeat some work share it.
//!
//! `scope` resolves names, `arguments` matches a call's arguments to its parameters, and `vectors` builds and swizzles
//! vectors. `surface` and `scatter` lower those tables. This file picks out the graph's outputs.

mod arguments;
mod lowerer;
mod scatter;
mod scope;
mod surface;
mod vectors;

pub use scatter::ScatterLayer;
pub use surface::{SurfaceSteps, Water, WaterShape};

use super::body::Body;
use super::cost::Differencing;
use super::definition::Definition;
use super::source::{Problem, Problems};
use super::tables::SurfaceKeys;
use super::value::{Recorder, Scalar, Value, Vector, type_name};
use crate::program::{Axes, Inputs, Program, StepId};
use lowerer::Lowerer;
use std::sync::Arc;

const MAX_MATERIAL: f64 = 255.0;

/// A graph's program, and the steps in it that hold the values of the nodes and outputs.
#[derive(Clone)]
pub struct Lowered {
    pub program: Arc<Program>,
    /// The components of each of the graph's nodes, in the file's order.
    pub nodes: Vec<Vec<StepId>>,
    /// The `density` node, or else `y - height`.
    pub density: Option<StepId>,
    pub height: Option<StepId>,
    /// The `material` node, as a whole number from 0 to 255.
    pub material: Option<StepId>,
    pub surface: SurfaceSteps,
    pub scatter: Vec<ScatterLayer>,
    pub differencings: Vec<Differencing>,
}

/// Why an expression has no value.
enum Failure {
    /// It needs something that could not be read or lowered, and that has been reported already.
    AlreadyReported,
    /// It has an error. Other nodes can still be checked.
    Invalid(Problem),
    /// The graph is past a limit, so lowering stops.
    PastLimit(Problem),
}

impl Failure {
    /// Reports the failure of a table's key, unless that has been done.
    fn report(self, table_name: &str, problems: &mut Problems) {
        if let Self::Invalid(problem) | Self::PastLimit(problem) = self {
            problems.report(problem.within(table_name));
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem)
    }
}

/// Lowers a graph with a seed and params. It gives `None` if there is any problem, whether new or reported earlier.
pub fn lower(definition: &Definition, inputs: &Inputs, problems: &mut Problems) -> Option<Lowered> {
    let body = &definition.body;
    let recorder = Recorder::new(inputs.clone());
    let mut lowerer = Lowerer::new(definition, &recorder);
    lowerer.lower_extent(problems);
    let scope = lowerer.lower_graph(problems);

    // Check the types of the nodes and of the outputs.
    let vectors = require_numbers(body, &scope.node_values, problems);
    let density = find_output("density", body, &vectors, problems);
    let height = find_output("height", body, &vectors, problems);
    let material = find_output("material", body, &vectors, problems);

    // Derive what jobs read from the outputs.
    let density_of_height = height.map(|height| recorder.position()[1] - height);
    let material = material.map(to_material);
    let density = density.or(density_of_height);

    // Lower what lies on the ground. Its steps are traced to a name that follows those of the nodes.
    recorder.tape.borrow_mut().node = body.nodes.len() as u32;
    let node_names = body.nodes.iter().map(|node| node.name.as_str());
    let names = node_names.chain([SurfaceKeys::TABLE_NAME]).map(String::from).collect();
    let surface = lowerer.lower_surface(&scope, density, material);
    let surface = surface.map_err(|failure| failure.report(SurfaceKeys::TABLE_NAME, problems));
    let scatter = lowerer.lower_scatter(&scope, density, problems);
    if !problems.is_empty() {
        return None;
    }

    let mut nodes = Vec::with_capacity(vectors.len());
    for vector in vectors {
        nodes.push(vector?.iter().map(|component| component.id).collect());
    }
    let program = Program {
        steps: recorder.tape.take().steps,
        names,
        default_params: definition.default_params.clone(),
        extent: recorder.extent.get(),
        maps: recorder.maps.take(),
    };
    Some(Lowered {
        program: Arc::new(program),
        nodes,
        density: density.map(|density| density.id),
        height: height.map(|height| height.id),
        material: material.map(|material| material.id),
        surface: surface.ok()?,
        scatter,
        differencings: recorder.differencings.take(),
    })
}

/// Any value as a material: a whole number from 0 to 255.
fn to_material(value: Scalar) -> Scalar {
    value.floor().clamp(0.0, MAX_MATERIAL)
}

/// Gives each node's float or vector. A node that is something else, such as a word, is reported and has `None`.
fn require_numbers<'a>(body: &Body, values: &[Option<Value<'a>>], problems: &mut Problems) -> Vec<Option<Vector<'a>>> {
    let mut vectors = vec![None; values.len()];
    for (index, node) in body.nodes.iter().enumerate() {
        let Some(value) = &values[index] else { continue };
        match value.numbers(node.offset) {
            Ok(vector) => vectors[index] = Some(vector.clone()),
            Err(problem) => problems.report(problem.within(&node.name)),
        }
    }
    vectors
}

/// The value of an output, if the graph has a node of that name and it is fit to be one.
fn find_output<'a>(
    name: &str,
    body: &Body,
    vectors: &[Option<Vector<'a>>],
    problems: &mut Problems,
) -> Option<Scalar<'a>> {
    let index = body.find(name)?;
    let vector = vectors[index].as_ref()?;
    let message = if vector.len() != 1 {
        format!("`{name}` must be a float, but is a {}; take a component or its length", type_name(vector.len()))
    } else if name == "height" && vector.axes().intersects(Axes::Y) {
        "`height` must not depend on y; give its noise `p.xz`, or define `density` instead".into()
    } else {
        return Some(vector[0]);
    };
    problems.report(Problem::new(body.nodes[index].offset, message).within(name));
    None
}
