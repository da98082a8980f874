//! Who can sit in a seat.

use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use crate::bots::{Bot, Expert, Playing, Search, Shrewd};
use crate::lua::{Kind, LuaBot, Rulebook, SHIPPED_BOTS, Script, Seated};
use crate::output::holds_an_expert;
use crate::spaces::{Asking, Policy};
use crate::suggest::Unknown;
use crate::text::{is_word, printable};
use crate::training::expert_of;
use crate::{Error, Fault, Result, phrase};

pub(super) const EXPERT: &str = "expert";
pub(crate) const POLICY: &str = "policy";
const MAX_EFFORT: u32 = 1_000_000;

/// Finds the policy of a name in a Python file.
pub type PolicyLoader = fn(&str, &str) -> Result<Policy>;

static LOADER: OnceLock<PolicyLoader> = OnceLock::new();

#[derive(Clone, Debug)]
pub enum Player {
    Human,
    /// A caller's own function from observations to actions.
    Policy,
    Random,
    Buyer,
    Shrewd,
    Search(Option<u32>),
    /// A Lua bot, an [expert](Player::expert), a [policy](Player::policy), or any bot [by another
    /// name](Player::named).
    Script(Arc<Script>),
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (text, word) = (text.trim(), text.trim().to_lowercase());
        let shipped = SHIPPED_BOTS.iter().map(|&(name, _)| name);
        if let Some((file, name)) = text
            .rsplit_once(':')
            .filter(|(file, _)| file.ends_with(".py"))
        {
            let why = || {
                phrase!(
                    "only the command that pip installs can seat `{}`; in Python, give the function",
                    text
                )
            };
            let policy = LOADER.get().ok_or_else(|| Error::of(Fault::Usage, why()))?(file, name)?;
            return Ok(Self::Script(Script::standing_for(
                &printable(name),
                text,
                Seated::Policy(Arc::new(policy)),
            )));
        }
        Ok(match word.as_str() {
            "human" => Self::Human,
            "random" => Self::Random,
            "buyer" => Self::Buyer,
            "shrewd" => Self::Shrewd,
            "search" => Self::Search(None),
            EXPERT => Self::Script(Script::standing_for(EXPERT, EXPERT, Seated::Cached)),
            _ if word.starts_with("search:") => {
                let effort = word["search:".len()..]
                    .parse()
                    .ok()
                    .filter(|effort| (1..=MAX_EFFORT).contains(effort));
                let wrong = || {
                    Error::of(
                        Fault::Usage,
                        phrase!(
                            "the effort in `{}` must be a whole number from 1 to {}",
                            text,
                            MAX_EFFORT
                        ),
                    )
                };
                Self::Search(Some(effort.ok_or_else(wrong)?))
            }
            _ if shipped.clone().any(|name| name == word) => {
                Self::Script(Script::find(Kind::Bot, &word)?)
            }
            _ if is_word(text) || text.is_empty() => {
                let known = ["human", "random", "buyer", "shrewd", "search", EXPERT]
                    .into_iter()
                    .chain(shipped);
                return Err(Error::of(
                    Fault::Usage,
                    Unknown::new(phrase!("bot"), text, known),
                ));
            }
            _ if word.ends_with(".py") || is_a_python_name(text) => {
                let how =
                    phrase!("a policy is given by its file and its name, as in `agent.py:policy`");
                return Err(Error::of(Fault::Usage, how));
            }
            _ if holds_an_expert(Path::new(text)) => {
                Self::expert(Arc::new(Expert::load(Path::new(text))?), Some(text))
            }
            _ => Self::Script(Script::find(Kind::Bot, text)?),
        })
    }
}

/// As `module:name`, which other tools take.
fn is_a_python_name(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(module, name)| is_word(module) && is_word(name))
        && !Path::new(text).exists()
}

impl Player {
    /// An expert, with the file that it is from, if any.
    pub fn expert(expert: Arc<Expert>, file: Option<&str>) -> Self {
        let unnamed = || {
            format!(
                "{EXPERT}-{:08x}",
                crc32fast::hash(&expert.to_bytes().unwrap_or_default())
            )
        };
        let (name, origin) = file.map_or_else(
            || (EXPERT.into(), unnamed()),
            |file| (Script::name_of(file), file.into()),
        );
        Self::Script(Script::standing_for(&name, &origin, Seated::Given(expert)))
    }

    /// A policy that is asked wherever a bot would be. A saved game holds only that there was one.
    pub fn policy(policy: Arc<Policy>) -> Self {
        Self::Script(Script::standing_for(POLICY, POLICY, Seated::Policy(policy)))
    }

    /// From now on, `FILE.py:NAME` is a player in this process.
    pub fn load_policies_with(loader: PolicyLoader) {
        LOADER.get_or_init(|| loader);
    }

    pub(crate) fn as_policy(&self) -> Option<&Arc<Policy>> {
        if let Seated::Policy(policy) = self.seated()? {
            Some(policy)
        } else {
            None
        }
    }

