//! Nodes that read assets: curves, textures, masks, lines and polygons. A vec2 position is x and z.

use super::call::Call;
use super::declaration::node;
use super::parameter::{Parameter, asset, pin, setting, word};
use super::shaping::ridge;
use super::whole_maps::{add_map_node, map_pin, numbers_of};
use super::{NodeResult, NodeType};
use crate::assets::{GradeTable, Image, Lines, Placement, Shared};
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};
use crate::program::{Filter, Function, MapKind, MapOutput, Sampler};

const FILTERS: [(&str, Filter); 4] = [
    ("nearest", Filter::Nearest),
    ("bilinear", Filter::Linear),
    ("trilinear", Filter::Linear),
    ("bicubic", Filter::Cubic),
];
const WRAPS: [(&str, Wrap); 2] = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat)];

/// The greatest `smoothing` of `grade`, in metres. The time that grading takes grows with it.
const MAX_SMOOTHING: f64 = 10_000.0;
// The band within which `grade` blends roads, in metres: its least width, and what each metre adds from the nearest
// centre line and from the nearest road's edge. `assets/roads/profile.rs` explains it.
const MIN_BAND: f64 = 1.5;
const BAND_PER_DISTANCE: f64 = 0.125;
const BAND_PER_DISTANCE_OFF_ROAD: f64 = 2.0;

/// What a texture gives beyond its edges.
#[derive(Clone, Copy, PartialEq)]
enum Wrap {
    Clamp,
    Repeat,
}

pub fn nodes() -> Vec<NodeType> {
    let position = || pin("position").default("p.xz");
    let mut with_ridge = texture_parameters();
    with_ridge.push(setting("ridge").default("false"));
    vec![
        node("curve", [asset("curve", "curve"), pin("value")])
            .summary("Looks the value up on a curve asset, and holds the end values outside it.")
            .example("curve(profile, x / 4)")
            .lower_with(curve),
        node("texture", with_ridge)
            .summary(
                "The image there, at full f32 precision. A vec3 position reads its layers, and bilinear is then \
                 trilinear. Bicubic is Catmull-Rom. `ridge` applies the `ridge` node.",
            )
            .example("texture(dem, filter = 'bicubic', wrap = 'repeat')")
            .lower_with(texture),
        node("distance_transform", [asset("mask", "image"), position()])
            .summary(
                "The exact distance in metres from each pixel's centre to the nearest non-zero pixel's, bilinear in \
                 between. Beyond the image it is the value at the nearest edge point plus the distance to that point.",
            )
            .example("distance_transform(mask)")
            .lower_with(distance_transform),
        node("distance_to_lines", [asset("lines", "lines"), position()])
            .summary(
                "The exact distance to the nearest line's edge, and 0 within half its width. A vec3's third component \
                 is the distance from the lines' plane, so `p` stands an L-system upright.",
            )
            .example("distance_to_lines(roads)")
            .lower_with(distance_to_lines),
        node("nearest_on_lines", [asset("lines", "lines"), position()])
            .summary(
                "The nearest point on a centre line, as a vec2. It jumps where another line becomes the nearest, so \
                 take a road's height from `grade`.",
            )
            .example("nearest_on_lines(roads)")
            .lower_with(nearest_on_lines),
        node("grade", [asset("lines", "lines"), pin("value"), setting("smoothing").default("30").metres(0.0, 300.0)])
            .summary(
                "A road's height: the value along the centre lines, smoothed over about that many metres of road, from \
                 0 to 10,000. It is level from side to side, and has no step anywhere: where roads meet or overlap, or \
                 midway between two. The value must not depend on y. It needs no [extent].",
            )
            .example("grade(roads, 0.3 * z + x, smoothing = 3)")
            .lower_with(grade),
        node("distance_to_polygons", [asset("polygons", "polygons"), position()])
            .summary("The exact distance to the nearest outline: negative inside a polygon, and positive in its holes.")
            .example("distance_to_polygons(lakes)")
            .lower_with(distance_to_polygons),
    ]
}

fn curve<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let curve = call.curve("curve")?;
    call.componentwise(["value"], |[value]| Scalar::intrinsic(Function::Curve(curve.clone()), &[value]))
}

fn texture<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let mut value = sample_image(call, call.image("image")?)?;
    if call.flag("ridge")? {
        value = ridge(value);
    }
    Ok(value.into())
}

/// The parameters that say which image to read, where, and how.
pub fn texture_parameters() -> Vec<Parameter> {
    vec![
        asset("image", "image"),
        pin("position").default("p.xz"),
        word("filter", &FILTERS).default("'bilinear'"),
        word("wrap", &WRAPS).default("'clamp'"),
    ]
}

/// Reads an image as a call's [`texture_parameters`] say.
pub fn sample_image<'a>(call: &Call<'a>, image: Shared<Image>) -> Result<Scalar<'a>, Problem> {
    let pixel = pixel_coordinates(&image, &call.vector("position", 2..=3)?);
    let filter = call.word("filter", &FILTERS)?;
    let repeats = call.word("wrap", &WRAPS)? == Wrap::Repeat;
    Ok(Scalar::intrinsic(Function::Texture(Sampler { image, filter, repeats }), &pixel))
}

