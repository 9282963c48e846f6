// Draws egui's textured triangles. Its colours are sRGB with premultiplied alpha, and are blended without conversion.

// The window's size in egui's points is in xy. The rest is padding.
@group(0) @binding(0) var<uniform> window_size: vec4f;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var image_sampler: sampler;

struct VertexOutput {
    @builtin(position) clip_position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn overlay_vertex(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> VertexOutput {
    // egui's y points down from the top left, and clip space's y points up from the middle.
    let clip_xy = (2.0 * position / window_size.xy - 1.0) * vec2(1.0, -1.0);
    return VertexOutput(vec4(clip_xy, 0.0, 1.0), uv, color);
}

@fragment
fn overlay_fragment(input: VertexOutput) -> @location(0) vec4f {
    return input.color * textureSample(image, image_sampler, input.uv);
}
