//! `UPDATE=1` writes the header anew.

use std::{fs, path::Path};

#[test]
fn the_header_is_that_of_the_code() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(folder));
    let (mut generated, path) = (Vec::new(), folder.join("include/marchland.h"));
    builder.with_src(folder.join("src/lib.rs")).generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(fs::read(path).unwrap() == generated, "run this test with UPDATE=1");
}
