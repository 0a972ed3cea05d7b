//! A scenario's actions, with the scripts and tables that they have in a scratch schema on one target.

use clap::ValueEnum;

use super::project;
use super::rows::{fields, phrases, typed, unbounded};
use crate::backend;
use crate::backend::run::{self, Run};
use crate::diagnostic::Failure;
use crate::input::dotted;
use crate::model::history::History;
use crate::model::names::{LOAD_LOG, Owned, View};
use crate::model::table::TableName;
use crate::model::target::Target;
use crate::model::test::{Cell, Field, Rows};
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, Stamps, Tool};
use crate::plan::migration::Migration;
use crate::plan::suite::{Action, Case, Expected, Files, Phrases, Reading, Session};
use crate::project::Project;
use crate::project::scratch::{self, Scratch};
use crate::testing::scenario::action::{self, Columns, Input, Output, Script};
use crate::testing::scenario::{Scenario, batch_columns};
use crate::testing::{refusal_opening, render};

struct Builder {
    target: Target,
    is_in_users_zone: bool,
    /// The object's.
    name: String,
    scratch: Scratch,
    project: Project,
    deployed: History,
    /// From the last step that asked for one, if one was needed.
    migration: Option<String>,
    /// None where the batch table is the real one, which is only added to.
    batches: Option<Vec<Vec<Cell>>>,
    /// The tables that have not been written since they were last read whole.
    remembered: Vec<(TableName, Vec<Field>)>,
    step: String,
    actions: Vec<(String, Action)>,
}

pub fn case(scenario: &Scenario, target: Target, schema: &str, number: usize) -> Result<Case, Failure> {
    let (name, mut scratch) = (format!("n{number}"), crate::testing::scratch(schema, number));
    let scenario = scenario.interpret(&[("<name>", &name), ("<schema>", schema)])?;
    let is_light = scenario.session.stock.is_none();
    let is_in_users_zone = !target.keeps_local_times() && scenario.session.zone.is_none();
    let project = project::in_scratch(scenario.definition, &name, target, is_in_users_zone, &mut scratch)?;
    let mut builder = Builder {
        target,
        is_in_users_zone,
        name,
        scratch,
        deployed: project.histories[0].clone(),
        project,
        migration: None,
        batches: None,
        remembered: Vec::new(),
        step: "at the start".into(),
        actions: Vec::new(),
    };
    if is_light {
        builder.begin(Rows { fields: fields(&batch_columns()), rows: Vec::new() }, true);
    }
    for file in (!is_light).then_some("_batch/create").into_iter().chain(["create"]) {
        builder.add(&format!("{file}.sql"), Action::Run(builder.file(file)));
    }
    for (actions, number) in scenario.steps.into_iter().zip(1..) {
        builder.step = format!("step {number}");
        actions.into_iter().try_for_each(|action| builder.take(action))?;
    }
    let session = Session { zone: scenario.session.zone, date_format: scenario.session.dateformat, is_light };
    Ok(Case { name: scenario.name, session, actions: builder.actions })
}

impl Builder {
    fn take(&mut self, action: action::Action) -> Result<(), Failure> {
        use action::Action::*;
        match action {
            Define { definition } => {
                self.project =
                    project::in_scratch(definition, &self.name, self.target, self.is_in_users_zone, &mut self.scratch)?;
            }
            Begin { batches, replaces } => self.begin(typed(&batches), replaces),
            Fill { table, rows } => {
                let table = self.input(&table);
                self.add("", Action::Fill(table, unbounded(&rows)));
            }
            Plant { rows } => self.add("", Action::Append(self.output(Output::History).0, typed(&rows))),
            WriteMigration { expects_none } => self.write_migration(expects_none),
            Ask { script, header, rows } => {
                let (columns, phrases) = (header.into_iter().map(str::to_owned).collect(), phrases(&rows));
                let ask = Action::Ask { script: self.file(script), columns, rows: rows.rows, phrases };
                self.add(&format!("{script}.sql"), ask);
            }
            Run { scripts, returns, interrupted: None } => self.run(&scripts, returns),
            Refuse { scripts, phrases, tables } => self.refuse(&scripts, &phrases, &tables),
            Remember { tables } => self.remember(&tables),
            Unchanged { tables } => self.add("", Action::Unchanged(self.outputs(&tables))),
            Expect { table, rows } => self.expect(table, &rows),
            // It would double the time on a user's warehouse.
            Repeat { .. } => {}
            Damage { .. } | Run { interrupted: Some(_), .. } | RunUntilWritten { .. } | Believed { .. } => {
                return Err(Failure(format!("{} of a selftest needs the project's test harness", self.step)));
            }
        }
        Ok(())
    }

