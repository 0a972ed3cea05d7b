//! `histc adopt`.

use std::path::PathBuf;

use super::{Outcome, check, print};
use crate::backend;
use crate::diagnostic::{Failure, counted, quoted};
use crate::input::dotted;
use crate::model::history::History;
use crate::model::settings::BatchId;
use crate::model::table::TableName;
use crate::model::target::Target;
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, DeleteFlag, Stamps, Tool};
use crate::project::{Project, Request};
use crate::sql::quote;

/// Print a script that fills an object's empty history table from another tool's
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc adopt objects/orders.yaml --from dbt --source-table snapshots.orders --target spark
  histc adopt objects/orders.yaml --from easyfabric --source-table his.erp_orders_old --time-zone Europe/Amsterdam")]
pub struct Args {
    /// The object's file
    #[arg(value_name = "PATH")]
    path: PathBuf,
    /// The tool that wrote the old table
    #[arg(long, value_name = "TOOL", value_enum, ignore_case = true)]
    from: Tool,
    /// The old table, or a view of it, as schema.table or database.schema.table
    #[arg(long, value_name = "NAME", value_parser = table_name)]
    source_table: TableName,
    /// The column where a version starts, if it was renamed [default: the tool's own]
    #[arg(long, value_name = "COLUMN")]
    valid_from: Option<String>,
    /// The column where a version ends, if it was renamed [default: the tool's own]
    #[arg(long, value_name = "COLUMN")]
    valid_to: Option<String>,
    /// The column that is true in a row that only marks a delete, or `none` [default: dbt_is_deleted, if it is there]
    #[arg(long, value_name = "COLUMN")]
    deleted_flag: Option<String>,
    /// The engine that the script is for [default: the project's only one, or spark]
    #[arg(long, value_name = "TARGET", value_enum, ignore_case = true)]
    target: Option<Target>,
    /// The zone of the old stamps: an offset such as +01:00, or a name as the engine spells it
    #[arg(long, value_name = "ZONE", default_value = "UTC", allow_hyphen_values = true)]
    time_zone: Zone,
    /// Which table to fill, such as erp_orders, where PATH defines several
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// An environment of histc.yaml, whose names apply
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// A number or an orchestrator's parameter to use as the current batch, in place of the highest id
    #[arg(long, value_name = "EXPR")]
    batch_id: Option<BatchId>,
}

fn table_name(text: &str) -> Result<TableName, &'static str> {
    match dotted::split(text).unwrap_or_default().as_slice() {
        [database @ .., schema, name] if database.len() <= 2 => {
            Ok(TableName { database: database.to_vec(), schema: schema.clone(), name: name.clone() })
        }
        _ => Err("give schema.table or database.schema.table, with a part that holds a dot in [brackets]"),
    }
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let request =
        Request { paths: vec![args.path.clone()], targets: Vec::from_iter(args.target), env: args.env.clone() };
    let Some(mut project) = check::load(&request)? else { return Ok(Outcome::Findings) };
    project.settings.batch_id = args.batch_id.clone().or(project.settings.batch_id);
    let [target] = project.targets[..] else {
        return Err(Failure("the project has several targets; choose one with --target".into()));
    };
    let adoption = Adoption {
        history: chosen(&project, args.table.as_deref())?,
        settings: &project.settings,
        target,
        tool: args.from,
        stamps: stamps(args)?,
        source: &args.source_table,
        zone: &args.time_zone,
    };
    if let Some(obstacle) = obstacle(&adoption) {
        return Err(Failure(obstacle));
    }
    print(&backend::adoption_script(&adoption).map_err(Failure)?)?;
    Ok(Outcome::Clean)
}

fn stamps(args: &Args) -> Result<Stamps, Failure> {
    let usual = args.from.stamps();
    if usual.end.is_none() && (args.valid_to.is_some() || args.deleted_flag.is_some()) {
        return Err(Failure("that tool's history has no column for --valid-to or --deleted-flag".into()));
    }
    let deleted = match &args.deleted_flag {
        Some(name) if name.eq_ignore_ascii_case("none") => DeleteFlag::None,
        Some(name) => DeleteFlag::Named(name.clone()),
        None => usual.deleted,
    };
    Ok(Stamps {
        start: args.valid_from.clone().unwrap_or(usual.start),
        end: args.valid_to.clone().or(usual.end),
        deleted,
    })
}

fn chosen<'a>(project: &'a Project, name: Option<&str>) -> Result<&'a History, Failure> {
    let selected = project.histories.iter().filter(|own| project.selects(&own.defined_in));
    let found: Vec<_> =
        selected.filter(|own| name.is_none_or(|name| own.table.name.eq_ignore_ascii_case(name))).collect();
    Err(Failure(match (found.as_slice(), name) {
        ([only], _) => return Ok(only),
        ([], Some(name)) => format!("the path defines no history table {}", quoted(name)),
        ([], None) => "the path defines no active object that keeps history".to_owned(),
        ([first, ..], _) => format!(
            "the path defines {}; choose one with --table, such as {}",
            counted(found.len(), "history table"),
            quoted(&first.table.name)
        ),
    }))
}

fn obstacle(adoption: &Adoption) -> Option<String> {
    let Adoption { history, target, stamps, source, .. } = adoption;
    if let Some(reason) = source.parts().find_map(|part| quote::unspellable(*target, part)) {
        return Some(format!("{} cannot be a table's name: {reason}", quoted(&source.to_string())));
    }
    // A name with fewer parts may well mean the same table.
    let backwards = |name: &TableName| name.parts().map(str::to_lowercase).collect::<Vec<_>>().into_iter().rev();
    if backwards(source).zip(backwards(&history.table.history)).all(|(one, other)| one == other) {
        return Some(format!(
            "{} is the object's own history table. Rename the old table first, run create.sql, and adopt from the \
             new name; or give the object another HistoryTable",
            quoted(&source.to_string())
        ));
    }
    let mut names: Vec<&str> = history.table.columns.iter().map(|column| column.source.as_str()).collect();
    for (own, _) in stamps.columns() {
        if let Some(reason) = quote::unspellable(*target, own) {
            return Some(format!("{} cannot be a column's name: {reason}", quoted(own)));
        }
        if let Some(taken) = names.iter().find(|name| name.eq_ignore_ascii_case(own)) {
            return Some(format!("{} is the other tool's own column; leave it out of the object", quoted(taken)));
        }
        names.push(own);
    }
    None
}
