// What translated programs call. A part is printed if the names in its mark occur in the program.
//@ sort | stable_sort | reverse | min | max | find | count | lower_bound | upper_bound | rotate
#include <algorithm>
//@ array
#include <array>
//@ floor | ceil | sqrt | fabs | HUGE_VAL | nearbyint | finite_float
#include <cmath>
//@
#include <cstdio>
#include <cstdlib>
//@ deque
#include <deque>
//@ function
#include <functional>
//@ numeric_limits
#include <limits>
//@ map
#include <map>
//@ shared_ptr
#include <memory>
//@ priority_queue
#include <queue>
//@ string
#include <string>
//@ tuple
#include <tuple>
//@ pair | swap
#include <utility>
//@ vector
#include <vector>
//@
using namespace std;

//@ Raised
// One of Python's errors, whose cause starts with its class. It is thrown only inside a `try`.
struct Raised {
    const char* cause;
    bool is(const string& name) const { return string(cause).compare(0, name.size(), name) == 0; }
};
bool is_catching = false;
int exit_status = 1;
struct Catching {
    bool before;
    explicit Catching(bool now) : before(is_catching) { is_catching = now; }
    ~Catching() { is_catching = before; }
};

//@
[[noreturn]] void fail(const char* cause) {
//@ Raised
    if (is_catching && *cause >= 'A' && *cause <= 'Z') throw Raised{cause};
    if (Raised{cause}.is("SystemExit")) exit(exit_status);
//@
    fflush(stdout);
    fprintf(stderr, "error: %s\n", cause);
    exit(1);
}

// Python's int, within 64 bits: `/` and `%` round down, and overflow stops the program.
[[noreturn]] void overflow() { fail("an integer is too large for C++; export to Python"); }
struct Int {
    long long v;
    Int(long long value = 0) : v(value) {}
    explicit operator bool() const { return v != 0; }
    friend Int operator+(Int a, Int b) { if (__builtin_add_overflow(a.v, b.v, &b.v)) overflow(); return b; }
    friend Int operator-(Int a, Int b) { if (__builtin_sub_overflow(a.v, b.v, &b.v)) overflow(); return b; }
    friend Int operator*(Int a, Int b) { if (__builtin_mul_overflow(a.v, b.v, &b.v)) overflow(); return b; }
    friend Int operator/(Int a, Int b) {
        if (!b) fail("ZeroDivisionError: division by zero");
        return b.v == -1 ? -a : Int(a.v / b.v - (a.v % b.v != 0 && (a.v ^ b.v) < 0));
    }
    friend Int operator%(Int a, Int b) {
        if (!b) fail("ZeroDivisionError: division by zero");
        long long rest = b.v == -1 ? 0 : a.v % b.v;
        return rest != 0 && (rest ^ b.v) < 0 ? rest + b.v : rest;
    }
    friend Int operator>>(Int a, Int b) {
        if (b.v < 0) fail("ValueError: negative shift count");
        return a.v >> (b.v < 63 ? b.v : 63);
    }
    friend Int operator<<(Int a, Int b) {
        Int shifted = (long long)((unsigned long long)a.v << (b.v & 63));
        if (shifted >> b != a || (b.v > 63 && a)) overflow();
        return shifted;
    }
    friend Int operator&(Int a, Int b) { return a.v & b.v; }
    friend Int operator|(Int a, Int b) { return a.v | b.v; }
    friend Int operator^(Int a, Int b) { return a.v ^ b.v; }
    friend bool operator==(Int a, Int b) { return a.v == b.v; }
    friend bool operator!=(Int a, Int b) { return a.v != b.v; }
    friend bool operator<(Int a, Int b) { return a.v < b.v; }
    friend bool operator<=(Int a, Int b) { return a.v <= b.v; }
    friend bool operator>(Int a, Int b) { return a.v > b.v; }
    friend bool operator>=(Int a, Int b) { return a.v >= b.v; }
    Int operator-() const { return Int() - *this; }
    Int operator~() const { return ~v; }
    void operator+=(Int b) { *this = *this + b; }
    void operator-=(Int b) { *this = *this - b; }
    void operator*=(Int b) { *this = *this * b; }
    void operator^=(Int b) { v ^= b.v; }
    void operator|=(Int b) { v |= b.v; }
    void operator&=(Int b) { v &= b.v; }
};
//@ stop !Raised
[[noreturn]] void stop(Int status) { exit((int)status.v); }
//@ stop Raised
[[noreturn]] void stop(Int status) { exit_status = (int)status.v; fail("SystemExit"); }
//@ Wide

