//! Evaluates a graph's `[surface]` at a finished chunk's vertices. `shaders/chunks/surface.wgsl` is the twin.
//!
//! The plan gives whole bytes, so all that is left is to find each vertex's position, and to pack the results.

use super::inputs::{DoubleFloat, End, HIGH, LOW, coordinate_slot};
use super::interpreter::Interpreter;
use crate::constants::{COLOR_ROOT, FIRST_LAYER_ROOT, MATERIAL_ROOT, WATER_DEPTH_ROOT};
use crate::mesh::{Chunk, SurfaceRules, SurfaceValues, Vertex};
use crate::plan::Stage;
use crate::simd::floats::{product_low, two_sum_error};
use crate::simd::*;

/// Where a chunk's vertices lie in the world.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ChunkPlacement {
    /// The chunk's origin on each axis, in its voxels.
    pub origin: [DoubleFloat; 3],
    /// The metres in one of its voxels.
    pub voxel: DoubleFloat,
}

impl ChunkPlacement {
    pub fn new(origin_in_voxels: glam::DVec3, voxel: f64) -> Self {
        Self { origin: origin_in_voxels.to_array().map(to_double_float), voxel: to_double_float(voxel) }
    }
}

/// Gives a chunk its surface values and its final materials. `values` is for scattered points, with the vertex roots.
pub fn evaluate_surface(values: &mut Interpreter, rules: &SurfaceRules, chunk: &mut Chunk) {
    let placement = ChunkPlacement::new(chunk.origin_in_voxels(), chunk.voxel);
    let mut surface = Vec::with_capacity(chunk.mesh.vertices.len());
    for vertices in chunk.mesh.vertices.chunks_mut(Interpreter::BATCH_LANES) {
        with_lanes!(values.target(), l => set_positions(l, values, placement, vertices));
        values.eval_scattered(vertices.len());
        with_lanes!(values.target(), l => pack_results(l, values, rules, vertices, &mut surface));
    }
    chunk.mesh.surface = surface;
}

#[inline(always)]
fn set_positions<L: Lanes>(l: L, values: &mut Interpreter, placement: ChunkPlacement, vertices: &[Vertex]) {
    for (packet, vertices) in vertices.chunks(PACKET_LANES).enumerate() {
        // The first vertex fills any spare lanes, so that they hold no gate open.
        let mut in_chunk = [Packet::default(); 3];
        for lane in 0..PACKET_LANES {
            let vertex = vertices.get(lane).unwrap_or(&vertices[0]);
            for (coordinates, coordinate) in in_chunk.iter_mut().zip(vertex.position) {
                coordinates.0[lane] = coordinate;
            }
        }
        for (axis, stage) in Stage::AXES.into_iter().enumerate() {
            let [high, low] = in_metres(l, l.load(&in_chunk[axis]), placement.origin[axis], placement.voxel);
            *values.input(stage, coordinate_slot(End::POINT, HIGH), packet) = l.packet(high);
            *values.input(stage, coordinate_slot(End::POINT, LOW), packet) = l.packet(low);
        }
    }
}

/// A vertex's coordinate in the world, as a double-float.
///
/// The sum in voxels is exact, and is split in the one way that rounding gives. So every chunk that has the vertex gets
/// the same bits, whatever its origin and its level.
#[inline(always)]
fn in_metres<L: Lanes>(l: L, in_chunk: Floats<L>, origin: DoubleFloat, voxel: DoubleFloat) -> [Floats<L>; 2] {
    let origin_high = l.splat(origin[HIGH]);
    let rest = l.splat(origin[LOW]) + in_chunk;
    let high = origin_high + rest;
    let low = two_sum_error(l, origin_high, rest);
    let voxel_high = l.splat(voxel[HIGH]);
    [l.sanitize(high * voxel_high), product_low(l, [high, low, voxel_high, l.splat(voxel[LOW])])]
}

#[inline(always)]
fn pack_results<L: Lanes>(
    l: L,
    values: &Interpreter,
    rules: &SurfaceRules,
    vertices: &mut [Vertex],
    surface: &mut Vec<SurfaceValues>,
) {
    let has_color = values.output_lane(COLOR_ROOT, 0) >= 0.0;
    let has_material = values.output_lane(MATERIAL_ROOT, 0) >= 0.0;
    for (packet, vertices) in vertices.chunks_mut(PACKET_LANES).enumerate() {
        let colors = pack_bytes(l, values, packet, COLOR_ROOT, 3);
        let materials = pack_bytes(l, values, packet, MATERIAL_ROOT, 1);
        let first_layers = pack_bytes(l, values, packet, FIRST_LAYER_ROOT, 4);
        let last_layers = pack_bytes(l, values, packet, FIRST_LAYER_ROOT + 4, 4);
        let Packet(water_depths) = values.output(WATER_DEPTH_ROOT, packet);

        let mut packed = [SurfaceValues::default(); PACKET_LANES];
        for (lane, (vertex, packed)) in vertices.iter_mut().zip(&mut packed).enumerate() {
            let [red, green, blue, _] = colors[lane].to_le_bytes();
            let surface_material = has_material.then_some(materials[lane] as u8);
            let (material, color) =
                rules.resolve(vertex.material, surface_material, has_color.then_some([red, green, blue]));
            let layers = (u64::from(last_layers[lane]) << 32 | u64::from(first_layers[lane])).to_le_bytes();
            vertex.material = material;
            *packed = SurfaceValues { color, layers, water_depth: water_depths[lane] };
        }
        surface.extend_from_slice(&packed[..vertices.len()]);
    }
}

/// For each lane of a packet, a word with some consecutive outputs as its bytes, from the lowest up.
#[inline(always)]
fn pack_bytes<L: Lanes>(l: L, values: &Interpreter, packet: usize, first: usize, count: usize) -> [u32; PACKET_LANES] {
    let mut words = l.splat_word(0);
    for byte in 0..count {
        words |= l.to_int(l.load(values.output(first + byte, packet))) << (8 * byte as u32);
    }
    words.into()
}
