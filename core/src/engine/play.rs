//! Playing a move: the rule that it calls for, and then task after task until another move is
//! needed.

use super::agenda::Task;
use super::machine::{Engine, Next};
use super::{Draft, HouseRules, Listener, Move, Refusal, State, Step, Storage};
use crate::Result;
use crate::internal::nouns::Seat;

impl<S: Storage> State<S> {
    pub fn new(house: &impl HouseRules<Storage = S>, listener: &mut impl Listener) -> Result<Self> {
        let mut state = Self::blank(house.ruleset());
        state.restart(house, listener)?;
        Ok(state)
    }

    /// Becomes a new game.
    pub fn restart(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        listener: &mut impl Listener,
    ) -> Result<()> {
        self.clear(house.ruleset());
        self.storage.push(Task::RollOff);
        Engine::new(house, self, listener).settle(Next::Agenda)
    }

    /// Applies a legal move, and all that follows from it up to the next step.
    #[inline(never)]
    pub fn play(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        debug_assert!(self.position.is_legal(house.ruleset(), play));
        self.storage.spent().effects = 0;
        let mut engine = Engine::new(house, self, listener);
        let next = match (engine.position.step, play) {
            (Step::Order(seat), Move::Roll(face)) => engine.roll_for_order(seat, face),
            (Step::Dice(seat), Move::Throw(big, small)) => engine.throw(seat, big, small),
            (Step::Card(seat, _), Move::Card(card)) => engine.take_card(seat, card),
            (Step::Die(seat, die), Move::Roll(face)) => engine.roll_die(seat, die, face),
            (Step::CommonDie(_, die), Move::Roll(face)) => engine.roll_common_die(die, face),
            (Step::HandCard(seat, deck), Move::Card(card)) => engine.take_to_hand(seat, deck, card),
            (Step::Buy(offer), Move::Buy) => engine.buy(offer),
            (Step::Buy(offer), Move::Pass) => {
                engine.decline(offer.seat, offer.object, Refusal::Pass)
            }
            (Step::Invest(offer), Move::Invest) => engine.invest(offer),
            (Step::Invest(_), Move::Pass) => Ok(Next::Agenda),
            (Step::Sell(debt), Move::Sell(object)) => engine.sell_towards(debt, object),
            (Step::Act(seat), Move::Pass) => engine.pass_actions(seat),
            (Step::Act(seat), Move::Answer(action, option)) => {
                engine.use_action(seat, action, option)
            }
            (Step::Choice(question), Move::Answer(_, option)) => engine.answer(question, option),
            (Step::Argument(question), Move::Answer(choice, option)) => {
                engine.choose_argument(question.seat, choice, option)
            }
            _ => {
                let ruleset = house.ruleset();
                return Err(self.position.refuse(ruleset, &ruleset.spell(play)));
            }
        };
        engine.settle(next?)
    }

    /// Gives all the arguments that the pending action still lacks. `draft` must be complete and
    /// allowed. For a search, this saves finding the open options of each argument.
    pub fn complete_action(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        draft: Draft,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let seat = self.position.step.seat().unwrap_or_default();
        self.storage.spent().effects = 0;
        let mut engine = Engine::new(house, self, listener);
        let next = engine.ask_argument(seat, draft)?;
        engine.settle(next)
    }

    /// [`State::play`] for the pending throw of `seat`, inlined into the caller's loop.
    #[inline(always)]
    pub fn throw<H: HouseRules<Storage = S>>(
        &mut self,
        house: &H,
        seat: Seat,
        big: u8,
        small: u8,
        listener: &mut impl Listener,
    ) -> Result<()> {
        if H::ANY {
            self.storage.spent().effects = 0;
        }
        let mut engine = Engine::new(house, self, listener);
        let next = engine.throw(seat, big, small)?;
        engine.settle(next)
    }
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Works through the agenda, and on into the next turn, until a move is needed.
    #[inline(always)]
    pub(super) fn settle(&mut self, mut next: Next) -> Result<()> {
        while next == Next::Agenda {
            next = match self.storage.pop() {
                Some(task) => self.resume(task)?,
                None => self.end_turn()?,
            };
        }
        Ok(())
    }

    #[inline(never)]
    fn resume(&mut self, task: Task) -> Result<Next> {
        match task {
            _ if H::ANY && self.has_lapsed(&task) => Ok(Next::Agenda),
            Task::RollOff => self.roll_off(),
            Task::DealSecrets => self.deal_secrets(),
            Task::SetUp => self.set_up(),
            Task::BeginRound(round) => self.begin_round(round),
            Task::NextTurn() => self.next_turn(),
            Task::NextInOrder() => self.next_in_order(),
            Task::OfferActions(seat) => self.offer_actions(seat),
            Task::AwaitThrow(seat) => self.await_throw(seat),
            Task::MovePawns(seat, big, small) => self.move_pawns(seat, big, small),
            Task::PayPrize(seat) => self.pay_prize(seat),
            Task::Arrive(journey) => self.arrive(journey),
            Task::Act(landing) => self.act(landing),
            Task::OfferObject(seat, object) => self.offer_object(seat, object),
            Task::OfferLevel(seat, object) => self.offer_level(seat, object),
            Task::Draw(seat, deck) => self.draw(seat, deck),
            Task::Obey(seat, card, held) => self.obey(seat, card, held),
            Task::WithEach(rest) => self.with_each(rest),
            Task::Raise(debt) => self.raise(debt),
            Task::SellAll(debt) => self.sell_all(debt),
            Task::Leave(debt) => self.leave(debt),
            Task::React(reaction, rules, may_veto) => self.react(reaction, rules, may_veto),
            Task::AskNext(ask, answers) => self.ask_next(ask, answers),
            Task::Apply(rule, effect) => self.apply(rule, effect),
            Task::Nothing => Ok(Next::Agenda),
        }
    }
}
