//! The weights of a separable filter along one axis. One pass applies them all: to blur, to shrink and to enlarge.
//!
//! A *tap* is one input sample that an output sample reads. Weights are worked out on the host, so every back end
//! applies the same ones.

use super::grid::Size;
use super::passes::Axis;

/// A smaller weight is dropped, so that its product with a sample cannot be a denormal.
const MIN_WEIGHT: f64 = 1e-9;
/// A Gaussian is cut off at this many standard deviations.
const GAUSSIAN_REACH: f64 = 3.5;

pub struct Taps {
    /// The number of taps of each output sample. They are consecutive, and all lie within the input.
    pub count: usize,
    /// Each output sample's first tap.
    pub firsts: Vec<u32>,
    /// `count` weights for each output sample.
    pub weights: Vec<f32>,
}

/// Where a filter's output samples lie among its input samples.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub inputs: usize,
    pub outputs: usize,
    /// The position of the first output, counted in inputs.
    pub start: f64,
    /// The distance between outputs, counted in inputs.
    pub stride: f64,
}

impl Spacing {
    /// Outputs that cover the same length as the inputs, if each sample stands for an equal part of it.
    pub fn stretched(inputs: usize, outputs: usize) -> Self {
        let stride = inputs as f64 / outputs as f64;
        Self { inputs, outputs, start: (stride - 1.0) / 2.0, stride }
    }
}

impl Taps {
    /// A Gaussian whose standard deviation is `sigma` inputs.
    pub fn gaussian(spacing: Spacing, sigma: f64) -> Self {
        Self::new(spacing, GAUSSIAN_REACH * sigma, |distance| libm::exp(-0.5 * (distance / sigma) * (distance / sigma)))
    }

    /// Linear interpolation.
    pub fn linear(spacing: Spacing) -> Self {
        Self::new(spacing, 1.0, |distance| 1.0 - distance)
    }

    /// Cubic interpolation, by a Catmull-Rom spline. If there are fewer outputs than inputs, it is widened to suit them.
    pub fn catmull_rom(spacing: Spacing) -> Self {
        let width = spacing.stride.max(1.0);
        Self::new(spacing, 2.0 * width, |distance| {
            let t = distance / width;
            if t < 1.0 { 1.0 + t * t * (1.5 * t - 2.5) } else { 2.0 + t * (t * (2.5 - 0.5 * t) - 4.0) }
        })
    }

    /// A cubic B-spline, which is nearly a Gaussian with a variance of a third.
    pub fn b_spline(spacing: Spacing) -> Self {
        Self::new(
            spacing,
            2.0,
            |t| {
                if t < 1.0 { 4.0 + t * t * (3.0 * t - 6.0) } else { (2.0 - t) * (2.0 - t) * (2.0 - t) }
            },
        )
    }

    /// `weight_at` takes a distance below `reach`. Weights are scaled to add up to 1, also where an end cuts some off.
    fn new(spacing: Spacing, reach: f64, weight_at: impl Fn(f64) -> f64) -> Self {
        let count = ((2.0 * reach).ceil() as usize).clamp(1, spacing.inputs);
        let mut taps = Self { count, firsts: Vec::new(), weights: Vec::new() };
        for output in 0..spacing.outputs {
            let centre = spacing.start + output as f64 * spacing.stride;
            // The cast clamps a negative tap to 0.
            let first = (((centre - reach).floor() + 1.0) as usize).min(spacing.inputs - count);
            let weight_of = |tap: usize| {
                let distance = (tap as f64 - centre).abs();
                if distance < reach { weight_at(distance) } else { 0.0 }
            };
            let total: f64 = (first..first + count).map(weight_of).sum();
            for tap in first..first + count {
                let weight = weight_of(tap) / total;
                taps.weights.push(if weight.abs() < MIN_WEIGHT { 0.0 } else { weight as f32 });
            }
            taps.firsts.push(first as u32);
        }
        taps
    }

    /// The size of a field of `input_size` after this filter.
    pub fn output_size(&self, mut input_size: Size, axis: Axis) -> Size {
        input_size[axis as usize] = self.outputs();
        input_size
    }

    /// The number of output samples.
    pub fn outputs(&self) -> usize {
        self.firsts.len()
    }
}
