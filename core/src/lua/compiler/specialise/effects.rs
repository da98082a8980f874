//! The methods that call for an effect, or say something. Names are looked up now.

use super::builder::FALSE;
use super::value::{Constant, Deferral, Partial};
use super::{Attempt, Specialiser};
use crate::internal::edition::{Destination, Edition, MAX_STEPS};
use crate::internal::engine::{Effect, Form, MAX_NUMBER, MAX_SUM};
use crate::internal::lua::api::members::{GameMethod, ObjectMethod, PlayerMethod};
use crate::internal::lua::api::methods::MAX_SKIPS;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{EffectKind, Op, Service};
use crate::internal::nouns::{ChoiceId, Id, OptionId, Seat, Set};

const NO_SUCH_NAME: &str = "the rule has nothing of this name, or the name is made in the call";
/// For a seat, an object or a sum that is not given.
pub const NOT_GIVEN: Operand = Immediate(-1);

impl<'a> Specialiser<'a> {
    fn expect_writable(&mut self) -> Attempt<()> {
        self.require(
            self.at.is_writable,
            "a function that only reads calls for an effect",
        )
    }

    fn queue(&mut self, kind: EffectKind, operands: &[Operand]) -> Attempt<()> {
        self.expect_writable()?;
        self.serve(
            Service::Queue(kind),
            operands,
            "the game refuses the effect",
        )?;
        Ok(())
    }

    /// `print` may say something even where nothing else may.
    pub(super) fn say(&mut self, to: Operand, text: Partial<'a>) -> Attempt<()> {
        let word = self.word(text)?;
        self.serve(
            Service::Say,
            &[to, word],
            "the text is faulty, or has variables in a blank",
        )?;
        Ok(())
    }

    fn sum(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        self.rounded(value, 0..=MAX_SUM)
    }

    /// The index of what `find` gives for a name.
    fn named(
        &mut self,
        name: Partial<'a>,
        find: impl Fn(&str) -> Option<usize>,
    ) -> Attempt<Operand> {
        self.index_by(name, NO_SUCH_NAME, |name| {
            Some(find(name.as_text()?)? as i64)
        })
    }

    fn die(&mut self, name: Partial<'a>, is_secret: bool) -> Attempt<Operand> {
        let names = self.own_names();
        self.named(name, |name| Some(names.die(name, is_secret).ok()?.index()))
    }

    /// The card that `seat` is to part with.
    fn card(&mut self, seat: Operand, id: Partial<'a>) -> Attempt<Operand> {
        let names = self.own_names();
        let first_and_count = |id: Constant| {
            let namesakes = names.namesakes(id.as_text()?).ok()?;
            Some((namesakes[0], namesakes.len()))
        };
        let (selector, cases) = self.convert_cases(id, NO_SUCH_NAME, first_and_count)?;
        let card = self.look_up(selector, &cases, |(card, _)| card.index() as i64);
        if cases.iter().all(|&(_, (_, count))| count == 1) {
            return Ok(card);
        }
        self.serve(
            Service::CardMeant(self.at.rule),
            &[seat, card],
            NO_SUCH_NAME,
        )
    }

