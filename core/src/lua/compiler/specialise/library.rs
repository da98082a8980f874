//! The functions of the library. Each is lowered here, inlined from `models.lua`, or left to
//! `luau_calls.rs`.

use super::calls::{MAX_DEPTH, Returned, model_global};
use super::effects::NOT_GIVEN;
use super::value::{Constant, Deferral, LOST, Partial};
use super::{Attempt, Specialiser, steps};
use crate::internal::lua::compiler::ir::Op;

const MAX_UNPACKED: i64 = 64;

impl<'a> Specialiser<'a> {
    pub(super) fn call_library(
        &mut self,
        name: &'a str,
        arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Vec<Returned<'a>> {
        let model = match (name, arguments.len()) {
            ("pcall", 1..) => return self.protected_call(1, arguments, wanted),
            ("xpcall", 2..) => return self.protected_call(2, arguments, wanted),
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

    /// The first `own` of the arguments are the function and any handler. An error makes compiled
    /// code give up, so a call that returns has succeeded.
    fn protected_call(
        &mut self,
        own: usize,
        mut arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Vec<Returned<'a>> {
        let passed = arguments.split_off(own);
        let may_nest = self.require(self.at.depth < MAX_DEPTH, "calls nest too deeply");
        if may_nest
            .and_then(|()| self.require_counted(&arguments))
            .is_err()
        {
            return Vec::new();
        }
        self.at.depth += 1;
        let mut returned = self.call(arguments[0], passed, wanted);
        self.at.depth -= 1;
        for Returned { values, .. } in &mut returned {
            values.insert(0, Partial::Known(Constant::Boolean(true)));
        }
        returned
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
        self.steps += steps::OF_A_PRINTED_VALUE * values.len() as i64;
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
        (first..=last)
            .map(|place| self.index(list, Partial::Known(Constant::whole(place))))
            .collect()
    }

    /// A table whose items the library's functions see, with no nil among them unless it is in `vars`.
    pub(super) fn expect_list(&mut self, list: Partial<'a>) -> Attempt<Partial<'a>> {
        self.count_steps_of_copying(list);
        self.work += self.size_of_constants(list);
        let list = self.expect_table(list, |this, list| {
            this.is_indexed_like_a_list(list) && !this.has_gaps(list)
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
                Partial::Lost => return Err(this.give_up(LOST)),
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
}
