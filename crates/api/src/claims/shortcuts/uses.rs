//! What a proof must leave open, to serve every question that `main` asks.

use winnable_core::{Budget, Player, Result, ValueKind};
use winnable_export::{Asked, FieldType, Questions};
use winnable_rules::{Datum, LoadedRules};

use crate::Rules;

pub(super) struct Uses<'a> {
    pub rules: &'a Rules,
    /// With the fixed constants, and with some value for each open one.
    pub loaded: LoadedRules,
    /// The constants that every call gives the same literal.
    pub fixed: Vec<(String, Datum)>,
    /// The other constants that are passed, and that play depends on.
    pub varying: Vec<String>,
    /// Those of them that are ints.
    pub open: Vec<String>,
    /// Whether one of them is no int, which no proof can leave open, or is changed by the top level,
    /// so that a shortcut could not read the value that the proof speaks of.
    pub reads_data: bool,
    pub fields: &'a [FieldType],
    /// For each field, or input of `start`, the literal that every call gives it.
    pub literals: Vec<Option<Datum>>,
    pub turns: Vec<Player>,
    /// The kinds of value that are worth a proof, the most useful first.
    pub kinds: Vec<ValueKind>,
    pub needs_grundy: bool,
}

impl<'a> Uses<'a> {
    /// `None` if no shortcut could serve.
    pub fn new(
        rules: &'a Rules,
        questions: &'a Questions,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let calls = &questions.calls;
        let asks = |asked| calls.iter().any(|call| call.asked == asked);
        let (mut fixed, mut varying) = (Vec::new(), Vec::new());
        for name in &rules.parsed.constants {
            let given = calls.iter().map(|call| call.constants.iter().find(|it| it.0 == *name));
            match common(given.clone().map(|given| given?.1.clone())) {
                Some(literal) => fixed.push((name.clone(), literal)),
                None if given.flatten().next().is_some() => varying.push(name.clone()),
                None => {}
            }
        }
        let Ok(loaded) = rules.parsed.load(&fixed, budget) else {
            return budget.check().map(|()| None);
        };
        if calls.is_empty() || loaded.form.scoring {
            return Ok(None);
        }
        varying.retain(|name| loaded.depends_on(name));
        let is_int =
            |name: &&String| questions.constants.contains(&((*name).clone(), FieldType::Int));
        let open: Vec<_> = varying.iter().filter(is_int).cloned().collect();
        let value = |name: &String| Datum::Int(loaded.int_constant(name).map_or(1, |it| it.value));
        let given =
            fixed.iter().cloned().chain(open.iter().map(|name| (name.clone(), value(name))));
        let Ok(loaded) = rules.parsed.load(&Vec::from_iter(given), budget) else {
            return budget.check().map(|()| None);
        };
        let literal = |index| common(calls.iter().map(|call| call.arguments.get(index).cloned()?));
        let moves_on = asks(Asked::WinningMoves) || calls.iter().any(|call| call.passes_turn);
        let needs_grundy = asks(Asked::Grundy) || loaded.form.splits && asks(Asked::WinningMoves);
        let grundy = (needs_grundy || loaded.form.splits).then_some(ValueKind::Grundy);
        let outcome =
            (asks(Asked::Outcome) || asks(Asked::WinningMoves)).then_some(ValueKind::Outcome);
        Ok(Some(Self {
            rules,
            reads_data: open.len() < varying.len()
                || !open.iter().all(|name| loaded.ends_as_given(name)),
            fields: &questions.fields,
            literals: (0..rules.inputs().len()).map(literal).collect(),
            turns: [Player::First, Player::Second]
                [..1 + usize::from(loaded.form.sided && moves_on)]
                .to_vec(),
            kinds: grundy.into_iter().chain(outcome).collect(),
            needs_grundy,
            loaded,
            fixed,
            varying,
            open,
        }))
    }

    /// What starts the names of the `index`th shortcut, and no name in the file.
    pub fn prefix(&self, index: usize) -> String {
        self.unused(&if index == 0 { "proof".into() } else { format!("proof{}", index + 1) })
    }

    /// Whether a built-in that the source calls is hidden by a field, or by the file.
    pub fn would_misread(&self, source: &str) -> bool {
        let is_called = |field: &String| {
            let is_in_a_name = |it: char| it.is_alphanumeric() || "_.".contains(it);
            source
                .match_indices(&format!("{field}("))
                .any(|(at, _)| !source[..at].ends_with(is_in_a_name))
        };
        source.contains("winnable.") || self.rules.fields().iter().any(is_called)
    }

    pub fn unused(&self, prefix: &str) -> String {
        let text = self.loaded.program.sources[0].text().to_lowercase();
        std::iter::successors(Some(prefix.to_owned()), |prefix| Some(format!("my_{prefix}")))
            .find(|prefix| !text.contains(&format!("{prefix}_")))
            .expect("the file is finite")
    }
}

/// The value that all of them are.
fn common(mut values: impl Iterator<Item = Option<Datum>>) -> Option<Datum> {
    let first = values.next()??;
    values.all(|value| value.as_ref() == Some(&first)).then_some(first)
}
