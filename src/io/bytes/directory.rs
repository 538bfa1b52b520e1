//! The files of a directory that may hold labels.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// A directory's files or, if it has none, those of its folders.
pub fn files_in(directory: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let entries =
        entries.collect::<io::Result<Vec<_>>>()?.into_iter().filter(|path| may_hold_labels(path));
    let (mut files, folders): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_file());
    if files.is_empty() && depth > 0 {
        // A link could lead round in a circle.
        for folder in folders.iter().filter(|folder| folder.is_dir() && !folder.is_symlink()) {
            files.extend(files_in(folder, depth - 1)?);
        }
    }
    Ok(files)
}

/// Directories and archives also hold hidden files, descriptions, and the bookkeeping of Spark and Potato.
pub fn may_hold_labels(path: &Path) -> bool {
    const STARTS: &str = ". ~ readme license __macosx _success _metadata _common_metadata _committed_ _started_ \
        metadata.json dataset_info.json annotation_order.txt assigned_user_data.json task_assignment.json";
    const ENDINGS: &str = ".md .pdf .png .jpg .jpeg .svg .py .r .ipynb .yaml .yml .toml .log .crc";
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !(STARTS.split(' ').any(|start| name.starts_with(start))
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || path.starts_with("__MACOSX"))
}
