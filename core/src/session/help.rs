//! `help`: the commands, the game's rules, the house rules in force, the objects and the decks.

use serde_json::Value as Json;

use super::SeatView;
use crate::internal::edition::Name;
use crate::internal::engine::Hook;
use crate::internal::lua::{SHIPPED_RULES, Script, ScriptKind};
use crate::internal::narration::{Language, Message, Style, StyledText, moves, names, variables};
use crate::internal::nouns::{Id, ObjectId, RuleId, numbered};
use crate::internal::suggest::nearest;
use crate::internal::text::{printable, tidy};
use crate::internal::words::{CommandWord, Topic, Word};
use crate::{Error, Result, tr, tr_styled};

impl SeatView<'_> {
    /// Explains `topic`, which may be in either language. With no topic, it lists the commands.
    pub fn help(&self, topic: &str) -> Result<Vec<Message>> {
        let language = self.language;
        let edition = &self.game().ruleset().edition;
        let topic = tidy(topic);
        let is_topic = |name: &Name| {
            [&name.id, &name.en, &name.bg]
                .iter()
                .any(|name| tidy(name) == topic)
        };

        if topic.is_empty() {
            return Ok(self.overview());
        }
        match Language::read(&topic) {
            Some(Topic::Rules) => return Ok(self.rules_of_the_game()),
            Some(Topic::House) => return Ok(self.house_rules()),
            None => {}
        }
        if let Some(command) = Language::read::<CommandWord>(&topic) {
            return Ok(vec![Message::Glossary(vec![language.help(command)])]);
        }
        if let Some((object, _)) = edition.objects().find(|(_, object)| is_topic(&object.name)) {
            return self.object_help(object);
        }
        if let Some(rule) = self.rule_in_force_named(&topic) {
            let line = self.house_rule_lines().swap_remove(rule.index());
            return Ok(vec![Message::Paragraph(line)]);
        }
        if let Some(deck) = edition.decks.iter().find(|deck| is_topic(&deck.name)) {
            return Ok(deck
                .slots
                .iter()
                .map(|&card| Message::line(language.name(&edition[card].name)))
                .collect());
        }
        if let Some(rule) = Language::shipped_rule(&topic) {
            let about = Script::find(ScriptKind::Rule, rule)?.outline()?.about;
            return Ok(vec![Message::Paragraph(language.text(&about, edition))]);
        }
        Err(self.unknown_topic(&topic))
    }

    fn overview(&self) -> Vec<Message> {
        let commands = CommandWord::ALL
            .iter()
            .map(|&command| self.language.help(command));
        let mut messages = vec![
            Message::Paragraph(tr_styled!(self.language, "help_moves")),
            Message::Glossary(commands.collect()),
        ];
        if !self.game().ruleset().rules.is_empty() {
            messages.push(Message::blank_line());
            messages.extend(self.house_rules());
        }
        messages
    }

    /// The rule sheet in a few paragraphs, one to a line. It leaves out what a house rule may change.
    pub(super) fn rule_sheet(&self) -> String {
        let edition = &self.game().ruleset().edition;
        let key = match (edition.moves_by_sum, edition.eurobank.is_empty()) {
            (false, false) => "help_throw",
            (false, true) => "help_throw_without_eurobank",
            (true, false) => "help_throw_sum",
            (true, true) => "help_throw_sum_without_eurobank",
        };
        let unless_hooked = |hook, key| {
            let is_hooked = !self.game().ruleset().defining(hook).is_empty();
            (!is_hooked).then(|| tr!(self.language, key))
        };
        tr!(
            self.language,
            "help_rules",
            investing = unless_hooked(Hook::CanInvest, "help_investing").unwrap_or_default(),
            passing = unless_hooked(Hook::OnPass, "help_passing").unwrap_or_default(),
            debts = unless_hooked(Hook::SalePrice, "help_debts")
                .unwrap_or_else(|| tr!(self.language, "help_debts_by_rules")),
            throw = tr!(self.language, key),
            cash = edition.start_cash,
            bonus = edition.start_bonus
        )
    }

    fn rules_of_the_game(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        for paragraph in self.rule_sheet().lines() {
            messages.push(Message::Paragraph(paragraph.into()));
            messages.push(Message::blank_line());
        }
        messages.extend(self.house_rules());
        messages
    }

    /// The rule sheet and the house rules in force, with no word of what can be typed.
    pub fn rules_in_force(&self) -> Vec<Message> {
        let sheet = self.rule_sheet();
        let mut messages =
            Vec::from_iter(sheet.lines().map(|line| Message::Paragraph(line.into())));
        if !self.game().ruleset().rules.is_empty() {
            messages.push(Message::Line(tr_styled!(self.language, "help_house")));
            messages.extend(self.house_rule_summaries().into_iter().map(Message::Item));
        }
        messages
    }

    /// [`SeatView::house_rule_summaries`], each with how the rule's actions are typed.
    pub(super) fn house_rule_lines(&self) -> Vec<StyledText> {
        let ruleset = self.game().ruleset();
        let mut lines = self.house_rule_summaries();
        for (action, _) in ruleset.actions() {
            if ruleset.takes_arguments(action) {
                let usage = moves::usage(ruleset, action, self.language);
                let sentence = tr!(self.language, "help_usage", usage);
                lines[ruleset[action].rule.index()].push(format!(" {sentence}"));
            }
        }
        lines
    }

    /// A line for each house rule in force, with its parameters.
    fn house_rule_summaries(&self) -> Vec<StyledText> {
        let language = self.language;
        let company = self.session.company(self.game());
        let ruleset = &self.game().rulebook().for_bots(company).ruleset;
        let mut lines = Vec::new();
        for (id, rule) in numbered::<RuleId, _>(&ruleset.rules) {
            let about = language.text(ruleset.about(id), &ruleset.edition);
            let mut line = StyledText::new(Style::Strong, language.word(&rule.name))
                .and(": ")
                .and(about);
            for (name, value) in &rule.params {
                line.push(printable(&match ruleset.description(id, name) {
                    Some(about) => format!(
                        " [{}: {}]",
                        language.text(about, &ruleset.edition).plain(),
                        self.parameter(value)
                    ),
                    None => format!(" [{} = {value}]", language.word(name)),
                }));
            }
            lines.push(line);
        }
        lines
    }

    fn parameter(&self, value: &Json) -> String {
        match value {
            Json::Bool(true) => tr!(self.language, "yes"),
            Json::Bool(false) => tr!(self.language, "no"),
            Json::String(text) => text.clone(),
            number => number.to_string(),
        }
    }

    fn house_rules(&self) -> Vec<Message> {
        let language = self.language;
        if self.game().ruleset().rules.is_empty() {
            let shipped: Vec<&str> = SHIPPED_RULES
                .iter()
                .map(|(name, _)| language.word(name))
                .collect();
            return vec![Message::Paragraph(tr_styled!(
                language,
                "help_no_house",
                rules = shipped.join(", ")
            ))];
        }
        let mut messages = vec![Message::Line(tr_styled!(language, "help_house"))];
        messages.extend(self.house_rule_lines().into_iter().map(Message::Item));
        for variable in variables::all(self.game(), language) {
            messages.push(Message::IndentedLine(variable.into()));
        }
        messages
    }

    /// The house rule in force that `topic` names, itself or by one of its choices.
    fn rule_in_force_named(&self, topic: &str) -> Option<RuleId> {
        let ruleset = self.game().ruleset();
        let mut names: Vec<(RuleId, String)> = Vec::new();
        for (id, rule) in numbered(&ruleset.rules) {
            names.push((id, rule.name.clone()));
            names.push((id, self.language.word(&rule.name).into()));
        }
        for (id, choice) in numbered(&ruleset.choices) {
            names.push((choice.rule, choice.name.clone()));
            names.push((choice.rule, moves::step_word(ruleset, id, self.language)));
        }
        let (rule, _) = names.into_iter().find(|(_, name)| tidy(name) == topic)?;
        Some(rule)
    }

    /// Who holds an object, in words.
    pub(super) fn holder(&self, object: ObjectId) -> StyledText {
        let edition = &self.game().ruleset().edition;
        match self.game().position().owner(&edition[object]) {
            Some(owner) => tr_styled!(
                self.language,
                "help_owner",
                player = self.language.player(edition, owner)
            ),
            None => tr_styled!(self.language, "help_free"),
        }
    }

    fn object_help(&self, id: ObjectId) -> Result<Vec<Message>> {
        let language = self.language;
        let object = &self.game().ruleset().edition[id];
        let name = StyledText::new(Style::Strong, language.name(&object.name));
        let terms = self.terms(&self.board(), id)?;
        let mut messages = vec![Message::Line(
            name.and(format!(": {terms}; ")).and(self.holder(id)),
        )];
        for (number, level) in (1..).zip(&object.levels) {
            let line = tr_styled!(
                language,
                "help_level",
                level = names::level(&self.game().ruleset().edition, number, language),
                cost = level.cost,
                fee = level.fee
            );
            messages.push(Message::IndentedLine(line));
        }
        Ok(messages)
    }

    fn unknown_topic(&self, topic: &str) -> Error {
        let language = self.language;
        let as_typed = |topic: &str| format!("`{} {topic}`", language.spell(CommandWord::Help));
        let mut known: Vec<&str> = Topic::words()
            .chain(CommandWord::words())
            .map(|word| language.word(word))
            .collect();
        known.extend(
            self.game()
                .ruleset()
                .edition
                .objects
                .iter()
                .map(|object| language.name(&object.name)),
        );
        let topics = match nearest(topic, known) {
            Some(meant) => as_typed(meant),
            None => Topic::words()
                .map(|word| as_typed(language.word(word)))
                .collect::<Vec<_>>()
                .join(", "),
        };
        Error::usage(tr!(language, "no_topic", topic, topics))
    }
}
