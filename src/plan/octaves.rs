//! Lays out the octaves of all of a plan's noises in one table.
//!
//! An octave's frequency, amplitude and salt depend on the params and the seed. So a plan only reserves a range of the
//! table for each noise, and the table is filled when the plan is bound.

use super::kernel::OctaveRange;
use crate::noise::{Fractal, Octave};
use crate::program::{Inputs, NOISE_SETTINGS, Op, Program, StepId};
use crate::reference::Evaluator;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NoiseKind {
    Fractal(Fractal),
    Cellular,
    /// The octave of phasor noise that has this index.
    Phasor(u8),
}

impl NoiseKind {
    fn octave_count(self) -> usize {
        match self {
            Self::Fractal(fractal) if fractal.only.is_none() => fractal.octaves.into(),
            Self::Fractal(_) | Self::Cellular | Self::Phasor(_) => 1,
        }
    }
}

/// Everything that decides a noise's octaves. Noises that differ only in their positions share theirs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Noise {
    kind: NoiseKind,
    /// The program's steps for the seed, lacunarity, persistence and period.
    settings: [StepId; NOISE_SETTINGS],
}

#[derive(Default)]
pub struct OctaveTable {
    /// The distinct noises, in the order of their ranges.
    noises: Vec<Noise>,
    ranges: FxHashMap<Noise, OctaveRange>,
    octave_count: usize,
}

impl OctaveTable {
    #[cfg(feature = "gpu")]
    pub fn octave_count(&self) -> usize {
        self.octave_count
    }

    /// The range for one of the program's noise steps. It is reserved unless an equal noise already has one.
    pub fn reserve(&mut self, program: &Program, step: StepId, kind: NoiseKind) -> OctaveRange {
        let args = &program.step(step).args;
        let noise = Noise { kind, settings: std::array::from_fn(|index| args[index]) };
        if let Some(&range) = self.ranges.get(&noise) {
            return range;
        }

        let [.., period] = noise.settings;
        let repeats = program.step(period).op != Op::Constant(0f64.to_bits());
        let range = OctaveRange { first: self.octave_count, count: kind.octave_count(), repeats };
        self.noises.push(noise);
        self.ranges.insert(noise, range);
        self.octave_count += range.count;
        range
    }

    /// The program's steps whose values [`OctaveTable::bind`] reads.
    pub fn setting_steps(&self) -> impl Iterator<Item = StepId> {
        self.noises.iter().flat_map(|noise| noise.settings)
    }

    /// Computes all octaves. `values` must have evaluated the [`OctaveTable::setting_steps`].
    pub fn bind(&self, inputs: &Inputs, values: &Evaluator) -> Vec<Octave> {
        let mut octaves = Vec::with_capacity(self.octave_count);
        for noise in &self.noises {
            let settings = inputs.octave_settings(&noise.settings.map(|step| values.value(step)));
            match noise.kind {
                NoiseKind::Fractal(fractal) => octaves.extend(settings.of_fractal(fractal)),
                NoiseKind::Cellular => octaves.push(settings.of_cellular()),
                NoiseKind::Phasor(index) => octaves.push(settings.of_phasor(index)),
            }
        }
        octaves
    }
}
