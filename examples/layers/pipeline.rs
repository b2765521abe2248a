//! One pipeline, from a string and from code, and then with a pass of our own.

use purlin::ir::pass::{Pipeline, from_fn};
use purlin::ir::{Attr, Context, Ir, Result, Type};

const PROGRAM: &str = "
    func.func @nothing(%x: i32) -> i32 {
      %a = arith.muli %x, %x : i32
      %b = arith.muli %x, %x : i32
      %difference = arith.subi %a, %b : i32
      return %difference : i32
    }";

fn from_text(ctx: &Context) -> Result<Pipeline> {
    Pipeline::parse(ctx, "builtin.module(func.func(cse, canonicalize{top-down=false}))")
}

fn from_code(ctx: &Context) -> Result<Pipeline> {
    let mut on_functions = Pipeline::new(Some("func.func"));
    on_functions.add_def(ctx, &purlin::passes::CSE, "")?;
    on_functions.add_def(ctx, &purlin::passes::CANONICALIZE, "top-down=false")?;
    let mut pipeline = Pipeline::new(Some("builtin.module"));
    pipeline.nest(on_functions);
    Ok(pipeline)
}

fn compile(make: fn(&Context) -> Result<Pipeline>) -> Result<String> {
    let mut ctx = Context::new();
    purlin::dialects::arith::register(&mut ctx);
    purlin::dialects::func::register(&mut ctx);
    purlin::passes::register(&mut ctx);
    let mut pipeline = make(&ctx)?;
    let count_ops = from_fn(|rw, module| {
        let count = Attr::int(rw, Type::I64, module.walk(rw).count() as i64);
        rw.set_attr(module, "example.ops", count);
        Ok(())
    });
    pipeline.push("count-ops", count_ops?);

    let mut ir = Ir::new(ctx);
    let module = ir.parse(PROGRAM)?;
    pipeline.run(&mut ir, module, &mut ())?;
    Ok(module.to_text(&ir))
}

fn main() -> Result {
    [from_text, from_code].into_iter().try_for_each(|make| compile(make).map(|text| print!("{text}")))
}

#[test]
fn both_fold_the_difference() {
    let text = compile(from_text).unwrap();
    assert!(text.contains("example.ops = 4") && text.contains("arith.constant 0"), "{text}");
    assert_eq!(text, compile(from_code).unwrap());
}
