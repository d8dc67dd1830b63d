//! Tells the crate where the built-in examples are.

use std::path::Path;

fn main() {
    // `gallery` links to the repository's `examples`, which `cargo package` then copies into the
    // crate. Where Git makes no links, as on Windows by default, it is a plain file.
    let folder = if Path::new("gallery").is_dir() { "gallery" } else { "../../examples" };
    println!("cargo::rustc-env=WINNABLE_GALLERY={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
