//! The back end: running a graph, on the register machine or as machine code.

mod frame;
mod inputs;
mod library;
mod literals;
mod machine;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_native.rs")]
mod native;
mod program;
mod services;
mod shared_code;
mod speech;

pub use frame::{Request, VariableAccess};
pub use library::{MAX_LIBRARY_STEPS, call_library};
pub use literals::{Literal, Literals, whole_number_text};
pub use native::assembly;
pub use program::{Completed, Program};
