//! The state and events as JSON, for `state` at the prompt and for Python.

use serde_json::{Value as Json, json};

use super::{Deed, GameView};
use crate::Result;
use crate::internal::engine::{
    Cause, Event, EventLog, Hook, Offer, Question, Ruleset, Scope, Text,
};
use crate::internal::nouns::{CardId, Id, ObjectId, Party, Seat};

impl GameView<'_> {
    /// All that the viewer may know.
    pub fn state(&self) -> Result<Json> {
        if self.game.ruleset().defining(Hook::Label).is_empty() {
            return self.state_with_deeds(&[]);
        }
        self.state_with_deeds(&self.deeds()?)
    }

    /// [`GameView::state`] for a caller who has the [`GameView::deeds`] already.
    pub fn state_with_deeds(&self, deeds: &[Deed]) -> Result<Json> {
        let ruleset = self.game.ruleset();
        let position = &self.state.position;
        let colour = |seat: Seat| ruleset.edition[seat].id.as_str();
        let players: Json = ruleset
            .seats()
            .map(|seat| self.player_json(seat))
            .collect::<Result<_>>()?;
        let mut objects = json!({});
        for (id, object) in ruleset.edition.objects() {
            objects[&object.name.id] = self.object_json(id, deeds);
        }
        Ok(json!({
            "round": position.round(),
            "order": position.order().iter().copied().map(colour).collect::<Json>(),
            "ending": position.ending().map(|ending| ending.name()),
            "winners": position.winners().iter().map(colour).collect::<Json>(),
            "pending": self.pending_json(),
            "players": players,
            "objects": objects,
            "vars": self.game.vars(Scope::Game, 0),
        }))
    }

    fn player_json(&self, seat: Seat) -> Result<Json> {
        let ruleset = self.game.ruleset();
        let position = &self.state.position;
        let mut player = json!({
            "colour": ruleset.edition[seat].id,
            "cash": position.cash(seat),
            "worth": self.worth(seat)?,
            "square": position.square(seat).index(),
            "eurobank": position.eurobank(seat),
            "skips": position.skips(seat),
            "bankrupt": !position.is_in(seat),
            "vars": self.game.vars(Scope::Player, seat.index()),
        });
        if !ruleset.secrets.is_empty() {
            player["secrets"] = self.secrets(seat).collect();
        }
        if let Some(name) = ruleset.edition.player_name(seat) {
            player["name"] = name.into();
        }
        let id_of = |card| Json::from(ruleset.card_id(card));
        if !ruleset.decks.is_empty() {
            player["hand"] = self
                .hand(seat)
                .map_or(Json::Null, |cards| cards.into_iter().map(id_of).collect());
            player["hand_size"] = self.hand_size(seat).into();
        }
        if ruleset.edition.keepable_cards().next().is_some() {
            player["kept"] = position
                .kept_cards(&ruleset.edition, seat)
                .map(id_of)
                .collect();
        }
        if !ruleset.defining(Hook::Status).is_empty() {
            player["status"] = self.in_english(&self.statuses(seat)?);
        }
        Ok(player)
    }

    fn object_json(&self, id: ObjectId, deeds: &[Deed]) -> Json {
        let ruleset = self.game.ruleset();
        let position = &self.state.position;
        let object = &ruleset.edition[id];
        let mut entry = json!({
            "owner": position.owner(object).map(|owner| &ruleset.edition[owner].id),
            "level": position.level(object),
            "vars": self.game.vars(Scope::Object, id.index()),
        });
        if !ruleset.defining(Hook::Label).is_empty() {
            entry["label"] = self.in_english(&deeds[id.index()].labels);
        }
        entry
    }

    fn pending_json(&self) -> Option<Json> {
        let ruleset = self.game.ruleset();
        let position = &self.state.position;
        let step = position.step();
        let moves = position.legal_moves(ruleset);
        let mut pending = json!({
            "kind": ruleset.step_name(step),
            "player": ruleset.edition[step.seat()?].id,
            "moves": moves.into_iter().map(|play| ruleset.spell(play)).collect::<Json>(),
        });
        let (object, amount) = step.stake();
        if let Some(id) = object {
            pending["object"] = json!(ruleset.edition[id].name.id);
        }
        if let Some(amount) = amount {
            pending["amount"] = json!(amount);
        }
        if let Some(range) = position.range(ruleset) {
            pending["range"] = json!(range);
        }
        if let Some(draft) = position.draft() {
            pending["args"] = ruleset.arguments_json(draft);
        }
        Some(pending)
    }

    fn in_english(&self, texts: &[Text]) -> Json {
        let edition = &self.game.ruleset().edition;
        let words: Vec<String> = texts.iter().map(|text| text.english(edition)).collect();
        words.join(", ").into()
    }
}

