//! A load, and the scripts that are a part of one.

use super::guards::{self, Guard};
use super::phrase::Phrase;
use super::transitions::{self, Change};
use crate::model::filter::Filter;
use crate::model::history::{DeletePolicy, DuplicateKeys, History};
use crate::model::script::Script;
use crate::model::settings::Settings;
use crate::model::table::Column;
use crate::model::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Whole,
    WithoutDeletes,
    OnlyDeletes,
    /// Counts the changes, and needs no batch.
    Preview,
    /// The whole load of a history that is empty, which it need not compare with.
    First,
}

impl Purpose {
    pub fn of(script: Script) -> Option<Purpose> {
        match script {
            Script::Load | Script::Reconcile => Some(Purpose::Whole),
            Script::Merge => Some(Purpose::WithoutDeletes),
            Script::Delete => Some(Purpose::OnlyDeletes),
            Script::Preview => Some(Purpose::Preview),
            Script::Create | Script::Audit | Script::Rollback | Script::Views | Script::Rejects => None,
        }
    }
}

/// What every script of a load does with the landing table, before it looks at history.
pub struct Delivery {
    /// On the columns that the source filter reads. It cannot judge a row that fails one, so these hold for all rows.
    pub filter_guards: Vec<Guard>,
    /// On the rows that the source filter keeps.
    pub row_guards: Vec<Guard>,
    pub keeps_one: bool,
}

pub struct Load<'a> {
    pub purpose: Purpose,
    /// Whether it looks at the keys that are not delivered, and if so, within which scope.
    pub finds_deletes: bool,
    pub scope: Option<&'a Filter>,
    /// The changes that it writes.
    pub writes: Vec<Change>,
    /// The columns of a change that it needs.
    pub carried: Vec<&'a Column>,
    pub effective_date: Option<&'a Column>,
    pub effective_rules: Vec<(Phrase, Phrase)>,
    pub ending: Vec<Phrase>,
    pub opening: Vec<Phrase>,
    pub batch_guards: Vec<Guard>,
    /// On a delivered row, on its key being repeated, and on the key's latest version.
    pub bad_row_guards: Vec<Guard>,
    pub repeat_guards: Vec<Guard>,
    pub stored_guards: Vec<Guard>,
    pub change_guards: Vec<Guard>,
}

impl Delivery {
    pub fn new(history: &History, target: Target) -> Self {
        let source_filter = history.source_filter.as_ref().and_then(|filters| filters.get(target));
        let (mut filter_guards, mut row_guards) = (Vec::new(), Vec::new());
        for (index, column) in history.table.columns.iter().enumerate() {
            let is_read = source_filter.is_some_and(|filter| {
                filter.landing_columns.contains(&index)
                    || filter.returns.iter().any(|returned| returned.column == index)
            });
            let own = if is_read { &mut filter_guards } else { &mut row_guards };
            own.push(guards::misfit(index, column));
            own.extend((!column.is_nullable && (is_read || !column.is_key)).then(|| guards::null_value(index, column)));
            row_guards.extend(column.is_key.then(|| guards::null_key(index, column)));
        }
        Delivery { filter_guards, row_guards, keeps_one: history.duplicates() == DuplicateKeys::KeepOne }
    }
}

impl<'a> Load<'a> {
    pub fn new(history: &'a History, settings: &Settings, target: Target, purpose: Purpose) -> Self {
        let table = &history.table;
        let deletes = !matches!(history.deletes(), DeletePolicy::None);
        let finds_deletes = deletes && matches!(purpose, Purpose::Whole | Purpose::OnlyDeletes | Purpose::Preview);
        let is_written = |change: &Change| match (purpose, change) {
            (Purpose::Preview, _) => false,
            (Purpose::First, _) => *change == Change::Insert,
            (_, Change::Delete) => finds_deletes,
            _ => purpose != Purpose::OnlyDeletes,
        };
        let writes: Vec<_> = Change::ALL.into_iter().filter(is_written).collect();
        let opens = writes.contains(&Change::Insert);
        let effective_date = history.effective_column().filter(|_| opens);
        let mut load = Load {
            purpose,
            finds_deletes,
            scope: history.deletes().scope().filter(|_| finds_deletes).and_then(|filters| filters.get(target)),
            carried: table.stored().filter(|column| opens || column.is_key).collect(),
            effective_rules: effective_date.map(|_| transitions::effective_dates(&writes, history)).unwrap_or_default(),
            effective_date,
            ending: transitions::ending(&writes),
            opening: transitions::opening(&writes, history),
            writes,
            batch_guards: Vec::new(),
            bad_row_guards: guards::bad_row(table),
            repeat_guards: Vec::from_iter((history.duplicates() == DuplicateKeys::Refuse).then(guards::repeated_key)),
            stored_guards: Vec::new(),
            change_guards: Vec::new(),
        };
        load.add_guards(history, settings);
        load
    }

    fn add_guards(&mut self, history: &History, settings: &Settings) {
        let table = &history.table;
        if self.purpose != Purpose::Preview {
            self.batch_guards = guards::current_batch(settings);
            self.batch_guards.push(guards::batch_date());
        }
        if self.purpose == Purpose::First {
            self.batch_guards.push(guards::not_empty("run load.sql"));
            return;
        }
        self.stored_guards.push(guards::two_latest_rows());
        let keys = (0..table.columns.len()).filter(|at| table.columns[*at].is_key);
        self.stored_guards.extend(self.finds_deletes.then(|| guards::null_stored_key(keys)));
        self.change_guards.extend((self.purpose != Purpose::Preview).then(guards::out_of_order));
        if self.writes.contains(&Change::Delete) {
            self.change_guards.push(guards::deletes_again());
            let reads_itself = self.scope.is_some_and(|scope| scope.histories.contains(&table.name));
            self.change_guards.extend(reads_itself.then(guards::deletes_from_moved_scope));
            self.change_guards
                .extend(history.safeguards.delete_limit.map(|limit| guards::too_many_deletes(table, limit)));
        }
    }

    /// Whether a guard needs this fact, so that a script works out no other.
    pub fn asks(&self, fact: impl Into<super::phrase::Part>) -> bool {
        let part = fact.into();
        let conditions = self.batch_guards.iter().chain(&self.change_guards).map(|guard| &guard.when);
        conditions.chain(self.effective_rules.iter().map(|(when, _)| when)).any(|when| when.contains(&part))
    }
}
