//! What a script can do to a terrain: cast rays, sculpt, undo and save.
//!
//! A method that fails prints why, as Godot's own do, and returns an error code, false or an empty dictionary.

use super::LandformTerrain;
use crate::bounds::clip_line;
use crate::files;
use crate::vectors::{to_godot, to_landform};
use godot::global::Error as ErrorCode;
use godot::prelude::*;
use landform::{Brush, Edit, Error, Hit, Ray, Result, World};

#[godot_api(secondary)]
impl LandformTerrain {
    /// Finds the first ground within `bounds` on the line between two points. It needs no colliders, so it works at any
    /// distance.
    ///
    /// The result has `position`, `normal` and `material`, or is empty if there is no ground. On a graph with erosion,
    /// the first ray waits until that has been computed.
    #[func]
    fn raycast(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        let Ok(Some(hit)) = report(self.first_hit(from, to)) else { return VarDictionary::new() };

        let placement = self.placement();
        let normal = placement.basis.inverse().transposed() * to_godot(hit.normal);
        vdict! {
            "position" => placement * to_godot(hit.position),
            "normal" => normal.normalized_or_zero(),
            "material" => hit.material,
        }
    }

    /// Removes a sphere of ground.
    #[func]
    fn dig(&mut self, center: Vector3, radius: f64) -> ErrorCode {
        self.apply(Ok(self.sphere(center, radius).removing()))
    }

    /// Removes a box of ground, whose sides follow the terrain's own axes.
    #[func]
    fn dig_box(&mut self, center: Vector3, size: Vector3) -> ErrorCode {
        self.apply(Ok(self.cuboid(center, size).removing()))
    }

    /// Adds a sphere of ground, of a material from 0 to 255.
    #[func]
    fn build(&mut self, center: Vector3, radius: f64, #[opt(default = 0)] material: i64) -> ErrorCode {
        let brush = self.sphere(center, radius);
        self.apply(to_material(material).map(|material| brush.adding(material)))
    }

    /// Adds a box of ground, whose sides follow the terrain's own axes.
    #[func]
    fn build_box(&mut self, center: Vector3, size: Vector3, #[opt(default = 0)] material: i64) -> ErrorCode {
        let brush = self.cuboid(center, size);
        self.apply(to_material(material).map(|material| brush.adding(material)))
    }

    /// Sets the material within a sphere.
    #[func]
    fn paint(&mut self, center: Vector3, radius: f64, material: i64) -> ErrorCode {
        let brush = self.sphere(center, radius);
        self.apply(to_material(material).map(|material| brush.painting(material)))
    }

    /// Evens out the ground within a sphere, by a strength from 0 to 1.
    #[func]
    fn smooth(&mut self, center: Vector3, radius: f64, #[opt(default = 1.0)] strength: f64) -> ErrorCode {
        self.apply(Ok(self.sphere(center, radius).smoothing(strength)))
    }

    /// Within a sphere, makes the ground a plane through its centre.
    #[func]
    fn flatten(&mut self, center: Vector3, radius: f64, #[opt(default = Vector3::UP)] normal: Vector3) -> ErrorCode {
        let normal = to_landform(self.placement().basis.transposed() * normal);
        self.apply(Ok(self.sphere(center, radius).flattening(normal)))
    }

    /// Makes the edits from here to `end_step` one step for `undo`, such as all those of one drag of the mouse.
    #[func]
    fn begin_step(&mut self) -> ErrorCode {
        to_code(self.world().and_then(World::begin_step))
    }

    /// Ends the step that `begin_step` began.
    #[func]
    fn end_step(&mut self) -> ErrorCode {
        to_code(self.world().and_then(World::end_step))
    }

    /// Takes back the last edit or step, and says whether there was one.
    #[func]
    fn undo(&mut self) -> bool {
        self.reverse(World::undo)
    }

    /// Brings back what was undone last, and says whether there was anything.
    #[func]
    fn redo(&mut self) -> bool {
        self.reverse(World::redo)
    }

    /// Writes the terrain with its edits to a world, such as `user://save.world`. To load that, set `file` to it.
    ///
    /// It may replace an older world, wholly or not at all, but no other kind of file.
    #[func]
    fn save(&mut self, path: GString) -> ErrorCode {
        let path = path.to_string();
        to_code(self.world().and_then(|world| {
            if files::is_graph(&path) {
                return Err(Error::Input(format!("{path} is a graph's name; end it in .world")));
            }
            world.save_as(files::on_disk(&path))
        }))
    }
}

impl LandformTerrain {
    /// It takes global positions, and gives a hit in the terrain's own space.
    fn first_hit(&mut self, from: Vector3, to: Vector3) -> Result<Option<Hit>> {
        let ends = [from, to].map(|end| self.to_terrain(end));
        let bounds = self.bounds;
        let world = self.world()?;
        let Some([from, to]) = clip_line(bounds, world.voxel_size(), ends) else { return Ok(None) };
        Ok(world.raycast_many(&[Ray::between(from, to)])?[0])
    }

    fn sphere(&self, center: Vector3, radius: f64) -> Brush {
        Brush::sphere(self.to_terrain(center), radius)
    }

    fn cuboid(&self, center: Vector3, size: Vector3) -> Brush {
        Brush::cuboid(self.to_terrain(center), to_landform(size) / 2.0)
    }

    fn apply(&mut self, edit: Result<Edit>) -> ErrorCode {
        let result = edit.and_then(|edit| self.world()?.apply(edit));
        if result.is_ok() {
            self.note_edit();
        }
        to_code(result)
    }

    fn reverse(&mut self, undo_or_redo: fn(&mut World) -> Result<bool>) -> bool {
        let has_changed = report(self.world().and_then(undo_or_redo)).unwrap_or(false);
        if has_changed {
            self.note_edit();
        }
        has_changed
    }
}

fn to_material(material: i64) -> Result<u8> {
    material.try_into().map_err(|_| Error::Input(format!("the material must be from 0 to 255, not {material}")))
}

fn report<T>(result: Result<T>) -> Result<T> {
    if let Err(error) = &result {
        godot_error!("{error}");
    }
    result
}

fn to_code(result: Result<()>) -> ErrorCode {
    match report(result) {
        Ok(()) => ErrorCode::OK,
        Err(Error::Input(_)) => ErrorCode::ERR_INVALID_PARAMETER,
        Err(Error::Read(..)) => ErrorCode::ERR_FILE_CANT_READ,
        Err(Error::Write(..)) => ErrorCode::ERR_FILE_CANT_WRITE,
        Err(_) => ErrorCode::FAILED,
    }
}
