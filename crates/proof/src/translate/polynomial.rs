//! Products of ints. They have no automaton, but they can be added up over the members of one.

use std::collections::BTreeMap;

use winnable_core::{Attempt, Player};
use winnable_rules::Expression;
use winnable_rules::ir::{BinaryOp, Fact, UnaryOp};
use winnable_rules::runtime::Tag;

use super::operation::Operation;
use super::{Case, Ground, Symbolic, Translator, fault, untranslatable};
use crate::linear::{Linear, Var};
use crate::logic::Formula;

const HIGHEST_DEGREE: usize = 4;

/// The coefficient of each product of variables, which are in order.
#[derive(Clone, PartialEq)]
pub(crate) struct Polynomial(pub BTreeMap<Vec<Var>, i128>);

impl From<Linear> for Polynomial {
    fn from(form: Linear) -> Self {
        let terms = form.terms().iter().map(|&(var, factor)| (vec![var], factor));
        Self(terms.chain([(Vec::new(), form.constant())]).filter(|term| term.1 != 0).collect())
    }
}

impl Polynomial {
    fn of(case: &Case) -> Option<Self> {
        match case {
            Case::Polynomial(polynomial) => Some(polynomial.clone()),
            _ => case.as_linear().map(Self::from),
        }
    }

    /// Adds the product of two others. `None` if a degree or a coefficient grows too large.
    fn plus_product(mut self, a: &Self, b: &Self) -> Option<Self> {
        for (x, y) in a.0.iter().flat_map(|x| b.0.iter().map(move |y| (x, y))) {
            let mut vars = [&x.0[..], y.0].concat();
            vars.sort_unstable();
            let sum = self.0.entry(Some(vars).filter(|v| v.len() <= HIGHEST_DEGREE)?).or_default();
            *sum = sum.checked_add(x.1.checked_mul(*y.1)?)?;
        }
        Some(self)
    }
}

impl Translator<'_> {
    /// The value of an expression that is to be added up, as cases that cover `context`. With
    /// `expands`, products are multiplied out, and so cannot be used for the golden ratio.
    pub fn summands(
        &mut self,
        context: &Formula,
        (expression, expands): (&Expression, bool),
        turn: Player,
        values: &[Ground],
        facts: Vec<(Fact, Symbolic)>,
    ) -> Attempt<Vec<(Formula, Polynomial)>> {
        let mut summands = Vec::new();
        self.expands_products = expands;
        let done = self.with_value(context, expression, turn, values, facts, |this, value| {
            this.add_summands(value.cases().to_vec(), &mut summands)
        });
        self.expands_products = false;
        done.map(|()| summands)
    }

    fn add_summands(
        &mut self,
        cases: Vec<(Formula, Case)>,
        summands: &mut Vec<(Formula, Polynomial)>,
    ) -> Attempt<Symbolic> {
        self.fork(cases, |this, case| match (Polynomial::of(&case), &case) {
            (Some(polynomial), _) => {
                summands.push((this.path.condition.clone(), polynomial));
                Ok(Symbolic::none())
            }
            (_, Case::Known(value)) if value.tag != Tag::Big => Err(fault("this is not an int")),
            (_, Case::BitStatistic(statistic)) => match this.few_counts(statistic)? {
                Some(cases) => this.add_summands(cases, summands),
                None => Err(untranslatable("a count of bits that has no bound")),
            },
            _ => Err(untranslatable("this term of a sum")),
        })
    }

    pub(super) fn on_polynomials(
        &mut self,
        operation: Operation,
        operands: &[Case],
    ) -> Attempt<Option<Symbolic>> {
        use BinaryOp::{Add, Mul, Pow, Sub};
        let is_product = matches!(
            (operation, operands),
            (Operation::Binary(Mul), [Case::Int(_), Case::Int(_)])
                | (Operation::Binary(Pow), [Case::Int(_), Case::Known(_)])
        );
        let has_product = operands.iter().any(|case| matches!(case, Case::Polynomial(_)));
        if !self.expands_products || !(is_product || has_product) {
            return Ok(None);
        }
        let [zero, one, minus_one] = [0, 1, -1].map(|int| Polynomial::from(Linear::from(int)));
        let polynomials: Option<Vec<_>> = operands.iter().map(Polynomial::of).collect();
        let result = match (operation, polynomials.as_deref()) {
            (Operation::Binary(Add), Some([a, b])) => a.clone().plus_product(b, &one),
            (Operation::Binary(Sub), Some([a, b])) => a.clone().plus_product(b, &minus_one),
            (Operation::Binary(Mul), Some([a, b])) => zero.plus_product(a, b),
            (Operation::Unary(UnaryOp::Negate), Some([a])) => zero.plus_product(a, &minus_one),
            (Operation::Binary(Pow), Some([a, _])) => operands[1]
                .as_constant()
                .filter(|exponent| (0..=HIGHEST_DEGREE as i64).contains(exponent))
                .and_then(|exponent| {
                    (0..exponent).try_fold(one, |power, _| zero.clone().plus_product(&power, a))
                }),
            _ => None,
        };
        let result = result.ok_or_else(|| untranslatable("this use of a product"))?;
        self.space.work.spend(100 * result.0.len())?;
        Ok(Some(Case::Polynomial(result).into()))
    }
}
