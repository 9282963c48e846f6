//! The host and the shaders agree on everything that passes between them: structs, packed words and bind groups.
//!
//! naga parses the shaders and lays out their structs. Where a shader reads plain words instead of a struct, it names
//! their offsets as constants, and those are compared.

use crate::constants::UNEDITED_MARK;
use crate::constants::{EFFECT_ADD, MARGIN, MAX_BATCH_CHUNKS};
use crate::cpu::ChunkPlacement;
use crate::edit::{LocalStroke, Overlay};
use crate::gpu::DeviceChunk;
use crate::gpu::bindings::{
    BatchBindings, GRAPH_GROUP, GraphBindings, JOB_GROUP, PixelBindings, ProbeBindings, SurfaceBindings,
    job_binding_kinds,
};
use crate::gpu::layout::{
    BLOCK_BYTES, Batch, CROSSINGS_BYTES, ChunkColumnRecord, ChunkRecord, Control, DESCENT_BYTES, DispatchSizes, Draw,
    EditHeader, Guard, Needs, PixelJob, RangeCopy, SurfaceJob, WORD_BYTES, shader_bytes,
};
use crate::mesh::{SurfaceValues, Vertex};
use crate::mesher::{BLOCK_SAMPLES, OwnedEdges, merge_faces};
use crate::noise::Octave;
use crate::wgsl::Library;
use bytemuck::Zeroable;
use encase::ShaderSize;
use naga::{AddressSpace, Expression, Literal, StorageAccess, TypeInner};
use std::collections::BTreeSet;
use std::mem::offset_of;
use wgpu::BufferBindingType;
use wgpu::util::DrawIndexedIndirectArgs;

/// A field of a struct, with its offset and its size in bytes.
#[derive(Debug, PartialEq)]
struct Field {
    name: String,
    offset: usize,
    size: usize,
}

#[derive(Debug, PartialEq)]
struct StructLayout {
    fields: Vec<Field>,
    size: usize,
}

/// A library of shaders, as naga has parsed it.
struct Shaders {
    module: naga::Module,
}

impl Shaders {
    fn parse(library: Library) -> Self {
        let graph = match library {
            Library::Pixels | Library::Search | Library::Density | Library::Surface => {
                include_str!("../../shaders/graph/placeholder.wgsl")
            }
            Library::Mesher | Library::Edits | Library::Copies | Library::Probes => "",
        };
        let (module, _) = super::exact_shaders::parse_and_validate(&[graph, &library.text(true)].concat());
        Self { module }
    }

    fn layout(&self, name: &str) -> StructLayout {
        let mut types = self.module.types.iter().map(|(_, declared)| declared);
        let declared = types.find(|declared| declared.name.as_deref() == Some(name));
        let Some(TypeInner::Struct { members, span }) = declared.map(|declared| &declared.inner) else {
            panic!("the shaders have no struct {name}")
        };
        let field = |member: &naga::StructMember| Field {
            name: member.name.clone().unwrap(),
            offset: member.offset as usize,
            size: self.module.types[member.ty].inner.size(self.module.to_ctx()) as usize,
        };
        StructLayout { fields: members.iter().map(field).collect(), size: *span as usize }
    }

    /// The value of a constant of type u32.
    fn constant(&self, name: &str) -> usize {
        let mut constants = self.module.constants.iter().map(|(_, declared)| declared);
        let declared = constants.find(|declared| declared.name.as_deref() == Some(name));
        match declared.map(|declared| &self.module.global_expressions[declared.init]) {
            Some(&Expression::Literal(Literal::U32(value))) => value as usize,
            other => panic!("{name} is {other:?}"),
        }
    }
}

/// The layout of a struct that the host sends or reads as plain bytes.
macro_rules! plain_layout {
    ($host:ty: $($field:ident),+) => {{
        let value = <$host>::zeroed();
        let fields = vec![$(Field {
            name: stringify!($field).into(),
            offset: offset_of!($host, $field),
            size: size_of_val(&value.$field),
        }),+];
        StructLayout { fields, size: size_of::<$host>() }
    }};
}

