//! Proposes formulas, as Python, from the values of small items. They are only guesses.

use std::collections::BTreeSet;

use winnable_core::{Attempt, ValueKind};
use winnable_rules::LoadedRules;

use super::at_once::AtOnce;
use super::summary::{TERM, item, set_of};
use super::windows::Windows;
use crate::automaton::{Automaton, Space};
use crate::linear::{Linear, Var};

const MOST_MOVES: usize = 1 << 17;

/// For each small item, the items that each of its moves leaves.
type ItemMoves = Vec<Vec<Vec<usize>>>;

pub(super) struct Proposer<'a> {
    pub rules: &'a LoadedRules,
    pub space: Space<'a>,
    pub goal: ValueKind,
    /// How many items are solved.
    pub items: usize,
}

/// The formula that a claim would give for `loses` or for `grundy`, if it has the usual form.
pub(super) fn from_claim(claim: &str, goal: ValueKind) -> Option<String> {
    let claim = claim.trim().replace("winnable.loses", "loses").replace("winnable.wins", "wins");
    if goal == ValueKind::Grundy {
        let claim = claim.replace("winnable.grundy", "grundy");
        let after = || claim.strip_prefix("grundy")?.trim_start().strip_prefix("==");
        let before = || claim.strip_suffix("grundy")?.trim_end().strip_suffix("==");
        return after().or_else(before).map(|formula| formula.trim().to_owned());
    }
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let words = claim.split_inclusive(is_apart).map(|piece| {
        let word = piece.trim_end_matches(is_apart);
        let truth = [("loses", "True"), ("wins", "False")].into_iter().find(|fact| fact.0 == word);
        truth.map_or(word, |fact| fact.1).to_owned() + &piece[word.len()..]
    });
    Some(words.collect())
}

impl Proposer<'_> {
    fn field(&self) -> &str {
        &self.rules.parsed.fields[0]
    }

    /// The names of an item and of its index.
    fn names(&self) -> [&'static str; 2] {
        [if self.field() == "h" { "x" } else { "h" }, if self.field() == "i" { "j" } else { "i" }]
    }

    /// `function(term for h in field)`.
    fn fold(&self, function: &str, values: &[u64], rest: &str) -> Option<String> {
        let ([h, _], field) = (self.names(), self.field());
        let each = format!("{} for {h} in {field}", formula(values, h)?);
        Some(if rest.is_empty() {
            format!("{function}({each})")
        } else {
            format!("{function}(({each}), {rest})")
        })
    }

    /// Adds the moves of a relation whose first track is the item. False if they are too many.
    fn list(&self, relation: &Automaton, moves: &mut ItemMoves) -> Attempt<bool> {
        let is_small = Linear::from(relation.vars()[0]).less_than(&(self.items as i64).into());
        let small = self.space.and(relation, &set_of(self.space, &is_small)?)?;
        let (members, is_all) = self.space.members(&small, MOST_MOVES)?;
        for member in members {
            moves[member[0] as usize].push(member[1..].iter().map(|&it| it as usize).collect());
        }
        Ok(is_all)
    }

    /// The xor of the items' Grundy values, over all of them or over every other stair; and for
    /// misère play the rule for tame games (Conway, *On Numbers and Games*, chapter 12).
    pub fn for_windows(&self, windows: &Windows) -> Attempt<Vec<String>> {
        let (mut moves, mut strides) = (vec![Vec::new(); self.items], BTreeSet::new());
        for group in &windows.groups {
            let frame = windows.frames[group.frame];

            for rewrite in group.rewrites.iter().filter(|_| !frame.at_start && !frame.at_end) {
                let ends = rewrite.changed().next().zip(rewrite.changed().next_back());
                strides.extend(
                    ends.map(|(first, last)| last - first).filter(|&it| it > 0 && frame.width > 1),
                );
                let outputs = match frame.width {
                    1 => &rewrite.outputs[..],
                    width if width == rewrite.outputs.len() => {
                        &rewrite.outputs[group.centre..=group.centre]
                    }
                    _ => continue,
                };
                let vars = [&[Var::track(group.centre)], outputs].concat();
                if !self.list(&self.space.project(&rewrite.relation, &vars)?, &mut moves)? {
                    return Ok(Vec::new());
                }
            }
        }
        let (grundy, is_firm) = tame_values(&moves);
        let ([h, i], field) = (self.names(), self.field());
        let Some(term) = formula(&grundy, h) else { return Ok(Vec::new()) };
        let xor = if self.rules.hides("xor") { "winnable.xor" } else { "xor" };
        let over = |items: String| match term == h {
            true => format!("{xor}({items})"),
            false => format!("{xor}({term} for {h} in {items})"),
        };
        let mut totals = vec![over(field.into())];
        for stride in strides {
            if stride == 1 {
                totals.extend(
                    ["1::2", "::2", "-2::-2", "::-2"]
                        .map(|slice| over(format!("{field}[{slice}]"))),
                );
                continue;
            }
            for (order, parity) in [("", 1), ("", 0), ("[::-1]", 1), ("[::-1]", 0)] {
                let each = format!("for {i}, {h} in enumerate({field}{order})");
                totals.push(format!("{xor}({term} {each} if {i} // {stride} % 2 == {parity})"));
            }
        }
        if self.goal == ValueKind::Grundy {
            return Ok(totals);
        }
        let tame = self
            .fold("any", &is_firm, "")
            .map(|firm| format!("{} == (0 if {firm} else 1)", totals[0]));
        Ok(totals.iter().map(|total| format!("{total} == 0")).chain(tame).collect())
    }

    /// The rules for selective, continued and conjunctive compounds (*On Numbers and Games*, chapter 14).
    pub fn for_moves_at_once(&self, game: &AtOnce) -> Attempt<Vec<String>> {
        let graph = self
            .space
            .project(&self.space.and(&game.allowed, &game.next.graph)?, &[item(), TERM])?;
        let mut listed = vec![Vec::new(); self.items];
        if !self.list(&graph, &mut listed)? {
            return Ok(Vec::new());
        }
        // How long an item's game lasts, when the winner wants it long or short, and the last mover wins or not.
        let lengths = |is_long: bool, losing: u64| {
            let mut lengths: Vec<u64> = Vec::new();
            for (old, terms) in listed.iter().enumerate() {
                let after = terms.iter().filter_map(|term| match term[0].checked_sub(1) {
                    None => (old > 0).then_some(0),
                    Some(new) => lengths.get(new).copied(),
                });
                let (wins, others): (Vec<u64>, Vec<u64>) =
                    after.partition(|length| length % 2 == losing);
                let pick = |lengths: Vec<u64>, is_long| {
                    if is_long { lengths.into_iter().max() } else { lengths.into_iter().min() }
                };
                lengths.push(
                    pick(wins, is_long).or(pick(others, !is_long)).map_or(0, |length| length + 1),
                );
            }
            lengths
        };
        let is_odd =
            |lengths: Vec<u64>| lengths.iter().map(|length| length % 2).collect::<Vec<_>>();
        let all_lose = self.fold("not any", &is_odd(lengths(true, 0)), "");
        let mut formulas = vec![all_lose.clone()];
        for losing in [0, 1] {
            for (function, is_long) in [("max", true), ("min", false)] {
                let length = self.fold(function, &lengths(is_long, losing), "default=0");
                formulas.push(length.map(|length| format!("{length} % 2 == {losing}")));
            }
        }
        let is_live: Vec<_> = lengths(true, 0).iter().map(|&length| length.min(1)).collect();
        let alone =
            self.fold("sum", &is_live, "").zip(self.fold("any", &is_odd(lengths(true, 1)), ""));
        formulas.push(
            all_lose.zip(alone).map(|(all, (live, one))| format!("{all} if {live} > 1 else {one}")),
        );
        Ok(formulas.into_iter().flatten().collect())
    }
}

