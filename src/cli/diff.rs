//! `histc diff`.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{Outcome, check, note, print, wants_colour};
use crate::backend::{self, run::Output};
use crate::diagnostic::{self, Diagnostic, Failure, counted, printable};
use crate::diff::report::{self, Format};
use crate::diff::{self, Diff, base, earlier};
use crate::input::discover;
use crate::model::target::Target;
use crate::output::{self, FolderContents, Update};
use crate::plan::migration;
use crate::project::rules;
use crate::project::rules::NO_OBJECTS;
use crate::project::{self, Checked, Coverage, Project, Request};

/// Say what a change of the definitions means for the data, and write its migrations
#[derive(clap::Args)]
#[command(
    override_usage = "histc diff [OPTIONS] <OLD> <NEW>\n       histc diff [OPTIONS] --base <GIT-REF> [PATH]...",
    after_help = "\
Examples:
  histc diff --base origin/main --format markdown
  histc diff --base deployed --target fabric --out migrations
  histc diff old/orders.yaml new/orders.yaml"
)]
pub struct Args {
    /// The deployed version and the new one. With --base, the files or folders to report on
    #[arg(value_name = "PATH", required_unless_present = "base")]
    paths: Vec<PathBuf>,
    /// The branch, tag or commit that is deployed. The working tree is compared with it
    #[arg(long, value_name = "GIT-REF")]
    base: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// An engine that the tables are on; repeat it for several [default: the project's, or spark]
    #[arg(long = "target", value_name = "TARGET", value_enum, value_delimiter = ',', ignore_case = true)]
    targets: Vec<Target>,
    /// Use this environment of histc.yaml [default: report on them all, and write migrations with the top level's names]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Write DIR/<target>/<table>/migrate.sql for each table that must change
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let (old_paths, new_paths) = match args.base {
        Some(_) => args.paths.split_at(0),
        None if args.paths.len() == 2 => args.paths.split_at(1),
        None => return Err(Failure("give two paths, OLD and NEW, or --base GIT-REF".into())),
    };
    let request =
        Request { paths: new_paths.to_vec(), targets: args.targets.clone(), env: args.env.clone(), csv_reader: None };
    let (old_copy, new_copy) = in_one_project(old_paths, new_paths).unzip();
    let Some(new) = check::report(project::check_version(&request, Coverage::All, old_copy.as_deref())?)? else {
        return Ok(Outcome::Findings);
    };
    let checkout = args.base.as_ref().map(|reference| base::check_out(&new.root, reference)).transpose()?;
    let paths = checkout.as_ref().map_or(old_paths.to_vec(), |checkout| paths_at_base(&checkout.folder, &new));
    let deployed = Deployed { paths, new_copy, is_checkout: checkout.is_some() };
    let old = deployed.load(&request, &new, show_errors)?;
    if old.is_none() {
        note("The old version has no objects there, so everything is new.\n");
    } else if old_copy.is_some() {
        note("Both versions are read with one histc.yaml, so a change to that file is not seen.\n");
    }
    let mut diff = diff::compare(old.as_ref(), &new);
    if let Some(old) = old.as_ref().filter(|_| args.env.is_none()) {
        diff.add_environments(old, &new, |name| {
            let request = Request { env: Some(name.to_owned()), ..request.clone() };
            let new = project::check_version(&request, Coverage::TopLevel, old_copy.as_deref());
            let new = new.and_then(Checked::into_project).ok()??;
            Some([deployed.load(&request, &new, |_| {}).ok()??, new])
        });
    }
    print(&report::render(&diff, args.format))?;
    match &args.out {
        Some(_) if diff.errors() > 0 => note("No migration was written.\n"),
        Some(out) => write(&diff, &new.targets, out)?,
        None => {}
    }
    Ok(if diff.errors() > 0 { Outcome::Findings } else { Outcome::Clean })
}

/// Both paths, if they are two places under one project file. A path that is missing is reported when it is read.
fn in_one_project(old: &[PathBuf], new: &[PathBuf]) -> Option<(PathBuf, PathBuf)> {
    match discover::scopes(&[old.first()?.clone(), new.first()?.clone()]).ok()?.as_slice() {
        [both] if both.project_file.is_some() && both.selected[0] != both.selected[1] => {
            Some((both.selected[0].clone(), both.selected[1].clone()))
        }
        _ => None,
    }
}

fn paths_at_base(folder: &Path, new: &Project) -> Vec<PathBuf> {
    let mut paths = match new.has_project_file {
        true => vec![folder.to_owned()],
        false => new.selected.iter().map(|path| folder.join(path)).collect(),
    };
    paths.retain(|path| path.exists());
    paths
}