impl EventLog {
    /// An object for each event. Take out what a viewer may not know first, with
    /// [`EventLog::seen_by`].
    pub fn to_json(&self, ruleset: &Ruleset) -> Vec<Json> {
        let mut all = Vec::new();
        let mut own_line = None;
        for event in self.iter() {
            if let Event::Worded(text) = event {
                own_line = text;
                continue;
            }
            let mut json = self.event_json(event, ruleset);
            if let Some(text) = own_line.take() {
                json["text"] = self.text(text).english(&ruleset.edition).into();
            }
            all.push(json);
        }
        all
    }

    fn event_json(&self, event: Event, ruleset: &Ruleset) -> Json {
        let edition = &ruleset.edition;
        let colour = |seat: Seat| edition[seat].id.as_str();
        let party = |party: Party| party.seat().map(colour);
        let object_id = |object: ObjectId| &edition[object].name.id;
        let by_player = |kind: &str, seat: Seat, details: Json| {
            let mut json = json!({"kind": kind, "player": colour(seat)});
            for (key, value) in details.as_object().into_iter().flatten() {
                json[key] = value.clone();
            }
            json
        };
        let at_a_price = |kind,
                          Offer {
                              seat,
                              object,
                              price,
                          }| {
            by_player(
                kind,
                seat,
                json!({"object": object_id(object), "amount": price}),
            )
        };
        let card_id = |card: Option<CardId>| card.map(|card| ruleset.card_id(card));
        match event {
            Event::RolledForOrder { seat, face } => {
                by_player("order_roll", seat, json!({"face": face}))
            }
            Event::Ordered(order) => {
                let colours: Json = order[..ruleset.players]
                    .iter()
                    .copied()
                    .map(colour)
                    .collect();
                json!({"kind": "order", "order": colours})
            }
            Event::Round(round) => json!({"kind": "round", "round": round}),
            Event::Turn(seat) => by_player("turn", seat, json!({"extra": false})),
            Event::ExtraTurn(seat) => by_player("turn", seat, json!({"extra": true})),
            Event::Missed(seat) => by_player("miss", seat, Json::Null),
            Event::Threw { seat, big, small } => {
                by_player("throw", seat, json!({"big": big, "small": small}))
            }
            Event::Moved { seat, square } => {
                let id = &edition[square].name.id;
                by_player("move", seat, json!({"square": square.index(), "id": id}))
            }
            Event::Paid {
                from,
                to,
                amount,
                cause,
            } => {
                let mut json = json!({
                    "kind": "pay",
                    "from": party(from),
                    "to": party(to),
                    "amount": amount,
                    "why": cause.name(),
                });
                match cause {
                    Cause::Fee(object)
                    | Cause::Purchase(object)
                    | Cause::Investment(object)
                    | Cause::Sale(object) => {
                        json["object"] = json!(object_id(object));
                    }
                    Cause::Rule(rule) => json["rule"] = json!(rule.map(|rule| &ruleset[rule].name)),
                    Cause::Start | Cause::Prize | Cause::Toll | Cause::Card => {}
                }
                json
            }
            Event::Drew { seat, card } => {
                let card = &edition[card];
                let deck = &edition[card.deck];
                by_player(
                    "card",
                    seat,
                    json!({"deck": deck.name.id, "card": card.name.id}),
                )
            }
            Event::Bought(offer) => at_a_price("buy", offer),
            Event::Declined { seat, object, why } => by_player(
                "decline",
                seat,
                json!({"object": object_id(object), "why": why.name()}),
            ),
            Event::Invested { offer, .. } => at_a_price("invest", offer),
            Event::Sold(offer) => at_a_price("sell", offer),
            Event::Handed { object, owner } => {
                json!({"kind": "owner", "object": object_id(object), "owner": owner.map(colour)})
            }
            Event::Levelled { object, level } => {
                json!({"kind": "level", "object": object_id(object), "level": level})
            }
            Event::Detained { seat, turns } => by_player("skip", seat, json!({"turns": turns})),
            Event::Short(debt) => {
                let details = json!({"amount": debt.amount, "to": party(debt.creditor)});
                by_player("short", debt.debtor, details)
            }
            Event::Bankrupt(seat) => by_player("bankrupt", seat, Json::Null),
            Event::Answered(question, option) | Event::ChoseCard(question, Some(option)) => {
                let choice = &ruleset[question.choice].name;
                let option = ruleset.option(question.choice, option);
                by_player(
                    "answer",
                    question.seat,
                    json!({"choice": choice, "option": option}),
                )
            }
            Event::ChoseCard(Question { seat, choice, .. }, None) => {
                let details = json!({"choice": ruleset[choice].name, "option": null});
                by_player("answer", seat, details)
            }
            Event::Used { seat, draft, .. } => {
                let details = json!({
                    "action": ruleset[draft.action].name,
                    "args": ruleset.arguments_json(draft),
                    "move": ruleset.spell_use(draft),
                });
                by_player("use", seat, details)
            }
            // It is a part of the event that follows it.
            Event::Worded(_) => Json::Null,
            Event::RolledCommonDie { die, face } => {
                json!({"kind": "die", "player": null, "die": ruleset[die].name, "face": face})
            }
            Event::DrewToHand { seat, deck, card } => by_player(
                "draw",
                seat,
                json!({"deck": ruleset[deck].name, "card": card_id(card)}),
            ),
            Event::Kept { seat, card } => {
                by_player("keep", seat, json!({"card": ruleset.card_id(card)}))
            }
            Event::Discarded { seat, card } => {
                by_player("discard", seat, json!({"card": ruleset.card_id(card)}))
            }
            Event::Gave { from, to, card, .. } => by_player(
                "give",
                from,
                json!({"to": colour(to), "card": card_id(card)}),
            ),
            Event::Shuffled(deck) => json!({"kind": "shuffle", "deck": ruleset[deck].name}),
            Event::Sealed { seat, choice } => {
                by_player("seal", seat, json!({"choice": ruleset[choice].name}))
            }
            Event::RolledDie { seat, die, face } => {
                by_player("die", seat, json!({"die": ruleset[die].name, "face": face}))
            }
            Event::Dealt {
                seat,
                secret,
                number,
            } => {
                let secret = &ruleset[secret].name;
                by_player("secret", seat, json!({"secret": secret, "number": number}))
            }
            Event::Revealed {
                seat,
                secret,
                number,
            } => {
                let secret = &ruleset[secret].name;
                by_player("reveal", seat, json!({"secret": secret, "number": number}))
            }
            Event::Said { rule, to, text } => {
                let rule = rule.map(|rule| &ruleset[rule].name);
                let text = self.text(text).english(edition);
                match to {
                    Some(seat) => by_player("tell", seat, json!({"rule": rule, "text": text})),
                    None => json!({"kind": "say", "rule": rule, "text": text}),
                }
            }
            Event::Ended { ending, winners } => {
                let winners: Json = winners.iter().map(colour).collect();
                json!({"kind": "end", "ending": ending.name(), "winners": winners})
            }
        }
    }
}
