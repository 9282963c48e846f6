//! The JSON beside each map. It is written last, so it also marks its file as complete.

use super::MapKind;
use super::band::Extremes;
use super::job::Job;
use crate::error::Result;
use crate::export::output::{Output, failed, remove_if_there};
use crate::generator::Generator;
use serde_json::{Value, json};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

pub fn path(map: &Path) -> PathBuf {
    map.with_added_extension("json")
}

/// Stands for all that decides a seed's files.
pub fn recipe(job: &Job, generator: &Generator) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    generator.graph().digest(&mut hasher);
    hasher.update(json!([job.content, format!("{:?}", (job.container, job.encoding))]).to_string().as_bytes());
    hasher
}

/// The recipe, the arithmetic, and which of the seed's files this is.
pub fn fingerprint(recipe: &blake3::Hasher, job: &Job, generator: &Generator, file: u64) -> String {
    let own = json!([generator.arithmetic(), file % (job.tiles() * job.layers)]);
    recipe.clone().update(own.to_string().as_bytes()).finalize().to_hex()[..32].into()
}

pub fn is_complete(map: &Path, fingerprint: &str) -> bool {
    let sidecar = std::fs::read(path(map)).ok().and_then(|text| serde_json::from_slice::<Value>(&text).ok());
    let bytes = map.metadata().map(|file| file.len());
    sidecar
        .zip(bytes.ok())
        .is_some_and(|(sidecar, bytes)| sidecar["fingerprint"] == fingerprint && sidecar["bytes"] == bytes)
}

/// A file's sidecar, and what to type into its preset's import dialog.
pub fn describe(job: &Job, file: u64, range: Option<[f64; 2]>, extremes: Extremes) -> (Value, Option<String>) {
    let (grid, content, [lowest, highest]) = (job.tile(file / job.layers), &job.content, extremes.0.map(f64::from));
    let range = range.unwrap_or([lowest, highest]);
    let mut sidecar = json!({
        "size": grid.size,
        "origin": [grid.coordinate(0, 0), grid.coordinate(1, 0)],
        "spacing": grid.spacing,
        "first_row": if job.is_south_first() { "south" } else { "north" },
        "range": range,
        "lowest": lowest,
        "highest": highest,
        "seed": job.seed(file),
        "map": if content.weights.is_empty() { json!(content.kind) } else { "weights".into() },
        "node": job.node(file),
    });
    if !content.weights.is_empty() {
        sidecar["weights"] = json!(content.weights);
    }
    let preset = content.preset.filter(|_| content.kind == MapKind::Height && content.weights.is_empty());
    let words = preset.map(|preset| preset.dialog(&grid, range)).map(|(key, dialog, words)| {
        sidecar[key] = dialog;
        words
    });
    (sidecar, words)
}

/// Gives a finished map its name, and then its sidecar. At no moment does an older sidecar stand beside it.
pub fn commit(mut map: Output, mut sidecar: Value, fingerprint: String) -> Result<()> {
    let bytes = map.file.seek(std::io::SeekFrom::End(0)).map_err(failed(map.path()))?;
    (sidecar["bytes"], sidecar["fingerprint"]) = (bytes.into(), fingerprint.into());
    let mut beside = Output::create(&path(map.path()))?;
    writeln!(beside.file, "{sidecar:#}").and_then(|()| beside.file.flush()).map_err(failed(beside.path()))?;
    remove_if_there(beside.path())?;
    map.commit()?;
    beside.commit()
}
