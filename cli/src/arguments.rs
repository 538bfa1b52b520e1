//! The library's tasks as commands, and their options as flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;
use crowdlabel::Result;
use crowdlabel::tasks::{self, Argument, Arity, Task, TaskOption};

const EXAMPLES: &str = include_str!("examples.txt");

const OVERVIEW: &str = "\
Examples:
  crowdlabel aggregate labels.csv --output classes.csv
  crowdlabel report labels.csv --output report.html
  crowdlabel next labels.csv --budget 500

Labels may be CSV, TSV, JSON, JSON Lines, Parquet or xlsx, long or wide, or an export of MTurk,
Label Studio, Toloka, Zooniverse, Argilla, doccano, Prodigy, Potato, CrowdFlower, Qualtrics or
peerannot. The command convert shows how a file is understood. The path - is standard input.

Exit status: 0 on success, 1 for bad data or a failed write, 2 for bad usage.";

/// Other names for some options.
const ALIASES: [(&str, &str); 4] = [
    ("label", "question"),
    ("models", "model"),
    ("save_probabilities", "probabilities"),
    ("items", "unlabelled"),
];

/// Of the options that commands share, those that the short help lists.
const COMMON: [&str; 9] =
    ["fit", "item", "worker", "label", "checked", "save", "update", "output", "answers"];

/// The short help leaves out these of a command's own options.
const RARE: [&str; 7] =
    ["summary", "to", "prior", "left_score", "right_score", "lower_wins", "count"];

/// Options for labels that rank does not take. It explains that if one is given.
const NOT_FOR_RANK: [&str; 13] = [
    "all_questions",
    "answers",
    "classes",
    "external",
    "format",
    "item",
    "merge_spellings",
    "multi_label",
    "ordinal",
    "repeats",
    "skip_several",
    "skip_unnamed",
    "transpose",
];

/// Which help is wanted, if any is. clap would give both the same headings and the same texts.
#[derive(Clone, Copy, PartialEq)]
pub enum Help {
    /// One screen.
    Short,
    Long,
}

/// These take labels, such as `-1,0,1`, which must not pass for flags.
const MAY_START_WITH_HYPHEN: [&str; 6] =
    ["against", "classes", "external", "left_wins", "missing", "positive"];

pub fn command(help: Help) -> Command {
    let general =
        |name| Arg::new(name).long(name).global(true).help_heading("General").hide_short_help(true);
    let shell = Arg::new("shell").required(true).value_name("SHELL").help("The shell");
    let completions = with_examples(Command::new("completions"), help)
        .about("Print completions for a shell")
        .arg(shell.value_parser(value_parser!(Shell)));
    Command::new("crowdlabel")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Finds each item's true class from the labels of workers who disagree")
        .after_help(OVERVIEW)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(tasks::all().iter().map(|task| subcommand(task.as_ref(), help)))
        .subcommand(completions)
        .arg(
            general("threads")
                .value_name("N")
                .value_parser(value_parser!(usize))
                .help("Use this many threads [default: all cores]. Results do not depend on it"),
        )
        .arg(
            general("quiet")
                .short('q')
                .action(ArgAction::SetTrue)
                .help("Print only warnings and errors on standard error"),
        )
}

/// The task that the user asked for.
pub fn task(verb: &str, given: &ArgMatches) -> Result<Box<dyn Task>> {
    let mut task = tasks::by_verb(verb)?;
    for option in task.options() {
        if let Some(values) = given.get_many::<OsString>(option.name()) {
            task.set(option.name(), &Vec::from_iter(values.map(argument)))?;
        }
    }
    Ok(task)
}

/// What our user types for an option: `--max-iterations` for `max_iterations`.
pub fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// Only a path need not be text.
fn argument(value: &OsString) -> Argument {
    match value.to_str() {
        Some(text) => Argument::Text(text.to_owned()),
        None => Argument::Input(PathBuf::from(value).into()),
    }
}

/// The options that are given by their position.
fn positionals(verb: &str) -> &'static [&'static str] {
    match verb {
        "predict" => &["fit", "files"],
        "evaluate" => &["result"],
        _ => &["files"],
    }
}

fn subcommand(task: &dyn Task, help: Help) -> Command {
    let about = with_flags(&task.about());
    let summary = about.lines().next().unwrap_or_default().to_owned();
    let options = task.options().into_iter().map(|option| arg(task.verb(), &option, help));
    with_examples(Command::new(task.verb()), help).about(summary).long_about(about).args(options)
}

fn arg(verb: &str, option: &TaskOption, help: Help) -> Arg {
    let name = option.name();
    let text = with_flags(&option.help());
    let text = if help == Help::Short { first_clause(&text) } else { &text };
    let mut arg = Arg::new(name).help(text.to_owned()).required(option.is_required());
    if option.is_path() {
        arg = arg.value_hint(ValueHint::AnyPath);
    }
    arg = match option.choices() {
        [] => arg.value_parser(value_parser!(OsString)),
        choices => arg.value_parser(PossibleValuesParser::new(choices).map(OsString::from)),
    };
    arg = match option.arity() {
        Arity::Flag => arg.num_args(0).default_missing_value("true"),
        Arity::One => arg.value_name(option.placeholder()).allow_negative_numbers(true),
        Arity::List => {
            arg.value_name(option.placeholder()).action(ArgAction::Append).value_delimiter(',')
        }
        _ => arg.value_name(option.placeholder()).action(ArgAction::Append),
    };
    if let Some(position) = positionals(verb).iter().position(|&own| own == name) {
        return arg.index(position + 1);
    }
    // A number of items to simulate is no list of unlabelled ones.
    let alias = ALIASES.iter().find(|&&(own, _)| own == name && verb != "simulate");
    let is_refused = verb == "rank" && NOT_FOR_RANK.contains(&name);
    let is_common = match option.group() {
        None | Some("Grouping") => !RARE.contains(&name),
        Some(_) => COMMON.contains(&name),
    };
    arg.long(name.replace('_', "-"))
        .short((name == "output").then_some('o'))
        .aliases(alias.filter(|_| help == Help::Short).map(|&(_, alias)| alias))
        .visible_aliases(alias.filter(|_| help == Help::Long).map(|&(_, alias)| alias))
        .allow_hyphen_values(MAY_START_WITH_HYPHEN.contains(&name))
        .hide_short_help(is_refused || !is_common)
        .hide_long_help(is_refused)
        .hide_possible_values(help == Help::Short && !option.choices().is_empty())
        .help_heading(option.group().filter(|_| help == Help::Long))
}

fn first_clause(text: &str) -> &str {
    let ends = [". ", "; ", ": ", ", such as", " ["].into_iter().filter_map(|end| text.find(end));
    &text[..ends.min().unwrap_or(text.len())]
}

fn with_examples(command: Command, help: Help) -> Command {
    let call = format!("crowdlabel {} ", command.get_name());
    let examples = EXAMPLES.lines().filter(|line| line.contains(&call));
    let shown = Vec::from_iter(examples.take(if help == Help::Short { 2 } else { usize::MAX }));
    command.after_help(format!("Examples:\n  {}", shown.join("\n  ")))
}

/// The library's help names an option in backticks.
fn with_flags(help: &str) -> String {
    let spell =
        |(at, piece): (usize, &str)| if at % 2 == 1 { flag(piece) } else { piece.to_owned() };
    help.split('`').enumerate().map(spell).collect()
}
