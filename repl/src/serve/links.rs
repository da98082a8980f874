//! The links at the host's terminal: printing them, and issuing a new one.

use europoly_core::internal::game::Game;
use europoly_core::internal::narration::{Language, Message};
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::text::tidy;
use europoly_core::internal::words::{LinkWord, Word};
use europoly_core::{Error, Result, tr};
use serde_json::{Value as Json, json};

use super::hub::Hub;
use crate::play::split;
use crate::render::player_name;
use crate::terminal::{columns, say, wrap};

const TABLE: &str = "table";

/// A command that only a served table has.
pub enum LinkCommand<'a> {
    Links,
    /// With the name of a player, or of the table.
    Invite(&'a str),
}

impl<'a> LinkCommand<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let (word, rest) = split(line);
        match Language::read(word)? {
            LinkWord::Links if rest.is_empty() => Some(Self::Links),
            LinkWord::Links => None,
            LinkWord::Invite => Some(Self::Invite(rest)),
        }
    }

    pub fn run(self, hub: &Hub, game: &Game) -> Result<()> {
        let Self::Invite(name) = self else {
            return say(list_links(hub, game, game.viewers()));
        };
        if name.is_empty() {
            let (usage, _) = hub.language.help(LinkWord::Invite);
            return Err(Error::usage(tr!(hub.language, "usage", usage)));
        }
        let viewer = viewer_named(name, game, hub.language)?;
        hub.reissue(viewer)?;
        say(tr!(hub.language, "serve_invited"))?;
        say(list_links(hub, game, [viewer].into_iter()))
    }

    pub fn help(language: Language) -> Vec<Message> {
        let entries = LinkWord::ALL.iter().map(|&word| language.help(word));
        vec![
            Message::blank_line(),
            Message::Paragraph(tr!(language, "help_served").into()),
            Message::Glossary(entries.collect()),
        ]
    }
}

fn viewer_named(name: &str, game: &Game, language: Language) -> Result<Option<Seat>> {
    let edition = &game.ruleset().edition;
    let word = |viewer: Option<Seat>, language: Language| match viewer {
        Some(seat) => language.player_name(edition, seat),
        None => language.word(TABLE),
    };
    let is_named = |&viewer: &Option<Seat>| {
        Language::ALL.into_iter().any(|language| {
            let colour = viewer.map(|seat| language.colour(edition, seat));
            let mut words = colour.into_iter().chain([word(viewer, language)]);
            words.any(|word| tidy(word) == tidy(name))
        })
    };
    game.viewers().find(is_named).ok_or_else(|| {
        let names = Vec::from_iter(game.viewers().map(|viewer| word(viewer, language))).join(", ");
        Error::usage(tr!(language, "serve_no_such_seat", name, names))
    })
}

fn list_links(hub: &Hub, game: &Game, viewers: impl Iterator<Item = Option<Seat>>) -> String {
    let row = |viewer: Option<Seat>| {
        let name = match viewer {
            Some(seat) => player_name(&game.ruleset().edition, seat, hub.language),
            None => tr!(hub.language, "serve_table"),
        };
        vec![format!("  {name}"), hub.link(viewer)]
    };
    columns("ll", &Vec::from_iter(viewers.map(row)))
}

/// The links for a program.
pub fn links_as_json(hub: &Hub, game: &Game) -> Json {
    let seat = |seat: Seat| (&game.ruleset().edition[seat].id, hub.link(Some(seat)));
    json!({ "table": hub.link(None), "seats": Json::from_iter(game.human_seats().map(seat)) })
}

/// The links for people, with who can open them.
pub fn links_in_words(hub: &Hub, game: &Game) -> String {
    let language = hub.language;
    let reach = if hub.address.is_local() {
        "serve_loopback"
    } else {
        "serve_lan"
    };
    let paragraphs = [
        wrap(&tr!(language, "serve_links"), 0),
        list_links(hub, game, game.viewers()),
        wrap(&tr!(language, reach), 0),
    ];
    paragraphs.join("\n\n") + "\n"
}
