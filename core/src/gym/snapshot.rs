//! A lane in a pickle: its episode and decisions, and those of the last game that ended in it.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::catalogue::Catalogue;
use super::episode::{Episode, Origin};
use super::lane::{Lane, Transcript};
use super::runtime::Runtimes;
use crate::internal::engine::Move;
use crate::internal::lua::FromLuaRules;
use crate::internal::nouns::Id;
use crate::{Error, Result};

#[derive(Deserialize)]
struct StoredLane(
    Episode,
    Vec<Json>,
    #[serde(default)] Option<(Episode, Vec<Json>)>,
);

pub(super) fn store_lane<H: FromLuaRules>(lane: &Lane<H>, catalogue: &Catalogue) -> Json {
    let mut parts = store_episode(catalogue, &lane.episode, lane.decisions());
    if let Some(finished) = lane.last_finished() {
        parts.push(store_episode(catalogue, &finished.episode, &finished.decisions).into());
    }
    parts.into()
}

fn store_episode(catalogue: &Catalogue, episode: &Episode, decisions: &[Move]) -> Vec<Json> {
    let spaces = &catalogue.setups[episode.setup].spaces;
    vec![
        json!(episode),
        decisions.iter().map(|&play| spaces.store(play)).collect(),
    ]
}

pub(super) fn restore_lane<H: FromLuaRules>(
    json: &Json,
    runtimes: &Runtimes<H>,
) -> Result<Lane<H>> {
    let StoredLane(episode, actions, finished) = StoredLane::deserialize(json)
        .map_err(|error| Error::usage(format!("not lanes: {error}")))?;
    let current = restore_episode(&runtimes.catalogue, episode, &actions)?;
    let finished = match finished {
        Some((episode, actions)) => Some(restore_episode(&runtimes.catalogue, episode, &actions)?),
        None => None,
    };
    Lane::restore(runtimes, current, finished)
}

/// Checks that a stored episode fits the environment.
fn restore_episode(
    catalogue: &Catalogue,
    episode: Episode,
    actions: &[Json],
) -> Result<Transcript> {
    let spaces = &catalogue.get(episode.setup)?.spaces;
    spaces.ruleset.seat(episode.lineup.first_seat().index())?;
    if let Some(Origin(game)) = &episode.origin {
        catalogue.setup_of(game, Some(episode.setup))?;
    }
    let decisions = actions
        .iter()
        .map(|action| spaces.restore(action))
        .collect::<Result<_>>()?;
    Ok(Transcript { episode, decisions })
}