/// The layout that encase gives a struct. The struct is read from words that each hold their own offset, so a field's
/// value says where it came from.
macro_rules! encased_layout {
    ($host:ty: $($field:ident),+) => {{
        let size = <$host>::SHADER_SIZE.get() as u32;
        let offsets: Vec<u8> = (0..size).step_by(WORD_BYTES).flat_map(u32::to_le_bytes).collect();
        let value: $host = encase::StorageBuffer::new(offsets).create().unwrap();
        let fields = vec![$(field_from_offsets(stringify!($field), &shader_bytes(&value.$field))),+];
        StructLayout { fields, size: size as usize }
    }};
}

fn field_from_offsets(name: &str, bytes: &[u8]) -> Field {
    let first_word: u32 = bytemuck::pod_read_unaligned(&bytes[..WORD_BYTES]);
    Field { name: name.into(), offset: first_word as usize, size: bytes.len() }
}

#[test]
fn a_batch_s_description_matches() {
    let shaders = Shaders::parse(Library::Mesher);
    let batch = encased_layout!(Batch:
        value_starts, bounds_starts, row_counts, chunk_count, chunk_column_count, field_count, page_capacity,
        is_blocky, first_chunk_column, first_coordinate
    );
    assert_eq!(shaders.layout("Batch"), batch);
    assert_eq!(
        shaders.layout("ChunkRecord"),
        plain_layout!(ChunkRecord: y_row, chunk_column, owned_edges, coarser_neighbours)
    );
    assert_eq!(shaders.layout("ChunkColumnRecord"), plain_layout!(ChunkColumnRecord: x_row, z_row));

    let owned_masks = shaders.constant("BLOCK_KINDS_PER_AXIS").pow(3) * shaders.constant("EDGES_PER_CELL");
    assert_eq!(owned_masks * size_of::<u64>(), size_of::<OwnedEdges>());
    assert_eq!(shaders.layout("Block").size, BLOCK_BYTES);
    assert_eq!(shaders.layout("Crossings").size, CROSSINGS_BYTES);
    assert_eq!(shaders.constant("BLOCK_SAMPLES"), BLOCK_SAMPLES);
}

#[test]
fn a_batch_s_report_matches() {
    let shaders = Shaders::parse(Library::Mesher);
    assert_eq!(
        shaders.layout("DispatchSizes"),
        plain_layout!(DispatchSizes: per_sample_or_vertex, per_page_or_crossings, per_stored_sample)
    );
    assert_eq!(shaders.layout("Needs"), plain_layout!(Needs: pages, vertices, index_words));
    let draw =
        plain_layout!(Draw: index_count, instance_count, first_index, first_vertex, first_instance, vertex_count);
    assert_eq!(shaders.layout("Draw"), draw);
    assert_eq!(offset_of!(Draw, vertex_count), size_of::<DrawIndexedIndirectArgs>());

    // The host's `Control` stops before the two arrays. naga sizes the open-ended one as a single element.
    let mut fields = plain_layout!(Control: needs, crossings_count, first_open_page, end_open_page).fields;
    let draws_end = Control::bytes_with_draws(MAX_BATCH_CHUNKS);
    fields.push(Field { name: "draws".into(), offset: size_of::<Control>(), size: draws_end - size_of::<Control>() });
    fields.push(Field { name: "block_of_page".into(), offset: draws_end, size: WORD_BYTES });
    assert_eq!(shaders.layout("Control").fields, fields);
}

