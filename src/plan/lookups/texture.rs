//! Samples an image at a point, and bounds it over a box with a min-max mip pyramid. The image is an asset, or an output
//! of a map node.
//!
//! A position has a column, a row and optionally a layer, in pixels. Pixel centres lie at whole numbers. A *tap* is one
//! of the pixels that a filter reads on one axis.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.

use super::table::Row;
use crate::assets::Pyramid;
use crate::plan::double_float::DoubleFloat;
use crate::plan::interval::{Interval, all_points};
use crate::plan::kernel::Kernel;
use crate::plan::number::{Number, SINGLE_FLOAT_ERROR, SingleFloat};
use crate::plan::tables::{ImagePart, MapTable, TableId};
use crate::program::{Filter, MapSampler, Sampler};

/// The most that the magnitudes of Catmull-Rom's weights add up to, on one axis.
const MAX_CUBIC_GAIN: f64 = 1.25;
/// Differences between larger pixels than this may saturate, and then a filter can give anything.
const MAX_FILTERABLE_MAGNITUDE: f64 = 1e36;

pub fn texture<'a>(sampler: &Sampler, position: &[Interval<DoubleFloat<'a>>]) -> Interval<SingleFloat<'a>> {
    let image = &sampler.image;
    let size = image.size.map(|pixels| position[0].min.high.number(pixels as f64));
    let table = |part: ImagePart| TableId::from(part.of(image));
    Texture { table: &table, size: &size, filter: sampler.filter, repeats: sampler.repeats }.read(position)
}

/// Reads a map node's output, whose numbers of columns and rows are only known at run time.
pub fn map<'a>(
    sampler: MapSampler,
    position: &[Interval<DoubleFloat<'a>>],
    size: [SingleFloat<'a>; 2],
) -> Interval<SingleFloat<'a>> {
    let clamped = [0, 1].map(|axis| {
        let last = DoubleFloat::from_single(size[axis] - 1.0);
        position[axis].map(|end| end.max(last.number(0.0)).min(last))
    });
    let table = |part| TableId::Map(MapTable { output: sampler.output, part });
    Texture { table: &table, size: &size, filter: sampler.filter, repeats: false }.read(&clamped)
}

/// An image, and how it is read.
struct Texture<'a, 't> {
    /// Gives one of its tables. Asking for an asset's pyramid builds that.
    table: &'t dyn Fn(ImagePart) -> TableId,
    /// The number of pixels on each axis.
    size: &'t [SingleFloat<'a>],
    filter: Filter,
    repeats: bool,
}

impl<'a> Texture<'a, '_> {
    fn read(&self, position: &[Interval<DoubleFloat<'a>>]) -> Interval<SingleFloat<'a>> {
        if !all_points(position) {
            return bounds(self, position);
        }
        let mut coordinates = Vec::new();
        for (axis, coordinate) in position.iter().enumerate() {
            coordinates.push(PixelCoordinate::new(self, axis, coordinate.min));
        }
        let first_row = coordinates[0].index.number(0.0);
        Interval::point(filter(self, &coordinates, first_row))
    }
}

/// One axis of a position, as a pixel and a fraction.
#[derive(Clone, Copy)]
struct PixelCoordinate<'a> {
    /// The pixel at or before the position, or the nearest one for that filter. It is at most 2 outside the image.
    index: SingleFloat<'a>,
    /// How far the position lies towards the next pixel, from 0 to 1.
    fraction: SingleFloat<'a>,
}

impl<'a> PixelCoordinate<'a> {
    fn new(texture: &Texture<'a, '_>, axis: usize, mut coordinate: DoubleFloat<'a>) -> Self {
        let size = DoubleFloat::from_single(texture.size[axis]);
        if texture.filter == Filter::Nearest {
            coordinate = coordinate + coordinate.number(0.5);
        }
        let whole = coordinate.floor();
        let repetition = if texture.repeats { (whole / size).floor() } else { whole.number(0.0) };
        let wrapped = whole - repetition * size;
        // From two pixels outside the image, every tap is clamped to the edge anyway.
        let index = wrapped.to_single().clamp(-2.0, texture.size[axis] + 1.0);
        let fraction = (coordinate - whole).to_single().clamp(0.0, 1.0);
        Self { index, fraction }
    }
}

/// Filters along the last axis of `coordinates`, and for each tap recursively along the axes before it.
///
/// `outer_index` is the flat index of the taps that later axes have chosen. On axis 0, it is a row of the table.
fn filter<'a>(
    texture: &Texture<'a, '_>,
    coordinates: &[PixelCoordinate<'a>],
    outer_index: SingleFloat<'a>,
) -> SingleFloat<'a> {
    let axis = coordinates.len() - 1;
    let size = texture.size[axis];
    let tap = |offset: f64| {
        let index = address(texture, coordinates[axis].index + offset, size);
        if axis == 0 {
            Row::new((texture.table)(ImagePart::Pixels), outer_index).fetch(index)
        } else {
            filter(texture, &coordinates[..axis], outer_index * size + index)
        }
    };
    let t = coordinates[axis].fraction;
    let blend = |weight: SingleFloat<'a>| {
        let [a, b] = [0.0, 1.0].map(tap);
        a + (b - a) * weight
    };
    match texture.filter {
        Filter::Nearest => tap(0.0),
        Filter::Linear => blend(t),
        Filter::Eased => blend((t * t * (3.0 - 2.0 * t)).min(1.0)),
        Filter::Cubic => {
            // Catmull-Rom through a, b, c and d, with the other three taken relative to b.
            let b = tap(0.0);
            let [a, c, d] = [-1.0, 1.0, 2.0].map(|offset| tap(offset) - b);
            b + t * 0.5 * (c - a + t * (2.0 * a + 4.0 * c - d + t * (d - a - 3.0 * c)))
        }
    }
}

