/* Stages for a vector of lines. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/memo.h"
#include "base/status.h"

#include <math.h>
#include <pthread.h>

/* For each point, of the loops that a convolution has of its own at both ends. */
static const double convolution_ends_cost = 5;

static bool is_straight(int radix) {
#define OR_IS(straight) || radix == (straight)
    return false SF_CPU_RADICES(OR_IS);
#undef OR_IS
}

/* For each point, as measured on a Zen 4 with 16 registers. */
static double stage_cost(int radix, bool twiddled) {
    const double arithmetic = (double)sf_butterfly_cost(radix) / radix;
    if (!is_straight(radix)) {
        return sf_smallest_factor(radix) == radix ? 0.48 * arithmetic + 3.3 + twiddled : 0;
    }
    /* Odd radices are mostly multiplications, and even ones additions. */
    return twiddled ? fmax(4.1, 0.85 * arithmetic)
                    : fmax(2.8, (radix % 2 ? 0.66 : 0.54) * arithmetic);
}

/* These are by whether a stage has twiddles. */
static sf_line_rules stage_costs[2];
static double least_for_a_bit[2] = {INFINITY, INFINITY}; /* of a radix's cost over its log2 */

static void list_stage_costs(void) {
    for (int twiddled = 0; twiddled < 2; twiddled++) {
        for (int radix = 2; radix <= SF_MAX_RADIX; radix++) {
            const double cost = stage_cost(radix, twiddled);
            stage_costs[twiddled].cost[radix] = cost;
            least_for_a_bit[twiddled] =
                fmin(least_for_a_bit[twiddled], cost > 0 ? cost / log2(radix) : INFINITY);
        }
    }
}

sf_cpu_vectors sf_cpu_vectors_of(int bytes, int scalar_bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_stage_costs);
    return (sf_cpu_vectors){
        .bytes = bytes,
        .lanes = bytes / scalar_bytes,
        .widest = bytes,
        .slowness = bytes == 64 ? 1.5 : 1,
        .capacity = SF_CPU_LARGEST_TILE / (2 * bytes),
    };
}

/* For each point. Only the last stage has no twiddles, and a cheap one has at most 32 points. */
static double least_stages_cost(int length) {
    const double bits = log2(length);
    const double last = bits < 5 ? bits : 5;
    return (bits - last) * least_for_a_bit[true] + last * least_for_a_bit[false];
}

/* A convolution takes the stages of its rough part twice, and multiplies between them. Bluestein's
 * has twice as many slots, or half as many again if only half of the points are used. */
double sf_cpu_line_bound(const sf_cpu_vectors *vectors, int length, int rough, bool halved) {
    double cost = least_stages_cost(length);
    if (rough > 1) {
        const bool by_rader = sf_rough_part(rough - 1, SF_MAX_PRIME_RADIX) == 1;
        const double slots = by_rader ? 1 : halved ? 1.5 : 2;
        cost += convolution_ends_cost + least_stages_cost(rough) * (2 * slots - 1) + slots;
    }
    return vectors->slowness * length * cost;
}

static int slots_of(const sf_line *line) {
    return line->length / line->rough * line->padded;
}

static bool may_prune(const sf_line *line) {
    return line->method == SF_BLUESTEIN && line->padded % 2 == 0 &&
           sf_max(sf_line_rough_inputs(line), sf_line_rough_outputs(line)) <= line->padded / 2;
}

static bool is_pruned(const sf_line *line) {
    return may_prune(line) && line->radix[line->split_count] == 2;
}

