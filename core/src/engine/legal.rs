//! Which moves are legal.
//!
//! A range may have thousands of numbers, so only a few of them, its rungs, are listed as moves. A
//! *listed* move holds the index of a rung where the real move holds the number.

use super::{Ask, CardCounts, Draft, MAX_ACTIONS, Move, Position, Range, Ruleset, Step};
use crate::Result;
use crate::internal::nouns::{ChoiceId, Id, ObjectId, OptionId, Set, numbered, ones};

impl Ruleset {
    /// Every move that chance can make at this table.
    #[doc(hidden)]
    pub fn outcomes(&self) -> impl Iterator<Item = Move> {
        let most_sides = self
            .dice
            .iter()
            .map(|die| die.sides)
            .fold(self.edition.big, u8::max);
        let cards = numbered(&self.edition.cards).map(|(card, _)| Move::Card(card));
        rolls(most_sides)
            .chain(throws(self))
            .chain(cards)
            .chain(self.rule_cards().map(Move::Card))
    }
}

fn rolls(sides: u8) -> impl Iterator<Item = Move> {
    (1..=sides).map(Move::Roll)
}

fn throws(Ruleset { edition, .. }: &Ruleset) -> impl Iterator<Item = Move> {
    (1..=edition.big).flat_map(|big| (1..=edition.small).map(move |small| Move::Throw(big, small)))
}

impl Position {
    /// The pending question of a house rule, with the options that are open to its player.
    pub(crate) fn ask(&self) -> Option<Ask> {
        let mut question = self.step.question()?;
        question.options = self.terms.private_options.unwrap_or(question.options);
        Some(Ask {
            question,
            span: self.terms.span,
        })
    }

    /// The cards that the pending draw to a hand may give.
    pub(crate) fn cards_to_draw(&self) -> CardCounts {
        self.terms.pile
    }

    /// The action whose argument is being asked, with the arguments before that one.
    pub(crate) fn draft(&self) -> Option<Draft> {
        self.terms.draft
    }

    /// The position in which the player began the action whose argument is being asked. There is
    /// none if a house rule asked for that action.
    pub(crate) fn before_draft(&self) -> Option<Self> {
        let Step::Argument(question) = self.step else {
            return None;
        };
        let mut before = Self {
            step: Step::Act(question.seat),
            ..*self
        };
        let was_asked = before.terms.end_draft();
        (!was_asked).then_some(before)
    }

    /// The numbers that answer the pending question, if it takes a number.
    pub fn range(&self, ruleset: &Ruleset) -> Option<Range> {
        let ask = self.ask()?;
        ask.span?.within(ruleset.form(ask.question.choice))
    }

    /// Whether the pending move is to be hidden from the other players.
    pub fn is_sealed(&self, ruleset: &Ruleset) -> bool {
        match self.step {
            Step::Choice(_) => self.terms.sealed,
            Step::Die(_, die) => ruleset.secret(die).is_some(),
            Step::HandCard(..) => true,
            _ => false,
        }
    }

    /// Whether any option of `action` may be used now.
    pub(crate) fn is_open(&self, action: ChoiceId) -> bool {
        !self.open_options(action).is_empty()
    }

    fn open_options(&self, action: ChoiceId) -> Set<OptionId> {
        let index = self
            .terms
            .actions
            .iter()
            .position(|&choice| choice == action);
        index.map_or(Set::EMPTY, |index| self.terms.open[index])
    }

    /// The listed moves of the pending decision, in their fixed order. A chance step has none.
    pub(crate) fn listed(&self) -> impl Iterator<Item = Move> + Clone {
        let step = self.step;
        let offered_bits = match step {
            Step::Buy(_) | Step::Invest(_) => 0b11,
            Step::Sell(debt) => self.holdings(debt.debtor).bits(),
            Step::Choice(question) | Step::Argument(question) => self
                .terms
                .private_options
                .unwrap_or(question.options)
                .bits(),
            Step::Act(_) => 0b1,
            _ => 0,
        };
        let offered = ones(offered_bits).map(move |index| match step {
            Step::Sell(_) => Move::Sell(ObjectId::at(index)),
            Step::Choice(question) | Step::Argument(question) => {
                Move::Answer(question.choice, OptionId::at(index))
            }
            _ if index == 0 => Move::Pass,
            Step::Buy(_) => Move::Buy,
            _ => Move::Invest,
        });

        let actions = if matches!(step, Step::Act(_)) {
            MAX_ACTIONS
        } else {
            0
        };
        let uses_of = move |index: usize| {
            let action = self.terms.actions[index];
            self.terms.open[index]
                .iter()
                .map(move |option| Move::Answer(action, option))
        };
        offered.chain((0..actions).flat_map(uses_of))
    }

