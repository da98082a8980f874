//! The command's side of the table's language: choosing it, and wording errors and flags in it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use europoly_core::internal::narration::Language;
use europoly_core::{Error, tr};
use serde::Deserialize;

use crate::terminal::{complain, complaint};

/// English needs no catalogue here, since errors and flags are written in it.
#[derive(Deserialize)]
struct CommandTranslations {
    /// By the template of each `phrase!`.
    errors: BTreeMap<String, String>,
    /// The help on the command line's options and commands.
    flags: BTreeMap<String, String>,
}

static BULGARIAN: LazyLock<CommandTranslations> = LazyLock::new(|| {
    toml::from_str(include_str!("../languages/bg.toml"))
        .expect("the catalogue is compiled in, and tested")
});

fn translations(language: Language) -> Option<&'static CommandTranslations> {
    (language == Language::Bg).then(|| &*BULGARIAN)
}

pub fn language_of_locale() -> Language {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let from_environment = ["LC_ALL", "LC_MESSAGES", "LANG"]
        .into_iter()
        .find_map(variable);
    match from_environment.or_else(sys_locale::get_locale) {
        Some(locale) if locale.starts_with("bg") => Language::Bg,
        _ => Language::En,
    }
}

/// Reads the value of `--lang`.
pub fn language_parser() -> impl TypedValueParser<Value = Language> {
    let values = [
        PossibleValue::new("en").help("English"),
        PossibleValue::new("bg").help("Български"),
    ];
    PossibleValuesParser::new(values).try_map(|code| code.parse::<Language>())
}

/// The translated help for an option or a command, by its id.
pub fn flag_help(id: &str, language: Language) -> Option<&'static str> {
    translations(language)?.flags.get(id).map(String::as_str)
}

/// An error in `language`. What only a script's author can mend keeps the English of Lua.
pub fn explain(error: &Error, language: Language) -> String {
    error.worded(&|template| {
        translations(language)?
            .errors
            .get(template)
            .map(String::as_str)
    })
}

pub fn error_line(error: &Error, language: Language) -> String {
    complaint(&tr!(language, "error"), explain(error, language))
}

pub fn print_error(error: &Error, language: Language) {
    complain(&tr!(language, "error"), explain(error, language));
}

pub fn print_warnings(warnings: &[Error], language: Language) {
    for warning in warnings {
        complain(&tr!(language, "warning"), explain(warning, language));
    }
}
