// Positions are as seen from the eye. Light is linear until `developed`.

struct View {
    // From the middle of the view to its right edge and to its top, and straight ahead.
    right: vec3f,
    finest_voxel: f32,
    up: vec3f,
    reach: f32,
    ahead: vec3f,
    sea_level: f32,
    tints_levels: f32,
    has_materials: f32,
    is_wireframe: f32,
}

@group(0) @binding(0) var<uniform> view: View;

const SUN = vec3(-0.75, 0.54, 0.38);
const ROCK = vec3(0.24, 0.2, 0.17);
// Those of the example graphs: rock, grass, sand, snow, two sandstones and tarmac.
const MATERIALS = array(ROCK, vec3(0.13, 0.2, 0.045), vec3(0.62, 0.49, 0.27), vec3(0.88), vec3(0.44, 0.12, 0.04), vec3(0.68, 0.39, 0.18), vec3(0.06));

fn developed(light: vec3f) -> vec4f {
    return vec4(sqrt(1.0 - exp(-1.15 * light)), 1.0);
}

fn hue(turns: f32) -> vec3f {
    return 0.3 + 0.26 * cos(6.283 * (turns + vec3(0.0, 0.33, 0.67)));
}

fn sky(way: vec3f) -> vec3f {
    let glare = max(dot(way, SUN), 1e-6);
    let dome = mix(vec3(0.1, 0.3, 1.0), vec3(0.88, 1.1, 1.45), exp(-8.0 * max(way.y, 0.0)));
    return dome + vec3(1.0, 0.75, 0.4) * (0.5 * pow(glare, 6.0) + 6.0 * pow(glare, 1200.0));
}

// Ground at a distance, through any water and the haze.
fn seen(ground: vec3f, away: f32, way: vec3f) -> vec4f {
    var light = ground;
    var nearest = away;
    if view.sea_level < 0.0 && way.y * away < view.sea_level {
        nearest = view.sea_level / way.y;
        let clear = exp(vec3(0.3, 0.08, 0.06) * (way.y * away - view.sea_level));
        light = mix(mix(vec3(0.008, 0.06, 0.13), ground, clear), sky(vec3(way.x, -way.y, way.z)), 0.02 + 0.6 * pow(1.0 + way.y, 6.0));
    }
    let share = nearest / view.reach;
    let clear = exp(-vec3(1.0, 1.25, 1.7) * share * share) * (1.0 - smoothstep(0.55, 1.0, share));
    return developed(mix(sky(way), light, clear));
}

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
}

@vertex
fn sky_corner(@builtin(vertex_index) nth: u32) -> Corner {
    let clip = vec2(f32(nth & 1u), f32(nth >> 1u)) * 4.0 - 1.0;
    return Corner(vec4(clip, 0.0, 1.0), view.ahead + view.right * clip.x + view.up * clip.y, vec3(0.0), vec3(0.0));
}

@fragment
fn sky_pixel(corner: Corner) -> @location(0) vec4f {
    return seen(vec3(0.0), 2.0 * view.reach, normalize(corner.place));
}

// `chunk` holds its origin and its voxel size.
@vertex
fn ground_corner(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) material: u32, @location(3) chunk: vec4f) -> Corner {
    let place = chunk.xyz + position * chunk.w;
    // Without materials all is grass, but for what was built.
    let index = select(material, 1u, view.has_materials == 0.0 && material == 0u);
    var materials = MATERIALS;
    var albedo = select(hue(0.618 * f32(index)), materials[min(index, 6u)], index < 7u);
    if index == 1u || index == 3u {
        albedo = mix(ROCK, albedo, smoothstep(0.62, 0.76, normal.y));
    }
    albedo = mix(albedo, hue(0.17 * log2(chunk.w / view.finest_voxel)), 0.7 * view.tints_levels) * (1.0 - 0.7 * view.is_wireframe);
    let across = vec2(dot(place, view.right) / dot(view.right, view.right), dot(place, view.up) / dot(view.up, view.up));
    return Corner(vec4(across, 0.1 * view.finest_voxel, dot(place, view.ahead)), place, normal, albedo);
}

@fragment
fn ground_pixel(corner: Corner) -> @location(0) vec4f {
    let normal = normalize(corner.normal);
    let ambient = mix(vec3(0.3, 0.24, 0.17), vec3(0.34, 0.46, 0.68), 0.5 + 0.5 * normal.y);
    let light = vec3(2.6, 2.2, 1.7) * max(dot(normal, SUN), 0.0) + ambient;
    return seen(corner.albedo * light, length(corner.place), normalize(corner.place));
}
