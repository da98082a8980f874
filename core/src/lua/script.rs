//! A script, found and compiled once and then shared by every VM.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use serde::{Deserialize, Serialize};

use super::load::analysis::{Analysis, analyse};
use super::load::assignments::Assignments;
use super::load::compile::{SyntaxError, bytecode, check_room_to_parse, on_a_deep_stack};
use super::load::modules::{self, MAX_MODULES, Sources};
use super::loaded::LoadCache;
use super::{SHIPPED_BOTS, all_shipped_rules};

use crate::internal::suggest::Unknown;
use crate::internal::text;
use crate::{Error, ErrorKind, Fault, Place, Result, phrase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    Rule,
    Bot,
}

/// A script as a saved game carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScriptText {
    /// What the user called it: a shipped name or a path.
    pub origin: String,
    pub name: String,
    pub source: String,
    /// The version of the Lua library that it runs with.
    #[serde(default = "first_library")]
    pub library: usize,
    #[serde(default, skip_serializing_if = "Sources::is_empty")]
    pub modules: Sources,
}

/// The version that a script gets when it is read from its file.
pub(super) const LIBRARY: usize = 2;

/// A VM has one library, so it is that of the oldest of the scripts that will run in it.
pub(super) fn library_for<'a>(scripts: impl IntoIterator<Item = &'a Arc<Script>>) -> usize {
    let versions = scripts.into_iter().map(|script| script.text.library);
    versions.min().unwrap_or(LIBRARY)
}

fn first_library() -> usize {
    1
}

#[derive(Debug)]
pub struct Script {
    pub(crate) text: ScriptText,
    pub(super) bytecode: Vec<u8>,
    pub(super) assignments: Assignments,
    pub(super) analysis: Analysis,
    /// Whether it was just read from its file. Such a script is checked more strictly than one from
    /// a saved game, which must play on.
    pub(super) is_fresh: bool,
    /// What it requires, by the name that it gives.
    pub(super) requires: Vec<(String, Arc<Script>)>,
    pub(super) loaded: LoadCache,
}

impl Script {
    /// A shipped script by its name, or a file.
    pub fn find(kind: ScriptKind, name_or_file: &str) -> Result<Arc<Self>> {
        let (all, what) = match kind {
            ScriptKind::Rule => (all_shipped_rules().collect(), phrase!("rule")),
            ScriptKind::Bot => (SHIPPED_BOTS.to_vec(), phrase!("bot")),
        };
        let path = Path::new(name_or_file);
        let source = match text::shipped(&all, name_or_file, path) {
            Some((name, source)) => {
                return Self::new(ScriptText::fresh(name, &source.replace("\r\n", "\n")), true);
            }
            None if text::is_word(name_or_file) && !path.exists() => {
                let file = format!("{name_or_file}.lua");
                let mut known: Vec<&str> = all.iter().map(|(name, _)| *name).collect();
                if Path::new(&file).exists() {
                    known.push(&file);
                }
                return Err(Error::of(
                    Fault::Usage,
                    Unknown::new(what, name_or_file, known),
                ));
            }
            None if name_or_file.contains(',') && !path.exists() => {
                let why = phrase!(
                    "there is no file `{}`; give each {} by itself",
                    name_or_file,
                    what
                );
                return Err(Error::of(Fault::Usage, why));
            }
            None => text::read(path, text::MIB)?,
        };
        let text = |source: &str| ScriptText::fresh(name_or_file, source);
        if source.trim().is_empty() {
            return Err(text("").error(None, phrase!("the file is empty")));
        }
        text::as_meant(&source, |source| Self::new(text(source), true))
    }

    /// The same script under another name.
    pub(crate) fn renamed(&self, name: &str) -> Result<Arc<Self>> {
        Self::compile(ScriptText {
            name: name.into(),
            ..self.text.clone()
        })
    }

    /// A script's name is its file's stem.
    pub fn name_of(name_or_file: &str) -> String {
        text::printable(
            &Path::new(name_or_file)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy(),
        )
    }

    /// A script that a saved game or a pickle carried.
    pub(crate) fn compile(text: ScriptText) -> Result<Arc<Self>> {
        Self::new(text, false)
    }

    /// All who use one text at one time share its script, so hundreds of setups load it once. It
    /// never waits for the lock, which a forked process might never get.
    pub(super) fn new(text: ScriptText, is_fresh: bool) -> Result<Arc<Self>> {
        static IN_USE: Mutex<Vec<Weak<Script>>> = Mutex::new(Vec::new());
        let is_it = |script: &Arc<Self>| script.is_fresh == is_fresh && script.text == text;
        let known = IN_USE
            .try_lock()
            .ok()
            .and_then(|scripts| scripts.iter().filter_map(Weak::upgrade).find(is_it));
        if let Some(script) = known {
            return Ok(script);
        }
        let script = Self::linked(text, is_fresh)?;
        if let Ok(mut scripts) = IN_USE.try_lock() {
            scripts.retain(|script| script.strong_count() > 0);
            scripts.push(Arc::downgrade(&script));
        }
        Ok(script)
    }

    /// A fresh script reads the files that it requires, and its text then has them. So it never
    /// equals a text that is still to be linked, and those files are always read again.
    fn linked(text: ScriptText, is_fresh: bool) -> Result<Arc<Self>> {
        let sources = text.modules.clone();
        let root = text.origin.clone();
        let mut linker = Linker {
            root,
            sources,
            compiled: BTreeMap::new(),
        };
        let mut script = Self::alone(text, is_fresh)?;
        linker.link(&mut script, "")?;
        let files = linker
            .compiled
            .values()
            .flatten()
            .map(|module| &module.analysis)
            .chain([&script.analysis]);
        let checksums: Vec<u8> = files.flat_map(|file| file.checksum.to_le_bytes()).collect();
        script.analysis.checksum = crc32fast::hash(&checksums);
        script.text.modules = linker.sources;
        Ok(Arc::new(script))
    }

