//! `hint`: the chances of winning after the moves of a decision, or between decisions each player's.

use std::time::Duration;

use super::SeatView;
use crate::internal::agent::{Agent, Lookup};
use crate::internal::engine::Move;
use crate::internal::game::{Adviser, Analyst, Prospect};
use crate::internal::narration::{Align, Message, StyledText, counsel, moves};
use crate::internal::statistics::Rate;
use crate::{Result, tr_styled};

/// Without an expert, rollouts stop at this many games or after this long.
const MAX_GAMES: u32 = 20_000;
const PATIENCE: Duration = Duration::from_millis(600);
/// From fewer games than this, no move is called the best.
const MIN_GAMES: u32 = 10;

/// A chance of winning. It has a margin of error if it comes from rollouts.
#[derive(Clone, Copy)]
struct HintedChance {
    value: f64,
    margin: Option<f64>,
}

impl HintedChance {
    fn by_expert(value: f64) -> Self {
        Self {
            value,
            margin: None,
        }
    }

    fn by_rollouts(wins: f64, games: u32) -> Self {
        let rate = Rate::new(wins, games.into());
        Self {
            value: rate.win_rate,
            margin: Some(rate.margin()),
        }
    }

    fn to_text(self) -> StyledText {
        let percent = 100.0 * self.value;
        match self.margin {
            Some(margin) => format!("{percent:.1}% ± {:.1}", 100.0 * margin).into(),
            None => format!("{percent:.1}%").into(),
        }
    }
}

impl SeatView<'_> {
    /// Uses an expert if one is seated or stored, and else rollouts. It never trains one.
    pub fn hint(&self) -> Result<Vec<Message>> {
        let game = self.game();
        let step = game.position().step();
        let nothing_to_decide = Message::Line(tr_styled!(self.language, "nothing_to_decide"));
        if game.position().ending().is_some() {
            return Ok(vec![nothing_to_decide]);
        }
        let analyst = Analyst::find(game, Lookup::Cached).ok();
        match step.decider() {
            None => Ok([vec![nothing_to_decide], self.players_chances(analyst)?].concat()),
            // The chances of another player's moves would tell their secrets.
            Some(decider) if game.ruleset().hides() && self.viewer != Some(decider) => {
                self.players_chances(analyst)
            }
            Some(_) => match analyst {
                Some(analyst) => counsel::hint(game, &analyst, self.language),
                None => self.moves_chances(),
            },
        }
    }

    /// By rollouts, for want of an expert.
    fn moves_chances(&self) -> Result<Vec<Message>> {
        let language = self.language;
        let game = self.game();
        let prospects = game.prospects(MAX_GAMES, PATIENCE)?;
        let with_chance = |prospect: &Prospect| {
            (
                prospect.play,
                HintedChance::by_rollouts(prospect.wins, prospect.games),
            )
        };
        let chances: Vec<(Move, HintedChance)> = prospects.iter().map(with_chance).collect();
        let games = prospects[0].games;
        let is_telling = games >= MIN_GAMES;
        let heading = tr_styled!(
            language,
            if is_telling { "hint" } else { "hint_few" },
            games
        );

        let best = chances
            .iter()
            .map(|(_, chance)| chance.value)
            .fold(0.0, f64::max);
        let row = |(play, chance): (Move, HintedChance)| {
            let gap = best - chance.value;
            let note = if !is_telling {
                StyledText::default()
            } else if gap == 0.0 {
                tr_styled!(language, "hint_best")
            } else if chance.margin.is_some_and(|margin| gap < margin) {
                tr_styled!(language, "hint_close")
            } else {
                StyledText::default()
            };
            vec![
                moves::label(game.ruleset(), play, language).into(),
                chance.to_text(),
                note,
            ]
        };
        let rows = chances.into_iter().map(row).collect();
        let mut messages = vec![
            Message::Line(heading),
            Message::Table {
                columns: &[Align::Left, Align::Right, Align::Left],
                rows,
            },
        ];
        if !is_telling {
            messages.push(self.shrewds_move()?);
        }
        Ok(messages)
    }

    /// What is said where the rules are too slow for rollouts.
    fn shrewds_move(&self) -> Result<Message> {
        let game = self.game();
        let play = Adviser::new(Agent::SHREWD, game)?.advise(game)?;
        let play = moves::label(game.ruleset(), play, self.language);
        Ok(Message::Paragraph(tr_styled!(
            self.language,
            "hint_too_few",
            play
        )))
    }

    fn players_chances(&self, analyst: Option<Analyst>) -> Result<Vec<Message>> {
        let language = self.language;
        let game = self.game();
        let chances: Vec<HintedChance>;
        let heading;
        let mut caution = None;
        if let Some(analyst) = analyst {
            caution = counsel::caution(analyst.verdict(), language);
            chances = analyst
                .chances(game, self.viewer)?
                .into_iter()
                .map(HintedChance::by_expert)
                .collect();
            heading = tr_styled!(language, "hint_players_expert");
        } else {
            let (wins, games) = game.outlook(self.viewer, MAX_GAMES, PATIENCE)?;
            chances = wins
                .into_iter()
                .map(|wins| HintedChance::by_rollouts(wins, games))
                .collect();
            heading = tr_styled!(language, "hint_players", games);
        }

        let row = |(seat, chance): (_, HintedChance)| {
            vec![
                language.player(&game.ruleset().edition, seat),
                chance.to_text(),
            ]
        };
        let rows = game.ruleset().seats().zip(chances).map(row).collect();
        let mut messages = vec![
            Message::Line(heading),
            Message::Table {
                columns: &[Align::Left, Align::Right],
                rows,
            },
        ];
        messages.extend(caution.map(|text| Message::Paragraph(text.into())));
        Ok(messages)
    }
}
