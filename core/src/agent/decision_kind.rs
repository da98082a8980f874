//! The kinds of decision in a rule set: buying, investing, selling, and each choice and action.

use crate::internal::engine::{Form, Move, Position, Ruleset, Step};
use crate::internal::nouns::{ChoiceId, OptionId, numbered};

#[derive(Clone, Debug)]
pub(crate) struct DecisionKind {
    pub name: String,
    pub(super) source: Source,
    /// An action's first option is `pass`, which leaves it unused.
    pub options: Vec<DecisionOption>,
}

/// Where a kind of decision comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Buy,
    Invest,
    Sell,
    Choice(ChoiceId),
    /// Each action is a kind of its own, although all are offered at the same step.
    Action(ChoiceId),
}

#[derive(Clone, Debug)]
pub(crate) struct DecisionOption {
    pub name: String,
    /// Its move as it is listed. For a range, that is one of the listed numbers.
    listed: Move,
}

impl DecisionKind {
    pub fn all(ruleset: &Ruleset) -> Vec<Self> {
        let edition = &ruleset.edition;
        let option = |listed| DecisionOption {
            name: ruleset.spell(listed),
            listed,
        };
        let kind = |name: &str, source, options| Self {
            name: name.into(),
            source,
            options,
        };

        let mut all = vec![kind(
            "buy",
            Source::Buy,
            vec![option(Move::Pass), option(Move::Buy)],
        )];
        if edition
            .objects
            .iter()
            .any(|object| !object.levels.is_empty())
        {
            all.push(kind(
                "invest",
                Source::Invest,
                vec![option(Move::Pass), option(Move::Invest)],
            ));
        }
        let sales = edition.objects().map(|(id, object)| DecisionOption {
            name: object.name.id.clone(),
            listed: Move::Sell(id),
        });
        all.push(kind("sell", Source::Sell, sales.collect()));

        for (id, choice) in numbered(&ruleset.choices) {
            let answers =
                numbered::<OptionId, _>(&choice.options).map(|(option, name)| DecisionOption {
                    // The one option of an action with arguments has no word of its own.
                    name: if name.is_empty() {
                        choice.name.clone()
                    } else {
                        name.clone()
                    },
                    listed: Move::Answer(id, option),
                });
            match ruleset.form(id) {
                Form::Listed | Form::Range(_) => {
                    all.push(kind(&choice.name, Source::Choice(id), answers.collect()))
                }
                Form::Action(_) => {
                    // An action over objects or players lists a `pass` too, which is never open.
                    let mut options = vec![option(Move::Pass)];
                    options.extend(answers.filter(|answer| answer.name != "pass"));
                    all.push(kind(&choice.name, Source::Action(id), options));
                }
                Form::Act => {}
            }
        }
        all
    }

    /// Whether it belongs to a house rule, whose author may give advice on it.
    pub fn is_from_house_rule(&self) -> bool {
        matches!(self.source, Source::Choice(_) | Source::Action(_))
    }

    /// Whether a decision of this kind is pending.
    pub fn is_pending(&self, position: &Position) -> bool {
        match (self.source, position.step()) {
            (Source::Buy, Step::Buy(_))
            | (Source::Invest, Step::Invest(_))
            | (Source::Sell, Step::Sell(_)) => true,
            (Source::Choice(choice), Step::Choice(question) | Step::Argument(question)) => {
                choice == question.choice
            }
            (Source::Action(action), Step::Act(_)) => position.is_open(action),
            _ => false,
        }
    }

    /// The move of the option at `index`, if that is legal now.
    pub fn legal_move(&self, ruleset: &Ruleset, position: &Position, index: usize) -> Option<Move> {
        position.unlist(ruleset, self.options[index].listed)
    }

    /// The index of the option that `play` counts as. Using another action counts as `pass`.
    pub fn option_of(&self, position: &Position, play: Move) -> usize {
        let listed = position.nearest_listed(play);
        self.options
            .iter()
            .position(|option| option.listed == listed)
            .unwrap_or(0)
    }
}
