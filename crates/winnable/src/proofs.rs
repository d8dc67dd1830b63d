//! Finds a proof by whichever method applies, and reads values and moves off the proofs found.

use winnable_core::{Budget, Outcome, Player, Repetition};
use winnable_proof::{Attempt, Bound, Goal, Period, Proof, Statement, Stop};
use winnable_rules::ir::Fact;
use winnable_rules::{Choice, Datum, Expression, Facts, Kind, Position, Rules, Step};

/// What a proof must give to answer for `grundy`, and for whatever `expressions` may ask.
pub(crate) fn goal<'a>(
    grundy: bool,
    expressions: impl IntoIterator<Item = &'a Expression>,
) -> Goal {
    let asks_grundy = |expression: &Expression| expression.facts.contains(&Fact::Grundy);
    if grundy || expressions.into_iter().any(asks_grundy) { Goal::Grundy } else { Goal::Outcomes }
}

/// A proof, and how to speak of it.
pub(crate) struct Proved {
    pub proof: Proof,
    pub method: String,
    /// The least period and preperiod, if a periodicity theorem gave the proof.
    pub repetition: Option<Repetition>,
}

impl Proved {
    /// A proof of a statement. A `hint` is a claim that may serve as the candidate.
    pub fn of_statement(
        rules: &Rules,
        statement: &Statement,
        goal: Goal,
        hint: Option<&Expression>,
        budget: &Budget,
    ) -> Attempt<Self> {
        let by_automata = || Proof::find(rules, statement, goal, hint, budget);
        Self::by_period_or(rules, statement, goal, budget, by_automata)
    }

    /// A proof of some statement that takes in a position.
    pub fn of_position(rules: &Rules, at: &Position, goal: Goal, budget: &Budget) -> Attempt<Self> {
        let bounds = vec![Bound::AtLeast(0)];
        let heaps = Statement { over_inputs: false, bounds, turn: Player::First, filter: None };
        let by_automata = || Proof::covering(rules, at.turn, &at.fields, goal, budget);
        match at.fields[..] {
            [Datum::Int(0..)] => Self::by_period_or(rules, &heaps, goal, budget, by_automata),
            _ => by_automata().map(Self::by_automata),
        }
    }

    fn by_period_or(
        rules: &Rules,
        statement: &Statement,
        goal: Goal,
        budget: &Budget,
        by_automata: impl FnOnce() -> Attempt<Proof>,
    ) -> Attempt<Self> {
        let outline = &rules.outline;
        let one_heap = matches!(&outline.fields[..], [only] if outline.kind(only) == Kind::Unknown);
        if one_heap && !rules.style.sided && !rules.style.scoring {
            let by_period = Period::find(rules, goal, budget).and_then(|period| {
                let proof = Proof::periodic(rules, statement, &period, budget)?;
                Ok(Self { proof, method: period.method().into(), repetition: Some(period.least) })
            });
            // The automata take no splits, so their refusal would say less.
            if rules.style.splits || !matches!(by_period, Err(Stop::Declined(_))) {
                return by_period;
            }
        }
        by_automata().map(Self::by_automata)
    }

    fn by_automata(proof: Proof) -> Self {
        Self { method: proof.method(), proof, repetition: None }
    }
}

/// What the proofs so far say of positions.
#[derive(Default)]
pub(crate) struct Proofs(pub Vec<Proved>);

impl Proofs {
    /// The first proof that reaches the goal for a position, and what it says.
    pub fn covering(&self, position: &Position, goal: Goal) -> Option<(&Proved, Facts)> {
        self.0.iter().find_map(|proved| {
            let facts = proved.proof.value(position.turn, &position.fields)?;
            (goal == Goal::Outcomes || facts.grundy.is_some()).then_some((proved, facts))
        })
    }

    /// The value of a sum of positions. More than one needs [`Goal::Grundy`].
    pub fn facts(&self, sum: &[Position], goal: Goal) -> Option<Facts> {
        if let [only] = sum {
            return Some(self.covering(only, goal)?.1);
        }
        let mut values = sum.iter().map(|part| self.covering(part, goal)?.1.grundy);
        let grundy = values.try_fold(0, |all, value| Some(all ^ value?))?;
        Some(Facts {
            outcome: Some(Outcome::win_if(grundy != 0)),
            grundy: Some(grundy),
            ..Facts::default()
        })
    }

    /// At most `most` winning moves in a sum that is covered, and whether those are all.
    pub fn winning_steps(
        &self,
        rules: &Rules,
        sum: &[Position],
        most: usize,
        budget: &Budget,
    ) -> Attempt<(Vec<Step>, bool)> {
        let goal = goal(sum.len() > 1, []);
        let uncovered = || Stop::declined("no proof takes in this position");
        let total = self.facts(sum, goal).ok_or_else(uncovered)?.grundy.unwrap_or(0);
        let mut steps = Vec::new();
        for (part, position @ Position { turn, fields }) in sum.iter().enumerate() {
            let (proved, facts) = self.covering(position, goal).ok_or_else(uncovered)?;
            let target = total ^ facts.grundy.unwrap_or(0);
            let room = most - steps.len();
            let found = proved.proof.winning_moves(rules, *turn, fields, target, room, budget)?;
            steps.extend(found.moves.into_iter().map(|winning| {
                let turn = if rules.style.sided && !winning.again { turn.other() } else { *turn };
                let parts =
                    winning.parts.into_iter().map(|fields| Position { turn, fields }).collect();
                Step {
                    part,
                    choice: Choice { name: winning.name, parts, points: 0, again: winning.again },
                }
            }));
            if !found.complete || steps.len() == most && part + 1 < sum.len() {
                return Ok((steps, false));
            }
        }
        Ok((steps, true))
    }
}
