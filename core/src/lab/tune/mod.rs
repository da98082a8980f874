//! `tune`: searching an edition's settings for values that meet a designer's objectives.
//!
//! It is a trust-region search with a linear surrogate model (`search`, `surrogate`). The best
//! point is then confirmed on games that the search never played (`tuner`).

mod edition_file;
mod objective;
mod parameter;
mod sampler;
mod search;
mod surrogate;
mod tuner;

pub use objective::Objective;
pub use parameter::SettingChange;
pub use sampler::TuningBudget;
pub use tuner::{ObjectiveResult, Tuner, TuningReport};
