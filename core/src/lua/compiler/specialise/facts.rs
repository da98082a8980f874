//! Reading the state of the game, and writing variables.

use super::builder::FALSE;
use super::value::{Case, Constant, GameList, Partial, TypeSet};
use super::{Attempt, Specialiser};
use crate::internal::engine::{CardPlace, MAX_NUMBER, ValueKind, value_naming};
use crate::internal::lua::api::fields::Holding;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Op, Reading, RegisterClass, Service};
use crate::internal::lua::compiler::memory::{LOGGED, UNDO_LOG, UNDO_WORDS};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::nouns::{CardId, Id, ObjectId, Seat, Square};

/// While `game:fee` asks the rules about a free object, they see it as the next player's. If the
/// object is not free, the square is -1 and the bit and the price are 0.
#[derive(Clone, Copy)]
pub struct Supposition {
    square: Operand,
    bit: Operand,
    price: Operand,
    owner: Operand,
}

/// The index of the player or the object that a fact is about.
fn subject_of(fact: Fact) -> usize {
    match fact {
        Fact::Cash(seat)
        | Fact::Worth(seat)
        | Fact::Square(seat)
        | Fact::Bankrupt(seat)
        | Fact::Holdings(seat) => seat.index(),
        Fact::Fee(object) | Fact::Level(object) | Fact::Owner(object) => object.index(),
        _ => 0,
    }
}

