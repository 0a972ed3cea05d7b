//! A scenario's rows, in the columns of the tables that they are for.

use serde_yaml::Value;

use super::scenario::{self, text};
use crate::input::data_type;
use crate::model::data_type::DataType;
use crate::model::plain::plain;
use crate::model::table::Column;
use crate::model::test::{Cell, Field, Rows};
use crate::plan::trial::Phrases;

pub const MOMENT: DataType = DataType::DateTime2(6);

pub fn fields(columns: &[(&str, DataType)]) -> Vec<Field> {
    columns.iter().map(|(name, data_type)| Field::in_utc(name, *data_type)).collect()
}

pub fn stored<'a>(columns: impl Iterator<Item = &'a Column>) -> Vec<Field> {
    columns.map(|column| Field::in_utc(&column.name, column.data_type)).collect()
}

/// From a mapping of name to type.
pub fn typed_fields(columns: &Value) -> Vec<Field> {
    let field = |(name, kind): (&Value, &Value)| {
        Field::in_utc(&text(name), data_type::parse(&text(kind)).expect("a type").data_type).unbounded()
    };
    columns.as_mapping().into_iter().flatten().map(field).collect()
}

/// Each of `others` takes the place of its namesake, or else follows.
pub fn overlaid(mut fields: Vec<Field>, others: Vec<Field>) -> Vec<Field> {
    for other in others {
        match fields.iter_mut().find(|field| field.name == other.name) {
            Some(field) => *field = other,
            None => fields.push(other),
        }
    }
    fields
}

/// `low`, `high`, `t3` for the usual date of batch 3, or `d3` for the third day of that year.
pub fn named_moment(name: &str) -> Option<String> {
    let days = |months: std::ops::Range<u8>| {
        months.flat_map(|month| {
            (1..32).filter_map(move |day| plain(&format!("2025-{month:02}-{day:02}"), DataType::Date))
        })
    };
    let number = || name[1..].parse::<usize>().ok()?.checked_sub(1);
    Some(match name {
        "low" => "1900-01-01T00:00:00Z".to_owned(),
        "high" => "9999-12-31T00:00:00Z".to_owned(),
        _ if name.starts_with('t') => days(3..13).nth(number()?)? + "T22:30:00.123456Z",
        _ if name.starts_with('d') => days(1..13).nth(number()?)? + "T00:00:00Z",
        _ => return None,
    })
}

pub fn cell(text: Option<String>, data_type: DataType) -> Cell {
    let text = text?;
    let text = named_moment(&text).filter(|_| data_type.is_timestamp()).unwrap_or(text);
    Some(plain(&text, data_type).unwrap_or_else(|| panic!("{text} is no {data_type}")))
}

pub fn rows(fields: Vec<Field>, given: &Value) -> Rows {
    let row = |row: Vec<Option<String>>| {
        assert_eq!(row.len(), fields.len(), "{row:?}");
        row.into_iter().zip(&fields).map(|(text, field)| cell(text, field.data_type)).collect()
    };
    Rows { rows: scenario::rows(given).into_iter().map(row).collect(), fields }
}

/// Of these columns, each with its place in a row.
pub fn phrases(rows: &[Vec<Cell>], columns: [(&str, usize); 2]) -> Phrases {
    let of_column = |(name, at): (&str, usize)| {
        let mut texts: Vec<_> = rows.iter().filter_map(|row| row[at].clone()).collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        (name.to_owned(), texts)
    };
    columns.map(of_column).into()
}
