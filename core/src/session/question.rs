//! The pending step in words: the question, the moves that answer it, and the end of the game.

use std::cmp::Reverse;

use super::{SeatView, typed_moves};
use crate::internal::engine::{ArgumentKind, Ending, Move, Offer, Question, Step};
use crate::internal::game::GameView;
use crate::internal::narration::{Align, Message, StyledText, moves, names};
use crate::internal::nouns::ObjectId;
use crate::internal::words::{CANCEL, CommandWord};
use crate::{Fault, Result, tr, tr_styled};

impl SeatView<'_> {
    /// The pending step as a question to the player who must move. At the end, it says who has won.
    pub fn question(&self) -> Result<StyledText> {
        self.question_for(*self.game().position().step())
    }

    /// [`SeatView::question`], but a rule whose own wording fails is asked in general words, so
    /// that a program can still play it.
    pub fn question_or_default(&self) -> Result<StyledText> {
        match self.question() {
            Err(error) if error.fault() == Fault::Script => {
                Ok(tr_styled!(self.language, "ask_any"))
            }
            question => question,
        }
    }

    /// The question for `step`, which is the pending step or the throw that follows its actions.
    pub fn question_for(&self, step: Step) -> Result<StyledText> {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let edition = &ruleset.edition;
        let seat = step.seat().unwrap_or_default();
        let player = language.player(edition, seat);
        let cash = self.game().position().cash(seat);
        let roll = language.spell(CommandWord::Roll);
        Ok(match step {
            Step::Over(ending) => self.result(ending),
            Step::Order(_) => tr_styled!(language, "ask_order", player, roll),
            Step::Dice(_) => tr_styled!(language, "ask_faces", player, roll),
            Step::Die(_, die) | Step::CommonDie(_, die) => {
                let sides = ruleset[die].sides;
                let die = moves::die_name(ruleset, die, language);
                tr_styled!(language, "ask_die", player, die, roll, sides)
            }
            Step::Card(_, deck) => {
                let deck = language.name(&edition[deck].name);
                tr_styled!(language, "ask_card", player, deck)
            }
            Step::HandCard(_, deck) => {
                let deck = moves::deck_name(ruleset, deck, language);
                tr_styled!(language, "ask_card", player, deck)
            }
            Step::Argument(question) => {
                let question = self.arguments_question(question)?;
                tr_styled!(language, "ask_choice", player, question)
            }
            Step::Buy(Offer { object, price, .. }) => {
                let fee = self.board().deed(object)?.fee;
                let object = language.name(&edition[object].name);
                tr_styled!(
                    language,
                    "ask_buy",
                    player,
                    object,
                    price,
                    fee,
                    left = cash - price
                )
            }
            Step::Invest(Offer { object, price, .. }) => {
                let board = self.board();
                let fee = board.deed(object)?.fee;
                let next = board.next_fee(object)?;
                let object = language.name(&edition[object].name);
                let left = cash - price;
                tr_styled!(
                    language,
                    "ask_invest",
                    player,
                    object,
                    price,
                    fee,
                    next,
                    left
                )
            }
            Step::Sell(debt) => {
                let creditor = names::party(edition, debt.creditor, language);
                tr_styled!(
                    language,
                    "ask_sell",
                    player,
                    creditor,
                    amount = debt.amount,
                    cash
                )
            }
            Step::Act(_) => {
                let pass = moves::spell(ruleset, Move::Pass, language);
                tr_styled!(language, "ask_act", player, pass)
            }
            Step::Choice(question) => {
                let question = self.house_rules_question(question)?;
                tr_styled!(language, "ask_choice", player, question)
            }
        })
    }

    /// A house rule's question in its own words, followed by what is at stake.
    fn house_rules_question(&self, question: Question) -> Result<String> {
        let language = self.language;
        let edition = &self.game().ruleset().edition;
        let board = self.board();
        let words = match board.prompt()? {
            Some(text) => language.text(&text, edition).plain(),
            None => tr!(language, "ask_any"),
        };
        let mut stake = Vec::new();
        if let Some(amount) = question.amount {
            stake.push(amount.to_string());
        }
        if let Some(object) = question.object {
            let name = language.name(&edition[object].name);
            stake.push(format!("{name} ({})", self.terms(&board, object)?));
        }
        if stake.is_empty() {
            return Ok(words);
        }
        Ok(format!(
            "{words} {}",
            tr!(language, "ask_stake", stake = stake.join(", "))
        ))
    }

    /// The question for an action's next argument, and how to answer it or go back.
    fn arguments_question(&self, question: Question) -> Result<String> {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let mut sentences = Vec::new();
        if let Some(text) = self.board().prompt()? {
            sentences.push(language.text(&text, &ruleset.edition).plain());
        } else if let Some(draft) = self.board().position().draft() {
            let action = moves::draft_in_words(ruleset, draft, language);
            let argument = moves::step_word(ruleset, question.choice, language);
            sentences.push(tr!(language, "ask_argument", action, argument));
        }
        if let Some(ArgumentKind::Objects { .. }) =
            ruleset.argument(question.choice).map(|spec| spec.kind)
        {
            sentences.push(tr!(language, "ask_set"));
        }
        let was_asked = self.game().position().before_draft().is_none();
        sentences.push(tr!(
            language,
            if was_asked {
                "ask_give_up"
            } else {
                "ask_cancel"
            },
            cancel = language.word(CANCEL)
        ));
        Ok(sentences.join(" "))
    }

    pub(super) fn terms(&self, board: &GameView, object: ObjectId) -> Result<String> {
        let edition = &self.game().ruleset().edition;
        Ok(names::terms(
            edition,
            object,
            &board.deed(object)?,
            self.language,
        ))
    }

    /// The legal moves, each with what it is about. There is no menu for two moves that need no
    /// explanation, such as `pass` and `buy`.
    pub fn menu(&self) -> Result<Option<Message>> {
        let game = self.game();
        if game.position().range(game.ruleset()).is_some() {
            let numbers = typed_moves::summary(&self.board(), self.language);
            return Ok(Some(Message::IndentedLine(numbers.into())));
        }
        let board = self.board();
        let mut rows = Vec::new();
        let mut is_explained = false;
        for (number, play) in (1..).zip(board.legal_moves()) {
            let mut spelt = moves::spell(game.ruleset(), play, self.language);
            // A card can be typed by its number, since its id may need another keyboard.
            if let Move::Card(_) = play {
                spelt = format!("{number}  {spelt}");
            }
            let explanation = self.explanation(&board, play)?;
            is_explained |= explanation.is_some();
            rows.push(vec![spelt.into(), explanation.unwrap_or_default().into()]);
        }
        if rows.len() == 2 && !is_explained {
            return Ok(None);
        }
        Ok(Some(Message::Table {
            columns: &[Align::Left, Align::Left],
            rows,
        }))
    }

    /// A move's label, and the terms of the object that it names; or the text of its card.
    fn explanation(&self, board: &GameView, play: Move) -> Result<Option<String>> {
        let ruleset = self.game().ruleset();
        if let Move::Card(card) = play {
            return Ok(Some(moves::card_name(ruleset, card, self.language)));
        }
        // An object's terms say more than a label that all the objects share.
        match self.object_named_by(play) {
            Some(object) => self.terms(board, object).map(Some),
            None => Ok(moves::own_label(ruleset, play, self.language)),
        }
    }

    /// Who has won, and why.
    fn result(&self, ending: Ending) -> StyledText {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let position = self.game().position();
        let mut names: Vec<StyledText> = position
            .winners()
            .iter()
            .map(|seat| language.player(&ruleset.edition, seat))
            .collect();
        let was_judged = ruleset.judges() && !names.is_empty();
        let key = if was_judged {
            format!("end_judged_{}", ending.name())
        } else {
            format!("end_{}", ending.name())
        };

        let last = names.pop().unwrap_or_default();
        let winners = if names.is_empty() {
            last
        } else {
            StyledText::join(names, ", ")
                .and(format!(" {} ", tr!(language, "and")))
                .and(last)
        };
        tr_styled!(language, &key, winners, rounds = position.round())
    }

    /// Every player's cash, worth and secrets, from the winners down.
    pub fn standings(&self) -> Result<Message> {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let position = self.game().position();
        let board = self.board();
        let mut ranked = Vec::new();
        for seat in ruleset.seats() {
            ranked.push((seat, board.worth(seat)?));
        }
        ranked.sort_by_key(|&(seat, worth)| {
            Reverse((
                position.winners().contains(seat),
                position.is_in(seat),
                worth,
            ))
        });

        let headings = vec![
            StyledText::default(),
            tr_styled!(language, "board_cash"),
            tr_styled!(language, "board_worth"),
        ];
        let mut rows = vec![headings];
        for (seat, worth) in ranked {
            let mut notes = names::secrets(&board, seat, language);
            notes.extend(names::hand(&board, seat, language));
            if !position.is_in(seat) {
                notes.insert(0, tr!(language, "board_bankrupt"));
            }
            let player = language.player(&ruleset.edition, seat);
            rows.push(vec![
                player,
                position.cash(seat).into(),
                worth.into(),
                notes.join(", ").into(),
            ]);
        }
        Ok(Message::Table {
            columns: &[Align::Left, Align::Right, Align::Right, Align::Left],
            rows,
        })
    }
}
