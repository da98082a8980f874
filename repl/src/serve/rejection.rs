//! Why a request is refused, as a status and a sentence.

use axum::http::StatusCode;
use europoly_core::internal::narration::Language;
use europoly_core::{Error, Fault, tr};

use crate::language::explain;

pub struct Rejection {
    pub status: StatusCode,
    pub why: String,
}

impl Rejection {
    /// `key` names a message of the catalogue that has no blanks.
    pub fn new(status: StatusCode, key: &str, language: Language) -> Self {
        Self {
            status,
            why: tr!(language, key),
        }
    }

    /// The request is sound, but not now.
    pub fn conflict(key: &str, language: Language) -> Self {
        Self::new(StatusCode::CONFLICT, key, language)
    }

    pub fn closed(language: Language) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "route_closed", language)
    }

    /// An illegal move is the sender's fault. Anything else is the host's to mend.
    pub fn of(error: &Error, language: Language) -> Self {
        let status = match error.fault() {
            Fault::Move | Fault::Usage => StatusCode::BAD_REQUEST,
            _ => StatusCode::CONFLICT,
        };
        Self {
            status,
            why: explain_to_guests(error, language),
        }
    }
}

/// An error in words, without the host's folders.
pub fn explain_to_guests(error: &Error, language: Language) -> String {
    let words = explain(error, language);
    match error.at() {
        Some(place) => {
            let file = place.source.rsplit(['/', '\\']).next();
            words.replace(&place.source, file.unwrap_or_default())
        }
        None => words,
    }
}
