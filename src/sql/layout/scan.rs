//! SQL as one line of text, with marks where it may be broken.

use super::VERBATIM;
use crate::model::target::{Dialect, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// These three open a group, which a `Close` ends: `)` or `END`.
    Paren,
    Case,
    Begin,
    Close,
    Comma,
    Semicolon,
    Go,
    /// `IF` or `WHILE`.
    If,
    Else,
    When,
    Then,
    On,
    Or,
    And,
    Operator,
    With,
    Select,
    /// A clause that holds a list, such as `ORDER BY`.
    List,
    /// The same, on the line of the clause before it.
    Assignments,
    Clause,
    /// A word that can only start a statement.
    Statement,
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// The index of the mark that closes it, or else its own.
    pub close: usize,
}

pub struct Comment<'a> {
    /// Where the code after it starts.
    pub at: usize,
    /// Without its `--`. None is a blank line.
    pub text: Option<&'a str>,
    pub follows_code: bool,
}

#[derive(Default)]
pub struct Scanned<'a> {
    /// With single spaces, and no comments or spare commas.
    pub text: String,
    pub marks: Vec<Mark>,
    pub comments: Vec<Comment<'a>>,
    /// The places that no single line may span, in order.
    pub breaks: Vec<usize>,
    /// Where each list ends that had a comma after its last item, in order.
    pub open_lists: Vec<usize>,
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
    is_tsql: bool,
    /// Whether a backslash escapes a quote in a text.
    has_escapes: bool,
    prefix: &'a str,
    scanned: Scanned<'a>,
    /// The groups that are open, each with the number of its `WHEN`s.
    groups: Vec<(usize, usize)>,
    /// What has been read since the last token, and waits for the next.
    has_space: bool,
    has_comma: bool,
    line_breaks: usize,
    waiting_comments: usize,
    is_in_between: bool,
}

pub fn scan<'a>(target: Target, prefix: &'a str, source: &'a str) -> Scanned<'a> {
    let mut scanner = Scanner {
        source,
        at: 0,
        is_tsql: target.dialect() == Dialect::Tsql,
        has_escapes: target == Target::Spark,
        prefix,
        scanned: Scanned {
            text: String::with_capacity(source.len()),
            marks: Vec::with_capacity(source.len() / 8),
            ..Scanned::default()
        },
        groups: Vec::new(),
        has_space: false,
        has_comma: false,
        line_breaks: 1,
        waiting_comments: 0,
        is_in_between: false,
    };
    while scanner.at < source.len() {
        scanner.step();
    }
    scanner.push("", None, true);
    scanner.scanned
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'@' | b'#' | b'$') || !byte.is_ascii()
}

impl<'a> Scanner<'a> {
    fn step(&mut self) {
        let rest = &self.source.as_bytes()[self.at..];
        match rest {
            [b' ' | b'\t' | b'\r', ..] => (self.at, self.has_space) = (self.at + 1, true),
            [b'\n', ..] => (self.at, self.has_space, self.line_breaks) = (self.at + 1, true, self.line_breaks + 1),
            [b',', ..] => (self.at, self.has_comma) = (self.at + 1, !self.is_at_list_start()),
            [b'-', b'-', ..] => self.comment(),
            [b'(', ..] => self.token(1, Some(Kind::Paren)),
            [b')', ..] => self.token(1, Some(Kind::Close)),
            [b';', ..] => self.token(1, Some(Kind::Semicolon)),
            [b'\'', ..] => self.quoted(b'\''),
            [quote @ (b'`' | b'"'), ..] => self.quoted(*quote),
            [b'[', ..] if self.is_tsql => self.quoted(b']'),
            [first, ..] if char::from(*first) == VERBATIM => {
                let parameter = self.source[self.at + 1..].split(VERBATIM).next().unwrap_or_default();
                self.at += parameter.len() + 2;
                self.push(parameter, None, false);
            }
            [first, ..] if is_in_word(*first) => self.word(),
            _ => {
                let is_symbol = |byte: &&u8| b"=<>!|".contains(byte);
                let length = rest.iter().take_while(is_symbol).count().max(1);
                let is_binary = self.has_space && !self.has_comma && rest.get(length) == Some(&b' ');
                self.token(length, (is_binary && b"=<>|+-".contains(&rest[0])).then_some(Kind::Operator));
            }
        }
    }

    fn is_at_list_start(&self) -> bool {
        use Kind::*;
        let last = self.scanned.marks.last().filter(|mark| mark.end == self.scanned.text.len());
        last.is_some_and(|mark| matches!(mark.kind, Paren | With | Select | List | Assignments))
    }

