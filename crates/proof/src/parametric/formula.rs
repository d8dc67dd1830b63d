//! The values of a game as a formula, whose periods and divisors are linear in the parameters.
//!
//! The *cells* of a position are its fields, and then `turn` if the game is sided. Its
//! *coordinates* are the same, but with each heap's height reduced by the period.

use crate::automaton::Relation;
use crate::linear::Linear;
use crate::logic::Formula;

/// A constant plus multiples of the cells, or of the coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Form {
    pub factors: Vec<i64>,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Atom {
    Is(Form, Relation),
    /// The form's quotient by the piece's divisor is odd.
    Odd(Form),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Literal {
    pub atom: Atom,
    pub holds: bool,
}

/// A Grundy value, or the index of an outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Leaf {
    pub form: Form,
    /// Whether it is the form's quotient by the piece's divisor.
    pub is_quotient: bool,
}

/// The first rule whose conditions hold gives the value. The last has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    pub conditions: Vec<Literal>,
    pub leaf: Leaf,
}

/// The values under some of the parameters: those that meet its conditions and no earlier piece's.
/// All but its rules are over the parameters alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub conditions: Vec<Literal>,
    pub preperiod: Form,
    pub period: Form,
    pub divisor: Form,
    pub rules: Vec<Rule>,
}

/// A cell that no move raises, or else that none lowers and that counts up to the cell `limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Heap {
    pub cell: usize,
    pub limit: Option<usize>,
}

impl Heap {
    /// The cell that grows with the height, if nothing else changes.
    pub fn axis(self) -> usize {
        self.limit.unwrap_or(self.cell)
    }

    pub fn height(self, cells: usize) -> Form {
        let mut form = Form::of_cell(cells, self.axis());
        form.factors[self.cell] -= i64::from(self.limit.is_some());
        form
    }
}

impl Form {
    pub fn constant(cells: usize, constant: i64) -> Self {
        Self { factors: vec![0; cells], constant }
    }

    pub fn of_cell(cells: usize, cell: usize) -> Self {
        Self { factors: (0..cells).map(|index| (index == cell).into()).collect(), constant: 0 }
    }

    /// Every form with no constant whose factors for these cells are in a range, the simplest first.
    pub fn all(
        cells: usize,
        used: &[usize],
        factors: std::ops::RangeInclusive<i64>,
        largest: i64,
    ) -> Vec<Self> {
        let mut forms = vec![Self::constant(cells, 0)];
        for &cell in used {
            let with = |form: &Self, factor| {
                let mut form = form.clone();
                form.factors[cell] = factor;
                form
            };
            forms = forms
                .iter()
                .flat_map(|form| factors.clone().map(move |it| with(form, it)))
                .collect();
            forms.retain(|form| form.size() <= largest);
        }
        forms.sort_by_key(|form| (form.size(), -form.factors.iter().sum::<i64>()));
        forms
    }

    pub fn offset(&self, by: i64) -> Self {
        Self { factors: self.factors.clone(), constant: self.constant + by }
    }

    /// The sum of the sizes of its factors.
    pub fn size(&self) -> i64 {
        self.factors.iter().map(|factor| factor.abs()).sum()
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.size() == 0).then_some(self.constant)
    }

    pub fn at(&self, cells: &[i128]) -> i128 {
        let terms = self.factors.iter().zip(cells).map(|(&factor, cell)| i128::from(factor) * cell);
        terms.sum::<i128>() + i128::from(self.constant)
    }

    pub fn of(&self, cells: &[Linear]) -> Linear {
        let terms = self.factors.iter().zip(cells);
        terms
            .fold(self.constant.into(), |sum, (&factor, cell)| sum.plus(&cell.times(factor.into())))
    }
}

impl Literal {
    pub fn at(&self, cells: &[i128], divisor: i128) -> bool {
        self.holds
            == match &self.atom {
                Atom::Is(form, relation) => relation.holds(form.at(cells)),
                Atom::Odd(form) => form.at(cells).div_euclid(divisor) & 1 == 1,
            }
    }

    /// Where it may hold, if all that is known of a quotient is that `0` and `anchor` are even
    /// multiples of the divisor.
    pub fn may_hold(&self, cells: &[Linear], divisor: &Linear, anchor: &Linear) -> Formula {
        match &self.atom {
            Atom::Is(form, relation) if self.holds => form.of(cells).is(*relation),
            Atom::Is(form, relation) => form.of(cells).is(*relation).negated(),
            Atom::Odd(form) => {
                let dividend = form.of(cells);
                let is_in = |(base, block): (&Linear, i128)| {
                    let low = base.plus(&divisor.times(block));
                    low.at_most(&dividend).and(&dividend.less_than(&low.plus(divisor)))
                };
                let zero = Linear::default();
                let blocks = (-1..=2).map(|block| (anchor, block)).chain([(&zero, 0), (&zero, 1)]);
                Formula::any(blocks.filter(|(_, block)| (block & 1 == 1) != self.holds).map(is_in))
                    .negated()
            }
        }
    }

    pub fn negated(&self) -> Self {
        Self { atom: self.atom.clone(), holds: !self.holds }
    }
}

impl Piece {
    pub fn has_parity(&self) -> bool {
        self.rules
            .iter()
            .flat_map(|rule| &rule.conditions)
            .any(|it| matches!(it.atom, Atom::Odd(_)))
    }

    pub fn has_quotient(&self) -> bool {
        self.rules.iter().any(|rule| rule.leaf.is_quotient)
    }

    /// How many periods are taken off a height.
    pub fn periods_in(&self, height: i128, cells: &[i128]) -> i128 {
        (height - self.preperiod.at(cells)).max(0) / self.period.at(cells)
    }

    pub fn coordinates(&self, heaps: &[Heap], cells: &[i128]) -> Vec<i128> {
        let mut coordinates = cells.to_vec();
        for heap in heaps {
            let height = heap.height(cells.len()).at(cells);
            coordinates[heap.axis()] = 0;
            coordinates[heap.cell] =
                height - self.periods_in(height, cells) * self.period.at(cells);
        }
        coordinates
    }

    pub fn value(&self, heaps: &[Heap], cells: &[i128]) -> i128 {
        let (at, divisor) = (self.coordinates(heaps, cells), self.divisor.at(cells));
        let applies = |rule: &&Rule| rule.conditions.iter().all(|literal| literal.at(&at, divisor));
        self.rules.iter().find(applies).expect("the last rule always applies").leaf.at(&at, divisor)
    }
}

impl Leaf {
    pub fn at(&self, coordinates: &[i128], divisor: i128) -> i128 {
        self.form.at(coordinates).div_euclid(if self.is_quotient { divisor } else { 1 })
    }
}

/// The piece that these cells belong to.
pub(super) fn piece_at<'p>(pieces: &'p [Piece], cells: &[i128]) -> Option<&'p Piece> {
    pieces.iter().find(|piece| piece.conditions.iter().all(|literal| literal.at(cells, 1)))
}

/// Where a position belongs to the last of these pieces.
pub(super) fn is_in_last(pieces: &[Piece], cells: &[Linear]) -> Formula {
    let unused = Linear::default();
    Formula::all(pieces.iter().enumerate().map(|(index, piece)| {
        let holds =
            Formula::all(piece.conditions.iter().map(|it| it.may_hold(cells, &unused, &unused)));
        if index + 1 == pieces.len() { holds } else { holds.negated() }
    }))
}
