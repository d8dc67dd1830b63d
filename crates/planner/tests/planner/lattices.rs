//! Seeded random games on one or two ints, whose moves mostly run along lines.

use std::ops::RangeInclusive;

use fastrand::Rng;

/// Each binds `k`. `$v` is a field, `$c` a small constant, and `$y` some guarded moves.
const LOOPS: [&str; 10] = [
    "for k in range(1, $v + 1):\n$y",
    "for k in range($c, $v):\n$y",
    "for k in range($c, min($v, 17 + $c) + 1, $c):\n$y",
    "for k in range($v, 0, -$c):\n$y",
    "for k in range($v // 2 + 1, $v + $c):\n$y",
    "for k in range(1, 20):\n$y",
    "for k in ($c, $c, $c):\n$y",
    "k = $c\n while $c * k <= $v:\n$y\n  k += $c",
    "k = 1\n while True:\n$y\n  k += 1\n  if k > $v:\n   break",
    "for k in range(1, 99):\n  if k > $v:\n   $e\n$y",
];

/// Each with the condition that keeps it from going below 0.
const STEPS: [(&str, &str, &str); 9] = [
    ("k <= x", "x - k", "y"),
    ("x >= $c * k + 9", "x - $c * k // 3 - 1", "y"),
    ("2 * k <= x", "x - 2 * k", "y"),
    ("0 < k < x", "k", "y"),
    ("k * k <= x", "x - k * k", "y"),
    ("k <= y", "x", "y - k"),
    ("k <= min(x, y)", "x - k", "y - k"),
    ("k <= x and k < 9", "x - k", "2 * k"),
    ("k <= x and y < 20", "x - k", "y + 1"),
];

const CONDITIONS: [&str; 10] = [
    "",
    "",
    "",
    "",
    " and k > $c",
    " and (k < $c or k > 9)",
    " and x % 3",
    " and k != $c",
    " and not 2 * k > x + 1",
    " and 50 // (x + k - 21)",
];

pub fn random(seed: u64) -> (String, Vec<RangeInclusive<i64>>) {
    let mut rng = Rng::with_seed(seed);
    let (is_plane, kind) = (rng.bool(), rng.usize(..9));
    let fields = if is_plane { "x, y" } else { "x" };
    let mut text = match kind {
        0 => format!("MISERE = True\ndef moves({fields}):\n"),
        1 => format!(
            "def result({fields}):\n if x % 11 == $c:\n  return {}\ndef moves({fields}):\n",
            rng.choice(["WIN", "LOSS", "DRAW", "FIRST_WINS"]).unwrap()
        ),
        2 => format!("def moves(turn, {fields}):\n"),
        _ => format!("def moves({fields}):\n"),
    };
    for _ in 0..rng.usize(1..=3) {
        let moves = (0..rng.usize(1..=2)).map(|_| guarded_move(&mut rng, is_plane, kind));
        let moves = moves.collect::<Vec<_>>().join("\n");
        text += &format!(" {}\n", rng.choice(LOOPS).unwrap().replace("$y", &moves));
    }
    while let Some(at) = text.find('$') {
        let filling = match text.as_bytes()[at + 1] {
            b'v' => if is_plane && rng.bool() { "y" } else { "x" }.to_string(),
            b'e' => rng.choice(["break", "continue", "return"]).unwrap().to_string(),
            _ => rng.usize(1..=3).to_string(),
        };
        text.replace_range(at..at + 2, &filling);
    }
    (text, if is_plane { vec![0..=22, 0..=14] } else { vec![0..=150] })
}

fn guarded_move(rng: &mut Rng, is_plane: bool, kind: usize) -> String {
    let (guard, x, y) = STEPS[rng.usize(..if is_plane { STEPS.len() } else { 5 })];
    let position = |x: &str| if is_plane { format!("({x}, {y})") } else { x.to_string() };
    let (to, mut condition) = (position(x), rng.choice(CONDITIONS).unwrap());
    let made = match kind {
        2 if rng.bool() => {
            condition = rng.choice([" and turn", " and not turn", " and k > 2 * turn"]).unwrap();
            to
        }
        3 => format!("gain(k * $c - x % 5, again({to}) if k == 3 else {to})"),
        4 => format!("split({to}, {})", position(rng.choice(["min(x, k - 1)", "0", x]).unwrap())),
        5 if guard == "k <= x" => format!("split({to}, {})", position("k - 1")),
        6 if rng.usize(..3) == 0 => format!("again({to})"),
        _ => to,
    };
    format!("  if {guard}{condition}:\n   yield {made}")
}
