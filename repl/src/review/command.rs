//! `review`.

use std::path::Path;

use europoly_core::Result;
use europoly_core::game::{Game, Player, Review};
use europoly_core::output::Output;
use serde_json::json;

use super::page::page;
use super::text::text;
use crate::args::ReviewArgs;
use crate::lab::train::announce;
use crate::language::Language;
use crate::terminal::{conclude, share_done};

/// Reviews a game, and writes its page to any `html`, which is opened first.
pub fn review(
    game: &Game,
    expert: Option<&Player>,
    html: Option<&Path>,
    language: Language,
    progress: &mut dyn FnMut(f64),
) -> Result<Review> {
    let output = html.map(Output::create).transpose()?;
    let review = game.review(expert, progress)?;
    output
        .map(|output| output.finish_with(&page(game, &review, language)?))
        .transpose()?;
    Ok(review)
}

pub fn command(args: &ReviewArgs) -> Result<()> {
    let language = args.lang.unwrap_or_else(Language::of_locale);
    announce(language);
    let game = Game::load(&args.save)?;
    let expert = args
        .expert
        .as_deref()
        .map(Player::find_expert)
        .transpose()?;
    let review = review(
        &game,
        expert.as_ref(),
        args.html.as_deref(),
        language,
        &mut share_done(),
    )?;
    language.warn(&review.warnings);
    conclude(&[&args.html], args.json.then(|| json!(review)), || {
        text(&game, &review, language)
    })
}
