//! Builds the UI that the binary embeds, so that a plain `cargo build` or `cargo install` is enough.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

const UI: &str = "../ui";
const SOURCES: [&str; 5] = ["src", "../icons/icon.svg", "index.html", "package-lock.json", "vite.config.ts"];

fn main() {
    for source in SOURCES {
        println!("cargo:rerun-if-changed={UI}/{source}");
    }
    // Builds, clippy and releases each run this script, and share one ui/dist.
    if is_outdated("node_modules/.package-lock.json", &["package-lock.json"]) {
        npm(&["ci", "--include=dev"]);
    }
    if is_outdated("dist/index.html", &SOURCES) {
        npm(&["run", "build"]);
    }
    tauri_build::build();
}

fn is_outdated(product: &str, sources: &[&str]) -> bool {
    let built = last_change(&Path::new(UI).join(product));
    sources.iter().any(|source| last_change(&Path::new(UI).join(source)) > built)
}

fn last_change(path: &Path) -> Option<SystemTime> {
    let own = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let children = fs::read_dir(path).into_iter().flatten().flatten();
    children.map(|child| last_change(&child.path())).fold(own, Option::max)
}

fn npm(args: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status =
        Command::new(program).args(args).current_dir(UI).status().unwrap_or_else(|error| {
            panic!("building the console needs Node 20.19 or later, with npm: {error}")
        });
    assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
}
