//! From plans to WGSL text. `shaders/graph/placeholder.wgsl` shows what a graph's part defines.

mod calls;
mod stages;
mod statements;

use crate::assets::{Shared, Table};
use crate::plan::{DensityPlans, Plan, Stage};
use stages::Writer;

/// A set of shaders that the build has composed and validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Pixels,
    Search,
    Density,
    Mesher,
    Edits,
    Probes,
}

impl Library {
    pub fn text(self, exact: bool) -> String {
        macro_rules! composed {
            ($name:literal) => {
                include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))
            };
        }
        let shaders = match self {
            Self::Pixels => composed!("pixels"),
            Self::Search => composed!("search"),
            Self::Density => composed!("density"),
            Self::Mesher => composed!("mesher"),
            Self::Edits => composed!("edits"),
            Self::Probes => composed!("probes"),
        };
        let arithmetic = match exact || self == Self::Edits {
            true => include_str!("../../shaders/arithmetic/exact.wgsl"),
            false => include_str!("../../shaders/arithmetic/fast.wgsl"),
        };
        format!("{shaders}\n{arithmetic}")
    }
}

/// A graph's part of a module, and what it must be bound to.
#[derive(Default)]
pub struct Transpiled {
    pub text: String,
    /// The contents of `tables`, in order.
    pub tables: Vec<Shared<Table>>,
    /// The lengths of `uniforms`, in floats, and of `octaves`. The plan of bounds has its own after the values'.
    pub uniforms: usize,
    pub octaves: usize,
    /// Steps, and places where a large function is inlined. They set how long a driver compiles.
    pub steps: usize,
    pub call_sites: usize,
}

impl Transpiled {
    /// For [`Library::Pixels`].
    pub fn values(plan: &Plan) -> Self {
        let mut module = Self::default();
        module.add_values(plan, plan.schedule.outputs.len());
        module.text += "const BOUNDS_SLOTS = vec4(0u);\n";
        module.finish()
    }

    /// For [`Library::Search`] and [`Library::Density`].
    pub fn density(plans: &DensityPlans) -> Self {
        let mut module = Self::default();
        module.add_values(&plans.values, plans.root_count);
        module.text += "// The least and greatest density within a block.\n\n";
        Writer::new(&mut module, &plans.block_bounds, "bounds").stages(2);
        module.finish()
    }

    fn add_values(&mut self, plan: &Plan, roots: usize) {
        let column_ranges = plan.schedule.outputs.len() - roots;
        self.text += &format!("const ROOTS = {roots}u;\nconst COLUMN_RANGES = {column_ranges}u;\n\n");
        let mut writer = Writer::new(self, plan, "value");
        writer.stages(roots);
        writer.column_ranges(roots);
    }

    fn finish(mut self) -> Self {
        let (uniforms, octaves) = (self.uniforms.div_ceil(4).max(1), self.octaves.max(1));
        self.text += &format!("const UNIFORM_COUNT = {uniforms}u;\nconst OCTAVE_COUNT = {octaves}u;\n\n");
        self
    }

    /// Where a table starts in `tables`.
    fn table(&mut self, table: &Shared<Table>) -> usize {
        if !self.tables.contains(table) {
            self.tables.push(table.clone());
        }
        self.tables.iter().take_while(|known| *known != table).map(|known| known.values.len()).sum()
    }
}

/// A user's name, safe within a line comment.
pub fn in_comment(name: &str) -> String {
    name.chars().flat_map(char::escape_debug).collect()
}

/// The slots of a plan's x, y, z and column.
pub fn slots(plan: &Plan) -> [usize; 4] {
    [Stage::X, Stage::Y, Stage::Z, Stage::Column].map(|stage| plan.schedule.slot_counts[stage])
}
