//! Filters that read the calendar from a local time. Spark and DuckDB keep only its instant, so they would use another zone.

use super::Binder;
use super::names::Holds;
use super::outside::parts_of;
use crate::filter::functions::lists;
use crate::filter::{Context, Finding, Role, rules};
use crate::model::filter::{Expr, Kind, Literal, SourceId, Tree, Type};
use crate::model::table::Column;
use crate::model::zone::Zone;

/// Functions that return no timestamp, and give the same in every zone.
const OF_AN_INSTANT: &str = "convert_timezone count count_big from_utc_timestamp isnotnull isnull max_by min_by \
    unix_micros unix_millis unix_seconds unix_timestamp";

/// A column that the filter reads, and whose `TimeZone` is not UTC.
pub struct LocalTime {
    source: SourceId,
    name: String,
    zone: Zone,
}

impl Binder<'_> {
    pub fn note_local_time(&mut self, level: usize, index: usize, position: usize) {
        let table = &self.frames[level].tables[index];
        let (source, field) = (table.source, &table.shape.fields[position]);
        let is_noted = |noted: &LocalTime| noted.source == source && noted.name == field.name;
        if field.value_type != Type::Timestamp || self.local_times.iter().any(is_noted) {
            return;
        }
        let zone_of = |column: &Column| column.format.local_zone();
        let zone = match &table.holds {
            Holds::Delivery => self.context.object.columns.get(position).and_then(zone_of),
            Holds::OtherLanding(other) => other.columns.get(position).and_then(zone_of),
            Holds::History(read) => read.columns.iter().find(|column| column.name == field.name).and_then(zone_of),
            // A CTE or a derived table may pass on one that it has read.
            Holds::Other => self.local_times.last().map(|read| read.zone.clone()),
        };
        self.local_times.extend(zone.map(|zone| LocalTime { source, name: field.name.clone(), zone }));
    }
}

pub fn check(tree: &Tree, local_times: &[LocalTime], context: &Context) -> Vec<Finding> {
    let changes_history = matches!(context.role, Role::DeleteScope | Role::SourceFilter | Role::DeletedWhen);
    if local_times.is_empty() || !changes_history || context.targets.iter().all(|target| target.keeps_local_times()) {
        return Vec::new();
    }
    let local = |value: &Expr| {
        let columns = parts_of((value.value_type == Type::Timestamp).then_some(value));
        let mut columns = columns.into_iter().filter_map(Expr::column);
        columns.find_map(|column| local_times.iter().find(|time| column == (Some(time.source), &time.name)))
    };
    let compared = |operands: Vec<&Expr>| {
        let meets_calendar = operands.iter().any(|operand| local(operand).is_none() && is_from_calendar(operand));
        operands.into_iter().find_map(local).filter(|_| meets_calendar)
    };
    let misread = |whole: &Expr| match &whole.kind {
        Kind::Cast { value, .. } if whole.value_type != Type::Timestamp => local(value),
        Kind::Call(call) if reads_calendar(&call.name.join("."), whole.value_type) => call.args.iter().find_map(local),
        Kind::Compare(_, sides) | Kind::Same(sides) => compared(sides.iter().collect()),
        Kind::Between { operands, .. } => compared(operands.iter().collect()),
        Kind::In { operands, .. } => compared(operands.iter().collect()),
        Kind::InQuery { value, query, .. } => compared([&**value].into_iter().chain(query.first_values()).collect()),
        _ => None,
    };
    let finding = |whole: &Expr| {
        let LocalTime { name, zone, .. } = misread(whole)?;
        let message = format!("`{name}` is a time in {zone}, but Spark and DuckDB read it in the session's zone");
        let help =
            format!("in Spark SQL, write `from_utc_timestamp({name}, '{zone}')` for it, if the session is in UTC");
        Some(Finding::new(&rules::LOCAL_TIME, &whole.range, message).label("its days start at another hour").help(help))
    };
    tree.expressions().into_iter().filter_map(finding).collect()
}

fn reads_calendar(function: &str, result: Type) -> bool {
    let function = function.to_lowercase();
    function.ends_with("trunc") || (result != Type::Timestamp && !lists(OF_AN_INSTANT, &function))
}

/// Whether it is a date or a time on the clock, and so names an instant only together with a zone.
fn is_from_calendar(value: &Expr) -> bool {
    let has_no_zone = |part: &&Expr| match part.literal() {
        Some(Literal::Moment { time, .. }) => !time.as_ref().is_some_and(|time| time.contains(['Z', '+', '-'])),
        _ => part.value_type == Type::Date,
    };
    matches!(value.value_type, Type::Date | Type::Text)
        || (value.value_type == Type::Timestamp && parts_of([value]).iter().any(has_no_zone))
}
