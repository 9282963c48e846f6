//! Noise nodes. They turn a position into cells, and gather the settings that the kernels take as data.

use super::maths::divide;
use super::{Call, Lowered, NodeType, Parameter, node, pin, setting, word};
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};
use crate::noise::{Basis, Fold, Fractal, Measure};
use crate::program::{Axes, Function};

const MAX_OCTAVES: u32 = 16;
const MAX_ITERATIONS: u32 = 10_000;
/// Of the finest octave, in cells, so that two periods fit an i32.
const LONGEST_PERIOD: f64 = (1u32 << 30) as f64;

const PERLIN: [Basis; 2] = [Basis::Perlin2, Basis::Perlin3];
const SIMPLEX: [Basis; 2] = [Basis::Simplex2, Basis::Simplex3];
const BASES: [(&str, [Basis; 2]); 2] = [("perlin", PERLIN), ("simplex", SIMPLEX)];
const FOLDS: [(&str, Fold); 3] = [("none", Fold::None), ("ridged", Fold::Ridged), ("billow", Fold::Billow)];

#[derive(Clone, Copy)]
enum Mode {
    Plain(Measure),
    Product,
    Ratio,
}

const MODES: [(&str, Mode); 7] = [
    ("f1", Mode::Plain(Measure::Nearest)),
    ("f2", Mode::Plain(Measure::Second)),
    ("f2_minus_f1", Mode::Plain(Measure::Gap)),
    ("edges", Mode::Plain(Measure::Gap)),
    ("f1_times_f2", Mode::Product),
    ("f2_over_f1", Mode::Ratio),
    ("cell", Mode::Plain(Measure::Cell)),
];

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    vec![
        node("perlin", with_common([]), "Gradient noise with the quintic fade, within -1 to 1.",
            "perlin(p, size = 8)", |call| Ok(Sum::new(call, PERLIN, 1)?.at_position(call)?.into())),
        node("simplex", with_common([]), "Simplex-lattice gradient noise, within -1 to 1.",
            "simplex(p.xz, size = 8, seed = 1)", |call| Ok(Sum::new(call, SIMPLEX, 1)?.at_position(call)?.into())),
        node("fbm",
            with_common([
                word("noise", &BASES).or("'perlin'"), setting("octaves").or("4"), pin("persistence").or("0.5"),
                setting("lacunarity").or("2"), word("fold", &FOLDS).or("'none'"), setting("octave").optional(),
            ]),
            "The sum of 1 to 16 octaves, over the sum of their amplitudes' magnitudes. Each has `lacunarity` times the \
             frequency and `persistence` times the amplitude of the last. The fold is applied to each octave n: ridged is \
             `1 - 2 * abs(n)`, and billow `2 * abs(n) - 1`. `octave = k`, from 1, gives that term alone.",
            "fbm(p, 'simplex', size = 32, octaves = 3)", fbm),
        node("cellular", with_common([word("mode", &MODES).or("'f1'"), pin("jitter").or("1")]),
            "Worley noise, in cells. F1 and F2 are the true distances to the nearest two points, so they never jump. \
             `cell` gives one value from 0 to 1 for each point. Jitter is clamped to 0 to 1, and 0 is a square grid. \
             `unit` clamps, but gives `1 - F1 / F2` for `f2_over_f1`.",
            "cellular(p.xz, 'edges', size = 6)", cellular),
        node("warp", with_common([pin("strength").or("1"), setting("octaves").or("1")]),
            "The position plus `strength` times an independent simplex fbm on each axis.",
            "warp(p.xz, strength = 4, size = 16)", |call| {
                let (position, strength) = (call.vector("position", 2..=3)?, call.float("strength")?);
                let mut sum = Sum::new(call, SIMPLEX, call.count("octaves", 1..=MAX_OCTAVES)?)?;
                position.iter().map(|&along| {
                    sum.fractal.stream += 1;
                    Ok(along + strength * sum.at_position(call)?)
                }).collect()
            }),
        node("seed_offset", [],
            "A vec3 of whole numbers within ±4096 that depends on the graph's seed alone, for shifting textures.",
            "seed_offset()", |call| Ok((0..3).map(|axis| call.recorder.source(Function::SeedOffset(axis))).collect())),
        node("mandelbrot", [pin("position"), setting("iterations").or("64")],
            "`n / iterations`, where n is the first step of z ← z² + position with abs(z) > 2, or 1 if there is none. \
             The position is a vec2, and there are at most 10,000 iterations.",
            "mandelbrot(p.xz / 8, iterations = 12)", |call| {
                let iterations = call.count("iterations", 1..=MAX_ITERATIONS)?;
                // Anything beyond ±4 escapes at the first step all the same.
                let point = call.vector("position", 2..=2)?.map(|along| along.clamp(-4.0, 4.0));
                Ok((Scalar::intrinsic(Function::Mandelbrot(iterations), &point) / f64::from(iterations)).into())
            }),
    ]
}

fn with_common(own: impl IntoIterator<Item = Parameter>) -> impl Iterator<Item = Parameter> {
    let common = [
        setting("size").optional(),
        setting("frequency").optional(),
        setting("seed").or("0"),
        setting("unit").or("false"),
        setting("period").optional(),
    ];
    [pin("position").or("p")].into_iter().chain(own).chain(common.map(Parameter::by_name))
}

