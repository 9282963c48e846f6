//! Noise nodes. `docs/noise.md` defines the noise itself, and [`crate::noise`] has its kernels.
//!
//! A node scales its position from metres to *cells* of the noise's lattice, and ends in an intrinsic step. That step's
//! arguments start with four settings: the seed, the lacunarity, the persistence and the period. As arguments they can
//! follow params without a new shader. What shapes the code, such as the number of octaves, is part of the operation.

use super::call::Call;
use super::declaration::node;
use super::maths::divide;
use super::parameter::{Parameter, pin, seed, setting, word};
use super::{NodeResult, NodeType};
use crate::graph::source::Problem;
use crate::graph::value::Scalar;
use crate::noise::{Basis, Fold, Fractal, Measure};
use crate::program::{Axes, Function};
use std::ops::Range;

const MAX_OCTAVES: u32 = 16;
/// The greatest magnitude of a persistence that is applied octave by octave. Its 15th power is still a finite f32.
const MAX_PERSISTENCE: f64 = 256.0;
/// The longest period, in cells of the finest octave, so that two periods fit an i32.
const MAX_PERIOD_CELLS: f64 = (1u32 << 30) as f64;
const MAX_MANDELBROT_ITERATIONS: u32 = 10_000;

const NOISE_KINDS: [(&str, NoiseKind); 2] = [("perlin", NoiseKind::Perlin), ("simplex", NoiseKind::Simplex)];
const FOLDS: [(&str, Fold); 3] = [("none", Fold::None), ("ridged", Fold::Ridged), ("billow", Fold::Billow)];
const CELLULAR_MODES: [(&str, CellularMode); 7] = [
    ("f1", CellularMode::Direct(Measure::Nearest)),
    ("f2", CellularMode::Direct(Measure::Second)),
    ("f2_minus_f1", CellularMode::Direct(Measure::Gap)),
    ("edges", CellularMode::Direct(Measure::Gap)),
    ("f1_times_f2", CellularMode::Product),
    ("f2_over_f1", CellularMode::Ratio),
    ("cell", CellularMode::Direct(Measure::Cell)),
];

/// A kind of gradient noise, in two dimensions or in three.
#[derive(Clone, Copy, PartialEq)]
enum NoiseKind {
    Perlin,
    Simplex,
}

/// What cellular noise gives. F1 and F2 are the distances to the nearest point and to the second nearest.
#[derive(Clone, Copy)]
enum CellularMode {
    /// Something that the kernel measures by itself.
    Direct(Measure),
    /// F1 times F2.
    Product,
    /// F2 over F1.
    Ratio,
}

