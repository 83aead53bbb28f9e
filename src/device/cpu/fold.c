/* Chooses the matrix that a line is folded into, and the convolution if it needs one. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>

enum {
    LONGEST = 1 << 28, /* keeps every index within an int */
    /* Of the 64 MiB that the contract allows beyond whole lines, what a fold may take. */
    SPARE_BYTES = 56 << 20
};

typedef struct {
    double cost;
    sf_method method;
    int padded;
    sf_line line[2];
} candidate;

/* The columns have `height` points, and the rows the rest. */
static void try_matrix(const sf_cpu_vectors *vectors, int height, candidate *best) {
    const int breadth = best->padded / height;
    /* Convolutions within the lanes are slow to plan, and rows gain nothing from them. */
    if (sf_min(height, breadth) < vectors->lanes || sf_rough_part(breadth, 23) > 1 ||
        (breadth > 8 * vectors->lanes && sf_rough_part(height, SF_MAX_PRIME_RADIX) > 1 &&
         height < vectors->rules.capacity / 16)) {
        return;
    }
    sf_line line[2];
    const double across = (double)sf_divide_up(breadth, vectors->lanes);
    const double down = (double)sf_divide_up(height, vectors->lanes);
    const double transposing = vectors->lanes * vectors->slowness * (3 + 2 * log2(vectors->lanes));
    const double cost = across * sf_cpu_line_choose(vectors, height, height, height, &line[0]) +
                        down * sf_cpu_line_choose(vectors, breadth, breadth, breadth, &line[1]) +
                        across * down * transposing + across * height * 0.5 + 150;
    if (cost < best->cost) {
        *best = (candidate){cost, best->method, best->padded, {line[0], line[1]}};
    }
}

static candidate best_matrix(const sf_cpu_vectors *vectors, sf_method method, int padded) {
    candidate best = {INFINITY, method, .padded = padded};
    for (int divisor = vectors->lanes; divisor <= padded / divisor; divisor++) {
        if (padded % divisor == 0) {
            try_matrix(vectors, padded / divisor, &best);
            try_matrix(vectors, divisor, &best);
        }
    }
    return best;
}

/* `overhead` is the cost of all but the two transforms. */
static void try_convolution(const sf_cpu_vectors *vectors, sf_method method, int padded,
                            double overhead, candidate *best) {
    candidate found = best_matrix(vectors, method, padded);
    found.cost = 2 * found.cost + overhead;
    *best = found.cost < best->cost ? found : *best;
}

static candidate best_method(const sf_cpu_vectors *vectors, int length, int inputs, int outputs) {
    candidate best = best_matrix(vectors, SF_DIRECT, length);
    if (length < 2 * vectors->lanes ||
        (!isinf(best.cost) && sf_rough_part(length, SF_CPU_LARGEST_STRAIGHT_PRIME) == 1)) {
        return best;
    }
    const double product = 4 * vectors->slowness / vectors->lanes;
    if (sf_smallest_factor(length) == length && sf_rough_part(length - 1, 31) == 1) {
        try_convolution(vectors, SF_RADER, length - 1, (3 + product) * length, &best);
    }
    const int64_t least = sf_bluestein_least(inputs, outputs);
    int64_t padded = least - 1;
    for (int tried = 0; tried < 4; tried++) {
        padded = sf_smooth_length(padded + 1);
        try_convolution(vectors, SF_BLUESTEIN, (int)padded, product * (double)(padded + least),
                        &best);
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
    const bool packed =
        pattern->end[SF_LOAD].form == SF_PACKED || pattern->end[SF_STORE].form == SF_PACKED;
    const int64_t tables = fold->padded / recipe->lanes + packed * length / 2 +
                           (fold->method != SF_DIRECT) * (fold->padded + length);
    const int64_t allowed =
        length * (1 + packed) * (sf_rough_part(length, SF_MAX_PRIME_RADIX) > 1 ? 8 : 1);
    return fold->bytes + (tables - allowed) * 2 * pattern->scalar_bytes <= SPARE_BYTES;
}

double sf_cpu_fold_choose(const sf_cpu_vectors *vectors, const sf_pattern *pattern,
                          sf_cpu_recipe *recipe) {
    if (pattern->length > LONGEST) {
        return INFINITY;
    }
    const int inputs = sf_pattern_points(pattern, SF_LOAD);
    const int outputs = sf_pattern_points(pattern, SF_STORE);
    const candidate best = best_method(vectors, pattern->length, inputs, outputs);
    if (isinf(best.cost)) {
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
    const sf_line line = {length, .method = fold->method, .rough = length, .padded = fold->padded};
    SF_TRY(sf_tables_add_for_method(tables, &line, fold->table));
    const sf_table rader = {SF_TABLE_RADER_FILTER, length, .count = fold->padded};
    const sf_table bluestein = {SF_TABLE_LONG_FILTER, length, .count = fold->padded,
                                .inputs = fold->inputs, .outputs = fold->outputs};
    return add_filter(builder, fold->method == SF_RADER ? rader : bluestein, recipe);
}
