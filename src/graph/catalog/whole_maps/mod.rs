//! The *map nodes*, which see a whole map at once: erosion, water, and filters.
//!
//! A lowering here computes nothing. It checks the node's settings, adds the node to the program, and says how its
//! outputs are read, within the extent and beyond it. `reader` has the steps that they share. The work itself is in
//! `raster/`, whose `Operation` lists each node's outputs.

mod reader;

pub use reader::{add_map_node, map_pin, numbers_of};

use super::call::Call;
use super::declaration::node;
use super::maths::{divide, lerp, smooth_step};
use super::parameter::{pin, seed, setting, word};
use super::{NodeResult, NodeType};
use crate::graph::source::Problem;
use crate::graph::value::Vector;
use crate::program::{ErosionSteps, Filter, MapKind, StepId};
use reader::MapReader;
use std::ops::RangeInclusive;

/// The range of erosion's `strength` and `sediment`.
const AMOUNTS: RangeInclusive<f64> = 0.0..=4.0;
/// The range of a slope's angle, in degrees.
const ANGLES: RangeInclusive<f64> = 1.0..=89.0;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::INFINITY;

/// The distances from a river's centre line, in cells, between which one way of reading it blends into the other.
const RIVER_BLEND: [f64; 2] = [0.7, 1.3];

/// The outputs of `erode`, numbered as its map node has them.
#[derive(Clone, Copy)]
enum ErosionOutput {
    Height = 0,
    Wear = 1,
    Deposit = 2,
}

const EROSION_OUTPUTS: [(&str, ErosionOutput); 3] =
    [("height", ErosionOutput::Height), ("wear", ErosionOutput::Wear), ("deposit", ErosionOutput::Deposit)];

pub fn nodes() -> Vec<NodeType> {
    let erosion_parameters = [
        pin("height").measured_in("m"),
        setting("strength").default("1").spans(0.0, 4.0),
        setting("valley_size").optional().metres(50.0, 3000.0),
        setting("talus_angle").default("42").spans(1.0, 89.0).measured_in("°"),
        setting("sediment").default("1").spans(0.0, 4.0),
        pin("hardness").default("0").spans(0.0, 1.0),
        pin("rain").default("1").spans(0.0, 4.0),
        setting("sea_level").optional().metres(-200.0, 200.0),
        seed(),
        word("output", &EROSION_OUTPUTS).default("'height'"),
    ];
    vec![
        node("erode", erosion_parameters)
            .summary(
                "Erosion: the height after rivers have cut it and slopes have slumped. `strength` and `sediment` are \
                 from 0 to 4, and a strength of 0 changes nothing. `valley_size` is in metres, and by default suits \
                 the extent. `talus_angle` is from 1° to 89°. A `hardness` of 1 keeps the ground as it is, and so does \
                 lying below `sea_level`. The outputs `wear` and `deposit` are in metres, are never negative, and come \
                 from the same simulation. Beyond the extent the height fades to the input, and the other two to 0.",
            )
            .example("erode(4 * fbm(p.xz, size = 16), sea_level = -1)")
            .lower_with(erode),
        node(
            "slump",
            [pin("height").measured_in("m"), setting("angle").default("35").spans(1.0, 89.0).measured_in("°")],
        )
        .summary(
            "The height after loose rock has slid, until no slope is much steeper than the angle, which is from \
                 1° to 89°. The volume is kept. Beyond the extent it fades to the input.",
        )
        .example("slump(6 * (length(p.xz) < 3), angle = 30)")
        .lower_with(|call| {
            let angle = call.within("angle", ANGLES)?.id;
            faded_to_input(call, "height", MapKind::Slump { angle })
        }),
        node("flow", [pin("height").measured_in("m"), pin("rain").default("1").spans(0.0, 4.0)])
            .summary(
                "The area in m² that drains through each sample, itself included, times its rain. Water takes the \
                 steepest of the eight neighbours, and crosses hollows to where they spill. It is 0 beyond the extent.",
            )
            .example("flow(abs(x) + z / 2)")
            .lower_with(flow),
        node("lakes", [pin("height").measured_in("m"), setting("min_depth").default("0").metres(0.0, 20.0)])
            .summary(
                "The level of the water in each hollow that is deeper than `min_depth`: flat, right up to the shore. \
                 Elsewhere, and beyond the extent, it is not above `height`.",
            )
            .example("lakes(4 * fbm(p.xz, size = 8), min_depth = 0.1)")
            .lower_with(lakes),
        node(
            "rivers",
            [
                pin("height").measured_in("m"),
                setting("min_area").default("250000").spans(1e3, 1e7).measured_in("m²"),
                setting("width").default("4").metres(0.5, 50.0),
            ],
        )
        .summary(
            "The signed distance to a river's bank, negative in the water. A river starts with that width where \
                 `flow` reaches `min_area`, and widens with the square root of the area. With no river it is the \
                 extent's diagonal. Beyond the extent the rivers end, and the distance to the extent is added.",
        )
        .example("rivers(abs(x) + z / 2, min_area = 40, width = 1)")
        .lower_with(rivers),
        node("blur", [pin("value"), setting("radius").metres(1.0, 500.0).suggest("20")])
            .summary(
                "A Gaussian blur whose standard deviation is `radius` metres. Its cost does not grow with the radius. \
                 Beyond the extent it fades to the input.",
            )
            .example("blur(x > 0, 2)")
            .lower_with(blur),
        node("bake", [pin("value")])
            .summary(
                "The value, worked out once at each sample and interpolated between them. It makes `slope` of a \
                 costly node cheap. Beyond the extent it fades to the input.",
            )
            .example("bake(fbm(p.xz, size = 16))")
            .lower_with(|call| faded_to_input(call, "value", MapKind::Bake)),
        node("autolevel", [pin("value")])
            .summary(
                "The value, remapped so that its least and greatest samples are 0 and 1. A constant gives 0. Beyond \
                 the extent the same remap applies, clamped to that range.",
            )
            .example("autolevel(fbm(p.xz, size = 16))")
            .lower_with(autolevel),
        node("distance_to_mask", [pin("value")])
            .summary(
                "The distance to the nearest sample where the value is at least 0.5, or the extent's diagonal if there \
                 is none. Beyond the extent, the distance to the extent is added.",
            )
            .example("distance_to_mask(length(p.xz) < 3)")
            .lower_with(distance_to_mask),
        node("occlusion", [pin("height").measured_in("m"), setting("radius").default("200").metres(10.0, 2000.0)])
            .summary(
                "The share of the sky that the ground within `radius` metres leaves open, from 0 to 1. Beyond the \
                 extent it fades to 1.",
            )
            .example("occlusion(4 * fbm(p.xz, size = 16), radius = 6)")
            .lower_with(occlusion),
    ]
}

