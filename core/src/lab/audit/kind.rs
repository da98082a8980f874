//! The kinds of decision. Each action is one of its own, though all share the step `act`.

use crate::engine::{Form, Move, Position, Ruleset, Step};
use crate::nouns::{ChoiceId, OptionId, numbered};

pub(super) struct Kind {
    pub name: String,
    /// If it is a house rule's.
    pub choice: Option<ChoiceId>,
    pub is_action: bool,
    /// Each option's word and move, with a number as its rung. Of an action, the first is to leave
    /// it unused.
    pub options: Vec<(String, Move)>,
}

impl Kind {
    pub fn all(ruleset: &Ruleset) -> Vec<Self> {
        let own = |name: &str, options| Self {
            name: name.into(),
            choice: None,
            is_action: false,
            options,
        };
        let edition = &ruleset.edition;
        let worded = |play| (ruleset.spell(play), play);
        let mut all = vec![own("buy", [Move::Pass, Move::Buy].map(worded).into())];
        if edition
            .objects
            .iter()
            .any(|object| !object.levels.is_empty())
        {
            all.push(own("invest", [Move::Pass, Move::Invest].map(worded).into()));
        }
        all.push(own(
            "sell",
            edition
                .objects()
                .map(|(id, object)| (object.name.id.clone(), Move::Sell(id)))
                .collect(),
        ));
        for (id, choice) in
            numbered(&ruleset.choices).filter(|&(id, _)| ruleset.form(id) != Form::Act)
        {
            let is_action = matches!(ruleset.form(id), Form::Action(_));
            let listed = numbered::<OptionId, _>(&choice.options)
                .map(|(at, word)| (word.clone(), Move::Answer(id, at)));
            // An action over objects or players has a `pass` of its own, which is never open.
            let listed = listed.filter(|(word, _)| !(is_action && word == "pass"));
            let options = is_action
                .then(|| worded(Move::Pass))
                .into_iter()
                .chain(listed)
                .collect();
            all.push(Self {
                name: choice.name.clone(),
                choice: Some(id),
                is_action,
                options,
            });
        }
        all
    }

    /// Whether the pending step is, or holds, a decision of this kind.
    pub fn is_at(&self, position: &Position) -> bool {
        match position.step() {
            step if step.is_act() => {
                self.is_action && position.listed().any(|play| self.owns(play))
            }
            Step::Choice(question) => self.choice == Some(question.choice),
            Step::Buy(_) => self.choice.is_none() && self.name == "buy",
            Step::Invest(_) => self.choice.is_none() && self.name == "invest",
            Step::Sell(_) => self.choice.is_none() && self.name == "sell",
            _ => false,
        }
    }

    pub fn owns(&self, play: Move) -> bool {
        matches!(play, Move::Answer(choice, _) if Some(choice) == self.choice)
    }

    /// The option that a move counts as.
    pub fn option_of(&self, position: &Position, play: Move) -> usize {
        let listed = match (play, position.ask().filter(|ask| ask.span.is_some())) {
            (Move::Answer(choice, number), Some(ask)) => {
                Move::Answer(choice, ask.listed_near(number))
            }
            _ => play,
        };
        self.options
            .iter()
            .position(|&(_, option)| option == listed)
            .unwrap_or(0)
    }
}
