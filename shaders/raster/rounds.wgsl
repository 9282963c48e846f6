// Lets a pass repeat until it is done, without the host looking on.
//
// The host records as many *rounds* as could be needed, and numbers them in order over the whole job. A round runs only
// if the one before asked for it, so the spare ones cost almost nothing.

struct Settings {
    round: u32,
    // What `accumulate` multiplies its sums by.
    unit: f32,
    // Whether the optional input, the weights or the tilts, is there. If not, another buffer stands in its place.
    has_optional_input: u32,
}

struct Status {
    // The last round that was asked for.
    wanted_round: atomic<u32>,
    // It is 1 once a pass has given up, and the results are then of no use.
    has_failed: atomic<u32>,
}

@group(0) @binding(2) var<uniform> settings: Settings;

// Whether this invocation has a sample, and this round was asked for.
fn has_work(id: vec3u) -> bool {
    return is_inside(vec2i(id.xy)) && atomicLoad(&status.wanted_round) >= settings.round;
}

fn ask_for_next_round() {
    // Reading first spares the device millions of writes to one address.
    if atomicLoad(&status.wanted_round) <= settings.round {
        atomicStore(&status.wanted_round, settings.round + 1u);
    }
}
