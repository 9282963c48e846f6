// Stands in for a transpiled graph while the build validates the other shaders, and shows what a graph defines.
//
// A graph becomes two plans: one gives its values at a sample, and one bounds its density within a box. A plan has a
// function for each stage, which holds the steps that depend on the same axes: x, y, z, a column (x and z), or a sample
// (all three). A job runs each stage only when those axes change.
//
// A stage leaves what later stages read in slots of `memory`. Every function takes `addresses`: where the slots of the
// x, y, z and column stages start, for the sample at hand. The job fills the first slots of a stage before it runs:
//
//     stage      plan of values      plan of bounds
//     x, y, z    the coordinate      the box's min, then its max      (double-floats, of two slots each)
//     column     nothing             each column range's min and max
//
// A column range is the measured min and max of a step that reads only x and z.

// The lengths of `uniforms` and `octaves`.
const UNIFORM_COUNT = 1u;
const OCTAVE_COUNT = 1u;
// The number of values that the job asked for. `surface.wgsl` reads the most.
const ROOTS = WATER_DEPTH_ROOT + 1u;
// The number of column ranges that the plan of bounds reads.
const COLUMN_RANGES = 0u;

// The plan of values, and the number of slots in its x, y, z and column stages.
const VALUE_SLOTS = vec4(2u, 2u, 2u, 0u);

fn value_x(addresses: vec4u) {}
fn value_y(addresses: vec4u) {}
fn value_z(addresses: vec4u) {}
fn value_column(addresses: vec4u) {}

// The value of each root.
fn value_sample(addresses: vec4u) -> array<f32, ROOTS> {
    var values: array<f32, ROOTS>;
    values[0] = load(addresses.y);
    return values;
}

// One column's value of each step that has a column range. An array cannot be empty, so a zero follows them.
fn value_column_ranges(addresses: vec4u) -> array<f32, COLUMN_RANGES + 1u> {
    return array(0.0);
}

// The plan of bounds, and the number of slots in its x, y, z and column stages.
const BOUNDS_SLOTS = vec4(4u, 4u, 4u, 0u);

fn bounds_x(addresses: vec4u) {}
fn bounds_y(addresses: vec4u) {}
fn bounds_z(addresses: vec4u) {}
fn bounds_column(addresses: vec4u) {}

// A lower and an upper bound on the density within the box.
fn bounds_sample(addresses: vec4u) -> array<f32, 2> {
    return array(load(addresses.y), load(addresses.y + 2u));
}
