//! Deepening search: outcomes that follow from the positions near the goal, whatever lies beyond.
//!
//! A round explores a number of positions breadth first, each with a number of its moves, and the
//! next round twice as many. So no move waits for ever on the moves before it.
//!
//! Two retrograde passes then bound every value. In the first, nothing is assumed of what was left
//! out, so the wins and losses that it finds are sure, and take at most the plies found. In the
//! second, whatever was left out may be won or lost at once, so a win or a loss takes at least the
//! plies found, and a position with neither is a draw. Where the two agree, the plies are exact.
//!
//! A round of `n` positions lists O(n log n) moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::depth_first::SOLVED;
use super::graph::{Exploration, Graph, Sources, Visitor};
use super::values::{Timed, verdict};
use crate::{
    Activity, Advance, Budget, Evaluation, Expansion, Form, Game, Goal, Method, Outcome,
    Reservation, Result, Table, ValueKind,
};

const WHAT: &str = "the positions near the one that was asked";
const FIRST_NODES: usize = 16;

/// The last node of a round gets this many moves, and the others more by the inverse of their rank.
const LEAST_BREADTH: usize = 4;

/// A round takes at least this many steps for each of its nodes.
const STEPS_FOR_A_NODE: u64 = 128;

/// The queue of a pass, the two passes' plies and the counts of moves.
const BYTES_FOR_A_NODE: u64 = 128;

pub struct Deepening {
    form: Form,
    /// Values with upper bounds on their plies, and values with the exact plies.
    bounded: Table,
    exact: Table,
    /// The goal being worked on, and the size of its next round.
    goal: (ValueKind, Vec<i64>),
    nodes: usize,
    /// The size of the largest round so far.
    explored: u64,
    budget: Budget,
}

#[derive(Clone, Copy)]
enum Node {
    Ended(Timed),
    /// All its moves are in the graph.
    Whole,
    Partial,
}

struct Round<'a> {
    form: Form,
    size: usize,
    table: &'a mut Table,
    nodes: Vec<Node>,
    reservation: Reservation,
}

/// For each node, the plies to its loss and to its win.
type Plies = Vec<[Option<u64>; 2]>;

impl Deepening {
    pub fn new(form: Form, budget: &Budget) -> Self {
        Self {
            form,
            bounded: Table::new(&form, budget),
            exact: Table::new(&form, budget),
            goal: (ValueKind::Outcome, Vec::new()),
            nodes: FIRST_NODES,
            explored: 0,
            budget: budget.clone(),
        }
    }

    fn value(&mut self, &Goal { kind, position, .. }: &Goal) -> Option<Evaluation> {
        let code = match kind {
            ValueKind::Outcome => Some(self.bounded.get(position)).filter(|&code| code != 0),
            ValueKind::Plies => None,
            _ => return None,
        };
        Some(Timed(code.unwrap_or_else(|| self.exact.get(position)).checked_sub(SOLVED)?).into())
    }

    fn solve(&mut self, game: &mut dyn Game, goal: &Goal) -> Result<Advance> {
        if !matches!(goal.kind, ValueKind::Outcome | ValueKind::Plies) {
            return Advance::declined("this value needs every move");
        }
        if (goal.kind, goal.position) != (self.goal.0, &self.goal.1) {
            (self.goal, self.nodes) = ((goal.kind, goal.position.into()), FIRST_NODES);
        }
        loop {
            if let Some(found) = self.value(goal) {
                return Ok(Advance::Done(found));
            }
            if self.budget.steps_left() / STEPS_FOR_A_NODE < self.nodes as u64 {
                return Ok(Advance::Paused);
            }
            if !self.round(game, goal)? {
                return Advance::declined("no player can force an end");
            }
            self.nodes *= 2;
        }
    }

