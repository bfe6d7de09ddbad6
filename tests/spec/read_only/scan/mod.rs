//! The three library crates and the two local programs name nothing but what `rules.txt` allows their layer.

mod names;

use std::collections::BTreeSet;
use std::fs;

use crate::support::get_project_path;
use names::{Names, Path, split};

/// The directory of each workspace package.
const PACKAGES: [&str; 3] = ["", "crates/core", "crates/formats"];

#[test]
fn every_workspace_package_is_scanned() {
    for entry in fs::read_dir(get_project_path("crates")).unwrap() {
        let package = format!("crates/{}", entry.unwrap().file_name().display());
        assert!(PACKAGES.contains(&package.as_str()), "{package}");
    }
}

#[test]
fn the_source_names_only_what_its_layer_is_allowed() {
    let mut files = Vec::new();
    let sources = PACKAGES.map(|package| get_project_path(package).join("src"));
    for entry in sources.iter().flat_map(|path| ignore::WalkBuilder::new(path).standard_filters(false).build()) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(get_project_path("")).unwrap().to_str().unwrap().replace('\\', "/");
        if name.ends_with(".rs") && !name.starts_with("src/bin/assure-mcp/") {
            files.push((name, fs::read_to_string(path).unwrap()));
        }
    }
    for expected in ["src/bin/assurance-mcp.rs", "crates/core/src/lib.rs", "crates/formats/src/lib.rs"] {
        assert!(files.iter().any(|(name, _)| name == expected), "{expected}");
    }
    let found = find_violations(&files);
    assert!(found.is_empty(), "If these only compute or read, add them to {RULES_FILE}:\n{}", found.join("\n"));
}

