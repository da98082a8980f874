//! Every bot against every other, two at a table.

use serde::Serialize;

use super::ratings::{Duel, Rating, ratings};
use super::report::bots;
use super::{Batch, Progress, Rate, Steadying};
use crate::game::{Options, Setup};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize)]
pub struct Tournament {
    /// For each pair.
    pub games: u64,
    pub seed: u64,
    pub bots: Vec<String>,
    /// Both ways round: they sum to less than 1 where games reach the cap.
    pub results: Vec<Pairing>,
}

/// The object that `tournament --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct League {
    #[serde(flatten)]
    pub tournament: Tournament,
    pub ratings: Vec<Rating>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pairing {
    pub bot: String,
    pub against: String,
    #[serde(flatten)]
    pub rate: Rate,
}

/// What is probably a slip in the setup, for any entrant.
pub fn entry_warnings(options: &Options) -> Result<Vec<Error>> {
    let mut all: Vec<Error> = Vec::new();
    for player in &options.players {
        let setup = Setup::new(&Options {
            players: vec![player.clone(); 2],
            ..options.clone()
        })?;
        let is_new = |new: &&Error| all.iter().all(|old| old.to_string() != new.to_string());
        all.extend(Vec::from_iter(
            setup.warnings().iter().filter(is_new).cloned(),
        ));
    }
    Ok(all)
}

/// The entrants are the options' players. The two of a pair change seats from game to game.
pub fn tournament(options: &Options, batch: &Batch, progress: Progress) -> Result<Tournament> {
    steady_tournament(options, batch, Steadying::default(), progress)
}

/// The same with less noise.
pub fn steady_tournament(
    options: &Options,
    batch: &Batch,
    steadying: Steadying,
    progress: Progress,
) -> Result<Tournament> {
    league(options, batch, steadying, progress).map(|league| league.tournament)
}

/// The same with ratings.
pub fn league(
    options: &Options,
    batch: &Batch,
    steadying: Steadying,
    progress: Progress,
) -> Result<League> {
    let entrants: Vec<_> = bots(&options.players)
        .into_iter()
        .map(|(name, own)| (name, &options.players[own[0]]))
        .collect();
    if entrants.len() < 2 {
        return Err(Error::usage(
            "a tournament needs at least two different bots",
        ));
    }
    let mut tables = Vec::new();
    for (index, (name, player)) in entrants.iter().enumerate() {
        for (earlier, (other_name, other)) in entrants[..index].iter().enumerate() {
            let setup = Setup::new(&Options {
                players: vec![(*player).clone(), (*other).clone()],
                ..options.clone()
            })?;
            player
                .need_bot(&setup.rulebook)
                .and(other.need_bot(&setup.rulebook))?;
            tables.push(([name, other_name], setup, Duel::new([index, earlier])));
        }
    }
    let batch = Batch {
        rotate: true,
        detail: false,
        ..*batch
    };
    let mut results = Vec::new();
    let mut games = 0;
    for (names, setup, duel) in &mut tables {
        let report = steadying.report(setup, &batch, &mut |outcomes| {
            outcomes.iter().for_each(|game| duel.add(game));
            progress(outcomes.len() as u64);
            Ok(())
        })?;
        games = report.games;
        let pairing = |side: usize| Pairing {
            bot: names[side].clone(),
            against: names[1 - side].clone(),
            rate: report.bots[side].rate,
        };
        results.extend([0, 1].map(pairing));
    }
    let duels = Vec::from_iter(tables.into_iter().map(|(.., duel)| duel));
    let bots = Vec::from_iter(entrants.into_iter().map(|(name, _)| name));
    Ok(League {
        ratings: ratings(&bots, &duels),
        tournament: Tournament {
            games,
            seed: batch.seed,
            bots,
            results,
        },
    })
}
