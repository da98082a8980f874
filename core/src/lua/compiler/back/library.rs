//! Luau's own library, for the functions of numbers and strings that are not compiled.

use std::cell::OnceCell;
use std::sync::Arc;

use mlua::{Function, IntoLua, LightUserData, Lua, MultiValue, Table, Value};

use super::literals::Literal;
use crate::internal::lua::compiler::memory::MAX_TEXT_BYTES;
use crate::internal::lua::runtime::sandbox::Sandbox;
use crate::internal::lua::script::LIBRARY;
use crate::internal::nouns::{Id, Seat, Square};

/// A call that takes more steps fails.
pub const MAX_LIBRARY_STEPS: u32 = 250;
/// So does one with a greater count, which could make a huge string without taking a step.
const MAX_REPEATS: f64 = 1_000.0;

thread_local! {
    /// By the version of the library: a VM with no script in it.
    static BARE_VMS: [OnceCell<Option<Arc<Sandbox>>>; LIBRARY] = const { [const { OnceCell::new() }; LIBRARY] };
}

pub fn with_bare_vm<T>(
    library: usize,
    work: impl FnOnce(&Sandbox) -> mlua::Result<T>,
) -> Option<T> {
    BARE_VMS.with(|vms| {
        let sandbox = vms[library - 1]
            .get_or_init(|| Sandbox::with_library(library).ok())
            .as_ref()?;
        sandbox.host.budget.renew_briefly(MAX_LIBRARY_STEPS);
        sandbox.enter(|| work(sandbox)).ok()
    })
}

/// Calls a function by a name such as `string.rep`. Returns `None` if it fails, or if it takes or
/// gives anything but nil, booleans, numbers and short strings.
///
/// The results of `string.split` are the parts, and those of `string.gmatch` are the matches.
pub fn call_library(library: usize, name: &str, arguments: &[Literal]) -> Option<Vec<Literal>> {
    let is_simple = |argument: &Literal| match argument {
        Literal::Nil | Literal::Boolean(_) => true,
        // The sign of a NaN can be formatted, and compiled code does not keep it.
        Literal::Number(number) => !number.is_nan() || name == "tostring",
        Literal::Text(text) => text.len() <= MAX_TEXT_BYTES && !name.contains("pack"),
        Literal::Table(_) | Literal::ChangeOfCase(_) => name == "string.gsub",
        _ => false,
    };
    let is_modest =
        |count: Option<&Literal>| matches!(count, Some(Literal::Number(..=MAX_REPEATS)));
    if !arguments.iter().all(is_simple) || (name == "string.rep" && !is_modest(arguments.get(1))) {
        return None;
    }
    let results: MultiValue = with_bare_vm(library, |sandbox| {
        let function = library_function(sandbox, name)?;
        let arguments = arguments.iter().map(|argument| match argument {
            Literal::ChangeOfCase(name) => library_function(sandbox, name).map(Value::Function),
            _ => argument.into_lua(&sandbox.lua),
        });
        let results: MultiValue =
            function.call(arguments.collect::<mlua::Result<MultiValue>>()?)?;
        match (name, results.front()) {
            ("string.split", Some(Value::Table(parts))) => parts.sequence_values().collect(),
            ("string.gmatch", Some(Value::Function(next))) => all_matches(next),
            _ => Ok(results),
        }
    })?;
    let simple = |value: &Value| match value {
        Value::Nil => Some(Literal::Nil),
        &Value::Boolean(flag) => Some(Literal::Boolean(flag)),
        &Value::Integer(number) => Some(Literal::Number(number as f64)),
        &Value::Number(number) => Some(Literal::Number(number)),
        Value::String(text) => Some(Literal::Text(
            (*text
                .to_str()
                .ok()
                .filter(|text| text.len() <= MAX_TEXT_BYTES)?)
            .into(),
        )),
        _ => None,
    };
    results.iter().map(simple).collect()
}

fn library_function(sandbox: &Sandbox, name: &str) -> mlua::Result<Function> {
    match name.split_once('.') {
        Some((table, name)) => sandbox.library.raw_get::<Table>(table)?.raw_get(name),
        None => sandbox.library.raw_get(name),
    }
}

fn all_matches(next: &Function) -> mlua::Result<MultiValue> {
    let mut matches = MultiValue::new();
    loop {
        let mut captures: MultiValue = next.call(())?;
        if captures.len() > 1 || matches.len() > MAX_LIBRARY_STEPS as usize {
            return Err(mlua::Error::runtime("there are too many captures"));
        }
        match captures.pop_front() {
            None | Some(Value::Nil) => return Ok(matches),
            Some(capture) => matches.push_back(capture),
        }
    }
}

/// In Lua, a literal that is none of Lua's own is a light userdata with one of these numbers.
const OTHER: usize = 0;
const FIRST_PLAYER: usize = 1;
const FIRST_SQUARE: usize = FIRST_PLAYER + Seat::LIMIT;

/// The player or the square that a value from [`Literal::into_lua`] stands for.
pub fn stood_for(value: &Value) -> Option<Literal> {
    match value.as_light_userdata()?.0.addr() {
        OTHER => None,
        player @ ..FIRST_SQUARE => Some(Literal::Player(Seat::at(player - FIRST_PLAYER))),
        square => Some(Literal::Square(Square::at(square - FIRST_SQUARE))),
    }
}

impl IntoLua for &Literal {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        let stand_in =
            |number| Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(number)));
        Ok(match self {
            Literal::Nil => Value::Nil,
            &Literal::Boolean(flag) => Value::Boolean(flag),
            // This is how mlua reads a number from Luau.
            &Literal::Number(number)
                if (number as i64 as f64).to_bits() == number.to_bits()
                    && number < i64::MAX as f64 =>
            {
                Value::Integer(number as i64)
            }
            &Literal::Number(number) => Value::Number(number),
            Literal::Text(text) => Value::String(lua.create_string(&**text)?),
            Literal::Table(entries) => Value::Table(
                lua.create_table_from(entries.iter().map(|[key, value]| (key, value)))?,
            ),
            Literal::Player(seat) => stand_in(FIRST_PLAYER + seat.index()),
            Literal::Square(square) => stand_in(FIRST_SQUARE + square.index()),
            Literal::MetatableKey | Literal::ChangeOfCase(_) | Literal::Other => stand_in(OTHER),
        })
    }
}
