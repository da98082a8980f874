//! Watching a game while it is played out.

use std::ops::ControlFlow;

use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Listener, Move, NoEvents, Position};

/// Watches a playout. Each method does nothing by default, and then costs nothing.
///
/// A pair of observers is an observer, and so is an `Option` of one.
pub(crate) trait Observer<H: HouseRules> {
    /// Where the engine's events go.
    #[inline(always)]
    fn listener(&mut self) -> impl Listener {
        NoEvents
    }

    /// Called at every position, from the first to the last. `Break` stops the playout there.
    #[inline(always)]
    fn on_position(&mut self, _house: &H, _run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        Ok(ControlFlow::Continue(()))
    }

    /// Called when a move has been chosen or drawn, before it is played.
    #[inline(always)]
    fn before_move(&mut self, _house: &H, _run: &Run<H::Storage>, _play: Move) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct NoObserver;

impl<H: HouseRules> Observer<H> for NoObserver {}

/// Passes a playout's events on to a listener.
pub(crate) struct Listening<'a, L>(pub &'a mut L);

impl<H: HouseRules, L: Listener> Observer<H> for Listening<'_, L> {
    #[inline(always)]
    fn listener(&mut self) -> impl Listener {
        &mut *self.0
    }
}

/// Stops a playout at the first position for which the function returns true.
pub(crate) struct StopWhen<F>(pub F);

impl<H: HouseRules, F: FnMut(&Position) -> bool> Observer<H> for StopWhen<F> {
    #[inline(always)]
    fn on_position(&mut self, _: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        let stops = self.0(run.position());
        Ok(if stops {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }
}

impl<H: HouseRules, O: Observer<H>> Observer<H> for Option<O> {
    fn listener(&mut self) -> impl Listener {
        self.as_mut().map(O::listener)
    }

    fn on_position(&mut self, house: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        match self {
            Some(observer) => observer.on_position(house, run),
            None => Ok(ControlFlow::Continue(())),
        }
    }

    fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
        match self {
            Some(observer) => observer.before_move(house, run, play),
            None => Ok(()),
        }
    }
}

impl<H: HouseRules, A: Observer<H>, B: Observer<H>> Observer<H> for (&mut A, &mut B) {
    fn listener(&mut self) -> impl Listener {
        (self.0.listener(), self.1.listener())
    }

    fn on_position(&mut self, house: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        let first = self.0.on_position(house, run)?;
        let second = self.1.on_position(house, run)?;
        Ok(if first.is_break() { first } else { second })
    }

    fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
        self.0.before_move(house, run, play)?;
        self.1.before_move(house, run, play)
    }
}
