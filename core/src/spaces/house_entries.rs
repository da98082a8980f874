//! The entries of an observation for what house rules add: variables, secrets, cards, and the
//! arguments of an action.

use super::encoder::ObservationEncoder;
use super::entries::{BOUND, Entries, of_rank, squashed};
use crate::internal::engine::{
    ArgumentKind, ArgumentValue, CardCounts, CardPlace, RuleDeck, Ruleset, Scope, StateView,
    ValueKind, Variable, VariableKey, named_by_value,
};
use crate::internal::nouns::{Euro, Id, ObjectId, Seat};

/// A position, and the seat that observes it.
#[derive(Clone, Copy)]
pub(super) struct Sight<'a> {
    pub ruleset: &'a Ruleset,
    pub view: StateView<'a>,
    pub me: Seat,
}

/// Players are told apart by their places after the observer, so that a name means the same to all.
fn rank_word(rank: usize) -> String {
    if rank == 0 {
        "me".into()
    } else {
        format!("opponent{rank}")
    }
}

impl Sight<'_> {
    fn rank_of(self, seat: Seat) -> Option<usize> {
        self.view
            .position
            .order_from(self.me)
            .position(|other| other == seat)
    }

    /// The variables of the game or of one player. `name` makes an entry's name from a variable's.
    #[inline(always)]
    pub fn variables(
        self,
        scope: Scope,
        holder: usize,
        name: impl Fn(&str) -> String,
        out: &mut impl Entries,
    ) {
        for variable in self.ruleset.variables_of(scope) {
            self.variable(variable, holder, &name, out);
        }
    }

    /// A player or an object is one of n. A table's entries for the players are in order of rank.
    #[inline(always)]
    pub fn variable(
        self,
        variable: &Variable,
        holder: usize,
        name: impl Fn(&str) -> String,
        out: &mut impl Entries,
    ) {
        let mut slot = variable.slot + holder;
        if let Some((rank, stride)) = variable.entry_of() {
            let seat = self
                .view
                .position
                .order_from(self.me)
                .nth(rank.index())
                .unwrap_or(rank);
            slot = slot + seat.index() * stride - rank.index() * stride;
        }
        let value = self.view.vars[slot];
        let name = || name(&self.name_by_rank(variable));
        let objects = &self.ruleset.edition.objects;
        match variable.kind {
            ValueKind::Number | ValueKind::Flag => out.put(squashed(value as f32), name),
            ValueKind::Player => {
                let rank = named_by_value(value).and_then(|seat| self.rank_of(seat));
                out.one_hot(self.ruleset.players, rank, |rank| {
                    format!("{}={}", name(), rank_word(rank))
                });
            }
            ValueKind::Object => {
                let index = named_by_value(value).map(ObjectId::index);
                out.one_hot(objects.len(), index, |index| {
                    format!("{}={}", name(), objects[index].name.id)
                });
            }
        }
    }

    fn name_by_rank(self, variable: &Variable) -> String {
        let mut parts = vec![self.ruleset[variable.rule].name.clone()];
        parts.extend(variable.path.iter().map(|key| match key {
            VariableKey::Player { seat, .. } => rank_word(seat.index()),
            _ => key.word(self.ruleset),
        }));
        parts.join(".")
    }

    /// Each of a player's secrets, if the observer may know it.
    pub fn secrets(self, seat: Seat, rank: usize, out: &mut impl Entries) {
        for &secret in &self.ruleset.secrets {
            let die = &self.ruleset[secret.die];
            let known = self.view.secret(secret, seat, Some(self.me));
            let name = |face: usize| of_rank(rank, &format!("secret.{}.{}", die.name, face + 1));
            out.one_hot(
                die.sides.into(),
                known.map(|number| usize::from(number) - 1),
                name,
            );
        }
    }

    /// The size of a player's hand, and the cards that the observer knows to be in it.
    pub fn hands(self, seat: Seat, rank: usize, out: &mut impl Entries) {
        let vars = self.view.vars;
        let hand = CardPlace::Hand(seat);
        for deck in &self.ruleset.decks {
            let size = deck.size_of(vars, hand) as f32;
            out.put(size.min(BOUND), || {
                of_rank(rank, &format!("hand_size.{}", deck.name))
            });
            counts(
                deck,
                deck.known_in(vars, hand, Some(self.me)),
                &|| of_rank(rank, "hand"),
                out,
            );
        }
    }

    pub fn discards(self, out: &mut impl Entries) {
        for deck in &self.ruleset.decks {
            counts(
                deck,
                deck.cards_in(self.view.vars, CardPlace::Discards),
                &|| "discards".into(),
                out,
            );
        }
    }

    /// How many copies of each of the edition's cards a player keeps.
    pub fn kept_cards(self, seat: Seat, rank: usize, out: &mut impl Entries) {
        let edition = &self.ruleset.edition;
        for card in edition.keepable_cards() {
            let copies = self.view.position.copies_kept(edition, seat, card);
            let deck = &edition[edition[card].deck];
            out.put(copies as f32, || {
                of_rank(
                    rank,
                    &format!("kept.{}.{}", deck.name.id, edition[card].name.id),
                )
            });
        }
    }

    /// The arguments that the observer has so far chosen for an action.
    pub fn arguments(self, encoder: &ObservationEncoder, out: &mut impl Entries) {
        let ruleset = self.ruleset;
        let position = self.view.position;
        let draft = position
            .draft()
            .filter(|_| position.step().decider() == Some(self.me));
        for spec in &ruleset.argument_specs {
            let mut chosen = draft.into_iter().flat_map(|draft| draft.arguments(ruleset));
            let value = chosen
                .find(|(other, _)| other.choice == spec.choice)
                .map(|(_, value)| value);
            let name = |option: &str| format!("args.{}={option}", ruleset[spec.choice].name);
            let objects = &ruleset.edition.objects;
            let options = &ruleset[spec.choice].options;
            let entries = match spec.kind {
                ArgumentKind::Number => {
                    out.next(1, |_| format!("args.{}", ruleset[spec.choice].name))
                }
                ArgumentKind::Listed => out.next(options.len(), |index| name(&options[index])),
                ArgumentKind::Player => out.next(ruleset.players, |rank| name(&rank_word(rank))),
                ArgumentKind::Object | ArgumentKind::Objects { .. } => {
                    out.next(objects.len(), |index| name(&objects[index].name.id))
                }
            };
            match value {
                None | Some(ArgumentValue::UnseenCard) => {}
                Some(ArgumentValue::Number(number)) => {
                    entries[0] = encoder.money(Euro(number)).max(-BOUND)
                }
                Some(ArgumentValue::Listed(option)) => entries[option.index()] = 1.0,
                Some(ArgumentValue::Player(seat)) => entries[self.rank_of(seat).unwrap_or(0)] = 1.0,
                Some(ArgumentValue::Object(object)) => entries[object.index()] = 1.0,
                Some(ArgumentValue::Objects(set)) => {
                    set.iter().for_each(|object| entries[object.index()] = 1.0)
                }
            }
        }
    }
}

/// An entry for each kind of card in `deck`.
fn counts(deck: &RuleDeck, cards: CardCounts, prefix: &dyn Fn() -> String, out: &mut impl Entries) {
    let entries = out.next(deck.cards.len(), |kind| {
        format!("{}.{}.{}", prefix(), deck.name, deck.cards[kind])
    });
    for (kind, entry) in entries.iter_mut().enumerate() {
        *entry = cards.of(kind).into();
    }
}
