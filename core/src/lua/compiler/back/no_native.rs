//! What stands in for `native.rs` on a processor for which no machine code is made.

use super::frame::CallFrame;
use crate::internal::lua::compiler::ir::Graph;

/// It has no value, so there is never machine code to run.
#[derive(Clone)]
pub enum NoCode {}

pub use NoCode as NativeCode;

impl NoCode {
    pub fn new(_: &Graph, _data_words: usize) -> Option<Self> {
        None
    }

    pub fn run(&self, _: &mut CallFrame) -> Result<i64, u32> {
        match *self {}
    }
}

pub fn assembly(_: &Graph, _data_words: usize) -> Option<String> {
    None
}
