//! Bakes any number of strokes into a fixed size for each sample. The twin is `shaders/chunks/edits.wgsl`.
//!
//! With d as a stroke's signed distance, adding gives `min(density, d)` and removing gives `max(density, -d)`. Any
//! sequence of these equals one `clamp(density, min, max)`, whose limits do not depend on the graph's density. So a
//! sample stores only those two limits and an optional material, however many strokes touch it. To *bake* a stroke is
//! to apply it to both limits.
//!
//! A *page* holds those values for a *block* of 4x4x4 samples. Within a block x varies fastest, then z, then y. So each
//! horizontal *slice* of 16 samples is one SIMD packet, and a sample's number is also its *bit* in a u64 mask.
//!
//! The arithmetic is always exact mode's. So a chunk that was baked here meets one that a GPU replayed, to the bit.

use super::local_stroke::LocalStroke;
use crate::constants::{BLOCK_SIDE, EFFECT_ADD, EFFECT_FLATTEN, EFFECT_PAINT_BIT, EFFECT_REMOVE, EFFECT_SET};
use crate::simd::floats::square_root;
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// The material of a sample that no stroke has painted.
const UNPAINTED: f32 = -1.0;

/// A value for each sample of a block, slice by slice.
type BlockValues = [Packet; BLOCK_SIDE];

/// The limits to which the densities of a block's samples are clamped, in metres.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Clamp {
    min: BlockValues,
    max: BlockValues,
}

impl Clamp {
    const UNLIMITED: Self = Self { min: splat_block(f32::MIN), max: splat_block(f32::MAX) };

    #[inline(always)]
    fn apply(&self, first_bit: usize, densities: &mut [f32]) {
        let mins = &as_floats(&self.min)[first_bit..][..densities.len()];
        let maxes = &as_floats(&self.max)[first_bit..][..densities.len()];
        // No value is NaN, and plain comparisons vectorise.
        for ((density, &min), &max) in densities.iter_mut().zip(mins).zip(maxes) {
            *density = if *density < min { min } else { *density };
            *density = if *density > max { max } else { *density };
        }
    }
}

/// The baked strokes of one block.
///
/// A page is uploaded as it is, so its memory layout is fixed. The shader reads the first five arrays of 64 floats.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Page {
    /// The clamp at the chunk's own level.
    own: Clamp,
    /// The clamp as a coarser neighbour sees it, for which strokes reach twice as far.
    coarser: Clamp,
    /// The painted materials, or [`UNPAINTED`].
    materials: BlockValues,
    /// A bit for each sample that may stay in the ground, because `own.min` is negative.
    may_be_ground: u64,
    /// A bit for each sample that must be in the ground, because `own.max` is negative.
    must_be_ground: u64,
    /// Fills the page to a whole number of packets.
    padding: [u64; 6],
}

impl Page {
    pub(super) const UNEDITED: Self = Self {
        own: Clamp::UNLIMITED,
        coarser: Clamp::UNLIMITED,
        materials: splat_block(UNPAINTED),
        may_be_ground: u64::MAX,
        must_be_ground: 0,
        padding: [0; 6],
    };

    /// Takes a bit for each sample that the graph puts in the ground, and returns those bits after the strokes.
    #[inline]
    pub fn signs(&self, ground: u64) -> u64 {
        (ground & self.may_be_ground) | self.must_be_ground
    }

    /// Applies the strokes to the densities of consecutive samples, of which the first is `first_bit`.
    #[inline(always)]
    pub fn clamp(&self, first_bit: usize, densities: &mut [f32]) {
        self.own.apply(first_bit, densities);
    }

    /// Like [`Page::clamp`], but gives the densities that a coarser neighbour sees.
    #[inline]
    pub fn clamp_for_coarser(&self, first_bit: usize, densities: &mut [f32]) {
        self.coarser.apply(first_bit, densities);
    }

    /// Applies the strokes to the materials of consecutive samples, of which the first is `first_bit`.
    #[inline]
    pub fn paint(&self, first_bit: usize, materials: &mut [f32]) {
        for (material, &painted) in materials.iter_mut().zip(&as_floats(&self.materials)[first_bit..]) {
            *material = if painted < 0.0 { *material } else { painted };
        }
    }