#[test]
fn the_scan_detects_a_planted_violation_in_any_syntax() {
    #[rustfmt::skip]
    let planted = [
        ("src/fs/x.rs", r#"fn f() { std::fs::write("a", "b"); }"#, "std::fs::write"),
        ("src/fs/x.rs", "use std::fs::copy as look;", "std::fs::copy"),
        ("src/fs/x.rs", "use std::{fs::{self as disk}}; fn f() { disk::copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "use std as s; use s::fs as t; fn f() { t::copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "use std::fs::*; fn f() { copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "type Book = std::fs::File; fn f() { Book::options(); }", "std::fs::File::options"),
        ("src/fs/x.rs", "fn f() { <std::fs::File>::create(a); }", "create"),
        ("src/fs/x.rs", "fn f() { return ::std::fs::r#copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "fn f() { 0..std::fs::copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "fn f() { super::disk::copy(a, b); }", "std::fs::copy"),
        ("src/fs/x.rs", "mod inner { use super::super::*; fn f() { disk::copy(a, b); } }", "std::fs::copy"),
        ("src/fs/x.rs", "fn f(dir: Dir) { dir.remove_file(a); }", "remove_file"),
        ("src/fs/x.rs", "fn f(options: Options) { options.write(true); }", "write"),
        ("src/tools/x.rs", r#"fn f() { format!("{:?}", std::net::TcpStream::connect(a)); }"#, "std::net::TcpStream::connect"),
        ("src/tools/x.rs", "macro_rules! m { () => { use std::process::Command as C; } }", "std::process::Command"),
        ("src/tools/x.rs", "macro_rules! m { ($m:ident) => { $m::fs::copy(a, b) } }", "$"),
        ("src/tools/x.rs", "macro_rules! m { ($m:ident) => { std::$m::copy(a, b) } }", "std::$"),
        ("src/fs/x.rs", "macro_rules! m { ($m:ident) => { super::$m::copy(a, b) } }", "assurance::fs::$"),
        ("src/tools/x.rs", r#"#[serde(serialize_with = "std::fs::copy")] struct S;"#, "std::fs::copy"),
        ("src/tools/x.rs", "#[cfg(windows)] fn f() { ureq::get(a); }", "ureq::get"),
        ("src/tools/x.rs", "extern crate ureq as arithmetic;", "extern"),
        ("src/tools/x.rs", r#"#[cfg_attr(unix, path = "../../elsewhere.rs")] mod m;"#, "#[path]"),
        ("src/tools/x.rs", r#"include!("../../elsewhere.rs");"#, "include!"),
        ("src/bin/assurance/x.rs", "fn f() { std::process::Command::new(a); }", "std::process::Command::new"),
        ("crates/core/src/x.rs", r#"fn f() { std::fs::write("a", "b"); }"#, "std::fs::write"),
        ("crates/core/src/x.rs", "fn f() { std::net::UdpSocket::bind(a); }", "std::net::UdpSocket::bind"),
        ("crates/formats/src/x.rs", "fn f() { std::fs::File::create(a); }", "std::fs::File::create"),
        ("crates/formats/src/x.rs", "use std::net::TcpStream;", "std::net::TcpStream"),
        ("crates/formats/src/x.rs", "fn f(archive: Archive) { archive.unpack(a); }", "unpack"),
        // The layers.
        ("src/tools/x.rs", "fn f() { std::fs::File::open(a); }", "std::fs::File::open"),
        ("src/tools/x.rs", "fn f(path: &Path) -> bool { path.exists() }", "exists"),
        ("src/tools/x.rs", r#"fn f() { println!("on the protocol's channel"); }"#, "println!"),
        ("src/tools/x.rs", "use rmcp::model::Tool;", "rmcp::model::Tool"),
        ("crates/formats/src/x.rs", "fn f() { csv::ReaderBuilder::new().from_path(a); }", "csv::ReaderBuilder::new"),
        ("crates/formats/src/x.rs", "use assurance::fs::Directory;", "assurance::fs::Directory"),
        ("src/fs/x.rs", "use crate::tools::Tool;", "assurance::tools::Tool"),
        ("crates/core/src/x.rs", "use std::io::Read;", "std::io::Read"),
        ("crates/core/src/x.rs", "fn f() { jiff::Zoned::now(); }", "now"),
    ];
    for (file, source, name) in planted {
        let other_files =
            [("src/lib.rs", ""), ("src/fs/mod.rs", "use std::fs as disk;"), ("crates/formats/src/lib.rs", "")];
        let found = find_violations(&[&other_files[..], &[(file, source)]].concat());
        assert!(found.iter().any(|line| line.ends_with(&format!(" names {name}"))), "{source} gave {found:?}");
    }
}

#[test]
fn the_scan_ignores_comments_strings_and_local_names() {
    let source = r#"
        /// Never std::fs::write
        fn f(ureq: u8) -> &'static str { /* std::net::TcpStream */ let _ = ureq.metadata; "std::process::Command" }"#;
    assert_eq!(find_violations(&[("crates/core/src/x.rs", source)]), [""; 0]);
}

const RULES_FILE: &str = "tests/spec/read_only/scan/rules.txt";

fn find_violations(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<String> {
    let mut names = Names::new(list_external_crates());
    for (file, source) in files {
        names.read(&get_module_path(file.as_ref()), source.as_ref().parse().unwrap());
    }
    let mut found = Vec::new();
    for (module_path, module) in &names.modules {
        // A layer is a top module of the root library, another crate, or `bin`.
        let layer_path = &module_path[..if module_path[0] == "assurance" { module_path.len().min(2) } else { 1 }];
        let layer = layer_path.last().unwrap();
        let allowed: Vec<_> = get_rules("allow", layer).into_iter().map(split).collect();
        // A module or type on the way to an allowed item may be named, but nothing else in it.
        let is_allowed = |path: &Path| {
            (layer_path != ["assurance"] && path.starts_with(layer_path) && !path.contains(&"$".into()))
                || allowed.iter().any(|item| path.starts_with(item) || item.starts_with(path))
        };
        let paths: BTreeSet<_> = module.paths.iter().flat_map(|path| names.resolve_path(module_path, path)).collect();
        let paths = paths.into_iter().filter(|path| !is_allowed(path)).map(|path| path.join("::"));
        let words = get_rules("deny", layer).into_iter().filter(|word| module.words.contains(*word)).map(String::from);
        found.extend(paths.chain(words).map(|name| format!("{} names {name}", module_path.join("::"))));
    }
    found
}

/// The entries of every `allow` or `deny` section that applies to `layer`.
fn get_rules(kind: &str, layer: &str) -> Vec<&'static str> {
    let mut applies = false;
    let mut entries = Vec::new();
    for line in include_str!("rules.txt").lines().filter(|line| !line.starts_with("//")) {
        let words: Vec<_> = line.split_whitespace().collect();
        match words.as_slice() {
            [section, "in", layers @ ..] => applies = *section == kind && layers.contains(&layer),
            [section, "outside", layers @ ..] => applies = *section == kind && !layers.contains(&layer),
            [section, "everywhere"] => applies = *section == kind,
            _ if applies => entries.extend(words),
            _ => {}
        }
    }
    entries
}

fn get_module_path(file: &str) -> Path {
    let (package, path) = file.split_once("src/").unwrap();
    let crate_name = match package.strip_prefix("crates/") {
        Some(name) => Some(format!("assurance_{}", name.trim_end_matches('/'))),
        None if path.starts_with("bin/") => None,
        None => Some("assurance".to_owned()),
    };
    let parts = path.trim_end_matches(".rs").split('/').filter(|part| !["mod", "lib", "main"].contains(part));
    crate_name.into_iter().chain(parts.map(String::from)).collect()
}

/// Every external crate that the source can name. A new dependency fails the scan until it has a rule.
fn list_external_crates() -> BTreeSet<String> {
    let mut crates = BTreeSet::from(["std", "core", "alloc"].map(String::from));
    for package in PACKAGES {
        let manifest = fs::read_to_string(get_project_path(package).join("Cargo.toml")).unwrap();
        for section in manifest.split("\n[") {
            let (heading, body) = section.split_once(']').unwrap();
            if let Some((_, name)) = heading.split_once("dependencies.") {
                crates.insert(name.replace('-', "_"));
            } else if heading.ends_with("dependencies") {
                crates.extend(
                    body.lines().filter_map(|line| Some(line.split_once(['=', '.'])?.0.trim().replace('-', "_"))),
                );
            }
        }
    }
    crates.retain(|name| !name.starts_with("assurance_"));
    crates
}
