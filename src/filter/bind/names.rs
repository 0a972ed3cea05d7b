//! Which column a name stands for.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use sqlparser::ast::Ident;

use super::outside::{Doubt, parts_of};
use super::{Binder, across};
use crate::diagnostic::near_miss::closest;
use crate::filter::limits::too_complex;
use crate::filter::parse::wrong_dialect;
use crate::filter::{Finding, rules, same_name};
use crate::model::filter::Type;
use crate::model::filter::{Expr, Field, Kind, Literal, Shape, SourceId};
use crate::model::table::Table;
use crate::model::target::Dialect;

const MOST_COPIED_BYTES: usize = 1 << 18;
const MOST_LISTED_COLUMNS: usize = 12;

/// What one SELECT can see.
#[derive(Default)]
pub struct Frame {
    pub tables: Vec<Visible>,
    /// The select list's aliases, as far as it has been read.
    pub aliases: Vec<(String, Expr)>,
    pub clause: Clause,
    pub aggregates: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clause {
    #[default]
    Other,
    Items,
    Where,
    /// GROUP BY, HAVING and ORDER BY, where Spark lets an alias stand for its expression.
    Late,
}

pub struct Visible {
    pub source: SourceId,
    /// Its alias, or else the parts of its name as written.
    pub called: Vec<String>,
    pub shape: Shape,
    pub holds: Holds,
    /// Columns that USING has merged into another table's.
    pub merged: Vec<String>,
}

pub enum Holds {
    Delivery,
    OtherLanding(Arc<Table>),
    History(Arc<Table>),
    Other,
}

impl Frame {
    /// Whether one of the aliased values reads a column of this name.
    fn aliases_read(&self, name: &str) -> bool {
        let read = parts_of(self.aliases.iter().map(|(_, value)| value));
        read.iter().filter_map(|part| part.column_name()).any(|column| same_name(column, name))
    }
}

impl Visible {
    pub fn answers_to(&self, qualifier: &[&str]) -> bool {
        qualifier.len() <= self.called.len()
            && qualifier.iter().rev().zip(self.called.iter().rev()).all(|(a, b)| same_name(a, b))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.shape.fields.iter().position(|field| same_name(&field.name, name))
    }

