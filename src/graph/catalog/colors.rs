//! Nodes that give colours. A colour is a vec3 of sRGB values from 0 to 1, as a colour picker shows them.

use super::call::Call;
use super::declaration::node;
use super::lookups::{sample_image, texture_parameters};
use super::parameter::{asset, hex_color, pin};
use super::{NodeResult, NodeType};
use crate::color::parse_hex;
use crate::graph::value::Scalar;
use crate::program::Function;

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("color", [hex_color("hex").suggest("'#6b8a47'")])
            .summary("The colour that is written as `'#rrggbb'` or `'#rgb'`: a vec3 of sRGB values from 0 to 1.")
            .example("color('#5a7a3a')")
            .lower_with(color),
        node("ramp", [asset("ramp", "ramp"), pin("value").suggest("y")])
            .summary(
                "The colour for a value on a ramp asset. It is linear between the stops' sRGB values, and holds the \
                 end colours outside them.",
            )
            .example("ramp(strata, x / 4)")
            .lower_with(ramp),
        node("color_texture", texture_parameters())
            .summary(
                "An image's red, green and blue, such as an aerial photo's. It is placed and filtered as `texture` \
                 is, and the asset's `channel` and `range` do not apply.",
            )
            .example("color_texture(dem)")
            .lower_with(color_texture),
    ]
}

fn color<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let components =
        parse_hex(call.text("hex")?).map_err(|cause| call.problem("hex", &format!("is wrong: {cause}")))?;
    Ok(components.into_iter().map(|component| call.recorder.number(component)).collect())
}

fn ramp<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let channels = call.ramp("ramp")?;
    let value = call.float("value")?;
    Ok(channels.into_iter().map(|curve| Scalar::intrinsic(Function::Curve(curve), &[value])).collect())
}

fn color_texture<'a>(call: &Call<'a>) -> NodeResult<'a> {
    call.color_image("image")?.into_iter().map(|channel| sample_image(call, channel)).collect()
}
