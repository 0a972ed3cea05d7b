//! `histc import`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Outcome, create_file, note, print};
use crate::diagnostic::{Failure, counted, printable, quoted};
use crate::import::{self, Definition, data, existing, files, update};
use crate::local::files::is_data;
use crate::local::guess::Guess;
use crate::local::session::Session;
use crate::project::naming::default_prefix;

const LONGEST_PREFIX: usize = 64;

/// Write table definitions from DDL scripts or data files, or keep them up to date
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc import erp.sql --connection erp --out objects/erp
  histc import jan.csv --key InvoiceId --connection erp --out objects/erp
  histc import database/ --connection erp --out objects/erp --check
  histc import types.sql tables.sql --connection shop-production --out objects/shop --update")]
pub struct Args {
    /// DDL scripts or folders of them (SQL Server, PostgreSQL, Databricks, MySQL), or CSV or Parquet files of one table
    #[arg(value_name = "PATH", required = true)]
    files: Vec<PathBuf>,
    /// The source system's name. Its text before the first `-` is the prefix of the tables' names
    #[arg(long, value_name = "NAME")]
    connection: String,
    /// The folder to write the definitions to. Only --update changes a file that is there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// For data files: the columns that identify a row, with commas between them
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with_all = ["check", "update"])]
    key: Vec<String>,
    /// For data files: the table's name [default: the first file's]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["check", "update"])]
    name: Option<String>,
    /// Write nothing, and list the tables and columns in which the scripts and the definitions differ
    #[arg(long, conflicts_with = "update")]
    check: bool,
    /// Also apply renames and new columns to existing definitions, and list the other differences
    #[arg(long)]
    update: bool,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let prefix = prefix(&args.connection)?;
    if !args.key.is_empty() || args.name.is_some() || args.files.iter().any(|file| is_data(file)) {
        return from_data(args, prefix);
    }
    let (scripts, existing) = (files::scripts(&args.files)?, existing::read(&args.out)?);
    let compares = args.check || args.update;
    if let Some(fault) = existing.faults.first().filter(|_| compares) {
        let message = format!("cannot compare with {}: {}", fault.place.source.path, fault.message);
        return Err(Failure(printable(&message)));
    }
    let import = import::import(&scripts, &existing.objects, &args.connection, prefix);
    let is_empty = import.definitions.is_empty() && import.pairs.is_empty();
    let is_incomplete = is_empty || import.notes.iter().any(|note| note.is_loss);
    let mut remarks: Vec<_> = import.notes.iter().map(|note| note.text.clone()).collect();
    if is_empty && remarks.is_empty() {
        remarks.push("no CREATE TABLE statement was found, or every table is dropped again".to_owned());
    }
    let mut outcome = match (args.check, args.update) {
        (true, _) => update::check(&import),
        (_, true) => update::apply(&import, &existing, &args.out),
        _ => update::Outcome::default(),
    };
    let (mut unwritten, new): (Vec<_>, Vec<_>) =
        import.definitions.iter().partition(|new| args.check || args.update && new.doubt.is_some());
    unwritten.extend(write_new(&new, &args.out, &mut remarks)?);
    if compares {
        for Definition { subject, doubt, .. } in &unwritten {
            let ending = doubt.as_ref().map(|doubt| format!("; it {doubt}. If not, import it without --update"));
            let line = format!("{subject} is in the DDL, and not in the YAML{}", ending.unwrap_or_default());
            outcome.differences.push(line);
        }
    } else {
        let paths = import.pairs.iter().map(|pair| existing.files[pair.object.file].1.path.as_str());
        remarks.extend(paths.map(already_there));
    }
    let (out, differences) = (args.out.display(), counted(outcome.differences.len(), "difference"));
    let imported = format!("Imported {} into {out}", counted(import.definitions.len() - unwritten.len(), "table"));
    let summary = match (args.check, args.update) {
        (true, _) => {
            format!("Compared {} with {out}: {differences}.", counted(import.pairs.len() + unwritten.len(), "table"))
        }
        (_, true) => {
            let renames = outcome.renamed.len();
            let followed =
                if renames > 0 { format!(", followed {}", counted(renames, "rename")) } else { String::new() };
            format!("{imported}{followed}, and added {}: {differences} left.", counted(outcome.added.len(), "column"))
        }
        _ => format!("{imported}."),
    };
    note(&lines(remarks.iter().chain(&outcome.remarks)));
    print(&lines(outcome.renamed.iter().chain(&outcome.added).chain(&outcome.differences).chain([&summary])))?;
    Ok(if is_incomplete || !outcome.differences.is_empty() { Outcome::Findings } else { Outcome::Clean })
}