/// Turns a position in metres into a column, a row and, for a vec3, a layer.
///
/// Columns follow x, rows follow z, and layers follow y. Layers start at y = 0, and are as far apart as columns.
fn pixel_coordinates<'a>(image: &Image, position: &Vector<'a>) -> Vector<'a> {
    let Placement { origin, pixel_size, warp } = &image.placement;
    let place = Vector::from_iter([position[0], position[position.len() - 1]]);
    let [x, z] = [0, 1].map(|axis| place[axis] - origin[axis]);
    let [column, row] = match warp {
        None => [x * (1.0 / pixel_size[0]), z * (1.0 / pixel_size[1])],
        Some(warp) => [0, 1].map(|axis| {
            let per_metre = warp.pixels_per_metre.row(axis);
            let pixel = x * per_metre.x + z * per_metre.y;
            let Some(corrections) = &warp.corrections else { return pixel };
            let control_point = pixel_coordinates(&corrections[axis], &place);
            let sampler = Sampler { image: corrections[axis].clone(), filter: Filter::Linear, repeats: false };
            pixel + Scalar::intrinsic(Function::Texture(sampler), &control_point)
        }),
    };
    match position[..] {
        [_, y, _] => Vector::from_iter([column, row, y * (1.0 / pixel_size[0])]),
        _ => Vector::from_iter([column, row]),
    }
}

/// Samples the mask's distance transform, which the image computes once, on the host.
fn distance_transform<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let mask = call.image("mask")?;
    let [_, _, layers] = mask.size;
    if layers > 1 {
        return Err(call.problem("mask", "must have one layer"));
    }
    let Some(distances) = mask.distances() else {
        let complaint = "is empty: all its pixels are zero, so nothing is near; check its `channel` and `range`";
        return Err(call.problem("mask", complaint));
    };
    let pixel = pixel_coordinates(&distances, &call.vec2("position")?);

    // Outside the image, the sampler gives the value at the nearest point of its edge. Add the distance to that point.
    let metres_outside = |axis: usize| {
        let last_pixel = (distances.size[axis] - 1) as f64;
        let pixels_outside = (-pixel[axis]).max(pixel[axis] - last_pixel).max(0.0);
        pixels_outside * distances.placement.pixel_size[axis]
    };
    let distance_to_image = Vector::from_iter([metres_outside(0), metres_outside(1)]).length();
    let sampler = Sampler { image: distances, filter: Filter::Linear, repeats: false };
    Ok((Scalar::intrinsic(Function::Texture(sampler), &pixel) + distance_to_image).into())
}

fn distance_to_lines<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let lines = call.lines("lines")?;
    Ok(distance_to_edge(&lines, &call.vector("position", 2..=3)?).into())
}

fn distance_to_edge<'a>(lines: &Lines, position: &Vector<'a>) -> Scalar<'a> {
    // Each width has its own search, since only within one does the nearest centre line have the nearest edge.
    let distances_to_edges = lines.by_half_width.iter().map(|(half_width, segments)| {
        let in_plane = Scalar::intrinsic(Function::LineDistance(segments.clone()), &position[..2]);
        let to_center_line = match position.get(2) {
            Some(&off_plane) => Vector::from_iter([in_plane, off_plane]).length(),
            None => in_plane,
        };
        to_center_line - *half_width
    });
    let nearest = distances_to_edges.reduce(Scalar::min).expect("an asset has at least one line");
    nearest.max(0.0)
}

fn nearest_on_lines<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let segments = call.lines("lines")?.all();
    let position = call.vec2("position")?;
    let offset_to_nearest = |axis| Scalar::intrinsic(Function::LineOffset(segments.clone(), axis), &position);
    Ok((0..2).map(|axis| position[axis] + offset_to_nearest(axis)).collect())
}

/// Adds a map node that grades the roads on the host, and blends its heights at the sample's position.
fn grade<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let lines = call.lines("lines")?;
    let roads = lines.roads();
    let smoothing = call.within("smoothing", 0.0..=MAX_SMOOTHING)?;
    let map =
        add_map_node(call, map_pin(call, "value")?, MapKind::Grade { roads: roads.clone(), smoothing: smoothing.id })?;

    let point = call.recorder.position();
    let place = Vector::from_iter([point[0], point[2]]);
    let nearest = Scalar::intrinsic(Function::LineDistance(lines.all()), &place);
    let off_road = distance_to_edge(&lines, &place);
    let band = MIN_BAND + nearest * BAND_PER_DISTANCE + off_road * BAND_PER_DISTANCE_OFF_ROAD;
    // The kernel measures in squared distances, in which the band is (nearest + band)² - nearest² wide.
    let falloff = band.number(1.0) / (band * (nearest * 2.0 + band));
    let args = [place[0], place[1], nearest * nearest, falloff];
    let blend = Scalar::intrinsic(Function::RoadBlend(roads.segments.clone(), map), &args);

    let [least, greatest, scale] = numbers_of(blend, MapOutput::of_grade(map, GradeTable::Limits));
    Ok((blend * scale).max(least).min(greatest).into())
}

fn distance_to_polygons<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let polygons = call.polygons("polygons")?;
    Ok(Scalar::intrinsic(Function::PolygonDistance(polygons), &call.vec2("position")?).into())
}