// The same in 128 bits, for a product that is divided or compared at once.
#ifdef __SIZEOF_INT128__
struct Wide {
    __extension__ __int128 v;
    Wide(long long value) : v(value) {}
    Wide(Int value) : v(value.v) {}
    bool fits() const { return v == (long long)v; }
    friend Wide operator+(Wide a, Wide b) { if (__builtin_add_overflow(a.v, b.v, &b.v)) overflow(); return b; }
    friend Wide operator-(Wide a, Wide b) { if (__builtin_sub_overflow(a.v, b.v, &b.v)) overflow(); return b; }
    friend Wide operator*(Wide a, Wide b) {
        if (a.fits() && b.fits()) b.v *= a.v;
        else if (__builtin_mul_overflow(a.v, b.v, &b.v)) overflow();
        return b;
    }
    friend Wide operator/(Wide a, Wide b) {
        if (b.v == -1) return 0 - a;
        if (b.v == 0) fail("ZeroDivisionError: division by zero");
        if (a.fits() && b.fits()) return Int((long long)a.v) / (long long)b.v;
        a.v = a.v / b.v - (a.v % b.v != 0 && (a.v ^ b.v) < 0);
        return a;
    }
    friend Wide operator%(Wide a, Wide b) { return a - a / b * b; }
    friend Wide operator>>(Wide a, Int b) {
        if (b < 0) fail("ValueError: negative shift count");
        a.v >>= b < 127 ? b.v : 127;
        return a;
    }
    friend Wide operator<<(Wide a, Int b) {
        for (; b > 62 && a.v != 0; b -= 62) a = a * (1LL << 62);
        return b > 62 ? a : a * (Int(1) << b);
    }
    friend Wide operator&(Wide a, Wide b) { a.v &= b.v; return a; }
    friend bool operator==(Wide a, Wide b) { return a.v == b.v; }
    friend bool operator!=(Wide a, Wide b) { return a.v != b.v; }
    friend bool operator<(Wide a, Wide b) { return a.v < b.v; }
    friend bool operator<=(Wide a, Wide b) { return a.v <= b.v; }
    friend bool operator>(Wide a, Wide b) { return a.v > b.v; }
    friend bool operator>=(Wide a, Wide b) { return a.v >= b.v; }
};
#else
typedef Int Wide;
#endif
//@ narrow
inline Int narrow(Wide a) { if (a.v != (long long)a.v) overflow(); return (long long)a.v; }
//@ abs
inline Int abs(Int a) { return a < 0 ? -a : a; }
//@ gcd
inline Int gcd(Int a, Int b) { return b ? gcd(b, a % b) : abs(a); }
//@ lcm
inline Int lcm(Int a, Int b) { return a && b ? abs(a / gcd(a, b) * b) : 0; }
//@ isqrt
template <class T> Int isqrt(T n) {
    if (n < 0) fail("ValueError: isqrt of a negative number");
    double guess = sqrt((double)n.v);
    if (guess > 9e18) overflow();
    T root = (long long)guess;
    if (root < 1LL << 26) return (long long)root.v;
    root = (root + n / root) / 2;
    while (root > n / root) root = root - 1;
    return (long long)root.v;
}
//@ power
template <class T> T power(T base, Int exponent) {
    if (exponent < 0) fail("a negative power is not an int");
    if (!exponent) return 1;
    T half = power(base, exponent >> 1);
    return exponent & 1 ? half * base * half : half * half;
}
//@ power_mod
Int power_mod(Int base, Int exponent, Int modulus) {
    if (exponent < 0) {
        Int a = base % abs(modulus), b = abs(modulus), x = 1, y = 0;
        for (; b; swap(a, b), swap(x, y)) x -= a / b * y, a = a % b;
        if (a != 1) fail("ValueError: the base has no inverse");
        base = x, exponent = -exponent;
    }
    Int product = 1 % modulus;
    for (; exponent; exponent = exponent >> 1, base = narrow(Wide(base) * base % modulus))
        if (exponent & 1) product = narrow(Wide(product) * base % modulus);
    return product;
}
//@ bit_length
inline Int bit_length(Int a) { return a ? 64 - __builtin_clzll(abs(a).v) : 0; }
//@ bit_count
inline Int bit_count(Int a) { return __builtin_popcountll(abs(a).v); }
//@ exact_float
inline double exact_float(Int a) {
    if (abs(a) > 1LL << 53) fail("an integer is too large to be exact as a float");
    return (double)a.v;
}
//@ finite_float
inline double finite_float(double x) { if (!std::isfinite(x)) fail("ValueError: math domain error"); return x; }
//@ checked_float
inline double checked_float(double x) { if (x != x) fail("a float is not a number"); return x; }
//@ quotient
inline double quotient(double a, double b) { if (b == 0) fail("ZeroDivisionError: division by zero"); return checked_float(a / b); }
//@ whole
inline Int whole(double x) { if (!(fabs(x) < 9.2e18)) overflow(); return (long long)x; }
//@ Number

// An int or a float, such as a best value that starts at infinity.
struct Number {
    bool is_float;
    Int i;
    double x;
    Number(Int value = 0) : is_float(false), i(value), x((double)value.v) {}
    explicit Number(double value) : is_float(true), x(checked_float(value)) {}
    explicit operator bool() const { return x != 0; }
    long double exact() const { return is_float ? (long double)x : (long double)i.v; }
    Int integer() const { if (is_float) fail("TypeError: a float is used as an int"); return i; }
    Number operator-() const { return is_float ? Number(-x) : Number(-i); }
    Number operator+(Number b) const { return is_float || b.is_float ? Number(x + b.x) : Number(i + b.i); }
    Number operator-(Number b) const { return is_float || b.is_float ? Number(x - b.x) : Number(i - b.i); }
    Number operator*(Number b) const { return is_float || b.is_float ? Number(x * b.x) : Number(i * b.i); }
    bool operator<(Number b) const { return is_float || b.is_float ? exact() < b.exact() : i < b.i; }
    bool operator>(Number b) const { return b < *this; }
    bool operator<=(Number b) const { return !(b < *this); }
    bool operator>=(Number b) const { return !(*this < b); }
    bool operator==(Number b) const { return *this <= b && b <= *this; }
    bool operator!=(Number b) const { return !(*this == b); }
};
//@ points_of
inline Int points_of(Number a) {
    if (a.is_float && a.x != floor(a.x)) fail("points must be whole numbers");
    return a.is_float ? whole(a.x) : a.i;
}
//@ Verdict | WIN | LOSS | DRAW | FIRST_WINS | SECOND_WINS

