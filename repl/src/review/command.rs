//! `review`.

use std::path::Path;

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Game, Review};
use europoly_core::internal::output::Output;
use serde_json::json;

use super::page::page_data;
use super::text::text;
use crate::args::ReviewArgs;
use crate::lab::train::announce;
use crate::language::{language_of_locale, print_warnings};
use crate::terminal::{conclude, share_done};
use crate::web::files::offline_review;
use europoly_core::internal::narration::Language;

/// Reviews a game, and writes its page to any `html`, which is opened first.
pub fn review(
    game: &Game,
    expert: Option<&Agent>,
    html: Option<&Path>,
    language: Language,
    progress: &mut dyn FnMut(f64),
) -> Result<Review> {
    let output = html.map(Output::create).transpose()?;
    let review = game.review(expert, progress)?;
    if let Some(output) = output {
        let data = page_data(game, &review, game.only_human(), language)?;
        output.finish_with(&offline_review(&data))?;
    }
    Ok(review)
}

pub fn command(args: &ReviewArgs) -> Result<()> {
    let language = args.lang.unwrap_or_else(language_of_locale);
    announce(language);
    let game = Game::load(&args.save)?;
    let expert = args
        .expert
        .as_deref()
        .map(Agent::parse_expert)
        .transpose()?;
    let review = review(
        &game,
        expert.as_ref(),
        args.html.as_deref(),
        language,
        &mut share_done(),
    )?;
    print_warnings(&review.warnings, language);
    conclude(&[&args.html], args.json.then(|| json!(review)), || {
        text(&game, &review, language)
    })
}