pub fn nodes() -> Vec<NodeType> {
    let fbm_parameters = noise_parameters(vec![
        word("noise", &NOISE_KINDS).default("'perlin'"),
        setting("octaves").default("4").counts(1, 12).suggest("6"),
        pin("persistence").default("0.5").spans(0.0, 1.0),
        setting("lacunarity").default("2").spans(1.0, 4.0),
        word("fold", &FOLDS).default("'none'"),
        setting("octave").optional().counts(1, 12),
    ]);
    let cellular_parameters = noise_parameters(vec![
        word("mode", &CELLULAR_MODES).default("'f1'"),
        pin("jitter").default("1").spans(0.0, 1.0),
    ]);
    let ridged_parameters =
        noise_parameters(vec![setting("octaves").default("6").counts(1, 12), pin("gain").default("2").spans(0.0, 4.0)]);
    let warp_parameters = noise_parameters(vec![
        pin("strength").default("1").metres(0.0, 300.0).suggest("40"),
        setting("octaves").default("1").counts(1, 12),
    ]);
    vec![
        node("perlin", noise_parameters(Vec::new()))
            .summary("Smooth bumps of one size: gradient noise with the quintic fade, within -1 to 1.")
            .example("perlin(p, size = 8)")
            .lower_with(|call| single_octave(call, NoiseKind::Perlin)),
        node("simplex", noise_parameters(Vec::new()))
            .summary("Smooth bumps with no grain: gradient noise on a simplex lattice, within -1 to 1.")
            .example("simplex(p.xz, size = 8, seed = 1)")
            .lower_with(|call| single_octave(call, NoiseKind::Simplex)),
        node("fbm", fbm_parameters)
            .summary(
                "Fractal noise, for hills and most other land. It is the sum of 1 to 16 octaves, over the sum of their \
                 amplitudes' magnitudes. Each has `lacunarity` times the frequency and `persistence` times the \
                 amplitude of the last. The fold is applied to each octave n: ridged is `1 - 2 * abs(n)`, and billow \
                 `2 * abs(n) - 1`. `octave = k`, from 1, gives that term alone.",
            )
            .example("fbm(p, 'simplex', size = 32, octaves = 3)")
            .lower_with(fbm),
        node("ridged_multifractal", ridged_parameters)
            .summary(
                "Mountain ridges from 0 to 1, with smooth valleys and rough crests. Each of 1 to 16 octaves n of \
                 simplex noise gives `(1 - abs(n))²`, times `clamp(gain * what the last octave gave)`. They are \
                 summed as in `fbm`. `unit` changes nothing.",
            )
            .example("ridged_multifractal(p.xz, size = 32, octaves = 4)")
            .lower_with(ridged_multifractal),
        node("cellular", cellular_parameters)
            .summary(
                "Cells and cracks: Worley noise. F1 and F2 are the true distances to the nearest two points, in \
                 cells, so they never jump. `cell` gives one value from 0 to 1 for each point. Jitter is clamped to 0 \
                 to 1, and 0 is a square grid. `unit` clamps, but gives `1 - F1 / F2` for `f2_over_f1`.",
            )
            .example("cellular(p.xz, 'edges', size = 6)")
            .lower_with(cellular),
        node("warp", warp_parameters)
            .summary(
                "A bent position, for noise to wander: the position plus `strength` times an independent simplex \
                 fbm on each axis.",
            )
            .example("warp(p.xz, strength = 4, size = 16)")
            .lower_with(warp),
        node("seed_offset", [])
            .summary(
                "A vec3 of whole numbers within ±4096 that depends on the graph's seed alone, for shifting textures.",
            )
            .example("seed_offset()")
            .lower_with(|call| Ok((0..3).map(|axis| call.recorder.leaf(Function::SeedOffset(axis))).collect())),
        node("mandelbrot", [pin("position").suggest("p.xz / 200"), setting("iterations").default("64").counts(1, 256)])
            .summary(
                "`n / iterations`, where n is the first step of z ← z² + position with abs(z) > 2, or 1 if there is \
                 none. The position is a vec2, and there are at most 10,000 iterations.",
            )
            .example("mandelbrot(p.xz / 8, iterations = 12)")
            .lower_with(mandelbrot),
    ]
}

/// A noise node's own parameters, between the position and the settings that all noise has.
fn noise_parameters(own: Vec<Parameter>) -> Vec<Parameter> {
    let mut parameters = vec![pin("position").default("p").suggest("p.xz")];
    parameters.extend(own);
    parameters.extend([
        setting("size").optional().named_only().metres(2.0, 5000.0).suggest("400"),
        setting("frequency").optional().named_only().spans(0.0002, 0.5).measured_in("/m"),
        seed().named_only(),
        setting("unit").default("false").named_only(),
        setting("period").optional().named_only().metres(16.0, 16_384.0),
    ]);
    parameters
}

/// The cells per metre, from the call's `size` or its `frequency`.
fn frequency<'a>(call: &Call<'a>) -> Result<Scalar<'a>, Problem> {
    match (call.has("size"), call.has("frequency")) {
        (true, true) => Err(call.problem("frequency", "is the inverse of `size`; give only one of them")),
        (true, false) => Ok(1.0 / call.positive("size")?),
        (false, true) => call.positive("frequency"),
        (false, false) => Ok(call.recorder.number(1.0)),
    }
}

/// The call's `period` in cells of the first octave, or 0 if it has none.
///
/// `finest_octave_scale` is the finest octave's frequency over the first's.
fn period_in_cells<'a>(call: &Call<'a>, finest_octave_scale: f64) -> Result<Scalar<'a>, Problem> {
    if !call.has("period") {
        return Ok(call.recorder.number(0.0));
    }
    let period = call.positive("period")? * frequency(call)?;
    let cells = call.recorder.evaluate(period);
    // The product may be a little off, as for a size of 0.1. Allow a millionth of it, up to a thousandth of a cell.
    let tolerance = 1e-6 * cells.min(1e3);
    if cells < 0.5 || (cells - cells.round()).abs() > tolerance {
        return Err(call.problem("period", &format!("must be a whole multiple of `size`, but is {cells} times it")));
    }
    if cells.round() * finest_octave_scale > MAX_PERIOD_CELLS {
        return Err(call.problem("period", "is past the limit of 2^30 cells of the finest octave"));
    }
    Ok(period)
}

