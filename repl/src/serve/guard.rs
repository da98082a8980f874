//! What every request passes through: the checks of its origin, its token, its rate and its body.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Query, Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::parallel::lock;
use europoly_core::tr;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::connections::ConnectionOwner;
use super::hub::Hub;
use super::rate::{LeakyBucket, REQUESTS_A_SECOND};
use super::record::{VIEWERS, place_of};
use super::rejection::Rejection;

const MAX_BODY_BYTES: usize = 8 * 1024;
const BODY_PATIENCE: Duration = Duration::from_secs(10);

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";
const SAFETY_HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Who sent a request, and in which language they want the answer.
#[derive(Clone)]
pub struct Guest {
    pub viewer: Option<Seat>,
    pub token: String,
    pub language: Language,
}

pub struct Gate {
    hub: Arc<Hub>,
    /// One for each token, and the last for all the requests without one.
    buckets: Mutex<[LeakyBucket; VIEWERS + 1]>,
}

impl Gate {
    pub fn new(hub: Arc<Hub>) -> Arc<Self> {
        Arc::new(Self {
            hub,
            buckets: Mutex::default(),
        })
    }

    async fn throttle(&self, bucket: usize, language: Language) -> Result<(), Rejection> {
        let wait = lock(&self.buckets)[bucket].admit(Instant::now());
        let wait = wait.ok_or_else(|| Rejection {
            status: StatusCode::TOO_MANY_REQUESTS,
            why: tr!(language, "route_too_many", rate = REQUESTS_A_SECOND),
        })?;
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }
}

pub fn json_response(status: StatusCode, json: impl Into<Bytes>) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        json.into(),
    )
        .into_response()
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let mut response = json_response(self.status, json!({"error": self.why}).to_string());
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        response
    }
}

/// Refuses what comes from another site, and gives every response its safety headers.
pub async fn same_origin(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Response {
    let host = header_text(&request, header::HOST).unwrap_or_default();
    let own_origin = format!("http://{host}");
    let mut origins = request.headers().get_all(header::ORIGIN).iter();
    let is_own = hub.address.is_named_by(host) && origins.all(|origin| *origin == own_origin);
    let mut response = if is_own {
        next.run(request).await
    } else {
        Rejection::new(StatusCode::FORBIDDEN, "route_foreign", hub.language).into_response()
    };
    for (name, value) in SAFETY_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Finds the request's [`Guest`] by its token. The first request with a seat's token takes that seat.
pub async fn authenticate(
    State(gate): State<Arc<Gate>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Rejection> {
    let hub = &gate.hub;
    let language = language_in(request.uri()).unwrap_or(hub.language);
    let token = bearer_token(&request).unwrap_or_default().to_owned();
    let Some(viewer) = holder_of(hub, &token).await else {
        gate.throttle(VIEWERS, language).await?;
        return Err(Rejection::new(
            StatusCode::UNAUTHORIZED,
            "route_token",
            language,
        ));
    };
    if let Some(owner) = request.extensions().get::<ConnectionOwner>() {
        owner.set(viewer);
    }
    gate.throttle(place_of(viewer), language).await?;

    if !hub.is_taken(viewer) {
        let hub = hub.clone();
        let take_seat = move || {
            // If this is not saved, the seat is only offered again after `--resume`.
            hub.change_record(|record| record.tickets[place_of(viewer)].is_taken = true)
                .ok();
            hub.amend(|_| {});
        };
        tokio::task::spawn_blocking(take_seat).await.ok();
    }
    request.extensions_mut().insert(Guest {
        viewer,
        token,
        language,
    });
    Ok(next.run(request).await)
}

/// The viewer whose token this is. A seat's token holds only while a person sits there.
pub async fn holder_of(hub: &Hub, token: &str) -> Option<Option<Seat>> {
    let viewer = hub.with_record(|record| record.holder_of(token))?;
    let moment = hub.moment().await;
    let is_seated = viewer.is_none_or(|seat| moment.status.session.game().is_human(seat));
    is_seated.then_some(viewer)
}

fn header_text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

fn bearer_token(request: &Request) -> Option<&str> {
    let (scheme, token) = header_text(request, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn language_in(uri: &Uri) -> Option<Language> {
    #[derive(Deserialize)]
    struct Wanted {
        lang: String,
    }
    Query::<Wanted>::try_from_uri(uri).ok()?.lang.parse().ok()
}

pub async fn read_json<T: DeserializeOwned>(
    body: Body,
    language: Language,
) -> Result<T, Rejection> {
    let bytes = tokio::time::timeout(BODY_PATIENCE, to_bytes(body, MAX_BODY_BYTES))
        .await
        .map_err(|_| Rejection {
            status: StatusCode::REQUEST_TIMEOUT,
            why: tr!(
                language,
                "route_too_slow",
                seconds = BODY_PATIENCE.as_secs()
            ),
        })?
        .map_err(|_| Rejection {
            status: StatusCode::PAYLOAD_TOO_LARGE,
            why: tr!(language, "route_too_large", bytes = MAX_BODY_BYTES),
        })?;
    serde_json::from_slice(&bytes).map_err(|why| Rejection {
        status: StatusCode::BAD_REQUEST,
        why: tr!(language, "route_body", why),
    })
}
