//! Saved fits: one line of JSON, with a version and a checksum around the content.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Fit;
use super::stored::StoredFit;
use crate::{Error, Result};

const FORMAT: &str = "crowdlabel-fit";
const VERSION: u64 = 1;

/// What every version has, so that any release can name a file's version.
#[derive(Deserialize)]
struct Envelope<'a> {
    version: u64,
    checksum: Option<&'a str>,
    #[serde(borrow)]
    fit: Option<&'a RawValue>,
}

impl Fit {
    /// Saves the fit, with its labels, in a format that every later release opens.
    ///
    /// An existing file is replaced only once the new one is complete.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        static N_SAVES: AtomicUsize = AtomicUsize::new(0);
        let path = path.as_ref();
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let unique = format!(
            ".crowdlabel-{}-{}",
            std::process::id(),
            N_SAVES.fetch_add(1, Ordering::Relaxed)
        );
        let temporary = target.with_file_name(unique);
        let replace = || -> Result<()> {
            let existing = fs::metadata(&target).ok();
            if existing.as_ref().is_some_and(|found| !found.is_file()) {
                return self.write_to(File::options().write(true).open(&target)?);
            }
            let mut file = File::create(&temporary)?;
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            self.write_to(&mut file)?;
            file.sync_data()?;
            Ok(fs::rename(&temporary, &target)?)
        };
        replace().map_err(|error| {
            // The first error is the one to report, and there may be nothing to remove.
            let _ = fs::remove_file(&temporary);
            error.in_file(path)
        })
    }

    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, mut writer: impl Write) -> Result<()> {
        let content = serde_json::to_vec(&StoredFit::new(self)).map_err(io::Error::from)?;
        write!(
            writer,
            r#"{{"format":"{FORMAT}","version":{VERSION},"checksum":"{}","fit":"#,
            checksum(&content)
        )?;
        writer.write_all(&content)?;
        writer.write_all(b"}\n")?;
        Ok(writer.flush()?)
    }

    /// Opens a saved fit.
    ///
    /// # Errors
    /// If the file cannot be read, is no saved fit, is cut off or edited, or is from a later
    /// release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        File::open(path)
            .map_err(Error::from)
            .and_then(Self::read_from)
            .map_err(|error| error.in_file(path))
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(mut reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.by_ref().take(256).read_to_end(&mut bytes)?;
        if !String::from_utf8_lossy(&bytes).contains(FORMAT) {
            return Err(Error::input("this is not a saved fit, or too little is left of it"));
        }
        reader.read_to_end(&mut bytes)?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(format!("the saved fit is damaged: {cause}"))
        };
        let envelope: Envelope<'_> =
            serde_json::from_slice(&bytes).map_err(|error| match error.is_eof() {
                true => Error::input("the saved fit is cut off"),
                false => damaged(&error),
            })?;
        if envelope.version > VERSION {
            return Err(Error::unsupported(format!(
                "the fit was saved in format {} by a newer crowdlabel; this one reads up to format {VERSION}, so upgrade it",
                envelope.version
            )));
        }
        let content = envelope.fit.map_or("", RawValue::get);
        if envelope.version == 0 || envelope.checksum != Some(&checksum(content.as_bytes())) {
            return Err(Error::input(
                "the saved fit has been edited or damaged: its checksum does not match",
            ));
        }
        let stored: StoredFit<'_> =
            serde_json::from_str(content).map_err(|error| damaged(&error))?;
        stored.restore().map_err(|error| damaged(&error))
    }
}

/// 64-bit FNV-1a. It is part of the format, so it must not follow a crate's changes.
fn checksum(bytes: &[u8]) -> String {
    let hash = bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}
