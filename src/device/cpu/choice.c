/* Chooses a pass's kernel and the width of its vectors by their costs, and sizes its buffer. */
#include "device/cpu/plan.h"

#include "base/integers.h"

#include <math.h>

enum {
    /* Of each row of a strided axis, a tile or a buffer takes a few cache lines. */
    SEGMENT_BYTES = 256,
    /* Lines of more points, with more in all, gain nothing from narrower vectors. */
    LONG_LINE = 4096,
    MANY_POINTS = 1 << 16,
    MOST_LANES = 16,
    RUN_COST = 60,  /* of finding a run of neighbouring lines, and starting its first tile */
    FEW_POINTS = 16 /* a loop along so short a line takes longer to start than to run */
};

static bool is_whole_vector(const sf_pass *pass, int end, int lanes) {
    const sf_end *spec = &pass->recipe.pattern.end[end];
    return spec->across && pass->loop[0].stride[end] == 1 + spec->interleaved &&
           (pass->loop[0].length >= lanes || pass->loop[0].axis >= 0);
}

/* For each point of a vector of lines. */
static double move_cost(const sf_cpu_vectors *vectors, const sf_pass *pass, int end) {
    const sf_end *spec = &pass->recipe.pattern.end[end];
    const double mixing = sf_form_mixes(spec->form) ? 3 : 0;
    if (is_whole_vector(pass, end, vectors->lanes)) {
        return vectors->slowness * (1 + mixing);
    }
    if (spec->contiguous && spec->points * (1 + spec->interleaved) >= vectors->lanes) {
        return vectors->slowness * (2 + log2(vectors->lanes) + mixing);
    }
    return (spec->interleaved ? 1.0 : 2.0) * vectors->lanes + 2 + vectors->slowness * mixing;
}

/* The cost of `lines` lines, one in each lane. */
static double choose_lanes(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines,
                           sf_cpu_recipe *recipe) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const sf_end *ends = pattern->end;
    *recipe = (sf_cpu_recipe){.lanes = vectors->lanes};
    sf_cpu_line *chosen = &recipe->line[0];
    const double cost =
        sf_cpu_line_choose(vectors, pattern->length, sf_pattern_points(pattern, SF_LOAD),
                           sf_pattern_points(pattern, SF_STORE), &chosen->line);
    if (isinf(cost)) {
        return cost;
    }
    const bool across = ends[SF_LOAD].across || ends[SF_STORE].across;
    const bool mixes = sf_form_mixes(ends[SF_LOAD].form) || sf_form_mixes(ends[SF_STORE].form);
    const int64_t run = is_whole_vector(pass, SF_LOAD, vectors->lanes) && pass->loop[0].axis < 0
                            ? pass->loop[0].length
                            : lines;
    const int64_t count = sf_divide_up(run, vectors->lanes);
    /* Pieces that come from memory are longer than those from the cache. */
    const bool large = sf_product(lines, 2 * (int64_t)pattern->length * pattern->scalar_bytes) >
                       SF_CPU_THIRD_CACHE;
    sf_cpu_line_arrange(vectors, across ? SEGMENT_BYTES << large : 0, count, chosen);
    /* After the vectors comes room for the spectra of one, if a form mixes. */
    const int64_t places =
        (chosen->width + across) * chosen->footprint + mixes * (pattern->length + 2);
    recipe->tile_bytes = sf_round_up(places * 2 * vectors->bytes, SF_ALIGNMENT);
    const double moves = move_cost(vectors, pass, SF_LOAD) + move_cost(vectors, pass, SF_STORE);
    /* Lines that are not neighbours are found one by one. */
    const bool neighbours = is_whole_vector(pass, SF_LOAD, vectors->lanes) ||
                            is_whole_vector(pass, SF_STORE, vectors->lanes);
    const double overhead = neighbours ? 30 : 70 + 8 * vectors->lanes;
    return (double)lines / (double)run *
           ((double)count * (cost + moves * pattern->length + overhead) + neighbours * RUN_COST);
}

double sf_cpu_refetching_cost(const sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    double cost = 0;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const int64_t bytes = sf_abs(pass->port[end].stride) * pattern->scalar_bytes;
        cost += pattern->end[end].across ? (double)sf_min(bytes, 64) / 8 * pattern->length : 0;
    }
    return cost;
}

