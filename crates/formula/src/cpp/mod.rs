//! Terms as C++11 functions that agree with their Python for inputs of up to 10^18.
//!
//! [`Magnitude`] says where a step could pass 64 bits, and where `/` or `%` could meet a negative
//! number, which C++ rounds the other way.

mod helpers;

use crate::fold::{Fold, List, Slice, Total};
use crate::magnitude::Magnitude;
use crate::operator::{Binary, Unary};
use crate::samples::{Kind, Name};
use crate::term::Term;
use crate::text::{Rank, Text, fresh, listed, shared_symbol};
use helpers::{HEADERS, HELPERS, RESERVED};

/// One function for each named term, after the headers and helpers that they need.
pub(crate) fn cpp(functions: &[(&str, &Term)], names: &[Name]) -> String {
    let narrow = functions.iter().all(|(_, term)| Magnitude::of(term, names).fits_64_bits());
    let int = if narrow { "long long" } else { "__int128" };
    let function = |&(name, term): &(&str, &Term)| Printer::new(names, int).function(name, term);
    let mut code = functions.iter().map(function).collect::<Vec<_>>().join("\n\n");
    for (name, helper) in HELPERS.iter().rev() {
        if code.contains(&format!("{name}(")) {
            code = format!("{}\n\n{code}", helper.replace("INT", int));
        }
    }
    let needed = HEADERS.iter().filter(|(_, uses)| uses.iter().any(|used| code.contains(used)));
    let includes = needed.map(|(header, _)| format!("#include <{header}>\n")).collect::<Vec<_>>();
    if includes.is_empty() { code } else { format!("{}\n{code}", includes.concat()) }
}

struct Printer<'a> {
    names: &'a [Name],
    int: &'static str,
    /// The C++ spelling of each name, and then of each local variable.
    variables: Vec<String>,
    /// What must run before the `return`.
    statements: Vec<String>,
    /// The folds that have a variable already.
    folds: Vec<(Fold, Text)>,
    /// The current fold's item.
    item: Option<(Text, Magnitude)>,
}

impl<'a> Printer<'a> {
    fn new(names: &'a [Name], int: &'static str) -> Self {
        let (variables, statements, folds) = Default::default();
        let mut printer = Self { names, int, variables, statements, folds, item: None };
        for name in names {
            let spelling = printer.unused(&name.text);
            printer.variables.push(spelling);
        }
        printer
    }

    fn unused(&self, wanted: &str) -> String {
        fresh(wanted, |name| {
            let helpers = HELPERS.iter().map(|helper| helper.0);
            let variables = self.variables.iter().map(String::as_str);
            RESERVED.split(' ').chain(helpers).chain(variables).any(|taken| taken == name)
        })
    }

    fn function(mut self, name: &str, term: &Term) -> String {
        let parameter = |(name, variable): (&Name, &String)| match name.kind {
            Kind::Int => Some(format!("{} {variable}", self.int)),
            Kind::Tuple => Some(format!("const std::vector<long long>& {variable}")),
            Kind::Text if name.ascii => Some(format!("const std::string& {variable}")),
            Kind::Text => Some(format!("const std::u32string& {variable}")),
            Kind::Other => None,
        };
        let parameters: Vec<_> =
            self.names.iter().zip(&self.variables).filter_map(parameter).collect();
        let value = self.term(term);
        let returned = if term.is_truth() { "bool" } else { self.int };
        self.statements.push(format!("return {value};"));
        let body = self.statements.join("\n    ");
        format!("{returned} {name}({}) {{\n    {body}\n}}", parameters.join(", "))
    }

