//! Hidden files beside a target, which are locked for as long as they are in use.
//!
//! The system frees a lock when its process dies. So a file that nobody holds was left by a run that was
//! killed. Only its holder ever removes or renames one.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

const PREFIX: &str = ".crowdlabel-";
const TEMPORARY: &str = ".tmp";
const LOCK: &str = ".lock";
/// A wait in the system's own lock could not be cancelled, so the lock is tried this often.
const RETRY: Duration = Duration::from_millis(10);

/// The file is removed when this is dropped, unless it has been renamed.
#[derive(Debug)]
pub(super) struct Held {
    pub file: File,
    pub path: PathBuf,
}

impl Held {
    /// A new, empty file.
    pub fn temporary(directory: &Path) -> io::Result<Self> {
        loop {
            // Where locks hold on one host only, another may take our file for a leftover. It must not then
            // reuse the name, or we would rename its file.
            let number = RandomState::new().hash_one(directory);
            let path = directory.join(format!("{PREFIX}{number:016x}{TEMPORARY}"));
            let file = match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                file => file?,
            };
            // Where the file system has no locks, nobody can take the file for a leftover either.
            _ = file.lock();
            if let Some(held) = Self::if_still_there(file, path)? {
                return Ok(held);
            }
        }
    }

    /// Waits until nobody else holds the lock that has this key. `on_wait` is called before each wait.
    pub fn lock<E: From<io::Error>>(
        directory: &Path,
        key: u64,
        mut on_wait: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let path = directory.join(format!("{PREFIX}{key:016x}{LOCK}"));
        loop {
            let file = open(&path, true)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    on_wait()?;
                    std::thread::sleep(RETRY);
                    continue;
                }
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            if let Some(held) = Self::if_still_there(file, path.clone())? {
                return Ok(held);
            }
        }
    }

    /// The holder before us may have removed the file between our opening it and locking it.
    fn if_still_there(file: File, path: PathBuf) -> io::Result<Option<Self>> {
        Ok(is_at(&file, &path)?.then(|| Self { file, path }))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path).unwrap_or(false) {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// Removes what killed runs left in a directory, as far as we may.
pub(super) fn clear_leftovers(directory: &Path) {
    let is_ours = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let rest = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
        let number = rest.and_then(|rest| rest.strip_suffix(TEMPORARY).or(rest.strip_suffix(LOCK)));
        number.is_some_and(|number| u64::from_str_radix(number, 16).is_ok())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
    };
    for entry in fs::read_dir(directory).into_iter().flatten().flatten().filter(is_ours) {
        if let Ok(file) = open(&entry.path(), false)
            && file.try_lock().is_ok()
        {
            drop(Held { file, path: entry.path() });
        }
    }
}

/// Network file systems lock only what is open for writing, and another user's file can only be read.
fn open(path: &Path, may_create: bool) -> io::Result<File> {
    let writable = File::options().write(true).create(may_create).truncate(false).open(path);
    writable.or_else(|error| File::open(path).or(Err(error)))
}

fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Ok(found) => Ok(found == Handle::from_file(file.try_clone()?)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}
