//! What a script's text says that its running cannot, such as the lines on which its keys stand.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use full_moon::ast;
use full_moon::node::Node;
use full_moon::tokenizer::{TokenReference, TokenType};
use full_moon::visitors::Visitor;

use super::compile::SyntaxError;
use super::tokens::without_unparsed_syntax;

#[derive(Debug, Default)]
pub struct Analysis {
    /// The line of the top-level `return`.
    pub return_line: usize,
    /// Each key that the script writes, with its line, in order.
    pub keys: Vec<(String, usize)>,
    /// The line of a `local _ENV`, which means nothing to Luau.
    pub env_line: Option<usize>,
    /// Each global function, and each key that a table's constructor gives a second time, with its
    /// line.
    pub globals: Vec<(String, usize)>,
    pub repeated: Vec<(String, usize)>,
    /// What each `require("./…")` names, with its line.
    pub requires: Vec<(String, usize)>,
    /// CRC-32 of its tokens, so that comments and spacing do not count.
    pub checksum: u32,
    methods: Vec<Method>,
}

/// A function that is declared with a colon.
#[derive(Debug)]
struct Method {
    name: String,
    /// From its first word to its parameters. Luau says that it is defined on one of these.
    lines: RangeInclusive<usize>,
    parameters: Vec<String>,
}

impl Analysis {
    /// The parameters of the function `name` that is defined at `line`, if it is declared with a
    /// colon.
    pub fn after_self(&self, line: usize, name: &str) -> Option<&[String]> {
        let mut methods = self.methods.iter();
        let found = methods.find(|method| method.name == name && method.lines.contains(&line))?;
        Some(&found.parameters)
    }
}

/// The library's function that every `for … in` goes through.
pub const LOOP_GUARD: &str = "__each";

/// What [`LOOP_GUARD`] is called in `source`: a name that it does not use, and so cannot shadow.
pub fn loop_guard_name(source: &str) -> String {
    let taken: HashSet<&str> = source
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(LOOP_GUARD))
        .collect();
    let mut name = LOOP_GUARD.to_owned();
    let mut number = 1;
    while taken.contains(name.as_str()) {
        number += 1;
        name = format!("{LOOP_GUARD}{number}");
    }
    name
}

/// Luau must have compiled `source` already.
///
/// It also returns the source with each `for … in X` turned into `for … in __each(X)`: Luau can loop
/// over a bare table, in an order that depends on addresses, and no library function sees it.
pub fn analyse(source: &str) -> Result<(String, Analysis), SyntaxError> {
    let (tree, pads) = parse(source)?;
    let mut reader = Analyser {
        loop_guard: loop_guard_name(source),
        ..Analyser::default()
    };
    reader.visit_ast(&tree);
    reader.analysis.return_line = tree.nodes().last_stmt().map_or(1, line_of);
    let mut tokens = Vec::from_iter(tree.nodes().tokens());
    tokens.sort_by_key(|token| token.token().start_position().bytes());
    let words: Vec<String> = tokens.into_iter().map(word).collect();
    reader.analysis.checksum = crc32fast::hash(words.join(" ").as_bytes());
    reader.insertions.sort_by_key(|&(at, _)| at);
    let mut guarded = String::new();
    let mut copied = 0;
    for (at, insertion) in &reader.insertions {
        let at = at - SKIP.len() * pads.partition_point(|pad| pad < at);
        guarded.extend([&source[copied..at], insertion]);
        copied = at;
    }
    Ok((guarded + &source[copied..], reader.analysis))
}

/// The tree, and the places at which [`pad_skips`] had to pad the text.
fn parse(source: &str) -> Result<(ast::Ast, Vec<usize>), SyntaxError> {
    if let Ok(tree) = full_moon::parse(source) {
        return Ok((tree, Vec::new()));
    }
    let (padded, pads) = pad_skips(source);
    let tree = full_moon::parse(&without_unparsed_syntax(&padded)).map_err(|errors| {
        let line = errors.first().map_or(1, |error| error.range().0.line());
        let why = "this is valid Luau, but Europoly cannot read it; write it in another way";
        SyntaxError::new(line, why)
    })?;
    Ok((tree, pads))
}

const SKIP: &str = "\\z";

/// Luau's `\z` skips any number of line ends, and the parser's only one. So this writes another
/// before each, and returns where it did.
fn pad_skips(source: &str) -> (String, Vec<usize>) {
    let mut padded = String::new();
    let mut pads = Vec::new();
    let mut skipping = false;
    for line in source.split_inclusive('\n') {
        skipping = line.trim_end().ends_with(SKIP) || skipping && line.trim().is_empty();
        padded += line.strip_suffix('\n').unwrap_or(line);
        if skipping {
            pads.push(padded.len());
            padded += SKIP;
        }
        padded.push('\n');
    }
    (padded, pads)
}

