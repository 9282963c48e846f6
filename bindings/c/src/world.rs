//! Opens, edits and saves worlds. A world is read through its snapshots, which are generators.

use crate::brush::LandformBrush;
use crate::generator::LandformGenerator;
use crate::graph::LandformGraph;
use crate::options::{LandformOptions, to_options};
use crate::pointers::{array, give, give_handle, not_null, text};
use crate::status::{LandformStatus, guard};
use landform::World;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Terrain that can be dug and built on: a graph, and the edits that have been made to its ground.
pub struct LandformWorld(World);

/// Starts a world that has no file. `voxel`, the metres between its samples, is fixed for good.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_new(
    graph: Option<&LandformGraph>,
    voxel: f64,
    options: Option<&LandformOptions>,
    world: Option<&mut MaybeUninit<Option<Box<LandformWorld>>>>,
) -> LandformStatus {
    give_handle("world", world, || {
        let graph = &not_null("graph", graph)?.graph;
        Ok(LandformWorld(World::in_memory(graph, voxel, to_options(options)?)?))
    })
}

/// Starts a world in a new file, which holds the graph and its assets too. It never replaces a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_world_create(
    path: *const c_char,
    graph: Option<&LandformGraph>,
    voxel: f64,
    options: Option<&LandformOptions>,
    world: Option<&mut MaybeUninit<Option<Box<LandformWorld>>>>,
) -> LandformStatus {
    give_handle("world", world, || {
        // SAFETY: The header asks for a string.
        let path = unsafe { text("path", path) }?;
        let graph = &not_null("graph", graph)?.graph;
        Ok(LandformWorld(World::create(path, graph, voxel, to_options(options)?)?))
    })
}

/// Opens a world file. Its edits go to that file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_world_open(
    path: *const c_char,
    options: Option<&LandformOptions>,
    world: Option<&mut MaybeUninit<Option<Box<LandformWorld>>>>,
) -> LandformStatus {
    give_handle("world", world, || {
        // SAFETY: The header asks for a string.
        let path = unsafe { text("path", path) }?;
        Ok(LandformWorld(World::open(path, to_options(options)?)?))
    })
}

/// Opens a copy of a world file's bytes, such as one from a game's archive. Its edits stay in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_world_from_bytes(
    bytes: *const u8,
    size: usize,
    options: Option<&LandformOptions>,
    world: Option<&mut MaybeUninit<Option<Box<LandformWorld>>>>,
) -> LandformStatus {
    give_handle("world", world, || {
        // SAFETY: The header asks for an array of that size.
        let bytes = unsafe { array("bytes", bytes, size) }?;
        Ok(LandformWorld(World::from_bytes("the world's bytes", bytes, to_options(options)?)?))
    })
}

/// Flushes a world, and frees it even if that fails.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_free(world: Option<Box<LandformWorld>>) -> LandformStatus {
    guard(|| {
        let mut world = not_null("world", world)?.0;
        world.end_step()?;
        Ok(world.flush()?)
    })
}

/// Makes a generator of the world as it is now, for maps, samples, rays and scenes. That is cheap, so make a new one
/// after each edit. Only scenes follow later edits by themselves.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_snapshot(
    world: Option<&LandformWorld>,
    generator: Option<&mut MaybeUninit<Option<Box<LandformGenerator>>>>,
) -> LandformStatus {
    give_handle("generator", generator, || Ok(LandformGenerator(not_null("world", world)?.0.snapshot())))
}

/// Makes a copy of the world's graph.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_graph(
    world: Option<&LandformWorld>,
    graph: Option<&mut MaybeUninit<Option<Box<LandformGraph>>>>,
) -> LandformStatus {
    give_handle("graph", graph, || Ok(not_null("world", world)?.0.unedited().graph().clone().into()))
}

/// Gives the number of edits so far. Undos and redos count too.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_revision(
    world: Option<&LandformWorld>,
    revision: Option<&mut MaybeUninit<u64>>,
) -> LandformStatus {
    give("revision", revision, || Ok(not_null("world", world)?.0.revision()))
}

/// Makes an edit. From then until a flush, the world's file is locked for other writers.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_apply(
    world: Option<&mut LandformWorld>,
    brush: Option<&LandformBrush>,
) -> LandformStatus {
    guard(|| Ok(not_null("world", world)?.0.apply(not_null("brush", brush)?.to_edit()?)?))
}

/// Makes the edits from here to `landform_world_end_step` one step for undo, such as all those of one drag.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_begin_step(world: Option<&mut LandformWorld>) -> LandformStatus {
    guard(|| Ok(not_null("world", world)?.0.begin_step()?))
}

/// Ends the step that `landform_world_begin_step` began.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_end_step(world: Option<&mut LandformWorld>) -> LandformStatus {
    guard(|| Ok(not_null("world", world)?.0.end_step()?))
}

/// Takes back the last edit or step, and says whether there was one.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_undo(
    world: Option<&mut LandformWorld>,
    was_undone: Option<&mut MaybeUninit<bool>>,
) -> LandformStatus {
    give("was_undone", was_undone, || Ok(not_null("world", world)?.0.undo()?))
}

/// Brings back what was undone last, and says whether there was anything.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_redo(
    world: Option<&mut LandformWorld>,
    was_redone: Option<&mut MaybeUninit<bool>>,
) -> LandformStatus {
    give("was_redone", was_redone, || Ok(not_null("world", world)?.0.redo()?))
}

/// Writes the edits to the world's file, if it has one, and unlocks it. A crash leaves all of them or none.
#[unsafe(no_mangle)]
pub extern "C" fn landform_world_flush(world: Option<&mut LandformWorld>) -> LandformStatus {
    guard(|| Ok(not_null("world", world)?.0.flush()?))
}

/// Writes a copy of the world. It may replace an older world that is not open, but no other kind of file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_world_save_as(
    world: Option<&mut LandformWorld>,
    path: *const c_char,
) -> LandformStatus {
    guard(|| {
        // SAFETY: The header asks for a string.
        let path = unsafe { text("path", path) }?;
        Ok(not_null("world", world)?.0.save_as(path)?)
    })
}