/// Brings a tap that lies just outside an axis of `size` pixels inside it, by wrapping or by clamping.
fn address<'a>(texture: &Texture<'a, '_>, mut index: SingleFloat<'a>, size: SingleFloat<'a>) -> SingleFloat<'a> {
    if texture.repeats {
        let is_before = index.less(0.0);
        let is_after = index.greater(size - 1.0);
        index = index + (is_before - is_after) * size;
    }
    index.clamp(0.0, size - 1.0)
}

/// Bounds the filtered image over a box.
fn bounds<'a>(texture: &Texture<'a, '_>, position: &[Interval<DoubleFloat<'a>>]) -> Interval<SingleFloat<'a>> {
    let zero = position[0].constant(0.0).to_single();
    let mut taps = [Interval::point(zero); 3];
    for (axis, &coordinate) in position.iter().enumerate() {
        taps[axis] = tap_range(texture, axis, coordinate);
    }
    let pixels = pixel_bounds(texture, taps, position.len());
    if texture.filter == Filter::Nearest {
        // It does no arithmetic on the pixels.
        return pixels;
    }

    // A cubic filter has negative weights, so it can overshoot the pixels that it reads.
    let gain_per_axis = match texture.filter {
        Filter::Nearest | Filter::Linear | Filter::Eased => 1.0,
        Filter::Cubic => MAX_CUBIC_GAIN,
    };
    let gain: f64 = std::iter::repeat_n(gain_per_axis, position.len()).product();
    let overshoot = pixels.to_ball().radius * (gain - 1.0);
    let saturation = pixels.magnitude().greater(MAX_FILTERABLE_MAGNITUDE) * f64::MAX;
    let rounding = pixels.magnitude() * (4.0 * SINGLE_FLOAT_ERROR);
    // A margin is at most the largest f32, so it takes two to get from one extreme to the other.
    pixels.widened(overshoot + rounding).widened(saturation).widened(saturation)
}

/// The first and last pixel that the filter can read on one axis. A range that wraps becomes the whole axis.
fn tap_range<'a>(
    texture: &Texture<'a, '_>,
    axis: usize,
    coordinate: Interval<DoubleFloat<'a>>,
) -> Interval<SingleFloat<'a>> {
    let last_pixel = texture.size[axis] - 1.0;
    let outer_taps = match texture.filter {
        Filter::Nearest | Filter::Linear | Filter::Eased => 0.0,
        Filter::Cubic => 1.0,
    };
    let [start, end] = coordinate.ends().map(|end| PixelCoordinate::new(texture, axis, end).index);
    let taps = Interval { min: start - outer_taps, max: end + (1.0 + outer_taps) };
    if !texture.repeats {
        return taps.map(|tap| tap.clamp(0.0, last_pixel));
    }

    // A long range may go all the way round, and still have its ends in order.
    let is_long = (coordinate.max - coordinate.min).to_single().greater(last_pixel * 0.5 - 1.0);
    let may_wrap = is_long.max(end.less(start)).max(taps.min.less(0.0)).max(taps.max.greater(last_pixel));
    Interval { min: may_wrap.select(0.0, taps.min), max: may_wrap.select(last_pixel, taps.max) }
}

/// Bounds the pixels in a range of columns, rows and layers. With 2 `dimensions`, the only layer is 0.
fn pixel_bounds<'a>(
    texture: &Texture<'a, '_>,
    ranges: [Interval<SingleFloat<'a>>; 3],
    dimensions: usize,
) -> Interval<SingleFloat<'a>> {
    // Choose a level at which each range touches at most two of the pyramid's blocks. No range is longer than the
    // image, so there is such a level.
    let mut longest = ranges[0].constant(2.0);
    for range in ranges {
        longest = longest.max(range.max - range.min);
    }
    let ceil_log2 = SingleFloat::intrinsic(Kernel::Exponent, &[longest - 1.0]) + 1.0;
    let first_level = f64::from(Pyramid::FIRST_LEVEL);
    let level = (ceil_log2 - first_level).max(0.0);

    // Find those blocks, and where the level lies in their table.
    let blocks_per_pixel = SingleFloat::intrinsic(Kernel::PowerOfTwo, &[-(level + first_level)]);
    let [columns, rows, layers] = ranges.map(|range| range.map(|pixel| (pixel * blocks_per_pixel).floor()).ends());
    let level_layout = Row::new((texture.table)(ImagePart::PyramidLevels), level);
    let first_row = level_layout.column(0);
    let rows_per_layer = level_layout.column(1);

    // A block takes two columns of the table. `side` is 0 for its min, and 1 for its max.
    let read_block = |corner: usize, side: f64| {
        let row = first_row + layers[corner >> 2] * rows_per_layer + rows[corner >> 1 & 1];
        Row::new((texture.table)(ImagePart::PyramidBlocks), row).fetch(columns[corner & 1] * 2.0 + side)
    };
    let corner_count = 1 << dimensions;
    let mins = Interval::hull((0..corner_count).map(|corner| read_block(corner, 0.0)));
    let maxes = Interval::hull((0..corner_count).map(|corner| read_block(corner, 1.0)));
    Interval { min: mins.min, max: maxes.max }
}
