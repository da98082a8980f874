//! The one way to write a file. It appears whole or not at all; a device, a pipe or `-` is written
//! through. A file that was written so may then grow, through an [`Appender`].

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::SystemTime;

use same_file::Handle;
use serde_json::Value as Json;

use crate::internal::interrupt;
use crate::internal::phrase::Phrase;
use crate::internal::text;
use crate::{Error, Fault, Place, Result, phrase};

const MAX_LINKS: usize = 40;
/// An expert's header is far shorter.
const MAX_HEADER: u64 = 16 * text::MIB;
/// All of an expert's metadata is under this one key, since the order of several keys would differ
/// from run to run.
pub(crate) const EXPERT_KEY: &str = "europoly";
/// How a draft is named in the moment before it takes its place.
pub const DRAFT: &str = ".europoly-";

/// Its draft has no name, so however the program ends, an unfinished one leaves nothing behind.
pub struct Output {
    path: PathBuf,
    /// Where `path` leads, through every link.
    target: PathBuf,
    sink: Sink,
}

// Its draft holds nothing that a panic could leave half changed.
impl std::panic::UnwindSafe for Output {}
impl std::panic::RefUnwindSafe for Output {}

enum Sink {
    Draft(BufWriter<File>),
    Through(Box<dyn Write + Send + Sync>),
}

impl Output {
    /// For a report. It fails at once if `path` cannot be written, or holds a script, an edition, a
    /// saved game or an expert.
    pub fn create(path: &Path) -> Result<Self> {
        let output = Self::open(path, path == Path::new("-"))?;
        if !output.replaces_something() {
            return Ok(output);
        }
        if is_source(path) || is_source(&output.target) {
            return Err(output.refuse(phrase!("a script or an edition is never written over")));
        }
        if holds_a_game(path) {
            return Err(output.refuse(phrase!("a saved game is replaced only by another")));
        }
        if holds_an_expert(&output.target) {
            return Err(output.refuse(phrase!("an expert is replaced only by another")));
        }
        Ok(output)
    }

    /// For an expert, which replaces nothing but another.
    pub fn for_expert(path: &Path) -> Result<Self> {
        match Self::open(path, false)? {
            output if output.replaces_something() && !holds_an_expert(&output.target) => {
                Err(output.refuse(phrase!("this is not an expert, so it is not written over")))
            }
            output => Ok(output),
        }
    }

    /// For a saved game, which replaces nothing but another.
    pub(crate) fn for_game(path: &Path) -> Result<Self> {
        match Self::open(path, false)? {
            output if output.replaces_something() && !holds_a_game(path) => Err(output.refuse(
                phrase!("this is not a saved game, so it is not written over"),
            )),
            output => Ok(output),
        }
    }

    fn open(path: &Path, to_stdout: bool) -> Result<Self> {
        Self::try_open(path, to_stdout).map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| Error::io(path, &error))
        })
    }

    fn try_open(path: &Path, to_stdout: bool) -> io::Result<Self> {
        let through = |stream: Box<dyn Write + Send + Sync>, target| {
            Ok(Self {
                path: path.into(),
                target,
                sink: Sink::Through(stream),
            })
        };
        if to_stdout {
            return through(Box::new(io::stdout()), PathBuf::new());
        }
        let target = follow(path)?;
        let existing = fs::metadata(path).ok();
        // Through the program's own stream, so that neither writes over the other.
        if is_stream(path, Handle::stdout()) {
            return through(Box::new(io::stdout()), PathBuf::new());
        } else if is_stream(path, Handle::stderr()) {
            return through(Box::new(io::stderr()), target);
        } else if existing.as_ref().is_some_and(|found| !found.is_file()) || is_descriptor(&target)
        {
            return through(Box::new(BufWriter::new(open_through(path)?)), target);
        } else if existing.is_some_and(|found| found.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let draft = tempfile::tempfile_in(target.parent().unwrap_or(&target))?;
        Ok(Self {
            path: path.into(),
            target,
            sink: Sink::Draft(BufWriter::new(draft)),
        })
    }

    /// The path as it was given.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn replaces_something(&self) -> bool {
        matches!(self.sink, Sink::Draft(_))
            && fs::metadata(&self.target).is_ok_and(|found| found.len() > 0)
    }

    fn refuse(&self, why: Phrase) -> Error {
        Place::new(self.path.display(), None).error(Fault::Usage, why)
    }

    /// Fails if it would replace one of these files, under any spelling.
    pub fn spare<'a>(&self, mut files: impl Iterator<Item = &'a Path>) -> Result<()> {
        if self.replaces_something() && files.any(|file| is_same(file, &self.target)) {
            return Err(self.refuse(phrase!("a script or an edition is never written over")));
        }
        Ok(())
    }

    /// Whether both would write to one place. Letter case is ignored where file systems usually
    /// ignore it.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let folded = |output: &Self| output.target.to_string_lossy().to_lowercase();
        let blind = cfg!(any(windows, target_os = "macos")) && folded(self) == folded(other);
        self.target == other.target || blind || is_same(&self.target, &other.target)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let sink: &mut dyn Write = match &mut self.sink {
            Sink::Draft(draft) => draft,
            Sink::Through(stream) => stream,
        };
        sink.write_all(bytes)
            .map_err(|error| Error::io(&self.path, &error))
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        let done = match self.sink {
            Sink::Through(mut stream) => stream.flush(),
            Sink::Draft(draft) => draft
                .into_inner()
                .map_err(io::Error::from)
                .and_then(|file| place(&file, &self.target)),
        };
        done.map_err(|error| Error::io(&self.path, &error))
    }

    /// Writes the last of the file and puts it in its place.
    pub fn finish_with(mut self, text: &str) -> Result<()> {
        self.write(text.as_bytes())?;
        self.finish()
    }
}