/// A node whose one output stands in for its input.
fn faded_to_input<'a>(call: &Call<'a>, input: &str, kind: MapKind) -> NodeResult<'a> {
    let map = MapReader::new(call, input, kind)?;
    Ok(map.fade_to(map.read(0, Filter::Cubic), map.input).into())
}

fn erode<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let settings = ErosionSteps {
        strength: call.within("strength", AMOUNTS)?.id,
        valley_size: if call.has("valley_size") { Some(call.positive("valley_size")?.id) } else { None },
        talus_angle: call.within("talus_angle", ANGLES)?.id,
        sediment: call.within("sediment", AMOUNTS)?.id,
        sea_level: if call.has("sea_level") { Some(call.float("sea_level")?.id) } else { None },
        seed: whole_number(call, "seed")?,
    };
    let output = call.word("output", &EROSION_OUTPUTS)?;
    let map = MapReader::new(call, "height", MapKind::Erode(settings))?;
    let value = map.read(output as usize, Filter::Cubic);
    let faded = match output {
        ErosionOutput::Height => map.fade_to(value, map.input),
        ErosionOutput::Wear | ErosionOutput::Deposit => map.fade_to(value.max(0.0), value.number(0.0)),
    };
    Ok(faded.into())
}

fn whole_number(call: &Call, name: &str) -> Result<StepId, Problem> {
    let setting = call.float(name)?;
    let value = call.recorder.evaluate(setting);
    if value.fract() != 0.0 {
        return Err(call.problem(name, &format!("must be a whole number, but is {value}")));
    }
    Ok(setting.id)
}

fn flow<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let map = MapReader::new(call, "height", MapKind::Flow)?;
    // A river drains thousands of times as much as its banks, so a cubic would swing far below 0 beside it.
    let area = map.read(0, Filter::Eased).max(0.0);
    Ok(map.cut_to(area, area.number(0.0)).into())
}

fn lakes<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let min_depth = call.within("min_depth", NOT_NEGATIVE)?.id;
    let map = MapReader::new(call, "height", MapKind::Lakes { min_depth })?;
    let level = map.read_square(0);
    let [least_height] = map.read_numbers(1);
    let dry_level = map.input.min(least_height);
    Ok(map.cut_to(level, level.number(f32::MIN.into())).max(dry_level).into())
}

fn rivers<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let kind = MapKind::Rivers { min_area: call.positive("min_area")?.id, width: call.positive("width")?.id };
    let map = MapReader::new(call, "height", kind)?;

    // Interpolating the distance rounds off its crease at the centre line. Interpolating the offset to that line keeps
    // the crease, but invents a river midway between two. So each is used where the other fails.
    let far_distance = map.read(0, Filter::Cubic);
    let [offset_x, offset_z, half_width, widening] = [1, 2, 3, 4].map(|output| map.read(output, Filter::Linear));
    let near_distance = Vector::from_iter([offset_x, offset_z]).length() - half_width;
    let [near, far] = RIVER_BLEND.map(|cells| map.cell * cells);
    let distance = lerp(near_distance, far_distance, smooth_step(near, far, far_distance + half_width)) - widening;

    // A river that leaves the extent runs dry within a cell.
    let gap = map.gap();
    let distance_at_edge = lerp(distance, distance.max(0.0), gap / map.cell);
    Ok((distance_at_edge + gap).into())
}

fn blur<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let map = MapReader::new(call, "value", MapKind::Blur { radius: call.within("radius", NOT_NEGATIVE)?.id })?;
    // A cubic overshoots at a sharp edge, and a blurred mask must stay a mask.
    let [least, greatest] = map.read_numbers(1);
    let blurred = map.read(0, Filter::Cubic).max(least).min(greatest);
    Ok(map.fade_to(blurred, map.input).into())
}

fn autolevel<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let map = MapReader::new(call, "value", MapKind::Autolevel)?;
    let [least, greatest] = map.read_numbers(1);
    let remapped_input = divide(map.input - least, greatest - least);
    Ok(map.cut_to(map.read(0, Filter::Cubic), remapped_input).clamp(0.0, 1.0).into())
}

fn distance_to_mask<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let map = MapReader::new(call, "value", MapKind::DistanceToMask)?;
    Ok((map.read(0, Filter::Cubic).max(0.0) + map.gap()).into())
}

fn occlusion<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let map = MapReader::new(call, "height", MapKind::Occlusion { radius: call.positive("radius")?.id })?;
    let open_sky = map.read(0, Filter::Cubic).clamp(0.0, 1.0);
    Ok(map.fade_to(open_sky, open_sky.number(1.0)).into())
}
