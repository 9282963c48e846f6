struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

// `place` holds the chunk's origin as seen from the eye, and its voxel size. The camera looks straight down.
@vertex
fn corner(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) material: u32,
    @location(7) place: vec4f,
) -> Corner {
    let seen = place.xyz + position * place.w;
    let light = 0.25 + 0.75 * max(dot(normal, normalize(vec3(-1.0, 2.0, -1.0))), 0.0);
    let color = select(vec3(0.75, 0.72, 0.65), vec3(0.8, 0.45, 0.25), material == 1u);
    // Depth runs from 1, at 0.1 m, down to 0.
    return Corner(vec4(1.5 * seen.x, -1.5 * seen.z, 0.1, -seen.y), color * light);
}

@fragment
fn pixel(corner: Corner) -> @location(0) vec4f {
    return vec4(corner.color, 1.0);
}
