//! Calls a function through an object file or LLVM IR, by way of a C program that reads and writes its values.
//!
//! A value passes as its sizes, which are `int64_t`, and then its elements. Results leave by standard error, so that
//! the function can print.

use std::fmt::Write;
use std::process::Command;

use purlin_codegen::{Array, LlvmOptions, Options, compile_to_llvm_ir, compile_to_object};
use purlin_interfaces::{Function, Side};
use purlin_ir::{Ir, Op, Result, Type, ensure};

#[derive(Clone, Copy)]
pub enum Output {
    Object,
    /// With the width of its vectors, or for this processor.
    LlvmIr(Option<u32>),
}

const SUPPORT: &str = r#"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <stdlib.h>
typedef struct { char *allocated, *aligned; long offset, numbers[]; } any;
static void take(any *m, int rank, long size) {
  long count = 1;
  fread(m->numbers, 8, rank, stdin);
  for (int d = rank - 1; d >= 0; d--) m->numbers[rank + d] = count, count *= m->numbers[d];
  m->allocated = m->aligned = malloc(count * size), m->offset = 0;
  fread(m->aligned, size, count, stdin);
}
static void put(any *m, int rank, long size, int d, long at) {
  if (d == 0) fwrite(m->numbers, 8, rank, stderr), at = m->offset;
  if (d == rank) fwrite(m->aligned + at * size, size, 1, stderr);
  else for (long i = 0; i < m->numbers[d]; i++) put(m, rank, size, d + 1, at + i * m->numbers[rank + d]);
}
"#;

pub struct Linked(tempfile::TempDir);

/// The declaration of a variable for a value, and the statements that read and write it.
fn c_value(ir: &Ir, ty: Type, name: &str) -> [String; 3] {
    let size = ty.element(ir).byte_size(ir).unwrap();
    let Some(rank) = ty.ranked_shape(ir).map(<[i64]>::len) else {
        let number = match ty {
            Type::F32 => "float".to_owned(),
            Type::F64 => "double".to_owned(),
            _ => format!("int{}_t", 8 * size),
        };
        return [number, format!("fread(&{name}, {size}, 1, stdin);"), format!("fwrite(&{name}, {size}, 1, stderr);")];
    };
    let descriptor = format!("struct {{ long words[{}]; }}", 3 + 2 * rank);
    [
        descriptor,
        format!("take((any *)&{name}, {rank}, {size});"),
        format!("put((any *)&{name}, {rank}, {size}, 0, 0);"),
    ]
}

/// The statement that calls a function if the program is given its name.
fn caller(ir: &Ir, function: Function) -> String {
    let (given, wanted) = (function.types(ir, Side::Arguments), function.types(ir, Side::Results));
    let (mut before, mut after, mut fields) = (String::new(), String::new(), String::new());
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (position, &ty) in wanted.iter().enumerate() {
        let [declared, _, write] = c_value(ir, ty, &format!("out.r{position}"));
        write!(fields, "{declared} r{position};").unwrap();
        after += &write;
    }
    let is_one_number = matches!(wanted, [ty] if !ty.is_shaped(ir));
    if !is_one_number && !wanted.is_empty() {
        parameters.push("void *".to_owned());
        arguments.push("&out".to_owned());
    }
    for (position, &ty) in given.iter().enumerate() {
        let [declared, read, write] = c_value(ir, ty, &format!("a{position}"));
        writeln!(before, "{declared} a{position}; {read}").unwrap();
        after += &write;
        parameters.push(if ty.is_shaped(ir) { "void *".to_owned() } else { declared });
        arguments.push(format!("{}a{position}", if ty.is_shaped(ir) { "&" } else { "" }));
    }
    let (result, keep) =
        if is_one_number { (c_value(ir, wanted[0], "")[0].clone(), "out.r0 =") } else { ("void".into(), "") };
    let (name, parameters, arguments) = (function.name(ir), parameters.join(", "), arguments.join(", "));
    format!(
        "if (!strcmp(words[1], \"{name}\")) {{
           {result} _mlir_ciface_{name}({parameters});
           struct {{ {fields} }} out; {before} {keep} _mlir_ciface_{name}({arguments}); {after}
         }}"
    )
}

impl Linked {
    pub fn build(ir: &Ir, module: Op, functions: &[Function], output: Output) -> Result<Self> {
        let (folder, options) = (tempfile::tempdir().unwrap(), Options::default());
        let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
        let (compiler, file) = match output {
            Output::Object => {
                write("code.o", &compile_to_object(ir, module, &options)?.bytes);
                ("cc", "code.o")
            }
            Output::LlvmIr(vector_bits) => {
                let llvm = LlvmOptions { weights_path: "weights".into(), vector_bits };
                let compiled = compile_to_llvm_ir(ir, module, &options, &llvm)?;
                write("code.ll", compiled.text.as_bytes());
                write("weights", &compiled.weights);
                ("clang", "code.ll")
            }
        };
        let calls: String = functions.iter().map(|&function| caller(ir, function)).collect();
        write("main.c", format!("{SUPPORT}int main(int count, char **words) {{ {calls} }}").as_bytes());
        let flags = ["-O1", "-w", "-fno-strict-aliasing", "main.c", file, "-lm", "-o", "main"];
        let built = Command::new(compiler).current_dir(folder.path()).args(flags).output().unwrap();
        ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        Ok(Self(folder))
    }

    /// Gives the results and the output, and leaves in the arguments what they hold afterwards.
    pub fn call(&self, ir: &Ir, function: Function, arguments: &mut [Array]) -> Result<(Vec<Array<'static>>, String)> {
        let input = self.0.path().join("input");
        let encoded = |array: &Array| {
            array.shape().iter().flat_map(|size| size.to_le_bytes()).chain(array.bytes().to_vec()).collect::<Vec<_>>()
        };
        std::fs::write(&input, Vec::from_iter(arguments.iter().flat_map(encoded))).unwrap();
        let run = Command::new(self.0.path().join("main"))
            .arg(function.name(ir))
            .stdin(std::fs::File::open(input).unwrap())
            .output()
            .unwrap();
        ensure!(run.status.success(), "{}: {}", run.status, String::from_utf8_lossy(&run.stderr));
        let mut rest = &run.stderr[..];
        let mut next = |&ty: &Type| {
            let size = |_| i64::from_le_bytes(rest.split_off(..8).unwrap().try_into().unwrap());
            let shape: Vec<i64> = ty.shape(ir).iter().map(size).collect();
            let length = shape.iter().product::<i64>() as usize * ty.element(ir).byte_size(ir).unwrap() as usize;
            Array::from_bytes(ir, ty, &shape, rest.split_off(..length).unwrap())
        };
        let results = function.types(ir, Side::Results).iter().map(&mut next).collect();
        for (argument, ty) in arguments.iter_mut().zip(function.types(ir, Side::Arguments)) {
            *argument = next(ty);
        }
        Ok((results, String::from_utf8(run.stdout).unwrap()))
    }
}
