//! The one notation for steps and moves.

use super::{Form, Move, Position, Ruleset, Step};
use crate::internal::nouns::{ChoiceId, Id, OptionId};
use crate::internal::suggest::nearest;
use crate::internal::text::tidy;
use crate::internal::words::{ACT, CANCEL, StepKind, Verb, Word};
use crate::{Error, Fault, Result};

/// The most characters of an illegal move that an error repeats.
const MAX_QUOTED: usize = 80;

impl Ruleset {
    #[doc(hidden)]
    pub fn step_name(&self, step: &Step) -> &str {
        match *step {
            Step::Order(_) => StepKind::Order.word(),
            Step::Act(_) => ACT,
            Step::Dice(_) => StepKind::Dice.word(),
            Step::Card(..) | Step::HandCard(..) => StepKind::Card.word(),
            Step::Buy(_) => StepKind::Buy.word(),
            Step::Invest(_) => StepKind::Invest.word(),
            Step::Sell(_) => StepKind::Sell.word(),
            Step::Over(_) => StepKind::Over.word(),
            Step::Die(_, die) | Step::CommonDie(_, die) => &self[die].name,
            Step::Choice(question) | Step::Argument(question) => &self[question.choice].name,
        }
    }

    pub fn spell(&self, play: Move) -> String {
        match play {
            Move::Roll(face) => format!("{} {face}", Verb::Roll.word()),
            Move::Throw(big, small) => format!("{} {big} {small}", Verb::Roll.word()),
            Move::Card(card) => format!("{} {}", Verb::Card.word(), self.card_id(card)),
            Move::Pass => Verb::Pass.word().into(),
            Move::Buy => Verb::Buy.word().into(),
            Move::Invest => Verb::Invest.word().into(),
            Move::Sell(object) => format!("{} {}", Verb::Sell.word(), self.edition[object].name.id),
            Move::Answer(choice, _) if self.act() == Some(choice) => CANCEL.into(),
            Move::Answer(choice, option) => self.spell_answer(choice, &self.option(choice, option)),
        }
    }

    /// The move that gives `choice` the option with this word. An action with arguments is begun by
    /// its name alone.
    pub(crate) fn spell_answer(&self, choice: ChoiceId, option: &str) -> String {
        let name = &self[choice].name;
        if self.takes_arguments(choice) {
            name.clone()
        } else {
            format!("{name} {option}")
        }
    }
}

impl Position {
    /// The legal move that `text` names, whatever its letter case and spacing.
    pub fn parse(&self, ruleset: &Ruleset, text: &str) -> Result<Move> {
        let typed = tidy(text);
        // Throws and numbers are too many to look for among the legal moves.
        if let Some(play) = parse_throw(&typed).or_else(|| self.parse_number(ruleset, &typed))
            && self.is_legal(ruleset, play)
        {
            return Ok(play);
        }
        let is_named = |&play: &Move| ruleset.spell(play).to_lowercase() == typed;
        let cancel = ruleset
            .cancel_move()
            .filter(|&play| self.is_legal(ruleset, play));
        let named = self
            .legal_moves(ruleset)
            .into_iter()
            .chain(cancel)
            .find(is_named);
        named.ok_or_else(|| self.refuse(ruleset, &typed))
    }

    /// Reads an answer to a range: a number as in `bid 120`, or a rung as in `bid #3`.
    fn parse_number(&self, ruleset: &Ruleset, typed: &str) -> Option<Move> {
        let choice = self.ask()?.question.choice;
        let Form::Range(range) = ruleset.form(choice) else {
            return None;
        };
        let (name, number) = typed.split_once(' ')?;
        if ruleset[choice].name.to_lowercase() != name {
            return None;
        }
        if let Some(rung) = number.strip_prefix('#') {
            let index = rung.parse::<usize>().ok()?.checked_sub(1)?;
            let is_rung = index < OptionId::LIMIT;
            return is_rung
                .then(|| self.unlist(ruleset, Move::Answer(choice, OptionId::at(index))))?;
        }
        let number = number.parse().ok()?;
        Some(Move::Answer(choice, range.span(number, number)?.first))
    }

    /// Says why `typed` cannot be played now, and what can.
    pub(crate) fn refuse(&self, ruleset: &Ruleset, typed: &str) -> Error {
        let typed: String = typed.chars().take(MAX_QUOTED).collect();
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
        let choices = match (&legal[..], self.range(ruleset)) {
            ([first, .., last], Some(range)) => {
                format!("{first} … {last}, in steps of {}", range.step)
            }
            ([first, .., last], _) if first.starts_with("roll ") => format!("{first} … {last}"),
            _ => match nearest(&typed, &legal) {
                Some(meant) => format!("{}; did you mean `{meant}`?", legal.join(", ")),
                None => legal.join(", "),
            },
        };
        let colour = &ruleset.edition[seat].id;
        Error::new(
            Fault::Move,
            format!("`{typed}` is not a legal move: {colour} can play {choices}"),
        )
    }
}

fn parse_throw(typed: &str) -> Option<Move> {
    let (big, small) = typed.strip_prefix("roll ")?.split_once(' ')?;
    Some(Move::Throw(big.parse().ok()?, small.parse().ok()?))
}