enum Verdict { LOSS = -1, DRAW, WIN, FIRST_WINS, SECOND_WINS };
//@ None | Nothing

struct Nothing {
    bool operator==(Nothing) const { return true; }
    bool operator!=(Nothing) const { return false; }
};
const Nothing None = Nothing();
//@ Maybe

// A value or None.
template <class T> struct Maybe {
    bool has_value;
    T held;
    Maybe(Nothing = None) : has_value(false), held() {}
    Maybe(const T& value) : has_value(true), held(value) {}
    T& value() { if (!has_value) fail("TypeError: None is used as a value"); return held; }
    const T& value() const { if (!has_value) fail("TypeError: None is used as a value"); return held; }
    bool operator==(const Maybe& b) const { return has_value == b.has_value && (!has_value || held == b.held); }
    bool operator!=(const Maybe& b) const { return !(*this == b); }
    bool operator<(const Maybe& b) const { return *this != b && value() < b.value(); }
};
//@ assigned
template <class T> T& assigned(bool is_set, T& variable) {
    if (!is_set) fail("a variable is used before it has a value");
    return variable;
}
//@ Shared

// A container that changes and has several names: a copy is the same container.
template <class T> struct Shared {
    shared_ptr<T> held;
    Shared(T items = T()) : held(make_shared<T>(std::move(items))) {}
    T& operator*() const { return *held; }
    T* operator->() const { return held.get(); }
    bool operator==(const Shared& b) const { return *held == *b.held; }
    bool operator!=(const Shared& b) const { return !(*held == *b.held); }
    bool operator<(const Shared& b) const { return *held < *b.held; }
};
//@ len

template <class C> Int len(const C& items) { return (long long)items.size(); }
//@ place_of
inline size_t place_of(Int i, size_t size) {
    unsigned long long place = (unsigned long long)i.v + (i.v < 0 ? size : 0);
    if (place >= size) fail("IndexError: index out of range");
    return (size_t)place;
}
//@ at
template <class C> auto at(C&& items, Int i) -> decltype(items[0]) { return items[place_of(i, items.size())]; }
//@ unpack
template <class C> void unpack(const C& items, size_t size) {
    if (items.size() != size) fail("ValueError: the wrong number of values to unpack");
}
//@ to_vector
template <class C> vector<typename C::value_type> to_vector(const C& items) {
    vector<typename C::value_type> copied;
    copied.reserve(items.size());
    for (const auto& item : items) copied.push_back(item);
    return copied;
}
//@ END
const long long END = 0x7fffffffffffffffLL;
//@ clamped
inline long long clamped(Int i, long long size, long long low = 0) {
    return i < 0 ? max(i.v + size, low) : min(i.v, size + low);
}
//@ sliced
template <class C> C sliced(const C& items, Int from, Int to = END) {
    long long first = clamped(from, items.size()), last = clamped(to, items.size());
    return C(items.begin() + first, items.begin() + max(first, last));
}
//@ splice
template <class C> void splice(C& items, Int from, Int to, C others) {
    long long first = clamped(from, items.size()), last = max(first, clamped(to, items.size()));
    items.erase(items.begin() + first, items.begin() + last);
    items.insert(items.begin() + first, others.begin(), others.end());
}
//@ extend
template <class C, class D> void extend(C& items, D others) { items.insert(items.end(), others.begin(), others.end()); }
//@ concat
template <class C> C concat(C items) { return items; }
template <class C, class D, class... More> C concat(C items, const D& others, const More&... more) {
    items.insert(items.end(), others.begin(), others.end());
    return concat(std::move(items), more...);
}
//@ repeated
template <class C> C repeated(const C& items, Int times) {
    if (len(items) * times > 1 << 28) fail("a sequence is too long");
    C all;
    all.reserve(times > 0 ? items.size() * times.v : 0);
    for (; times > 0 && !items.empty(); times -= 1) all.insert(all.end(), items.begin(), items.end());
    return all;
}
//@ reversed
template <class C> C reversed(C items) { reverse(items.begin(), items.end()); return items; }
//@ sorted
template <class C> C sorted(C items) { sort(items.begin(), items.end()); return items; }
//@ sorted_by
template <class T, class Key> vector<T> sorted_by(const vector<T>& items, const vector<Key>& keys, bool is_descending) {
    vector<size_t> order;
    for (size_t i = 0; i < items.size(); i++) order.push_back(i);
    stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return is_descending ? keys[b] < keys[a] : keys[a] < keys[b]; });
    vector<T> ordered;
    for (size_t i : order) ordered.push_back(items[i]);
    return ordered;
}
//@ sum_of
template <class C> Int sum_of(const C& items) { Int total; for (Int item : items) total += item; return total; }
//@ xor_of
template <class C> Int xor_of(const C& items) { Int total; for (Int item : items) total ^= item; return total; }
//@ min_of
template <class C> typename C::value_type min_of(const C& items) {
    if (items.empty()) fail("ValueError: min() of nothing");
    typename C::value_type best{};
    bool is_first = true;
    for (const auto& item : items) if (is_first || item < best) best = item, is_first = false;
    return best;
}
//@ max_of
template <class C> typename C::value_type max_of(const C& items) {
    if (items.empty()) fail("ValueError: max() of nothing");
    typename C::value_type best{};
    bool is_first = true;
    for (const auto& item : items) if (is_first || best < item) best = item, is_first = false;
    return best;
}
//@ deep_copy
template <class T> vector<Shared<T>> deep_copy(vector<Shared<T>> rows) {
    map<const T*, Shared<T>> copies;
    for (Shared<T>& row : rows) row = copies.emplace(&*row, Shared<T>(*row)).first->second;
    return rows;
}
//@ contains
template <class C> bool contains(const C& items, const typename C::value_type& item) {
    return find(items.begin(), items.end(), item) != items.end();
}
//@ count_of
template <class C> Int count_of(const C& items, const typename C::value_type& item) {
    return count(items.begin(), items.end(), item);
}
//@ index_of
template <class C> Int index_of(const C& items, const typename C::value_type& item, Int from = 0) {
    auto found = find(items.begin() + clamped(from, items.size()), items.end(), item);
    if (found == items.end()) fail("ValueError: the item is not in the sequence");
    return found - items.begin();
}
//@ pop
template <class C> typename C::value_type pop(C& items, Int i = -1) {
    size_t place = place_of(i, items.size());
    typename C::value_type item = items[place];
    items.erase(items.begin() + place);
    return item;
}
//@ insert_at
template <class C> void insert_at(C& items, Int i, typename C::value_type item) {
    items.insert(items.begin() + clamped(i, items.size()), item);
}
//@ rotate_right
template <class T> void rotate_right(deque<T>& items, Int steps) {
    if (items.empty()) return;
    for (steps = steps % len(items); steps * 2 > len(items) && steps < len(items); steps += 1)
        items.push_back(items.front()), items.pop_front();
    for (steps = steps % len(items); steps; steps -= 1) items.push_front(items.back()), items.pop_back();
}
//@ bisect
template <class C> Int bisect(bool is_right, const C& items, const typename C::value_type& item, Int low = 0, Int high = END) {
    if (low < 0) fail("ValueError: lo must not be negative");
    for (high = high == END ? len(items) : high; low < high;) {
        Int middle = (low + high) / 2;
        if (is_right ? !(item < at(items, middle)) : at(items, middle) < item) low = middle + 1;
        else high = middle;
    }
    return low;
}
//@ Cursor

