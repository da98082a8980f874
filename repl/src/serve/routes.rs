//! The routes. `docs/reference/server.md` describes those that are released; the rest serve the
//! pages alone.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Extension, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::internal::nouns::Id;
use europoly_core::internal::session::WantedArguments;
use europoly_core::{Error, Fault};
use qrcode::{Color, QrCode};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{oneshot, watch};

use super::guard::{Gate, Guest, authenticate, holder_of, json_response, read_json, same_origin};
use super::hub::{Hub, KeeperCall, ScreenWish};
use super::moment::Moment;
use super::rejection::Rejection;
use super::review::ReviewProgress;
use super::view;
use crate::review::page_data;
use crate::web::files::WebFile;

/// A stream with no news sends a comment this often, so that a page can tell that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(10);

type RouteResult<T = Response> = Result<T, Rejection>;

pub fn router(hub: Arc<Hub>) -> Router {
    Router::new()
        .route("/api/view", get(show_view))
        .route("/api/stream", get(stream_views))
        .route("/api/move", post(play_move))
        .route("/page/form", post(fill_form))
        .route("/page/new", post(begin_another))
        .route("/page/finish", post(finish))
        .route("/page/rules", get(show_rules))
        .route("/page/hint", get(show_hint))
        .route("/page/invitations", get(show_invitations))
        .route("/page/review", get(show_review))
        .route_layer(from_fn_with_state(Gate::new(hub.clone()), authenticate))
        .fallback(send_file)
        .layer(from_fn_with_state(hub.clone(), same_origin))
        .with_state(hub)
}

async fn send_file(State(hub): State<Arc<Hub>>, method: Method, uri: Uri) -> RouteResult {
    let path = match uri.path() {
        "/" => "table/index.html",
        "/review" => "review/index.html",
        path => path.trim_start_matches('/'),
    };
    match WebFile::find(path) {
        Some(file) if method.is_safe() => {
            Ok(([(header::CONTENT_TYPE, file.media_type())], file.text).into_response())
        }
        _ => Err(Rejection::new(
            StatusCode::NOT_FOUND,
            "route_unknown",
            hub.language,
        )),
    }
}

/// Makes a JSON body on a thread of its own, since a house rule may take long.
async fn work_out<T: Serialize>(
    hub: &Hub,
    guest: &Guest,
    work: impl FnOnce() -> europoly_core::Result<T> + Send + 'static,
) -> RouteResult<Bytes> {
    let closing = Watcher::Flag(hub.is_closing.clone());
    let to_text = move || {
        let body = interrupt::watching(closing, work)?;
        serde_json::to_vec(&body).map_err(|error| Error::new(Fault::File, error))
    };
    match tokio::task::spawn_blocking(to_text).await {
        Ok(Ok(text)) => Ok(text.into()),
        Ok(Err(error)) => Err(Rejection::of(&error, guest.language)),
        Err(_) => Err(Rejection::closed(guest.language)),
    }
}

async fn view_of(hub: &Arc<Hub>, moment: &Arc<Moment>, guest: &Guest) -> RouteResult<Bytes> {
    let Guest {
        viewer, language, ..
    } = *guest;
    let make = || async {
        let _turn = hub.view_making.lock().await;
        let own_hub = hub.clone();
        let own_moment = moment.clone();
        let work = move || Ok(view::view(&own_hub, &own_moment, viewer, language));
        work_out(hub, guest, work).await
    };
    let cell = moment.views.get(viewer, language);
    cell.get_or_try_init(make).await.cloned()
}

async fn show_view(State(hub): State<Arc<Hub>>, Extension(guest): Extension<Guest>) -> RouteResult {
    let view = view_of(&hub, &hub.moment().await, &guest).await?;
    Ok(json_response(StatusCode::OK, view))
}

/// A stream of server-sent events. It holds no queue: a reader that falls behind gets the latest view.
struct ViewStream {
    hub: Arc<Hub>,
    guest: Guest,
    moments: watch::Receiver<Option<Arc<Moment>>>,
    _counted: Arc<()>,
}

impl ViewStream {
    /// The stream ends when its token is replaced.
    async fn next_event(&mut self) -> Option<Bytes> {
        match tokio::time::timeout(HEARTBEAT, self.moments.changed()).await {
            Ok(changed) => changed.ok()?,
            Err(_) => return Some(Bytes::from_static(b":\n\n")),
        }
        let moment = self.moments.borrow_and_update().clone()?;
        holder_of(&self.hub, &self.guest.token).await?;
        let view = view_of(&self.hub, &moment, &self.guest).await.ok()?;
        Some([b"data: ", &view[..], b"\n\n"].concat().into())
    }
}

async fn stream_views(State(hub): State<Arc<Hub>>, Extension(guest): Extension<Guest>) -> Response {
    let mut stream = ViewStream {
        moments: hub.subscribe(),
        _counted: hub.stream_counter.clone(),
        hub,
        guest,
    };
    stream.moments.mark_changed();
    let events = futures_util::stream::unfold(stream, async |mut stream| {
        let event = stream.next_event().await?;
        Some((Ok::<_, Infallible>(event), stream))
    });
    let headers = [(header::CONTENT_TYPE, "text/event-stream")];
    (headers, Body::from_stream(events)).into_response()
}

