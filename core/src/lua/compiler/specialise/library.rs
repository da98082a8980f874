//! The functions of the library. Each is lowered here, inlined from `models.lua`, or left to Luau's
//! own: now if its arguments are constants, and else in the call.

use super::builder::FALSE;
use super::calls::{Returned, model_global};
use super::cases::Selection;
use super::contents::Content;
use super::effects::NOT_GIVEN;
use super::value::{Constant, Deferral, GameList, Partial};
use super::{Attempt, PathEnded, Specialiser};
use crate::internal::lua::compiler::back::{Literal, MAX_LIBRARY_STEPS, call_library};
use crate::internal::lua::compiler::ir::Operand::Immediate;
use crate::internal::lua::compiler::ir::{Op, Service};
use crate::internal::nouns::{ChoiceId, Id};

/// The most cases for which a function is called while compiling, and the work of each call.
const MAX_FOLDED_CALLS: usize = 64;
const WORK_OF_A_CALL: usize = 100;
const MAX_UNPACKED: i64 = 64;

/// The functions that give one string or one number, whatever they are given.
const GIVING_TEXT: &str =
    "string.char string.format string.lower string.rep string.reverse string.sub string.upper";
const GIVING_A_NUMBER: &str = "string.len math.acos math.asin math.atan math.atan2 math.cos math.cosh math.deg math.exp \
    math.fmod math.ldexp math.lerp math.log math.log10 math.map math.noise math.pow math.rad math.sin math.sinh math.tan \
    math.tanh bit32.arshift bit32.band bit32.bnot bit32.bor bit32.bxor bit32.countlz bit32.countrz bit32.extract \
    bit32.lrotate bit32.lshift bit32.replace bit32.rrotate bit32.rshift";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl<'a> Specialiser<'a> {
    pub(super) fn call_library(
        &mut self,
        name: &'a str,
        mut arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Vec<Returned<'a>> {
        let model = match (name, arguments.len()) {
            // An error makes compiled code give up, so a protected call that returns has succeeded.
            ("pcall", 1..) | ("xpcall", 2..) => {
                let rest = arguments.split_off(if name == "pcall" { 1 } else { 2 });
                let mut returned = self.call(arguments[0], rest, wanted);
                for Returned { values, .. } in &mut returned {
                    values.insert(0, Partial::Known(Constant::Boolean(true)));
                }
                return returned;
            }
            ("next", _) => "first_entry",
            ("math.clamp", 3) => "clamp",
            ("math.sign", 1) => "sign",
            ("table.clear", _) => "clear",
            ("table.concat", 1 | 2) => "concat",
            ("table.create", _) => "create",
            ("table.find", 2) => "find",
            ("table.insert", 3) => "insert",
            ("table.move", _) => "move",
            ("table.remove", _) => "remove",
            ("table.sort", _) => "sort",
            _ => {
                let values = self.call_built_in(name, arguments, wanted);
                return self.returning(values);
            }
        };
        if self.require_counted(&arguments).is_err() {
            return Vec::new();
        }
        self.call(Partial::Known(model_global(model)), arguments, wanted)
    }

    fn call_built_in(
        &mut self,
        name: &'a str,
        arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Attempt<Vec<Partial<'a>>> {
        if let "math.max" | "math.min" = name {
            return Ok(vec![self.extreme_of_all(name == "math.max", &arguments)?]);
        }
        self.require_counted(&arguments)?;
        let value = match (name, &arguments[..]) {
            ("assert", &[value, ..]) => {
                let holds = self.is_truthy(value)?;
                self.guard(holds, "an assertion fails")?;
                return Ok([
                    &[self.narrow(value, false, Constant::is_truthy)],
                    &arguments[1..],
                ]
                .concat());
            }
            ("error", _) => return Err(self.give_up("an error is raised")),
            ("print", _) => return self.print(&arguments).map(|()| Vec::new()),
            ("select", &[selector, ref values @ ..]) => {
                return self.select_values(selector, values);
            }
            ("table.insert", &[list, item]) => {
                let list = self.expect_table(list, |_, _| false)?;
                return self.append(list, item).map(|()| Vec::new());
            }
            ("table.unpack" | "unpack", &[list, ref ends @ ..]) => return self.unpack(list, ends),
            ("ipairs", [_]) => self.defer(Deferral::Ipairs, &arguments)?,
            ("pairs", [_]) => self.defer(Deferral::Pairs, &arguments)?,
            ("math.abs", &[number]) => self.compute_unary(Op::Absolute, number)?,
            ("math.ceil", &[number]) => self.compute_unary(Op::Ceiling, number)?,
            ("math.floor", &[number]) => self.compute_unary(Op::Floor, number)?,
            ("math.round", &[number]) => self.compute_unary(Op::Round, number)?,
            ("math.sqrt", &[number]) => self.compute_unary(Op::SquareRoot, number)?,
            ("string.split", _) => {
                let parts = self.fold_to_list(name, &arguments)?;
                self.clone_table(parts)?
            }
            ("string.gmatch", _) => {
                let matches = self.fold_to_list(name, &arguments)?;
                Partial::Deferred(Deferral::Gmatch, self.arena.alloc(matches))
            }
            ("setmetatable", &[table, metatable]) => {
                self.set_metatable(table, metatable).map(|()| table)?
            }
            ("table.clone", &[table]) => {
                let takes_variables = self.subject.library > 1;
                let accepts = |this: &Self, table| {
                    this.is_plain(table)
                        || (takes_variables && matches!(table, Constant::Variables(_)))
                };
                let table = self.expect_table(table, accepts)?;
                self.clone_table(table)?
            }
            ("table.pack", _) => {
                let table = self.new_table("pack")?;
                let count = Partial::Known(Constant::whole(arguments.len() as i64));
                self.set_list(table, 1, arguments)?;
                self.assign(table, Partial::Known(Constant::Text("n")), count)
                    .map(|()| table)?
            }
            ("tonumber", &[number @ (Partial::Whole(_) | Partial::Float(_))]) => number,
            ("tostring", &[value]) => {
                let part = self.joinable(value, true)?;
                self.join(&[part])?
            }
            ("type" | "typeof", &[value]) => self.type_name(value)?,
            ("string.format", &[Partial::Known(Constant::Text(pattern)), ref values @ ..]) => {
                match self.interpolate(pattern, values) {
                    Some(text) => text?,
                    None => return self.call_luau(name, &arguments, wanted),
                }
            }
            _ => return self.call_luau(name, &arguments, wanted),
        };
        Ok(vec![value])
    }

    fn extreme_of_all(&mut self, is_max: bool, numbers: &[Partial<'a>]) -> Attempt<Partial<'a>> {
        let mut kept = self.exactly(1, numbers.to_vec())?[0];
        self.float(kept)?;
        for (index, &number) in numbers.iter().enumerate() {
            kept = match number {
                Partial::Deferred(Deferral::Unpack, list) => self.call_model(
                    "extreme_of",
                    &[Partial::Known(Constant::Boolean(is_max)), kept, *list],
                )?,
                _ if index == 0 => kept,
                _ => self.extreme(is_max, kept, number)?,
            };
        }
        Ok(kept)
    }

    fn print(&mut self, values: &[Partial<'a>]) -> Attempt<()> {
        self.steps += 32 * values.len() as i64;
        let mut parts = Vec::new();
        for &value in values {
            parts.extend([
                Partial::Known(Constant::Text(" ")),
                self.joinable(value, true)?,
            ]);
        }
        let line = self.join(parts.get(1..).unwrap_or_default())?;
        self.say(NOT_GIVEN, line)
    }

    fn select_values(
        &mut self,
        selector: Partial<'a>,
        values: &[Partial<'a>],
    ) -> Attempt<Vec<Partial<'a>>> {
        let count = values.len() as i64;
        let selector = selector.constant();
        match selector.and_then(Constant::as_small) {
            _ if selector == Some(Constant::Text("#")) => {
                Ok(vec![Partial::Known(Constant::whole(count))])
            }
            Some(first @ 1..) => Ok(values.iter().copied().skip(first as usize - 1).collect()),
            Some(from_end) if (-count..0).contains(&from_end) => {
                Ok(values[(count + from_end) as usize..].to_vec())
            }
            _ => Err(self.give_up("`select` is given an index that is not known")),
        }
    }

    fn unpack(&mut self, list: Partial<'a>, ends: &[Partial<'a>]) -> Attempt<Vec<Partial<'a>>> {
        const WHY: &str = "`table.unpack` is given ends that are not known, or are far apart";
        let list = self.expect_list(list)?;
        let length = self.length(list)?;
        if ends.is_empty() && length.constant().is_none() {
            // A nil would end the loops that read the list later.
            let may_hold_nil = self.may_hold_nil(list);
            self.require(!may_hold_nil, WHY)?;
            return Ok(vec![Partial::Deferred(
                Deferral::Unpack,
                self.arena.alloc(list),
            )]);
        }
        let first = ends
            .first()
            .copied()
            .unwrap_or(Partial::Known(Constant::whole(1)));
        let last = ends.get(1).copied().unwrap_or(length);
        let known = |end: Partial| end.constant().and_then(Constant::as_small);
        let (first, last) = known(first)
            .zip(known(last))
            .ok_or_else(|| self.give_up(WHY))?;
        self.require(last - first < MAX_UNPACKED, WHY)?;
        self.steps += 8 * MAX_UNPACKED;
        (first..=last)
            .map(|place| self.index(list, Partial::Known(Constant::whole(place))))
            .collect()
    }

    /// A table whose items the library's functions see, with no nil among them unless it is in `vars`.
    fn expect_list(&mut self, list: Partial<'a>) -> Attempt<Partial<'a>> {
        let list = self.expect_table(list, |this, list| match list {
            Constant::Frozen(rule, index) => {
                let table = this.frozen(rule, index);
                let is_item = |key| {
                    Constant::of(rule, key)
                        .as_small()
                        .is_some_and(|place| place >= 1)
                };
                this.is_plain(list)
                    && table.entries.iter().filter(|(key, _)| is_item(key)).count() == table.length
                    && {
                        let within = |key| {
                            Constant::of(rule, key)
                                .as_small()
                                .is_none_or(|place| place <= table.length as i64)
                        };
                        table.entries.iter().all(|(key, _)| within(key))
                    }
            }
            _ => this.is_indexed_like_a_list(list),
        })?;
        self.length(list)?;
        Ok(list)
    }

    fn type_name(&mut self, value: Partial<'a>) -> Attempt<Partial<'a>> {
        self.for_each_kind(value, |this, value| {
            Ok(Partial::Known(Constant::Text(match value {
                Partial::Whole(_) | Partial::Float(_) => "number",
                Partial::Table(..) => "table",
                Partial::Text(_) => "string",
                Partial::Closure(_) => "function",
                _ => {
                    return this.convert_constants(
                        value,
                        "the value's type is not known",
                        |value| value.type_name().map(Constant::Text),
                    );
                }
            })))
        })
    }

    /// Leaves a function of numbers and strings to Luau.
    fn call_luau(
        &mut self,
        name: &'a str,
        arguments: &[Partial<'a>],
        wanted: Option<usize>,
    ) -> Attempt<Vec<Partial<'a>>> {
        self.steps += i64::from(MAX_LIBRARY_STEPS);
        let is_pure = name == "tonumber"
            || (name.contains('.') && !name.starts_with("table.") && name != "math.random");
        if is_pure && let Some(results) = self.fold_call(name, arguments, wanted) {
            return Ok(results);
        }
        Ok(vec![self.call_at_run_time(name, arguments)?])
    }

    /// Calls the function now, for each case of its arguments, if at most one of them has several.
    fn call_now(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
    ) -> Option<Selection<Vec<Constant<'a>>>> {
        let varying = arguments
            .iter()
            .position(|argument| argument.constant().is_none());
        let (selector, cases) =
            self.enumerate(varying.map_or(Partial::NIL, |index| arguments[index]))?;
        if cases.len() > MAX_FOLDED_CALLS {
            return None;
        }
        let mut results = Vec::new();
        for (at, case) in cases {
            self.work += WORK_OF_A_CALL;
            let literal = |(index, argument): (usize, &Partial<'a>)| {
                primitive_literal(if Some(index) == varying {
                    case
                } else {
                    argument.constant()?
                })
            };
            let given: Vec<_> = arguments
                .iter()
                .enumerate()
                .map(literal)
                .collect::<Option<_>>()?;
            let returned = call_library(self.subject.library, name, &given)?;
            self.work += returned.len();
            results.push((
                at,
                returned
                    .iter()
                    .map(|result| self.primitive_constant(result))
                    .collect(),
            ));
        }
        Some((selector, results))
    }

    fn fold_call(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
        wanted: Option<usize>,
    ) -> Option<Vec<Partial<'a>>> {
        let (selector, results) = self.call_now(name, arguments)?;
        let count = wanted.unwrap_or(results[0].1.len());
        if wanted.is_none() && results.iter().any(|(_, returned)| returned.len() != count) {
            return None;
        }
        let result_at = |index: usize| {
            let cases = results
                .iter()
                .map(|(at, returned)| (*at, returned.get(index).copied().unwrap_or(Constant::Nil)));
            self.one_of(selector, cases)
        };
        Some((0..count).map(result_at).collect())
    }

    /// All the results as one list.
    fn fold_to_list(&mut self, name: &str, arguments: &[Partial<'a>]) -> Attempt<Partial<'a>> {
        self.steps += i64::from(MAX_LIBRARY_STEPS);
        let (selector, results) = self
            .call_now(name, arguments)
            .ok_or_else(|| self.refuse_arguments(name))?;
        let as_list = |(at, items): (_, Vec<_>)| {
            (
                at,
                Constant::List(GameList::Hidden(self.arena.alloc_slice_copy(&items))),
            )
        };
        let lists = Vec::from_iter(results.into_iter().map(as_list));
        Ok(self.one_of(selector, lists))
    }

    fn refuse_arguments(&mut self, name: &str) -> PathEnded {
        let why = self
            .arena
            .alloc_str(&format!("`{name}` is not compiled with these arguments"));
        self.give_up(why)
    }

    fn primitive_constant(&self, literal: &Literal) -> Constant<'a> {
        match literal {
            Literal::Nil => Constant::Nil,
            &Literal::Boolean(flag) => Constant::Boolean(flag),
            &Literal::Number(number) => Constant::number(number),
            Literal::Text(text) => Constant::Text(self.arena.alloc_str(text)),
            _ => Constant::Opaque,
        }
    }

    pub(super) fn call_at_run_time(
        &mut self,
        name: &'a str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        let gives_text = is_among(GIVING_TEXT, name);
        if !gives_text && !is_among(GIVING_A_NUMBER, name) {
            return Err(self.refuse_arguments(name));
        }
        let mut words = vec![Immediate(self.word_of_constant(Constant::Text(name)))];
        for &argument in arguments {
            words.push(self.word(argument)?);
        }
        let word = self.serve(
            Service::Library { gives_text },
            &words,
            "a function of the library fails, or gives a long string",
        )?;
        Ok(if gives_text {
            Partial::Text(word)
        } else {
            Partial::Float(self.unbox(word))
        })
    }

    /// The functions that `models.lua` is built on. It describes them.
    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        match (name, arguments) {
            ("with_bit", &[bits, index]) => {
                let index = self.integer(index)?;
                let bit = self.emit(Op::ShiftLeft, &[Immediate(1), index]);
                let bits = self.integer(bits)?;
                Ok(Partial::Whole(self.emit(Op::Or, &[bits, bit])))
            }
            ("seat_of", &[player]) => self.seat_of(player).map(Partial::Whole),
            ("option_of", &[Partial::Known(choice), value]) => {
                let choice = ChoiceId::at(choice.as_small().unwrap_or_default() as usize);
                self.option_of(choice, value).map(Partial::Whole)
            }
            ("extreme", &[is_max, kept, other]) => self.extreme(
                is_max == Partial::Known(Constant::Boolean(true)),
                kept,
                other,
            ),
            ("number", &[value]) => self.float(value).map(|_| value),
            ("small_integer", &[value]) => {
                let integer = self.integer(value)?;
                self.rounded(Partial::Whole(integer), -1000..=1000)
                    .map(|_| {
                        value
                            .constant()
                            .map_or(Partial::Whole(integer), Partial::Known)
                    })
            }
            ("list", &[list]) => self.expect_list(list),
            ("own_table", &[table]) => self.expect_table(table, |_, _| false),
            ("plain_table", &[table]) => self.expect_table(table, Self::is_plain),
            ("is_variable", &[table]) => Ok(Partial::Known(Constant::Boolean(
                self.is_list_of_numbers_in_vars(table),
            ))),
            ("copy_of", &[table]) => self.clone_table(table),
            ("append", &[list, item]) => self.append(list, item).map(|()| Partial::Whole(FALSE)),
            _ => Err(self.give_up("a model calls for an intrinsic that does not exist")),
        }
    }

    fn is_list_of_numbers_in_vars(&mut self, table: Partial<'a>) -> bool {
        let Some((_, cases)) = self.enumerate(table) else {
            return false;
        };
        let is_value = |(_, content)| matches!(content, Content::Variable { .. });
        !self.may_hold_nil(table)
            && cases.iter().all(|&(_, table)| match table {
                Constant::Variables(group) => {
                    self.is_indexed_like_a_list(table)
                        && self.members_of(group).into_iter().all(is_value)
                }
                _ => false,
            })
    }
}

fn primitive_literal(constant: Constant) -> Option<Literal> {
    match constant {
        Constant::Nil => Some(Literal::Nil),
        Constant::Boolean(flag) => Some(Literal::Boolean(flag)),
        Constant::Number(bits) => Some(Literal::Number(f64::from_bits(bits))),
        Constant::Text(text) => Some(Literal::Text(text.into())),
        _ => None,
    }
}
