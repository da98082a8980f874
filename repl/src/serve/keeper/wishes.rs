//! What screens may ask of the keeper.

use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::session::{Actor, Command, HostCommand, PlayerCommand, Session};
use europoly_core::tr;

use super::{HOST, Keeper};
use crate::serve::hub::ScreenWish;
use crate::serve::rejection::Rejection;

impl Keeper {
    /// The command for a screen's wish, if it may have it.
    pub(super) fn approve(
        &mut self,
        viewer: Option<Seat>,
        wish: ScreenWish,
        language: Language,
    ) -> Result<(Actor, Command), Rejection> {
        let game = self.session().game();
        match wish {
            ScreenWish::Move { text, at } => {
                let seat = self.status.mover(viewer, language)?;
                self.status.require_current(at, language)?;
                let check =
                    |session: Session| session.view(seat).in_language(language).check_move(&text);
                let checked = self.status.session.thaw_for(viewer).and_then(check);
                checked.map_err(|error| Rejection::of(&error, language))?;
                Ok((
                    Actor::Relayed { seat, viewer: None },
                    PlayerCommand::Type(text).into(),
                ))
            }
            ScreenWish::NewGame { .. } if game.position().ending().is_none() => {
                Err(Rejection::conflict("route_not_over", language))
            }
            ScreenWish::NewGame { at } => {
                self.status.require_current(at, language)?;
                self.announce(|language| tr!(language, "notice_new"));
                Ok((HOST, HostCommand::New.into()))
            }
            ScreenWish::Finish if !self.session().is_only_watched() => {
                Err(Rejection::conflict("route_people_play", language))
            }
            ScreenWish::Finish if self.status.hold.is_some() => {
                Err(Rejection::conflict("route_held", language))
            }
            ScreenWish::Finish => {
                self.is_hurried = true;
                Ok((HOST, HostCommand::PlayOn.into()))
            }
        }
    }
}
