//! Learns any automaton, by asking for the labels of words.
//!
//! The states are the leaves of a tree whose inner nodes are suffixes: a word's state is found by
//! asking for its label with each suffix on the way down (Kearns and Vazirani's form of Angluin's
//! algorithm). A word that the automaton gets wrong yields a suffix that splits a leaf (Rivest and
//! Schapire). So it has never more states than the least automaton that is right.

use winnable_core::{Attempt, ValueKind};

use super::Learner;
use super::moves::too_far;
use super::table::{DRAW, LOSS, Label, LabelTable, SIZES, WIN};
use crate::automaton::{Automaton, Point, Relation, Space};
use crate::kernel::{Notation, Values};
use crate::linear::{Linear, Var};

/// How many of a region's smallest positions are solved before the first guess.
const FIRST_POSITIONS: usize = 600;
const FIRST_POSITIONS_WITH_SPLITS: usize = 100;

/// How many wrong words are kept from one pass over the table.
const MISTAKES_PER_PASS: usize = 300;

type Word = Vec<usize>;

/// Labels the words of one region. For Grundy values the last track is a value, and the label is
/// [`LOSS`] if it is the right one.
struct Teacher<'t> {
    space: Space<'t>,
    table: &'t mut LabelTable,
    region: usize,
    notation: Notation,
}

impl Teacher<'_> {
    fn vars(&self) -> Vec<Var> {
        let value = (self.table.goal == ValueKind::Grundy).then_some(Var::VALUE);
        self.table.closed.regions[self.region].points.vars().iter().copied().chain(value).collect()
    }

    /// A Grundy value as its track reads. `None` past 64 bits.
    fn written(&self, value: Label) -> Option<u64> {
        if self.notation == Notation::Number {
            return Some(value.into());
        }
        let mut word = vec![0; value.min(SIZES as Label * 2) as usize + 1];
        word[0] = 1;
        Some(self.space.numeration.point(&word, 1)?[0])
    }

    fn label(&mut self, prefix: &[usize], suffix: &[usize]) -> Attempt<Label> {
        let word = [prefix, suffix].concat();
        let is_grundy = self.table.goal == ValueKind::Grundy;
        let tracks = self.table.closed.regions[self.region].points.vars().len();
        self.space.work.spend(20 + 4 * word.len() * tracks)?;
        let Some(point) = self.space.numeration.point(&word, tracks + usize::from(is_grundy))
        else {
            return Ok(WIN);
        };
        if !is_grundy {
            return self.table.label(self.region, &point);
        }
        let is_inside = self.table.closed.regions[self.region].points.contains(&point[..tracks]);
        let value =
            is_inside.then(|| self.table.label(self.region, &point[..tracks])).transpose()?;
        let is_right = value.and_then(|value| self.written(value)) == Some(point[tracks]);
        Ok(if is_right { LOSS } else { WIN })
    }
}

enum Node {
    State(usize),
    /// A suffix, and the node below for each label.
    Test(Word, [Option<usize>; 3]),
}

struct State {
    word: Word,
    label: Label,
    leaf: usize,
}

struct Tree {
    letters: usize,
    nodes: Vec<Node>,
    states: Vec<State>,
    /// A row of states for each state. The last states may have none yet.
    next: Vec<usize>,
    /// Words that it has been wrong about, shortest first.
    lessons: Vec<(Word, Label)>,
}

impl Tree {
    fn new(teacher: &mut Teacher) -> Attempt<Self> {
        let letters = teacher.space.letters(teacher.vars().len())?;
        let nodes = vec![Node::Test(Word::new(), [None; 3])];
        let mut tree =
            Self { letters, nodes, states: Vec::new(), next: Vec::new(), lessons: Vec::new() };
        tree.sift(teacher, &[], 0)?;
        tree.complete(teacher)?;
        Ok(tree)
    }

