//! Whose labels a file holds, where it does not say.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::io::settings::WorkerFrom;

/// For files that were found below one folder or archive.
pub(in crate::io) fn of_found(paths: &[PathBuf], from: Option<WorkerFrom>) -> Vec<String> {
    let is_alike = paths.len() > 1 && paths.iter().all(|path| stem(path) == stem(&paths[0]));
    let author = |path: &PathBuf| match from {
        Some(WorkerFrom::Folder) => folder(path),
        None if is_alike || partitions(path).next().is_some() => folder(path),
        _ => stem(path),
    };
    paths.iter().map(author).collect()
}

/// For files that the user named. Those that share a name go by their paths.
pub(in crate::io) fn of_named(paths: &[PathBuf], from: Option<WorkerFrom>) -> Vec<String> {
    if from.is_some() {
        return of_found(paths, from);
    }
    let mut uses: HashMap<String, usize> = HashMap::default();
    paths.iter().for_each(|path| *uses.entry(stem(path)).or_default() += 1);
    let author = |path: &PathBuf| match uses[&stem(path)] {
        1 => stem(path),
        _ => path.with_extension("").display().to_string(),
    };
    paths.iter().map(author).collect()
}

/// The columns that Hive and Spark keep in the names of folders, such as `worker=ann`, nearest first.
pub(in crate::io) fn partitions(path: &Path) -> impl Iterator<Item = (&str, &str)> {
    path.ancestors().skip(1).map_while(|folder| folder.file_name()?.to_str()?.split_once('='))
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Path::new(name.trim_end_matches(".gz"))
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub(in crate::io) fn folder(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = whole.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    name.rsplit('=').next().unwrap_or_default().trim_end_matches(".zip").to_owned()
}
