//! Writes each operation of a plan as a WGSL expression, which is mostly a call to a function in `shaders/`.
//!
//! A call takes the step's *arguments*, which are other steps' values. It may also take *immediates*: constants that
//! are part of the operation, such as the index of a noise's first octave. Calls that differ only in their arguments
//! and immediates can share a loop.

use super::Transpiled;
use crate::assets::{Segments, Shared, Table};
use crate::constants::Literal;
use crate::noise::{Basis, Fold, Measure};
use crate::plan::{Kernel, OctaveRange, TableId};
use crate::program::{Basic, Op};

/// An operation's immediates, as WGSL. Any table that it reads is added to `module`.
///
/// `first_octave` is the index in the shader's `octaves` at which the plan's own start.
pub fn immediates(op: &Op<Kernel>, first_octave: usize, module: &mut Transpiled) -> Vec<String> {
    let Op::Intrinsic(kernel) = op else { return Vec::new() };
    let first = |octaves: &OctaveRange| (first_octave + octaves.first).literal();
    match kernel {
        Kernel::Fractal(_, fold, octaves) => vec![first(octaves), octaves.count.literal(), fold_name(*fold).into()],
        Kernel::Spread(octaves) => vec![first(octaves), octaves.count.literal()],
        Kernel::Cellular(measure, octave) => vec![first(octave), measure_name(*measure).into()],
        Kernel::Phasor(wave, octave) => vec![first(octave), wave.lag().literal()],
        Kernel::Mandelbrot(iterations) => vec![format!("{iterations}u")],
        Kernel::Fetch(TableId::Asset(table)) => vec![module.table_offset(table).literal(), table.width.literal()],
        Kernel::Fetch(TableId::Map(table)) => module.map_table_layout(table).into(),
        Kernel::NearestSegment(segments) => tree_layout(segments, &segments.rows, module),
        Kernel::WindingNumber(polygons) => tree_layout(&polygons.outlines, &polygons.edges, module),
        Kernel::RoadBlend(pieces, heights) => {
            let [heights_start, _] = module.map_table_layout(heights);
            [tree_layout(pieces, &pieces.rows, module), vec![heights_start]].concat()
        }
        Kernel::RoadExtreme(pieces, bounds, side) => {
            let [bounds_start, _] = module.map_table_layout(bounds);
            vec![
                module.table_offset(&pieces.nodes).literal(),
                pieces.leaf_count().literal(),
                bounds_start,
                side.literal(),
            ]
        }
        Kernel::TubeDistance(tube) => vec![module.table_offset(&tube.table).literal(), tube.sections().len().literal()],
        Kernel::Input(_)
        | Kernel::Unlikely
        | Kernel::TwoSumError
        | Kernel::ProductLow
        | Kernel::Exponent
        | Kernel::Mantissa
        | Kernel::PowerOfTwo
        | Kernel::Cell
        | Kernel::Fraction => Vec::new(),
    }
}

/// Where a tree's nodes start, where a table with a row for each of its segments starts, and its number of leaves.
fn tree_layout(tree: &Segments, rows: &Shared<Table>, module: &mut Transpiled) -> Vec<String> {
    let nodes_start = module.table_offset(&tree.nodes);
    let rows_start = module.table_offset(rows);
    vec![nodes_start.literal(), rows_start.literal(), tree.leaf_count().literal()]
}

/// The expression that applies an operation. The arguments and immediates are WGSL expressions.
pub fn call(op: &Op<Kernel>, args: &[String], immediates: &[String]) -> String {
    match op {
        Op::Basic(basic) => call_basic(*basic, args),
        Op::Intrinsic(kernel) => call_kernel(kernel, args, immediates),
        Op::Constant(_) => unreachable!("constants are written where they are read"),
    }
}

fn call_basic(op: Basic, args: &[String]) -> String {
    let arg_list = args.join(", ");
    match op {
        Basic::Add => format!("sanitize(add({arg_list}))"),
        Basic::Sub => format!("sanitize(sub({arg_list}))"),
        Basic::Mul => format!("sanitize(mul({arg_list}))"),
        Basic::Neg => format!("sanitize(-({arg_list}))"),
        Basic::Div => format!("divide({arg_list})"),
        Basic::Min => format!("min({arg_list})"),
        Basic::Max => format!("max({arg_list})"),
        Basic::Abs => format!("abs({arg_list})"),
        Basic::Floor => format!("whole({arg_list})"),
        Basic::Sqrt => format!("square_root({arg_list})"),
        Basic::Less => format!("f32(({} < {}))", args[0], args[1]),
        // WGSL's `select` takes the value for false, the value for true, and then the condition.
        Basic::Select => format!("select({}, {}, {} != 0.0)", args[2], args[1], args[0]),
    }
}

