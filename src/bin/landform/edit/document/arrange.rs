//! Lays cards out from left to right, in the manner of Sugiyama's layered drawing.
//!
//! Each card goes in the column just before its first reader, so that wires are short. Then sweeps to and fro move each
//! card towards the mean height of those that it is wired to, which also untangles the wires.

use super::layout::Layout;
use super::outline::{Card, CardId, Outline};
use landform::glam::Vec2;

const COLUMN_GAP: f32 = 56.0;
const ROW_GAP: f32 = 16.0;
const SWEEPS: usize = 8;
/// A column with more cards than this is continued in another beside it.
const MAX_COLUMN_CARDS: usize = 24;

pub fn arrange(outline: &Outline, layout: &mut Layout) {
    let cards = &outline.cards;
    let readers = outline.readers();
    let mut columns = columns(outline, &readers);

    // Heights are those of the cards' middles.
    let mut heights = vec![0.0; cards.len()];
    for sweep in 0..SWEEPS {
        for column in &mut columns {
            for &index in column.iter() {
                let neighbours: Vec<usize> =
                    readers[index].iter().copied().chain(cards[index].sources().filter(|_| sweep > 0)).collect();
                if !neighbours.is_empty() {
                    heights[index] =
                        neighbours.iter().map(|&other| heights[other]).sum::<f32>() / neighbours.len() as f32;
                }
            }
            column.sort_by(|&a, &b| heights[a].total_cmp(&heights[b]));
            stack(outline, column, &mut heights);
        }
    }

    let mut right = 0.0;
    for column in &columns {
        for &index in column {
            let size = cards[index].size();
            layout.set_position(&cards[index].id, Vec2::new(right - size.x, heights[index] - size.y / 2.0));
        }
        right -= column.iter().map(|&index| cards[index].size().x).fold(0.0, f32::max) + COLUMN_GAP;
    }
}

/// The indices of the cards in each column, from the right.
fn columns(outline: &Outline, readers: &[Vec<usize>]) -> Vec<Vec<usize>> {
    // A card's depth is its longest path to one that nothing reads. Cards in a cycle never become ready, and stay put.
    // The canvas is wide and low, so the outputs start in two columns.
    let least_depth = |card: &Card| match card.id {
        CardId::Scatter(_) | CardId::Extent => 0,
        CardId::Terrain | CardId::Surface => 1,
        CardId::Param(_) | CardId::Asset(_) | CardId::Node(_) => 2,
    };
    let mut depths: Vec<usize> = outline.cards.iter().map(least_depth).collect();
    let mut waiting_for: Vec<usize> = readers.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..depths.len()).filter(|&index| waiting_for[index] == 0).collect();
    while let Some(index) = ready.pop() {
        for source in outline.cards[index].sources() {
            depths[source] = depths[source].max(depths[index] + 1);
            waiting_for[source] -= 1;
            if waiting_for[source] == 0 {
                ready.push(source);
            }
        }
    }

    let mut by_depth: Vec<usize> = (0..depths.len()).collect();
    by_depth.sort_by_key(|&index| depths[index]);
    let layers = by_depth.chunk_by(|&a, &b| depths[a] == depths[b]);
    layers.flat_map(|layer| layer.chunks(MAX_COLUMN_CARDS)).map(Vec::from).collect()
}

/// Stacks a column's cards in order, with no gaps to spare, around the mean of the heights that they want.
fn stack(outline: &Outline, column: &[usize], heights: &mut [f32]) {
    let mean = |heights: &[f32]| column.iter().map(|&index| heights[index]).sum::<f32>() / column.len() as f32;
    // A pull towards 0 keeps the whole drawing from drifting into a slant.
    let wanted_mean = mean(heights) / 2.0;
    let mut top = 0.0;
    for &index in column {
        let size = outline.cards[index].size().y;
        heights[index] = top + size / 2.0;
        top += size + ROW_GAP;
    }
    let shift = wanted_mean - mean(heights);
    for &index in column {
        heights[index] += shift;
    }
}

/// Finds room for each card that has no position, beside those that it is wired to.
pub fn place_new_cards(outline: &Outline, layout: &mut Layout) {
    if !outline.cards.iter().any(|card| layout.has(card) && card.id.name().is_some()) {
        return arrange(outline, layout);
    }
    let readers = outline.readers();
    // Later cards go first, since a new node has its place before the asset that it reads.
    for (index, card) in outline.cards.iter().enumerate().rev() {
        if layout.has(card) {
            continue;
        }
        let own_readers: Vec<&Card> = readers[index].iter().map(|&reader| &outline.cards[reader]).collect();
        let terrain = own_readers.iter().find(|reader| reader.id == CardId::Terrain);
        if terrain.is_some() {
            make_room_before_terrain(outline, layout, card);
        }

        // It goes before a reader, or else after a source, or else near the surface's card.
        let placed_reader = terrain.or(own_readers.first()).filter(|reader| layout.has(reader));
        let placed_source = card.sources().map(|source| &outline.cards[source]).find(|source| layout.has(source));
        let position = if let Some(reader) = placed_reader {
            layout.position(reader) - Vec2::X * (card.size().x + COLUMN_GAP)
        } else if let Some(source) = placed_source {
            layout.position(source) + Vec2::X * (source.size().x + COLUMN_GAP)
        } else {
            outline.card(&CardId::Surface).map_or(Vec2::ZERO, |surface| layout.position(surface))
        };
        layout.set_position(&card.id, position);
        layout.move_to_free_spot(outline, &card.id);
    }
}

/// Moves the output cards to the right, by a column or as far as a new card's wires need to run forwards.
fn make_room_before_terrain(outline: &Outline, layout: &mut Layout, new: &Card) {
    let Some(terrain) = outline.card(&CardId::Terrain) else { return };
    let left = layout.position(terrain).x;
    let sources = new.sources().map(|source| &outline.cards[source]).filter(|source| layout.has(source));
    let new_left = sources.map(|source| layout.position(source).x + source.size().x + COLUMN_GAP).fold(left, f32::max);
    let shift = Vec2::X * (new_left - left + new.size().x + COLUMN_GAP);
    for card in outline.cards.iter().filter(|card| card.id.name().is_none()) {
        if layout.has(card) {
            layout.set_position(&card.id, layout.position(card) + shift);
        }
    }
}

impl Layout {
    /// Moves a card up or down, by as little as will keep it off all others.
    pub fn move_to_free_spot(&mut self, outline: &Outline, id: &CardId) {
        let Some(card) = outline.card(id) else { return };
        let corner = self.position(card);
        let size = card.size();

        // Each card in the way rules out a range of heights for this one's top.
        let mut blocked = Vec::new();
        for other in outline.cards.iter().filter(|other| other.id != *id && self.has(other)) {
            let min = self.position(other) - size - ROW_GAP / 2.0;
            let max = self.position(other) + other.size() + ROW_GAP / 2.0;
            if min.x < corner.x && corner.x < max.x {
                blocked.push([min.y, max.y]);
            }
        }
        blocked.sort_by(|[a, _], [b, _]| a.total_cmp(b));
        let mut merged: Vec<[f32; 2]> = Vec::new();
        for [from, to] in blocked {
            match merged.last_mut() {
                Some([_, end]) if from < *end => *end = end.max(to),
                _ => merged.push([from, to]),
            }
        }

        let top = match merged.into_iter().find(|&[from, to]| from < corner.y && corner.y < to) {
            Some([from, to]) if corner.y - from <= to - corner.y => from,
            Some([_, to]) => to,
            None => corner.y,
        };
        self.set_position(id, corner.with_y(top));
    }
}
