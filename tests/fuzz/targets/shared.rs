use europoly_core::game::{Adviser, Game, Player};

/// Whatever was accepted must play soundly, show itself, and survive being saved.
pub fn exercise(mut game: Game) {
    let mut random = Adviser::new(Player::Random, &game).unwrap();
    for _ in 0..60 {
        game.position().verify(game.ruleset()).unwrap();
        if random
            .advise(&game)
            .and_then(|play| game.play(play))
            .is_err()
        {
            break;
        }
    }
    europoly_repl::draw_board(&game, europoly_repl::Language::Bg).ok();
    assert_eq!(
        Game::from_text(&game.to_text(), "saved")
            .unwrap()
            .state()
            .ok(),
        game.state().ok()
    );
}
