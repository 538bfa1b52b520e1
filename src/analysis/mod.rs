//! What can be learned from labels and fits. `lib.rs` exports each module under its own name.

pub mod agreement;
pub mod allocate;
pub mod audit;
pub mod compare;
pub(crate) mod design_effect;
pub mod estimate;
pub mod live;
pub mod metrics;
pub mod plan;
pub mod quality;
pub mod sample;
pub mod simulate;
