//! A tuple or a string of independent games, as a shortcut: the xor of its parts' Grundy values.

use winnable_core::{Attempt, Budget, Player, Stop, ValueKind};
use winnable_export::{FieldType, Shortcut};
use winnable_planner::{Backend, Cut, Planner, Runs};
use winnable_proof::Statement;
use winnable_rules::{Datum, LoadedRules, Locality, Position, Sequence, Type, Window};

use super::uses::Uses;
use super::{in_time, listing, parameters, shortcut, unless_declined, wording};

const THEOREM: &str = "the Sprague-Grundy theorem";

/// Also says whether the values of the parts are proved, and so need no search.
pub(super) fn of_parts(uses: &Uses, budget: &Budget) -> Attempt<(Vec<Shortcut>, bool)> {
    uses.loaded.require_normal_play("a sum")?;
    let holds_items = |field: &FieldType| matches!(field, FieldType::Str | FieldType::Sequence(_));
    let field = uses.fields.iter().position(holds_items);
    let field = field.ok_or_else(|| Stop::declined("no field is a tuple or a string"))?;
    let sequence =
        if uses.fields[field] == FieldType::Str { Sequence::Str } else { Sequence::Tuple };
    let locality = uses.loaded.locality_for_any(&uses.varying, field, sequence, budget)?;
    if !locality.windows.iter().all(Window::is_one_item) {
        return of_runs(uses, budget);
    }
    let proved = unless_declined(proved_items(uses, &locality, budget), budget)?;
    let is_proved = proved.is_some();
    let searched =
        (!is_proved && locality.is_unconditional()).then(|| searched_items(uses, &locality));
    Ok((proved.into_iter().chain(searched).collect(), is_proved))
}

fn proved_items(uses: &Uses, locality: &Locality, budget: &Budget) -> Attempt<Shortcut> {
    if uses.reads_data || uses.fields != [FieldType::Sequence(FieldType::Int.into())] {
        return Err(Stop::declined("an item is not one int"));
    }
    let (game, prefix, name) =
        (locality.item_game(&[], budget)?, uses.unused("sum"), locality.field_name());
    let (part, method) = part_listing(&game, &uses.open, &prefix, budget)?;
    // An item that goes away may have been written as a 0, which other constants could give a move.
    let goes =
        !game.form.splits && locality.windows.iter().any(|window| window.new_items != Some(1));
    let zero = format!("{prefix}_part_covers(0) and {prefix}_part_value(0) == 0 and ");
    let source = format!(
        "{part}\ndef {prefix}_covers({name}):\n    return {}all({prefix}_part_covers(item) for item in {name})\n\n\
         def {prefix}_value({name}):\n    return xor({prefix}_part_value(item) for item in {name})\n",
        if goes { &zero } else { "" }
    );
    let statement = format!(
        "the items of {name} are independent games, so by {THEOREM} their values combine by xor.\n\
         The value of an item is proved {}, by {method}.",
        wording::region(&part, &format!("{prefix}_part"))
    );
    Ok(shortcut(&prefix, statement, source))
}

fn searched_items(uses: &Uses, locality: &Locality) -> Shortcut {
    let (prefix, name, all) = (uses.unused("sum"), locality.field_name(), parameters(&uses.loaded));
    let (item, mut alone) = (format!("{prefix}_item"), uses.rules.fields().to_vec());
    alone[locality.field] =
        if locality.sequence == Sequence::Str { item.clone() } else { format!("({item},)") };
    let source = format!(
        "def {prefix}_covers({all}):\n    return len({name}) > 1\n\n\
         def {prefix}_value({all}):\n    return xor(grundy({}) for {item} in {name})\n",
        alone.join(", ")
    );
    let statement = format!(
        "the items of {name} are independent games, so by {THEOREM} their values combine by xor.\n\
         The value of an item comes from search."
    );
    shortcut(&prefix, statement, source)
}

fn of_runs(uses: &Uses, budget: &Budget) -> Attempt<(Vec<Shortcut>, bool)> {
    let word = match (uses.fields, &uses.rules.parsed.types()?.fields[..]) {
        _ if !uses.varying.is_empty() => None,
        ([FieldType::Str], [Type::Str(text)]) => Some(Datum::Str(text.alphabet.iter().collect())),
        ([FieldType::Sequence(item)], _) if **item == FieldType::Int => {
            Some(Datum::Tuple(vec![Datum::Int(0), Datum::Int(1)]))
        }
        _ => None,
    };
    let word = word.ok_or_else(|| Stop::declined("the position is no word of fixed rules"))?;
    let Datum::Str(named) = &word else { return of_runs_in(uses, word, budget) };
    // The rules may name only the wall, and leave the letter that is played on to `main`.
    let text = Vec::from_iter(uses.loaded.program.sources[0].text().chars());
    let quoted = text.windows(3).filter(|it| it[0] == it[2] && matches!(it[0], '"' | '\''));
    let other = quoted.map(|it| it[1]).find(|&it| it.is_ascii_graphic() && !named.contains(it));
    let wider = Datum::Str(format!("{named}{}", other.unwrap_or('.')));
    match unless_declined(of_runs_in(uses, word, budget), budget)? {
        Some(found) => Ok(found),
        None => of_runs_in(uses, wider, budget),
    }
}