/// Maps noise from -1 to 1 onto 0 to 1, if the call's `unit` asks for that.
fn apply_unit<'a>(call: &Call<'a>, noise: Scalar<'a>) -> Result<Scalar<'a>, Problem> {
    Ok(if call.flag("unit")? { noise * 0.5 + 0.5 } else { noise })
}

/// A sum of octaves of gradient noise. A node may adjust its fields before it lowers it.
struct FractalSum<'a> {
    kind: NoiseKind,
    fractal: Fractal,
    lacunarity: Scalar<'a>,
    persistence: Scalar<'a>,
}

impl<'a> FractalSum<'a> {
    /// A sum without a fold, in which each octave has twice the frequency and half the amplitude of the last.
    fn new(call: &Call<'a>, kind: NoiseKind, octaves: u32) -> Result<Self, Problem> {
        let dimensions = call.vector("position", 2..=3)?.len();
        let basis = match (kind, dimensions) {
            (NoiseKind::Perlin, 2) => Basis::Perlin2,
            (NoiseKind::Perlin, _) => Basis::Perlin3,
            (NoiseKind::Simplex, 2) => Basis::Simplex2,
            (NoiseKind::Simplex, _) => Basis::Simplex3,
        };
        Ok(Self {
            kind,
            fractal: Fractal { basis, fold: Fold::None, octaves: octaves as u8, only: None, stream: 0 },
            lacunarity: call.recorder.number(2.0),
            persistence: call.recorder.number(0.5),
        })
    }

    /// The noise at the call's position, from -1 to 1.
    fn lower(&self, call: &Call<'a>) -> Result<Scalar<'a>, Problem> {
        let lacunarity = call.recorder.evaluate(self.lacunarity);
        let can_repeat = self.kind == NoiseKind::Perlin && lacunarity.fract() == 0.0;
        if call.has("period") && !can_repeat {
            let complaint = "works only for perlin, cellular, and fbm of perlin with a whole lacunarity";
            return Err(call.problem("period", complaint));
        }
        let finest_octave_scale = lacunarity.powi(i32::from(self.fractal.octaves) - 1);
        let period = period_in_cells(call, finest_octave_scale)?;
        let position = call.vector("position", 2..=3)?;
        let frequency = frequency(call)?;
        let seed = call.float("seed")?;

        let mut args = vec![seed, self.lacunarity, self.persistence, period];
        for (&coordinate, stretch) in position.iter().zip(self.fractal.basis.stretch()) {
            args.push(coordinate * (frequency * stretch));
        }
        Ok(Scalar::intrinsic(Function::Fractal(self.fractal), &args))
    }

    /// Like [`FractalSum::lower`], but with a step for each octave, whose amplitude the program applies.
    ///
    /// So `persistence` may vary from sample to sample. Only the `wanted` octaves are added, but they are scaled by the
    /// amplitudes of all.
    fn lower_octave_by_octave(
        &mut self,
        call: &Call<'a>,
        persistence: Scalar<'a>,
        wanted: Range<u32>,
    ) -> Result<Scalar<'a>, Problem> {
        let persistence = persistence.clamp(-MAX_PERSISTENCE, MAX_PERSISTENCE);
        let mut total = call.recorder.number(0.0);
        let mut total_amplitude = call.recorder.number(0.0);
        let mut amplitude = call.recorder.number(1.0);
        for octave in 0..self.fractal.octaves {
            if wanted.contains(&u32::from(octave)) {
                self.fractal.only = Some(octave);
                total = total + amplitude * self.lower(call)?;
            }
            total_amplitude = total_amplitude + amplitude.abs();
            amplitude = amplitude * persistence;
        }
        Ok((total / total_amplitude).clamp(-1.0, 1.0))
    }
}

fn single_octave<'a>(call: &Call<'a>, kind: NoiseKind) -> NodeResult<'a> {
    let noise = FractalSum::new(call, kind, 1)?.lower(call)?;
    Ok(apply_unit(call, noise)?.into())
}

