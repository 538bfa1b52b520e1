//! How labels are arranged in a file.

use std::fmt;
use std::str::FromStr;

use crate::io::terms::words;
use crate::{Error, text};

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// How the labels are arranged: a layout of a table, or a platform's export.
        ///
        /// The kind of file, such as CSV or Parquet, is always recognised from its content.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        const NAMES: &[(Format, &str)] = &[$((Format::$variant, $name),)*];
    };
}

formats! {
    /// A row for each label: item, worker and label.
    Long = "long",
    /// A row for each item, and a column for each worker.
    Wide = "wide",
    /// A row for each item, and a column that counts each label. Rows of item and label, with or
    /// without a count, also do.
    Counts = "counts",
    /// As `Wide`, with a column that says how many items had each row's labels.
    Patterns = "patterns",
    /// Amazon Mechanical Turk's batch results.
    Mturk = "mturk",
    /// Label Studio's JSON, JSON-MIN or CSV.
    LabelStudio = "label-studio",
    /// Toloka's TSV.
    Toloka = "toloka",
    /// Zooniverse's classifications.
    Zooniverse = "zooniverse",
    /// Argilla's records, nested or flat.
    Argilla = "argilla",
    /// doccano's JSON, JSON Lines or CSV, one file for each member.
    Doccano = "doccano",
    /// Prodigy's JSON Lines.
    Prodigy = "prodigy",
    /// peerannot's `answers.json`: `{item: {worker: label}}`.
    Peerannot = "peerannot",
    /// A row for each item, with a list of its votes, and perhaps one of their workers.
    Votes = "votes",
    /// A row for each label, with a 0 or 1 column for each class.
    OneHot = "one-hot",
    /// The full report of CrowdFlower, Figure Eight or Appen.
    Crowdflower = "crowdflower",
    /// Qualtrics's responses: a row for each worker, and a question for each item.
    Qualtrics = "qualtrics",
    /// Potato's output, with a folder for each worker.
    Potato = "potato",
    /// COCO's JSON for object detection. It is only for boxes, and is always recognised.
    Coco = "coco",
    /// BIO tags, in a table or in the layout of CoNLL. They are only for spans, and are always recognised.
    Bio = "bio",
}

impl Format {
    /// Whether it is a layout of a table, and no platform's.
    pub(in crate::io) fn is_layout(self) -> bool {
        matches!(
            self,
            Self::Long | Self::Wide | Self::Counts | Self::Patterns | Self::Votes | Self::OneHot
        )
    }

    /// In words. A long table needs none.
    pub(in crate::io) fn description(self) -> Option<String> {
        let layout = match self {
            Self::Long => return None,
            Self::Wide => "a column for each worker",
            Self::Counts => "counts of each label",
            Self::Patterns => "patterns of labels, with their counts",
            Self::Votes => "lists of votes",
            Self::OneHot => "a column of 0 and 1 for each class",
            Self::Coco => "COCO",
            Self::Bio => "BIO tags",
            platform => return Some(format!("an export of {platform}")),
        };
        Some(layout.to_owned())
    }

    /// The names that [`FromStr`] takes and [`Display`](fmt::Display) gives.
    pub fn names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
        NAMES.iter().map(|&(_, name)| name)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let key = words::key(name);
        NAMES
            .iter()
            .find(|(_, known)| words::key(known) == key)
            .map(|&(format, _)| format)
            .ok_or_else(|| {
                let known = Self::names().collect::<Vec<_>>().join(", ");
                Error::setting(format!("there is no format {}", text::quote(name)))
                    .with_remedy(format!("choose from {known}"))
            })
    }
}
