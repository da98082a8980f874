//! Events in plain words: a line for each run of things that one player does.

use europoly_core::engine::{Cause, Event, Move, News, Offer, Step};
use europoly_core::game::Game;
use europoly_core::nouns::{DieId, Euro, Id, Party, Seat};

use super::names::{party_name, player_name, spell, stake};
use crate::language::{Language, tr};
use crate::terminal::{DIM, styled, wrap};

pub struct Narrator {
    language: Language,
    lines: Vec<String>,
    open: Option<Line>,
    /// Told only once something happens in it.
    round: Option<u32>,
    /// Whether lines are folded at the terminal's width.
    folds: bool,
}

struct Line {
    seat: Seat,
    text: String,
    /// The player's cash afterwards, if it has changed.
    cash: Option<Euro>,
}

impl Narrator {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            lines: Vec::new(),
            open: None,
            round: None,
            folds: true,
        }
    }

    pub fn unfolded(language: Language) -> Self {
        Self {
            folds: false,
            ..Self::new(language)
        }
    }

    fn push(&mut self, line: &str) {
        self.lines.push(if self.folds {
            wrap(line, 2)
        } else {
            line.into()
        });
    }

    pub fn take_lines(&mut self) -> Vec<String> {
        std::mem::take(&mut self.lines)
    }

    pub fn end_line(&mut self) {
        if let Some(Line { text, cash, .. }) = self.open.take() {
            let stop = if text.ends_with(['”', '“']) {
                ""
            } else {
                "."
            };
            let cash = cash
                .map(|cash| format!(" {}", styled(DIM, format!("[{cash}]"))))
                .unwrap_or_default();
            self.push(&format!("{text}{stop}{cash}"));
        }
    }

    /// A line of its own.
    pub fn note(&mut self, text: &str) {
        self.begin_line();
        self.push(text);
    }

    pub fn begin_line(&mut self) {
        self.end_line();
        self.lines.extend(
            self.round
                .take()
                .map(|round| styled(DIM, tr!(self.language, "round", round))),
        );
    }

    /// `game` is as it stands after `news`. Only what the screen may show is told.
    pub fn narrate(&mut self, game: &Game, news: &[News]) {
        for (index, item) in news
            .iter()
            .enumerate()
            .filter(|(_, item)| item.reaches(game.viewer()))
        {
            match self.deed(game, item) {
                Some((seat, clause)) => self.add(game, seat, &clause),
                None => self.remark(game, item),
            }
            if let Some(line) = self
                .open
                .as_mut()
                .filter(|line| gain(item, line.seat) != Euro::ZERO)
            {
                let to_come = news[index + 1..]
                    .iter()
                    .map(|later| gain(later, line.seat))
                    .sum();
                line.cash = Some(game.position().cash(line.seat) - to_come);
            }
        }
    }

    fn add(&mut self, game: &Game, seat: Seat, clause: &str) {
        match self.open.as_mut().filter(|line| line.seat == seat) {
            Some(line) => line.text.extend([", ", clause]),
            None => {
                self.begin_line();
                let text = format!(
                    "{} {clause}",
                    player_name(&game.ruleset().edition, seat, self.language)
                );
                self.open = Some(Line {
                    seat,
                    text,
                    cash: None,
                });
            }
        }
    }

    /// What is nobody's doing.
    fn remark(&mut self, game: &Game, news: &News) {
        let language = self.language;
        let ruleset = game.ruleset();
        let edition = &game.ruleset().edition;
        match news {
            News::Event(Event::Round(round)) => {
                self.end_line();
                self.round = Some(*round);
            }
            News::Event(Event::Turn(_)) => self.end_line(),
            News::Event(Event::Ordered(order)) => {
                let names = order[..ruleset.players]
                    .iter()
                    .map(|&seat| player_name(edition, seat, language));
                self.note(&tr!(
                    language,
                    "order",
                    players = names.collect::<Vec<_>>().join(", ")
                ));
            }
            News::Event(Event::Handed { object, .. }) => {
                self.note(&tr!(
                    language,
                    "freed",
                    object = language.name(&edition[*object].name)
                ));
            }
            News::Levelled { object, level } => {
                self.note(&tr!(
                    language,
                    "levelled",
                    object = language.name(&edition[*object].name),
                    level
                ));
            }
            News::Said { text, .. } => {
                self.note(&language.text_with(text, |seat| player_name(edition, seat, language)))
            }
            _ => {}
        }
    }

    /// Who does it, and what.
    fn deed(&self, game: &Game, news: &News) -> Option<(Seat, String)> {
        let language = self.language;
        let ruleset = game.ruleset();
        let of_secret = |key, die: DieId, number: u8| {
            tr!(
                language,
                key,
                secret = language.word(&ruleset[die].name),
                number
            )
        };
        Some(match *news {
            News::Event(ref event) => return self.clause(game, event),
            News::Sealed { seat, choice } => (
                seat,
                tr!(
                    language,
                    "seals",
                    choice = language.word(&ruleset[choice].name)
                ),
            ),
            News::Dealt {
                seat,
                secret,
                number,
            } if game.viewer() == Some(seat) => (seat, of_secret("dealt", secret, number)),
            News::Dealt { seat, secret, .. } => (seat, of_secret("dealt_unseen", secret, 0)),
            News::Revealed {
                seat,
                secret,
                number,
            } => (seat, of_secret("reveals", secret, number)),
            _ => return None,
        })
    }

    fn clause(&self, game: &Game, event: &Event) -> Option<(Seat, String)> {
        let language = self.language;
        let ruleset = game.ruleset();
        let edition = &game.ruleset().edition;
        let deal = |key,
                    Offer {
                        seat,
                        object,
                        price,
                    },
                    level: u8| {
            (
                seat,
                tr!(
                    language,
                    key,
                    object = language.name(&edition[object].name),
                    amount = price,
                    level
                ),
            )
        };
        Some(match *event {
            Event::RolledForOrder { seat, face } => (seat, tr!(language, "rolls", face)),
            Event::ExtraTurn(seat) => (seat, tr!(language, "extra_turn")),
            Event::Missed(seat) => (seat, tr!(language, "misses")),
            Event::Threw { seat, big, small } => (seat, tr!(language, "throws", big, small)),
            Event::Moved { seat, square } => (
                seat,
                tr!(language, "lands", square = language.square(edition, square)),
            ),
            Event::Paid {
                from,
                to,
                amount,
                cause,
            } => return self.payment(game, from, to, amount, cause),
            Event::Drew { seat, card } => (
                seat,
                tr!(language, "draws", card = language.name(&edition[card].name)),
            ),
            Event::Bought(offer) => deal("buys", offer, 0),
            Event::Declined { seat, why, .. } => {
                (seat, tr!(language, &format!("declines_{}", why.name())))
            }
            Event::Invested { offer, level } => deal("invests", offer, level),
            Event::Sold(offer) => deal("sells", offer, 0),
            Event::Handed { object, owner } => (
                owner?,
                tr!(
                    language,
                    "takes",
                    object = language.name(&edition[object].name)
                ),
            ),
            Event::Detained { seat, turns: 1 } => (seat, tr!(language, "detained")),
            Event::Detained {
                seat,
                turns: turns @ 2..,
            } => (seat, tr!(language, "detained_many", turns)),
            Event::Short(debt) => (debt.debtor, tr!(language, "short", amount = debt.amount)),
            Event::Bankrupt(seat) => (seat, tr!(language, "bankrupt")),
            Event::Answered(question, option) => {
                let spelt = spell(game, Move::Answer(question.choice, option), language);
                let (choice, answer) = spelt.split_once(' ').unwrap_or_default();
                let stake = stake(edition, &Step::Choice(question), language);
                let stake = stake.map(|stake| format!(" ({stake})")).unwrap_or_default();
                (
                    question.seat,
                    tr!(language, "answers", choice, answer) + &stake,
                )
            }
            Event::RolledDie { seat, die, face } => (
                seat,
                tr!(
                    language,
                    "rolls_die",
                    face,
                    die = language.word(&ruleset[die].name)
                ),
            ),
            _ => return None,
        })
    }

    fn payment(
        &self,
        game: &Game,
        from: Party,
        to: Party,
        amount: Euro,
        cause: Cause,
    ) -> Option<(Seat, String)> {
        let language = self.language;
        let (seat, key) = match (cause, from.seat()) {
            // Their own events tell the sum.
            (Cause::Purchase(_) | Cause::Investment(_) | Cause::Sale(_), _) => return None,
            (Cause::Prize, _) => (to.seat()?, "gets_prize"),
            (_, None) => (to.seat()?, "gets"),
            (Cause::Fee(_), Some(seat)) => (seat, "pays_fee"),
            (_, Some(seat)) => (seat, "pays"),
        };
        let text = tr!(
            language,
            key,
            amount,
            creditor = party_name(game, to, language)
        );
        Some(match cause {
            Cause::Rule(Some(rule)) => (
                seat,
                format!(
                    "{text} ({})",
                    language.word(&game.ruleset().rules[rule.index()].name)
                ),
            ),
            _ => (seat, text),
        })
    }
}

/// What an event adds to a player's cash.
fn gain(news: &News, seat: Seat) -> Euro {
    match *news {
        News::Event(Event::Paid { to, amount, .. }) if to == seat.into() => amount,
        News::Event(Event::Paid { from, amount, .. }) if from == seat.into() => -amount,
        _ => Euro::ZERO,
    }
}