    pub fn shows(&self, name: &str) -> bool {
        !self.merged.iter().any(|merged| same_name(merged, name))
    }
}

impl Binder<'_> {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("every expression is read inside a frame")
    }

    pub fn column(&mut self, parts: &[Ident]) -> Expr {
        let Some((name, qualifier)) = parts.split_last() else {
            return self.unsupported(&self.source.whole(), "an empty name");
        };
        let range = across(&self.ident_range(&parts[0]), &self.ident_range(name));
        if qualifier.is_empty() {
            return self.bare_column(name, range);
        }
        let qualifier: Vec<&str> = qualifier.iter().map(|part| part.value.as_str()).collect();
        let Some((level, index)) = self.table_called(&qualifier, &range) else {
            return Expr::new(Kind::Literal(Literal::Null), Type::Unknown, range);
        };
        self.column_of(level, index, name, range)
    }

    pub fn column_of(&mut self, level: usize, index: usize, name: &Ident, range: Range<usize>) -> Expr {
        self.note_read(level);
        let table = &self.frames[level].tables[index];
        match table.position(&name.value) {
            Some(position) => self.field(level, index, position, range),
            None if table.shape.open => {
                let source = Some(table.source);
                Expr::new(Kind::Column { source, name: self.written_name(name) }, Type::Unknown, range)
            }
            None => self.fail(unknown_column(&name.value, &self.ident_range(name), &[table], self.context.object)),
        }
    }

    /// The level and the index of the table that `qualifier` names.
    pub fn table_called(&mut self, qualifier: &[&str], range: &Range<usize>) -> Option<(usize, usize)> {
        let written = qualifier.join(".");
        for (level, frame) in self.frames.iter().enumerate().rev() {
            let mut found = (0..frame.tables.len()).filter(|index| frame.tables[*index].answers_to(qualifier));
            let Some(index) = found.next() else { continue };
            if found.next().is_some() {
                self.findings.push(
                    Finding::new(&rules::AMBIGUOUS_COLUMN, range, format!("two tables here are called `{written}`"))
                        .label("could be either")
                        .help("give each table its own alias"),
                );
            }
            return Some((level, index));
        }
        let called = self.frames.iter().flat_map(|frame| &frame.tables).filter_map(|table| table.called.last());
        let help = match closest(&written, called.map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "name the table in FROM, and use its alias if it has one".to_owned(),
        };
        let message = format!("no table here is called `{written}`");
        self.findings.push(Finding::new(&rules::UNKNOWN_COLUMN, range, message).label("not in FROM").help(help));
        None
    }

    fn bare_column(&mut self, name: &Ident, range: Range<usize>) -> Expr {
        let mut column = self.nearest_column(name, range);
        // In `SELECT MAX(a) AS a … HAVING a > 1`, Spark takes the alias. The select list shows that the column exists.
        let frame = self.frame();
        if let Kind::Column { source, name } = &mut column.kind
            && (frame.clause, frame.tables.len()) == (Clause::Late, 1)
            && frame.aliases.iter().any(|(alias, _)| same_name(alias, name))
            && frame.aliases_read(name)
        {
            *source = None;
        }
        column
    }

    fn nearest_column(&mut self, name: &Ident, range: Range<usize>) -> Expr {
        for level in (0..self.frames.len()).rev() {
            let frame = &self.frames[level];
            let shown = frame.tables.iter().enumerate().filter(|(_, table)| table.shows(&name.value));
            let found: Vec<_> =
                shown.filter_map(|(index, table)| Some((index, table.position(&name.value)?))).collect();
            if let [(first, _), (second, _), ..] = found[..] {
                let [first, second] = [first, second].map(|index| frame.tables[index].called.join("."));
                let name = &name.value;
                return self.fail(
                    Finding::new(
                        &rules::AMBIGUOUS_COLUMN,
                        &range,
                        format!("both `{first}` and `{second}` have a column `{name}`"),
                    )
                    .label("could be either")
                    .help(format!("write `{first}.{name}` or `{second}.{name}`")),
                );
            }
            if let [(index, position)] = found[..] {
                return self.field(level, index, position, range);
            }
            let is_open = frame.tables.iter().any(|table| table.shape.open);
            if level + 1 == self.frames.len()
                && let Some(expr) = self.alias(name, &range, is_open)
            {
                return expr;
            }
            if is_open {
                return self.word(name, &range).unwrap_or_else(|| self.outside_column(level, name, range));
            }
        }
        self.word(name, &range).unwrap_or_else(|| {
            let tables: Vec<_> = self.frames.iter().rev().flat_map(|frame| &frame.tables).collect();
            self.fail(unknown_column(&name.value, &range, &tables, self.context.object))
        })
    }

    /// A bare word that is no column.
    fn word(&mut self, name: &Ident, range: &Range<usize>) -> Option<Expr> {
        let is_boolean =
            name.quote_style.is_none() && ["true", "false"].iter().any(|word| same_name(word, &name.value));
        is_boolean
            .then(|| self.fail(wrong_dialect(self.dialect, range, &format!("`{}`", name.value), "a bit is 1 or 0")))
    }

    /// Spark takes the table's column if there is one, and else the select list's alias.
    fn column_or_alias(&mut self, name: &Ident, range: &Range<usize>) -> Expr {
        Expr::new(Kind::Column { source: None, name: self.written_name(name) }, Type::Unknown, range.clone())
    }

    /// What becomes of a name that is one of the select list's aliases, and no known column.
    fn alias(&mut self, name: &Ident, range: &Range<usize>, is_open: bool) -> Option<Expr> {
        let frame = self.frames.last()?;
        let (_, aliased) = frame.aliases.iter().find(|(alias, _)| same_name(alias, &name.value))?;
        if is_open && frame.aliases_read(&name.value) {
            // The select list reads a column of this name, so the table has one.
            return None;
        }
        let (ident, name, written) = (name, &name.value, self.source.excerpt(&aliased.range));
        match (frame.clause, is_open) {
            (Clause::Late, false) => {
                let aliased = aliased.clone();
                self.only(Dialect::Spark, range, "an alias in this clause", &format!("write `{written}`"));
                Some(self.copy(aliased, range))
            }
            (Clause::Late, true) if self.dialect == Dialect::Spark => {
                let column = self.column_or_alias(ident, range);
                Some(self.native(Dialect::Spark, "an alias in this clause", "{0}", vec![column], Type::Unknown))
            }
            (Clause::Items, true) => Some(self.column_or_alias(ident, range)),
            (Clause::Where, false) => Some(
                self.fail(
                    Finding::new(
                        &rules::UNKNOWN_COLUMN,
                        range,
                        format!("`{name}` is an alias, which WHERE cannot see"),
                    )
                    .label("not a column of the table")
                    .help(format!("write `{written}` here")),
                ),
            ),
            (Clause::Where, true) => {
                let message = format!(
                    "WHERE cannot see the alias `{name}`, so this runs only if the table has such a column too"
                );
                let help = format!("if you mean the returned value, write `{written}` here");
                self.findings
                    .push(Finding::new(&rules::ALIAS_IN_WHERE, range, message).label("read from the table").help(help));
                None
            }
            _ => None,
        }
    }

    /// An expression of the select list, where an alias or a position refers to it.
    pub fn copy(&mut self, expr: Expr, at: &Range<usize>) -> Expr {
        self.copied += expr.range.len();
        if self.source.word_from(expr.range.start, "select").is_some_and(|select| select.start < expr.range.end) {
            self.unsupported(at, "a subquery by its alias or position")
        } else if self.copied > MOST_COPIED_BYTES {
            self.fail(too_complex(at, "the filter repeats long expressions too often"))
        } else {
            expr
        }
    }

    pub fn field(&mut self, level: usize, index: usize, position: usize, range: Range<usize>) -> Expr {
        self.note_read(level);
        self.note_local_time(level, index, position);
        let table = &self.frames[level].tables[index];
        let Field { name, value_type, declared, .. } = table.shape.fields[position].clone();

        let column = Expr { kind: Kind::Column { source: Some(table.source), name }, value_type, declared, range };
        match &table.holds {
            Holds::Delivery => {
                self.landing_columns.insert(position);
                column
            }
            Holds::OtherLanding(other) => {
                let read =
                    self.other_landings.entry(other.name.clone()).or_insert_with(|| (other.clone(), BTreeSet::new()));
                read.1.insert(position);
                column
            }
            Holds::History(_) | Holds::Other => column,
        }
    }
}