#[test]
fn a_vertex_matches_the_mesher_s_words_and_the_vertex_layout() {
    let shaders = Shaders::parse(Library::Mesher);
    let vertex = plain_layout!(Vertex: position, normal, material);
    assert_eq!(WORD_BYTES * shaders.constant("VERTEX_WORDS"), vertex.size);
    assert_eq!(DeviceChunk::VERTEX_LAYOUT.array_stride as usize, vertex.size);
    assert_eq!(DeviceChunk::VERTEX_LAYOUT.attributes.len(), vertex.fields.len());
    for (field, attribute) in vertex.fields.iter().zip(DeviceChunk::VERTEX_LAYOUT.attributes) {
        let first_word = shaders.constant(&format!("VERTEX_{}", field.name.to_uppercase()));
        assert_eq!(WORD_BYTES * first_word, field.offset, "{}", field.name);
        assert_eq!(attribute.offset as usize, field.offset, "{}", field.name);
        assert_eq!(attribute.format.size() as usize, field.size, "{}", field.name);
    }
}

#[test]
fn a_surface_job_and_its_values_match() {
    let shaders = Shaders::parse(Library::Surface);
    assert_eq!(shaders.layout("SurfaceJob"), encased_layout!(SurfaceJob: palette, min_unedited_material, chunk_count));
    assert_eq!(shaders.layout("ChunkPlacement"), plain_layout!(ChunkPlacement: origin, voxel));
    assert_eq!(shaders.layout("SurfaceValues"), plain_layout!(SurfaceValues: color, layers, water_depth));

    let offsets = DeviceChunk::SURFACE_LAYOUT.attributes.iter().map(|attribute| attribute.offset as usize);
    let layers = offset_of!(SurfaceValues, layers);
    assert!(offsets.eq([offset_of!(SurfaceValues, color), layers, layers + 4, offset_of!(SurfaceValues, water_depth)]));
}

#[test]
fn the_host_reads_a_blocky_face_as_the_shader_packs_it() {
    let shaders = Shaders::parse(Library::Mesher);
    // The top face of a solid voxel: its edge starts at the voxel, and leads up the y axis.
    let voxel = [3, 20, 9];
    let material = 201 + UNEDITED_MARK as usize;
    let mut word = 0;
    for (axis, coordinate) in (0..).zip(voxel) {
        word += (coordinate + MARGIN) * shaders.constant("FACE_POSITIONS_PER_SIDE").pow(axis);
    }
    word |= 1 << shaders.constant("FACE_AXIS_SHIFT");
    word |= 1 << shaders.constant("FACE_SOLID_SHIFT");
    word |= material << shaders.constant("FACE_MATERIAL_SHIFT");

    let mesh = merge_faces(&[bytemuck::cast(word as u32)], 32).unwrap();
    let corners: BTreeSet<[u8; 3]> = mesh.vertices.iter().map(|vertex| vertex.position.map(|at| at as u8)).collect();
    assert_eq!(corners, BTreeSet::from([[3, 21, 9], [3, 21, 10], [4, 21, 9], [4, 21, 10]]));
    for vertex in &mesh.vertices {
        assert_eq!(vertex.normal, [0.0, 1.0, 0.0]);
        assert_eq!(vertex.material as usize, material);
    }
}

#[test]
fn strokes_and_their_headers_match() {
    let shaders = Shaders::parse(Library::Edits);
    let stroke = plain_layout!(LocalStroke:
        start, step, rest, voxel, fraction, radius, half_size, smoothness, normal, clearance, first_block, effect,
        end_block, softness, density, material, reaches, axes, flat_normal, is_rotated
    );
    assert_eq!(shaders.layout("Stroke"), stroke);
    assert_eq!(shaders.layout("EditHeader"), plain_layout!(EditHeader: first_stroke, end_stroke, page_table));
    assert_eq!(WORD_BYTES * shaders.constant("EDIT_HEADER_WORDS"), size_of::<EditHeader>());
}

