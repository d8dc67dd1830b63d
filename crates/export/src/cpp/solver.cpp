// The solver of exported programs. A part is printed if the game has what its mark names.
//@ types

typedef $position Position;
//@ types !rich
typedef Position Move;
//@ types rich
struct Move {
    Position to;
//@ types rich splits
    Position second;         // a split has `parts` parts: `to`, `second`, and then `others`
    vector<Position> others;
    size_t parts = 1;
    const Position& part(size_t i) const { return i == 0 ? to : i == 1 ? second : others[i - 2]; }
//@ types rich scoring
    Int points;
//@ types rich repeats
    bool is_again = false;
//@ types rich labels
    Maybe<$label> label;
//@ types rich splits
    explicit Move(Position position = Position()) : to(std::move(position)), second() {}
//@ types rich !splits
    explicit Move(Position position = Position()) : to(std::move(position)) {}
//@ types rich
};
//@ types splits
inline Move split(const Position& a, const Position& b) {
    Move move(a);
    move.second = b, move.parts = 2;
    return move;
}
inline Move split(const vector<Position>& all) {
    Move move;
    move.parts = all.size();
    if (all.size() > 0) move.to = all[0];
    if (all.size() > 1) move.second = all[1], move.others.assign(all.begin() + 2, all.end());
    return move;
}
//@ types scoring
inline Move gain(Int points, Move move) { move.points += points; return move; }
//@ types repeats
inline Move again(Move move) { move.is_again = true; return move; }
//@ types labels
inline Move named(const $label& label, Move move) { move.label = label; return move; }
//@ types sided
typedef tuple<Position, Int> State;  // with the turn
//@ types !sided
typedef Position State;
//@ types asks_outcome reenters
int outcome_of(const State& state);
//@ types asks_grundy reenters
Int grundy(const State& state);
//@ types wins reenters
bool wins(const State& state);
//@ types loses reenters
bool loses(const State& state);
//@ types draws reenters
bool draws(const State& state);
//@ types checked_turn
inline Int checked_turn(Int turn) { if (turn != 0 && turn != 1) fail("`turn` must be 0 or 1"); return turn; }
//@ solver misere

bool is_misere() {
$misere
}
//@ solver endless_matters

Verdict endless_verdict() {
$endless
}
//@ solver sided ends !scoring | solver endless | solver sided knows_outcome

inline int for_mover(Verdict verdict, const State& state) {
    return verdict <= WIN ? verdict : (verdict == SECOND_WINS) == (get<1>(state) == 1) ? WIN : LOSS;
}
//@ solver sided expands
inline State after(const State& state, const Move& move) { return State($to, get<1>(state) ^ $passes); }
//@ solver expands

template <class Visit> bool each_move(const State& state, Visit visit) {
$moves
}
//@ solver ends

// Whether the game is over, and if so its value for the mover.
inline bool is_over(const State& state, long long& value) {
$ended
}
//@ solver knows_grundy

inline bool known_grundy(const State& state, long long& value) {
$known_grundy
}
//@ solver knows_outcome

inline bool known_outcome(const State& state, long long& value) {
$known_outcome
}
//@ solver searches

