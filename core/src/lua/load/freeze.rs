//! Making sure that a loaded script can remember nothing.
//!
//! Whatever can be reached once the top level has run was made by the top level, and so outlasts
//! every call. Its tables are frozen. Its variables cannot be, so a function among them that
//! assigns to one is refused. That is read from its bytecode.

use std::collections::HashSet;
use std::ffi::{CStr, c_int};
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};

use crate::internal::lua::Script;
use crate::internal::lua::values::broken;
use crate::{Fault, Place, Result};

/// `source_of` finds a function's script by its chunk's name.
pub fn freeze(
    lua: &Lua,
    script: &Script,
    source_of: impl Fn(&str) -> Option<Arc<Script>>,
    library: &Table,
    (returned, globals): (&Value, &Table),
) -> Result<()> {
    // The host's own values are left alone.
    let mut seen = HashSet::new();
    if let Some(metatable) = globals.metatable() {
        seen.insert(metatable.to_pointer());
    }
    for (_, value) in entries(library).map_err(broken)? {
        seen.insert(value.to_pointer());
        if let Value::Table(table) = &value {
            for (_, member) in entries(table).map_err(broken)? {
                seen.insert(member.to_pointer());
            }
        }
    }

    // A depth-first search. Each value goes with the key under which it was found, to name the
    // hook.
    let mut waiting: Vec<_> = [Value::Table(globals.clone()), returned.clone()]
        .map(|root| (root, String::new()))
        .into();
    while let Some((value, hook)) = waiting.pop() {
        match &value {
            Value::Table(_) | Value::Function(_) if !seen.insert(value.to_pointer()) => {}
            Value::Table(table) => {
                table.set_readonly(true);
                if let Some(metatable) = table.metatable() {
                    waiting.push((Value::Table(metatable), hook.clone()));
                }
                for (key, item) in entries(table).map_err(broken)? {
                    let item_hook = match &key {
                        Value::String(name) if item.is_function() => name.to_string_lossy(),
                        _ => hook.clone(),
                    };
                    waiting.push((key, hook.clone()));
                    waiting.push((item, item_hook));
                }
            }
            Value::Function(function) => {
                let info = function.info();
                let hook_name = Some(hook.clone());
                let at = |script: &Script, line| Place {
                    hook: hook_name.clone(),
                    ..script.text.place(Some(line))
                };
                for (index, (name, upvalue)) in (0..).zip(upvalues(lua, function).map_err(broken)?)
                {
                    let Some(own) = info.source.as_deref().and_then(&source_of) else {
                        let message = "an iterator made at the top level would remember its place";
                        return Err(
                            at(script, script.line_of(&[&hook])).error(Fault::Script, message)
                        );
                    };
                    let prototype = index_in_chunk(lua, function).map_err(broken)?;
                    if let Some(line) = own.assignments.line(prototype, index) {
                        let message = format!(
                            "`{name}` is made when the script loads, so assigning to it would carry over \
                             to other calls and other games; keep state in `vars`"
                        );
                        return Err(at(&own, line).error(Fault::Script, message));
                    }
                    waiting.push((upvalue, hook.clone()));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The entries of `table` that may lead to a table or a function.
fn entries(table: &Table) -> mlua::Result<Vec<(Value, Value)>> {
    let mut found = Vec::new();
    let leads_on = |value: &Value| value.is_table() || value.is_function();
    table.for_each(|key: Value, item: Value| {
        if leads_on(&key) || leads_on(&item) {
            found.push((key, item));
        }
        Ok(())
    })?;
    Ok(found)
}

/// The index in its chunk's bytecode of the function that a Luau closure was made from.
///
/// mlua's `FunctionInfo` leaves it out, and a line number cannot tell two functions apart.
#[allow(unsafe_code)]
pub fn index_in_chunk(lua: &Lua, function: &Function) -> mlua::Result<usize> {
    let mut index = -1;
    // SAFETY: the stack holds just `function`, which level -1 names. `lua_Debug` is plain data, so
    // zeros are a valid value of it.
    unsafe {
        lua.exec_raw::<()>(function, |state| {
            let mut info: mlua::ffi::lua_Debug = std::mem::zeroed();
            if mlua::ffi::lua_getinfo(state, -1, c"p".as_ptr(), &mut info) != 0 {
                index = info.bytecodeid;
            }
        })
    }?;
    usize::try_from(index).map_err(|_| mlua::Error::runtime("a function has no bytecode"))
}

/// The names and values of a function's upvalues.
///
/// Neither mlua nor Luau's `debug` library can read them. The safe way to keep state out of them is
/// to load the script again for every call, which takes some 40 times as long as the call itself.
#[allow(unsafe_code)]
pub fn upvalues(lua: &Lua, function: &Function) -> mlua::Result<Vec<(String, Value)>> {
    let mut found = Vec::new();
    for index in 1..=c_int::from(u8::MAX) {
        let mut name = None;
        // SAFETY: the stack holds just `function`, with room to spare. `lua_getupvalue` pushes one
        // value and returns a C string that the function keeps alive, or pushes none and returns
        // null.
        let (_, value): (Value, Value) = unsafe {
            lua.exec_raw(function, |state| {
                let text = mlua::ffi::lua_getupvalue(state, 1, index);
                name =
                    (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned());
            })
        }?;
        let Some(name) = name else { break };
        found.push((name, value));
    }
    Ok(found)
}
