//! The state and events as JSON, for `state` at the prompt and for Python.

use serde_json::{Value as Json, json};

use super::{Game, Shown};
use crate::Result;
use crate::engine::{Cause, Event, Hook, News, Offer, Question, Ruleset, Scope, Text};
use crate::nouns::{Id, ObjectId, Party, Seat};

impl Game {
    /// What the whole table may know.
    pub fn state(&self) -> Result<Json> {
        self.shown_to(None).state()
    }

    /// The house rules' variables of one holder: a seat's or an object's index, or 0 for the game.
    pub fn vars(&self, scope: Scope, holder: usize) -> serde_json::Map<String, Json> {
        let variables = self.ruleset().variables_of(scope);
        variables
            .map(|variable| {
                (
                    variable.name.clone(),
                    variable.json(self.view().vars, holder),
                )
            })
            .collect()
    }
}

impl Shown<'_> {
    pub fn state(&self) -> Result<Json> {
        let game = self.game;
        let ruleset = self.game.ruleset();
        let position = &self.state.position;
        let colour = |seat: Seat| ruleset.edition[seat].id.as_str();
        let english = |texts: Vec<Text>| {
            Vec::from_iter(texts.iter().map(|text| text.english(&ruleset.edition))).join(", ")
        };
        let player = |seat| {
            let mut player = json!({
                "colour": colour(seat),
                "cash": position.cash(seat),
                "worth": self.worth(seat)?,
                "square": position.square(seat).index(),
                "eurobank": position.eurobank(seat),
                "skips": position.skips(seat),
                "bankrupt": !position.is_in(seat),
                "vars": game.vars(Scope::Player, seat.index()),
            });
            if !ruleset.secrets.is_empty() {
                player["secrets"] = self.secrets(seat).collect();
            }
            if !ruleset.defining(Hook::Status).is_empty() {
                player["status"] = english(self.statuses(seat)?).into();
            }
            Ok(player)
        };
        let objects = ruleset.edition.objects().map(|(id, object)| {
            let owner = position.owner(object).map(colour);
            let vars = game.vars(Scope::Object, id.index());
            let mut entry = json!({"owner": owner, "level": position.level(object), "vars": vars});
            if !ruleset.defining(Hook::Label).is_empty() {
                entry["label"] = english(self.deed(id)?.labels).into();
            }
            Ok((object.name.id.clone(), entry))
        });
        let pending = position.step().seat().map(|seat| {
            let moves: Vec<_> = position.legal_moves(ruleset).into_iter().map(|play| ruleset.spell(play)).collect();
            let mut pending = json!({"kind": ruleset.kind_of(position.step()), "player": colour(seat), "moves": moves});
            let (object, amount) = position.step().stake();
            object.inspect(|&id| pending["object"] = json!(ruleset.edition[id].name.id));
            amount.inspect(|sum| pending["amount"] = json!(sum));
            position.range(ruleset).inspect(|range| pending["range"] = json!(range));
            pending
        });
        Ok(json!({
            "round": position.round(),
            "order": position.order().iter().copied().map(colour).collect::<Json>(),
            "ending": position.ending().map(|ending| ending.name()),
            "winners": position.winners().iter().map(colour).collect::<Json>(),
            "pending": pending,
            "players": ruleset.seats().map(player).collect::<Result<Json>>()?,
            "objects": objects.collect::<Result<Json>>()?,
            "vars": game.vars(Scope::Game, 0),
        }))
    }
}

impl News {
    /// As `viewer` gets it, or with none the whole table.
    pub fn to_json(&self, ruleset: &Ruleset, viewer: Option<Seat>) -> Option<Json> {
        let edition = &ruleset.edition;
        let colour = |seat: Seat| &ruleset.edition[seat].id;
        self.reaches(viewer).then(|| match *self {
            Self::Event(ref event) => event.to_json(ruleset),
            Self::Said { rule, to: None, ref text } => {
                Event::Said { rule, text: text.english(edition) }.to_json(ruleset)
            }
            Self::Said { rule, to: Some(seat), ref text } => {
                let rule = rule.map(|rule| &ruleset[rule].name);
                json!({"kind": "tell", "player": colour(seat), "rule": rule, "text": text.english(edition)})
            }
            Self::Sealed { seat, choice } => {
                json!({"kind": "seal", "player": colour(seat), "choice": ruleset[choice].name})
            }
            Self::Dealt { seat, secret, number } => {
                let number = (viewer == Some(seat)).then_some(number);
                json!({"kind": "secret", "player": colour(seat), "secret": ruleset[secret].name, "number": number})
            }
            Self::Revealed { seat, secret, number } => {
                json!({"kind": "reveal", "player": colour(seat), "secret": ruleset[secret].name, "number": number})
            }
            Self::Levelled { object, level } => {
                json!({"kind": "level", "object": edition[object].name.id, "level": level})
            }
        })
    }
}

