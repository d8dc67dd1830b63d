//! Reads binary automata quickly enough for a million items.

use hashbrown::HashMap;
use smallvec::SmallVec;
use winnable_core::Attempt;

use crate::automaton::{Automaton, DEAD, Point, Relation, Space};
use crate::linear::{Linear, Var};

/// A function with values up to this is worked out by one walk through a table.
const LARGEST_TABULATED: u64 = 1 << 10;
const MOST_STATES: usize = 1 << 14;

/// The states that can be reached, each with the digits of a value that lead there.
type Paths = SmallVec<[(u32, u64); 8]>;

/// The letters of a point, from the highest bit that is set.
fn letters(point: &[u64]) -> impl Iterator<Item = usize> {
    let bits = u64::BITS - point.iter().fold(0, |all, int| all | int).leading_zeros();
    let letter = |bit: u32| point.iter().rfold(0, |all, int| all << 1 | (int >> bit & 1) as usize);
    (0..bits).rev().map(letter)
}

pub(super) fn holds(set: &Automaton, value: impl Fn(Var) -> u64) -> bool {
    let point: Point = set.vars().iter().map(|&var| value(var)).collect();
    let step = |state, letter: usize| Some(set.row(state)[letter]).filter(|&next| next != DEAD);
    letters(&point).try_fold(set.start(), step).is_some_and(|state| set.is_accepting(state))
}

/// The last track of an automaton, as a function of the others.
#[derive(Clone)]
pub(super) struct Function {
    graph: Automaton,
    /// Where the value's digits may lead before the arguments' begin.
    start: Paths,
    largest: u64,
    shortcut: Option<Shortcut>,
}

#[derive(Clone)]
enum Shortcut {
    Identity,
    /// For one argument: the next state for each digit, and the value at each state.
    Table(Vec<[u32; 2]>, Vec<Option<u64>>),
}

impl Function {
    /// The graph is over some of the arguments, and a value that follows them all in order.
    pub fn new(space: Space, graph: &Automaton, arguments: &[Var], value: Var) -> Attempt<Self> {
        let graph = space.project(graph, &[arguments, &[value]].concat())?;
        let large = Linear::from(value).offset(-i128::from(LARGEST_TABULATED) - 1);
        let is_small = space.and(&graph, &space.linear(&large, Relation::NotNegative)?)?.is_empty();
        let largest = if is_small { LARGEST_TABULATED } else { u64::MAX };
        let start = SmallVec::from_elem((graph.start(), 0), 1);
        let mut function = Self { graph, start, largest, shortcut: None };
        function.start =
            (0..u64::BITS).fold(function.start.clone(), |paths, _| function.step(&paths, 0));
        if let [argument] = *arguments {
            let same = Linear::from(argument).minus(&value.into());
            function.shortcut = match function.graph == space.linear(&same, Relation::Zero)? {
                true => Some(Shortcut::Identity),
                false => is_small.then(|| function.tabulated(space)).transpose()?.flatten(),
            };
        }
        Ok(function)
    }

    fn step(&self, paths: &Paths, letter: usize) -> Paths {
        let (mut longer, one) = (Paths::new(), 1 << (self.graph.vars().len() - 1));
        for &(state, value) in paths.iter().filter(|path| path.1 <= self.largest / 2) {
            for (digit, next) in
                [0, 1].map(|digit| (digit, self.graph.row(state)[letter + digit * one]))
            {
                if next != DEAD && longer.iter().all(|path| path.0 != next) {
                    longer.push((next, 2 * value + digit as u64));
                }
            }
        }
        longer
    }

    fn end(&self, paths: &Paths) -> Option<u64> {
        paths.iter().find(|path| self.graph.is_accepting(path.0)).map(|path| path.1)
    }

    fn tabulated(&self, space: Space) -> Attempt<Option<Shortcut>> {
        let (mut states, mut next) = (vec![self.start.clone()], Vec::new());
        let mut numbers = HashMap::<_, _>::from([(self.start.clone(), 0)]);
        while let Some(paths) = states.get(next.len()).cloned() {
            if states.len() > MOST_STATES {
                return Ok(None);
            }
            space.work.spend(16 + paths.len() * paths.len())?;
            next.push([0, 1].map(|digit| {
                let mut longer = self.step(&paths, digit);
                longer.sort_unstable();
                *numbers.entry(longer).or_insert_with_key(|longer| {
                    states.push(longer.clone());
                    states.len() as u32 - 1
                })
            }));
        }
        Ok(Some(Shortcut::Table(next, states.iter().map(|paths| self.end(paths)).collect())))
    }

    /// `None` where there is no value within 64 bits.
    #[inline]
    pub fn at(&self, point: &[u64]) -> Option<u64> {
        match &self.shortcut {
            Some(Shortcut::Identity) => Some(point[0]),
            Some(Shortcut::Table(next, values)) => {
                let (mut state, mut bit) = (0, u64::BITS - point[0].leading_zeros());
                while bit > 0 && next[state] != [state as u32; 2] {
                    bit -= 1;
                    state = next[state][(point[0] >> bit & 1) as usize] as usize;
                }
                values[state]
            }
            None => {
                let step = |paths, letter| self.step(&paths, letter);
                self.end(&letters(point).fold(self.start.clone(), step))
            }
        }
    }
}
