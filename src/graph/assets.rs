//! Reads the `[assets]` and `[geo]` tables.

use super::document::{Item, Value};
use super::loader::{AssetFile, Loader};
use super::source::Problem;
use crate::assets::*;
use std::io::Read;
use std::path::{Path, PathBuf};

const LARGEST_GEOJSON: u64 = 1 << 30;

#[derive(Clone)]
pub enum Asset {
    Curve(Shared<Curve>),
    Image(Shared<Image>),
    Lines(Shared<Lines>),
}

pub fn read_geo(item: &Item) -> Result<Geo, Problem> {
    item.only(&["origin", "crs"])?;
    Geo::new(item.required("origin")?.pair()?, item.optional("crs", Item::text)?).map_err(|error| item.problem(error))
}

pub struct AssetReader<'a> {
    pub loader: &'a Loader,
    pub geo: Option<&'a Geo>,
    pub files: Vec<(String, Option<PathBuf>)>,
    pub warnings: Vec<Problem>,
}

impl AssetReader<'_> {
    pub fn read(&mut self, item: &Item) -> Result<Asset, Problem> {
        type Read<R, T> = fn(&mut R, &Item) -> T;
        let kinds: [(&str, Read<Self, _>); 4] =
            [("curve", Self::curve), ("image", Self::image), ("lines", Self::lines), ("lsystem", Self::lsystem)];
        item.required("type")?.word(&kinds)?(self, item)
    }

    /// Opens the file that `path` names and reads it, putting its name before any error.
    fn with_file<T>(
        &mut self,
        path: &Item,
        read: impl FnOnce(Box<dyn AssetFile>) -> Result<T, String>,
    ) -> Result<T, Problem> {
        let written = path.text()?;
        let problem = |cause: String| path.problem(format!("cannot use `{}`: {cause}", written.escape_debug()));
        let (file, opened) = self.loader.open(written).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                problem("there is no such file; paths are relative to the graph file, with /".into())
            }
            _ => problem(error.to_string()),
        })?;
        self.files.push((written.into(), opened));
        read(file).map_err(problem)
    }

    fn curve(&mut self, item: &Item) -> Result<Asset, Problem> {
        item.only(&["type", "points", "interpolation"])?;
        let kinds =
            [("smooth", Interpolation::Smooth), ("linear", Interpolation::Linear), ("step", Interpolation::Step)];
        let interpolation = item.optional("interpolation", |word| word.word(&kinds))?.unwrap_or(Interpolation::Smooth);
        let points = item.required("points")?;
        let curve = Curve::new(pairs(points)?, interpolation).map_err(|error| points.problem(error))?;
        Ok(Asset::Curve(Shared::new(curve)))
    }

    fn image(&mut self, item: &Item) -> Result<Asset, Problem> {
        item.only(&["type", "path", "origin", "pixel_size", "range", "channel", "flip_z", "layers", "width", "fill"])?;
        let channels = [("r", 0), ("g", 1), ("b", 2), ("a", 3)];
        let decoding = Decoding {
            channel: item.optional("channel", |word| word.word(&channels))?.unwrap_or(0),
            range: item.optional("range", Item::pair)?.unwrap_or([0.0, 1.0]),
            width: item.optional("width", |width| width.count(1..=1 << 24))?,
        };
        let (origin, pixel_size) = (item.optional("origin", Item::pair)?, item.optional("pixel_size", pixel_size)?);
        let layers = item.optional("layers", |layers| layers.count(1..=1 << 24))?.unwrap_or(1);
        let flips = item.optional("flip_z", Item::flag)?.unwrap_or(false);
        let fill = item.optional("fill", |fill| match &fill.value {
            Value::Text(_) => fill.word(&[("nearest", Fill::Nearest)]),
            _ => fill.number().map(|value| Fill::Value(value as f32)),
        })?;

        let path = item.required("path")?;
        let extension = Path::new(path.text()?).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (has_own_place, has_geo) = (origin.is_some() || pixel_size.is_some(), self.geo.is_some());
        let geo = self.geo.filter(|_| !has_own_place);
        let (image, surprises) = self.with_file(path, |file| {
            let (mut pixels, tags) = decode(file, &extension, &decoding)?;
            if flips && pixels.rows().is_multiple_of(layers) {
                let layer_length = pixels.values.len() / layers;
                pixels.values.chunks_mut(layer_length).for_each(<[f32]>::reverse);
                pixels.values.chunks_mut(pixels.width).for_each(<[f32]>::reverse);
            }
            let by_hand = Placement { origin: origin.unwrap_or([0.0; 2]), pixel_size: pixel_size.unwrap_or([1.0; 2]) };
            let placement = geo.map(|geo| tags.placement(geo)).transpose()?.flatten().unwrap_or(by_hand);
            let image = Image::new(pixels, layers, placement, fill.unwrap_or(Fill::Nearest))?;
            Ok((image, tags.surprises(item.get("range").is_some(), has_own_place, has_geo)))
        })?;
        self.warnings.extend(surprises.into_iter().map(|surprise| path.problem(surprise)));
        if geo.is_some() {
            let Placement { origin, pixel_size } = image.placement;
            self.warn_if_far(
                path,
                [[0, 1]
                    .map(|axis| 0f64.clamp(origin[axis], origin[axis] + image.size[axis] as f64 * pixel_size[axis]))]
                .into_iter(),
            );
        }
        Ok(Asset::Image(Shared::new(image)))
    }

    /// Real data that is nowhere near the origin is most often a longitude and a latitude in the wrong order.
    fn warn_if_far(&mut self, item: &Item, points: impl Iterator<Item = [f64; 2]>) {
        let kilometres = points.map(|[x, z]| x.hypot(z) / 1000.0).fold(f64::MAX, f64::min);
        if kilometres > 100.0 {
            self.warnings.push(item.problem(format!(
                "this lies {kilometres:.0} km from [geo]'s origin; longitude comes before latitude in both"
            )));
        }
    }

    fn lines(&mut self, item: &Item) -> Result<Asset, Problem> {
        item.only(&["type", "path", "points", "units", "width", "widths", "keep", "drop"])?;
        let units = [("degrees", true), ("metres", false), ("meters", false)];
        let in_degrees = item.optional("units", |word| word.word(&units))?;
        let reading = LineReading {
            width: item.optional("width", width)?.unwrap_or(0.0),
            widths: item.optional("widths", widths)?.unwrap_or_default(),
            keep: item.optional("keep", choice)?.unwrap_or_default(),
            drop: item.optional("drop", choice)?.unwrap_or_default(),
        };
        let (mut lines, in_degrees) = match (item.get("path"), item.get("points")) {
            (Some(path), None) => (self.geojson(path, &reading)?, in_degrees.unwrap_or(true)),
            (None, Some(points)) => {
                if let Some(key) = ["widths", "keep", "drop"].into_iter().find(|key| item.get(key).is_some()) {
                    return Err(
                        item.problem(format!("`{key}` reads a GeoJSON file's properties, and `points` have none"))
                    );
                }
                (typed_lines(points, reading.width)?, in_degrees.unwrap_or(false))
            }
            _ => return Err(item.problem("lines take either `path` or `points`; give one")),
        };
        if in_degrees {
            Line::project_all(&mut lines, self.geo).map_err(|error| item.problem(error))?;
            self.warn_if_far(item, lines.iter().flat_map(|line| line.points.iter().copied()));
        }
        index(lines, item)
    }

    fn geojson(&mut self, path: &Item, reading: &LineReading) -> Result<Vec<Line>, Problem> {
        let (lines, warnings) = self.with_file(path, |mut file| {
            let length = file.seek(std::io::SeekFrom::End(0)).and_then(|length| file.rewind().map(|()| length));
            if length.map_err(|error| error.to_string())? > LARGEST_GEOJSON {
                return Err("it is past the limit of 1 GiB for GeoJSON".into());
            }
            let mut text = String::new();
            file.read_to_string(&mut text).map_err(|error| format!("{error}; save it as UTF-8"))?;
            read_lines(text.trim_start_matches('\u{feff}'), reading)
        })?;
        self.warnings.extend(warnings.into_iter().map(|warning| path.problem(warning)));
        Ok(lines)
    }

    fn lsystem(&mut self, item: &Item) -> Result<Asset, Problem> {
        item.only(&["type", "axiom", "rules", "iterations", "angle", "step"])?;
        let rules = item.optional("rules", Item::entries)?.unwrap_or_default().iter().map(|rule| {
            let symbol = rule.key.parse().map_err(|_| Problem::new(rule.at, "a rule rewrites a single symbol"))?;
            Ok((symbol, rule.item.text()?.into()))
        });
        let system = LSystem {
            axiom: item.required("axiom")?.text()?.into(),
            rules: rules.collect::<Result<_, _>>()?,
            iterations: item.optional("iterations", |count| count.count(0..=LSystem::MAX_ITERATIONS))?.unwrap_or(3),
            angle: item.optional("angle", Item::number)?.unwrap_or(25.0),
            step: item.optional("step", Item::number)?.unwrap_or(1.0),
        };
        index(system.draw().map_err(|error| item.problem(error))?, item)
    }
}