    /// Whether a stroke has given a material to any sample.
    pub fn is_painted(&self) -> bool {
        bytemuck::bytes_of(&self.materials) != bytemuck::bytes_of(&Self::UNEDITED.materials)
    }

    /// The material that a stroke has given to one sample, if any has.
    #[inline]
    pub fn material(&self, bit: usize) -> Option<u8> {
        let painted = as_floats(&self.materials)[bit];
        (painted >= 0.0).then_some(painted as u8)
    }

    /// Gives one sample a density at every level, whatever it had.
    pub(super) fn set_density(&mut self, bit: usize, density: f32) {
        for limit in [&mut self.own.min, &mut self.own.max, &mut self.coarser.min, &mut self.coarser.max] {
            limit[bit / PACKET_LANES].0[bit % PACKET_LANES] = density;
        }
        for mask in [&mut self.may_be_ground, &mut self.must_be_ground] {
            *mask = (*mask & !(1 << bit)) | (u64::from(density < 0.0) << bit);
        }
    }

    pub(super) fn set_material(&mut self, bit: usize, material: u8) {
        self.materials[bit / PACKET_LANES].0[bit % PACKET_LANES] = material.into();
    }

    /// Appends the page's stored form: a byte with a bit for each array that follows, those arrays, and the two masks.
    ///
    /// An array is left out if it is unedited or, for a coarser neighbour's clamp, if it equals the chunk's own.
    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        let Self { own, coarser, materials, .. } = self;
        let arrays = [&own.min, &own.max, &coarser.min, &coarser.max, materials];
        let unedited = &Self::UNEDITED;
        let defaults = [&unedited.own.min, &unedited.own.max, &own.min, &own.max, &unedited.materials];
        let flags_at = bytes.len();
        bytes.push(0);
        for (index, (array, default)) in arrays.into_iter().zip(defaults).enumerate() {
            if bytemuck::bytes_of(array) != bytemuck::bytes_of(default) {
                bytes[flags_at] |= 1 << index;
                bytes.extend(as_floats(array).iter().flat_map(|value| value.to_le_bytes()));
            }
        }
        bytes.extend(self.may_be_ground.to_le_bytes());
        bytes.extend(self.must_be_ground.to_le_bytes());
    }

    /// Takes what [`Page::write`] wrote from the start of some bytes. It gives `None` if they end too soon.
    pub(super) fn read(bytes: &mut &[u8]) -> Option<Self> {
        let flags = *bytes.split_off_first()?;
        let mut read_array = |index: usize, mut array: BlockValues| {
            if flags & (1 << index) != 0 {
                let (words, _) = bytes.split_off(..size_of::<BlockValues>())?.as_chunks();
                for (value, &word) in bytemuck::cast_slice_mut(&mut array).iter_mut().zip(words) {
                    *value = f32::from_le_bytes(word);
                }
            }
            Some(array)
        };
        let own = Clamp { min: read_array(0, Clamp::UNLIMITED.min)?, max: read_array(1, Clamp::UNLIMITED.max)? };
        let coarser = Clamp { min: read_array(2, own.min)?, max: read_array(3, own.max)? };
        let materials = read_array(4, Self::UNEDITED.materials)?;
        let mut read_mask = || Some(u64::from_le_bytes(bytes.split_off(..size_of::<u64>())?.try_into().ok()?));
        Some(Self {
            own,
            coarser,
            materials,
            may_be_ground: read_mask()?,
            must_be_ground: read_mask()?,
            ..Self::UNEDITED
        })
    }

    /// Bakes one more stroke into the page of the block at `block`.
    pub(super) fn bake(&mut self, stroke: &LocalStroke, block: [usize; 3]) {
        let instruction_set = fearless_simd::Level::new();
        fearless_simd::dispatch!(instruction_set, simd => self.bake_kernel(Arithmetic::<_, true>(simd), stroke, block));
    }

    #[inline(always)]
    fn bake_kernel<L: Lanes>(&mut self, l: L, stroke: &LocalStroke, block: [usize; 3]) {
        let offset = |axis: usize, within_block: usize| stroke.offset(axis, BLOCK_SIDE * block[axis] + within_block);
        let x = l.load(&Packet(std::array::from_fn(|lane| offset(0, lane % BLOCK_SIDE))));
        let z = l.load(&Packet(std::array::from_fn(|lane| offset(2, lane / BLOCK_SIDE))));
        let [own_reach, coarser_reach] = stroke.reaches;

        self.may_be_ground = 0;
        self.must_be_ground = 0;
        for slice in 0..BLOCK_SIDE {
            let y = l.splat(offset(1, slice));
            let distance = distance_to(l, stroke, [x, y, z]);
            let metres = l.sanitize(distance * stroke.voxel);
            let depth = l.splat(0.0) - metres;
            let height = l.sanitize(dot::<L>(stroke.flat_normal, [x, y, z]) * stroke.voxel);
            let is_inside = distance.simd_lt(0.0);

            // Treat each limit as the stroke would treat a density.
            for (clamp, reach) in [(&mut self.own, own_reach), (&mut self.coarser, coarser_reach)] {
                let is_near = distance.simd_lt(reach);
                for limit in [&mut clamp.min[slice], &mut clamp.max[slice]] {
                    let old = l.load(limit);
                    let new = match stroke.effect & !EFFECT_PAINT_BIT {
                        EFFECT_ADD => is_near.select(old.min(metres), old),
                        EFFECT_REMOVE => is_near.select(old.max(depth), old),
                        EFFECT_FLATTEN => is_near.select(old.min(metres.max(height)).max(depth.min(height)), old),
                        EFFECT_SET => is_inside.select(l.splat(stroke.density), old),
                        _ => old,
                    };
                    *limit = l.packet(new);
                }
            }

            let first_bit = slice * PACKET_LANES;
            self.may_be_ground |= l.load(&self.own.min[slice]).simd_lt(0.0).to_bitmask() << first_bit;
            self.must_be_ground |= l.load(&self.own.max[slice]).simd_lt(0.0).to_bitmask() << first_bit;

            if stroke.effect & EFFECT_PAINT_BIT != 0 {
                let old = l.load(&self.materials[slice]);
                self.materials[slice] = l.packet(is_inside.select(l.splat(stroke.material), old));
            }
        }
    }
}

