//! The partial evaluator: it runs a function on all that is known before the game, and emits code
//! for the rest.
//!
//! It is an abstract interpreter over [`Partial`] values. Every call is inlined. Where a test is not
//! known, it follows both paths and merges them again. Where it meets an error or something that it
//! cannot compile, that path ends in giving up, and the others go on.
//!
//! What a loop carries round and what a table holds are found by fixed-point iteration: the function
//! is specialised again for as long as its [`Assumptions`] have had to widen.

mod answers;
mod arguments;
mod assumptions;
mod builder;
mod calls;
mod cases;
mod comparisons;
mod contents;
mod control;
mod effects;
mod facts;
mod indexing;
mod instructions;
mod intrinsics;
mod iteration;
mod library;
mod loops;
mod luau_calls;
mod merging;
mod methods;
mod numbers;
mod steps;
mod strings;
mod tables;
mod value;

use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use self::assumptions::Assumptions;
use self::builder::Numbering;
use self::facts::Supposition;
use self::value::{Constant, Partial};
use super::back::Literals;
use super::front::Image;
use super::ir::{BasicBlock, Graph, Op, Operand, Service};
use super::memory::MAX_COMPILED_STEPS;
use super::{Reason, Routine};
use crate::internal::engine::{Argument, Hook, Ruleset};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::nouns::RuleId;

/// The most work on one function, over all its passes. A unit is about one instruction, or one case
/// of a value. Unlike a limit of time, it gives the same result on a busy machine.
const MAX_WORK: usize = 600_000;
/// The most statements before the passes.
const MAX_STATEMENTS: usize = 20_000;

/// All that a function is specialised for.
#[derive(Clone, Copy)]
pub struct Specialisation<'a> {
    pub ruleset: &'a Ruleset,
    /// By rule.
    pub images: &'a [Arc<Image>],
    /// The version of the Lua library.
    pub library: usize,
    pub routine: Routine,
    /// Those of any call. Only their kinds matter.
    pub arguments: &'a [Argument],
}

/// What is left of a function.
pub struct Residual {
    pub graph: Graph,
    pub facts: Vec<Fact>,
    pub reasons: Vec<Reason>,
    pub literals: Literals,
}

/// The path that was being followed has given up.
struct PathEnded;

type Attempt<T> = Result<T, PathEnded>;

/// One way through the function, as far as it has been followed.
#[derive(Clone, Default)]
struct CodePath<'a> {
    /// Where its code goes on.
    block: usize,
    /// The registers of every function that is being inlined, and then any open results.
    stack: Vec<Partial<'a>>,
}

/// Where in the Lua the partial evaluator is.
#[derive(Clone, Copy)]
struct Whereabouts<'a> {
    /// A hash of the calls that lead to the instruction, and of its index.
    site: u64,
    depth: usize,
    /// The file and the line, for the reasons to give up. A model leaves them as they are.
    source: &'a str,
    line: usize,
    /// Whose variables and parameters the game shows.
    rule: RuleId,
    is_writable: bool,
    supposition: Option<Supposition>,
    /// Within the comparison of a sort: the shape of the list, which must not change.
    sorted_shape: Option<usize>,
}

struct Specialiser<'a> {
    arena: &'a Bump,
    subject: Specialisation<'a>,
    ruleset: &'a Ruleset,

    // These last over all the passes.
    assumptions: Assumptions<'a>,
    /// The constants, by their words.
    words: Numbering<Constant<'a>>,
    frozen_tables: FxHashMap<(RuleId, u32), FxHashMap<Constant<'a>, Constant<'a>>>,
    facts: Numbering<Fact>,
    reasons: Numbering<(&'a str, usize, &'a str)>,
    work: usize,
    /// The file and the line of a call that was nested too deeply to inline.
    recursion: Option<(&'a str, usize)>,

    // These begin afresh in each.
    graph: Graph,
    path: CodePath<'a>,
    at: Whereabouts<'a>,
    /// At least as many steps as Luau would count, if each loop went round once.
    steps: i64,
    rolled_loops: usize,
    /// The hooks that are being worked out, with the player and the object for `can_buy`.
    asking: Vec<(Hook, Option<[Operand; 2]>)>,
    /// The fields of the call's `step` or `args`.
    inputs: Vec<(&'a str, Partial<'a>)>,
}

