//! An expert's advice in words, and how far to trust it.

use super::moves::{label, sequence};
use super::{Align, Language, Message, StyledText};
use crate::internal::engine::Ruleset;
use crate::internal::expert::{Assessment, PLAYOUT_THROWS};
use crate::internal::game::{Analyst, CounselledMove, Game, PlayedOut, Yardstick};
use crate::{Result, tr, tr_styled};

/// A lead of less than this is told as none, however sure it is.
const LEAST_LEAD: f64 = 0.0005;

/// A chance from 0 to 1, in percentage points.
pub fn points(chance: f64) -> String {
    format!("{:.1}", 100.0 * chance)
}

/// The expert's verdict, if it is a poor one.
pub fn caution(verdict: Option<&Assessment>, language: Language) -> Option<String> {
    let result = verdict.filter(|verdict| verdict.is_poor())?.shrewd;
    Some(tr!(
        language,
        "expert_poor",
        rate = points(result.win_rate),
        low = points(result.interval[0]),
        high = points(result.interval[1]),
        games = result.games,
        par = points(result.par)
    ))
}

/// What `hint` says at a decision: the few best moves, and why the best is so.
pub fn hint(game: &Game, analyst: &Analyst, language: Language) -> Result<Vec<Message>> {
    let ruleset = game.ruleset();
    let counsel = analyst.counsel(game)?;
    let best = &counsel.moves[0];
    let is_mixed = counsel
        .moves
        .get(1)
        .is_some_and(|second| second.frequency.is_some());
    let row = |candidate: &CounselledMove| {
        let note = match candidate.frequency {
            Some(frequency) if is_mixed => {
                tr_styled!(
                    language,
                    "hint_mixed",
                    percent = format!("{:.0}", 100.0 * frequency)
                )
            }
            _ if candidate.play == best.play => tr_styled!(language, "hint_best"),
            _ if candidate.chance > best.chance - LEAST_LEAD => tr_styled!(language, "hint_close"),
            _ => StyledText::default(),
        };
        let chance = format!("{}%", points(candidate.chance));
        vec![
            label(ruleset, candidate.play, language).into(),
            chance.into(),
            note,
        ]
    };
    let mut messages = vec![
        Message::Line(tr_styled!(language, "hint_expert")),
        Message::Table {
            columns: &[Align::Left, Align::Right, Align::Left],
            rows: counsel.moves.iter().map(row).collect(),
        },
    ];

    let mut sentences = Vec::new();
    if counsel.plan.len() > 1 {
        sentences.push(tr!(
            language,
            "hint_plan",
            plan = sequence(ruleset, &counsel.plan, language)
        ));
    }
    if let Some(comparison) = &counsel.comparison {
        sentences.push(why(ruleset, best, comparison, language));
    }
    sentences.extend(caution(analyst.verdict(), language));
    messages.extend(
        sentences
            .into_iter()
            .map(|sentence| Message::Paragraph(sentence.into())),
    );
    Ok(messages)
}

fn why(
    ruleset: &Ruleset,
    best: &CounselledMove,
    comparison: &PlayedOut,
    language: Language,
) -> String {
    let [low, high] = comparison.interval;
    let key = if low > 0.0 && comparison.lead >= LEAST_LEAD {
        "hint_leads"
    } else if high < 0.0 && comparison.lead <= -LEAST_LEAD {
        "hint_trails"
    } else {
        "hint_level"
    };
    let result = tr!(
        language,
        key,
        playouts = comparison.playouts,
        throws = PLAYOUT_THROWS,
        best = label(ruleset, best.play, language),
        other = label(ruleset, comparison.other, language),
        lead = points(comparison.lead.abs()),
        margin = points((high - low) / 2.0)
    );
    // The differences are told from the side of the move that did better.
    let (winner, sign, gain, cost) = match key {
        "hint_trails" => (comparison.other, -1.0, comparison.cost, comparison.gain),
        _ => (best.play, 1.0, comparison.gain, comparison.cost),
    };
    let told = |measured: Option<(Yardstick, f64)>| {
        measured.and_then(|(yardstick, change)| difference(yardstick, sign * change, language))
    };
    let best = label(ruleset, winner, language);
    match (told(gain), told(cost)) {
        (Some(gain), Some(cost)) => tr!(language, "hint_gain_and_cost", result, best, gain, cost),
        (Some(gain), None) | (None, Some(gain)) => tr!(language, "hint_gain", result, best, gain),
        (None, None) => result,
    }
}

/// How one measure differs at the end of the playouts. There are no words for what rounds to 0.
fn difference(yardstick: Yardstick, change: f64, language: Language) -> Option<String> {
    let (keys, size) = match yardstick {
        Yardstick::Ruin => (["hint_ruin_less", "hint_ruin_more"], 100.0 * change),
        Yardstick::Fees => (["hint_fees_less", "hint_fees_more"], change),
        Yardstick::Worth => (["hint_worth_less", "hint_worth_more"], change),
        Yardstick::Cash => (["hint_cash_less", "hint_cash_more"], change),
        Yardstick::RivalsFees => (["hint_rivals_fees_less", "hint_rivals_fees_more"], change),
        Yardstick::RivalsWorth => (["hint_rivals_worth_less", "hint_rivals_worth_more"], change),
    };
    let size = size.abs().round();
    (size > 0.0).then(|| tr!(language, keys[usize::from(change > 0.0)], size))
}
