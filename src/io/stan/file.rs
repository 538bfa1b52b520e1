//! The lines of a file, and everything in them that depends on the order of the classes.

use super::header::{Array, Variables};
use super::program::Program;
use super::row::Row;
use super::settings::Stan;
use crate::relabel::Permutation;
use crate::{Error, Parameters, Result};

pub(super) struct StanFile<'a> {
    text: &'a str,
    /// The lines up to and including the header.
    preamble: usize,
    pub variables: Variables<'a>,
    pub program: Program,
    by_class: Vec<Array>,
    /// Sampled classes, each with the code of the first.
    coded: Vec<(Array, usize)>,
    /// The variables that we leave alone, although they may depend on the order.
    pub suspects: Vec<String>,
}

/// A line of the file, with its line ending.
pub(super) enum Line<'a> {
    Other(&'a str),
    Draw(Row<'a>, Box<Parameters>),
}

impl<'a> StanFile<'a> {
    pub fn parse(text: &'a str, names: &Stan) -> Result<Self> {
        let (index, header) = text
            .lines()
            .enumerate()
            .find(|(_, line)| is_data(line))
            .ok_or_else(|| Error::input("the file has no header row"))?;
        let on_header = |error: Error| error.on_line(index as u64 + 1);
        let mut file = Self::with_header(text, index + 1, header, names).map_err(on_header)?;
        for name in &names.recode {
            let array = file.variables.take(name, "recode").map_err(on_header)?;
            let first = file.first_code(&array)?;
            file.coded.push((array, first));
        }
        if let Some(name) = file.variables.find(&["z"], |_| true) {
            // People also call standardised parameters so.
            let array = file.variables.take(name, "recode");
            match array.and_then(|array| file.first_code(&array).map(|first| (array, first))) {
                Ok(coded) => file.coded.push(coded),
                Err(_) => file.suspects.push(name.to_owned()),
            }
        }
        file.suspects.extend(file.variables.others().map(|name| name.escape_debug().to_string()));
        Ok(file)
    }

    fn with_header(text: &'a str, preamble: usize, header: &'a str, names: &Stan) -> Result<Self> {
        let mut variables = Variables::parse(header)?;
        let first = text.lines().skip(preamble).find(|line| is_data(line)).map(Row::split);
        let program = Program::new(&mut variables, names, first.as_ref())?;
        let by_class = |name: &String| match variables.take(name, "also")? {
            array if array.sizes.last() == Some(&program.n_classes) => Ok(array),
            _ => Err(Error::input(format!(
                "the last index of {name} does not run over the {} classes",
                program.n_classes
            ))),
        };
        let by_class = names.also.iter().map(by_class).collect::<Result<_>>()?;
        Ok(Self {
            text,
            preamble,
            variables,
            program,
            by_class,
            coded: Vec::new(),
            suspects: Vec::new(),
        })
    }

    /// Whether a variable counts the classes from 0 or from 1. Only all the draws can tell.
    fn first_code(&self, array: &Array) -> Result<usize> {
        let (last, mut first) = (self.program.n_classes as f64, None);
        let kind = format!("a class, as {} must hold", array.name);
        for (line, number) in
            self.text.lines().zip(1..).skip(self.preamble).filter(|(line, _)| is_data(line))
        {
            let row = Row::split(line);
            for &column in &array.columns {
                let range = first.map_or(0.0..=last, |first| first..=first + last - 1.0);
                let code =
                    row.number(column, &kind, |code| range.contains(&code) && code.fract() == 0.0);
                match code.map_err(|error| error.on_line(number))? {
                    0.0 => first = Some(0.0),
                    code if code == last => first = Some(1.0),
                    _ => {}
                }
            }
        }
        Ok(first.map_or(self.program.first_code(), |first| first as usize))
    }

    pub fn lines(&self) -> impl Iterator<Item = Result<Line<'a>>> {
        self.text.split_inclusive('\n').zip(1..).map(|(line, number)| {
            match number > self.preamble && is_data(line) {
                true => self.draw(line).map_err(|error| error.on_line(number as u64)),
                false => Ok(Line::Other(line)),
            }
        })
    }

    fn draw(&self, line: &'a str) -> Result<Line<'a>> {
        let (row, n_columns) = (Row::split(line), self.variables.n_columns);
        if row.fields.len() != n_columns {
            let problem =
                format!("the row has {} of the header's {n_columns} fields", row.fields.len());
            return Err(Error::input(problem).with_remedy("is the file cut off?"));
        }
        // CmdStan ends every row, so its last number may have lost digits.
        if row.ending.is_empty() && self.text.starts_with("# stan_version") {
            return Err(Error::input("the file is cut off in the last field of this row"));
        }
        let parameters = self.program.parameters(&row)?;
        Ok(Line::Draw(row, parameters.into()))
    }

    pub fn permute(&self, row: &mut Row<'_>, permutation: &Permutation) {
        if !permutation.is_identity() {
            self.program.permute(row, permutation);
            self.by_class.iter().for_each(|array| row.permute(&array.columns, 1, permutation));
            self.coded
                .iter()
                .for_each(|(array, first)| row.recode(&array.columns, *first, permutation));
        }
    }
}

fn is_data(line: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}').trim();
    !line.is_empty() && !line.starts_with('#')
}

pub(super) fn no_draw() -> Error {
    Error::input("there is no row below the header")
}
