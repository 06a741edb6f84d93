use std::process::Command;

use bulkhead_tests::*;

#[test]
fn the_pages_types_match_the_rust_ones() {
    binary("bulkhead");
    binary("bulkhead-console");
    let mut check = Command::new("node");
    check.args(["generate.mjs", "--check"]).current_dir(repository().join("ui"));
    let output = check.env("BULKHEAD_BIN_DIR", target_dir()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
