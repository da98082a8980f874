//! The state, and the moves that change it.

use super::{
    Deaf, Engine, Hook, HouseRules, Listener, Memory, Move, Position, Refusal, Ruleset, Step, Subject, View, hooks,
};
use crate::Result;
use crate::nouns::{Euro, Seat};

/// Plain data: no heap and no random generator, so look-ahead, undo and lanes just copy it.
///
/// A method that fails leaves it half changed. Whoever means to go on keeps a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State<M> {
    pub position: Position,
    pub memory: M,
}

impl<M: Memory> State<M> {
    /// The table laid (S1), before anything has happened.
    pub fn blank(ruleset: &Ruleset) -> Self {
        let mut state = Self { position: Position::new(ruleset), memory: M::default() };
        for variable in &ruleset.variables {
            state.memory.vars_mut()[variable.slot..][..ruleset.holders(variable.scope)].fill(variable.first);
        }
        state
    }

    pub fn new<H: HouseRules<Memory = M>>(house: &H, listener: &mut impl Listener) -> Result<Self> {
        let mut state = Self::blank(house.ruleset());
        let mut engine = Engine::new(house, &mut state, listener);
        let flow = engine.roll_off()?;
        engine.settle(flow)?;
        Ok(state)
    }

    /// Applies a legal move, and all that follows from it up to the next step.
    #[inline(never)]
    pub fn play<H: HouseRules<Memory = M>>(
        &mut self,
        house: &H,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        debug_assert!(self.position.allows(house.ruleset(), play));
        self.position.effects = 0;
        let step = self.position.step;
        let mut engine = Engine::new(house, self, listener);
        let flow = match (step, play) {
            (Step::Order(seat), Move::Roll(face)) => engine.roll_for_order(seat, face),
            (Step::Dice(seat), Move::Throw(big, small)) => engine.throw(seat, big, small),
            (Step::Card(seat, _), Move::Card(card)) => engine.take_card(seat, card),
            (Step::Die(seat, die), Move::Roll(face)) => engine.roll_die(seat, die, face),
            (Step::Buy(offer), Move::Buy) => engine.buy(offer),
            (Step::Buy(offer), Move::Pass) => engine.decline(offer.seat, offer.object, Refusal::Pass),
            (Step::Invest(offer), Move::Invest) => engine.invest(offer),
            (Step::Invest(_), Move::Pass) => super::GO,
            (Step::Sell(debt), Move::Sell(object)) => engine.sell_towards(debt, object),
            (Step::Choice(question), Move::Answer(_, option)) => engine.answer(question, option),
            _ => return Err(self.position.refuse(house.ruleset(), &house.ruleset().spell(play))),
        }?;
        engine.settle(flow)
    }

    /// [`State::play`] for the pending throw of `seat`, inlined into the caller's loop.
    #[inline(always)]
    pub fn throw<H: HouseRules<Memory = M>>(
        &mut self,
        house: &H,
        seat: Seat,
        (big, small): (u8, u8),
        listener: &mut impl Listener,
    ) -> Result<()> {
        if H::ANY {
            self.position.effects = 0;
        }
        let mut engine = Engine::new(house, self, listener);
        let flow = engine.throw(seat, big, small)?;
        engine.settle(flow)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { position: &self.position, vars: self.memory.vars() }
    }

    /// The score of S13, as the house rules count it.
    pub fn worth<H: HouseRules<Memory = M>>(&self, house: &H, seat: Seat) -> Result<Euro> {
        if !self.position.is_in(seat) {
            return Ok(Euro::ZERO);
        }
        let plain = self.position.plain_worth(&house.ruleset().edition, seat);
        hooks::adjust(house, Hook::Worth.of(seat, Subject::None), plain.0, self.view(), &mut Deaf).map(Euro)
    }
}
