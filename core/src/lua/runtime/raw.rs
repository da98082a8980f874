//! The callbacks that nearly every line of a script sets off: counting a step, and reading a field.
//!
//! They use Luau's own interface, because mlua's takes several locks and makes a reference for each
//! argument, which leads the profile of a rule that reads many fields. Whatever can fail is left to
//! an ordinary mlua callback.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};

use mlua::ffi::{self, lua_State, lua_upvalueindex};
use mlua::{Error, Function, LightUserData, Lua, Result, Table, Value};

use super::blame::running_at;
use super::fact::{Fact, Meaning};
use super::host::Host;
use crate::internal::engine::Ruleset;
use crate::internal::lua::values::Names;
use crate::internal::nouns::ones;

/// mlua's interrupt, which is the same function in every VM.
static RAISE: OnceLock<Option<unsafe extern "C-unwind" fn(*mut lua_State, c_int)>> =
    OnceLock::new();

/// Charges each step of the VM to the host's budget, and stops the script when that ends.
pub fn count_steps(lua: &Lua, host: &Arc<Host>) -> Result<()> {
    unsafe extern "C-unwind" fn step(state: *mut lua_State, collecting: c_int) {
        // SAFETY: see below. Luau calls this where an interrupt may raise an error, and nothing
        // here is to be dropped.
        unsafe {
            if collecting < 0
                && ffi::lua_getthreaddata(state)
                    .cast::<Host>()
                    .as_ref()
                    .is_some_and(|host| !host.budget.step())
                && let Some(Some(raise)) = RAISE.get()
            {
                raise(state, collecting);
            }
        }
    }
    let kept = host.clone();
    lua.set_interrupt(move |lua| {
        let why = kept
            .budget
            .abort()
            .map(|abort| abort.message())
            .unwrap_or_default();
        Err(Error::runtime(format!("{}{why}", running_at(lua))))
    });
    // SAFETY: scripts have no coroutines, so this is the one thread that runs them. Its data is for
    // the embedder, and the closure above keeps the host alive for as long as the VM.
    unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_setthreaddata(state, Arc::as_ptr(host).cast_mut().cast());
            let theirs = (*ffi::lua_callbacks(state)).interrupt.replace(step);
            RAISE.get_or_init(|| theirs);
        })
    }
}

/// The fields of one thing that change.
pub struct Fields {
    pub host: Arc<Host>,
    pub ruleset: Arc<Ruleset>,
    pub facts: Names<Fact>,
}

/// The `__index` that reads `fields`, and asks `otherwise` about any other key. `things` are the
/// lists of all players, squares and objects.
pub fn index(
    lua: &Lua,
    fields: Fields,
    things: &[Table; 3],
    otherwise: impl Fn(&Lua, &Value) -> Result<Value> + Send + 'static,
) -> Result<Function> {
    let fields = Arc::new(fields);
    let address = LightUserData(Arc::as_ptr(&fields).cast_mut().cast());
    let otherwise = lua.create_function(move |lua, key: Value| {
        let _kept = &fields;
        otherwise(lua, &key)
    })?;
    let [players, squares, objects] = things;
    // SAFETY: the five values are on the stack, and become the upvalues that `read` expects.
    unsafe {
        lua.exec_raw((address, otherwise, players, squares, objects), |state| {
            ffi::lua_pushcclosure(state, read, 5)
        })
    }
}

unsafe extern "C-unwind" fn read(state: *mut lua_State) -> c_int {
    let [address, otherwise, players, squares, objects] = [1, 2, 3, 4, 5].map(lua_upvalueindex);
    // SAFETY: `otherwise` keeps the fields alive, and the lists are tables. Luau gives a callback
    // room for 20 values, and at most two are pushed. The lock is let go before any call that can
    // raise an error.
    unsafe {
        let Fields {
            host,
            ruleset,
            facts,
        } = &*ffi::lua_tolightuserdata(state, address).cast::<Fields>();
        // Unlike `lua_tostring`, this leaves a number as it is.
        let Some(&fact) = facts.at(ffi::lua_tostringatom(state, 2, std::ptr::null_mut()).addr())
        else {
            ffi::lua_settop(state, 2);
            ffi::lua_pushvalue(state, otherwise);
            ffi::lua_pushvalue(state, 2);
            ffi::lua_call(state, 1, 1);
            return 1;
        };
        let value = host.context().read(ruleset, fact);
        let (meaning, value) =
            value.map_or((Meaning::Nil, 0), |value| (fact.meaning(value), value));
        match meaning {
            Meaning::Nil => ffi::lua_pushnil(state),
            Meaning::Number => ffi::lua_pushnumber(state, value as f64),
            Meaning::Flag => ffi::lua_pushboolean(state, (value != 0).into()),
            Meaning::Player => _ = ffi::lua_rawgeti_(state, players, value as c_int + 1),
            Meaning::Square => _ = ffi::lua_rawgeti_(state, squares, value as c_int + 1),
            Meaning::Objects => {
                ffi::lua_createtable(state, value.count_ones() as c_int, 0);
                for (place, object) in (1..).zip(ones(value as u64)) {
                    ffi::lua_rawgeti_(state, objects, object as c_int + 1);
                    ffi::lua_rawseti_(state, -2, place);
                }
            }
        }
        1
    }
}
