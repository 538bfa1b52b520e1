//! The values of options, from text and back.

use std::path::PathBuf;

use super::{Argument, Arity};
use crate::agreement::Level;
use crate::io::{Format, WorkerFrom};
use crate::lbfgs::Lbfgs;
use crate::marks::MarkKind;
use crate::models::{Optimizer, Penalty};
use crate::ranking::Scale;
use crate::relabel::Method;
use crate::settings::Gamma;
use crate::tasks::Input;
use crate::{ConfidenceScale, Repeats};

pub trait Value: Sized {
    const ARITY_OF_SEVERAL: Arity = Arity::List;
    const IS_PATH: bool = false;

    /// The error says what to give instead.
    fn parse(text: &str) -> Result<Self, String>;

    fn to_argument(&self) -> Argument;

    fn from_input(_: &Input) -> Option<Self> {
        None
    }

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

pub(super) fn choose_from(choices: &[&str]) -> String {
    format!("choose from {}", choices.join(", "))
}

macro_rules! parsed {
    ($($type:ty: $advice:literal,)*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, String> {
                text.trim().parse().map_err(|_| $advice.to_owned())
            }

            fn to_argument(&self) -> Argument {
                Argument::Text(self.to_string())
            }
        }
    )*};
}

parsed! {
    f64: "give a number",
    u64: "give a whole number, zero or more",
    usize: "give a whole number, zero or more",
}

macro_rules! named {
    ($($type:ty { $($variant:ident: $name:literal),* })*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(choose_from(&Self::choices())),
                }
            }

            fn to_argument(&self) -> Argument {
                Argument::Text(match self { $(Self::$variant => $name,)* }.to_owned())
            }

            fn choices() -> Vec<&'static str> {
                vec![$($name),*]
            }
        }
    )*};
}

named! {
    ConfidenceScale { Probability: "probability", Percent: "percent", Log: "log", Score: "score" }
    Level { Nominal: "nominal", Ordinal: "ordinal", Interval: "interval" }
    MarkKind { Spans: "spans", Boxes: "boxes", Transcripts: "transcripts" }
    Method { Assignment: "assignment", Algorithm2: "algorithm2" }
    Optimizer { Lbfgs: "lbfgs", Em: "em" }
    Repeats { All: "all", First: "first", Last: "last" }
    Scale { LogOdds: "log-odds", Elo: "elo" }
    WorkerFrom { File: "file", Folder: "folder", Sheet: "sheet" }
}

impl Value for bool {
    fn parse(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err("give true or false".to_owned()),
        }
    }

    fn to_argument(&self) -> Argument {
        Argument::Text(self.to_string())
    }
}

impl Value for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }

    fn to_argument(&self) -> Argument {
        Argument::Text(self.clone())
    }
}

impl Value for char {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "tab" | "\\t" => Ok('\t'),
            _ => text.parse().map_err(|_| "give one character, or tab".to_owned()),
        }
    }

    fn to_argument(&self) -> Argument {
        Argument::Text(self.to_string())
    }
}

impl Value for Format {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| choose_from(&Self::choices()))
    }

    fn to_argument(&self) -> Argument {
        Argument::Text(self.to_string())
    }

    fn choices() -> Vec<&'static str> {
        Self::names().collect()
    }
}

impl Value for Penalty {
    fn parse(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            text.trim().parse().map_err(|_| "give cv, a number, or two as WORKERS:ITEMS".to_owned())
        };
        match text.split_once(':') {
            None if text == "cv" => Ok(Self::cross_validated()),
            None => number(text).map(Self::fixed),
            Some((workers, items)) => Ok(Self::apart(number(workers)?, number(items)?)),
        }
    }

    fn to_argument(&self) -> Argument {
        match self.0 {
            Gamma::CrossValidated => Argument::Text("cv".to_owned()),
            Gamma::Fixed(gamma) => gamma.to_argument(),
            Gamma::Apart(workers, items) => Argument::Text(format!("{workers}:{items}")),
        }
    }
}

/// Pairs such as `history=5`, between commas.
macro_rules! lbfgs_settings {
    ($($name:ident),*) => {
        impl Value for Lbfgs {
            fn parse(text: &str) -> Result<Self, String> {
                text.split(',').try_fold(Self::new(), |lbfgs, pair| {
                    let (name, value) = pair.split_once('=').unwrap_or_default();
                    match name.trim().replace('-', "_").as_str() {
                        $(stringify!($name) => Value::parse(value).map(|value| lbfgs.$name(value)),)*
                        _ => Err(format!("give NAME=VALUE, and {}", choose_from(&[$(stringify!($name)),*]))),
                    }
                })
            }

            fn to_argument(&self) -> Argument {
                let pairs = [$(self.$name.map(|value| format!("{}={value}", stringify!($name)))),*];
                Argument::Text(Vec::from_iter(pairs.into_iter().flatten()).join(","))
            }
        }
    };
}

lbfgs_settings!(
    history,
    max_iterations,
    max_step,
    parameter_tolerance,
    objective_tolerance,
    relative_tolerance,
    gradient_tolerance
);

/// Where to write.
impl Value for PathBuf {
    const IS_PATH: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn to_argument(&self) -> Argument {
        Argument::Text(self.display().to_string())
    }

    fn from_input(input: &Input) -> Option<Self> {
        input.path().map(Self::from)
    }
}

impl Value for Input {
    const ARITY_OF_SEVERAL: Arity = Arity::Repeated;
    const IS_PATH: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn to_argument(&self) -> Argument {
        Argument::Input(self.clone())
    }

    fn from_input(input: &Input) -> Option<Self> {
        Some(input.clone())
    }
}
