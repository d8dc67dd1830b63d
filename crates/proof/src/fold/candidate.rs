//! A formula that may give the values, once it has been read into folds.

use winnable_core::{Attempt, Outcome, Source, Stop, ValueKind};
use winnable_rules::{Datum, Facts, LoadedRules};

use super::coordinates::Coordinates;
use super::function::Function;
use super::reading::{Endings, Reader};
use super::summary::{
    Adder, Class, Summary, Totals, at_least, item, meets, renamed, set_of, worth,
};
use crate::automaton::{Automaton, Space};
use crate::linear::{Linear, Var};

/// Short tuples of small items, the quickest to solve first.
pub(super) fn small_tuples(coordinates: Coordinates) -> impl Iterator<Item = Datum> {
    let sizes = [(1, 16), (2, 7), (3, 4), (4, 3), (5, 2), (6, 2)];
    sizes.into_iter().flat_map(move |(length, values): (u32, i64)| {
        let digits =
            move |word: i64| (0..length).map(move |place| word / values.pow(place) % values);
        (0..values.pow(length)).map(move |word| coordinates.tuple(digits(word)))
    })
}

/// What a formula says of the value of each tuple.
pub(super) struct Valuation {
    pub adder: Adder,
    /// Over the totals and the worth.
    pub graph: Automaton,
    pub function: Function,
    pub kind: ValueKind,
    pub coordinates: Coordinates,
}

impl Valuation {
    pub fn totals(&self, items: &[Datum]) -> Option<Totals> {
        let mut totals = Totals::from_elem(0, self.adder.summary.folds.len());
        for (index, coordinate) in self.coordinates.of(items).enumerate() {
            self.adder.add(&mut totals, Class { index, length: items.len() }, coordinate?)?;
        }
        Some(totals)
    }

    pub fn facts(&self, fields: &[Datum]) -> Option<Facts> {
        let [Datum::Tuple(items)] = fields else { return None };
        let worth = self.function.at(&self.totals(items).filter(|_| !items.is_empty())?)?;
        let grundy = (self.kind == ValueKind::Grundy).then_some(worth);
        Some(Facts { outcome: Some(Outcome::win_if(worth != 0)), grundy, ..Facts::default() })
    }
}

/// A formula that has been read, with `result` over the same totals.
pub(super) struct Candidate {
    pub summary: Summary,

    /// The losses; for Grundy values, the totals with their worth.
    pub goal: Automaton,
    /// Where there must be a move to the goal, unless there is no move in misère play.
    pub owes_a_move: Automaton,
    pub ended: Automaton,
    /// Where the formula or `result` fails, or the two disagree.
    unsound: Automaton,
    pub is_misere: bool,
    pub least: u8,
}

impl Candidate {
    /// `None` if `is_plausible` rejects it.
    pub fn read(
        (rules, endings): (&LoadedRules, &Endings),
        space: Space,
        (formula, kind, coordinates): (&str, ValueKind, Coordinates),
        is_plausible: impl FnOnce(&Valuation) -> bool,
    ) -> Attempt<Option<(Self, Valuation)>> {
        let least = coordinates.least();
        let (mut rules, names) = (rules.clone(), &rules.parsed.fields);
        let expression =
            rules.compile(Source::new("formula", formula), names, space.work.budget())?;
        let mut reader = Reader::new(&rules, space)?;
        let own_worth = Linear::from(reader.worth);
        let graph = if kind == ValueKind::Grundy {
            reader
                .translator
                .scan_expression(&true.into(), &expression, Vec::new())?
                .is_int(&own_worth)
        } else {
            let loses = reader.translator.scan_condition(&true.into(), &expression, Vec::new())?;
            loses
                .and(&own_worth.equals(&0.into()))
                .or(&loses.negated().and(&own_worth.equals(&1.into())))
        };
        let obstacles = reader.obstacles()?;
        let (mut summary, [graph, faults]) = reader.gather([&graph, &obstacles.guard])?;
        let sets = [&endings.wins, &endings.losses, &endings.faults];
        let [wins, losses, result_faults] = summary.absorb(space, &endings.summary, sets)?;
        let function = Function::new(space, &graph, &summary.vars(), worth())?;
        let valuation =
            Valuation { adder: Adder::new(space, &summary)?, graph, function, kind, coordinates };
        if !is_plausible(&valuation) {
            return Ok(None);
        }
        let (graph, reach) =
            (&valuation.graph, summary.reach(space, &at_least(space, least, &[item()])?)?);
        endings.obstacles.require_none(space, &result_faults, &reach)?;
        let (lost, ended) = (space.fix(graph, &[worth()], &[0])?, space.or(&wins, &losses)?);
        let disagrees = space.or(&space.and(&wins, &lost)?, &space.minus(&losses, &lost)?)?;
        let has_no_value = space.or(&faults, &space.not(&space.exists(graph, worth())?)?)?;
        let unsound = space.or(&space.or(&disagrees, &has_no_value)?, &result_faults)?;
        if meets(space, &unsound, &reach)? {
            return Ok(None);
        }
        let (goal, owes_a_move) = if kind == ValueKind::Grundy {
            let is_less = set_of(space, &Linear::from(worth()).less_than(&Var::SPARE.into()))?;
            let exceeds = space.and(&renamed(space, graph, &[(worth(), Var::SPARE)])?, &is_less)?;
            (graph.clone(), space.exists(&exceeds, Var::SPARE)?)
        } else {
            (lost.clone(), space.not(&space.or(&lost, &ended)?)?)
        };
        let is_misere = rules.form.misere;
        Ok(Some((Self { summary, goal, owes_a_move, ended, unsound, is_misere, least }, valuation)))
    }

    /// For games in which a move may leave no item.
    pub fn require_right_when_empty(&self, space: Space) -> Attempt<()> {
        let zero = self.summary.zero(space)?;
        let is_lost = meets(space, &space.fix(&self.goal, &[worth()], &[0])?, &zero)?;
        let is_right = meets(space, &self.ended, &zero)? || is_lost != self.is_misere;
        if is_right && !meets(space, &self.unsound, &zero)? {
            return Ok(());
        }
        Err(Stop::declined("no formula was found that holds for the empty tuple too"))
    }
}
