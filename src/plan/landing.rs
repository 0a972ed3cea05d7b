//! Which types a column may land as.

use crate::model::data_type::DataType;
use crate::model::spelling::{DateFormat, LandingTypes};
use crate::model::table::{Column, Table};
use crate::model::target::Target;

/// A family of an engine's types. One that is in none of them is read through its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Bit,
    /// Whole numbers and decimals.
    Exact,
    Float,
    /// With or without a time of day.
    Date,
    Time,
    Binary,
}

/// Whether the column's text is parsed. A time or a GUID is, even among typed columns, where the target has no such type.
pub fn is_parsed(column: &Column, target: Target) -> bool {
    let lands_as_text = !column.data_type.is_text() && column.data_type.is_stored_as_text(target);
    column.spelling.types != LandingTypes::Typed || lands_as_text
}

/// The kinds whose values would change their meaning in this column, or that `LandingTypes` rules out.
pub fn refused_kinds(column: &Column, target: Target) -> Vec<Kind> {
    use Kind::*;
    if column.spelling.types == LandingTypes::Text {
        return vec![Bit, Exact, Float, Date, Time, Binary];
    }
    let declared = column.data_type;
    let mut refused = match declared {
        // Each engine has its own text for a float, and none is what the source wrote.
        DataType::Text { .. } => return vec![Float],
        DataType::Uuid if is_parsed(column, target) => vec![Binary],
        DataType::Uuid => vec![Bit, Exact, Float, Date, Time, Binary],
        DataType::Binary { .. } => vec![Bit, Exact, Float, Date, Time],
        DataType::Time(_) => vec![Bit, Exact, Float, Binary],
        _ if column.spelling.date_format == Some(DateFormat::Compact) => vec![Bit, Float, Time, Binary],
        _ if declared.has_date() => vec![Bit, Exact, Float, Time, Binary],
        _ => vec![Date, Time, Binary],
    };
    refused.extend((!is_parsed(column, target)).then_some(Text));
    refused
}

/// The settings that could admit more of the text that lands in this table.
pub fn spelling_settings(table: &Table) -> Option<String> {
    let parsed = || {
        table
            .columns
            .iter()
            .filter(|column| column.spelling.types != LandingTypes::Typed)
            .map(|column| column.data_type)
    };
    let settings = [
        (parsed().any(DataType::has_date), "DateFormat, "),
        (parsed().any(DataType::is_number), "DecimalSeparator, NumberFormat, "),
    ];
    let named: String = settings.into_iter().filter_map(|(applies, names)| applies.then_some(names)).collect();
    parsed().any(|declared| !declared.is_text()).then(|| named + "NullText")
}

/// Opens the log's note on the landing columns that are none of `declared_names`.
pub const UNDECLARED: &str = "landing columns that are not declared: ";

/// An inactive column is left out on purpose.
pub fn declared_names(table: &Table) -> impl Iterator<Item = &str> {
    table.columns.iter().map(|column| &column.source).chain(&table.inactive).map(String::as_str)
}
