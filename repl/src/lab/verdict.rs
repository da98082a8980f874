//! A comparison in plain words.

use europoly_core::lab::{Comparison, Difference};
use europoly_core::text::printable;

use super::figures::{PLACES, percent};

/// A difference's name, taken apart at its dot.
#[derive(Clone, Copy)]
pub struct Measure<'a>(&'a str, &'a str);

impl<'a> Measure<'a> {
    pub fn of(name: &'a str) -> Self {
        let (kind, of) = name.split_once('.').unwrap_or((name, ""));
        Self(kind, of)
    }

    fn who(self) -> String {
        match self.0.starts_with("place_") {
            true => format!("{} to play", PLACES[self.1.parse().unwrap_or(1) - 1]),
            false => printable(self.1),
        }
    }

    pub fn label(self) -> String {
        match self.0 {
            "endings" => format!("ended by {}", self.1.replace('_', " ")),
            "skill" => "search wins among buyers".into(),
            kind if kind.ends_with("win_rate") => format!("{} wins", self.who()),
            kind if kind.ends_with("edge") => format!("edge of {}", self.who()),
            kind => format!("{} a game", kind.replace('_', " ")),
        }
    }

    fn is_share(self) -> bool {
        !["rounds", "turns", "decisions", "lead_changes"].contains(&self.0)
    }

    pub fn level(self, value: f64) -> String {
        if self.is_share() { percent(value) } else { format!("{value:.1}") }
    }

    /// A share's is in points.
    pub fn change(self, value: f64) -> String {
        format!("{:+.2}", if self.is_share() { 100.0 * value } else { value })
    }
}

/// Whether every seat's win rate has moved for a reason that says nothing of fairness.
fn goes_by_edges(comparison: &Comparison) -> bool {
    let capped = comparison.differences.iter().any(|it| it.name == "endings.cap" && it.is_beyond_noise());
    capped || comparison.base.players.len() != comparison.variant.players.len()
}

/// The differences worth a reader's time: either win rates or edges, and no ending that never came.
pub fn telling(comparison: &Comparison) -> impl Iterator<Item = &Difference> {
    let by_edges = goes_by_edges(comparison);
    comparison.differences.iter().filter(move |difference| match Measure::of(&difference.name).0 {
        "endings" => difference.base > 0.0 || difference.variant > 0.0,
        "win_rate" | "place_win_rate" => !by_edges,
        "edge" | "place_edge" => by_edges,
        _ => true,
    })
}

pub fn footnote(comparison: &Comparison) -> String {
    let edges = " An edge is a win rate less an equal share of the games that had a winner.";
    format!("* Beyond noise. Shares change in points.{}", if goes_by_edges(comparison) { edges } else { "" })
}

/// What changed, and then what is within noise.
pub fn sentences(comparison: &Comparison) -> Vec<String> {
    if comparison.differences.iter().all(|difference| difference.interval == [0.0, 0.0]) {
        return vec!["Nothing changed: every measure is the same in every game.".into()];
    }
    if comparison.base.games < Difference::FEWEST_GAMES {
        return vec![format!("Fewer than {} games cannot tell a change from noise.", Difference::FEWEST_GAMES)];
    }
    let follows_from_others = ["turns.mean", "decisions.mean", "endings.last_standing"];
    let told = telling(comparison).filter(|it| !follows_from_others.contains(&it.name.as_str()));
    let (changed, same): (Vec<_>, Vec<_>) = told.partition(|difference| difference.is_beyond_noise());
    let mut sentences: Vec<String> = changed.into_iter().map(sentence).collect();
    let same: Vec<String> = same.iter().map(|difference| Measure::of(&difference.name).label()).collect();
    sentences.extend((!same.is_empty()).then(|| format!("Within noise: {}.", same.join(", "))));
    sentences
}

fn sentence(difference: &Difference) -> String {
    let (measure, up) = (Measure::of(&difference.name), difference.value > 0.0);
    let (more, ratio) = (if up { "more" } else { "less" }, difference.variant / difference.base);
    let claim = match measure {
        Measure("rounds", _) if ratio >= 1.5 => format!("Games last {ratio:.1} times as long, in rounds"),
        Measure("rounds", _) => {
            format!("Games are {} {}, in rounds", percent((ratio - 1.0).abs()), if up { "longer" } else { "shorter" })
        }
        Measure("endings", "cap") => format!("Games reach the cap, with no winner, {more} often"),
        Measure("endings", ending) => format!("Games end by {ending} {more} often"),
        Measure("lead_changes", _) => format!("The lead changes hands {more} often"),
        Measure("skill", _) => format!("Skill matters {more}; search wins among buyers"),
        Measure("edge" | "place_edge", _) => format!("The {} {}", measure.label(), if up { "rises" } else { "falls" }),
        Measure("place_win_rate", _) => format!("The {} {more} often", measure.label()),
        Measure("bot_win_rate", _) => format!("The bot {} {more} often", measure.label()),
        _ => format!("The seat of {} {more} often", measure.label()),
    };
    format!("{claim}: {} against {}.", measure.level(difference.variant), measure.level(difference.base))
}
