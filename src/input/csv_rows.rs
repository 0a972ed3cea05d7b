//! A test's rows from a CSV file: commas, a header, and NULL for an empty field.

use std::collections::HashSet;
use std::path::Path;

use super::test_steps::{Fault, Grid, Written, fault};
use crate::diagnostic::{Located, Place, counted, quoted};
use crate::yaml;

/// Read after the file. The csv crate takes a quote that is never closed to hold the rest, and so this too.
const LAST_LINE: &str = "\n\0";

/// `path` is from the folder of `object`, the file that names it.
pub fn read(path: &Located<String>, object: &Path) -> Result<Grid, Fault> {
    let relative = path.value.replace('\\', "/");
    let shown = Path::new(&path.place.source.path).with_file_name(&relative).to_string_lossy().replace('\\', "/");
    let source = yaml::file::open(&object.with_file_name(&relative), shown.clone()).or_else(|found| {
        let help = "give the path of a CSV file in UTF-8, from the folder of this file";
        fault(&path.place, format!("{}: {}", quoted(&shown), found.message), help)
    })?;
    let text = source.text.clone() + LAST_LINE;
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut records = Vec::new();
    for record in reader.into_records() {
        let record = record.or_else(|error| fault(&path.place, error.to_string(), "save the file as CSV"))?;
        let after_last = record.position().map_or(0, |position| position.byte() as usize).min(source.text.len());
        let line = source.text[after_last..].trim_start_matches(['\r', '\n']);
        let start = source.text.len() - line.len();
        let place =
            Place { source: source.clone(), range: start..start + line.find(['\r', '\n']).unwrap_or(line.len()) };
        records.push((record, place));
    }
    if let Some((_, place)) = records.pop().filter(|(last, _)| last.len() > 1 || last.as_slice() != LAST_LINE.trim()) {
        return fault(&place, "a quote in this row is never closed", "close it, and double each quote inside a value");
    }
    let Some(((header, header_place), rows)) = records.split_first() else {
        return fault(&path.place, format!("{} is empty", quoted(&shown)), "start it with a line of column names");
    };
    if header.len() == 1 && header.as_slice().contains([';', '\t', '|']) {
        return fault(header_place, "the columns of this file are not separated by commas", "save it with commas");
    }
    let mut seen = HashSet::new();
    let names = || header.iter().map(str::trim);
    if let Some(name) = names().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase())) {
        return fault(header_place, format!("the header has {} twice", quoted(name)), "keep one");
    }
    let row = |(record, place): &(csv::StringRecord, Place)| {
        if record.len() != header.len() {
            let message = format!("this row has {}, and the header {}", counted(record.len(), "field"), header.len());
            return fault(place, message, "put a value that holds a comma in double quotes");
        }
        let value = |text: &str| Written {
            text: (!text.is_empty()).then(|| text.to_owned()),
            is_quoted: false,
            place: place.clone(),
        };
        Ok(Located { value: record.iter().map(value).enumerate().collect(), place: place.clone() })
    };
    Ok(Grid {
        columns: names().map(|name| Located { value: name.to_owned(), place: header_place.clone() }).collect(),
        rows: rows.iter().map(row).collect::<Result<_, _>>()?,
        is_file: true,
    })
}
