//! Makes a shortcut's source and statement easier to read.

/// Writes each `return not (a == b)` as `return a != b`.
pub(super) fn without_double_negatives(source: &str) -> String {
    let line = |line: &str| {
        let (indent, test) = line.split_once("return not (")?;
        Some(format!("{indent}return {}", opposite(test.strip_suffix(')')?)?))
    };
    source.lines().map(|text| line(text).unwrap_or(text.into()) + "\n").collect()
}

/// `None` unless the test is one comparison, with spaces around its sign.
fn opposite(test: &str) -> Option<String> {
    const SIGNS: [(&str, &str); 6] =
        [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    let (mut words, mut depth, mut signs) = (Vec::from_iter(test.split(' ')), 0, 0);
    for word in words.iter_mut() {
        if depth == 0 && ["and", "or", "not", "if", "in", "is"].contains(word) {
            return None;
        } else if let Some((_, sign)) = SIGNS.iter().find(|it| depth == 0 && it.0 == *word) {
            (*word, signs) = (sign, signs + 1);
        }
        for c in word.chars() {
            match c {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' if depth > 0 => depth -= 1,
                ')' | ']' | '}' | '"' | '\'' => return None,
                _ => {}
            }
        }
    }
    (signs == 1).then(|| words.join(" "))
}

/// Where the listing with this prefix applies, in the words of its own test if that is a plain one.
pub(super) fn region(source: &str, prefix: &str) -> String {
    let test = |name: &str| {
        let (_, definition) = source.split_once(&format!("def {prefix}_{name}("))?;
        let test = definition.lines().nth(1)?.strip_prefix("    return ")?;
        (!test.contains(prefix) && test.len() <= 200).then_some(test)
    };
    match test("general_covers").or_else(|| test("covers")) {
        Some("True") => "everywhere".into(),
        Some(test) => format!("where {test}"),
        None => format!("for each position that passes the test {prefix}_covers"),
    }
}

#[cfg(test)]
mod tests {
    use super::without_double_negatives;

    #[test]
    fn only_a_lone_comparison_is_turned_round() {
        let turned =
            without_double_negatives("    return not (xor(x >> 1 for x in a if x > 2) == 0)");
        assert_eq!(turned, "    return xor(x >> 1 for x in a if x > 2) != 0\n");
        for test in ["a == 0 or b", "0 < a < 3", "a) or (b == 0", "a if b else c == 0", "a in b"] {
            let line = format!("    return not ({test})\n");
            assert_eq!(without_double_negatives(&line), line);
        }
    }
}
