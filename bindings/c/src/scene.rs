//! Keeps meshes and objects around moving viewers, and tells an engine what each frame has changed.

use crate::generator::{LandformGenerator, LandformVector};
use crate::pointers::{array, give, give_handle, not_null, text};
use crate::scene_contents::{LandformMesh, LandformPatch, StoredPatch};
use crate::status::{LandformStatus, bad_argument, guard};
use landform::glam::DVec3;
use landform::{Budget, Chunk, LodPlanner, Region, Scene, Viewer};
use std::collections::HashMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// The meshes to draw and to collide with, and the scattered objects, around some viewers. Its own threads make them.
pub struct LandformScene {
    scene: Scene<Chunk>,
    changes: StoredChanges,
    patches: HashMap<u64, StoredPatch>,
}

/// The lists that `LandformChanges` points into.
#[derive(Default)]
struct StoredChanges {
    added: Vec<u64>,
    shown: Vec<u64>,
    hidden: Vec<u64>,
    colliders_on: Vec<u64>,
    colliders_off: Vec<u64>,
    removed: Vec<u64>,
    patches_added: Vec<u64>,
    patches_removed: Vec<u64>,
}

/// Settings for a scene. Only `reach` must be set, and the rest may be zeros.
#[repr(C)]
pub struct LandformSceneSettings {
    /// With `max`, the box that holds the terrain. If both are zero, it has no end.
    pub min: LandformVector,
    pub max: LandformVector,
    /// The metres between the finest samples. With 0 it is a world's own, or the extent's cell, or 1.
    pub voxel: f64,
    /// How far terrain is drawn from a viewer, along each axis.
    pub reach: f64,
    /// The levels of detail, up to 24, each with voxels twice as large as the last. With 0 they suit the reach.
    pub levels: u8,
    /// Whether it holds the graph's water, in place of the ground.
    pub is_water: bool,
    /// The most meshes that one update adds. With 0 there is no such limit.
    pub meshes_per_update: u32,
}

/// A camera or a body around which terrain is wanted.
#[repr(C)]
pub struct LandformViewer {
    pub position: LandformVector,
    /// How far terrain is drawn for it, up to the scene's reach. With 0, none is.
    pub draw_reach: f64,
    /// How far colliders are kept around it, up to 512 voxels. With 0, none are.
    pub collider_reach: f64,
}

/// A list of the ids of meshes or of patches. A scene never uses an id again for another of the same kind.
#[repr(C)]
pub struct LandformIds {
    pub ids: *const u64,
    pub count: usize,
}

/// What one update did. Apply the lists in this order, and all within one frame. They are good until the next update.
#[repr(C)]
pub struct LandformChanges {
    /// The new meshes. Upload them, but do not use them yet.
    pub added: LandformIds,
    /// The meshes to start drawing.
    pub shown: LandformIds,
    /// The meshes to stop drawing.
    pub hidden: LandformIds,
    /// The meshes to start colliding with.
    pub colliders_on: LandformIds,
    /// The meshes to stop colliding with.
    pub colliders_off: LandformIds,
    /// The meshes that are gone for good.
    pub removed: LandformIds,
    /// The new patches of objects.
    pub patches_added: LandformIds,
    /// The patches that are gone for good.
    pub patches_removed: LandformIds,
    /// The number of chunks that the scene is still waiting for.
    pub pending: usize,
}

impl LandformScene {
    fn store_changes(&mut self) {
        fn numbers(ids: &[impl Copy + Into<u64>]) -> Vec<u64> {
            ids.iter().map(|&id| id.into()).collect()
        }

        let changes = self.scene.changes();
        self.changes = StoredChanges {
            added: numbers(&changes.added),
            shown: numbers(&changes.shown),
            hidden: numbers(&changes.hidden),
            colliders_on: numbers(&changes.colliders_on),
            colliders_off: numbers(&changes.colliders_off),
            removed: numbers(&changes.removed),
            patches_added: numbers(&changes.patches_added),
            patches_removed: numbers(&changes.patches_removed),
        };
        for &id in &changes.patches_added {
            if let Some(patch) = self.scene.patch(id) {
                self.patches.insert(id.into(), patch.into());
            }
        }
        for id in &self.changes.patches_removed {
            self.patches.remove(id);
        }
    }
}