static double line_cost(const sf_cpu_vectors *vectors, const sf_line *line) {
    const int slots = slots_of(line);
    /* A convolution also has a loop to clear its padding. */
    double cost = line->method == SF_DIRECT
                      ? 0
                      : convolution_ends_cost * line->length + 2 * (slots - line->length);
    for (int stage = 0; stage < line->stage_count; stage++) {
        if (stage == line->split_count && is_pruned(line)) {
            cost += 2.0 * line->length;
            continue;
        }
        const bool twiddled = stage + 1 < line->stage_count;
        /* Large radices wait on their spilled values, the more so when they also miss the cache. */
        const double spills = line->radix[stage] <= 20 || vectors->bytes == 64 ? 1
                              : vectors->strided && stage > 0                  ? 1.35
                                                                               : 1.1;
        const double each = spills * stage_costs[twiddled].cost[line->radix[stage]];
        cost +=
            stage < line->split_count ? line->length * each : slots * (2 * each + 2 * !twiddled);
    }
    const int bytes = slots * 2 * vectors->bytes;
    const double misses = (bytes > SF_CPU_FIRST_CACHE) + 4.0 * (bytes > SF_CPU_SECOND_CACHE);
    return vectors->slowness * cost + misses * slots * vectors->bytes / 16;
}

/* The largest radix goes last, where it needs no twiddles and its points are neighbours. */
static void reverse_radices(sf_line *line, int first, int end) {
    for (; first < --end; first++) {
        const int radix = line->radix[first];
        line->radix[first] = line->radix[end];
        line->radix[end] = radix;
    }
}

/* The same convolution as a stage of 2 and the best stages for the rest, if there is room. */
static sf_line prune(const sf_cpu_vectors *vectors, sf_line line) {
    const int half = line.padded / 2;
    sf_line rest = {0};
    sf_cpu_line_choose(vectors, half, half, half, &rest);
    if (rest.stage_count > 0 && line.split_count + rest.stage_count < SF_MAX_STAGES) {
        line.stage_count = line.split_count + 1 + rest.stage_count;
        line.radix[line.split_count] = 2;
        for (int s = line.split_count + 1; s < SF_MAX_STAGES; s++) {
            line.radix[s] = rest.radix[s - line.split_count - 1];
        }
    }
    return line;
}

static double search(const sf_cpu_vectors *vectors, int length, int inputs, int outputs,
                     sf_line *line) {
    sf_line_rules rules = stage_costs[true];
    rules.capacity = vectors->capacity;
    sf_line choices[SF_MAX_LINE_CHOICES];
    const int count = sf_line_choices(&rules, length, inputs, outputs, false, choices);
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        reverse_radices(&choices[i], 0, choices[i].split_count);
        reverse_radices(&choices[i], choices[i].split_count, choices[i].stage_count);
        if (may_prune(&choices[i])) {
            choices[i] = prune(vectors, choices[i]);
        }
        const double cost = line_cost(vectors, &choices[i]);
        if (cost < least) {
            least = cost;
            *line = choices[i];
        }
    }
    return least;
}

double sf_cpu_line_choose(const sf_cpu_vectors *vectors, int length, int inputs, int outputs,
                          sf_line *line) {
    if (length > vectors->capacity) {
        return INFINITY;
    }
    static const char topic[] = "CPU line";
    const int arguments[] = {vectors->bytes, vectors->strided, length, inputs, outputs};
    const sf_memo_key key = {topic, arguments, sizeof arguments};
    struct {
        double cost;
        sf_line line;
    } best = {0};
    if (!sf_memo_find(key, &best, sizeof best)) {
        best.cost = search(vectors, length, inputs, outputs, &best.line);
        sf_memo_keep(key, &best, sizeof best);
    }
    *line = best.line;
    return best.cost;
}

static void cut_into_blocks(sf_cpu_line *chosen, int point_bytes) {
    const sf_line *line = &chosen->line;
    const bool direct = line->method == SF_DIRECT;
    const int bytes = (direct ? line->length : line->padded) * chosen->width * point_bytes;
    chosen->depth = direct ? 0 : line->split_count;
    chosen->blocks = 1;
    while (bytes / chosen->blocks > SF_CPU_FIRST_CACHE && chosen->depth < line->stage_count - 2) {
        chosen->blocks *= line->radix[chosen->depth++];
    }
    for (int s = 0; s < line->stage_count; s++) {
        const int count = (s < line->split_count ? line->length : line->padded) / line->radix[s];
        chosen->stage[s] = (sf_cpu_stage){
            .radix = line->radix[s],
            .span = sf_line_span(line, s),
            .pitch = sf_line_pitch(line, s),
            .count = count,
            .share = count / chosen->blocks,
        };
    }
}

