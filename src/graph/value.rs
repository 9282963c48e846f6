//! The values that expressions have during lowering, and the tape that they are written to.
//!
//! These values are symbolic. A *tape* is a hash-consed list of operations, called *steps*, and a [`Scalar`] is a
//! handle to one step. So `a + b` on scalars adds nothing up: it appends a step, or finds an equal one that is already
//! there. Vectors exist only here, as lists of scalars.

use super::assets::Asset;
use super::cost::Differencing;
use super::source::Problem;
use crate::program::{self, Axes, ExtentSteps, Function, Inputs, MapNode, Op, StepId, Tape, reachable_by_id};
use crate::reference;
use arrayvec::ArrayVec;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

/// The most steps in a program.
pub const MAX_STEPS: usize = 1 << 21;
/// The most positions whose copies are remembered. A gradient takes six.
const MAX_REMEMBERED_POSITIONS: usize = 16;
/// A substitution that copies more steps than this first forgets the copies for other positions, to save memory.
const MAX_STEPS_COPIED_WITHOUT_FORGETTING: usize = 1 << 16;
/// The most components of a vector.
pub const MAX_COMPONENTS: usize = 4;

/// A handle to one step on the tape. Its operators and methods append further steps.
pub type Scalar<'a> = program::Expr<'a, Function>;

/// A vector of 2 to 4 components, or a float as a vector of one. Its *size* is the number of components.
#[derive(Clone)]
pub struct Vector<'a>(ArrayVec<Scalar<'a>, MAX_COMPONENTS>);

impl<'a> Vector<'a> {
    pub fn map(&self, f: impl FnMut(Scalar<'a>) -> Scalar<'a>) -> Self {
        self.iter().copied().map(f).collect()
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.iter().zip(other.iter()).map(|(&a, &b)| a + b).collect()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.iter().zip(other.iter()).map(|(&a, &b)| a - b).collect()
    }

    pub fn times(&self, factor: Scalar<'a>) -> Self {
        self.map(|component| component * factor)
    }

    pub fn dot(&self, other: &Self) -> Scalar<'a> {
        let mut sum = self[0].number(0.0);
        // x and z come before y, so that a whole column of samples can share their sum.
        for index in [0, 2, 1, 3] {
            if index < self.len() {
                sum = sum + self[index] * other[index];
            }
        }
        sum
    }

    pub fn length(&self) -> Scalar<'a> {
        self.dot(self).sqrt()
    }

    /// The axes that any component depends on.
    pub fn axes(&self) -> Axes {
        self.iter().fold(Axes::NONE, |axes, component| axes | component.axes())
    }
}

impl<'a> Deref for Vector<'a> {
    type Target = [Scalar<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Vector<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a> FromIterator<Scalar<'a>> for Vector<'a> {
    fn from_iter<I: IntoIterator<Item = Scalar<'a>>>(components: I) -> Self {
        Self(components.into_iter().collect())
    }
}

impl<'a> From<Scalar<'a>> for Vector<'a> {
    fn from(float: Scalar<'a>) -> Self {
        Self::from_iter([float])
    }
}

/// The name that users know for a vector of this size.
pub fn type_name(size: usize) -> &'static str {
    ["float", "vec2", "vec3", "vec4"][size - 1]
}

/// Anything that an expression can give. Only numbers reach the tape: the rest choose what a node writes to it.
#[derive(Clone)]
pub enum Value<'a> {
    Numbers(Vector<'a>),
    Word(Box<str>),
    Flag(bool),
    Asset(Asset),
}

impl<'a> Value<'a> {
    /// What a message calls the value, such as "a vec3".
    pub fn describe(&self) -> String {
        match self {
            Self::Numbers(vector) => format!("a {}", type_name(vector.len())),
            Self::Word(_) => "a word".into(),
            Self::Flag(flag) => flag.to_string(),
            Self::Asset(Asset::Curve(_)) => "a curve asset".into(),
            Self::Asset(Asset::Image(_)) => "an image asset".into(),
            Self::Asset(Asset::Lines(_)) => "a lines asset".into(),
            Self::Asset(Asset::Path(_)) => "a path asset".into(),
            Self::Asset(Asset::Polygons(_)) => "a polygons asset".into(),
            Self::Asset(Asset::Ramp(_)) => "a ramp asset".into(),
        }
    }

    /// The value as a float or a vector, or else a problem at `offset`.
    pub fn numbers(&self, offset: usize) -> Result<&Vector<'a>, Problem> {
        match self {
            Self::Numbers(vector) => Ok(vector),
            _ => Err(Problem::new(offset, format!("expected a float or a vector, but found {}", self.describe()))),
        }
    }
}

