//! An edition, the size of the table, and what the house rules declare: immutable and shared.

use serde_json::{Map, Value as Json};

use super::rule_deck::DECK_SLOTS;
use super::tariff::Tariff;
use super::wording::Wording;
use super::{ArgumentSpec, CardCounts, Form, Hook, RuleDeck, Scope, Text, Variable};
use crate::internal::edition::{Edition, MAX_ROUNDS};
use crate::internal::nouns::{
    ChoiceId, DieId, Id, OptionId, RuleDeckId, RuleId, Seat, Set, Square, lookups,
};
use crate::internal::prefetch::prefetch;
use crate::internal::words::Word;
use crate::{Error, Fault, Result, phrase};

/// How many values the house rules' variables may hold.
pub(crate) const MAX_SLOTS: usize = 256;

#[derive(Clone, Debug)]
pub struct Ruleset {
    pub edition: Edition,
    pub players: usize,
    /// The agreed duration (S13).
    pub rounds: Option<u32>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub choices: Vec<Choice>,
    pub dice: Vec<Die>,
    /// By rule.
    pub(crate) abouts: Vec<Text>,
    /// By choice.
    forms: Vec<Form>,
    /// Each action, with how often it may be used in a turn.
    actions: Vec<(ChoiceId, u8)>,
    /// By choice: where an action's arguments lie among `argument_specs`.
    pub(super) argument_ranges: Vec<std::ops::Range<usize>>,
    /// The choices that can be put to one player, and to everyone at once.
    pub(crate) askable: Set<ChoiceId>,
    pub(crate) sealable: Set<ChoiceId>,
    /// The choices that have a `when`.
    pub(crate) conditional: Set<ChoiceId>,
    /// The choices, actions and arguments whose options are cards. Only its player sees the card.
    pub(crate) card_choices: Set<ChoiceId>,
    /// The arguments of all the actions, in the order of their choices.
    pub(crate) argument_specs: Vec<ArgumentSpec>,
    pub(crate) secrets: Vec<Secret>,
    pub(crate) decks: Vec<RuleDeck>,
    pub(crate) wording: Wording,
    pub(super) tariff: Tariff,
    defining: [Set<RuleId>; Hook::ALL.len()],
    /// The slots of the variables and the secrets. Those of the decks follow them.
    slots: usize,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub about: String,
    pub params: Map<String, Json>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub rule: RuleId,
    pub name: String,
    pub options: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Die {
    pub rule: RuleId,
    pub name: String,
    pub sides: u8,
}

/// A number that each player is dealt, by a die whose face only they see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Secret {
    pub die: DieId,
    /// Where the first seat's number lies among the variables. The number is 0 until it is dealt,
    /// and negative once it is revealed.
    pub slot: usize,
}