fn index(lines: Vec<Line>, item: &Item) -> Result<Asset, Problem> {
    Ok(Asset::Lines(Shared::new(Lines::new(lines).map_err(|error| item.problem(error))?)))
}

fn pairs(item: &Item) -> Result<Vec<[f64; 2]>, Problem> {
    item.list()?.iter().map(Item::pair).collect()
}

fn typed_lines(item: &Item, width: f64) -> Result<Vec<Line>, Problem> {
    let line = |line: &Item| match pairs(line) {
        Ok(points) if !points.is_empty() => Ok(Line { points, width }),
        _ => Err(line.problem("each line is a list of points, so that the whole is [[[x, z], …], …]")),
    };
    let lines: Vec<Line> = item.list()?.iter().map(line).collect::<Result<_, _>>()?;
    if lines.is_empty() { Err(item.problem("there is no line here; give at least one")) } else { Ok(lines) }
}

fn pixel_size(item: &Item) -> Result<[f64; 2], Problem> {
    let size = if let Value::List(_) = item.value { item.pair()? } else { [item.number()?; 2] };
    let is_usable = size.iter().all(|side| (1e-12..=1e12).contains(side));
    if is_usable { Ok(size) } else { Err(item.problem("`pixel_size` must be positive, from 1e-12 to 1e12")) }
}

fn width(item: &Item) -> Result<f64, Problem> {
    item.number().and_then(|width| if width >= 0.0 { Ok(width) } else { Err(item.expected("a width of 0 or more")) })
}

fn widths(item: &Item) -> Result<Vec<(String, String, f64)>, Problem> {
    let mut widths = Vec::new();
    for property in item.entries()? {
        for value in property.item.entries()? {
            widths.push((property.key.clone(), value.key.clone(), width(&value.item)?));
        }
    }
    // The widest that fits a feature counts, so that the order of keys does not.
    widths.sort_by(|a, b| b.2.total_cmp(&a.2));
    Ok(widths)
}

fn choice(item: &Item) -> Result<Vec<(String, Vec<String>)>, Problem> {
    let text = |value: &Item| match &value.value {
        Value::Number(number, _) => Ok(number.to_string()),
        Value::Flag(flag) => Ok(flag.to_string()),
        _ => value.text().map(String::from),
    };
    let values =
        |item: &Item| item.list().unwrap_or(std::slice::from_ref(item)).iter().map(text).collect::<Result<_, _>>();
    item.entries()?.iter().map(|property| Ok((property.key.clone(), values(&property.item)?))).collect()
}
