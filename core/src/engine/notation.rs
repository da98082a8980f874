//! The one notation for steps and moves.

use super::{Form, Move, Position, Ruleset, Step};
use crate::suggest::nearest;
use crate::text::tidy;
use crate::words::{StepKind, Verb, Word};
use crate::{Error, Fault, Result};

impl Ruleset {
    pub fn kind_of(&self, step: &Step) -> &str {
        let kind = match *step {
            Step::Order(_) => StepKind::Order,
            Step::Dice(_) => StepKind::Dice,
            Step::Card(..) => StepKind::Card,
            Step::Buy(_) => StepKind::Buy,
            Step::Invest(_) => StepKind::Invest,
            Step::Sell(_) => StepKind::Sell,
            Step::Over(_) => StepKind::Over,
            Step::Die(_, die) => return &self[die].name,
            Step::Choice(question) => return &self[question.choice].name,
        };
        kind.word()
    }

    pub fn spell(&self, play: Move) -> String {
        match play {
            Move::Roll(face) => format!("{} {face}", Verb::Roll.word()),
            Move::Throw(big, small) => format!("{} {big} {small}", Verb::Roll.word()),
            Move::Card(card) => format!("{} {}", Verb::Card.word(), self.edition[card].name.id),
            Move::Pass => Verb::Pass.word().into(),
            Move::Buy => Verb::Buy.word().into(),
            Move::Invest => Verb::Invest.word().into(),
            Move::Sell(object) => format!("{} {}", Verb::Sell.word(), self.edition[object].name.id),
            Move::Answer(choice, option) => {
                format!("{} {}", self[choice].name, self.option(choice, option))
            }
        }
    }
}

impl Position {
    /// The legal move that `text` names, whatever its letter case and spacing.
    pub fn parse(&self, ruleset: &Ruleset, text: &str) -> Result<Move> {
        let typed = tidy(text);
        let throw = typed
            .strip_prefix("roll ")
            .and_then(|faces| faces.split_once(' '));
        let throw = throw
            .and_then(|(big, small)| Some(Move::Throw(big.parse().ok()?, small.parse().ok()?)));
        let named = || {
            self.legal_moves(ruleset)
                .into_iter()
                .find(|&play| ruleset.spell(play).to_lowercase() == typed)
        };
        let number = || {
            let choice = self.ask()?.question.choice;
            let (name, number) = typed.split_once(' ')?;
            let Form::Range(range) = ruleset.form(choice) else {
                return None;
            };
            let play = match number.strip_prefix('#') {
                Some(rung) => self
                    .legal_decisions()
                    .nth(rung.parse::<usize>().ok()?.checked_sub(1)?),
                None => number
                    .parse()
                    .ok()
                    .and_then(|it| range.span(it, it))
                    .map(|span| Move::Answer(choice, span.0)),
            };
            play.filter(|_| ruleset[choice].name.to_lowercase() == name)
        };
        throw
            .or_else(number)
            .filter(|&play| self.is_legal(ruleset, play))
            .or_else(named)
            .ok_or_else(|| self.refuse(ruleset, &typed))
    }

    /// Says why `typed` cannot be played now, and what can.
    pub(crate) fn refuse(&self, ruleset: &Ruleset, typed: &str) -> Error {
        let typed: String = typed.chars().take(80).collect();
        let Some(seat) = self.step.seat() else {
            return Error::new(
                Fault::Move,
                format!("`{typed}` cannot be played: the game is over"),
            );
        };
        let legal: Vec<String> = self
            .legal_moves(ruleset)
            .into_iter()
            .map(|play| ruleset.spell(play))
            .collect();
        let (choices, guess) = match (&legal[..], self.range(ruleset)) {
            ([first, .., last], Some(range)) => (
                format!("{first} … {last}, in steps of {}", range.step),
                None,
            ),
            ([first, .., last], _) if first.starts_with("roll ") => {
                (format!("{first} … {last}"), None)
            }
            _ => (legal.join(", "), nearest(&typed, &legal)),
        };
        let guess = guess
            .map(|meant| format!("; did you mean `{meant}`?"))
            .unwrap_or_default();
        let colour = &ruleset.edition[seat].id;
        Error::new(
            Fault::Move,
            format!("`{typed}` is not a legal move: {colour} can play {choices}{guess}"),
        )
    }
}
