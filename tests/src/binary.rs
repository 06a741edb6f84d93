//! The programs under test. Cargo builds only a package's own binaries for its tests, so the harness asks for the others.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::Mutex;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("tests/ is inside the repository")
}

/// Such as `target/debug`.
pub fn target_dir() -> PathBuf {
    let own = env::current_exe().expect("the test's own path");
    own.ancestors().nth(2).expect("tests run from the deps folder of a profile").to_owned()
}

/// Builds the workspace's binary of this name, once for each test process, and returns its path.
pub fn binary(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let (mut built, dir) = (BUILT.lock(), target_dir());
    if !built.contains(name) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository()).args([
            "build",
            "--workspace",
            "--message-format=short",
            "--bin",
            name,
        ]);
        cargo.args(dir.ends_with("release").then_some("--release"));
        // Build scripts watch these, and would run again on seeing the values meant for this test.
        for (variable, _) in env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_"]
                .iter()
                .any(|start| variable.to_string_lossy().starts_with(start))
            {
                cargo.env_remove(variable);
            }
        }
        let output = cargo.output().expect("cargo runs");
        assert!(
            output.status.success(),
            "{name} does not build:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        built.insert(name.to_owned());
    }
    dir.join(name)
}