/// For the words whose letters are those of this one.
fn of_runs_in(uses: &Uses, word: Datum, budget: &Budget) -> Attempt<(Vec<Shortcut>, bool)> {
    let mut planner = Planner::new(&uses.loaded, Backend::Auto, budget);
    let decomposition =
        planner.decomposition(&Position { turn: Player::First, fields: vec![word] })?;
    let Cut::Runs(runs @ Runs { letters, is_wall, padding: [first, last], .. }) =
        &decomposition.cut
    else {
        return Err(Stop::declined("the word is not cut into runs"));
    };
    if runs.live_letters().next().is_none() {
        return Err(Stop::declined("no move reads any of the letters"));
    }
    let (prefix, name) = (uses.unused("sum"), decomposition.locality.field_name());
    let part = runs.is_counted.then(|| part_listing(&decomposition.rules, &[], &prefix, budget));
    let part = part.map(|part| unless_declined(part, budget)).transpose()?.flatten();
    let is_proved = part.is_some();
    let part =
        part.map(|(source, method)| (source, format!("is proved for every length, by {method}")));
    let part = part
        .or_else(|| Some((table_by_length(runs, &prefix)?, "comes from a table by length".into())));
    let walls = letters.iter().zip(is_wall).filter(|it| *it.1).map(|it| it.0.clone());
    let (walls, letters) = (Datum::List(walls.collect()), Datum::List(letters.clone()));
    let (is_cut, value, definitions, method) = match &part {
        Some((source, method)) => (
            String::new(),
            format!(
                "{prefix}_part_value(end - start + {first} * (start == 0) + {last} * (end == len(word)))"
            ),
            &source[..],
            method.clone(),
        ),
        None => (
            format!(" and any(letter in {walls} for letter in word[1:-1])"),
            "grundy(word[max(start - 1, 0):end + 1])".into(),
            "",
            "comes from search".into(),
        ),
    };
    let source = format!(
        "{definitions}
def {prefix}_covers(word):
    return all(letter in {letters} for letter in word){is_cut}

def {prefix}_value(word):
    total, start = 0, 0
    for end in range(len(word) + 1):
        if end == len(word) or word[end] in {walls}:
            if start < end:
                total ^= {value}
            start = end + 1
    return total
"
    );
    let statement = format!(
        "no move reaches across {walls} in {name}, so by {THEOREM} the values of the runs between \
         combine by xor.\nThe value of a run {method}."
    );
    Ok((vec![shortcut(&prefix, statement, source)], is_proved))
}

/// Source that defines `{prefix}_part_value`, if a run is just its length and each move shortens it.
fn table_by_length(runs: &Runs, prefix: &str) -> Option<String> {
    let (shapes, table) = (runs.shapes(), format!("{}_VALUES", prefix.to_uppercase()));
    let mut loops = String::new();
    for (width, pieces) in &shapes {
        (runs.is_counted && pieces.iter().all(|piece| piece < width)).then_some(())?;
        let plus = |length: &str, more: usize| match more {
            0 => length.to_owned(),
            _ => format!("{length} + {more}"),
        };
        let lengths = match &pieces[..] {
            [first, inner @ .., last] => (std::iter::once(plus("left", *first)))
                .chain(inner.iter().filter(|&&it| it > 0).map(usize::to_string))
                .chain([format!("run - {} - left", width - last)])
                .collect(),
            _ => vec![format!("run - {}", width - pieces[0])],
        };
        let values = Vec::from_iter(lengths.iter().map(|length| format!("{table}[{length}]")));
        loops += &format!(
            "        for left in range({}):\n            seen[{}] = True\n",
            if *width == 1 { "run".into() } else { format!("run - {}", width - 1) },
            values.join(" ^ ")
        );
    }
    // No value is above the number of moves, so an xor of values is below twice that.
    Some(format!(
        "{table} = [0]

def {prefix}_part_value(length):
    while len({table}) <= length:
        run = len({table})
        seen = [False] * ({} * run + 1)
{loops}        {table}.append(seen.index(False))
    return {table}[length]
",
        2 * shapes.len()
    ))
}

/// Source that defines `{prefix}_part_covers` and `{prefix}_part_value`, and how it was proved.
/// With no open constants, it covers every heap from 0 up.
fn part_listing(
    game: &LoadedRules,
    open: &[String],
    prefix: &str,
    budget: &Budget,
) -> Attempt<(String, String)> {
    let (kind, turn) = (ValueKind::Grundy, Player::First);
    let proved = in_time(budget, || match open.is_empty() {
        true => Ok(Planner::prove(
            game,
            &Statement::around(turn, &[Datum::Int(0)]),
            kind,
            None,
            budget,
        )?
        .into()),
        false => Ok(Planner::prove_for_constants(game, open, (kind, turn), budget)?.1),
    })?;
    let (_, source) = listing(game, open, &proved, &format!("{prefix}_part"), budget)?;
    Ok((source, proved.method.clone()))
}