/// The signed distance from a stroke's shape, at offsets from its centre. It is `Stroke::distance` for a whole packet.
#[inline(always)]
fn distance_to<L: Lanes>(l: L, stroke: &LocalStroke, [x, y, z]: [Floats<L>; 3]) -> Floats<L> {
    // The rounded box.
    let mut along_axes = [x, y, z];
    if stroke.is_rotated != 0 {
        for (along, [axis_x, axis_y, axis_z, _]) in along_axes.iter_mut().zip(stroke.axes) {
            *along = dot::<L>([axis_x, axis_y, axis_z], [x, y, z]);
        }
    }
    let beyond_x = along_axes[0].abs() - stroke.half_size[0];
    let beyond_y = along_axes[1].abs() - stroke.half_size[1];
    let beyond_z = along_axes[2].abs() - stroke.half_size[2];
    let outside_x = beyond_x.max(0.0);
    let outside_y = beyond_y.max(0.0);
    let outside_z = beyond_z.max(0.0);
    let outside = square_root(l, outside_x * outside_x + (outside_y * outside_y + outside_z * outside_z));
    let inside = beyond_x.max(beyond_y).max(beyond_z).min(0.0);
    let to_uncut = outside + inside - stroke.radius;

    // The cut, by a quadratic smooth maximum.
    let [normal_x, normal_y, normal_z] = stroke.normal;
    let to_plane = x * normal_x + (y * normal_y + (z * normal_z + stroke.clearance));
    let overlap = (l.splat(stroke.smoothness) - (to_uncut - to_plane).abs()).max(0.0);
    to_uncut.max(to_plane) + overlap * overlap * stroke.softness
}

/// How far some offsets reach along a direction.
#[inline(always)]
fn dot<L: Lanes>(direction: [f32; 3], [x, y, z]: [Floats<L>; 3]) -> Floats<L> {
    x * direction[0] + (y * direction[1] + z * direction[2])
}

const fn splat_block(value: f32) -> BlockValues {
    [Packet([value; PACKET_LANES]); BLOCK_SIDE]
}

fn as_floats(values: &BlockValues) -> &[f32; BLOCK_SIDE * PACKET_LANES] {
    bytemuck::cast_ref(values)
}
