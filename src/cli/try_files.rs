//! `histc try`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Outcome, check, note, print};
use crate::diagnostic::{Failure, printable};
use crate::import::data;
use crate::local::files::{self, Landed};
use crate::local::guess::Guess;
use crate::local::session::Session;
use crate::project::{Project, Request};
use crate::testing::tryout::Tryout;

/// Show the history of some CSV or Parquet files, on your own machine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc try jan.csv feb.csv mar.parquet --key InvoiceId
  histc try day*.csv --object objects/erp/invoices.yaml --out history.parquet")]
#[command(group(clap::ArgGroup::new("definition").required(true)))]
pub struct Args {
    /// One file for each delivery, the oldest first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The columns that identify a row, with commas between them; the types are guessed
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', group = "definition")]
    key: Vec<String>,
    /// Use the columns, filters and settings of the one object in this file
    #[arg(long, value_name = "FILE", group = "definition")]
    object: Option<PathBuf>,
    /// Lift the limits on deletes
    #[arg(long)]
    allow_deletes: bool,
    /// Save the whole history, as CSV or Parquet by its extension
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    args.out.iter().try_for_each(|out| check_output(out, &args.files))?;
    let mut session = Session::start(&[])?;
    let landed = data::land_all(&mut session, &args.files)?;
    let project = match &args.object {
        Some(object) => check::load(&Request { paths: vec![object.clone()], ..Request::default() })?,
        None => guessed(&mut session, &landed, &args.key)?,
    };
    let Some(project) = project else { return Ok(Outcome::Findings) };
    let [history] = Vec::from_iter(project.histories.iter().filter(|each| project.selects(&each.defined_in)))[..]
    else {
        return Err(Failure("give --object a file with just one object that keeps history".into()));
    };
    let mut tryout = Tryout::new(&mut session, &project, history, &landed)?;
    for file in &landed {
        match tryout.load(file, args.allow_deletes)? {
            Ok(counts) => print(&(printable(&format!("{}: {counts}", file.shown)) + "\n"))?,
            Err(refusal) => {
                note(&(printable(&format!("histc: {} is refused: {refusal}", file.shown)) + "\n"));
                return Ok(Outcome::Findings);
            }
        }
    }
    print(&tryout.changed_keys(&landed)?)?;
    if let Some(out) = &args.out {
        tryout.save(out)?;
        print(&format!("\nThe whole history is in {}.\n", printable(&out.display().to_string())))?;
    }
    Ok(Outcome::Clean)
}

/// Before any work is done.
fn check_output(out: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    let shown = out.display();
    if !files::is_parquet(out) && !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
        return Err(Failure(format!("give --out a name that ends in .csv or .parquet, not {shown}")));
    }
    let real = |path: &Path| fs::canonicalize(path).ok();
    match real(out).is_some() && inputs.iter().any(|input| real(input) == real(out)) {
        true => Err(Failure(format!("{shown} is one of the deliveries; give --out another name"))),
        false => Ok(()),
    }
}

/// A project of one object, which is checked as any other is.
fn guessed(session: &mut Session, landed: &[Landed], key: &[String]) -> Result<Option<Project>, Failure> {
    let Guess { columns, remarks } = data::guess(session, landed, key)?;
    remarks.iter().for_each(|remark| note(&(printable(remark) + "\n")));
    let types = Vec::from_iter(columns.iter().map(|(name, data_type)| match data_type.is_text() {
        true => format!("{name} (text)"),
        false => format!("{name} ({data_type})"),
    }));
    print(&(printable(&format!("Columns: {}", types.join(", "))) + "\n\n"))?;
    let folder = session.folder().join("project");
    let written =
        [("histc.yaml", "Targets: duckdb".to_owned()), ("files.yaml", data::yaml(&columns, key, "try", "files"))];
    for (name, text) in written {
        super::create_file(&folder.join(name), &text)?;
    }
    check::load(&Request { paths: vec![folder], ..Request::default() })
}
