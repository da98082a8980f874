//! The scripts that are compiled in, so that `--rule jackpot` works wherever Europoly is installed.

macro_rules! shipped {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../scripts/", $folder, "/", $name, ".lua")))),*]
    };
}

/// Each rule's name and source.
pub const SHIPPED_RULES: &[(&str, &str)] = shipped!("rules":
    "auction", "doubles", "gamble", "inflation", "insurance", "jackpot", "loan", "mortgage", "neighbours", "race",
    "salary", "spoils", "trade");

/// Each bot's name and source.
pub const SHIPPED_BOTS: &[(&str, &str)] = shipped!("bots": "cautious", "greedy");

/// The API, described for the Lua language server.
pub const ANNOTATIONS: &str = include_str!("../../../scripts/europoly.d.lua");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::declare::{CHOICE_KEYS, DIE_KEYS, rule_keys};
    use super::super::handles::SHAPES;
    use super::*;

    /// The fields and methods that the annotations give a class.
    fn annotated(class: &str) -> BTreeSet<&'static str> {
        let after = ANNOTATIONS.split_once(&format!("---@class europoly.{class}\n")).expect(class).1;
        let members = after.split("---@class").next().unwrap().lines();
        let named = members
            .filter_map(|line| line.strip_prefix("---@field ").or(line.strip_prefix(&format!("function {class}:"))));
        named.map(|rest| rest.split([' ', '?', '(']).next().unwrap()).collect()
    }

    #[test]
    fn the_annotations_describe_exactly_the_api() {
        for shape in SHAPES {
            let class = shape.0[..1].to_uppercase() + &shape.0[1..];
            assert_eq!(annotated(&class), shape.1.iter().chain(shape.2).copied().collect(), "{class}");
        }
        assert_eq!(annotated("Rule"), rule_keys().into_iter().chain(["format", "about"]).collect());
        assert_eq!(annotated("Choice"), CHOICE_KEYS.into());
        assert_eq!(annotated("Die"), DIE_KEYS.into());
    }

    #[test]
    fn every_script_in_the_folders_is_shipped() {
        for (folder, shipped) in [("rules", SHIPPED_RULES), ("bots", SHIPPED_BOTS)] {
            let files = std::fs::read_dir(format!("../scripts/{folder}")).unwrap();
            let files: BTreeSet<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
            assert_eq!(files, shipped.iter().map(|(name, _)| format!("{name}.lua")).collect());
        }
    }
}
