//! `histc build`.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::check::{self, Selection};
use super::{Outcome, note, print};
use crate::backend;
use crate::backend::run::{Output, Run};
use crate::diagnostic::{Failure, counted, printable};
use crate::model::script::{Orchestration, Script};
use crate::model::settings::BatchId;
use crate::output::roster::Roster;
use crate::output::stale::Staleness;
use crate::output::{Survey, Update};
use crate::project::Project;

const DEFAULT_SCRIPTS: [Script; 5] = [Script::Create, Script::Load, Script::Merge, Script::Delete, Script::Reconcile];

/// Check the definitions, then write their SQL
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc build
  histc build objects --target spark --target fabric --out sql
  histc build --env prod --scripts all
  histc build --orchestration runner,notebooks
  histc build --check")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The folder to write to, with a sub-folder for each target [default: the project's]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The files to write for each table [default: the project's, or create,load,merge,delete,reconcile]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = script_names())]
    scripts: Vec<String>,
    /// The ways to run every load that are written too [default: the project's, or none]
    #[arg(long, value_name = "LIST", value_enum, value_delimiter = ',', ignore_case = true)]
    orchestration: Vec<Orchestration>,
    /// A number or an orchestrator's parameter to use as the current batch, in place of the highest id
    #[arg(long, value_name = "EXPR")]
    batch_id: Option<BatchId>,
    /// Write nothing; show a diff and exit with status 1 if the folder is out of date
    #[arg(long)]
    check: bool,
}

fn script_names() -> PossibleValuesParser {
    let scripts = Script::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(scripts.chain([PossibleValue::new("all")]))
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let Some(mut project) = check::load(&args.selection.request())? else { return Ok(Outcome::Findings) };
    project.settings.batch_id = args.batch_id.clone().or(project.settings.batch_id);
    choose_orchestration(args, &mut project)?;
    let scripts = chosen_scripts(args, &project);
    project.scripts = Some(scripts.clone());
    let no_folder = || Failure("there is no folder to write to; give --out DIR, or set Output in histc.yaml".into());
    let out = args.out.as_ref().or(project.output.as_ref()).ok_or_else(no_folder)?;
    let staleness = Staleness::new(&project);

    // Every target is surveyed before any is written, so that an obstacle in one leaves all as they were.
    let mut folders = Vec::new();
    for target in &project.targets {
        let survey = Survey::of(&out.join(target.name()))?;
        let roster = Roster::new(&survey, &project, &staleness)?;
        if project.orchestration.iter().any(|way| target.runs(*way)) {
            roster.require_every_table()?;
        }
        folders.push((Run::new(&project, *target), survey, roster));
    }
    let updates = folders.iter().map(|(run, survey, roster)| {
        let groups = outputs(run, &scripts, roster);
        Update::new(survey, groups, |path, source| staleness.is_stale(path, source))
    });
    let updates = updates.collect::<Result<Vec<_>, _>>()?;
    if args.check {
        return report_drift(&updates);
    }
    for ((_, survey, roster), update) in folders.iter().zip(&updates) {
        let counts = update.apply()?;
        let summary = match (counts.written, counts.removed) {
            (0, 0) => "up to date".to_owned(),
            (written, 0) => format!("wrote {}", counted(written, "file")),
            (written, removed) => format!("wrote {}, removed {removed}", counted(written, "file")),
        };
        print(&format!("{}: {summary}\n", survey.folder().display()))?;
        for (table, file) in &roster.dropped {
            print(&printable(&format!("  dropped {table}, which was defined in {file}\n")))?;
        }
    }
    Ok(Outcome::Clean)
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
    if project.orchestration.contains(&Orchestration::Notebooks) && project.lakehouse.is_none() {
        note("The notebooks have no default lakehouse; set `Lakehouse` in histc.yaml, for each environment.\n");
    }
    Ok(())
}

fn outputs<'a>(run: &'a Run<'a>, scripts: &'a [Script], roster: &'a Roster) -> Vec<Output<'a>> {
    let (project, target) = (run.project, run.target);
    let mut outputs = run.orchestration();
    outputs.push(Output::Together(Box::new(move || backend::batch_files(&project.settings, target))));
    outputs.push(Output::Together(Box::new(|| roster.with_kept_tables(run.manifest(scripts)))));
    for history in project.histories.iter().filter(|history| project.selects(&history.defined_in)) {
        outputs.push(Output::Together(Box::new(move || {
            backend::table_files(history, &project.settings, target, scripts)
        })));
    }
    outputs
}

fn report_drift(updates: &[Update]) -> Result<Outcome, Failure> {
    let mut outdated = 0;
    for diff in updates.iter().flat_map(Update::drift) {
        outdated += 1;
        print(&diff)?;
    }
    if outdated == 0 {
        print("The generated SQL is up to date.\n")?;
        return Ok(Outcome::Clean);
    }
    note(&format!("Out of date: {}. Run the same command without --check.\n", counted(outdated, "file")));
    Ok(Outcome::Findings)
}