// Walks a container by its indices.
template <class C> struct Cursor {
    const C* items;
    size_t i;
    typename C::value_type operator*() const { return (*items)[i]; }
    void operator++() { i++; }
    bool operator!=(Cursor b) const { return i != b.i; }
};
//@ Range

struct Range {
    typedef Int value_type;
    Int first, step, length;
    Range(Int from = 0, Int to = 0, Int by = 1) : first(from), step(by), length(max(-((from - to) / by), Int())) {}
    size_t size() const { if ((long long)(size_t)length.v != length.v) overflow(); return (size_t)length.v; }
    bool empty() const { return !length; }
    bool has(Int x) const { return (x - first) % step == 0 && (x - first) / step >= 0 && (x - first) / step < length; }
    Int operator[](size_t i) const { return first + step * (long long)i; }
    Cursor<Range> begin() const { return {this, 0}; }
    Cursor<Range> end() const { return {this, size()}; }
};
//@ places_of
Range places_of(long long size, Maybe<Int> from, Maybe<Int> to, Int step) {
    if (!step) fail("ValueError: a slice's step is zero");
    long long low = step < 0 ? -1 : 0;
    return Range(from.has_value ? clamped(from.held, size, low) : step < 0 ? size - 1 : 0,
                 to.has_value ? clamped(to.held, size, low) : step < 0 ? -1 : size, step);
}
//@ stepped
template <class C> C stepped(const C& items, Maybe<Int> from, Maybe<Int> to, Int step) {
    C chosen;
    for (Int i : places_of(items.size(), from, to, step)) chosen.push_back(items[i.v]);
    return chosen;
}
//@ assign_stepped
template <class C> void assign_stepped(C& items, Maybe<Int> from, Maybe<Int> to, Int step, const C& others) {
    if (step == 1) return splice(items, from.has_value ? from.held : 0, to.has_value ? to.held : END, others);
    Range places = places_of(items.size(), from, to, step);
    if (places.size() != others.size()) fail("ValueError: a slice is given the wrong number of items");
    for (size_t i = 0; i < others.size(); i++) items[places[i].v] = others[i];
}
//@ Iterator

// Items that are handed out once.
template <class T> struct Iterator {
    shared_ptr<pair<vector<T>, size_t>> held;
    explicit Iterator(vector<T> items = vector<T>()) : held(make_shared<pair<vector<T>, size_t>>(std::move(items), 0)) {}
    bool has_next() const { return held->second < held->first.size(); }
    T next() const { if (!has_next()) fail("StopIteration: `next` finds no item"); return held->first[held->second++]; }
};
//@ Selection