/// Has the keeper carry out `wish`, and answers with the view after it.
async fn call_keeper(hub: Arc<Hub>, guest: Guest, wish: ScreenWish) -> RouteResult {
    let language = guest.language;
    // The keeper may be busy for a minute, so the refusal is not left to it.
    if hub.moment().await.status.training.is_some() {
        return Err(Rejection::conflict("route_training", language));
    }
    let (answer, answered) = oneshot::channel();
    let call = KeeperCall::FromScreen {
        viewer: guest.viewer,
        wish,
        language,
        answer,
    };
    hub.calls.send(call).ok();
    answered.await.map_err(|_| Rejection::closed(language))??;
    show_view(State(hub), Extension(guest)).await
}

#[derive(Deserialize)]
struct MoveRequest {
    r#move: String,
    at: i64,
}

async fn play_move(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
    body: Body,
) -> RouteResult {
    let request: MoveRequest = read_json(body, guest.language).await?;
    let wish = ScreenWish::Move {
        text: request.r#move,
        at: request.at,
    };
    call_keeper(hub, guest, wish).await
}

#[derive(Deserialize)]
struct NewGameRequest {
    at: i64,
}

async fn begin_another(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
    body: Body,
) -> RouteResult {
    let request: NewGameRequest = read_json(body, guest.language).await?;
    call_keeper(hub, guest, ScreenWish::NewGame { at: request.at }).await
}

async fn finish(State(hub): State<Arc<Hub>>, Extension(guest): Extension<Guest>) -> RouteResult {
    call_keeper(hub, guest, ScreenWish::Finish).await
}

#[derive(Deserialize)]
struct FormRequest {
    action: String,
    wanted: WantedArguments,
}

async fn fill_form(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
    body: Body,
) -> RouteResult {
    let language = guest.language;
    let request: FormRequest = read_json(body, language).await?;
    let moment = hub.moment().await;
    let seat = moment.status.mover(guest.viewer, language)?;
    let form = work_out(&hub, &guest, move || {
        let session = moment.status.session.thaw();
        let view = session.view(seat).in_language(language);
        view.form(&request.action, &request.wanted)
    });
    Ok(json_response(StatusCode::OK, form.await?))
}

async fn show_rules(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
) -> RouteResult {
    let Guest {
        viewer, language, ..
    } = guest;
    let moment = hub.moment().await;
    let rules = work_out(&hub, &guest, move || {
        let session = moment.status.session.thaw();
        Ok(session.view(viewer).in_language(language).rules_in_force())
    });
    Ok(json_response(StatusCode::OK, rules.await?))
}

async fn show_hint(State(hub): State<Arc<Hub>>, Extension(guest): Extension<Guest>) -> RouteResult {
    let Guest {
        viewer, language, ..
    } = guest;
    if viewer.is_none() || !hub.with_record(|record| record.allows_hints) {
        return Err(Rejection::new(
            StatusCode::FORBIDDEN,
            "route_no_hints",
            language,
        ));
    }
    let moment = hub.moment().await;
    moment.status.mover(viewer, language)?;
    let frozen = moment.status.session.clone();
    let make = || {
        work_out(&hub, &guest, move || {
            let session = frozen.thaw_for(viewer)?;
            session.view(viewer).in_language(language).hint()
        })
    };
    let hint = moment
        .hints
        .get(viewer, language)
        .get_or_try_init(make)
        .await?;
    Ok(json_response(StatusCode::OK, hint.clone()))
}

/// The links of the seats that nobody has taken, each with its QR code.
async fn show_invitations(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
) -> RouteResult {
    if guest.viewer.is_some() {
        return Err(Rejection::new(
            StatusCode::FORBIDDEN,
            "route_table_only",
            guest.language,
        ));
    }
    let moment = hub.moment().await;
    let mut invitations = Vec::new();
    for seat in moment.status.session.game().human_seats() {
        let ticket = hub.with_record(|record| record.ticket(Some(seat)).clone());
        if !ticket.is_taken {
            let link = hub.address.link(&ticket.token);
            invitations.push(json!({
                "seat": seat.index(),
                "token": ticket.token,
                "code": qr_rows(&link),
                "link": link,
                "isLocal": hub.address.is_local(),
            }));
        }
    }
    Ok(json_response(
        StatusCode::OK,
        json!(invitations).to_string(),
    ))
}

/// A QR code's rows, with `#` for a dark module.
fn qr_rows(link: &str) -> Vec<String> {
    let Ok(code) = QrCode::new(link) else {
        return Vec::new();
    };
    let spelt = |row: &[Color]| row.iter().map(|module| module.select('#', ' ')).collect();
    code.to_colors().chunks(code.width()).map(spelt).collect()
}

/// Answers 202 with the progress, until the review is ready.
async fn show_review(
    State(hub): State<Arc<Hub>>,
    Extension(guest): Extension<Guest>,
) -> RouteResult {
    let Guest {
        viewer, language, ..
    } = guest;
    let job = hub.moment().await.status.review.clone();
    let job = job.ok_or_else(|| Rejection::conflict("route_not_over", language))?;
    let under_way = |stage, done| {
        let progress = json!({"stage": stage, "done": done});
        Ok(json_response(StatusCode::ACCEPTED, progress.to_string()))
    };
    let review = match job.poll(&hub) {
        ReviewProgress::Training(done) => return under_way("training", done),
        ReviewProgress::Reviewing(done) => return under_way("reviewing", done),
        ReviewProgress::Done(review) => review.map_err(|error| Rejection::of(&error, language))?,
    };
    let game = job.game.clone();
    let make = || {
        work_out(&hub, &guest, move || {
            page_data(&game, &review, viewer, language)
        })
    };
    let page = job
        .pages
        .get(viewer, language)
        .get_or_try_init(make)
        .await?;
    Ok(json_response(StatusCode::OK, page.clone()))
}
