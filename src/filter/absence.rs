//! What a condition makes of a column that a delivery lacks, and that therefore reads as NULL.

use crate::model::filter::{Callee, Expr, Filter, Kind, Relation, Root, Tree, same_name};

/// Of the functions in histc's table, those that can give a value for a NULL.
const REPLACE_NULL: &str = "coalesce concat greatest if ifnull iif isnull least nullif nvl";

/// Whether the NULL alone can turn the condition to `outcome`. A comparison with it only makes it unknown.
pub fn null_can_give(filter: &Filter, column: &str, outcome: bool) -> bool {
    filter.trees.iter().any(|tree| match &tree.root {
        Root::Condition(condition) => Absent { tree, column }.can_give(condition, outcome),
        Root::Query(_) => false,
    })
}

struct Absent<'a> {
    tree: &'a Tree,
    column: &'a str,
}

impl Absent<'_> {
    fn can_give(&self, condition: &Expr, outcome: bool) -> bool {
        match &condition.kind {
            Kind::Not(inner) => self.can_give(inner, !outcome),
            Kind::And(terms) | Kind::Or(terms) => terms.iter().any(|term| self.can_give(term, outcome)),
            Kind::IsNull { value, negated } if self.is_it(value) => *negated != outcome,
            _ => {
                let is_read = |whole: &Expr| parts(whole).into_iter().any(|part| self.is_it(part));
                parts(condition).into_iter().any(|part| sees_null(part) && is_read(part))
            }
        }
    }

    fn is_it(&self, value: &Expr) -> bool {
        value.column().is_some_and(|(source, name)| {
            let relation = source.map(|source| &self.tree.sources[source].relation);
            same_name(name, self.column) && matches!(relation, None | Some(Relation::Row | Relation::Delivery))
        })
    }
}

fn parts(whole: &Expr) -> Vec<&Expr> {
    let mut parts = Vec::new();
    whole.collect(&mut parts);
    parts
}

fn sees_null(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::IsNull { .. } | Kind::Same(_) | Kind::Case { .. } | Kind::Native { .. } => true,
        Kind::Exists(_) | Kind::Subquery(_) | Kind::InQuery { .. } => true,
        Kind::Call(call) => {
            !matches!(call.callee, Callee::Listed(_))
                || REPLACE_NULL.split(' ').any(|name| same_name(name, &call.name[0]))
        }
        _ => false,
    }
}