static bool takes_whole_lines(const sf_pass *pass) {
    return pass->twiddle_order == 0 && !sf_pattern_is_shortened(&pass->recipe.pattern);
}

/* A lower bound for the two kernels that put a line in each lane. A lone line cannot be
 * transposed with others, so it pays in full for its two ends. */
static double lanes_bound(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines) {
    const int length = pass->recipe.pattern.length;
    if (!takes_whole_lines(pass)) {
        return 0;
    }
    const double by_ends = move_cost(vectors, pass, SF_LOAD) + move_cost(vectors, pass, SF_STORE);
    const double moves = pass->loop_count > 0 ? vectors->slowness : by_ends;
    const bool halved = pass->real_length == length;
    const int rough = (int)sf_rough_part(length, SF_MAX_PRIME_RADIX);
    return (double)sf_divide_up(lines, vectors->lanes) *
           (sf_cpu_line_bound(vectors, length, rough, halved) + moves * length);
}

/* Returns the cost of one kernel. One that costs more than `limit` may be passed over. */
static double try_kernel(const sf_cpu_vectors *vectors, sf_cpu_kernel_kind kernel,
                         const sf_pass *pass, int64_t lines, double limit, sf_cpu_recipe *recipe) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (kernel == SF_CPU_DENSE || sf_pattern_is_matrix(pattern)) {
        return kernel == SF_CPU_DENSE ? sf_cpu_dense_choose(vectors, pass, lines, recipe)
                                      : INFINITY;
    }
    if (kernel == SF_CPU_INTERLEAVED) {
        return takes_whole_lines(pass) ? sf_cpu_interleaved_choose(vectors, pass, lines, recipe)
                                       : INFINITY;
    }
    if (kernel == SF_CPU_LANES) {
        return choose_lanes(vectors, pass, lines, recipe);
    }
    if (kernel == SF_CPU_FOLDED) {
        return takes_whole_lines(pass)
                   ? (double)lines *
                         (sf_cpu_fold_choose(vectors, pattern, limit / (double)lines, recipe) +
                          sf_cpu_refetching_cost(pass))
                   : INFINITY;
    }
    const sf_cpu_units units = {
        1, {pass}, lines, {pass->loop[0].stride[SF_LOAD], pass->loop[0].stride[SF_STORE]}, false};
    return pass->loop_count == 1 && pass->paired_loop < 0
               ? sf_cpu_members_choose(vectors, &units, recipe)
               : INFINITY;
}

/* Narrower vectors than the processor's widest win where lines are few or short. The search that is
 * likely to win comes first, since its cost cuts the others short. */
static double choose_kernel(const sf_target *target, sf_pass *pass, int64_t lines) {
    static const sf_cpu_kernel_kind orders[2][SF_CPU_KERNELS] = {
        {SF_CPU_DENSE, SF_CPU_INTERLEAVED, SF_CPU_LANES, SF_CPU_FOLDED, SF_CPU_MEMBERS},
        {SF_CPU_DENSE, SF_CPU_INTERLEAVED, SF_CPU_FOLDED, SF_CPU_LANES, SF_CPU_MEMBERS}};
    const sf_pattern *pattern = &pass->recipe.pattern;
    double least = INFINITY;
    for (int bytes = target->vector_bytes; bytes >= 16; bytes /= 2) {
        sf_cpu_vectors vectors = sf_cpu_vectors_of(bytes, pattern->scalar_bytes);
        vectors.widest = target->vector_bytes;
        vectors.strided = pattern->end[SF_STORE].across;
        const double by_lanes = lanes_bound(&vectors, pass, lines);
        for (int i = 0; i < SF_CPU_KERNELS; i++) {
            const sf_cpu_kernel_kind kernel = orders[lines < 4][i];
            sf_cpu_recipe recipe;
            const double cost =
                (kernel == SF_CPU_LANES || kernel == SF_CPU_MEMBERS) && by_lanes >= least
                    ? INFINITY
                    : try_kernel(&vectors, kernel, pass, lines, least, &recipe);
            if (cost < least) {
                least = cost;
                *sf_cpu_recipe_of(pass) = recipe;
            }
        }
        const bool is_large =
            (double)lines * pattern->length > MANY_POINTS && pattern->length > LONG_LINE;
        /* Strided lines that are too long for the widest lanes may fit the next: see long_lines.c.
         */
        const bool may_fit_next = bytes > 32 && sf_cpu_refetching_cost(pass) > 0;
        if (!isinf(least) && is_large && !may_fit_next) {
            break;
        }
    }
    return least;
}