/// A value that is passed to a call or an operator.
pub struct Argument<'a> {
    pub value: Value<'a>,
    /// Where the token that gave it stands in the graph's text.
    pub offset: usize,
}

/// A value as it is at another position.
pub struct Substitution<'a> {
    pub value: Vector<'a>,
    /// The number of steps that were visited to make it.
    pub steps_copied: usize,
}

/// The copy of each step that has one.
type Copies = FxHashMap<StepId, StepId>;

/// The tape that a graph is lowered to.
///
/// It can also evaluate *uniform* steps, which depend on no axis. That lets a node check its settings.
pub struct Recorder {
    pub tape: RefCell<Tape<Function>>,
    /// The graph's extent, which is lowered before any node.
    pub extent: Cell<Option<ExtentSteps>>,
    pub maps: RefCell<Vec<MapNode>>,
    pub differencings: RefCell<Vec<Differencing>>,
    inputs: Inputs,
    /// The copies that have been made of steps, by the position that they were made for. So a chain of `at` copies each
    /// step once, and not once for each link.
    copies: RefCell<FxHashMap<[StepId; 3], Copies>>,
    /// The values of the tape's first steps, as far as they have been needed. A step that is not uniform has 0.
    uniform_values: RefCell<Vec<f64>>,
}

impl Recorder {
    pub fn new(inputs: Inputs) -> Self {
        Self {
            tape: RefCell::default(),
            extent: Cell::default(),
            maps: RefCell::default(),
            differencings: RefCell::default(),
            inputs,
            copies: RefCell::default(),
            uniform_values: RefCell::default(),
        }
    }

    pub fn number(&self, value: f64) -> Scalar<'_> {
        Scalar::constant(&self.tape, value)
    }

    /// A step that has no arguments, such as a coordinate or a param.
    pub fn leaf(&self, function: Function) -> Scalar<'_> {
        Scalar::new(&self.tape, Op::Intrinsic(function), &[])
    }

    /// The position of the sample, which a graph calls `p`.
    pub fn position(&self) -> Vector<'_> {
        (0..3).map(|axis| self.leaf(Function::Coordinate(axis))).collect()
    }

    /// Copies the steps that give `value`, with the components of `position` in place of the coordinates.
    ///
    /// It fails if that would take the tape past [`MAX_STEPS`], with the end of a sentence about the value.
    pub fn substitute<'a>(&self, value: &Vector<'a>, position: &Vector<'a>) -> Result<Substitution<'a>, &'static str> {
        let mut tape = self.tape.borrow_mut();
        let roots: Vec<StepId> = value.iter().map(|component| component.id).collect();
        let mut by_position = self.copies.borrow_mut();
        let position_ids = [0, 1, 2].map(|axis| position[axis].id);
        let mut copies = by_position.remove(&position_ids).unwrap_or_default();

        // A step that depends on no axis is its own copy, so the search need not look behind it.
        let needs_copy = |id: StepId| tape.steps[id.index()].axes != Axes::NONE && !copies.contains_key(&id);
        let originals = reachable_by_id(&tape.steps, &roots, needs_copy);
        if by_position.len() >= MAX_REMEMBERED_POSITIONS || originals.len() > MAX_STEPS_COPIED_WITHOUT_FORGETTING {
            by_position.clear();
        }

        // The originals are in the tape's order, so a step's arguments are copied before it.
        for &original in &originals {
            if copies.contains_key(&original) {
                continue;
            }
            if tape.steps.len() >= MAX_STEPS {
                return Err("takes the graph past the limit of 2^21 operations");
            }
            let step = tape.steps[original.index()].clone();
            let copy = if step.axes == Axes::NONE {
                original
            } else if let Op::Intrinsic(Function::Coordinate(axis)) = step.op {
                position[axis].id
            } else {
                tape.push(step.op, step.args.iter().map(|arg| copies[arg]).collect())
            };
            copies.insert(original, copy);
        }
        let value = value.map(|component| Scalar { id: copies[&component.id], ..component });
        by_position.insert(position_ids, copies);
        Ok(Substitution { value, steps_copied: originals.len() })
    }

    /// The value of a uniform step, with the current params and seed.
    pub fn evaluate(&self, uniform: Scalar) -> f64 {
        let tape = self.tape.borrow();
        let mut values = self.uniform_values.borrow_mut();
        let index = uniform.id.index();
        while values.len() <= index {
            let step = &tape.steps[values.len()];
            let value = if step.axes == Axes::NONE {
                reference::apply(&step.op, &reference::arguments(step, &values), &self.inputs, DVec3::ZERO)
            } else {
                0.0
            };
            values.push(value);
        }
        values[index]
    }
}
