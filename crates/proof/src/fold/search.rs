//! Looks for a proof for every length: each candidate is tried on small tuples, and then judged.

use std::collections::VecDeque;
use std::rc::Rc;

use winnable_core::{Attempt, Budget, Evaluation, Player, Refusal, Stop, ValueKind};
use winnable_rules::ir::{BinaryOp, Builtin, Expr, ExprKind, Stmt};
use winnable_rules::{Datum, Expression, LoadedRules, Position, Solver};

use super::at_once::AtOnce;
use super::candidate::{Candidate, Valuation, small_tuples};
use super::claim::{least_item, start_keeps_order};
use super::coordinates::Coordinates;
use super::local;
use super::proof::{FoldProof, Play};
use super::proposals::{Proposer, from_claim};
use super::reading::Endings;
use super::windows::Windows;
use crate::Statement;
use crate::automaton::{Numeration, Space};
use crate::work::Work;

/// How many items are solved to propose formulas, at first and then.
const ITEMS: [usize; 3] = [48, 512, 4096];

/// For solving the small tuples, and for judging one candidate.
const TABLE_STEPS: u64 = 1 << 22;
const CANDIDATE_STEPS: u64 = 1 << 29;

const NO_FORMULA: &str = "no formula in folds over the items could be proved";

enum Moves {
    Local(Rc<Windows>),
    AtOnce(Rc<AtOnce>),
}

/// What is worked out once for all the candidates.
struct Game {
    moves: Moves,
    endings: Endings,
    start_keeps_order: bool,
    table: Vec<(Position, Evaluation)>,
}

/// A pause costs only the candidate that it cuts short.
pub struct FoldSearch {
    rules: LoadedRules,
    statement: Statement,
    goal: ValueKind,
    hint: Option<String>,
    solver: Box<dyn Solver>,
    work: Work,
    /// The last is being tried. Items from 0 up come before those of the statement, as a move may leave a 0.
    untried: Vec<Coordinates>,
    game: Option<Game>,
    /// How many of [`ITEMS`] have been proposed from.
    stage: usize,
    pending: VecDeque<String>,
    tried: Vec<String>,
    refusal: Refusal,
}

impl FoldSearch {
    /// The goal is outcomes or Grundy values. A `hint` is a claim that may serve as a candidate.
    pub fn new(
        (rules, statement): (&LoadedRules, &Statement),
        goal: ValueKind,
        hint: Option<&Expression>,
        solver: Box<dyn Solver>,
        budget: &Budget,
    ) -> Self {
        let text = |hint: &Expression| {
            let source = rules.program.function(hint.function).span.source;
            from_claim(rules.program.sources[source as usize].text(), goal)
        };
        Self {
            rules: rules.clone(),
            statement: statement.clone(),
            goal,
            hint: hint.and_then(text),
            solver,
            work: Work::new(budget),
            untried: (0..=least_item(statement).unwrap_or(0))
                .rev()
                .map(|least| Coordinates::Items { least })
                .collect(),
            game: None,
            stage: 0,
            pending: VecDeque::new(),
            tried: Vec::new(),
            refusal: Refusal::new(NO_FORMULA),
        }
    }

    /// For a search that is to take in this tuple: if it is sorted, also tries the gaps between items.
    #[must_use]
    pub fn for_tuple(mut self, items: &[Datum]) -> Self {
        let all =
            [(1, 1), (0, 1), (1, 0), (0, 0)].map(|(first, step)| Coordinates::Gaps { first, step });
        let fits = |gaps: &Coordinates| gaps.of(items).all(|gap| gap.is_some());
        self.untried
            .extend(all.into_iter().filter(|gaps| self.rules.result.is_none() && fits(gaps)));
        self
    }

    fn coordinates(&self) -> Coordinates {
        self.untried[self.untried.len() - 1]
    }

    /// After a pause, the same call goes on.
    pub fn run(&mut self) -> Attempt<FoldProof> {
        least_item(&self.statement)?;
        while let Some(&coordinates) = self.untried.last() {
            let refusal = match self.try_candidates() {
                Err(Stop::Declined(refusal)) => refusal,
                done => return done,
            };
            self.untried.pop();
            if coordinates == (Coordinates::Items { least: 0 }) {
                self.refusal = refusal;
                // Leaving out the zeros helps only if they make the rules fail, or `result` minds them.
                self.untried.retain(|_| self.game.is_none() || self.rules.result.is_some());
            }
            (self.game, self.stage, self.tried) = (None, 0, Vec::new());
        }
        Err(self.refusal.clone().into())
    }

