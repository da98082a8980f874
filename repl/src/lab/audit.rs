//! `audit`.

use europoly_core::Result;
use europoly_core::game::Player;
use europoly_core::lab::Auditor;
use serde_json::json;

use super::{Files, text};
use crate::args::AuditArgs;
use crate::language::Language;
use crate::terminal::{conclude, share_done};

pub fn command(args: &AuditArgs) -> Result<()> {
    let files = Files::open(None, args.html.as_deref())?;
    let expert = args
        .expert
        .as_deref()
        .map(Player::find_expert)
        .transpose()?;
    let auditor = Auditor::new(
        &args.setup.for_batch()?,
        expert,
        args.games,
        args.setup.seed(),
        args.threads,
    )?;
    Language::En.warn(auditor.setup().warnings());
    let audit = files.audit(&auditor, &mut share_done())?;
    conclude(&[&args.html], args.json.then(|| json!(audit)), || {
        Ok(text::audit(&audit))
    })
}