// The values found so far. `open()` marks a position that is being searched.
template <class Value> struct Table {
    static Value unknown() { return numeric_limits<Value>::min(); }
    static Value open() { return (Value)(unknown() + 1); }
    HashTable<State, Value> hashed;
    size_t stored = 0;
//@ solver searches !dense
    Value lookup(const State& state) const {
        size_t number = hashed.number_of(state);
        return number ? hashed.entries[number - 1].second : unknown();
    }
    void store(const State& state, Value value) { stored += value == open(), hashed.put(state, value); }
    size_t room() const { return stored; }
};
//@ solver searches dense

    // Positions move from the hash table to an array once they fill enough of the box around them.
    typedef array<Int, $width> Point;
    static Point point_of(const State& state) { return Point{{$point}}; }
    static State state_of(const Point& point) { return $state; }
    vector<Value> cells;
    Point corner, sides;
    size_t next_review = 64;
    bool locate(const Point& point, size_t& cell) const {
        cell = 0;
        for (size_t i = 0; i < point.size(); i++) {
            unsigned long long offset = (unsigned long long)point[i].v - corner[i].v;
            if (offset >= (unsigned long long)sides[i].v) return false;
            cell = cell * (size_t)sides[i].v + (size_t)offset;
        }
        return true;
    }
    Value lookup(const State& state) const {
        size_t cell;
        return locate(point_of(state), cell) ? cells[cell] : lookup_hashed(state);
    }
    __attribute__((noinline)) Value lookup_hashed(const State& state) const {
        size_t number = hashed.number_of(state);
        return number ? hashed.entries[number - 1].second : unknown();
    }
    void store(const State& state, Value value) {
        size_t cell;
        stored += value == open();
        if (locate(point_of(state), cell)) cells[cell] = value;
        else if (hashed.put(state, value), hashed.entries.size() >= next_review) review();
    }
    void review() {
        next_review *= 2;
        Table larger;
        double volume = 1;
        for (size_t i = 0; i < corner.size(); i++) {
            Int low = cells.empty() ? point_of(hashed.entries[0].first)[i] : corner[i];
            Int high = cells.empty() ? low : low + sides[i] - 1, old_low = low, old_high = high;
            for (const auto& entry : hashed.entries)
                low = min(low, point_of(entry.first)[i]), high = max(high, point_of(entry.first)[i]);
            if (low < -(1LL << 60) || high > 1LL << 60) return;
            if (low < old_low) low = min(low, max(old_low - sides[i], min(low, Int(0)) * 2));
            if (high > old_high) high = max(high, old_high + sides[i]);
            larger.corner[i] = low, larger.sides[i] = high - low + 1;
            volume *= (double)larger.sides[i].v;
        }
        if (volume * sizeof(Value) > min(1024.0 * (double)stored, 1.4e8)) return;
        larger.cells.assign((size_t)volume, unknown());
        Point point = corner;
        for (Value value : cells) {
            if (value != unknown()) larger.store(state_of(point), value);
            for (size_t i = point.size(); i-- > 0 && (point[i] += 1, point[i] == corner[i] + sides[i]);) point[i] = corner[i];
        }
        for (const auto& entry : hashed.entries) larger.store(entry.first, entry.second);
        larger.stored = stored;
        *this = std::move(larger);
    }
    size_t room() const { return hashed.entries.size() + cells.size() * sizeof(Value) / 32; }
};
//@ solver searches

// Memoised depth-first search. Past a fixed depth it unwinds, and takes up the unfinished positions
// from a list, so that no game overflows the stack.
template <class Rule> struct Search {
    typedef typename Rule::Value Value;
    Table<Value> table;
    deque<State> unfinished;
    bool met_cycle = false;

    bool try_value(const State& state, int depth, long long& value) {
//@ solver searches knows
        if (Rule::is_known(state, value)) return true;
//@ solver searches
        value = table.lookup(state);
        if (value > table.open()) return true;
        value = descend(state, depth, value == table.open());
        return value > table.open();
    }
    __attribute__((noinline)) long long descend(State state, int depth, bool is_open) {
        long long value;
        if (is_open) return met_cycle = true, table.open();
        table.store(state, table.open());
        if (depth < 200 && Rule::evaluate(*this, state, depth + 1, value)) return table.store(state, (Value)value), value;
        unfinished.push_back(std::move(state));
        return table.open();
    }
    long long value_of(const State& root) {
        long long value;
        size_t base = unfinished.size(), in_order = base;
//@ solver searches Catching
        Catching errors_of_the_rules(false);
//@ solver searches
        if (try_value(root, 0, value)) return value;
        while (unfinished.size() > base && !met_cycle) {
            reverse(unfinished.begin() + in_order, unfinished.end());
            State state = unfinished.back();
            in_order = unfinished.size();
            if (Rule::evaluate(*this, state, 0, value)) table.store(state, (Value)value), unfinished.pop_back(), in_order--;
        }
        if (!met_cycle) return value;
        met_cycle = false, unfinished.resize(base);
        Rule::solve_cycles(table, root);
        return table.lookup(root);
    }
//@ solver searches given !keeps
    void forget() { table = Table<Value>(); }
//@ solver searches keeps

    // The tables of other constants are kept while they are small.
    map<vector<Int>, Table<Value>> kept;
    vector<Int> constants;
    size_t kept_room = 0;
    void switch_to(const vector<Int>& others) {
        kept_room += table.room() + 16;
        kept[constants] = std::move(table);
        table = std::move(kept[others]);
        kept.erase(constants = others);
        kept_room -= min(kept_room, table.stored ? table.room() + 16 : 0);
        if (kept_room > 1 << 21) kept.clear(), kept_room = 0;
    }
//@ solver searches
};
//@ solver searches_outcome cycles | solver searches_score endless cycles

