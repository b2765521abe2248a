use purlin::dialects::{arith, scf};
use purlin::ir::DialectTrait;
use purlin::ir::constraint::ANY;
use purlin::ir::property::{Int64, TypeList};
use purlin::prelude::*;

use crate::{assert_says, find, parse, parse_in};

static AT_TOP: DialectTrait = DialectTrait {
    name: "at top",
    verify: |ir, op| {
        let _: () = ensure!(op.ancestors(ir).count() == 2, "must be at the top of the file");
        Ok(())
    },
};

types! {
    /// Some rows.
    type Table "db.table" (rows: Int64) {
        verify: |ctx, table| Ok(ensure!(table.rows(ctx) > 0, "needs a row"));
    }
    /// It may hold itself.
    named type Record "db.record" (fields: TypeList);
}

ops! {
    /// Gives anything.
    op Open "db.open" () -> (result: ANY) {
        dialect_traits: &[&AT_TOP];
        format: "attr-dict `:` type($result)";
    }
}

fn context() -> Context {
    let mut ctx = purlin::context();
    ctx.register_dialect("db");
    register_types(&mut ctx);
    ctx.register_ops(OPS);
    ctx
}

fn error_in(text: &str) -> String {
    Ir::new(context()).parse(text).unwrap_err().to_string()
}

#[test]
fn a_recursive_type_reads_back() {
    let ty = r#"!db.record<"list", !db.table<2>, !db.record<"list">>"#;
    let (ir, module) = parse_in(context(), &format!("%0 = db.open : {ty}"));
    assert_says(&module.to_text(&ir), &[ty]);
    let list = find(&ir, module, "db.open").result(&ir, 0).ty(&ir);
    assert_eq!(Record(list).fields(&ir).unwrap()[1], list);
}

#[test]
fn an_op_tells_the_traits_of_its_dialect() {
    let (ir, module) = parse_in(context(), "%0 = db.open : i1");
    assert!(find(&ir, module, "db.open").has_dialect_trait(&ir, &AT_TOP));
    assert!(!module.has_dialect_trait(&ir, &AT_TOP));
}

#[test]
fn bad_types_and_traits_get_located_errors() {
    assert_says(&error_in("\n%0 = db.open : !db.table<0>"), &[":2:", "needs a row"]);
    assert_says(&error_in("module { module { %0 = db.open : i1 } }"), &[":1:", "must be at the top of the file"]);
    let twice = "%0 = db.open : !db.record<\"r\", i1>\n%1 = db.open : !db.record<\"r\", i8>";
    assert_says(&error_in(twice), &[":2:", "r"]);
}

#[test]
fn a_failed_build_leaves_nothing_behind() {
    let (mut ir, module) = parse("func.func @f(%n: index, %x: f32, %c: i1) {\n  return\n}");
    let (end, before) = (find(&ir, module, "func.return"), module.to_text(&ir));
    let [n, x, c] = end.parent_block(&ir).unwrap().arguments(&ir)[..] else { panic!() };
    let rw = &mut ir.rewriter();
    rw.before(end);
    let add = |rw: &mut Rewriter| arith::AddI::try_build(rw, x, x).map(|sum| Values::from_slice(&[sum.result(rw)]));
    let errors = [
        add(rw).unwrap_err(),
        scf::For::try_create(rw, [n; 3], &[x], |rw, _, _| add(rw)).unwrap_err(),
        scf::If::try_create(rw, &[Type::F32], c, |rw, _| add(rw)).unwrap_err(),
        scf::While::try_create(rw, &[x], |_, values| Ok((c, values.into())), |rw, _| add(rw)).unwrap_err(),
    ];
    for error in errors {
        assert_says(&error.render(rw, false), &[":2:3", "'arith.addi' op"]);
    }
    assert_eq!(module.to_text(rw), before);
}
