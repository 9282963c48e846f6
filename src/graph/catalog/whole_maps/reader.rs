//! Adds a map node to the program, and writes the steps that read its outputs at the sample's position.
//!
//! An output only has samples within the extent. A point's *gap* is its distance from there, and is 0 inside. Nodes go
//! on beyond the extent as functions of the gap, and of the output at the nearest edge.

use crate::graph::catalog::call::Call;
use crate::graph::catalog::maths::lerp;
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};
use crate::program::{Axes, ExtentSteps, Filter, Function, MapKind, MapNode, MapOutput, MapPins, MapSampler, StepId};

/// The most map nodes in a graph. Equal calls count as one.
const MAX_MAP_NODES: usize = 64;
/// The width of the fade, as a share of the extent's longer side.
const FADE_SHARE: f64 = 1.0 / 8.0;
/// The gap, in cells, up to which a point counts as on the edge. So rounding cannot put an edge's samples outside.
const EDGE_TOLERANCE: f64 = 1.0 / 1024.0;

const EXAMPLE_EXTENT: &str = "[extent]\nmin = [-2048, -2048]\nmax = [2048, 2048]\ncell = 4";

pub struct MapReader<'a> {
    /// The node's first pin, at the sample's own position.
    pub input: Scalar<'a>,
    /// The metres between the extent's samples.
    pub cell: Scalar<'a>,
    /// The node's index in the program.
    map: usize,
    /// The sample's column and row, which need not be whole.
    position: Vector<'a>,
    /// The number of columns and of rows.
    size: Vector<'a>,
    /// The gap along x and along z, in metres.
    gaps: Vector<'a>,
    /// The width of the fade, in metres.
    fade_width: Scalar<'a>,
}

impl<'a> MapReader<'a> {
    /// Checks a call's pins, of which `input` names the first, and adds its map node unless an equal one is there.
    pub fn new(call: &Call<'a>, input: &str, kind: MapKind) -> Result<Self, Problem> {
        let Some(extent) = call.recorder.extent.get() else {
            let complaint = "works on a whole map, so the graph needs an [extent]; add one such as this";
            return Err(call.node_problem(&format!("{complaint}:\n\n{EXAMPLE_EXTENT}\n")));
        };
        let input = map_pin(call, input)?;
        let map = add_map_node(call, input, kind)?;
        Ok(Self::at_sample(call, extent, map, input))
    }

    fn at_sample(call: &Call<'a>, extent: ExtentSteps, map: usize, input: Scalar<'a>) -> Self {
        let pair = |ids: [StepId; 2]| -> Vector<'a> { ids.into_iter().map(|id| Scalar { id, ..input }).collect() };
        let min = pair(extent.min);
        let size = pair(extent.size);
        let cell = Scalar { id: extent.cell, ..input };
        let last_sample = min.plus(&size.map(|samples| (samples - 1.0) * cell));
        let sides = pair(extent.max).minus(&min);

        let point = call.recorder.position();
        let place = Vector::from_iter([point[0], point[2]]);
        // Gaps are measured in metres, so that a point with the very coordinate of an edge has none.
        let gap_along = |axis: usize| (min[axis] - place[axis]).max(place[axis] - last_sample[axis]).max(0.0);
        Self {
            input,
            cell,
            map,
            position: place.minus(&min).map(|offset| offset / cell),
            size,
            gaps: (0..2).map(gap_along).collect(),
            fade_width: sides[0].max(sides[1]) * FADE_SHARE,
        }
    }

    /// An output at the sample's position, or at the nearest edge.
    pub fn read(&self, output: usize, filter: Filter) -> Scalar<'a> {
        self.read_at(output, filter, [self.position[0], self.position[1], self.size[0], self.size[1]])
    }

    /// An output that has a value for each square between four samples, stored at its least column and row.
    pub fn read_square(&self, output: usize) -> Scalar<'a> {
        let [column, row] = [0, 1].map(|axis| self.position[axis] - 0.5);
        self.read_at(output, Filter::Nearest, [column, row, self.size[0], self.size[1]])
    }

    /// An output that is a row of `N` numbers.
    pub fn read_numbers<const N: usize>(&self, output: usize) -> [Scalar<'a>; N] {
        numbers_of(self.input, MapOutput { map: self.map, index: output })
    }

    fn read_at(&self, output: usize, filter: Filter, args: [Scalar<'a>; 4]) -> Scalar<'a> {
        let output = MapOutput { map: self.map, index: output };
        Scalar::intrinsic(Function::Map(MapSampler { output, filter }), &args)
    }

    /// The distance to the extent, in metres.
    pub fn gap(&self) -> Scalar<'a> {
        self.gaps.length()
    }

    /// `inside` within the extent, and `outside` beyond it. Within it, what only `outside` needs is not computed.
    pub fn cut_to(&self, inside: Scalar<'a>, outside: Scalar<'a>) -> Scalar<'a> {
        let is_outside = self.gaps[0].max(self.gaps[1]).greater(self.cell * EDGE_TOLERANCE);
        Scalar::intrinsic(Function::Unlikely, &[is_outside]).select(outside, inside)
    }

    /// `inside` within the extent, which beyond it blends into `outside`, and ends as exactly that.
    pub fn fade_to(&self, inside: Scalar<'a>, outside: Scalar<'a>) -> Scalar<'a> {
        // An edge's values are drawn out into streaks, so their weight falls fast at first.
        let remaining = 1.0 - (self.gap() / self.fade_width).min(1.0);
        let blend = lerp(inside, outside, 1.0 - remaining * remaining * remaining);
        self.cut_to(inside, blend)
    }
}

/// An output that is a row of `N` numbers. `any_step` only says which tape to write to.
pub fn numbers_of<const N: usize>(any_step: Scalar<'_>, output: MapOutput) -> [Scalar<'_>; N] {
    std::array::from_fn(|column| {
        let args = [column as f64, 0.0, N as f64, 1.0].map(|value| any_step.number(value));
        Scalar::intrinsic(Function::Map(MapSampler { output, filter: Filter::Nearest }), &args)
    })
}

/// A float argument that is the same at every height.
pub fn map_pin<'a>(call: &Call<'a>, name: &str) -> Result<Scalar<'a>, Problem> {
    let value = call.float(name)?;
    if value.axes().intersects(Axes::Y) {
        return Err(call.problem(name, "must not depend on y, since it is sampled on a map; give its noise `p.xz`"));
    }
    Ok(value)
}

/// Adds a map node with this first pin, unless an equal one is there. It gives the node's index in the program.
pub fn add_map_node(call: &Call, input: Scalar, kind: MapKind) -> Result<usize, Problem> {
    let pin_or = |name, default| if call.has(name) { map_pin(call, name) } else { Ok(call.recorder.number(default)) };
    let pins = MapPins { input: input.id, hardness: pin_or("hardness", 0.0)?.id, rain: pin_or("rain", 1.0)?.id };
    let mut maps = call.recorder.maps.borrow_mut();
    if let Some(index) = maps.iter().position(|map| map.kind == kind && map.pins == pins) {
        return Ok(index);
    }
    if maps.len() == MAX_MAP_NODES {
        let complaint = format!("takes the graph past the limit of {MAX_MAP_NODES} nodes that work on a whole map");
        return Err(call.node_problem(&complaint));
    }
    maps.push(MapNode { kind, pins, node: call.recorder.tape.borrow().node });
    Ok(maps.len() - 1)
}
