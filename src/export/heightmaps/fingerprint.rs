//! Hashes all that decides a file's bytes, so that a resumed export can tell whether an older file is still right.
//!
//! A fingerprint is the start of a BLAKE3 hash of three things:
//!
//! 1. the graph's digest: its text, seed, params and assets, and for a world the digest of its edits;
//! 2. the JSON `[content, "(container, encoding)"]`, and a mark if an older file of that kind must be redone;
//! 3. the JSON `[arithmetic, the file's index among its seed's files]`.
//!
//! The file's name, the shard and the other seeds are left out, since they do not change its bytes.
//!
//! Fingerprints are stored in sidecars, and files from an earlier release must still match. So none of this may change,
//! and nor may the names in it: the fields of `Content`, and the variants of `MapKind`, `Preset`, `Container` and
//! `Encoding`.

use super::job::Job;
use crate::generator::Generator;
use crate::graph::LinesForm;
use serde_json::json;

const HEX_DIGITS: usize = 32;
/// Goes into the fingerprints of the kinds of file that release 0.1 got wrong, so that a resumed export redoes those.
const CORRECTED_FORMAT_MARK: &[u8] = b"mended";

/// Makes the fingerprints of one seed's files.
pub struct Fingerprinter<'a> {
    job: &'a Job,
    generator: &'a Generator,
    /// A hasher that has taken in what the files have in common, as the assets may be large.
    common: blake3::Hasher,
}

impl<'a> Fingerprinter<'a> {
    /// `generator` must be set to the seed.
    pub fn new(job: &'a Job, generator: &'a Generator) -> Self {
        let graph = generator.graph();
        // Release 0.1 could not grade roads, so no sidecar of its has such a graph.
        let lines_form = if graph.grades_roads() { LinesForm::Points } else { LinesForm::Trees };
        let mut common = blake3::Hasher::new();
        graph.digest(graph.source(), lines_form, &mut common);
        if let Some(digest) = job.edits_digest {
            common.update(digest.as_bytes());
        }
        let format = format!("{:?}", (job.container, job.encoding));
        common.update(json!([job.content, format]).to_string().as_bytes());
        if job.was_wrong_in_first_release() {
            common.update(CORRECTED_FORMAT_MARK);
        }
        Self { job, generator, common }
    }

    pub fn fingerprint(&self, file: u64) -> String {
        // The arithmetic is asked for each time, since it changes if the generator falls back to the CPU.
        let arithmetic = self.generator.arithmetic();
        let index_in_seed = file % self.job.files_per_seed();
        let mut hasher = self.common.clone();
        hasher.update(json!([arithmetic, index_in_seed]).to_string().as_bytes());
        hasher.finalize().to_hex()[..HEX_DIGITS].into()
    }
}
