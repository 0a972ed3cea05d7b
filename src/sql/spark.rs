//! Spark SQL's names, literals and types.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::LazyLock;

use super::Syntax;
use super::quote::breaks_a_line;
use crate::model::data_type::DataType;

/// Reserved in ANSI mode, or read as a clause, literal or function when they stand alone.
const RESERVED: &str =
    "all and anti any array as asc at authorization between both by call case cast check cluster collate
    collation column constraint create cross cube current current_catalog current_database current_date current_path
    current_schema current_time current_timestamp current_user default delete desc distinct distribute div else end
    escape except execute exists false fetch filter for foreign from full grant group grouping grouping__id having
    identifier if ilike in inner insert intersect interval into is join lateral leading left like limit map merge minus
    natural not null offset on only or order outer over overlaps pivot primary qualify recursive references regexp right
    rlike rollup select semi session_user set some sort sql stream struct table tablesample then time to top trailing
    transform true union unique unknown unpivot update user using values when where window with within";

pub struct Spark;

impl Syntax for Spark {
    fn is_reserved(&self, word: &str) -> bool {
        static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());
        WORDS.contains(word)
    }

    fn quoted(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    fn literal(&self, text: &str) -> String {
        let mut sql = String::from("'");
        for c in text.chars() {
            match c {
                '\'' => sql.push_str("\\'"),
                '\\' => sql.push_str("\\\\"),
                '\n' => sql.push_str("\\n"),
                '\t' => sql.push_str("\\t"),
                '{' if sql.ends_with('$') => sql.push_str("\\{"),
                // Notebooks and hand-written runners split scripts at any semicolon.
                c if c == ';' || breaks_a_line(c) => {
                    write!(sql, "\\u{:04X}", c as u32).expect("a String takes any write")
                }
                c => sql.push(c),
            }
        }
        sql + "'"
    }

    fn unquotable(&self, name: &str) -> Option<&'static str> {
        name.contains("${").then_some("Spark substitutes `${…}`, even inside quotes")
    }

    fn refused_by_catalog(&self, name: &str, has_database: bool) -> Option<&'static str> {
        if has_database {
            name.contains(|c| " ./'\"`#%+:?".contains(c))
                .then_some("lakehouses and Unity Catalog refuse spaces, quotes and `./#%+:?`")
        } else {
            name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .then_some("Spark's own catalog takes only ASCII letters, digits and `_` in a table or schema name")
        }
    }

    fn stored_type(&self, declared: DataType) -> String {
        let name = match declared {
            DataType::Bit => "BOOLEAN",
            // Spark's own TINYINT is signed.
            DataType::TinyInt | DataType::SmallInt => "SMALLINT",
            DataType::Int => "INT",
            DataType::BigInt => "BIGINT",
            DataType::Decimal { precision, scale } => return format!("DECIMAL({precision},{scale})"),
            DataType::Money => "DECIMAL(19,4)",
            DataType::SmallMoney => "DECIMAL(10,4)",
            DataType::Real => "FLOAT",
            DataType::Float => "DOUBLE",
            DataType::Date => "DATE",
            // Not TIMESTAMP_NTZ, which Fabric's SQL endpoint cannot read.
            DataType::DateTime | DataType::SmallDateTime | DataType::DateTime2(_) | DataType::DateTimeOffset(_) => {
                "TIMESTAMP"
            }
            DataType::Time(_) | DataType::Text { .. } | DataType::Uuid => "STRING",
            DataType::Binary { .. } => "BINARY",
        };
        name.to_owned()
    }
}
