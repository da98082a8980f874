//! Where the engine's events go.

use super::{Cause, Event, Hook, LogLine, Text};
use crate::Result;
use crate::internal::nouns::{Euro, Party, RuleId, Seat};

/// The listener is a type parameter, so a game that nobody listens to pays nothing for its events.
///
/// A pair of listeners is a listener, and so is an `Option` of one.
pub(crate) trait Listener {
    fn on_event(&mut self, event: Event);

    /// Money moves, the other way if `amount` is negative. Unless it is 0, that is an [`Event::Paid`].
    ///
    /// The sign follows the dice, so a branch on it is often mispredicted. A listener that only adds
    /// sums up can do without one.
    #[inline(always)]
    fn on_transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        if amount > Euro::ZERO {
            self.on_event(Event::Paid {
                from,
                to,
                amount,
                cause,
            });
        } else if amount < Euro::ZERO {
            self.on_event(Event::Paid {
                from: to,
                to: from,
                amount: -amount,
                cause,
            });
        }
    }

    /// Whether it wants [`Listener::on_speech`], which costs putting each text into words.
    fn hears_speech(&self) -> bool {
        false
    }

    /// A house rule says something. A listener that keeps the text makes [`Event::Said`] of it.
    fn on_speech(&mut self, _rule: Option<RuleId>, _to: Option<Seat>, _text: &Text) {}

    /// A house rule's hook is about to run.
    fn on_hook(&mut self, _rule: RuleId, _hook: Hook) {}

    /// Whether it wants [`Listener::on_log_line`], which costs a call of the house rule.
    fn reads_log_lines(&self) -> bool {
        false
    }

    /// How a house rule words the event that comes next, or why it failed to.
    fn on_log_line(&mut self, _line: &Result<LogLine>) {}
}

pub(crate) struct NoEvents;

impl Listener for NoEvents {
    #[inline(always)]
    fn on_event(&mut self, _: Event) {}
}

impl<L: Listener> Listener for &mut L {
    #[inline(always)]
    fn on_event(&mut self, event: Event) {
        L::on_event(self, event);
    }

    #[inline(always)]
    fn on_transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        L::on_transfer(self, from, to, amount, cause);
    }

    fn hears_speech(&self) -> bool {
        L::hears_speech(self)
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        L::on_speech(self, rule, to, text);
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        L::on_hook(self, rule, hook);
    }

    fn reads_log_lines(&self) -> bool {
        L::reads_log_lines(self)
    }

    fn on_log_line(&mut self, line: &Result<LogLine>) {
        L::on_log_line(self, line);
    }
}

impl<L: Listener> Listener for Option<L> {
    #[inline(always)]
    fn on_event(&mut self, event: Event) {
        if let Some(listener) = self {
            listener.on_event(event);
        }
    }

    #[inline(always)]
    fn on_transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        if let Some(listener) = self {
            listener.on_transfer(from, to, amount, cause);
        }
    }

    fn hears_speech(&self) -> bool {
        self.as_ref().is_some_and(L::hears_speech)
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        if let Some(listener) = self {
            listener.on_speech(rule, to, text);
        }
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        if let Some(listener) = self {
            listener.on_hook(rule, hook);
        }
    }

    fn reads_log_lines(&self) -> bool {
        self.as_ref().is_some_and(L::reads_log_lines)
    }

    fn on_log_line(&mut self, line: &Result<LogLine>) {
        if let Some(listener) = self {
            listener.on_log_line(line);
        }
    }
}

impl<A: Listener, B: Listener> Listener for (A, B) {
    #[inline(always)]
    fn on_event(&mut self, event: Event) {
        self.0.on_event(event);
        self.1.on_event(event);
    }

    #[inline(always)]
    fn on_transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        self.0.on_transfer(from, to, amount, cause);
        self.1.on_transfer(from, to, amount, cause);
    }

    fn hears_speech(&self) -> bool {
        self.0.hears_speech() || self.1.hears_speech()
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        self.0.on_speech(rule, to, text);
        self.1.on_speech(rule, to, text);
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        self.0.on_hook(rule, hook);
        self.1.on_hook(rule, hook);
    }

    fn reads_log_lines(&self) -> bool {
        self.0.reads_log_lines() || self.1.reads_log_lines()
    }

    fn on_log_line(&mut self, line: &Result<LogLine>) {
        self.0.on_log_line(line);
        self.1.on_log_line(line);
    }
}
