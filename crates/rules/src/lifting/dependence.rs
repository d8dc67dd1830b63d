//! Which statements and variables of the top level some constants can affect.
//!
//! A statement is affected if it mentions an affected variable, itself or in a function that it
//! calls. So is every variable that such a statement assigns, and every one that it reads, unless
//! that has by then its last value and nothing can change that value. So the affected statements
//! share with the others only values that are the same in both, whatever the constants are.

use std::collections::{BTreeMap, BTreeSet};

use winnable_core::{Attempt, Stop};

use super::walk::{Mentioned, each_expr, each_statement};
use crate::LoadedRules;
use crate::ir::{ExprKind, FACTORY_NAME, Function, FunctionId, FunctionKind, Span, Stmt, StmtKind};
use crate::runtime::{Tag, Value};

#[derive(Clone)]
pub(super) struct Dependence {
    /// The top-level variable of each constant, and the spans of the statements that give it its value.
    pub roots: Vec<(usize, Vec<Span>)>,
    pub globals: BTreeSet<usize>,
    /// Those that end as the value of a constant, and which constant that is.
    pub plain: BTreeMap<usize, usize>,
    /// The top level, with the affected statements alone.
    pub slice: Function,
}

impl Dependence {
    pub fn new(rules: &LoadedRules, names: &[String]) -> Attempt<Self> {
        Self::of(rules, names.iter().map(|name| root(rules, name)).collect::<Attempt<_>>()?)
    }

    /// Enough to tell the affected variables, for constants of any type.
    pub fn of_any(rules: &LoadedRules, names: &[String]) -> Attempt<Self> {
        let root = |name: &String| Some((rules.namespace.global(name)?, Vec::new()));
        let roots = names.iter().map(root).collect::<Option<_>>();
        Self::of(rules, roots.ok_or_else(|| Stop::declined("a constant is never assigned"))?)
    }

    fn of(rules: &LoadedRules, roots: Vec<(usize, Vec<Span>)>) -> Attempt<Self> {
        let top_level = rules.origin.top_level.as_ref();
        let top_level =
            top_level.ok_or_else(|| Stop::declined("the top-level code is too long"))?;
        let body = &top_level.body;
        let own: Vec<_> = body.chunks(1).map(Mentioned::in_block).collect();
        let callees = |own: &Mentioned| {
            Mentioned::through_calls(&rules.program, own.called.iter().copied().map(FunctionId))
        };
        let callees: Vec<_> = own.iter().map(callees).collect();
        let last_write = |global| own.iter().rposition(|own| own.written.contains(&global));

        let mut globals: BTreeSet<_> = roots.iter().map(|root| root.0).collect();
        let (mut locals, mut affected) = (BTreeSet::new(), BTreeSet::new());
        while let Some(index) = (0..body.len()).find(|index| {
            let mentioned = [&own[*index].read, &own[*index].written, &callees[*index].read];
            !affected.contains(index)
                && (mentioned.iter().any(|some| !some.is_disjoint(&globals))
                    || !own[*index].locals.is_disjoint(&locals))
        }) {
            let may_change = |&global: &usize| {
                last_write(global) >= Some(index) || !is_immutable(rules, rules.globals[global])
            };
            globals.extend(own[index].read.union(&callees[index].read).copied().filter(may_change));
            globals.extend(&own[index].written);
            locals.extend(&own[index].locals);
            affected.insert(index);
        }

        let slice = affected.iter().map(|&index| body[index].clone()).collect();
        let slice = Function { body: slice, ..Function::clone(top_level) };
        let mut dependence = Self { roots, globals, plain: BTreeMap::new(), slice };
        for &global in &dependence.globals {
            let root = last_write(global).and_then(|last| dependence.root_set_by(&body[last]));
            dependence.plain.extend(root.map(|root| (global, root)));
        }
        for index in affected {
            let is_settled = |global: &usize| {
                dependence.plain.contains_key(global) && last_write(*global) < Some(index)
            };
            let is_cached = |&id: &usize| rules.program.functions[id].kind == FunctionKind::Cached;
            if !callees[index].read.intersection(&dependence.globals).all(is_settled)
                || callees[index].called.iter().any(is_cached)
            {
                return Err(unliftable(rules, body[index].span, "this call"));
            }
        }
        dependence.require_same_form(rules).map(|()| dependence)
    }

