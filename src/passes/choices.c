/* The search for ways to transform a line: methods, convolution lengths and radices. */
#include "base/integers.h"
#include "passes/line.h"

enum {
    KEPT = 4,           /* for each method and number of stages */
    MOST_PADDINGS = 256 /* more than Bluestein's method has for any line of up to 2^24 points */
};

/* The cheapest lines offered so far, in rising order of cost. */
typedef struct {
    int count;
    double cost[SF_MAX_LINE_CHOICES];
    sf_line line[SF_MAX_LINE_CHOICES];
} ranking;

static void rank(ranking *list, int room, const sf_line *line, double cost) {
    if (list->count == room && cost >= list->cost[room - 1]) {
        return;
    }
    int place = list->count < room ? list->count++ : room - 1;
    for (; place > 0 && list->cost[place - 1] > cost; place--) {
        list->cost[place] = list->cost[place - 1];
        list->line[place] = list->line[place - 1];
    }
    list->cost[place] = cost;
    list->line[place] = *line;
}

/* Completes `line` with further stages. Only the fewest stages and one more are of interest: the
 * first has large radices and few exchanges, the second small radices and more threads. */
typedef struct {
    const sf_line_rules *rules;
    sf_line line;
    int first_stage;
    double base_cost, repeats; /* cost = base_cost + repeats * the new stages' costs */
    int fewest;
    int radices[SF_MAX_RADIX]; /* that divide the points in hand, in falling order, and then 0 */
    ranking by_count[2];
} search;

static void start(search *s, const sf_line_rules *rules, const sf_line *line, double base_cost) {
    s->rules = rules;
    s->line = *line;
    s->first_stage = line->stage_count;
    s->base_cost = base_cost;
    s->repeats = 1;
    s->fewest = SF_MAX_STAGES - 1;
    s->by_count[0].count = s->by_count[1].count = 0;
}

static void found(search *s, int stage_count, double cost) {
    if (stage_count < s->fewest) {
        s->by_count[1] = s->by_count[0];
        s->by_count[1].count *= stage_count + 1 == s->fewest;
        s->by_count[0].count = 0;
        s->fewest = stage_count;
    }
    s->line.stage_count = stage_count;
    s->line.split_count = s->line.method == SF_DIRECT ? stage_count : s->line.split_count;
    for (int stage = stage_count; stage < SF_MAX_STAGES; stage++) {
        s->line.radix[stage] = 0;
    }
    rank(&s->by_count[stage_count - s->fewest], KEPT, &s->line, s->base_cost + s->repeats * cost);
}

/* Takes its radices from `largest` on in the search's list. */
static void factor(search *s, int rest, int stage, const int *largest, double cost) {
    if (rest == 1) {
        found(s, stage, cost);
        return;
    }
    for (const int *radix = largest; *radix; radix++) {
        if (rest % *radix != 0) {
            continue;
        }
        int64_t reach = 1;
        for (int used = stage; used <= s->fewest && reach < rest; used++) {
            reach *= *radix;
        }
        if (reach < rest) {
            return;
        }
        s->line.radix[stage] = *radix;
        factor(s, rest / *radix, stage + 1, radix, cost + s->rules->cost[*radix]);
    }
}

static void add_stages(search *s, int points) {
    /* A convolution needs two stages: its middle one neither loads nor stores. */
    const bool must_divide = s->line.method != SF_DIRECT;
    int *next = s->radices;
    for (int radix = (int)sf_min(SF_MAX_RADIX, points - must_divide); radix >= 2; radix--) {
        if (points % radix == 0 && s->rules->cost[radix] > 0) {
            *next++ = radix;
        }
    }
    *next = 0;
    factor(s, points, s->first_stage, s->radices, 0);
}

static void collect(const search *s, ranking *all) {
    for (int more = 0; more < 2; more++) {
        const ranking *list = &s->by_count[more];
        for (int i = 0; i < list->count; i++) {
            rank(all, SF_MAX_LINE_CHOICES, &list->line[i], list->cost[i]);
        }
    }
}

/* Stages for `smooth` points, added to a line that has none. */
static void split(const sf_line_rules *rules, const sf_line *line, int smooth, ranking *all) {
    search s;
    start(&s, rules, line, 0);
    add_stages(&s, smooth);
    collect(&s, all);
}