    /// The state of a word that is known to lie below a node. It is a new one if no leaf fits.
    fn sift(&mut self, teacher: &mut Teacher, word: &[usize], mut node: usize) -> Attempt<usize> {
        loop {
            let fresh = self.nodes.len();
            let (suffix, below) = match &mut self.nodes[node] {
                Node::State(state) => return Ok(*state),
                Node::Test(suffix, below) => (suffix, below),
            };
            node = *below[teacher.label(word, suffix)? as usize].get_or_insert(fresh);
            if node == fresh {
                self.nodes.push(Node::State(self.states.len()));
                self.states.push(State {
                    word: word.to_vec(),
                    label: teacher.label(word, &[])?,
                    leaf: fresh,
                });
            }
        }
    }

    fn word_of(&self, cell: usize) -> Word {
        [&self.states[cell / self.letters].word[..], &[cell % self.letters]].concat()
    }

    fn complete(&mut self, teacher: &mut Teacher) -> Attempt<()> {
        while self.next.len() < self.states.len() * self.letters {
            let state = self.sift(teacher, &self.word_of(self.next.len()), 0)?;
            self.next.push(state);
        }
        Ok(())
    }

    fn state_after(&self, word: &[usize]) -> usize {
        word.iter().fold(0, |state, letter| self.next[state * self.letters + letter])
    }

    fn label(&self, word: &[usize]) -> Label {
        self.states[self.state_after(word)].label
    }

    /// Splits a state, by the shortest suffix of a wrongly labelled word that shows a difference.
    fn split(&mut self, teacher: &mut Teacher, wrong: &[usize]) -> Attempt<()> {
        let said = self.label(wrong);
        let mut cut = wrong.len() - 1;
        while cut > 0
            && teacher.label(&self.states[self.state_after(&wrong[..cut])].word, &wrong[cut..])?
                == said
        {
            cut -= 1;
        }
        let state = self.state_after(&wrong[..=cut]);
        let (node, mut below) = (self.states[state].leaf, [None; 3]);
        self.states[state].leaf = self.nodes.len();
        below[said as usize] = Some(self.nodes.len());
        self.nodes.push(Node::State(state));
        self.nodes[node] = Node::Test(wrong[cut + 1..].to_vec(), below);
        teacher.space.work.spend(self.next.len() / 4)?;
        let mut cells: Vec<usize> =
            (0..self.next.len()).filter(|&cell| self.next[cell] == state).collect();
        // The first word to be sifted stands for the new state, and short words are cheap to ask.
        cells.sort_by_key(|cell| self.states[cell / self.letters].word.len());
        for cell in cells {
            self.next[cell] = self.sift(teacher, &self.word_of(cell), node)?;
        }
        self.complete(teacher)
    }

    fn learn(&mut self, teacher: &mut Teacher, words: Vec<Word>) -> Attempt<()> {
        for word in words {
            self.lessons.push((word.clone(), teacher.label(&word, &[])?));
        }
        self.lessons.sort_by_key(|(word, _)| word.len());
        while let Some(index) =
            self.lessons.iter().position(|(word, label)| self.label(word) != *label)
        {
            teacher.space.work.spend(10 * index)?;
            self.split(teacher, &self.lessons[index].0.clone())?;
        }
        Ok(())
    }

    /// The words of the smallest of these positions that it gets wrong.
    fn mistakes(
        &self,
        teacher: &Teacher,
        solved: impl Iterator<Item = (usize, Point, Label)>,
    ) -> Attempt<Vec<Word>> {
        let mut mistakes = Vec::new();
        for (region, mut point, mut label) in solved {
            teacher.space.work.spend(if region == teacher.region { 40 } else { 4 })?;
            if teacher.table.goal == ValueKind::Grundy {
                let value = teacher.written(std::mem::replace(&mut label, LOSS));
                point.push(value.ok_or_else(too_far)?);
            }
            if region == teacher.region
                && self.label(&teacher.space.numeration.word(&point)) != label
            {
                mistakes.push(point);
            }
        }
        mistakes.sort_unstable_by_key(|point: &Point| (point.iter().max().copied(), point.clone()));
        Ok(mistakes
            .iter()
            .take(MISTAKES_PER_PASS)
            .map(|point| teacher.space.numeration.word(point))
            .collect())
    }

