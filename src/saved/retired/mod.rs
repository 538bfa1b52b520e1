//! What only the fits of releases 0.1.0 and 0.2.0 need.

mod blend;
mod diagnostics;
mod discount;
mod temper;

pub(super) use blend::Blend;
pub(super) use diagnostics::take_diagnostics;
pub(super) use discount::Discount;
pub(super) use temper::Temper;
