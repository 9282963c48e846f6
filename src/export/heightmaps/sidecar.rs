//! The JSON file beside each map, which says where its pixels lie and what they mean.
//!
//! It is written last, so it also marks its map as complete. Its keys are a file format, and must not change: users'
//! importers read them, and a resumed export reads `bytes` and `fingerprint`.

use super::extremes::Extremes;
use super::job::{Job, sidecar_path};
use crate::error::Result;
use crate::export::output::{Output, remove_if_exists, write_error};
use serde_json::{Value, json};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

/// What there is to say about one map file.
pub struct Description {
    /// The sidecar, but for the keys that [`commit`] adds.
    pub sidecar: Value,
    /// What to type into the preset's import dialog, if the file holds heights.
    pub import_instructions: Option<String>,
}

/// Describes a file whose tile has these `extremes`. They also stand in for a `range` that is missing.
pub fn describe(job: &Job, file: u64, range: Option<[f64; 2]>, extremes: Extremes) -> Description {
    let content = &job.content;
    let grid = job.tile_grid(file);
    let lowest = f64::from(extremes.min);
    let highest = f64::from(extremes.max);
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
        "map": content.kind,
        "node": job.node(file),
    });
    if !content.weights.is_empty() {
        sidecar["map"] = "weights".into();
        sidecar["weights"] = json!(content.weights);
    }

    let mut import_instructions = None;
    if let Some(preset) = content.preset
        && content.holds_heights()
    {
        let dialog = preset.import_dialog(&grid, range);
        sidecar[dialog.sidecar_key] = dialog.numbers;
        import_instructions = Some(dialog.instructions);
    }
    Description { sidecar, import_instructions }
}

/// Gives a finished map its name, and puts its sidecar beside it.
pub fn commit(mut map: Output, mut sidecar: Value, fingerprint: String) -> Result<()> {
    let map_bytes = map.file.seek(SeekFrom::End(0)).map_err(write_error(map.path()))?;
    sidecar["bytes"] = map_bytes.into();
    sidecar["fingerprint"] = fingerprint.into();

    // Flushing finds a full disk before anything is replaced.
    let path = sidecar_path(map.path());
    let mut output = Output::create(&path)?;
    writeln!(output.file, "{sidecar:#}").map_err(write_error(&path))?;
    output.file.flush().map_err(write_error(&path))?;

    // In this order, wherever the process is killed, no sidecar stands beside a map that it does not describe.
    remove_if_exists(&path)?;
    map.commit()?;
    output.commit()
}

/// Whether a map has a sidecar with this fingerprint, and is as long as the sidecar says.
pub fn is_complete(map: &Path, fingerprint: &str) -> bool {
    let Ok(text) = std::fs::read(sidecar_path(map)) else { return false };
    let Ok(sidecar) = serde_json::from_slice::<Value>(&text) else { return false };
    let Ok(metadata) = map.metadata() else { return false };
    sidecar["fingerprint"] == fingerprint && sidecar["bytes"] == metadata.len()
}
