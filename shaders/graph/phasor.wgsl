// Phasor noise: stripes of a chosen direction and spacing, which wander and fork. The twin is `src/noise/phasor.rs`,
// which explains it.
//
// Each cell holds one jittered feature point, and a plane wave that has a random phase there. The noise is a weighted
// mean of the waves of the 3 by 3 cells around the sample.

// Nearly the cosine of an angle in turns: a triangle wave, rounded off by a polynomial.
fn cosine_of_turns(turns: f32) -> f32 {
    let from_crest = sub(turns, whole(add(turns, 0.5)));
    let triangle = mad(abs(from_crest), -4.0, 1.0);
    let squared = mul(triangle, triangle);
    return mul(triangle, mad(squared, mad(squared, QUARTER_SINE[2], QUARTER_SINE[1]), QUARTER_SINE[0]));
}

// One component of the phasor, from -1 to 1. The wave vector points across the stripes, and its length is their number
// per cell. `lag` is 0 turns for the cosine, and a quarter for the sine.
fn phasor(position: CellPosition, wave_vector: vec2f, octave_index: u32, lag: f32) -> f32 {
    let octave = octaves[octave_index];
    let sample = in_octave(position, octave);

    var sum = 0.0;
    var total_weight = 0.0;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let row = neighbour / 3 - 1;
        let column = neighbour % 3 - 1;
        let hashes = axis_hashes(sample.cell + bitcast<vec3u>(vec3(column, row, 0)), octave);
        let x_from_middle = sub(sample.fraction.x, add(f32(column), 0.5));
        let y_from_middle = sub(sample.fraction.y, add(f32(row), 0.5));

        // Ten bits of the hash go to each axis of the feature point, and ten to the phase.
        let hash = mix_bits(mix_bits(hashes.x ^ hashes.y, MIXERS[0]), MIXERS[1]);
        let dx = mad(centered_draw(hash >> 22u), -PHASOR_JITTER, x_from_middle);
        let dy = mad(centered_draw(hash >> 12u), -PHASOR_JITTER, y_from_middle);
        let phase_at_point = sub(centered_draw(hash >> 2u), lag);
        let phase = mad(dx, wave_vector.x, mad(dy, wave_vector.y, phase_at_point));

        let squared_distance = mad(dx, dx, mul(dy, dy));
        let nearness = max(mad(squared_distance, -PHASOR_FALLOFF, 1.0), 0.0);
        let weight = mul(nearness, nearness);
        sum = mad(weight, cosine_of_turns(phase), sum);
        total_weight = add(total_weight, weight);
    }
    // The sample's own cell always has some weight.
    return clamp(mul(sum, reciprocal(total_weight)), -1.0, 1.0);
}