// Steps through the choices of `size` items, in the order of itertools.
template <class T> struct Selection {
    vector<T> items;
    bool is_ordered, may_repeat, has_begun;
    vector<size_t> chosen;
    Selection(vector<T> pool, Int size, bool ordered, bool repeats)
        : items(pool), is_ordered(ordered), may_repeat(repeats), has_begun(false) {
        if (size < 0 || size > 1 << 26) fail("a selection has an impossible size");
        chosen.resize(size.v);
    }
    bool is_free(size_t place, size_t i) const {
        if (may_repeat) return true;
        if (!is_ordered) return items.size() - i >= chosen.size() - place;
        return find(chosen.begin(), chosen.begin() + place, i) == chosen.begin() + place;
    }
    bool next() {
        bool was_begun = has_begun;
        has_begun = true;
        if (chosen.empty() || (!may_repeat && chosen.size() > items.size())) return chosen.empty() && !was_begun;
        for (size_t place = was_begun ? chosen.size() - 1 : 0, i = was_begun ? chosen[place] + 1 : 0;;) {
            while (i < items.size() && !is_free(place, i)) i++;
            if (i >= items.size()) {
                if (place == 0) return false;
                i = chosen[--place] + 1;
                continue;
            }
            chosen[place++] = i;
            if (place == chosen.size()) return true;
            i = is_ordered ? 0 : i + !may_repeat;
        }
    }
    vector<T> current() const { vector<T> row; for (size_t i : chosen) row.push_back(items[i]); return row; }
};
//@ Hash Set

template <class T> struct Set;
//@ Hash

// CPython's hashes of numbers and tuples, which decide the order of a set.
struct Hash {
    typedef unsigned long long Word;
    static Word of(Int a) { long long rest = a.v % ((1LL << 61) - 1); return rest == -1 ? -2 : rest; }
    static Word mixed(Word all, Word item) {
        all += item * 14029467366897019727ULL;
        return (all << 31 | all >> 33) * 11400714785074694791ULL;
    }
    static Word finished(Word all, size_t size) { return all + (size ^ 2870177450012600261ULL ^ 3527539); }
    template <class C, class = typename C::value_type> static Word of(const C& items) {
        Word all = 2870177450012600261ULL;
        for (const auto& item : items) all = mixed(all, of(item));
        return finished(all, items.size());
    }
//@ Hash string
    static Word of(const string& text) { Word all = 0; for (char c : text) all = all * 1000003 + c; return all; }
//@ Hash Nothing
    static Word of(Nothing) { return 0; }
//@ Hash Maybe
    template <class T> static Word of(const Maybe<T>& a) { return a.has_value ? of(a.held) : 0; }
//@ Hash tuple
    template <size_t i, class... T> static typename enable_if<i == 0, Word>::type first(const tuple<T...>&) { return 2870177450012600261ULL; }
    template <size_t i, class... T> static typename enable_if<i != 0, Word>::type first(const tuple<T...>& items) {
        return mixed(first<i - 1>(items), of(get<i - 1>(items)));
    }
    template <class... T> static Word of(const tuple<T...>& items) { return finished(first<sizeof...(T)>(items), sizeof...(T)); }
//@ Hash Set
    template <class T> static Word of(const Set<T>& items) {
        Word all = (items.size() + 1) * 1927868237ULL;
        for (const auto& item : items) all ^= (of(item) ^ 89869747 ^ of(item) << 16) * 3644798167ULL;
        return (all ^ all >> 11 ^ all >> 25) * 69069 + 907133923;
    }
//@ Hash
};
//@ Set

