/* Chooses the stages of the interleaved kernel, and asks for their tables: see
 * kernels/interleaved.c. Its costs were measured on a Zen 3. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>

enum {
    LONGEST_NEAR =
        128, /* points in a line that gains from being fetched to the first-level cache */
    SHORTEST_FOLDED = 32,          /* points: the folded kernel is not chosen for fewer */
    LARGEST_LINE_BYTES = 32 << 10, /* longer lines have enough columns for a fold */
    TILE_BYTES = 4 << 10           /* enough lines to share the cost of calling each stage */
};

/* On a Xeon, kernels with vectors of 64 bytes store whole cache lines at once, and this kernel does
 * not. These are the factors on its cost there, if the lines outgrow the first-level cache. The
 * factor for real rows is smaller, because the folded kernel takes longer to unpack them. */
static const double half_line_slowness = 1.43;
static const double real_half_line_slowness = 1.05;

#define LIST(radix) radix,
static const int radices[] = {SF_CPU_INTERLEAVED_RADICES(LIST)};
#undef LIST

static bool is_radix(int64_t n) {
#define OR_IS(radix) || n == (radix)
    return false SF_CPU_INTERLEAVED_RADICES(OR_IS);
#undef OR_IS
}

/* `extra` is what the stage spends on each point besides. Beyond 14 points, values are spilled. */
static double butterfly_cost(int radix, double extra) {
    return 1 + 0.19 * sf_butterfly_cost(radix) * (radix % 2 ? 1.2 : 1) + radix * extra +
           (radix > 14) * 0.35 * radix;
}

typedef struct {
    double cost;
    int radix[SF_CPU_INTERLEAVED_STAGES]; /* 1 where there is no such stage */
    bool summed;
} factoring;

/* `calling` is a line's share of the cost of calling a stage. */
static void try_later_stages(int numbers, int rest, double calling, factoring first,
                             factoring *best) {
    const double vectors = (double)sf_divide_up(first.radix[0], numbers);
    for (int i = -1; i < SF_COUNT(radices) && first.cost < best->cost; i++) {
        const int middle = i < 0 ? 1 : radices[i];
        const int last = rest / middle;
        if (middle * last != rest || (rest > 1 && !is_radix(last))) {
            continue;
        }
        factoring whole = {first.cost, {first.radix[0], middle, last}, first.summed};
        for (int s = 1; s < SF_CPU_INTERLEAVED_STAGES; s++) {
            const int radix = whole.radix[s];
            const int groups = rest / radix;
            whole.cost += radix == 1 ? 0 : calling + groups * vectors * butterfly_cost(radix, 1.2);
        }
        /* Of two orders that cost the same, that with fewer streams of output is a little faster.
         */
        whole.cost += last > 16 && middle > 1;
        *best = whole.cost < best->cost ? whole : *best;
    }
}

static factoring factor(int length, int numbers, double calling) {
    factoring best = {.cost = INFINITY};
    /* Only the sums take a prime that is no radix. */
    const int rough = (int)sf_rough_part(length, SF_CPU_LARGEST_STRAIGHT_PRIME);
    for (int i = 0; i < SF_COUNT(radices) && rough == 1; i++) {
        const int radix = radices[i];
        const int columns = length / radix;
        if (radix * columns == length && radix >= numbers && columns >= sf_max(numbers, 2)) {
            const double cost = (double)sf_divide_up(columns, numbers) * butterfly_cost(radix, 0.4);
            try_later_stages(numbers, columns, calling, (factoring){calling + cost, {radix}, false},
                             &best);
        }
    }
    const int odd = length >> __builtin_ctz((unsigned)length);
    for (int radix = rough; radix <= sf_min(odd, SF_CPU_LARGEST_SUMMED); radix += 2 * rough) {
        if (radix > 2 * numbers && odd % radix == 0) {
            const int half = radix / 2;
            const int columns = length / radix;
            const double vectors = (double)sf_divide_up(half, numbers);
            const double cost = columns * (25 + vectors * (4 + 1.3 * half) + half);
            try_later_stages(numbers, columns, calling, (factoring){calling + cost, {radix}, true},
                             &best);
        }
    }
    return best;
}

