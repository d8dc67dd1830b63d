//! Seeded random rules programs, grown from templates with typed holes.
//!
//! Each is a finite game over an int `n`, which every move lowers, an int `k`, a short tuple `t`
//! and a short string `s`. Many of them fail at some position, as their users' would. Only sets of
//! numbers and of tuples and frozensets of them are made, since CPython gives no other one order.

use fastrand::Rng;
use winnable_rules::Datum;

/// Templates for each kind of hole, leaves first, and how many are leaves. `$v` is a new variable,
/// the same throughout its template, and `$V` is an int that may use it.
const GRAMMAR: &[(char, usize, &str)] = &[
    ('i', 14, "n; n; k; k; a; b; 0; 1; 2; 3; -1; 7; K; len(t)
        ($i + $i); ($i - $i); ($i * $i); ($i + $i); ($i - $i); ($i // $d); ($i % $d); ($i & $i); ($i | $i); ($i ^ $i); -$i; ~$i
        ($i << $m); ($i >> $m); ($i ** $m); ($i * $h); ($h - $i); ($i << ($i % 70 - 1)); ($i >> ($i % 70 - 1)); ($i // $i); ($i % $i); ($h // $d)
        ($i + $b); ($i if $b else $i); ($i and $i); ($i or $i); abs($i); min($i, $i); max($i, $i, $i); int($b); len($q); len($e); len($D)
        $q[$i % 2 - 1]; T[$i % 4]; T[$i]; G[$m % 3][$m % 2]; sum($g); xor($g); min($g, default=$i); max($g); sum($g, $m); max(0, *$q)
        min($g, key=lambda $v: $V, default=0); max($i, $i, key=abs); $q.count($i); $q.index($i); $s.count($s); $s.find($s); $s.rfind($s, $m)
        ($i).bit_length(); ($i).bit_count(); isqrt(abs($i)); isqrt($i); gcd($i, $i); lcm($m, $m); comb($m, $m); perm($m, $m); factorial($m)
        pow($i, $m, $d); divmod($i, $d)[1]; ord(($s + 'a')[0]); int('0' + '1' * $m, 2); $D.get($i, $i); $D[$m]; next(iter($g), $i); next($v for $v in $g if $c)
        helper($i, $i); helper($i); depth($m); int($i / $d); round($i / 4); int(abs($i) ** 0.5); ceil($m / $d); (($I) % 1009); Counter($g)[$i]; len($Q); reduce(lambda total, $v: total ^ $V, $g, 0); prod($v % 3 for $v in $g); helper(*$q[:2])"),
    ('m', 6, "0; 1; 2; 3; n; (k % 4)\n ($i % 5); ($i & 3)"),
    ('d', 5, "2; 3; -3; 5; 8\n ($i | 1); ($m + 1)"),
    ('h', 5, "2**62; 9223372036854775807; (-9223372036854775807 - 1); 3037000500; 10**18"),
    ('b', 5, "True; False; (n > 1); (k % 2 == 0); (a < b)
        ($i < $i); ($i <= $i); ($i == $i); ($i != $i); ($i > $i >= $i); (0 <= $i < $i); (not $x); ($b and $b); ($b or $b); ($b ^ $b); ($b == $i)
        ($i in $q); ($i not in $e); ($i in $g); ($i in $D); ($i in (1, 2, 5)); ($s in $s); ($s < $s); ($t <= $t); ($l > $l); ($x == $x); ($e <= $e); ($e == $e)
        any($c for $v in $g); all($c for $v in $g); any($g); bool($x); $s.startswith($s); $s.endswith(($s, 'a')); $s.isdigit(); $s.islower()
        ($D.get($i) is None); (maybe($i) is not None); $e.isdisjoint($g); $e.issubset($q); isinstance($x, (int, str)); (($i, $i) in $P); ($D == $D); ($f < $i); ($i == $f); ($I >= $i)"),
    ('c', 3, "$V % 2; $V > $i; $V != $i"),
    ('t', 6, "t; t; u; T; (); (1, 2)
        ($i,); ($i, $i); ($i, $i, $i); ($t + $t); ($t * ($m % 3)); $t[$i:]; $t[:$i]; $t[$i:$i]; $t[::-1]; $t[$i:$i:$d]; tuple($g); tuple($g); tuple(sorted($g))
        (*$g, $i); ($t if $b else $t); ($t or $t); max($t, $t); divmod($i, $d); G[$m % 3]; ($t[:$m] + ($i,) + $t[$m:]); min($P, default=())"),
    ('l', 3, "w; []; [3, 1, 2]
        [$i, $i]; list($g); [$V for $v in $g]; [$V for $v in $g if $c]; sorted($g); sorted($g, reverse=$b); sorted($g, key=lambda $v: $V); sorted($e)
        sorted($g, key=lambda $v: $V % 2, reverse=True); ($l + $l); ([$i] * $m); $l[$i:$i]; $l[::$d]; $l.copy(); [$i, *$g]; list($D); list($D.values())"),
    ('q', 2, "t; w\n $t; $l"),
    ('g', 4, "t; range(n); range(3); T
        $t; $l; range($m); range($m, $m); range($m, -1, -1); range(-$m, $m, $d); reversed($q); reversed(range($m)); ($V for $v in $g); ($V for $v in $g if $c)
        ($V + x for x in $g for $v in range($m)); map(abs, $g); map(lambda $v: $V, $g); filter(lambda $v: $c, $g); filter(None, $g); map(helper, $g, $g); steps($m)
        (x - y for x, y in $P); map(sum, $P); map(ord, $s); map(len, $S); chain($g, $g); islice($g, $m); accumulate($g, max); takewhile(lambda $v: $c, $g)
        dropwhile(lambda $v: $c, $g); (len(list(run)) for _, run in groupby($g, key=lambda $v: $v % 2)); iter($g); nested($m % 3); $D.keys(); list($e); frozenset($g); $Q"),
    ('P', 2, "G; enumerate(t)
        zip($g, $g); enumerate($g); enumerate($g, $m); product($g, $g); product($q[:3], repeat=2); combinations($g, 2); combinations_with_replacement($q[:4], 2)
        permutations($q[:3], 2); $D.items(); pairwise($g); (($V, $v) for $v in $g); list($P); sorted($P); zip_longest($g, $g, fillvalue=0); combinations($q[:4], K - 1)"),
    ('s', 6, "s; s; r; 'a'; 'ab'; ''
        ($s + $s); ($s * ($m % 3)); $s[$i:]; $s[:$i]; $s[::-1]; ($s + 'x')[$m % 2 - 1]; $s[$i]; str($i); str($t); repr($s); f\"{k}:{a:3}{t}\"; bin($i); format($i, '04x')
        $s.join($S); ''.join(sorted($s)); $s.replace($s, $s); $s.replace('a', $s, $m); $s.strip('a'); $s.rstrip(); $s.upper(); $s.zfill($m); $s.ljust($m, '.')
        chr(97 + $m); min($s, $s); ($s if $b else $s); $s.partition('b')[$m % 3]; $s.removeprefix($s); ('%d-%s' % ($i, $s)); ($s[:$m] + 'b' + $s[$m:])"),
    ('S', 2, "s; ('a', 'bb')\n $s; $s.split('a'); $s.rsplit('b', $m); $s.split(); map(str, $g); reversed($s); (c * 2 for c in $s); list($s)"),
    ('e', 2, "z; {1, 2}\n set($g); {$i, $i}; {$V for $v in $g}; ($e | $e); ($e & $e); ($e - $e); ($e ^ $e); $e.union($g); $e.difference($g, $q); set(range(0, 30, $d))"),
    ('D', 2, "d; D\n {$i: $i, $i: $i}; {$v: $V for $v in $g}; dict($P); ($D | $D); $D.copy()"),
    ('x', 3, "None; n; t\n $i; $b; $t; $l; $s; ($x, $x); [$x]; maybe($i); list($P); $D; $f; $I; min($i, $f); max($I, $i)"),
    ('I', 9, "n; (k - 2); 2**63; (1 << 64); 18446744073709551615; (-2**63 - 1); 10**30; (-3**90); 0x1_0000_0000_0000_0000_0000_0000_0000_0000
        $h; ($I + $I); ($I - $I); ($I * $I); ($I // $I); ($I % $I); ($I & $I); ($I | $I); ($I ^ $I); -$I; ~$I; abs($I); ($I << $m * 31); ($I >> $m * 33); ($I ** $m)
        ($I + $i); gcd($I, $I); lcm($I, $I); isqrt(abs($I)); pow($I, $I, $I); pow($I, -1, 2**89 - 1); comb(abs($I), $m); perm(abs($I), $m); comb(200, 50 * $m); factorial(9 * $m)
        int($f); round($f); floor($f); ceil($f); trunc($f); round($I, -$m * 7); int(str($I)); int(hex($I), 0); ($I).bit_length(); ($I).bit_count(); min($I, $I); divmod($I, $I)[0]
        (lambda j: sum(range(j, j + $m)))($I); next(reversed(range(0, $I, $I)), 0); next(islice(count($I), $m, None)); (-1) ** abs($I); ($i >> abs($I)); len('abc'[:$I])"),
    ('f', 12, "0.5; (n / 3); 2.0; -0.0; 0.1; 1e16; 1e-5; 2.675; -7.25; 1e308; 5e-324; inf
        ($N / $N); ($I / $I); ($f + $N); ($N - $f); ($f * $N); ($N // $f); ($f % $N); (abs($f) ** $f); ($f ** $d); ($d ** -$m); -$f; abs($f); float($I); float(str($f)); round($f, $m - 2)
        round($f, $m); sqrt(abs($N)); log(abs($N)); log($N, $m + 2); log2(abs($I) ** 9); log10(abs($N)); exp($f); hypot($N, $N); hypot($f, $m, $d); math.pow($N, $d); atan2($f, $f); sin($f)
        fmod($f, $f); copysign($f, $f); dist(($f, $m), ($d, $f)); max($f, $f); ($I ** 5 / $I ** 6); (1 / 3 ** (660 + 5 * $m))"),
    ('N', 2, "n; 3\n $I; $f; $f; $i; $b"),
    ('A', 4, "; ; ; 0\n >; <; ^; =; *^; 0=; x<"),
    ('B', 3, "; ; \n +; -; #; +#; z; 0; +0; #0"),
    ('W', 3, "; ; 9\n 1; 12; 25; ,; 14,; 13_; 8_"),
    ('R', 2, "; \n .0; .1; .3; .17"),
    ('K', 2, "; d\n b; o; x; X; e; E; f; F; g; G; %; n; s"),
    ('L', 2, "; 7\n -7; 09; +; #; #012; -+9"),
    ('M', 2, "d; s\n r; x; X; o; e; f; g; G; i"),
    ('z', 6, "n; 8; 16; -1; 33; 1000\n (n * 64); (k - 9); ($i * 8); $I; ($m, $z); frozenset($Z); $f"),
    ('Z', 2, "range(n * 5); t\n range(-9, 70, $m + 3); range(0, 900, 8 << $m); [$z, $z, $z]; ($z, $z, $z, $z, $z, $z); $E; dict.fromkeys($Z); ($v * 37 % 101 for $v in range(9 * $m))"),
    ('E', 5, "y; y; {33, 1, 9, 17, 2}; {8, 0}; {(1, 2), (2, 1), (-1, 1 << 3)}
        {$z, $z, $z}; set($Z); set($Z); {$v for $v in $Z}; {$z, *$Z, $z}; ($E | $E); ($E & $E); ($E - $E); ($E ^ $E); $E.copy(); frozenset($Z); set($E); deepcopy($E); copy($E)
        $E.union($Z, $Z); $E.intersection($Z); $E.difference($Z, $Z); $E.symmetric_difference($Z); set().union(*[$Z, $Z]); (dict.fromkeys($Z).keys() & $E); (dict.fromkeys($Z).keys() - $Z)
        ($E | dict.fromkeys($Z).keys()); (dict.fromkeys($Z).keys() ^ $E); {$v for $v in {24, 8, 16, 0, 32, 5}}"),
    ('C', 2, "c; Counter(t)\n Counter($g); Counter({$m: $i, $m: $i}); ($C + $C); ($C - $C); ($C | $C); ($C & $C); (+$C); (-$C); $C.copy()"),
    ('Q', 2, "deque(t); deque(w, 2)\n deque($g); deque($g, maxlen=$m); ($Q + $Q); $Q.copy()"),
    ('X', 1, "n
        $I; $I; $f; $f; $f; ($N < $N); ($N == $N); sorted([$N, $N, $N]); {$N: 0, $N: 1, $N: 2}; ($I in range(-3, $I, 3)); ($f in range(9)); divmod($f, $N); isclose($f, $N, rel_tol=0.4); ($f).is_integer(); isinstance($N, int)
        format($N, '$A$B$W$R$K'); format($f, '$A$B$W$R$K'); format($I, '$A$B$W$K'); '%$L$R$M' % $N; '{0!r:>{1}} {a[0]:{1}.{2}}'.format($N, $m, $m + 1, a=[$f]); '%(a)s %(b)5.1f' % dict(a=$x, b=$f)
        str(list($E)); str(tuple($E)); repr($E); repr($E); ($E <= $E, $E == $E, $E.issuperset($Z), $z in $E); $C.most_common($m); list(islice($C.elements(), 20)); ($C <= $C, $C == $C, $C.total()); list($C.items())
        nlargest($m, $g, key=abs); nsmallest($m, $g); list(merge(sorted($g), sorted($g))); sorted($P, key=itemgetter(1, 0)); sorted($g, key=cmp_to_key(lambda x, y: x % 3 - y % 3), reverse=$b)
        list(map(partial(helper, $i), $g)); list(starmap(helper, $P)); list(filterfalse(None, $g)); bisect_left(sorted($g), $i, 1); bisect(sorted($g), $i, key=abs); repr($Q); ($Q < $Q, $i in $Q, $Q[-1])
        ($s + ' b').title(); $s.capitalize(); $s.split('a', maxsplit=1); ($s + '\\r\\nb\\n').splitlines($b); $s.isdecimal(); $s.swapcase()"),
];

/// Changes to a set, a counter, a deque, a heap, a defaultdict and an ordered dict.
const CHANGES: &str = "y.add($z); y.discard($z); y.update($Z); y |= set($Z); y -= set($Z); y &= set($Z) | $E; y ^= set($Z); y.difference_update($Z); y.symmetric_difference_update($Z)
    y.intersection_update($Z); y.clear(); y = set($E); w.append(y and y.pop() and 0 or 0); [y.discard(v) for v in list(y)[::2]]; [y.add(v * 8) for v in range($m * 9)]
    c[$m] += $i; c.update($g); c.subtract($g); c += $C; c -= $C; c |= $C; c &= $C; del c[$m]; c.pop($m, 0); c and c.popitem()
    q.append($i); q.appendleft($i); q and q.pop(); q and q.popleft(); q.extend($g); q.extendleft(q); q.rotate($i % 9 - 4); q.reverse(); q = $Q; q += $t; q.insert($i, 0); q and q.remove(q[-1]); q.clear()
    heappush(w, $i); heapify(w); w and heappop(w); heappushpop(w, $i); w and heapreplace(w, $i); w.extend($t); insort(w, $i)
    e[$m].append($i); e[$i]; e.pop($m, 0); e = deepcopy(e); a = $i; e = defaultdict(lambda: [a], e); o[$i] = $i; o and o.move_to_end(list(o)[$m % len(o)], last=$b); o and o.popitem($b); o.update(x=1)";

/// `>` starts a nested block, and `|` a nested line.
const STATEMENTS: &str = "a = $i; b = $i; a += $i; a = (b := $i) + b; b ^= $i; a, b = $i, $i; a, b = b, a + b; u = $t; u += $t; r = $s; r += $s; w = list($g); z = set($g); d = dict($D)
    w.append($i); w.extend($t); w += $t; w.insert($i, $i); w.sort(); w.reverse(); w.sort(key=lambda $v: -$v); w[$m:$m] = $t; del w[$m:$m]; a, *w = $t + (0,); a, b = $q
    if w:|w[$i % len(w)] = $i; if w:|w[0] += w.pop($m % len(w) - 1); if a in w:|w.remove(a); w[$i] = 0; w[::2] = w[::-2]; del w[::$d]
    z.add($i); z.discard($i); z |= $e; z -= $e; z &= $e; z.update($g); d[$i] = $i; d.pop($i, 0); d.setdefault($i, $i); d.update(list($P)); d[1] = d.get(1, 0) + $i
    assert $b or $b or $b; if $b:|return; a = $x + 1
    if $b:>; if $b:>; if $b:>else:>; if $x:>elif $b:>else:>; for $v in $g:>; for $v in $g:>; for $v in range($m):>; for a, $v in $P:>; for $v in $g:>else:>
    for r in $S:>; for $v in range($m):>else:>; while:>
    $y; $y; $y; $y; $y; $y; $y; $y; $y; $y; $y; $y; yield from (named($v, (n - 1, $V % 3, t, s)) for $v in $g)";

const MOVES: &[&str] = &[
    "yield named($x, (n - 1, $i % 5, t, s))",
    "yield named($i, (max(0, n - 1 - $m), k, $t[:3], s))",
    "yield named($s, (n - 1, k, t, $s[:3]))",
    "yield named(0, (n - 1, $i % 3 - 1, tuple($v % 3 for $v in $g)[:3], s))",
];

const PRELUDE: &str = "\
import math
from bisect import bisect, bisect_left, insort
from collections import Counter, OrderedDict, defaultdict, deque
from copy import copy, deepcopy
from functools import cmp_to_key, partial, reduce
from heapq import *
from itertools import *
from math import atan2, ceil, comb, copysign, dist, exp, factorial, floor, fmod, gcd, hypot, inf
from math import isclose, isqrt, lcm, log, log2, log10, perm, prod, sin, sqrt, trunc
from operator import itemgetter
K = 3
T = (5, -2, 0, 9)
G = [(1, 2), (0, 4), (2, 2)]
D = {0: 1, 2: 3, 1: -1}
def helper(x, y=K):
    return x - y if x > y else x * y
def maybe(x):
    if x % 2:
        return x
def depth(x):
    return 0 if x <= 0 else 1 + depth(x - 1)
def steps(x):
    while x > 0:
        yield x
        x -= 2
def nested(x):
    yield x
    for y in range(x):
        yield from nested(y)
def moves(n, k, t, s):
    if n <= 0:
        return
    a, b, u, r, w, z, d = n, k, t, s, list(t), set(t), {k: n}
";

/// Statements that could make a list grow under the loop that reads it, without end.
const GROWING: [&str; 6] = ["w.append", "w.extend", "w +=", "w.insert", "w[$m:$m] =", "u +="];

pub fn random(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    for _ in 0..writer.rng.usize(2..7) {
        writer.statement(1);
    }
    let last = writer.fill("$y", 2);
    format!("{}    {last}\n", writer.text)
}

/// A program that tries numbers, formats, sets and the library, and shows all that it changes.
pub fn of_the_library(seed: u64) -> String {
    const START: &str =
        "y, c, q, e, o = set(t), Counter(t), deque(t), defaultdict(list), OrderedDict(d)";
    const STATE: &str = "(repr(y), dict(c), list(q), w[:], str(dict(e)), dict(o))";
    let (mut writer, changes) = (Writer::new(seed), templates(CHANGES));
    writer.text += &format!("    {START}\n");
    for _ in 0..8 {
        for _ in 0..writer.rng.usize(..4) {
            let change = changes[writer.rng.usize(..changes.len())];
            let change = writer.fill(change, 2);
            writer.text += &format!("    {change}\n");
        }
        let value = writer.fill("$X", 3);
        writer.text += &format!("    yield named(({STATE}, {value}), (n - 1, k, t, s))\n");
    }
    writer.text
}

/// Some positions for the program with this seed.
pub fn positions(seed: u64) -> Vec<Vec<Datum>> {
    let mut rng = Rng::with_seed(!seed);
    let mut position = |n: i64| {
        let t = (0..rng.usize(..4)).map(|_| Datum::Int(rng.i64(-1..4))).collect();
        let s = (0..rng.usize(..4)).map(|_| ['a', 'b', '1'][rng.usize(..3)]).collect();
        vec![Datum::Int(n), Datum::Int(rng.i64(-2..5)), Datum::Tuple(t), Datum::Str(s)]
    };
    (1..=4).map(&mut position).collect()
}

fn templates(list: &str) -> Vec<&str> {
    list.split([';', '\n']).map(str::trim).collect()
}

struct Writer {
    rng: Rng,
    text: String,
    /// The loop variables in scope, all of them ints.
    variables: Vec<String>,
    named: usize,
    loops: usize,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            text: PRELUDE.into(),
            variables: Vec::new(),
            named: 0,
            loops: 0,
        }
    }

    fn statement(&mut self, indent: usize) {
        let margin = "    ".repeat(indent);
        if self.loops > 0 && self.rng.u8(..8) == 0 {
            let jump = self.fill("if $b:", 1);
            let keyword = if self.rng.bool() { "break" } else { "continue" };
            return self.text += &format!("{margin}{jump}\n{margin}    {keyword}\n");
        }
        let fits = |template: &&str| {
            (indent < 4 || !template.contains('>'))
                && (self.loops == 0 || !GROWING.iter().any(|start| template.starts_with(start)))
        };
        let choices: Vec<_> = templates(STATEMENTS).into_iter().filter(fits).collect();
        let template = choices[self.rng.usize(..choices.len())];
        if !template.ends_with('>') {
            let line = self.fill(template, 3).replace(":|", &format!(":\n{margin}    "));
            return self.text += &format!("{margin}{line}\n");
        }
        for head in template.split_terminator('>') {
            self.compound(head, indent);
        }
    }

    fn compound(&mut self, head: &str, indent: usize) {
        let (margin, scope) = ("    ".repeat(indent), self.variables.len());
        let is_loop = head.starts_with("for") || head.starts_with("while");
        self.named += 1;
        let variable = format!("v{}", self.named);
        if head.starts_with("while") {
            let start = self.fill("$m", 2);
            self.text += &format!(
                "{margin}{variable} = {start}\n{margin}while {variable} > 0:\n{margin}    {variable} -= 1\n"
            );
        } else {
            let line = self.fill(&head.replace("$v", &variable), 2);
            self.text += &format!("{margin}{line}\n");
        }
        self.variables
            .extend((head.contains("$v") || head.starts_with("while")).then_some(variable));
        self.loops += usize::from(is_loop);
        (0..self.rng.usize(1..3)).for_each(|_| self.statement(indent + 1));
        self.loops -= usize::from(is_loop);
        self.variables.truncate(scope);
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        self.named += 1;
        let variable = format!("v{}", self.named);
        self.fill_with(template, depth, &variable)
    }

    fn fill_with(&mut self, template: &str, depth: usize, variable: &str) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "v" => variable.to_owned(),
                "V" => {
                    self.variables.push(variable.into());
                    let other = self.hole('i', depth.saturating_sub(1));
                    self.variables.pop();
                    format!("({variable} {} {other})", ["+", "-", "*", "^"][self.rng.usize(..4)])
                }
                "c" => {
                    let conditions =
                        templates(GRAMMAR.iter().find(|rule| rule.0 == 'c').unwrap().2);
                    let condition = conditions[self.rng.usize(..conditions.len())];
                    self.fill_with(condition, depth.saturating_sub(1), variable)
                }
                "y" => {
                    let template = MOVES[self.rng.usize(..MOVES.len())];
                    self.fill(template, depth)
                }
                _ => self.hole(hole.chars().next().unwrap(), depth),
            };
            text += rest;
        }
        text
    }

    fn hole(&mut self, kind: char, depth: usize) -> String {
        let &(_, leaves, list) = GRAMMAR.iter().find(|rule| rule.0 == kind).unwrap();
        let choices = templates(list);
        let is_leaf = depth == 0 || self.rng.u8(..4) == 0;
        if is_leaf && kind == 'i' && !self.variables.is_empty() && self.rng.bool() {
            return self.variables[self.rng.usize(..self.variables.len())].clone();
        }
        let template = choices[self.rng.usize(..if is_leaf { leaves } else { choices.len() })];
        let text = self.fill(template, depth.saturating_sub(1));
        if kind == 'h' || (text.starts_with(['-', '~']) && !"ABL".contains(kind)) || kind == 'I' {
            format!("({text})")
        } else {
            text
        }
    }
}
