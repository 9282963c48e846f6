//! The edits that add cards. Each new card works as it stands, so it comes with any asset or extent that it needs.

use super::outline::{CardId, Field, Knots, Outline};
use super::slot::as_toml;
use super::source::{KeyPath, Splice, child, key_path, list_text, number_text};
use super::spec::{Callee, Spec};
use super::strings::quoted;
use super::{Change, Edit, formula};
use landform::glam::DVec3;
use landform::{NodeType, ParameterKind};
use std::ops::Range;
use std::path::Path;

/// The colours of a new ramp, each with how far up the terrain it lies.
const RAMP_STOPS: [(f64, &str); 5] =
    [(0.0, "#3f6230"), (0.4, "#71863f"), (0.62, "#8a7a5a"), (0.8, "#7b746c"), (0.95, "#eef1f6")];
/// A new curve or ramp is not fitted to values that differ by less than this.
const MIN_SPAN: f64 = 1e-4;
/// Their numbers are rounded to this many digits of their range, or to more if two inputs would then meet.
const KNOT_DIGITS: f64 = 2.0;
/// The values of the least and the greatest pixel of a new image, in metres.
const IMAGE_RANGE: &str = "[0, 100]";

/// What to add.
#[derive(Clone, Debug)]
pub enum Recipe {
    Node(&'static NodeType),
    /// A call of one of the graph's own functions.
    Function(String),
    Formula,
    Param,
    Scatter,
}

/// The box that the terrain fills, which new cards are sized to suit.
#[derive(Clone, Copy)]
pub struct TerrainBox {
    pub min: DVec3,
    pub max: DVec3,
}

/// What a new card is about to be wired from, as far as that is known.
#[derive(Clone, Copy, Default)]
pub struct Feed<'a> {
    pub card: Option<&'a CardId>,
    /// Its least and its greatest value, which a new curve or ramp is made to span.
    pub range: Option<[f64; 2]>,
}

impl Default for TerrainBox {
    fn default() -> Self {
        Self { min: DVec3::new(-256.0, -50.0, -256.0), max: DVec3::new(256.0, 50.0, 256.0) }
    }
}

impl TerrainBox {
    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The longer of its sides along x and z.
    pub fn width(self) -> f64 {
        (self.max - self.min).with_y(0.0).max_element()
    }

    /// The point at some shares of its sides, to the metre.
    fn at(self, x: f64, y: f64, z: f64) -> DVec3 {
        (self.min + (self.max - self.min) * DVec3::new(x, y, z)).round()
    }
}

impl Outline {
    /// Adds a card, which is the last of the change's `added`. One that needs an asset takes its feed, if that fits.
    pub fn add(&self, recipe: &Recipe, terrain_box: TerrainBox, feed: Feed) -> Edit {
        let mut change = Change::from(self.source.clone());
        match recipe {
            Recipe::Node(node_type) => self.add_call(&mut change, node_type.name(), terrain_box, feed)?,
            Recipe::Function(name) => self.add_call(&mut change, name, terrain_box, feed)?,
            Recipe::Formula => _ = add_entry(&mut change, CardId::Node, "formula", "\"0\"")?,
            Recipe::Param => _ = add_entry(&mut change, CardId::Param, "amount", "1")?,
            Recipe::Scatter => {
                let id = CardId::Scatter(self.source.free_name("trees"));
                for (key, toml) in [("spacing", "10"), ("steepest", "35"), ("model", "\"tree\"")] {
                    change.source = change.source.with_value(&child(&id.path(), key), toml)?;
                }
                change.added.push(id);
            }
        }
        Ok(change)
    }