    /// The real move that a listed move stands for, if it is legal.
    pub(crate) fn unlist(&self, ruleset: &Ruleset, listed: Move) -> Option<Move> {
        if let Move::Answer(choice, rung) = listed
            && let Some(Ask {
                question,
                span: Some(span),
            }) = self.ask()
        {
            let is_offered = choice == question.choice && question.options.contains(rung);
            return is_offered.then(|| Move::Answer(choice, span.on(rung)));
        }
        self.is_legal(ruleset, listed).then_some(listed)
    }

    /// The listed move for a legal move. A number between two rungs gets the nearer.
    pub(crate) fn nearest_listed(&self, play: Move) -> Move {
        if let Move::Answer(choice, number) = play
            && let Some(ask) = self.ask()
            && ask.span.is_some()
        {
            return Move::Answer(choice, ask.listed_near(number));
        }
        play
    }

    /// The moves of the pending decision, in their fixed order. A range gives only its rungs.
    pub(crate) fn legal_decisions(&self) -> impl Iterator<Item = Move> + Clone {
        self.listed().map(|listed| match (listed, self.terms.span) {
            (Move::Answer(choice, rung), Some(span)) => Move::Answer(choice, span.on(rung)),
            _ => listed,
        })
    }

    /// The outcomes of the pending chance step, with their probabilities. A decision has none.
    pub fn odds(&self, ruleset: &Ruleset) -> Vec<(Move, f64)> {
        let edition = &ruleset.edition;
        let equally_likely: Vec<Move> = match self.step {
            Step::Order(_) => rolls(edition.big).collect(),
            Step::Die(_, die) | Step::CommonDie(_, die) => rolls(ruleset[die].sides).collect(),
            Step::HandCard(_, deck) => self
                .terms
                .pile
                .cards()
                .map(|kind| Move::Card(ruleset[deck].card(kind)))
                .collect(),
            Step::Dice(_) => throws(ruleset).collect(),
            Step::Card(_, deck) => self
                .pile(deck)
                .unseen(&edition[deck])
                .map(Move::Card)
                .collect(),
            _ => Vec::new(),
        };
        let total = equally_likely.len() as f64;
        let groups = equally_likely.chunk_by(Move::eq);
        groups
            .map(|same| (same[0], same.len() as f64 / total))
            .collect()
    }

    /// Every legal move, in the fixed order.
    pub fn legal_moves(&self, ruleset: &Ruleset) -> Vec<Move> {
        let outcomes = self.odds(ruleset).into_iter().map(|(outcome, _)| outcome);
        outcomes.chain(self.legal_decisions()).collect()
    }

    pub(crate) fn is_legal(&self, ruleset: &Ruleset, play: Move) -> bool {
        let edition = &ruleset.edition;
        let is_face = |face: u8, sides: u8| (1..=sides).contains(&face);
        match (self.step, play) {
            (Step::Buy(_), Move::Pass | Move::Buy)
            | (Step::Invest(_), Move::Pass | Move::Invest) => true,
            (Step::Sell(debt), Move::Sell(object)) => self.holdings(debt.debtor).contains(object),
            (Step::Act(_), Move::Pass) => true,
            (Step::Act(_), Move::Answer(action, option)) => {
                self.open_options(action).contains(option)
            }
            (Step::Argument(_), _) if ruleset.cancel_move() == Some(play) => true,
            (Step::Choice(_) | Step::Argument(_), Move::Answer(choice, option)) => self
                .ask()
                .is_some_and(|ask| ask.question.choice == choice && ask.offers(option)),
            (Step::HandCard(_, deck), Move::Card(card)) => self
                .terms
                .pile
                .cards()
                .any(|kind| ruleset[deck].card(kind) == card),
            (Step::Order(_), Move::Roll(face)) => is_face(face, edition.big),
            (Step::Die(_, die) | Step::CommonDie(_, die), Move::Roll(face)) => {
                is_face(face, ruleset[die].sides)
            }
            (Step::Dice(_), Move::Throw(big, small)) => {
                is_face(big, edition.big) && is_face(small, edition.small)
            }
            (Step::Card(_, deck), Move::Card(card)) => self
                .pile(deck)
                .unseen(&edition[deck])
                .any(|unseen| unseen == card),
            _ => false,
        }
    }

    /// Fails unless `play` is legal. The error says what can be played instead.
    pub(crate) fn check_legal(&self, ruleset: &Ruleset, play: Move) -> Result<()> {
        if self.is_legal(ruleset, play) {
            return Ok(());
        }
        Err(self.refuse(ruleset, &ruleset.spell(play)))
    }
}
