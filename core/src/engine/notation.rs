//! The one notation for steps and moves.

use super::{Move, Position, Ruleset, Step};
use crate::nouns::Id;
use crate::suggest::nearest;
use crate::text::tidy;
use crate::{Error, Fault, Result};

impl Ruleset {
    pub fn kind_of(&self, step: &Step) -> &str {
        match *step {
            Step::Order(_) => "order",
            Step::Dice(_) => "dice",
            Step::Card(..) => "card",
            Step::Die(_, die) => &self[die].name,
            Step::Buy(_) => "buy",
            Step::Invest(_) => "invest",
            Step::Sell(_) => "sell",
            Step::Choice(question) => &self[question.choice].name,
            Step::Over(_) => "over",
        }
    }

    pub fn spell(&self, play: Move) -> String {
        match play {
            Move::Roll(face) => format!("roll {face}"),
            Move::Throw(big, small) => format!("roll {big} {small}"),
            Move::Card(card) => format!("card {}", self.edition[card].name.id),
            Move::Pass => "pass".into(),
            Move::Buy => "buy".into(),
            Move::Invest => "invest".into(),
            Move::Sell(object) => format!("sell {}", self.edition[object].name.id),
            Move::Answer(choice, option) => format!("{} {}", self[choice].name, self[choice].options[option.index()]),
        }
    }
}

impl Position {
    /// The legal move that `text` names, whatever its letter case and spacing.
    pub fn parse(&self, ruleset: &Ruleset, text: &str) -> Result<Move> {
        let typed = tidy(text);
        let throw = typed.strip_prefix("roll ").and_then(|faces| faces.split_once(' '));
        let throw = throw.and_then(|(big, small)| Some(Move::Throw(big.parse().ok()?, small.parse().ok()?)));
        let named = || self.moves(ruleset).into_iter().find(|&play| ruleset.spell(play).to_lowercase() == typed);
        throw.filter(|&play| self.allows(ruleset, play)).or_else(named).ok_or_else(|| self.refuse(ruleset, &typed))
    }

    /// Says why `typed` cannot be played now, and what can.
    pub(crate) fn refuse(&self, ruleset: &Ruleset, typed: &str) -> Error {
        let typed: String = typed.chars().take(80).collect();
        let Some(seat) = self.step.seat() else {
            return Error::new(Fault::Move, format!("`{typed}` cannot be played: the game is over"));
        };
        let legal: Vec<String> = self.moves(ruleset).into_iter().map(|play| ruleset.spell(play)).collect();
        let (choices, guess) = match &legal[..] {
            [first, .., last] if first.starts_with("roll ") => (format!("{first} … {last}"), None),
            _ => (legal.join(", "), nearest(&typed, &legal)),
        };
        let guess = guess.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let colour = &ruleset.edition[seat].id;
        Error::new(Fault::Move, format!("`{typed}` is not a legal move: {colour} can play {choices}{guess}"))
    }
}
