//! Runs a mesh export whose settings have been checked. One batch is written while the next is meshed.

use super::chunk_finder::ChunkFinder;
use super::encoder::Piece;
use super::files::{Format, MeshFiles};
use super::pieces::{Finishing, Pieces, Source};
use super::sink::Sink;
use super::{MeshExport, MeshReport};
use crate::error::{Result, require};
use crate::export::Progress;
use crate::generator::Generator;
use crate::grid::{Aabb, MesherKind, Selection};
use crate::mesh::Welder;
use glam::IVec3;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::time::Instant;

/// The most triangles in a merged mesh. They take about 5 GB while they are joined.
const MAX_MERGED_TRIANGLES: usize = 1 << 26;
/// A cap lies this many voxels inside the box, so that rounding cannot put the samples on its faces in the ground.
const CAP_INSET: f64 = 1.0 / 64.0;
/// Godot is slow to import more objects than this, since each is a node.
const MAX_QUICK_GODOT_OBJECTS: u64 = 20_000;
/// The most objects in one file for Godot. Their nodes take about 600 MB while it is written.
const MAX_GODOT_OBJECTS: u64 = 1 << 20;
const ADVICE_FOR_MANY_OBJECTS: &str = "for so many, fill a MultiMesh from the CSV or JSON of `landform scatter`";
/// When merging, this share of the error is spent on the chunks, side by side, which saves time and memory on flat
/// ground. The rest is spent on the whole mesh, where it also frees their borders.
const ERROR_SHARE_FOR_CHUNKS: f64 = 1.0 / 8.0;
/// An STL earns a warning if rounding to f32 moves its corners by more than this many voxels.
const MAX_QUIET_STL_ROUNDING: f64 = 1.0 / 64.0;

pub struct Job<'a> {
    pub export: &'a MeshExport,
    pub generator: &'a Generator,
    /// The chunks of all shards.
    pub selection: Selection,
    /// Those of this shard.
    pub ordinals: Range<u64>,
    pub files: Option<MeshFiles>,
}

