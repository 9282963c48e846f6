//! Reads an asset of the type `ramp`: colours at some values, with straight lines between them.

use crate::assets::{Curve, Interpolation, Shared};
use crate::graph::document::Item;
use crate::graph::source::Problem;
use crate::graph::tables::read_color;
use rustc_hash::FxHashSet;

/// A curve each for red, green and blue.
pub fn read_ramp(table: &Item) -> Result<[Shared<Curve>; 3], Problem> {
    table.allow_only_keys(&["type", "stops"])?;
    let list = table.required("stops")?;
    if list.list()?.is_empty() {
        return Err(list.problem("a ramp needs at least one stop, as `stops = [[0, \"#336699\"], …]`"));
    }

    let mut stops = Vec::new();
    let mut values_seen = FxHashSet::default();
    for item in list.list()? {
        let Ok([value, color]) = item.list() else { return Err(item.expected("a stop, as [value, colour]")) };
        let value = value.number()?;
        // Adding 0 turns -0 into 0.
        if !values_seen.insert((value as f32 + 0.0).to_bits()) {
            return Err(item.problem(format!("the ramp has two stops at {value}; for a sharp edge, move one a little")));
        }
        stops.push((value, read_color(color)?));
    }

    let curve = |channel: usize| {
        let points = stops.iter().map(|&(value, color)| [value, color[channel]]).collect();
        Curve::new(points, Interpolation::Linear).map(Shared::new).map_err(|message| list.problem(message))
    };
    Ok([curve(0)?, curve(1)?, curve(2)?])
}
