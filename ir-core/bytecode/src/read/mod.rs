//! Reading. Every count is checked against the bytes that are left, so time and memory are bounded by the file's size.

mod attrs;
mod cursor;
mod entries;
mod ops;
mod quant;
mod resources;
mod types;

use cursor::{Cursor, item};
use entries::Entries;
use purlin_ir::builtin::Module;
use purlin_ir::{Diagnostic, Location, LocationData, Op, Result, Rewriter, SharedBytes, bail, ensure};

use crate::format::{MAGIC, is_bytecode, section, version};

/// Reads the one top-level op of a file of bytecode, detached, and does not verify it. Errors mention `name`.
pub fn read(rw: &mut Rewriter, name: &str, file: SharedBytes) -> Result<Op> {
    let whole_file = LocationData::File { file: rw.name(name), line: 0, column: 0, end_line: 0, end_column: 0 };
    read_file(rw, &file).map_err(|error| match error.location {
        Some(_) => error,
        None => {
            Diagnostic::error(Location::new(rw, whole_file), format!("cannot read this bytecode: {}", error.message))
        }
    })
}

/// The name of an op, and whether the file's producer knew it. A file from before properties does not say.
struct OpName {
    text: String,
    was_registered: bool,
}

/// Like [`read`], but an op that is not a module is put into one.
pub fn read_module(rw: &mut Rewriter, name: &str, file: SharedBytes) -> Result<Op> {
    let root = read(rw, name, file)?;
    if root.is::<Module>(rw) {
        return Ok(root);
    }
    let module = Module::create(rw);
    rw.move_op(root, purlin_ir::Point::End(module.body(rw)));
    Ok(module.op())
}

fn read_file(rw: &mut Rewriter, file: &SharedBytes) -> Result<Op> {
    let mut cursor = Cursor::new((**file).as_ref());
    ensure!(is_bytecode(cursor.rest()), "it does not start as MLIR bytecode does");
    cursor.take(MAGIC.len() as u64)?;
    let (version, producer) = (cursor.number()?, String::from_utf8_lossy(cursor.terminated()?));
    ensure!(
        version <= version::LATEST,
        "{producer:?} wrote it in version {version} of the format, and the latest known here is {0}; \
         write it with --emit-bytecode-version={0}, or as text",
        version::LATEST
    );
    let read = read_sections(rw, file, cursor, version);
    read.map_err(|mut error| {
        error.message += &format!(" (written by {producer:?})");
        if is_newer_mlir(&producer) {
            error.message += "; that is newer than MLIR 22, whose encodings are known here, so save the module as text";
        }
        error
    })
}

/// MLIR adds encodings without raising the format's version. It signs a file as `MLIR24.0.0git` does.
fn is_newer_mlir(producer: &str) -> bool {
    let major = producer.strip_prefix("MLIR").and_then(|release| release.split('.').next()?.parse::<u32>().ok());
    major.is_some_and(|major| major > 22)
}

fn read_sections(rw: &mut Rewriter, file: &SharedBytes, mut cursor: Cursor, version: u64) -> Result<Op> {
    let mut sections = [None; section::COUNT];
    while !cursor.is_empty() {
        let (kind, contents) = cursor.section()?;
        match sections.get_mut(usize::from(kind)) {
            Some(slot @ None) => *slot = Some(contents),
            _ => bail!("it has an unknown or a second section of kind {kind}"),
        }
    }
    let required =
        |kind: u8| sections[usize::from(kind)].map_or_else(|| bail!("it is cut short, with no section {kind}"), Ok);
    let ctx = rw.context().clone();
    let mut entries = Entries::new(&ctx, file, strings(required(section::STRINGS)?)?);
    let names = dialects(required(section::DIALECTS)?, version, &mut entries)?;
    entries.locate(required(section::ENTRY_SIZES)?, required(section::ENTRIES)?)?;
    if let Some(sizes) = sections[usize::from(section::RESOURCE_SIZES)] {
        let external = entries.read_resources(sizes, required(section::RESOURCES)?)?;
        rw.add_external_resources(external);
    }
    let properties = match sections[usize::from(section::PROPERTIES)] {
        Some(mut properties) if !properties.is_empty() => properties.list(Cursor::sized)?,
        _ if version >= version::PROPERTIES => required(section::PROPERTIES).map(|_| Vec::new())?,
        _ => Vec::new(),
    };
    ops::read_root(rw, entries, &names, &properties, version, required(section::OPS)?)
}

/// The lengths come first, last string first, and count the zero that ends each string.
fn strings(mut cursor: Cursor<'_>) -> Result<Vec<&[u8]>> {
    let lengths: Vec<u64> = cursor.list(Cursor::number)?;
    let string = |&length: &u64| Ok(cursor.take(length)?.rest().split_last().map_or(&[][..], |(_, text)| text));
    lengths.iter().rev().map(string).collect()
}

fn dialects(mut cursor: Cursor, version: u64, entries: &mut Entries) -> Result<Vec<OpName>> {
    for _ in 0..cursor.count()? {
        let (name, has_version) =
            if version >= version::DIALECT_VERSIONS { cursor.flagged()? } else { (cursor.number()?, false) };
        if has_version {
            cursor.section()?;
        }
        let name = entries.text(name)?;
        entries.dialects.push(name);
    }
    if version >= version::OPTIONAL_ARGUMENT_LOCATIONS {
        cursor.number()?;
    }
    let mut names = Vec::new();
    while !cursor.is_empty() {
        let dialect = *item(&entries.dialects, cursor.number()?, "dialect")?;
        for _ in 0..cursor.count()? {
            let (name, was_registered) =
                if version >= version::PROPERTIES { cursor.flagged()? } else { (cursor.number()?, false) };
            let name = entries.text(name)?;
            entries.spend(dialect.len() + name.len())?;
            let text = if name.is_empty() { dialect.to_owned() } else { [dialect, name].join(".") };
            names.push(OpName { text, was_registered });
        }
    }
    Ok(names)
}
