//! Nodes that give the look of a landform from the position alone, and so work in endless worlds.

mod dunes;
mod gullies;
mod stripes;

use super::NodeType;
use super::declaration::node;
use super::parameter::{pin, seed, setting};

pub fn nodes() -> Vec<NodeType> {
    let gullies_parameters = [
        pin("height").measured_in("m"),
        setting("size").default("200").metres(10.0, 2000.0),
        pin("depth").default("0.15").spans(0.0, 0.5),
        setting("octaves").default("4").counts(1, 8),
        seed(),
    ];
    let dunes_parameters = [
        pin("position").default("p.xz"),
        setting("size").default("60").metres(5.0, 1000.0),
        pin("direction").default("[1, 0]").spans(-1.0, 1.0),
        seed().named_only(),
    ];
    vec![
        node("gullies", gullies_parameters)
            .summary(
                "The height, with branching gullies that run downhill. The largest are `size` metres apart, and up to \
                 `depth * size` from floor to crest. Each of the 1 to 8 octaves is half as large as the last. The \
                 result is within `depth * size` of the height, and level ground stays level. The gullies look eroded, \
                 but do not drain. The height is also read `size / 4` to each side, so it costs five times as much. \
                 It should be smooth at that scale: add fine detail afterwards. The idea is from Clay John, Fewes and \
                 Rune Skovbo Johansen.",
            )
            .example("gullies(x / 2 + 4 * sin(z / 9), size = 12, octaves = 3)")
            .lower_with(gullies::gullies),
        node("dunes", dunes_parameters)
            .summary(
                "Sand dunes, from 0 to 1. The wind blows towards `direction`, a vec2 of any length. The crests lie \
                 across it, about `size` metres apart, and wander and fork. The windward side is gentle and the lee is \
                 steep: at a height of `size / 7` it is about as steep as sand can lie.",
            )
            .example("dunes(size = 8, direction = [2, 1])")
            .lower_with(dunes::dunes),
    ]
}