#[derive(Default)]
struct Analyser {
    analysis: Analysis,
    scopes: Vec<Vec<String>>,
    loop_guard: String,
    /// What goes where in the source.
    insertions: Vec<(usize, String)>,
}

fn line_of(node: &impl Node) -> usize {
    node.start_position().map_or(1, |position| position.line())
}

fn word(name: &TokenReference) -> String {
    name.token().to_string()
}

impl Analyser {
    fn declare<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.extend(names.into_iter().map(word));
        }
    }

    fn is_local(&self, name: &TokenReference) -> bool {
        self.scopes.iter().any(|scope| scope.contains(&word(name)))
    }

    fn assign_to(&mut self, target: &ast::Var) {
        if let ast::Var::Expression(path) = target
            && let Some(ast::Suffix::Index(ast::Index::Dot { name, .. })) = path.suffixes().last()
        {
            self.note_key(name);
        }
    }

    fn note_key(&mut self, key: &TokenReference) {
        self.analysis.keys.push((word(key), line_of(key)));
    }
}

impl Visitor for Analyser {
    fn visit_block(&mut self, _: &ast::Block) {
        self.scopes.push(Vec::new());
    }

    fn visit_block_end(&mut self, _: &ast::Block) {
        self.scopes.pop();
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        self.scopes.push(Vec::new());
        self.declare(
            body.parameters()
                .iter()
                .filter_map(|parameter| match parameter {
                    ast::Parameter::Name(name) => Some(name),
                    _ => None,
                }),
        );
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.scopes.pop();
    }

    fn visit_numeric_for(&mut self, repeat: &ast::NumericFor) {
        self.scopes.push(vec![word(repeat.index_variable())]);
    }

    fn visit_numeric_for_end(&mut self, _: &ast::NumericFor) {
        self.scopes.pop();
    }

    fn visit_generic_for(&mut self, repeat: &ast::GenericFor) {
        self.scopes.push(repeat.names().iter().map(word).collect());
        self.insertions.push((
            repeat.in_token().token().end_position().bytes(),
            format!(" {}(", self.loop_guard),
        ));
    }

    fn visit_generic_for_end(&mut self, repeat: &ast::GenericFor) {
        self.insertions.push((
            repeat.do_token().token().start_position().bytes(),
            ") ".into(),
        ));
        self.scopes.pop();
    }

    fn visit_local_assignment_end(&mut self, local: &ast::LocalAssignment) {
        let env = local.names().iter().find(|name| word(name) == "_ENV");
        self.analysis.env_line = self.analysis.env_line.or(env.map(line_of));
        self.declare(local.names());
    }

    fn visit_local_function(&mut self, local: &ast::LocalFunction) {
        self.declare([local.name()]);
    }

    fn visit_function_declaration(&mut self, declaration: &ast::FunctionDeclaration) {
        if let Some(name) = declaration.name().method_name() {
            let body = declaration.body();
            let parameters = body.parameters().iter();
            self.analysis.methods.push(Method {
                name: word(name),
                lines: line_of(declaration)..=line_of(body.parameters_parentheses().tokens().0),
                parameters: parameters
                    .map(|parameter| parameter.to_string().trim().into())
                    .collect(),
            });
        }
        let path: Vec<_> = declaration
            .name()
            .names()
            .iter()
            .chain(declaration.name().method_name())
            .collect();
        match path[..] {
            [name] if self.is_local(name) => {}
            [name] => self.analysis.globals.push((word(name), line_of(name))),
            [.., key] => self.note_key(key),
            [] => {}
        }
    }

    fn visit_assignment(&mut self, assignment: &ast::Assignment) {
        for target in assignment.variables() {
            self.assign_to(target);
        }
    }

    fn visit_compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        self.assign_to(assignment.lhs());
    }

    fn visit_table_constructor(&mut self, table: &ast::TableConstructor) {
        let mut seen = HashSet::new();
        for field in table.fields() {
            if let ast::Field::NameKey { key, .. } = field
                && !seen.insert(word(key))
            {
                self.analysis.repeated.push((word(key), line_of(key)));
            }
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        let (ast::Prefix::Name(name), Some(arguments)) = (call.prefix(), call.suffixes().next())
        else {
            return;
        };
        let quoted = arguments
            .tokens()
            .find_map(|token| match token.token_type() {
                TokenType::StringLiteral { literal, .. } if literal.starts_with('.') => {
                    Some(literal.to_string())
                }
                _ => None,
            });
        if word(name) == "require"
            && !self.is_local(name)
            && let Some(path) = quoted
        {
            self.analysis.requires.push((path, line_of(name)));
        }
    }

    fn visit_field(&mut self, field: &ast::Field) {
        if let ast::Field::NameKey { key, .. } = field {
            self.note_key(key);
        }
    }
}
