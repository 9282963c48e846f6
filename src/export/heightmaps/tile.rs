//! Runs a job: seed by seed, tile by tile, and band by band. A band is made while the last one is written.

use super::band::{Band, Extremes, Tally};
use super::containers::{BAND_STEP, Container, Layout, Sink};
use super::job::Job;
use super::pixels::{Encoding, Painter};
use super::{HeightmapReport, MapKind, range, sidecar};
use crate::error::Result;
use crate::export::output::{Output, failed, remove_leftovers};
use crate::generator::{Backend, BackendImpl, Generator};
use crate::grid::MapGrid;
use crate::sync::lock;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// In a band: enough to be worth a thread's while, and to be worth a submission.
const FEWEST_PIXELS: usize = 1 << 18;
const MAX_PIXELS: usize = 1 << 22;

pub struct Run<'a> {
    job: &'a Job,
    progress: &'a (dyn Fn(f64) + Sync),
    /// Of all files.
    rows_done: AtomicU64,
    report: Mutex<HeightmapReport>,
}

/// What a seed's tiles share.
struct Seed {
    generator: Generator,
    recipe: blake3::Hasher,
    range: Option<[f64; 2]>,
}

/// What writing one tile found.
struct Written {
    tally: Tally,
    clipped_pixels: u64,
    time: Duration,
}

impl<'a> Run<'a> {
    pub fn new(job: &'a Job, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        let report = HeightmapReport { warnings: job.warnings.clone(), ..HeightmapReport::default() };
        Self { job, progress, rows_done: AtomicU64::new(0), report: Mutex::new(report) }
    }

