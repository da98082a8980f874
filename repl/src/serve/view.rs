//! What one screen is sent. `docs/reference/server.md` describes the released keys, and
//! `repl/web/common/types.js` those under `screen`.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use europoly_core::Error;
use europoly_core::internal::engine::Step;
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::session::{Beat, PiecePlacement, SeatView, Waiting};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::hub::{Hub, KeeperCall};
use super::moment::{Hold, Moment, TableStatus};
use super::rejection::explain_to_guests;
use crate::web::board;

/// The most lines that were said to the viewer alone.
const PRIVATE_LINES: usize = 4;

#[derive(Serialize)]
pub struct ScreenView {
    at: u64,
    seat: Option<String>,
    moves: Vec<String>,
    awaited: Vec<String>,
    error: Option<String>,
    training: Option<f64>,
    state: Option<Json>,
    screen: ScreenPart,
}

/// The beats are most of it, so they are written from where they lie, and not copied into a tree.
#[derive(Serialize)]
struct ScreenPart {
    #[serde(flatten)]
    rest: Json,
    terms: Json,
    #[serde(serialize_with = "write_beats")]
    beats: Vec<Arc<Beat>>,
}

fn write_beats<S: Serializer>(beats: &[Arc<Beat>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(beats.iter().map(Arc::as_ref))
}

/// A view is made even if a rule fails at a part of it, since it must show that failure.
struct ViewWriter<'a> {
    hub: &'a Hub,
    status: &'a TableStatus,
    viewer: Option<Seat>,
    view: SeatView<'a>,
    is_to_move: bool,
    failure: Option<Error>,
}

pub fn view(hub: &Hub, moment: &Moment, viewer: Option<Seat>, language: Language) -> ScreenView {
    let status = &moment.status;
    let (session, failure) = match status.session.thaw_for(viewer) {
        Ok(session) => (session, None),
        Err(error) => (status.session.thaw(), Some(error)),
    };
    let is_awaited = viewer.is_some_and(|seat| status.awaited().contains(seat));
    let writer = ViewWriter {
        hub,
        status,
        viewer,
        view: session.view(viewer).in_language(language),
        is_to_move: failure.is_none() && is_awaited,
        failure,
    };
    writer.write(moment)
}

impl ViewWriter<'_> {
    fn write(mut self, moment: &Moment) -> ScreenView {
        let status = self.status;
        let edition = &status.session.game().ruleset().edition;
        let colour = |seat: Seat| edition[seat].id.clone();
        let language = self.view.language();
        let board = self.view.board();
        let deeds = moment.deeds_of(&board);
        let (terms, failure) = board::terms(&board, &deeds, language);
        self.failure = self.failure.take().or(failure);
        let state = deeds
            .as_deref()
            .ok()
            .map(|deeds| board.state_with_deeds(deeds));
        let state = self.unless_failed(state.transpose()).flatten();
        let screen = ScreenPart {
            rest: self.screen(),
            terms,
            beats: status.beats.get(self.viewer, language).clone(),
        };
        let moves = self.is_to_move.then(|| self.view.sendable_moves());

        if let Some(error) = &self.failure {
            self.hub
                .calls
                .send(KeeperCall::Complaint(error.clone()))
                .ok();
        }
        let error = match &status.hold {
            Some(Hold::Failure(error)) => Some(error),
            _ => self.failure.as_ref(),
        };
        ScreenView {
            at: status.at(),
            seat: self.viewer.map(colour),
            moves: moves.unwrap_or_default(),
            awaited: status.awaited().iter().map(colour).collect(),
            error: error.map(|error| explain_to_guests(error, language)),
            training: status.training,
            state,
            screen,
        }
    }

    fn unless_failed<T>(&mut self, part: Result<T, Error>) -> Option<T> {
        part.map_err(|error| self.failure.get_or_insert(error)).ok()
    }

    fn screen(&mut self) -> Json {
        let status = self.status;
        let view = self.view;
        let language = view.language();
        let game = status.session.game();
        let position = game.position();

        let is_over = position.ending().is_some();
        let has_question = is_over || matches!(view.waiting(), Waiting::Decision(_));
        let is_drafting = matches!(position.step(), Step::Argument(_));
        let question = (has_question && !is_drafting).then(|| view.question());
        let question = self.unless_failed(question.transpose()).flatten();
        let controls = self.is_to_move.then(|| view.controls());
        let controls = self.unless_failed(controls.transpose()).flatten();
        let ending = self.unless_failed(is_over.then(|| self.ending()).transpose());

        let vacant = game
            .human_seats()
            .filter(|&seat| !self.hub.is_taken(Some(seat)));
        let deadline = status.session.deadline();
        let notice = status.notice.as_ref();
        json!({
            "language": language.code(),
            "seat": self.viewer.map(Id::index),
            "plan": board::plan(game, language),
            "placement": PiecePlacement::of(game),
            "lastRound": position.is_timed().then(|| position.last_round()),
            "deadline": deadline.and_then(|time| Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())),
            "mover": position.step().seat().map(Id::index),
            "awaited": Json::from_iter(status.awaited().iter().map(Id::index)),
            "isSealed": position.step().decider().is_some() && position.is_sealed(game.ruleset()),
            "stake": position.step().stake().0.map(Id::index),
            "question": question,
            "controls": controls,
            "cards": view.own_cards(),
            "secrets": view.own_secrets(PRIVATE_LINES),
            "ending": ending.flatten(),
            "isHeld": status.hold.is_some(),
            "waitsForDice": game.manual && position.step().is_chance(),
            "isSaved": status.is_saved,
            "hides": game.ruleset().hides(),
            "allowsHints": self.hub.with_record(|record| record.allows_hints),
            "notice": notice.map(|it| json!({"number": it.number, "text": it.texts[language as usize]})),
            "vacant": Json::from_iter(vacant.map(Id::index)),
            "reissued": self.hub.reissued(),
        })
    }

    fn ending(&self) -> Result<Json, Error> {
        let winners = self.status.session.game().position().winners();
        Ok(json!({
            "winners": Json::from_iter(winners.iter().map(Id::index)),
            "standings": self.view.standings()?,
        }))
    }
}
