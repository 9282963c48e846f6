//! landform's add-on for Godot 4: the `LandformTerrain` node.
//!
//! | module | its job |
//! |---|---|
//! | `terrain` | the node: its properties, signals and methods, and what it does in each frame |
//! | `overrides` | the graph's seed, params and scatter layers, as properties |
//! | `source`, `files` | opening a graph or a world, through Godot's file system |
//! | `view` | all the nodes that show one version of the terrain |
//! | `streaming` | applying a scene's changes, within the frame's time |
//! | `meshes`, `surface`, `collider`, `objects` | making Godot's resources from landform's |
//! | `bodies` | finding the bodies that need ground under them |
//! | `bounds` | limiting meshes and rays to the node's box |
//! | `export` | putting graphs and worlds into an exported game |
//!
//! Everything here runs on Godot's main thread. The library's own threads never call into Godot.

mod bodies;
mod bounds;
mod collider;
mod export;
mod files;
mod meshes;
mod objects;
mod overrides;
mod source;
mod streaming;
mod surface;
mod terrain;
mod vectors;
mod view;

use godot::prelude::*;

struct Landform;

// SAFETY: The trait asks that scripts keep to Godot's own rules, such as using a node only from its thread.
#[gdextension]
unsafe impl ExtensionLibrary for Landform {}
