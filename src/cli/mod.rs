//! The command line.

mod adopt;
mod build;
mod check;
mod completions;
mod diff;
mod drift;
mod explain;
mod import;
mod init;
mod schema;
mod test;
mod try_files;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Failure;
use crate::testing::scenario;

/// Filters are read by recursion, and frames are large in a debug build. Only the pages that are used cost memory.
const STACK_BYTES: usize = 64 << 20;

/// A command for the project's test harness alone. clap would offer even a hidden one in completions and tips.
const SCENARIO_ACTIONS: &str = "internal-scenario-actions";

/// Compiles YAML table definitions into Spark SQL and T-SQL that keep a table's full history
#[derive(Parser)]
#[command(
    name = "histc",
    version,
    after_help = "\
Examples:
  histc try jan.csv feb.csv --key InvoiceId
  histc init
  histc import erp.sql --connection erp --out objects/erp
  histc build

Exit status: 0 no errors, 1 findings, 2 histc could not do its job."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Try(try_files::Args),
    Init(init::Args),
    Import(import::Args),
    Check(check::Args),
    Test(test::Args),
    Build(build::Args),
    Diff(diff::Args),
    Adopt(adopt::Args),
    Explain(explain::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

/// How a command that did its job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Clean,
    Findings,
}

pub fn run() -> ExitCode {
    let outcome = if std::env::args_os().nth(1).is_some_and(|word| word == SCENARIO_ACTIONS) {
        scenario::as_json().and_then(|json| print(&json)).map(|()| Outcome::Clean)
    } else {
        let command = Cli::parse().command;
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Failure(format!("cannot start a thread: {error}")));
        pool.and_then(|pool| pool.install(|| command.run()))
    };
    match outcome {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(failure) => {
            note(&format!("histc: {failure}\n"));
            ExitCode::from(2)
        }
    }
}

impl Command {
    fn run(self) -> Result<Outcome, Failure> {
        match self {
            Command::Try(args) => try_files::run(&args),
            Command::Check(args) => check::run(&args),
            Command::Build(args) => build::run(&args),
            Command::Test(args) => test::run(&args),
            Command::Diff(args) => diff::run(&args),
            Command::Adopt(args) => adopt::run(&args),
            Command::Explain(args) => explain::run(&args),
            Command::Schema(args) => schema::run(&args),
            Command::Init(args) => init::run(&args),
            Command::Import(args) => import::run(&args),
            Command::Completions(args) => completions::run(&args),
        }
    }
}

/// Writes a command's result to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Whether it was written. What is there already is never touched.
fn create_file(path: &Path, text: &str) -> Result<bool, Failure> {
    let cannot = |error: io::Error| Failure(format!("cannot write {}: {error}", path.display()));
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(cannot)?;
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        created => created.map_err(cannot)?,
    };
    // The next run would spare half a file.
    file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path))).map_err(cannot)?;
    Ok(true)
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let is_forced = set("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    set("NO_COLOR").is_none() && (is_forced || stream.is_terminal() && set("TERM").is_none_or(|term| term != "dumb"))
}
