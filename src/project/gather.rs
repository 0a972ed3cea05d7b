//! Reads and checks one project.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::graph::Reads;
use super::naming::Naming;
use super::{Checked, Environment, Project, Request, WithoutHistory, collisions, cycles, history, rules, tested};
use crate::diagnostic::rule::{Level, Rule};
use crate::diagnostic::{Diagnostic, Failure, Place, Report, quoted};
use crate::filter::Catalog;
use crate::input::discover::{self, Found, Scope};
use crate::input::object::Object;
use crate::input::project_file::{self, Deployment, ProjectFile};
use crate::input::rules::INVALID_VALUE;
use crate::input::{self, Definitions};
use crate::model::names::Owned;
use crate::model::settings::Settings;
use crate::model::table::{Table, TableName};
use crate::model::target::Target;

/// An active object with its names worked out. Its columns have moved to `table`.
pub struct Member<'a> {
    pub object: Object,
    pub file: &'a Found,
    pub table: Arc<Table>,
    pub full_landing: Option<TableName>,
    /// If not, `table` has stand-in names, so that the rest of the object can still be checked.
    pub is_named: bool,
}

impl Member<'_> {
    pub fn name_place(&self) -> &Place {
        self.object.name.as_ref().map_or(&self.object.start, |name| &name.place)
    }

    /// All that its scripts create.
    pub fn owned(&self) -> impl Iterator<Item = (Owned, TableName)> {
        let policy = &self.object.policy;
        let events = policy.sequence.as_ref().map(|_| Owned::Events);
        let rejects = policy.safeguards.rejects().map(|_| Owned::Rejects);
        let full_load = self.full_landing.as_ref().map(|_| Owned::FullProcedure);
        self.table
            .owned()
            .chain([events, rejects, full_load].into_iter().flatten().map(|owned| (owned, self.table.name_of(owned))))
    }

    /// The tables that it is loaded from, each with where it is named, if it is.
    pub fn landings(&self) -> impl Iterator<Item = (&TableName, Option<&Place>)> {
        let given = [&self.object.landing_table, &self.object.full_landing_table];
        let tables = [Some(&self.table.landing), self.full_landing.as_ref()].into_iter().zip(given);
        tables.filter_map(|(table, given)| Some((table?, given.as_ref().map(|given| &given.place))))
    }
}

#[derive(Default)]
pub struct Gathered {
    /// Whether the paths select any object, or in a project that has objects, any connection.
    pub has_definitions: bool,
    pub other_projects: Vec<PathBuf>,
}

/// Sorts findings into those that are reported and the errors elsewhere, at the project's lint levels.
pub struct Findings<'a> {
    checked: &'a mut Checked,
    lint: &'a [(&'static Rule, Option<Level>)],
}

impl Findings<'_> {
    pub fn add(&mut self, is_selected: bool, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for found in diagnostics {
            let configured = self.lint.iter().find(|(rule, _)| rule.name == found.rule.name);
            let Some(level) = configured.map_or(Some(found.level), |(_, level)| *level) else { continue };
            if is_selected {
                self.checked.diagnostics.push(Diagnostic { level, ..found });
            } else if found.is_error() {
                self.checked.errors_elsewhere.push(found);
            }
        }
    }
}

