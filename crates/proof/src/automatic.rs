//! A finished proof about a fixed number of ints, held as automata or as a periodic sequence.

use winnable_core::{Attempt, Budget, Outcome, Player, Stop, ValueKind};
use winnable_rules::ir::Fact;
use winnable_rules::{Datum, Expression, Facts, LoadedRules};

use crate::automaton::{Numeration, Space};
use crate::claim::{self, Decision};
use crate::game::{Mode, Opening, Placed};
use crate::period::{Period, Periodic};
use crate::search::ProofSearch;
use crate::translate::Translator;
use crate::value_automata::{ModeValues, ValueAutomata};
use crate::winning::MoveSearch;
use crate::work::{Work, Workspace};
use crate::{Listing, Naming, Proof, Rows, Statement, Total, WinningMoves, audit};

pub struct AutomaticProof {
    statement: Statement,
    is_sided: bool,
    small_slots: Vec<usize>,
    knowledge: Knowledge,
}

enum Knowledge {
    Automata(ValueAutomata, Numeration),
    Sequence(Periodic),
}

impl AutomaticProof {
    /// Takes a search to its end. After a pause, the same call goes on.
    pub fn by_induction(search: &mut ProofSearch) -> Attempt<Self> {
        let found = search.run()?;
        let Workspace { rules, statement, work, solver, .. } = &*search.workspace;
        let automata =
            ValueAutomata(ModeValues::of_each(&found.closed, found.values.into_values()));
        let space = Space { numeration: found.numeration, work };
        let audit = || audit::compare_values(rules, &automata, space, &mut **solver.borrow_mut());
        work.budget().unpaused(audit)?;
        let knowledge = Knowledge::Automata(automata, found.numeration);
        Ok(Self {
            statement: statement.clone(),
            is_sided: rules.form.sided,
            small_slots: found.closed.small_slots.clone(),
            knowledge,
        })
    }

    /// Declines unless every position of the statement is a heap of 0 or more.
    pub fn periodic(
        rules: &LoadedRules,
        statement: &Statement,
        period: &Period,
        budget: &Budget,
    ) -> Attempt<Self> {
        let work = Work::new(budget);
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let mut translator = Translator::new(rules, space)?;
        for Placed { guard, mode, point } in Opening::new(&mut translator, statement)?.positions {
            let is_heap = match point[..] {
                [] => matches!(mode.position(&[]).as_deref(), Some([Datum::Int(0..)])),
                _ => mode == Mode::heap(),
            };
            if !is_heap && translator.logic.is_satisfiable(space, &guard)? {
                return Err(Stop::declined("the period says nothing of some of these positions"));
            }
        }
        Ok(Self {
            statement: statement.clone(),
            is_sided: false,
            small_slots: Vec::new(),
            knowledge: Knowledge::Sequence(period.sequence.clone()),
        })
    }

    fn side(&self, turn: Player) -> Player {
        if self.is_sided { turn } else { Player::First }
    }
}

impl Proof for AutomaticProof {
    fn counterexample(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let work = Work::new(budget);
        let decide = |automata: &ValueAutomata, space| {
            claim::decide(rules, &self.statement, automata, claim, space)
        };
        let decision = match &self.knowledge {
            Knowledge::Automata(automata, numeration) => {
                decide(automata, Space { numeration: *numeration, work: &work })?
            }
            Knowledge::Sequence(sequence) => {
                let space = Space { numeration: Numeration::BINARY, work: &work };
                let mut expressions = self.statement.filter.iter().chain([claim]);
                let needs_grundy =
                    expressions.any(|expression| expression.facts.contains(&Fact::Grundy));
                decide(&sequence.automata(space, needs_grundy)?, space)?
            }
        };
        let (cases, holds) = match decision {
            Decision::Holds(samples) => (samples, true),
            Decision::Fails(least) => (vec![least], false),
        };
        let value = |fields: &[Datum]| self.value(self.statement.turn, fields);
        audit::compare_claim(rules, value, &self.statement, claim, &cases, holds, budget)?;
        Ok(cases.into_iter().next().filter(|_| !holds))
    }

    fn value(&self, turn: Player, fields: &[Datum]) -> Option<Facts> {
        match (&self.knowledge, fields) {
            (Knowledge::Automata(automata, _), _) => automata
                .locate(self.side(turn), fields)
                .map(|(mode_values, point)| mode_values.facts(&point)),
            (Knowledge::Sequence(sequence), &[Datum::Int(heap)]) => {
                let value = sequence.value(heap)?;
                Some(Facts {
                    outcome: Some(Outcome::win_if(value != 0)),
                    grundy: (sequence.known == ValueKind::Grundy).then_some(value),
                    ..Facts::default()
                })
            }
            _ => None,
        }
    }

    fn winning_moves(
        &self,
        rules: &LoadedRules,
        turn: Player,
        fields: &[Datum],
        target: u64,
        most: usize,
        budget: &Budget,
    ) -> Attempt<WinningMoves> {
        let work = Work::new(budget);
        let outside = || Stop::declined("the proof does not cover this position");
        let search = |numeration, mode, point| -> Attempt<_> {
            let mut translator = Translator::new(rules, Space { numeration, work: &work })?;
            translator.small_slots.clone_from(&self.small_slots);
            Ok(MoveSearch {
                translator,
                mode,
                point,
                target,
                most,
                found: WinningMoves { moves: Vec::new(), complete: true },
            })
        };
        match &self.knowledge {
            Knowledge::Automata(automata, numeration) => {
                let (mode_values, point) =
                    automata.locate(self.side(turn), fields).ok_or_else(outside)?;
                search(*numeration, &mode_values.mode, &point)?.by_automata(automata)
            }
            Knowledge::Sequence(sequence) => {
                let mode = Mode::heap();
                let point = mode.point(Player::First, fields).ok_or_else(outside)?;
                search(Numeration::BINARY, &mode, &point)?.by_period(sequence)
            }
        }
    }

    fn listing(&self, naming: Naming, budget: &Budget) -> Attempt<Listing> {
        match &self.knowledge {
            Knowledge::Sequence(sequence) => sequence.listing(naming),
            &Knowledge::Automata(ref automata, numeration) => automata.listing(
                Space { numeration, work: &Work::new(budget) },
                self.is_sided,
                naming,
            ),
        }
    }

    fn total(&self, rules: &LoadedRules, rows: &Rows, budget: &Budget) -> Attempt<Total> {
        let work = Work::new(budget);
        let total = |automata: &ValueAutomata, space| {
            rows.total(rules, Some(automata), |fields| self.value(rows.turn, fields), space)
        };
        match &self.knowledge {
            Knowledge::Automata(automata, numeration) => {
                total(automata, Space { numeration: *numeration, work: &work })
            }
            Knowledge::Sequence(sequence) => {
                let space = Space { numeration: Numeration::BINARY, work: &work };
                let needs_grundy = rows.facts().any(|fact| fact == Fact::Grundy);
                total(&sequence.automata(space, needs_grundy)?, space)
            }
        }
    }

    fn method(&self) -> String {
        let Knowledge::Automata(automata, numeration) = &self.knowledge else {
            return "periodicity".into();
        };
        let states = |ModeValues { values, .. }: &ModeValues| match values.graph() {
            Some((graph, _)) => graph.states() - 1,
            None => values.losses.states() + values.draws.states() - 2,
        };
        let states = automata.0.iter().map(states).sum::<usize>().max(1);
        format!(
            "induction on an automaton of {states} state{} in {numeration}",
            if states == 1 { "" } else { "s" }
        )
    }
}
