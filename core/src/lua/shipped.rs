//! The scripts that are compiled in, so that `--rule jackpot` works wherever Europoly is installed.

macro_rules! shipped {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../scripts/", $folder, "/", $name, ".lua")))),*]
    };
}

/// Each rule's name and source.
pub const SHIPPED_RULES: &[(&str, &str)] = shipped!("rules":
    "auction", "deal", "doubles", "gamble", "goals", "houses", "inflation", "insurance", "jackpot", "jail", "loan",
    "market", "mortgage", "neighbours", "novelty", "offer", "race", "salary", "sealed", "spoils", "teams", "trade",
    "tricks");

/// The rules that are written for the edition `classic`. They need its board, and some take the
/// place of rules above, so they are listed apart.
pub const CLASSIC_RULES: &[(&str, &str)] =
    shipped!("classic": "buildings", "mortgages", "prison", "rents", "rethrow");

/// Every rule that can be named without a file.
pub fn all_shipped_rules() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    SHIPPED_RULES.iter().chain(CLASSIC_RULES).copied()
}

/// The rules whose words have changed since a release, but not their play: each one's name, the
/// checksum of one wording, and the released checksum that an expert knows it by.
pub(super) const REWORDED: &[(&str, u32, u32)] = &[
    ("auction", 0xec09_a267, 0x417b_8b3a),
    ("deal", 0x4b79_477a, 0xdf9e_1a17),
    ("deal", 0x5745_5105, 0xdf9e_1a17),
    ("doubles", 0xf5a8_4470, 0xc89d_afd0),
    ("gamble", 0x7837_650d, 0x760c_6f29),
    ("goals", 0xdd84_3306, 0x319e_c8d0),
    ("houses", 0x4623_f7ef, 0x7192_3adf),
    ("inflation", 0x2546_92ea, 0x3d8a_3a8b),
    ("insurance", 0x7120_99ab, 0x64e4_208e),
    ("jackpot", 0x5a63_a2d1, 0x209f_18de),
    ("jail", 0xdbd9_707f, 0xf941_b3e9),
    ("loan", 0xbcb7_9cf4, 0x7571_a965),
    ("mortgage", 0xe553_f770, 0xc0e4_6072),
    ("neighbours", 0xd96a_bca3, 0xf132_8b64),
    ("race", 0xff1f_613d, 0xbcbe_63d6),
    ("salary", 0x5219_aa6c, 0x06cc_41eb),
    ("sealed", 0xcdc7_9b6a, 0x1e4e_4cb2),
    ("trade", 0x1b3b_eb4d, 0x6760_dbf3),
];

/// The shipped rules' flags that are on at a table with people, unless the setup says otherwise.
/// Each makes the rule's advice harder to exploit. Batches and the gym keep their released results.
pub(super) const ON_AMONG_PEOPLE: [&str; 1] = ["rules.deal.wary"];

/// Each bot's name and source.
pub const SHIPPED_BOTS: &[(&str, &str)] = shipped!("bots": "cautious", "greedy");

/// The API, described for the Lua language server.
pub const ANNOTATIONS: &str = include_str!("../../../scripts/europoly.d.lua");
