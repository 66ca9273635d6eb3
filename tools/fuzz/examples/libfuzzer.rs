//! Runs the target that FUZZ_TARGET names, after putting its examples in FUZZ_CORPUS. `scripts/fuzz` builds it.
#![no_main]

use std::{cell::RefCell, env, fs, path::Path};

use marchland_fuzz::{Target, target};

thread_local! {
    static TARGET: RefCell<Box<dyn Target>> =
        RefCell::new(target(&env::var("FUZZ_TARGET").unwrap()).expect("there is no such target"));
}

fn write_examples() {
    let corpus = env::var("FUZZ_CORPUS").unwrap();
    for (index, example) in TARGET.with_borrow(|target| target.examples()).into_iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("example-{index}")), example).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_examples(), |input: &[u8]| {
    TARGET.with_borrow_mut(|target| target.run(input));
});