static bool is_buffered(const sf_end *spec) {
    return spec->form != SF_COMPLEX || !spec->interleaved || !spec->contiguous;
}

static void lay_out(const sf_cpu_vectors *vectors, const sf_pattern *pattern, factoring chosen,
                    int64_t lines, sf_cpu_recipe *recipe) {
    const int numbers = vectors->lanes / 2;
    const int64_t number_bytes = 2 * (int64_t)pattern->scalar_bytes;
    const int64_t a = chosen.radix[0];
    const int64_t b = chosen.radix[1];
    const int64_t c = chosen.radix[2];
    const int64_t row_vectors = sf_divide_up(a, numbers);
    const int64_t row = row_vectors * vectors->bytes;
    /* The last stage takes a point from each group. A gap keeps those in different sets of the
     * cache.
     */
    const int64_t group = b * row + (b * row * c >= TILE_BYTES && b * row % 256 == 0 ? 64 : 0);
    sf_cpu_interleaved *made = &recipe->interleaved;
    made->summed = chosen.summed;
    made->buffered[SF_LOAD] = is_buffered(&pattern->end[SF_LOAD]);
    made->buffered[SF_STORE] = is_buffered(&pattern->end[SF_STORE]) || c == 1;
    made->line_bytes = c * group;
    made->lines = (int)sf_max(1, sf_min(lines, TILE_BYTES / sf_max(made->line_bytes, 1)));
    made->buffer_at = sf_round_up(made->lines * made->line_bytes, SF_ALIGNMENT);
    recipe->tile_bytes =
        made->buffer_at * (1 + (made->buffered[SF_LOAD] || made->buffered[SF_STORE]));
    sf_cpu_interleaved_stage *forward = made->stage[0];
    forward[made->stage_count++] =
        (sf_cpu_interleaved_stage){a, sf_divide_up(b * c, chosen.summed ? 1 : numbers), 1,
                                   made->line_bytes, .pitch = {b * c * number_bytes}};
    if (b > 1) {
        forward[made->stage_count++] =
            (sf_cpu_interleaved_stage){b, row_vectors, c, group, .pitch = {row, row}};
    }
    if (c > 1) {
        forward[made->stage_count++] = (sf_cpu_interleaved_stage){
            c, b * row_vectors, 1, made->line_bytes, .pitch = {group, a * b * number_bytes}};
    }
    for (int s = 0; s < made->stage_count; s++) {
        sf_cpu_interleaved_stage *backward = &made->stage[1][s];
        *backward = forward[s];
        int64_t *pitch = &backward->pitch[s == 0 ? SF_LOAD : SF_STORE];
        backward->turn = backward->radix * *pitch;
        *pitch = -*pitch;
    }
}

/* Returns what one end adds to the cost of a line, which is infinite if the kernel cannot do it. */
static double end_cost(const sf_cpu_vectors *vectors, const sf_pattern *pattern, int end) {
    const sf_end *spec = &pattern->end[end];
    const double line_vectors = 2.0 * pattern->length / vectors->lanes;
    if (spec->indexed || (is_buffered(spec) && pattern->length < vectors->lanes)) {
        return INFINITY;
    }
    if (spec->form == SF_COMPLEX && spec->interleaved) {
        return spec->contiguous ? 0 : 10 + 1.2 * pattern->length;
    }
    const bool is_spectrum = spec->form == SF_PACKED || spec->form == SF_ONE_SIDED;
    if (!spec->contiguous || (spec->form > SF_REAL && !(is_spectrum && spec->interleaved))) {
        return INFINITY;
    }
    return spec->form == SF_PACKED ? 20 + 2.5 * line_vectors : 15 + 1.5 * line_vectors;
}

