//! `tournament`: a round robin of two-player games.

use serde::Serialize;

use super::ratings::{HeadToHead, Rating, ratings};
use super::{Experiment, Progress, simulate};
use crate::internal::agent::{Bot, entrants};
use crate::internal::game::{Options, Setup};
use crate::internal::playout::Seating;
use crate::internal::statistics::Rate;
use crate::{Error, Result};

/// The object that `tournament --json` prints: the results, and ratings from them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct League {
    #[serde(flatten)]
    pub tournament: Tournament,
    pub ratings: Vec<Rating>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tournament {
    /// How many games each pair played.
    pub games: u64,
    pub seed: u64,
    pub bots: Vec<String>,
    /// Each pair is here both ways round. The two rates sum to less than 1 if games reach the cap.
    pub results: Vec<Pairing>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pairing {
    pub bot: String,
    pub against: String,
    #[serde(flatten)]
    pub rate: Rate,
}

/// The setup's warnings for each of the options' players, without repeats.
pub fn entrant_warnings(options: &Options) -> Result<Vec<Error>> {
    let mut warnings: Vec<Error> = Vec::new();
    for agent in &options.players {
        let setup = Setup::new(&options.with_players(vec![agent.clone(); 2]))?;
        for warning in setup.warnings() {
            if warnings
                .iter()
                .all(|earlier| earlier.to_string() != warning.to_string())
            {
                warnings.push(warning.clone());
            }
        }
    }
    Ok(warnings)
}

/// Plays `experiment` between every two of the options' players, who change seats from game to
/// game.
pub fn league(options: &Options, experiment: &Experiment, progress: Progress) -> Result<League> {
    let entrants = entrants(&options.players);
    if entrants.len() < 2 {
        return Err(Error::usage(
            "a tournament needs at least two different bots",
        ));
    }
    let agent = |entrant: usize| options.players[entrants[entrant].players[0]].clone();
    let names: Vec<String> = entrants
        .iter()
        .map(|entrant| entrant.name.clone())
        .collect();

    // Every pair is set up before any plays, so that a faulty entrant wastes no games.
    let mut setups = Vec::new();
    let mut pairs = Vec::new();
    for first in 0..entrants.len() {
        for second in 0..first {
            let setup = Setup::new(&options.with_players(vec![agent(first), agent(second)]))?;
            for agent in setup.players() {
                Bot::new(agent, &setup.rulebook)?;
            }
            setups.push(setup);
            pairs.push(HeadToHead::new([first, second]));
        }
    }

    let experiment = experiment
        .with_seating(Seating::Rotating)
        .with_detail(false);
    let mut results = Vec::new();
    let mut games = 0;
    for (setup, pair) in setups.iter().zip(&mut pairs) {
        let report = simulate(setup, &experiment, &mut |outcomes| {
            for outcome in outcomes {
                pair.add(outcome);
            }
            progress(outcomes.len() as u64);
            Ok(())
        })?;
        games = report.games;
        for side in [0, 1] {
            results.push(Pairing {
                bot: names[pair.entrants[side]].clone(),
                against: names[pair.entrants[1 - side]].clone(),
                rate: report.bots[side].rate,
            });
        }
    }
    Ok(League {
        ratings: ratings(&names, &pairs),
        tournament: Tournament {
            games,
            seed: experiment.batch.seed,
            bots: names,
            results,
        },
    })
}
