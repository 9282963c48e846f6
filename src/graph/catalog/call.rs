//! One call of a built-in node, as the node's lowering sees it.
//!
//! The lowering asks for each argument by name and by type. An argument of another type gives a problem that points at
//! it, so a node needs no type checks of its own.

use super::{NodeResult, NodeType};
use crate::assets::{Curve, Image, Lines, Polygons, Shared, Tube};
use crate::graph::assets::{Asset, ImageAsset};
use crate::graph::cost::Differencing;
use crate::graph::names::choose;
use crate::graph::source::Problem;
use crate::graph::value::{Argument, MAX_COMPONENTS, Recorder, Scalar, Value, Vector, type_name};
use crate::program::Axes;
use std::cell::Cell;
use std::ops::RangeInclusive;

/// The least value of a setting that must be positive. Its inverse is still a finite f32.
const MIN_POSITIVE: f64 = 1e-20;

pub struct Call<'a> {
    node_type: &'static NodeType,
    /// The argument for each of the node's parameters, with defaults filled in.
    arguments: Vec<Option<Argument<'a>>>,
    /// Where the call stands in the graph's text.
    offset: usize,
    pub recorder: &'a Recorder,
    work: Cell<usize>,
}

impl<'a> Call<'a> {
    /// Checks that no required argument is missing, and that no setting depends on the position.
    pub fn new(
        node_type: &'static NodeType,
        arguments: Vec<Option<Argument<'a>>>,
        offset: usize,
        recorder: &'a Recorder,
    ) -> Result<Self, Problem> {
        let call = Self { node_type, arguments, offset, recorder, work: Cell::new(0) };
        for (parameter, argument) in node_type.parameters.iter().zip(&call.arguments) {
            match argument.as_ref().map(|argument| &argument.value) {
                None if !parameter.is_optional => {
                    let complaint = format!("is missing; the call is {}", node_type.signature());
                    return Err(call.problem(parameter.name, &complaint));
                }
                Some(Value::Numbers(vector)) if parameter.is_setting && vector.axes() != Axes::NONE => {
                    return Err(call.problem(parameter.name, "is a setting, so it must not depend on position"));
                }
                _ => {}
            }
        }
        Ok(call)
    }

