// Stands in for a transpiled graph while the build validates the other shaders, and shows what one defines.
//
// A plan's stages pass values on through `memory`, which the job declares. A site holds the addresses there of one
// sample's x, y, z and column. The job fills the first slots: coordinates on the axes, and givens in a column of bounds.

const UNIFORM_COUNT = 1u;
const OCTAVE_COUNT = 1u;
const ROOTS = 1u;
const COLUMN_RANGES = 0u;

const VALUE_SLOTS = vec4(2u, 2u, 2u, 0u);
fn value_x(site: vec4u) {}
fn value_y(site: vec4u) {}
fn value_z(site: vec4u) {}
fn value_column(site: vec4u) {}
fn value_sample(site: vec4u) -> array<f32, ROOTS> { return array(load(site.y)); }
fn value_column_ranges(site: vec4u) -> array<f32, COLUMN_RANGES + 1u> { return array(0.0); }

const BOUNDS_SLOTS = vec4(4u, 4u, 4u, 0u);
fn bounds_x(site: vec4u) {}
fn bounds_y(site: vec4u) {}
fn bounds_z(site: vec4u) {}
fn bounds_column(site: vec4u) {}
fn bounds_sample(site: vec4u) -> array<f32, 2> { return array(load(site.y), load(site.y + 2u)); }
