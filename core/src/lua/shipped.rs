//! The scripts that are compiled in, so that `--rule jackpot` works wherever Europoly is installed.

macro_rules! shipped {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../scripts/", $folder, "/", $name, ".lua")))),*]
    };
}

/// Each rule's name and source.
pub const SHIPPED_RULES: &[(&str, &str)] = shipped!("rules":
    "auction", "deal", "doubles", "gamble", "goals", "houses", "inflation", "insurance", "jackpot", "jail", "loan",
    "market", "mortgage", "neighbours", "offer", "race", "salary", "sealed", "spoils", "teams", "trade", "tricks");

/// The rules that are written for the edition `classic`. They need its board, and some take the
/// place of rules above, so they are listed apart.
pub const CLASSIC_RULES: &[(&str, &str)] =
    shipped!("classic": "buildings", "mortgages", "prison", "rents", "rethrow");

/// Every rule that can be named without a file.
pub fn all_shipped_rules() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    SHIPPED_RULES.iter().chain(CLASSIC_RULES).copied()
}

/// The shipped rules' flags that are on at a table with people, unless the setup says otherwise.
/// Each makes the rule's advice harder to exploit. Batches and the gym keep their released results.
pub(super) const ON_AMONG_PEOPLE: [&str; 1] = ["rules.deal.wary"];

/// Each bot's name and source.
pub const SHIPPED_BOTS: &[(&str, &str)] = shipped!("bots": "cautious", "greedy");

/// The API, described for the Lua language server.
pub const ANNOTATIONS: &str = include_str!("../../../scripts/europoly.d.lua");
