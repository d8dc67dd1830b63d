//! The positions that a proof takes in, and the part that each of their cells plays.

use winnable_core::{Attempt, Player, Stop};
use winnable_rules::{Datum, LoadedRules, Position};

use super::formula::Heap;
use crate::Statement;
use crate::automaton::Space;
use crate::game::{Closure, Edge, Mode, Positions, TranslatedGame};
use crate::kernel::{ClosedGame, may_not_end};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};
use crate::translate::Ground;

/// A heap loses at most this many times the sum of the parameters in a move, and a few more.
const LONGEST_MOVE: (i128, i128) = (8, 40);

pub(super) struct Layout {
    /// Its edges are exact, and play on it ends.
    pub closed: ClosedGame,
    pub cells: usize,
    /// The cells that no move changes, that are not fixed, and that are no heap's limit.
    pub parameters: Vec<usize>,
    /// No two have a cell in common.
    pub heaps: Vec<Heap>,
    is_sided: bool,
}

impl Layout {
    pub fn new(rules: &LoadedRules, statement: &Statement, space: Space) -> Attempt<Self> {
        if rules.form.splits {
            return Err(Stop::declined("the values of a game with `split` have no such formula"));
        }
        let mut game = TranslatedGame::new(rules, statement, space)?;
        let mut failure = None;
        for closure in Closure::ALL {
            let mut attempt = || {
                let mut positions = closure.guess(&mut game)?;
                let kept = kept_cells(&mut game, &positions)?;
                narrow(&game, &kept, &mut positions)?;
                let closed = ClosedGame::new(&mut game, &positions)?;
                if closed.ends { Ok((closed, kept)) } else { Err(may_not_end()) }
            };
            match space.work.within(1 << 25, &mut attempt) {
                Ok(Some((closed, kept))) => return Self::with_roles(rules, closed, kept, space),
                Err(limit @ Stop::Limit(_)) => return Err(limit),
                Err(refusal) => _ = failure.get_or_insert(refusal),
                Ok(None) => break,
            }
        }
        Err(failure
            .unwrap_or_else(|| Stop::declined("the automata for these rules grow too large")))
    }

    fn with_roles(
        rules: &LoadedRules,
        closed: ClosedGame,
        kept: Vec<usize>,
        space: Space,
    ) -> Attempt<Self> {
        let (fields, is_sided) = (rules.parsed.fields.len(), rules.form.sided);
        let cells = fields + usize::from(is_sided);
        let mut layout =
            Self { closed, cells, parameters: Vec::new(), heaps: Vec::new(), is_sided };
        let forms: Vec<_> =
            (0..layout.closed.regions.len()).map(|region| layout.cells_in(region)).collect();
        let varies = |&cell: &usize| {
            forms.iter().any(|own| own[cell].as_constant().is_none() || own[cell] != forms[0][cell])
        };
        layout.parameters = kept.iter().copied().filter(varies).collect();
        for cell in (0..fields).filter(|cell| !kept.contains(cell)) {
            let limits = layout.parameters.clone().into_iter().map(Some);
            for heap in [None].into_iter().chain(limits).map(|limit| Heap { cell, limit }) {
                if layout.is_heap(heap, space)? {
                    layout.parameters.retain(|&parameter| Some(parameter) != heap.limit);
                    layout.heaps.push(heap);
                    break;
                }
            }
        }
        match (&layout.heaps[..], &layout.parameters[..]) {
            ([], _) => Err(Stop::declined("no field is a heap whose moves the constants bound")),
            (_, []) => Err(Stop::declined("no constant or unchanging field bounds the moves")),
            _ => Ok(layout),
        }
    }

    /// Whether no move raises the height, or lowers it far, or starts from far below 0; and
    /// whether it can be large. Only the first matters to the proof.
    fn is_heap(&self, heap: Heap, space: Space) -> Attempt<bool> {
        let (height, mut logic, mut is_large) = (heap.height(self.cells), Logic::default(), false);
        for edge in &self.closed.edges {
            let [before, after] = self.cells_around(edge);
            let others = self.parameters.iter().filter(|&&cell| Some(cell) != heap.limit);
            let tracks: Vec<_> =
                others.flat_map(|&cell| before[cell].terms()).map(|term| term.0).collect();
            let far = Linear::sum(&tracks).times(LONGEST_MOVE.0).offset(LONGEST_MOVE.1);
            let (before, after) = (height.of(&before), height.of(&after));
            let mut is_met = |formula| {
                logic.is_satisfiable(space, &Formula::member(edge.relation.clone()).and(&formula))
            };
            if is_met(before.less_than(&after))?
                || is_met(before.less_than(&(-LONGEST_MOVE.1 as i64).into()))?
                || is_met(far.less_than(&before.minus(&after)))?
            {
                return Ok(false);
            }
            is_large = is_large || is_met(far.less_than(&before))?;
        }
        Ok(is_large)
    }

