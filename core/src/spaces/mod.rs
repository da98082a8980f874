//! The game as numbers, for policies: observations, actions, and one layout of them for many
//! setups.
//!
//! A change to any action or observation needs a new environment id.

mod encoder;
mod entries;
mod house_entries;
mod layout;
mod numbering;
mod terms;
#[cfg(test)]
mod tests;

pub use entries::BOUND;
pub(crate) use layout::LayoutSource;
pub use layout::{Layout, LayoutObject};
pub use numbering::Spaces;
