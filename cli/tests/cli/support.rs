use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub type Table = Vec<HashMap<String, String>>;

/// A directory with a copy of the small cases, in which commands run.
pub struct Workspace(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn public(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CROWDLABEL_DATA").expect("CROWDLABEL_DATA names the public data"))
        .join(name)
}

pub fn table(text: &str) -> Table {
    csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub fn column<'a>(table: &'a Table, name: &str) -> Vec<&'a str> {
    table.iter().map(|row| row[name].as_str()).collect()
}

pub fn numbers(table: &Table, name: &str) -> Vec<f64> {
    column(table, name).into_iter().map(|cell| cell.parse().unwrap()).collect()
}

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap()).with_files_of("tests/data/cases")
    }

    pub fn with_examples() -> Self {
        Self::new().with_files_of("examples/data")
    }

    pub fn with_files_of(self, folder: &str) -> Self {
        root().join(folder).read_dir().unwrap().for_each(|entry| self.copy(&entry.unwrap().path()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn copy(&self, file: &Path) {
        fs::write(self.0.path().join(file.file_name().unwrap()), fs::read(file).unwrap()).unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has_leftovers(&self) -> bool {
        self.0
            .path()
            .read_dir()
            .unwrap()
            .any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with('.'))
    }

    /// Runs a line of shell, in which `crowdlabel` is the binary under test.
    pub fn shell(&self, line: &str) -> Outcome {
        let directory = Path::new(env!("CARGO_BIN_EXE_crowdlabel")).parent().unwrap();
        let path = format!("{}:{}", directory.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        let output = command
            .args(["-o", "pipefail", "-c", line])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        let outcome = self.shell(&format!("crowdlabel {arguments}"));
        assert_eq!(outcome.code, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn table(&self, arguments: &str) -> Table {
        table(&self.run(arguments).stdout)
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments).stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, code: i32, phrases: &[&str]) {
        let Outcome { code: found, stderr, .. } = self.shell(&format!("crowdlabel {arguments}"));
        assert!(
            found == Some(code) && phrases.iter().all(|phrase| stderr.contains(phrase)),
            "{arguments}: {found:?}, {stderr}"
        );
    }
}
