//! The C++ functions that a formula may call. `INT` stands for the formula's integer type.

/// Each function's name and text. One may call those before it.
pub(super) const HELPERS: &[(&str, &str)] = &[
    ("absolute", "INT absolute(INT x) { return x < 0 ? -x : x; }"),
    (
        "floor_mod",
        "INT floor_mod(INT x, INT m) { return x % m != 0 && (x < 0) != (m < 0) ? x % m + m : x % m; }",
    ),
    (
        "floor_div",
        "INT floor_div(INT x, INT d) { return x / d - (x % d != 0 && (x < 0) != (d < 0)); }",
    ),
    ("gcd_of", "INT gcd_of(INT x, INT y) { return y ? gcd_of(y, x % y) : absolute(x); }"),
    ("bit_length", "INT bit_length(INT x) { return x ? 1 + bit_length(x / 2) : 0; }"),
    ("bit_count", "INT bit_count(INT x) { return x ? (x & 1) + bit_count(x / 2) : 0; }"),
    (
        "leading_digit",
        "INT leading_digit(INT x, INT base) { return x < base ? x : leading_digit(x / base, base); }",
    ),
    (
        "trailing_zeros",
        "INT trailing_zeros(INT x, INT base) { return x && x % base == 0 ? 1 + trailing_zeros(x / base, base) : 0; }",
    ),
    (
        "digit_sum",
        "INT digit_sum(INT x, INT base) { return x ? x % base + digit_sum(x / base, base) : 0; }",
    ),
    (
        "isqrt",
        "INT isqrt(__int128 x) {
    if (x <= 0) return 0;
    __int128 root = std::sqrt((long double)x);
    while (root * root > x) root--;
    while ((root + 1) * (root + 1) <= x) root++;
    return root;
}",
    ),
    (
        "golden",
        "// x times the golden ratio, rounded down.
INT golden(INT x) { return (x + (__int128)isqrt((__int128)5 * x * x)) / 2; }",
    ),
    (
        "lowest_fibonacci",
        "// The least term of x as a sum of non-adjacent Fibonacci numbers.
INT lowest_fibonacci(INT x) {
    __int128 term = 1, next = 1;
    while (next <= x) next += term, term = next - term;
    return x <= term ? x : lowest_fibonacci(x - term);
}",
    ),
    (
        "is_fibonacci",
        "bool is_fibonacci(INT x) { return lowest_fibonacci(absolute(x)) == absolute(x); }",
    ),
    (
        "prime_factors",
        "INT prime_factors(INT x) {
    INT count = 0;
    for (INT p = 2; p <= x / p; p++)
        while (x % p == 0) x /= p, count++;
    return count + (x > 1);
}",
    ),
    ("is_prime", "bool is_prime(INT x) { return prime_factors(x) == 1; }"),
    (
        "divisors",
        "INT divisors(INT x) {
    INT count = 0;
    for (INT d = 1; d <= x / d; d++)
        if (x % d == 0) count += d == x / d ? 1 : 2;
    return count;
}",
    ),
    (
        "distinct_primes",
        "INT distinct_primes(INT x) {
    INT count = 0;
    for (INT p = 2; p <= x / p; p++)
        if (x % p == 0)
            for (count++; x % p == 0;) x /= p;
    return count + (x > 1);
}",
    ),
    (
        "in_band",
        "// Whether low * ratio^k <= x < high * ratio^k for some k.
bool in_band(INT x, INT low, INT high, INT ratio) {
    while (x >= high) x /= ratio;
    return x >= low;
}",
    ),
    (
        "least_missing",
        "INT least_missing(const std::set<INT>& values, INT x) {
    while (values.count(x)) x++;
    return x;
}",
    ),
    (
        "sorted_copy",
        "template <class Items> Items sorted_copy(Items items) {
    std::sort(items.begin(), items.end());
    return items;
}",
    ),
    (
        "run_lengths",
        "// The lengths of the runs of equal items, or only of those of one item.
template <class Items>
std::vector<long long> run_lengths(const Items& items, bool only = false, long long item = 0) {
    std::vector<long long> lengths;
    for (unsigned i = 0; i < items.size(); i++) {
        if (only && items[i] != item) continue;
        if (i == 0 || items[i] != items[i - 1]) lengths.push_back(0);
        lengths.back()++;
    }
    return lengths;
}",
    ),
    (
        "value_at",
        "INT value_at(const std::map<INT, INT>& exceptions, INT key, INT rule) {
    return exceptions.count(key) ? exceptions.at(key) : rule;
}",
    ),
];

/// What needs each header.
pub(super) const HEADERS: [(&str, &[&str]); 6] = [
    ("algorithm", &["std::min", "std::max", "std::sort"]),
    ("cmath", &["std::sqrt"]),
    ("map", &["std::map"]),
    ("set", &["std::set"]),
    ("string", &["std::string", "std::u32string"]),
    ("vector", &["std::vector"]),
];

/// Words that are fine as Python names but not as C++ ones, or that the printed code uses.
pub(super) const RESERVED: &str = "alignas alignof asm auto bitand bitor bool case catch char \
    compl concept const consteval constexpr constinit decltype default delete do double enum \
    explicit export extern false float friend goto inline int long mutable namespace new noexcept \
    nullptr operator private protected public register requires short signed sizeof static std \
    struct switch template this throw true typedef typeid typename union unsigned using virtual \
    void volatile xor linux unix errno NULL EOF";