static void try_padding(search *s, int padded) {
    const int sub_lines = s->line.length / s->line.rough;
    s->line.padded = padded;
    s->repeats = 2.0 * padded / s->line.rough;
    if ((int64_t)sub_lines * (padded + 1) <= s->rules->capacity) {
        add_stages(s, padded);
    }
}

/* Adds to `count` lengths in rising order the multiples of `part` from `least` to `most` whose
 * other prime factors are at most `largest`. Returns the new count. */
static int list_smooth(int64_t part, int largest, int least, int64_t most,
                       int lengths[MOST_PADDINGS], int count) {
    static const int odd_primes[] = {3, 5, 7, 11, 13};
    for (int i = 0; i < SF_COUNT(odd_primes) && odd_primes[i] <= largest; i++) {
        if (part * odd_primes[i] <= most) {
            count = list_smooth(part * odd_primes[i], odd_primes[i], least, most, lengths, count);
        }
    }
    while (part < least) {
        part *= 2;
    }
    if (part > most || count == MOST_PADDINGS) {
        return count;
    }
    int place = count;
    for (; place > 0 && lengths[place - 1] > part; place--) {
        lengths[place] = lengths[place - 1];
    }
    lengths[place] = (int)part;
    return count + 1;
}

/* Splits off all but `rough` points by stages, and convolves the rest. */
static void convolve(const sf_line_rules *rules, const sf_line *empty, int rough, ranking *all) {
    ranking splits;
    splits.count = 0;
    split(rules, empty, empty->length / rough, &splits);
    if (splits.count == 0) {
        return;
    }
    sf_line line = splits.line[0];
    line.rough = rough;
    search s;
    if (sf_smallest_factor(rough) == rough && sf_rough_part(rough - 1, SF_MAX_PRIME_RADIX) == 1) {
        line.method = SF_RADER;
        start(&s, rules, &line, splits.cost[0]);
        try_padding(&s, rough - 1);
        collect(&s, all);
    }
    line.method = SF_BLUESTEIN;
    start(&s, rules, &line, splits.cost[0]);
    const int least =
        (int)sf_bluestein_least(sf_line_rough_inputs(&line), sf_line_rough_outputs(&line));
    /* Long convolutions have enough lengths to choose from without the primes 11 and 13. */
    const int largest_prime = least < 1024 ? 13 : 7;
    int lengths[MOST_PADDINGS];
    const int count = list_smooth(1, largest_prime, least, least + least / 4, lengths, 0);
    for (int i = 0; i < count; i++) {
        try_padding(&s, lengths[i]);
    }
    collect(&s, all);
}

static int largest_factor(int n) {
    while (sf_smallest_factor(n) < n) {
        n /= sf_smallest_factor(n);
    }
    return n;
}

/* Arithmetic is only part of the cost, but it does not hide a factor of two. */
static int take_promising(const ranking *all, sf_line choices[SF_MAX_LINE_CHOICES]) {
    int count = 0;
    for (; count < all->count && all->cost[count] <= 2 * all->cost[0]; count++) {
        choices[count] = all->line[count];
        for (int stage = 0; stage < SF_MAX_STAGES; stage++) {
            choices[count].gap[stage] = sf_line_least_gap(&choices[count], stage);
        }
    }
    return count;
}

int sf_line_choices(const sf_line_rules *rules, int length, int inputs, int outputs, bool cyclic,
                    sf_line choices[SF_MAX_LINE_CHOICES]) {
    const sf_line empty = {
        .length = length, .inputs = inputs, .outputs = outputs, .rough = 1, .padded = 1};
    if (length == 1 && !cyclic) {
        choices[0] = empty;
        choices[0].radix[0] = choices[0].split_count = choices[0].stage_count = 1;
        return 1;
    }
    ranking all;
    all.count = 0;
    const int rough = (int)sf_rough_part(length, SF_MAX_PRIME_RADIX);
    if (cyclic) {
        search s;
        start(&s, rules, &(sf_line){length, inputs, outputs, SF_CYCLIC, .rough = length}, 0);
        try_padding(&s, length);
        collect(&s, &all);
    } else if (rough > 1) {
        convolve(rules, &empty, rough, &all);
        if (rough < length) {
            convolve(rules, &empty, length, &all);
        }
    } else if (length <= rules->capacity) {
        split(rules, &empty, length, &all);
        if (largest_factor(length) >= SF_SMALLEST_CONVOLVED) {
            convolve(rules, &empty, largest_factor(length), &all);
        }
    }
    return take_promising(&all, choices);
}
