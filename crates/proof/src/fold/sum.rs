//! A proof of one item's Grundy values, as a proof for every tuple of such items.
//!
//! By the Sprague-Grundy theorem, a tuple's value is the xor of its items'. Take a claim that reads the
//! tuple only in one `xor(f(h) for h in items)`. It holds if `f` gives each item's value, which the
//! item's proof decides, and the rest of it holds with any value in the place of that xor.

use std::collections::HashSet;
use std::sync::Arc;

use winnable_core::{Attempt, Budget, Outcome, Player, Stop, ValueKind};
use winnable_rules::ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Fact, Function, FunctionId, Stmt, StmtKind, Stream, Var,
};
use winnable_rules::runtime::Value;
use winnable_rules::{Datum, Evaluated, Expression, Facts, LoadedRules, Machine, Sequence};

use super::claim::{facts, least_item, start_keeps_order};
use crate::automaton::{Numeration, Space};
use crate::linear::Linear;
use crate::translate::{Ground, Translator};
use crate::work::Work;
use crate::{Bound, Listing, Naming, Proof, Statement, WinningMoves};

/// The tuple is the parameter after `turn`.
const TUPLE: Var = Var(1);

/// How many items are tried beside one that a claim gets wrong.
const MOST_PARTNERS: usize = 1 << 10;

pub struct SumProof {
    statement: Statement,
    item: Box<dyn Proof>,
}

impl SumProof {
    /// The rules of one item, and the statement whose Grundy values must be proved of them.
    pub fn item_game(
        rules: &LoadedRules,
        statement: &Statement,
        budget: &Budget,
    ) -> Attempt<(LoadedRules, Statement)> {
        let [Bound::AnyLength { least }, others @ ..] = &statement.bounds[..] else {
            return Err(Stop::declined(
                "a proof for every length needs the tuple as the first field",
            ));
        };
        rules.require_normal_play("a sum of items")?;
        if statement.over_inputs {
            let work = Work::new(budget);
            least_item(statement)?;
            start_keeps_order(
                rules,
                statement,
                Space { numeration: Numeration::BINARY, work: &work },
            )?;
        }
        let locality = rules.locality(0, Sequence::Tuple, budget)?;
        let game = match others {
            [] => locality.item_game(&[], budget)?,
            _ => locality.item_game_with_fields(budget)?,
        };
        let bounds = [&[Bound::AtLeast((*least).into())], others].concat();
        Ok((game, Statement { over_inputs: false, bounds, turn: Player::First, filter: None }))
    }

    /// `item` must be a proof of what [`Self::item_game`] gave for this statement.
    pub fn new(statement: &Statement, item: Box<dyn Proof>) -> Self {
        Self { statement: statement.clone(), item }
    }

    /// A counterexample that holds an item, given with the other fields, whose term is not its value.
    fn tuple_with(
        &self,
        wrong: &[Datum],
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Vec<Datum>> {
        let (item, others) = (&wrong[0], &wrong[1..]);
        let mut machine = Machine::new(rules, budget)?;
        let least =
            if let Bound::AnyLength { least } = self.statement.bounds[0] { least } else { 0 };
        let partners =
            (least.into()..=item.as_int().unwrap_or(0)).take(MOST_PARTNERS).map(Datum::Int);
        let pairs = partners.map(|partner| vec![partner, item.clone()]);
        for items in [vec![item.clone()]]
            .into_iter()
            .chain(pairs)
            .filter(|_| self.statement.filter.is_none())
        {
            let fields = [&[Datum::Tuple(items)], others].concat();
            let Some(facts) = self.value(Player::First, &fields) else { continue };
            let truth = claim.evaluate(&mut machine, Player::First, &fields, facts)?;
            if matches!(truth, Evaluated::Value(truth) if !truth.is_truthy()) {
                return Ok(fields);
            }
        }
        Err(Stop::declined(format!("the claim's term is not the Grundy value of the item {item}")))
    }

    /// For a claim of the form that this decides, adds to the rules of one item the claim about it.
    pub fn item_claim(game: &mut LoadedRules, claim: &Expression) -> Option<Expression> {
        let (of_item, _) = split(game.program.function(claim.function))?;
        Some(Expression { function: add(game, of_item), facts: vec![Fact::Grundy] })
    }
}

impl Proof for SumProof {
    fn value(&self, turn: Player, fields: &[Datum]) -> Option<Facts> {
        let [Datum::Tuple(items), others @ ..] = fields else { return None };
        let value =
            |item| self.item.value(turn, &[std::slice::from_ref(item), others].concat())?.grundy;
        let grundy = items.iter().try_fold(0, |all, item| Some(all ^ value(item)?))?;
        Some(Facts {
            outcome: Some(Outcome::win_if(grundy != 0)),
            grundy: Some(grundy),
            ..Facts::default()
        })
    }

