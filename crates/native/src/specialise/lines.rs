//! Finds loops whose moves lie along straight lines, and replaces them with those lines.
//!
//! Take a loop with no effect but its moves, and no check that could fail. Suppose that each test
//! in it is an inequality that is linear in the round `t`. Then a path through the body is taken
//! for one interval of `t`, and the loop ends at the first `t` whose path leaves it. If the fields
//! of a move are linear in `t` too, then the move runs along a line for that interval. The ends of
//! the intervals cost a few instructions, however many rounds there are.

use hashbrown::HashMap;

use super::Specialiser;
use super::loops::{Attempt, Built, Counter, Round};
use super::statements::Target;
use super::value::{Site, Val};
use crate::code::{Atom, BlockId, Exit, Inst, Interval, Op, Reg};

const MOST_PATHS: usize = 8;
const MOST_LINES: usize = 32;
const NEVER: i64 = 1 << 61;

/// A move, as a sink saw it: the cells of each position that it leads to.
#[derive(Clone)]
pub struct Note {
    pub parts: Vec<Vec<Atom>>,
    pub ranges: Vec<Vec<Interval>>,
}

/// `first + step * t`.
#[derive(Clone, Copy)]
pub struct Progression {
    pub first: Atom,
    pub step: i64,
}

/// One or more moves, the last of them at `t = last`.
pub struct Line {
    pub last: Atom,
    pub parts: Vec<Vec<Progression>>,
}

/// The tests on the way to a block, each with its outcome.
type Path = Vec<(Atom, bool)>;

#[derive(Default)]
struct Survey {
    moves: Vec<(Path, usize)>,
    exits: Vec<Path>,
}

impl Specialiser<'_> {
    pub fn note(&mut self, parts: Vec<Vec<Atom>>) {
        let range = |&cell| self.code.range(cell);
        let ranges = parts.iter().map(|cells| cells.iter().map(range).collect()).collect();
        self.code.push(Inst::Note(self.notes.len()));
        self.notes.push(Note { parts, ranges });
    }
}

impl<'a> Specialiser<'a> {
    pub(super) fn may_straighten(&self, site: Site) -> bool {
        self.code.is_reachable()
            && !self.probing
            && self.sink.as_ref().is_some_and(|sink| sink.takes_lines())
            && !self.lessons.curved.contains(&site)
    }

    /// Returns false, having built nothing, if the loop's moves are not along lines.
    pub(super) fn straighten(
        &mut self,
        site: Site,
        counter: Counter,
        end: Target,
        round: Round<'_, 'a>,
    ) -> bool {
        if !self.may_straighten(site) {
            return false;
        }
        let attempt = self.attempt();
        self.probing = true;
        let built = self.settle(counter, round);
        self.probing = false;
        let done = self.replace(&attempt, &built, end).is_some();
        if !done {
            self.roll_back(&attempt);
            self.lessons.curved.insert(site);
        }
        done
    }

    fn replace(&mut self, attempt: &Attempt, built: &Built, end: Target) -> Option<()> {
        let mut state = attempt.state.clone();
        for (target, edge) in self.pending.split_off(attempt.pending) {
            (target == end && edge.state.lists == state.lists).then_some(())?;
            for (index, var) in state.vars.iter_mut().enumerate() {
                if *var != edge.state.vars[index] {
                    (!self.lessons.kept.contains_key(&self.owners[index])).then_some(())?;
                    *var = Val::Dead;
                }
            }
        }
        let survey = self.survey(attempt.code.block, built.header)?;
        (!built.next.is_empty() && (1..=MOST_LINES).contains(&survey.moves.len())).then_some(())?;
        self.code.bypass(&attempt.code);
        self.state = state;
        let inside = attempt.code.first_reg;
        let mut reader = Reader { to: self, built, inside, hoisted: HashMap::new() };
        let last = reader.last_round(&survey.exits)?;
        for (path, note) in &survey.moves {
            reader.line(path, *note, last)?;
        }
        self.go(end, Val::Dead);
        Some(())
    }

    fn survey(&self, start: BlockId, header: BlockId) -> Option<Survey> {
        let graph = &self.code.graph;
        let mut paths: HashMap<usize, Vec<Path>> = [(start.0, vec![Path::new()])].into();
        let (mut survey, mut done) = (Survey::default(), Vec::new());
        for id in graph.order(start) {
            let (block, here) = (&graph.blocks[id.0], merged(paths.remove(&id.0)?));
            // A block from before the loop is where it fails, or a sink's way out.
            (id.0 >= start.0 && here.len() <= MOST_PATHS).then_some(())?;
            done.push(id);
            for inst in &block.insts {
                match inst {
                    Inst::Note(note) => {
                        survey.moves.extend(here.iter().map(|p| (p.clone(), *note)))
                    }
                    _ => _ = inst.pure_result()?,
                }
            }
            let onward = match block.exit {
                Exit::Jump(to, _) if to == header && done.contains(&header) => Vec::new(),
                Exit::Jump(to, _) => vec![(to, None)],
                Exit::Branch(test, [yes, no]) => {
                    vec![(yes, Some((test, true))), (no, Some((test, false)))]
                }
                Exit::Open => {
                    survey.exits.extend(here);
                    continue;
                }
                Exit::Return(_) => return None,
            };
            for (to, test) in onward {
                (!done.contains(&to)).then_some(())?;
                let longer = here.iter().map(|path| path.iter().copied().chain(test).collect());
                paths.entry(to.0).or_default().extend(longer);
            }
        }
        Some(survey)
    }
}

