//! A term as a Python expression that needs no import and no helper in a rules file.

use winnable_rules::Datum;

use crate::fold::{Fold, List, Slice, Total};
use crate::operator::{Binary, Unary};
use crate::samples::{Kind, Name};
use crate::term::Term;
use crate::text::{Rank, Text, fresh, listed, shared_symbol};

pub(crate) fn python(term: &Term, names: &[Name]) -> Text {
    Printer { names, item: Text::atom("") }.term(term)
}

struct Printer<'a> {
    names: &'a [Name],
    /// The spelling of [`Term::Item`].
    item: Text,
}

impl Printer<'_> {
    fn term(&self, term: &Term) -> Text {
        let parts: Vec<Text> = term.children().iter().map(|child| self.term(child)).collect();
        match term {
            Term::Int(int) => Text::int(*int),
            Term::Truth(truth) => Text::atom(Datum::Bool(*truth).to_string()),
            Term::Name(name) => Text::atom(self.name(*name)),
            Term::Item => self.item.clone(),
            Term::Length(name) => Text::atom(format!("len({})", self.name(*name))),
            Term::Element(name, index) => Text::atom(format!("{}[{index}]", self.name(*name))),
            Term::Unary(Unary::Golden, inner) => self.golden(inner),
            Term::Unary(op, _) => self.unary(*op, &parts[0]),
            Term::Binary(op, sides) => self.binary(*op, sides, &parts[0], &parts[1]),
            Term::If(_) => {
                let (condition, yes) = (parts[0].at(Rank::Or), parts[1].at(Rank::Or));
                Text::new(Rank::If, format!("{yes} if {condition} else {}", parts[2]))
            }
            Term::Among(_, values, inside) => {
                let values = Text::atom(format!("({})", listed(values.iter())));
                parts[0].infix(if *inside { "in" } else { "not in" }, Rank::Compare, &values)
            }
            Term::Table(_, values) => {
                Text::atom(format!("({})[{}]", listed(values.iter()), parts[0]))
            }
            Term::Except(_, exceptions) => {
                let entries =
                    listed(exceptions.iter().map(|(key, value)| format!("{key}: {value}")));
                Text::atom(format!("{{{entries}}}.get({}, {})", parts[0], parts[1]))
            }
            Term::Fold(fold) => self.fold(fold),
        }
    }

    fn name(&self, name: usize) -> &str {
        &self.names[name].text
    }

    /// A loop variable that hides no name.
    fn variable(&self, wanted: &str) -> String {
        fresh(wanted, |name| self.names.iter().any(|known| known.text == name))
    }

    fn golden(&self, argument: &Term) -> Text {
        let x = self.term(argument);
        let square = match argument {
            Term::Name(_) | Term::Item if x.rank == Rank::Atom => format!("{x} * {x}"),
            Term::Unary(Unary::Abs, inner) => format!("{} ** 2", self.term(inner).at(Rank::Atom)),
            _ => format!("{} ** 2", x.at(Rank::Atom)),
        };
        Text::new(Rank::Product, format!("({} + isqrt(5 * {square})) // 2", x.at(Rank::Sum)))
    }

    fn unary(&self, op: Unary, argument: &Text) -> Text {
        let (x, d, p) = (argument.at(Rank::Atom), self.variable("d"), self.variable("p"));
        match op {
            Unary::Not => Text::new(Rank::Not, format!("not {x}")),
            Unary::Negate => Text::new(Rank::Prefix, format!("-{x}")),
            Unary::Abs => Text::atom(format!("abs({argument})")),
            Unary::BitLength => Text::atom(format!("{x}.bit_length()")),
            Unary::BitCount => Text::atom(format!("{x}.bit_count()")),
            Unary::Isqrt => Text::atom(format!("isqrt({argument})")),
            Unary::Golden => unreachable!("it is printed from its term"),
            // Gessel's test: 5x² + 4 or 5x² - 4 is a square.
            Unary::IsFibonacci => Text::new(
                Rank::Compare,
                format!("abs(isqrt(5 * {x} ** 2 + 4) ** 2 - 5 * {x} ** 2) == 4"),
            ),
            Unary::IsPrime => Text::new(
                Rank::And,
                format!("{x} > 1 and all({x} % {d} for {d} in range(2, isqrt({x}) + 1))"),
            ),
            // Counts the divisors that are powers of their own least prime.
            Unary::PrimeFactors => Text::atom(format!(
                "sum(pow(next({p} for {p} in range(2, {d} + 1) if {d} % {p} == 0), {d}, {d}) == 0 \
                 for {d} in range(2, {x} + 1) if {x} % {d} == 0)"
            )),
            Unary::Divisors => {
                Text::atom(format!("sum({x} % {d} == 0 for {d} in range(1, {x} + 1))"))
            }
        }
    }

    fn binary(&self, op: Binary, sides: &[Term; 2], left: &Text, right: &Text) -> Text {
        if let [Term::Element(name, _), Term::Int(code)] = sides
            && let Some((symbol, Rank::Compare)) = shared_symbol(op)
        {
            return left.infix(symbol, Rank::Compare, &self.item_of(*name, *code));
        }
        match op {
            Binary::Div => left.infix("//", Rank::Product, right),
            Binary::And => left.infix("and", Rank::And, right),
            Binary::Or => left.infix("or", Rank::Or, right),
            Binary::Min | Binary::Max => {
                let function = if op == Binary::Min { "min" } else { "max" };
                Text::atom(format!("{function}({})", self.arguments(op, sides)))
            }
            Binary::Gcd => Text::atom(format!("gcd({left}, {right})")),
            Binary::LeadingDigit | Binary::TrailingZeros | Binary::DigitSum => {
                let Term::Int(base) = sides[1] else { unreachable!("a base is a constant") };
                let (k, places) = (self.variable("k"), i64::MAX.ilog(base) + 1);
                let shifted = format!("{} // {base}**{k}", left.at(Rank::Product));
                let each = format!("for {k} in range({places})");
                Text::atom(match op {
                    Binary::LeadingDigit => format!("next({shifted} {each} if {shifted} < {base})"),
                    Binary::TrailingZeros => format!("next({k} {each} if {shifted} % {base})"),
                    _ => format!("sum({shifted} % {base} {each})"),
                })
            }
            // With the Fibonacci number F(j) as the lowest term of n, floor((n + k)φ) - floor(kφ)
            // first changes at k = F(j + 1).
            Binary::ZeckendorfAbove => {
                let (n, limit, k) = (left.at(Rank::Atom), right.at(Rank::Atom), self.variable("k"));
                let step =
                    format!("({n}+{k}+isqrt(5*({n}+{k})**2))//2 - ({k}+isqrt(5*{k}*{k}))//2");
                let end = format!("({limit}+1+isqrt(5*({limit}+1)**2))//2");
                Text::new(Rank::Compare, format!("len({{{step} for {k} in range(1, {end})}}) < 2"))
            }
            _ => {
                let (symbol, rank) = shared_symbol(op).expect("the rest are spelt alike");
                left.infix(symbol, rank, right)
            }
        }
    }

    /// The operands of nested uses of `op`, as one list.
    fn arguments(&self, op: Binary, sides: &[Term; 2]) -> String {
        let argument = |side: &Term| match side {
            Term::Binary(inner, sides) if *inner == op => self.arguments(op, sides),
            _ => self.term(side).text,
        };
        sides.each_ref().map(argument).join(", ")
    }

    /// An item of the tuple or string `name`, as a literal.
    fn item_of(&self, name: usize, item: i64) -> Text {
        match u32::try_from(item).ok().and_then(char::from_u32) {
            Some(character) if self.names[name].kind == Kind::Text => {
                Text::atom(Datum::Str(character.into()).to_string())
            }
            _ => Text::int(item),
        }
    }

    fn fold(&self, fold: &Fold) -> Text {
        if let Some(count) = self.count(fold) {
            return count;
        }
        let (item, clause) = self.clause(&fold.list);
        let body = Printer { names: self.names, item }.term(&fold.body);
        let plain = self.iterable(&fold.list).filter(|_| fold.body == Term::Item);
        let items = plain.clone().unwrap_or_else(|| format!("{body} {clause}"));
        Text::atom(match fold.total {
            Total::Xor => format!("xor({items})"),
            Total::Sum => format!("sum({items})"),
            Total::Distinct => format!("len(set({items}))"),
            Total::Max | Total::Min => {
                let function = if fold.total == Total::Min { "min" } else { "max" };
                match fold.list {
                    List::Slice(name, Slice::Whole) if !self.names[name].may_be_empty => {
                        format!("{function}({items})")
                    }
                    _ => {
                        format!("{function}({}, default=0)", plain.unwrap_or(format!("[{items}]")))
                    }
                }
            }
            Total::Before => format!("([{items}] + [True]).index(True)"),
            Total::Balanced(modulus) => {
                let (bit, body) = (self.variable("bit"), body.at(Rank::Atom));
                let column = format!("sum({body} >> {bit} & 1 {clause})");
                format!("all({column} % {modulus} == 0 for {bit} in range(63))")
            }
        })
    }

    /// `heaps.count(x)`, if the fold comes to that.
    fn count(&self, fold: &Fold) -> Option<Text> {
        let (Total::Sum, List::Slice(name, _), Term::Binary(Binary::Eq, sides)) =
            (fold.total, &fold.list, &fold.body)
        else {
            return None;
        };
        let wanted = match &**sides {
            [Term::Item, Term::Int(item)] => self.item_of(*name, *item),
            [Term::Item, other @ Term::Fold(_)] => self.term(other),
            _ => return None,
        };
        Some(Text::atom(format!("{}.count({wanted})", self.iterable(&fold.list)?)))
    }

    /// The list as one expression, if it is that simple.
    fn iterable(&self, list: &List) -> Option<String> {
        Some(match list {
            List::Slice(name, slice) => {
                let subscript = match slice {
                    Slice::Whole => String::new(),
                    Slice::Forwards(0) | Slice::Backwards(0) => {
                        format!("[::{}]", if *slice == Slice::Forwards(0) { 2 } else { -2 })
                    }
                    Slice::Forwards(skipped) => format!("[{skipped}::2]"),
                    Slice::Backwards(skipped) => format!("[-{}::-2]", skipped + 1),
                };
                format!("{}{subscript}", self.name(*name))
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
            List::Gaps(name, floor) => {
                let name = self.name(name);
                let pairs = format!("zip((({floor},) + {name})[-2::-2], {name}[::-2])");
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
                let pairs = format!("for {x}, {y} in zip({0}, {0}[::-1])", self.name(name));
                (Text::new(Rank::Compare, format!("{x} != {y}")), pairs)
            }
        }
    }
}
