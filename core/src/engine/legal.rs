//! Which moves are legal.

use super::{Ask, MAX_ACTIONS, Move, Position, Range, Ruleset, Step};
use crate::nouns::{Id, ObjectId, OptionId, numbered, ones};

impl Ruleset {
    /// Every move that chance can make at this table.
    #[doc(hidden)]
    pub fn outcomes(&self) -> impl Iterator<Item = Move> {
        let big = self.edition.big;
        let small = self.edition.small;
        let faces = (1..=self.dice.iter().map(|die| die.sides).fold(big, u8::max)).map(Move::Roll);
        let throws =
            (1..=big).flat_map(move |big| (1..=small).map(move |small| Move::Throw(big, small)));
        faces
            .chain(throws)
            .chain(numbered(&self.edition.cards).map(|(card, _)| Move::Card(card)))
    }
}

impl Position {
    /// The pending question of a house rule.
    pub(crate) fn ask(&self) -> Option<Ask> {
        if let Step::Choice(question) = self.step {
            Some(Ask {
                question,
                span: self.terms.span,
            })
        } else {
            None
        }
    }

    /// The numbers that answer the pending question, if it takes one.
    pub fn range(&self, ruleset: &Ruleset) -> Option<Range> {
        self.ask()
            .and_then(|ask| ask.span?.within(ruleset.form(ask.question.choice)))
    }

    /// Whether the pending move is to be hidden from the other players.
    pub fn is_sealed(&self, ruleset: &Ruleset) -> bool {
        match self.step {
            Step::Choice(_) => self.terms.sealed,
            Step::Die(_, die) => ruleset.secret(die).is_some(),
            _ => false,
        }
    }

    /// The moves of the pending decision in their fixed order, with a number as its rung; none at a
    /// chance step.
    pub(crate) fn listed(&self) -> impl Iterator<Item = Move> + Clone {
        let step = self.step;
        let actions = if self.step.is_act() { MAX_ACTIONS } else { 0 };
        let offered = match step {
            Step::Buy(_) | Step::Invest(_) => 0b11,
            Step::Sell(debt) => self.holdings(debt.debtor).bits(),
            Step::Choice(question) => question.options.bits().max(1),
            _ => 0,
        };
        let own = ones(offered).map(move |index| match step {
            Step::Sell(_) => Move::Sell(ObjectId::at(index)),
            Step::Choice(question) if actions == 0 => {
                Move::Answer(question.choice, OptionId::at(index))
            }
            _ if index == 0 => Move::Pass,
            Step::Buy(_) => Move::Buy,
            _ => Move::Invest,
        });
        let uses = move |at: usize| {
            self.terms.open[at]
                .iter()
                .map(move |it| Move::Answer(self.terms.actions[at], it))
        };
        own.chain((0..actions).flat_map(uses))
    }

    /// The move that one of those stands for, if it is one of them.
    pub(crate) fn unlist(&self, ruleset: &Ruleset, listed: Move) -> Option<Move> {
        match (listed, self.ask()) {
            (
                Move::Answer(choice, rung),
                Some(
                    ask @ Ask {
                        question,
                        span: Some(_),
                    },
                ),
            ) => (choice == question.choice && question.options.contains(rung))
                .then(|| Move::Answer(choice, ask.option(rung))),
            _ => self.is_legal(ruleset, listed).then_some(listed),
        }
    }

    /// The moves of the pending decision, in their fixed order. Of a range they are only the rungs.
    pub(crate) fn legal_decisions(&self) -> impl Iterator<Item = Move> + Clone {
        self.listed().map(|listed| match (listed, self.terms.span) {
            (Move::Answer(choice, rung), Some(span)) => Move::Answer(choice, span.on(rung)),
            _ => listed,
        })
    }

    /// The outcomes of the pending chance step with their probabilities; none at a decision.
    pub fn odds(&self, ruleset: &Ruleset) -> Vec<(Move, f64)> {
        let edition = &ruleset.edition;
        let faces = |sides: u8| (1..=sides).map(Move::Roll).collect();
        let equally_likely: Vec<Move> = match self.step {
            Step::Order(_) => faces(edition.big),
            Step::Die(_, die) => faces(ruleset[die].sides),
            Step::Dice(_) => (1..=edition.big)
                .flat_map(|big| (1..=edition.small).map(move |small| Move::Throw(big, small)))
                .collect(),
            Step::Card(_, deck) => self
                .pile(deck)
                .unseen(&edition[deck])
                .map(Move::Card)
                .collect(),
            _ => Vec::new(),
        };
        let total = equally_likely.len() as f64;
        equally_likely
            .chunk_by(Move::eq)
            .map(|same| (same[0], same.len() as f64 / total))
            .collect()
    }

    /// Every legal move, in the fixed order.
    pub fn legal_moves(&self, ruleset: &Ruleset) -> Vec<Move> {
        self.odds(ruleset)
            .into_iter()
            .map(|(outcome, _)| outcome)
            .chain(self.legal_decisions())
            .collect()
    }

    pub(crate) fn is_legal(&self, ruleset: &Ruleset, play: Move) -> bool {
        let edition = &ruleset.edition;
        let on = |face: u8, sides: u8| (1..=sides).contains(&face);
        match (&self.step, play) {
            (Step::Buy(_), Move::Pass | Move::Buy)
            | (Step::Invest(_), Move::Pass | Move::Invest) => true,
            (Step::Sell(debt), Move::Sell(object)) => self.holdings(debt.debtor).contains(object),
            (step, _) if step.is_act() => self.listed().any(|listed| listed == play),
            (Step::Choice(_), Move::Answer(choice, it)) => self
                .ask()
                .is_some_and(|ask| ask.question.choice == choice && ask.offers(it)),
            (Step::Order(_), Move::Roll(face)) => on(face, edition.big),
            (&Step::Die(_, die), Move::Roll(face)) => on(face, ruleset[die].sides),
            (Step::Dice(_), Move::Throw(big, small)) => {
                on(big, edition.big) && on(small, edition.small)
            }
            (&Step::Card(_, deck), Move::Card(card)) => {
                self.pile(deck).unseen(&edition[deck]).any(|it| it == card)
            }
            _ => false,
        }
    }

    #[doc(hidden)]
    pub fn moves(&self, ruleset: &Ruleset) -> Vec<Move> {
        self.legal_moves(ruleset)
    }
}
