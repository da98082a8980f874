//! An action with arguments, while they are being chosen.
//!
//! One move begins the action, and each argument is then a step of its own. A set of objects takes
//! a move for each object, and `pass` to close it.

use super::{Form, Move, Position, Ruleset};
use crate::internal::nouns::{ChoiceId, Id, ObjectId, OptionId, Seat, Set, ones};

pub(crate) const MAX_ARGUMENTS: usize = 6;
/// How an empty set of objects is spelt.
pub(crate) const EMPTY_SET: &str = "-";
/// How a card is spelt for a viewer who may not know it.
pub(crate) const UNSEEN_CARD: &str = "?";
/// The value of such a card in a draft.
pub(crate) const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct ArgumentSpec {
    pub action: ChoiceId,
    /// The entry among the ruleset's choices that has its options. It is named `ACTION.KEY`.
    pub choice: ChoiceId,
    /// Its key in the rule's `args`.
    pub key: String,
    pub kind: ArgumentKind,
    /// Whose objects can be chosen, if not anybody's.
    pub owner: Option<ObjectOwner>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ObjectOwner {
    /// The player who uses the action.
    User,
    /// The player who is the argument at this index.
    Argument(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgumentKind {
    /// One of a list of words or numbers.
    Listed,
    /// Its options are the seats.
    Player,
    /// Its options are the objects.
    Object,
    /// A number of a range.
    Number,
    /// A set of `least` to `most` objects. Its options are `pass`, and then the objects.
    Objects { least: usize, most: usize },
}

/// An argument that has been chosen.
#[derive(Clone, Copy)]
pub(crate) enum ArgumentValue {
    Listed(OptionId),
    Player(Seat),
    Object(ObjectId),
    Number(i64),
    Objects(Set<ObjectId>),
    /// A card that another player has chosen.
    UnseenCard,
}

/// Which of an action's arguments are cards, by a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CardArguments(u8);

/// An action, with the arguments that have been chosen for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draft {
    pub(crate) action: ChoiceId,
    /// How many of the arguments are settled.
    pub(crate) chosen: u8,
    /// By argument: the index of its option, or for a set a bit for each object.
    pub(crate) values: [u32; MAX_ARGUMENTS],
}

/// The arguments that a rule advises, as in [`Draft::values`]. It need not advise all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ArgumentPlan(pub [Option<u32>; MAX_ARGUMENTS]);

/// The option that closes a set.
pub(crate) fn closing_option() -> OptionId {
    OptionId::at(0)
}

/// The option that adds `object` to a set.
fn adding_option(object: ObjectId) -> OptionId {
    OptionId::at(object.index() + 1)
}

fn objects_in(bits: u32) -> Set<ObjectId> {
    Set::of_bits(bits.into())
}

impl Draft {
    pub(crate) fn new(action: ChoiceId) -> Self {
        Self {
            action,
            chosen: 0,
            values: [0; _],
        }
    }

    /// The argument that is to be chosen next. There is none once the draft is complete.
    pub(crate) fn next_argument<'a>(&self, ruleset: &'a Ruleset) -> Option<&'a ArgumentSpec> {
        ruleset.arguments(self.action).get(usize::from(self.chosen))
    }

    /// The objects that are so far in the set that is being chosen.
    pub(crate) fn open_set(&self) -> Set<ObjectId> {
        objects_in(
            self.values
                .get(usize::from(self.chosen))
                .copied()
                .unwrap_or(0),
        )
    }

    /// The draft without the set that is being chosen.
    pub(crate) fn settled(mut self) -> Self {
        self.values[usize::from(self.chosen)..].fill(0);
        self
    }

    /// The draft as the other players see it.
    pub(crate) fn without_cards(mut self, CardArguments(cards): CardArguments) -> Self {
        for index in ones(cards.into()).filter(|&index| index < self.chosen.into()) {
            self.values[index] = UNSEEN;
        }
        self
    }

    pub(crate) fn has_unseen_card(self, ruleset: &Ruleset) -> bool {
        self.arguments(ruleset)
            .any(|(_, value)| matches!(value, ArgumentValue::UnseenCard))
    }

    /// The options that the declaration of the next argument, `spec`, permits to `user`: a set must
    /// stay within its sizes, and an object must have the right owner. A number has no such list.
    #[inline]
    pub(crate) fn permitted(
        &self,
        ruleset: &Ruleset,
        spec: &ArgumentSpec,
        user: Seat,
        position: &Position,
    ) -> Set<OptionId> {
        let all = Set::<OptionId>::first(ruleset[spec.choice].options.len()).bits();
        let objects = match spec.owner {
            None => u64::MAX,
            Some(ObjectOwner::User) => position.holdings(user).bits(),
            Some(ObjectOwner::Argument(argument)) => position
                .holdings(Seat::at(self.values[argument] as usize))
                .bits(),
        };
        let ArgumentKind::Objects { least, most } = spec.kind else {
            return Set::of_bits(all & objects);
        };
        let chosen = self.open_set();
        let addable = if chosen.len() == most {
            0
        } else {
            objects & !chosen.bits()
        };
        // The first option closes the set, and the objects follow it.
        Set::of_bits(all & (addable << 1 | u64::from(chosen.len() >= least)))
    }

    /// Whether the declaration of the next argument permits `option`.
    pub(crate) fn permits(
        &self,
        ruleset: &Ruleset,
        spec: &ArgumentSpec,
        option: OptionId,
        user: Seat,
        position: &Position,
    ) -> bool {
        spec.kind == ArgumentKind::Number
            || self
                .permitted(ruleset, spec, user, position)
                .contains(option)
    }

    /// The draft after `option` is chosen for its next argument, which is of this `kind`.
    pub(crate) fn after(mut self, kind: ArgumentKind, option: OptionId) -> Self {
        self.choose(kind, option);
        self
    }

    /// [`Draft::after`], in place. That saves a copy of the draft, which counts in a search.
    pub(crate) fn choose(&mut self, kind: ArgumentKind, option: OptionId) {
        let value = &mut self.values[usize::from(self.chosen)];
        match kind {
            ArgumentKind::Objects { .. } if option == closing_option() => self.chosen += 1,
            ArgumentKind::Objects { .. } => *value |= 1 << (option.index() - 1),
            _ => {
                *value = option.index() as u32;
                self.chosen += 1;
            }
        }
    }

    /// The arguments so far. A set that is being chosen counts once it has an object.
    pub(crate) fn arguments(
        self,
        ruleset: &Ruleset,
    ) -> impl Iterator<Item = (&ArgumentSpec, ArgumentValue)> {
        let count = usize::from(self.chosen) + usize::from(!self.open_set().is_empty());
        let specs = ruleset.arguments(self.action).iter().take(count);
        specs.zip(self.values).map(|(spec, stored)| {
            let index = stored as usize;
            let value = match (spec.kind, ruleset.form(spec.choice)) {
                (_, Form::Range(range)) => ArgumentValue::Number(range.number(OptionId::at(index))),
                (ArgumentKind::Player, _) => ArgumentValue::Player(Seat::at(index)),
                (ArgumentKind::Object, _) => ArgumentValue::Object(ObjectId::at(index)),
                (ArgumentKind::Objects { .. }, _) => ArgumentValue::Objects(objects_in(stored)),
                _ if stored == UNSEEN => ArgumentValue::UnseenCard,
                _ => ArgumentValue::Listed(OptionId::at(index)),
            };
            (spec, value)
        })
    }

    /// The move after this draft among `moves`, which begin an action, if they lead through it.
    pub(crate) fn next_among(self, ruleset: &Ruleset, moves: &[Move]) -> Option<Move> {
        let (&Move::Answer(action, _), arguments) = moves.split_first()? else {
            return None;
        };
        let mut draft = Self::new(action);
        for &play in arguments {
            if draft == self {
                return Some(play);
            }
            let Move::Answer(_, option) = play else {
                return None;
            };
            draft = draft.after(draft.next_argument(ruleset)?.kind, option);
        }
        None
    }

    /// The moves that have led to it, from the one that began the action.
    pub(crate) fn moves(self, ruleset: &Ruleset) -> Vec<Move> {
        let mut moves = vec![Move::Answer(self.action, OptionId::at(0))];
        for (index, (spec, value)) in self.arguments(ruleset).enumerate() {
            let answer = |option| Move::Answer(spec.choice, option);
            let ArgumentValue::Objects(objects) = value else {
                moves.push(answer(OptionId::at(self.values[index] as usize)));
                continue;
            };
            moves.extend(objects.iter().map(adding_option).map(answer));
            if index < usize::from(self.chosen) {
                moves.push(answer(closing_option()));
            }
        }
        moves
    }
}

