//! Merging settings.

use serde_json::{Value as Json, json};

use super::{Options, Setup, Variant};
use crate::internal::agent::Agent;
use crate::internal::edition::Setting;

fn settings(texts: &[&str]) -> Vec<Setting> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn options(texts: &[&str]) -> Options {
    Options {
        edition: "tycoon".into(),
        rules: vec!["salary".into()],
        settings: settings(texts),
        ..Options::new(vec![Agent::BUYER; 2])
    }
}

fn parameter(options: &Options, rule: &str, name: &str) -> Json {
    let setup = Setup::new(options).unwrap();
    let mut rules = setup.rulebook.ruleset.rules.iter();
    rules.find(|known| known.name == rule).unwrap().params[name].clone()
}

#[test]
fn the_later_of_two_spellings_of_a_parameter_wins() {
    let spellings = [
        "rules.houses.most=N",
        "params.houses.most=N",
        " params . houses . most =N",
        "rules.houses={most=N}",
        "params.houses={most=N}",
        "params={houses={most=N}}",
        "rules.*.most=N",
        "params.*.most=N",
        "params={'*'={most=9},houses={most=N}}",
    ];
    for first in spellings {
        for second in spellings {
            let base = options(&[&first.replace('N', "1")]);
            let varied = base.with_settings(settings(&[&second.replace('N', "2")]));
            assert_eq!(
                parameter(&varied, "houses", "most"),
                json!(2),
                "{first}, {second}"
            );
        }
    }
}

#[test]
fn a_wildcard_names_every_parameter_that_is_there_and_must_name_one() {
    assert_eq!(
        parameter(&options(&["rules.*.amount=5"]), "salary", "amount"),
        json!(5)
    );
    assert_eq!(
        parameter(&options(&["rules.houses.*=2"]), "houses", "cost"),
        json!(2)
    );
    let error = Setup::new(&options(&["rules.*.amuont=5"])).err().unwrap();
    assert!(
        error
            .to_string()
            .contains("no rule in play has such a parameter")
    );
}

#[test]
fn a_wildcard_in_a_file_overrides_what_is_inherited() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.toml");
    std::fs::write(
        &file,
        "extends = 'tycoon'\nparams.'*' = { most = 1, cost = 7 }\nparams.houses.cost = 8",
    )
    .unwrap();
    let options = Options {
        edition: file.display().to_string(),
        ..options(&[])
    };
    assert_eq!(parameter(&options, "houses", "most"), json!(1));
    assert_eq!(parameter(&options, "houses", "cost"), json!(8));
}

#[test]
fn a_variants_rounds_win_over_either_spelling() {
    let by_option = |rounds| Variant {
        rounds: Some(rounds),
        ..Variant::default()
    };
    let by_setting = |rounds| Variant {
        settings: settings(&[&format!("rounds={rounds}")]),
        ..Variant::default()
    };
    for base in [by_option(40), by_setting(40)] {
        for variant in [by_option(5), by_setting(5)] {
            let setup = Setup::new(&options(&[]).varied(base.clone()).varied(variant)).unwrap();
            assert_eq!(setup.rulebook.ruleset.rounds, Some(5));
            assert!(setup.warnings().is_empty());
        }
    }
    let both = Setup::new(&Options {
        rounds: Some(40),
        ..options(&["rounds=5"])
    })
    .unwrap();
    assert_eq!(both.rulebook.ruleset.rounds, Some(40));
    assert!(both.warnings()[0].to_string().contains("so they are 40"));
}
