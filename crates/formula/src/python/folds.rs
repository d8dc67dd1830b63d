//! Folds in Python, each in the plainest words that it has.

use super::Printer;
use crate::fold::{Fold, List, Slice, Source, Total, View};
use crate::operator::Binary;
use crate::term::Term;
use crate::text::{Rank, Text, listed};

impl Printer<'_> {
    /// `all`, `any` or a test for a palindrome, if the term asks whether a count is 0.
    pub(super) fn quantified(&self, term: &Term) -> Option<Text> {
        let Term::Binary(op, sides) = term else { return None };
        let [Term::Fold(fold), Term::Int(0)] = &**sides else { return None };
        let is_zero = match op {
            Binary::Eq | Binary::Le => true,
            Binary::Ne | Binary::Gt => false,
            _ => return None,
        };
        if !fold.sums_truths() {
            return None;
        }
        if let List::Mismatches(name) = fold.list {
            let (name, symbol) = (self.name(name), if is_zero { "==" } else { "!=" });
            return Some(Text::new(Rank::Compare, format!("{name} {symbol} {name}[::-1]")));
        }
        if let Some((items, wanted)) = self.sought(fold) {
            let symbol = if is_zero { "not in" } else { "in" };
            return Some(wanted.infix(symbol, Rank::Compare, &Text::atom(items)));
        }
        let (test, clause) = self.each(&fold.list, &fold.body.among(&[(!is_zero).into()]));
        Some(Text::atom(format!("{}({test} {clause})", if is_zero { "all" } else { "any" })))
    }

    pub(super) fn fold(&self, fold: &Fold) -> Text {
        match (fold.total, self.sought(fold), &fold.body) {
            (Total::Sum, Some((items, wanted)), _) => {
                return Text::atom(format!("{items}.count({wanted})"));
            }
            (Total::Before, Some((items, wanted)), Term::Binary(_, sides))
                if matches!(sides[1], Term::Fold(_)) && self.is_never_empty(&fold.list) =>
            {
                return Text::atom(format!("{items}.index({wanted})"));
            }
            (Total::Sum, _, Term::Int(1)) if let Some(items) = self.iterable(&fold.list) => {
                return Text::atom(format!("len({items})"));
            }
            _ => {}
        }
        let (body, clause) = self.each(&fold.list, &fold.body);
        let plain = self.iterable(&fold.list).filter(|_| fold.body == Term::Item);
        let items = plain.clone().unwrap_or_else(|| format!("{body} {clause}"));
        let list = plain.unwrap_or(format!("[{items}]"));
        Text::atom(match fold.total {
            Total::Xor => format!("xor({items})"),
            Total::Sum => format!("sum({items})"),
            Total::Distinct => format!("len(set({items}))"),
            Total::Gcd => format!("gcd(*{list})"),
            Total::Missing(first) => {
                format!("min(set(range({first}, len({list}) + 2)) - set({items}))")
            }
            Total::Max | Total::Min => {
                let function = if fold.total == Total::Min { "min" } else { "max" };
                match self.is_never_empty(&fold.list) {
                    true => format!("{function}({items})"),
                    false => format!("{function}({list}, default=0)"),
                }
            }
            Total::Before => {
                let ([i, x], all) =
                    (["i", "x"].map(|it| self.variable(it)), self.iterable(&fold.list));
                let all = all.expect("only the items as they stand are looked through");
                let test = body.at(Rank::Or);
                format!("next(({i} for {i}, {x} in enumerate({all}) if {test}), len({all}))")
            }
            Total::Balanced(modulus) => {
                let (bit, body) = (self.variable("bit"), body.at(Rank::Atom));
                let column = format!("sum({body} >> {bit} & 1 {clause})");
                format!("all({column} % {modulus} == 0 for {bit} in range(63))")
            }
        })
    }

    fn is_never_empty(&self, list: &List) -> bool {
        use View::{Counts, Items, Runs};
        matches!(*list, List::Slice(Source { name, view: Items | Counts | Runs(None) }, Slice::Whole)
            if !self.names[name].may_be_empty)
    }

    /// The items and one value, if the body only asks whether an item is that value.
    fn sought(&self, fold: &Fold) -> Option<(String, Text)> {
        let (List::Slice(Source { name, view: View::Items }, _), Term::Binary(Binary::Eq, sides)) =
            (&fold.list, &fold.body)
        else {
            return None;
        };
        let wanted = match &**sides {
            [Term::Item, Term::Int(item)] => self.item_of(*name, *item),
            [Term::Item, other @ Term::Fold(_)] => self.term(other),
            _ => return None,
        };
        Some((self.iterable(&fold.list)?, wanted))
    }

    fn source(&self, Source { name, view }: Source) -> String {
        let (items, [x, run]) = (self.name(name), ["x", "run"].map(|it| self.variable(it)));
        let runs = |of: Option<i64>| {
            let test = of.map(|item| format!(" if {x} == {}", self.item_of(name, item)));
            format!(
                "len(list({run})) for {x}, {run} in groupby({items}){}",
                test.unwrap_or_default()
            )
        };
        match view {
            View::Items => items.into(),
            View::Sorted => format!("sorted({items})"),
            View::Counts => format!("Counter({items}).values()"),
            View::Runs(of) => format!("[{}]", runs(of)),
            View::SortedRuns(of) => format!("sorted({})", runs(Some(of))),
        }
    }

    /// A body at one item of the list, and the `for` clause that binds that.
    fn each(&self, list: &List, body: &Term) -> (Text, String) {
        let (item, clause) = self.clause(list);
        let sequence = match list {
            List::Slice(Source { name, view: View::Items }, _) => Some(*name),
            _ => None,
        };
        (Printer { item, sequence, ..*self }.term(body), clause)
    }

    /// The list as one expression, if it is that simple.
    fn iterable(&self, list: &List) -> Option<String> {
        Some(match list {
            List::Slice(source, slice) => {
                let subscript = match slice {
                    Slice::Whole => String::new(),
                    Slice::Forwards(0) | Slice::Backwards(0) => {
                        format!("[::{}]", if *slice == Slice::Forwards(0) { 2 } else { -2 })
                    }
                    Slice::Forwards(skipped) => format!("[{skipped}::2]"),
                    Slice::Backwards(skipped) => format!("[-{}::-2]", skipped + 1),
                };
                format!("{}{subscript}", self.source(*source))
            }
            List::Names(names) => {
                format!("({})", listed(names.iter().map(|&name| self.name(name))))
            }
            _ => return None,
        })
    }

    /// One item of the list, and the `for` clause that binds it.
    fn clause(&self, list: &List) -> (Text, String) {
        let [x, y, i] = ["x", "y", "i"].map(|wanted| self.variable(wanted));
        let places = |name: usize, test: String| {
            (Text::atom(&i), format!("for {i}, {x} in enumerate({}) if {test}", self.name(name)))
        };
        match *list {
            List::Slice(..) | List::Names(_) => {
                (Text::atom(&x), format!("for {x} in {}", self.iterable(list).unwrap_or_default()))
            }
            List::Gaps(source, floor) => {
                let items = self.source(source);
                let pairs = format!("zip(({floor}, *{items})[-2::-2], {items}[::-2])");
                (Text::new(Rank::Sum, format!("{y} - {x}")), format!("for {x}, {y} in {pairs}"))
            }
            List::Places(name, item) => {
                places(name, format!("{x} == {}", self.item_of(name, item)))
            }
            List::OddPlaces(name) => places(name, format!("{x} % 2")),
            List::Bits(name) => {
                let mask = self.name(name);
                (
                    Text::atom(&i),
                    format!("for {i} in range({mask}.bit_length()) if {mask} >> {i} & 1"),
                )
            }
            List::Mismatches(name) => {
                let pairs =
                    format!("for {x}, {y} in zip({0}[:len({0}) // 2], {0}[::-1])", self.name(name));
                (Text::new(Rank::Compare, format!("{x} != {y}")), pairs)
            }
        }
    }
}
