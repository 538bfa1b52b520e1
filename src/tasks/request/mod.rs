//! Requests, whose options can be listed and set by name. That is all a front end needs to know of one.

mod declare;
mod json;
mod value;

pub(super) use declare::{request, setter};
pub(super) use json::{deserialize, serialize};
pub(super) use value::Value;

use super::Input;
use crate::{Error, Result, text};

/// A task, or a group of options that several tasks share.
pub trait Request: Fields {
    /// What it is for. The first paragraph is a summary.
    fn about(&self) -> String;

    /// Its options and their values, with those of its groups.
    fn options(&self) -> Vec<TaskOption> {
        let mut options = self.declared(Seal);
        options.retain(|option| option.is_offered);
        options
    }

    /// Sets an option by its name, from text as a user would type it or from an [`Input`].
    ///
    /// # Errors
    /// If there is no such option, or it cannot take these arguments.
    fn set(&mut self, name: &str, arguments: &[Argument]) -> Result<()> {
        if self.options().iter().all(|option| option.name != name) {
            return Err(Error::setting(format!("there is no option {}", text::quote(name))));
        }
        self.set_declared(name, arguments, Seal)
    }
}

/// What is given to an option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Argument {
    /// A number, a name or a path. A flag takes `true` or `false`.
    Text(String),
    /// Something to read.
    Input(Input),
}

/// How many arguments an option takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arity {
    /// It is on or off.
    #[default]
    Flag,
    /// One.
    One,
    /// Several short ones, which can be typed with commas between them.
    List,
    /// Several that may hold commas themselves, such as paths.
    Repeated,
}

/// One option of a [`Request`].
#[derive(Clone, Debug, Default)]
pub struct TaskOption {
    pub(super) name: &'static str,
    pub(super) doc: &'static str,
    pub(super) group: Option<&'static str>,
    pub(super) placeholder: &'static str,
    pub(super) arity: Arity,
    pub(super) choices: Vec<&'static str>,
    pub(super) arguments: Vec<Argument>,
    pub(super) is_path: bool,
    pub(super) is_required: bool,
    /// A task may leave out some options of a group.
    pub(super) is_offered: bool,
}

impl TaskOption {
    /// The name of its setter.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does. Other options are named in backticks.
    pub fn help(&self) -> String {
        paragraphs(self.doc)
    }

    /// The group that it belongs to, such as `Reading`, unless it is the task's own.
    pub fn group(&self) -> Option<&'static str> {
        self.group
    }

    /// What stands for its argument in a help text, such as `FILE`.
    pub fn placeholder(&self) -> &'static str {
        self.placeholder
    }

    /// How many arguments it takes.
    pub fn arity(&self) -> Arity {
        self.arity
    }

    /// The names that it chooses among, if it is such an option.
    pub fn choices(&self) -> &[&'static str] {
        &self.choices
    }

    /// Whether it takes a file, to read or to write.
    pub fn is_path(&self) -> bool {
        self.is_path
    }

    /// Whether the task cannot run without it.
    pub fn is_required(&self) -> bool {
        self.is_required
    }

    pub(super) fn required_if_among(self, required: &[&str]) -> Self {
        Self { is_required: required.contains(&self.name), ..self }
    }

    pub(super) fn is_given(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub(super) fn check_choices(&self) -> Result<()> {
        for argument in &self.arguments {
            if let Argument::Text(chosen) = argument
                && !self.choices.is_empty()
                && !self.choices.contains(&chosen.as_str())
            {
                return Err(invalid(self.name, chosen, value::choose_from(&self.choices)));
            }
        }
        Ok(())
    }
}

/// Other crates cannot name it, and so cannot call the methods that take it.
#[derive(Clone, Copy, Debug)]
pub struct Seal;

/// What [`request!`] writes for a struct.
pub trait Fields {
    fn declared(&self, _: Seal) -> Vec<TaskOption>;

    /// Does nothing if it has no such option.
    fn set_declared(&mut self, name: &str, arguments: &[Argument], _: Seal) -> Result<()>;
}

/// The type of an option.
pub(super) trait Field: Sized {
    const ARITY: Arity;
    const IS_PATH: bool = false;

    fn choices() -> Vec<&'static str>;

    fn to_arguments(&self) -> Vec<Argument>;

    fn from_arguments(name: &str, arguments: &[Argument]) -> Result<Self>;
}

impl Field for bool {
    const ARITY: Arity = Arity::Flag;

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }

    fn to_arguments(&self) -> Vec<Argument> {
        if *self { vec![self.to_argument()] } else { Vec::new() }
    }

    fn from_arguments(name: &str, arguments: &[Argument]) -> Result<Self> {
        Ok(Option::from_arguments(name, arguments)?.unwrap_or(false))
    }
}

impl<T: Value> Field for Option<T> {
    const ARITY: Arity = Arity::One;
    const IS_PATH: bool = T::IS_PATH;

    fn choices() -> Vec<&'static str> {
        T::choices()
    }

    fn to_arguments(&self) -> Vec<Argument> {
        self.iter().map(T::to_argument).collect()
    }

    fn from_arguments(name: &str, arguments: &[Argument]) -> Result<Self> {
        if arguments.len() > 1 {
            return Err(Error::setting(format!("`{name}` takes one value, not several")));
        }
        Ok(Vec::from_arguments(name, arguments)?.pop())
    }
}

impl<T: Value> Field for Vec<T> {
    const ARITY: Arity = T::ARITY_OF_SEVERAL;
    const IS_PATH: bool = T::IS_PATH;

    fn choices() -> Vec<&'static str> {
        T::choices()
    }

    fn to_arguments(&self) -> Vec<Argument> {
        self.iter().map(T::to_argument).collect()
    }

    fn from_arguments(name: &str, arguments: &[Argument]) -> Result<Self> {
        let value = |argument: &Argument| match argument {
            Argument::Text(given) => T::parse(given).map_err(|advice| invalid(name, given, advice)),
            Argument::Input(input) => T::from_input(input)
                .ok_or_else(|| Error::setting(format!("`{name}` cannot be a table"))),
        };
        arguments.iter().map(value).collect()
    }
}

/// The options of a group, as a request has them that goes without some.
pub(super) fn grouped(
    mut options: Vec<TaskOption>,
    group: &'static str,
    omitted: &[&str],
) -> Vec<TaskOption> {
    for option in &mut options {
        option.group = Some(group);
        option.is_offered &= !omitted.contains(&option.name);
    }
    options
}

fn invalid(name: &str, given: &str, advice: String) -> Error {
    Error::setting(format!("`{name}` cannot be {}", text::quote(given))).with_remedy(advice)
}

/// Joins the lines of a doc comment.
pub(super) fn paragraphs(doc: &str) -> String {
    let joined = |paragraph: &str| Vec::from_iter(paragraph.split_whitespace()).join(" ");
    Vec::from_iter(doc.split("\n\n").map(joined)).join("\n\n")
}

/// Calls a chained setter only for an option that was given.
pub(super) trait Given: Sized {
    fn with<T>(self, value: Option<T>, setter: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => setter(self, value),
            None => self,
        }
    }

    fn with_list<T>(self, values: Vec<T>, setter: impl FnOnce(Self, Vec<T>) -> Self) -> Self {
        if values.is_empty() { self } else { setter(self, values) }
    }
}

impl<T> Given for T {}
