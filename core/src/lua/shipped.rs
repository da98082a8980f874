//! The scripts that are compiled in, so that `--rule jackpot` works wherever Europoly is installed.

macro_rules! shipped {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../scripts/", $folder, "/", $name, ".lua")))),*]
    };
}

/// Each rule's name and source.
pub const SHIPPED_RULES: &[(&str, &str)] = shipped!("rules":
    "auction", "deal", "doubles", "gamble", "goals", "houses", "inflation", "insurance", "jackpot", "jail", "loan",
    "mortgage", "neighbours", "race", "salary", "sealed", "spoils", "teams", "trade");

/// The shipped rules' flags that are on at a table with people, unless the setup says otherwise.
/// Each makes the rule's advice harder to exploit. Batches and the gym keep their released results.
pub(super) const ON_AMONG_PEOPLE: [&str; 1] = ["rules.deal.wary"];

/// Each bot's name and source.
pub const SHIPPED_BOTS: &[(&str, &str)] = shipped!("bots": "cautious", "greedy");

/// The API, described for the Lua language server.
pub const ANNOTATIONS: &str = include_str!("../../../scripts/europoly.d.lua");
