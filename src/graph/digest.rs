//! Hashes everything that decides a graph's world.
//!
//! Players compare such hashes, and sidecars store them. So what goes in must stay the same in every release.

use super::Graph;
use super::assets::Asset;
use crate::assets::{Image, Line, Lines, Shared};
use crate::program::{Function, Op};

/// What stands for an asset of lines.
#[derive(Clone, Copy)]
pub enum LinesForm {
    /// Each line's width and points.
    Points,
    /// The rows of its search trees, as in the sidecars of release 0.1. They do not show where one line ends.
    Trees,
}

impl Graph {
    /// Feeds a hasher some form of the graph's text, and its seed, its params and its decoded assets.
    pub(crate) fn digest(&self, text: &str, lines_form: LinesForm, hasher: &mut blake3::Hasher) {
        let mut parts = Parts(hasher);
        parts.add(text.as_bytes());
        parts.add(&self.inputs.seed.to_le_bytes());
        parts.add(&self.inputs.params);
        if let Some(geo) = self.geo().filter(|_| self.definition.is_geo_implied) {
            parts.add(&geo.origin);
            parts.add(geo.epsg.as_slice());
        }
        for asset in self.definition.assets.iter().flatten() {
            match (asset, lines_form) {
                // The points of a curve, a path or a ramp are all in the text.
                (Asset::Curve(_) | Asset::Path(_) | Asset::Ramp(_), _) => {}
                (Asset::Image(asset), _) => {
                    parts.add_image(&asset.image);
                    // Another graph that shares the asset may be the one that has had its colours decoded.
                    let colors = asset.decoded_colors();
                    if colors.iter().any(|channel| self.samples(channel)) {
                        colors.iter().for_each(|channel| parts.add_image(channel));
                    }
                }
                (Asset::Polygons(polygons), _) => parts.add_lines(&polygons.rings),
                (Asset::Lines(asset), LinesForm::Points) => parts.add_lines(&asset.lines),
                (Asset::Lines(asset), LinesForm::Trees) => parts.add_trees(asset),
            }
        }
    }

    /// Whether some node grades roads, which is the only way to tell two lines from one that joins them.
    pub(crate) fn grades_roads(&self) -> bool {
        self.program().steps.iter().any(|step| matches!(step.op, Op::Intrinsic(Function::RoadBlend(..))))
    }

    fn samples(&self, image: &Shared<Image>) -> bool {
        let mut steps = self.program().steps.iter();
        steps.any(|step| matches!(&step.op, Op::Intrinsic(Function::Texture(sampler)) if sampler.image == *image))
    }
}

/// Hashes each part after its length, so that no two lists of parts give the same stream of bytes.
struct Parts<'a>(&'a mut blake3::Hasher);

impl Parts<'_> {
    fn add<T: bytemuck::NoUninit>(&mut self, values: &[T]) {
        self.0.update(&(size_of_val(values) as u64).to_le_bytes());
        self.0.update(bytemuck::cast_slice(values));
    }

    fn add_image(&mut self, image: &Image) {
        self.add(&image.size.map(|side| side as u64));
        self.add(&[image.placement.origin, image.placement.pixel_size]);
        self.add(&image.pixels.values);
        if let Some(warp) = &image.placement.warp {
            self.add(&warp.pixels_per_metre.to_cols_array());
            for correction in warp.corrections.iter().flatten() {
                self.add(&correction.pixels.values);
            }
        }
    }

    fn add_lines(&mut self, lines: &[Line]) {
        self.add(&[lines.len() as u64]);
        for line in lines {
            self.add(&[line.width]);
            self.add(&line.points);
        }
    }

    fn add_trees(&mut self, lines: &Lines) {
        for (half_width, segments) in &lines.by_half_width {
            self.add(&[*half_width]);
            self.add(&segments.rows.values);
        }
    }
}