    pub(super) fn game_effect(
        &mut self,
        method: GameMethod,
        first: Partial<'a>,
        second: Partial<'a>,
        all: &[Partial<'a>],
    ) -> Attempt<()> {
        match method {
            GameMethod::Roll => {
                let die = self.die(first, false)?;
                self.queue(EffectKind::RollCommon, &[die])
            }
            GameMethod::AskAll => self.ask(None, first, second),
            GameMethod::Finish => {
                self.seat_of(first)?;
                let mut winners = FALSE;
                for &winner in all {
                    let bits = match winner {
                        Partial::Deferred(Deferral::Unpack, list) => self.seats_in(*list)?,
                        _ => self.bit_of_player(winner)?,
                    };
                    winners = self.emit(Op::Or, &[winners, bits]);
                }
                self.queue(EffectKind::Finish, &[winners])
            }
            _ => {
                self.expect_writable()?;
                self.say(NOT_GIVEN, first)
            }
        }
    }

    pub(super) fn bit_of_player(&mut self, player: Partial<'a>) -> Attempt<Operand> {
        let seat = self.seat_of(player)?;
        Ok(self.emit(Op::ShiftLeft, &[Immediate(1), seat]))
    }

    /// A bit for each player in a list.
    pub(super) fn seats_in(&mut self, list: Partial<'a>) -> Attempt<Operand> {
        let bits = self.call_model("seats_in", &[list])?;
        self.integer(bits)
    }

    pub(super) fn player_effect(
        &mut self,
        method: PlayerMethod,
        player: Partial<'a>,
        first: Partial<'a>,
        second: Partial<'a>,
    ) -> Attempt<()> {
        let seat = self.seat_of(player)?;
        let board = &self.ruleset.edition.board;
        let (kind, operands) = match method {
            PlayerMethod::Collect => {
                let is_alone = self.is_nil(second)?;
                self.guard(is_alone, "`collect` is given more than a sum")?;
                (EffectKind::Collect, vec![self.sum(first)?])
            }
            PlayerMethod::Pay => (
                EffectKind::Pay,
                vec![
                    self.sum(first)?,
                    self.unless_nil(second, NOT_GIVEN, Self::seat_of)?,
                ],
            ),
            PlayerMethod::Move => (
                EffectKind::Move,
                vec![self.rounded(first, -MAX_STEPS..=MAX_STEPS)?],
            ),
            PlayerMethod::GoTo => {
                let squares =
                    self.index_by(first, NO_SUCH_NAME, |id| {
                        match Edition::destination(board, id.as_text()?).ok()? {
                            Destination::Home => Some(0),
                            Destination::Next(squares) => Some(squares.bits() as i64),
                        }
                    })?;
                (EffectKind::GoTo, vec![squares])
            }
            PlayerMethod::Discard => (EffectKind::Discard, vec![self.card(seat, first)?]),
            PlayerMethod::Give => (
                EffectKind::Give,
                vec![self.card(seat, first)?, self.seat_of(second)?],
            ),
            PlayerMethod::Skip => (EffectKind::Skip, vec![self.rounded(first, 0..=MAX_SKIPS)?]),
            PlayerMethod::ExtraTurn => (EffectKind::ExtraTurn, Vec::new()),
            PlayerMethod::Take => (EffectKind::Take, vec![self.object_of(first)?]),
            PlayerMethod::Roll => (EffectKind::Roll, vec![self.die(first, false)?]),
            PlayerMethod::Reveal => (EffectKind::Reveal, vec![self.die(first, true)?]),
            PlayerMethod::Draw => return self.draw(seat, first),
            PlayerMethod::Ask => return self.ask(Some(seat), first, second),
            PlayerMethod::Tell | PlayerMethod::Rule => {
                self.expect_writable()?;
                return self.say(seat, first);
            }
        };
        self.queue(kind, &[&[seat], &operands[..]].concat())
    }

    pub(super) fn object_effect(
        &mut self,
        method: ObjectMethod,
        object: Partial<'a>,
        first: Partial<'a>,
    ) -> Attempt<()> {
        let id = self.object_of(object)?;
        if method == ObjectMethod::Release {
            return self.queue(EffectKind::Release, &[id]);
        }
        let level = self.whole(first, 0..=u8::MAX.into())?;
        let levels = self.index(object, Partial::Known(Constant::Text("levels")))?;
        let exists = self.is_less(Partial::Whole(level), levels, true)?;
        self.guard(exists, "the object has no such level")?;
        self.queue(EffectKind::SetLevel, &[id, level])
    }

    /// Does `work` for each string that `name` may be.
    fn for_each_name(
        &mut self,
        name: Partial<'a>,
        mut work: impl FnMut(&mut Self, &'a str) -> Attempt<()>,
    ) -> Attempt<()> {
        self.for_each_class(
            name,
            |name| name,
            |this, name| {
                let name = name
                    .constant()
                    .and_then(Constant::as_text)
                    .ok_or_else(|| this.give_up(NO_SUCH_NAME))?;
                work(this, name).map(|()| Partial::NIL)
            },
        )?;
        Ok(())
    }

    fn draw(&mut self, seat: Operand, name: Partial<'a>) -> Attempt<()> {
        self.for_each_name(name, |this, name| {
            match this.own_names().draw(Seat::default(), name) {
                Ok(Effect::Draw(_, deck)) => {
                    this.queue(EffectKind::Draw, &[seat, Immediate(deck.index() as i64)])
                }
                Ok(Effect::DrawToHand(_, deck)) => this.queue(
                    EffectKind::DrawToHand,
                    &[seat, Immediate(deck.index() as i64)],
                ),
                _ => Err(this.give_up(NO_SUCH_NAME)),
            }
        })
    }

    /// A question to one player, or with no seat to all.
    fn ask(
        &mut self,
        seat: Option<Operand>,
        name: Partial<'a>,
        details: Partial<'a>,
    ) -> Attempt<()> {
        self.for_each_name(name, |this, name| {
            let names = this.own_names();
            let has_no_details = this.is_nil(details)?;
            let Ok(choice) = names.choice(name, seat.is_none()) else {
                let (Some(seat), Ok(action)) = (seat, names.action(name)) else {
                    return Err(this.give_up(NO_SUCH_NAME));
                };
                this.guard(has_no_details, "an action is asked with details")?;
                return this.queue(
                    EffectKind::AskToUse,
                    &[seat, Immediate(action.index() as i64)],
                );
            };
            this.either(has_no_details, |this, has_no_details| {
                let details = if has_no_details {
                    this.hidden_list(&[])
                } else {
                    this.without_nil(details)
                };
                let terms = this.terms_of_question(choice, details)?;
                let kind = if seat.is_some() {
                    EffectKind::Ask
                } else {
                    EffectKind::AskAll
                };
                let asked = [seat.unwrap_or(FALSE), Immediate(choice.index() as i64)];
                this.queue(kind, &[&asked[..], &terms].concat())
                    .map(|()| Partial::NIL)
            })?;
            Ok(())
        })
    }

    /// The options, the object, the amount, `min` and `max`.
    fn terms_of_question(
        &mut self,
        choice: ChoiceId,
        details: Partial<'a>,
    ) -> Attempt<[Operand; 5]> {
        let ruleset = self.ruleset;
        let details = self.expect_table(details, Self::is_plain)?;
        let own_keys: &[_] = match ruleset.form(choice) {
            Form::Range(_) => &["min", "max"],
            _ if ruleset.card_choices.contains(choice) => &[],
            _ => &["options"],
        };
        let allowed = Vec::from_iter(
            own_keys
                .iter()
                .chain(&["object", "amount"])
                .map(|&key| Constant::Text(key)),
        );
        self.expect_only_keys(details, &allowed)?;

        let mut term =
            |key, default, convert: &dyn Fn(&mut Self, Partial<'a>) -> Attempt<Operand>| {
                let value = self.index(details, Partial::Known(Constant::Text(key)))?;
                self.unless_nil(value, default, convert)
            };
        let all = Set::<OptionId>::first(ruleset[choice].options.len());
        Ok([
            term("options", Immediate(all.bits() as i64), &|this, list| {
                this.options_in(choice, list)
            })?,
            term("object", NOT_GIVEN, &Self::object_of)?,
            term("amount", NOT_GIVEN, &Self::sum)?,
            term("min", Immediate(-MAX_NUMBER), &|this, min| {
                this.rounded_by(Op::Ceiling, min)
            })?,
            term("max", Immediate(MAX_NUMBER), &|this, max| {
                this.rounded_by(Op::Floor, max)
            })?,
        ])
    }

    /// A bit for each option of `choice` that a list names.
    pub(super) fn options_in(&mut self, choice: ChoiceId, list: Partial<'a>) -> Attempt<Operand> {
        let list = self.expect_table(list, Self::is_plain)?;
        let choice = Partial::Known(Constant::whole(choice.index() as i64));
        let bits = self.call_model("options_in", &[choice, list])?;
        self.integer(bits)
    }

    /// The index of the option that `value` names, as `Handles::option` reads it.
    pub(super) fn option_of(&mut self, choice: ChoiceId, value: Partial<'a>) -> Attempt<Operand> {
        const WHY: &str = "this is none of the options";
        let edition = &self.ruleset.edition;
        let options = &self.ruleset[choice].options;
        let position = |word: &str| Some(options.iter().position(|option| option == word)? as i64);
        let value = self.among(value, options.iter().map(String::as_str))?;
        let index = self.for_each_kind(value, |this, value| {
            if !matches!(value, Partial::Whole(_) | Partial::Float(_)) {
                this.work += options.len() * options.len() / 16;
                let index = this.index_by(value, WHY, |value| match value {
                    Constant::Text(word) => position(word),
                    Constant::Player(seat) => position(&edition[seat].id),
                    Constant::Object(id) => position(&edition[id].name.id),
                    _ => position(&value.as_small()?.to_string()),
                });
                return index.map(Partial::Whole);
            }
            let number = this.integer(value)?;
            let mut index = NOT_GIVEN;
            for (at, option) in (0..).zip(options) {
                if let Some(listed) = option
                    .parse::<i32>()
                    .ok()
                    .filter(|listed| listed.to_string() == *option)
                {
                    let is_it = this.emit(Op::Equal, &[number, Immediate(listed.into())]);
                    index = this.select(is_it, Immediate(at), index);
                }
            }
            let is_listed = this.emit(Op::NotEqual, &[index, NOT_GIVEN]);
            this.guard(is_listed, WHY).map(|()| Partial::Whole(index))
        })?;
        self.integer(index)
    }
}