impl Job<'_> {
    pub fn run(&self, progress: Progress) -> Result<MeshReport> {
        let mut sink = Sink::open(self.files.as_ref(), &self.selection, self.ordinals.clone())?;
        let mut report = MeshReport { chunks: self.ordinals.end - self.ordinals.start, ..MeshReport::default() };

        if self.export.is_merged {
            let merged = self.merge(&mut report, progress)?;
            write(&mut sink, vec![merged], &mut report)?;
        } else {
            let count_and_write = |batch: Vec<Piece>, report: &mut MeshReport| {
                report.count_chunks(&batch);
                write(&mut sink, batch, report)
            };
            self.for_each_batch(self.export.simplify, &mut report, progress, count_and_write)?;
        }
        if self.export.has_objects && !self.has_file_for_each_chunk() {
            self.write_objects(&mut sink, &mut report)?;
        }
        let started = Instant::now();
        sink.finish()?;
        report.write_time += started.elapsed();
        progress(1.0);

        self.warn(&mut report)?;
        Ok(report)
    }

    fn has_file_for_each_chunk(&self) -> bool {
        self.files.as_ref().is_some_and(|files| files.pattern.has_fields())
    }

    /// The box that the meshes fill, in metres.
    fn meshed_box(&self) -> Aabb {
        if self.export.is_capped { self.export.region.rounded_out() } else { self.selection.aabb() }
    }

    /// The generator of the ground's meshes, which is cut to the box if they are capped.
    fn ground_generator(&self) -> Generator {
        if !self.export.is_capped {
            return self.generator.clone();
        }
        let layout = self.selection.layout();
        let Aabb { min, max } = self.meshed_box();
        let solid = match layout.mesher {
            MesherKind::Nets => Aabb { min, max }.expanded(-CAP_INSET * layout.voxel),
            // A cube reaches from its sample to the next.
            MesherKind::Blocky => Aabb { min: min - layout.voxel / 2.0, max: max - layout.voxel / 2.0 },
        };
        // Chunks read samples a little beyond themselves.
        let coarsest_level = self.selection.key_at(self.selection.ordinals().end - 1).level;
        let sampled = self.selection.aabb().expanded(layout.at_level(coarsest_level).chunk_metres());
        self.generator.cut_to(solid, sampled)
    }

    /// Hands each batch of pieces to `consume`, while the next is meshed.
    fn for_each_batch(
        &self,
        simplify: Option<f64>,
        report: &mut MeshReport,
        progress: Progress,
        mut consume: impl FnMut(Vec<Piece>, &mut MeshReport) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { export, generator, selection, ordinals, .. } = self;
        let ground = self.ground_generator();
        let water = generator.water_as_terrain().filter(|_| export.has_water);
        // Water is smooth, even beside cubes.
        let water_selection = selection.with_mesher(MesherKind::Nets);
        let objects_within = (export.has_objects && self.has_file_for_each_chunk()).then(|| self.meshed_box());
        let finishing =
            Finishing { simplify, objects_within, water_within: export.is_capped.then(|| self.meshed_box()) };
        let needs_finishing = self.files.is_some() || export.has_water || simplify.is_some();
        let mut pieces = Pieces {
            generator,
            selection,
            ground: Source::new(Some(ground.chunks_at(selection, ordinals.clone()))),
            water: Source::new(water.as_ref().map(|water| water.chunks_at(&water_selection, ordinals.clone()))),
            with_objects: if objects_within.is_some() { self.chunks_with_objects()? } else { VecDeque::new() },
            finishing: needs_finishing.then_some(finishing),
        };

        // The first iteration has nothing to consume yet.
        let mut pending = Some(Vec::<Piece>::new());
        while let Some(batch) = pending {
            if let Some(last) = batch.iter().rev().find_map(Piece::key_unless_empty) {
                progress((selection.ordinal_of(&last) - ordinals.start) as f64 / report.chunks as f64);
            }
            let (consumed, next_batch) = rayon::join(|| consume(batch, report), || pieces.next_batch());
            consumed?;
            pending = next_batch?;
        }
        Ok(())
    }

    /// Joins all the ground into one mesh, and all the water into another.
    fn merge(&self, report: &mut MeshReport, progress: Progress) -> Result<Piece> {
        let layout = self.selection.layout();
        let origin = self.export.region.rounded_out().center();
        let mut ground = Welder::new(origin, layout.voxel, layout.is_blocky());
        let mut water = Welder::new(origin, layout.voxel, false);
        let error_for_chunks = self.export.simplify.map(|metres| metres * ERROR_SHARE_FOR_CHUNKS);

        self.for_each_batch(error_for_chunks, report, progress, |batch, report| {
            report.count_chunks(&batch);
            for piece in &batch {
                for (welder, chunk) in [(&mut ground, &piece.ground), (&mut water, &piece.water)] {
                    if let Some(chunk) = chunk {
                        welder.add(chunk);
                    }
                }
            }
            require!(
                ground.triangle_count() + water.triangle_count() <= MAX_MERGED_TRIANGLES,
                "the merged mesh is past the limit of 2^26 triangles; use a smaller box or larger voxels"
            );
            Ok(())
        })?;

        let mut ground = ground.finish();
        if let (Some(chunk), Some(metres)) = (&ground, self.export.simplify) {
            ground = chunk.simplified(metres * (1.0 - ERROR_SHARE_FOR_CHUNKS))?;
        }
        Ok(Piece { name: "terrain".into(), ground, water: water.finish(), ..Piece::default() })
    }

    /// The ordinals of this shard's chunks that hold objects, in order.
    fn chunks_with_objects(&self) -> Result<VecDeque<u64>> {
        let mut aabb = self.meshed_box();
        if !self.export.shard.is_whole() {
            let aabb_at = |ordinal| self.selection.key_at(ordinal).aabb(self.selection.layout());
            let Some(of_shard) = self.ordinals.clone().map(aabb_at).reduce(Aabb::union) else {
                return Ok(VecDeque::new());
            };
            aabb = aabb.intersection(of_shard);
        }
        let finder = ChunkFinder::new(&self.selection);
        let mut ordinals = BTreeSet::new();
        for patch in self.generator.scatter_within(aabb, &[]) {
            ordinals.extend(patch?.objects.iter().filter_map(|object| finder.ordinal_at(object.position)));
        }
        Ok(ordinals.into_iter().filter(|ordinal| self.ordinals.contains(ordinal)).collect())
    }

    /// Adds the objects of all the chunks to the one file.
    fn write_objects(&self, sink: &mut Sink, report: &mut MeshReport) -> Result<()> {
        let finder = ChunkFinder::new(&self.selection);
        for patch in self.generator.scatter_within(self.meshed_box(), &[]) {
            let mut patch = patch?;
            patch.objects.retain(|object| finder.ordinal_at(object.position).is_some());
            if !patch.objects.is_empty() {
                write(sink, vec![Piece { objects: vec![patch], ..Piece::default() }], report)?;
            }
            require!(
                !self.export.is_for_godot() || report.objects <= MAX_GODOT_OBJECTS,
                "the objects are past the limit of 2^20 in one file for Godot; {ADVICE_FOR_MANY_OBJECTS}"
            );
        }
        Ok(())
    }

    /// Adds a warning for each result that is probably not what was meant.
    fn warn(&self, report: &mut MeshReport) -> Result<()> {
        let export = self.export;
        if export.shard.is_whole() && report.triangles == 0 {
            report.warnings.push(self.no_surface_warning()?);
        }
        if export.shard.is_whole() && export.has_water && report.water_triangles == 0 {
            let warning = "the box holds no water: its surface is in the ground there, or outside the box";
            report.warnings.push(warning.into());
        }
        if export.is_for_godot() && self.generator.graph().layers().count() > 4 {
            report.warnings.push("Godot gets only the first four layers, in UV and UV2".into());
        }
        if export.is_for_godot() && report.objects > MAX_QUICK_GODOT_OBJECTS {
            let count = report.objects;
            let warning = format!("Godot makes a node of each of the {count} objects; {ADVICE_FOR_MANY_OBJECTS}");
            report.warnings.push(warning);
        }
        let Aabb { min, max } = self.meshed_box();
        let f32_rounding = min.abs().max(max.abs()).max_element() * f64::from(f32::EPSILON) / 2.0;
        let is_stl = self.files.as_ref().is_some_and(|files| files.format == Format::Stl);
        if is_stl && f32_rounding > MAX_QUIET_STL_ROUNDING * self.selection.layout().voxel {
            let harm = "this far from the origin, an STL's 32-bit positions distort triangles and lose some";
            report.warnings.push(format!("{harm}; write a .glb, .ply or .obj"));
        }
        Ok(())
    }

    /// Advice for a selection without triangles. It is all ground or all air, so one point tells which.
    fn no_surface_warning(&self) -> Result<String> {
        let key = self.selection.key_at(0);
        let corner = self.selection.layout().at_level(key.level).position(key.index, IVec3::ZERO);
        let mut ground = [self.generator.unedited_ground_at(corner)?];
        self.generator.edit_samples(&[corner], &mut ground)?;
        let advice = if ground[0].is_ground() {
            "it is all ground; try a higher or larger one"
        } else {
            "it is all air; try a lower or larger one"
        };
        Ok(format!("the box holds no surface: {advice}"))
    }
}

/// Writes pieces, and counts what they hold.
fn write(sink: &mut Sink, pieces: Vec<Piece>, report: &mut MeshReport) -> Result<()> {
    for Piece { ground, water, objects, .. } in &pieces {
        if let Some(chunk) = ground {
            report.vertices += chunk.mesh.vertices.len() as u64;
            report.triangles += chunk.mesh.triangle_count() as u64;
        }
        report.water_triangles += water.as_ref().map_or(0, |chunk| chunk.mesh.triangle_count() as u64);
        report.objects += objects.iter().map(|patch| patch.objects.len() as u64).sum::<u64>();
    }
    let started = Instant::now();
    let written = sink.add(&pieces);
    // Freeing the meshes here overlaps the meshing too.
    drop(pieces);
    report.write_time += started.elapsed();
    written
}

impl MeshReport {
    fn count_chunks(&mut self, pieces: &[Piece]) {
        self.meshed_chunks += pieces.iter().filter(|piece| piece.ground.is_some()).count() as u64;
    }
}
