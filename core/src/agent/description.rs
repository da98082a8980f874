//! The description of a player, and reading one from text.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::policy::load_policy;
use super::{ExpertStyle, Policy, Restriction};
use crate::internal::expert::Expert;
use crate::internal::lua::{SHIPPED_BOTS, Script, ScriptKind};
use crate::internal::output::holds_an_expert;
use crate::internal::suggest::Unknown;
use crate::internal::text::{is_word, printable};
use crate::{Error, Fault, Result, phrase};

pub(super) const EXPERT: &str = "expert";
pub(super) const POLICY: &str = "policy";
/// The greatest `N` of `search:N` and `expert:N`.
const MAX_EFFORT: u32 = 1_000_000;

/// A player: a person, a bot, an expert or a policy. It is cheap to clone, and fits any rule set.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) kind: AgentKind,
    /// The name that reports show, if it was given one.
    pub(crate) alias: Option<String>,
    /// How it plays, if it is an expert.
    pub(crate) style: ExpertStyle,
}

/// A new kind of player is one variant here. The compiler then asks for its name and its bot.
#[derive(Clone, Debug)]
pub(crate) enum AgentKind {
    /// A person at a table, or the learner in the gym.
    Human,
    Random,
    Buyer,
    Shrewd,
    /// With the most rollouts for each move, unless that is the default.
    Search(Option<u32>),
    Lua(Arc<Script>),
    /// `expert`: whichever expert belongs to the rules in force. It is trained at first use.
    RulesExpert,
    /// `origin` is its file, or a name made from its checksum.
    Expert {
        expert: Arc<Expert>,
        origin: String,
    },
    /// `origin` is `FILE.py:NAME`, if it was loaded so.
    Policy {
        policy: Arc<Policy>,
        origin: Option<String>,
    },
    /// The seat of a policy in a saved game or a pickle, which cannot hold the policy itself.
    AbsentPolicy,
    /// A player that an audit makes, to find what a decision is worth.
    Restricted(Arc<Restriction>),
}

impl Agent {
    pub const HUMAN: Self = Self::new(AgentKind::Human);
    pub const RANDOM: Self = Self::new(AgentKind::Random);
    pub const BUYER: Self = Self::new(AgentKind::Buyer);
    pub const SHREWD: Self = Self::new(AgentKind::Shrewd);
    pub const SEARCH: Self = Self::new(AgentKind::Search(None));
    pub const RULES_EXPERT: Self = Self::new(AgentKind::RulesExpert);
    pub const ABSENT_POLICY: Self = Self::new(AgentKind::AbsentPolicy);

    pub(crate) const fn new(kind: AgentKind) -> Self {
        Self {
            kind,
            alias: None,
            style: ExpertStyle::USUAL,
        }
    }

    pub fn lua(script: Arc<Script>) -> Self {
        Self::new(AgentKind::Lua(script))
    }

    /// An expert, which is named after the `file` that it came from, if any.
    pub fn expert(expert: Arc<Expert>, file: Option<&str>) -> Self {
        let origin = match file {
            Some(file) => file.to_owned(),
            None => format!(
                "{EXPERT}-{:08x}",
                crc32fast::hash(&expert.to_bytes().unwrap_or_default())
            ),
        };
        Self {
            alias: file.map(Script::name_of),
            ..Self::new(AgentKind::Expert { expert, origin })
        }
    }

    pub fn policy(policy: Arc<Policy>) -> Self {
        Self::new(AgentKind::Policy {
            policy,
            origin: None,
        })
    }

    /// Reads a name where only an expert will do, so any file is taken for an expert's.
    pub fn parse_expert(text: &str) -> Result<Self> {
        if let Some((expert, effort)) = split_effort(text) {
            return Self::parse_expert(expert)?.with_playouts(read_effort(effort, text)?);
        }
        if !is_word(text) {
            return Self::load_expert(text);
        }
        let agent: Self = text.parse()?;
        agent.require_expert()?;
        Ok(agent)
    }

    fn load_expert(file: &str) -> Result<Self> {
        let expert = Expert::load(Path::new(file))?;
        Ok(Self::expert(Arc::new(expert), Some(file)))
    }

