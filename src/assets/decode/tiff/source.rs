//! Opens a TIFF for `tiff-reader`, which reads at any offset and from several threads.

use super::{describe, repair};
use crate::assets::files::OpenFile;
use crate::sync::lock;
use std::io::SeekFrom;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use tiff_reader::source::TiffSource;
use tiff_reader::{OpenOptions, TiffError, TiffFile};

/// The most bytes in a decoded block: enough for the largest image of f32 as one strip, and a little more.
pub const MAX_BLOCK_BYTES: usize = (1 << 32) + (1 << 20);

pub struct Tiff {
    pub file: TiffFile,
    pub source: Arc<Source>,
}

pub struct Source {
    file: Mutex<OpenFile>,
    size: u64,
    /// The bytes that read as 0, whatever the file holds.
    hidden: OnceLock<Vec<Range<u64>>>,
}

pub fn open(mut file: OpenFile) -> Result<Tiff, String> {
    let source = Arc::new(Source { size: file.size()?, file: Mutex::new(file), hidden: OnceLock::new() });
    // A large block is read in several parts, so each thread's current block must stay in the cache.
    let options = OpenOptions {
        block_cache_bytes: usize::MAX,
        block_cache_slots: 2 * rayon::current_num_threads(),
        decode_output_bytes: MAX_BLOCK_BYTES,
        ..OpenOptions::default()
    };
    let parse = || TiffFile::from_source_with_options(source.clone(), options);
    let mut parsed = parse();
    if parsed.is_err()
        && let Some(hidden) = repair::bytes_to_hide(&*source)
    {
        source.hidden.get_or_init(|| hidden);
        parsed = parse();
    }
    let file = parsed.map_err(describe)?;
    Ok(Tiff { file, source })
}

impl TiffSource for Source {
    fn len(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, TiffError> {
        if offset.saturating_add(length as u64) > self.size {
            return Err(TiffError::OffsetOutOfBounds { offset, length: length as u64, data_len: self.size });
        }
        let mut bytes = vec![0; length];
        let mut file = lock(&self.file);
        let outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        outcome.map_err(|error| TiffError::Io(error, "the file".into()))?;
        for hidden in self.hidden.get().into_iter().flatten() {
            let [start, end] =
                [hidden.start, hidden.end].map(|at| at.saturating_sub(offset).min(length as u64) as usize);
            bytes[start..end].fill(0);
        }
        Ok(bytes)
    }
}