    fn comment(&mut self) {
        let line = self.source[self.at..].split('\n').next().unwrap_or_default();
        self.note_blank_line();
        let text = line[2..].trim_end();
        self.wait(Some(text.strip_prefix(' ').unwrap_or(text)));
        (self.at, self.line_breaks) = (self.at + line.len(), 0);
    }

    fn note_blank_line(&mut self) {
        if self.line_breaks > 1 {
            self.wait(None);
        }
    }

    fn wait(&mut self, text: Option<&'a str>) {
        self.scanned.comments.push(Comment { at: 0, text, follows_code: self.line_breaks == 0 });
        self.waiting_comments += 1;
    }

    fn quoted(&mut self, closer: u8) {
        let rest = &self.source.as_bytes()[self.at..];
        let mut end = 1;
        while end < rest.len() && (rest[end] != closer || rest.get(end + 1) == Some(&closer)) {
            let is_escape = rest[end] == closer || rest[end] == b'\\' && closer == b'\'' && self.has_escapes;
            end += 1 + usize::from(is_escape);
        }
        self.token((end + 1).min(rest.len()), None);
    }

    /// The word at that place, after any spaces, and where it ends.
    fn word_at(&self, at: usize) -> (&'a str, usize) {
        let rest = self.source[at..].trim_ascii_start();
        let length = rest.bytes().take_while(|byte| is_in_word(*byte)).count();
        (&rest[..length], self.source.len() - rest.len() + length)
    }

    fn word(&mut self) {
        let (word, end) = self.word_at(self.at);
        let bytes = self.source.as_bytes();
        if let Some(name) = word.strip_prefix('_').filter(|_| self.prefix != "_") {
            self.push(&format!("{}{name}", self.prefix), None, false);
            self.at = end;
            return;
        }
        // histc writes keywords in upper case. After a dot, or right before a parenthesis, a word is a name.
        let may_be_keyword = bytes[self.at].is_ascii_uppercase()
            && bytes[end - 1].is_ascii_uppercase()
            && (self.at == 0 || bytes[self.at - 1] != b'.')
            && bytes.get(end) != Some(&b'(');
        let (kind, end) = if may_be_keyword { self.keyword(word, end) } else { (None, end) };
        self.token(end - self.at, kind);
    }

    /// Its kind, and where it ends if it has several words.
    fn keyword(&mut self, word: &str, end: usize) -> (Option<Kind>, usize) {
        use Kind::*;
        let (next, next_end) = self.word_at(end);
        let is_before_paren = self.source[end..].trim_ascii_start().starts_with('(');
        let (kind, end) = match (word, next) {
            ("CASE", _) => (Case, end),
            ("END", "TRY" | "CATCH") => (Close, next_end),
            ("END", _) => (Close, end),
            ("WHEN", _) => (When, end),
            ("THEN", "UPDATE") => (Assignments, self.word_at(next_end).1),
            ("THEN", "INSERT" | "DELETE") | ("DISTINCT", "FROM") => return (None, next_end),
            ("THEN", _) => (Then, end),
            ("ELSE", _) => (Else, end),
            ("ON", _) => (On, end),
            ("OR", _) => (Or, end),
            ("BETWEEN", _) => {
                self.is_in_between = true;
                (Operator, end)
            }
            ("AND", _) => (if std::mem::take(&mut self.is_in_between) { Operator } else { And }, end),
            ("NOT", "LIKE" | "RLIKE") => (Operator, next_end),
            ("AS" | "IS" | "LIKE" | "RLIKE" | "COLLATE", _) => (Operator, end),
            ("WITH", _) if !is_before_paren => (With, end),
            ("SELECT", _) => (Select, self.select_end(end)),
            ("GROUP" | "ORDER" | "PARTITION", "BY") => (List, next_end),
            ("VALUES" | "SET", _) => (List, end),
            ("DELETE", "FROM") | ("INSERT" | "MERGE", "INTO") | ("UNION", "ALL") | ("LATERAL", "VIEW") => {
                (Clause, next_end)
            }
            ("FROM" | "WHERE" | "HAVING" | "UNION" | "EXCEPT" | "INTERSECT" | "LIMIT" | "USING" | "UPDATE", _) => {
                (Clause, end)
            }
            // It is not reserved, so after a comma it is a column.
            ("ROWS", "UNBOUNDED" | "BETWEEN") if !self.has_comma || next == "UNBOUNDED" => (Clause, end),
            ("TBLPROPERTIES", _) if !self.scanned.text.ends_with("SET") => (Clause, end),
            ("JOIN" | "LEFT" | "RIGHT" | "FULL" | "INNER" | "CROSS" | "OUTER" | "NATURAL", _) => {
                return self.join_end(word, end).map_or((None, end), |end| (Some(Clause), end));
            }
            ("CREATE", "OR") => (Statement, next_end),
            _ if !self.is_tsql => return (None, end),
            ("GO", _) => (Go, end),
            ("DECLARE", _) => (List, end),
            ("IF" | "WHILE", _) => (If, end),
            ("BEGIN", "TRY" | "CATCH") => (Begin, next_end),
            ("BEGIN", "TRANSACTION") => (Statement, end),
            ("BEGIN", _) => (Begin, end),
            ("CREATE" | "ALTER" | "DROP" | "EXEC" | "PRINT" | "THROW" | "COMMIT" | "ROLLBACK", _)
            | ("RETURN" | "BREAK" | "CONTINUE", _) => (Statement, end),
            _ => return (None, end),
        };
        (Some(kind), end)
    }