// Every position that the root can reach, as far as those whose value is known.
template <class Rule> struct Graph {
//@ solver searches_outcome cycles
    struct Arc { size_t from; bool is_again; };
//@ solver searches_score endless cycles
    struct Arc { size_t from; Int points; };
//@ solver searches_outcome cycles | solver searches_score endless cycles
    vector<State> states;
    vector<vector<Arc>> arcs_into;
    vector<size_t> degree;
    vector<long long> ends;  // the values of those with no arcs out
    Graph(const Table<typename Rule::Value>& table, const State& root) : states(1, root), arcs_into(1) {
        HashTable<State, bool> numbers;
        numbers.put(root, true);
        for (size_t i = 0; i < states.size(); i++) {
            State state = states[i];
            long long value = table.lookup(state);
            degree.push_back(0);
            if (value <= table.open() && !Rule::is_settled(state, value)) {
                value = $stuck;
                each_move(state, [&](const Move& move) -> bool {
                    State target = $after;
                    if (!numbers.number_of(target)) numbers.put(target, true), states.push_back(target), arcs_into.emplace_back();
                    arcs_into[numbers.number_of(target) - 1].push_back({i, $arc});
                    return degree[i]++, false;
                });
            }
            ends.push_back(degree[i] ? 0 : value);
        }
    }
//@ solver searches_outcome cycles
    // Retrograde analysis: spreads wins and losses backwards. What is not forced stays a draw.
    vector<long long> forced(vector<long long> values) const {
        vector<size_t> waiting = degree, decided;
        for (size_t i = 0; i < values.size(); i++) if (values[i] != DRAW) decided.push_back(i);
        for (size_t i = 0; i < decided.size(); i++)
            for (Arc arc : arcs_into[decided[i]]) {
                long long value = arc.is_again ? values[decided[i]] : -values[decided[i]];
                if (values[arc.from] == DRAW && (value == WIN || --waiting[arc.from] == 0))
                    values[arc.from] = value, decided.push_back(arc.from);
            }
        return values;
    }
//@ solver searches_outcome cycles | solver searches_score endless cycles
};
//@ solver searches_outcome

// A position is won if some move leaves the opponent lost.
struct OutcomeRule {
    typedef signed char Value;
//@ solver searches_outcome knows
    static bool is_known(const State& state, long long& value) { return $is_outcome_known; }
//@ solver searches_outcome
    static bool evaluate(Search<OutcomeRule>& search, const State& state, int depth, long long& value) {
//@ solver searches_outcome ends
        if (is_over(state, value)) return true;
//@ solver searches_outcome
        long long best = LOSS - 1;
        bool is_whole = true;
        each_move(state, [&](const Move& move) -> bool {
            long long reply;
            if (!search.try_value($after, depth, reply)) return is_whole = false, true;
            best = max(best, $reply);
            return best == WIN;
        });
        value = best < LOSS ? (long long)$stuck : best;
        return is_whole;
    }
//@ solver searches_outcome !cycles
    static void solve_cycles(Table<Value>&, const State&) { fail("the game has a cycle"); }
//@ solver searches_outcome cycles
    static bool is_settled(const State& state, long long& value) { return $is_settled; }
    static void solve_cycles(Table<Value>& table, const State& root) {
        Graph<OutcomeRule> graph(table, root);
        vector<long long> values = graph.forced(graph.ends);
//@ solver searches_outcome cycles endless
        // Whoever loses an endless play settles for a drawn end.
        vector<long long> escapes = graph.ends;
        for (size_t i = 0; i < values.size(); i++)
            if (!graph.degree[i] && escapes[i] == DRAW) escapes[i] = -for_mover(endless_verdict(), graph.states[i]);
        escapes = graph.forced(escapes);
        for (size_t i = 0; i < values.size(); i++)
            if (values[i] == DRAW && escapes[i] == DRAW) values[i] = for_mover(endless_verdict(), graph.states[i]);
//@ solver searches_outcome cycles
        for (size_t i = 0; i < values.size(); i++) table.store(graph.states[i], (Value)values[i]);
    }
//@ solver searches_outcome
};
Search<OutcomeRule> outcome_search;
//@ solver searches_grundy

