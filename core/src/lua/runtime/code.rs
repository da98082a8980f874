//! One function of a script, with what it takes to blame it.

use std::sync::Arc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Table};

use super::sandbox::Sandbox;
use crate::internal::lua::Script;
use crate::{Error, Place, Result};

pub struct Code {
    pub sandbox: Arc<Sandbox>,
    pub function: Function,
    /// How many arguments it can see.
    pub takes: usize,
    at: Place,
}

impl Code {
    /// The function at `key` of one of the script's tables, whose name for errors begins with
    /// `prefix`.
    pub fn find(
        sandbox: &Arc<Sandbox>,
        script: &Script,
        table: &Table,
        prefix: &str,
        key: &str,
    ) -> Option<Self> {
        let function: Function = table.raw_get(key).ok()?;
        let info = function.info();
        let at = Place {
            hook: Some(format!("{prefix}{key}")),
            ..script.text.place(info.line_defined)
        };
        let takes = if info.is_vararg {
            usize::MAX
        } else {
            info.num_params.into()
        };
        Some(Self {
            sandbox: sandbox.clone(),
            function,
            takes,
            at,
        })
    }

    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        let returned = self.sandbox.enter(|| self.function.call(arguments));
        returned.map_err(|error| self.blame(error))
    }

    #[cold]
    pub fn blame(&self, error: mlua::Error) -> Error {
        self.sandbox.explain(&error, self.at.clone())
    }
}
