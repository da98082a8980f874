//! A comparison in plain words.

use europoly_core::lab::Difference;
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

    pub fn label(self) -> String {
        printable(&match self {
            Self(kind, "mean") if !kind.ends_with("win_rate") => format!("{} a game", kind.replace('_', " ")),
            Self("endings", ending) => format!("ended by {}", ending.replace('_', " ")),
            Self("place_win_rate", place) => format!("{} to play wins", PLACES[place.parse().unwrap_or(1) - 1]),
            Self("skill", _) => "search wins among buyers".into(),
            Self(_, who) => format!("{who} wins"),
        })
    }

    fn is_share(self) -> bool {
        self.1 != "mean" || self.0.ends_with("win_rate")
    }

    pub fn level(self, value: f64) -> String {
        if self.is_share() { percent(value) } else { format!("{value:.1}") }
    }

    /// A share's is in points.
    pub fn change(self, value: f64) -> String {
        format!("{:+.2}", if self.is_share() { 100.0 * value } else { value })
    }
}

/// False for an ending that neither side ever had.
pub fn is_telling(difference: &Difference) -> bool {
    Measure::of(&difference.name).0 != "endings" || difference.base > 0.0 || difference.variant > 0.0
}

/// What changed, and then what is within noise.
pub fn sentences(differences: &[Difference]) -> Vec<String> {
    if differences.iter().all(|difference| difference.interval == [0.0, 0.0]) {
        return vec!["Nothing changed: every measure is the same in every game.".into()];
    }
    let follows_from_others = ["turns.mean", "decisions.mean", "endings.last_standing"];
    let told = differences.iter().filter(|it| is_telling(it) && !follows_from_others.contains(&it.name.as_str()));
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
        Measure("place_win_rate", _) => format!("The {} {more} often", measure.label()),
        _ => format!("The player {} {more} often", measure.label()),
    };
    format!("{claim}: {} against {}.", measure.level(difference.variant), measure.level(difference.base))
}
