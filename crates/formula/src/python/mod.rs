//! A term as an expression that `--claim` and `--where` can read.

mod folds;

use winnable_rules::Datum;

use crate::bands::Band;
use crate::operator::{Binary, Unary};
use crate::samples::{Kind, Name};
use crate::term::Term;
use crate::text::{Rank, Text, fresh, listed, shared_symbol};
use crate::vocabulary::Gives;

/// Stands before a function of the rules file until [`respelt`], as it may hide a predefined one.
const OWN: char = '\0';

pub(crate) fn python(term: &Term, names: &[Name]) -> Text {
    Printer { names, whole: term, item: Text::atom(""), sequence: None, spells_out: false }
        .term(term)
}

pub(crate) fn spelt_out(term: &Term, names: &[Name]) -> Text {
    Printer { names, whole: term, item: Text::atom(""), sequence: None, spells_out: true }
        .term(term)
}

/// Puts `spelling` in the place of each predefined function.
pub(crate) fn respelt(python: &str, spelling: &dyn Fn(&str) -> String) -> String {
    let pieces = python.split_inclusive('(').map(|piece| {
        let called = piece.strip_suffix('(').unwrap_or_default();
        match called.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_') {
            before if before.len() == called.len() || before.ends_with(['.', OWN]) => {
                piece.replace(OWN, "")
            }
            before => format!("{before}{}(", spelling(&called[before.len()..])),
        }
    });
    pieces.collect()
}

struct Printer<'a> {
    names: &'a [Name],
    whole: &'a Term,
    /// The spelling of [`Term::Item`].
    item: Text,
    /// The name whose item that is, if it is one as it stands.
    sequence: Option<usize>,
    /// Whether `is_fibonacci`, the one helper that a proof can follow, is written as its body.
    spells_out: bool,
}

impl Printer<'_> {
    fn term(&self, term: &Term) -> Text {
        if let Some(quantified) = self.quantified(term) {
            return quantified;
        }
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
            Term::Among(key, values, inside) => {
                let letters = self.sequence_of(key).and_then(|name| self.letters(name, values));
                let values = letters.unwrap_or(Text::atom(format!("({})", listed(values.iter()))));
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
            Term::Within(_, band) => self.within(&parts[0], *band),
            Term::Constant(constant) => Text::atom(&constant.name),
            Term::Call(helper, _) => {
                let arguments: Vec<_> = parts.into_iter().map(|part| part.text).collect();
                let call = format!("{OWN}{}({})", helper.name, arguments.join(", "));
                Text::atom(if helper.gives == Gives::Items { format!("len({call})") } else { call })
            }
        }
    }

    fn name(&self, name: usize) -> &str {
        &self.names[name].text
    }

    /// A loop variable that hides no name.
    fn variable(&self, wanted: &str) -> String {
        fresh(wanted, |name| {
            self.names.iter().any(|known| known.text == name) || self.whole.mentions(name)
        })
    }

    fn within(&self, int: &Text, Band { ratio, low, high }: Band) -> Text {
        let k = self.variable("k");
        let [low, high] = [low, high].map(|end| match end {
            1 => format!("{ratio}**{k}"),
            _ => format!("{end} * {ratio}**{k}"),
        });
        let each = format!("for {k} in range({}.bit_length())", int.at(Rank::Atom));
        Text::atom(format!("any({low} <= {} < {high} {each})", int.at(Rank::Sum)))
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
        let x = argument.at(Rank::Atom);
        match op {
            Unary::Not => Text::new(Rank::Not, format!("not {x}")),
            Unary::Negate => Text::new(Rank::Prefix, format!("-{x}")),
            Unary::Abs => Text::atom(format!("abs({argument})")),
            Unary::BitLength => Text::atom(format!("{x}.bit_length()")),
            Unary::BitCount => Text::atom(format!("{x}.bit_count()")),
            Unary::Isqrt => Text::atom(format!("isqrt({argument})")),
            Unary::Golden => unreachable!("it is printed from its term"),
            Unary::IsFibonacci if self.spells_out => Text::new(
                Rank::Compare,
                format!("abs(isqrt(5 * {x} ** 2 + 4) ** 2 - 5 * {x} ** 2) == 4"),
            ),
            Unary::IsFibonacci => Text::atom(format!("is_fibonacci({argument})")),
            Unary::IsPrime => Text::atom(format!("is_prime({argument})")),
            Unary::PrimeFactors => Text::atom(format!("len(prime_factors({argument}))")),
            Unary::DistinctPrimes => Text::atom(format!("len(set(prime_factors({argument})))")),
            Unary::Divisors => Text::atom(format!("len(divisors({argument}))")),
        }
    }

    fn binary(&self, op: Binary, sides: &[Term; 2], left: &Text, right: &Text) -> Text {
        if let [item, Term::Int(code)] = sides
            && let Some(name) = self.sequence_of(item)
            && let Some((symbol, Rank::Compare)) = shared_symbol(op)
        {
            return left.infix(symbol, Rank::Compare, &self.item_of(name, *code));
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
            Binary::ZeckendorfAbove => {
                let (f, limit) = (self.variable("f"), right.at(Rank::Sum));
                Text::atom(format!("all({f} > {limit} for {f} in zeckendorf({left}))"))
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

    /// The tuple or string that a term is an item of.
    fn sequence_of(&self, term: &Term) -> Option<usize> {
        match term {
            Term::Element(name, _) => Some(*name),
            Term::Item => self.sequence,
            _ => None,
        }
    }

    /// An item of the tuple or string `name`, as a literal.
    fn item_of(&self, name: usize, item: i64) -> Text {
        self.letters(name, &[item]).unwrap_or(Text::int(item))
    }

    /// Items of `name` as one literal, if it is a string.
    fn letters(&self, name: usize, codes: &[i64]) -> Option<Text> {
        let letters = codes.iter().map(|&code| char::from_u32(code.try_into().ok()?));
        let letters =
            letters.collect::<Option<_>>().filter(|_| self.names[name].kind == Kind::Text);
        Some(Text::atom(Datum::Str(letters?).to_string()))
    }
}
