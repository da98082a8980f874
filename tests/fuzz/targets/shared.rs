use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Adviser, Game};

use europoly_core::internal::narration::Language;

/// Whatever was accepted must play soundly, show itself, and survive being saved.
pub fn exercise(mut game: Game) {
    let mut random = Adviser::new(Agent::RANDOM, &game).unwrap();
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
    europoly_repl::draw_board(game.view(None), Language::Bg, None).ok();
    let loaded = Game::from_text(&game.to_text(), "saved").unwrap();
    assert_eq!(loaded.view(None).state().ok(), game.view(None).state().ok());
}
