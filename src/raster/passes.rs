//! The passes that a back end implements. Every operation on whole maps is built from them.
//!
//! Water is routed over a *drainage forest*. Each sample has one *receiver*: the neighbour that its water goes to. The
//! roots are the *outlets*, where water leaves the map, and the *pits*, which have no lower neighbour. The samples that
//! drain to one pit are its *basin*.
//!
//! A field of receivers holds the bits of integers: a neighbour's index, a pit's own index, or `OUTLET`.

use super::grid::Raster;
use super::stencil::Stencil;
use super::taps::Taps;
use crate::error::Result;

/// A direction in a raster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    X,
    Z,
}

/// A back end may put passes off until the next [`Passes::wait`] or [`Passes::download`], which report any failure.
pub trait Passes {
    /// A raster that stays with the back end.
    type Field;
    /// A drainage forest that has no pits.
    type Routes;

    fn upload(&self, raster: Raster) -> Self::Field;

    fn download<const N: usize>(&self, fields: [Self::Field; N]) -> Result<[Raster; N]>;

    /// Returns once all passes so far are done.
    fn wait(&self) -> Result<()>;

    /// Frees what the back end has kept of dropped fields, for reuse by fields of the same size.
    ///
    /// Memory that a pass still needs is freed only after the next wait.
    fn free_spare_memory(&self);

    /// Computes each sample of the outputs from nearby samples of the inputs, which are all of one size.
    fn stencil<S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        stencil: S,
        inputs: [&Self::Field; INPUTS],
    ) -> [Self::Field; OUTPUTS];

    /// Resamples a field along one axis.
    fn filter(&self, field: &Self::Field, axis: Axis, taps: &Taps) -> Self::Field;

    /// Gives every basin a way out, as in Cordonnier, Bovy and Braun (2019).
    ///
    /// A *saddle* is a pair of neighbours in two basins, and is as high as the higher of them. The basins are joined
    /// by the minimum spanning tree of the saddles, with all that reach an outlet counted as one. In each basin, the
    /// path from its saddle down to its pit is then reversed. A hash breaks ties, so there is only one such tree,
    /// whichever algorithm finds it.
    fn connect_basins(&self, ground: &Self::Field, receivers: Self::Field) -> Self::Routes;

    fn receivers(routes: &Self::Routes) -> &Self::Field;

    fn into_receivers(routes: Self::Routes) -> Self::Field;

    /// For each sample, the sum of the weights of all that drain through it, itself included, times `unit`.
    ///
    /// Weights are whole numbers from 0 to `MAX_WEIGHT`, so their sum is the same in any order. Without any, each is 1.
    fn accumulate(&self, routes: &Self::Routes, weights: Option<&Self::Field>, unit: f32) -> Self::Field;

    /// Raises each sample until it is at least its tilt above its receiver. Without tilts, each is 0.
    ///
    /// Heights and tilts are the bits of u32, whose sums saturate. With no tilt, this fills each hollow to the brim.
    fn fill(&self, routes: &Self::Routes, heights: Self::Field, tilts: Option<&Self::Field>) -> Self::Field;

    /// Lowers each sample's receiver until it is at least that sample's tilt below it. This breaches every dam.
    ///
    /// Heights and tilts are as for [`Passes::fill`].
    fn cut(&self, routes: &Self::Routes, heights: Self::Field, tilts: &Self::Field) -> Self::Field;

    /// Resamples a field along x, and then along z.
    fn filter_both(&self, field: &Self::Field, [along_x, along_z]: &[Taps; 2]) -> Self::Field {
        self.filter(&self.filter(field, Axis::X, along_x), Axis::Z, along_z)
    }
}
