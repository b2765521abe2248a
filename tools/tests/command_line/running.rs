//! `purlin-run`, in the interpreter and natively.

use crate::{MODEL, opt, run};

#[test]
fn the_example_model_prints_the_same_on_tensors_and_on_buffers() {
    let expected = "( ( -11, 20, 6, 4 ), ( 9, 3.5, 4, 2.5 ) )\n";
    assert_eq!(run(&[], MODEL).succeeds(), expected);
    let buffers = opt(&["--tensors-to-buffers"], MODEL).succeeds();
    let outcome = run(&["--stats"], &buffers);
    assert!(outcome.stderr.contains("allocations: 2\nbytes copied: 0\npeak bytes: 64\n"), "{}", outcome.stderr);
    assert_eq!(outcome.succeeds(), expected);
}

#[test]
fn each_kind_of_undefined_behaviour_is_an_error_at_its_op() {
    let cases = [
        ("%v = memref.load %m[%two] : memref<2xi32>", "'memref.load' op is out of bounds"),
        (
            "%v = memref.load %m[%zero] : memref<2xi32> vector.print %v : i32",
            "'vector.print' op depends on uninitialised data",
        ),
        (
            "memref.dealloc %m : memref<2xi32> memref.store %k, %m[%zero] : memref<2xi32>",
            "'memref.store' op is a use after free",
        ),
        ("memref.dealloc %m : memref<2xi32> memref.dealloc %m : memref<2xi32>", "'memref.dealloc' op is a double free"),
        (
            "%g = memref.get_global @fixed : memref<i32> memref.store %k, %g[] : memref<i32>",
            "'memref.store' op writes to a constant",
        ),
        ("%q = arith.divui %two, %zero : index", "'arith.divui' op is a division by zero"),
        ("scf.forall (%i) in (2) { memref.store %k, %m[%zero] : memref<2xi32> }", "'memref.store' op is in a race"),
        (
            "%leaked = memref.alloc() : memref<3xi8> memref.dealloc %m : memref<2xi32>",
            "this buffer of 3 bytes is a leak",
        ),
        ("cf.br ^spin ^spin: cf.br ^spin ^after:", "'cf.br' op is still running after 1000 steps"),
    ];
    for (body, message) in cases {
        let values = "%zero = arith.constant 0 : index %two = arith.constant 2 : index %k = arith.constant 7 : i32 %m = memref.alloc() : memref<2xi32>";
        let outcome = run(
            &["--max-steps", "1000"],
            &format!(
                "memref.global constant @fixed : memref<i32> = dense<1>\nfunc.func @main() {{ {values}\n{body}\nreturn }}"
            ),
        );
        assert!(outcome.stderr.starts_with("<stdin>:3:"), "{}", outcome.stderr);
        outcome.fails_with(message);
    }
}

#[test]
fn npy_files_carry_results_into_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("grid.npy");
    let path = file.to_str().unwrap();
    let program = "
        func.func @make(%x: f32) -> tensor<2x2xf32> {
          %one = arith.constant 1.0 : f32
          %grid = tensor.from_elements %x, %one, %one, %one : tensor<2x2xf32>
          return %grid : tensor<2x2xf32>
        }
        func.func @same(%grid: memref<?x2xf32>) -> memref<?x2xf32> { return %grid : memref<?x2xf32> }
        func.func @other(%grid: tensor<4xf32>) { return }";
    run(&["-e", "make", "--arg", "-2.5", "--result", path], program).succeeds();
    assert_eq!(run(&["-e", "same", "--arg", path], program).succeeds(), "( ( -2.5, 1 ), ( 1, 1 ) )\n");
    run(&["-e", "other", "--arg", path], program).fails_with("expected the shape of tensor<4xf32>, found [2, 2]");
}

const DOUBLING: &str = "func.func @double(%a: tensor<2x2xi16>, %n: i16) -> (tensor<2x2xi16>, i16) {
    %b = arith.addi %a, %a : tensor<2x2xi16>
    return %b, %n : tensor<2x2xi16>, i16
}";

/// Writes the matrix `[[1, 3], [2, 4]]` column by column, with the high bytes first.
fn unusual_array(name: &str) -> String {
    let path = format!("{}/{name}.npy", env!("CARGO_TARGET_TMPDIR"));
    let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }\n";
    let start = [b"\x93NUMPY\x01\x00".as_slice(), &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    std::fs::write(&path, [start, vec![0, 1, 0, 2, 0, 3, 0, 4]].concat()).unwrap();
    path
}

#[test]
fn machine_code_takes_and_gives_what_the_interpreter_does() {
    let array = unusual_array("to-double");
    let call = |flags: &[&str]| run(&[&["-e", "double", "--arg", &array, "--arg", "7"], flags].concat(), DOUBLING);
    let expected = "( ( 2, 6 ), ( 4, 8 ) )\n7\n";
    assert_eq!(call(&[]).succeeds(), expected);
    let native = call(&["--native", "--unchecked", "--repeat", "2", "--stats"]);
    assert!(native.stderr.contains("fastest call"), "{}", native.stderr);
    assert_eq!(native.succeeds(), expected);

    let saved = format!("{array}.doubled.npy");
    assert_eq!(call(&["--native", "--result", &saved]).succeeds(), "7\n");
    assert!(std::fs::read(saved).unwrap().ends_with(&[2, 0, 6, 0, 4, 0, 8, 0]));
}

#[test]
fn a_call_that_does_not_fit_the_function_says_why() {
    run(&["-e", "doubel"], DOUBLING).fails_with("'double'");
    run(&["-e", "double", "--arg", "7"], DOUBLING).fails_with("tensor<2x2xi16>, i16");
}