static sf_cpu_buffer buffer_for(const sf_pass *pass, int64_t lines) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const int64_t point_bytes = 2 * (int64_t)pattern->scalar_bytes;
    int64_t points = 0;
    bool across = false;
    for (const sf_end *spec = pattern->end; spec < pattern->end + 2; spec++) {
        if (spec->map.on) {
            points = sf_max(points, (int64_t)spec->points * (spec->form == SF_TWO_SPECTRA ? 2 : 1));
            across |= spec->across;
        }
    }
    /* The copies loop along a line or across a run of lines, and neither loop should be short. */
    const int64_t run = pass->loop[0].axis < 0 ? pass->loop[0].length : lines;
    across = (across || points <= FEW_POINTS) && run >= sf_min(points, 8) && !pattern->unpacks;
    /* Whole vectors of lines, and a few cache lines of a strided axis, if the cache has room. */
    int64_t count = across ? SEGMENT_BYTES / point_bytes : MOST_LANES;
    while (count < SF_CPU_BUFFERED_LINES && count * points * point_bytes < SF_CPU_FIRST_CACHE / 2) {
        count *= 2;
    }
    /* Half-empty vectors, and cache lines that are fetched many times, cost more than a large
     * buffer. */
    while (count > 1 && count * points * point_bytes >
                            (across && count <= 8 ? SF_CPU_LARGEST_TILE : SF_CPU_SECOND_CACHE)) {
        count /= 2;
    }
    count = sf_min(count, lines);
    across &= count > 2;
    /* Lines that are a power of two apart would share the cache's sets. */
    const int64_t pitch = 2 * points + (!across && points % 64 == 0 ? 16 : 0);
    return (sf_cpu_buffer){
        .lines = (int)count,
        .across = across,
        .line_stride = across ? 2 : pitch,
        .point_stride = across ? 2 * count : 2,
        .bytes = sf_round_up(count * pitch * pattern->scalar_bytes, SF_ALIGNMENT),
    };
}

sf_pattern sf_cpu_buffered_pattern(const sf_pattern *pattern, const sf_cpu_buffer *buffer) {
    sf_pattern inner = *pattern;
    inner.filtered = false;
    for (sf_end *spec = inner.end; spec < inner.end + 2; spec++) {
        if (spec->map.on) {
            *spec = (sf_end){
                .form = spec->form < SF_PACKED ? SF_COMPLEX : spec->form,
                .points = spec->points,
                .indexed = spec->factors || spec->form == SF_MIRRORED,
                .factors = spec->factors,
                .interleaved = true,
                .contiguous = !buffer->across,
                .across = buffer->across,
            };
        }
    }
    return inner;
}

double sf_cpu_choose(const sf_target *target, sf_pass *pass, int64_t lines) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (!sf_pattern_is_mapped(pattern)) {
        return choose_kernel(target, pass, lines);
    }
    const sf_cpu_buffer buffer = buffer_for(pass, lines);
    sf_pass inner = *pass;
    inner.recipe.pattern = sf_cpu_buffered_pattern(pattern, &buffer);
    double copying = 0; /* in cycles, for each line */
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (pattern->end[end].map.on) {
            inner.port[end] = (sf_port){.stride = buffer.point_stride, .imaginary = 1};
            inner.loop[0].stride[end] = buffer.line_stride;
            copying += 2.0 * pattern->end[end].points;
        }
    }
    const double cost = choose_kernel(target, &inner, buffer.lines) * (1 + pattern->filtered);
    *sf_cpu_recipe_of(pass) = *sf_cpu_recipe_of(&inner);
    sf_cpu_recipe_of(pass)->buffer = buffer;
    /* A kernel that takes one line at a time gains nothing from a buffer that leaves the cache. */
    const sf_cpu_kernel_kind kernel = sf_cpu_recipe_of(pass)->kernel;
    if (!buffer.across && (kernel == SF_CPU_FOLDED || kernel == SF_CPU_INTERLEAVED)) {
        const int64_t near = SF_CPU_FIRST_CACHE / (buffer.line_stride * pattern->scalar_bytes);
        sf_cpu_recipe_of(pass)->buffer = buffer_for(pass, sf_min(buffer.lines, sf_max(near, 1)));
    }
    return (double)lines * (cost / buffer.lines + copying);
}
