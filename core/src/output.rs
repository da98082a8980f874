//! The one way to write a file. It appears whole or not at all; a device, a pipe or `-` is written
//! through.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use same_file::Handle;

use crate::internal::interrupt;
use crate::internal::phrase::Phrase;
use crate::internal::text;
use crate::{Error, Fault, Place, Result, phrase};

const MAX_LINKS: usize = 40;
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

    fn replaces_something(&self) -> bool {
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

/// Whether `path` is an expert's file, by its name or by how it begins.
pub(crate) fn holds_an_expert(path: &Path) -> bool {
    let mut first = [0; 35];
    let mut begins = || {
        File::open(path)
            .and_then(|mut file| file.read_exact(&mut first))
            .is_ok()
    };
    has_extension(path, "expert")
        || path.is_file() && begins() && first.ends_with(br#"{"__metadata__":{"europoly""#)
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
