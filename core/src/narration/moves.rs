//! Moves in words: as they are typed, and as they are read in a hint or a review.

use super::Language;
use crate::internal::engine::{
    ANSWER_BLANK, ArgumentKind, ArgumentSpec, Draft, Move, Position, Ruleset, Synonyms,
    closing_option,
};
use crate::internal::nouns::{CardId, ChoiceId, DieId, Id, OptionId, RuleDeckId};
use crate::internal::text::tidy;
use crate::tr;

/// What a choice, an action or an argument is called.
pub fn step_word(ruleset: &Ruleset, choice: ChoiceId, language: Language) -> String {
    let name = ruleset
        .argument(choice)
        .map_or(&ruleset[choice].name, |spec| &spec.key);
    language.own_word(ruleset, ruleset[choice].rule, name)
}

pub(crate) fn die_name(ruleset: &Ruleset, die: DieId, language: Language) -> String {
    language.own_word(ruleset, ruleset[die].rule, &ruleset[die].name)
}

pub(crate) fn deck_name(ruleset: &Ruleset, deck: RuleDeckId, language: Language) -> String {
    language.own_word(ruleset, ruleset[deck].rule, &ruleset[deck].name)
}

pub fn card_name(ruleset: &Ruleset, card: CardId, language: Language) -> String {
    language
        .text(&ruleset.card_text(card), &ruleset.edition)
        .plain()
}

fn closes_a_set(ruleset: &Ruleset, choice: ChoiceId, option: OptionId) -> bool {
    let is_set = |spec: &ArgumentSpec| matches!(spec.kind, ArgumentKind::Objects { .. });
    option == closing_option() && ruleset.argument(choice).is_some_and(is_set)
}

/// An option by its name: an object's, a player's, or its rule's word for it.
pub fn option_name(
    ruleset: &Ruleset,
    choice: ChoiceId,
    option: OptionId,
    language: Language,
) -> String {
    if closes_a_set(ruleset, choice, option) {
        return tr!(language, "set_none");
    }
    match ruleset.option_text(choice, option) {
        Some(text) => language.text(&text, &ruleset.edition).plain(),
        None => language.word(&ruleset.option(choice, option)).into(),
    }
}

/// The name of what a move is about, if it is about something.
pub(crate) fn subject(ruleset: &Ruleset, play: Move, language: Language) -> Option<String> {
    match play {
        Move::Sell(object) => Some(language.name(&ruleset.edition[object].name).into()),
        Move::Card(card) if ruleset.rule_card(card).is_some() => {
            Some(card_name(ruleset, card, language))
        }
        Move::Answer(choice, _)
            if ruleset.takes_arguments(choice) || ruleset.act() == Some(choice) =>
        {
            None
        }
        Move::Answer(choice, option) => Some(option_name(ruleset, choice, option, language)),
        _ => None,
    }
}

/// The word with which a move begins.
pub(crate) fn verb(ruleset: &Ruleset, play: Move, language: Language) -> String {
    match play {
        Move::Answer(choice, _) if ruleset.act() != Some(choice) => {
            step_word(ruleset, choice, language)
        }
        _ => language
            .word(ruleset.spell(play).split(' ').next().unwrap_or_default())
            .into(),
    }
}

/// A move as it is typed in `language`. An argument is typed with no verb.
pub fn spell(ruleset: &Ruleset, play: Move, language: Language) -> String {
    let notation = ruleset.spell(play);
    let verb = verb(ruleset, play, language);
    let Some((_, id)) = notation.split_once(' ') else {
        return verb;
    };
    let name = subject(ruleset, play, language).map(|name| tidy(&name));
    let argument = match name {
        Some(name) if name != tidy(id) && can_stand_for_id(ruleset, &name, language) => name,
        _ => language.word(id).into(),
    };
    match play {
        Move::Answer(choice, _) if ruleset.argument(choice).is_some() => argument,
        _ => format!("{} {argument}", verb.to_lowercase()),
    }
}

/// A name cannot if several objects share it, or if an English keyboard lacks its letters.
fn can_stand_for_id(ruleset: &Ruleset, name: &str, language: Language) -> bool {
    let objects = ruleset.edition.objects.iter();
    let namesakes = objects
        .filter(|object| tidy(language.name(&object.name)) == name)
        .count();
    namesakes <= 1 && !name.contains(',') && (language != Language::En || name.is_ascii())
}

/// The label that its rule gives a move, if it gives one.
pub(crate) fn own_label(ruleset: &Ruleset, play: Move, language: Language) -> Option<String> {
    let Move::Answer(choice, option) = play else {
        return None;
    };
    let label = language
        .text(ruleset.label(choice, option)?, &ruleset.edition)
        .plain();
    Some(label.replace(
        ANSWER_BLANK,
        &subject(ruleset, play, language).unwrap_or_default(),
    ))
}