impl Event {
    pub fn to_json(&self, ruleset: &Ruleset) -> Json {
        let edition = &ruleset.edition;
        let colour = |seat: Seat| edition[seat].id.as_str();
        let party = |party: Party| party.seat().map(colour);
        let id = |object: ObjectId| &edition[object].name.id;
        let of = |kind: &str, seat: Seat, details: Json| {
            let mut event = json!({"kind": kind, "player": colour(seat)});
            details
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| event[key] = value.clone());
            event
        };
        let deal = |kind, offer: Offer| {
            of(
                kind,
                offer.seat,
                json!({"object": id(offer.object), "amount": offer.price}),
            )
        };
        match *self {
            Self::RolledForOrder { seat, face } => of("order_roll", seat, json!({"face": face})),
            Self::Ordered(order) => {
                json!({"kind": "order", "order": order[..ruleset.players].iter().copied().map(colour).collect::<Json>()})
            }
            Self::Round(round) => json!({"kind": "round", "round": round}),
            Self::Turn(seat) => of("turn", seat, json!({"extra": false})),
            Self::ExtraTurn(seat) => of("turn", seat, json!({"extra": true})),
            Self::Missed(seat) => of("miss", seat, Json::Null),
            Self::Threw { seat, big, small } => {
                of("throw", seat, json!({"big": big, "small": small}))
            }
            Self::Moved { seat, square } => of(
                "move",
                seat,
                json!({"square": square.index(), "id": edition[square].name.id}),
            ),
            Self::Paid {
                from,
                to,
                amount,
                cause,
            } => {
                let mut event = json!({"kind": "pay", "from": party(from), "to": party(to), "amount": amount, "why": cause.name()});
                match cause {
                    Cause::Fee(object)
                    | Cause::Purchase(object)
                    | Cause::Investment(object)
                    | Cause::Sale(object) => {
                        event["object"] = json!(id(object));
                    }
                    Cause::Rule(rule) => {
                        event["rule"] = json!(rule.map(|rule| &ruleset[rule].name))
                    }
                    _ => {}
                }
                event
            }
            Self::Drew { seat, card } => of(
                "card",
                seat,
                json!({"deck": edition[edition[card].deck].name.id, "card": edition[card].name.id}),
            ),
            Self::Bought(offer) => deal("buy", offer),
            Self::Declined { seat, object, why } => of(
                "decline",
                seat,
                json!({"object": id(object), "why": why.name()}),
            ),
            Self::Invested { offer, .. } => deal("invest", offer),
            Self::Sold(offer) => deal("sell", offer),
            Self::Handed { object, owner } => {
                json!({"kind": "owner", "object": id(object), "owner": owner.map(colour)})
            }
            Self::Detained { seat, turns } => of("skip", seat, json!({"turns": turns})),
            Self::Short(debt) => of(
                "short",
                debt.debtor,
                json!({"amount": debt.amount, "to": party(debt.creditor)}),
            ),
            Self::Bankrupt(seat) => of("bankrupt", seat, Json::Null),
            Self::Answered(Question { seat, choice, .. }, option) => of(
                "answer",
                seat,
                json!({"choice": ruleset[choice].name, "option": ruleset.option(choice, option)}),
            ),
            Self::RolledDie { seat, die, face } => {
                of("die", seat, json!({"die": ruleset[die].name, "face": face}))
            }
            Self::Said { rule, ref text } => {
                json!({"kind": "say", "rule": rule.map(|rule| &ruleset[rule].name), "text": text})
            }
            Self::Ended { ending, winners } => {
                json!({"kind": "end", "ending": ending.name(), "winners": winners.iter().map(colour).collect::<Json>()})
            }
        }
    }
}
