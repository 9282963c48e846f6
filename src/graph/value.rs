//! What an expression gives while it is lowered, and the tape that it is written to.

use super::assets::Asset;
use crate::program::{self, Axes, Function, Inputs, Op, Tape};
use crate::reference;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::cell::RefCell;

pub type Scalar<'a> = program::Expr<'a, Function>;

/// A float, or a vector of 2 to 4.
#[derive(Clone)]
pub struct Vector<'a>(pub ArrayVec<Scalar<'a>, 4>);

impl<'a> Vector<'a> {
    pub fn map(&self, f: impl FnMut(Scalar<'a>) -> Scalar<'a>) -> Self {
        self.iter().copied().map(f).collect()
    }

    pub fn zip(&self, other: &Self, f: impl Fn(Scalar<'a>, Scalar<'a>) -> Scalar<'a>) -> Self {
        self.iter().zip(other.iter()).map(|(&a, &b)| f(a, b)).collect()
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    pub fn times(&self, factor: Scalar<'a>) -> Self {
        self.map(|a| a * factor)
    }

    pub fn dot(&self, other: &Self) -> Scalar<'a> {
        // x and z first, so that their sum is shared by a whole column.
        let terms = [0, 2, 1, 3].into_iter().filter(|&i| i < self.len()).map(|i| self[i] * other[i]);
        terms.fold(self[0].number(0.0), |sum, term| sum + term)
    }

    pub fn length(&self) -> Scalar<'a> {
        self.dot(self).sqrt()
    }

    pub fn axes(&self) -> Axes {
        self.iter().fold(Axes::NONE, |axes, component| axes | component.axes())
    }
}

impl<'a> std::ops::Deref for Vector<'a> {
    type Target = [Scalar<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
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

pub fn type_name(components: usize) -> &'static str {
    ["float", "vec2", "vec3", "vec4"][components - 1]
}

#[derive(Clone)]
pub enum Value<'a> {
    Numbers(Vector<'a>),
    Word(Box<str>),
    Flag(bool),
    Asset(Asset),
}

impl Value<'_> {
    /// With its article, for messages.
    pub fn kind(&self) -> String {
        match self {
            Self::Numbers(vector) => format!("a {}", type_name(vector.len())),
            Self::Word(_) => "a word".into(),
            Self::Flag(flag) => flag.to_string(),
            Self::Asset(Asset::Curve(_)) => "a curve asset".into(),
            Self::Asset(Asset::Image(_)) => "an image asset".into(),
            Self::Asset(Asset::Lines(_)) => "a lines asset".into(),
        }
    }
}

/// The tape that a graph is lowered to, with the current value of everything on it that is the same everywhere.
pub struct Recorder {
    pub tape: RefCell<Tape<Function>>,
    inputs: Inputs,
    values: RefCell<Vec<f64>>,
}

impl Recorder {
    pub fn new(inputs: Inputs) -> Self {
        Self { tape: RefCell::default(), inputs, values: RefCell::default() }
    }

    pub fn number(&self, value: f64) -> Scalar<'_> {
        Scalar::constant(&self.tape, value)
    }

    pub fn source(&self, function: Function) -> Scalar<'_> {
        Scalar::new(&self.tape, Op::Intrinsic(function), &[])
    }

    pub fn position(&self) -> Vector<'_> {
        (0..3).map(|axis| self.source(Function::Coordinate(axis))).collect()
    }

    /// What a value that depends on no axis is, with the current params and seed.
    pub fn current(&self, uniform: Scalar) -> f64 {
        let (tape, mut values) = (self.tape.borrow(), self.values.borrow_mut());
        for step in tape.steps.iter().take(uniform.id.index() + 1).skip(values.len()) {
            let value = || reference::apply(&step.op, &reference::arguments(step, &values), &self.inputs, DVec3::ZERO);
            let value = if step.axes == Axes::NONE { value() } else { 0.0 };
            values.push(value);
        }
        values[uniform.id.index()]
    }
}
