//! The methods of the game, players and objects that answer a question. `effects.rs` has the rest.

use super::builder::{FALSE, TRUE};
use super::value::{Constant, GameList, Partial, VariableOwner};
use super::{Attempt, Specialiser};
use crate::internal::engine::{Hook, Scope};
use crate::internal::lua::api::in_force::bounds;
use crate::internal::lua::api::members::{GameMethod, ObjectMethod, PlayerMethod};
use crate::internal::lua::api::own_names::OwnNames;
use crate::internal::lua::compiler::Routine;
use crate::internal::lua::compiler::front::Operator;
use crate::internal::lua::compiler::ir::{Op, Operand};
use crate::internal::nouns::{Id, RuleId, find};

/// The most times that `can_buy` is inlined within itself.
const MAX_NESTED_INQUIRIES: usize = 2;

impl<'a> Specialiser<'a> {
    pub(super) fn own_names(&self) -> OwnNames<'a> {
        OwnNames {
            ruleset: self.ruleset,
            rule: Some(self.at.rule),
        }
    }

    pub(super) fn seat_of(&mut self, player: Partial<'a>) -> Attempt<Operand> {
        self.index_by(player, "a player is needed", |player| match player {
            Constant::Player(seat) => Some(seat.index() as i64),
            _ => None,
        })
    }

    pub(super) fn object_of(&mut self, object: Partial<'a>) -> Attempt<Operand> {
        self.index_by(object, "an object is needed", |object| match object {
            Constant::Object(id) => Some(id.index() as i64),
            _ => None,
        })
    }

    /// `value` as the constants that `convert` makes of it.
    pub(super) fn convert_constants(
        &mut self,
        value: Partial<'a>,
        why: &'a str,
        convert: impl FnMut(Constant<'a>) -> Option<Constant<'a>>,
    ) -> Attempt<Partial<'a>> {
        let (selector, cases) = self.convert_cases(value, why, convert)?;
        Ok(self.one_of(selector, cases))
    }

    fn expect_player(&mut self, value: Partial<'a>) -> Attempt<Partial<'a>> {
        self.convert_constants(value, "a player is needed", |value| {
            matches!(value, Constant::Player(_)).then_some(value)
        })
    }

    fn expect_object(&mut self, value: Partial<'a>) -> Attempt<Partial<'a>> {
        self.convert_constants(value, "an object is needed", |value| {
            matches!(value, Constant::Object(_)).then_some(value)
        })
    }

    /// The first of `arguments` is what the method is called on.
    pub(super) fn call_method(
        &mut self,
        method: Constant<'a>,
        arguments: Vec<Partial<'a>>,
    ) -> Attempt<Vec<Partial<'a>>> {
        let [this, first, second] = self.exactly(3, arguments.clone())?[..] else {
            unreachable!("`exactly` gives as many values as it is asked for");
        };
        match method {
            Constant::GameMethod(method) => {
                self.convert_cases(this, "the method needs a colon", |this| {
                    (this == Constant::Game).then_some(())
                })?;
                Ok(vec![self.game_method(
                    method,
                    first,
                    second,
                    &arguments[1..],
                )?])
            }
            Constant::PlayerMethod(PlayerMethod::Rule) => {
                let player = self.expect_player(this)?;
                Ok(vec![self.rule_view(player, first)?])
            }
            Constant::ObjectMethod(ObjectMethod::Rule) => {
                let object = self.expect_object(this)?;
                Ok(vec![self.rule_view(object, first)?])
            }
            Constant::PlayerMethod(method) => self
                .player_effect(method, this, first, second)
                .map(|()| Vec::new()),
            Constant::ObjectMethod(method) => {
                self.object_effect(method, this, first).map(|()| Vec::new())
            }
            _ => Err(self.give_up("what is called is not a function")),
        }
    }

    fn game_method(
        &mut self,
        method: GameMethod,
        first: Partial<'a>,
        second: Partial<'a>,
        all: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        let ruleset = self.ruleset;
        let edition = &ruleset.edition;
        match method {
            GameMethod::Player => {
                self.convert_constants(first, "there is no such player", |name| match name {
                    Constant::Text(colour) => ruleset
                        .seats()
                        .find(|&seat| edition[seat].id == colour)
                        .map(Constant::Player),
                    _ => matches!(name, Constant::Player(_)).then_some(name),
                })
            }
            GameMethod::Object => {
                self.convert_constants(first, "there is no such object", |name| match name {
                    Constant::Text(id) => {
                        find(&edition.objects, |object| object.name.id == id).map(Constant::Object)
                    }
                    _ => matches!(name, Constant::Object(_)).then_some(name),
                })
            }
            GameMethod::Square => {
                let index = self.whole(first, i32::MIN.into()..=i32::MAX.into())?;
                let length = Partial::Known(Constant::whole(edition.board.len() as i64));
                let wrapped = self.arithmetic(Operator::Modulo, Partial::Whole(index), length)?;
                let wrapped = self.integer(wrapped)?;
                Ok(self.square_at(wrapped))
            }
            GameMethod::Rule => self.rule_view(Partial::Known(Constant::Game), first),
            GameMethod::CanBuy => {
                let asked = [self.expect_player(first)?, self.expect_object(second)?];
                self.can_buy(asked)
            }
            GameMethod::Fee => {
                let asked = [self.expect_player(first)?, self.expect_object(second)?];
                let printed = self.index(asked[1], Partial::Known(Constant::Text("fee")))?;
                let before = self.at.supposition;
                self.at.supposition = Some(self.suppose(asked[0], asked[1])?);
                let fee = self.in_force(Hook::Fee, &asked, printed);
                self.at.supposition = before;
                fee
            }
            GameMethod::Price => {
                let asked = [self.expect_player(first)?, self.expect_object(second)?];
                let printed = self.index(asked[1], Partial::Known(Constant::Text("price")))?;
                self.in_force(Hook::Price, &asked, printed)
            }
            GameMethod::Worth => {
                let player = self.expect_player(first)?;
                let bankrupt = self.index(player, Partial::Known(Constant::Text("bankrupt")))?;
                let is_bankrupt = self.is_truthy(bankrupt)?;
                self.either(is_bankrupt, |this, is_bankrupt| {
                    if is_bankrupt {
                        return Ok(Partial::Whole(FALSE));
                    }
                    let plain = this.index(player, Partial::Known(Constant::Text("worth")))?;
                    this.in_force(Hook::Worth, &[player], plain)
                })
            }
            GameMethod::Roll | GameMethod::AskAll | GameMethod::Finish | GameMethod::Say => self
                .game_effect(method, first, second, all)
                .map(|()| Partial::NIL),
        }
    }

    fn rule_view(&mut self, holder: Partial<'a>, name: Partial<'a>) -> Attempt<Partial<'a>> {
        const WHY: &str = "the rule's name is not a constant string";
        let rules = &self.ruleset.rules;
        let pairs = self.pair(holder, name).ok_or_else(|| self.give_up(WHY))?;
        let (selector, views) = self.convert_selection(pairs, WHY, |[holder, name]| {
            let name = name.as_text()?;
            let (scope, holder) = match holder {
                Constant::Player(seat) => (Scope::Player, seat.index()),
                Constant::Object(id) => (Scope::Object, id.index()),
                _ => (Scope::Game, 0),
            };
            let view = |rule| {
                Constant::RuleView(VariableOwner {
                    rule,
                    scope,
                    holder: holder as u8,
                    is_view: true,
                })
            };
            Some(find(rules, |rule| rule.name == name).map_or(Constant::Nil, view))
        })?;
        Ok(self.one_of(selector, views))
    }

    /// Inlines a hook of any rule, which only reads even if its caller may write.
    fn consult(
        &mut self,
        rule: RuleId,
        hook: Hook,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        let function = Routine::Hook(rule, hook).function(self.ruleset, self.subject.images);
        let caller = self.at;
        self.at.rule = rule;
        self.at.is_writable = false;
        let arguments = [&[Partial::Known(Constant::Game)], arguments].concat();
        let results = self.call_for(1, Partial::Known(Constant::of(rule, function)), arguments);
        self.at = caller;
        Ok(results?[0])
    }

    /// Passes `number` through each rule's hook.
    fn in_force(
        &mut self,
        hook: Hook,
        asked: &[Partial<'a>],
        number: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let rules = self.ruleset.defining(hook);
        let is_circular = !rules.is_empty() && self.asking.iter().any(|&(other, _)| other == hook);
        self.require(
            !is_circular,
            "a hook asks for the number that it is working out",
        )?;
        self.asking.push((hook, None));
        let result = rules.iter().try_fold(number, |number, rule| {
            let answer = self.consult(rule, hook, &[asked, &[number]].concat())?;
            let unchanged = self.integer(number)?;
            self.unless_nil(answer, unchanged, |this, answer| {
                this.rounded(answer, bounds(hook))
            })
            .map(Partial::Whole)
        });
        self.asking.pop();
        result
    }

    fn can_buy(&mut self, asked: [Partial<'a>; 2]) -> Attempt<Partial<'a>> {
        const WHY: &str = "`can_buy` asks for itself";
        let rules = self.ruleset.defining(Hook::CanBuy);
        let own = [self.seat_of(asked[0])?, self.object_of(asked[1])?];
        let outer = Vec::from_iter(self.asking.iter().filter_map(|&(_, inquiry)| inquiry));
        self.require(outer.len() < MAX_NESTED_INQUIRIES, WHY)?;
        for other in outer {
            let differences = [0, 1].map(|part| self.emit(Op::NotEqual, &[own[part], other[part]]));
            let differs = self.emit(Op::Or, &differences);
            self.guard(differs, WHY)?;
        }
        self.asking.push((Hook::CanBuy, Some(own)));
        let permitted = rules.iter().try_fold(TRUE, |permitted, rule| {
            let answer = self.consult(rule, Hook::CanBuy, &asked)?;
            let lets = self.lets(answer)?;
            Ok(self.select(permitted, lets, FALSE))
        });
        self.asking.pop();
        Ok(self.boolean(permitted?))
    }

    /// Only `false` forbids.
    pub(super) fn lets(&mut self, answer: Partial<'a>) -> Attempt<Operand> {
        let forbids = self.equals(answer, Partial::Known(Constant::Boolean(false)))?;
        Ok(self.not(forbids))
    }

    pub(super) fn hidden_list(&self, items: &[Constant<'a>]) -> Partial<'a> {
        Partial::Known(Constant::List(GameList::Hidden(
            self.arena.alloc_slice_copy(items),
        )))
    }
}
