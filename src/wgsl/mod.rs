//! Transpiles plans to WGSL text.
//!
//! A shader is a graph's part, [`Transpiled`], followed by a hand-written [`Library`] that has the entry points and the
//! kernels. The graph's part has one function for each *stage* of a plan, which is the steps that depend on the same
//! axes. `shaders/graph/placeholder.wgsl` lists all that it defines.

mod calls;
mod grouping;
mod library;
mod raster;
mod shared_loop;
mod stages;
mod statement;
#[cfg(test)]
mod tests;

pub use library::Library;
pub use raster::RasterShader;

use crate::assets::{Shared, Table};
use crate::plan::{DensityPlans, MapTable, Plan, Stage};
use stages::PlanWriter;

/// A graph's part of a shader, and what must be bound to it.
#[derive(Default)]
pub struct Transpiled {
    pub text: String,
    /// The assets' tables, which the shader's buffer `tables` must start with, one after another.
    pub tables: Vec<Shared<Table>>,
    /// The tables of map nodes, which may lie anywhere in that buffer. `uniforms` begins with two words for each: the
    /// index of its first value, and its width.
    pub map_tables: Vec<MapTable>,
    /// The number of words in the shader's `uniforms`. Those of a plan of bounds follow those of the plan of values.
    pub uniforms: usize,
    /// The number of elements in the shader's `octaves`, which are in the same order.
    pub octaves: usize,
    /// The number of lines of statements. With `call_sites`, it predicts how long a driver takes to compile the shader.
    pub steps: usize,
    /// The number of calls to kernels that have loops. A driver inlines the kernel at each.
    pub call_sites: usize,
}

impl Transpiled {
    /// Transpiles a plan of values, for [`Library::Pixels`] and [`Library::Surface`].
    pub fn values(plan: &Plan) -> Self {
        let mut module = Self::reading_maps_of(&[plan]);
        module.write_values(plan, plan.schedule.outputs.len());
        module.text += "const BOUNDS_SLOTS = vec4(0u);\n";
        module.write_array_lengths();
        module
    }

    /// Transpiles a density's plans of values and of block bounds, for [`Library::Search`] and [`Library::Density`].
    pub fn density(plans: &DensityPlans) -> Self {
        let mut module = Self::reading_maps_of(&[&plans.values, &plans.block_bounds]);
        module.write_values(&plans.values, plans.root_count);
        module.text += "// The least and greatest density within a block.\n\n";
        let bounds = &plans.block_bounds;
        PlanWriter::new(&mut module, bounds, "bounds").write_stages(&bounds.schedule.outputs);
        module.write_array_lengths();
        module
    }

    /// An empty module, with uniforms reserved for the tables of map nodes that some plans read.
    fn reading_maps_of(plans: &[&Plan]) -> Self {
        let mut map_tables = Vec::new();
        for table in plans.iter().flat_map(|plan| &plan.map_tables) {
            if !map_tables.contains(table) {
                map_tables.push(*table);
            }
        }
        Self { uniforms: 2 * map_tables.len(), map_tables, ..Self::default() }
    }

    /// Writes a plan of values. Its outputs after the roots are the steps whose column ranges are measured.
    fn write_values(&mut self, plan: &Plan, root_count: usize) {
        let (roots, column_ranges) = plan.schedule.outputs.split_at(root_count);
        self.text += &format!("const ROOTS = {root_count}u;\nconst COLUMN_RANGES = {}u;\n\n", column_ranges.len());
        let mut writer = PlanWriter::new(self, plan, "value");
        writer.write_stages(roots);
        writer.write_column_ranges(column_ranges);
    }

    fn write_array_lengths(&mut self) {
        // Uniforms are packed in vectors of four, and a WGSL array cannot be empty.
        let uniform_vectors = self.uniforms.div_ceil(4).max(1);
        let octaves = self.octaves.max(1);
        self.text += &format!("const UNIFORM_COUNT = {uniform_vectors}u;\nconst OCTAVE_COUNT = {octaves}u;\n\n");
    }

    /// The expressions for where a map node's table starts in the shader's `tables`, and for its width.
    fn map_table_layout(&self, table: &MapTable) -> [String; 2] {
        let index = self.map_tables.iter().position(|known| known == table).expect("the module reserved each table");
        [uniform_word(2 * index), uniform_word(2 * index + 1)]
    }

    /// The index of a table's first value in the shader's `tables`. The table is appended if it is not there yet.
    fn table_offset(&mut self, table: &Shared<Table>) -> usize {
        let mut offset = 0;
        for earlier in &self.tables {
            if earlier == table {
                return offset;
            }
            offset += earlier.values.len();
        }
        self.tables.push(table.clone());
        offset
    }
}

/// The expression for one u32 of the shader's `uniforms`.
fn uniform_word(index: usize) -> String {
    let component = ['x', 'y', 'z', 'w'][index % 4];
    format!("uniforms[{}].{component}", index / 4)
}

/// Escapes a name that the user chose, so that it cannot end the line comment that it is written in.
pub fn in_comment(name: &str) -> String {
    name.chars().flat_map(char::escape_debug).collect()
}

/// The numbers of slots in a plan's x, y, z and column stages, which are those that a shader stores in `memory`.
pub fn slot_counts(plan: &Plan) -> [usize; 4] {
    [Stage::X, Stage::Y, Stage::Z, Stage::Column].map(|stage| plan.schedule.slot_counts[stage])
}