// A set that is probed and grown as in CPython, and so has the same order.
template <class T> struct Set {
    typedef T value_type;
    enum Mark { EMPTY, REMOVED, HELD };
    struct Slot { Mark mark; Hash::Word hash; T item; };
    vector<Slot> slots;
    size_t held, filled, finger;
    Set() : slots(8), held(0), filled(0), finger(0) {}
    size_t size() const { return held; }
    bool empty() const { return held == 0; }
    size_t slot_of(const T& item, Hash::Word hash) const {
        size_t mask = slots.size() - 1, first = hash & mask, vacant = slots.size();
        for (Hash::Word rest = hash;; rest >>= 5, first = (first * 5 + 1 + rest) & mask)
            for (size_t i = first; i <= (first + 9 <= mask ? first + 9 : first); i++) {
                if (slots[i].mark == EMPTY) return vacant < slots.size() ? vacant : i;
                if (slots[i].mark == REMOVED) vacant = i;
                else if (slots[i].hash == hash && slots[i].item == item) return i;
            }
    }
    bool has(const T& item) const { return slots[slot_of(item, Hash::of(item))].mark == HELD; }
    void grow(size_t least) {
        size_t room = 8;
        while (room <= least) room *= 2;
        vector<Slot> old(room);
        old.swap(slots);
        for (const Slot& slot : old) if (slot.mark == HELD) slots[slot_of(slot.item, slot.hash)] = slot;
        filled = held;
    }
    void add(const T& item) {
        Hash::Word hash = Hash::of(item);
        Slot& slot = slots[slot_of(item, hash)];
        Mark mark = slot.mark;
        if (mark != HELD) slot = Slot{HELD, hash, item}, held++;
        if (mark == EMPTY && ++filled * 5 >= (slots.size() - 1) * 3) grow(held * (held > 50000 ? 2 : 4));
    }
    bool discard(const T& item) {
        Slot& slot = slots[slot_of(item, Hash::of(item))];
        return slot.mark == HELD && (slot.mark = REMOVED, held--, true);
    }
    void remove(const T& item) { if (!discard(item)) fail("KeyError: the item is not in the set"); }
    void clear() { slots.assign(8, Slot()), held = filled = 0; }
    T pop() {
        if (empty()) fail("KeyError: pop from an empty set");
        while (slots[finger &= slots.size() - 1].mark != HELD) finger++;
        held--, slots[finger].mark = REMOVED;
        return slots[finger++].item;
    }
    void expect(size_t more) { if ((filled + more) * 5 >= (slots.size() - 1) * 3) grow((held + more) * 2); }
    void update(const Set& b) {
        if (this == &b || b.empty()) return;
        expect(b.held);
        if (filled == 0 && slots.size() == b.slots.size() && b.filled == b.held) slots = b.slots, held = filled = b.held;
        else for (const T& item : b) add(item);
    }
    Set copy() const { Set all; all.update(*this); return all; }
    Set filtered(const Set& b, bool is_in) const { Set some; for (const T& item : *this) if (b.has(item) == is_in) some.add(item); return some; }
    bool operator<=(const Set& b) const { for (const T& item : *this) if (!b.has(item)) return false; return true; }
    bool operator==(const Set& b) const { return held == b.held && *this <= b; }
    bool operator!=(const Set& b) const { return !(*this == b); }
    struct Place {
        const Set* owner;
        size_t i, size;
        const T& operator*() const { return owner->slots[i].item; }
        void operator++() { i++; }
        bool operator!=(const Place&) {
            if (owner->held != size) fail("a set changed size in a loop over it");
            while (i < owner->slots.size() && owner->slots[i].mark != HELD) i++;
            return i < owner->slots.size();
        }
    };
    Place begin() const { return {this, 0, held}; }
    Place end() const { return begin(); }
};
//@ set_of
template <class C> Set<typename C::value_type> set_of(const C& items) {
    Set<typename C::value_type> all;
    for (const auto& item : items) all.add(item);
    return all;
}
//@ recast
template <class To, class T, class F> Set<To> recast(const Set<T>& items, F change) {
    Set<To> all;
    all.slots.clear(), all.held = items.held, all.filled = items.filled, all.finger = items.finger;
    for (const auto& slot : items.slots)
        all.slots.push_back({typename Set<To>::Mark(int(slot.mark)), slot.hash, slot.mark == items.HELD ? change(slot.item) : To()});
    return all;
}
//@ united
template <class T> Set<T> united(const Set<T>& a, const Set<T>& b) { Set<T> all = a.copy(); if (&a != &b) all.update(b); return all; }
//@ common
template <class T> Set<T> common(const Set<T>& a, const Set<T>& b) {
    return &a == &b ? a.copy() : b.size() > a.size() ? a.filtered(b, true) : b.filtered(a, true);
}
//@ subtract
template <class T> void subtract(Set<T>& a, const Set<T>& b) {
    if (&a == &b) return a.clear();
    if (b.size() / 8 > a.size()) for (const T& item : a.filtered(b, true)) a.discard(item);
    else for (const T& item : b) a.discard(item);
    if (a.filled - a.held > (a.slots.size() - 1) / 4) a.grow(a.held * (a.held > 50000 ? 2 : 4));
}
//@ without
template <class T> Set<T> without(const Set<T>& a, const Set<T>& b) {
    if (a.size() / 4 <= b.size()) return a.filtered(b, false);
    Set<T> rest = a.copy();
    subtract(rest, b);
    return rest;
}
//@ toggle
template <class T> void toggle(Set<T>& a, const Set<T>& b) {
    if (&a == &b) return a.clear();
    for (const T& item : b) if (!a.discard(item)) a.add(item);
}
//@ toggled
template <class T> Set<T> toggled(const Set<T>& a, const Set<T>& b) { Set<T> all = b.copy(); toggle(all, a); return all; }
//@ HashTable

