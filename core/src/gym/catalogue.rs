//! An environment's setups and policies, which all its threads share.

use std::sync::Arc;

use super::hidden_rules::check_hidden_rules;
use super::{EnvConfig, EnvSetup, EnvSpec};
use crate::internal::agent::Policy;
use crate::internal::engine::Position;
use crate::internal::game::{Game, Setup};
use crate::internal::nouns::{Id, Seat, Set};
use crate::internal::playout::{Lineup, Seating};
use crate::internal::spaces::Spaces;
use crate::{Error, Result};

/// One setup, with all that its lanes need to know about it.
pub(super) struct PreparedSetup {
    pub spaces: Spaces,
    pub config: EnvConfig,
    pub seating: Seating,
    pub learners: usize,
    /// The setup that is in force.
    pub setup: Setup,
    /// The setup as its players know it, if some of its rules are hidden.
    known: Option<Setup>,
    /// An entry for each of the setup's players.
    pub policies: Vec<Option<SeatedPolicy>>,
    /// The learners' seats, by the seat of the first player.
    learner_seats: [Set<Seat>; Seat::LIMIT],
    /// Whether the episode ends once the learners are bankrupt, though others could play on.
    ends_with_learners: bool,
}

pub(super) struct SeatedPolicy {
    /// An index into [`Catalogue::policies`].
    pub index: usize,
    /// What it is shown.
    pub spaces: Spaces,
}

impl PreparedSetup {
    pub fn has_hidden_rules(&self) -> bool {
        self.known.is_some()
    }

    /// The setup as its players know it.
    pub fn known(&self) -> &Setup {
        self.known.as_ref().unwrap_or(&self.setup)
    }

    #[inline]
    pub fn learner_seats(&self, lineup: Lineup) -> Set<Seat> {
        self.learner_seats[lineup.first_seat().index()]
    }

    /// A bit for each seat that keeps the episode going, for as long as it is in the game.
    #[inline]
    pub fn watched_bits(&self, lineup: Lineup) -> u64 {
        if self.ends_with_learners {
            self.learner_seats(lineup).bits()
        } else {
            u64::MAX
        }
    }

    /// Whether the episode has ended with the bankruptcy of its learners.
    #[inline]
    pub fn learners_are_out(&self, lineup: Lineup, position: &Position) -> bool {
        self.ends_with_learners && position.still_in().bits() & self.watched_bits(lineup) == 0
    }
}

pub(super) struct Catalogue {
    pub setups: Vec<Arc<PreparedSetup>>,
    /// Each policy once, however many seats it has.
    pub policies: Vec<Arc<Policy>>,
}

impl Catalogue {
    pub fn new(spec: &EnvSpec) -> Result<Self> {
        let has_several = spec.setups.len() > 1;
        if spec.setups.is_empty() || (has_several && spec.layout.is_none()) {
            return Err(Error::usage(
                "there must be one setup, or else several and a layout",
            ));
        }
        let mut catalogue = Self {
            setups: Vec::new(),
            policies: Vec::new(),
        };
        for (index, entry) in spec.setups.iter().enumerate() {
            let name_it = |error: Error| {
                if has_several {
                    error.noting(format!("setup {index}"))
                } else {
                    error
                }
            };
            catalogue.add(spec, entry).map_err(name_it)?;
        }
        Ok(catalogue)
    }

    fn add(&mut self, spec: &EnvSpec, entry: &EnvSetup) -> Result<()> {
        let players = entry.setup.players();
        let ruleset = &entry.setup.rulebook.ruleset;
        if let Seating::FirstAt(seat) = entry.seating {
            ruleset.seat(seat)?;
        }
        let learners = players.iter().filter(|agent| agent.is_human()).count();
        if learners > 0 && !players[0].is_human() {
            return Err(Error::usage("the first player must be a learner"));
        }
        let learner_seats = std::array::from_fn(|first_seat| {
            let lineup = Lineup::first_at(first_seat);
            let is_learners = |&seat: &Seat| {
                let agent = players.get(lineup.player_in(seat));
                agent.is_some_and(|agent| agent.is_human())
            };
            ruleset.seats().filter(is_learners).collect()
        });
        if let Some(actual) = &entry.actual {
            check_hidden_rules(ruleset, &actual.rulebook.ruleset)?;
        }

        let mut policies = Vec::new();
        for agent in players {
            policies.push(match agent.as_policy() {
                Some(policy) => {
                    let layout = policy.layout.as_deref().or(spec.layout.as_deref());
                    Some(SeatedPolicy {
                        spaces: Spaces::within(layout, ruleset)?,
                        index: self.index_of(policy),
                    })
                }
                None => None,
            });
        }
        self.setups.push(Arc::new(PreparedSetup {
            spaces: Spaces::within(spec.layout.as_deref(), ruleset)?,
            config: spec.config,
            seating: entry.seating,
            learners,
            setup: entry.in_force().clone(),
            known: entry.actual.is_some().then(|| entry.setup.clone()),
            policies,
            learner_seats,
            // Where a rule names the winners, a bankrupt learner may still win.
            ends_with_learners: (1..players.len()).contains(&learners) && !ruleset.judges(),
        }));
        Ok(())
    }

    /// Adds `policy` if it is new.
    fn index_of(&mut self, policy: &Arc<Policy>) -> usize {
        if let Some(index) = self
            .policies
            .iter()
            .position(|known| Arc::ptr_eq(known, policy))
        {
            return index;
        }
        self.policies.push(policy.clone());
        self.policies.len() - 1
    }

    /// The first setup's spaces. Those of every setup have the same names.
    pub fn spaces(&self) -> &Spaces {
        &self.setups[0].spaces
    }

    /// The setup at an index that a user gave.
    pub fn get(&self, index: usize) -> Result<&PreparedSetup> {
        match self.setups.get(index) {
            Some(setup) => Ok(setup),
            None => Err(Error::usage(format!(
                "the setups are 0 to {}, not {index}",
                self.setups.len() - 1
            ))),
        }
    }

    /// The index of the setup under which `game` can go on. If one is `picked`, only that may be
    /// it.
    pub fn setup_of(&self, game: &Game, picked: Option<usize>) -> Result<usize> {
        let candidates = match picked {
            Some(index) => self.get(index).map(|_| index..index + 1)?,
            None => 0..self.setups.len(),
        };
        let rulebook = |index: usize| &self.setups[index].setup.rulebook;
        let fingerprint = game.rulebook().fingerprint();
        let differences = |index| {
            let other = rulebook(index).fingerprint();
            fingerprint
                .rule_differences(other)
                .or_else(|| fingerprint.setting_differences(other))
        };

        // From the closest match to the loosest.
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|index| Arc::ptr_eq(rulebook(index), game.rulebook()),
            &|index| rulebook(index).fingerprint() == fingerprint,
            &|index| differences(index).is_none(),
        ];
        for matches in tests {
            if let Some(index) = candidates.clone().find(|&index| matches(index)) {
                return Ok(index);
            }
        }

        let first = candidates.start;
        let setup = if self.setups.len() > 1 {
            format!("setup {first}")
        } else {
            "this setup".into()
        };
        let nor = if candidates.len() > 1 {
            ", nor of any other"
        } else {
            ""
        };
        let why = differences(first)
            .map(|why| why.worded(&|_| None))
            .unwrap_or_default();
        Err(Error::usage(format!(
            "the game is not of {setup}{nor}: {why}"
        )))
    }
}
