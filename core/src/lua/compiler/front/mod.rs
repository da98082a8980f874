//! The front end: a loaded script as plain data, with its bytecode decoded.

mod decode;
mod flow;
mod image;
mod instruction;

pub use decode::decode_chunk;
pub use image::{DecodedChunk, FrozenTable, Image, SPECIAL_METAMETHODS};
pub use instruction::{
    Capture, Condition, Datum, DecodedFunction, Instruction, Operator, Rvalue, ValueRun,
};
