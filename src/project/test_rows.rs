//! From rows as a test writes them to rows that fit a table.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::diagnostic::near_miss::closest;
use crate::diagnostic::{Located, Place, quoted};
use crate::input::test_steps::{Fault, Grid, Written, fault};
use crate::model::data_type::DataType;
use crate::model::plain::{example, plain};
use crate::model::settings::Settings;
use crate::model::spelling::LandingTypes;
use crate::model::table::{Column, HISTORY_COLUMNS, Table};
use crate::model::target::Target;
use crate::model::test::{Cell, Field, Rows, TEXT};
use crate::sql::quote::unspellable;

/// SQL Server's.
const MOST_COLUMNS: usize = 1024;

/// What an outside table's column can be taken for, the narrowest first.
const INFERRED: [DataType; 6] = [
    DataType::Int,
    DataType::BigInt,
    DataType::Decimal { precision: 28, scale: 10 },
    DataType::Bit,
    DataType::Date,
    DataType::DateTime2(6),
];

/// Text, which the load reads as it would a file's, unless the column must land typed.
pub fn landing(grid: &Grid, table: &Table) -> Result<Rows, Fault> {
    let field = |column: &Column| {
        let data_type = if column.spelling.types == LandingTypes::Typed { column.data_type } else { TEXT };
        Field { name: column.source.clone(), data_type, ..Field::stored(column) }.unbounded()
    };
    let fields: Vec<_> = table.columns.iter().map(field).collect();
    let given: HashSet<_> = grid.columns.iter().map(|column| column.value.to_lowercase()).collect();
    let missing = fields.iter().find(|field| grid.is_file && !given.contains(&field.name.to_lowercase()));
    if let Some((field, header)) = missing.zip(grid.columns.first()) {
        let help = "start the file with a line that names every declared column, with commas between them";
        return fault(&header.place, format!("the header has no column {}", quoted(&field.name)), help);
    }
    // A source's export can have columns that are not declared.
    filled(grid, fields, grid.is_file, &[])
}

/// What a row leaves out of history's own columns makes it a live row of the first batch.
pub fn history(grid: &Grid, table: &Table, settings: &Settings) -> Result<Rows, Fault> {
    let [low, high] = [&settings.low_date, &settings.high_date].map(|date| format!("{date}T00:00:00"));
    let usual: [&str; HISTORY_COLUMNS.len()] = ["1", "0", &low, &high, "1", "0"];
    filled(grid, Field::of_history(table), false, &usual)
}

pub fn outside(grid: &Grid, fields: &[Field]) -> Result<Rows, Fault> {
    filled(grid, fields.to_vec(), false, &[])
}

/// The columns that any step gives an outside table, in their stated types or else in those of their values.
pub fn outside_fields<'a>(
    types: impl Iterator<Item = &'a (Located<String>, DataType)>,
    grids: impl Iterator<Item = &'a Grid>,
    targets: &[Target],
) -> Result<Vec<Field>, Fault> {
    let mut columns: Vec<(&Located<String>, Option<DataType>, Vec<&Written>)> = Vec::new();
    let mut known = HashMap::new();
    let mut position = |name: &'a Located<String>, stated, columns: &mut Vec<_>| {
        *known.entry(name.value.to_lowercase()).or_insert_with(|| {
            columns.push((name, stated, Vec::new()));
            columns.len() - 1
        })
    };
    types.for_each(|(name, stated)| _ = position(name, Some(*stated), &mut columns));
    for grid in grids {
        let positions: Vec<_> = grid.columns.iter().map(|name| position(name, None, &mut columns)).collect();
        for (column, value) in grid.rows.iter().flat_map(|row| &row.value) {
            columns[positions[*column]].2.push(value);
        }
    }
    if let Some((name, ..)) = columns.get(MOST_COLUMNS) {
        return fault(&name.place, "this table has more than 1,024 columns", "keep those that the filters read");
    }
    let field = |(name, stated, values): (&Located<String>, Option<DataType>, Vec<&Written>)| {
        if let Some(reason) = targets.iter().find_map(|target| unspellable(*target, &name.value)) {
            return fault(
                &name.place,
                format!("{} cannot name a column: {reason}", quoted(&name.value)),
                "leave it out",
            );
        }
        let data_type = stated.unwrap_or_else(|| inferred(&values));
        Ok(Field { name: name.value.clone(), data_type, zone: None }.unbounded())
    };
    columns.into_iter().map(field).collect()
}

