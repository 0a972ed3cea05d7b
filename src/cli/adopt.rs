//! `histc adopt`.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Outcome, check, note, print, wants_colour};
use crate::backend;
use crate::diagnostic::{self, Failure, Format, Report, Source, counted, quoted};
use crate::filter::{self, Catalog, Role};
use crate::input::dotted;
use crate::model::filter::Filter;
use crate::model::format::DateFormat;
use crate::model::history::History;
use crate::model::settings::BatchId;
use crate::model::table::TableName;
use crate::model::target::Target;
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, DeleteFlag, EndKind, Stamps, Tool, declared_date};
use crate::project::{Project, Request, rules};
use crate::sql::quote;

/// Print a script that copies another tool's history into an empty history table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  histc adopt objects/orders.yaml --from dbt --source-table snapshots.orders --target spark
  histc adopt objects/orders.yaml --from easyfabric --source-table his.erp_orders_old --time-zone Europe/Amsterdam
  histc adopt objects/orders.yaml --from scd2 --source-table dw.DimOrder --valid-from StartDate --valid-to EndDate
  histc adopt objects/orders.yaml --from temporal --source-table dbo.Orders --history-table dbo.OrdersHistory")]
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
    /// The history table of the temporal table
    #[arg(long, value_name = "NAME", value_parser = table_name)]
    history_table: Option<TableName>,
    /// The column where a version starts [default: the tool's own, or ValidFrom for temporal]
    #[arg(long, value_name = "COLUMN")]
    valid_from: Option<String>,
    /// The column where a version ends, or `none` if it ends where the next starts (scd2) [default: the tool's own, or ValidTo for temporal]
    #[arg(long, value_name = "COLUMN")]
    valid_to: Option<String>,
    /// --valid-to is a version's last day or moment, and not the next one's first (scd2)
    #[arg(long)]
    inclusive_end: bool,
    /// --valid-to is the first day or moment after a version; needed only where the table does not show it (scd2)
    #[arg(long, conflicts_with = "inclusive_end")]
    exclusive_end: bool,
    /// A key whose next version starts less than two days after one ends was really deleted in between (scd2)
    #[arg(long)]
    allow_short_gaps: bool,
    /// How the start and end are written, if not in ISO 8601 (scd2, temporal) [default: the object's DateFormat, or yyyyMMdd for scd2]
    #[arg(long, value_name = "FORMAT", value_parser = date_format)]
    date_format: Option<DateFormat>,
    /// A condition that is true of a row that only marks a delete, such as "Operation = 'D'" (scd2, temporal)
    #[arg(long, value_name = "CONDITION", conflicts_with = "deleted_flag")]
    deleted_when: Option<String>,
    /// The column that is true in a row that only marks a delete, or `none` [default: dbt_is_deleted, if it is there]
    #[arg(long, value_name = "COLUMN")]
    deleted_flag: Option<String>,
    /// The engine that the script is for [default: the project's only one, or spark]
    #[arg(long, value_name = "TARGET", value_enum, ignore_case = true)]
    target: Option<Target>,
    /// The zone of old timestamps that have none: an offset such as +01:00, or a name as the engine writes it [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<Zone>,
    /// Which table to fill, such as erp_orders, where PATH defines several
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Use this environment of histc.yaml
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// The batch that the script writes in: a number, or an orchestrator's parameter [default: the highest id]
    #[arg(long, value_name = "EXPR")]
    batch_id: Option<BatchId>,
}

const SCD2_NEEDS: &str =
    "--from scd2 needs --valid-from and --valid-to; give --valid-to none if the table has no end column";

fn table_name(text: &str) -> Result<TableName, &'static str> {
    match dotted::split(text).unwrap_or_default().as_slice() {
        [database @ .., schema, name] if database.len() <= 2 => {
            Ok(TableName { database: database.to_vec(), schema: schema.clone(), name: name.clone() })
        }
        _ => Err("give schema.table or database.schema.table, with a part that holds a dot in [brackets]"),
    }
}

fn date_format(text: &str) -> Result<DateFormat, String> {
    let found = DateFormat::ALL.into_iter().find(|format| format.pattern().eq_ignore_ascii_case(text));
    found.ok_or_else(|| format!("give one of {}", DateFormat::ALL.map(DateFormat::pattern).join(", ")))
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let request = Request {
        paths: vec![args.path.clone()],
        targets: Vec::from_iter(args.target),
        env: args.env.clone(),
        csv_reader: None,
    };
    let Some(mut project) = check::load(&request)? else { return Ok(Outcome::Findings) };
    project.settings.batch_id = args.batch_id.clone().or(project.settings.batch_id);
    let [target] = project.targets[..] else {
        return Err(Failure("the project has several targets; choose one with --target".into()));
    };
    let history = chosen(&project, args.table.as_deref())?;
    if history.table.is_keyless() {
        return Err(Failure(
            "a table with NoKey cannot be adopted, since only a key ties old versions together".into(),
        ));
    }
    let zone = args.time_zone.clone().or_else(|| declared_zone(args, history)).unwrap_or(Zone::Offset(0));
    let mut adoption = Adoption {
        history,
        settings: &project.settings,
        target,
        tool: args.from,
        stamps: stamps(args)?,
        source: &args.source_table,
        past: args.history_table.as_ref(),
        deleted_when: None,
        zone: &zone,
    };
    if let Some(obstacle) = obstacle(&adoption) {
        return Err(Failure(obstacle));
    }
    adoption.deleted_when = args.deleted_when.as_deref().map(|text| condition(text, &adoption)).transpose()?;
    print(&backend::adoption_script(&adoption).map_err(Failure)?)?;
    Ok(Outcome::Clean)
}

