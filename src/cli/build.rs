//! `histc build`.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::check::{self, Selection};
use super::{Outcome, drift, note, print};
use crate::backend;
use crate::backend::run::{Output, Run};
use crate::diagnostic::{Failure, counted, printable, quoted};
use crate::model::script::{Orchestration, Script};
use crate::model::settings::BatchId;
use crate::output::other_tables::OtherTables;
use crate::output::stale::Staleness;
use crate::output::{FolderContents, Update};
use crate::project::Project;

const DEFAULT_SCRIPTS: [Script; 5] = [Script::Create, Script::Load, Script::Merge, Script::Delete, Script::Reconcile];

/// Check the definitions, then write their SQL
#[derive(Clone, clap::Args)]
#[command(after_help = "\
Examples:
  histc build
  histc build objects --target spark --target fabric --out sql
  histc build --env prod --scripts all
  histc build --orchestration runner,notebooks
  histc build --check")]
pub struct Args {
    #[command(flatten)]
    pub selection: Selection,
    /// The folder to write to, with a sub-folder for each target [default: the project's]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The files to write for each table [default: the project's, or create,load,merge,delete,reconcile]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = script_names())]
    pub scripts: Vec<String>,
    /// Also write these programs, which load all tables [default: the project's, or none]
    #[arg(long, value_name = "LIST", value_enum, value_delimiter = ',', ignore_case = true)]
    pub orchestration: Vec<Orchestration>,
    /// The batch that the scripts load in: a number, or an orchestrator's parameter [default: the highest id]
    #[arg(long, value_name = "EXPR")]
    pub batch_id: Option<BatchId>,
    /// Write nothing; show a diff and exit with status 1 if the SQL of any environment is out of date
    #[arg(long)]
    check: bool,
}

fn script_names() -> PossibleValuesParser {
    let scripts = Script::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(scripts.chain([PossibleValue::new("all")]))
}

/// What it takes to bring one target's folder up to date.
pub struct Folder<'a> {
    pub contents: &'a FolderContents,
    pub update: Update<'a>,
    other_tables: &'a OtherTables,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    if args.check {
        return drift::run(args);
    }
    let Some(mut project) = check::load(&args.selection.request())? else { return Ok(Outcome::Findings) };
    apply_flags(args, &mut project)?;
    if project.orchestration.contains(&Orchestration::Notebooks) && project.lakehouse.is_none() {
        note("The notebooks have no default lakehouse; set `Lakehouse` in histc.yaml, for each environment.\n");
    }
    with_folders(&project, |folders| folders.iter().try_for_each(write))?;
    Ok(Outcome::Clean)
}

/// Flags win over the project file.
pub fn apply_flags(args: &Args, project: &mut Project) -> Result<(), Failure> {
    project.settings.batch_id = args.batch_id.clone().or(project.settings.batch_id.take());
    project.output = args.out.clone().or(project.output.take());
    project.scripts = Some(chosen_scripts(args, project));
    choose_orchestration(args, project)
}

pub fn no_folder(project: &Project) -> Failure {
    let with_output =
        project.environments.iter().find(|environment| environment.has_own_output && environment.output.is_some());
    let other = with_output
        .map(|environment| format!(", or give --env with one that has it, such as {}", quoted(&environment.name)));
    Failure(format!(
        "there is no folder to write to; give --out DIR, or set Output in histc.yaml{}",
        other.unwrap_or_default()
    ))
}

/// Works out each target's folder, and writes nothing itself.
pub fn with_folders<T>(project: &Project, then: impl FnOnce(&[Folder]) -> Result<T, Failure>) -> Result<T, Failure> {
    let out = project.output.as_ref().ok_or_else(|| no_folder(project))?;
    let scripts = project.scripts.as_deref().unwrap_or(&DEFAULT_SCRIPTS);
    let staleness = Staleness::new(project);

    // Every target is read before any is written, so that an obstacle in one leaves all as they were.
    let mut folders = Vec::new();
    for target in &project.targets {
        let contents = FolderContents::of(&out.join(target.name()))?;
        let other_tables = OtherTables::new(&contents, project, &staleness)?;
        if project.orchestration.iter().any(|way| target.runs(*way)) {
            other_tables.require_every_table()?;
        }
        folders.push((Run::new(project, *target), contents, other_tables));
    }
    let folders = folders.iter().map(|(run, contents, other_tables)| {
        let update = Update::new(contents, outputs(run, scripts, other_tables)?, |path, source| {
            staleness.is_stale(path, source)
        })?;
        Ok(Folder { contents, update, other_tables })
    });
    then(&folders.collect::<Result<Vec<_>, Failure>>()?)
}

fn write(Folder { contents, update, other_tables }: &Folder) -> Result<(), Failure> {
    let counts = update.apply()?;
    let summary = match (counts.written, counts.removed) {
        (0, 0) => "up to date".to_owned(),
        (written, 0) => format!("wrote {}", counted(written, "file")),
        (written, removed) => format!("wrote {}, removed {removed}", counted(written, "file")),
    };
    print(&format!("{}: {summary}\n", contents.folder().display()))?;
    let mut dropped = other_tables.dropped.iter();
    dropped
        .try_for_each(|(table, file)| print(&printable(&format!("  dropped {table}, which was defined in {file}\n"))))
}

fn chosen_scripts(args: &Args, project: &Project) -> Vec<Script> {
    if args.scripts.is_empty() {
        return project.scripts.clone().unwrap_or(DEFAULT_SCRIPTS.into());
    }
    let names = |script: Script, name: &str| Script::from_str(name, true).map_or(true, |named| named == script);
    Script::value_variants()
        .iter()
        .copied()
        .filter(|script| args.scripts.iter().any(|name| names(*script, name)))
        .collect()
}

fn choose_orchestration(args: &Args, project: &mut Project) -> Result<(), Failure> {
    let is_used = |way: &Orchestration| project.targets.iter().any(|target| target.runs(*way));
    if !args.orchestration.iter().all(is_used) {
        let advice = "runner and notebooks need --target spark, and procedures need tsql or fabric";
        return Err(Failure(format!("--orchestration does not fit the targets: {advice}")));
    }
    let chosen = if args.orchestration.is_empty() { &project.orchestration } else { &args.orchestration };
    let ways = Orchestration::value_variants().iter().copied();
    project.orchestration = ways.filter(|way| chosen.contains(way) && is_used(way)).collect();
    Ok(())
}

fn outputs<'a>(
    run: &'a Run<'a>,
    scripts: &'a [Script],
    other_tables: &'a OtherTables,
) -> Result<Vec<Output<'a>>, Failure> {
    let (project, target) = (run.project, run.target);
    let mut outputs = run.orchestration().map_err(Failure)?;
    let is_lakehouse = project.lakehouse.is_some() || project.orchestration.contains(&Orchestration::Notebooks);
    let has_endpoint = is_lakehouse && target.runs(Orchestration::Notebooks) && scripts.contains(&Script::Views);
    outputs.push(Output::Together(Box::new(move || backend::batch_files(&project.settings, target))));
    outputs.push(Output::Together(Box::new(|| other_tables.with_kept_tables(run.manifest(scripts)))));
    for history in project.histories.iter().filter(|history| project.selects(&history.defined_in)) {
        outputs.push(Output::Together(Box::new(move || {
            let mut files = backend::table_files(history, &project.settings, target, scripts);
            files.extend(
                has_endpoint.then(|| backend::endpoint_views(history, &project.settings)).into_iter().flatten(),
            );
            files
        })));
    }
    Ok(outputs)
}