    fn add_call(&self, change: &mut Change, name: &str, terrain_box: TerrainBox, feed: Feed) -> Edit<()> {
        let Callee { node_type, specs } = Callee::find(&self.source, name).ok_or("There is no such node.")?;
        if node_type.is_some_and(NodeType::needs_extent) && self.card(&CardId::Extent).is_none() {
            for (key, corner) in [("min", terrain_box.at(0.0, 0.0, 0.0)), ("max", terrain_box.at(1.0, 1.0, 1.0))] {
                change.source =
                    change.source.with_value(&key_path(&["extent", key]), &list_text(&[corner.x, corner.z]))?;
            }
            change.added.push(CardId::Extent);
        }

        let mut text = format!("{name}()");
        for (index, spec) in specs.iter().enumerate() {
            let value = match spec.kind {
                ParameterKind::Asset(asset_type) => self.asset_for(change, asset_type, terrain_box, feed)?,
                ParameterKind::Point if spec.name == "center" => list_text(&terrain_box.at(0.5, 0.7, 0.5).to_array()),
                _ if spec.is_required || spec.suggestion.is_some() => spec.start(),
                _ => continue,
            };
            let call = formula::single_call(&text).ok_or_else(|| format!("A formula cannot call `{name}`."))?;
            text = call.with_argument(&text, &specs, index, Some(&value));
        }
        // A node may have its type's name, but a formula that reads it is clearer if it does not.
        add_entry(change, CardId::Node, &format!("{name}_1"), &quoted(&text))?;
        Ok(())
    }

    /// The name of an asset of some type: the offered one, or else a new one. Only an image cannot be made up.
    fn asset_for(&self, change: &mut Change, asset_type: &str, terrain_box: TerrainBox, feed: Feed) -> Edit<String> {
        let fitting = self.assets_of_type(asset_type);
        if let Some(name) = feed.card.map(CardId::title).filter(|name| fitting.contains(name)) {
            return Ok(name.into());
        }
        let is_wide = |[least, greatest]: &[f64; 2]| greatest - least > MIN_SPAN;
        let on_map = |[x, z]: [f64; 2]| list_text(&[terrain_box.at(x, 0.0, z).x, terrain_box.at(x, 0.0, z).z]);
        let (stem, key, items) = match asset_type {
            "curve" => {
                let range = feed.range.filter(is_wide).unwrap_or([-1.0, 1.0]);
                let point = |share| list_text(&[round_within(range, share, KNOT_DIGITS); 2]);
                ("profile", "points", [0.0, 0.5, 1.0].map(point).to_vec())
            }
            "ramp" => {
                // Unless it is wired, it reads the height.
                let range =
                    feed.range.or(Some([terrain_box.min.y, terrain_box.max.y])).filter(is_wide).unwrap_or([0.0, 1.0]);
                let stop =
                    |(share, color)| format!("[{}, \"{color}\"]", number_text(round_within(range, share, KNOT_DIGITS)));
                ("colors", "stops", RAMP_STOPS.map(stop).to_vec())
            }
            "lines" => (
                "route",
                "points",
                vec![format!("[{}]", [[0.2, 0.6], [0.5, 0.45], [0.8, 0.55]].map(on_map).join(", "))],
            ),
            "polygons" => {
                let ring = [[0.4, 0.4], [0.6, 0.4], [0.6, 0.6], [0.4, 0.6]].map(on_map).join(", ");
                ("area", "points", vec![format!("[{ring}]")])
            }
            "path" => {
                let radius = (terrain_box.width() / 60.0).ceil();
                let ball = |[x, z]: [f64; 2]| list_text(&terrain_box.at(x, 0.6, z).extend(radius).to_array());
                ("course", "points", [[0.3, 0.55], [0.5, 0.45], [0.7, 0.55]].map(ball).to_vec())
            }
            _ => {
                let advice =
                    "That node reads an image. Add one first, with File > Add data, or drop one on the window.";
                return fitting.last().map(|&name| name.into()).ok_or(advice.into());
            }
        };
        let table = format!("{{ type = \"{asset_type}\", {key} = [{}] }}", items.join(", "));
        add_entry(change, CardId::Asset, stem, &table)
    }

    /// The names of the assets that a parameter for this type accepts.
    pub fn assets_of_type(&self, asset_type: &str) -> Vec<&str> {
        let fits = |found: &str| {
            found == asset_type || [("elevation", "image"), ("lsystem", "lines")].contains(&(found, asset_type))
        };
        let assets = self.cards.iter().filter(|card| matches!(card.id, CardId::Asset(_)) && fits(&card.type_name));
        assets.map(|card| card.id.title()).collect()
    }