fn frequency<'a>(call: &Call<'a>) -> Result<Scalar<'a>, Problem> {
    match (call.has("size"), call.has("frequency")) {
        (true, true) => Err(call.problem("frequency", "is the inverse of `size`; give only one of them")),
        (true, false) => Ok(1.0 / call.positive("size")?),
        (false, true) => call.positive("frequency"),
        (false, false) => Ok(call.recorder.number(1.0)),
    }
}

/// The period in cells, or 0 if there is none. The finest octave has `growth` times as many.
fn period<'a>(call: &Call<'a>, growth: f64) -> Result<Scalar<'a>, Problem> {
    if !call.has("period") {
        return Ok(call.recorder.number(0.0));
    }
    let period = call.positive("period")? * frequency(call)?;
    let cells = call.recorder.current(period);
    if cells < 0.5 || (cells - cells.round()).abs() > 1e-6 * cells.min(1e3) {
        return Err(call.problem("period", &format!("must be a whole multiple of `size`, but is {cells} times it")));
    }
    if cells.round() * growth > LONGEST_PERIOD {
        return Err(call.problem("period", "is past the limit of 2^30 cells of the finest octave"));
    }
    Ok(period)
}

/// A fractal sum that is being set up.
struct Sum<'a> {
    fractal: Fractal,
    lacunarity: Scalar<'a>,
    persistence: Scalar<'a>,
}

impl<'a> Sum<'a> {
    fn new(call: &Call<'a>, bases: [Basis; 2], octaves: u32) -> Result<Self, Problem> {
        let basis = bases[call.vector("position", 2..=3)?.len() - 2];
        let fractal = Fractal { basis, fold: Fold::None, octaves: octaves as u8, only: None, stream: 0 };
        Ok(Self { fractal, lacunarity: call.recorder.number(2.0), persistence: call.recorder.number(0.5) })
    }

    fn signed(&self, call: &Call<'a>) -> Result<Scalar<'a>, Problem> {
        let lacunarity = call.recorder.current(self.lacunarity);
        if call.has("period") && (SIMPLEX.contains(&self.fractal.basis) || lacunarity.fract() != 0.0) {
            return Err(
                call.problem("period", "works only for perlin, cellular, and fbm of perlin with a whole lacunarity")
            );
        }
        let period = period(call, lacunarity.powi(i32::from(self.fractal.octaves) - 1))?;
        let (position, frequency) = (call.vector("position", 2..=3)?, frequency(call)?);
        let cells =
            position.iter().zip(self.fractal.basis.stretch()).map(|(&along, stretch)| along * (frequency * stretch));
        let args: Vec<_> =
            [call.float("seed")?, self.lacunarity, self.persistence, period].into_iter().chain(cells).collect();
        Ok(Scalar::intrinsic(Function::Fractal(self.fractal), &args))
    }

    fn at_position(&self, call: &Call<'a>) -> Result<Scalar<'a>, Problem> {
        to_unit(call, self.signed(call)?)
    }
}

fn to_unit<'a>(call: &Call<'a>, value: Scalar<'a>) -> Result<Scalar<'a>, Problem> {
    Ok(if call.flag("unit")? { value * 0.5 + 0.5 } else { value })
}

fn fbm<'a>(call: &Call<'a>) -> Lowered<'a> {
    let (octaves, persistence) = (call.count("octaves", 1..=MAX_OCTAVES)?, call.float("persistence")?);
    let mut sum = Sum::new(call, call.word("noise", &BASES)?, octaves)?;
    (sum.fractal.fold, sum.lacunarity) = (call.word("fold", &FOLDS)?, call.positive("lacunarity")?);
    if persistence.axes() == Axes::NONE && !call.has("octave") {
        return Ok(Sum { persistence, ..sum }.at_position(call)?.into());
    }
    // Amplitudes that vary from sample to sample are applied here, to one octave at a time.
    let wanted = if call.has("octave") { call.count("octave", 1..=octaves).map(|k| k - 1..k)? } else { 0..octaves };
    let persistence = persistence.clamp(-256.0, 256.0);
    let zero = call.recorder.number(0.0);
    let (mut amplitude, mut amplitudes, mut total) = (call.recorder.number(1.0), zero, zero);
    for index in 0..octaves {
        if wanted.contains(&index) {
            sum.fractal.only = Some(index as u8);
            total = total + amplitude * sum.signed(call)?;
        }
        (amplitudes, amplitude) = (amplitudes + amplitude.abs(), amplitude * persistence);
    }
    Ok(to_unit(call, (total / amplitudes).clamp(-1.0, 1.0))?.into())
}

fn cellular<'a>(call: &Call<'a>) -> Lowered<'a> {
    let (one, frequency) = (call.recorder.number(1.0), frequency(call)?);
    let mut args = vec![call.float("seed")?, one, one, period(call, 1.0)?];
    args.extend(call.vector("position", 2..=3)?.iter().map(|&along| along * frequency));
    args.push(call.float("jitter")?.clamp(0.0, 1.0));
    let measure = |measure| Scalar::intrinsic(Function::Cellular(measure), &args);
    let value = match (call.word("mode", &MODES)?, call.flag("unit")?) {
        (Mode::Plain(plain), _) => measure(plain),
        (Mode::Product, _) => measure(Measure::Nearest) * measure(Measure::Second),
        (Mode::Ratio, false) => divide(measure(Measure::Second), measure(Measure::Nearest)),
        (Mode::Ratio, true) => 1.0 - divide(measure(Measure::Nearest), measure(Measure::Second)),
    };
    Ok(Vector::from(if call.flag("unit")? { value.clamp(0.0, 1.0) } else { value }))
}
