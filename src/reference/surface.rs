//! Evaluates a graph's `[surface]` at a finished chunk's vertices, one at a time.

use super::Evaluator;
use crate::constants::{COLOR_ROOT, FIRST_LAYER_ROOT, MATERIAL_ROOT, WATER_DEPTH_ROOT};
use crate::mesh::{Chunk, SurfaceRules, SurfaceValues};
use crate::program::StepId;
use std::array::from_fn;

/// Gives a chunk its surface values and its final materials. `evaluator` has been made for the vertex `roots`.
pub fn evaluate_surface(evaluator: &mut Evaluator, roots: &[StepId], rules: &SurfaceRules, chunk: &mut Chunk) {
    for index in 0..chunk.mesh.vertices.len() {
        let values = evaluator.evaluate(chunk.world_position(&chunk.mesh.vertices[index]));
        let is_present = |root: usize| values.value(roots[root]) >= 0.0;
        let byte = |root: usize| values.value(roots[root]) as u8;

        let surface_material = is_present(MATERIAL_ROOT).then(|| byte(MATERIAL_ROOT));
        let surface_color = is_present(COLOR_ROOT).then(|| from_fn(|channel| byte(COLOR_ROOT + channel)));
        let vertex = &mut chunk.mesh.vertices[index];
        let (material, color) = rules.resolve(vertex.material, surface_material, surface_color);
        vertex.material = material;

        let layers = from_fn(|layer| byte(FIRST_LAYER_ROOT + layer));
        let water_depth = values.value(roots[WATER_DEPTH_ROOT]) as f32;
        chunk.mesh.surface.push(SurfaceValues { color, layers, water_depth });
    }
}
