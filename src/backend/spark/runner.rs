//! `run.py`: a fixed program, followed by the project's SQL as Python data.

use minijinja::context;

use super::load::Loads;
use super::{Spark, TARGET, batch_context, batch_fact, create, deploy};
use crate::backend::fragment::Sql;
use crate::backend::phrases::{Speller, unknown};
use crate::backend::render::render;
use crate::backend::run::{Output, Parts, Run, Step};
use crate::backend::table::TableSql;
use crate::backend::{Backend, stamp};
use crate::model::names::LOAD_LOG;
use crate::plan::load::Purpose;
use crate::plan::phrase::Fact;
use crate::plan::{guards, landing};

const PATH: &str = "run.py";

/// The program fills it in. Quoting keeps `${` out of every name, literal and comment, so it can mean nothing else.
const BATCH_ID: &str = "${batch_id}";

pub fn file<'a>(run: &'a Run<'a>) -> Output<'a> {
    let parts = || -> Parts<'a> {
        let head = format!("# {}\n{}\n", stamp::line(PATH, None), program());
        let main = "\nif __name__ == \"__main__\":\n    main(PROJECT)\n".to_owned();
        Box::new([head].into_iter().chain(data(run).map(|statement| format!("\n{statement}"))).chain([main]))
    };
    Output::Long { path: PATH.to_owned(), parts: Box::new(parts) }
}

pub fn program() -> String {
    include_str!("../../../templates/spark/runner/runner.py").replace("\r\n", "\n") + "\n\n" + &deploy::program()
}

/// Python statements: one that defines `PROJECT`, and one for each table.
pub fn data<'a>(run: &'a Run<'a>) -> impl Iterator<Item = String> + 'a {
    std::iter::once(project(run)).chain(run.steps.iter().map(|step| table(run, step))).chain(deploy::data(run))
}

fn project(run: &Run) -> String {
    let settings = run.pinned_to(BATCH_ID);
    let fact = |fact| if let Fact::Batch(fact) = fact { batch_fact(&settings, fact, "") } else { unknown(fact) };
    let batch_guards = [guards::current_batch(&settings), vec![guards::batch_date()]].concat();
    let [batches, log] =
        [&settings.batch_table, &settings.batch_table.beside(LOAD_LOG)].map(|name| Sql::table(TARGET, name));
    let context = context! {
        log => &log,
        batch_id => BATCH_ID,
        guards => Speller { target: TARGET, fact: &fact }.guards(&batch_guards),
        asks_order => false,
        allowed_name => (),
        ..batch_context(&settings)
    };
    let query = |name: &str| render(&format!("spark/runner/{name}.sql"), context.clone());
    let create = Spark.create_batches(&settings);
    let fields = [
        ("batches", text(batches.as_str())),
        ("log", text(log.as_str())),
        ("undeclared", text(landing::UNDECLARED)),
        ("create_batches", list(&create)),
        ("create_log", list(&[create[0].clone(), query("create_log")])),
    ];
    let queries =
        ["begin", "check_batch", "last_loads", "unlogged", "count", "log_rows"].map(|name| (name, block(&query(name))));
    format!("PROJECT = Project(\n{})\n", arguments(fields.into_iter().chain(queries)))
}

fn table(run: &Run, step: &Step) -> String {
    let settings = run.pinned_to(BATCH_ID);
    let table = TableSql::new(step.history, &settings, TARGET);
    let loads = Loads::new(&table);
    let after: Vec<_> = step.after.iter().map(|name| text(name)).collect();
    let fields = [
        ("history", text(Sql::table(TARGET, &step.history.table.history).as_str())),
        ("key", text(table.each_key(", ", |key| table.stored("h", key)).as_str())),
        ("landing", text(Sql::table(TARGET, &step.history.table.landing).as_str())),
        ("declared", deploy::texts(landing::declared_names(&step.history.table))),
        ("after", format!("[{}]", after.join(", "))),
        ("create", list(&create(&table))),
        ("check", block(&loads.column_check)),
        ("load", block(&loads.statements(Purpose::Whole).concat())),
        ("first_load", block(&loads.statements(Purpose::First).concat())),
        ("preview", block(&loads.statements(Purpose::Preview).concat())),
    ];
    format!("PROJECT.tables[{}] = Table(\n{})\n", text(&step.history.table.name), arguments(fields))
}

pub(super) fn arguments(fields: impl IntoIterator<Item = (&'static str, String)>) -> String {
    fields.into_iter().map(|(name, value)| format!("    {name}={value},\n")).collect()
}

fn list(statements: &[String]) -> String {
    format!("[{}]", statements.iter().map(|statement| block(statement)).collect::<Vec<_>>().join(", "))
}

pub(super) fn text(line: &str) -> String {
    format!("\"{}\"", escaped(line))
}

pub(super) fn block(statement: &str) -> String {
    format!("\"\"\"\n{}\n\"\"\"", escaped(statement.trim_end().trim_end_matches(';')))
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
