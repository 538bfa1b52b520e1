//! The files of a directory that may hold labels.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::{HashMap, HashSet};

/// A directory's files or, if it has none, those of its folders.
pub fn files_in(directory: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let mut paths = walk(directory, depth)?;
    paths.sort();
    without_sidecars(&mut paths, |path| start_of(fs::File::open(path)));
    Ok(paths)
}

fn walk(directory: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let entries =
        entries.collect::<io::Result<Vec<_>>>()?.into_iter().filter(|path| may_hold_labels(path));
    let (mut files, folders): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_file());
    if files.is_empty() && depth > 0 {
        // A link could lead round in a circle.
        for folder in folders.iter().filter(|folder| folder.is_dir() && !folder.is_symlink()) {
            files.extend(walk(folder, depth - 1)?);
        }
    }
    Ok(files)
}

/// Directories and archives also hold hidden files, descriptions, and the bookkeeping of Spark and Potato.
pub fn may_hold_labels(path: &Path) -> bool {
    const STARTS: &str = ". ~ readme license __macosx _success _metadata _common_metadata _committed_ _started_ \
        metadata.json dataset_info.json annotation_order.txt assigned_user_data.json task_assignment.json \
        user_config.json mace_results.json bws_scores.tsv event_registry.json potato_export_manifest.json";
    const ENDINGS: &str = ".md .pdf .png .jpg .jpeg .svg .py .r .ipynb .yaml .yml .toml .log .crc \
        .db .sqlite .sqlite-wal .sqlite-shm";
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !(STARTS.split(' ').any(|start| name.starts_with(start))
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || path.starts_with("__MACOSX"))
}

/// Leaves out what Potato writes beside its answers, and its further copies of them. `start` gives a file's first bytes.
pub fn without_sidecars<P: AsRef<Path>>(paths: &mut Vec<P>, mut start: impl FnMut(&P) -> Vec<u8>) {
    const OF_STATES: &str = "annotation_history.jsonl exports adjudication boundary curation labeling_engine rooms \
        thinkaloud truth_serum";
    const OF_EXPORTS: &str = "annotations annotation_changes authenticity items participants phase_responses \
        regions spans trials typing_dynamics";
    // Automatic exports have a folder for each format.
    fn home(path: &Path) -> Option<&Path> {
        path.ancestors().skip(1).find(|folder| folder.file_name() != path.extension())
    }
    let is_in = |names: &str, name: &OsStr| names.split(' ').any(|known| name == known);
    let (mut projects, mut exports) = (HashSet::default(), HashMap::default());
    for given in paths.iter() {
        let path = given.as_ref();
        if path.ends_with("user_state.json") {
            projects.extend(path.ancestors().take(3).last().map(Path::to_owned));
        } else if path.file_stem().is_some_and(|stem| stem == "annotations") {
            let start = String::from_utf8_lossy(&start(given)).replace('\t', ",");
            let has_inputs = start.lines().next().is_some_and(|header| header.contains('.'));
            if (start.starts_with("instance_id,user_id,") && has_inputs)
                || (start.starts_with("{\"instance_id\"") && start.contains("\"labels\": {"))
            {
                exports.entry(home(path).unwrap_or(path).to_owned()).or_insert(path.to_owned());
            }
        }
    }
    // A folder of exports beside the states was made from them.
    let has_states = |home: &Path| {
        home.file_name().is_some_and(|name| is_in("export exports export_output", name))
            && projects.iter().any(|project| project.parent() == home.parent())
    };
    paths.retain(|path| {
        let path = path.as_ref();
        let mut inner = path
            .ancestors()
            .filter(|it| projects.contains(*it))
            .flat_map(|it| path.strip_prefix(it));
        let is_of_state = inner.any(|it| it.iter().any(|name| is_in(OF_STATES, name)));
        let is_of_export = path.file_stem().is_some_and(|stem| is_in(OF_EXPORTS, stem))
            && home(path).is_some_and(|home| {
                exports.get(home).is_some_and(|kept| kept != path || has_states(home))
            });
        path.ends_with("user_state.json") || !(is_of_state || is_of_export)
    });
}

/// As much of a file as shows what it is. Any fault is left for its reader to report.
pub fn start_of<E>(file: Result<impl Read, E>) -> Vec<u8> {
    let mut start = Vec::new();
    _ = file.map(|file| file.take(1024).read_to_end(&mut start));
    start
}