fn call_kernel(kernel: &Kernel, args: &[String], immediates: &[String]) -> String {
    let arg_list = args.join(", ");
    let immediate_list = immediates.join(", ");
    match kernel {
        Kernel::Input(_) => unreachable!("inputs are not run"),
        Kernel::Unlikely => arg_list,
        Kernel::TwoSumError => format!("two_sum_error({arg_list})"),
        Kernel::ProductLow => format!("product_low({arg_list})"),
        Kernel::Exponent => format!("exponent({arg_list})"),
        Kernel::Mantissa => format!("mantissa({arg_list})"),
        Kernel::PowerOfTwo => format!("power_of_two({arg_list})"),
        Kernel::Cell => format!("cell_of({arg_list})"),
        Kernel::Fraction => format!("fraction_of({arg_list})"),
        Kernel::Fractal(basis, _, octaves) => {
            let (position, rest) = args.split_at(2 * basis.dimensions());
            let position = cell_position(position, octaves, &immediates[0]);
            let radius = rest.first().map_or("NO_RADIUS", String::as_str);
            format!("{}({position}, Sum({immediate_list}, {radius}))", fractal_name(*basis))
        }
        Kernel::Spread(_) => format!("spread({arg_list}, {immediate_list})"),
        Kernel::Cellular(_, octave) => {
            let (jitter, position) = args.split_last().expect("cellular noise takes a jitter");
            let is_3d = position.len() == 2 * 3;
            let position = cell_position(position, octave, &immediates[0]);
            format!("cellular({position}, {jitter}, {is_3d}, {immediate_list})")
        }
        Kernel::Phasor(_, octave) => {
            let (position, wave_vector) = args.split_at(2 * 2);
            let position = cell_position(position, octave, &immediates[0]);
            format!("phasor({position}, vec2({}), {immediate_list})", wave_vector.join(", "))
        }
        Kernel::Mandelbrot(_) => format!("mandelbrot({arg_list}, {immediate_list})"),
        Kernel::Fetch(_) => format!("fetch({immediate_list}, {arg_list})"),
        Kernel::NearestSegment(_) => format!("nearest_segment({immediate_list}, vec4({arg_list}))"),
        Kernel::WindingNumber(_) => format!("winding_number({immediate_list}, vec4({arg_list}))"),
        Kernel::RoadBlend(..) => {
            let (point, weighting) = args.split_at(4);
            format!("road_blend({immediate_list}, vec4({}), {})", point.join(", "), weighting.join(", "))
        }
        Kernel::RoadExtreme(..) => format!("road_extreme({immediate_list}, {arg_list})"),
        Kernel::TubeDistance(_) => {
            let [high, low] =
                [0, 1].map(|part| format!("vec3({}, {}, {})", args[part], args[2 + part], args[4 + part]));
            format!("tube_distance({immediate_list}, {high}, {low})")
        }
    }
}

/// The `CellPosition` that a noise takes. `args` has a cell and a fraction for each of two or three axes.
fn cell_position(args: &[String], octaves: &OctaveRange, first_octave: &str) -> String {
    let mut cells = ["0u"; 3];
    let mut fractions = ["0f"; 3];
    for (axis, [cell, fraction]) in args.as_chunks().0.iter().enumerate() {
        cells[axis] = cell;
        fractions[axis] = fraction;
    }
    let position = format!("CellPosition(vec3({}), vec3({}))", cells.join(", "), fractions.join(", "));
    if octaves.repeats { format!("repeated({position}, {first_octave})") } else { position }
}

fn fractal_name(basis: Basis) -> &'static str {
    match basis {
        Basis::Perlin2 => "perlin2_sum",
        Basis::Perlin3 => "perlin3_sum",
        Basis::Simplex2 => "simplex2_sum",
        Basis::Simplex3 => "simplex3_sum",
    }
}

fn fold_name(fold: Fold) -> &'static str {
    match fold {
        Fold::None => "PLAIN",
        Fold::Ridged => "RIDGED",
        Fold::Billow => "BILLOW",
    }
}

fn measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Nearest => "NEAREST",
        Measure::Second => "SECOND",
        Measure::Gap => "GAP",
        Measure::Cell => "CELL",
    }
}