pub fn gather(scope: &Scope, request: &Request, checked: &mut Checked) -> Result<Gathered, Failure> {
    let (config, config_findings) = match &scope.project_file {
        Some(path) => project_file::read(path, scope.shown(path), rules::all()),
        None => (Some(ProjectFile::default()), Vec::new()),
    };
    // Without its settings the objects can still be checked, but for no environment.
    let env = request.env.as_deref().filter(|_| config.is_some() && scope.project_file.is_some());
    let config = config.unwrap_or_default();
    let deployment = deployment(&config, env)?;
    let targets = targets(request, deployment);
    let mut findings = Findings { checked, lint: &config.lint };
    findings.add(true, config_findings);

    let listing = scope.list(&starts(scope, &config, &mut findings)?);
    findings.add(true, listing.faults);
    let context = input::Context { defaults: &config.defaults, targets: &targets, rules: rules::all() };
    let read: Vec<_> = listing.files.par_iter().map(|file| input::read_file(file, &context)).collect();
    let (mut objects, mut connections, mut selects_connection) = (Vec::new(), Vec::new(), false);
    let mut declared_in: HashMap<String, Vec<String>> = HashMap::new();
    for (file, definitions) in listing.files.iter().zip(read) {
        let Definitions { objects: own, connections: declared, diagnostics, shared_diagnostics } = definitions;
        findings.add(file.is_selected, diagnostics);
        findings.add(true, shared_diagnostics.into_iter().filter(|found| file.is_selected || found.is_error()));
        selects_connection |= file.is_selected && !declared.is_empty();
        objects.extend(own.into_iter().map(|object| (file, object)));
        for connection in &declared {
            declared_in.entry(connection.name.value.to_lowercase()).or_default().push(file.defined_in.clone());
        }
        connections.extend(declared);
    }
    let has_definitions = objects.iter().any(|(file, _)| file.is_selected || selects_connection);

    let naming = Naming::new(deployment, &connections, &targets, &mut findings);
    let (members, without_history) = name_objects(objects, &naming, &mut findings);
    let settings = Settings {
        batch_table: naming.batch_table(),
        batch_id: deployment.batch_id.clone(),
        ..config.settings.clone()
    };
    collisions::check(&members, &naming, &targets, &mut findings);

    let known = members.iter().filter(|member| member.is_named && !member.object.columns.is_partial);
    let catalog = Catalog::new(known.map(|member| (Arc::clone(&member.table), member.object.keeps_history)).collect());
    let outcomes: Vec<_> = members.par_iter().map(|member| history::check(member, &catalog, &targets)).collect();
    let mut histories = Vec::new();
    for (member, (history, diagnostics)) in members.iter().zip(outcomes) {
        findings.add(member.file.is_selected, diagnostics);
        histories.extend(history.filter(|_| member.object.keeps_history).map(|history| (member, history)));
    }
    let (owners, histories): (Vec<_>, Vec<_>) = histories.into_iter().unzip();
    let reads = Reads::new(&histories);
    cycles::check(&owners, &reads, &mut findings);
    let (tests, invalid_tests) = tested::check(&members, &histories, &settings, &targets, &mut findings);

    checked.invalid_tests.extend(invalid_tests);
    checked.objects += members.iter().filter(|member| member.file.is_selected).count();
    if has_definitions {
        checked.projects.push(Project {
            root: scope.root.clone(),
            has_project_file: scope.project_file.is_some(),
            settings,
            output: deployment.output.as_ref().map(|output| scope.root.join(output)),
            scripts: config.scripts.clone(),
            orchestration: deployment.orchestration.clone(),
            single_notebook: config.single_notebook,
            auto_deploy: deployment.is_automatic,
            lakehouse: deployment.lakehouse.clone(),
            environments: environments(scope, &config),
            connection_files: connection_files(&members, declared_in),
            histories,
            reads,
            tests,
            without_history,
            selected: scope.selected.iter().map(|path| scope.relative(path)).collect(),
            targets,
        });
    }
    Ok(Gathered { has_definitions, other_projects: listing.other_projects })
}

fn environments(scope: &Scope, config: &ProjectFile) -> Vec<Environment> {
    let environment = |(name, own): &(String, Deployment)| Environment {
        name: name.clone(),
        output: own.output.as_ref().map(|output| scope.root.join(output)),
    };
    config.environments.iter().map(environment).collect()
}

/// `declared_in` is by connection, in lower case.
fn connection_files(members: &[Member], declared_in: HashMap<String, Vec<String>>) -> HashMap<String, Arc<[String]>> {
    let shared: HashMap<_, Arc<[String]>> = declared_in.into_iter().map(|(name, files)| (name, files.into())).collect();
    let files = |member: &Member| shared.get(&member.object.connection.as_ref()?.value.to_lowercase()).cloned();
    members.iter().filter_map(|member| Some((member.table.name.clone(), files(member)?))).collect()
}

