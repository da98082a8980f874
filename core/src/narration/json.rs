//! Styled text and messages as JSON, for a page to show. Nothing in it is markup.

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::{Align, Message, Style, StyledText};
use crate::internal::nouns::Id;

impl StyledText {
    /// A string for each run of plain text, and an object for each span that has a style.
    pub fn to_json(&self) -> Vec<Json> {
        let mut parts = Vec::new();
        for span in self.spans() {
            let text = &span.text;
            match (span.style, parts.last_mut()) {
                _ if text.is_empty() => {}
                (Style::Plain, Some(Json::String(before))) => before.push_str(text),
                (Style::Plain, _) => parts.push(json!(text)),
                (Style::Faint, _) => parts.push(json!({"text": text, "style": "faint"})),
                (Style::Strong, _) => parts.push(json!({"text": text, "style": "strong"})),
                (Style::Player(seat), _) => parts.push(json!({"text": text, "seat": seat.index()})),
            }
        }
        parts
    }
}

impl Serialize for StyledText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = match self {
            Self::Sentence(text) | Self::Paragraph(text) => json!({"kind": "prose", "text": text}),
            Self::Line(text) => json!({"kind": "heading", "text": text}),
            Self::Item(text) | Self::IndentedLine(text) => json!({"kind": "item", "text": text}),
            Self::Table { columns, rows } => {
                let numeric = Vec::from_iter(columns.iter().map(|&align| align == Align::Right));
                json!({"kind": "table", "numeric": numeric, "rows": rows})
            }
            Self::Glossary(_) => json!({"kind": "prose", "text": [self.plain()]}),
        };
        json.serialize(serializer)
    }
}
