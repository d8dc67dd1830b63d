//! Typed arithmetic that Python would read in a way that nobody means.

use winnable_core::{Error, Result};

/// `text` has no quotes. `is_list` says that a list is expected.
pub(super) fn refuse(text: &str, is_list: bool) -> Result<()> {
    refuse_caret(text)?;
    if text.contains(|c: char| c.is_alphabetic()) {
        return Ok(());
    } else if !text.contains('*') {
        let mut items = text.split(|c: char| c.is_whitespace() || ",;:()[]{}".contains(c));
        items.try_for_each(|item| refuse_dash(item, is_list))?;
    }
    let is_sign = |around: &[u8]| matches!(around, [b'0'..=b'9', b' ', b'-' | b'+', b'0'..=b'9']);
    if (is_list || text.contains([',', '['])) && text.as_bytes().windows(4).any(is_sign) {
        return Err(Error::input(format!(
            "a sign in `{text:.40}` could start an item, or join two"
        ))
        .with_help("put commas between all the items, and spaces on both sides of an operator"));
    }
    Ok(())
}

/// In Python `10^18` is 24.
fn refuse_caret(text: &str) -> Result<()> {
    let is_power = |(before, after): (&str, &str)| {
        let base = before.rsplit(|c: char| !c.is_ascii_digit()).next();
        matches!(base, Some("2" | "10")) && after.starts_with(|c: char| c.is_ascii_digit())
    };
    if text.split_once('^').is_some_and(is_power) {
        let help =
            format!("write {:.40} for a power, or put spaces around `^`", text.replace('^', "**"));
        return Err(
            Error::input(format!("`^` in `{text:.40}` is xor, not a power")).with_help(help)
        );
    }
    Ok(())
}

/// In Python `1-3` is -2.
fn refuse_dash(item: &str, is_list: bool) -> Result<()> {
    let ends: Option<Vec<u64>> = item.split('-').map(|end| end.parse().ok()).collect();
    let help = match ends.as_deref() {
        Some(&[low, high]) if low < high && is_list => {
            format!("list the items with commas, or write 'range({low}, {})'", u128::from(high) + 1)
        }
        Some(&[low, high]) if low < high => format!("write a range as {low}..{high}"),
        Some([_, _, ..]) if is_list => "list the items with commas".into(),
        _ => return Ok(()),
    };
    Err(Error::input(format!("`{item:.40}` is a subtraction, not a range or a list"))
        .with_help(format!("{help}; to subtract, put spaces around `-`")))
}
