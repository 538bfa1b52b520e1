//! One draw's fields. They are moved, not reprinted, so every digit survives.

use std::borrow::Cow;

use crate::relabel::Permutation;
use crate::{Error, Result, text};

/// A double near 1 has no more decimals than this.
const MAX_DECIMALS: i32 = 15;

pub(super) struct Row<'a> {
    pub fields: Vec<Cow<'a, str>>,
    pub ending: &'a str,
}

impl<'a> Row<'a> {
    pub fn split(line: &'a str) -> Self {
        let (row, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        Self { fields: row.split(',').map(Cow::Borrowed).collect(), ending }
    }

    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>> {
        columns.iter().map(|&column| self.number(column, "a number", |_| true)).collect()
    }

    pub fn probabilities(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let is_sound = |value: f64| (0.0..=1.0).contains(&value);
        columns.iter().map(|&column| self.number(column, "a probability", is_sound)).collect()
    }

    pub fn number(&self, column: usize, kind: &str, is_sound: impl Fn(f64) -> bool) -> Result<f64> {
        let field = self.fields.get(column).map_or("", |field| field.trim());
        field.parse().ok().filter(|&value| is_sound(value)).ok_or_else(|| {
            Error::input(format!("{} is not {kind}", text::quote(field))).in_column(column)
        })
    }

    /// Moves each consecutive group of one `row_len`-long row for each class.
    pub fn permute(&mut self, columns: &[usize], row_len: usize, permutation: &Permutation) {
        for group in columns.chunks(permutation.as_slice().len() * row_len) {
            let taken: Vec<_> =
                group.iter().map(|&column| std::mem::take(&mut self.fields[column])).collect();
            for (at, field) in taken.into_iter().enumerate() {
                self.fields[group[permutation.as_slice()[at / row_len] * row_len + at % row_len]] =
                    field;
            }
        }
    }

    /// Replaces each probability by one less it, with as many decimals.
    pub fn complement(&mut self, columns: &[usize]) {
        for &column in columns {
            let field = self.fields[column].trim();
            let (digits, exponent) = field.split_once(['e', 'E']).unwrap_or((field, "0"));
            let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
            let decimals =
                decimals.saturating_sub(exponent.parse().unwrap_or(0)).clamp(0, MAX_DECIMALS);
            if let Ok(value) = field.parse::<f64>() {
                self.fields[column] = format!("{:.*}", decimals as usize, 1.0 - value).into();
            }
        }
    }

    /// Replaces each code of a class, which count from `first`, by that of the place it moves to.
    pub fn recode(&mut self, columns: &[usize], first: usize, permutation: &Permutation) {
        for &column in columns {
            if let Ok(code) = self.fields[column].trim().parse::<f64>() {
                self.fields[column] =
                    (permutation.as_slice()[code as usize - first] + first).to_string().into();
            }
        }
    }
}
