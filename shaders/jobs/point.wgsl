// Evaluates a graph at a point that shares nothing with other invocations.
//
// An invocation runs every stage of the graph's plan itself, so the *slots* through which the stages pass values on are
// private to it. Every coordinate is a *double-float*: a high part in x, and a low part in y.

// The numbers of slots of both plans together: those of the x, y and z stages, and in w those of the column stage.
const ALL_SLOTS = VALUE_SLOTS + BOUNDS_SLOTS;
// The addresses in `memory` of each stage's slots. A stage's slots for bounds follow its slots for values.
const VALUE_ADDRESSES = vec4(0u, ALL_SLOTS.x, ALL_SLOTS.x + ALL_SLOTS.y, ALL_SLOTS.x + ALL_SLOTS.y + ALL_SLOTS.z);
const BOUNDS_ADDRESSES = VALUE_ADDRESSES + VALUE_SLOTS;

// Its addresses are constants, so a compiler can keep it in registers.
var<private> memory: array<u32, VALUE_ADDRESSES.w + ALL_SLOTS.w>;

// Runs the stages that do not read y.
fn enter_column(x: vec2f, z: vec2f) {
    store_pair(VALUE_ADDRESSES.x, x);
    store_pair(VALUE_ADDRESSES.z, z);
    value_x(VALUE_ADDRESSES);
    value_z(VALUE_ADDRESSES);
    value_column(VALUE_ADDRESSES);
}

// The value of each root at a height in the column that was entered.
fn values_at(y: vec2f) -> array<f32, ROOTS> {
    store_pair(VALUE_ADDRESSES.y, y);
    value_y(VALUE_ADDRESSES);
    return value_sample(VALUE_ADDRESSES);
}
