//! Random words must be read or refused, and never cause a panic. What is read must read the same
//! when it is printed and typed again.

use std::time::Duration;

use winnable_rules::Datum;

use super::Setting;
use crate::{Limits, Question, Rules};

const RULES: &str = "
TAKE = [1, 2]
def moves(n, s, heaps):
    if s.startswith('+') and len(heaps) > n - TAKE[0]:
        yield n - 1, s, heaps[1:]
";

const NAMES: [&str; 9] = ["n=", "s=", "heaps=", "TAKE=", "turn=", "ｎ＝", "m=", "", ""];
const PIECES: &str = "0 1 7 10 007 -1 1e3 1e99 9223372036854775807 .. . , + - * ** // % ^ << ( ) [ ] \
    { } : ' \" 'a' = # \\ \n \t \u{a0} \u{200b} ３ ， （ 。 “ 棋 x True None WIN len range( max( for in";

/// `WINNABLE_FUZZ` sets the number of questions, for a long run.
#[test]
fn random_words_are_read_or_refused() {
    let rounds = std::env::var("WINNABLE_FUZZ").map_or(3000, |rounds| rounds.parse().unwrap());
    let (rules, pieces) = (Rules::parse(RULES).unwrap(), PIECES.split(' ').collect::<Vec<_>>());
    let limits = Limits::default().time(Duration::from_secs(10)).memory(16 << 20);
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let count = rng.usize(1..4);
        let mut word = || {
            let text: String =
                (0..rng.usize(0..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            format!("{}{text}", NAMES[rng.usize(..NAMES.len())])
        };
        let words: Vec<_> = (0..count).map(|_| word()).collect();
        let budget = limits.start();
        let read = |words: &[String]| Question::new().words(words).read(&rules.parsed, &budget);
        let Ok(reading) = read(&words) else { continue };
        accepted += 1;
        for (index, setting) in reading.settings().unwrap_or_default().iter().enumerate() {
            // A bare int is not how a sequence or a string is typed.
            let is_retyped = |setting: &&Setting| match setting {
                Setting::Fixed(Datum::Str(_)) => true,
                _ => index == 0,
            };
            if let Some(given) = setting.as_ref().filter(is_retyped) {
                let again = read(&[format!("{}={given}", reading.names[index])]).unwrap();
                assert_eq!(&again.settings().unwrap()[index], setting, "{words:?}");
            }
        }
    }
    assert!(accepted > rounds / 20, "only {accepted} were read");
}
