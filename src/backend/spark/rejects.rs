//! The statements about bad rows: the one that lists them, and the one that sets them aside.

use minijinja::context;
use minijinja::value::Serde;

use super::load::Loads;
use super::{TARGET, delivery};
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::Speller;
use crate::backend::rejects;
use crate::backend::render::render;
use crate::model::history::DeliveryKind;
use crate::plan::load::Load;
use crate::plan::phrase::{Fact, OfKey};

impl Loads<'_> {
    /// The query of `rejects.sql`.
    pub fn bad_rows(&self) -> String {
        let (table, row) = (self.table, &self.names.row);
        let fact = |fact| match fact {
            Fact::Key(OfKey::DeliveredCopies) => sql!("{row}.{}copies", table.helper),
            _ => delivery::fact(table, &self.names, fact),
        };
        let speller = Speller { target: TARGET, fact: &fact };
        let mut findings =
            rejects::findings(table, &self.plan, &speller, |at| delivery::landed_text(table, table.column(at)));
        let no_text = || sql!("CAST(NULL AS STRING)");
        let repeats =
            self.plan.repeat_guard_alone(table.history).map(|guard| sql!("CASE {} END", speller.guards([&guard])));
        findings.extend(repeats.map(|reason| [no_text(), no_text(), reason]));
        let own = context! {
            findings => Serde(findings),
            row_key_text => table.shown_key("", |key| table.landed(row, key)),
            filter_steps => self.filters.steps(false),
            keeps_bad_rows => true,
            is_first => false,
            gate => "",
        };
        render("spark/rejects.sql", context! { ..own, ..self.shared.clone() })
    }

    pub(super) fn set_aside(&self, load: &Load) -> String {
        let table = self.table;
        let own = context! {
            row_key_text => table.shown_key("", |key| table.stored("version", key)),
            inserted => rejects::inserted(table),
            landed_values => Sql::filled((0..rejects::landed_columns(table).count()).map(|at| sql!("c.landed[{at}]"))),
        };
        render("spark/rejects_write.sql", context! { ..own, ..self.judged(load, true) })
    }

    /// Whether the write of the rejects can skip its scans when it has no work. The gate reads the rejects, and Delta 3.2
    /// fails on a MERGE that reads its own target in a subquery, so no subquery may read the gated delivery.
    pub(super) fn can_gate(&self) -> bool {
        let scope = self.filters.accepted_scope.as_ref();
        !matches!(self.table.history.delivery, DeliveryKind::Extract { .. })
            && !scope.is_some_and(|scope| scope.filter.tree_for(TARGET).has_subquery())
    }

    /// The name and value of each column that only a bad row's change has.
    pub(super) fn columns_of_bad_rows(
        &self,
        load: &Load,
        speller: &Speller,
        sets_aside: bool,
    ) -> Vec<(&'static str, Sql)> {
        let reason = (!load.reasons.is_empty())
            .then(|| ("reason", sql!("CASE {} END", speller.guards(&load.reasons).hanging())));
        let texts = rejects::landed_columns(self.table).map(|(_, column)| delivery::landed_text(self.table, column));
        reason
            .into_iter()
            .chain(sets_aside.then(|| ("landed", sql!("array({})", Sql::filled(texts).hanging()))))
            .collect()
    }
}