/// Where the old version is.
struct Deployed {
    paths: Vec<PathBuf>,
    /// The new version, if it is in the same project.
    new_copy: Option<PathBuf>,
    is_checkout: bool,
}

impl Deployed {
    /// The old project, if it has objects. What could be allowed in it is passed over: this change may be the fix.
    fn load(&self, request: &Request, new: &Project, show: fn(&[Diagnostic])) -> Result<Option<Project>, Failure> {
        if self.paths.is_empty() {
            return Ok(None);
        }
        let request = Request { paths: self.paths.clone(), ..request.clone() };
        let mut checked = project::check_version(&request, Coverage::TopLevel, self.new_copy.as_deref())
            .map_err(|error| Failure(format!("in the old version, {error}")))?;
        checked.diagnostics.append(&mut checked.errors_elsewhere);
        checked.diagnostics.retain(|found| !found.rule.can_be_allowed() && found.rule != &NO_OBJECTS);
        if !checked.diagnostics.is_empty() {
            show(&checked.diagnostics);
            let advice = "correct them in a copy of that version, and run `histc diff COPY NEW`";
            return Err(Failure(format!("the old version has errors, so it cannot be compared; {advice}")));
        }
        let Some(mut old) = checked.into_project()? else { return Ok(None) };
        // Filters are compared as they are printed for a target that both have.
        if !old.targets.iter().any(|each| new.targets.contains(each)) {
            return self.load(&Request { targets: new.targets.clone(), ..request }, new, show);
        }
        if self.is_checkout && new.has_project_file {
            old.selected.clone_from(&new.selected);
        } else if self.new_copy.is_some() {
            put_in_place(&mut old, &new.selected[0]);
        }
        Ok(Some(old))
    }
}

/// Names a copy's files as they were named where they came from, which is how a renamed object is recognised.
fn put_in_place(copy: &mut Project, place: &str) {
    for history in &mut copy.histories {
        if let Ok(rest) = Path::new(&history.defined_in).strip_prefix(&copy.selected[0]) {
            history.defined_in = format!("{place}/{}", rest.display()).trim_matches('/').to_owned();
        }
    }
    copy.selected.push(place.to_owned());
}

fn show_errors(errors: &[Diagnostic]) {
    note(&diagnostic::render(errors, rules::all(), diagnostic::Format::Human, wants_colour(&io::stderr())));
}

/// Removes nothing: only its reader knows whether an earlier migration has run.
fn write(diff: &Diff, targets: &[Target], out: &Path) -> Result<(), Failure> {
    let migrations = |target| {
        diff.tables.iter().flat_map(|table| &table.migrations).filter(move |migration| migration.target == target)
    };
    let update = |target: &Target| {
        let survey = FolderContents::of(&out.join(target.name()))?;
        let groups = migrations(*target)
            .map(|migration| Output::Together(Box::new(|| backend::migration_files(migration))))
            .collect();
        Ok((Update::new(&survey, groups, |_, _| false)?, survey))
    };
    let updates = targets.iter().map(update).collect::<Result<Vec<_>, Failure>>()?;
    for (target, (update, survey)) in targets.iter().zip(updates) {
        keep_earlier(diff, *target, &survey)?;
        update.apply()?;
        let written = counted(migrations(*target).count(), "migration");
        note(&printable(&format!("Wrote {written} to {}.\n", survey.folder().display())));
    }
    Ok(())
}

/// Makes room for each new migration, unless it replaces a draft of itself.
fn keep_earlier(diff: &Diff, target: Target, survey: &FolderContents) -> Result<(), Failure> {
    let stamped: HashSet<_> = survey.stamped().map(|(path, _)| path).collect();
    for table in &diff.tables {
        let path = migration::path(table.history);
        let script = stamped.contains(path.as_str()).then(|| output::on_disk(survey.folder(), &path)).flatten();
        let Some((script, old)) = script.zip(table.old) else { continue };
        let file = survey.folder().join(&path);
        let next = table.migrations.iter().find(|migration| migration.target == target);
        let said = match (next, earlier::is_draft(&script, old)) {
            (Some(next), false) if backend::migration_files(next).get(&path) != Some(&script) => {
                let kept = output::set_aside(&file)?;
                format!("The earlier migration is now {}. If it has not run yet, run it first.\n", kept.display())
            }
            (None, true) => {
                format!(
                    "{} is for a change that neither version has. If that was given up, delete it.\n",
                    file.display()
                )
            }
            _ => continue,
        };
        note(&printable(&said));
    }
    Ok(())
}
