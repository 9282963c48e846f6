//! The dispatches that take a batch from coordinates to triangles.

use super::layout::Batch;
use super::shader::Module;
use super::{ChunkJob, Gpu};
use crate::constants::{MAX_WORKGROUPS_PER_ROW, WORKGROUP_SIZE};
use crate::wgsl::Library;

#[derive(Clone, Copy)]
pub enum Launch {
    Groups([usize; 2]),
    Invocations(usize),
    /// By one of `Control::groups`.
    Indirect(u64),
}

pub fn stages<'a>(gpu: &'a Gpu, job: &'a ChunkJob, batch: &Batch) -> Vec<(&'a Module, &'static str, Launch)> {
    use Launch::*;
    let (density, mesher) = (job.shader.module(), gpu.mesher.get_or_init(|| Module::new(gpu, "", Library::Mesher)));
    let [rows, columns, chunks] = [batch.rows.max_element(), batch.columns, batch.chunks].map(|count| count as usize);
    let blocks = Invocations(chunks * job.blocks.count());
    let editor = job.edits.as_ref().map(|_| gpu.editor.get_or_init(|| Module::new(gpu, "", Library::Edits)));
    let mut stages = vec![
        (density, "rows", Groups([(rows * job.blocks.samples_per_side()).div_ceil(WORKGROUP_SIZE), 3])),
        (density, "columns", Invocations(columns * job.blocks.samples_per_side().pow(2))),
        (density, "tiles", Invocations(columns * job.blocks.tile_count())),
        (density, "bound", blocks),
        (mesher, "open_pages", Invocations(1)),
        (density, "evaluate", Indirect(0)),
        (mesher, "signs", Indirect(1)),
    ];
    stages.extend(editor.map(|editor| (editor, "edit_signs", blocks)));
    stages.extend([
        (mesher, "classify", blocks),
        (mesher, "open_pages", Invocations(1)),
        (density, "evaluate", Indirect(0)),
    ]);
    stages.extend(editor.map(|editor| (editor, "edit_values", Indirect(2))));
    stages.extend([(mesher, "scan_blocks", Groups([chunks, 1])), (mesher, "scan_chunks", Invocations(1))]);
    match job.layout.is_blocky() {
        true => stages.push((mesher, "list_faces", Indirect(1))),
        false => stages.extend([(mesher, "list_cells", Indirect(1)), (mesher, "emit", Indirect(0))]),
    }
    stages
}

impl Launch {
    pub fn dispatch(self, pass: &mut wgpu::ComputePass, sizes: &wgpu::Buffer) {
        match self {
            Self::Groups([x, y]) => pass.dispatch_workgroups(x as u32, y as u32, 1),
            Self::Invocations(count) => {
                let groups = count.div_ceil(WORKGROUP_SIZE);
                Self::Groups([groups.min(MAX_WORKGROUPS_PER_ROW), groups.div_ceil(MAX_WORKGROUPS_PER_ROW)])
                    .dispatch(pass, sizes);
            }
            Self::Indirect(nth) => pass.dispatch_workgroups_indirect(sizes, nth * size_of::<[u32; 4]>() as u64),
        }
    }
}
