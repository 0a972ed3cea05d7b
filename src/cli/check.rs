//! `histc check`, and the check that other commands start with.

use std::io;
use std::path::PathBuf;

use super::{Outcome, note, print, wants_colour};
use crate::diagnostic::{self, Failure, Format, counted};
use crate::model::target::Target;
use crate::project::rules;
use crate::project::{self, Checked, Project, Request};

/// Report every problem in the definitions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc check
  histc check objects/orders.yaml --target spark --target fabric
  histc check --format github --deny-warnings")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Exit with status 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, clap::Args)]
pub struct Selection {
    /// Files or folders [default: the project around the working folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The engine that the SQL is for; repeat it for several [default: the project's, or spark]
    #[arg(long = "target", value_name = "TARGET", value_enum, value_delimiter = ',', ignore_case = true)]
    pub targets: Vec<Target>,
    /// Use this environment of histc.yaml [default: a check covers them all, and a build writes the top level]
    #[arg(long, value_name = "NAME")]
    pub env: Option<String>,
}

impl Selection {
    pub fn request(&self) -> Request {
        Request { paths: self.paths.clone(), targets: self.targets.clone(), env: self.env.clone(), csv_reader: None }
    }
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let checked = project::check_all(&args.selection.request())?;
    print(&diagnostic::render(&checked.diagnostics, rules::all(), args.format, wants_colour(&io::stdout())))?;
    if args.format == Format::Human {
        print(&summary(&checked))?;
    }
    let fails = checked.diagnostics.iter().any(|found| found.is_error() || args.deny_warnings);
    Ok(if fails { Outcome::Findings } else { Outcome::Clean })
}

/// Checks, and draws the findings on standard error. There is no project if any of it has an error.
pub fn load(request: &Request) -> Result<Option<Project>, Failure> {
    report(project::check(request)?)
}

pub fn report(checked: Checked) -> Result<Option<Project>, Failure> {
    let draw =
        |diagnostics| note(&diagnostic::render(diagnostics, rules::all(), Format::Human, wants_colour(&io::stderr())));
    draw(&checked.diagnostics);
    draw(&checked.errors_elsewhere);
    if !checked.diagnostics.is_empty() || !checked.errors_elsewhere.is_empty() {
        note(&summary(&checked));
    }
    checked.into_project()
}

fn summary(checked: &Checked) -> String {
    let errors = checked.diagnostics.iter().filter(|found| found.is_error()).count();
    let counts = [(errors, "error"), (checked.diagnostics.len() - errors, "warning")];
    let counts: Vec<_> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
    let mut summary = format!("Checked {}: ", counted(checked.objects, "object"));
    summary += &if counts.is_empty() { "no problems".to_owned() } else { counts.join(", ") };
    if !checked.errors_elsewhere.is_empty() {
        let elsewhere = counted(checked.errors_elsewhere.len(), "error");
        summary += &format!(". The rest of the project has {elsewhere}, and nothing is built until it has none");
    }
    summary + ".\n"
}
