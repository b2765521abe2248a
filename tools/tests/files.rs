//! Runs `purlin-opt` on each `.mlir` file under `tests/files`.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// RUN: flags` | Run with these flags; double quotes keep an argument together. Each run must succeed and pass all checks |
//! | `// CHECK: text` | The text is in the output, after the previous match |
//! | `// CHECK-NEXT: text` | The text is on the line after the previous match |
//! | `// CHECK-NOT: text` | The text is not between the previous match and the next |
//!
//! Errors, warnings and remarks are checked with `--verify-diagnostics`.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    let trials = files_in(&root).into_iter().map(|path| Trial::test(name(&path), move || check(&path)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    files.sort();
    files
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let directives: Vec<_> = text.lines().filter_map(|line| line.trim().strip_prefix("// ")?.split_once(':')).collect();
    let checks: Vec<_> =
        directives.iter().filter(|(kind, _)| kind.starts_with("CHECK")).map(|(k, t)| (*k, t.trim())).collect();
    let runs: Vec<_> = directives.iter().filter(|(kind, _)| *kind == "RUN").map(|(_, flags)| *flags).collect();
    if runs.is_empty() || checks.is_empty() && !text.contains("expected-") {
        return Err("a test needs a RUN line, and a CHECK line or an expected diagnostic".into());
    }
    for flags in runs {
        let pieces = flags.split('"').enumerate();
        let arguments =
            pieces.flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
        let run = Command::new(env!("CARGO_BIN_EXE_purlin-opt"))
            .current_dir(path.parent().unwrap())
            .arg(path)
            .args(arguments)
            .output()?;
        let output = String::from_utf8_lossy(&run.stdout);
        if !run.status.success() {
            return Err(format!("{flags}: {}\n{}", run.status, String::from_utf8_lossy(&run.stderr)).into());
        }
        match_all(&checks, &output).map_err(|problem| format!("{flags}: {problem}\n{output}"))?;
    }
    Ok(())
}

fn match_all(checks: &[(&str, &str)], mut output: &str) -> Result<(), String> {
    let mut forbidden = Vec::new();
    for &(kind, wanted) in checks.iter().chain(&[("END", "")]) {
        let at = match kind {
            "CHECK-NOT" => {
                forbidden.push(wanted);
                continue;
            }
            "CHECK" => output.find(wanted),
            "CHECK-NEXT" => {
                output.find('\n').and_then(|end| Some(end + 1 + output[end + 1..].lines().next()?.find(wanted)?))
            }
            "END" => Some(output.len()),
            _ => return Err(format!("there is no directive {kind}")),
        };
        let at = at.ok_or_else(|| format!("{kind} did not find '{wanted}'"))?;
        if let Some(found) = forbidden.drain(..).find(|text| output[..at].contains(text)) {
            return Err(format!("CHECK-NOT found '{found}'"));
        }
        output = &output[at + wanted.len()..];
    }
    Ok(())
}
