//! Schedules a job, seed by seed and tile by tile, and keeps its progress and its report.
//!
//! A large tile keeps all threads busy by itself, so large tiles are written one at a time. Small ones are written
//! side by side. Each tile goes through the [`pipeline`](super::pipeline).

use super::fingerprint::Fingerprinter;
use super::job::{Job, sidecar_path};
use super::pipeline::{MIN_BAND_PIXELS, TilePipeline};
use super::{HeightmapReport, range, sidecar};
use crate::error::Result;
use crate::export::Progress;
use crate::export::output::{Output, remove_leftovers};
use crate::generator::{BackendImpl, Generator};
use crate::sync::lock;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// Tiles of at most this many pixels are written side by side.
const MAX_SMALL_TILE_PIXELS: usize = 2 * MIN_BAND_PIXELS;

/// An export in progress.
pub struct Exporter<'a> {
    job: &'a Job,
    progress: Progress<'a>,
    /// The rows that have been written or skipped, over all files.
    rows_done: AtomicU64,
    report: Mutex<HeightmapReport>,
}

/// What a seed's tiles share.
struct SeedContext<'a> {
    /// A generator that is set to the seed.
    generator: &'a Generator,
    fingerprinter: Fingerprinter<'a>,
    /// The values of the lowest and the highest code. Files of floats need none.
    range: Option<[f64; 2]>,
}

impl<'a> Exporter<'a> {
    pub fn new(job: &'a Job, progress: Progress<'a>) -> Self {
        let report = HeightmapReport { warnings: job.warnings.clone(), ..HeightmapReport::default() };
        Self { job, progress, rows_done: AtomicU64::new(0), report: Mutex::new(report) }
    }

    pub fn write_all(self, generator: &Generator) -> Result<HeightmapReport> {
        let job = self.job;
        if job.resumes {
            remove_leftovers(&mut job.paths().flat_map(|path| [sidecar_path(&path), path]))?;
        }
        self.for_each_group(job.files.clone(), job.files_per_seed(), &|files| self.write_seed(generator, files))?;
        Ok(self.final_report())
    }

    /// Cuts a range of files at each multiple of `group_size`, and calls `write` on each part, in parallel if the tiles
    /// are small. A shard may start or end within a group, so the first and the last part may be short.
    fn for_each_group(
        &self,
        files: Range<u64>,
        group_size: u64,
        write: &(dyn Fn(Range<u64>) -> Result<()> + Sync),
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let groups = files.start / group_size..files.end.div_ceil(group_size);
        let write_group = |group: u64| {
            let start = files.start.max(group * group_size);
            let end = files.end.min((group + 1) * group_size);
            write(start..end)
        };
        if self.job.content.grid.pixels() <= MAX_SMALL_TILE_PIXELS {
            return groups.into_par_iter().try_for_each(write_group);
        }
        for group in groups {
            write_group(group)?;
        }
        Ok(())
    }

    /// Writes files that are all of one seed.
    fn write_seed(&self, generator: &Generator, files: Range<u64>) -> Result<()> {
        let job = self.job;
        let mut generator = generator.clone();
        generator.set_seed(job.seed(files.start))?;
        let fingerprinter = Fingerprinter::new(job, &generator);

        // Finding the range may take a pass over the whole map, which is wasted if every file is skipped.
        let has_work = files.clone().any(|file| !self.can_skip(&fingerprinter, file));
        let range = if has_work { range::choose(job, &generator)? } else { None };

        let seed = SeedContext { generator: &generator, fingerprinter, range };
        self.for_each_group(files, job.layers, &|files| self.write_or_skip_tile(&seed, files))
    }

    fn can_skip(&self, fingerprinter: &Fingerprinter, file: u64) -> bool {
        self.job.resumes && sidecar::is_complete(&self.job.path(file), &fingerprinter.fingerprint(file))
    }

    /// Writes those of one tile's files that cannot be skipped.
    fn write_or_skip_tile(&self, seed: &SeedContext, files: Range<u64>) -> Result<()> {
        let missing: Vec<u64> = files.clone().filter(|&file| !self.can_skip(&seed.fingerprinter, file)).collect();
        let skipped_files = files.end - files.start - missing.len() as u64;
        lock(&self.report).skipped_files += skipped_files;
        self.advance(skipped_files * self.rows_per_file());
        if missing.is_empty() {
            return Ok(());
        }
        seed.generator.with_fallback(|backend| self.write_tile(seed, backend, &missing))
    }

    /// Writes and commits files that are all of one tile.
    fn write_tile(&self, seed: &SeedContext, backend: &dyn BackendImpl, files: &[u64]) -> Result<()> {
        let job = self.job;
        // These are made first, while they name this back end. Another tile may cause a fallback in the meantime.
        let fingerprints: Vec<String> = files.iter().map(|&file| seed.fingerprinter.fingerprint(file)).collect();
        let mut outputs = files.iter().map(|&file| Output::create(&job.path(file))).collect::<Result<Vec<_>>>()?;

        let pipeline = TilePipeline {
            job,
            generator: seed.generator,
            backend,
            files,
            grid: job.tile_grid(files[0]),
            range: seed.range,
            on_rows_written: &|rows| self.advance(rows),
        };
        let stats = pipeline.write(&mut outputs)?;

        for ((output, &file), fingerprint) in outputs.into_iter().zip(files).zip(fingerprints) {
            let description = sidecar::describe(job, file, seed.range, stats.values.extremes);
            sidecar::commit(output, description.sidecar, fingerprint)?;
            if let Some(instructions) = description.import_instructions
                && file == job.files.start
            {
                lock(&self.report).import = Some(format!("{}: {instructions}", job.path(file).display()));
            }
        }

        let mut report = lock(&self.report);
        report.files += files.len() as u64;
        report.clipped_pixels += stats.clipped_pixels;
        report.air_columns += stats.values.air_columns;
        report.ground_columns += stats.values.ground_columns;
        report.write_time += stats.write_time;
        Ok(())
    }

    fn rows_per_file(&self) -> u64 {
        self.job.content.grid.size[1] as u64
    }

    /// Counts some more rows as done, and reports the progress.
    fn advance(&self, rows: u64) {
        let file_count = self.job.files.end - self.job.files.start;
        let total_rows = file_count as f64 * self.rows_per_file() as f64;
        let rows_done = self.rows_done.fetch_add(rows, Ordering::Relaxed) + rows;
        // A tile that is redone after a fallback counts some rows twice.
        (self.progress)((rows_done as f64 / total_rows).min(1.0));
    }

    /// The report, with a warning for each count that should have been 0.
    fn final_report(&self) -> HeightmapReport {
        let mut report = lock(&self.report).clone();
        let HeightmapReport { clipped_pixels, air_columns, ground_columns, .. } = report;
        let [bottom, top] = self.job.content.grid.y_range;
        if clipped_pixels > 0 {
            report.warnings.push(format!("{clipped_pixels} pixels were clipped: they lie outside the range"));
        }
        if air_columns > 0 {
            let warning =
                format!("{air_columns} columns have no surface, and were given the y-range's bottom, {bottom}");
            report.warnings.push(warning);
        }
        if ground_columns > 0 {
            let warning =
                format!("{ground_columns} columns start in the ground, and were given the y-range's top, {top}");
            report.warnings.push(warning);
        }
        report
    }
}