    fn try_candidates(&mut self) -> Attempt<FoldProof> {
        if self.game.is_none() {
            self.game = Some(self.read_game()?);
        }
        let (game, work) = (self.game.as_ref().expect("it was just read"), &self.work);
        let space = Space { numeration: Numeration::BINARY, work };
        loop {
            while let Some(formula) = self.pending.front() {
                if !self.tried.contains(formula) {
                    match work.within(CANDIDATE_STEPS, || self.judge(game, space, formula)) {
                        Ok(Some(Some(proof))) => return Ok(proof),
                        Err(limit @ Stop::Limit(_)) => return Err(limit),
                        _ => {}
                    }
                }
                self.tried.extend(self.pending.pop_front());
            }
            let Some(&items) = ITEMS.get(self.stage) else {
                return Err(Stop::declined(NO_FORMULA));
            };
            let proposer = Proposer { rules: &self.rules, space, goal: self.goal, items };
            self.pending.extend(match &game.moves {
                Moves::Local(windows) => proposer.for_windows(windows)?,
                Moves::AtOnce(moves) => proposer.for_moves_at_once(moves)?,
            });
            self.pending.extend(self.hint.clone());
            self.stage += 1;
        }
    }

    fn read_game(&mut self) -> Attempt<Game> {
        let (rules, form) = (&self.rules, self.rules.form);
        let space = Space { numeration: Numeration::BINARY, work: &self.work };
        let start_keeps_order = start_keeps_order(rules, &self.statement, space)?;
        if form.sided || form.scoring || form.again || form.splits {
            return Err(Stop::declined(
                "a proof for every length takes no `turn`, `gain`, `again` or `split`",
            ));
        }
        if self.goal == ValueKind::Grundy {
            rules.require_normal_play("Grundy values")?;
        }
        let moves = match Windows::read(rules, self.coordinates(), space) {
            Ok(windows) => Moves::Local(windows.into()),
            Err(Stop::Declined(not_local))
                if let Coordinates::Items { least } = self.coordinates() =>
            {
                match AtOnce::read(rules, least, space) {
                    Ok(_) if self.goal == ValueKind::Grundy => {
                        return Err(Stop::declined(
                            "for moves on many items, only outcomes are proved",
                        ));
                    }
                    Ok(moves) => Moves::AtOnce(moves.into()),
                    Err(Stop::Declined(_))
                        if !has_choices(&rules.program.function(rules.moves.function).body) =>
                    {
                        return Err(not_local.into());
                    }
                    Err(stop) => return Err(stop),
                }
            }
            Err(stop) => return Err(stop),
        };
        let coordinates = self.coordinates();
        let (endings, mut table, budget) =
            (Endings::read(rules, space)?, Vec::new(), self.work.budget());
        let solve = || {
            for tuple in small_tuples(coordinates) {
                let position = Position { turn: Player::First, fields: vec![tuple] };
                let value = self.solver.evaluate(self.goal, &position)?;
                table.push((position, value));
            }
            Ok(())
        };
        budget.unpaused(|| budget.within(TABLE_STEPS, solve))?;
        Ok(Game { moves, endings, start_keeps_order, table })
    }

    /// The table also guards against a fault in the reading of the rules, which it does not use.
    fn judge(&self, game: &Game, space: Space, formula: &str) -> Attempt<Option<FoldProof>> {
        let is_plausible = |valuation: &Valuation| {
            let agrees = |(position, value): &(Position, Evaluation)| {
                valuation.facts(&position.fields).is_some_and(|facts| {
                    facts.outcome == Some(value.outcome)
                        && facts.grundy.is_none_or(|it| Some(it) == value.grundy)
                })
            };
            (game.start_keeps_order || valuation.adder.summary.period() == 1)
                && game.table.iter().all(agrees)
        };
        let read = Candidate::read(
            (&self.rules, &game.endings),
            space,
            (formula, self.goal, self.coordinates()),
            is_plausible,
        )?;
        let Some((candidate, valuation)) = read else { return Ok(None) };
        let play = match &game.moves {
            Moves::Local(windows) => {
                Play::Local(Rc::clone(windows), local::judge(space, windows, &candidate)?)
            }
            Moves::AtOnce(moves) => {
                Play::AtOnce(Rc::clone(moves), moves.judge(space, &candidate)?.into())
            }
        };
        let (statement, formula) = (self.statement.clone(), formula.to_owned());
        Ok(Some(FoldProof { statement, formula, valuation, ended: candidate.ended, play }))
    }
}

/// Whether the code seems to move in many items at once, which tells which refusal says more.
fn has_choices(block: &[Stmt]) -> bool {
    fn within(expr: &Expr) -> bool {
        use {Builtin::*, ExprKind::Binary};
        matches!(expr.kind, ExprKind::Builtin(Product | Combinations, _) | Binary(BinaryOp::Shl, _))
            || expr.operands().iter().any(within)
    }
    block.iter().any(|it| it.operands().any(within) || it.blocks().any(has_choices))
}
