//! Client-side prediction: a player's own edits show at once, before the server has accepted them.
//!
//! A *prediction* is not in the log. Its stroke is laid over the log's, and stays on top as the server's edits come in
//! underneath. When the same edit arrives, it is *confirmed*, and gives way to that.
//!
//! ```text
//! ├────────── the log, as the server sent it ──────────┼── predictions ──┤
//! 0                                                 revision
//! ```

use super::World;
use super::sculpt::box_read_by;
use crate::constants::EDIT_REACH;
use crate::edit::{Edit, Edits, Stroke};
use crate::error::{Error, Result, require};
use crate::grid::Aabb;

/// The most predictions that can wait for a server.
const MAX_PREDICTIONS: usize = 1024;

/// Names one call of [`World::predict`]. Send it along with the edit, so that the server can say which one it refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct PredictionId(u64);

#[derive(Default)]
pub struct Predictions {
    /// The oldest is first.
    waiting: Vec<Prediction>,
    /// The number that have ever been made.
    count: u64,
    /// Where any has come, changed or gone, in order.
    traces: Vec<Trace>,
}

struct Prediction {
    id: PredictionId,
    edit: Edit,
    stroke: Stroke,
    /// Whether the rules have changed since the stroke was worked out.
    is_stale: bool,
}

struct Trace {
    /// The world's revision at the time.
    revision: u64,
    aabb: Aabb,
}

impl Predictions {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.waiting.iter().map(|prediction| &prediction.edit)
    }

    /// Removes the oldest prediction of an edit, if there is one.
    pub fn confirm(&mut self, edit: &Edit, revision: u64) {
        if let Some(position) = self.waiting.iter().position(|waiting| waiting.edit == *edit) {
            self.remove(position, revision);
        }
    }

    pub fn mark_all_stale(&mut self) {
        for prediction in &mut self.waiting {
            prediction.is_stale = true;
        }
    }

    /// The bounding boxes of the predictions that have come, changed or gone since the world reached a revision.
    pub fn traces_since(&self, revision: u64) -> impl Iterator<Item = Aabb> {
        let first = self.traces.partition_point(|trace| trace.revision < revision);
        self.traces[first..].iter().map(|trace| trace.aabb)
    }

    /// Removes the prediction at a position in `waiting`, and returns the bounding box of its stroke.
    fn remove(&mut self, position: usize, revision: u64) -> Aabb {
        let aabb = self.waiting.remove(position).stroke.aabb();
        self.traces.push(Trace { revision, aabb });
        aabb
    }
}

impl World {
    /// Shows a brush's or a voxel's edit at once, without adding it to the log. The revision and the digest stay.
    ///
    /// Send the edit to the server. When it comes back, [`World::apply_batch`] or [`World::apply`] confirms the
    /// prediction. If the server refuses or alters it, call [`World::drop_prediction`]. Until then meshes and queries
    /// show it on top of all other edits. It is never flushed.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the edit is invalid or does not change the ground, or if 1,024 predictions are waiting.
    pub fn predict(&mut self, edit: Edit) -> Result<PredictionId> {
        require!(self.predictions.waiting.len() < MAX_PREDICTIONS, "the world is at the limit of 1,024 predictions");
        let Some(stroke) = self.resolve(&edit, || self.edits().clone())? else {
            return Err(Error::Input("only an edit of the ground can be predicted".into()));
        };
        let id = PredictionId(self.predictions.count);
        let aabb = stroke.aabb();
        self.predictions.count += 1;
        self.predictions.waiting.push(Prediction { id, edit, stroke, is_stale: false });
        self.predictions.traces.push(Trace { revision: self.revision(), aabb });
        self.voxel_cache.forget(&[aabb], self.layout());

        let strokes = self.predictions.waiting.iter().map(|prediction| prediction.stroke.clone()).collect();
        self.edited.edits = Some(self.edits().publish(self.edits().with_extra_strokes(strokes), &[aabb]));
        Ok(id)
    }

    /// Takes back a prediction, and returns whether it was still waiting.
    pub fn drop_prediction(&mut self, id: PredictionId) -> bool {
        let Some(position) = self.predictions.waiting.iter().position(|waiting| waiting.id == id) else { return false };
        let aabb = self.predictions.remove(position, self.revision());
        self.voxel_cache.forget(&[aabb], self.layout());
        self.publish(self.revision(), vec![aabb]);
        true
    }

    /// The predictions that have been neither confirmed nor dropped, oldest first.
    pub fn predictions(&self) -> impl ExactSizeIterator<Item = (PredictionId, &Edit)> {
        self.predictions.waiting.iter().map(|prediction| (prediction.id, &prediction.edit))
    }

    /// Lays the predictions over a snapshot. Those whose ground lies in the `changed` boxes are worked out again, and
    /// if that changes them, their own boxes are added.
    pub(super) fn replay_predictions(&mut self, confirmed: &Edits, changed: &mut Vec<Aabb>) -> Edits {
        let mut strokes = Vec::new();
        for mut prediction in std::mem::take(&mut self.predictions.waiting) {
            let read = box_read_by(&prediction.stroke).expanded(EDIT_REACH.into());
            if std::mem::take(&mut prediction.is_stale) || changed.iter().any(|aabb| aabb.intersects(read)) {
                // One that is no longer valid is dropped, as the server will refuse it too.
                let stroke = self.resolve(&prediction.edit, || confirmed.with_extra_strokes(strokes.clone()));
                let stroke = stroke.ok().flatten();
                if stroke.as_ref() != Some(&prediction.stroke) {
                    let aabb = prediction.stroke.aabb();
                    changed.push(aabb);
                    self.predictions.traces.push(Trace { revision: confirmed.revision(), aabb });
                    self.voxel_cache.forget(&[aabb], self.layout());
                }
                let Some(stroke) = stroke else { continue };
                prediction.stroke = stroke;
            }
            strokes.push(prediction.stroke.clone());
            self.predictions.waiting.push(prediction);
        }
        confirmed.with_extra_strokes(strokes)
    }
}
