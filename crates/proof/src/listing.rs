//! Proved values as Python in the rules language, for a program that stands alone.

use std::fmt::{Display, Write};

use winnable_core::{Attempt, Stop, ValueKind};

use crate::automaton::{Automaton, DEAD, Numeration, Space};
use crate::period::Periodic;
use crate::value_automata::{ModeValues, ValueAutomata};

/// A judge takes 64 KiB of source, and the rest of the program needs room too.
const MOST_CELLS: usize = 10_000;
const TOO_LARGE: &str = "the proof is too large to print";

/// How a listing is to name things.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    /// It starts every name that the listing defines.
    pub prefix: &'a str,
    pub fields: &'a [String],
}

/// Top-level statements that define two functions of the fields, after `turn` if the game is sided.
/// `{prefix}_covers` says whether the proof takes in a position. Then `{prefix}_value` gives its
/// Grundy value, or else whether the mover wins, or where there are draws `WIN`, `LOSS` or `DRAW`.
#[derive(Clone, Debug)]
pub struct Listing {
    pub source: String,
    pub kind: ValueKind,
}

impl Periodic {
    pub fn listing(&self, Naming { prefix, fields }: Naming) -> Attempt<Listing> {
        if self.values.len() > MOST_CELLS {
            return Err(Stop::declined(TOO_LARGE));
        }
        let (heap, period, table) = (&fields[0], self.period, prefix.to_uppercase());
        let index = match self.values.len() - period {
            0 => format!("{heap} % {period}"),
            from => format!("{heap} if {heap} < {from} else {from} + ({heap} - {from}) % {period}"),
        };
        let truth = if self.known == ValueKind::Grundy { "" } else { " != 0" };
        let source = format!(
            "{table}_VALUES = {}\n\n\
             def {prefix}_covers({heap}):\n    return {heap} >= 0\n\n\
             def {prefix}_value({heap}):\n    return {table}_VALUES[{index}]{truth}\n",
            list(&self.values)
        );
        Ok(Listing { source, kind: self.known })
    }
}

impl ValueAutomata {
    pub fn listing(&self, space: Space, is_sided: bool, naming: Naming) -> Attempt<Listing> {
        let Naming { prefix, fields } = naming;
        let has_grundy = self.0.iter().all(|mode| mode.values.grundy.is_some());
        let has_draws = self.0.iter().any(|mode| !mode.values.draws.is_empty());
        let mut tables = Tables { prefix, source: String::new(), automata: Vec::new(), cells: 0 };
        let (mut covers, mut value) = (String::new(), String::new());
        for (index, ModeValues { mode, points, values }) in self.0.iter().enumerate() {
            let (mut conditions, point) = mode.pattern(fields);
            let point = list(&point);
            if is_sided {
                conditions.insert(0, format!("turn == {}", mode.turn as u8));
            }
            if *points != space.constant(points.vars(), true)? {
                conditions.push(tables.accepts(points, &point)?);
            }
            let condition =
                if conditions.is_empty() { "True".into() } else { conditions.join(" and ") };
            let result = match &values.grundy {
                Some(graph) if has_grundy => tables.image(graph, &point)?,
                _ if has_draws => format!(
                    "LOSS if {} else DRAW if {} else WIN",
                    tables.accepts(&values.losses, &point)?,
                    tables.accepts(&values.draws, &point)?
                ),
                _ => format!("not {}", tables.accepts(&values.losses, &point)?),
            };
            if index + 1 == self.0.len() {
                let _ = writeln!(covers, "    return {condition}");
                let _ = writeln!(value, "    return {result}");
            } else {
                let _ = writeln!(covers, "    if {condition}:\n        return True");
                let _ = writeln!(value, "    if {condition}:\n        return {result}");
            }
        }
        if self.0.is_empty() {
            return Err(Stop::declined("the proof takes in no position"));
        }
        let turn = is_sided.then_some("turn");
        let parameters: Vec<_> =
            turn.into_iter().chain(fields.iter().map(String::as_str)).collect();
        let parameters = parameters.join(", ");
        let calls = |name: &str| format!("{covers}{value}").contains(&format!("{prefix}_{name}("));
        let readers = [("accepts", ACCEPTS), ("image", IMAGE)].into_iter();
        let readers: String =
            readers.filter(|(name, _)| calls(name)).map(|(_, text)| text).collect();
        let readers = if readers.is_empty() { readers } else { word(space.numeration) + &readers };
        let source = format!(
            "{}\n{}def {prefix}_covers({parameters}):\n{covers}\n\
             def {prefix}_value({parameters}):\n{value}",
            tables.source,
            readers
                .replace("PREFIX", prefix)
                .replace("RADIX", &space.numeration.radix().to_string())
        );
        Ok(Listing {
            source,
            kind: if has_grundy { ValueKind::Grundy } else { ValueKind::Outcome },
        })
    }
}