    fn history(&self) -> &History {
        &self.project.histories[0]
    }

    fn add(&mut self, detail: &str, action: Action) {
        match &action {
            Action::Remember(tables) | Action::Unchanged(tables) => self.remembered.clone_from(tables),
            Action::Fill(..) | Action::Expect(_) | Action::Refuse { .. } => {}
            _ => self.remembered.clear(),
        }
        let step = if detail.is_empty() { self.step.clone() } else { format!("{}, {detail}", self.step) };
        self.actions.push((step, action));
    }

    fn input(&mut self, table: &Input) -> TableName {
        match table {
            Input::Named(name) if *name != format!("dbo.t_{}", self.name) => {
                self.scratch.input(scratch::Input::Outside(dotted::split(name).expect("a table's name"))).landing()
            }
            Input::Landing | Input::Named(_) => self.scratch.landing(),
            Input::FullLanding => self.history().full_landing.clone().expect("a FullLandingTable"),
        }
    }

    /// The table, and what the report calls it.
    fn output(&self, output: Output) -> (TableName, &'static str) {
        let table = &self.history().table;
        let (part, called) = match output {
            Output::History => (Owned::History, "history"),
            Output::Live => (Owned::History, "history that are live"),
            Output::Events => (Owned::Events, "the events"),
            Output::Rejects => (Owned::Rejects, "the rejects"),
            Output::Current => (Owned::View(View::Current), "the view current"),
            Output::Changes => (Owned::View(View::Changes), "the view changes"),
            Output::Timeline => (Owned::View(View::Timeline), "the view timeline"),
            Output::Log => return (table.history.beside(LOAD_LOG), "the log"),
        };
        (table.name_of(part), called)
    }

    fn outputs(&self, tables: &[(Output, Columns)]) -> Vec<(TableName, Vec<Field>)> {
        tables.iter().map(|(table, columns)| (self.output(*table).0, fields(columns))).collect()
    }

    fn begin(&mut self, Rows { fields, rows }: Rows, replaces: bool) {
        if replaces {
            self.batches = Some(Vec::new());
        }
        let table = self.project.settings.batch_table.clone();
        let action = match &mut self.batches {
            Some(all) => {
                all.extend(rows);
                Action::Fill(table, Rows { fields, rows: all.clone() })
            }
            None => Action::Append(table, Rows { fields, rows }),
        };
        self.add("", action);
    }

    fn remember(&mut self, tables: &[(Output, Columns)]) {
        let tables = self.outputs(tables);
        if tables != self.remembered {
            self.add("", Action::Remember(tables));
        }
    }

    fn expect(&mut self, output: Output, rows: &action::Rows) {
        let (table, called) = self.output(output);
        let reading = match output {
            Output::Live => Reading::Live,
            _ if rows.phrases.is_empty() => Reading::Whole,
            _ => Reading::WithPhrases(phrases(rows)),
        };
        let (what, shapes) = (format!("the rows of {called}"), vec![typed(rows)]);
        self.add("", Action::Expect(Expected { what, table, reading, keys: Vec::new(), shapes }));
    }

    fn run(&mut self, scripts: &[Script], mut returns: Option<action::Rows>) {
        for (name, action) in self.scripts(scripts) {
            let action = match (action, returns.take()) {
                (action, None) => action,
                (Action::Run(script), Some(action::Rows { columns, rows, .. })) => {
                    let columns = columns.into_iter().map(|(name, _)| name).collect();
                    Action::Ask { script, columns, rows, phrases: Phrases::new() }
                }
                (_, Some(_)) => panic!("{name} returns no row"),
            };
            self.add(&name, action);
        }
    }

