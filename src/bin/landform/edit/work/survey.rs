//! Samples every node over the terrain, for its card's thumbnail and range. Then it finishes any erosion, and repeats.
//!
//! A thumbnail is a map, and a node that depends on y is read on the terrain's surface. But the density is 0 all over
//! that surface, so it and the nodes that it is built from are shown as slices. All thumbnails share one texture.

use super::load::terrain_box_of;
use super::plane::{PixelGrid, Projection};
use super::scale::{Scale, ValueRange, range_of};
use super::version::Version;
use super::worker::Task;
use crate::edit::document::{CardId, Outline, Source, TerrainBox};
use egui::{Color32, ColorImage, Rect, TextureHandle, pos2};
use landform::NodeSummary;
use landform::glam::{DVec2, DVec3, Vec3Swizzles};
use std::collections::{HashMap, HashSet};

/// The pixels along a thumbnail's side, unless the texture would then be too large.
const MAX_THUMBNAIL_SIDE: usize = 112;
const MAX_ATLAS_SIDE: usize = 2048;
/// The most nodes that are sampled at once. They share their work, and the survey can be cancelled in between.
const NODES_PER_BATCH: usize = 48;
/// The side of a slice's thumbnail, in heights of the terrain.
const SLICE_SIDE_IN_HEIGHTS: f64 = 2.0;

pub struct SurveyJob {
    pub quick: Version,
    pub full: Option<Version>,
    pub terrain_box: TerrainBox,
    /// Whether the terrain's box is not to be looked for again.
    pub keeps_terrain_box: bool,
}

pub enum SurveyReply {
    Surveyed(Survey),
    MapsComputed(Version),
}

pub struct Survey {
    pub terrain_box: TerrainBox,
    pub atlas: TextureHandle,
    /// Under the names that diagnostics give to the cards.
    pub thumbnails: HashMap<String, Thumbnail>,
    /// The sum of all nodes' costs.
    pub nanoseconds: f64,
    map: PixelGrid,
    /// The points of that map.
    ground: Vec<DVec3>,
}

pub struct Thumbnail {
    pub summary: NodeSummary,
    pub is_slice: bool,
    /// Of the thumbnail's samples, over all components.
    pub range: ValueRange,
    pub scale: Scale,
    /// Its part of the atlas.
    pub uv: Rect,
}

impl Survey {
    /// The terrain's height, roughly. Beyond the thumbnails' frame it is the height at the edge.
    pub fn height_at(&self, place: DVec2) -> f64 {
        let [side, _] = self.map.size;
        let pixel = (place - self.map.corners()[0]) / self.map.metres_per_pixel - 0.5;
        let pixel = pixel.clamp(DVec2::ZERO, DVec2::splat((side - 1) as f64));
        let first = pixel.floor().min(DVec2::splat((side - 2) as f64));
        let weight = pixel - first;
        let lerp = |a: f64, b: f64, weight: f64| a + (b - a) * weight;
        let along_row = |row: usize| {
            let index = row * side + first.x as usize;
            lerp(self.ground[index].y, self.ground[index + 1].y, weight.x)
        };
        lerp(along_row(first.y as usize), along_row(first.y as usize + 1), weight.y)
    }

    /// The terrain's box, but only as tall as the top surface was found to be.
    pub fn surface_box(&self) -> TerrainBox {
        let [lowest, highest] = range_of(self.ground.iter().map(|point| point.y));
        TerrainBox { min: self.terrain_box.min.with_y(lowest), max: self.terrain_box.max.with_y(highest) }
    }
}

pub fn run(job: SurveyJob, task: &Task<SurveyReply>) {
    let found_box = if job.keeps_terrain_box { None } else { terrain_box_of(&job.quick.generator) };
    let terrain_box = found_box.unwrap_or(job.terrain_box);
    let quick = job.quick.with_nodes_for_tables();
    let full = job.full.as_ref().map(Version::with_nodes_for_tables);
    // Even a coarse survey gives the true version's costs.
    let summaries = full.as_ref().unwrap_or(&quick).generator.graph().node_summaries();

    let send_survey = |version: &Version| {
        if let Some(survey) = survey(version, &summaries, terrain_box, task) {
            task.reply(SurveyReply::Surveyed(survey));
        }
    };
    send_survey(&quick);
    if let (Some(plain), Some(with_tables)) = (job.full, full)
        && plain.generator.compute_maps_while(|| task.is_wanted()).is_ok()
    {
        task.reply(SurveyReply::MapsComputed(plain));
        send_survey(&with_tables);
    }
}

