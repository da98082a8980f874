//! A script's tokens: hints at its mistakes, and Luau's syntax that the parser lacks.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Position, TokenizerErrorType};

/// A token, or a character that begins none. A string is one lexeme, and a comment is none.
struct Lexeme<'a> {
    text: &'a str,
    bytes: Range<usize>,
    line: usize,
}

fn lexemes(source: &str) -> Vec<Lexeme<'_>> {
    let (tokens, errors) = match Lexer::new(source, LuaVersion::luau()).collect() {
        LexerResult::Ok(tokens) => (tokens, Vec::new()),
        LexerResult::Recovered(tokens, errors) => (tokens, errors),
        LexerResult::Fatal(errors) => (Vec::new(), errors),
    };
    let lexeme = |start: Position, end: usize| {
        Some(Lexeme {
            text: source.get(start.bytes()..end)?,
            bytes: start.bytes()..end,
            line: start.line(),
        })
    };
    let mut all = Vec::new();
    for token in tokens
        .iter()
        .filter(|token| !token.token_type().is_trivia())
    {
        all.extend(lexeme(token.start_position(), token.end_position().bytes()));
    }
    for error in errors {
        let (start, end) = error.range();
        if let TokenizerErrorType::UnexpectedToken(_) | TokenizerErrorType::InvalidSymbol(_) =
            error.error()
        {
            all.extend(lexeme(start, end.bytes()));
        }
    }
    all.sort_by_key(|lexeme| lexeme.bytes.start);
    all
}

/// `source` with spaces in place of what Luau takes and the parser does not: form feeds, vertical
/// tabs, and lists of attributes such as `@[native]`. Everything else keeps its place.
pub fn without_unparsed_syntax(source: &str) -> String {
    let lexemes = lexemes(source);
    let mut text = source.to_owned();
    let mut in_attributes = false;
    for (index, lexeme) in lexemes.iter().enumerate() {
        let next = lexemes.get(index + 1).map(|next| next.text);
        in_attributes |= lexeme.text == "@" && next == Some("[");
        if in_attributes || ["\x0b", "\x0c"].contains(&lexeme.text) {
            let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
            let blanks: String = lexeme.text.bytes().map(blank).collect();
            text.replace_range(lexeme.bytes.clone(), &blanks);
        }
        in_attributes &= lexeme.text != "]";
    }
    text
}

/// A field of a name, such as `math.type`, where a script's code has it.
pub struct DottedName<'a> {
    pub table: &'a str,
    pub name: &'a str,
    pub line: usize,
    /// Whether it is assigned or declared here, and not read.
    pub is_defined: bool,
}

/// Every `NAME.NAME` of `source` that is no part of a longer path.
pub fn dotted_names(source: &str) -> Vec<DottedName<'_>> {
    let lexemes = lexemes(source);
    let text_at = |index: Option<usize>| Some(lexemes.get(index?)?.text);
    let mut dotted_names = Vec::new();
    for (index, run) in lexemes.windows(3).enumerate() {
        let before = text_at(index.checked_sub(1));
        let after = text_at(Some(index + 3));
        if run[1].text == "." && before != Some(".") && after != Some(".") {
            dotted_names.push(DottedName {
                table: run[0].text,
                name: run[2].text,
                line: run[2].line,
                is_defined: before == Some("function") || after == Some("="),
            });
        }
    }
    dotted_names
}

/// Names the piece of another Lua at which Luau stopped, if it is one. `cause` is Luau's message
/// about `line`.
pub fn dialect_hint(source: &str, line: usize, cause: &str) -> Option<&'static str> {
    let lexemes = lexemes(source);
    let on_line = lexemes.iter().filter(|lexeme| lexeme.line == line);
    let words: Vec<&str> = on_line.map(|lexeme| lexeme.text).collect();
    let has = |run: &[&str]| words.windows(run.len()).any(|found| found == run);
    let stopped_at = |token: &str| {
        cause.contains(&format!("got '{token}'"))
            || cause.contains(&format!("Unexpected '{token}'"))
    };

    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_goto = |first: &str, second: &str| first == "goto" && is_name(second);
    let has_goto = words.windows(2).any(|pair| is_goto(pair[0], pair[1]));
    // Elsewhere, `x :: A :: B` would be two casts.
    let may_have_labels = words.first() == Some(&"::")
        || lexemes
            .windows(2)
            .any(|pair| is_goto(pair[0].text, pair[1].text));
    let has_label = may_have_labels && words.windows(3).any(|run| run[0] == "::" && run[2] == "::");
    let has_attribute = has(&["<", "const", ">"]) || has(&["<", "close", ">"]);
    // Luau reads `a << b` as the start of a list of types, which a `>` would close.
    let mut from_two_brackets = words.windows(2).skip_while(|pair| *pair != ["<", "<"]);
    let has_left_shift = has(&["<", "<"]) && from_two_brackets.all(|pair| pair[1] != ">");
    let has_shift = has_left_shift || has(&[">", ">"]) && stopped_at(">");
    if has_goto || has_label {
        Some("scripts are Luau, which has no `goto`; use `break`, `continue` or a function")
    } else if has_attribute && stopped_at("<") {
        Some("scripts are Luau, which has no `<const>` or `<close>`; leave it out")
    } else if has_shift || ["&", "|", "~"].into_iter().any(stopped_at) {
        Some("scripts are Luau, which has no `&`, `|`, `~` or shifts; use `bit32`")
    } else if stopped_at("!") || stopped_at("!=") {
        Some("Lua writes `~=` and `not`")
    } else {
        None
    }
}