// A position's Grundy value is the least that no move leads to.
struct GrundyRule {
    typedef int Value;
//@ solver searches_grundy knows
    static bool is_known(const State& state, long long& value) { return $is_grundy_known; }
//@ solver searches_grundy
    static bool evaluate(Search<GrundyRule>& search, const State& state, int depth, long long& value) {
//@ solver searches_grundy misere
        if (is_misere()) fail("misere play has no Grundy values");
//@ solver searches_grundy
        bool is_small_seen[512] = {};
        vector<long long> large;
        bool is_cut_short = each_move(state, [&](const Move& move) -> bool {
            long long total = 0;
//@ solver searches_grundy splits
            long long reply = 0;
            if (move.parts > 0 && !search.try_value(move.to, depth, total)) return true;
            if (move.parts > 1 && !search.try_value(move.second, depth, reply)) return true;
            total ^= reply;
            for (const Position& part : move.others) {
                if (!search.try_value(part, depth, reply)) return true;
                total ^= reply;
            }
//@ solver searches_grundy !splits
            if (!search.try_value($after, depth, total)) return true;
//@ solver searches_grundy
            if (total < 512) is_small_seen[total] = true;
            else large.push_back((long long)total);
            return false;
        });
        for (value = 0; value < 512 && is_small_seen[value];) value++;
        if (value == 512) sort(large.begin(), large.end());
        for (long long reached : large) value += reached == value;
        return !is_cut_short;
    }
    static void solve_cycles(Table<Value>&, const State&) { fail("a game with a cycle has no Grundy values"); }
};
Search<GrundyRule> grundy_search;
//@ solver searches_score

// A position's score is the most that a move gains, less the opponent's score after it.
const long long ENDLESS_SCORE = 0x7ffffffffffffffdLL;
inline long long finite_score(Int points) { if (abs(points) >= ENDLESS_SCORE) overflow(); return points.v; }
inline long long worth(const Move& move, long long reply) {
//@ solver searches_score endless
    if (abs(Int(reply)) == ENDLESS_SCORE) return $reply;
//@ solver searches_score
    return finite_score(move.points + ($reply));
}
struct ScoreRule {
    typedef long long Value;
//@ solver searches_score knows
    static bool is_known(const State&, long long&) { return false; }
//@ solver searches_score
    static bool evaluate(Search<ScoreRule>& search, const State& state, int depth, long long& value) {
//@ solver searches_score ends
        if (is_over(state, value)) return value = finite_score(value), true;
//@ solver searches_score
        long long best = -ENDLESS_SCORE - 1;
        bool is_cut_short = each_move(state, [&](const Move& move) -> bool {
            long long reply;
            if (!search.try_value($after, depth, reply)) return true;
            best = max(best, worth(move, reply));
            return false;
        });
        value = best < -ENDLESS_SCORE ? 0 : best;
        return !is_cut_short;
    }
//@ solver searches_score !endless | solver searches_score !cycles
    static void solve_cycles(Table<Value>&, const State&) { fail("a scoring game has a cycle"); }
//@ solver searches_score endless cycles
    static bool is_settled(const State& state, long long& value) { return $is_settled; }
    // Dijkstra's algorithm, on the points of the player who wins an endless play.
    static void solve_cycles(Table<Value>& table, const State& root) {
        if (endless_verdict() == DRAW) fail("a scoring game has a cycle");
        Graph<ScoreRule> graph(table, root);
        auto side = [&](size_t i) { return for_mover(endless_verdict(), graph.states[i]); };
        vector<long long> values(graph.ends.size(), ENDLESS_SCORE), most(values.size(), -ENDLESS_SCORE);
        priority_queue<pair<long long, size_t>> nearest;
        for (size_t i = 0; i < values.size(); i++) {
            if (!graph.degree[i]) nearest.push(make_pair(-graph.ends[i] * side(i), i));
            for (auto arc : graph.arcs_into[i]) if (arc.points * side(arc.from) < 0) fail("a scoring game has a cycle");
        }
        for (; !nearest.empty() && nearest.top().first != -ENDLESS_SCORE;) {
            size_t i = nearest.top().second;
            long long value = -nearest.top().first;
            nearest.pop();
            if (values[i] != ENDLESS_SCORE) continue;
            values[i] = value;
            for (auto arc : graph.arcs_into[i]) {
                long long offer = finite_score(arc.points * side(arc.from) + value);
                most[arc.from] = max(most[arc.from], offer);
                if (side(arc.from) < 0) nearest.push(make_pair(-offer, arc.from));
                else if (--graph.degree[arc.from] == 0) nearest.push(make_pair(-most[arc.from], arc.from));
            }
        }
        for (size_t i = 0; i < values.size(); i++) table.store(graph.states[i], values[i] * side(i));
    }
//@ solver searches_score
};
Search<ScoreRule> score_search;
//@ solver score !endless

