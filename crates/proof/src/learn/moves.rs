//! Lists a position's moves by walking an edge's automaton along the position's digits.
//!
//! This costs about a step for each move, however slowly the rules' own loops find them.

use winnable_core::{Attempt, Stop};

use crate::automaton::{DEAD, Numeration, Point, Space};
use crate::game::Edge;
use crate::work::Work;

/// How many more digits than its source a move's target may have.
const MOST_GROWTH: usize = 100;

/// An edge, arranged by the letters of its source.
pub(super) struct Walker {
    pub edge: Edge,
    source_letters: usize,
    /// For each state and source letter, where its steps start.
    starts: Vec<u32>,
    /// A target letter, and the next state.
    steps: Vec<(u32, u32)>,
    growth: usize,
}

/// A set of words in which the root loops on the letter 0, so that leading zeros do not matter.
pub(super) struct Trie {
    letters: usize,
    /// A row for each node. Node 0 is no node, and node 1 is the root.
    children: Vec<u32>,
    is_member: Vec<bool>,
}

impl Trie {
    pub fn new(letters: usize) -> Self {
        let mut children = vec![0; 2 * letters];
        children[letters] = 1;
        Self { letters, children, is_member: vec![false; 2] }
    }

    pub fn bytes(&self) -> usize {
        self.children.capacity() * size_of::<u32>()
    }

    pub fn insert(&mut self, word: &[usize]) {
        let mut node = 1;
        for &letter in word {
            let cell = node * self.letters + letter;
            if self.children[cell] == 0 {
                self.children[cell] = self.is_member.len() as u32;
                self.children.resize(self.children.len() + self.letters, 0);
                self.is_member.push(false);
            }
            node = self.children[cell] as usize;
        }
        self.is_member[node] = true;
    }
}

impl Walker {
    pub fn new(space: Space, edge: &Edge) -> Attempt<Self> {
        let relation = &edge.relation;
        let mut spellings = vec![Vec::new(); space.letters(edge.sources.len())?];
        let targets = space.restriction(relation.vars(), &edge.targets)?;
        for (letter, source) in
            space.restriction(relation.vars(), &edge.sources)?.into_iter().enumerate()
        {
            spellings[source].push(letter);
        }
        let (mut starts, mut steps) = (vec![0], Vec::new());
        for row in (0..relation.states() as u32).map(|state| relation.row(state)) {
            space.work.spend(row.len())?;
            for letters in &spellings {
                let live = letters.iter().filter(|&&letter| row[letter] != DEAD);
                steps.extend(live.map(|&letter| (targets[letter] as u32, row[letter])));
                starts.push(steps.len() as u32);
            }
        }
        let mut walker =
            Self { edge: edge.clone(), source_letters: spellings.len(), starts, steps, growth: 0 };
        let begun = walker.steps(relation.start(), 0).iter().filter(|step| step.0 != 0);
        let mut states: Vec<u32> = begun.map(|step| step.1).collect();
        while !states.is_empty() && walker.growth < MOST_GROWTH {
            walker.growth += 1;
            states = states
                .iter()
                .flat_map(|&state| walker.steps(state, 0))
                .map(|step| step.1)
                .collect();
            states.sort_unstable();
            states.dedup();
        }
        Ok(walker)
    }

    #[inline]
    fn steps(&self, state: u32, source: usize) -> &[(u32, u32)] {
        let index = state as usize * self.source_letters + source;
        &self.steps[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The letter of a source word, padded by [`Self::growth`], that has `left` letters after it.
    #[inline]
    fn letter(word: &[usize], left: usize) -> usize {
        word.len().checked_sub(left + 1).map_or(0, |index| word[index])
    }

    /// Whether some move from the word leads into the trie.
    pub fn reaches(&self, word: &[usize], trie: &Trie, work: &Work) -> Attempt<bool> {
        let mut visits = 0;
        let reaches = self.search(
            word,
            trie,
            (word.len() + self.growth, self.edge.relation.start(), 1),
            &mut visits,
        );
        work.spend(2 * visits).map(|()| reaches)
    }

    fn search(
        &self,
        word: &[usize],
        trie: &Trie,
        (left, state, node): (usize, u32, usize),
        visits: &mut usize,
    ) -> bool {
        *visits += 1;
        let Some(left) = left.checked_sub(1) else {
            return trie.is_member[node] && self.edge.relation.is_accepting(state);
        };
        self.steps(state, Self::letter(word, left)).iter().any(|&(target, next)| {
            let child = trie.children[node * trie.letters + target as usize];
            child != 0 && self.search(word, trie, (left, next, child as usize), visits)
        })
    }

    /// Visits the target of each move from the word, in the order of their words.
    pub fn each_target(
        &self,
        numeration: Numeration,
        word: &[usize],
        work: &Work,
        visit: &mut dyn FnMut(Point) -> Attempt<()>,
    ) -> Attempt<()> {
        let tracks = self.edge.targets.len();
        let mut visit = |target: &[usize]| {
            work.spend(target.len() * tracks)?;
            visit(numeration.point(target, tracks).ok_or_else(too_far)?)
        };
        let mut walk =
            Walk { word, target: Vec::new(), dead_ends: Vec::new(), work, visit: &mut visit };
        self.walk(&mut walk, word.len() + self.growth, self.edge.relation.start()).map(drop)
    }

    /// Says whether it found any target.
    fn walk(&self, walk: &mut Walk, left: usize, state: u32) -> Attempt<bool> {
        let Some(left) = left.checked_sub(1) else {
            let is_target = self.edge.relation.is_accepting(state);
            return if is_target { (walk.visit)(&walk.target).map(|()| true) } else { Ok(false) };
        };
        walk.work.spend(4)?;
        if walk.dead_ends.get(left).is_some_and(|states| states.contains(&state)) {
            return Ok(false);
        }
        let mut found = false;
        for &(target, next) in self.steps(state, Self::letter(walk.word, left)) {
            walk.target.push(target as usize);
            found |= self.walk(walk, left, next)?;
            walk.target.pop();
        }
        if !found && left > 1 {
            walk.dead_ends.resize(walk.dead_ends.len().max(left + 1), Vec::new());
            walk.dead_ends[left].push(state);
        }
        Ok(found)
    }
}

struct Walk<'w> {
    word: &'w [usize],
    target: Vec<usize>,
    /// For each number of letters left, the states from which no target was found.
    dead_ends: Vec<Vec<u32>>,
    work: &'w Work,
    visit: &'w mut dyn FnMut(&[usize]) -> Attempt<()>,
}

pub(super) fn too_far() -> Stop {
    Stop::declined("play leads from small positions to ones that are too large to solve")
}
