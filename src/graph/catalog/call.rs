//! One use of a node: its arguments, read with their types checked.

use super::{Lowered, NodeType};
use crate::assets::{Curve, Image, Lines, Shared};
use crate::graph::assets::Asset;
use crate::graph::document::choose;
use crate::graph::source::Problem;
use crate::graph::value::{Recorder, Scalar, Value, Vector, type_name};
use crate::program::Axes;
use std::cell::Cell;
use std::ops::RangeInclusive;

pub struct Argument<'a> {
    pub value: Value<'a>,
    pub at: usize,
}

pub struct Call<'a> {
    node: &'static NodeType,
    /// In the order of the node's parameters.
    arguments: Vec<Option<Argument<'a>>>,
    at: usize,
    pub recorder: &'a Recorder,
    /// Steps that the node had to read, which count towards the graph's limit.
    pub work: Cell<usize>,
}

impl<'a> Call<'a> {
    pub fn new(
        node: &'static NodeType,
        arguments: Vec<Option<Argument<'a>>>,
        at: usize,
        recorder: &'a Recorder,
    ) -> Result<Self, Problem> {
        let call = Self { node, arguments, at, recorder, work: Cell::new(0) };
        for (parameter, argument) in node.parameters.iter().zip(&call.arguments) {
            match argument.as_ref().map(|argument| &argument.value) {
                None if !parameter.is_optional => {
                    return Err(call.problem(parameter.name, &format!("is missing; the call is {}", node.signature())));
                }
                Some(Value::Numbers(vector)) if parameter.is_setting && vector.axes() != Axes::NONE => {
                    return Err(call.problem(parameter.name, "is a setting, so it must not depend on position"));
                }
                _ => {}
            }
        }
        Ok(call)
    }

    pub fn lower(&self) -> Lowered<'a> {
        (self.node.lowering)(self)
    }

    fn argument(&self, name: &str) -> Option<&Argument<'a>> {
        self.arguments[self.node.parameters.iter().position(|parameter| parameter.name == name)?].as_ref()
    }

    pub fn has(&self, name: &str) -> bool {
        self.argument(name).is_some()
    }

    /// A problem with one argument: `complaint` finishes a sentence that starts with its name.
    pub fn problem(&self, name: &str, complaint: &str) -> Problem {
        let at = self.argument(name).map_or(self.at, |argument| argument.at);
        Problem::new(at, format!("`{name}` of `{}` {complaint}", self.node.name))
    }

    fn read<T>(&self, name: &str, wanted: &str, pick: impl FnOnce(&Value<'a>) -> Option<T>) -> Result<T, Problem> {
        let value = &self.argument(name).ok_or_else(|| self.problem(name, "is missing"))?.value;
        pick(value).ok_or_else(|| self.problem(name, &format!("must be {wanted}, but is {}", value.kind())))
    }

    /// A vector with one of these counts of components.
    pub fn vector(&self, name: &str, sizes: RangeInclusive<usize>) -> Lowered<'a> {
        match self.argument(name).map(|argument| &argument.value) {
            Some(Value::Numbers(vector)) if sizes.contains(&vector.len()) => Ok(vector.clone()),
            _ => self.read(name, &format!("a {}", sizes.map(type_name).collect::<Vec<_>>().join(" or ")), |_| None),
        }
    }

    /// A vector of the same size as another.
    pub fn like(&self, name: &str, other: &Vector) -> Lowered<'a> {
        self.vector(name, other.len()..=other.len())
    }

    pub fn vec3(&self, name: &str) -> Lowered<'a> {
        self.vector(name, 3..=3)
    }

    pub fn float(&self, name: &str) -> Result<Scalar<'a>, Problem> {
        Ok(self.vector(name, 1..=1)?[0])
    }

    /// A float setting, whose current value must be at least 1e-20, so that its inverse is a number too.
    pub fn positive(&self, name: &str) -> Result<Scalar<'a>, Problem> {
        let setting = self.float(name)?;
        match self.recorder.current(setting) {
            1e-20.. => Ok(setting),
            value => Err(self.problem(name, &format!("must be positive, but is {value}"))),
        }
    }

    /// A setting that shapes the program, so that changing it needs a new shader.
    pub fn count(&self, name: &str, range: RangeInclusive<u32>) -> Result<u32, Problem> {
        let value = self.recorder.current(self.float(name)?);
        if value.fract() == 0.0 && value >= 0.0 && range.contains(&(value as u32)) {
            return Ok(value as u32);
        }
        let (least, most) = range.into_inner();
        Err(self.problem(name, &format!("must be a whole number from {least} to the limit of {most}, but is {value}")))
    }

    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        self.read(name, "true or false", |value| if let Value::Flag(flag) = value { Some(*flag) } else { None })
    }

    pub fn word<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let wanted = format!("a word in quotes, such as '{}'", choices[0].0);
        let word =
            self.read(name, &wanted, |value| if let Value::Word(word) = value { Some(word.clone()) } else { None })?;
        choose(&word, choices).map_err(|message| self.problem(name, &format!("is wrong: {message}")))
    }

    pub fn curve(&self, name: &str) -> Result<Shared<Curve>, Problem> {
        self.read(
            name,
            "a curve asset",
            |v| if let Value::Asset(Asset::Curve(it)) = v { Some(it.clone()) } else { None },
        )
    }

    pub fn image(&self, name: &str) -> Result<Shared<Image>, Problem> {
        self.read(
            name,
            "an image asset",
            |v| if let Value::Asset(Asset::Image(it)) = v { Some(it.clone()) } else { None },
        )
    }

    pub fn lines(&self, name: &str) -> Result<Shared<Lines>, Problem> {
        self.read(
            name,
            "a lines asset",
            |v| if let Value::Asset(Asset::Lines(it)) = v { Some(it.clone()) } else { None },
        )
    }

    /// Applies a formula to each component. A float beside a vector stands for all of its components.
    pub fn componentwise<const N: usize>(
        &self,
        names: [&str; N],
        formula: impl Fn([Scalar<'a>; N]) -> Scalar<'a>,
    ) -> Lowered<'a> {
        let vectors = names.iter().map(|name| self.vector(name, 1..=4)).collect::<Result<Vec<_>, _>>()?;
        let size = vectors.iter().map(|vector| vector.len()).max().unwrap_or(1);
        if let Some(odd) = vectors.iter().find(|vector| ![1, size].contains(&vector.len())) {
            let (a, b, name) = (type_name(size), type_name(odd.len()), &self.node.name);
            return Err(Problem::new(
                self.at,
                format!("`{name}` cannot mix a {a} and a {b}; pick components, as in p.xz"),
            ));
        }
        Ok((0..size).map(|i| formula(std::array::from_fn(|pin| vectors[pin][i % vectors[pin].len()]))).collect())
    }
}