impl<'a> Specialiser<'a> {
    /// The player in a seat, or nil for -1.
    pub(super) fn player_or_nil(&mut self, seat: Operand) -> Partial<'a> {
        let players = (0..).zip(self.items_of(GameList::Players));
        self.one_of(seat, [(-1, Constant::Nil)].into_iter().chain(players))
    }

    pub(super) fn item_of(&mut self, list: GameList<'a>, index: Operand) -> Partial<'a> {
        let items = self.items_of(list);
        self.one_of(index, (0..).zip(items))
    }

    pub(super) fn square_at(&mut self, index: Operand) -> Partial<'a> {
        let squares =
            (0..self.ruleset.edition.board.len()).map(|at| Constant::Square(Square::at(at)));
        self.one_of(index, (0..).zip(squares))
    }

    /// Reads facts that are all of one kind.
    pub(super) fn read_fact(
        &mut self,
        selector: Operand,
        facts: &[Case<Fact>],
    ) -> Attempt<Partial<'a>> {
        let subject = self.look_up(selector, facts, |fact| subject_of(fact) as i64);
        let objects = || {
            Vec::from_iter(
                facts
                    .iter()
                    .map(|&(at, fact)| (at, ObjectId::at(subject_of(fact)))),
            )
        };
        Ok(match facts[0].1 {
            Fact::Round => Partial::Whole(self.emit(Op::Read(Reading::Round), &[])),
            Fact::Cash(_) => Partial::Whole(self.emit(Op::Read(Reading::Cash), &[subject])),
            Fact::Square(_) => {
                let square = self.emit(Op::Read(Reading::Square), &[subject]);
                self.square_at(square)
            }
            Fact::Bankrupt(_) => {
                let still_in = self.emit(Op::Read(Reading::StillIn), &[]);
                let shifted = self.emit(Op::ShiftRight, &[still_in, subject]);
                let is_in = self.emit(Op::And, &[shifted, Immediate(1)]);
                self.one_of(
                    is_in,
                    [(0, Constant::Boolean(true)), (1, Constant::Boolean(false))],
                )
            }
            Fact::Holdings(_) => {
                let real = self.emit(Op::Read(Reading::Holdings), &[subject]);
                let supposed = self.supposed_for(subject, |supposition| supposition.bit);
                let bits = self.emit(Op::Or, &[real, supposed]);
                self.list_of_bits(self.items_of(GameList::Objects).into_iter(), bits)?
            }
            Fact::Worth(_) => {
                let real = self.ask_for_fact(selector, facts);
                let supposed = self.supposed_for(subject, |supposition| supposition.price);
                Partial::Whole(self.emit(Op::Add, &[real, supposed]))
            }
            Fact::Owner(_) => {
                let owner = self.owner_of(selector, &objects());
                self.player_or_nil(owner)
            }
            Fact::Level(_) => self.level_of(selector, &objects()),
            Fact::Fee(_) => self.fee_of(selector, &objects())?,
            Fact::Current => {
                let seat = self.emit(Op::Read(Reading::Current), &[]);
                self.player_or_nil(seat)
            }
            Fact::Next(_) => {
                let seat = self.ask_for_fact(selector, facts);
                self.item_of(GameList::Players, seat)
            }
            Fact::Secret(..) => {
                let face = self.ask_for_fact(selector, facts);
                let is_known = self.emit(Op::Less, &[Immediate(-1), face]);
                self.or_nil(is_known, Partial::Whole(face))?
            }
            Fact::Eurobank(_) | Fact::Skips(_) => {
                Partial::Whole(self.ask_for_fact(selector, facts))
            }
            _ => return Err(self.give_up("this field is not compiled")),
        })
    }

    fn ask_for_fact(&mut self, selector: Operand, facts: &[Case<Fact>]) -> Operand {
        let indices = Vec::from_iter(
            facts
                .iter()
                .map(|&(at, fact)| (at, self.facts.number(fact))),
        );
        let index = self.look_up(selector, &indices, |index| index);
        self.emit(Op::Serve(Service::Fact), &[index])
    }

    fn square_of(&mut self, selector: Operand, objects: &[Case<ObjectId>]) -> Operand {
        let edition = &self.ruleset.edition;
        self.look_up(selector, objects, |id| edition[id].square.index() as i64)
    }

    fn owner_of(&mut self, selector: Operand, objects: &[Case<ObjectId>]) -> Operand {
        let square = self.square_of(selector, objects);
        let real = self.emit(Op::Read(Reading::Owner), &[square]);
        let Some(supposition) = self.at.supposition else {
            return real;
        };
        let is_supposed = self.emit(Op::Equal, &[square, supposition.square]);
        self.select(is_supposed, supposition.owner, real)
    }

    fn level_of(&mut self, selector: Operand, objects: &[Case<ObjectId>]) -> Partial<'a> {
        if objects
            .iter()
            .all(|&(_, id)| self.ruleset.edition[id].levels.is_empty())
        {
            return Partial::Known(Constant::whole(0));
        }
        let square = self.square_of(selector, objects);
        Partial::Whole(self.emit(Op::Read(Reading::Level), &[square]))
    }

    fn fee_of(&mut self, selector: Operand, objects: &[Case<ObjectId>]) -> Attempt<Partial<'a>> {
        let edition = &self.ruleset.edition;
        let Partial::Whole(level) = self.level_of(selector, objects) else {
            return Ok(self.one_of(
                selector,
                objects
                    .iter()
                    .map(|&(at, id)| (at, Constant::whole(edition[id].fee.0))),
            ));
        };
        // The fees of all the objects at all their levels, end to end.
        let mut fees = Vec::new();
        let mut starts = Vec::new();
        for &(at, id) in objects {
            starts.push((at, fees.len() as i64));
            for level in 0..=edition[id].levels.len() as u8 {
                fees.push((fees.len() as i64, edition[id].fee_at(level).0));
            }
        }
        let start = self.look_up(selector, &starts, |start| start);
        let index = self.emit(Op::Add, &[start, level]);
        Ok(Partial::Whole(self.look_up_number(
            RegisterClass::Integer,
            index,
            &fees,
        )))
    }

    /// What `game:fee` supposes when `payer` enters `object`.
    pub(super) fn suppose(
        &mut self,
        payer: Partial<'a>,
        object: Partial<'a>,
    ) -> Attempt<Supposition> {
        let edition = &self.ruleset.edition;
        let id_of = |object| {
            if let Constant::Object(id) = object {
                Some(id)
            } else {
                None
            }
        };
        let (selector, objects) = self.convert_cases(object, "an object is needed", id_of)?;
        let owner = self.owner_of(selector, &objects);
        let is_free = self.emit(Op::Less, &[owner, Immediate(0)]);
        let square = self.square_of(selector, &objects);
        let bit = self.look_up(selector, &objects, |id| 1 << id.index());
        let prices = Vec::from_iter(objects.iter().map(|&(at, id)| (at, edition[id].price.0)));
        let price = self.look_up_number(RegisterClass::Integer, selector, &prices);
        let next = self.index(payer, Partial::Known(Constant::Text("next")))?;
        Ok(Supposition {
            square: self.select(is_free, square, Immediate(-1)),
            bit: self.select(is_free, bit, FALSE),
            price: self.select(is_free, price, FALSE),
            owner: self.seat_of(next)?,
        })
    }

    /// A part of the supposition if `seat` is its owner, and else 0.
    fn supposed_for(&mut self, seat: Operand, part: impl Fn(Supposition) -> Operand) -> Operand {
        let Some(supposition) = self.at.supposition else {
            return FALSE;
        };
        let is_owner = self.emit(Op::Equal, &[seat, supposition.owner]);
        self.select(is_owner, part(supposition), FALSE)
    }

    pub(super) fn read_held(
        &mut self,
        holding: Holding,
        selector: Operand,
        seats: &[Case<Seat>],
    ) -> Attempt<Partial<'a>> {
        let ruleset = self.ruleset;
        let names = self.own_names();
        let seat = self.look_up(selector, seats, |seat| seat.index() as i64);
        let with_id = |card: CardId| (card.index() as i64, Constant::Text(ruleset.card_id(card)));
        match holding {
            Holding::HandSize => {
                let mut sum = FALSE;
                for deck in names.decks() {
                    let slot = self.look_up(selector, seats, |seat| {
                        ruleset[deck].size_slot(CardPlace::Hand(seat)) as i64
                    });
                    let size = self.emit(Op::Read(Reading::Variable), &[slot]);
                    sum = self.emit(Op::Add, &[sum, size]);
                }
                Ok(Partial::Whole(sum))
            }
            Holding::Hand => {
                let cards = Vec::from_iter(names.cards().map(with_id));
                let (word, shape) =
                    self.new_list(Service::ListOfHand(self.at.rule), &cards, seat)?;
                Ok(Partial::Word(
                    word,
                    TypeSet {
                        shape: Some(shape),
                        ..TypeSet::NIL
                    },
                ))
            }
            Holding::Kept => {
                let cards = Vec::from_iter(ruleset.edition.keepable_cards().map(with_id));
                let (address, shape) = self.new_list(Service::ListOfKept, &cards, seat)?;
                Ok(Partial::Table(address, shape))
            }
        }
    }

    /// The values that a variable of this kind can have, each with the number that it is stored as.
    /// A number has no such list.
    fn stored_values(&self, kind: ValueKind) -> Vec<Case<Constant<'a>>> {
        let mut values = vec![(0, Constant::Nil)];
        match kind {
            ValueKind::Number | ValueKind::Flag => {
                return vec![(0, Constant::Boolean(false)), (1, Constant::Boolean(true))];
            }
            ValueKind::Player => values.extend(
                self.ruleset
                    .seats()
                    .map(|seat| (value_naming(seat), Constant::Player(seat))),
            ),
            ValueKind::Object => {
                values.extend(
                    self.ruleset
                        .edition
                        .objects()
                        .map(|(id, _)| (value_naming(id), Constant::Object(id))),
                );
            }
        }
        values
    }

    pub(super) fn read_variable(&mut self, slot: Operand, kind: ValueKind) -> Partial<'a> {
        let stored = self.emit(Op::Read(Reading::Variable), &[slot]);
        match kind {
            ValueKind::Number => Partial::Whole(stored),
            ValueKind::Flag => {
                let is_set = self.emit(Op::NotEqual, &[stored, FALSE]);
                self.boolean(is_set)
            }
            ValueKind::Player | ValueKind::Object => self.one_of(stored, self.stored_values(kind)),
        }
    }

    /// It is written in place, and the undo log keeps its old value in case the call gives up.
    pub(super) fn write_variable(
        &mut self,
        slot: Operand,
        kind: ValueKind,
        value: Partial<'a>,
    ) -> Attempt<()> {
        let stored = if kind == ValueKind::Number {
            self.whole(value, -MAX_NUMBER..=MAX_NUMBER)?
        } else {
            let allowed = self.stored_values(kind);
            let stored_as = |value| {
                allowed
                    .iter()
                    .find(|case| case.1 == value)
                    .map(|case| case.0)
            };
            self.index_by(value, "the variable cannot hold this value", stored_as)?
        };
        let logged = self.load(Immediate(LOGGED), 0);
        let has_room = self.emit(Op::Below, &[logged, Immediate(UNDO_WORDS)]);
        self.guard(has_room, "the call writes variables more than 1024 times")?;
        let old = self.emit(Op::Read(Reading::Variable), &[slot]);
        self.store(logged, UNDO_LOG, slot);
        self.store(logged, UNDO_LOG + 1, old);
        let logged = self.emit(Op::Add, &[logged, Immediate(2)]);
        self.store(Immediate(LOGGED), 0, logged);
        self.emit(Op::WriteVariable, &[slot, stored]);
        Ok(())
    }
}
