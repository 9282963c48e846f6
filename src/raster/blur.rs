//! A Gaussian blur whose cost does not grow with its radius.
//!
//! A wide blur leaves no fine detail, so it is computed only at samples that lie far apart. A B-spline then fills in
//! the rest. The spline blurs a little too, and the Gaussian is made narrower by that much.

use super::grid::{Raster, Scale, Size};
use super::passes::{Axis, Passes};
use super::taps::{Spacing, Taps};
use crate::error::Result;

/// A narrower blur, in samples, changes nothing that an f32 holds.
const MIN_SIGMA: f64 = 0.15;
/// A blur of this many times the longer side gives the mean everywhere, and so does any wider one.
const MAX_SIGMA_IN_SIDES: f64 = 100.0;
/// The distance between the samples that are computed, at most, in standard deviations.
const MAX_STRIDE_IN_SIGMAS: f64 = 1.0;

/// Blurs with a standard deviation of `sigma` samples. Near an edge it averages only the samples that exist.
pub fn blur(passes: &impl Passes, mut values: Raster, sigma: f64) -> Result<Raster> {
    if sigma < MIN_SIGMA {
        return Ok(values);
    }
    let scale = Scale::normalize(&mut values);
    let blur = Blur::new(values.size, sigma);
    let blurred = blur.apply(passes, &passes.upload(values));
    let [mut blurred] = passes.download([blurred])?;
    blurred.update(|value| scale.undo(value));
    Ok(blurred)
}

/// The filters of a blur, for fields of one size.
pub struct Blur {
    gaussian: [Taps; 2],
    /// There is none if the Gaussian is computed at every sample.
    spline: Option<[Taps; 2]>,
}

impl Blur {
    pub fn new(size: Size, sigma: f64) -> Self {
        let sigma = sigma.min(MAX_SIGMA_IN_SIDES * size[0].max(size[1]) as f64);
        let stride = (sigma * MAX_STRIDE_IN_SIGMAS).floor();
        if stride < 2.0 {
            let gaussian = size.map(|samples| Taps::gaussian(Spacing::stretched(samples, samples), sigma));
            return Self { gaussian, spline: None };
        }

        // The spline reads one sparse sample before the first, and two after the last.
        let sparse_samples = |samples: usize| ((samples - 1) as f64 / stride) as usize + 4;
        let narrowed = (sigma * sigma - stride * stride / 3.0).sqrt();
        let shrink = |inputs| Spacing { inputs, outputs: sparse_samples(inputs), start: -stride, stride };
        let enlarge = |outputs| Spacing { inputs: sparse_samples(outputs), outputs, start: 1.0, stride: 1.0 / stride };
        Self {
            gaussian: size.map(|samples| Taps::gaussian(shrink(samples), narrowed)),
            spline: Some(size.map(|samples| Taps::b_spline(enlarge(samples)))),
        }
    }

    pub fn apply<P: Passes>(&self, passes: &P, field: &P::Field) -> P::Field {
        // Filtering along x costs more, so it is done while the field has fewer rows.
        let [along_x, along_z] = &self.gaussian;
        let blurred = passes.filter(&passes.filter(field, Axis::Z, along_z), Axis::X, along_x);
        match &self.spline {
            Some(spline) => passes.filter_both(&blurred, spline),
            None => blurred,
        }
    }
}
