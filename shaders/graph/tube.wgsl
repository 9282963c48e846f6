// The signed distance to a tube: the least of the distances to its round cones. `src/assets/tube.rs` defines the terms,
// and the twin is `src/cpu/tube.rs`.
//
// A first pass over the sections finds an upper bound on the distance. A second pass then measures only the sections
// that could beat it, which are most often two or three.

// The size of `Cone` and the offsets of its fields, in floats.
const CONE_FLOATS = 10u;
const CONE_START = 0u;
const CONE_AXIS = 3u;
const CONE_LENGTH = 6u;
const CONE_RADIUS = 7u;
const CONE_TAPER = 8u;
const CONE_LEAN = 9u;

// The offsets of the fields of `Section`, and its size, in floats.
const SECTION_ANCHOR = 0u;
const SECTION_REACH = 3u;
const SECTION_SLACK = 4u;
const SECTION_CONES = 5u;
const SECTION_FLOATS = SECTION_CONES + CONES_PER_SECTION * CONE_FLOATS;

fn table_triple(address: u32) -> vec3f {
    return vec3(tables[address], tables[address + 1u], tables[address + 2u]);
}

// A vector's length. In exact mode this costs less than `square_root`.
fn magnitude(vector: vec3f) -> f32 {
    let squared = max(squared3(vector), MIN_SQUARED_LENGTH);
    return mul(squared, inverse_sqrt(squared));
}

// The offset from a section's anchor to a point. The barriers make the high parts cancel first.
fn from_anchor(section: u32, high: vec3f, low: vec3f) -> vec3f {
    let rough = sub3(high, table_triple(section + SECTION_ANCHOR));
    let offset = add3(vec3(fp_barrier(rough.x), fp_barrier(rough.y), fp_barrier(rough.z)), low);
    return clamp(offset, vec3(-MAX_TUBE_OFFSET), vec3(MAX_TUBE_OFFSET));
}

// The signed distance to the nearest of all the balls that a cone sweeps. `point` is relative to the anchor.
fn cone_distance(cone: u32, point: vec3f) -> f32 {
    let axis = table_triple(cone + CONE_AXIS);
    let offset = sub3(point, table_triple(cone + CONE_START));
    let projection = mad(offset.x, axis.x, mad(offset.y, axis.y, mul(offset.z, axis.z)));
    let off_axis = magnitude(sub3(offset, scale3(axis, projection)));
    let along = clamp(mad(off_axis, tables[cone + CONE_LEAN], projection), 0.0, tables[cone + CONE_LENGTH]);
    let radius = mad(along, tables[cone + CONE_TAPER], tables[cone + CONE_RADIUS]);
    return sub(magnitude(sub3(offset, scale3(axis, along))), radius);
}

// The distance from the double-float point high + low to the tube whose table begins at `start`.
fn tube_distance(start: u32, section_count: u32, high: vec3f, low: vec3f) -> f32 {
    let end = start + section_count * SECTION_FLOATS;
    var nearest = guard.largest;
    for (var section = start; section < end; section += SECTION_FLOATS) {
        let upper_bound = add(magnitude(from_anchor(section, high, low)), tables[section + SECTION_SLACK]);
        nearest = min(nearest, upper_bound);
    }

    for (var section = start; section < end; section += SECTION_FLOATS) {
        let offset = from_anchor(section, high, low);
        let lower_bound = sub(magnitude(offset), tables[section + SECTION_REACH]);
        if lower_bound < nearest {
            for (var cone = section + SECTION_CONES; cone < section + SECTION_FLOATS; cone += CONE_FLOATS) {
                nearest = min(nearest, cone_distance(cone, offset));
            }
        }
    }
    return sanitize(nearest);
}
