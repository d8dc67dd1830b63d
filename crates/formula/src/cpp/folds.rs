//! Folds in C++, as loops ahead of the `return`.

use super::Printer;
use crate::fold::{Fold, List, Slice, Source, Total, View};
use crate::magnitude::Magnitude;
use crate::text::{Rank, Text, listed};

impl Printer<'_> {
    /// Works a fold out in a loop ahead of the `return`. That is safe, because a fold cannot fail.
    pub(super) fn fold(&mut self, fold: &Fold) -> Text {
        if let Some((_, value)) = self.folds.iter().find(|(known, _)| known == fold) {
            return value.clone();
        }
        let (head, item) = self.each(&fold.list);
        let outer = self.item.replace((item, Magnitude::of_items(&fold.list, self.names)));
        let body = self.term(&fold.body);
        self.item = outer;
        let int = self.int;
        let value = match fold.total {
            Total::Xor | Total::Sum => {
                let (name, op) =
                    if fold.total == Total::Xor { ("nim_sum", '^') } else { ("sum", '+') };
                let total = self.local(name);
                self.statements.push(format!("{int} {total} = 0;"));
                self.statements.push(format!("{head} {total} {op}= {body};"));
                Text::atom(total)
            }
            Total::Gcd => {
                let all = self.local("common");
                self.statements.push(format!("{int} {all} = 0;"));
                self.statements.push(format!("{head} {all} = gcd_of({all}, {body});"));
                Text::atom(all)
            }
            Total::Max | Total::Min | Total::Distinct | Total::Missing(_) => {
                let set = self.local("values");
                self.statements.push(format!("std::set<{int}> {set};"));
                self.statements.push(format!("{head} {set}.insert({body});"));
                let end = if fold.total == Total::Max { "rbegin" } else { "begin" };
                match fold.total {
                    Total::Distinct => Text::new(Rank::Prefix, format!("({int}){set}.size()")),
                    Total::Missing(first) => Text::atom(format!("least_missing({set}, {first})")),
                    _ => Text::new(Rank::If, format!("{set}.empty() ? 0 : *{set}.{end}()")),
                }
            }
            Total::Before => {
                let count = self.local("leading");
                self.statements.push(format!("{int} {count} = 0;"));
                self.statements.push(format!("{head} {{ if ({body}) break; {count}++; }}"));
                Text::atom(count)
            }
            Total::Balanced(modulus) => {
                let [all, bit, ones] = ["balanced", "bit", "ones"].map(|name| self.local(name));
                self.statements.extend([
                    format!("bool {all} = true;"),
                    format!("for (int {bit} = 0; {bit} < 63; {bit}++) {{"),
                    format!("    {int} {ones} = 0;"),
                    format!("    {head} {ones} += ({} >> {bit}) & 1;", body.at(Rank::Atom)),
                    format!("    if ({ones} % {modulus} != 0) {all} = false;"),
                    "}".into(),
                ]);
                Text::atom(all)
            }
        };
        self.folds.push((fold.clone(), value.clone()));
        value
    }

    /// The variable that holds a source, which is made first if it is not a name as it stands.
    fn source(&mut self, Source { name, view }: Source) -> String {
        let items = self.variables[name].clone();
        let (local, made) = match view {
            View::Items => return items,
            View::Sorted => ("ascending", format!("sorted_copy({items})")),
            View::Counts => ("counts", format!("run_lengths(sorted_copy({items}))")),
            View::Runs(None) => ("runs", format!("run_lengths({items})")),
            View::Runs(Some(of)) => ("runs", format!("run_lengths({items}, true, {of})")),
            View::SortedRuns(of) => {
                ("runs", format!("sorted_copy(run_lengths({items}, true, {of}))"))
            }
        };
        let local = self.local(local);
        self.statements.push(format!("const auto {local} = {made};"));
        local
    }

    /// The head of a loop over the list, and one item.
    fn each(&mut self, list: &List) -> (String, Text) {
        let items = match *list {
            List::Slice(source, _) | List::Gaps(source, _) => self.source(source),
            List::Places(name, _)
            | List::OddPlaces(name)
            | List::Bits(name)
            | List::Mismatches(name) => self.variables[name].clone(),
            List::Names(ref names) => listed(names.iter().map(|&name| &self.variables[name])),
        };
        let (int, x, i) = (self.int, self.unused("x"), self.unused("i"));
        let (size, at) = (format!("({int}){items}.size()"), self.element(&items, &i));
        let up =
            |first, end: &str, step| format!("for ({int} {i} = {first}; {i} < {end}; {i}{step})");
        let down = |last| format!("for ({int} {i} = {size} - {last}; {i} >= 0; {i} -= 2)");
        let places =
            |end, test: String| (format!("{} if ({test})", up(0, end, "++")), Text::atom(&i));
        match *list {
            List::Slice(_, Slice::Whole) => (format!("for ({int} {x} : {items})"), Text::atom(&x)),
            List::Slice(_, Slice::Forwards(skipped)) => (up(skipped, &size, " += 2"), at),
            List::Slice(_, Slice::Backwards(skipped)) => (down(skipped + 1), at),
            List::Names(_) => {
                (format!("for ({int} {x} : std::vector<{int}>{{{items}}})"), Text::atom(&x))
            }
            List::Gaps(_, floor) => {
                let before = self.element(&items, &format!("{i} - 1"));
                (down(1), Text::new(Rank::Sum, format!("{at} - ({i} ? {before} : {floor})")))
            }
            List::Places(_, item) => places(&size, format!("{at} == {item}")),
            List::OddPlaces(_) => places(&size, format!("{at} & 1")),
            List::Bits(_) => places("63", format!("({items} >> {i}) & 1")),
            List::Mismatches(_) => {
                let opposite = self.element(&items, &format!("{size} - 1 - {i}"));
                (up(0, &format!("{size} / 2"), "++"), at.infix("!=", Rank::Compare, &opposite))
            }
        }
    }
}