    /// Returns false if the goal is open and nothing was left out.
    fn round(&mut self, game: &mut dyn Game, goal: &Goal) -> Result<bool> {
        let (form, budget, is_exact) = (self.form, &self.budget, goal.kind == ValueKind::Plies);
        let table = if is_exact { &mut self.exact } else { &mut self.bounded };
        let reservation = budget.reservation(WHAT);
        let mut round = Round { form, size: self.nodes, table, nodes: Vec::new(), reservation };
        let mut exploration = Exploration::new(form, goal.position, budget)?;
        exploration.run(game, &mut round, self.nodes)?;
        let graph = exploration.graph;
        self.explored = self.explored.max(graph.numbers.len());
        let count = graph.numbers.len() as usize;
        round.reservation.resize(round.reservation.bytes() + count as u64 * BYTES_FOR_A_NODE)?;
        round.nodes.resize(count, Node::Partial);
        let sources = Sources::new(count, graph.moves(), &[], budget)?;
        let sure = round.pass(&graph, &sources, false, budget)?;
        let possible = round.pass(&graph, &sources, true, budget)?;
        let value = |node: usize| {
            let decided = [Outcome::Loss, Outcome::Win].into_iter().zip(0..).find(|&(_, side)| {
                sure[node][side].is_some()
                    && (!is_exact || sure[node][side] == possible[node][side])
            });
            let is_drawn = possible[node] == [None; 2] && form.endless.is_none();
            let decided = decided.map(|(outcome, side)| Timed::new(outcome, sure[node][side]));
            decided.or(is_drawn.then(|| Timed::new(Outcome::Draw, None)))
        };
        if value(0).is_none() {
            return Ok(round.nodes.iter().any(|node| matches!(node, Node::Partial)));
        }
        budget.unpaused(|| {
            graph.numbers.for_each(|position, number| match value(number as usize - 1) {
                Some(timed) => round.table.set(position, timed.0 + SOLVED),
                None => Ok(()),
            })
        })?;
        Ok(true)
    }
}

impl Round<'_> {
    fn add(&mut self, node: Node) -> Result<()> {
        self.reservation.make_room(&mut self.nodes, 1)?;
        self.nodes.push(node);
        Ok(())
    }

    /// Works back from the ends in order of plies. If `hopeful`, what is left out counts as any end.
    fn pass(
        &self,
        graph: &Graph,
        sources: &Sources,
        hopeful: bool,
        budget: &Budget,
    ) -> Result<Plies> {
        let (mut queue, mut open_moves) = (BinaryHeap::new(), Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let degree = graph.degrees.get(index).copied().unwrap_or(0);
            let mut add = |plies, wins: bool| queue.push(Reverse((plies, index, wins)));
            match (*node, degree) {
                (Node::Ended(end), _) => {
                    end.plies()
                        .into_iter()
                        .for_each(|plies| add(plies, end.outcome() == Outcome::Win));
                }
                (Node::Partial, 0) if hopeful => {
                    [false, true].into_iter().for_each(|wins| add(0, wins))
                }
                (Node::Partial, _) if hopeful => add(1, true),
                _ => {}
            }
            open_moves.push(degree + u32::from(matches!(node, Node::Partial) && !hopeful));
        }
        let (mut found, mut meter): (Plies, _) =
            (vec![[None; 2]; self.nodes.len()], budget.meter());
        // Plies only grow, so one entry in the queue is enough for each win.
        let mut is_queued = vec![false; self.nodes.len()];
        while let Some(Reverse((plies, node, wins))) = queue.pop() {
            if found[node][usize::from(wins)].is_some() {
                continue;
            }
            found[node][usize::from(wins)] = Some(plies);
            meter.tick(16 + 2 * sources.links(node).len() as u64)?;
            for link in sources.links(node) {
                let (source, source_wins) = (link.node(), wins == link.again());
                open_moves[source] -= u32::from(!source_wins);
                let is_new = match source_wins {
                    true => !std::mem::replace(&mut is_queued[source], true),
                    false => open_moves[source] == 0,
                };
                if is_new {
                    queue.push(Reverse((plies + 1, source, source_wins)));
                }
            }
        }
        Ok(found)
    }
}

impl Visitor for Round<'_> {
    fn solved(&mut self, position: &[i64]) -> Result<bool> {
        match self.table.get(position).checked_sub(SOLVED) {
            Some(value) => self.add(Node::Ended(Timed(value))).map(|()| true),
            None => Ok(false),
        }
    }

    fn expanded(&mut self, _: &[i64], expansion: Expansion, moves: u32) -> Result<()> {
        let ended = |outcome| Node::Ended(Timed::new(outcome, Some(0)));
        self.add(match expansion {
            Expansion::Complete if moves == 0 => ended(self.form.stuck()),
            Expansion::Complete => Node::Whole,
            Expansion::Stopped => Node::Partial,
            ending => verdict(ending).map_or(Node::Partial, ended),
        })
    }

    fn breadth(&self, node: usize) -> Option<usize> {
        Some(LEAST_BREADTH * self.size / (node + 1))
    }
}

impl<G: Game> Method<G> for Deepening {
    fn advance(&mut self, game: &mut G, goal: &Goal) -> Result<Advance> {
        self.solve(game, goal)
    }

    fn known(&mut self, _: &mut G, goal: &Goal) -> Option<Evaluation> {
        self.value(goal)
    }

    fn activity(&self) -> Activity {
        Activity { positions: self.explored, ..Activity::default() }
    }
}