    /// The same expert, which checks each close decision by this many playouts for each move.
    pub fn with_playouts(mut self, playouts: u64) -> Result<Self> {
        self.require_expert()?;
        if !(1..=MAX_EFFORT.into()).contains(&playouts) {
            return Err(effort_error(&format!("{}:{playouts}", self.name())));
        }
        self.style.playouts = Some(playouts as u32);
        self.alias = self.alias.map(|alias| format!("{alias}:{playouts}"));
        Ok(self)
    }

    /// The same expert, which never begins the action of this name. It is for measuring what an
    /// action is worth, and is not kept in a saved game.
    pub fn without_action(mut self, action: &str) -> Result<Self> {
        self.require_expert()?;
        self.alias = Some(format!("{} without {action}", self.name()));
        self.style.unused_action = Some(action.into());
        Ok(self)
    }

    /// The same expert, which gives this answer whenever it can. Like [`Agent::without_action`], it
    /// is for measuring.
    pub fn always_answering(mut self, answer: &str) -> Result<Self> {
        self.require_expert()?;
        self.alias = Some(format!("{}, always {answer}", self.name()));
        self.style.fixed_answer = Some(answer.into());
        Ok(self)
    }

    /// The same player, whom reports then call `name`.
    pub fn named(&self, name: &str) -> Result<Self> {
        let name = printable(name);
        if name.trim().is_empty() {
            return Err(Error::usage("a player's name cannot be empty"));
        }
        Ok(match &self.kind {
            AgentKind::Human | AgentKind::AbsentPolicy => self.clone(),
            // A saved game keeps the name with the script.
            AgentKind::Lua(script) => Self::lua(script.renamed(&name)?),
            _ => Self {
                alias: Some(name),
                ..self.clone()
            },
        })
    }

    /// The name that reports show.
    pub fn name(&self) -> String {
        match (&self.alias, &self.kind) {
            (Some(alias), _) => alias.clone(),
            (None, AgentKind::Lua(script)) => script.name().into(),
            (None, AgentKind::Expert { .. }) => self.style.spell(EXPERT),
            (None, _) => self.spelling(),
        }
    }

    /// What to type to get this player again.
    pub(crate) fn spelling(&self) -> String {
        match &self.kind {
            AgentKind::Human => "human".into(),
            AgentKind::Random => "random".into(),
            AgentKind::Buyer => "buyer".into(),
            AgentKind::Shrewd => "shrewd".into(),
            AgentKind::Search(None) => "search".into(),
            AgentKind::Search(Some(rollouts)) => format!("search:{rollouts}"),
            AgentKind::Lua(script) => script.origin().into(),
            AgentKind::RulesExpert => self.style.spell(EXPERT),
            AgentKind::Expert { origin, .. } => self.style.spell(origin),
            AgentKind::Policy {
                origin: Some(origin),
                ..
            } => origin.clone(),
            AgentKind::Policy { origin: None, .. } | AgentKind::AbsentPolicy => POLICY.into(),
            AgentKind::Restricted(_) => "restricted".into(),
        }
    }

    /// The source file that it was read from, if any.
    pub(crate) fn source_file(&self) -> Option<&str> {
        match &self.kind {
            AgentKind::Lua(script) => Some(script.origin()),
            AgentKind::Policy {
                origin: Some(origin),
                ..
            } => Some(origin.rsplit_once(':')?.0),
            _ => None,
        }
    }

    pub fn is_human(&self) -> bool {
        matches!(self.kind, AgentKind::Human)
    }

    pub fn is_absent_policy(&self) -> bool {
        matches!(self.kind, AgentKind::AbsentPolicy)
    }

    /// Whether it makes a house rule's decisions just as the rule advises.
    pub fn only_follows_advice(&self) -> bool {
        matches!(self.kind, AgentKind::Buyer | AgentKind::Shrewd)
    }

    /// Whether a decision of its may take longer than a person would notice.
    pub(crate) fn may_be_slow(&self) -> bool {
        !matches!(self.kind, AgentKind::Human | AgentKind::Random) && !self.only_follows_advice()
    }

