//! Reading the input, which is text or bytecode. A large file is mapped, so that its constants are never copied.

#![expect(unsafe_code, reason = "mapping a file, and knowing that it was checked to be text, cannot be said safely")]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use purlin_ir::{Context, Diagnostic, Ir, Op, Result, SharedBytes, SourceId};

/// A smaller file is read, which is quicker than mapping it.
const SMALLEST_MAPPED_FILE: u64 = 1 << 20;

/// A file that has been opened, and not yet parsed.
pub struct Input {
    /// The file's name and its text, which for bytecode is empty.
    pub source: SourceId,
    bytecode: Option<SharedBytes>,
    mapping: Option<Arc<Mmap>>,
}

/// Bytes that are UTF-8.
struct CheckedText(SharedBytes);

impl AsRef<str> for CheckedText {
    fn as_ref(&self) -> &str {
        // SAFETY: `Input::open` has checked the bytes, and they do not change.
        unsafe { str::from_utf8_unchecked((*self.0).as_ref()) }
    }
}

impl Input {
    /// Opens a file, or standard input for `-`. Bytes that are neither text nor bytecode are an error at their place.
    ///
    /// `output` is where the run will write. If that is the same file, it is copied into memory.
    pub fn open(ctx: &Context, path: &Path, output: &Path) -> Result<Self> {
        let name = if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() };
        let (file, mapping) =
            load(path, output).map_err(|error| Diagnostic::unlocated(format!("cannot read {name}: {error}")))?;
        let bytes = (*file).as_ref();
        if purlin_bytecode::is_bytecode(bytes) {
            return Ok(Self { source: ctx.add_source(&name, String::new()), bytecode: Some(file), mapping });
        }
        if let Err(error) = simdutf8::compat::from_utf8(bytes) {
            let valid = error.valid_up_to();
            let readable = ctx.add_source(&name, String::from_utf8_lossy(&bytes[..valid]).into_owned());
            let message = format!("expected UTF-8 text, found the byte 0x{:02X}", bytes[valid]);
            return Err(Diagnostic::error(readable.location(valid), message));
        }
        Ok(Self { source: ctx.add_shared_source(&name, Arc::new(CheckedText(file))), bytecode: None, mapping })
    }

    /// Takes a mapped file out of the process's memory if it is mostly the ops of `root`, which are not read again.
    pub(crate) fn release(&self, ir: &Ir, root: Op) {
        const MOST_BYTES_PER_OP: usize = 1024;
        let is_mostly_ops = |mapping: &&Arc<Mmap>| root.walk(ir).nth(mapping.len() / MOST_BYTES_PER_OP).is_some();
        if let Some(_mapping) = self.mapping.as_ref().filter(is_mostly_ops) {
            // SAFETY: the mapping is read-only, so a page that is needed again comes back from the file as it was.
            #[cfg(unix)]
            let _ = unsafe { _mapping.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }

    /// Whether the file is text, and not bytecode.
    pub fn is_text(&self) -> bool {
        self.bytecode.is_none()
    }

    /// Reads a range of the text, or all of the bytecode, and does not verify it. See [`Ir::parse_source`].
    pub fn parse(&self, ir: &mut Ir, part: std::ops::Range<usize>, implicit_module: bool) -> Result<Op> {
        let Some(file) = &self.bytecode else { return ir.parse_source(self.source, part, implicit_module) };
        let (name, rw) = (self.source.name(ir).as_str(ir).to_owned(), &mut ir.rewriter());
        let read = if implicit_module { purlin_bytecode::read_module } else { purlin_bytecode::read };
        read(rw, &name, file.clone())
    }
}

fn load(path: &Path, output: &Path) -> io::Result<(SharedBytes, Option<Arc<Mmap>>)> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)?;
        return Ok((Arc::new(bytes), None));
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED_FILE && !is_written(&file, output) {
        // SAFETY: this process does not write the file. As with any tool that maps its input, no other may either.
        if let Ok(mapped) = unsafe { Mmap::map(&file) } {
            let mapped = Arc::new(mapped);
            return Ok((mapped.clone(), Some(mapped)));
        }
    }
    file.read_to_end(&mut bytes)?;
    Ok((Arc::new(bytes), None))
}

/// Whether the output, under any name, may be this file.
fn is_written(file: &File, output: &Path) -> bool {
    use same_file::Handle;
    let target = match output.metadata() {
        _ if output == Path::new("-") => Handle::stdout(),
        Ok(existing) if existing.is_file() => Handle::from_path(output),
        _ => return false,
    };
    match (file.try_clone().and_then(Handle::from_file), target) {
        (Ok(input), Ok(target)) => input == target,
        _ => true,
    }
}
