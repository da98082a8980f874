//! Events in plain words: a line for each run of things that one player does.

use europoly_core::engine::{Cause, Event, Move, Offer};
use europoly_core::game::Game;
use europoly_core::nouns::{Euro, Id, Party, Seat};

use super::names::{party_name, player_name, spell};
use crate::language::{Language, tr};
use crate::terminal::{DIM, styled, wrap};

pub struct Narrator {
    language: Language,
    lines: Vec<String>,
    open: Option<Line>,
    /// Told only once something happens in it.
    round: Option<u32>,
}

struct Line {
    seat: Seat,
    text: String,
    /// The player's cash afterwards, if it has changed.
    cash: Option<Euro>,
}

impl Narrator {
    pub fn new(language: Language) -> Self {
        Self { language, lines: Vec::new(), open: None, round: None }
    }

    pub fn take_lines(&mut self) -> Vec<String> {
        std::mem::take(&mut self.lines)
    }

    pub fn end_line(&mut self) {
        if let Some(Line { text, cash, .. }) = self.open.take() {
            let stop = if text.ends_with(['”', '“']) { "" } else { "." };
            let cash = cash.map(|cash| format!(" {}", styled(DIM, format!("[{cash}]")))).unwrap_or_default();
            self.lines.push(wrap(&format!("{text}{stop}{cash}"), 2));
        }
    }

    /// A line of its own.
    pub fn note(&mut self, text: &str) {
        self.begin_line();
        self.lines.push(wrap(text, 2));
    }

    fn begin_line(&mut self) {
        self.end_line();
        self.lines.extend(self.round.take().map(|round| styled(DIM, tr!(self.language, "round", round))));
    }

    /// `game` is as it stands after `events`.
    pub fn narrate(&mut self, game: &Game, events: &[Event]) {
        for (index, event) in events.iter().enumerate() {
            match self.clause(game, event) {
                Some((seat, clause)) => self.add(game, seat, &clause),
                None => self.remark(game, event),
            }
            if let Some(line) = self.open.as_mut().filter(|line| gain(event, line.seat) != Euro::ZERO) {
                let to_come = events[index + 1..].iter().map(|later| gain(later, line.seat)).sum();
                line.cash = Some(game.position().cash(line.seat) - to_come);
            }
        }
    }

    fn add(&mut self, game: &Game, seat: Seat, clause: &str) {
        match self.open.as_mut().filter(|line| line.seat == seat) {
            Some(line) => line.text.extend([", ", clause]),
            None => {
                self.begin_line();
                let text = format!("{} {clause}", player_name(&game.ruleset().edition, seat, self.language));
                self.open = Some(Line { seat, text, cash: None });
            }
        }
    }

    /// What is nobody's doing.
    fn remark(&mut self, game: &Game, event: &Event) {
        let (language, ruleset) = (self.language, game.ruleset());
        match event {
            Event::Round(round) => {
                self.end_line();
                self.round = Some(*round);
            }
            Event::Turn(_) => self.end_line(),
            Event::Ordered(order) => {
                let names = order[..ruleset.players].iter().map(|&seat| player_name(&ruleset.edition, seat, language));
                self.note(&tr!(language, "order", players = names.collect::<Vec<_>>().join(", ")));
            }
            Event::Handed { object, .. } => {
                self.note(&tr!(language, "freed", object = language.name(&ruleset.edition[*object].name)));
            }
            Event::Said { text, .. } => self.note(language.script(text)),
            _ => {}
        }
    }

    /// Who does it, and what.
    fn clause(&self, game: &Game, event: &Event) -> Option<(Seat, String)> {
        let (language, ruleset, edition) = (self.language, game.ruleset(), &game.ruleset().edition);
        let deal = |key, Offer { seat, object, price }, level: u8| {
            (seat, tr!(language, key, object = language.name(&edition[object].name), amount = price, level))
        };
        Some(match *event {
            Event::RolledForOrder { seat, face } => (seat, tr!(language, "rolls", face)),
            Event::ExtraTurn(seat) => (seat, tr!(language, "extra_turn")),
            Event::Missed(seat) => (seat, tr!(language, "misses")),
            Event::Threw { seat, big, small } => (seat, tr!(language, "throws", big, small)),
            Event::Moved { seat, square } => (seat, tr!(language, "lands", square = language.square(edition, square))),
            Event::Paid { from, to, amount, cause } => return self.payment(game, from, to, amount, cause),
            Event::Drew { seat, card } => (seat, tr!(language, "draws", card = language.name(&edition[card].name))),
            Event::Bought(offer) => deal("buys", offer, 0),
            Event::Declined { seat, why, .. } => (seat, tr!(language, &format!("declines_{}", why.name()))),
            Event::Invested { offer, level } => deal("invests", offer, level),
            Event::Sold(offer) => deal("sells", offer, 0),
            Event::Handed { object, owner } => {
                (owner?, tr!(language, "takes", object = language.name(&edition[object].name)))
            }
            Event::Detained { seat, turns: 1 } => (seat, tr!(language, "detained")),
            Event::Detained { seat, turns: turns @ 2.. } => (seat, tr!(language, "detained_many", turns)),
            Event::Short(debt) => (debt.debtor, tr!(language, "short", amount = debt.amount)),
            Event::Bankrupt(seat) => (seat, tr!(language, "bankrupt")),
            Event::Answered(question, option) => {
                let spelt = spell(game, Move::Answer(question.choice, option), language);
                let (choice, answer) = spelt.split_once(' ').unwrap_or_default();
                let object = question.object.map(|id| language.name(&edition[id].name).to_owned());
                let stake: Vec<_> = object.into_iter().chain(question.amount.map(|sum| sum.to_string())).collect();
                let stake = if stake.is_empty() { String::new() } else { format!(" ({})", stake.join(", ")) };
                (question.seat, tr!(language, "answers", choice, answer) + &stake)
            }
            Event::RolledDie { seat, die, face } => {
                (seat, tr!(language, "rolls_die", face, die = language.word(&ruleset[die].name)))
            }
            _ => return None,
        })
    }

    fn payment(&self, game: &Game, from: Party, to: Party, amount: Euro, cause: Cause) -> Option<(Seat, String)> {
        let language = self.language;
        let (seat, key) = match (cause, from.seat()) {
            // Their own events tell the sum.
            (Cause::Purchase(_) | Cause::Investment(_) | Cause::Sale(_), _) => return None,
            (Cause::Prize, _) => (to.seat()?, "gets_prize"),
            (_, None) => (to.seat()?, "gets"),
            (Cause::Fee(_), Some(seat)) => (seat, "pays_fee"),
            (_, Some(seat)) => (seat, "pays"),
        };
        let text = tr!(language, key, amount, creditor = party_name(game, to, language));
        Some(match cause {
            Cause::Rule(Some(rule)) => {
                (seat, format!("{text} ({})", language.word(&game.ruleset().rules[rule.index()].name)))
            }
            _ => (seat, text),
        })
    }
}

/// What an event adds to a player's cash.
fn gain(event: &Event, seat: Seat) -> Euro {
    match *event {
        Event::Paid { to, amount, .. } if to == seat.into() => amount,
        Event::Paid { from, amount, .. } if from == seat.into() => -amount,
        _ => Euro::ZERO,
    }
}
