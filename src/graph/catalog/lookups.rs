//! Nodes that read assets: curves, textures, masks and lines.

use super::shaping::ridge;
use super::{Call, Lowered, NodeType, node, pin, setting, word};
use crate::assets::{Image, Shared};
use crate::graph::value::{Scalar, Vector};
use crate::program::{Filter, Function, Sampler};

const FILTERS: [(&str, Filter); 4] = [
    ("nearest", Filter::Nearest),
    ("bilinear", Filter::Linear),
    ("trilinear", Filter::Linear),
    ("bicubic", Filter::Cubic),
];
const WRAPS: [(&str, bool); 2] = [("clamp", false), ("repeat", true)];

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    let position = || pin("position").or("p.xz");
    vec![
        node("curve", [setting("curve"), pin("value")], "Looks the value up on a curve asset, and holds the end values outside it.",
            "curve(profile, x / 4)", |call| {
                let curve = call.curve("curve")?;
                call.componentwise(["value"], |value| Scalar::intrinsic(Function::Curve(curve.clone()), &value))
            }),
        node("texture",
            [setting("image"), position(), word("filter", &FILTERS).or("'bilinear'"), word("wrap", &WRAPS).or("'clamp'"),
             setting("ridge").or("false")],
            "The image there, at full f32 precision. A vec3 position reads its layers, and bilinear is then trilinear. \
             Bicubic is Catmull-Rom. `ridge` applies the `ridge` node.",
            "texture(dem, filter = 'bicubic', wrap = 'repeat')", |call| {
                let image = call.image("image")?;
                let pixel = pixel_at(&image, &call.vector("position", 2..=3)?);
                let sampler = Sampler { image, filter: call.word("filter", &FILTERS)?, repeats: call.word("wrap", &WRAPS)? };
                let value = Scalar::intrinsic(Function::Texture(sampler), &pixel);
                Ok(if call.flag("ridge")? { ridge(value) } else { value }.into())
            }),
        node("distance_transform", [setting("mask"), position()],
            "The exact distance in metres from each pixel's centre to the nearest non-zero pixel's, bilinear in between. \
             Beyond the image it is the value at the nearest edge point plus the distance to that point.",
            "distance_transform(mask)", distance_transform),
        node("distance_to_lines", [setting("lines"), position()],
            "The exact distance to the nearest line's edge, and 0 within half its width. A vec3's third component is the \
             distance from the lines' plane, so `p` stands an L-system upright.",
            "distance_to_lines(roads)", |call| {
                let (lines, position) = (call.lines("lines")?, call.vector("position", 2..=3)?);
                let edges = lines.by_half_width.iter().map(|(half_width, segments)| {
                    let flat = Scalar::intrinsic(Function::LineDistance(segments.clone()), &position[..2]);
                    position.get(2).map_or(flat, |&off| Vector::from_iter([flat, off]).length()) - *half_width
                });
                Ok(edges.reduce(|a, b| a.min(b)).into_iter().map(|edge| edge.max(0.0)).collect())
            }),
        node("nearest_on_lines", [setting("lines"), position()],
            "The nearest point on a centre line, as a vec2. `texture(dem, nearest_on_lines(roads))` is level across a road.",
            "nearest_on_lines(roads)", |call| {
                let (segments, position) = (call.lines("lines")?.all(), call.vector("position", 2..=2)?);
                let offset = |axis| Scalar::intrinsic(Function::LineOffset(segments.clone(), axis), &position);
                Ok((0..2).map(|axis| position[axis] + offset(axis)).collect())
            }),
    ]
}

/// The column, the row and, for a vec3, the layer.
fn pixel_at<'a>(image: &Image, position: &Vector<'a>) -> Vector<'a> {
    let (origin, size) = (image.placement.origin, image.placement.pixel_size);
    let across = |along: Scalar<'a>, axis: usize| (along - origin[axis]) * (1.0 / size[axis]);
    let flat = [across(position[0], 0), across(position[position.len() - 1], 1)];
    flat.into_iter().chain((position.len() == 3).then(|| position[1] * (1.0 / size[0]))).collect()
}

fn distance_transform<'a>(call: &Call<'a>) -> Lowered<'a> {
    let mask = call.image("mask")?;
    if mask.size[2] > 1 {
        return Err(call.problem("mask", "must have one layer"));
    }
    let nothing = "is empty: all its pixels are zero, so nothing is near; check its `channel` and `range`";
    let image: Shared<Image> = mask.distances().ok_or_else(|| call.problem("mask", nothing))?;
    let pixel = pixel_at(&image, &call.vector("position", 2..=2)?);
    let beyond = |axis: usize| {
        let (at, last) = (pixel[axis], (image.size[axis] - 1) as f64);
        (-at).max(at - last).max(0.0) * image.placement.pixel_size[axis]
    };
    let outside = (0..2).map(beyond).collect::<Vector>().length();
    let sampler = Sampler { image, filter: Filter::Linear, repeats: false };
    Ok((Scalar::intrinsic(Function::Texture(sampler), &pixel) + outside).into())
}
