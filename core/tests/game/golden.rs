//! Playthroughs that pin the seeds: game `i` of seed `s` must stay the same game in every release.

use europoly_core::game::{Adviser, Game, Options, Player, Setup};
use europoly_core::nouns::Id;

fn playthrough(players: &str, edition: &str, rules: &[&str], seed: u64, number: u64) -> String {
    let players = Options::seat(players, Player::Buyer, Player::Buyer).unwrap();
    let options = Options {
        edition: edition.into(),
        rules: rules.iter().map(|rule| rule.to_string()).collect(),
        rounds: Some(25),
        ..Options::new(players.clone())
    };
    let mut game = Game::new(Setup::new(&options).unwrap(), seed, number).unwrap();
    let mut bots: Vec<_> = players
        .into_iter()
        .map(|player| Adviser::new(player, &game).unwrap())
        .collect();
    let mut lines = vec![game.setup().command(seed, number, 0)];
    let mut moves = Vec::new();
    while let Some(seat) = game.position().step().seat() {
        let round = game.position().round();
        let play = bots[seat.index()].advise(&game).unwrap();
        moves.push(game.ruleset().spell(play));
        game.play(play).unwrap();
        if game.position().round() > round || game.position().ending().is_some() {
            let cash: Vec<_> = game
                .ruleset()
                .seats()
                .map(|seat| game.position().cash(seat).0)
                .collect();
            lines.push(format!(
                "{round}: {} -> {cash:?}",
                std::mem::take(&mut moves).join(", ")
            ));
        }
    }
    lines.join("\n")
}

#[test]
fn standard() {
    insta::assert_snapshot!(playthrough("shrewd,buyer", "standard", &[], 1, 0));
}

#[test]
fn investor() {
    insta::assert_snapshot!(playthrough(
        "random,buyer,shrewd,cautious",
        "investor",
        &[],
        u64::MAX,
        123_456
    ));
}

#[test]
fn house_rules() {
    insta::assert_snapshot!(playthrough(
        "random,greedy,search:8",
        "standard",
        &["jackpot", "gamble", "auction"],
        7,
        3
    ));
}
