//! Where fitting starts.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use crowdlabel::io::Reader;
use crowdlabel::models::Init;
use crowdlabel::{Annotations, Parameters};

use crate::foreign::stan::{StanFile, Variables};

#[derive(Clone)]
pub enum InitArg {
    Named(Init),
    File(PathBuf),
}

impl FromStr for InitArg {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "vote" => Self::Named(Init::vote()),
            "random" => Self::Named(Init::random()),
            "identity" => Self::Named(Init::identity()),
            "pooled" => Self::Named(Init::pooled()),
            path if Path::new(path).is_file() => Self::File(path.into()),
            _ => return Err("give vote, random, identity, pooled or a file that exists"),
        })
    }
}

impl InitArg {
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Named(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// A file is CmdStan output, or a class for each item.
    pub fn resolve(&self, data: &Annotations) -> Result<Init> {
        let path = match self {
            Self::Named(init) => return Ok(init.clone()),
            Self::File(path) => path,
        };
        let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
        if bytes.starts_with(b"# stan_version") || bytes.starts_with(b"lp__") {
            let text = String::from_utf8_lossy(&bytes);
            return from_stan(&text, data).with_context(|| path.display().to_string());
        }
        Ok(Init::classes(Reader::new().read_truth(path)?))
    }
}

/// Stan numbers the workers, which we take to be in the sorted order of their names.
fn from_stan(text: &str, data: &Annotations) -> Result<Init> {
    let fitted = StanFile::parse(text, &Variables::default())?.last_draw()?;
    let matrices: Vec<_> = fitted.confusion().collect();
    if matrices.len() == 1 {
        return Ok(Init::parameters(fitted.clone()));
    }
    let n_workers = data.workers().len();
    ensure!(
        matrices.len() == n_workers,
        "it has {} workers, but the labels have {n_workers}",
        matrices.len()
    );
    let mut sorted: Vec<_> = data.workers().iter().enumerate().collect();
    let is_numeric = sorted.iter().all(|(_, name)| name.parse::<i64>().is_ok());
    sorted.sort_by_key(|&(_, name)| (name.parse::<i64>().ok().filter(|_| is_numeric), name));
    let mut ours: Vec<_> = sorted.into_iter().zip(matrices).collect();
    ours.sort_by_key(|&((position, _), _)| position);
    Ok(Init::parameters(Parameters::new(
        fitted.prevalence(),
        ours.into_iter().map(|(_, matrix)| matrix),
    )?))
}
