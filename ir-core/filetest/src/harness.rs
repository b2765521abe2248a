//! Makes each file of a folder a test of `cargo test`.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use purlin_ir::Context;

use crate::{check_output, run_with_flags};

/// Tests each `.mlir` file under `folder` in a context that `register` fills, and exits. See [`run_with_flags`].
pub fn run_folder(folder: impl AsRef<Path>, register: fn(&mut Context)) -> ! {
    run_each(&[folder.as_ref().into()], move |path, text, arguments| {
        let mut ctx = Context::new();
        register(&mut ctx);
        run_with_flags(ctx, &path.display().to_string(), text, arguments)
    })
}

/// Tests each `.mlir` file under `folder` with a tool such as `env!("CARGO_BIN_EXE_my-opt")`, and exits.
/// The tool runs in the file's folder, and gets the file's name and then the flags.
pub fn run_folder_with(folder: impl AsRef<Path>, tool: &'static str) -> ! {
    run_folders_with(&[folder.as_ref().into()], tool)
}

/// [`run_folder_with`] for several folders.
pub fn run_folders_with(folders: &[PathBuf], tool: &'static str) -> ! {
    run_each(folders, move |path, _, arguments| {
        let mut command = Command::new(tool);
        command.current_dir(path.parent().unwrap_or(path)).args(path.file_name()).args(arguments);
        let run = command.output().map_err(|error| format!("cannot run {tool}: {error}"))?;
        if !run.status.success() {
            return Err(format!("{}\n{}", run.status, String::from_utf8_lossy(&run.stderr)));
        }
        Ok(String::from_utf8_lossy(&run.stdout).into_owned())
    })
}

fn run_each<F>(folders: &[PathBuf], run: F) -> !
where
    F: Fn(&Path, &str, &[&str]) -> Result<String, String> + Copy + Send + 'static,
{
    let list =
        |folder: &PathBuf| files_in(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let trials = folders.iter().flat_map(list).map(|path| {
        let name = path.strip_prefix(&folders[0]).unwrap_or(&path).display().to_string();
        Trial::test(name, move || test_file(&path, run))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn test_file(path: &Path, run: impl Fn(&Path, &str, &[&str]) -> Result<String, String>) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let runs: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("// RUN:")?.1)).collect();
    if runs.is_empty() || !text.contains("// CHECK") && !text.contains("expected-") {
        return Err("a test needs a RUN line, and a CHECK line or an expected diagnostic".into());
    }
    for flags in runs {
        let arguments = split_arguments(flags);
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let output = run(path, &text, &arguments).map_err(|errors| format!("{flags}: {errors}"))?;
        check_output(&text, &output).map_err(|problem| format!("{flags}: {problem}\n{output}"))?;
    }
    Ok(())
}

/// Splits at blanks that are outside double quotes, and drops the quotes.
fn split_arguments(flags: &str) -> Vec<String> {
    let mut is_quoted = false;
    let pieces = flags.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    pieces.filter(|piece| !piece.is_empty()).map(|piece| piece.replace('"', "")).collect()
}
