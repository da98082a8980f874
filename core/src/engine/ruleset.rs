//! An edition, the size of the table, and what the house rules declare: immutable and shared.

use serde_json::{Map, Value as Json};

use super::Hook;
use super::tariff::Tariff;
use crate::edition::{Edition, MAX_ROUNDS};
use crate::nouns::{ChoiceId, DieId, Id, RuleId, Seat, Set, Square, lookups};
use crate::words::Word;
use crate::{Error, Fault, Result, phrase};

/// How many values the house rules' variables may hold.
pub(super) const MAX_SLOTS: usize = 256;

#[derive(Clone, Debug)]
pub struct Ruleset {
    pub edition: Edition,
    pub players: usize,
    /// The agreed duration (S13).
    pub rounds: Option<u32>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub choices: Vec<Choice>,
    pub dice: Vec<Die>,
    pub(super) tariff: Tariff,
    defining: [Set<RuleId>; Hook::ALL.len()],
    slots: usize,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub about: String,
    pub params: Map<String, Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Game,
    Player,
    Object,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub rule: RuleId,
    /// `RULE.NAME`
    pub name: String,
    pub scope: Scope,
    pub boolean: bool,
    pub(crate) first: i64,
    /// Where the first holder's value lies in the state; the other holders' follow.
    pub(crate) slot: usize,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub rule: RuleId,
    pub name: String,
    pub options: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Die {
    pub rule: RuleId,
    pub name: String,
    pub sides: u8,
}

impl Ruleset {
    /// A table with no house rules yet.
    pub(crate) fn new(edition: Edition, players: usize, rounds: Option<u32>) -> Result<Self> {
        let most = edition.colours.len();
        if !(2..=most).contains(&players) {
            return Err(Error::of(Fault::Usage, phrase!("this edition takes 2 to {} players, not {}", most, players)));
        }
        if let Some(rounds) = rounds.filter(|rounds| !(1..=MAX_ROUNDS).contains(rounds)) {
            return Err(Error::of(Fault::Usage, phrase!("a game lasts 1 to {} rounds, not {}", MAX_ROUNDS, rounds)));
        }
        let (tariff, (rules, variables, choices, dice)) = (Tariff::new(&edition), Default::default());
        Ok(Self {
            edition,
            players,
            rounds,
            rules,
            variables,
            choices,
            dice,
            tariff,
            defining: [Set::EMPTY; _],
            slots: 0,
        })
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.players).map(Seat::at)
    }

    /// The square of the main track that is `steps` ahead of `from`.
    pub(crate) fn ahead(&self, from: Square, steps: i64) -> Square {
        self.tariff.board.ahead(from, steps)
    }

    pub(crate) fn define(&mut self, rule: RuleId, hook: Hook) {
        self.defining[hook as usize].insert(rule);
    }

    pub(crate) fn defining(&self, hook: Hook) -> Set<RuleId> {
        self.defining[hook as usize]
    }

    /// Gives `variable` its room in the state.
    pub(crate) fn declare(&mut self, variable: Variable) -> Result<(), String> {
        let slot = self.slots;
        self.slots += self.holders(variable.scope);
        if self.slots > MAX_SLOTS || self.variables.len() == MAX_SLOTS {
            return Err(format!(
                "the rules' variables hold more than {MAX_SLOTS} values, counting one for each player or object"
            ));
        }
        self.variables.push(Variable { slot, ..variable });
        Ok(())
    }

    /// How many values a variable of this scope has.
    pub(crate) fn holders(&self, scope: Scope) -> usize {
        match scope {
            Scope::Game => 1,
            Scope::Player => self.players,
            Scope::Object => self.edition.objects.len(),
        }
    }

    /// How many values all the variables have.
    pub(crate) fn slots(&self) -> usize {
        self.slots
    }

    pub(crate) fn variables_of(&self, scope: Scope) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |variable| variable.scope == scope)
    }
}

impl Variable {
    /// The value for one holder: a seat's or an object's index, or 0 for the game.
    pub(crate) fn json(&self, vars: &[i64], holder: usize) -> Json {
        let value = vars[self.slot + holder];
        if self.boolean { (value != 0).into() } else { value.into() }
    }
}

lookups!(Ruleset: RuleId => rules: Rule, ChoiceId => choices: Choice, DieId => dice: Die);
