//! Text with styles, and the shapes that a message can have.

use std::fmt::Display;

use crate::internal::nouns::Seat;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    #[default]
    Plain,
    /// An aside, such as the round's number.
    Faint,
    /// A name that is being explained.
    Strong,
    /// A player's name, in their colour.
    Player(Seat),
}

/// A run of text in one style. It holds no escape codes and no markup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StyledText {
    spans: Vec<Span>,
}

impl StyledText {
    pub fn new(style: Style, text: impl Display) -> Self {
        Self {
            spans: vec![Span {
                text: text.to_string(),
                style,
            }],
        }
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The text without its styles.
    pub fn plain(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        self.spans.extend(more.into().spans);
    }

    /// This text, followed by `more`.
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let joined = parts
            .into_iter()
            .reduce(|before, part| before.and(separator).and(part));
        joined.unwrap_or_default()
    }
}

impl<T: Display> From<T> for StyledText {
    fn from(text: T) -> Self {
        Self::new(Style::Plain, text)
    }
}

impl From<&StyledText> for StyledText {
    fn from(text: &StyledText) -> Self {
        text.clone()
    }
}

/// One thing that is said to a user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message {
    /// A line of narration or a question. It may be folded, with a hanging indent.
    Sentence(StyledText),
    /// Prose, which may be folded.
    Paragraph(StyledText),
    /// An entry of a list. It is indented, and may be folded.
    Item(StyledText),
    /// A line that must not be folded.
    Line(StyledText),
    /// The same, under the line that introduces it.
    IndentedLine(StyledText),
    Table {
        columns: &'static [Align],
        rows: Vec<Vec<StyledText>>,
    },
    /// Terms, each with what it means.
    Glossary(Vec<(String, String)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    Left,
    Right,
}

impl Message {
    pub fn line(text: impl Into<StyledText>) -> Self {
        Self::Line(text.into())
    }

    pub fn blank_line() -> Self {
        Self::Line(StyledText::default())
    }

    /// Its text with no styles and no layout. A table has a line for each row.
    pub fn plain(&self) -> String {
        let lines: Vec<String> = match self {
            Self::Sentence(text)
            | Self::Paragraph(text)
            | Self::Item(text)
            | Self::Line(text)
            | Self::IndentedLine(text) => {
                return text.plain();
            }
            Self::Table { rows, .. } => rows
                .iter()
                .map(|row| StyledText::join(row.clone(), " ").plain())
                .collect(),
            Self::Glossary(entries) => entries
                .iter()
                .map(|(term, meaning)| format!("{term}: {meaning}"))
                .collect(),
        };
        lines.join("\n")
    }
}