void sf_cpu_line_arrange(const sf_cpu_vectors *vectors, int segment, int64_t most,
                         sf_cpu_line *chosen) {
    sf_line *line = &chosen->line;
    const int point_bytes = 2 * vectors->bytes;
    /* Pitches of whole pages would put every point of a butterfly in one set of the cache. */
    for (int stage = line->stage_count - 2; stage >= 0; stage--) {
        line->gap[stage] += sf_line_pitch(line, stage) * point_bytes % 1024 == 0;
    }
    chosen->pruned = is_pruned(line);
    chosen->footprint = sf_line_footprint(line) | 1;
    const int bytes = chosen->footprint * point_bytes;
    /* A single cache line of each row is mostly a wait for its page's address. */
    const int64_t least = sf_min(sf_min(segment, 128) / point_bytes, SF_CPU_SECOND_CACHE / bytes);
    const int64_t wanted = sf_min(segment / point_bytes, SF_CPU_SECOND_CACHE / 2 / bytes);
    const int64_t width = sf_max(sf_max(least, wanted), SF_CPU_FIRST_CACHE / 2 / bytes);
    chosen->width = (int)sf_max(1, sf_min(width, sf_min(most, SF_CPU_MOST_VECTORS - 1)));
    cut_into_blocks(chosen, point_bytes);
}

static surefft_status add_stage_tables(sf_tables *tables, const sf_line *line, int s,
                                       sf_cpu_stage *stage) {
    const int64_t order = (int64_t)stage->span * stage->radix;
    const int64_t half = stage->radix / 2;
    const sf_table starts = {SF_TABLE_STARTS, .step = s, .count = stage->count, .line = *line};
    const sf_table twiddles = {SF_TABLE_COLUMNS, order, stage->span, .count = order - stage->span};
    const sf_table filter = {SF_TABLE_SLOT_FILTER, .count = line->padded, .line = *line};
    const sf_table matrix = {SF_TABLE_MATRIX, stage->radix, .count = half * half};
    SF_TRY(sf_tables_add(tables, starts, &stage->starts));
    if (stage->span > 1 || line->method != SF_DIRECT) {
        SF_TRY(sf_tables_add(tables, stage->span > 1 ? twiddles : filter, &stage->twiddles));
    }
    return is_straight(stage->radix) ? SUREFFT_OK : sf_tables_add(tables, matrix, &stage->matrix);
}

surefft_status sf_cpu_line_add_tables(sf_tables *tables, sf_cpu_line *chosen) {
    const sf_line *line = &chosen->line;
    for (int s = 0; s < line->stage_count; s++) {
        SF_TRY(add_stage_tables(tables, line, s, &chosen->stage[s]));
    }
    const sf_table before = {SF_TABLE_LOAD_PLACES, .count = line->length, .line = *line};
    const sf_table after = {SF_TABLE_STORE_PLACES, .count = line->length, .line = *line};
    const sf_table bins = {SF_TABLE_BINS, .count = chosen->stage[line->stage_count - 1].count,
                           .line = *line};
    const sf_table chirp = {SF_TABLE_CHIRP, line->rough, .count = line->rough};
    SF_TRY(sf_tables_add(tables, before, &chosen->places[SF_LOAD]));
    SF_TRY(sf_tables_add(tables, after, &chosen->places[SF_STORE]));
    return line->method == SF_DIRECT      ? sf_tables_add(tables, bins, &chosen->bins)
           : line->method == SF_BLUESTEIN ? sf_tables_add(tables, chirp, &chosen->chirp)
                                          : SUREFFT_OK;
}
