//! What every target's adoption prints.

use minijinja::{Value, context};

use super::fragment::{Sql, sql};
use super::table::TableSql;
use crate::filter::{self, Surroundings};
use crate::model::data_type::DataType;
use crate::model::history::FirstVersion;
use crate::model::table::{Column, Table, TableName};
use crate::plan::adoption::{Adoption, DBT_FLAG, DeleteFlag, MAY_BE_THE_FLAG, OTHER_DBT_COLUMNS, Tool};

pub struct AdoptionSql<'a> {
    plan: &'a Adoption<'a>,
    pub table: TableSql<'a>,
    /// With its columns as the user knows them.
    pub old: Table,
    /// The same columns, as the row `l` has them. A period's get names of their own, since they may be declared too.
    pub read: Vec<Column>,
}

impl<'a> AdoptionSql<'a> {
    pub fn new(plan: &'a Adoption<'a>) -> Self {
        let mut table = TableSql::new(plan.history, plan.settings, plan.target);
        table.helper = plan.helper_prefix();
        let old = plan.old_table();
        let mut read = old.columns.clone();
        let own = read.iter_mut().filter(|column| !column.is_stored && plan.tool.has_periods());
        for (column, name) in own.zip(["valid_from", "valid_to", "flag"]) {
            column.source = format!("{}{name}", table.helper);
        }
        AdoptionSql { plan, table, old, read }
    }

    /// Each table that is read, for the check of its columns.
    pub fn old_tables(&self) -> impl Iterator<Item = Table> {
        self.plan.sources().map(|source| Table { landing: source.clone(), ..self.old.clone() })
    }

    /// The column that the old table may lack.
    pub fn optional(&self) -> Option<&'static str> {
        (self.plan.stamps.deleted == DeleteFlag::Usual).then_some(DBT_FLAG)
    }

    pub fn undeclared(&self, row: &str) -> Vec<Sql> {
        self.plan.undeclared().into_iter().map(|name| sql!("{row}.{}", Sql::name(self.plan.target, name))).collect()
    }

    /// What stands before `AS l`.
    fn source(&self) -> Sql {
        let target = self.plan.target;
        if !self.plan.tool.has_periods() {
            return Sql::table(target, self.plan.source);
        }
        let item = |(known, read): (&Column, &Column)| match self.table.landed("o", known) {
            value if known.source == read.source => value,
            value => sql!("{value} AS {}", read.source),
        };
        let items = Sql::filled(self.old.columns.iter().zip(&self.read).map(item).chain(self.undeclared("o")));
        let select = |table: &TableName| sql!("SELECT {}\nFROM {} AS o", items.hanging(), Sql::table(target, table));
        sql!("(\n  {}\n)", Sql::join(self.plan.sources().map(select), "\nUNION ALL\n").hanging())
    }

    /// `matched` gives an expression that is equal for two values if their declared type calls them equal.
    pub fn context(&self, matched: impl Fn(Sql, DataType) -> Sql) -> Value {
        let AdoptionSql { plan, table, old, read } = self;
        let (target, stamps, stored) = (plan.target, &plan.stamps, old.stored().count());
        let name = |column: &Column| Sql::name(target, &column.source);
        let stamp = |at: usize| {
            let is_no_date = table.text(&format!("{} is not a date", old.columns[at].source));
            context! { name => name(&read[at]), is_no_date }
        };
        // Where the flag may be missing, no other column must be left that could be it.
        let known = table.history.table.columns.iter().chain(&old.columns[stored..]).map(|own| own.source.as_str());
        let known = known.chain(OTHER_DBT_COLUMNS).map(|name| table.text(&name.to_lowercase()));
        let matched_key = table.each_key(", ", |key| matched(name(key), key.data_type));
        let is_loose = |column: &Column| column.is_key && matched(name(column), column.data_type) != name(column);
        let respelt = |column: &Column| match is_loose(column) {
            true => sql!("MIN({0}) OVER (PARTITION BY {matched_key}) AS {0}", name(column)),
            false => name(column),
        };
        let around = Surroundings { delivery: "", row: "d", reserved: &[], landings: &[] };
        context! {
            source => self.source(),
            has_periods => plan.tool.has_periods(),
            is_hand_written => plan.tool == Tool::Scd2,
            includes_end => stamps.includes_end,
            started => stamp(stored),
            ended => stamps.end.is_some().then(|| stamp(stored + 1)),
            flag => stamps.flag().and(read.last()).map(name),
            condition => plan.deleted_when.as_ref().map(|own| Sql::assembled(filter::print(own, target, &around).body)),
            known_columns => self.optional().map(|_| Sql::filled(known)),
            may_be_the_flag => table.text(MAY_BE_THE_FLAG),
            matched_key => &matched_key,
            respelt => old.stored().any(is_loose).then(|| Sql::filled(old.stored().map(respelt))),
            starts_at_low_date => plan.history.first_version == FirstVersion::LowDate,
            unsound => table.text(&format!("cannot adopt {}: ", plan.source)),
            source_key => table.shown_key(" (", name),
            inserted => table.inserted(),
            ..table.context_with_columns()
        }
    }
}
