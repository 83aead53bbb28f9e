/* Chooses the matrix that a line is folded into, and the convolution if it needs one. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/memo.h"
#include "base/status.h"
#include "base/twofold_transform.h"

#include <math.h>

enum {
    LONGEST = 1 << 28, /* keeps every index within an int */
    /* Of the 64 MiB that the contract allows beyond whole lines, what a fold may take. */
    SPARE_BYTES = 56 << 20,
    CALLING_COST = 150,     /* of a matrix, whatever its size */
    LARGEST_IN_ROWS = 23,   /* a larger prime factor goes to the columns */
    LARGEST_FOR_RADER = 31, /* of the prime factors of its convolution */
    PADDINGS = 4            /* the lengths that are tried for Bluestein's convolution */
};

typedef struct {
    double cost;
    sf_method method;
    int padded;
    sf_line line[2];
} candidate;

/* The cost of a matrix, from those of a vector of its columns and a vector of its rows. */
static double matrix_cost(const sf_cpu_vectors *vectors, int height, int breadth, double columns,
                          double rows) {
    const double across = (double)sf_divide_up(breadth, vectors->lanes);
    const double down = (double)sf_divide_up(height, vectors->lanes);
    const double transposing =
        vectors->lanes * vectors->slowness * (3 + 2 * __builtin_ctz((unsigned)vectors->lanes));
    return across * columns + down * rows + across * down * transposing + across * height * 0.5 +
           CALLING_COST;
}

/* A lower bound for every matrix of that many points. */
static double matrix_bound(const sf_cpu_vectors *vectors, int points) {
    const int side = (int)sqrt(points) / vectors->lanes * vectors->lanes;
    const double line = sf_cpu_line_bound(vectors, side > 0 ? side : 1, 1, false);
    return side > 0 ? (matrix_cost(vectors, side, side, line, line) - CALLING_COST) * points /
                          side / side
                    : 0;
}

/* Tries columns of `height` points and rows of `breadth`. `rough` is the product of the height's
 * prime factors that are not radices. */
static void try_matrix(const sf_cpu_vectors *vectors, int height, int breadth, int rough,
                       candidate *best) {
    /* Convolutions within the lanes are slow to plan, and rows gain nothing from them. */
    if ((breadth > 8 * vectors->lanes && rough > 1 && height < vectors->capacity / 16) ||
        matrix_cost(vectors, height, breadth, sf_cpu_line_bound(vectors, height, rough, false),
                    sf_cpu_line_bound(vectors, breadth, 1, false)) >= best->cost) {
        return;
    }
    sf_line line[2];
    const double cost = matrix_cost(
        vectors, height, breadth, sf_cpu_line_choose(vectors, height, height, height, &line[0]),
        sf_cpu_line_choose(vectors, breadth, breadth, breadth, &line[1]));
    if (cost < best->cost) {
        *best = (candidate){cost, SF_DIRECT, height * breadth, {line[0], line[1]}};
    }
}

/* Replaces `best` with any matrix of that many points that costs less. */
static void try_matrices(const sf_cpu_vectors *vectors, int points, candidate *best) {
    const int smooth = points / (int)sf_rough_part(points, LARGEST_IN_ROWS);
    const int rough = (int)sf_rough_part(points / smooth, SF_MAX_PRIME_RADIX);
    for (int divisor = vectors->lanes; divisor <= sf_min(smooth, points / divisor); divisor++) {
        if (points % divisor == 0 && smooth % divisor == 0) {
            try_matrix(vectors, points / divisor, divisor, rough, best);
        }
        if (points % divisor == 0 && smooth % (points / divisor) == 0) {
            try_matrix(vectors, divisor, points / divisor, rough, best);
        }
    }
}

/* `overhead` is the cost of all but the two transforms. Many lengths share a padded length. */
static void try_convolution(const sf_cpu_vectors *vectors, sf_method method, int padded,
                            double overhead, candidate *best) {
    if (2 * matrix_bound(vectors, padded) + overhead >= best->cost) {
        return;
    }
    static const char topic[] = "CPU matrix";
    const int arguments[] = {vectors->bytes, vectors->lanes, vectors->strided, padded};
    const sf_memo_key key = {topic, arguments, sizeof arguments};
    candidate found = {.cost = INFINITY};
    if (!sf_memo_find(key, &found, sizeof found)) {
        try_matrices(vectors, padded, &found);
        sf_memo_keep(key, &found, sizeof found);
    }
    found.method = method;
    found.cost = 2 * found.cost + overhead;
    *best = found.cost < best->cost ? found : *best;
}