// A hash table that keeps its entries in the order in which they came.
template <class Key, class Value> struct HashTable {
    vector<pair<Key, Value>> entries;
    vector<unsigned> slots;  // 1 + the index of an entry
    size_t slot_of(const Key& key) const {
        Hash::Word hash = Hash::of(key);
        size_t mask = slots.size() - 1, i = (size_t)((hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL >> 32) & mask;
        while (slots[i] && !(entries[slots[i] - 1].first == key)) i = (i + 1) & mask;
        return i;
    }
    // 1 + the index of the key's entry, or 0.
    size_t number_of(const Key& key) const { return slots.empty() ? 0 : slots[slot_of(key)]; }
    void put(Key key, Value value) {
        if (entries.size() * 2 >= slots.size()) {
            slots.assign(slots.empty() ? 16 : slots.size() * 2, 0);
            for (size_t i = 0; i < entries.size(); i++) slots[slot_of(entries[i].first)] = (unsigned)i + 1;
        }
        unsigned& slot = slots[slot_of(key)];
        if (slot) entries[slot - 1].second = std::move(value);
        else entries.emplace_back(std::move(key), std::move(value)), slot = (unsigned)entries.size();
    }
};
//@ Dict

// A dict, which keeps its keys in the order in which they came.
template <class Key, class Value> struct Dict {
    typedef Key value_type;
    struct Entry { Key key; Value value; bool is_held; };
    deque<Entry> entries;
    HashTable<Key, size_t> latest;
    size_t held = 0;
    size_t size() const { return held; }
    bool empty() const { return held == 0; }
    const Entry* entry(const Key& key) const {
        size_t number = latest.number_of(key);
        const Entry* found = number ? &entries[latest.entries[number - 1].second] : nullptr;
        return found && found->is_held ? found : nullptr;
    }
    bool has(const Key& key) const { return entry(key) != nullptr; }
    Value& at(const Key& key) const {
        const Entry* found = entry(key);
        if (!found) fail("KeyError: the key is not in the dict");
        return const_cast<Value&>(found->value);
    }
    Value get(const Key& key, const Value& otherwise) const { const Entry* found = entry(key); return found ? found->value : otherwise; }
    Value& setdefault(const Key& key, const Value& value = Value()) {
        if (!has(key)) latest.put(key, entries.size()), entries.push_back({key, value, true}), held++;
        return at(key);
    }
    void put(const Key& key, const Value& value) { setdefault(key, value) = value; }
    Value pop(const Key& key) { Value value = at(key); const_cast<Entry*>(entry(key))->is_held = false, held--; return value; }
    void clear() { *this = Dict(); }
    bool operator==(const Dict& b) const {
        for (const Key& key : *this) if (!b.has(key) || !(b.at(key) == at(key))) return false;
        return held == b.held;
    }
    bool operator!=(const Dict& b) const { return !(*this == b); }
    struct Place {
        const Dict* owner;
        size_t i, size;
        const Key& operator*() const { return owner->entries[i].key; }
        void operator++() { i++; }
        bool operator!=(const Place&) {
            if (owner->held != size) fail("a dict changed size in a loop over it");
            while (i < owner->entries.size() && !owner->entries[i].is_held) i++;
            return i < owner->entries.size();
        }
    };
    Place begin() const { return {this, 0, held}; }
    Place end() const { return begin(); }
};
//@ is_space

inline bool is_space(char c) { return c == ' ' || (c >= 9 && c <= 13) || (c >= 28 && c <= 31); }
//@ strip
string strip(const string& text, bool left = true, bool right = true, const char* chars = nullptr) {
    auto goes = [&](char c) { return chars ? string(chars).find(c) != string::npos : is_space(c); };
    size_t first = 0, last = text.size();
    while (left && first < last && goes(text[first])) first++;
    while (right && first < last && goes(text[last - 1])) last--;
    return text.substr(first, last - first);
}
//@ each_word
template <class F> void each_word(const string& text, F visit) {
    for (size_t first = 0, last = 0; first < text.size(); first = ++last) {
        while (last < text.size() && !is_space(text[last])) last++;
        if (first < last) visit(text.substr(first, last - first));
    }
}
//@ words_of
vector<string> words_of(const string& text) {
    vector<string> all;
    each_word(text, [&](const string& word) { all.push_back(word); });
    return all;
}
//@ split_at
vector<string> split_at(const string& text, const string& separator) {
    if (separator.empty()) fail("ValueError: empty separator");
    vector<string> all;
    size_t first = 0;
    for (size_t last; (last = text.find(separator, first)) != string::npos; first = last + separator.size())
        all.push_back(text.substr(first, last - first));
    all.push_back(text.substr(first));
    return all;
}
//@ lines_of
vector<string> lines_of(const string& text) {
    vector<string> all(1);
    for (size_t i = 0; i < text.size(); i++) {
        char c = text[i];
        if (c == '\r' && text[i + 1] == '\n') continue;
        if ((c >= 10 && c <= 13) || (c >= 28 && c <= 30)) all.emplace_back();
        else all.back() += c;
    }
    if (all.back().empty()) all.pop_back();
    return all;
}
//@ joined
template <class C> string joined(const string& separator, const C& items) {
    string all;
    bool is_first = true;
    for (const auto& item : items) (all += is_first ? "" : separator) += item, is_first = false;
    return all;
}
//@ replaced
string replaced(const string& text, const string& old, const string& with, Int times = -1) {
    string all;
    for (size_t i = 0; i <= text.size();) {
        bool is_here = times && text.compare(i, old.size(), old) == 0;
        if (is_here) all += with, times -= 1, i += old.size();
        if (!is_here || old.empty()) all += text.substr(i++, 1);
    }
    return all;
}
//@ find_text
inline Int find_text(const string& text, const string& part, Int from = 0) {
    size_t place = from > len(text) ? string::npos : text.find(part, clamped(from, text.size()));
    return place == string::npos ? -1 : (long long)place;
}
//@ rfind_text
inline Int rfind_text(const string& text, const string& part) {
    size_t place = text.rfind(part);
    return place == string::npos ? -1 : (long long)place;
}
//@ was_found
inline Int was_found(Int place) { if (place < 0) fail("ValueError: substring not found"); return place; }
//@ count_text
Int count_text(const string& text, const string& part) {
    Int times;
    for (size_t i = 0; (i = text.find(part, i)) != string::npos; i += part.size() + part.empty()) times += 1;
    return times;
}
//@ starts_with
inline bool starts_with(const string& text, const string& part) { return text.compare(0, part.size(), part) == 0; }
//@ ends_with
inline bool ends_with(const string& text, const string& part) {
    return text.size() >= part.size() && text.compare(text.size() - part.size(), part.size(), part) == 0;
}
//@ recased
string recased(string text, char from, char to) {
    for (char& c : text) if (c >= from && c < from + 26) c = (char)(c - from + to);
    return text;
}
//@ tally
// How many characters lie in one of the ranges, such as "azAZ".
Int tally(const string& text, const char* ranges) {
    Int total;
    for (char c : text) for (const char* range = ranges; *range; range += 2) total += range[0] <= c && c <= range[1];
    return total;
}
//@ padded
string padded(string text, Int width, char side, char fill = ' ') {
    size_t room = width > len(text) ? (size_t)(width - len(text)).v : 0;
    size_t before = side == '<' ? 0 : side == '^' ? room / 2 : room;
    text.insert(side == '=' && (text[0] == '-' || text[0] == '+'), before, fill);
    return text.append(room - before, fill);
}
//@ to_char
inline char to_char(Int code) { if (code < 0 || code > 127) fail("a character is not ASCII"); return (char)code.v; }
//@ only_char
inline char only_char(const string& text) { if (text.size() != 1) fail("TypeError: expected one character"); return text[0]; }
//@ to_int
Int to_int(const string& text, Int base = 10) {
    size_t i = 0, last = text.size();
    while (i < last && is_space(text[i])) i++;
    while (i < last && is_space(text[last - 1])) last--;
    Int value, sign = text[i] == '-' ? -1 : 1;
    i += text[i] == '-' || text[i] == '+';
    char prefix = base == 2 ? 'b' : base == 8 ? 'o' : base == 16 ? 'x' : 0;
    if (i + 2 < last && text[i] == '0' && (text[i + 1] | 32) == prefix) i += 2 + (text[i + 2] == '_');
    if (i >= last || base < 2 || base > 36) fail("ValueError: invalid literal for int()");
    for (size_t first = i; i < last; i++) {
        char c = text[i];
        if (c == '_' && i > first && i + 1 < last && text[i + 1] != '_') continue;
        int digit = c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : 99;
        if (digit >= base) fail("ValueError: invalid literal for int()");
        value = value * base + sign * digit;
    }
    return value;
}
//@ ints_of
vector<Int> ints_of(const string& text) {
    vector<Int> all;
    each_word(text, [&](const string& word) { all.push_back(to_int(word)); });
    return all;
}
//@ to_float
double to_float(const string& text) {
    string word = strip(text);
    char* end;
    double x = strtod(word.c_str(), &end);
    if (word.empty() || *end || word.find_first_of("xX") != string::npos) fail("ValueError: could not convert string to float");
    return checked_float(x);
}
//@ str
inline string str(Int a) { return to_string(a.v); }
//@ in_base
string in_base(Int a, Int base, const char* prefix = "") {
    string digits;
    for (Int rest = abs(a); rest || digits.empty(); rest = rest / base) digits += "0123456789abcdef"[(rest % base).v];
    return (a < 0 ? "-" : "") + (prefix + reversed(digits));
}
//@ fixed_point
string fixed_point(double x, int digits) {
    char text[512];
    snprintf(text, sizeof text, "%.*f", digits, x);
    return text;
}
//@ float_text
// The shortest text that reads back as the same float.
string float_text(double x) {
    if (fabs(x) == HUGE_VAL) return x < 0 ? "-inf" : "inf";
    char text[40];
    for (int digits = 0; digits < 17; digits++) {
        snprintf(text, sizeof text, "%.*e", digits, fabs(x));
        if (strtod(text, nullptr) == fabs(x)) break;
    }
    string all = text, digits = all.substr(0, all.find('e')), sign = std::signbit(x) ? "-" : "";
    int exponent = atoi(text + digits.size() + 1);
    if (exponent < -4 || exponent > 15) return sign + digits + (exponent < 0 ? "e-" : "e+") + (exponent * exponent < 100 ? "0" : "") + to_string(max(exponent, -exponent));
    digits.erase(1, 1);
    if (exponent < 0) return sign + "0." + string(-exponent - 1, '0') + digits;
    digits.resize(max(digits.size(), (size_t)exponent + 2), '0');
    return sign + digits.insert(exponent + 1, ".");
}
//@ number_text
inline string number_text(Number a) { return a.is_float ? float_text(a.x) : str(a.i); }
//@ quoted_text
string quoted_text(const string& text) {
    char quote = text.find('\'') != string::npos && text.find('"') == string::npos ? '"' : '\'';
    string all(1, quote);
    for (char c : text) {
        if (c == '\n' || c == '\r' || c == '\t') all += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
        else if ((c >= 0 && c < 32) || c == 127) all += "\\x" + padded(in_base(c, 16), 2, '>', '0');
        else (all += c == quote || c == '\\' ? "\\" : "") += c;
    }
    return all + quote;
}
//@ input_is_taken

bool input_is_taken = false;
//@ read_line

// The next line with its end, or "" at the end of the input.
string read_line() {
//@ read_line input_is_taken
    if (input_is_taken) fail("the input is read both through an iterator and directly");
//@ read_line
    static char buffer[1 << 16];
    static bool has_begun = false;
    string line;
    while ((line.empty() || line.back() != '\n') && fgets(buffer, sizeof buffer, stdin)) line += buffer;
    if (!has_begun && line.compare(0, 3, "\357\273\277") == 0) line.erase(0, 3);
    has_begun = true;
    if (line.size() > 1 && line.back() == '\n' && line[line.size() - 2] == '\r') line.erase(line.size() - 2, 1);
    for (char c : line) if (c & 128) fail("the input is not ASCII; export to Python");
    return line;
}
//@ input
string input() {
    string line = read_line();
    if (line.empty()) fail("EOFError: the input ends too soon");
    if (line.back() == '\n') line.pop_back();
    return line;
}
//@ read_all
string read_all() {
    string all;
    for (string line; !(line = read_line()).empty();) all += line;
    return all;
}
//@ write_text
inline void write_text(const string& text) { fwrite(text.data(), 1, text.size(), stdout); }
//@ print
inline void print(const string& text = "") { write_text(text); putchar('\n'); }
