//! Calls, which are all inlined.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::LazyLock;

use super::control::Activation;
use super::value::{Closure, Constant, Deferral, LOST, Partial, Upvalue};
use super::{Attempt, CodePath, Specialiser, steps};
use crate::internal::lua::compiler::front::{Datum, DecodedChunk, decode_chunk};
use crate::internal::lua::load::compile::bytecode;
use crate::internal::nouns::{Id, RuleId};

pub const MAX_DEPTH: usize = 24;

static MODELS: LazyLock<DecodedChunk> = LazyLock::new(|| DecodedChunk {
    source: "models.lua".into(),
    functions: decode_chunk(&bytecode(include_str!("models.lua")).unwrap_or_default()),
});

/// A path that has come back from a call.
pub struct Returned<'a> {
    pub path: CodePath<'a>,
    pub values: Vec<Partial<'a>>,
}

/// A global as the models see it: one of them, a function of the library, or an intrinsic.
pub fn model_global(name: &str) -> Constant<'_> {
    match MODELS
        .functions
        .iter()
        .position(|function| function.name == name)
    {
        Some(index) => Constant::Model(index),
        None if ["assert", "ipairs", "pairs", "type"].contains(&name) => Constant::Library(name),
        None => Constant::Intrinsic(name),
    }
}