/// Fractional Brownian motion.
fn fbm<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let octaves = call.count("octaves", 1..=MAX_OCTAVES)?;
    let persistence = call.float("persistence")?;
    let kind = call.word("noise", &NOISE_KINDS)?;
    let mut sum = FractalSum::new(call, kind, octaves)?;
    sum.fractal.fold = call.word("fold", &FOLDS)?;
    sum.lacunarity = call.positive("lacunarity")?;

    let noise = if call.has("octave") {
        let index = call.count("octave", 1..=octaves)? - 1;
        sum.lower_octave_by_octave(call, persistence, index..index + 1)?
    } else if persistence.axes() != Axes::NONE {
        sum.lower_octave_by_octave(call, persistence, 0..octaves)?
    } else {
        // The amplitudes are the same everywhere, so one step can sum all the octaves.
        sum.persistence = persistence;
        sum.lower(call)?
    };
    Ok(apply_unit(call, noise)?.into())
}

/// Musgrave's ridged multifractal.
fn ridged_multifractal<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let octaves = call.count("octaves", 1..=MAX_OCTAVES)?;
    let gain = call.float("gain")?;
    // The result is from 0 to 1 already, so only the flag's type matters.
    call.flag("unit")?;
    let mut noise = FractalSum::new(call, NoiseKind::Simplex, octaves)?;

    let mut total = call.recorder.number(0.0);
    let mut total_amplitude = 0.0;
    let mut amplitude = 1.0;
    let mut weight = call.recorder.number(1.0);
    for octave in 0..noise.fractal.octaves {
        noise.fractal.only = Some(octave);
        let ridge = (1.0 - noise.lower(call)?.abs()).max(0.0);
        let signal = ridge * ridge * weight;
        total = total + signal * amplitude;
        total_amplitude += amplitude;
        amplitude *= 0.5;
        weight = (signal * gain).clamp(0.0, 1.0);
    }
    Ok((total / total_amplitude).clamp(0.0, 1.0).into())
}

/// Domain warping.
fn warp<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let mut position = call.vector("position", 2..=3)?;
    let strength = call.float("strength")?;
    let octaves = call.count("octaves", 1..=MAX_OCTAVES)?;
    let mut sum = FractalSum::new(call, NoiseKind::Simplex, octaves)?;
    for coordinate in position.iter_mut() {
        // Each axis has its own stream, and none has the 0 of other nodes, so all their noises are unrelated.
        sum.fractal.stream += 1;
        let noise = apply_unit(call, sum.lower(call)?)?;
        *coordinate = *coordinate + strength * noise;
    }
    Ok(position)
}

fn cellular<'a>(call: &Call<'a>) -> NodeResult<'a> {
    // There is only one octave, so the lacunarity and the persistence have no effect.
    let unused = call.recorder.number(1.0);
    let frequency = frequency(call)?;
    let seed = call.float("seed")?;
    let period = period_in_cells(call, 1.0)?;
    let position_in_cells = call.vector("position", 2..=3)?.times(frequency);
    let jitter = call.float("jitter")?.clamp(0.0, 1.0);

    let mut args = vec![seed, unused, unused, period];
    args.extend_from_slice(&position_in_cells);
    args.push(jitter);
    let measure = |measure| Scalar::intrinsic(Function::Cellular(measure), &args);

    let mode = call.word("mode", &CELLULAR_MODES)?;
    let is_unit = call.flag("unit")?;
    let mut noise = match mode {
        CellularMode::Direct(direct) => measure(direct),
        CellularMode::Product => measure(Measure::Nearest) * measure(Measure::Second),
        // F2 / F1 is at least 1, so clamping it would leave nothing.
        CellularMode::Ratio if is_unit => 1.0 - divide(measure(Measure::Nearest), measure(Measure::Second)),
        CellularMode::Ratio => divide(measure(Measure::Second), measure(Measure::Nearest)),
    };
    if is_unit {
        noise = noise.clamp(0.0, 1.0);
    }
    Ok(noise.into())
}

fn mandelbrot<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let iterations = call.count("iterations", 1..=MAX_MANDELBROT_ITERATIONS)?;
    // Any point beyond ±4 escapes at the first iteration, so the clamp changes no result.
    let point = call.vec2("position")?.map(|coordinate| coordinate.clamp(-4.0, 4.0));
    let escape_iteration = Scalar::intrinsic(Function::Mandelbrot(iterations), &point);
    Ok((escape_iteration / f64::from(iterations)).into())
}