fn unknown_column(name: &str, range: &Range<usize>, tables: &[&Visible], object: &Table) -> Finding {
    let message = match tables {
        [table] => format!("`{}` has no column `{name}`", table.called.join(".")),
        _ => format!("no table here has a column `{name}`"),
    };
    let known: Vec<&str> =
        tables.iter().flat_map(|table| &table.shape.fields).map(|field| field.name.as_str()).collect();
    let renamed = tables.iter().find_map(|table| {
        let table = match &table.holds {
            Holds::History(table) | Holds::OtherLanding(table) => table,
            Holds::Delivery => object,
            Holds::Other => return None,
        };
        table.columns.iter().find(|column| same_name(&column.source, name) || same_name(&column.name, name))
    });
    let help = match (renamed, closest(name, known.iter().copied())) {
        _ if same_name(name, "SYSTEMSTATETIMESTAMP") => {
            "that is EasyFabric's; history has `Row_Effective_Date`, `Row_Is_Latest` and `Row_Is_Deleted`".to_owned()
        }
        (Some(column), _) if !column.is_stored => {
            format!("`{}` has `IsStored: false`, so only the landing table has it", column.source)
        }
        (Some(column), _) => format!("it is `{}` in the landing table and `{}` in history", column.source, column.name),
        (_, Some(meant)) => format!("did you mean `{meant}`?"),
        _ if known.is_empty() => "add a FROM that names its table, or put text in 'single quotes'".to_owned(),
        _ => format!("{}; text goes in 'single quotes'", listed(&known)),
    };
    Finding::new(&rules::UNKNOWN_COLUMN, range, message).label("the load would fail here").help(help)
}

pub fn listed(columns: &[&str]) -> String {
    let more = if columns.len() > MOST_LISTED_COLUMNS { ", …" } else { "" };
    format!("the columns are {}{more}", columns[..columns.len().min(MOST_LISTED_COLUMNS)].join(", "))
}