/// Makes one path of any two that differ only in the outcome of their last test.
fn merged(mut paths: Vec<Path>) -> Vec<Path> {
    let twin = |paths: &[Path], of: &Path| {
        let (&(test, outcome), start) = of.split_last()?;
        paths.iter().position(|other| other.split_last() == Some((&(test, !outcome), start)))
    };
    while let Some((one, other)) =
        (0..paths.len()).find_map(|i| Some((i, twin(&paths, &paths[i])?)))
    {
        paths[one].pop();
        paths.remove(other);
    }
    paths
}

/// Reads a loop's registers as functions of the round, and builds their coefficients before it.
struct Reader<'r, 'a> {
    to: &'r mut Specialiser<'a>,
    built: &'r Built,
    /// The loop's first register.
    inside: Reg,
    hoisted: HashMap<Reg, Progression>,
}

impl Reader<'_, '_> {
    fn progression(&mut self, atom: Atom) -> Option<Progression> {
        let reg = match atom {
            Atom::Reg(reg) if reg >= self.inside => reg,
            first => return Some(Progression { first, step: 0 }),
        };
        if let Some(&known) = self.hoisted.get(&reg) {
            return Some(known);
        }
        let known = &self.to.code.known;
        let found = match self.built.parameters.iter().position(|&parameter| parameter == atom) {
            Some(index) => Progression {
                step: known.difference(self.built.next[index], atom)?.atom()?.constant()?,
                first: self.progression(self.built.initial[index])?.first,
            },
            None => {
                let (op, [a, b]) = known.definition(atom)?;
                let operands = [self.progression(a)?, self.progression(b)?];
                self.combine(op, operands)?
            }
        };
        self.hoisted.insert(reg, found);
        Some(found)
    }

    fn combine(&mut self, op: Op, [a, b]: [Progression; 2]) -> Option<Progression> {
        let code = &mut self.to.code;
        let step = match (op, a.step, b.step) {
            _ if op.divides() && b.first.constant().is_none() => return None,
            (_, 0, 0) => {
                return Some(Progression { first: code.op(op, a.first, b.first), step: 0 });
            }
            (Op::Add, ..) => a.step.checked_add(b.step)?,
            (Op::Sub, ..) => a.step.checked_sub(b.step)?,
            (Op::Mul, 0, step) => step.checked_mul(a.first.constant()?)?,
            (Op::Mul, step, 0) => step.checked_mul(b.first.constant()?)?,
            _ => return None,
        };
        let first = code.checked(op, a.first, b.first);
        (step.unsigned_abs() < 1 << 32).then_some(Progression { first, step })
    }

    /// The first and last rounds, up to `last`, that take this path.
    fn rounds(&mut self, path: &Path, mut last: Atom) -> Option<(Atom, Atom)> {
        let mut first = Atom::ZERO;
        for &(test, outcome) in path {
            if let Some(steady) = self.progression(test).filter(|test| test.step == 0) {
                let [yes, no] = if outcome { [last, (-1).into()] } else { [(-1).into(), last] };
                last = self.to.code.select(steady.first, yes, no);
                continue;
            }
            let slack = self.slack(test, outcome)?;
            let rounds = self.to.floor_quotient(slack.first, slack.step.abs().max(1).into());
            let code = &mut self.to.code;
            if slack.step > 0 {
                let from = code.checked(Op::Sub, 0, rounds);
                first = code.op(Op::Max, first, from);
            } else if slack.step < 0 {
                last = code.op(Op::Min, last, rounds);
            } else {
                let fails = code.op(Op::Lt, rounds, 0);
                last = code.select(fails, -1, last);
            }
        }
        Some((first, last))
    }

    /// What is at least 0 just when the test has this outcome.
    fn slack(&mut self, test: Atom, outcome: bool) -> Option<Progression> {
        let (op @ (Op::Lt | Op::Le), [a, b]) = self.to.code.known.definition(test)? else {
            return None;
        };
        let (less, more) = if outcome { (a, b) } else { (b, a) };
        let operands = [self.progression(more)?, self.progression(less)?];
        let gap = self.difference(operands)?;
        let strict = i64::from((op == Op::Lt) == outcome);
        Some(Progression { first: self.to.code.checked(Op::Sub, gap.first, strict), ..gap })
    }

    fn difference(&mut self, [a, b]: [Progression; 2]) -> Option<Progression> {
        let first = self.to.code.checked(Op::Sub, a.first, b.first);
        Some(Progression { first, step: a.step.checked_sub(b.step)? })
    }

    fn last_round(&mut self, exits: &[Path]) -> Option<Atom> {
        let mut earliest = Atom::Const(NEVER);
        for path in exits {
            let (first, last) = self.rounds(path, NEVER.into())?;
            let code = &mut self.to.code;
            let taken = code.op(Op::Le, first, last);
            let round = code.select(taken, first, NEVER);
            earliest = code.op(Op::Min, earliest, round);
        }
        self.to.code.require(Op::Lt, earliest, NEVER);
        Some(earliest)
    }

    fn line(&mut self, path: &Path, note: usize, last: Atom) -> Option<()> {
        let (first, last) = self.rounds(path, last)?;
        let mut parts = Vec::new();
        for cells in self.to.notes[note].parts.clone() {
            let cells = cells.into_iter().map(|cell| self.progression(cell));
            parts.push(cells.collect::<Option<Vec<_>>>()?);
        }
        let (sink, any) = (self.to.sink.clone()?, self.to.code.op(Op::Le, first, last));
        self.to.when(any, |to| {
            for cell in parts.iter_mut().flatten() {
                let skipped = to.code.checked(Op::Mul, first, cell.step);
                cell.first = to.code.checked(Op::Add, cell.first, skipped);
            }
            let last = to.code.sub(last, first);
            sink.take_line(to, &Line { last, parts });
        });
        Some(())
    }
}
