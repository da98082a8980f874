//! The names that players go by, in place of their colours.

use serde::{Deserialize, Serialize};

use super::Edition;
use crate::internal::nouns::{Id, Seat};
use crate::internal::text::{printable, tidy};
use crate::internal::words::{CANCEL, Verb, Word};
use crate::{Error, Fault, Result, phrase};

const MAX_CHARACTERS: usize = 20;

/// By seat. The seats after the last name go by their colours.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlayerNames(Vec<String>);

impl PlayerNames {
    pub fn check_count(names: &[String], players: usize) -> Result<()> {
        if names.len() > players {
            return Err(Error::of(
                Fault::Usage,
                phrase!("there are {} names for {} players", names.len(), players),
            ));
        }
        Ok(())
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Edition {
    /// Names the first of `players` seats. A name can be typed in a move, so it must mean one seat.
    pub(crate) fn name_players(&mut self, given: &[String], players: usize) -> Result<()> {
        let refuse = |why| Err(Error::of(Fault::Usage, why));
        PlayerNames::check_count(given, players)?;
        let mut names: Vec<String> = Vec::new();
        for (seat, name) in given.iter().enumerate() {
            let name = printable(name).trim().to_owned();
            if !(1..=MAX_CHARACTERS).contains(&name.chars().count()) || name.contains(',') {
                return refuse(phrase!(
                    "a player's name has 1 to {} characters, and no comma",
                    MAX_CHARACTERS
                ));
            }
            if [CANCEL, Verb::Pass.word()].contains(&tidy(&name).as_str()) {
                return refuse(phrase!("`{}` is a move, so it cannot be a name", name));
            }
            let colours = self.colours.iter().take(players).enumerate();
            let others_colours = colours
                .filter(|&(other, _)| other != seat)
                .map(|(_, colour)| &colour.id);
            if names
                .iter()
                .chain(others_colours)
                .any(|taken| tidy(taken) == tidy(&name))
            {
                return refuse(phrase!(
                    "`{}` is already another player's name or colour",
                    name
                ));
            }
            names.push(name);
        }
        self.player_names = PlayerNames(names);
        Ok(())
    }

    /// The name that the player in `seat` was given, if any.
    #[doc(hidden)]
    pub fn player_name(&self, seat: Seat) -> Option<&str> {
        self.player_names.0.get(seat.index()).map(String::as_str)
    }
}
