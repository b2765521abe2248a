//! Keeps `docs/reference.md` and `docs/limits.md` in step with the declarations.
//! Rewrite them with `UPDATE_EXPECT=1 cargo test --test reference`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use purlin_bufferization::Bufferizable;
use purlin_interfaces::*;
use purlin_ir::pass::PassDef;
use purlin_ir::{Arity, Context, Interface, OpDef, ValueDef};

const HEAD: &str = "# Reference

Every pass and op of `purlin-opt`. This page is generated from their declarations: after changing one, run
`UPDATE_EXPECT=1 cargo test --test reference`.

A pass is run as `--NAME`, or as `--NAME=\"OPTION=VALUE OTHER-OPTION\"`. In an op's parts, `?` marks an optional one and
`...` a list. `cargo doc` has each op's Rust view, with its types and syntax.
";

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn pass_row(pass: &PassDef) -> String {
    let options = pass.options.iter().map(|option| match option.default {
        "" => format!("`{}`: {}", option.name, cell(option.help)),
        default => format!("`{}={default}`: {}", option.name, cell(option.help)),
    });
    let anchor = pass.anchor.map(|op| format!(" (on each `{op}`)")).unwrap_or_default();
    format!("| `{}` | {}{anchor} | {} |\n", pass.name, cell(pass.summary), options.collect::<Vec<_>>().join("<br>"))
}

fn parts(values: &[ValueDef]) -> String {
    let part = |value: &ValueDef| match value.arity {
        Arity::One => value.name.to_owned(),
        Arity::Optional => format!("{}?", value.name),
        Arity::Variadic => format!("{}...", value.name),
    };
    values.iter().map(part).collect::<Vec<_>>().join(", ")
}

fn interface<I: Interface + ?Sized>(ctx: &Context, def: &OpDef) -> Option<&'static str> {
    ctx.model_of::<I>(ctx.kind_of(def)?).map(|_| I::NAME)
}

fn op_row(ctx: &Context, def: &OpDef) -> String {
    let interfaces = [
        interface::<dyn Branch>,
        interface::<dyn Bufferizable>,
        interface::<dyn Call>,
        interface::<dyn Callable>,
        interface::<dyn DestinationStyle>,
        interface::<dyn Fold>,
        interface::<dyn InferIntRange>,
        interface::<dyn LoopLike>,
        interface::<dyn RegionBranch>,
        interface::<dyn Subset>,
        interface::<dyn Tiling>,
        interface::<dyn purlin_value_bounds::ValueBounds>,
    ];
    let interfaces: Vec<_> = interfaces.into_iter().filter_map(|name| name(ctx, def)).collect();
    let properties = def.signature.properties.iter().filter(|property| property.name != "operandSegmentSizes");
    let properties: Vec<_> =
        properties.map(|it| format!("{}{}", it.name, if it.optional { "?" } else { "" })).collect();
    let (operands, results) = (parts(def.signature.operands), parts(def.signature.results));
    let (doc, properties, interfaces) = (cell(def.doc), properties.join(", "), interfaces.join(", "));
    format!("| `{}` | {doc} | {operands} | {results} | {properties} | {interfaces} |\n", def.name)
}

#[test]
fn the_reference_is_current() {
    let ctx = purlin_tools::context();
    let is_probe = |name: &str| name.starts_with("test") || name.contains(".test_");
    let passes: BTreeMap<_, _> = ctx.passes().iter().map(|pass| (pass.name, pass_row(pass))).collect();
    let mut page =
        format!("{HEAD}\n## Passes\n\n| Pass | What it does | Options, with their defaults |\n|---|---|---|\n");
    page.extend(passes.into_values());
    let ops: BTreeMap<_, _> = ctx.op_defs().filter(|def| !is_probe(def.name)).map(|def| (def.name, def)).collect();
    for dialect in ctx.dialects().filter(|dialect| !is_probe(dialect)) {
        page += &format!("\n## The `{dialect}` dialect\n\n");
        page += "| Op | What it does | Operands | Results | Properties | Interfaces |\n|---|---|---|---|---|---|\n";
        page.extend(
            ops.values().filter(|def| def.name.split('.').next() == Some(dialect)).map(|def| op_row(&ctx, def)),
        );
    }
    expect_test::expect_file!["../../docs/reference.md"].assert_eq(&page);
}

/// Each `Limit` of the libraries, from its declaration and the comment above that.
fn limit_rows(folder: &Path, rows: &mut BTreeSet<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && !name.starts_with('.') && !["target", "tests"].contains(&&*name) {
            limit_rows(&path, rows);
        } else if name.ends_with(".rs") {
            let (text, mut comment) = (std::fs::read_to_string(&path).unwrap(), String::new());
            for line in text.lines().map(str::trim) {
                if let Some(words) = line.strip_prefix("///") {
                    comment += words;
                    continue;
                }
                if let Some((name, value)) =
                    line.split_once(": Limit = Limit::new(\"").and_then(|(_, rest)| rest.split_once("\", "))
                {
                    let (what, past) =
                        comment.split_once("Past it,").unwrap_or_else(|| panic!("what is past '{name}'?"));
                    rows.insert(format!(
                        "| `{name}` | `{}` | {} | {} |\n",
                        value.trim_end_matches(");"),
                        cell(what),
                        cell(past)
                    ));
                }
                comment.clear();
            }
        }
    }
}

#[test]
fn the_limits_are_current() {
    const HEADER: &str = "| Name | Value | What it bounds | Past it |\n|---|---|---|---|\n";
    let (root, mut rows) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), BTreeSet::new());
    limit_rows(&root, &mut rows);
    let page = std::fs::read_to_string(root.join("docs/limits.md")).unwrap();
    let (before, table) = page.split_once(HEADER).unwrap();
    let after = &table[table.find("\n\n").unwrap() + 1..];
    expect_test::expect_file!["../../docs/limits.md"]
        .assert_eq(&[before, HEADER, &String::from_iter(rows), after].concat());
}