impl<'a> Specialiser<'a> {
    pub(super) fn global(
        &mut self,
        closure: &Closure<'a>,
        path: &'a [Datum],
    ) -> Attempt<Partial<'a>> {
        let Some(globals) = closure.globals else {
            let name = Constant::of(self.at.rule, &path[0])
                .as_text()
                .unwrap_or_default();
            return Ok(Partial::Known(model_global(name)));
        };
        let mut value = Partial::Known(globals);
        for name in path {
            value = self.index(value, Partial::Known(Constant::of(self.at.rule, name)))?;
        }
        Ok(value)
    }

    /// Calls `function` on the current path. `wanted` is how many results count, if not all do.
    pub(super) fn call(
        &mut self,
        function: Partial<'a>,
        arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Vec<Returned<'a>> {
        if let Partial::Closure(closure) = function {
            return self.inline(closure, arguments);
        }
        let why = match function {
            Partial::Lost => LOST,
            _ => "what is called is not a function",
        };
        let Ok(selection) = self.convert_cases(function, why, Some) else {
            return Vec::new();
        };
        let groups = self.groups(selection, |a, b| a == b);
        let mut returned = Vec::new();
        for (path, group) in self.fork(groups) {
            self.path = path;
            returned.extend(self.call_constant(group[0].1, arguments.clone(), wanted));
        }
        returned
    }

    fn call_constant(
        &mut self,
        function: Constant<'a>,
        arguments: Vec<Partial<'a>>,
        wanted: Option<usize>,
    ) -> Vec<Returned<'a>> {
        let values = match function {
            Constant::Function(rule, index) => {
                let closure = self.frozen_closure(rule, index);
                return self.inline(closure, arguments);
            }
            Constant::Model(index) => {
                let function = &MODELS.functions[index];
                let closure = Closure {
                    chunk: &MODELS,
                    function,
                    globals: None,
                    upvalues: &[],
                    highest_slot: None,
                };
                return self.inline(self.arena.alloc(closure), arguments);
            }
            Constant::Library(name) => {
                self.steps += steps::OF_A_BUILT_IN;
                return self.call_library(name, arguments, wanted);
            }
            Constant::Intrinsic(name) => self
                .call_intrinsic(name, &arguments)
                .map(|value| vec![value]),
            Constant::GameMethod(_) | Constant::PlayerMethod(_) | Constant::ObjectMethod(_) => {
                self.steps += steps::OF_A_BUILT_IN;
                self.call_method(function, arguments)
            }
            _ => Err(self.give_up("what is called is not a function")),
        };
        self.returning(values)
    }

    /// The current path as the only one that returns, unless it has ended.
    pub(super) fn returning(&mut self, values: Attempt<Vec<Partial<'a>>>) -> Vec<Returned<'a>> {
        let returned = values.ok().map(|values| Returned {
            path: take(&mut self.path),
            values,
        });
        returned.into_iter().collect()
    }

    /// Calls `function`, and merges the paths that return. It gives exactly `count` results.
    pub(super) fn call_for(
        &mut self,
        count: usize,
        function: Partial<'a>,
        arguments: Vec<Partial<'a>>,
    ) -> Attempt<Vec<Partial<'a>>> {
        let mut paths = Vec::new();
        for Returned { path, values } in self.call(function, arguments, Some(count)) {
            self.path = path;
            if let Ok(values) = self.exactly(count, values) {
                self.path.stack.extend(values);
                paths.push(take(&mut self.path));
            }
        }
        self.merge(paths)?;
        let below = self.path.stack.len() - count;
        Ok(self.path.stack.split_off(below))
    }

    /// The first result of a function of `models.lua`.
    pub(super) fn call_model(
        &mut self,
        name: &'static str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        Ok(self.call_for(1, Partial::Known(model_global(name)), arguments.to_vec())?[0])
    }

    /// Lua's adjustment of a list of values: it is cut, or filled up with nil.
    pub(super) fn exactly(
        &mut self,
        count: usize,
        mut values: Vec<Partial<'a>>,
    ) -> Attempt<Vec<Partial<'a>>> {
        if values.len() <= count
            && let Some(&Partial::Deferred(deferral, list)) = values.last()
        {
            self.require(
                deferral == Deferral::Unpack,
                "an iterator is kept, and not given straight to a loop",
            )?;
            values.pop();
            for place in 1..=count - values.len() {
                values.push(self.index(*list, Partial::Known(Constant::whole(place as i64)))?);
            }
        }
        values.resize(count, Partial::NIL);
        Ok(values)
    }

    /// Gives up if the number of `values` is not known.
    pub(super) fn require_counted(&mut self, values: &[Partial<'a>]) -> Attempt<()> {
        let is_counted = !matches!(values.last(), Some(Partial::Deferred(..)));
        self.require(
            is_counted,
            "a list of unknown length is unpacked into this call",
        )
    }

    fn frozen_closure(&mut self, rule: RuleId, index: u32) -> &'a Closure<'a> {
        let image = &self.subject.images[rule.index()];
        let frozen = &image.closures[index as usize];
        let chunk = &image.chunks[frozen.chunk];
        let upvalues = frozen
            .upvalues
            .iter()
            .map(|datum| Upvalue::Value(Partial::Known(Constant::of(rule, datum))));
        self.arena.alloc(Closure {
            chunk,
            function: &chunk.functions[frozen.function],
            globals: Some(Constant::of(rule, &frozen.globals)),
            upvalues: self.arena.alloc_slice_fill_iter(upvalues),
            highest_slot: None,
        })
    }

    fn inline(
        &mut self,
        closure: &'a Closure<'a>,
        arguments: Vec<Partial<'a>>,
    ) -> Vec<Returned<'a>> {
        let Ok(mut frame) = self.activate(closure, arguments) else {
            return Vec::new();
        };
        let caller = self.at;
        self.at.depth += 1;
        self.go_to(&mut frame, 0);
        self.run_until(&mut frame, usize::MAX);
        self.at = caller;
        frame.returned
    }

    /// Puts the registers of a call on the stack.
    fn activate(
        &mut self,
        closure: &'a Closure<'a>,
        arguments: Vec<Partial<'a>>,
    ) -> Attempt<Activation<'a>> {
        if self.at.depth >= MAX_DEPTH {
            self.recursion = Some((self.at.source, self.at.line));
            return Err(self.give_up("calls nest too deeply"));
        }
        let function = closure.function;
        let mut varargs = Vec::new();
        if function.is_variadic {
            self.require_counted(&arguments)?;
            varargs.extend(arguments.iter().skip(function.parameters));
        }
        let parameters = self.exactly(function.parameters, arguments)?;
        let base = self.path.stack.len();
        self.path.stack.extend(parameters);
        self.path
            .stack
            .resize(base + function.registers, Partial::NIL);
        Ok(Activation {
            closure,
            function,
            base,
            site: self.site(std::ptr::from_ref(function)),
            varargs,
            waiting: BTreeMap::new(),
            loops: Vec::new(),
            returned: Vec::new(),
        })
    }
}
