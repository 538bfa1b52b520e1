//! Where fitting starts.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crowdlabel::Annotations;
use crowdlabel::io::Reader;
use crowdlabel::models::Init;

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
    pub fn resolve(&self, data: &Annotations) -> crowdlabel::Result<Init> {
        match self {
            Self::Named(init) => Ok(init.clone()),
            Self::File(path) => Reader::new().beside(data).read_init(path, data),
        }
    }
}
