//! The observers that gather a statistic while a game is played out.

mod detail;
mod event_counts;
mod lead;
mod survey;

pub(super) use detail::DetailObserver;
pub(super) use event_counts::{EventCounts, SAMPLED_ROUNDS};
pub(super) use survey::{DecisionSample, SurveyObserver};