#[test]
fn a_baked_page_has_its_parts_where_the_shader_reads_them() {
    let shaders = Shaders::parse(Library::Edits);
    // With a step of 0, every sample lies 1 m from this point. Only a coarser neighbour's reach goes so far.
    let stroke = LocalStroke {
        start: [1.0, 0.0, 0.0],
        voxel: 1.0,
        effect: EFFECT_ADD,
        reaches: [0.5, 2.0],
        end_block: [1; 3],
        ..LocalStroke::zeroed()
    };
    let overlay = Overlay::default().with_strokes(&[stroke]);
    let (_, page) = overlay.pages().next().unwrap();
    let words: &[f32] = bytemuck::cast_slice(std::slice::from_ref(page));
    for (part, expected) in [
        ("BAKED_MIN", f32::MIN),
        ("BAKED_MAX", f32::MAX),
        ("BAKED_COARSER_MIN", f32::MIN),
        ("BAKED_COARSER_MAX", 1.0),
        ("BAKED_MATERIAL", -1.0),
    ] {
        let start = shaders.constant(part);
        assert_eq!(words.get(start..start + BLOCK_SAMPLES), Some(&[expected; BLOCK_SAMPLES][..]), "{part}");
    }
}

#[test]
fn a_graph_s_data_and_a_pixel_job_match() {
    let shaders = Shaders::parse(Library::Search);
    assert_eq!(shaders.layout("Guard"), encased_layout!(Guard: zero, largest));
    assert_eq!(
        shaders.layout("Octave"),
        encased_layout!(Octave: shift, amplitude, salt, whole, part, multiplier, period, slope)
    );
    assert_eq!(
        shaders.layout("PixelJob"),
        encased_layout!(PixelJob: count, width, first_height, height_count, max_moves)
    );
    assert_eq!(shaders.layout("Descent").size, DESCENT_BYTES);
}

#[test]
fn a_range_copy_matches() {
    let shaders = Shaders::parse(Library::Copies);
    assert_eq!(shaders.layout("RangeCopy"), plain_layout!(RangeCopy: source_start, destination_start, length));
}

#[test]
fn bindings_have_the_shaders_order_and_kinds() {
    let mut declared_names = BTreeSet::new();
    for (library, job_names) in [
        (Library::Pixels, PixelBindings::NAMES),
        (Library::Search, PixelBindings::NAMES),
        (Library::Density, BatchBindings::NAMES),
        (Library::Mesher, BatchBindings::NAMES),
        (Library::Edits, BatchBindings::NAMES),
        (Library::Surface, SurfaceBindings::NAMES),
        (Library::Copies, &["copies", "source", "destination"]),
        (Library::Probes, ProbeBindings::NAMES),
    ] {
        for (_, variable) in Shaders::parse(library).module.global_variables.iter() {
            let Some(binding) = &variable.binding else { continue };
            let (names, kinds) = match binding.group {
                GRAPH_GROUP => (GraphBindings::NAMES, GraphBindings::KINDS),
                JOB_GROUP => (job_names, job_binding_kinds(library)),
                other => panic!("{library:?} uses group {other}"),
            };
            let name = match variable.name.as_deref().unwrap() {
                // These take another buffer's binding.
                "strokes" => "records",
                "crossings" | "dispatch_sizes" => "memory",
                name => name,
            };
            let index = binding.binding as usize;
            assert_eq!(names.get(index), Some(&name), "{name} in {library:?}");
            assert_eq!(kinds.get(index), Some(&binding_kind(variable.space)), "{name} in {library:?}");
            declared_names.insert(name.to_owned());
        }
    }

    let job_names = [BatchBindings::NAMES, PixelBindings::NAMES, ProbeBindings::NAMES, SurfaceBindings::NAMES].concat();
    for &name in GraphBindings::NAMES.iter().chain(&job_names) {
        assert!(declared_names.contains(name), "no shader declares {name}");
    }
}

fn binding_kind(space: AddressSpace) -> BufferBindingType {
    match space {
        AddressSpace::Uniform => BufferBindingType::Uniform,
        AddressSpace::Storage { access } => {
            BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }
        }
        other => panic!("{other:?} is no buffer"),
    }
}