    /// Appends the node's steps to the program, and gives its value.
    pub fn lower(&self) -> NodeResult<'a> {
        (self.node_type.lowering)(self)
    }

    /// Counts existing steps that the node had to visit. They go towards the graph's limit on work.
    pub fn add_work(&self, steps: usize) {
        self.work.set(self.work.get() + steps);
    }

    /// Notes that the node takes finite differences of a value, from copies such as this one.
    pub fn note_differencing(&self, argument: Scalar, copy: Scalar) {
        // A value that does not read the axis is copied onto itself.
        if copy.id != argument.id {
            let node = self.recorder.tape.borrow().node;
            let callee = &self.node_type.name;
            let call = Differencing { callee, offset: self.offset, node, argument: argument.id, copy: copy.id };
            self.recorder.differencings.borrow_mut().push(call);
        }
    }

    /// The sum of what [`Call::add_work`] has counted.
    pub fn work(&self) -> usize {
        self.work.get()
    }

    /// Whether the call passes an optional argument.
    pub fn has(&self, name: &str) -> bool {
        self.argument(name).is_some()
    }

    /// A problem with one argument. `complaint` finishes a sentence that starts with the argument's name.
    pub fn problem(&self, name: &str, complaint: &str) -> Problem {
        let offset = self.argument(name).map_or(self.offset, |argument| argument.offset);
        Problem::new(offset, format!("`{name}` of `{}` {complaint}", self.node_type.name))
    }

    /// A problem with the call as a whole. `complaint` finishes a sentence that starts with the node's name.
    pub fn node_problem(&self, complaint: &str) -> Problem {
        Problem::new(self.offset, format!("`{}` {complaint}", self.node_type.name))
    }

    /// An argument whose number of components is within `sizes`. A float has one.
    pub fn vector(&self, name: &str, sizes: RangeInclusive<usize>) -> Result<Vector<'a>, Problem> {
        match self.value(name)? {
            Value::Numbers(vector) if sizes.contains(&vector.len()) => Ok(vector.clone()),
            other => {
                let types: Vec<&str> = sizes.map(type_name).collect();
                Err(self.wrong_type(name, &format!("a {}", types.join(" or ")), other))
            }
        }
    }

    /// An argument with as many components as `other`.
    pub fn vector_like(&self, name: &str, other: &Vector) -> Result<Vector<'a>, Problem> {
        self.vector(name, other.len()..=other.len())
    }

    pub fn float(&self, name: &str) -> Result<Scalar<'a>, Problem> {
        Ok(self.vector(name, 1..=1)?[0])
    }

    pub fn vec2(&self, name: &str) -> Result<Vector<'a>, Problem> {
        self.vector(name, 2..=2)
    }

    pub fn vec3(&self, name: &str) -> Result<Vector<'a>, Problem> {
        self.vector(name, 3..=3)
    }

    /// A float setting that is positive with the current params, and so is safe to divide by.
    pub fn positive(&self, name: &str) -> Result<Scalar<'a>, Problem> {
        let setting = self.float(name)?;
        let value = self.recorder.evaluate(setting);
        if value >= MIN_POSITIVE {
            return Ok(setting);
        }
        if value > 0.0 {
            return Err(
                self.problem(name, &format!("must be positive and at least {MIN_POSITIVE:e}, but is {value:e}"))
            );
        }
        Err(self.problem(name, &format!("must be positive, but is {value}")))
    }

    /// A float setting that lies within `range` with the current params. The range may end at infinity.
    pub fn within(&self, name: &str, range: RangeInclusive<f64>) -> Result<Scalar<'a>, Problem> {
        let setting = self.float(name)?;
        let value = self.recorder.evaluate(setting);
        if range.contains(&value) {
            return Ok(setting);
        }
        let (min, max) = range.into_inner();
        let allowed = if max.is_finite() { format!("from {min} to {max}") } else { format!("at least {min}") };
        Err(self.problem(name, &format!("must be {allowed}, but is {value}")))
    }

    /// The current value of a setting that is a whole number within `range`.
    ///
    /// What the node makes of it is fixed in the program, so a param that changes it needs a new shader.
    pub fn count(&self, name: &str, range: RangeInclusive<u32>) -> Result<u32, Problem> {
        let value = self.recorder.evaluate(self.float(name)?);
        if value.fract() == 0.0 && value >= 0.0 && range.contains(&(value as u32)) {
            return Ok(value as u32);
        }
        let (min, max) = range.into_inner();
        Err(self.problem(name, &format!("must be a whole number from {min} to the limit of {max}, but is {value}")))
    }

    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        match self.value(name)? {
            Value::Flag(flag) => Ok(*flag),
            other => Err(self.wrong_type(name, "true or false", other)),
        }
    }

    /// The meaning of a word, from pairs of a word and its meaning.
    pub fn word<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        match self.value(name)? {
            Value::Word(word) => {
                choose(word, choices).map_err(|message| self.problem(name, &format!("is wrong: {message}")))
            }
            other => {
                let (example, _) = choices[0];
                Err(self.wrong_type(name, &format!("a word in quotes, such as '{example}'"), other))
            }
        }
    }

    pub fn text(&self, name: &str) -> Result<&str, Problem> {
        match self.value(name)? {
            Value::Word(text) => Ok(text),
            other => Err(self.wrong_type(name, "text in quotes", other)),
        }
    }

    /// A ramp's curves for red, green and blue.
    pub fn ramp(&self, name: &str) -> Result<[Shared<Curve>; 3], Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Ramp(channels)) => Ok(channels.clone()),
            other => Err(self.wrong_type(name, "a ramp asset", other)),
        }
    }

    pub fn curve(&self, name: &str) -> Result<Shared<Curve>, Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Curve(curve)) => Ok(curve.clone()),
            other => Err(self.wrong_type(name, "a curve asset", other)),
        }
    }

    pub fn image(&self, name: &str) -> Result<Shared<Image>, Problem> {
        Ok(self.image_asset(name)?.image.clone())
    }

    /// An image's red, green and blue.
    pub fn color_image(&self, name: &str) -> Result<[Shared<Image>; 3], Problem> {
        let channels = self.image_asset(name)?.color_channels();
        channels.map_err(|cause| self.problem(name, &format!("cannot be read in colour: {cause}")))
    }

    fn image_asset(&self, name: &str) -> Result<&ImageAsset, Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Image(asset)) => Ok(asset),
            other => Err(self.wrong_type(name, "an image asset", other)),
        }
    }

    pub fn lines(&self, name: &str) -> Result<Shared<Lines>, Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Lines(lines)) => Ok(lines.clone()),
            other => Err(self.wrong_type(name, "a lines asset", other)),
        }
    }

    pub fn polygons(&self, name: &str) -> Result<Shared<Polygons>, Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Polygons(polygons)) => Ok(polygons.clone()),
            other => Err(self.wrong_type(name, "a polygons asset", other)),
        }
    }

    pub fn path(&self, name: &str) -> Result<Shared<Tube>, Problem> {
        match self.value(name)? {
            Value::Asset(Asset::Path(tube)) => Ok(tube.clone()),
            other => Err(self.wrong_type(name, "a path asset", other)),
        }
    }

    /// Applies a formula to each component of some arguments. A float among vectors is broadcast to all components.
    pub fn componentwise<const N: usize>(
        &self,
        names: [&str; N],
        formula: impl Fn([Scalar<'a>; N]) -> Scalar<'a>,
    ) -> NodeResult<'a> {
        let operands = self.broadcast(&names)?;
        let size = operands[0].len();
        let operands_at = |component: usize| std::array::from_fn(|operand| operands[operand][component]);
        Ok((0..size).map(|component| formula(operands_at(component))).collect())
    }

    /// Reads some arguments as vectors of one size, repeating each float to fill that size.
    fn broadcast(&self, names: &[&str]) -> Result<Vec<Vector<'a>>, Problem> {
        let mut operands = Vec::with_capacity(names.len());
        for name in names {
            operands.push(self.vector(name, 1..=MAX_COMPONENTS)?);
        }
        let size = operands.iter().map(|operand| operand.len()).max().unwrap_or(1);
        for operand in &mut operands {
            if operand.len() == 1 {
                *operand = std::iter::repeat_n(operand[0], size).collect();
            } else if operand.len() != size {
                let message = format!(
                    "`{}` cannot mix a {} and a {}; pick components, as in p.xz",
                    self.node_type.name,
                    type_name(size),
                    type_name(operand.len())
                );
                return Err(Problem::new(self.offset, message));
            }
        }
        Ok(operands)
    }

    fn argument(&self, name: &str) -> Option<&Argument<'a>> {
        let index = self.node_type.parameters.iter().position(|parameter| parameter.name == name)?;
        self.arguments[index].as_ref()
    }

    fn value(&self, name: &str) -> Result<&Value<'a>, Problem> {
        match self.argument(name) {
            Some(argument) => Ok(&argument.value),
            None => Err(self.problem(name, "is missing")),
        }
    }

    fn wrong_type(&self, name: &str, wanted: &str, found: &Value) -> Problem {
        self.problem(name, &format!("must be {wanted}, but is {}", found.describe()))
    }
}
