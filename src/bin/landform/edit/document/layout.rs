//! What the editor keeps beside a graph: where the cards lie, and the ranges that the user has given to sliders.

use super::outline::{Card, CardId, Outline};
use landform::glam::Vec2;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// About what one entry takes in memory.
const BYTES_PER_ENTRY: usize = 80;
/// How far from the origin a card may lie, in points.
const MAX_COORDINATE: f32 = 1e6;

/// The sizes of a card's parts, in points at a zoom of 1.
pub mod metrics {
    pub const WIDTH: f32 = 216.0;
    pub const NARROW_WIDTH: f32 = 156.0;
    pub const HEADER: f32 = 24.0;
    pub const ROW: f32 = 17.0;
    /// The two lines of a formula.
    pub const FORMULA: f32 = 30.0;
    pub const THUMBNAIL: f32 = 72.0;
    /// The line for the range and the cost.
    pub const FOOTER: f32 = 17.0;
    pub const ASSET_PREVIEW: f32 = 34.0;
    pub const PADDING: f32 = 5.0;
}

impl Card {
    pub fn has_thumbnail(&self) -> bool {
        !matches!(self.id, CardId::Param(_) | CardId::Asset(_) | CardId::Extent)
    }

    /// How far below the card's top its pins and its thumbnail start.
    pub fn body_top(&self) -> f32 {
        let formula = if self.shows_formula() { metrics::FORMULA } else { 0.0 };
        metrics::HEADER + formula + metrics::PADDING
    }

    pub fn size(&self) -> Vec2 {
        use metrics::*;
        let rows = ROW * self.pins.len() as f32;
        match self.id {
            CardId::Param(_) => Vec2::new(NARROW_WIDTH, HEADER),
            CardId::Asset(_) => Vec2::new(NARROW_WIDTH, HEADER + ASSET_PREVIEW),
            CardId::Extent => Vec2::new(NARROW_WIDTH, self.body_top() + rows + PADDING),
            _ => Vec2::new(WIDTH, self.body_top() + rows.max(THUMBNAIL) + FOOTER + PADDING),
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// The top left corner of each card, under its key.
    positions: BTreeMap<String, [f32; 2]>,
    /// The ends of sliders, under their card's key and then their own label.
    ranges: BTreeMap<String, BTreeMap<String, [f64; 2]>>,
}

impl Layout {
    pub fn has(&self, card: &Card) -> bool {
        self.positions.contains_key(&card.key)
    }

    pub fn position(&self, card: &Card) -> Vec2 {
        self.positions.get(&card.key).map_or(Vec2::ZERO, |&position| within_limits(position.into()))
    }

    pub fn set_position(&mut self, id: &CardId, position: Vec2) {
        self.positions.insert(id.key(), within_limits(position).round().into());
    }

    pub fn range(&self, id: &CardId, label: &str) -> Option<[f64; 2]> {
        self.ranges.get(&id.key())?.get(label).copied().filter(|[low, high]| low < high)
    }

    pub fn set_range(&mut self, id: &CardId, label: &str, range: [f64; 2]) {
        self.ranges.entry(id.key()).or_default().insert(label.into(), range);
    }

    pub fn rename(&mut self, old: &CardId, new: &CardId) {
        let position = self.positions.remove(&old.key());
        self.positions.extend(position.map(|position| (new.key(), position)));
        let ranges = self.ranges.remove(&old.key());
        self.ranges.extend(ranges.map(|ranges| (new.key(), ranges)));
    }

    pub fn forget(&mut self, id: &CardId) {
        self.positions.remove(&id.key());
        self.ranges.remove(&id.key());
    }

    pub fn bytes(&self) -> usize {
        BYTES_PER_ENTRY * (self.positions.len() + self.ranges.len())
    }

    /// The text of its file, without the cards that are gone. Each card has a line, so that a diff is short.
    pub fn to_json(&self, outline: Option<&Outline>) -> String {
        let keys: Option<HashSet<&String>> =
            outline.map(|outline| outline.cards.iter().map(|card| &card.key).collect());
        let object = |entries: Vec<(&String, serde_json::Value)>| {
            let kept = entries.into_iter().filter(|(key, _)| keys.as_ref().is_none_or(|keys| keys.contains(key)));
            let lines: Vec<String> =
                kept.map(|(key, value)| format!("\n    {}: {value}", serde_json::json!(key))).collect();
            format!("{{{}\n  }}", lines.join(","))
        };
        let whole = |position: &[f32; 2]| serde_json::json!(position.map(|coordinate| coordinate as i32));
        let positions = object(self.positions.iter().map(|(key, position)| (key, whole(position))).collect());
        let ranges = object(self.ranges.iter().map(|(key, ranges)| (key, serde_json::json!(ranges))).collect());
        format!("{{\n  \"positions\": {positions},\n  \"ranges\": {ranges}\n}}\n")
    }
}

fn within_limits(position: Vec2) -> Vec2 {
    position.clamp(Vec2::splat(-MAX_COORDINATE), Vec2::splat(MAX_COORDINATE))
}
