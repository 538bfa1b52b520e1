//! Finds columns by their usual names.

use super::words::{key, split};
use crate::{Error, Remedy, Result, Suggestion, text};

/// What a column is for. Its names come in tiers, and a name in an earlier one wins.
#[derive(Clone, Copy)]
pub struct Role {
    /// The setting that names the column.
    pub setting: &'static str,
    tiers: [&'static str; 3],
    /// Whether a name may go on with `id` or `name`.
    is_identifier: bool,
}

pub const ITEM: Role = Role {
    setting: "item",
    tiers: [
        "item",
        "task example instance sample subject question document doc image img object unit record case patient pair \
         tweet post review article audio video clip stimulus segment utterance",
        "id identifier idx uid key file filename url imageurl text prompt sentence input",
    ],
    is_identifier: true,
};
pub const WORKER: Role = Role {
    setting: "worker",
    tiers: [
        "worker",
        "annotator rater judge coder labeler labeller reviewer performer contributor assessor grader evaluator observer turker voter",
        "user participant respondent model llm expert source author",
    ],
    is_identifier: true,
};
pub const LABEL: Role = Role {
    setting: "label",
    tiers: [
        "label",
        "answer rating response annotation vote judgment judgement verdict choice prediction output labelid labelname",
        "class category score grade value result tag decision code classid",
    ],
    is_identifier: false,
};
pub const TRUTH: Role = Role {
    setting: "truth",
    tiers: [
        "truth gold groundtruth truelabel trueclass goldlabel goldclass truthlabel goldanswer golden gt",
        "label class correct correctanswer correctlabel expected reference target",
        "answer category rating value y",
    ],
    is_identifier: false,
};
pub const COUNT: Role = Role {
    setting: "count",
    tiers: ["n count", "freq frequency", "weight counts"],
    is_identifier: false,
};
/// Columns that sit beside the workers' in a wide table.
pub const REMARK: Role = Role {
    setting: "remark",
    tiers: [
        "note notes comment comments remark remarks description",
        "majority majorityvote consensus final finallabel finaldecision adjudicated agree agreement total sum mean average summary",
        "date time timestamp batch split index",
    ],
    is_identifier: false,
};

impl Role {
    pub fn tier(self, name: &str) -> Option<usize> {
        let key = key(name);
        let stem = ["id", "name"]
            .iter()
            .find_map(|ending| key.strip_suffix(ending))
            .filter(|_| self.is_identifier);
        self.tiers
            .iter()
            .position(|names| names.split(' ').any(|known| known == key || Some(known) == stem))
    }

    /// The best tier of any word of a name, in the singular: `rater_labels` mentions workers and labels.
    pub fn mention(self, name: &str) -> Option<usize> {
        let tier = |word: String| self.tier(&word).or_else(|| self.tier(word.strip_suffix('s')?));
        split(name).into_iter().filter_map(tier).min()
    }

    /// The column that was given or, failing that, the best-named one.
    pub fn find(
        self,
        header: &[String],
        given: Option<&str>,
        taken: &[usize],
    ) -> Result<Option<usize>> {
        if let Some(given) = given {
            return position(header, given, self.setting).map(Some);
        }
        let tier = |column: &usize| self.tier(&header[*column]).filter(|_| !taken.contains(column));
        let Some(best) = (0..header.len()).filter_map(|column| tier(&column)).min() else {
            return Ok(None);
        };
        let mut found: Vec<usize> =
            (0..header.len()).filter(|column| tier(column) == Some(best)).collect();
        // `task_id` beside `task`, or `id` beside `text`, is the same thing twice.
        let is_id = |column: &usize| key(&header[*column]).ends_with("id");
        if self.is_identifier && found.iter().filter(|column| is_id(column)).count() == 1 {
            found.retain(is_id);
        }
        // A sample to check has our own column `truth`, whatever else was kept beside it.
        let is_truth = |column: &usize| header[*column] == TRUTH.setting;
        if found.iter().filter(|column| is_truth(column)).count() == 1 {
            found.retain(is_truth);
        }
        match found[..] {
            [only] => Ok(Some(only)),
            _ if self.setting == TRUTH.setting => {
                Err(Error::input("several columns could hold the classes")
                    .with_remedy("name the right one truth"))
            }
            _ => Err(Error::input(format!(
                "the columns {} could each be the {setting}",
                text::list(found.iter().map(|&column| &header[column])),
                setting = self.setting
            ))
            .with_remedy(Remedy::any_of(found.iter().map(|&column| {
                (Suggestion::set(self.setting, reference(header, column)), String::new())
            })))),
        }
    }

    pub fn missing(self, header: &[String]) -> Error {
        let (setting, header) = (self.setting, text::list(header));
        Error::input(format!("none of the columns ({header}) is recognised as the {setting}"))
            .with_remedy(format!("name it with `{setting}`"))
    }
}

/// How a setting can name a column: by position, if its name is not its own or would be misread.
pub fn reference(header: &[String], column: usize) -> String {
    let name = &header[column];
    let is_plain =
        !name.contains(',') && position(header, name, "").is_ok_and(|found| found == column);
    if is_plain && !name.is_empty() { name.clone() } else { (column + 1).to_string() }
}

/// The column with this name, ignoring case and punctuation.
pub fn named(header: &[String], name: &str) -> Option<usize> {
    let by_key =
        || header.iter().position(|other| key(other) == key(name) && !key(name).is_empty());
    header.iter().position(|other| other == name).or_else(by_key)
}

/// The column that a setting gives, by name or by position from 1.
pub fn position(header: &[String], given: &str, setting: &str) -> Result<usize> {
    let given = given.trim();
    let by_position =
        || given.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < header.len());
    by_position().or_else(|| named(header, given)).ok_or_else(|| {
        Error::input(format!(
            "there is no column {} for `{setting}`, among {}",
            text::quote(given),
            text::list(header)
        ))
    })
}

/// The columns that a setting lists, separated by commas.
pub fn listed(header: &[String], list: &str, setting: &str) -> Result<Vec<usize>> {
    match header.iter().position(|name| name == list) {
        Some(only) if list.contains(',') => Ok(vec![only]),
        _ => list.split(',').map(|name| position(header, name, setting)).collect(),
    }
}

pub fn has_role(name: &str) -> bool {
    name.len() > 1
        && [ITEM, WORKER, LABEL, TRUTH, COUNT].iter().any(|role| role.tier(name).is_some())
}
