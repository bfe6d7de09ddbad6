//! `docs/specification.md` names tests, and each of them must exist.

use std::fs;
use std::path::Path;

use crate::support::get_project_path;

#[test]
fn every_test_that_the_specification_names_exists() {
    let page = fs::read_to_string(get_project_path("docs/specification.md")).unwrap();
    let tests = ["tests", "crates"].map(|directory| list_test_names(&get_project_path(directory))).concat();
    assert_eq!(find_missing_tests(&page, &tests), [""; 0]);
    assert!(find_missing_tests(&page, &[]).len() > 50, "the page's tables were not read");
}

#[test]
fn a_name_that_is_not_a_test_is_detected() {
    let page = "| `kept` apart | `a_name_that_is_not_a_test_is_detected`, `list_test_names`, `renamed` |";
    assert_eq!(find_missing_tests(page, &list_test_names(&get_project_path("tests"))), ["list_test_names", "renamed"]);
}

/// The names in the last column of each table that are not among `tests`.
fn find_missing_tests<'a>(page: &'a str, tests: &[String]) -> Vec<&'a str> {
    let cells = page.lines().filter_map(|line| line.strip_suffix('|')?.rsplit('|').next());
    cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .filter(|name| !tests.iter().any(|test| test == name))
        .collect()
}

fn list_test_names(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| list_test_names(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap_or_default();
    let name = |after: &str| Some(after.split_once("fn ")?.1.split_once('(')?.0.to_owned());
    source.split(concat!("#[", "test]")).skip(1).filter_map(name).collect()
}
