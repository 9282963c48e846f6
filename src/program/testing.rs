//! Builds small programs by hand, for the tests of modules that cannot lower a graph.

use super::{Expr, Function, Op, Program, Tape};
use crate::noise::{Basis, Fold, Fractal};
use std::cell::RefCell;
use std::sync::Arc;

type Scalar<'a> = Expr<'a, Function>;

/// A program that is being written. All of its steps belong to one node.
#[derive(Default)]
pub struct ProgramBuilder {
    tape: RefCell<Tape<Function>>,
}

impl ProgramBuilder {
    pub fn constant(&self, value: f64) -> Scalar<'_> {
        Scalar::constant(&self.tape, value)
    }

    /// The coordinates x, y and z.
    pub fn position(&self) -> [Scalar<'_>; 3] {
        [0, 1, 2].map(|axis| Scalar::new(&self.tape, Op::Intrinsic(Function::Coordinate(axis)), &[]))
    }

    /// The program's only param, which is 0 by default.
    pub fn param(&self) -> Scalar<'_> {
        Scalar::new(&self.tape, Op::Intrinsic(Function::Param(0)), &[])
    }

    /// Three octaves of 2D Perlin noise.
    pub fn noise<'a>(&'a self, seed: f64, x: Scalar<'a>, z: Scalar<'a>) -> Scalar<'a> {
        let fractal = Fractal { basis: Basis::Perlin2, fold: Fold::None, octaves: 3, only: None, stream: 0 };
        let seed = self.constant(seed);
        let lacunarity = self.constant(2.0);
        let persistence = self.constant(0.5);
        let period = self.constant(0.0);
        Scalar::intrinsic(Function::Fractal(fractal), &[seed, lacunarity, persistence, period, x, z])
    }

    /// The steps so far, as a program whose node is called `terrain`.
    pub fn build(&self) -> Arc<Program> {
        let steps = self.tape.borrow().steps.clone();
        Arc::new(Program {
            steps,
            names: vec!["terrain".into()],
            default_params: vec![0.0],
            extent: None,
            maps: Vec::new(),
        })
    }
}