static double choose_stages(const sf_cpu_vectors *vectors, const sf_pattern *pattern, int64_t lines,
                            sf_cpu_recipe *recipe) {
    const int64_t bytes = 2 * (int64_t)pattern->length * pattern->scalar_bytes;
    const double ends = end_cost(vectors, pattern, SF_LOAD) + end_cost(vectors, pattern, SF_STORE);
    if (isinf(ends) || bytes > LARGEST_LINE_BYTES) {
        return INFINITY;
    }
    const double calling = 3 + 14.0 / (double)sf_max(1, sf_min(lines, TILE_BYTES / bytes));
    factoring best = factor(pattern->length, vectors->lanes / 2, calling);
    const int quarter = pattern->length / 4;
    if (lines == 1 && ends == 0 && pattern->length % 4 == 0 && quarter >= 4 &&
        quarter <= SF_CPU_LARGEST_IN_REGISTERS) {
        best = (factoring){best.cost - calling, {4, 1, quarter}, false};
    }
    if (!isinf(best.cost)) {
        lay_out(vectors, pattern, best, lines, recipe);
    }
    /* Large butterflies ask for memory in bursts, which overlap less well with their arithmetic. */
    const bool waits = bytes >= TILE_BYTES && sf_product(lines, bytes) > SF_CPU_THIRD_CACHE;
    return (double)lines * (best.cost + ends) * (waits ? 1.4 : 1);
}

/* Returns the cost of a vector of packed real rows that are one butterfly each. */
static double packed_butterfly_cost(int numbers, const sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    bool suits = pattern->length >= sf_max(numbers, 2) &&
                 pattern->length <= SF_CPU_LONGEST_PACKED &&
                 (pattern->end[SF_LOAD].form == SF_PACKED || !pass->port[SF_LOAD].conjugate);
    for (const sf_end *spec = pattern->end; spec < pattern->end + 2; spec++) {
        suits &= spec->interleaved && spec->contiguous && !spec->indexed;
    }
    const double first_bin = pattern->end[SF_LOAD].form == SF_PACKED ? 5 : 0;
    return suits ? butterfly_cost(pattern->length, 2.8) + first_bin : INFINITY;
}

/* Returns the cost of a vector of lines that are one butterfly each. */
static double whole_butterfly_cost(int numbers, const sf_pass *pass, bool half_lines) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (sf_pattern_is_packed(pattern)) {
        return packed_butterfly_cost(numbers, pass);
    }
    bool along = true;
    double misses = 0;
    bool neighbours =
        pass->loop_count > 0 && (pass->loop[0].length >= numbers || pass->loop[0].axis >= 0);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_end *spec = &pattern->end[end];
        if (!is_radix(pattern->length) || spec->form != SF_COMPLEX || !spec->interleaved ||
            spec->indexed) {
            return INFINITY;
        }
        along &= spec->contiguous;
        /* Points in one set of the cache evict each other before the next vector can use their
         * lines. */
        misses += spec->aliased && pattern->length > 8;
        neighbours &= pass->loop[0].stride[end] == 2;
    }
    const double moving = neighbours ? (half_lines ? 2 : 0.8) : along ? 1.4 : 1.2 * numbers;
    return butterfly_cost(pattern->length, misses + moving);
}

