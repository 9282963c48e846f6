//! The host lays out what the shaders declare.

use crate::constants::MAX_BATCH_CHUNKS;
use crate::edit::LocalStroke;
use crate::gpu::layout::{BLOCK_BYTES, Control, Draw, Needs};
use crate::wgsl::Library;
use std::mem::offset_of;

#[test]
fn sizes_and_offsets_match() {
    let (module, _) = super::exact::parse(&Library::Edits.text(true));
    // Without a member, the size.
    let declared = |name: &str, member: &str| {
        let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        members.iter().find(|found| found.name.as_deref() == Some(member)).map_or(*span, |found| found.offset) as usize
    };
    for (name, member, host) in [
        ("Block", "", BLOCK_BYTES),
        ("Draw", "", size_of::<Draw>()),
        ("Draw", "first_index", offset_of!(Draw, first_index)),
        ("Draw", "vertices", offset_of!(Draw, vertices)),
        ("Control", "index_words", offset_of!(Control, needs) + offset_of!(Needs, index_words)),
        ("Control", "block_of_page", size_of::<Control>() + MAX_BATCH_CHUNKS * size_of::<Draw>()),
        ("Stroke", "", size_of::<LocalStroke>()),
        ("Stroke", "first_block", offset_of!(LocalStroke, first_block)),
        ("Stroke", "reaches", offset_of!(LocalStroke, reaches)),
    ] {
        assert_eq!(declared(name, member), host, "{name}.{member}");
    }
}
