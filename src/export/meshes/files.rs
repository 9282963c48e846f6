//! Names a mesh export's files, and opens each with the encoder for its format.

use super::encoder::{Encoder, Piece, VertexContent};
use super::glb::Glb;
use super::obj::Obj;
use super::ply::Ply;
use super::stl::Stl;
use crate::error::{Error, Result};
use crate::export::gltf::{Instancing, ObjectWriter};
use crate::export::output::{Output, encoding_error, folder_of, write_error};
use crate::export::pattern::Pattern;
use crate::generator::Generator;
use crate::grid::{ChunkKey, MAX_LEVELS};
use glam::I64Vec3;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The fields that a mesh file's name may have: a chunk's index and level.
const FIELD_NAMES: &[&str] = &["x", "y", "z", "level"];
const REMEDY_FOR_SIZE: &str = "put {x}, {y} and {z} in its name, for a file for each chunk";

/// Godot's settings for importing a GLB. It fills in the rest itself. Compressing each chunk's vertices, or giving each
/// its own levels of detail, would open the seams between them.
const GODOT_IMPORT_SETTINGS: &str = r#"[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

meshes/force_disable_compression=true
meshes/generate_lods=false
"#;

#[derive(PartialEq)]
pub enum Format {
    Glb,
    Obj,
    Ply,
    Stl,
}

/// The names and the format of an export's files.
pub struct MeshFiles {
    pub pattern: Pattern,
    pub format: Format,
    content: VertexContent,
    is_for_godot: bool,
    /// A writer that has written nothing, for each file to start from.
    objects: ObjectWriter,
}

impl MeshFiles {
    pub fn new(path: &Path, generator: &Generator, is_for_godot: bool) -> Result<Self> {
        let pattern = Pattern::new(path, FIELD_NAMES)?;
        let format = match pattern.extension().as_str() {
            "glb" => Format::Glb,
            "obj" => Format::Obj,
            "ply" => Format::Ply,
            "stl" => Format::Stl,
            _ => return Err(Error::Input(format!("{} must end in .glb, .obj, .ply or .stl", path.display()))),
        };
        let graph = generator.graph();
        let layers = graph.layers().map(String::from).collect();
        let content =
            VertexContent { has_materials: generator.has_materials(), has_colors: graph.has_colors(), layers };
        let objects = ObjectWriter::new(graph, if is_for_godot { Instancing::Nodes } else { Instancing::Extension });
        Ok(Self { pattern, format, content, is_for_godot, objects })
    }

    /// The path of the file that holds a chunk. If the pattern has no fields, it is the same for every chunk.
    pub fn path(&self, key: ChunkKey) -> PathBuf {
        self.pattern.fill(&[&key.index.x, &key.index.y, &key.index.z, &key.level])
    }

    /// The chunks that have a file already.
    pub fn existing_chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.pattern.numbers_of_existing_files().into_iter().filter_map(|numbers| {
            let [x, y, z, level] = numbers[..] else { return None };
            let index = I64Vec3::new(x, y, z).try_into().ok()?;
            let level = u8::try_from(level).ok().filter(|&level| level < MAX_LEVELS)?;
            Some(ChunkKey::new(level, index))
        })
    }

    /// Starts the file that holds a chunk.
    pub fn create(&self, key: ChunkKey) -> Result<MeshFile> {
        let path = self.path(key);
        let output = Output::create(&path)?;
        let folder = folder_of(&path);
        let encoder: Box<dyn Encoder> = match self.format {
            Format::Glb => Box::new(Glb::new(folder, &self.content, self.is_for_godot, self.objects.clone())),
            Format::Obj => Box::new(Obj::new(&self.content)),
            Format::Ply => Box::new(Ply::new(folder, &self.content)),
            Format::Stl => Box::new(Stl::new(folder)),
        };
        Ok(MeshFile { output, encoder, is_for_godot: self.is_for_godot })
    }
}

/// A mesh file that is being written.
pub struct MeshFile {
    output: Output,
    encoder: Box<dyn Encoder>,
    is_for_godot: bool,
}

impl MeshFile {
    pub fn add(&mut self, piece: &Piece) -> Result<()> {
        self.encoder.add(piece, &mut self.output.file).map_err(encoding_error(self.output.path(), REMEDY_FOR_SIZE))
    }

    pub fn finish(mut self) -> Result<()> {
        self.encoder.finish(&mut self.output.file).map_err(encoding_error(self.output.path(), REMEDY_FOR_SIZE))?;
        // An open editor imports a GLB as soon as it appears, so its settings go first.
        if self.is_for_godot {
            write_godot_settings(&self.output.path().with_added_extension("import"))?;
        }
        self.output.commit()
    }
}

/// Writes a GLB's import settings, unless it has some. Those are Godot's and the user's by now.
fn write_godot_settings(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let mut output = Output::create(path)?;
    output.file.write_all(GODOT_IMPORT_SETTINGS.as_bytes()).map_err(write_error(path))?;
    output.commit()
}