    /// With the `DISTINCT`, `TOP (1)` or hint that belongs on its line.
    fn select_end(&self, mut end: usize) -> usize {
        loop {
            let (next, next_end) = self.word_at(end);
            let rest = &self.source[next_end..];
            end = match next {
                "DISTINCT" => next_end,
                "TOP" if rest.starts_with(" (1)") => next_end + " (1)".len(),
                "" if rest.starts_with("/*+") => rest.find("*/").map_or(self.source.len(), |at| next_end + at + 2),
                _ => return end,
            };
        }
    }

    fn join_end(&self, word: &str, end: usize) -> Option<usize> {
        match word {
            "JOIN" | "APPLY" => Some(end),
            "LEFT" | "RIGHT" | "FULL" | "INNER" | "CROSS" | "OUTER" | "NATURAL" | "SEMI" | "ANTI" => {
                let (next, next_end) = self.word_at(end);
                self.join_end(next, next_end)
            }
            _ => None,
        }
    }

    fn token(&mut self, length: usize, kind: Option<Kind>) {
        let text = &self.source[self.at..self.at + length];
        self.at += length;
        // Every word that ends a list here is reserved in each dialect, so it is never a column's bare name.
        let ends_list = match kind {
            Some(Kind::Close | Kind::Semicolon | Kind::Select | Kind::When) => true,
            Some(Kind::Clause | Kind::List) => !["DECLARE", "TBLPROPERTIES"].contains(&text),
            _ => false,
        };
        if kind.is_some() && text.contains('\n') {
            return self.push(&text.split_whitespace().collect::<Vec<_>>().join(" "), kind, ends_list);
        }
        self.push(text, kind, ends_list);
    }

    fn push(&mut self, text: &str, kind: Option<Kind>, ends_list: bool) {
        if std::mem::take(&mut self.has_comma) {
            self.settle_comma(ends_list);
        }
        self.note_blank_line();
        let Scanned { text: line, comments, breaks, .. } = &mut self.scanned;
        let is_tight = matches!(text, ")" | ";" | "") || line.is_empty() || line.ends_with('(');
        if std::mem::take(&mut self.has_space) && !is_tight {
            line.push(' ');
        }
        let (start, first_waiting) = (line.len(), comments.len() - std::mem::take(&mut self.waiting_comments));
        for comment in &mut comments[first_waiting..] {
            comment.at = start;
            breaks.extend(comment.text.map(|_| start));
        }
        line.push_str(text);
        self.line_breaks = 0;
        if let Some(kind) = kind {
            self.mark(kind, start);
        }
    }

    fn settle_comma(&mut self, ends_list: bool) {
        let end = self.scanned.text.len();
        if ends_list {
            self.scanned.open_lists.push(end);
            self.scanned.breaks.push(end);
        } else {
            self.scanned.text.push(',');
            self.mark(Kind::Comma, end);
        }
    }

    fn mark(&mut self, kind: Kind, start: usize) {
        let Scanned { text, marks, breaks, .. } = &mut self.scanned;
        let index = marks.len();
        marks.push(Mark { kind, start, end: text.len(), close: index });
        match (kind, self.groups.last_mut()) {
            (Kind::Paren | Kind::Case | Kind::Begin, _) => self.groups.push((index, 0)),
            (Kind::Close, Some((opener, _))) => {
                marks[*opener].close = index;
                self.groups.pop();
            }
            // Several arms each get a line.
            (Kind::When, Some((_, whens))) => {
                *whens += 1;
                breaks.extend((*whens == 2).then_some(start));
            }
            _ => {}
        }
    }
}
