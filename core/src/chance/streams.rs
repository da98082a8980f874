//! Random streams, each derived from (seed, game number, purpose).
//!
//! Every number drawn here is part of the promise that a seed gives the same game in every release,
//! so the generator is a named one and the sampling is spelt out rather than left to `rand`.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::internal::engine::{Move, Position, Ruleset, Step};
use crate::internal::nouns::{DeckId, Id};

#[derive(Clone, Debug)]
pub(crate) struct Stream(SplitMix64);

impl Stream {
    pub fn new(key: u64) -> Self {
        Self(SplitMix64::seed_from_u64(mix(key)))
    }

    /// A number below `bound`. The bias is under `bound / 2^32`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        scale((self.0.next_u64() >> 32) as u32, bound)
    }

    /// A number in `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    fn face(&mut self, sides: u8) -> u8 {
        self.below(sides.into()) as u8 + 1
    }
}

fn scale(bits: u32, bound: usize) -> usize {
    ((u64::from(bits) * bound as u64) >> 32) as usize
}

fn mix(value: u64) -> u64 {
    SplitMix64::seed_from_u64(value).next_u64()
}

/// One game's streams. They are apart so that a change of bot or rule does not shift the throws.
#[derive(Clone, Debug)]
pub(crate) struct Streams {
    dice: Stream,
    /// Drawn a turn early, so that it is ready when the processor restarts after a mispredicted
    /// branch.
    next_throw: u64,
    order: Stream,
    rules: Stream,
    piles: [Stream; DeckId::LIMIT],
    bots: u64,
    seat: u64,
}

impl Streams {
    pub fn new(seed: u64, game: u64) -> Self {
        let key = mix(mix(seed).wrapping_add(game));
        let purpose = |number: usize| key.wrapping_add(number as u64);
        let mut dice = Stream::new(purpose(0));
        Self {
            next_throw: dice.0.next_u64(),
            dice,
            order: Stream::new(purpose(1)),
            rules: Stream::new(purpose(2)),
            bots: mix(purpose(3)),
            seat: purpose(4),
            piles: std::array::from_fn(|deck| Stream::new(purpose(8 + deck))),
        }
    }

    /// The key of a bot's stream for the game's `decision`th decision. Bots keep no stream between
    /// decisions, so asking for advice changes nothing and a saved game needs only its moves.
    pub fn bot_seed(&self, decision: u64) -> u64 {
        self.bots.wrapping_add(decision)
    }

    /// The stream from which the gym draws a learner's seat.
    pub fn for_seat(&self) -> Stream {
        Stream::new(self.seat)
    }

    /// The one from which it draws a game's setup.
    pub fn for_setup(&self) -> Stream {
        Stream::new(self.seat.wrapping_add(1))
    }

    /// The one from which a copy draws anew what a seat cannot know.
    pub fn for_secrets(&self) -> Stream {
        Stream::new(self.seat.wrapping_add(2))
    }

    #[inline(always)]
    pub fn throw(&mut self, ruleset: &Ruleset) -> (u8, u8) {
        let bits = std::mem::replace(&mut self.next_throw, self.dice.0.next_u64());
        let face = |bits: u64, sides: u8| scale(bits as u32, sides.into()) as u8 + 1;
        (
            face(bits >> 32, ruleset.edition.big),
            face(bits, ruleset.edition.small),
        )
    }

    /// The outcome of the pending step, if it is one of chance.
    #[inline]
    pub fn draw(&mut self, ruleset: &Ruleset, position: &Position) -> Option<Move> {
        match *position.step() {
            Step::Order(_) => Some(Move::Roll(self.order.face(ruleset.edition.big))),
            Step::Die(_, die) | Step::CommonDie(_, die) => {
                Some(Move::Roll(self.rules.face(ruleset[die].sides)))
            }
            Step::Dice(_) => Some(self.throw(ruleset)).map(|(big, small)| Move::Throw(big, small)),
            Step::Card(_, deck) => {
                let pile = position.pile(deck);
                let pick = self.piles[deck.index()].below(pile.unseen_count());
                pile.unseen(&ruleset.edition[deck])
                    .nth(pick)
                    .map(Move::Card)
            }
            Step::HandCard(_, deck) => {
                let pile = position.cards_to_draw();
                let kind = pile.cards().nth(self.rules.below(pile.total()))?;
                Some(Move::Card(ruleset[deck].card(kind)))
            }
            _ => None,
        }
    }
}
