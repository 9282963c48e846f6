// egui's colours are sRGB with the alpha multiplied in, and are blended as they are.

// The window's size in egui's points, in xy.
@group(0) @binding(0) var<uniform> points: vec4f;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) in_image: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn overlay_corner(@location(0) place: vec2f, @location(1) in_image: vec2f, @location(2) colour: vec4f) -> Corner {
    return Corner(vec4((2.0 * place / points.xy - 1.0) * vec2(1.0, -1.0), 0.0, 1.0), in_image, colour);
}

@fragment
fn overlay_pixel(corner: Corner) -> @location(0) vec4f {
    return corner.colour * textureSample(image, filtering, corner.in_image);
}