static void try_convolutions(const sf_cpu_vectors *vectors, int length, int64_t least,
                             candidate *best) {
    const double product = 4 * vectors->slowness / vectors->lanes;
    if (sf_rough_part(length - 1, LARGEST_FOR_RADER) == 1 && sf_smallest_factor(length) == length) {
        try_convolution(vectors, SF_RADER, length - 1, (3 + product) * length, best);
    }
    int64_t padded = least - 1;
    for (int tried = 0; tried < PADDINGS; tried++) {
        padded = sf_smooth_length(padded + 1);
        try_convolution(vectors, SF_BLUESTEIN, (int)padded, product * (double)(padded + least),
                        best);
    }
}

/* Returns a candidate with no points if none costs less than `limit`. The search that is likely to
 * win comes first, since its cost cuts the other short. */
static candidate best_method(const sf_cpu_vectors *vectors, int length, int64_t least_padded,
                             double limit) {
    candidate best = {.cost = limit};
    const bool straight = sf_rough_part(length, SF_CPU_LARGEST_STRAIGHT_PRIME) == 1;
    if (straight) {
        try_matrices(vectors, length, &best);
    }
    if (length >= 2 * vectors->lanes && best.padded == 0) {
        try_convolutions(vectors, length, least_padded, &best);
    }
    if (!straight) {
        try_matrices(vectors, length, &best);
    }
    return best;
}

static bool is_buffered(const sf_end *end) {
    return !(end->interleaved && end->contiguous) ||
           (end->form != SF_COMPLEX && end->form != SF_PACKED);
}

static void lay_out(const sf_cpu_vectors *vectors, const sf_pattern *pattern,
                    sf_cpu_recipe *recipe) {
    sf_cpu_fold *fold = &recipe->fold;
    sf_cpu_line *columns = &recipe->line[0];
    sf_cpu_line *rows = &recipe->line[1];
    const int64_t number_bytes = 2 * (int64_t)pattern->scalar_bytes;
    const int64_t point_bytes = 2 * (int64_t)vectors->bytes;
    const int64_t padded_bytes = sf_round_up((fold->padded + 1) * number_bytes, SF_ALIGNMENT);
    fold->spills = padded_bytes > SF_CPU_SECOND_CACHE / 2;
    const int segment = fold->spills ? 256 : 0;
    const int64_t across = sf_divide_up(rows->line.length, vectors->lanes);
    fold->factored = padded_bytes > SF_CPU_SECOND_CACHE / 4;
    sf_cpu_line_arrange(vectors, segment, across, columns);
    sf_cpu_line_arrange(vectors, segment, sf_divide_up(columns->line.length, vectors->lanes), rows);
    fold->tiles[0] = (int)sf_divide_up(rows->line.length / vectors->lanes, columns->width);
    fold->tiles[1] = (int)sf_divide_up(columns->line.length / vectors->lanes, rows->width);
    recipe->tile_bytes =
        sf_round_up((rows->width + 1) * point_bytes * rows->footprint, SF_ALIGNMENT);
    fold->padded_at = sf_round_up(across * point_bytes * columns->footprint, SF_ALIGNMENT);
    fold->buffer_at = fold->padded_at + (fold->method != SF_DIRECT) * padded_bytes;
    fold->bytes = fold->buffer_at;
    if (fold->buffered[SF_LOAD] || fold->buffered[SF_STORE]) {
        fold->bytes += sf_round_up((pattern->length + 1) * number_bytes, SF_ALIGNMENT);
    }
}

static bool is_within_bound(const sf_pattern *pattern, const sf_cpu_recipe *recipe) {
    const sf_cpu_fold *fold = &recipe->fold;
    const int64_t length = pattern->length;
    const bool packed = sf_pattern_is_packed(pattern) || pattern->unpacks;
    const int64_t tables = fold->padded / recipe->lanes + packed * length / 2 +
                           (fold->method != SF_DIRECT) * (fold->padded + length);
    const int64_t allowed =
        length * (1 + packed) * (sf_rough_part(length, SF_MAX_PRIME_RADIX) > 1 ? 8 : 1);
    return fold->bytes + (tables - allowed) * 2 * pattern->scalar_bytes <= SPARE_BYTES;
}

