//! Upper bounds on the steps that Luau counts, so that compiled code gives up before Luau's budget ends.
//!
//! Luau counts calls, returns and turns of loops, in a script and in `runtime/library_v*.lua` alike.
//! Every instruction of a script or a model counts as one here. These are for the library's own Lua.

/// A call of the library or the game, with the library's checks of its arguments.
pub const OF_A_BUILT_IN: i64 = 32;
/// `__each`, before a loop.
pub const OF_THE_LOOP_GUARD: i64 = 32;
/// The iterators `next_by_index` and `ordered_pairs`, for each turn.
pub const OF_A_TURN: i64 = 8;
/// `sorted_keys`, for a key that Luau's own comparison puts in order.
pub const OF_A_PLAIN_KEY: i64 = 8;
/// The same for a key that `before` must compare. Version 1 of the library does that for all.
pub const OF_A_RANKED_KEY: i64 = 500;
/// `as_table` and `through_copy`, for each member of a table in `vars`.
pub const OF_A_VARIABLE: i64 = 8;
/// `steady_tostring`, for each value that is printed or formatted.
pub const OF_A_PRINTED_VALUE: i64 = 32;
/// The search of `string.format` through its pattern, for each byte.
pub const OF_A_PATTERN_BYTE: i64 = 4;
