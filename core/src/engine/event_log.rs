//! Events that are kept, in order.

use super::{Event, Listener, LogLine, Text, TextId};
use crate::Result;
use crate::internal::nouns::{RuleId, Seat};

/// Events, with the texts that they refer to. Keeping the texts apart lets an [`Event`] be `Copy`.
#[derive(Clone, Debug, Default)]
pub struct EventLog {
    events: Vec<Event>,
    texts: Vec<Text>,
}

impl EventLog {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Event> + Clone {
        self.events.iter().copied()
    }

    /// The text of one of this log's events.
    pub fn text(&self, TextId(index): TextId) -> &Text {
        &self.texts[index]
    }

    /// A copy with only what `viewer` may know, or what the whole table may if there is no viewer.
    pub fn seen_by(&self, viewer: Option<Seat>) -> Self {
        let mut seen = Self::default();
        for event in self.iter().filter_map(|event| event.seen_by(viewer)) {
            seen.push_from(self, event);
        }
        seen
    }

    pub fn append(&mut self, later: Self) {
        for event in later.iter() {
            self.push_from(&later, event);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.texts.clear();
    }

    /// Adds one of the events of `source`, with its text.
    fn push_from(&mut self, source: &Self, event: Event) {
        match event {
            Event::Said { rule, to, text } => self.on_speech(rule, to, source.text(text)),
            Event::Worded(Some(text)) => {
                self.on_log_line(&Ok(LogLine::Own(source.text(text).clone())))
            }
            _ => self.on_event(event),
        }
    }
}

impl Listener for EventLog {
    fn on_event(&mut self, event: Event) {
        self.events.push(event);
    }

    fn hears_speech(&self) -> bool {
        true
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        self.events.push(Event::Said {
            rule,
            to,
            text: TextId(self.texts.len()),
        });
        self.texts.push(text.clone());
    }

    fn reads_log_lines(&self) -> bool {
        true
    }

    fn on_log_line(&mut self, line: &Result<LogLine>) {
        match line {
            Ok(LogLine::Usual) => {}
            Ok(LogLine::Silent) => self.events.push(Event::Worded(None)),
            Ok(LogLine::Own(text)) => {
                self.events
                    .push(Event::Worded(Some(TextId(self.texts.len()))));
                self.texts.push(text.clone());
            }
            Err(error) => self.on_speech(None, None, &error.to_string().into()),
        }
    }
}
