// Shades the sky and the ground: a Lambertian sun, hemispheric ambient light, water and distance fog.
//
// Positions are in metres, relative to the eye. Light is linear until `tone_map`. Water has no mesh: a pixel's ray
// is intersected with a sea's plane or sphere, or with the level that lies over the ground where it ends.

// The twin of `ViewUniform` in `terrain.rs`.
struct View {
    // `forward + x * right + y * up` covers the view for x and y from -1 to 1. Only `forward` is a unit vector.
    right: vec3f,
    // The voxel size of the finest level.
    finest_voxel: f32,
    up: vec3f,
    // The distance at which the meshes end, and the fog is complete.
    view_distance: f32,
    forward: vec3f,
    // The sea's height relative to the eye. The sea is drawn only from above, where this is negative.
    sea_level: f32,
    // The direction from the origin to the eye.
    planet_up: vec3f,
    // The radius of a planet's sea, or 0 if there is none.
    sea_radius: f32,
    // The eye's height above that sea.
    altitude: f32,
    // Each of these flags is 0 or 1.
    tints_levels: f32,
    is_wireframe: f32,
    is_neutral: f32,
    // Each material's colour as four sRGB bytes, four to an element.
    palette: array<vec4u, 64>,
}

@group(0) @binding(0) var<uniform> view: View;

const NEAR_PLANE_IN_VOXELS = 0.1;
const EXPOSURE = 1.15;

const SUN_DIRECTION = vec3(-0.75, 0.54, 0.38);
const SUNLIGHT = vec3(2.6, 2.2, 1.7);
const AMBIENT_FROM_BELOW = vec3(0.3, 0.24, 0.17);
const AMBIENT_FROM_ABOVE = vec3(0.34, 0.46, 0.68);

const ZENITH_COLOR = vec3(0.1, 0.3, 1.0);
const HORIZON_COLOR = vec3(0.88, 1.1, 1.45);
const SUN_GLOW_COLOR = vec3(1.0, 0.75, 0.4);
// The fog's optical depth at the view distance. It is greatest for blue, so far ground turns blue first.
const FOG_DEPTH = vec3(1.0, 1.25, 1.7);

const DEEP_WATER_COLOR = vec3(0.008, 0.06, 0.13);
// The absorption of each colour in a metre of water's depth.
const WATER_ABSORPTION = vec3(1.1, 0.3, 0.24);

const HUE_PER_LEVEL = 0.17;
const LEVEL_TINT_STRENGTH = 0.7;
const WIREFRAME_DARKENING = 0.7;
const NEUTRAL_RELIEF = 0.5;

// Turns linear light into a colour for the display: an exponential exposure curve, then a gamma of 2 for sRGB.
fn tone_map(light: vec3f) -> vec4f {
    return vec4(sqrt(1.0 - exp(-EXPOSURE * light)), 1.0);
}

// An albedo from a cosine palette, which goes once round the colour wheel as `hue` goes from 0 to 1.
fn albedo_of_hue(hue: f32) -> vec3f {
    return 0.3 + 0.26 * cos(6.283 * (hue + vec3(0.0, 0.33, 0.67)));
}

// The light that comes from the sky along a unit direction.
fn sky_light(direction: vec3f) -> vec3f {
    let gradient = mix(ZENITH_COLOR, HORIZON_COLOR, exp(-8.0 * max(direction.y, 0.0)));
    // `pow` needs a positive base.
    let towards_sun = max(dot(direction, SUN_DIRECTION), 1e-6);
    let halo = 0.5 * pow(towards_sun, 6.0);
    let disc = 6.0 * pow(towards_sun, 1200.0);
    return gradient + SUN_GLOW_COLOR * (halo + disc);
}

// Where a ray enters the water.
struct WaterHit {
    // It is 0 or less if the ray does not enter it.
    distance: f32,
    // The metres of water over the ray's end.
    depth: f32,
    // The normal of the water's surface.
    up: vec3f,
}

// For a ray that ends at `ground_distance`. `vertex_depth` is the depth of water that the mesh gives there, if any.
fn enter_water(ground_distance: f32, direction: vec3f, vertex_depth: f32) -> WaterHit {
    if view.sea_radius == 0.0 {
        // A sea's level is known exactly, and a lake's from the mesh.
        let sea_depth = view.sea_level - direction.y * ground_distance;
        let depth = select(vertex_depth, sea_depth, sea_depth > 0.0);
        let is_entered = depth > 0.0 && direction.y < 0.0;
        return WaterHit(select(0.0, ground_distance + depth / direction.y, is_entered), depth, vec3(0.0, 1.0, 0.0));
    }

    // A ray and a sphere, in the form that stays precise near a large one.
    let to_nearest = -(view.sea_radius + view.altitude) * dot(view.planet_up, direction);
    let tangent_squared = view.altitude * (2.0 * view.sea_radius + view.altitude);
    let half_chord_squared = to_nearest * to_nearest - tangent_squared;
    let distance = tangent_squared / (to_nearest + sqrt(max(half_chord_squared, 0.0)));
    let is_entered = to_nearest > 0.0 && half_chord_squared > 0.0 && distance < ground_distance;
    let up = normalize(view.planet_up * (view.sea_radius + view.altitude) + direction * distance);
    let depth = (ground_distance - distance) * -dot(direction, up);
    return WaterHit(select(0.0, distance, is_entered), depth, up);
}

