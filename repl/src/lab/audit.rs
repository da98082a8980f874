//! `audit`.

use std::io::Write;
use std::path::Path;

use europoly_core::game::Player;
use europoly_core::lab::Auditor;
use europoly_core::{Error, Result};
use serde_json::json;

use super::{Files, text};
use crate::args::AuditArgs;
use crate::language::Language;
use crate::terminal::{say, share_done};

pub fn command(args: &AuditArgs) -> Result<()> {
    let (files, expert) =
        (Files::open(None, args.html.as_deref())?, args.expert.as_deref().map(Player::find_expert).transpose()?);
    let auditor = Auditor::new(&args.setup.for_batch()?, expert, args.games, args.setup.seed(), args.threads)?;
    Language::En.warn(auditor.setup().warnings());
    let audit = files.audit(&auditor, &mut share_done())?;
    match args.html.as_deref() == Some(Path::new("-")) {
        _ if args.json => say(json!(audit)),
        true => {
            writeln!(anstream::stderr(), "{}", text::audit(&audit)).map_err(|error| Error::io("standard error", &error))
        }
        false => say(text::audit(&audit)),
    }
}
