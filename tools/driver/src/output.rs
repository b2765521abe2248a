//! Writing an output file.
//!
//! An existing file is overwritten in place, so that it keeps its owner, its hard links and its open handles. What is
//! overwritten is first read into memory, and is put back if the write fails or a signal asks the process to end. A
//! stretch that the file holds already, such as the weights of a model, is neither kept nor written.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use purlin_ir::{Diagnostic, Result};

use crate::system::DeferredSignals;

/// Writes a file, or standard output for `-`. A file is written whole or not at all, and a closed pipe is no error.
pub fn write_output(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write(&mut out).and_then(|()| out.flush())
    };
    let written = match fs::metadata(path) {
        _ if path == Path::new("-") => buffered(&mut io::stdout().lock()),
        Ok(existing) if !existing.is_file() => File::create(path).and_then(|mut device| buffered(&mut device)),
        existing => write_file(path, existing.is_ok(), buffered),
    };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::unlocated(format!("cannot write {}: {error}", path.display())))
        }
        _ => Ok(()),
    }
}

fn write_file(path: &Path, exists: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let signals = DeferredSignals::new();
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let old_length = file.metadata()?.len();
    let old = File::open(path).ok().map(|old| old.take(old_length));
    let mut overwrite =
        Overwrite { file, old, position: 0, read: Vec::new(), saved: Vec::new(), has_failed: false, signals: &signals };
    let outcome = write(&mut overwrite).and_then(|()| overwrite.finish());
    if outcome.is_err() {
        // The first error is the one to tell. Through a dangling link, the new file is the link's target.
        let _ = if exists { overwrite.undo(old_length) } else { fs::canonicalize(path).and_then(fs::remove_file) };
    }
    outcome
}

/// The most that is compared at once, which stays in the cache.
const STRETCH_BYTES: usize = 256 << 10;

/// Writes over a file from its start, and keeps what was there.
struct Overwrite<'a> {
    file: File,
    /// The old contents that have not been read yet; `None` if the file may be written but not read.
    old: Option<io::Take<File>>,
    position: u64,
    /// The old contents of the stretch that is being written.
    read: Vec<u8>,
    /// Each stretch that has been overwritten, with its position.
    saved: Vec<(u64, Vec<u8>)>,
    /// After a failed write, `old` and `file` are out of step, and another write would save the wrong contents.
    has_failed: bool,
    signals: &'a DeferredSignals,
}

impl Overwrite<'_> {
    fn check_may_go_on(&self) -> io::Result<()> {
        if self.signals.has_pending() {
            return Err(io::Error::other("a signal ended the run"));
        }
        if self.has_failed { Err(io::Error::other("an earlier write failed")) } else { Ok(()) }
    }

    fn finish(&mut self) -> io::Result<()> {
        self.check_may_go_on()?;
        self.file.set_len(self.position)
    }

    fn undo(&mut self, old_length: u64) -> io::Result<()> {
        // Cutting the file first makes room on a full disk.
        let cut = self.file.set_len(old_length);
        let reached = self.file.stream_position()?;
        for (position, bytes) in &self.saved {
            self.file.seek(SeekFrom::Start(*position))?;
            self.file.write_all(&bytes[..bytes.len().min(reached.saturating_sub(*position) as usize)])?;
        }
        cut
    }

    fn write_stretch(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(old) = self.old.as_mut().filter(|old| old.limit() > 0) else {
            return self.file.write(bytes).inspect(|written| self.position += *written as u64);
        };
        let stretch = &bytes[..bytes.len().min(STRETCH_BYTES).min(old.limit().try_into().unwrap_or(usize::MAX))];
        self.read.resize(stretch.len(), 0);
        old.read_exact(&mut self.read)?;
        if self.read != stretch {
            self.saved.push((self.position, self.read.clone()));
            self.file.write_all(stretch)?;
        }
        self.position = self.file.seek(SeekFrom::Start(self.position + stretch.len() as u64))?;
        Ok(stretch.len())
    }
}

impl Write for Overwrite<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check_may_go_on()?;
        self.write_stretch(bytes).inspect_err(|error| self.has_failed = error.kind() != ErrorKind::Interrupted)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
