//! What the engine asks of house rules. It knows nothing of how they are written.

use std::sync::Arc;

use super::agenda::Snug;
use super::{Call, Effect, Hook, Memory, Position, Question, Ruleset};
use crate::nouns::{OptionId, RuleId, Set};
use crate::{Error, Fault, Result};

/// The largest sum that a rule may name.
pub(crate) const MAX_SUM: i64 = 1_000_000_000_000;
/// The largest variable or account. Lua's numbers are exact up to here.
pub(crate) const MAX_NUMBER: i64 = 1_000_000_000_000_000;

/// All that a hook or a bot may read.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub position: &'a Position,
    pub vars: &'a [i64],
}

/// What a reacting hook asks for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    pub effects: Vec<Effect>,
    pub said: Vec<String>,
}

/// A set of house rules. The defaults do nothing.
pub(crate) trait HouseRules: Send {
    type Memory: Memory;

    /// False lets the compiler remove every trace of house rules from the turn.
    const ANY: bool;

    fn ruleset(&self) -> &Ruleset;

    /// The rules that define `hook`.
    #[inline(always)]
    fn defining(&self, hook: Hook) -> Set<RuleId> {
        if Self::ANY { self.ruleset().defining(hook) } else { Set::EMPTY }
    }

    fn allows(&self, _rule: RuleId, _call: Call, _view: View) -> Result<bool> {
        Ok(true)
    }

    fn adjust(&self, _rule: RuleId, _call: Call, value: i64, _view: View) -> Result<i64> {
        Ok(value)
    }

    /// Runs a reacting hook, which may write `vars`; false vetoes what was about to happen.
    fn react(&self, _rule: RuleId, _call: Call, _position: &Position, _vars: &mut [i64]) -> Result<bool> {
        Ok(true)
    }

    /// Hands over what hooks have asked for since the last time, if anything.
    fn empty_outbox(&self, _take: impl FnOnce(&mut Outbox) -> Result<()>) -> Result<()> {
        Ok(())
    }

    /// What the rule's author would answer.
    fn advice(&self, _question: Question, _view: View) -> Result<Option<OptionId>> {
        Ok(None)
    }

    /// An error that points at the hook which went past one of the engine's limits.
    fn blame(&self, _rule: RuleId, _call: Call, message: &str) -> Error {
        Error::new(Fault::Script, message)
    }
}

/// The game as the sheet has it.
pub(crate) struct Plain(pub Arc<Ruleset>);

impl HouseRules for Plain {
    type Memory = Snug;
    const ANY: bool = false;

    #[inline(always)]
    fn ruleset(&self) -> &Ruleset {
        &self.0
    }
}