/// The end of a file, to which each write is added and synced. A crash may cut the last one short,
/// so the file's format must allow for that.
pub(crate) struct Appender {
    file: File,
    path: PathBuf,
}

impl Appender {
    /// Returns it with the file's length.
    pub fn open(path: &Path) -> Result<(Self, u64)> {
        let failure = |error| Error::io(path, &error);
        let file = File::options().append(true).open(path).map_err(failure)?;
        let length = file.metadata().map_err(failure)?.len();
        Ok((
            Self {
                file,
                path: path.into(),
            },
            length,
        ))
    }

    pub fn append(&mut self, text: &str) -> Result<()> {
        let written = self
            .file
            .write_all(text.as_bytes())
            .and_then(|()| self.file.sync_data());
        written.map_err(|error| Error::io(&self.path, &error))
    }
}

/// Replaces one of the program's own files, whole or not at all, by one that only the user can read.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_data()?;
        Ok(draft.into_temp_path().persist(path)?)
    };
    write().map_err(|error| Error::io(path, &error))
}

/// Sets a file's time of change to now, by a finer clock than the file system's own.
pub fn touch(path: &Path) -> Result<()> {
    let opened = File::options().write(true).open(path);
    let touched = opened.and_then(|file| file.set_modified(SystemTime::now()));
    touched.map_err(|error| Error::io(path, &error))
}

/// On a thread of its own, because a pipe opens only when it has a reader, and Ctrl-C must end that
/// wait.
fn open_through(path: &Path) -> io::Result<File> {
    let (sender, opened) = mpsc::channel();
    let path = path.to_owned();
    std::thread::Builder::new()
        .spawn(move || sender.send(File::options().append(true).open(path)))?;
    interrupt::receive(&opened)
        .map_err(io::Error::other)?
        .unwrap_or(Err(io::ErrorKind::Other.into()))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether `path` is named like a script or an edition.
fn is_source(path: &Path) -> bool {
    ["lua", "luau", "toml"]
        .iter()
        .any(|extension| has_extension(path, extension))
}

/// Whether `path` holds a saved game, even one that is reformatted or cut short.
fn holds_a_game(path: &Path) -> bool {
    let is_game = |text: String| {
        text.trim_start().starts_with('{')
            && ["\"format\"", "\"seed\"", "\"manual\""]
                .iter()
                .all(|key| text.contains(key))
    };
    text::read(path, text::MAX_SAVE).is_ok_and(is_game)
}

/// Whether `path` is an expert's file, by its name or by its header.
pub(crate) fn holds_an_expert(path: &Path) -> bool {
    let has_metadata = |header: Json| header["__metadata__"][EXPERT_KEY].is_string();
    has_extension(path, "expert")
        || path.is_file() && safetensors_header(path).is_some_and(has_metadata)
}

/// A safetensors file begins with the length of its header in eight bytes, and then that JSON. The
/// library reads a header only if the rest of the file is whole.
fn safetensors_header(path: &Path) -> Option<Json> {
    let mut file = File::open(path).ok()?;
    let mut length = [0; 8];
    file.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER {
        return None;
    }
    serde_json::from_reader(io::BufReader::new(file.take(length))).ok()
}

/// Only files are compared, since opening a pipe could wait for ever.
fn is_same(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

#[cfg(unix)]
fn is_stream(path: &Path, stream: io::Result<Handle>) -> bool {
    use std::os::unix::fs::MetadataExt;
    match (fs::metadata(path), stream) {
        (Ok(file), Ok(stream)) => file.dev() == stream.dev() && file.ino() == stream.ino(),
        _ => false,
    }
}

#[cfg(not(unix))]
fn is_stream(path: &Path, stream: io::Result<Handle>) -> bool {
    path.is_file()
        && Handle::from_path(path).is_ok_and(|file| stream.is_ok_and(|stream| file == stream))
}

/// A name for something that is already open, such as `/dev/fd/3`.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}

/// The one spelling of where `path` leads, whether or not a file is there yet.
fn follow(path: &Path) -> io::Result<PathBuf> {
    if path
        .as_os_str()
        .to_string_lossy()
        .ends_with(std::path::is_separator)
        || path.is_dir()
    {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(path);
        };
        let folder = fs::canonicalize(folder)?;
        match (folder.join(name), fs::read_link(&path)) {
            (link, Ok(next)) if !is_descriptor(&link) => path = folder.join(next),
            (file, _) => return Ok(file),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Gives the draft a name beside `target`, and renames it over that.
fn place(mut draft: &File, target: &Path) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    let permissions = fs::metadata(target).map(|old| old.permissions()).ok();
    let seal = |file: &File| {
        if let Some(permissions) = &permissions {
            file.set_permissions(permissions.clone())?;
        }
        file.sync_data()
    };
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        seal(draft)?;
        if let Ok(named) = builder.make_in(folder, |name| {
            Ok(linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        }) {
            return Ok(named.into_temp_path().persist(target)?);
        }
    }
    // Where a file with no name cannot be given one, it is copied.
    let mut copy = builder.make_in(folder, |name| File::create_new(name))?;
    draft.rewind()?;
    io::copy(&mut draft, copy.as_file_mut())?;
    seal(copy.as_file())?;
    Ok(copy.into_temp_path().persist(target)?)
}
