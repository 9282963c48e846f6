//! Streams one tile into its files, a band at a time.
//!
//! With several threads the bands are double-buffered, so that one is written while the next is evaluated:
//!
//! ```text
//! evaluate  │ band 0 │ band 1 │ band 2 │
//! write              │ band 0 │ band 1 │ band 2 │
//! ```

use super::band::{Band, ValueStats};
use super::containers::{Container, ImageInfo, RowSink};
use super::encoding::{BAND_STEP, Encoding};
use super::job::Job;
use super::pixels::PixelEncoder;
use super::settings::MapKind;
use crate::error::Result;
use crate::export::output::{Output, write_error};
use crate::generator::{Backend, BackendImpl, Generator};
use crate::grid::MapGrid;
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// The fewest pixels that a band aims for, so that it is worth handing to threads.
pub const MIN_BAND_PIXELS: usize = 1 << 18;
/// The most values that a band aims for, over its heights and all weights. A GPU takes this many, to be worth a
/// submission.
const MAX_BAND_VALUES: usize = 1 << 22;
/// With several threads, a band has this many times [`BAND_STEP`] rows for each, so that their loads even out.
const STEPS_PER_THREAD: usize = 4;

/// All that is needed to write one tile.
pub struct TilePipeline<'a> {
    pub job: &'a Job,
    /// A generator that is set to the tile's seed.
    pub generator: &'a Generator,
    pub backend: &'a dyn BackendImpl,
    /// The ordinals of the files to write, each of which is one layer of the tile.
    pub files: &'a [u64],
    pub grid: MapGrid,
    /// The values of the lowest and the highest code. Files of floats need none.
    pub range: Option<[f64; 2]>,
    /// A callback that is told the number of rows each time that some go to a file.
    pub on_rows_written: &'a (dyn Fn(u64) + Sync),
}

/// What was counted while a tile was written.
#[derive(Default)]
pub struct TileStats {
    pub values: ValueStats,
    pub clipped_pixels: u64,
    pub write_time: Duration,
}

impl TilePipeline<'_> {
    /// Writes the tile to `outputs`, one for each of its `files`. They are not committed.
    pub fn write(&self, outputs: &mut [Output]) -> Result<TileStats> {
        let info = ImageInfo { grid: &self.grid, encoding: self.job.encoding, geo: self.generator.graph().geo() };
        let mut stats = TileStats::default();
        self.job.container.write(outputs, &info, &mut |sink| {
            stats = self.stream_bands(sink)?;
            Ok(())
        })?;
        Ok(stats)
    }

    fn stream_bands(&self, sink: RowSink) -> Result<TileStats> {
        let mut writer = BandWriter::new(self, sink);
        let mut values = ValueStats::default();
        let mut evaluate = |band: &mut Band, rows: &MapGrid| {
            band.evaluate(self.generator, self.backend, &self.job.content, rows, &mut values)
        };

        if rayon::current_num_threads() == 1 {
            // One thread has nothing to overlap, and a second band would only crowd its cache.
            let mut band = Band::default();
            for rows in self.bands() {
                evaluate(&mut band, &rows)?;
                writer.write(&band)?;
            }
        } else {
            // In the first iteration `ready` has no rows, and nothing is written.
            let mut ready = Band::default();
            let mut next = Band::default();
            for rows in self.bands() {
                let (written, evaluated) = rayon::join(|| writer.write(&ready), || evaluate(&mut next, &rows));
                written?;
                evaluated?;
                std::mem::swap(&mut ready, &mut next);
            }
            writer.write(&ready)?;
        }
        Ok(TileStats { values, clipped_pixels: writer.clipped_pixels, write_time: writer.write_time })
    }

    /// The pixels of each band, in the order of the file.
    fn bands(&self) -> impl Iterator<Item = MapGrid> {
        let [_, height] = self.grid.size;
        let rows_per_band = self.rows_per_band();
        (0..height).step_by(rows_per_band).map(move |start| {
            let end = height.min(start + rows_per_band);
            let rows = if self.job.is_south_first() { height - end..height - start } else { start..end };
            self.grid.rows(rows)
        })
    }

    fn rows_per_band(&self) -> usize {
        let [width, _] = self.grid.size;
        let wanted_pixels = if self.generator.backend() == Backend::Gpu {
            MAX_BAND_VALUES
        } else {
            // One thread is fastest on a band that stays in its cache.
            let threads = rayon::current_num_threads();
            let steps = if threads == 1 { 1 } else { STEPS_PER_THREAD * threads };
            (steps * BAND_STEP * width).max(MIN_BAND_PIXELS)
        };
        let values_per_pixel = 1 + self.job.content.weights.len();
        let pixels = wanted_pixels.min(MAX_BAND_VALUES / values_per_pixel);
        (pixels / width / BAND_STEP).max(1) * BAND_STEP
    }
}

/// The second half of the pipeline, which turns bands into pixels and hands them to the container.
struct BandWriter<'a> {
    tile: &'a TilePipeline<'a>,
    sink: RowSink<'a>,
    encoder: PixelEncoder,
    /// One layer of one band. The buffer is reused for all of them.
    pixels: Vec<u8>,
    clipped_pixels: u64,
    write_time: Duration,
}

impl<'a> BandWriter<'a> {
    fn new(tile: &'a TilePipeline<'a>, sink: RowSink<'a>) -> Self {
        let encoder = PixelEncoder {
            kind: tile.job.content.kind,
            encoding: tile.job.encoding,
            range: tile.range.unwrap_or_default(),
            spacing: tile.grid.spacing,
            is_big_endian: tile.job.container == Container::Png,
            is_green_down: tile.job.is_green_down(),
        };
        Self { tile, sink, encoder, pixels: Vec::new(), clipped_pixels: 0, write_time: Duration::ZERO }
    }

    /// Writes a band to each of the tile's files.
    fn write(&mut self, band: &Band) -> Result<()> {
        if band.height == 0 {
            return Ok(());
        }
        let started = Instant::now();
        let job = self.tile.job;
        let values_are_pixels =
            job.encoding == Encoding::Float && job.content.kind == MapKind::Height && !job.is_south_first();
        for (output_index, &file) in self.tile.files.iter().enumerate() {
            let pixels: &[u8] = if values_are_pixels {
                bytemuck::cast_slice(band.values())
            } else {
                self.encode(band, job.layer(file));
                &self.pixels
            };
            (self.sink)(output_index, pixels).map_err(|error| write_error(&job.path(file))(error))?;
            (self.tile.on_rows_written)(band.height as u64);
        }
        self.write_time += started.elapsed();
        Ok(())
    }

    /// Fills `self.pixels` with one layer of a band, with its rows in the order of the file.
    fn encode(&mut self, band: &Band, layer: usize) {
        let is_south_first = self.tile.job.is_south_first();
        let row_bytes = band.width * self.encoder.encoding.pixel_bytes();
        self.pixels.resize(band.height * row_bytes, 0);
        let clipped_per_row = self.pixels.par_chunks_mut(row_bytes).enumerate().map(|(file_row, bytes)| {
            let row = if is_south_first { band.height - 1 - file_row } else { file_row };
            self.encoder.encode_row(band, row, layer, bytes)
        });
        self.clipped_pixels += clipped_per_row.sum::<u64>();
    }
}
