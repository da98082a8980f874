//! A position as numbers, as one seat sees it: the observation of `Europoly-v0`.

use super::entries::{BOUND, Entries, EntryNames, of_rank, squashed};
use super::house_entries::Sight;
use crate::internal::engine::{Form, Position, Ruleset, Scope, StateView, Step};
use crate::internal::nouns::{DeckId, Euro, Id, Seat, numbered};

/// The kinds of decision before the house rules' own.
const KINDS: [&str; 3] = ["buy", "invest", "sell"];

pub(super) struct ObservationEncoder {
    /// One over the sum that counts as 1.
    per_euro: f32,
    /// What seats and places are divided by.
    seats: f32,
    pub has_levels: bool,
    has_ranges: bool,
    has_kept_cards: bool,
}

impl ObservationEncoder {
    pub fn new(ruleset: &Ruleset, unit: Euro, seats: usize) -> Self {
        Self {
            per_euro: 1.0 / unit.0 as f32,
            seats: seats as f32,
            has_ranges: numbered(&ruleset.choices)
                .any(|(id, _)| matches!(ruleset.form(id), Form::Range(_))),
            has_kept_cards: ruleset.edition.keepable_cards().next().is_some(),
            has_levels: ruleset
                .edition
                .objects
                .iter()
                .any(|object| !object.levels.is_empty()),
        }
    }

    pub fn names(&self, ruleset: &Ruleset) -> EntryNames {
        let position = Position::new(ruleset);
        let vars = vec![0; ruleset.slots()];
        let mut names = EntryNames::default();
        self.fill(
            ruleset,
            StateView {
                position: &position,
                vars: &vars,
            },
            Seat::at(0),
            &mut names,
        );
        names
    }

    #[inline(always)]
    pub fn money(&self, sum: Euro) -> f32 {
        (sum.0 as f32 * self.per_euro).min(BOUND)
    }

    /// Writes what `me` sees.
    #[inline(always)]
    pub fn fill(&self, ruleset: &Ruleset, view: StateView, me: Seat, out: &mut impl Entries) {
        let position = view.position;
        let sight = Sight { ruleset, view, me };
        let has_rules = !ruleset.rules.is_empty();
        self.decision(ruleset, position, me, out);
        if has_rules {
            sight.arguments(self, out);
        }
        out.put(
            position.round() as f32 / position.last_round() as f32,
            || "round".into(),
        );
        out.put(
            squashed((position.last_round() - position.round()) as f32) / 10.0,
            || "rounds_left".into(),
        );
        out.put(position.place(me) as f32 / self.seats, || "place".into());
        for (rank, seat) in position.order_from(me).enumerate() {
            self.player(ruleset, view, seat, rank, out);
            if has_rules {
                sight.variables(Scope::Player, seat.index(), |name| of_rank(rank, name), out);
                sight.secrets(seat, rank, out);
                sight.hands(seat, rank, out);
            }
            if self.has_kept_cards {
                sight.kept_cards(seat, rank, out);
            }
        }
        self.board(sight, out);
        if has_rules {
            sight.variables(Scope::Game, 0, str::to_owned, out);
            sight.discards(out);
        }
    }

    /// What is being decided, if it is for `me` to decide.
    #[inline(always)]
    fn decision(&self, ruleset: &Ruleset, position: &Position, me: Seat, out: &mut impl Entries) {
        let is_mine = position.step().decider() == Some(me);
        let step = is_mine.then_some(position.step());
        let plain_kind = match step {
            Some(Step::Buy(_)) => Some(0),
            Some(Step::Invest(_)) => Some(1),
            Some(Step::Sell(_)) => Some(2),
            _ => None,
        };
        out.one_hot(KINDS.len(), plain_kind, |kind| {
            format!("step.{}", KINDS[kind])
        });
        let pending_choice = match step {
            Some(Step::Choice(question) | Step::Argument(question)) => Some(question.choice),
            Some(Step::Act(_)) => ruleset.act(),
            _ => None,
        };
        // An action with arguments is never the step; its arguments are.
        for (id, choice) in
            numbered(&ruleset.choices).filter(|&(id, _)| !ruleset.takes_arguments(id))
        {
            out.put(f32::from(pending_choice == Some(id)), || {
                format!("step.{}", choice.name)
            });
        }

        let edition = &ruleset.edition;
        let (id, amount) = step.map_or((None, None), Step::stake);
        let object = id.map(|id| &edition[id]);
        let price = object.map_or(Euro::ZERO, |object| object.price);
        let fee = object.map_or(Euro::ZERO, |object| position.fee(object));
        out.one_hot(edition.objects.len(), id.map(Id::index), |id| {
            format!("stake.object.{}", edition.objects[id].name.id)
        });
        out.put(self.money(amount.unwrap_or_default()), || {
            "stake.amount".into()
        });
        out.put(self.money(price), || "stake.price".into());
        out.put(self.money(fee), || "stake.fee".into());
        if self.has_ranges {
            let range = if is_mine {
                position.range(ruleset)
            } else {
                None
            };
            let scaled = |number| self.money(Euro(number)).max(-BOUND);
            out.put(range.map_or(0.0, |range| scaled(range.min)), || {
                "stake.min".into()
            });
            out.put(range.map_or(0.0, |range| scaled(range.max)), || {
                "stake.max".into()
            });
        }
    }