    /// The constant whose value a statement assigns.
    pub fn root_set_by(&self, statement: &Stmt) -> Option<usize> {
        let StmtKind::SetGlobal(assigned, _) = statement.kind else { return None };
        self.roots
            .iter()
            .position(|(global, sites)| *global == assigned && sites.contains(&statement.span))
    }

    /// The kind of game, and which `def`s are in force, were read off the loaded values.
    fn require_same_form(&self, rules: &LoadedRules) -> Attempt<()> {
        let mut culprit = None;
        each_statement(&self.slice.body, &mut |statement| {
            if let StmtKind::SetGlobal(global, _) = statement.kind
                && let name = rules.program.globals[global].as_str()
                && (matches!(name, "MISERE" | "ENDLESS") || name.ends_with("%which"))
            {
                culprit = Some(statement.span);
            }
        });
        // A container that the question gave holds by now what one value of the constants made of it.
        each_expr(&self.slice.body, &mut |expr| {
            if matches!(expr.kind, ExprKind::Const(value) if !is_immutable(rules, value)) {
                culprit = Some(expr.span);
            }
        });
        // These are called by their numbers, so no call of theirs can be followed.
        for (index, function) in rules.program.functions.iter().enumerate() {
            if function.name == FACTORY_NAME
                && !Mentioned::through_calls(&rules.program, [FunctionId(index)])
                    .read
                    .is_disjoint(&self.globals)
            {
                culprit = Some(function.span);
            }
        }
        culprit.map_or(Ok(()), |span| Err(unliftable(rules, span, "what this decides")))
    }
}

fn root(rules: &LoadedRules, name: &str) -> Attempt<(usize, Vec<Span>)> {
    let refusal = || Stop::declined(format!("the constant `{name}` is not given as an int"));
    let (constant, global) =
        rules.int_constant(name).zip(rules.namespace.global(name)).ok_or_else(refusal)?;
    if !constant.is_given {
        return Ok((global, vec![rules.only_assignment(name, global).ok_or_else(refusal)?.span]));
    }
    let declared = rules.parsed.replaceable.iter().find(|declared| declared.name == name);
    let mut sites = Vec::new();
    let top_level = rules.origin.top_level.as_ref().ok_or_else(refusal)?;
    each_statement(&top_level.body, &mut |statement| {
        if let StmtKind::SetGlobal(assigned, value) = &statement.kind
            && *assigned == global
            && matches!(value.kind, ExprKind::Const(_))
            && declared.is_some_and(|declared| declared.sites.contains(&statement.span))
        {
            sites.push(statement.span);
        }
    });
    if sites.is_empty() { Err(refusal()) } else { Ok((global, sites)) }
}

pub(super) fn is_immutable(rules: &LoadedRules, value: Value) -> bool {
    const MOST_PARTS: usize = 1 << 16;
    let mut pending = vec![value];
    for _ in 0..MOST_PARTS {
        let Some(value) = pending.pop() else { return true };
        match value.tag {
            Tag::Int | Tag::Bool | Tag::None | Tag::Verdict | Tag::Big | Tag::Float => {}
            Tag::Str | Tag::Range | Tag::LongRange | Tag::FrozenSet | Tag::Unbound => {}
            Tag::Tuple if pending.len() < MOST_PARTS => {
                pending.extend(rules.heap.items(value.run()))
            }
            _ => return false,
        }
    }
    false
}

pub(super) fn unliftable(rules: &LoadedRules, span: Span, what: &str) -> Stop {
    Stop::declined(format!("the prover cannot follow {what} for every value of the constants"))
        .at(rules.program.place(span))
}
