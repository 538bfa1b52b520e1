//! The exports of labelling platforms.

#[cfg(feature = "json")]
mod argilla;
mod crowdflower;
mod doccano;
mod exports;
mod fields;
pub(super) mod label_studio;
mod mturk;
#[cfg(feature = "json")]
mod peerannot;
mod potato;
#[cfg(feature = "json")]
pub(super) mod prodigy;
mod qualtrics;
mod toloka;
#[cfg(feature = "json")]
mod zooniverse;

#[cfg(feature = "json")]
pub(super) use exports::read_json;
pub(super) use exports::{matches_table, read_table};
#[cfg(feature = "json")]
pub(super) use fields::item_of;
pub(super) use label_studio::cell_label;