/// Each item's Grundy value, and whether that is its misère value too, if every sum is tame.
fn tame_values(moves: &ItemMoves) -> (Vec<u64>, Vec<u64>) {
    let (mut grundy, mut is_firm) = (Vec::new(), Vec::new());
    for options in moves {
        let values = options.iter().map(|parts| {
            let value = parts.iter().fold(0, |all, &part| all ^ grundy[part]);
            (value, value ^ u64::from(parts.iter().all(|&part| is_firm[part] == 0)))
        });
        let (normal, misere): (BTreeSet<u64>, BTreeSet<u64>) = values.unzip();
        let mex = |values: &BTreeSet<u64>| {
            (0..).zip(values).take_while(|(at, it)| at == *it).count() as u64
        };
        is_firm.push(u64::from(!options.is_empty() && mex(&normal) == mex(&misere)));
        grundy.push(mex(&normal));
    }
    (grundy, is_firm)
}

/// An expression in `h` for values that in the end repeat, or gain the same in each period.
fn formula(values: &[u64], h: &str) -> Option<String> {
    let values: Vec<i64> = values.iter().map(|&value| value as i64).collect();
    let count = values.len();
    let (period, gain, from) = (1..=count / 4).find_map(|period| {
        let gain = values[count - 1] - values[count - 1 - period];
        let from = (0..count - period)
            .rfind(|&x| values[x + period] - values[x] != gain)
            .map_or(0, |x| x + 1);
        (gain >= 0 && count - from >= (3 * period).max(count / 2)).then_some((period, gain, from))
    })?;
    let table = |values: &[i64]| {
        format!("({},)", values.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
            .replace(",)", if values.len() > 1 { ")" } else { ",)" })
    };
    let first = |residue: usize| from + (residue + period - from % period) % period;
    let offsets: Vec<_> =
        (0..period).map(|it| values[first(it)] - (first(it) / period) as i64 * gain).collect();
    let offset = match offsets[..] {
        [only] => only.to_string(),
        _ if offsets.iter().copied().eq(0..period as i64) => format!("{h} % {period}"),
        _ => format!("{}[{h} % {period}]", table(&offsets)),
    };
    let rest = match (gain, period, &offset[..]) {
        (0, ..) => offset,
        (1, 1, "0") => h.to_owned(),
        _ => format!("{offset} + {h} // {period} * {gain}"),
    };
    Some(match from {
        0 => rest,
        _ if rest == "1" && values[..from].iter().all(|&value| value == 0) => {
            format!("int({h} >= {from})")
        }
        _ => format!("({}[{h}] if {h} < {from} else {rest})", table(&values[..from])),
    })
}
