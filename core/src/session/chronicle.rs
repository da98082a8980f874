//! The latest happenings in short episodes, which a screen plays one after another.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::internal::engine::{Event, EventLog, Step};
use crate::internal::game::Game;
use crate::internal::narration::{Language, Narrator, moves};
use crate::internal::nouns::{Euro, Id, Seat};

/// How many beats are kept for each reader.
const KEPT_BEATS: usize = 48;
/// The most entries of the history that are narrated at once.
const MAX_NARRATED: usize = 240;

/// Where the pawns, the money and the objects are. All of it is public.
#[derive(Clone, Serialize)]
pub struct PiecePlacement {
    round: u32,
    /// By seat. A bankrupt has no square.
    squares: Vec<Option<usize>>,
    eurobank: Vec<usize>,
    cash: Vec<Euro>,
    /// By object.
    owners: Vec<Option<usize>>,
    levels: Vec<u8>,
}

impl PiecePlacement {
    pub fn of(game: &Game) -> Self {
        let position = game.position();
        let seats = || game.ruleset().seats();
        let objects = || game.ruleset().edition.objects.iter();
        let square = |seat| position.is_in(seat).then(|| position.square(seat).index());
        Self {
            round: position.round(),
            squares: seats().map(square).collect(),
            eurobank: seats().map(|seat| position.eurobank(seat)).collect(),
            cash: seats().map(|seat| position.cash(seat)).collect(),
            owners: objects()
                .map(|object| position.owner(object).map(Id::index))
                .collect(),
            levels: objects().map(|object| position.level(object)).collect(),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct ThrownDice {
    seat: usize,
    big: u8,
    small: u8,
}

impl ThrownDice {
    /// The last throw among `events`.
    pub fn among(events: &EventLog) -> Option<Self> {
        events.iter().rev().find_map(|event| match event {
            Event::Threw { seat, big, small } => Some(Self {
                seat: seat.index(),
                big,
                small,
            }),
            _ => None,
        })
    }
}

/// One episode: a throw and what came of it, an action, or an answer.
#[derive(Serialize)]
pub struct Beat {
    /// The length of the history at its end.
    id: usize,
    /// Its messages, ready to be sent many times.
    lines: Json,
    dice: Option<ThrownDice>,
    /// Each move of a pawn, as its seat and the square that it reached.
    walks: Vec<[usize; 2]>,
    /// The text of a card that was drawn openly.
    card: Option<String>,
    placement: PiecePlacement,
}

/// The beats for one viewer in one language.
struct Strand {
    viewer: Option<Seat>,
    language: Language,
    narrator: Narrator,
    beats: VecDeque<Arc<Beat>>,
}

/// Follows a game for the table and for each person, in every language. It narrates only what is new,
/// so it costs the same in any round.
pub struct Chronicle {
    followed: Game,
    strands: Vec<Strand>,
}

impl Chronicle {
    pub fn new(game: &Game) -> Result<Self> {
        let strands = game.viewers().flat_map(|viewer| {
            Language::ALL.map(|language| Strand {
                viewer,
                language,
                narrator: Narrator::new(language),
                beats: VecDeque::new(),
            })
        });
        let mut chronicle = Self {
            followed: game.clone(),
            strands: strands.collect(),
        };
        chronicle.narrate_last(MAX_NARRATED)?;
        // A narration that begins in mid-game may lack the beginning of its first sentence.
        if game.history_len() >= MAX_NARRATED {
            for strand in &mut chronicle.strands {
                strand.beats.pop_front();
            }
        }
        Ok(chronicle)
    }

    /// Catches up with `game`, which may also have gone back or be another game.
    pub fn follow(&mut self, game: &Game) -> Result<()> {
        match game.entries_since(&self.followed) {
            Some(0) => Ok(()),
            Some(count @ ..MAX_NARRATED) => {
                self.followed = game.clone();
                self.narrate_last(count)
            }
            _ => Self::new(game).map(|anew| *self = anew),
        }
    }

    /// The latest beats that `viewer` may know, from the earliest.
    pub fn beats(&self, viewer: Option<Seat>, language: Language) -> Vec<Arc<Beat>> {
        let strands = self.strands.iter();
        strands
            .filter(|strand| strand.viewer == viewer && strand.language == language)
            .flat_map(|strand| strand.beats.iter().cloned())
            .collect()
    }

    fn narrate_last(&mut self, count: usize) -> Result<()> {
        let Self { followed, strands } = self;
        let mut in_beat = EventLog::default();
        followed.replay_last(count, |game, events| {
            for strand in strands.iter_mut() {
                strand.narrator.narrate(game, events, strand.viewer);
            }
            in_beat.append(events.clone());
            if ends_a_beat(game) || game.history_len() == followed.history_len() {
                for strand in strands.iter_mut() {
                    strand.end_beat(game, &in_beat);
                }
                in_beat.clear();
            }
            Ok(())
        })
    }
}

/// A bot's purchase, sale or card belongs to the sentence of its throw.
pub(super) fn ends_a_beat(game: &Game) -> bool {
    match game.position().step() {
        Step::Dice(_) | Step::Act(_) | Step::Choice(_) => true,
        step => step.decider().is_some_and(|seat| game.is_human(seat)),
    }
}

impl Strand {
    /// A beat in which the viewer is told nothing is left out, since it would show that another was.
    fn end_beat(&mut self, game: &Game, events: &EventLog) {
        self.narrator.end_sentence();
        let lines = self.narrator.take_messages();
        if lines.is_empty() {
            return;
        }
        let mut walks = Vec::new();
        let mut card = None;
        for event in events.iter() {
            match event {
                Event::Moved { seat, square } => walks.push([seat.index(), square.index()]),
                Event::Drew { card: drawn, .. } => {
                    card = Some(moves::card_name(game.ruleset(), drawn, self.language));
                }
                _ => {}
            }
        }
        if self.beats.len() == KEPT_BEATS {
            self.beats.pop_front();
        }
        self.beats.push_back(Arc::new(Beat {
            id: game.history_len(),
            lines: json!(lines),
            dice: ThrownDice::among(events),
            walks,
            card,
            placement: PiecePlacement::of(game),
        }));
    }
}