    /// The same bot or policy, which reports then call `name`.
    pub fn named(&self, name: &str) -> Result<Self> {
        let name = printable(name);
        Ok(Self::Script(match self {
            _ if name.trim().is_empty() => {
                return Err(Error::usage("a player's name cannot be empty"));
            }
            Self::Human | Self::Policy => return Ok(self.clone()),
            Self::Script(script) => script.renamed(&name)?,
            built_in => Script::standing_for(&name, &built_in.name(), Seated::BuiltIn),
        }))
    }

    /// The expert that it is under these rules, if that is known without looking for one.
    pub(super) fn known_expert<'a>(&'a self, rulebook: &'a Rulebook) -> Option<&'a Arc<Expert>> {
        match self.seated()? {
            Seated::Given(expert) => Some(expert),
            Seated::Cached => rulebook.expert.get(),
            Seated::Policy(_) | Seated::BuiltIn => None,
        }
    }

    /// Reads a name where only an expert will do, so that any file is taken for one.
    pub fn find_expert(text: &str) -> Result<Self> {
        match is_word(text) {
            true => text.parse::<Self>()?.as_an_expert(),
            false => Ok(Self::expert(
                Arc::new(Expert::load(Path::new(text))?),
                Some(text),
            )),
        }
    }

    /// Fails unless it is one.
    pub(crate) fn as_an_expert(&self) -> Result<Self> {
        let is_one = matches!(self.seated(), Some(Seated::Given(_) | Seated::Cached));
        if is_one {
            Ok(self.clone())
        } else {
            Err(self.is_no_expert())
        }
    }

    pub(crate) fn is_a_given_expert(&self) -> bool {
        matches!(self.seated(), Some(Seated::Given(_)))
    }

    pub(super) fn is_no_expert(&self) -> Error {
        Error::usage(format!(
            "an expert is needed here, and `{}` is not one",
            self.name()
        ))
    }

    pub(super) fn seated(&self) -> Option<&Seated> {
        if let Self::Script(script) = self {
            script.seated.as_ref()
        } else {
            None
        }
    }

    /// The expert that plays for this player under these rules, if one does, and any warning about
    /// it. For `expert`, this may take a training.
    pub(crate) fn expert_for(
        &self,
        rulebook: &Rulebook,
    ) -> Result<Option<(Arc<Expert>, Option<Error>)>> {
        Ok(match self.seated() {
            Some(Seated::Given(expert)) => {
                Some((expert.clone(), rulebook.admit(expert, &self.spelling())?))
            }
            Some(Seated::Cached) => Some((expert_of(rulebook)?, None)),
            _ => None,
        })
    }

    /// The name that reports show.
    pub fn name(&self) -> String {
        match self {
            Self::Human => "human".into(),
            Self::Policy => "policy".into(),
            Self::Random => "random".into(),
            Self::Buyer => "buyer".into(),
            Self::Shrewd => "shrewd".into(),
            Self::Search(None) => "search".into(),
            Self::Search(Some(effort)) => format!("search:{effort}"),
            Self::Script(script) => script.name().into(),
        }
    }

    /// What to type to get this player again.
    pub(crate) fn spelling(&self) -> String {
        if let Self::Script(script) = self {
            script.origin().into()
        } else {
            self.name()
        }
    }

    /// The bot that plays for this player, if one does.
    pub(crate) fn bot(&self, rulebook: &Rulebook) -> Result<Option<Bot>> {
        let edition = &rulebook.ruleset.edition;
        Ok(Some(match self {
            Self::Human | Self::Policy => return Ok(None),
            Self::Random => Bot::Random,
            Self::Buyer => Bot::Buyer,
            Self::Shrewd => Bot::Shrewd(Shrewd::new(edition)),
            Self::Search(effort) => Bot::Search(Search::new(
                edition,
                effort.unwrap_or(Search::DEFAULT_EFFORT),
            )),
            Self::Script(script) => match (&script.seated, self.expert_for(rulebook)?) {
                (_, Some((expert, _))) => Bot::Expert(Playing::new(expert, &rulebook.ruleset)),
                (Some(Seated::Policy(policy)), _) => {
                    let whose =
                        |error: Error| error.noting(phrase!("for the policy `{}`", self.name()));
                    Bot::Policy(Box::new(
                        Asking::new(policy, &rulebook.ruleset).map_err(whose)?,
                    ))
                }
                (Some(_), _) => return script.origin().parse::<Self>()?.bot(rulebook),
                (None, _) => Bot::Other(Box::new(LuaBot::new(script, rulebook)?)),
            },
        }))
    }

    pub(crate) fn need_bot(&self, rulebook: &Rulebook) -> Result<Bot> {
        self.bot(rulebook)?.ok_or_else(|| {
            Error::of(
                Fault::Usage,
                phrase!("a bot is needed here, and `{}` is not one", self.name()),
            )
        })
    }
}