    fn labelled(&self, teacher: &Teacher, label: Label) -> Attempt<Automaton> {
        let step = |state: usize, letter| Some(self.next[state * self.letters + letter]);
        teacher.space.build(&teacher.vars(), 0, step, |state| self.states[state].label == label)
    }

    fn fit(
        &mut self,
        teacher: &mut Teacher,
        suspects: &[(usize, Point, Label)],
    ) -> Attempt<Values> {
        loop {
            let mut mistakes = Vec::new();
            for bits in 0..SIZES {
                if mistakes.is_empty() {
                    mistakes = self.mistakes(teacher, teacher.table.solved(bits))?;
                }
            }
            if mistakes.is_empty() {
                mistakes = self.mistakes(teacher, suspects.iter().cloned())?;
            }
            if mistakes.is_empty() {
                let losses = self.labelled(teacher, LOSS)?;
                if teacher.table.goal == ValueKind::Outcome {
                    return Ok(Values::of_outcomes(losses, self.labelled(teacher, DRAW)?));
                }
                mistakes = two_values(teacher.space, &losses)?;
                if mistakes.is_empty() {
                    return Values::of_graph(teacher.space, losses, teacher.notation);
                }
            }
            self.learn(teacher, mistakes)?;
        }
    }
}

/// The words of two values that a graph gives to one point, if it does. One must be wrong.
fn two_values(space: Space, graph: &Automaton) -> Attempt<Vec<Word>> {
    let tracks = graph.vars().len() - 1;
    let other = space.rename(graph, &[&graph.vars()[..tracks], &[Var::SPARE]].concat())?;
    let same = space.linear(&Linear::from(Var::VALUE).minus(&Var::SPARE.into()), Relation::Zero)?;
    let Some(both) = space.shortest(&space.minus(&space.and(graph, &other)?, &same)?)? else {
        return Ok(Vec::new());
    };
    Ok(both[tracks..]
        .iter()
        .map(|&value| space.numeration.word(&[&both[..tracks], &[value]].concat()))
        .collect())
}

pub(crate) struct Trees {
    notation: Notation,
    /// One for each region.
    trees: Vec<Tree>,
    refuted_at: Option<(usize, Point)>,
}

impl Trees {
    pub fn new(notation: Notation) -> Self {
        Self { notation, trees: Vec::new(), refuted_at: None }
    }
}

impl Learner for Trees {
    fn guess(&mut self, space: Space, table: &mut LabelTable) -> Attempt<Option<Vec<Values>>> {
        let (regions, notation) = (table.closed.regions.len(), self.notation);
        let count = if table.closed.splits.is_empty() {
            FIRST_POSITIONS
        } else {
            FIRST_POSITIONS_WITH_SPLITS
        };
        for region in self.trees.len()..regions {
            let points = table.closed.regions[region].points.clone();
            let first =
                Space { numeration: points.numeration(), ..space }.members(&points, count)?.0;
            first.iter().try_for_each(|point| table.label(region, point).map(drop))?;
            self.trees.push(Tree::new(&mut Teacher { space, table, region, notation })?);
        }
        let suspects = self
            .refuted_at
            .take()
            .map_or(Ok(Vec::new()), |(region, point)| table.around(region, &point))?;
        let fit = |(region, tree): (usize, &mut Tree)| {
            tree.fit(&mut Teacher { space, table, region, notation }, &suspects)
        };
        self.trees.iter_mut().enumerate().map(fit).collect::<Attempt<_>>().map(Some)
    }

    fn refute(&mut self, region: usize, point: &[u64]) {
        self.refuted_at = Some((region, point.into()));
    }
}