/// One object, whose types hold the values of all the files.
fn from_data(args: &Args, prefix: &str) -> Result<Outcome, Failure> {
    if args.key.is_empty() {
        return Err(Failure("a data file does not say what identifies a row; name those columns with --key".into()));
    }
    let stem = args.files[0].file_name().unwrap_or_default().to_string_lossy();
    let words =
        args.name.as_deref().or(stem.split('.').next()).unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric());
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if name.is_empty() {
        return Err(Failure("give the table a name of ASCII letters and digits, with --name".into()));
    }
    let mut session = Session::start(&[])?;
    let landed = data::land_all(&mut session, &args.files)?;
    let Guess { columns, mut remarks } = data::guess(&mut session, &landed, &args.key)?;
    let yaml = data::yaml(&columns, &args.key, &args.connection, &name);
    let file_name = format!("{prefix}_{name}.yaml");
    let definition = Definition { subject: name, file_name, yaml, notes: Vec::new(), doubt: None };
    let written = 1 - write_new(&[&definition], &args.out, &mut remarks)?.len();
    note(&lines(remarks.iter()));
    print(&lines([format!("Imported {} into {}.", counted(written, "table"), args.out.display())].iter()))?;
    Ok(Outcome::Clean)
}

fn lines<'a>(lines: impl Iterator<Item = &'a String>) -> String {
    lines.map(|line| printable(line) + "\n").collect()
}

fn already_there(path: &str) -> String {
    format!("{path} is already there, and is left as it is")
}

/// Gives those whose file's name is taken.
fn write_new<'a>(
    definitions: &[&'a Definition],
    folder: &Path,
    remarks: &mut Vec<String>,
) -> Result<Vec<&'a Definition>, Failure> {
    // Names that differ only in letter case are one file on Windows, and one table everywhere.
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let present: HashSet<_> = entries.map(|entry| entry.file_name().to_ascii_lowercase()).collect();
    let mut unwritten = Vec::new();
    for &definition in definitions {
        let path = folder.join(&definition.file_name);
        let is_present = present.contains(std::ffi::OsStr::new(&definition.file_name.to_lowercase()));
        if !is_present && create_file(&path, &definition.yaml)? {
            remarks.extend(definition.notes.iter().map(|note| note.text.clone()));
            remarks.extend(definition.doubt.as_ref().map(|doubt| format!("{} {doubt}", definition.subject)));
        } else {
            remarks.push(already_there(&path.display().to_string()));
            unwritten.push(definition);
        }
    }
    Ok(unwritten)
}

fn prefix(connection: &str) -> Result<&str, Failure> {
    let prefix = default_prefix(connection);
    let is_plain = prefix.starts_with(|c: char| c.is_ascii_alphanumeric())
        && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && prefix.len() <= LONGEST_PREFIX;
    is_plain.then_some(prefix).ok_or_else(|| {
        Failure(format!(
            "{} cannot open the tables' names; up to its first `-`, give --connection at most {LONGEST_PREFIX} ASCII \
             letters, digits and `_`, with a letter or digit first",
            quoted(prefix)
        ))
    })
}