    /// A counterexample has one or two items, and is the least of those with the least wrong item.
    fn counterexample(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let undecided =
            || Stop::declined("the claim is not that the xor of the items' Grundy values decides");
        let (mut game, _) = Self::item_game(rules, &self.statement, budget)?;
        let (_, rest) = split(rules.program.function(claim.function)).ok_or_else(undecided)?;
        let of_item = Self::item_claim(&mut game, claim).ok_or_else(undecided)?;
        let rest = Expression { function: add(&mut game, rest), facts: claim.facts.clone() };
        let work = Work::new(budget);
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let mut translator = Translator::new(&game, space)?;
        let value = Linear::from(translator.logic.variable());
        let known = facts(&value, ValueKind::Grundy);
        let mut values = vec![Ground::Int(value)];
        for bound in &self.statement.bounds[1..] {
            values.push(match *bound {
                Bound::AtLeast(least) => {
                    Ground::Int(Linear::from(translator.logic.variable()).offset(least.into()))
                }
                Bound::Exactly(Datum::Int(int)) => Ground::Int(int.into()),
                _ => return Err(undecided()),
            });
        }
        let holds = translator.condition(&true.into(), &rest, Player::First, &values, known)?;
        let obstacles = translator.take_obstacles().into_iter().map(|obstacle| obstacle.guard);
        let fails = obstacles.fold(holds.negated(), |all, guard| all.or(&guard));
        if translator.logic.is_satisfiable(space, &fails)? {
            return Err(undecided());
        }
        match self.item.counterexample(&game, &of_item, budget)? {
            None if self.statement.filter.is_none() => Ok(None),
            None => {
                Err(Stop::declined("the claim holds without --where, which this proof cannot read"))
            }
            Some(found) => self.tuple_with(&found, rules, claim, budget).map(Some),
        }
    }

    fn winning_moves(
        &self,
        _: &LoadedRules,
        _: Player,
        _: &[Datum],
        _: u64,
        _: usize,
        _: &Budget,
    ) -> Attempt<WinningMoves> {
        Err(Stop::declined("this proof gives only values"))
    }

    fn listing(&self, Naming { prefix, fields }: Naming, budget: &Budget) -> Attempt<Listing> {
        least_item(&self.statement)?;
        let naming = Naming { prefix: &format!("{prefix}_item"), fields: &["item".into()] };
        let (item, field) = (self.item.listing(naming, budget)?.source, &fields[0]);
        let source = format!(
            "{item}\ndef {prefix}_covers({field}):\n    return all({prefix}_item_covers(item) for item in {field})\n\n\
             def {prefix}_value({field}):\n    {prefix}_total = 0\n    for {prefix}_item in {field}:\n        \
             {prefix}_total ^= {prefix}_item_value({prefix}_item)\n    return {prefix}_total\n"
        );
        Ok(Listing { source, kind: ValueKind::Grundy })
    }

    fn method(&self) -> String {
        self.item.method()
    }
}

fn add(rules: &mut LoadedRules, function: Function) -> FunctionId {
    let functions = &mut Arc::make_mut(&mut rules.program).functions;
    functions.push(Arc::new(function));
    FunctionId(functions.len() - 1)
}

/// What some code mentions.
#[derive(Default)]
struct Mentions {
    reads: Vec<Var>,
    writes: Vec<Var>,
    /// Whether it asks for a fact, may read what an earlier round assigned, or returns.
    is_impure: bool,
    loops: HashSet<u32>,
    breaks: HashSet<u32>,
    continues: HashSet<u32>,
    /// The steps of the form `total = total ^ term`.
    xors: Vec<Var>,
}

impl Mentions {
    fn of(block: &[Stmt]) -> Self {
        let mut mentions = Self::default();
        mentions.block(block);
        mentions
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match &statement.kind {
                StmtKind::Assign(
                    total,
                    Expr { kind: ExprKind::Binary(BinaryOp::BitXor, sides), .. },
                ) if matches!(sides[0].kind, ExprKind::Var(read) if read == *total) => {
                    self.xors.push(*total);
                }
                StmtKind::Loop(label, _)
                | StmtKind::For(label, ..)
                | StmtKind::Labelled(label, _) => {
                    self.loops.insert(label.0);
                }
                StmtKind::Break(label) => drop(self.breaks.insert(label.0)),
                StmtKind::Continue(label) => drop(self.continues.insert(label.0)),
                StmtKind::Return(_) => self.is_impure = true,
                _ => {}
            }
            self.writes.extend(statement.targets());
            statement.operands().for_each(|operand| self.expr(operand));
            statement.blocks().for_each(|inner| self.block(inner));
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Var(var) => self.reads.push(*var),
            ExprKind::MaybeUnbound(var) => {
                self.reads.push(*var);
                self.is_impure = true;
            }
            ExprKind::Fact(_) => self.is_impure = true,
            ExprKind::Block(block, _) => self.block(block),
            _ => {}
        }
        expr.operands().iter().for_each(|operand| self.expr(operand));
    }
}

