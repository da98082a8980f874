//! A comparison in plain words.

use europoly_core::internal::agent::Agent;
use europoly_core::internal::engine::Ending;
use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{Comparison, Difference, Measure, Who};
use europoly_core::internal::text::printable;

pub const PLACES: [&str; 4] = ["first", "second", "third", "fourth"];

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn label(measure: &Measure) -> String {
    let named = |who: &Who| match who {
        Who::Colour(name) | Who::Bot(name) => printable(name),
        Who::Place(place) => format!("{} to play", PLACES[usize::from(*place)]),
    };
    match measure {
        Measure::Rounds => "rounds a game".into(),
        Measure::Turns => "turns a game".into(),
        Measure::Decisions => "decisions a game".into(),
        Measure::LeadChanges => "lead changes a game".into(),
        Measure::Ending(ending) => format!("ended by {}", ending.name().replace('_', " ")),
        Measure::WinRate(who) => format!("{} wins", named(who)),
        Measure::Edge(who) => format!("edge of {}", named(who)),
        Measure::Skill => "search wins among buyers".into(),
    }
}

pub fn level(measure: &Measure, value: f64) -> String {
    if measure.is_a_share() {
        percent(value)
    } else {
        format!("{value:.1}")
    }
}

/// A change in a measure. A change in a share is in percentage points.
pub fn change(measure: &Measure, value: f64) -> String {
    format!(
        "{:+.2}",
        if measure.is_a_share() {
            100.0 * value
        } else {
            value
        }
    )
}

/// That a new rule's decisions are made only by its author's advice, if they are.
pub fn caveat([base, variant]: [&Setup; 2]) -> Option<String> {
    let [old, new] = [base, variant].map(|side| &side.rulebook.ruleset.choices);
    let has_new = new
        .iter()
        .any(|choice| old.iter().all(|other| other.name != choice.name));
    let only_follow = variant.players().iter().all(Agent::only_follows_advice);
    (has_new && only_follow).then(|| {
        let experts = vec!["expert"; variant.players().len()].join(",");
        format!("The variant adds decisions, but these bots only follow the rule's advice. To see it played well, give --players {experts}.")
    })
}

/// Whether every seat's win rate has moved for a reason that says nothing of fairness.
fn goes_by_edges(comparison: &Comparison) -> bool {
    let capped = comparison.differences.iter().any(|difference| {
        difference.measure == Measure::Ending(Ending::Cap) && difference.is_beyond_noise()
    });
    capped || comparison.base.players.len() != comparison.variant.players.len()
}

/// The differences worth a reader's time: either win rates or edges, and no ending that never came.
pub fn telling(comparison: &Comparison) -> impl Iterator<Item = &Difference> {
    let by_edges = goes_by_edges(comparison);
    comparison
        .differences
        .iter()
        .filter(move |difference| match difference.measure {
            Measure::Ending(_) => difference.base > 0.0 || difference.variant > 0.0,
            Measure::WinRate(Who::Colour(_) | Who::Place(_)) => !by_edges,
            Measure::Edge(_) => by_edges,
            _ => true,
        })
}

pub fn footnote(comparison: &Comparison) -> String {
    let edges = " An edge is a win rate less an equal share of the games that had a winner.";
    format!(
        "* Beyond noise. Shares change in points.{}",
        if goes_by_edges(comparison) { edges } else { "" }
    )
}

/// What changed, and then what is within noise.
pub fn sentences(comparison: &Comparison) -> Vec<String> {
    if comparison
        .differences
        .iter()
        .all(|difference| difference.interval == [0.0, 0.0])
    {
        return vec!["Nothing changed: every measure is the same in every game.".into()];
    }
    if !comparison.differences[0].has_enough_games() {
        let fewest = Difference::FEWEST_GAMES;
        let unit = if comparison.base.games < fewest {
            "games"
        } else {
            "deals"
        };
        return vec![format!(
            "Fewer than {fewest} {unit} cannot tell a change from noise."
        )];
    }
    let follows_from_others = [
        Measure::Turns,
        Measure::Decisions,
        Measure::Ending(Ending::LastStanding),
    ];
    let told =
        telling(comparison).filter(|difference| !follows_from_others.contains(&difference.measure));
    let (changed, same): (Vec<_>, Vec<_>) =
        told.partition(|difference| difference.is_beyond_noise());
    let mut sentences: Vec<String> = changed.into_iter().map(sentence).collect();
    let same: Vec<String> = same
        .iter()
        .map(|difference| label(&difference.measure))
        .collect();
    if !same.is_empty() {
        sentences.push(format!("Within noise: {}.", same.join(", ")));
    }
    sentences
}

fn sentence(difference: &Difference) -> String {
    let measure = &difference.measure;
    let up = difference.value > 0.0;
    let more = if up { "more" } else { "less" };
    let ratio = difference.variant / difference.base;
    let claim = match measure {
        Measure::Rounds if ratio >= 1.5 => {
            format!("Games last {ratio:.1} times as long, in rounds")
        }
        Measure::Rounds => {
            format!(
                "Games are {} {}, in rounds",
                percent((ratio - 1.0).abs()),
                if up { "longer" } else { "shorter" }
            )
        }
        Measure::Ending(Ending::Cap) => {
            format!("Games reach the cap, with no winner, {more} often")
        }
        Measure::Ending(ending) => format!("Games end by {} {more} often", ending.name()),
        Measure::LeadChanges => format!("The lead changes hands {more} often"),
        Measure::Skill => format!("Skill matters {more}; search wins among buyers"),
        Measure::Edge(_) => format!(
            "The {} {}",
            label(measure),
            if up { "rises" } else { "falls" }
        ),
        Measure::WinRate(Who::Place(_)) => format!("The {} {more} often", label(measure)),
        Measure::WinRate(Who::Bot(_)) => format!("The bot {} {more} often", label(measure)),
        _ => format!("The seat of {} {more} often", label(measure)),
    };
    format!(
        "{claim}: {} against {}.",
        level(measure, difference.variant),
        level(measure, difference.base)
    )
}
