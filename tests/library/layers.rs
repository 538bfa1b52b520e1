//! The source's imports go one way.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. The files directly in `src` come before them all.
const LAYERS: [&str; 16] = [
    "numeric", "intern", "data", "settings", "kernel", "fit", "relabel", "fitting", "models",
    "analysis", "typed", "saved", "io", "output", "tasks", "interop",
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|&layer| layer == module)
}

fn sources(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// Without comments and unit tests, which may use anything.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first name of each path that follows `prefix`, alone or in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let first_name =
        |path: &'a str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(first_name).filter(|name| !name.is_empty()).collect()
}

/// The names that `code`, in a file this deep in the layer `own`, takes from later layers.
fn upward(
    code: &str,
    own: Option<usize>,
    depth: usize,
    exports: &HashMap<&str, &str>,
) -> Vec<String> {
    let names = [names_after(code, "crate::"), names_after(code, &"super::".repeat(depth.max(1)))];
    let is_later = |name: &&str| layer(exports.get(name).unwrap_or(name)) > own;
    names.concat().into_iter().filter(is_later).map(String::from).collect()
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = code(&root.join("lib.rs"));
    let mut exports = HashMap::new();
    for layer in LAYERS {
        for statement in lib.split(&format!("pub use {layer}::")).skip(1) {
            let paths = statement.split(';').next().unwrap().trim_matches(['{', '}']).split(',');
            exports.extend(paths.map(|path| (path.trim().rsplit("::").next().unwrap(), layer)));
        }
    }
    let planted =
        "use crate::{Error, Fit};\nfn f() { crate::quality::workers(); super::super::io::g() }";
    assert_eq!(upward(planted, layer("kernel"), 2, &exports), ["Fit", "quality", "io"]);

    let mut n_files = 0;
    for path in sources(&root) {
        let within = path.strip_prefix(&root).unwrap();
        let (depth, name) = (within.iter().count(), within.file_name().unwrap());
        let own = layer(within.iter().next().unwrap().to_str().unwrap());
        assert!(depth == 1 || own.is_some(), "{within:?} is in no layer");
        if !["lib.rs", "testing.rs", "tests.rs"].iter().any(|exempt| name == *exempt) {
            let found = upward(&code(&path), own, depth - usize::from(name == "mod.rs"), &exports);
            assert!(found.is_empty(), "{within:?} imports {found:?} from a later layer");
            n_files += 1;
        }
    }
    assert!(n_files > 100);
}

/// Lowest first.
const IO_LAYERS: [&str; 12] = [
    "terms",
    "settings",
    "bytes",
    "table",
    "plan",
    "answers",
    "platforms",
    "stan",
    "side",
    "comparisons",
    "marks",
    "read",
];

/// A file that imports itself by way of others, if any does.
fn in_a_circle(mut imports: HashMap<String, Vec<String>>) -> Option<String> {
    while let Some(lowest) = imports
        .keys()
        .find(|file| imports[*file].iter().all(|it| !imports.contains_key(it)))
        .cloned()
    {
        imports.remove(&lowest);
    }
    imports.into_keys().min()
}

#[test]
fn reading_is_a_pipeline_without_a_circle() {
    let planted =
        [("a", "b"), ("b", "a"), ("c", "d")].map(|(from, to)| (from.into(), vec![to.into()]));
    assert_eq!(in_a_circle(planted.into()).as_deref(), Some("a"));

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/io");
    let n_folders =
        root.read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_dir()).count();
    assert_eq!(n_folders, IO_LAYERS.len());
    for (index, folder) in IO_LAYERS.iter().enumerate() {
        let mut imports = HashMap::new();
        for path in sources(&root.join(folder)) {
            let code = code(&path).replace("in crate::io)", ")");
            let is_other = |name: &&str| IO_LAYERS[index..].contains(name) || *name == "super";
            let direct = code
                .split("crate::io::")
                .skip(1)
                .filter(|rest| rest.starts_with(char::is_uppercase));
            assert_eq!(direct.count(), 0, "{path:?} takes a name from io itself");
            let later =
                Vec::from_iter(names_after(&code, "crate::io::").into_iter().filter(is_other));
            assert!(later.is_empty(), "{path:?} imports {later:?}");
            // A name that came through `mod.rs` would hide which file it is from.
            let is_file = |name: &&str| path.with_file_name(format!("{name}.rs")).exists();
            let siblings =
                code.split("super::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
                    Some(list) => {
                        let names = list
                            .split(';')
                            .next()
                            .unwrap()
                            .split(|c: char| !c.is_alphanumeric() && c != '_');
                        names.filter(is_file).map(String::from).collect()
                    }
                    None => {
                        let name =
                            rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                        assert!(is_file(&name), "{path:?} takes {name} from its mod.rs");
                        vec![name.to_owned()]
                    }
                });
            imports.insert(
                path.file_stem().unwrap().to_string_lossy().into_owned(),
                siblings.collect(),
            );
        }
        assert_eq!(in_a_circle(imports), None, "in {folder}");
    }
}