/// Fails if the function is beyond the bounds.
pub fn specialise(subject: Specialisation) -> Result<Residual, Reason> {
    let arena = Bump::new();
    let mut specialiser = Specialiser::new(&arena, subject);
    loop {
        specialiser.pass();
        if specialiser.work > MAX_WORK {
            return Err(specialiser.refusal("it takes too long to compile"));
        }
        let is_too_large = specialiser.is_too_large();
        if is_too_large && !specialiser.assumptions.become_frugal() {
            return Err(specialiser.refusal("it is too large to compile"));
        }
        if !specialiser.assumptions.take_change() {
            return Ok(specialiser.finish());
        }
    }
}

impl<'a> Specialiser<'a> {
    fn new(arena: &'a Bump, subject: Specialisation<'a>) -> Self {
        let ruleset = subject.ruleset;
        // The players and the objects are in order, so that a word is an index plus a constant.
        let mut words = Numbering::default();
        let firsts = [
            Constant::Nil,
            Constant::Boolean(false),
            Constant::Boolean(true),
        ];
        let players = ruleset.seats().map(Constant::Player);
        let objects = ruleset
            .edition
            .objects()
            .map(|(id, _)| Constant::Object(id));
        for constant in firsts.into_iter().chain(players).chain(objects) {
            words.number(constant);
        }
        let (source, line) = subject
            .routine
            .definition(ruleset, subject.images)
            .unwrap_or_default();
        Self {
            arena,
            subject,
            ruleset,
            assumptions: Assumptions::new(arena),
            words,
            frozen_tables: FxHashMap::default(),
            facts: Numbering::default(),
            reasons: Numbering::default(),
            work: 0,
            recursion: None,
            graph: Graph::default(),
            path: CodePath::default(),
            at: Whereabouts {
                site: 0,
                depth: 0,
                source,
                line,
                rule: subject.routine.rule(ruleset),
                is_writable: subject.routine.may_write(),
                supposition: None,
                sorted_shape: None,
            },
            steps: 0,
            rolled_loops: 0,
            asking: Vec::new(),
            inputs: Vec::new(),
        }
    }

    fn pass(&mut self) {
        self.graph = Graph {
            blocks: vec![BasicBlock::default()],
            ..Graph::default()
        };
        self.path = CodePath::default();
        self.steps = 0;
        self.inputs.clear();
        self.asking.clear();
        // A path that has ended needs nothing more.
        let _ = self.answer_call();
    }

    fn is_too_large(&self) -> bool {
        self.graph.classes.len() > MAX_STATEMENTS || self.steps > MAX_COMPILED_STEPS
    }

    /// Once this holds, every path gives up at its next instruction.
    fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK || self.is_too_large()
    }

    fn refusal(&self, why: &str) -> Reason {
        match self.recursion {
            Some((source, line)) => {
                Reason::new(source, line, "this recursion is too deep to compile")
            }
            None => Reason::new(self.at.source, self.at.line, why),
        }
    }

    fn finish(mut self) -> Residual {
        let reads_words = |op| {
            matches!(
                op,
                Op::Serve(
                    Service::Join
                        | Service::SameText
                        | Service::OrderOfTexts
                        | Service::FindText
                        | Service::Library { .. }
                        | Service::Say
                )
            )
        };
        let needs_literals = self
            .graph
            .statements()
            .any(|statement| reads_words(statement.op));
        let reasons = self.reasons.items.iter();
        Residual {
            reasons: reasons
                .map(|&(source, line, why)| Reason::new(source, line, why))
                .collect(),
            literals: if needs_literals {
                self.literals()
            } else {
                Literals::default()
            },
            graph: self.graph,
            facts: self.facts.items,
        }
    }
}
