//! `histc test`.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{Outcome, check, print};
use crate::backend::suite::{STAMP, writer};
use crate::diagnostic::rule::Level;
use crate::diagnostic::{Diagnostic, Failure, counted, printable, quoted};
use crate::input::test_steps::INVALID_TEST;
use crate::local::files;
use crate::model::target::Target;
use crate::plan::suite::Suite;
use crate::project::{self, Project, Request};
use crate::testing::{self, objects, selftest};

/// Run the tests in the definitions, on DuckDB or in a scratch schema
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc test --target duckdb
  histc test --self --target tsql -- -S localhost -d Warehouse -U loader
  histc test objects/orders.yaml --target spark -- --properties-file delta.conf
  histc test --target fabric --out checks")]
pub struct Args {
    /// Files or folders [default: the project around the working folder]
    #[arg(value_name = "PATH", conflicts_with = "is_selftest")]
    paths: Vec<PathBuf>,
    /// Run histc's own cases instead, to see whether it is right on this warehouse
    #[arg(long = "self")]
    is_selftest: bool,
    /// The engine to run them on [default: the project's only one, or spark]
    #[arg(long, value_name = "TARGET", value_enum, ignore_case = true)]
    target: Option<Target>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Run nothing; write test.py or test.sql there, for a notebook or a query editor
    #[arg(long, value_name = "DIR", conflicts_with = "arguments")]
    out: Option<PathBuf>,
    /// Arguments that are passed on to spark-submit, sqlcmd or duckdb
    #[arg(last = true, value_name = "ARGUMENTS")]
    arguments: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let schema = testing::new_schema();
    let is_wanted =
        |name: &str| args.only.as_ref().is_none_or(|only| name.to_lowercase().contains(&only.to_lowercase()));
    let (target, mut cases) = if args.is_selftest {
        let target = args.target.unwrap_or(Target::DEFAULT);
        (target, selftest::cases(target, &schema, &is_wanted)?)
    } else {
        let Some(project) = load(args)? else { return Ok(Outcome::Findings) };
        let [target] = *args.target.as_ref().map_or(&project.targets[..], std::slice::from_ref) else {
            return Err(Failure("the project has several targets; choose one with --target".into()));
        };
        (target, objects::cases(&project, target, &schema))
    };
    cases.retain(|case| is_wanted(&case.name));
    if cases.is_empty() {
        return Err(Failure(match &args.only {
            Some(only) => format!("no test has {} in its name", quoted(only)),
            None => "no object there has `Tests`; to test histc itself, give --self".into(),
        }));
    }
    let suite = Suite { target, schema, cases };
    if let Some(out) = &args.out {
        return write(&suite, out);
    }
    // A reader that has gone must not stop the run before it has removed its schema.
    let passed = testing::client::run(&suite, &args.arguments, |line| _ = print(&format!("{line}\n")))?;
    Ok(if passed { Outcome::Clean } else { Outcome::Findings })
}

/// Here a test that cannot be run is an error, even where its warning is allowed.
fn load(args: &Args) -> Result<Option<Project>, Failure> {
    // The local engine stands in for the project's own targets, so the filters keep the meaning that they have there.
    let is_local = args.target == Some(Target::LOCAL);
    let request = Request {
        paths: args.paths.clone(),
        targets: Vec::from_iter(args.target.filter(|_| !is_local)),
        csv_reader: is_local.then_some(files::as_plain_csv),
        env: None,
    };
    let mut checked = project::check(&request)?;
    checked.diagnostics.retain(|found| found.rule != &INVALID_TEST);
    let faults = std::mem::take(&mut checked.invalid_tests);
    checked.diagnostics.extend(faults.into_iter().map(|found| Diagnostic { level: Level::Error, ..found }));
    check::report(checked)
}

fn write(suite: &Suite, out: &Path) -> Result<Outcome, Failure> {
    let Some(client) = writer(suite.target).client() else {
        return Err(Failure(format!("histc runs the tests on {} itself, so leave out --out", suite.target)));
    };
    let path = out.join(client.file);
    let cannot = |error: io::Error| Failure(format!("cannot write {}: {error}", path.display()));
    let is_anothers =
        |bytes: Vec<u8>| !String::from_utf8_lossy(&bytes).lines().next().is_none_or(|first| first.contains(STAMP));
    if fs::read(&path).is_ok_and(is_anothers) {
        return Err(Failure(format!("{} was not written by histc; move it, or give another --out", path.display())));
    }
    fs::create_dir_all(out).and_then(|()| fs::write(&path, (client.text)(suite))).map_err(cannot)?;
    print(&printable(&format!("{}: wrote {}\n", path.display(), counted(suite.cases.len(), "test"))))?;
    Ok(Outcome::Clean)
}