    pub fn write_all(self, generator: &Generator) -> Result<HeightmapReport> {
        let job = self.job;
        if job.resumes {
            remove_leftovers(
                job.files.clone().map(|file| job.path(file)).flat_map(|path| [sidecar::path(&path), path]),
            )?;
        }
        self.in_groups(job.files.clone(), job.tiles() * job.layers, |files| self.write_seed(generator, files))?;
        let (mut report, [bottom, top]) = (lock(&self.report).clone(), job.content.grid.y_range);
        let warnings = [
            (report.clipped_pixels, "pixels were clipped: they lie outside the range".into()),
            (report.air_columns, format!("columns have no surface, and were given the y-range's bottom, {bottom}")),
            (report.ground_columns, format!("columns start in the ground, and were given the y-range's top, {top}")),
        ];
        report
            .warnings
            .extend(warnings.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
        Ok(report)
    }

    /// Cuts a run of files at each multiple of `size`. Files too small to keep all threads busy are made side by side.
    fn in_groups(&self, files: Range<u64>, size: u64, write: impl Fn(Range<u64>) -> Result<()> + Sync) -> Result<()> {
        let group = |nth: u64| {
            Some(files.start.max(nth * size)..files.end.min((nth + 1) * size)).filter(|files| !files.is_empty())
        };
        let mut groups = files.start / size..files.end.div_ceil(size);
        if self.job.content.grid.pixels() <= 2 * FEWEST_PIXELS {
            return groups.into_par_iter().filter_map(group).try_for_each(&write);
        }
        groups.try_for_each(|nth| group(nth).map_or(Ok(()), &write))
    }

    fn write_seed(&self, generator: &Generator, files: Range<u64>) -> Result<()> {
        let (job, mut generator) = (self.job, generator.clone());
        generator.set_seed(job.seed(files.start))?;
        let mut seed = Seed { recipe: sidecar::recipe(job, &generator), generator, range: None };
        if files.clone().any(|file| self.is_due(&seed, file)) {
            seed.range = self.range(&seed.generator)?;
        }
        self.in_groups(files, job.layers, |files| {
            let due: Vec<u64> = files.clone().filter(|&file| self.is_due(&seed, file)).collect();
            let skipped = files.end - files.start - due.len() as u64;
            lock(&self.report).skipped_files += skipped;
            self.advance(skipped * job.content.grid.size[1] as u64);
            if due.is_empty() {
                Ok(())
            } else {
                seed.generator.with_fallback(|backend| self.write_tile(&seed, backend, &due))
            }
        })
    }

    fn is_due(&self, seed: &Seed, file: u64) -> bool {
        let fingerprint = || sidecar::fingerprint(&seed.recipe, self.job, &seed.generator, file);
        !(self.job.resumes && sidecar::is_complete(&self.job.path(file), &fingerprint()))
    }

    /// Files of plain floats need none.
    fn range(&self, generator: &Generator) -> Result<Option<[f64; 2]>> {
        let Job { content, encoding, .. } = self.job;
        Ok(match (encoding.own_range().or(content.range), content.kind) {
            (Some(range), _) => Some(range),
            (_, MapKind::Slope) => Some([0.0, 90.0]),
            (_, MapKind::Hillshade) => Some([0.0, 1.0]),
            _ if *encoding == Encoding::Float => None,
            _ => {
                let node = content.node.as_ref().map(|name| generator.graph().float_node(name)).transpose()?;
                let extremes =
                    generator.with_fallback(|backend| range::extremes(generator, backend, node, &self.job.whole()))?;
                let [low, high] = extremes.0.map(f64::from);
                Some([low, if high > low { high } else { (low + 1.0).max(low.next_up()) }])
            }
        })
    }

    fn advance(&self, rows: u64) {
        let total = (self.job.files.end - self.job.files.start) as f64 * self.job.content.grid.size[1] as f64;
        (self.progress)(((self.rows_done.fetch_add(rows, Ordering::Relaxed) + rows) as f64 / total).min(1.0));
    }

    /// The files are all of one tile.
    fn write_tile(&self, seed: &Seed, backend: &dyn BackendImpl, files: &[u64]) -> Result<()> {
        let (job, grid) = (self.job, self.job.tile(files[0] / self.job.layers));
        let fingerprints: Vec<_> =
            files.iter().map(|&file| sidecar::fingerprint(&seed.recipe, job, &seed.generator, file)).collect();
        let mut outputs = files.iter().map(|&file| Output::create(&job.path(file))).collect::<Result<Vec<_>>>()?;
        let layout = Layout { grid: &grid, encoding: job.encoding, geo: seed.generator.graph().geo() };
        let tally = Tally { extremes: Extremes::NONE, air_columns: 0, ground_columns: 0 };
        let mut written = Written { tally, clipped_pixels: 0, time: Duration::ZERO };
        job.container
            .write(&mut outputs, &layout, |sink| self.stream(seed, backend, &grid, files, sink, &mut written))?;

        for ((output, &file), fingerprint) in outputs.into_iter().zip(files).zip(fingerprints) {
            let (sidecar, words) = sidecar::describe(job, file, seed.range, written.tally.extremes);
            sidecar::commit(output, sidecar, fingerprint)?;
            if let Some(words) = words.filter(|_| file == job.files.start) {
                lock(&self.report).import = Some(format!("{}: {words}", job.path(file).display()));
            }
        }
        let mut report = lock(&self.report);
        report.files += files.len() as u64;
        report.clipped_pixels += written.clipped_pixels;
        report.air_columns += written.tally.air_columns;
        report.ground_columns += written.tally.ground_columns;
        report.write_time += written.time;
        Ok(())
    }

    fn stream(
        &self,
        seed: &Seed,
        backend: &dyn BackendImpl,
        grid: &MapGrid,
        files: &[u64],
        sink: Sink,
        written: &mut Written,
    ) -> Result<()> {
        let (job, [width, height], is_flipped) = (self.job, grid.size, self.job.is_south_first());
        let painter = Painter {
            kind: job.content.kind,
            encoding: job.encoding,
            range: seed.range.unwrap_or_default(),
            spacing: grid.spacing,
            is_big_endian: job.container == Container::Png,
        };
        let (mut bytes, row_bytes) = (Vec::new(), width * job.encoding.bytes());
        let Written { tally, clipped_pixels, time } = written;
        let mut write = |band: &Band| {
            let (started, rows) = (Instant::now(), band.size[1]);
            for (nth, &file) in files.iter().enumerate().filter(|_| rows > 0) {
                let mut pixels = bytemuck::cast_slice(band.heights());
                // Plain floats are their own pixels.
                if (job.encoding, painter.kind, is_flipped) != (Encoding::Float, MapKind::Height, false) {
                    bytes.resize(rows * row_bytes, 0);
                    let paint = |(row, bytes)| {
                        painter.paint(
                            band,
                            if is_flipped { rows - 1 - row } else { row },
                            (file % job.layers) as usize,
                            bytes,
                        )
                    };
                    *clipped_pixels += bytes.par_chunks_mut(row_bytes).enumerate().map(paint).sum::<u64>();
                    pixels = &bytes;
                }
                sink(nth, pixels).map_err(|error| failed(&job.path(file))(error))?;
                self.advance(rows as u64);
            }
            *time += started.elapsed();
            Result::<()>::Ok(())
        };
        let (band_rows, [mut last, mut next]) = (self.band_rows(&seed.generator), <[Band; 2]>::default());
        for first in (0..height).step_by(band_rows) {
            let end = height.min(first + band_rows);
            let rows = grid.rows(if is_flipped { height - end..height - first } else { first..end });
            // One thread has nothing to overlap, and a second band would only crowd its cache.
            if rayon::current_num_threads() == 1 {
                write(&last).and_then(|()| last.fill(&seed.generator, backend, job, &rows, tally))?;
                continue;
            }
            let (wrote, made) = rayon::join(|| write(&last), || next.fill(&seed.generator, backend, job, &rows, tally));
            wrote.and(made)?;
            std::mem::swap(&mut last, &mut next);
        }
        write(&last)
    }

    fn band_rows(&self, generator: &Generator) -> usize {
        let (width, planes) = (self.job.content.grid.size[0], 1 + self.job.content.weights.len());
        let threads = rayon::current_num_threads();
        // One thread is fastest on a band that stays in its cache. Several need a few shares each.
        let shares = if threads == 1 { 1 } else { 4 * threads };
        let wanted = if generator.backend() == Backend::Gpu {
            MAX_PIXELS
        } else {
            (shares * BAND_STEP * width).max(FEWEST_PIXELS)
        };
        (wanted.min(MAX_PIXELS / planes) / width / BAND_STEP).max(1) * BAND_STEP
    }
}