double sf_cpu_interleaved_choose(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines,
                                 sf_cpu_recipe *recipe) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (vectors->bytes > SF_CPU_WIDEST_INTERLEAVED || pass->paired_loop >= 0) {
        return INFINITY;
    }
    *recipe = (sf_cpu_recipe){.kernel = SF_CPU_INTERLEAVED, .lanes = vectors->lanes};
    const double by_stages = choose_stages(vectors, pattern, lines, recipe) +
                             (double)lines * sf_cpu_refetching_cost(pass);
    const int numbers = vectors->lanes / 2;
    const int64_t line_bytes = 2 * (int64_t)pattern->length * pattern->scalar_bytes;
    const bool leaves_cache = sf_product(lines, line_bytes) > SF_CPU_FIRST_CACHE;
    const bool half_lines = leaves_cache && vectors->widest > SF_CPU_WIDEST_INTERLEAVED;
    recipe->interleaved.fetches_near = leaves_cache && pattern->length <= LONGEST_NEAR;
    const int64_t butterflies = lines < numbers ? lines : sf_divide_up(lines, numbers);
    const double by_butterflies =
        25 + (double)butterflies * whole_butterfly_cost(numbers, pass, half_lines);
    if (by_butterflies < by_stages) {
        /* Lines that are left over in a run are taken later, while they are still in the cache. */
        recipe->interleaved = (sf_cpu_interleaved){.lines = (int)(SF_CPU_FIRST_CACHE / line_bytes) /
                                                            vectors->lanes * vectors->lanes};
        recipe->tile_bytes = 0;
    }
    const bool foldable_real = sf_pattern_is_packed(pattern) && pattern->length >= SHORTEST_FOLDED;
    const double slowness = foldable_real ? real_half_line_slowness : half_line_slowness;
    /* Without FMA there are more instructions. */
    return fmin(by_stages, by_butterflies) * (vectors->bytes > 16 ? 1 : 1.15) *
           (half_lines ? slowness : 1);
}

static surefft_status add_stage_tables(sf_tables *tables, const sf_pattern *pattern, bool backward,
                                       sf_cpu_recipe *recipe) {
    sf_cpu_interleaved *made = &recipe->interleaved;
    const int numbers = recipe->lanes / 2;
    sf_line line = {pattern->length, .stage_count = made->stage_count};
    for (int s = 0; s < made->stage_count; s++) {
        line.radix[s] = (int)made->stage[backward][s].radix;
    }
    for (int s = 0; s < made->stage_count; s++) {
        sf_cpu_interleaved_stage *stage = &made->stage[backward][s];
        const int64_t columns = s > 0 ? 0 : made->summed ? 1 : numbers;
        const int64_t half = stage->radix / 2;
        sf_table table = {
            SF_TABLE_OFFSETS,  .step = s,          .count = stage->count * (1 + columns),
            .inputs = numbers, .outputs = columns, .line = line};
        table.first = s > 0 ? 0 : made->line_bytes / line.radix[made->stage_count - 1];
        SF_TRY(sf_tables_add(tables, table, &stage->offsets));
        table.kind = SF_TABLE_ROW_ROOTS;
        table.order = pattern->length;
        table.first = s > 0 && backward;
        /* It has one entry to spare: see load_parts. */
        table.count = 1 + (s > 0 ? stage->count * (stage->radix - 1) * numbers
                                 : half * sf_round_up(half, numbers));
        SF_TRY(s > 0 || made->summed ? sf_tables_add(tables, table, &stage->roots) : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

surefft_status sf_cpu_interleaved_add_tables(sf_tables *tables, sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    const bool backward = sf_cpu_goes_backward(pattern, pass->port[SF_LOAD].conjugate);
    SF_TRY(add_stage_tables(tables, pattern, backward, recipe));
    SF_TRY(pattern->filtered ? add_stage_tables(tables, pattern, !backward, recipe) : SUREFFT_OK);
    if (!sf_pattern_is_packed(pattern)) {
        return sf_tables_add_for_ends(tables, pass);
    }
    /* This kernel's own roots for SF_PACKED are -i w(k, 2 n), from k = 1 on. */
    const sf_table roots = {SF_TABLE_ROOTS, 4 * (int64_t)pattern->length, 2,
                            .count = pattern->length / 2 + 1, .first = pattern->length + 2};
    return sf_tables_add(tables, roots, &pass->table[SF_PACKING_ROOTS]);
}