impl Ruleset {
    /// A table with no house rules yet.
    pub(crate) fn new(edition: Edition, players: usize, rounds: Option<u32>) -> Result<Self> {
        let most = edition.colours.len();
        if !(2..=most).contains(&players) {
            let why = if most == 2 {
                phrase!("this edition takes 2 players, not {}", players)
            } else {
                phrase!("this edition takes 2 to {} players, not {}", most, players)
            };
            return Err(Error::of(Fault::Usage, why));
        }
        if let Some(rounds) = rounds
            && !(1..=MAX_ROUNDS).contains(&rounds)
        {
            return Err(Error::of(
                Fault::Usage,
                phrase!("a game lasts 1 to {} rounds, not {}", MAX_ROUNDS, rounds),
            ));
        }
        let tariff = Tariff::new(&edition);
        Ok(Self {
            edition,
            players,
            rounds,
            rules: Vec::new(),
            variables: Vec::new(),
            choices: Vec::new(),
            dice: Vec::new(),
            abouts: Vec::new(),
            forms: Vec::new(),
            actions: Vec::new(),
            argument_ranges: Vec::new(),
            askable: Set::EMPTY,
            sealable: Set::EMPTY,
            conditional: Set::EMPTY,
            card_choices: Set::EMPTY,
            argument_specs: Vec::new(),
            secrets: Vec::new(),
            decks: Vec::new(),
            wording: Wording::default(),
            tariff,
            defining: [Set::EMPTY; _],
            slots: 0,
        })
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.players).map(Seat::at)
    }

    /// Asks the processor for what a turn reads.
    pub(crate) fn prefetch(&self) {
        let edition = &self.edition;
        prefetch(std::slice::from_ref(edition));
        prefetch(&edition.objects);
        prefetch(&edition.decks);
        prefetch(&edition.cards);
        if !self.rules.is_empty() {
            prefetch(&self.defining);
            prefetch(&self.variables);
            prefetch(&self.forms);
            prefetch(&self.argument_ranges);
        }
        self.tariff
            .prefetch(edition.board.len(), edition.eurobank.len());
        for deck in &edition.decks {
            prefetch(&deck.slots);
        }
    }

    /// The seat of a number that a user gave.
    pub fn seat(&self, number: usize) -> Result<Seat> {
        self.seats().nth(number).ok_or_else(|| {
            Error::usage(format!(
                "the seats are 0 to {}, not {number}",
                self.players - 1
            ))
        })
    }

    /// The square of the main track that is `steps` ahead of `from`.
    #[inline]
    pub(crate) fn ahead(&self, from: Square, steps: i64) -> Square {
        self.tariff.board.ahead(from, steps)
    }

    pub(crate) fn define(&mut self, rule: RuleId, hook: Hook) {
        self.defining[hook as usize].insert(rule);
    }

    #[inline]
    pub(crate) fn defining(&self, hook: Hook) -> Set<RuleId> {
        self.defining[hook as usize]
    }

    /// Finds room in the state for a value for each holder, and returns the first slot.
    pub(crate) fn reserve(&mut self, scope: Scope) -> Result<usize, String> {
        let slot = self.slots;
        self.slots += self.holders(scope);
        if self.slots > MAX_SLOTS || self.variables.len() == MAX_SLOTS {
            return Err(format!(
                "the rules' variables hold more than {MAX_SLOTS} values, counting one for each player or object"
            ));
        }
        self.place_decks();
        Ok(slot)
    }

    /// `cards` are the ids of its kinds of card.
    pub(crate) fn add_deck(
        &mut self,
        rule: RuleId,
        name: String,
        cards: Vec<String>,
        copies: CardCounts,
    ) {
        let first_card = self.edition.cards.len() + self.rule_cards().count();
        self.decks.push(RuleDeck {
            rule,
            name,
            cards,
            copies,
            first_card,
            slot: 0,
        });
        self.place_decks();
    }

    fn place_decks(&mut self) {
        for (index, deck) in self.decks.iter_mut().enumerate() {
            deck.slot = self.slots + index * DECK_SLOTS;
        }
    }

    pub(crate) fn add_choice(&mut self, choice: Choice, form: Form) -> ChoiceId {
        self.choices.push(choice);
        self.forms.push(form);
        self.argument_ranges.push(0..0);
        let id = ChoiceId::at(self.forms.len() - 1);
        if let Form::Action(most) = form {
            self.actions.push((id, most));
        }
        id
    }

    /// An action's arguments must be added one after another.
    pub(crate) fn add_argument(&mut self, spec: ArgumentSpec) {
        let range = &mut self.argument_ranges[spec.action.index()];
        let end = self.argument_specs.len() + 1;
        *range = end - range.len() - 1..end;
        self.argument_specs.push(spec);
    }

    pub fn form(&self, choice: ChoiceId) -> Form {
        self.forms[choice.index()]
    }

    pub(crate) fn is_action(&self, choice: ChoiceId) -> bool {
        matches!(self.form(choice), Form::Action(_))
    }

    pub fn about(&self, rule: RuleId) -> &Text {
        &self.abouts[rule.index()]
    }

    /// An option as the word of a move.
    pub fn option(&self, choice: ChoiceId, option: OptionId) -> String {
        match self.form(choice) {
            Form::Range(range) => range.number(option).to_string(),
            _ => self[choice].options[option.index()].clone(),
        }
    }

    /// Each action, with how often it may be used in a turn.
    pub(crate) fn actions(&self) -> impl Iterator<Item = (ChoiceId, u8)> {
        self.actions.iter().copied()
    }

    /// The entry in `choices` that reserves the name `act`, if any rule has actions. It is the
    /// last.
    pub(crate) fn act(&self) -> Option<ChoiceId> {
        (self.forms.last() == Some(&Form::Act)).then(|| ChoiceId::at(self.forms.len() - 1))
    }

    pub(crate) fn secret(&self, die: DieId) -> Option<Secret> {
        self.secrets
            .iter()
            .copied()
            .find(|secret| secret.die == die)
    }

    /// Whether one player can know what another does not.
    pub fn hides(&self) -> bool {
        self.has_private_knowledge() || !self.sealable.is_empty()
    }

    /// Whether players have secrets or hidden hands, which a rule's functions can read.
    #[doc(hidden)]
    pub fn has_private_knowledge(&self) -> bool {
        !self.secrets.is_empty() || !self.decks.is_empty()
    }

    /// Whether a rule has words of its own for how a player or an object stands.
    pub fn describes(&self, rule: &str, scope: Scope) -> bool {
        let hook = if scope == Scope::Player {
            Hook::Status
        } else {
            Hook::Label
        };
        scope != Scope::Game && self.defining(hook).iter().any(|id| self[id].name == rule)
    }

    /// Whether a rule names the winners, so that a bankrupt player's game is not yet lost.
    pub fn judges(&self) -> bool {
        !self.defining(Hook::OnEnd).is_empty()
    }

    /// How many values a variable of this scope has.
    pub(crate) fn holders(&self, scope: Scope) -> usize {
        match scope {
            Scope::Game => 1,
            Scope::Player => self.players,
            Scope::Object => self.edition.objects.len(),
        }
    }

    /// How many values the state has for all the variables, secrets and decks.
    pub(crate) fn slots(&self) -> usize {
        self.slots + self.decks.len() * DECK_SLOTS
    }
}

lookups!(Ruleset: RuleId => rules: Rule, ChoiceId => choices: Choice, DieId => dice: Die);
lookups!(Ruleset: RuleDeckId => decks: RuleDeck);
