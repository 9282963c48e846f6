//! A scene's meshes and objects, as C sees them. A mesh's arrays are the library's own, and are not copied.

use crate::generator::LandformVector;
use crate::pointers::to_c_string;
use landform::{Chunk, Object, ObjectPatch, SurfaceValues, Vertex};
use std::ffi::{CString, c_char, c_void};
use std::mem::offset_of;

/// One vertex of a mesh.
#[repr(C)]
pub struct LandformVertex {
    /// In the mesh's voxels, from its origin.
    pub position: [f32; 3],
    /// It has unit length, and points out of the ground.
    pub normal: [f32; 3],
    /// From 0 to 255.
    pub material: u32,
}

/// The colour, the layers and the water at one vertex.
#[repr(C)]
pub struct LandformSurfaceValues {
    /// Red, green and blue in sRGB, and 255.
    pub color: [u8; 4],
    /// The weights of the graph's layers, which add up to 255, and then zeros.
    pub layers: [u8; 8],
    /// The metres of water above the vertex. It is 0 or less on dry land.
    pub water_depth: f32,
}

// C reads the library's arrays through the two types above.
const _: () = {
    assert!(size_of::<Vertex>() == size_of::<LandformVertex>());
    assert!(offset_of!(Vertex, normal) == offset_of!(LandformVertex, normal));
    assert!(offset_of!(Vertex, material) == offset_of!(LandformVertex, material));
    assert!(size_of::<SurfaceValues>() == size_of::<LandformSurfaceValues>());
    assert!(offset_of!(SurfaceValues, layers) == offset_of!(LandformSurfaceValues, layers));
    assert!(offset_of!(SurfaceValues, water_depth) == offset_of!(LandformSurfaceValues, water_depth));
};

/// The mesh of one chunk. To draw it, scale it by `voxel` and move it to `origin`.
#[repr(C)]
pub struct LandformMesh {
    pub origin: LandformVector,
    pub voxel: f64,
    pub vertices: *const LandformVertex,
    /// One for each vertex. It is null if the graph has neither a `[surface]` nor coloured materials.
    pub surface: *const LandformSurfaceValues,
    pub vertex_count: usize,
    /// Three for each triangle, counter-clockwise as seen from the air.
    pub indices: *const c_void,
    pub index_count: usize,
    /// The bytes in one index: 2 or 4.
    pub index_size: usize,
}

/// One scattered object. To draw it, scale its model, then rotate it, and then move it to its position.
#[repr(C)]
pub struct LandformObject {
    /// A graph, a seed and params give the same one on every machine.
    pub id: u64,
    pub position: LandformVector,
    /// That of the ground.
    pub normal: [f32; 3],
    /// A quaternion, as x, y, z and w.
    pub rotation: [f32; 4],
    pub scale: f32,
}

/// The objects of one scatter layer on one piece of ground. It suits one instanced draw.
#[repr(C)]
pub struct LandformPatch {
    pub layer: *const c_char,
    /// A point among the objects. Their offsets from it are small enough for floats.
    pub origin: LandformVector,
    pub objects: *const LandformObject,
    pub count: usize,
}

/// What a `LandformPatch` points into.
pub struct StoredPatch {
    layer: CString,
    origin: LandformVector,
    objects: Vec<LandformObject>,
}

impl From<&Chunk> for LandformMesh {
    fn from(Chunk { origin, voxel, mesh, .. }: &Chunk) -> Self {
        Self {
            origin: (*origin).into(),
            voxel: *voxel,
            vertices: mesh.vertices.as_ptr().cast(),
            surface: if mesh.surface.is_empty() { std::ptr::null() } else { mesh.surface.as_ptr().cast() },
            vertex_count: mesh.vertices.len(),
            indices: mesh.indices.as_bytes().as_ptr().cast(),
            index_count: 3 * mesh.triangle_count(),
            index_size: mesh.indices.width(),
        }
    }
}

impl From<&Object> for LandformObject {
    fn from(&Object { id, position, normal, rotation, scale, .. }: &Object) -> Self {
        Self { id, position: position.into(), normal: normal.into(), rotation: rotation.into(), scale }
    }
}

impl From<&ObjectPatch> for StoredPatch {
    fn from(patch: &ObjectPatch) -> Self {
        let objects = patch.objects.iter().map(LandformObject::from).collect();
        Self { layer: to_c_string(&patch.layer), origin: patch.origin.into(), objects }
    }
}

impl From<&StoredPatch> for LandformPatch {
    fn from(StoredPatch { layer, origin, objects }: &StoredPatch) -> Self {
        Self { layer: layer.as_ptr(), origin: *origin, objects: objects.as_ptr(), count: objects.len() }
    }
}
