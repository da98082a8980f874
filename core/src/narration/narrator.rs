//! Events in plain words: one sentence for each run of things that one player does.

use super::{Language, Message, Style, StyledText, moves, names};
use crate::internal::engine::{Cause, Event, EventLog, Move, Offer, Ruleset, Step};
use crate::internal::game::Game;
use crate::internal::nouns::{CardId, DieId, Euro, Party, Seat};
use crate::tr_styled;

/// Turns events into messages. A sentence may span several moves, so it is kept until it ends.
pub struct Narrator {
    language: Language,
    messages: Vec<Message>,
    sentence: Option<OpenSentence>,
    /// A round's heading waits until something happens in that round.
    pending_round: Option<u32>,
}

struct OpenSentence {
    subject: Seat,
    text: StyledText,
    /// The subject's cash afterwards, if it has changed.
    cash: Option<Euro>,
}

/// Who does something, and the words for what they do.
type Clause = (Seat, StyledText);

impl Narrator {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            messages: Vec::new(),
            sentence: None,
            pending_round: None,
        }
    }

    /// Takes the messages that are complete.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn end_sentence(&mut self) {
        let Some(OpenSentence { mut text, cash, .. }) = self.sentence.take() else {
            return;
        };
        // A quoted card may bring its own full stop.
        let quote_ends = [".”", "!”", "?”", ".“", "!“", "?“"];
        if !quote_ends.iter().any(|end| text.plain().ends_with(end)) {
            text.push(".");
        }
        if let Some(cash) = cash {
            text.push(" ");
            text.push(StyledText::new(Style::Faint, format!("[{cash}]")));
        }
        self.messages.push(Message::Sentence(text));
    }

    /// Ends the open sentence, and adds the round's heading if it is due.
    pub(crate) fn prepare_sentence(&mut self) {
        self.end_sentence();
        if let Some(round) = self.pending_round.take() {
            let heading = tr_styled!(self.language, "round", round).plain();
            self.messages
                .push(Message::Line(StyledText::new(Style::Faint, heading)));
        }
    }

    /// Adds a whole sentence.
    pub(crate) fn note(&mut self, text: StyledText) {
        self.prepare_sentence();
        self.messages.push(Message::Sentence(text));
    }

    /// Tells what `viewer` may know of `events`. `game` is the game as it stands after them.
    pub fn narrate(&mut self, game: &Game, events: &EventLog, viewer: Option<Seat>) {
        let events = events.seen_by(viewer);
        let mut follows_own_line = false;
        for (index, event) in events.iter().enumerate() {
            // A house rule's own line stands for the event that follows it.
            let is_told = follows_own_line;
            follows_own_line = matches!(event, Event::Worded(_));
            if is_told {
                continue;
            }
            match self.clause(game.ruleset(), event) {
                Some(clause) => self.add_clause(game.ruleset(), clause),
                None => self.add_remark(game.ruleset(), &events, event),
            }
            if let Some(sentence) = &mut self.sentence
                && gain(event, sentence.subject) != Euro::ZERO
            {
                let later_gains = events
                    .iter()
                    .skip(index + 1)
                    .map(|later| gain(later, sentence.subject));
                sentence.cash = Some(game.position().cash(sentence.subject) - later_gains.sum());
            }
        }
    }

    fn add_clause(&mut self, ruleset: &Ruleset, (subject, words): Clause) {
        if let Some(sentence) = &mut self.sentence
            && sentence.subject == subject
        {
            sentence.text.push(", ");
            sentence.text.push(words);
            return;
        }
        self.prepare_sentence();
        let text = self
            .language
            .player(&ruleset.edition, subject)
            .and(" ")
            .and(words);
        self.sentence = Some(OpenSentence {
            subject,
            text,
            cash: None,
        });
    }

    /// Tells an event that is no player's doing.
    fn add_remark(&mut self, ruleset: &Ruleset, events: &EventLog, event: Event) {
        let language = self.language;
        let edition = &ruleset.edition;
        match event {
            Event::Round(round) => {
                self.end_sentence();
                self.pending_round = Some(round);
            }
            Event::Turn(_) => self.end_sentence(),
            Event::Ordered(order) => {
                let names = order[..ruleset.players]
                    .iter()
                    .map(|&seat| language.player(edition, seat));
                self.note(tr_styled!(
                    language,
                    "order",
                    players = StyledText::join(names, ", ")
                ));
            }
            Event::Handed { object, .. } => {
                let object = language.name(&edition[object].name);
                self.note(tr_styled!(language, "freed", object));
            }
            Event::Levelled { object, level } => {
                let object = language.name(&edition[object].name);
                self.note(match edition.level_name(level) {
                    Some(name) => {
                        tr_styled!(
                            language,
                            "levelled_by_name",
                            object,
                            name = language.name(name)
                        )
                    }
                    None => tr_styled!(language, "levelled", object, level),
                });
            }
            Event::RolledCommonDie { die, face } => {
                let die = moves::die_name(ruleset, die, language);
                self.note(tr_styled!(language, "common_die", die, face));
            }
            Event::Shuffled(deck) => self.note(tr_styled!(
                language,
                "shuffled",
                deck = moves::deck_name(ruleset, deck, language)
            )),
            Event::Said { text, .. } | Event::Worded(Some(text)) => {
                self.note(language.text(events.text(text), edition))
            }
            _ => {}
        }
    }

    /// The clause for an event that is a player's doing.
    fn clause(&self, ruleset: &Ruleset, event: Event) -> Option<Clause> {
        let language = self.language;
        let edition = &ruleset.edition;
        let at_a_price = |key, offer: Offer, level: u8| {
            let object = language.name(&edition[offer.object].name);
            (
                offer.seat,
                tr_styled!(language, key, object, amount = offer.price, level),
            )
        };
        let die_name = |die: DieId| moves::die_name(ruleset, die, language);
        let card_name = |card: CardId| moves::card_name(ruleset, card, language);
        Some(match event {
            Event::RolledForOrder { seat, face } => (seat, tr_styled!(language, "rolls", face)),
            Event::ExtraTurn(seat) => (seat, tr_styled!(language, "extra_turn")),
            Event::Missed(seat) => (seat, tr_styled!(language, "misses")),
            Event::Threw { seat, big, small } => (seat, tr_styled!(language, "throws", big, small)),
            Event::Moved { seat, square } => {
                let square = language.square(edition, square);
                (seat, tr_styled!(language, "lands", square))
            }
            Event::Paid {
                from,
                to,
                amount,
                cause,
            } => self.payment(ruleset, from, to, amount, cause)?,
            Event::Drew { seat, card } => {
                let card = language.name(&edition[card].name);
                (seat, tr_styled!(language, "draws", card))
            }
            Event::Bought(offer) => at_a_price("buys", offer, 0),
            Event::Declined { seat, why, .. } => (
                seat,
                tr_styled!(language, &format!("declines_{}", why.name())),
            ),
            Event::Invested { offer, level } => at_a_price("invests", offer, level),
            Event::Sold(offer) if offer.price == Euro::ZERO => at_a_price("forfeits", offer, 0),
            Event::Sold(offer) => at_a_price("sells", offer, 0),
            Event::Handed {
                object,
                owner: Some(owner),
            } => {
                let object = language.name(&edition[object].name);
                (owner, tr_styled!(language, "takes", object))
            }
            Event::Detained { seat, turns: 1 } => (seat, tr_styled!(language, "detained")),
            Event::Detained {
                seat,
                turns: turns @ 2..,
            } => (seat, tr_styled!(language, "detained_many", turns)),
            Event::Short(debt) => (
                debt.debtor,
                tr_styled!(language, "short", amount = debt.amount),
            ),
            Event::Bankrupt(seat) => (seat, tr_styled!(language, "bankrupt")),
            Event::Answered(question, option) | Event::ChoseCard(question, Some(option)) => {
                let play = Move::Answer(question.choice, option);
                let mut words = match moves::own_label(ruleset, play, language) {
                    Some(label) => tr_styled!(language, "answers_by_label", label),
                    None => {
                        let choice = moves::step_word(ruleset, question.choice, language);
                        let answer = moves::option_name(ruleset, question.choice, option, language);
                        tr_styled!(language, "answers", choice, answer)
                    }
                };
                if let Some(stake) = names::stake(edition, &Step::Choice(question), language) {
                    words.push(format!(" ({stake})"));
                }
                (question.seat, words)
            }
            Event::ChoseCard(question, None) => {
                let choice = moves::step_word(ruleset, question.choice, language);
                (
                    question.seat,
                    tr_styled!(language, "answers_unseen", choice),
                )
            }
            Event::Sealed { seat, choice } => {
                let choice = moves::step_word(ruleset, choice, language);
                (seat, tr_styled!(language, "seals", choice))
            }
            Event::Used { seat, draft, .. } => (
                seat,
                tr_styled!(
                    language,
                    "uses",
                    action = moves::draft_in_words(ruleset, draft, language)
                ),
            ),
            Event::DrewToHand { seat, deck, card } => {
                let deck = moves::deck_name(ruleset, deck, language);
                match card {
                    Some(card) => (
                        seat,
                        tr_styled!(language, "draws_to_hand", deck, card = card_name(card)),
                    ),
                    None => (seat, tr_styled!(language, "draws_unseen", deck)),
                }
            }
            Event::Kept { seat, .. } => (seat, tr_styled!(language, "keeps")),
            Event::Discarded { seat, card } => (
                seat,
                tr_styled!(language, "discards", card = card_name(card)),
            ),
            Event::Gave { from, to, card, .. } => {
                let player = language.player(edition, to);
                match card {
                    Some(card) => (
                        from,
                        tr_styled!(language, "gives", player, card = card_name(card)),
                    ),
                    None => (from, tr_styled!(language, "gives_unseen", player)),
                }
            }
            Event::RolledDie { seat, die, face } => (
                seat,
                tr_styled!(language, "rolls_die", face, die = die_name(die)),
            ),
            Event::Dealt {
                seat,
                secret,
                number,
            } => {
                let secret = die_name(secret);
                match number {
                    Some(number) => (seat, tr_styled!(language, "dealt", secret, number)),
                    None => (seat, tr_styled!(language, "dealt_unseen", secret)),
                }
            }
            Event::Revealed {
                seat,
                secret,
                number,
            } => {
                let secret = die_name(secret);
                (seat, tr_styled!(language, "reveals", secret, number))
            }
            _ => return None,
        })
    }

    fn payment(
        &self,
        ruleset: &Ruleset,
        from: Party,
        to: Party,
        amount: Euro,
        cause: Cause,
    ) -> Option<Clause> {
        let language = self.language;
        let (subject, key) = match (cause, from.seat()) {
            // These have events of their own, which tell the sum.
            (Cause::Purchase(_) | Cause::Investment(_) | Cause::Sale(_), _) => return None,
            (Cause::Prize, _) => (to.seat()?, "gets_prize"),
            (_, None) => (to.seat()?, "gets"),
            (Cause::Fee(_), Some(payer)) => (payer, "pays_fee"),
            (_, Some(payer)) => (payer, "pays"),
        };
        let creditor = names::party(&ruleset.edition, to, language);
        let mut words = tr_styled!(language, key, amount, creditor);
        if let Cause::Rule(Some(rule)) = cause {
            words.push(format!(" ({})", language.word(&ruleset[rule].name)));
        }
        Some((subject, words))
    }
}

/// What an event adds to a player's cash.
fn gain(event: Event, seat: Seat) -> Euro {
    match event {
        Event::Paid { to, amount, .. } if to == seat.into() => amount,
        Event::Paid { from, amount, .. } if from == seat.into() => -amount,
        _ => Euro::ZERO,
    }
}