    /// Adds a file as an asset of some type, with a node that reads it. `written` is its path, as the graph writes it.
    pub fn add_data(&self, written: &str, asset_type: &str) -> Edit {
        let (extra_keys, callee, ending) = match asset_type {
            "image" => (format!(", range = {IMAGE_RANGE}"), "texture", "height"),
            "elevation" => (String::new(), "texture", "height"),
            "polygons" => (String::new(), "distance_to_polygons", "distance"),
            _ => (String::new(), "distance_to_lines", "distance"),
        };
        let stem = identifier_from(&Path::new(written).file_stem().unwrap_or_default().to_string_lossy(), "data");
        let table = format!("{{ type = \"{asset_type}\", path = {}{extra_keys} }}", quoted(written));

        let mut change = Change::from(self.source.clone());
        let asset = add_entry(&mut change, CardId::Asset, &stem, &table)?;
        add_entry(&mut change, CardId::Node, &format!("{asset}_{ending}"), &quoted(&format!("{callee}({asset})")))?;
        Ok(change)
    }

    /// Stretches the inputs of a curve or a ramp from one range to another.
    ///
    /// A curve whose outputs span the same range as its inputs has those stretched too.
    pub fn fit_knots(&self, knots: &Knots, [first, last]: [f64; 2], range: [f64; 2]) -> Edit {
        let source = &self.source;
        let column = |column: usize| -> Vec<KeyPath> {
            source.keys(&knots.path).into_iter().map(|index| child(&child(&knots.path, index), column)).collect()
        };
        let outputs: Vec<f64> = column(1).iter().filter_map(|path| source.number(path)).collect();
        let mut paths = column(0);
        if outputs.contains(&first) && outputs.contains(&last) {
            paths.extend(column(1));
        }

        // The library refuses an input that stands twice, so the nearest two must stay apart.
        let mut inputs = knots.inputs.clone();
        inputs.sort_by(f64::total_cmp);
        let gaps = inputs.array_windows().map(|&[low, high]| (high - low) / (last - first));
        let narrowest_gap = gaps.filter(|&gap| gap > 0.0).fold(1.0, f64::min);
        let digits = KNOT_DIGITS.max(1.0 - narrowest_gap.log10());

        let mut splices = Vec::new();
        for path in &paths {
            if let Some(number) = source.number(path) {
                let stretched = round_within(range, (number - first) / (last - first), digits);
                splices.push(Splice::new(source.span_of(path)?, number_text(stretched)));
            }
        }
        Ok(source.with_splices(splices)?.into())
    }

    /// Moves the number or vector at `span` of a field's formula into a new param.
    pub fn make_param(&self, card: &CardId, field: &Field, span: Range<usize>, spec: &Spec) -> Edit {
        let meaning = if formula::is_identifier(&spec.name) && spec.name != "formula" { &spec.name } else { "amount" };
        let stem = identifier_from(&format!("{}_{meaning}", card.title()), "amount");

        let mut change = Change::from(self.source.clone());
        let name = add_entry(&mut change, CardId::Param, &stem, &as_toml(&field.text()[span.clone()]))?;
        change.source = change.source.with_slot(&field.slot, Some(&field.text_with(span, &name)))?;
        Ok(change)
    }
}

/// Adds a param, an asset or a node under a free name, and returns that.
fn add_entry(change: &mut Change, kind: fn(String) -> CardId, stem: &str, toml: &str) -> Edit<String> {
    let name = change.source.free_name(stem);
    let id = kind(name.clone());
    change.source = change.source.with_value(&id.path(), toml)?;
    change.added.push(id);
    Ok(name)
}

/// The number at some share of the way through a range, rounded to at least so many digits of the range's width.
fn round_within([least, greatest]: [f64; 2], share: f64, digits: f64) -> f64 {
    let decimals = (digits - (greatest - least).log10()).ceil().max(0.0) as usize;
    let exact = least + share * (greatest - least);
    format!("{exact:.decimals$}").parse().unwrap_or(exact)
}

fn identifier_from(text: &str, prefix: &str) -> String {
    let name = text.to_lowercase().replace(|c| !formula::is_name_part(c), "_");
    if formula::is_identifier(&name) { name } else { format!("{prefix}_{name}") }
}