/// A move as it is read: by its label, or else as it is typed but with its subject's proper name.
pub fn label(ruleset: &Ruleset, play: Move, language: Language) -> String {
    if let Some(label) = own_label(ruleset, play, language) {
        return label;
    }
    let verb = verb(ruleset, play, language);
    match (play, subject(ruleset, play, language)) {
        (Move::Answer(choice, _), _) if ruleset.takes_arguments(choice) => format!("{verb} …"),
        (Move::Answer(choice, option), _) if closes_a_set(ruleset, choice, option) => {
            format!("{verb}: {}", tr!(language, "set_done"))
        }
        (Move::Answer(choice, _), Some(subject)) if ruleset.argument(choice).is_some() => {
            format!("{verb}: {subject}")
        }
        (_, Some(subject)) => format!("{verb} {subject}"),
        (_, None) => spell(ruleset, play, language),
    }
}

/// One player's moves in words, with each action and its arguments as one item. A move that is
/// repeated at once is told once, with a count.
pub fn sequence(ruleset: &Ruleset, moves: &[Move], language: Language) -> String {
    let mut items: Vec<String> = Vec::new();
    let mut open: Option<Draft> = None;
    for &play in moves {
        let mut draft = None;
        if let Move::Answer(choice, option) = play {
            if ruleset.takes_arguments(choice) {
                draft = Some(Draft::new(choice));
            } else if let Some(spec) = ruleset.argument(choice) {
                // A rule may ask for an action's arguments, and then no move begins it.
                items.truncate(items.len() - usize::from(open.is_some()));
                let before = open.unwrap_or(Draft::new(spec.action));
                draft = Some(before.after(spec.kind, option));
            }
        }
        items.push(match draft {
            Some(draft) => draft_in_words(ruleset, draft, language),
            None => label(ruleset, play, language),
        });
        open = draft.filter(|draft| draft.next_argument(ruleset).is_some());
    }
    let counted = |same: &[String]| match same {
        [only] => only.clone(),
        _ => format!("{} × {}", same[0], same.len()),
    };
    Vec::from_iter(items.chunk_by(String::eq).map(counted)).join(", ")
}

/// An action with the arguments that it has so far: "lend (to: Blue; sum: 300)".
pub(crate) fn draft_in_words(ruleset: &Ruleset, draft: Draft, language: Language) -> String {
    let argument = |(spec, value): (&ArgumentSpec, _)| {
        let value = language.text(&ruleset.argument_text(spec, value), &ruleset.edition);
        format!(
            "{}: {}",
            step_word(ruleset, spec.choice, language),
            value.plain()
        )
    };
    let arguments: Vec<String> = draft.arguments(ruleset).map(argument).collect();
    let action = step_word(ruleset, draft.action, language);
    if arguments.is_empty() {
        action
    } else {
        format!("{action} ({})", arguments.join("; "))
    }
}

/// The action whose argument is being asked for, if one is.
pub fn action_under_way(
    ruleset: &Ruleset,
    position: &Position,
    language: Language,
) -> Option<String> {
    Some(draft_in_words(ruleset, position.draft()?, language))
}

/// How an action with arguments is typed: "lend <to> <sum>".
pub(crate) fn usage(ruleset: &Ruleset, action: ChoiceId, language: Language) -> String {
    let mut words = vec![step_word(ruleset, action, language)];
    words.extend(
        ruleset
            .arguments(action)
            .iter()
            .map(|spec| format!("<{}>", step_word(ruleset, spec.choice, language))),
    );
    words.join(" ")
}

/// The words of both languages, for reading an action's arguments. Errors are in `language`.
pub(crate) struct TableWords<'a> {
    pub ruleset: &'a Ruleset,
    pub language: Language,
}

impl Synonyms for TableWords<'_> {
    fn of_action(&self, action: ChoiceId) -> Vec<String> {
        Language::ALL
            .map(|language| step_word(self.ruleset, action, language))
            .into()
    }

    fn of_option(&self, choice: ChoiceId, option: OptionId) -> Vec<String> {
        let mut words = Vec::new();
        for language in Language::ALL {
            let id = &self.ruleset[choice].options[option.index()];
            words.push(option_name(self.ruleset, choice, option, language));
            words.push(language.word(id).into());
            words.extend(own_label(
                self.ruleset,
                Move::Answer(choice, option),
                language,
            ));
            words.extend(
                self.ruleset
                    .seats()
                    .filter(|&seat| self.ruleset.edition[seat].id == *id)
                    .map(|seat| language.colour(&self.ruleset.edition, seat).into()),
            );
        }
        words
    }

    fn name_of(&self, spec: &ArgumentSpec) -> String {
        step_word(self.ruleset, spec.choice, self.language)
    }
}