fn deployment<'a>(config: &'a ProjectFile, env: Option<&str>) -> Result<&'a Deployment, Failure> {
    let Some(env) = env else { return Ok(&config.deployment) };
    let found = config.environments.iter().find(|(name, _)| name.eq_ignore_ascii_case(env));
    found.map(|(_, deployment)| deployment).ok_or_else(|| {
        let names: Vec<_> = config.environments.iter().map(|(name, _)| quoted(name)).collect();
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Failure(format!("the project file has no environment {}; it has {known}", quoted(env)))
    })
}

fn targets(request: &Request, deployment: &Deployment) -> Vec<Target> {
    let lists = [request.targets.as_slice(), deployment.targets.as_deref().unwrap_or_default()];
    let chosen = lists.into_iter().find(|list| !list.is_empty()).unwrap_or(&[Target::DEFAULT]);
    Target::ALL.into_iter().filter(|target| chosen.contains(target)).collect()
}

/// Where the files to read are: all of a project, whatever the paths select.
fn starts(scope: &Scope, config: &ProjectFile, findings: &mut Findings) -> Result<Vec<PathBuf>, Failure> {
    if scope.project_file.is_none() {
        return Ok(scope.selected.clone());
    }
    let mut starts = Vec::from_iter(config.objects.is_empty().then(|| scope.root.clone()));
    for listed in &config.objects {
        match discover::absolute(&scope.root.join(&listed.value)) {
            Ok(start) => starts.push(start),
            Err(_) => {
                let message = format!("{} does not exist", quoted(&listed.value.to_string_lossy()));
                let help = "give a folder or a file, relative to the project file";
                findings.add(true, [Diagnostic::new(&INVALID_VALUE, listed.place.clone(), message, help)]);
            }
        }
    }
    if scope.left_out.is_some() {
        // A second version need not be among the objects.
        let holds_a_start = |path: &&PathBuf| starts.iter().any(|start| start.starts_with(path));
        let copies: Vec<_> = scope.selected.iter().filter(|path| !holds_a_start(path)).cloned().collect();
        starts.extend(copies);
    }
    let is_inside = |path: &PathBuf| starts.iter().any(|start| path.starts_with(start));
    let is_around = |path: &PathBuf| *path == scope.root || starts.iter().any(|start| start.starts_with(path));
    if let Some(stray) = scope.selected.iter().find(|path| !is_inside(path) && !is_around(path)) {
        let project_file = scope.project_file.as_deref().map(|file| scope.shown(file)).unwrap_or_default();
        return Err(Failure(format!("{} is not among the `Objects` of {project_file}", scope.shown(stray))));
    }
    // A walk passes over hidden files and other extensions, but not when they are named.
    let named_files: Vec<_> = scope.selected.iter().filter(|path| is_inside(path) && !path.is_dir()).cloned().collect();
    Ok([starts, named_files].concat())
}

/// Both lists are sorted by table name.
fn name_objects<'a>(
    objects: Vec<(&'a Found, Object)>,
    naming: &Naming,
    findings: &mut Findings,
) -> (Vec<Member<'a>>, Vec<WithoutHistory>) {
    let (mut members, mut without_history) = (Vec::new(), Vec::new());
    for (file, mut object) in objects {
        let name = naming.table_name(&object);
        if let Some(name) = name.clone().filter(|_| !object.is_active || !object.keeps_history) {
            without_history.push(WithoutHistory {
                name,
                defined_in: file.defined_in.clone(),
                is_active: object.is_active,
            });
        }
        if object.is_active {
            let is_named = name.is_some();
            let table = Arc::new(naming.table(name.unwrap_or_default(), &mut object));
            let member = Member { full_landing: naming.full_landing(&object), object, file, table, is_named };
            if is_named {
                let mut report = Report::new(&member.object.start.source);
                naming.check(&member, &mut report);
                findings.add(file.is_selected, report.without(&member.object.allowed));
            }
            members.push(member);
        }
    }
    members.sort_by(|a, b| a.table.name.cmp(&b.table.name));
    without_history.sort_by(|a, b| a.name.cmp(&b.name));
    (members, without_history)
}