    fn term(&mut self, term: &Term) -> Text {
        let parts: Vec<Text> = term.children().iter().map(|child| self.term(child)).collect();
        let int = self.int;
        match term {
            Term::Int(int) => Text::int(*int),
            Term::Truth(truth) => Text::atom(truth.to_string()),
            Term::Name(name) => Text::atom(&self.variables[*name]),
            Term::Item => self.item.clone().expect("an item is inside a fold").0,
            Term::Length(name) => {
                Text::new(Rank::Prefix, format!("({int}){}.size()", self.variables[*name]))
            }
            Term::Element(name, index @ 0..) => self.element(*name, &index.to_string()),
            Term::Element(name, index) => {
                self.element(*name, &format!("{}.size() - {}", self.variables[*name], -index))
            }
            Term::Unary(op, _) => unary(*op, &parts[0]),
            Term::Binary(op, sides) => self.binary(*op, sides, &parts[0], &parts[1]),
            Term::If(_) => {
                let (condition, yes) = (parts[0].at(Rank::Compare), parts[1].at(Rank::Compare));
                Text::new(Rank::If, format!("{condition} ? {yes} : {}", parts[2]))
            }
            Term::Among(_, values, inside) => self.among(&parts[0], values, *inside),
            Term::Table(_, values) => {
                let table = self.local("pattern");
                let values = listed(values.iter());
                self.statements.push(format!("static const {int} {table}[] = {{{values}}};"));
                Text::atom(format!("{table}[{}]", parts[0]))
            }
            Term::Except(_, exceptions) => {
                let map = self.local("exceptions");
                let pairs =
                    listed(exceptions.iter().map(|(key, value)| format!("{{{key}, {value}}}")));
                self.statements
                    .push(format!("static const std::map<{int}, {int}> {map} = {{{pairs}}};"));
                Text::atom(format!("value_at({map}, {}, {})", parts[0], parts[1]))
            }
            Term::Fold(fold) => self.fold(fold),
        }
    }

    fn local(&mut self, wanted: &str) -> String {
        let name = self.unused(wanted);
        self.variables.push(name.clone());
        name
    }

    /// An item, widened to the formula's type if it is narrower.
    fn element(&self, name: usize, index: &str) -> Text {
        let element = format!("{}[{index}]", self.variables[name]);
        if self.int == "long long" || self.names[name].kind == Kind::Text {
            return Text::atom(element);
        }
        Text::new(Rank::Prefix, format!("({}){element}", self.int))
    }

    fn among(&mut self, key: &Text, values: &[i64], inside: bool) -> Text {
        const MOST_SPELT_OUT: usize = 3;
        if values.len() > MOST_SPELT_OUT {
            let (set, int, values) = (self.local("listed"), self.int, listed(values.iter()));
            self.statements.push(format!("static const std::set<{int}> {set} = {{{values}}};"));
            let count = Text::atom(format!("{set}.count({key})"));
            return count.infix(if inside { "!=" } else { "==" }, Rank::Compare, &Text::int(0));
        }
        let (test, join, rank) =
            if inside { ("==", "||", Rank::Or) } else { ("!=", "&&", Rank::And) };
        let tests = values.iter().map(|&value| key.infix(test, Rank::Compare, &Text::int(value)));
        tests.reduce(|all, next| all.infix(join, rank, &next)).expect("a set is not empty")
    }

    fn binary(&self, op: Binary, sides: &[Term; 2], left: &Text, right: &Text) -> Text {
        let call = |function: &str| Text::atom(format!("{function}({left}, {right})"));
        let signed = sides.iter().any(|side| match &self.item {
            Some((_, item)) => Magnitude::within(side, self.names, *item).signed,
            None => Magnitude::of(side, self.names).signed,
        });
        match op {
            Binary::Div if signed => call("floor_div"),
            Binary::Mod if signed => call("floor_mod"),
            Binary::Div => left.infix("/", Rank::Product, right),
            Binary::And => left.infix("&&", Rank::And, right),
            Binary::Or => left.infix("||", Rank::Or, right),
            Binary::Min => call(&format!("std::min<{}>", self.int)),
            Binary::Max => call(&format!("std::max<{}>", self.int)),
            Binary::Gcd => call("gcd_of"),
            Binary::LeadingDigit => call("leading_digit"),
            Binary::TrailingZeros => call("trailing_zeros"),
            Binary::DigitSum => call("digit_sum"),
            Binary::ZeckendorfAbove => {
                let (n, limit) = (left.at(Rank::Sum), right.at(Rank::Sum));
                Text::new(Rank::Or, format!("{n} == 0 || lowest_fibonacci({n}) > {limit}"))
            }
            _ => {
                let (symbol, rank) = shared_symbol(op).expect("the rest are spelt alike");
                left.infix(symbol, rank, right)
            }
        }
    }