impl ArgumentPlan {
    /// The option that takes `draft` towards the plan, if the plan has its next argument.
    pub fn next_option(self, draft: Draft, kind: ArgumentKind) -> Option<OptionId> {
        let wanted = self.0[usize::from(draft.chosen)]?;
        let ArgumentKind::Objects { .. } = kind else {
            return Some(OptionId::at(wanted as usize));
        };
        let missing = objects_in(wanted)
            .iter()
            .find(|&object| !draft.open_set().contains(object));
        Some(missing.map_or(closing_option(), adding_option))
    }
}

impl Ruleset {
    /// The arguments of an action, in order. An action with `options` has none.
    #[inline]
    pub(crate) fn arguments(&self, action: ChoiceId) -> &[ArgumentSpec] {
        &self.argument_specs[self.argument_ranges[action.index()].clone()]
    }

    #[doc(hidden)]
    pub fn takes_arguments(&self, action: ChoiceId) -> bool {
        !self.arguments(action).is_empty()
    }

    pub(crate) fn card_arguments(&self, action: ChoiceId) -> CardArguments {
        let specs = self.arguments(action).iter().enumerate();
        let cards = specs.filter(|(_, spec)| self.card_choices.contains(spec.choice));
        CardArguments(cards.map(|(index, _)| 1 << index).sum())
    }

    /// The argument that `choice` stands for, if it is one.
    pub(crate) fn argument(&self, choice: ChoiceId) -> Option<&ArgumentSpec> {
        self.argument_specs
            .iter()
            .find(|spec| spec.choice == choice)
    }

    /// The move that gives up the action whose arguments are being chosen. It is legal at every
    /// argument but never listed, so that no bot or policy goes round in a circle.
    pub(crate) fn cancel_move(&self) -> Option<Move> {
        self.act().map(|act| Move::Answer(act, OptionId::at(0)))
    }
}
