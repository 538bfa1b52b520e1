//! The command line, run as a user would.
//!
//! Ignored tests need the public data sets, in the directory that `CROWDLABEL_DATA` names, or
//! Chromium.

mod aggregate;
mod answers;
mod audit;
mod commands;
mod files;
mod marks;
mod options;
mod output;
mod platforms;
mod promises;
mod raters;
mod relabel;
mod report;
mod review;
mod story;
mod support;
mod tasks;
mod updates;