fn inferred(values: &[&Written]) -> DataType {
    let texts = || values.iter().filter_map(|value| value.text.as_deref());
    let is_code = |text: &str| text.starts_with('0') && text.len() > 1 && text.bytes().all(|c| c.is_ascii_digit());
    if values.iter().any(|value| value.is_quoted) || texts().any(is_code) || texts().next().is_none() {
        return TEXT;
    }
    INFERRED.into_iter().find(|kind| texts().all(|text| plain(text, *kind).is_some())).unwrap_or(TEXT)
}

/// The rows that give the same columns, together.
pub fn live(grid: &Grid, table: &Table) -> Result<Vec<Rows>, Fault> {
    let fields = Field::of_history(table);
    let positions = positions(grid, &fields, false)?;
    let mut shapes: BTreeMap<Vec<usize>, (&Place, Vec<Vec<Cell>>)> = BTreeMap::new();
    for row in &grid.rows {
        let values: BTreeMap<_, _> =
            row.value.iter().filter_map(|(at, value)| Some((positions[*at]?, value))).collect();
        let cells = values.iter().map(|(at, value)| cell(value, &fields[*at])).collect::<Result<_, _>>()?;
        shapes.entry(values.into_keys().collect()).or_insert((&row.place, Vec::new())).1.push(cells);
    }
    let keys = || table.stored().enumerate().filter(|(_, column)| column.is_key);
    for (shape, (place, _)) in shapes.iter().filter(|(shape, _)| shapes.len() > 1 || shape.is_empty()) {
        if let Some((_, key)) = keys().find(|(at, _)| !shape.contains(at)) {
            let help = "give the key in every row, or the same columns in every row";
            return fault(
                place,
                format!("this row cannot be told from the others without {}", quoted(&key.name)),
                help,
            );
        }
    }
    let rows = |(shape, (_, rows)): (Vec<usize>, _)| Rows {
        fields: shape.iter().map(|at| fields[*at].clone()).collect(),
        rows,
    };
    Ok(shapes.into_iter().map(rows).collect())
}

/// Where each of the grid's columns is among `fields`.
fn positions(grid: &Grid, fields: &[Field], admits_others: bool) -> Result<Vec<Option<usize>>, Fault> {
    let known: HashMap<_, _> = fields.iter().enumerate().map(|(at, field)| (field.name.to_lowercase(), at)).collect();
    let position = |name: &Located<String>| match known.get(&name.value.to_lowercase()) {
        None if !admits_others => {
            let names = || fields.iter().map(|field| field.name.as_str());
            let help = match closest(&name.value, names()) {
                Some(meant) => format!("write {}", quoted(meant)),
                None => format!("its columns are {}", quoted(&names().collect::<Vec<_>>().join(", "))),
            };
            fault(&name.place, format!("the table has no column {}", quoted(&name.value)), help)
        }
        found => Ok(found.copied()),
    };
    grid.columns.iter().map(position).collect()
}

/// A value that is left out is NULL, but for the last fields, which have `usual` ones.
fn filled(grid: &Grid, fields: Vec<Field>, admits_others: bool, usual: &[&str]) -> Result<Rows, Fault> {
    let positions = positions(grid, &fields, admits_others)?;
    let mut blank = vec![None; fields.len() - usual.len()];
    blank.extend(usual.iter().map(|text| Some((*text).to_owned())));
    let mut rows = Vec::new();
    for row in &grid.rows {
        let cells = rows.push_mut(blank.clone());
        for (at, value) in row.value.iter().filter_map(|(column, value)| Some((positions[*column]?, value))) {
            cells[at] = cell(value, &fields[at])?;
        }
    }
    Ok(Rows { fields, rows })
}

fn cell(value: &Written, field: &Field) -> Result<Cell, Fault> {
    let Some(text) = &value.text else { return Ok(None) };
    let (name, kind) = (quoted(&field.name), field.data_type);
    match plain(text, kind) {
        None => {
            let help = format!("write it like `{}`, with no more digits than the type has", example(kind));
            fault(&value.place, format!("{name} is of type `{kind}`, which cannot hold {}", quoted(text)), help)
        }
        read => Ok(read),
    }
}
