//! sqlparser's AST to histc's own tree: names are resolved, types worked out, and what the tree cannot hold refused.

mod call;
mod cast;
mod coerce;
mod constant;
mod equality;
mod expr;
mod from;
mod keyword_call;
mod local_times;
mod names;
mod operator;
mod outdated;
mod outside;
mod query;
mod result;
mod select;
mod shape;

use crate::model::table::Table;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use sqlparser::ast::{self, Spanned};

use super::lex::bytes;
use super::parse::{self, Syntax};
use super::{Context, Filter, Finding, rules};
use crate::model::filter::Type;
use crate::model::filter::{Cte, Expr, Kind, Literal, Root, Source, Tree};
use crate::model::target::Dialect;

/// Levels of the tree. A chain of AND, OR or UNION is one level; each step of other chains is its own.
const DEEPEST_TREE: usize = 300;

/// The filter as `dialect` reads it. It is sound only if no finding is an error.
pub fn bind(syntax: &Syntax, source: &parse::Source, dialect: Dialect, context: &Context) -> (Filter, Vec<Finding>) {
    let mut binder = Binder {
        source,
        dialect,
        context,
        findings: Vec::new(),
        ctes: Vec::new(),
        visible_ctes: Vec::new(),
        sources: Vec::new(),
        frames: Vec::new(),
        names: Vec::new(),
        landing_columns: BTreeSet::new(),
        other_landings: BTreeMap::new(),
        histories: BTreeSet::new(),
        local_times: Vec::new(),
        existence_tests: Vec::new(),
        unplaced: Vec::new(),
        oldest_read: usize::MAX,
        has_bare_columns: false,
        depth: 0,
        copied: 0,
    };
    let (root, returns) = match syntax {
        Syntax::Query(query) => {
            let mut query = binder.query(query);
            let returns = binder.result(&mut query);
            (Root::Query(query), returns)
        }
        Syntax::Condition(condition) => {
            binder.enter_row();
            (Root::Condition(binder.condition(condition)), Vec::new())
        }
    };
    let filter = Filter {
        returns,
        landing_columns: binder.landing_columns.into_iter().collect(),
        other_landings: binder
            .other_landings
            .into_values()
            .map(|(table, read)| (table, read.into_iter().collect()))
            .collect(),
        histories: binder.histories.into_iter().collect(),
        trees: vec![Tree { dialect, ctes: binder.ctes, sources: binder.sources, root, names: binder.names }],
        text_length: source.text.len(),
    };
    binder.findings.extend(local_times::check(&filter.trees[0], &binder.local_times, context));
    (filter, binder.findings)
}

struct Binder<'a> {
    source: &'a parse::Source<'a>,
    dialect: Dialect,
    context: &'a Context<'a>,
    findings: Vec<Finding>,
    ctes: Vec<Cte>,
    /// Innermost last. A CTE has no index while its own query is being read.
    visible_ctes: Vec<(String, Option<usize>)>,
    sources: Vec<Source>,
    /// One for each SELECT around the present spot, innermost last.
    frames: Vec<names::Frame>,
    names: Vec<(String, Range<usize>)>,
    landing_columns: BTreeSet<usize>,
    /// By table name.
    other_landings: BTreeMap<String, (Arc<Table>, BTreeSet<usize>)>,
    histories: BTreeSet<String>,
    local_times: Vec<local_times::LocalTime>,
    /// The `*` of each `EXISTS (SELECT * …)` around the present spot.
    existence_tests: Vec<Range<usize>>,
    /// Bare names of a subquery on several outside tables, each with whether a query around it is known to have it.
    unplaced: Vec<(String, Range<usize>, bool)>,
    /// The first of the sources that the present subquery reads. Those of the queries around it come before its own.
    oldest_read: usize,
    /// So far, in the present CTE.
    has_bare_columns: bool,
    depth: usize,
    /// Bytes of SQL that aliases have stood for.
    copied: usize,
}

impl Binder<'_> {
    /// Records an error, and gives a stand-in that causes no further ones.
    fn fail(&mut self, finding: Finding) -> Expr {
        let range = finding.range.clone();
        self.findings.push(finding);
        Expr::new(Kind::Literal(Literal::Null), Type::Unknown, range)
    }

    fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    fn unsupported(&mut self, range: &Range<usize>, what: &str) -> Expr {
        self.fail(
            Finding::new(&rules::UNSUPPORTED, range, format!("a filter cannot use {what}"))
                .label("histc would not know what this selects")
                .help("say it in plainer SQL, or put the query in a view and read that"),
        )
    }

    fn only(&mut self, dialect: Dialect, range: &Range<usize>, what: &str, instead: &str) {
        if self.dialect != dialect {
            self.findings.push(parse::wrong_dialect(self.dialect, range, what, instead));
        }
    }

    /// sqlparser's idea of where a node is, which can leave out its keywords.
    fn roughly(&self, node: &impl Spanned) -> Range<usize> {
        let range = bytes(node.span());
        if range.is_empty() { self.source.whole() } else { self.source.balanced(range) }
    }

    /// A name that will be printed as the filter writes it.
    fn written_name(&mut self, name: &ast::Ident) -> String {
        let range = self.ident_range(name);
        if name.quote_style == Some('\'') {
            self.only(Dialect::Tsql, &range, "a name in these quotes", "write it in `backticks`");
        }
        self.names.push((name.value.clone(), range));
        name.value.clone()
    }

    fn ident_range(&self, name: &ast::Ident) -> Range<usize> {
        let range = bytes(name.span);
        if !range.is_empty() {
            return range;
        }
        // sqlparser keeps no place for a name that was written as text.
        let written = self.source.text.find(&format!("'{}'", name.value));
        written.map_or_else(|| self.source.whole(), |start| self.source.token_from(start))
    }
}

fn across(first: &Range<usize>, last: &Range<usize>) -> Range<usize> {
    first.start.min(last.start)..first.end.max(last.end)
}
