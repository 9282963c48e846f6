//! Each operation of a plan as a call into the shaders' library.

use super::stages::Writer;
use crate::noise::{Basis, Fold, Measure};
use crate::plan::{Kernel, OctaveRange};
use crate::program::{Basic, Op};

pub struct Call {
    pub function: &'static str,
    pub args: Vec<String>,
}

pub fn is_large(op: &Op<Kernel>) -> bool {
    matches!(
        op,
        Op::Special(Kernel::Fractal(..) | Kernel::Cellular(..) | Kernel::Mandelbrot(_) | Kernel::NearestSegment(_))
    )
}

impl Call {
    pub fn new(op: &Op<Kernel>, args: Vec<String>, writer: &mut Writer) -> Self {
        let (function, args) = match op {
            Op::Basic(op) => basic(*op, args),
            Op::Special(op) => kernel(op, args, writer),
            Op::Constant(_) => unreachable!("constants are written where they are read"),
        };
        Self { function, args }
    }
}

fn basic(op: Basic, args: Vec<String>) -> (&'static str, Vec<String>) {
    let settled = |function: &str| ("settle", vec![format!("{function}({})", args.join(", "))]);
    match op {
        Basic::Add => settled("add"),
        Basic::Sub => settled("sub"),
        Basic::Mul => settled("mul"),
        Basic::Neg => settled("-"),
        Basic::Div => ("divide", args),
        Basic::Min => ("min", args),
        Basic::Max => ("max", args),
        Basic::Abs => ("abs", args),
        Basic::Floor => ("whole", args),
        Basic::Sqrt => ("square_root", args),
        Basic::Less => ("f32", vec![format!("({} < {})", args[0], args[1])]),
        Basic::Select => ("select", vec![args[2].clone(), args[1].clone(), format!("{} != 0.0", args[0])]),
    }
}

fn kernel(op: &Kernel, args: Vec<String>, writer: &mut Writer) -> (&'static str, Vec<String>) {
    let first_octave = writer.first_octave;
    let first = |octaves: &OctaveRange| format!("{}u", first_octave + octaves.first);
    let split = |axes: usize, octaves: &OctaveRange| {
        let part = |nth: usize, unused| {
            (0..3).map(|axis| if axis < axes { args[2 * axis + nth].as_str() } else { unused }).collect::<Vec<&str>>()
        };
        let split = format!("Split(vec3({}), vec3({}))", part(0, "0u").join(", "), part(1, "0f").join(", "));
        if octaves.repeats { format!("repeated({split}, {})", first(octaves)) } else { split }
    };
    let mut start = |table| format!("{}u", writer.module.table(table));
    match op {
        Kernel::Input(_) => unreachable!("inputs are not run"),
        Kernel::SumLow => ("sum_low", args),
        Kernel::ProductLow => ("product_low", args),
        Kernel::Exponent => ("exponent", args),
        Kernel::Mantissa => ("mantissa", args),
        Kernel::PowerOfTwo => ("power_of_two", args),
        Kernel::Cell => ("cell_of", args),
        Kernel::Fraction => ("fraction_of", args),
        Kernel::Fractal(basis, fold, octaves) => {
            let function = match basis {
                Basis::Perlin2 => "perlin2_sum",
                Basis::Perlin3 => "perlin3_sum",
                Basis::Simplex2 => "simplex2_sum",
                Basis::Simplex3 => "simplex3_sum",
            };
            let fold = match fold {
                Fold::None => "PLAIN",
                Fold::Ridged => "RIDGED",
                Fold::Billow => "BILLOW",
            };
            let radius = args.get(2 * basis.dimensions()).map_or("NO_RADIUS", String::as_str);
            let sum = format!("Sum({}, {}u, {fold}, {radius})", first(octaves), octaves.count);
            (function, vec![split(basis.dimensions(), octaves), sum])
        }
        Kernel::Spread(octaves) => ("spread", vec![args[0].clone(), first(octaves), format!("{}u", octaves.count)]),
        Kernel::Cellular(measure, octave) => {
            let measure = match measure {
                Measure::Nearest => "NEAREST",
                Measure::Second => "SECOND",
                Measure::Gap => "GAP",
                Measure::Cell => "CELL",
            };
            let (axes, jitter) = (args.len() / 2, args[args.len() - 1].clone());
            ("cellular", vec![split(axes, octave), jitter, (axes == 3).to_string(), measure.into(), first(octave)])
        }
        Kernel::Mandelbrot(iterations) => ("mandelbrot", [args, vec![format!("{iterations}u")]].concat()),
        Kernel::Fetch(table) => ("fetch", [vec![start(table), format!("{}u", table.width)], args].concat()),
        Kernel::NearestSegment(tree) => {
            let (leaves, point) = (format!("{}u", tree.leaves()), format!("vec4({})", args.join(", ")));
            ("nearest_segment", vec![start(&tree.branches), start(&tree.rows), leaves, point])
        }
    }
}