// The light that leaves the water towards the eye, over ground that sends up `ground_light`.
fn water_light(ground_light: vec3f, water: WaterHit, direction: vec3f) -> vec3f {
    let transmittance = exp(-WATER_ABSORPTION * water.depth);
    let from_below = mix(DEEP_WATER_COLOR, ground_light, transmittance);
    let reflection = sky_light(reflect(direction, water.up));
    // Like Schlick's approximation: the reflection grows towards grazing angles.
    let fresnel = 0.02 + 0.6 * pow(max(1.0 + dot(direction, water.up), 1e-6), 6.0);
    return mix(from_below, reflection, fresnel);
}

// The pixel's colour for lit ground along a unit direction, as seen through any water and the fog.
fn shade_ray(ground_light: vec3f, ground_distance: f32, direction: vec3f, vertex_depth: f32) -> vec4f {
    var light = ground_light;
    var distance_in_air = ground_distance;
    let water = enter_water(ground_distance, direction, vertex_depth);
    if water.distance > 0.0 {
        light = water_light(ground_light, water, direction);
        distance_in_air = water.distance;
    }

    // Squared exponential fog, and a fade that hides where the meshes end.
    let fraction = distance_in_air / view.view_distance;
    let fade = 1.0 - smoothstep(0.55, 1.0, fraction);
    let visibility = exp(-FOG_DEPTH * fraction * fraction) * fade;
    return tone_map(mix(sky_light(direction), light, visibility));
}

struct VertexOutput {
    @builtin(position) clip_position: vec4f,
    // The position relative to the eye. For the sky, it is any point along the ray.
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    @location(3) water_depth: f32,
}

// One triangle covers the screen, with its corners at (-1, -1), (3, -1) and (-1, 3).
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> VertexOutput {
    let clip_xy = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let direction = view.forward + view.right * clip_xy.x + view.up * clip_xy.y;
    return VertexOutput(vec4(clip_xy, 0.0, 1.0), direction, vec3(0.0), vec3(0.0), 0.0);
}

// The sky is shaded as black ground beyond the fog, so that the sea also shows where there is no mesh.
@fragment
fn sky_fragment(input: VertexOutput) -> @location(0) vec4f {
    return shade_ray(vec3(0.0), 2.0 * view.view_distance, normalize(input.position), 0.0);
}

// Decodes an sRGB colour.
fn to_linear(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

// A perspective projection with reversed Z and no far plane: depth is 1 at the near plane, and 0 at infinity.
fn project(position: vec3f) -> vec4f {
    let x = dot(position, view.right) / dot(view.right, view.right);
    let y = dot(position, view.up) / dot(view.up, view.up);
    let near = NEAR_PLANE_IN_VOXELS * view.finest_voxel;
    return vec4(x, y, near, dot(position, view.forward));
}

struct GroundVertex {
    // The position within the chunk, in its voxels.
    @location(0) local_position: vec3f,
    @location(1) normal: vec3f,
    @location(2) material: u32,
    // The chunk's origin relative to the eye, and its voxel size: see `DrawList::INSTANCE_LAYOUT`.
    @location(7) chunk_transform: vec4f,
}

// `colour` is in sRGB.
fn place_vertex(vertex: GroundVertex, color: vec3f, water_depth: f32) -> VertexOutput {
    let chunk_origin = vertex.chunk_transform.xyz;
    let voxel = vertex.chunk_transform.w;
    let position = chunk_origin + vertex.local_position * voxel;

    let level = log2(voxel / view.finest_voxel);
    let level_tint = albedo_of_hue(HUE_PER_LEVEL * level);
    let tinted = mix(to_linear(color), level_tint, LEVEL_TINT_STRENGTH * view.tints_levels);
    let albedo = tinted * (1.0 - WIREFRAME_DARKENING * view.is_wireframe);
    return VertexOutput(project(position), position, vertex.normal, albedo, water_depth);
}

fn shade_ground(input: VertexOutput) -> vec4f {
    let normal = normalize(input.normal);
    if view.is_neutral == 1.0 {
        // Level ground has just its own colour, and slopes are only a little lighter or darker.
        let shade = 1.0 + NEUTRAL_RELIEF * (dot(normal, SUN_DIRECTION) - SUN_DIRECTION.y);
        return vec4(shade * pow(input.albedo, vec3(1.0 / 2.2)), 1.0);
    }
    let ambient = mix(AMBIENT_FROM_BELOW, AMBIENT_FROM_ABOVE, 0.5 + 0.5 * normal.y);
    let light = SUNLIGHT * max(dot(normal, SUN_DIRECTION), 0.0) + ambient;
    return shade_ray(input.albedo * light, length(input.position), normalize(input.position), input.water_depth);
}

@vertex
fn plain_ground_vertex(vertex: GroundVertex) -> VertexOutput {
    let color = unpack4x8unorm(view.palette[vertex.material / 4u][vertex.material % 4u]);
    return place_vertex(vertex, color.rgb, 0.0);
}

@fragment
fn plain_ground_fragment(input: VertexOutput) -> @location(0) vec4f {
    return shade_ground(input);
}

@vertex
fn colored_ground_vertex(
    vertex: GroundVertex,
    @location(3) color: vec4f,
    @location(6) water_depth: f32,
) -> VertexOutput {
    return place_vertex(vertex, color.rgb, water_depth);
}

@fragment
fn colored_ground_fragment(input: VertexOutput) -> @location(0) vec4f {
    return shade_ground(input);
}