/// The `TimeZone` of a hand-written table's start, where that is one of the object's columns.
fn declared_zone(args: &Args, history: &History) -> Option<Zone> {
    let start = args.valid_from.as_ref().filter(|_| args.from == Tool::Scd2)?;
    declared_date(history, start)?.format.time_zone.as_ref()?.to_string().parse().ok()
}

fn stamps(args: &Args) -> Result<Stamps, Failure> {
    let (tool, (usual_start, usual_end)) = (args.from, args.from.usual_stamps());
    if tool == Tool::Easyfabric && (args.valid_to.is_some() || args.deleted_flag.is_some()) {
        return Err(Failure("that tool's history has no column for --valid-to or --deleted-flag".into()));
    }
    let has_no_end = args.valid_to.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"));
    let describes_end = args.inclusive_end || args.exclusive_end || args.allow_short_gaps;
    let misuses = [
        (
            describes_end && (tool != Tool::Scd2 || has_no_end),
            "--inclusive-end, --exclusive-end and --allow-short-gaps are only for --from scd2, with an end column",
        ),
        (has_no_end && tool != Tool::Scd2, "--valid-to none is only for --from scd2"),
        (args.date_format.is_some() && !tool.has_periods(), "--date-format is only for --from scd2 or temporal"),
        (args.deleted_when.is_some() && !tool.has_periods(), "--deleted-when is only for --from scd2 or temporal"),
        (args.history_table.is_some() && tool != Tool::Temporal, "--history-table is only for --from temporal"),
        (args.history_table.is_none() && tool == Tool::Temporal, "--from temporal needs --history-table"),
        (args.valid_to.is_none() && tool == Tool::Scd2, SCD2_NEEDS),
    ];
    if let Some((_, misuse)) = misuses.into_iter().find(|(holds, _)| *holds) {
        return Err(Failure(misuse.into()));
    }
    let deleted = match &args.deleted_flag {
        Some(name) if name.eq_ignore_ascii_case("none") => DeleteFlag::None,
        Some(name) => DeleteFlag::Named(name.clone()),
        None if tool == Tool::Dbt => DeleteFlag::Usual,
        None => DeleteFlag::None,
    };
    Ok(Stamps {
        start: args.valid_from.as_deref().or(usual_start).ok_or_else(|| Failure(SCD2_NEEDS.into()))?.to_owned(),
        end: args.valid_to.as_deref().or(usual_end).filter(|_| !has_no_end).map(str::to_owned),
        end_kind: match (args.inclusive_end, args.exclusive_end) {
            (true, _) => EndKind::Inclusive,
            (_, true) => EndKind::Exclusive,
            _ => EndKind::Unstated,
        },
        allows_short_gaps: args.allow_short_gaps,
        date_format: args.date_format,
        deleted,
    })
}

/// Reads `--deleted-when` as a filter, and draws its findings on standard error.
fn condition(text: &str, adoption: &Adoption) -> Result<Filter, Failure> {
    let context = filter::Context {
        role: Role::AdoptedRow,
        object: &Arc::new(adoption.declared()),
        catalog: &Catalog::new(Vec::new()),
        dialect: None,
        targets: &[adoption.target],
        has_source_filter: false,
        sequence: &[],
    };
    let (filter, findings) = filter::analyse(text, &context);
    let mut report = Report::new(&Source::new("--deleted-when".into(), text.into()));
    for finding in findings {
        report.add(finding.rule, &finding.range, finding.message, finding.help).label(finding.label);
    }
    note(&diagnostic::render(&report.found, rules::all(), Format::Human, wants_colour(&io::stderr())));
    let filter = filter.ok_or_else(|| Failure("--deleted-when is not a valid condition".into()))?;
    let tree = filter.tree_for(adoption.target);
    if tree.sources.len() > 1 || !tree.ctes.is_empty() {
        return Err(Failure("--deleted-when can read only the row itself; join other tables in a view".into()));
    }
    if tree.expressions().iter().all(|part| part.column_name().is_none()) {
        return Err(Failure("--deleted-when reads no column, so it is the same for every row".into()));
    }
    Ok(filter)
}

fn chosen<'a>(project: &'a Project, name: Option<&str>) -> Result<&'a History, Failure> {
    let selected = project.histories.iter().filter(|history| project.selects(&history.defined_in));
    let found: Vec<_> =
        selected.filter(|history| name.is_none_or(|name| history.table.name.eq_ignore_ascii_case(name))).collect();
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
    if adoption.past == Some(adoption.source) {
        return Some("--history-table names the temporal table itself".into());
    }
    adoption.sources().find_map(|source| unfit_table(source, adoption)).or_else(|| unfit_column(adoption))
}

fn unfit_table(source: &TableName, adoption: &Adoption) -> Option<String> {
    let Adoption { history, target, .. } = adoption;
    if let Some(reason) = source.parts().find_map(|part| quote::unquotable(*target, part)) {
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
    None
}

fn unfit_column(adoption: &Adoption) -> Option<String> {
    let Adoption { history, target, tool, stamps, .. } = adoption;
    let declared = history.table.columns.iter().filter(|_| !tool.has_periods());
    let mut names: Vec<&str> = declared.map(|column| column.source.as_str()).collect();
    let declared = names.len();
    for (column, _) in stamps.columns(*tool) {
        if let Some(reason) = quote::unquotable(*target, column) {
            return Some(format!("{} cannot be a column's name: {reason}", quoted(column)));
        }
        match names.iter().position(|name| name.eq_ignore_ascii_case(column)) {
            Some(at) if at < declared => {
                return Some(format!(
                    "{} is the other tool's own column; leave it out of the object",
                    quoted(names[at])
                ));
            }
            Some(_) => return Some(format!("{} is given for two of the old table's own columns", quoted(column))),
            None => {}
        }
        names.push(column);
    }
    None
}
