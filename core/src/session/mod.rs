//! A table of people and bots around one game: what the prompt, Python and any other door share.
//!
//! [`Session::apply`] carries out a command for one seat or for the host. [`Session::view`] shows
//! the table as one seat may see it. Both return data, and nothing here prints.

mod chronicle;
mod command;
mod controls;
mod describe;
mod describe_chance;
mod early_answers;
mod execute;
mod form;
mod frozen;
mod help;
mod hint;
mod question;
mod reply;
#[cfg(test)]
mod screen_tests;
mod table;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin_tests;
pub mod typed_moves;
mod view;
mod waiting;

pub use chronicle::{Beat, Chronicle, PiecePlacement, ThrownDice};
pub use command::{Actor, Command, HostCommand, PlayerCommand};
pub use controls::Controls;
pub use describe::Account;
pub use form::{ActionForm, WantedArguments};
pub use frozen::FrozenSession;
pub use reply::{Reply, Subscriber};
pub use table::Session;
pub use view::SeatView;
pub use waiting::Waiting;