    /// Works a fold out in a loop ahead of the `return`. That is safe, because a fold cannot fail.
    fn fold(&mut self, fold: &Fold) -> Text {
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
            Total::Max | Total::Min | Total::Distinct => {
                let set = self.local("values");
                self.statements.push(format!("std::set<{int}> {set};"));
                self.statements.push(format!("{head} {set}.insert({body});"));
                let end = if fold.total == Total::Max { "rbegin" } else { "begin" };
                match fold.total {
                    Total::Distinct => Text::new(Rank::Prefix, format!("({int}){set}.size()")),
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

    /// The head of a loop over the list, and one item.
    fn each(&self, list: &List) -> (String, Text) {
        let (int, x, i) = (self.int, self.unused("x"), self.unused("i"));
        let size = |name: usize| format!("({int}){}.size()", self.variables[name]);
        let up = |name, first, step| {
            format!("for ({int} {i} = {first}; {i} < {}; {i}{step})", size(name))
        };
        let down =
            |name, last| format!("for ({int} {i} = {} - {last}; {i} >= 0; {i} -= 2)", size(name));
        let at = |name| self.element(name, &i);
        match *list {
            List::Slice(name, Slice::Whole) => {
                (format!("for ({int} {x} : {})", self.variables[name]), Text::atom(&x))
            }
            List::Slice(name, Slice::Forwards(skipped)) => (up(name, skipped, " += 2"), at(name)),
            List::Slice(name, Slice::Backwards(skipped)) => (down(name, skipped + 1), at(name)),
            List::Names(ref names) => {
                let items = listed(names.iter().map(|&name| &self.variables[name]));
                (format!("for ({int} {x} : std::vector<{int}>{{{items}}})"), Text::atom(&x))
            }
            List::Gaps(name, floor) => {
                let before = self.element(name, &format!("{i} - 1"));
                let gap = format!("{} - ({i} ? {before} : {floor})", at(name));
                (down(name, 1), Text::new(Rank::Sum, gap))
            }
            List::Places(name, item) => {
                (format!("{} if ({} == {item})", up(name, 0, "++"), at(name)), Text::atom(&i))
            }
            List::OddPlaces(name) => {
                (format!("{} if ({} & 1)", up(name, 0, "++"), at(name)), Text::atom(&i))
            }
            List::Bits(name) => {
                let test = format!("({} >> {i}) & 1", self.variables[name]);
                (format!("for ({int} {i} = 0; {i} < 63; {i}++) if ({test})"), Text::atom(&i))
            }
            List::Mismatches(name) => {
                let opposite = self.element(name, &format!("{} - 1 - {i}", size(name)));
                (up(name, 0, "++"), at(name).infix("!=", Rank::Compare, &opposite))
            }
        }
    }
}

fn unary(op: Unary, argument: &Text) -> Text {
    let function = match op {
        Unary::Not => return Text::new(Rank::Not, format!("!{}", argument.at(Rank::Atom))),
        Unary::Negate => return Text::new(Rank::Prefix, format!("-{}", argument.at(Rank::Atom))),
        Unary::Abs => "absolute",
        Unary::BitLength => "bit_length",
        Unary::BitCount => "bit_count",
        Unary::Isqrt => "isqrt",
        Unary::Golden => "golden",
        Unary::IsFibonacci => "is_fibonacci",
        Unary::IsPrime => "is_prime",
        Unary::PrimeFactors => "prime_factors",
        Unary::Divisors => "divisors",
    };
    Text::atom(format!("{function}({argument})"))
}
