//! The game as numbers, for policies: observations, actions, and one layout of them for many
//! setups.
//!
//! A change to any action or observation needs a new environment id.

mod encoder;
mod entries;
mod layout;
mod numbering;
mod policy;
mod terms;
#[cfg(test)]
mod tests;

pub(crate) use policy::Asking;
pub use {entries::BOUND, layout::Layout, numbering::Spaces, policy::Policy};
