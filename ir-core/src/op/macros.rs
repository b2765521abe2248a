//! The macros that declare ops, types and attributes.

/// Declares ops: their typed views, builders, syntax, verifier and result-type inference.
///
/// ```text
/// ops! {
///     /// Reads one element.
///     op Extract "tensor.extract" (tensor: RANKED_TENSOR, indices: [INDEX]) -> (result: ANY = element(tensor)) {
///         traits: PURE;
///         format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)";
///         verify: verify_extract;
///     }
///
///     /// Two integers in, one out.
///     family Binary (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
///         format: "$lhs `,` $rhs attr-dict `:` type($result)";
///     } {
///         /// Adds.
///         Add "toy.add" { traits: COMMUTATIVE; }
///         /// Subtracts.
///         Sub "toy.sub";
///     }
/// }
/// ```
///
/// | Part | Spelling |
/// |---|---|
/// | Operand, result | `name: CONSTRAINT`, `name: CONSTRAINT?` or `name: [CONSTRAINT]` |
/// | Its type rule | `= rule(other)` for a `fn(&Context, Type) -> Option<Type>`; `= _` for the constraint's only type or the `infer` hook |
/// | `properties` | `(a: Kind, b: Kind?, c: Kind = default, d: Kind? = default, e: Unit)`, under MLIR's names |
/// | `regions` | `(a: any, b: block, c: optional_block, d: [block])` |
/// | `successors` | `(a, [b])` |
/// | `traits` | Names of `Traits`, joined by `\|` |
/// | `format` | MLIR's assembly format. `custom<PATH>(...)` names a `static` or `const` `Custom` |
/// | `dialect_traits` | `&[&A, &B]`, for `static`s of type [`DialectTrait`](crate::DialectTrait) |
/// | Any field of `Hooks` | Its value, without the `Some` |
///
/// Each op gets a view `Name(pub Op)` with `DEF`, a getter per part, a setter per operand and property, and `build`.
/// That takes the result types (unless all have a rule), the operands, the required properties and the successors,
/// and leaves regions empty. `try_build` fails where the op would not verify, and `state` returns the `OpState`. The members of a family dereference
/// to the family's view, whose `build` takes a member's `DEF`. `OPS` lists all declarations for registration.
///
/// A format that would lose a part of the op, and a trait that the op cannot honour, are errors at compile time:
///
/// ```compile_fail
/// # use purlin_ir::constraint::ANY;
/// purlin_ir::ops! {
///     /// The format leaves out the type of `value`, which nothing else gives.
///     op Show "toy.show" (value: ANY) { format: "$value attr-dict"; }
/// }
/// ```
#[macro_export]
macro_rules! ops {
    ($($declarations:tt)*) => { $crate::__macros::ops! { $crate $($declarations)* } };
}

/// Declares types and attributes: their syntax, their checks and typed views.
///
/// ```
/// use purlin_ir::property::{Int64, TypeAttr, TypeList};
/// use purlin_ir::{Context, Type, ensure};
///
/// purlin_ir::types! {
///     /// `!db.column<4 x i32>`, or `!db.column<4 x i32, align 16>`.
///     type Column "db.column" (length: Int64, element: TypeAttr, alignment: Int64 = 1) {
///         format: "`<` $length `x` $element (`,` `align` $alignment^)? `>`";
///         verify: |ctx, column| Ok(ensure!(column.length(ctx) >= 0, "needs a length that is not negative"));
///     }
///     /// `!db.record<"list", i32, !db.record<"list">>`, which its name identifies, and which may hold itself.
///     named type Record "db.record" (fields: TypeList);
///     /// `#db.key<3>`.
///     attr Key "db.key" (position: Int64);
/// }
///
/// let mut ctx = Context::new();
/// ctx.register_dialect("db");
/// register_types(&mut ctx);
///
/// let column = Column::get(&ctx, 4, Type::I32, 16);
/// assert_eq!(column.display(&ctx).to_string(), "!db.column<4 x i32, align 16>");
/// assert_eq!(Column::of(&ctx, column).unwrap().element(&ctx), Type::I32);
/// assert!(Column::try_get(&ctx, -1, Type::I32, 1).is_err());
///
/// let list = Record::named(&ctx, "list");
/// list.define(&ctx, vec![Type::I32, list.0])?;
/// assert_eq!(list.0.display(&ctx).to_string(), r#"!db.record<"list", i32, !db.record<"list">>"#);
/// # Ok::<(), purlin_ir::Diagnostic>(())
/// ```
///
/// | Part | Spelling |
/// |---|---|
/// | Parameter | `name: Kind` or `name: Kind = default`, for any kind of [`property`](crate::property) |
/// | `format` | Literals, `$name`, and ``(`literal` $name^)?`` for one that has a default. Without it: `<a, b>` |
/// | `verify` | A `fn(&Context, View) -> Result` |
///
/// Each gets a view with `DEF`, `get`, `try_get`, `of` and a getter per parameter. A type's view has a `CONSTRAINT` for
/// [`ops!`], and an attribute's view is a kind of property. A named type has `named` and `define` in place of `get`, and
/// getters that give `None` until it is defined; a name means one type in a whole context. `register_types` registers
/// them all, and [`Context::attach_to_def`](crate::Context::attach_to_def) gives them interfaces.
#[macro_export]
macro_rules! types {
    ($($declarations:tt)*) => { $crate::__macros::types! { $crate $($declarations)* } };
}