/// Takes out the first `total = 0` and loop over the tuple, and gives the total the parameter instead.
fn take_loop(block: &mut [Stmt]) -> Option<[Stmt; 2]> {
    fn within(expr: &mut Expr) -> Option<[Stmt; 2]> {
        let own =
            if let ExprKind::Block(block, _) = &mut expr.kind { take_loop(block) } else { None };
        own.or_else(|| expr.operands_mut().iter_mut().find_map(within))
    }
    for at in 1..block.len() {
        if let StmtKind::Assign(total, Expr { kind: ExprKind::Const(zero), span }) =
            block[at - 1].kind
            && zero == Value::int(0)
            && let StmtKind::For(_, streams, _) = &block[at].kind
            && let [(_, Stream::Each(Expr { kind: ExprKind::Var(TUPLE), .. }))] = streams[..]
        {
            let given = StmtKind::Assign(total, Expr { kind: ExprKind::Var(TUPLE), span });
            return Some([
                block[at - 1].clone(),
                std::mem::replace(&mut block[at], Stmt { kind: given, span }),
            ]);
        }
    }
    block.iter_mut().find_map(|statement| match &mut statement.kind {
        StmtKind::Assign(_, value) | StmtKind::Return(value) => within(value),
        _ => None,
    })
}

/// The claim that the xor over one item is its Grundy value, and the claim with an int for the xor.
fn split(claim: &Function) -> Option<(Function, Function)> {
    let mut rest = claim.clone();
    let [first, mut rounds] = take_loop(&mut rest.body)?;
    let (StmtKind::Assign(total, _), StmtKind::For(label, streams, body)) =
        (&first.kind, &mut rounds.kind)
    else {
        return None;
    };
    let (inside, outside) = (Mentions::of(body), Mentions::of(&rest.body));
    let count = |vars: &[Var], var: Var| vars.iter().filter(|&&it| it == var).count();
    let is_own = |var: &Var| var == total || *var == streams[0].0 || inside.writes.contains(var);
    let is_shared = |var: &Var| var != total && is_own(var);
    let is_other_field = |var: &Var| (TUPLE.0 + 1..claim.parameters).contains(&var.0);
    let is_fold = !inside.is_impure
        && inside.breaks.is_subset(&inside.loops)
        && inside.continues.iter().all(|it| *it == label.0 || inside.loops.contains(it))
        && [&inside.reads, &inside.writes]
            .iter()
            .all(|it| count(it, *total) == count(&inside.xors, *total))
        && inside.reads.iter().all(|var| is_own(var) || is_other_field(var))
        && !outside.writes.iter().any(is_other_field)
        && !inside.writes.iter().any(|var| var.0 < claim.parameters)
        && !outside.reads.iter().chain(&outside.writes).any(is_shared)
        && (count(&outside.reads, TUPLE), count(&outside.writes, TUPLE)) == (1, 0);
    let expr = |kind| Expr { kind, span: first.span };
    streams[0].1 = Stream::Each(expr(ExprKind::Tuple(vec![expr(ExprKind::Var(TUPLE))])));
    let sides = [ExprKind::Fact(Fact::Grundy), ExprKind::Var(*total)].map(expr);
    let agree = StmtKind::Return(expr(ExprKind::Compare(CompareOp::Eq, sides.into())));
    let body = vec![first.clone(), rounds, Stmt { kind: agree, span: first.span }];
    is_fold.then(|| (Function { body, ..claim.clone() }, rest))
}