    fn alone(text: ScriptText, is_fresh: bool) -> Result<Self> {
        let fail = |SyntaxError { line, message, .. }| text.error(Some(line), message);
        if text.source.len() as u64 > text::MIB {
            return Err(text.error(None, "the script is over the limit of 1 MiB"));
        }
        if !(1..=LIBRARY).contains(&text.library) {
            return Err(text.error(None, "the script was saved by a newer Europoly; upgrade it"));
        }
        let source = text
            .source
            .strip_prefix("#!")
            .map_or_else(|| text.source.clone(), |rest| format!("--#{rest}"));
        let work = || {
            bytecode(&source)?;
            let (guarded, analysis) = analyse(&source)?;
            Ok((bytecode(&guarded)?, analysis))
        };
        check_room_to_parse()?;
        let (bytecode, analysis) = on_a_deep_stack(work).map_err(fail)?;
        let assignments = Assignments::read(&bytecode)
            .ok_or_else(|| text.error(None, "the script's bytecode cannot be checked for state"))?;
        Ok(Self {
            text,
            bytecode,
            assignments,
            analysis,
            is_fresh,
            requires: Vec::new(),
            loaded: LoadCache::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.text.name
    }

    /// A checksum of its code and of all that it requires.
    pub(crate) fn checksum(&self) -> u32 {
        self.analysis.checksum
    }

    /// What the user called it: a shipped name or a path.
    pub fn origin(&self) -> &str {
        &self.text.origin
    }

    /// Whether `error` lies in this script.
    pub fn is_to_blame_for(&self, error: &Error) -> bool {
        let is_own = error
            .at()
            .is_some_and(|at| at.source == self.text.place(None).source);
        is_own
            || self
                .requires
                .iter()
                .any(|(_, module)| module.is_to_blame_for(error))
    }

    /// The line on which the script sets the last of `keys`, looking for each from the one before.
    pub(super) fn line_of(&self, keys: &[&str]) -> usize {
        let written = &self.analysis.keys;
        let mut at = written
            .iter()
            .position(|(_, line)| *line >= self.analysis.return_line)
            .unwrap_or(0);
        let mut line = self.analysis.return_line;
        for key in keys {
            if let Some(found) = (at..written.len())
                .chain(0..at)
                .find(|&index| written[index].0 == *key)
            {
                at = found;
                line = written[found].1;
            }
        }
        line
    }
}

/// Finds what a script requires: beside it if it is fresh, and else among the sources that it was
/// stored with.
struct Linker {
    root: String,
    sources: Sources,
    /// None for one whose own requirements are still being found.
    compiled: BTreeMap<String, Option<Arc<Script>>>,
}

impl Linker {
    fn link(&mut self, script: &mut Script, from: &str) -> Result<()> {
        // Version 1 of the library has no `require`.
        if script.text.library == 1 {
            return Ok(());
        }
        let folder = Path::new(&self.root)
            .parent()
            .unwrap_or(Path::new(""))
            .to_owned();
        for (name, line) in script.analysis.requires.clone() {
            let fail = |why: String| {
                script
                    .text
                    .error(Some(line), format!("`{name}` cannot be required: {why}"))
            };
            let path = modules::resolve(from, &name)
                .ok_or_else(|| fail("it is not in the script's folder or below".into()))?;
            let module = match self.compiled.get(&path) {
                Some(module) => module
                    .clone()
                    .ok_or_else(|| fail("the files require each other in a circle".into()))?,
                None if self.compiled.len() == MAX_MODULES => {
                    return Err(fail(format!("a script may have {MAX_MODULES} files")));
                }
                None => {
                    let stored = self
                        .sources
                        .get(&path)
                        .cloned()
                        .ok_or("it was not stored".into());
                    let source = if script.is_fresh {
                        modules::read(&folder, &path)
                    } else {
                        stored
                    }
                    .map_err(fail)?;
                    let origin = folder.join(&path).display().to_string();
                    let modules = Sources::new();
                    let text = ScriptText {
                        origin,
                        source: source.clone(),
                        modules,
                        ..script.text.clone()
                    };
                    let mut module = Script::alone(text, script.is_fresh)?;
                    self.sources.insert(path.clone(), source);
                    self.compiled.insert(path.clone(), None);
                    self.link(&mut module, &path)?;
                    let module = Arc::new(module);
                    self.compiled.insert(path, Some(module.clone()));
                    module
                }
            };
            script.requires.push((name, module));
        }
        Ok(())
    }
}

impl ScriptText {
    pub(super) fn fresh(origin: &str, source: &str) -> Self {
        Self {
            origin: origin.into(),
            name: Script::name_of(origin),
            source: source.into(),
            library: LIBRARY,
            modules: Sources::new(),
        }
    }

    pub(super) fn place(&self, line: Option<usize>) -> Place {
        let is_shipped = text::is_word(&self.origin);
        let extension = if is_shipped { ".lua" } else { "" };
        Place::new(format!("{}{extension}", self.origin), line)
    }

    pub(super) fn error(&self, line: Option<usize>, kind: impl Into<ErrorKind>) -> Error {
        self.place(line).error(Fault::Script, kind)
    }
}