Int score(const State& state) { return score_search.value_of(state); }
//@ solver score endless

Number score(const State& state) {
    Int value = score_search.value_of(state);
    return abs(value) == ENDLESS_SCORE ? Number(value > 0 ? HUGE_VAL : -HUGE_VAL) : Number(value);
}
//@ solver searches_grundy

Int grundy(const State& state) { return grundy_search.value_of(state); }
//@ solver asks_grundy !searches_grundy

Int grundy(const State& state) { long long value = 0; known_grundy(state, value); return value; }
//@ solver splits asks_moves | solver starts_split
Int grundy_of_sum(const Move& move) {
    Int total;
    for (size_t i = 0; i < move.parts; i++) total ^= grundy(move.part(i));
    return total;
}
//@ solver asks_outcome

int outcome_of(const State& state) {
//@ solver asks_outcome searches_outcome
    return (int)outcome_search.value_of(state);
//@ solver asks_outcome !searches_outcome knows_outcome | solver asks_outcome searches_score
    long long value = 0;
//@ solver asks_outcome !searches_outcome knows_outcome
    if (known_outcome(state, value)) return (int)value;
//@ solver asks_outcome searches_score
    value = score_search.value_of(state);
    return value > 0 ? WIN : value < 0 ? LOSS : DRAW;
//@ solver asks_outcome !searches_outcome !searches_score asks_grundy
    return grundy(state) ? WIN : LOSS;
//@ solver asks_outcome !searches_outcome !searches_score !asks_grundy
    fail("no formula covers the position");
//@ solver asks_outcome
}
//@ solver wins
bool wins(const State& state) { return outcome_of(state) == WIN; }
//@ solver loses
bool loses(const State& state) { return outcome_of(state) == LOSS; }
//@ solver draws
bool draws(const State& state) { return outcome_of(state) == DRAW; }
//@ solver asks_moves

vector<$shown> winning_moves(const State& state) {
    vector<$shown> found;
//@ solver asks_moves ends
    long long value;
    if (is_over(state, value)) return found;
//@ solver asks_moves
    HashTable<$identity, bool> listed;
    each_move(state, [&](const Move& move) -> bool {
//@ solver asks_moves splits
        if (grundy_of_sum(move)) return false;
        vector<Position> target;
        for (size_t i = 0; i < move.parts; i++) target.push_back(move.part(i));
//@ solver asks_moves !splits
        const Position& target = $to;
//@ solver asks_moves scoring
        if (worth(move, score_search.value_of($after)) <= 0) return false;
//@ solver asks_moves !splits !scoring
        int reply = outcome_of($after);
        if (($reply) != WIN) return false;
//@ solver asks_moves
        $identity key = $key;
        if (listed.number_of(key)) return false;
        listed.put(key, true);
$show
        return false;
    });
    return found;
}