    fn refuse(&mut self, scripts: &[Script], phrases: &[String], tables: &[(Output, Columns)]) {
        self.remember(tables);
        let scripts = self.scripts(scripts);
        assert!(!scripts.is_empty(), "the step runs nothing that could be refused");
        for (name, action) in scripts {
            let is_run = matches!(action, Action::LoadAll { .. });
            let opening = if is_run { "histc: ".to_owned() } else { refusal_opening(self.history()) };
            self.add(&name, Action::Refuse { action: Box::new(action), opening, phrases: phrases.to_vec() });
        }
        self.add("", Action::Unchanged(self.outputs(tables)));
    }

    fn write_migration(&mut self, expects_none: bool) {
        let settings = &self.project.settings;
        let migration = Migration::new((&self.deployed, settings), (self.history(), settings), self.target);
        let is_needed = backend::is_needed(&migration);
        assert!(!(is_needed && expects_none), "a needless migration");
        self.migration = is_needed.then(|| backend::migration_files(&migration).into_values().next()).flatten();
        self.deployed = self.history().clone();
    }

    /// Each with its name in the report.
    fn scripts(&mut self, scripts: &[Script]) -> Vec<(String, Action)> {
        let named = |script: &Script| {
            Some(match script {
                Script::File(name) => (format!("{name}.sql"), Action::Run(self.file(name))),
                Script::NewMigration => ("migrate.sql".into(), Action::Run(self.migration.clone()?)),
                Script::Rollback(batch) => ("rollback.sql".into(), Action::Run(self.rollback(*batch))),
                Script::Sql(sql) => ("its own SQL".into(), Action::Run(sql.replace("<load>", &self.file("load")))),
                Script::Adoption(table) => ("the adoption".into(), Action::Run(self.adoption(table))),
                Script::LoadAll => {
                    let batches = self.project.settings.batch_table.clone();
                    ("the run".into(), Action::LoadAll { files: self.project_files(), batches })
                }
                Script::Deploy => {
                    self.deployed = self.history().clone();
                    ("the deployment".into(), Action::Deploy(self.project_files()))
                }
            })
        };
        scripts.iter().filter_map(named).collect()
    }

    fn file(&self, name: &str) -> String {
        match crate::model::script::Script::from_str(name, false) {
            Ok(script) => render(self.history(), &self.project.settings, self.target, script),
            Err(_) if name == "migrate" => self.migration.clone().expect("a migration was written"),
            Err(_) => backend::batch_files(&self.project.settings, self.target)[&format!("{name}.sql")].clone(),
        }
    }

    fn rollback(&self, batch: Option<i64>) -> String {
        let with_batch = |line: &str| match batch {
            Some(id) if line.contains("-- <- batch to undo") => line.replacen("NULL", &id.to_string(), 1),
            _ => line.to_owned(),
        };
        self.file("rollback").split_inclusive('\n').map(with_batch).collect()
    }

    fn adoption(&mut self, table: &str) -> String {
        let source = self.input(&Input::Named(table.to_owned()));
        let adoption = Adoption {
            history: self.history(),
            settings: &self.project.settings,
            target: self.target,
            tool: Tool::Scd2,
            stamps: Stamps { start: "since".into(), end: Some("until".into()), ..Stamps::default() },
            source: &source,
            past: None,
            deleted_when: None,
            zone: &Zone::Offset(0),
        };
        backend::adoption_script(&adoption).expect("every target knows UTC")
    }

    fn project_files(&self) -> Files {
        let files = |output: run::Output| match output {
            run::Output::Together(files) => files(),
            run::Output::Long { path, parts } => Files::from([(path, parts().collect())]),
        };
        Run::new(&self.project, self.target)
            .orchestration()
            .expect("a test has a small project")
            .into_iter()
            .flat_map(files)
            .collect()
    }
}