/// Each automaton is printed once. A row is a state's successor for each letter, and then whether
/// it accepts.
struct Tables<'a> {
    prefix: &'a str,
    source: String,
    automata: Vec<Automaton>,
    cells: usize,
}

impl Tables<'_> {
    fn accepts(&mut self, set: &Automaton, point: &str) -> Attempt<String> {
        if set.is_empty() || set.vars().is_empty() {
            return Ok(if set.is_accepting(set.start()) { "True" } else { "False" }.into());
        }
        let table = self.name(set)?;
        Ok(format!("{}_accepts({table}, {}, {point})", self.prefix, set.start()))
    }

    fn image(&mut self, graph: &Automaton, point: &str) -> Attempt<String> {
        let (table, start) = (self.name(graph)?, graph.start());
        // A position with no ints is read as the number 0, on no track.
        let (tracks, extra) = (graph.vars().len() - 1, extra_digits(graph));
        let (point, scale) =
            (if tracks == 0 { "[0]" } else { point }, graph.numeration().letters(tracks));
        Ok(format!("{}_image({table}, {start}, {point}, {scale}, {extra})", self.prefix))
    }

    fn name(&mut self, automaton: &Automaton) -> Attempt<String> {
        let index = self.automata.iter().position(|known| known == automaton);
        let number = index.unwrap_or(self.automata.len()) + 1;
        let name = format!("{}_AUTOMATON_{number}", self.prefix.to_uppercase());
        if index.is_none() {
            self.cells += automaton.states() * (automaton.row(DEAD).len() + 1);
            if self.cells > MOST_CELLS {
                return Err(Stop::declined(TOO_LARGE));
            }
            let row = |state| {
                list(&[automaton.row(state), &[automaton.is_accepting(state).into()]].concat())
            };
            let rows: Vec<_> = (0..automaton.states() as u32).map(row).collect();
            let _ = writeln!(self.source, "{name} = [\n    {},\n]", rows.join(",\n    "));
            self.automata.push(automaton.clone());
        }
        Ok(name)
    }
}

/// How many more digits a function's value can have than its argument.
fn extra_digits(graph: &Automaton) -> usize {
    let numeration = graph.numeration();
    let scale = numeration.letters(graph.vars().len() - 1);
    let after = |states: &[u32], digits: std::ops::Range<usize>| {
        let next =
            digits.flat_map(|digit| states.iter().map(move |&at| graph.row(at)[digit * scale]));
        let mut next: Vec<_> = next.filter(|&state| state != DEAD).collect();
        next.sort_unstable();
        next.dedup();
        next
    };
    // A longer path would repeat a state, and give one argument many values.
    let first = after(&[graph.start()], 1..numeration.radix());
    std::iter::successors(Some(first), |states| Some(after(states, 0..numeration.radix())))
        .take(graph.states())
        .take_while(|states| !states.is_empty())
        .count()
}

fn list(items: &[impl Display]) -> String {
    format!("[{}]", items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}

/// The function that spells a point, with the place value of each letter.
fn word(numeration: Numeration) -> String {
    let (room, next) = match numeration {
        Numeration::Base(base) => (format!("max(point) // {base}"), format!("{base} * places[-1]")),
        Numeration::Metallic(a) => {
            (format!("(max(point) - places[-2]) // {a}"), format!("{a} * places[-1] + places[-2]"))
        }
    };
    format!(
        r#"def PREFIX_word(point, extra):
    """The digits of the ints side by side, in {numeration}, each letter with its place value."""
    places = [1, 1]
    while places[-1] <= {room}:
        places.append({next})
    for _ in range(extra):
        places.append({next})
    left, word = list(point), []
    for place in places[:0:-1]:
        letter = 0
        for track in range(len(left) - 1, -1, -1):
            letter = letter * RADIX + left[track] // place
            left[track] %= place
        word.append((letter, place))
    return word

"#
    )
}

const ACCEPTS: &str = "def PREFIX_accepts(automaton, state, point):
    for letter, _ in PREFIX_word(point, 0):
        state = automaton[state][letter]
    return automaton[state][-1] == 1

";

const IMAGE: &str = r#"def PREFIX_image(automaton, start, point, scale, extra):
    """The one number that the automaton accepts on a last track beside the point."""
    paths = [(start, 0)]
    for letter, place in PREFIX_word(point, extra):
        longer, seen = [], [0]
        for state, number in paths:
            for digit in range(RADIX):
                after = automaton[state][letter + digit * scale]
                if after not in seen:
                    seen.append(after)
                    longer.append((after, number + digit * place))
        paths = longer
    return max([number for state, number in paths if automaton[state][-1] == 1])

"#;