/// Samples the nodes that have summaries. It gives nothing if it is cancelled.
fn survey(
    version: &Version,
    summaries: &[NodeSummary],
    terrain_box: TerrainBox,
    task: &Task<SurveyReply>,
) -> Option<Survey> {
    let generator = &version.generator;
    let solids = nodes_of_density(&version.source)?;

    let tiles_per_side = summaries.len().isqrt() + 1;
    let side = MAX_THUMBNAIL_SIDE.min(MAX_ATLAS_SIDE / tiles_per_side);
    let grid = |projection, center, metres: f64| PixelGrid {
        projection,
        center,
        metres_per_pixel: metres / side as f64,
        size: [side; 2],
    };
    let center = terrain_box.center();
    let map = grid(Projection::Map, center.xz(), terrain_box.width());
    let slice_side = terrain_box.width().min(SLICE_SIDE_IN_HEIGHTS * (terrain_box.max.y - terrain_box.min.y));
    let slice = grid(Projection::Slice { z: center.z }, DVec2::new(center.x, -center.y), slice_side);
    let ground = map.points(generator, terrain_box);

    let mut atlas = ColorImage::filled([tiles_per_side * side; 2], Color32::BLACK);
    let mut thumbnails = HashMap::new();
    let nanoseconds = summaries.iter().map(|summary| summary.nanoseconds).sum();
    let (sliced, mapped): (Vec<_>, Vec<_>) =
        summaries.iter().partition(|summary| summary.depends_on_y && solids.contains(&summary.name));
    for (summaries, points, is_slice) in
        [(mapped, &ground, false), (sliced, &slice.points(generator, terrain_box), true)]
    {
        for batch in summaries.chunks(NODES_PER_BATCH) {
            if !task.is_wanted() {
                return None;
            }
            let names: Vec<&str> = batch.iter().map(|summary| summary.name.as_str()).collect();
            let values = generator.sample(&names, points).ok()?;
            let mut first_column = 0;
            for &summary in batch {
                let columns = first_column..first_column + summary.components;
                first_column = columns.end;
                let own_values = || values.chunks(values.len() / points.len()).map(|row| &row[columns.clone()]);
                let range = range_of(own_values().flatten().copied());
                let scale = Scale::choose(summary.components, range, is_slice);
                let uv = write_tile(&mut atlas, side, thumbnails.len(), own_values().map(|value| scale.color(value)));
                thumbnails
                    .insert(summary.name.clone(), Thumbnail { summary: summary.clone(), is_slice, range, scale, uv });
            }
        }
    }
    let atlas = task.context.load_texture("thumbnails", atlas, egui::TextureOptions::LINEAR);
    Some(Survey { terrain_box, atlas, thumbnails, nanoseconds, map, ground })
}

/// The names of the `density` node and of all that it reads. It gives nothing for a graph that is too large for cards.
fn nodes_of_density(source: &Source) -> Option<HashSet<String>> {
    let outline = Outline::read(source.clone()).ok()?;
    let mut names = HashSet::new();
    if let Some(density) = outline.index_of(&CardId::Node("density".into())) {
        for (card, is_read) in outline.cards.iter().zip(outline.upstream_of(density)) {
            if is_read {
                names.insert(card.id.title().into());
            }
        }
    }
    Some(names)
}

/// Fills one of the atlas's squares, and gives its texture coordinates.
fn write_tile(atlas: &mut ColorImage, side: usize, tile: usize, colors: impl Iterator<Item = Color32>) -> Rect {
    let width = atlas.width();
    let left = tile % (width / side) * side;
    let top = tile / (width / side) * side;
    let pixels = atlas.pixels_mut();
    for (index, color) in colors.enumerate() {
        pixels[(top + index / side) * width + left + index % side] = color;
    }
    // Half a pixel is left out all round, so that the filter does not reach a neighbour.
    Rect::from_min_size(pos2(left as f32, top as f32), egui::Vec2::splat(side as f32)).shrink(0.5) / width as f32
}
