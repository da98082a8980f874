//! The session's messages as terminal text, with colours, and folded to the terminal's width.

use europoly_core::internal::edition::Edition;
use europoly_core::internal::narration::{Align, Language, Message, Span, Style, StyledText};
use europoly_core::internal::nouns::Seat;

use super::canvas::Ink;
use crate::terminal::{BOLD, DIM, WIDTH, columns, styled, width, wrap};

const INDENT: &str = "  ";

/// A player's name in their colour.
pub fn player_name(edition: &Edition, seat: Seat, language: Language) -> String {
    text_to_ansi(&language.player(edition, seat), edition)
}

pub fn message_to_ansi(message: &Message, edition: &Edition) -> String {
    let ansi = |text| text_to_ansi(text, edition);
    match message {
        Message::Sentence(text) => wrap(&ansi(text), 2),
        Message::Paragraph(text) => wrap(&ansi(text), 0),
        Message::Item(text) => wrap(&format!("{INDENT}{}", ansi(text)), 4),
        Message::Line(text) => ansi(text),
        Message::IndentedLine(text) => format!("{INDENT}{}", ansi(text)),
        Message::Table { columns, rows } => table(columns, rows, edition),
        Message::Glossary(entries) => glossary(entries),
        other => other.plain(),
    }
}

fn text_to_ansi(text: &StyledText, edition: &Edition) -> String {
    let mut ansi = String::with_capacity(2 * WIDTH);
    for Span { text, style, .. } in text.spans() {
        match *style {
            Style::Faint => ansi += &styled(DIM, text),
            Style::Strong => ansi += &styled(BOLD, text),
            Style::Player(seat) => ansi += &styled(Ink::of(edition, seat).style(), text),
            _ => ansi += text,
        }
    }
    ansi
}

fn table(alignments: &[Align], rows: &[Vec<StyledText>], edition: &Edition) -> String {
    let side = |&align: &Align| if align == Align::Right { 'r' } else { 'l' };
    let sides: String = alignments.iter().map(side).collect();
    let mut lines = Vec::new();
    for row in rows {
        let mut cells: Vec<String> = row.iter().map(|cell| text_to_ansi(cell, edition)).collect();
        cells[0].insert_str(0, INDENT);
        lines.push(cells);
    }
    columns(&sides, &lines)
}

/// Two columns, or a folded line for each entry if the terminal is too narrow for them.
fn glossary(entries: &[(String, String)]) -> String {
    let row = |(term, meaning): &(String, String)| {
        vec![format!("{INDENT}{}", styled(BOLD, term)), meaning.clone()]
    };
    let rows: Vec<Vec<String>> = entries.iter().map(row).collect();
    if width() == WIDTH {
        return columns("ll", &rows);
    }
    let lines: Vec<String> = rows.iter().map(|row| wrap(&row.join(": "), 4)).collect();
    lines.join("\n")
}
