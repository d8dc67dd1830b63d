//! Terms as C++11 functions that agree with their Python for inputs of up to 10^18.
//!
//! [`Magnitude`] says where a step could pass 64 bits, and where `/` or `%` could meet a negative
//! number, which C++ rounds the other way.

mod folds;
mod helpers;

use crate::bands::Band;
use crate::fold::Fold;
use crate::magnitude::Magnitude;
use crate::operator::{Binary, Unary};
use crate::samples::{Kind, Name};
use crate::term::Term;
use crate::text::{Rank, Text, fresh, listed, shared_symbol};
use crate::vocabulary::{Gives, Helper, Takes};
use helpers::{HEADERS, HELPERS, RESERVED};

/// One function for each named term, after the headers and helpers that they need.
pub(crate) fn cpp(functions: &[(&str, &Term)], names: &[Name]) -> String {
    let narrow = functions.iter().all(|(_, term)| Magnitude::of(term, names).fits_64_bits());
    let int = if narrow { "long long" } else { "__int128" };
    let mut declarations = Vec::new();
    let mut function = |&(name, term): &(&str, &Term)| {
        let mut printer = Printer::new(names, term, int);
        let function = printer.function(name, term);
        declarations.extend(printer.declarations);
        function
    };
    let functions: Vec<_> = functions.iter().map(&mut function).collect();
    declarations.sort_unstable();
    declarations.dedup();
    let mut code = [declarations, functions].concat().join("\n\n");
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
    whole: &'a Term,
    int: &'static str,
    /// The constants and the functions of the rules file that it uses.
    declarations: Vec<String>,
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
    fn new(names: &'a [Name], whole: &'a Term, int: &'static str) -> Self {
        let (declarations, variables, statements, folds) = Default::default();
        let mut printer =
            Self { names, whole, int, declarations, variables, statements, folds, item: None };
        for name in names {
            let spelling = printer.unused(&name.text);
            printer.variables.push(spelling);
        }
        printer
    }

    fn unused(&self, wanted: &str) -> String {
        fresh(wanted, |name| {
            is_reserved(name)
                || self.variables.iter().any(|it| it == name)
                || self.whole.mentions(name)
        })
    }

    /// The type that a name is passed as.
    fn type_of(&self, name: usize) -> Option<&'static str> {
        match self.names[name].kind {
            Kind::Int => Some(self.int),
            Kind::Tuple => Some("const std::vector<long long>&"),
            Kind::Text if self.names[name].ascii => Some("const std::string&"),
            Kind::Text => Some("const std::u32string&"),
            Kind::Other => None,
        }
    }

    fn function(&mut self, name: &str, term: &Term) -> String {
        let parameter = |name| Some(format!("{} {}", self.type_of(name)?, self.variables[name]));
        let parameters: Vec<_> = (0..self.names.len()).filter_map(parameter).collect();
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
            Term::Element(name, index @ 0..) => {
                self.element(&self.variables[*name], &index.to_string())
            }
            Term::Element(name, index) => self.element(
                &self.variables[*name],
                &format!("{}.size() - {}", self.variables[*name], -index),
            ),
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
            Term::Within(_, Band { ratio, low, high }) => {
                Text::atom(format!("in_band({}, {low}, {high}, {ratio})", parts[0]))
            }
            Term::Constant(constant) => {
                let name = fresh(&constant.name, is_reserved);
                self.declarations.push(format!("const {int} {name} = {};", constant.value));
                Text::atom(name)
            }
            Term::Call(helper, _) => self.call(helper, &parts),
        }
    }

    /// The function is only declared, as its author has it already.
    fn call(&mut self, helper: &Helper, arguments: &[Text]) -> Text {
        let (name, meaning) = match helper.gives {
            Gives::Items => (format!("{}_count", helper.name), "the length of "),
            _ => (helper.name.clone(), ""),
        };
        let name =
            fresh(&name, |name| is_reserved(name) || HELPERS.iter().any(|it| name.ends_with(it.0)));
        let types = match helper.takes {
            Takes::Ints(count) => vec![self.int; count],
            Takes::Sequence(sequence) => Vec::from_iter(self.type_of(sequence)),
        };
        let (int, types) = (self.int, types.join(", "));
        self.declarations.push(format!(
            "{int} {name}({types}); // Yours to add: {meaning}`{}` from the rules.",
            helper.name
        ));
        let arguments: Vec<_> = arguments.iter().map(Text::to_string).collect();
        Text::atom(format!("{name}({})", arguments.join(", ")))
    }

    fn local(&mut self, wanted: &str) -> String {
        let name = self.unused(wanted);
        self.variables.push(name.clone());
        name
    }

    /// An item, widened to the formula's type if it is narrower.
    fn element(&self, items: &str, index: &str) -> Text {
        let element = format!("{items}[{index}]");
        if self.int == "long long" {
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
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').chain(HELPERS.iter().map(|helper| helper.0)).any(|taken| taken == name)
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
        Unary::DistinctPrimes => "distinct_primes",
        Unary::Divisors => "divisors",
    };
    Text::atom(format!("{function}({argument})"))
}