    #[inline(always)]
    fn player(
        &self,
        ruleset: &Ruleset,
        view: StateView,
        seat: Seat,
        rank: usize,
        out: &mut impl Entries,
    ) {
        let edition = &ruleset.edition;
        let position = view.position;
        let name = |what: &str| of_rank(rank, what);
        let owned = out.next(edition.objects.len(), |id| {
            name(&format!("owns.{}", edition.objects[id].name.id))
        });
        let mut worth = position.cash(seat);
        let mut fees = Euro::ZERO;
        for id in position.holdings(seat).iter() {
            owned[id.index()] = 1.0;
            worth += edition[id].price;
            fees += position.fee(&edition[id]);
        }
        let is_creditor =
            matches!(position.step(), Step::Sell(debt) if debt.creditor == seat.into());
        out.put(self.money(position.cash(seat)), || name("cash"));
        out.put(self.money(worth), || name("worth"));
        out.put(self.money(fees), || name("fees"));
        out.put(f32::from(!position.is_in(seat)), || name("bankrupt"));
        out.put(f32::from(position.current() == Some(seat)), || {
            name("current")
        });
        out.put(f32::from(is_creditor), || name("creditor"));
        out.put((position.skips(seat) as f32).min(BOUND), || name("skips"));
        out.put(seat.index() as f32 / self.seats, || name("seat"));
        out.put(
            position.eurobank(seat) as f32 / edition.eurobank.len().max(1) as f32,
            || name("eurobank"),
        );
        out.one_hot(
            edition.board.len(),
            Some(position.square(seat).index()),
            |square| name(&format!("square.{square}")),
        );
        if !ruleset.rules.is_empty() {
            out.put(f32::from(position.extra_turns(seat)).min(BOUND), || {
                name("extra_turns")
            });
        }
    }

    /// The objects' levels and variables, and what the players have seen of the piles.
    #[inline(always)]
    fn board(&self, sight: Sight, out: &mut impl Entries) {
        let Sight { ruleset, view, .. } = sight;
        let edition = &ruleset.edition;
        let position = view.position;
        if self.has_levels {
            for object in &edition.objects {
                out.put(position.level(object).into(), || {
                    format!("level.{}", object.name.id)
                });
            }
        }
        for variable in ruleset.variables_of(Scope::Object) {
            for (id, object) in edition.objects() {
                sight.variable(
                    variable,
                    id.index(),
                    |name| format!("{name}.{}", object.name.id),
                    out,
                );
            }
        }
        for (id, deck) in numbered::<DeckId, _>(&edition.decks) {
            let card_id = |slot: usize| &edition[deck.slots[slot]].name.id;
            let name = |slot: usize| {
                let earlier_copies = deck.slots[..slot]
                    .iter()
                    .filter(|&&card| card == deck.slots[slot]);
                match earlier_copies.count() {
                    0 => format!("seen.{}.{}", deck.name.id, card_id(slot)),
                    count => format!("seen.{}.{}.{}", deck.name.id, card_id(slot), count + 1),
                }
            };
            // Where each card that has been seen lies in its pile, from 1 / size at the top to 1 at
            // the bottom.
            let depths = out.next(deck.slots.len(), name);
            let pile = position.pile(id);
            let step = 1.0 / deck.slots.len() as f32;
            for (depth, (slot, is_seen)) in (pile.unseen_count() as i32 + 1..).zip(pile.seen(deck))
            {
                depths[slot] += (depth * i32::from(is_seen)) as f32 * step;
            }
        }
    }
}
