//! Where the file tests of the workspace are.

use std::path::PathBuf;

/// This crate's folder, and then that of each crate beside it or one level further down.
pub fn of_file_tests() -> Vec<PathBuf> {
    let inside = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_layer = |folder: &PathBuf| !["tools", "target", "examples"].iter().any(|name| folder.ends_with(name));
    let crates = inside("..".into()).filter(is_layer).flat_map(|top| inside(top.clone()).chain([top]));
    let mut folders: Vec<PathBuf> =
        crates.map(|root| root.join("tests/files")).filter(|folder| folder.is_dir()).collect();
    folders.sort();
    folders.insert(0, "tests/files".into());
    folders
}
