//! `audit`.

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::lab::Auditor;
use serde_json::json;

use super::{Files, text};
use crate::args::AuditArgs;
use crate::language::print_warnings;
use crate::terminal::{conclude, share_done};
use europoly_core::internal::narration::Language;

pub fn command(args: &AuditArgs) -> Result<()> {
    let files = Files::open(None, args.html.as_deref())?;
    let expert = args
        .expert
        .as_deref()
        .map(Agent::parse_expert)
        .transpose()?;
    let auditor = Auditor::new(
        &args.setup.for_batch()?,
        expert,
        args.games,
        args.setup.seed(),
        args.threads,
    )?;
    print_warnings(auditor.setup().warnings(), Language::En);
    let audit = files.audit(&auditor, &mut share_done())?;
    conclude(&[&args.html], args.json.then(|| json!(audit)), || {
        Ok(text::audit(&audit))
    })
}