    /// The cells of a region's positions, over its tracks.
    pub fn cells_in(&self, region: usize) -> Vec<Linear> {
        let mode = &self.closed.regions[region].mode;
        self.cells_with(mode, &mode.tracks())
    }

    pub fn cells_with(&self, mode: &Mode, vars: &[Var]) -> Vec<Linear> {
        let turn = self.is_sided.then(|| Linear::from(mode.turn as i64));
        mode.ints(vars).into_iter().chain(turn).collect()
    }

    pub fn cells_around(&self, edge: &Edge) -> [Vec<Linear>; 2] {
        [
            self.cells_in(edge.from),
            self.cells_with(&self.closed.regions[edge.to].mode, &edge.targets),
        ]
    }

    /// The cells of a position, if the proof takes it in.
    pub fn cells_at(&self, turn: Player, fields: &[Datum]) -> Option<(usize, Vec<i128>)> {
        let turn = if self.is_sided { turn } else { Player::First };
        let region = self.closed.regions.iter().position(|region| {
            region.mode.point(turn, fields).is_some_and(|point| region.points.contains(&point))
        })?;
        let ints =
            fields.iter().map(Datum::as_int).chain(self.is_sided.then_some(Some(turn as i64)));
        Some((region, ints.map(|int| int.map(i128::from)).collect::<Option<_>>()?))
    }

    /// The position with these cells, if the proof takes one in. `forms` has each region's cells.
    pub fn position(&self, forms: &[Vec<Linear>], cells: &[i128]) -> Option<Position> {
        self.closed.regions.iter().zip(forms).find_map(|(region, forms)| {
            let mut point = Vec::new();
            for (form, &cell) in forms.iter().zip(cells) {
                match form.terms() {
                    [] if form.constant() == cell => {}
                    [(_, sign)] => point.push(u64::try_from((cell - form.constant()) * sign).ok()?),
                    _ => return None,
                }
            }
            let fields = region.mode.position(&point).filter(|_| region.points.contains(&point))?;
            Some(Position { turn: region.mode.turn, fields })
        })
    }
}

/// The fields that no move from these positions changes. Declines unless all fields are ints.
fn kept_cells(game: &mut TranslatedGame, positions: &Positions) -> Attempt<Vec<usize>> {
    let mut kept: Vec<_> = (0..game.rules().parsed.fields.len()).collect();
    let live = positions.iter().enumerate().filter(|(_, points)| points.is_some());
    let plays = live.map(|(mode, _)| game.play(mode)).collect::<Attempt<Vec<_>>>()?;
    let is_int = |field: &Ground| match field {
        Ground::Fixed(datum) => datum.as_int().is_some(),
        field => matches!(field, Ground::Int(_)),
    };
    if !game.modes.iter().all(|mode| mode.fields(&mode.tracks()).iter().all(is_int)) {
        return Err(Stop::declined("a formula over the constants needs fields that are ints"));
    }
    for edge in plays.iter().flat_map(|play| &play.edges) {
        let before = game.modes[edge.from].ints(&edge.sources);
        let after = game.modes[edge.to].ints(&edge.targets);
        kept.retain(|&cell| before[cell] == after[cell]);
    }
    Ok(kept)
}

/// Leaves out the positions whose unchanging cells are those of no position of the statement.
fn narrow(game: &TranslatedGame, kept: &[usize], positions: &mut Positions) -> Attempt<()> {
    let (space, mut logic) = (game.space(), Logic::default());
    for (mode, points) in game.modes.iter().zip(positions) {
        let Some(all) = points else { continue };
        let (tracks, mut stated) = (mode.tracks(), Vec::new());
        let cells = mode.ints(&tracks);
        for (first, openings) in game.modes.iter().zip(&game.openings) {
            let Some(openings) = openings else { continue };
            let vars: Vec<_> = openings.vars().iter().map(|_| logic.variable()).collect();
            let own = first.ints(&vars);
            let used: Vec<_> =
                kept.iter().flat_map(|&cell| own[cell].terms()).map(|term| term.0).collect();
            let mut same = Formula::member(space.project(&space.rename(openings, &vars)?, &used)?);
            for &cell in kept {
                same = same.and(&own[cell].equals(&cells[cell]));
                same = own[cell].terms().iter().fold(same, |same, term| same.for_some(term.0));
            }
            stated.push(same);
        }
        let narrowed = space.and(all, &logic.automaton(space, &Formula::any(stated))?)?;
        *points = Some(narrowed).filter(|points| !points.is_empty());
    }
    Ok(())
}
