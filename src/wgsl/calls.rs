//! Each operation of a plan as a call into the shaders' library.

use super::Transpiled;
use crate::noise::{Basis, Fold, Measure};
use crate::plan::{Kernel, OctaveRange};
use crate::program::{Basic, Op};

/// The constants that a call takes beside its arguments. Calls that differ only in these can share a loop.
pub fn settings(op: &Op<Kernel>, first_octave: usize, module: &mut Transpiled) -> Vec<String> {
    let Op::Intrinsic(kernel) = op else { return Vec::new() };
    let number = |number: usize| format!("{number}u");
    let octaves = |range: &OctaveRange| [first_octave + range.first, range.count].map(number).to_vec();
    match kernel {
        Kernel::Fractal(_, fold, range) => {
            let fold = match fold {
                Fold::None => "PLAIN",
                Fold::Ridged => "RIDGED",
                Fold::Billow => "BILLOW",
            };
            [octaves(range), vec![fold.into()]].concat()
        }
        Kernel::Spread(range) => octaves(range),
        Kernel::Cellular(measure, range) => {
            let measure = match measure {
                Measure::Nearest => "NEAREST",
                Measure::Second => "SECOND",
                Measure::Gap => "GAP",
                Measure::Cell => "CELL",
            };
            vec![number(first_octave + range.first), measure.into()]
        }
        Kernel::Mandelbrot(iterations) => vec![number(*iterations as usize)],
        Kernel::Fetch(table) => [module.table(table), table.width].map(number).into(),
        Kernel::NearestSegment(tree) => {
            [module.table(&tree.branches), module.table(&tree.rows), tree.leaves()].map(number).into()
        }
        _ => Vec::new(),
    }
}

pub fn call(op: &Op<Kernel>, args: &[String], settings: &[String]) -> String {
    match op {
        Op::Basic(op) => basic(*op, args),
        Op::Intrinsic(op) => kernel(op, args, settings),
        Op::Constant(_) => unreachable!("constants are written where they are read"),
    }
}

fn basic(op: Basic, args: &[String]) -> String {
    let all = args.join(", ");
    match op {
        Basic::Add => format!("sanitize(add({all}))"),
        Basic::Sub => format!("sanitize(sub({all}))"),
        Basic::Mul => format!("sanitize(mul({all}))"),
        Basic::Neg => format!("sanitize(-({all}))"),
        Basic::Div => format!("divide({all})"),
        Basic::Min => format!("min({all})"),
        Basic::Max => format!("max({all})"),
        Basic::Abs => format!("abs({all})"),
        Basic::Floor => format!("whole({all})"),
        Basic::Sqrt => format!("square_root({all})"),
        Basic::Less => format!("f32(({} < {}))", args[0], args[1]),
        Basic::Select => format!("select({}, {}, {} != 0.0)", args[2], args[1], args[0]),
    }
}

fn kernel(op: &Kernel, args: &[String], settings: &[String]) -> String {
    let (all, all_settings) = (args.join(", "), settings.join(", "));
    let split = |axes: usize, octaves: &OctaveRange| {
        let part = |nth: usize, unused| {
            [0, 1, 2].map(|axis| if axis < axes { args[2 * axis + nth].as_str() } else { unused }).join(", ")
        };
        let split = format!("CellPosition(vec3({}), vec3({}))", part(0, "0u"), part(1, "0f"));
        if octaves.repeats { format!("repeated({split}, {})", settings[0]) } else { split }
    };
    match op {
        Kernel::Input(_) => unreachable!("inputs are not run"),
        Kernel::TwoSumError => format!("two_sum_error({all})"),
        Kernel::ProductLow => format!("product_low({all})"),
        Kernel::Exponent => format!("exponent({all})"),
        Kernel::Mantissa => format!("mantissa({all})"),
        Kernel::PowerOfTwo => format!("power_of_two({all})"),
        Kernel::Cell => format!("cell_of({all})"),
        Kernel::Fraction => format!("fraction_of({all})"),
        Kernel::Fractal(basis, _, octaves) => {
            let noise = match basis {
                Basis::Perlin2 => "perlin2",
                Basis::Perlin3 => "perlin3",
                Basis::Simplex2 => "simplex2",
                Basis::Simplex3 => "simplex3",
            };
            let radius = args.get(2 * basis.dimensions()).map_or("NO_RADIUS", String::as_str);
            format!("{noise}_sum({}, Sum({all_settings}, {radius}))", split(basis.dimensions(), octaves))
        }
        Kernel::Spread(_) => format!("spread({all}, {all_settings})"),
        Kernel::Cellular(_, octave) => {
            let (axes, jitter) = (args.len() / 2, &args[args.len() - 1]);
            format!("cellular({}, {jitter}, {}, {all_settings})", split(axes, octave), axes == 3)
        }
        Kernel::Mandelbrot(_) => format!("mandelbrot({all}, {all_settings})"),
        Kernel::Fetch(_) => format!("fetch({all_settings}, {all})"),
        Kernel::NearestSegment(_) => format!("nearest_segment({all_settings}, vec4({all}))"),
    }
}