    /// Whether the engine can make its moves, which it cannot for a person or an absent policy.
    pub(crate) fn plays_itself(&self) -> bool {
        !self.is_human() && !self.is_absent_policy()
    }

    pub(crate) fn as_policy(&self) -> Option<&Arc<Policy>> {
        match &self.kind {
            AgentKind::Policy { policy, .. } => Some(policy),
            _ => None,
        }
    }

    pub(crate) fn is_expert(&self) -> bool {
        matches!(self.kind, AgentKind::RulesExpert | AgentKind::Expert { .. })
    }

    /// Fails unless it is an expert.
    pub(crate) fn require_expert(&self) -> Result<()> {
        if self.is_expert() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "an expert is needed here, and `{}` is not one",
            self.name()
        )))
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some((file, name)) = text.rsplit_once(':')
            && file.ends_with(".py")
        {
            let policy = Arc::new(load_policy(file, name)?);
            let kind = AgentKind::Policy {
                policy,
                origin: Some(text.into()),
            };
            return Ok(Self {
                alias: Some(printable(name)),
                ..Self::new(kind)
            });
        }

        let word = text.to_lowercase();
        let built_in = [
            Self::HUMAN,
            Self::RANDOM,
            Self::BUYER,
            Self::SHREWD,
            Self::SEARCH,
            Self::RULES_EXPERT,
        ];
        if let Some(agent) = built_in.iter().find(|agent| agent.name() == word) {
            return Ok(agent.clone());
        }
        if let Some(digits) = word.strip_prefix("search:") {
            let rollouts = read_effort(digits, text)?;
            return Ok(Self::new(AgentKind::Search(Some(rollouts as u32))));
        }
        if let Some((expert, _)) = split_effort(text)
            && (expert.eq_ignore_ascii_case(EXPERT)
                || holds_an_expert(Path::new(expert))
                || expert.ends_with(".expert"))
        {
            return Self::parse_expert(text);
        }
        if SHIPPED_BOTS.iter().any(|&(name, _)| name == word) {
            return Script::find(ScriptKind::Bot, &word).map(Self::lua);
        }
        if is_word(text) || text.is_empty() {
            let shipped = SHIPPED_BOTS.iter().map(|&(name, _)| name.to_owned());
            let known = built_in.iter().map(Self::name).chain(shipped);
            return Err(Error::of(
                Fault::Usage,
                Unknown::new(phrase!("bot"), text, known),
            ));
        }

        if word.ends_with(".py") || is_python_import(text) {
            let how =
                phrase!("a policy is given by its file and its name, as in `agent.py:policy`");
            return Err(Error::of(Fault::Usage, how));
        }
        if holds_an_expert(Path::new(text)) {
            return Self::load_expert(text);
        }
        Script::find(ScriptKind::Bot, text).map(Self::lua)
    }
}

/// Splits `NAME:N`, unless the whole of `text` is a file, or the colon is within a path.
fn split_effort(text: &str) -> Option<(&str, &str)> {
    let (name, effort) = text.rsplit_once(':')?;
    let is_path =
        effort.contains(['/', '\\']) || effort.ends_with(".expert") || Path::new(text).exists();
    (!is_path).then_some((name, effort))
}

/// Reads the `N` of the player `text`.
fn read_effort(digits: &str, text: &str) -> Result<u64> {
    match digits.parse() {
        Ok(effort @ 1..=MAX_EFFORT) => Ok(effort.into()),
        _ => Err(effort_error(text)),
    }
}

fn effort_error(player: &str) -> Error {
    let why = phrase!(
        "the effort in `{}` must be a whole number from 1 to {}",
        player,
        MAX_EFFORT
    );
    Error::of(Fault::Usage, why)
}

/// Whether `text` looks like `module:name`, which is how other tools name a Python function.
fn is_python_import(text: &str) -> bool {
    let Some((module, name)) = text.split_once(':') else {
        return false;
    };
    is_word(module) && is_word(name) && !Path::new(text).exists()
}