/// Starts an empty scene. On a world's snapshot, it follows that world's later edits too.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_new(
    generator: Option<&LandformGenerator>,
    settings: Option<&LandformSceneSettings>,
    scene: Option<&mut MaybeUninit<Option<Box<LandformScene>>>>,
) -> LandformStatus {
    give_handle("scene", scene, || {
        let generator = &not_null("generator", generator)?.0;
        let settings = not_null("settings", settings)?;
        let voxel = if settings.voxel == 0.0 { generator.default_voxel() } else { settings.voxel };
        let corners = [settings.min, settings.max].map(DVec3::from);
        let region = match corners {
            [DVec3::ZERO, DVec3::ZERO] => Region::endless(voxel),
            [min, max] => Region::new(min, max).voxel(voxel),
        };
        let budget = match settings.meshes_per_update {
            0 => Budget::default(),
            limit => Budget::default().meshes_per_poll(limit as usize),
        };

        let planner = match settings.levels {
            0 => LodPlanner::with_reach(region, settings.reach)?,
            levels => LodPlanner::new(region, levels, settings.reach)?,
        };
        let stream =
            if settings.is_water { generator.stream_water(region, budget) } else { generator.stream(region, budget) };
        let scene = Scene::new(planner, stream?)?;
        Ok(LandformScene { scene, changes: StoredChanges::default(), patches: HashMap::new() })
    })
}

/// Frees a scene. It cuts the work of its threads short, and waits for them to end.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_free(scene: Option<Box<LandformScene>>) -> LandformStatus {
    guard(|| {
        not_null("scene", scene)?.scene.close();
        Ok(())
    })
}

/// Keeps a scatter layer's objects out to a distance from the viewers, of up to 1,024 spacings. With 0 it drops them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_scene_show_objects(
    scene: Option<&mut LandformScene>,
    layer: *const c_char,
    distance: f64,
) -> LandformStatus {
    guard(|| {
        // SAFETY: The header asks for a string.
        let layer = unsafe { text("layer", layer) }?;
        Ok(not_null("scene", scene)?.scene.show_objects(layer, distance)?)
    })
}

/// Moves up to 256 viewers, and takes in what is ready. It never waits for a mesh.
///
/// Call it once a frame, with the viewers in the same order. Then apply `landform_scene_changes`, even if this failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_scene_update(
    scene: Option<&mut LandformScene>,
    viewers: *const LandformViewer,
    count: usize,
) -> LandformStatus {
    guard(|| {
        let handle = not_null("scene", scene)?;
        handle.changes = StoredChanges::default();
        // SAFETY: The header asks for an array of that count.
        let viewers = unsafe { array("viewers", viewers, count) }?;
        let to_viewer = |viewer: &LandformViewer| {
            Viewer::new(viewer.position).draw_reach(viewer.draw_reach).collider_reach(viewer.collider_reach)
        };
        let viewers: Vec<Viewer> = viewers.iter().map(to_viewer).collect();

        let result = handle.scene.update_viewers(&viewers);
        handle.store_changes();
        Ok(result?)
    })
}

/// Says what the last update did.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_changes(
    scene: Option<&LandformScene>,
    changes: Option<&mut MaybeUninit<LandformChanges>>,
) -> LandformStatus {
    give("changes", changes, || {
        let LandformScene { scene, changes, .. } = not_null("scene", scene)?;
        let lend = |ids: &[u64]| LandformIds { ids: ids.as_ptr(), count: ids.len() };
        Ok(LandformChanges {
            added: lend(&changes.added),
            shown: lend(&changes.shown),
            hidden: lend(&changes.hidden),
            colliders_on: lend(&changes.colliders_on),
            colliders_off: lend(&changes.colliders_off),
            removed: lend(&changes.removed),
            patches_added: lend(&changes.patches_added),
            patches_removed: lend(&changes.patches_removed),
            pending: scene.pending(),
        })
    })
}

/// Gives a mesh that has been added. Its arrays are good until the next update.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_mesh(
    scene: Option<&LandformScene>,
    id: u64,
    mesh: Option<&mut MaybeUninit<LandformMesh>>,
) -> LandformStatus {
    give("mesh", mesh, || match not_null("scene", scene)?.scene.mesh(id.into()) {
        Some(chunk) => Ok(chunk.into()),
        None => Err(bad_argument(format!("the scene has no mesh {id}"))),
    })
}

/// Gives a patch that has been added. What it points to is good until the next update.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_patch(
    scene: Option<&LandformScene>,
    id: u64,
    patch: Option<&mut MaybeUninit<LandformPatch>>,
) -> LandformStatus {
    give("patch", patch, || match not_null("scene", scene)?.patches.get(&id) {
        Some(patch) => Ok(patch.into()),
        None => Err(bad_argument(format!("the scene has no patch {id}"))),
    })
}

/// Says whether all the ground within `reach` metres of a point is in place. Until it is, hold a body there still.
///
/// If any viewer asks for colliders, that means they are on. Otherwise it means the ground is drawn at the finest
/// level.
#[unsafe(no_mangle)]
pub extern "C" fn landform_scene_is_ready(
    scene: Option<&LandformScene>,
    point: LandformVector,
    reach: f64,
    is_ready: Option<&mut MaybeUninit<bool>>,
) -> LandformStatus {
    give("is_ready", is_ready, || Ok(not_null("scene", scene)?.scene.is_ready(point, reach)))
}
