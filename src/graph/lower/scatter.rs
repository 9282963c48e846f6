//! Lowers the `[scatter.NAME]` tables, and checks their settings with the current params.

use super::Failure;
use super::lowerer::Lowerer;
use super::scope::Scope;
use crate::assets::{Model, Shared};
use crate::graph::key::ParsedKey;
use crate::graph::source::Problems;
use crate::graph::tables::ScatterKeys;
use crate::graph::value::Scalar;
use crate::program::StepId;
use std::ops::RangeInclusive;

/// The range of `spacing`, in metres.
const SPACING_RANGE: RangeInclusive<f64> = 0.01..=1e6;
const SCALE_RANGE: RangeInclusive<f64> = 1e-6..=1e6;
const DEFAULT_STEEPEST: f64 = 60.0;
/// On ground of up to this many degrees, upright lines alone find enough places for objects.
const MAX_STEEPNESS_FROM_ABOVE: f64 = 60.0;
/// The farthest that a layer may stay from another, in the other's spacings.
const MAX_AVOIDED_SPACINGS: f64 = 256.0;

/// A scatter layer, with the current params. `docs/surface.md` describes the settings.
#[derive(Clone)]
pub struct ScatterLayer {
    pub name: String,
    pub spacing: f64,
    /// It is `None` if every place is kept.
    pub chance: Option<StepId>,
    pub steepest: f64,
    pub scale: [f64; 2],
    pub align: f64,
    /// The index of each layer to avoid, and the metres to keep from its objects.
    pub avoid: Vec<(usize, f64)>,
    pub model: Shared<Model>,
    /// For a layer that allows walls, the density with x and y swapped, and with z and y swapped. An upright line
    /// through one of those is a level line through the terrain.
    pub sideways_densities: Option<[StepId; 2]>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn lower_scatter(
        &mut self,
        scope: &Scope<'a>,
        density: Option<Scalar<'a>>,
        problems: &mut Problems,
    ) -> Vec<ScatterLayer> {
        let mut layers = Vec::new();
        for keys in &self.definition.scatter {
            match self.lower_layer(keys, scope, density) {
                Ok(layer) => layers.push(layer),
                Err(failure) => failure.report(&keys.table_name(), problems),
            }
        }
        layers
    }

    fn lower_layer(
        &mut self,
        keys: &ScatterKeys,
        scope: &Scope<'a>,
        density: Option<Scalar<'a>>,
    ) -> Result<ScatterLayer, Failure> {
        let spacing = self.setting(&keys.spacing, scope, SPACING_RANGE)?;
        let steepest = self.setting_or(DEFAULT_STEEPEST, &keys.steepest, scope, 0.0..=180.0)?;
        let align = self.setting_or(0.0, &keys.align, scope, 0.0..=1.0)?;

        let mut chance = None;
        if let Some(key) = self.lower_optional_key(&keys.chance, scope)? {
            chance = Some(key.float()?.id);
        }
        let mut scale = [1.0; 2];
        if let Some(key) = self.lower_optional_key(&keys.scale, scope)? {
            let pair = key.uniform_pair()?;
            scale = [0, 1].map(|end| self.recorder.evaluate(pair[end]));
            if scale[0] > scale[1] || !scale.iter().all(|end| SCALE_RANGE.contains(end)) {
                let complaint = format!("must be the least and then the greatest, from 1e-6 to 1e6, but is {scale:?}");
                return Err(key.problem(&complaint).into());
            }
        }
        let mut avoid = Vec::new();
        for (other, distance) in &keys.avoid {
            // A wrong spacing is reported with its own layer.
            let other_spacing = self.setting(&self.definition.scatter[*other].spacing, scope, SPACING_RANGE);
            let max_distance = MAX_AVOIDED_SPACINGS * other_spacing.map_err(|_| Failure::AlreadyReported)?;
            avoid.push((*other, self.setting(distance, scope, 0.0..=max_distance)?));
        }

        let mut sideways_densities = None;
        if let Some(density) = density.filter(|_| steepest > MAX_STEEPNESS_FROM_ABOVE) {
            let position = self.recorder.position();
            let [x, y, z] = [0, 1, 2].map(|axis| position[axis]);
            let along_x = self.substitute(density, [y, x, z], &keys.spacing)?;
            let along_z = self.substitute(density, [x, z, y], &keys.spacing)?;
            sideways_densities = Some([along_x.id, along_z.id]);
        }

        let name = keys.name.clone();
        let model = keys.model.clone();
        Ok(ScatterLayer { name, spacing, chance, steepest, scale, align, avoid, model, sideways_densities })
    }

    /// The current value of a key that must be the same everywhere, and within a range.
    fn setting(&mut self, key: &ParsedKey, scope: &Scope<'a>, range: RangeInclusive<f64>) -> Result<f64, Failure> {
        let value = self.recorder.evaluate(self.lower_key(key, scope)?.uniform(1)?[0]);
        if range.contains(&value) {
            return Ok(value);
        }
        let (min, max) = range.into_inner();
        Err(key.problem(&format!("must be from {min} to the limit of {max}, but is {value}")).into())
    }

    fn setting_or(
        &mut self,
        default: f64,
        key: &Option<ParsedKey>,
        scope: &Scope<'a>,
        range: RangeInclusive<f64>,
    ) -> Result<f64, Failure> {
        key.as_ref().map_or(Ok(default), |key| self.setting(key, scope, range))
    }
}
