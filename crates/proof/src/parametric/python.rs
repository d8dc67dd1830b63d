//! A formula as Python in the rules language.

use super::formula::{Atom, Form, Heap, Leaf, Literal, Piece};
use crate::automaton::Relation;

impl Form {
    /// What is added comes before what is taken away.
    pub fn python(&self, names: &[String]) -> String {
        let term = |(&factor, name): (&i64, &String)| match factor.abs() {
            1 => (factor, name.clone()),
            size => (factor, format!("{size} * {name}")),
        };
        let mut terms: Vec<_> = self.factors.iter().zip(names).map(term).collect();
        terms.sort_by_key(|term| term.0 < 0);
        terms.push((self.constant, self.constant.abs().to_string()));
        let mut text = String::new();
        for (sign, term) in terms.into_iter().filter(|term| term.0 != 0) {
            text += match (text.is_empty(), sign > 0) {
                (true, true) => "",
                (true, false) => "-",
                (false, true) => " + ",
                (false, false) => " - ",
            };
            text += &term;
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// In brackets, unless it is one name or number.
    fn operand(&self, names: &[String]) -> String {
        let text = self.python(names);
        let is_single = self.size() == 0
            || (self.constant == 0 && self.factors.iter().sum::<i64>() == 1 && self.size() == 1);
        if is_single { text } else { format!("({text})") }
    }
}

impl Literal {
    pub fn python(&self, names: &[String], divisor: &Form) -> String {
        let sign = if self.holds { "==" } else { "!=" };
        let (form, sign) = match &self.atom {
            Atom::Odd(form) => {
                return format!(
                    "{} // {} % 2 {sign} 1",
                    form.operand(names),
                    divisor.operand(names)
                );
            }
            Atom::Is(form, Relation::MultipleOf(modulus)) => {
                let residue = i128::from(-form.constant).rem_euclid(*modulus);
                return format!(
                    "{} % {modulus} {sign} {residue}",
                    form.offset(-form.constant).operand(names)
                );
            }
            Atom::Is(form, Relation::Zero) => (form, sign),
            Atom::Is(form, Relation::NotNegative) => (form, if self.holds { ">=" } else { "<" }),
        };
        let side = |sign: i64, constant| {
            Form {
                factors: form.factors.iter().map(|factor| (sign * factor).max(0)).collect(),
                constant,
            }
            .python(names)
        };
        format!("{} {sign} {}", side(1, 0), side(-1, -form.constant))
    }
}

impl Piece {
    /// Empty for the last piece.
    pub fn condition(&self, names: &[String]) -> String {
        self.all_of(&self.conditions, names)
    }

    fn all_of(&self, literals: &[Literal], names: &[String]) -> String {
        literals
            .iter()
            .map(|literal| literal.python(names, &self.divisor))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// A heap's coordinate.
    pub fn reduced(&self, heap: Heap, names: &[String]) -> String {
        let (height, period) = (heap.height(names.len()), self.period.operand(names));
        let factors =
            height.factors.iter().zip(&self.preperiod.factors).map(|(own, less)| own - less);
        let past =
            Form { factors: factors.collect(), constant: -self.preperiod.constant }.operand(names);
        let (height, from) = (height.python(names), self.preperiod.python(names));
        if self.period.as_constant() == Some(1) {
            return format!("{height} if {height} < {from} else {from}");
        }
        let before = if from == "0" { String::new() } else { format!("{from} + ") };
        format!("{height} if {height} < {from} else {before}{past} % {period}")
    }

    /// The value, over the names of the coordinates.
    pub fn choice(&self, names: &[String], constant: impl Fn(i64) -> String) -> String {
        let leaf = |Leaf { form, is_quotient }: &Leaf| match form.as_constant() {
            _ if *is_quotient => {
                format!("{} // {}", form.operand(names), self.divisor.operand(names))
            }
            Some(value) => constant(value),
            None => form.python(names),
        };
        let rules = self.rules.iter().map(|rule| match &rule.conditions[..] {
            [] => leaf(&rule.leaf),
            conditions => {
                format!("{} if {} else ", leaf(&rule.leaf), self.all_of(conditions, names))
            }
        });
        rules.collect()
    }

    /// The value as one expression over the cells.
    pub fn python(&self, heaps: &[Heap], names: &[String]) -> String {
        let (mut coordinates, mut steps) = (names.to_vec(), String::new());
        for heap in heaps {
            coordinates[heap.cell] += "_reduced";
            steps += &format!("({} := {}), ", coordinates[heap.cell], self.reduced(*heap, names));
        }
        format!("({steps}{})[-1]", self.choice(&coordinates, |value| value.to_string()))
    }
}