double sf_cpu_fold_choose(const sf_cpu_vectors *vectors, const sf_pattern *pattern, double limit,
                          sf_cpu_recipe *recipe) {
    if (pattern->length > LONGEST || matrix_bound(vectors, pattern->length) >= limit) {
        return INFINITY;
    }
    const int inputs = sf_pattern_points(pattern, SF_LOAD);
    const int outputs = sf_pattern_points(pattern, SF_STORE);
    const candidate best =
        best_method(vectors, pattern->length, sf_bluestein_least(inputs, outputs), limit);
    if (best.padded == 0) {
        return INFINITY;
    }
    *recipe = (sf_cpu_recipe){
        .lanes = vectors->lanes,
        .kernel = SF_CPU_FOLDED,
        .line = {{.line = best.line[0]}, {.line = best.line[1]}},
        .fold = {best.method, best.padded, inputs, outputs,
                 .buffered = {is_buffered(&pattern->end[SF_LOAD]),
                              is_buffered(&pattern->end[SF_STORE])}},
    };
    lay_out(vectors, pattern, recipe);
    double cost = best.cost;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_end *spec = &pattern->end[end];
        const double copy = !recipe->fold.buffered[end] ? 0 : spec->contiguous ? 1 : 3;
        cost += pattern->length *
                (copy + (spec->form == SF_PACKED) * 4 * vectors->slowness / vectors->lanes);
    }
    return is_within_bound(pattern, recipe) ? cost : INFINITY;
}

/* The first time that a filter is asked for, so is the pass that transforms it where it lies,
 * in the same matrix. */
static surefft_status add_filter(sf_builder *builder, sf_table filter, sf_cpu_recipe *recipe) {
    int64_t *offset = &recipe->fold.table[SF_FILTER];
    sf_tables *tables = &builder->program->tables;
    const int known = tables->count;
    SF_TRY(sf_tables_add(tables, filter, offset));
    if (tables->count == known) {
        return SUREFFT_OK;
    }
    sf_builder set_up = *builder;
    set_up.schedule = SF_SET_UP;
    sf_pass pass = sf_builder_start_pass(&set_up, 0, filter.count);
    *sf_cpu_recipe_of(&pass) = *recipe;
    sf_cpu_recipe_of(&pass)->fold.method = SF_DIRECT;
    sf_cpu_recipe_of(&pass)->fold.buffered[SF_LOAD] =
        sf_cpu_recipe_of(&pass)->fold.buffered[SF_STORE] = false;
    pass.scale = 1 / (double)filter.count;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        pass.port[end].array = SF_TABLES;
        pass.port[end].offset = *offset / tables->scalar_bytes;
        pass.port[end].stride = 2;
    }
    pass.port[SF_STORE].conjugate = filter.kind == SF_TABLE_LONG_FILTER;
    return sf_builder_add_pass(&set_up, &pass, -1);
}

surefft_status sf_cpu_fold_add_tables(sf_builder *builder, sf_pass *pass) {
    sf_tables *tables = &builder->program->tables;
    sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    sf_cpu_fold *fold = &recipe->fold;
    SF_TRY(sf_cpu_line_add_tables(tables, &recipe->line[0]));
    SF_TRY(sf_cpu_line_add_tables(tables, &recipe->line[1]));
    const int64_t breadth = recipe->line[1].line.length;
    const int64_t vectors = sf_divide_up(recipe->line[0].line.length, recipe->lanes);
    sf_table roots = {SF_TABLE_VECTOR_ROOTS, fold->padded, recipe->lanes,
                      .count = breadth * vectors, .inputs = breadth};
    if (fold->factored) {
        SF_TRY(sf_tables_add(tables, roots, &fold->vector_roots));
    }
    roots.kind = SF_TABLE_LANE_ROOTS;
    roots.count = (fold->factored ? breadth : roots.count) * recipe->lanes;
    SF_TRY(sf_tables_add(tables, roots, &fold->lane_roots));
    if (fold->method == SF_DIRECT) {
        return SUREFFT_OK;
    }
    const int length = pass->recipe.pattern.length;
    /* With one stage, the line has its filter's bins in their natural order. */
    const sf_line line = {length,           fold->inputs,           fold->outputs,
                          fold->method,     .rough = length,        .padded = fold->padded,
                          .stage_count = 1, .radix = {fold->padded}};
    SF_TRY(sf_tables_add_for_method(tables, &line, fold->table));
    /* The filter's error is a factor on the bins, which a power doubles. So a power takes the time
     * to transform the filter in more precision. */
    if (builder->problem->reduction == SUREFFT_POWER && fold->padded <= SF_TWOFOLD_LONGEST) {
        const sf_table exact = {SF_TABLE_FILTER, .count = fold->padded, .line = line};
        return sf_tables_add(tables, exact, &fold->table[SF_FILTER]);
    }
    const sf_table rader = {SF_TABLE_RADER_FILTER, length, .count = fold->padded};
    const sf_table bluestein = {SF_TABLE_LONG_FILTER, length, .count = fold->padded,
                                .inputs = fold->inputs, .outputs = fold->outputs};
    return add_filter(builder, fold->method == SF_RADER ? rader : bluestein, recipe);
}
