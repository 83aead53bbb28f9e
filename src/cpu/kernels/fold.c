/* A pass that takes one line at a time, and folds it into a matrix to fill the lanes.
 *
 * With n = a b, point j b + c is in row j and column c. The columns are transformed first, a vector
 * of them at a time. Then squares are transposed, so that the rows fill the lanes in turn, and
 * bin k of column c is multiplied by w(k c, n). Bin q of row k is bin k + q a of the line. */
#include "base/pool.h"
#include "cpu/kernels/sweeps.h"

enum {
    SHARE_POINTS = 1 << 13 /* that a thread of a team takes at a time */
};

typedef struct {
    const sweep *s;
    step *run;
    int64_t count, share, shares;
} sharing;

static void run_share(void *context, int64_t index, int worker) {
    const sharing *all = context;
    lookahead ahead = {0};
    sweep own = *all->s;
    own.ahead = &ahead;
    all->run(&own, index * all->share,
             index + 1 < all->shares ? (index + 1) * all->share : all->count,
             own.job->tiles + worker * own.recipe->tile_bytes);
}

static void share_step(const sweep *s, step *run, int64_t count, int64_t item_points) {
    const int64_t least = sf_divide_up(SHARE_POINTS, item_points);
    const int64_t share = sf_round_up(sf_max(count / (4 * (int64_t)s->job->threads), 1), least);
    sharing all = {s, run, count, share, sf_max(count / share, 1)};
    sf_parallel_for(all.shares, s->job->threads, run_share, &all);
}

/* Shares are whole vectors, so which points are done as vectors does not depend on the threads. */
SF_INLINE void run_step(const sweep *s, step *run, int64_t count, int64_t item_points,
                        char *tile_memory) {
    if (s->recipe->fold.team && s->job->threads > 1) {
        share_step(s, run, count, item_points);
    } else {
        run(s, 0, count, tile_memory);
    }
}

/* Items are tiles. The last takes what is left, so that a vector overlaps only within a tile. */
SF_INLINE int lines_in_tile(const sf_cpu_line *line, int lines, int64_t index) {
    const int most = line->width * SF_LANES;
    const int left = lines - (int)index * most;
    return left < most + SF_LANES ? left : most;
}

/* Asks for the panel that follows this one. */
static void look_past(const sweep *s, const tile *t, const panel *current) {
    const int64_t bytes = t->width * (int64_t)sizeof(point);
    const region next = {(uintptr_t)current->data + (uintptr_t)bytes, current->stride, bytes,
                         t->line->line.length};
    look_ahead(s->ahead, next, (region){0}, work_of(t->line) * t->width);
}

/* Each tile stays where it is, as part of the matrix. */
static inline void transform_columns(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sf_cpu_line *line = &s->recipe->line[0];
    const int breadth = s->recipe->line[1].line.length;
    for (int64_t index = first; index < end; index++) {
        const int lines = lines_in_tile(line, breadth, index);
        const int64_t vector = index * line->width;
        const panel from = {(char *)(s->from + vector * SF_LANES),
                            breadth * (int64_t)sizeof(number),
                            (lines - SF_LANES) * (int64_t)sizeof(number), s->factors[SF_LOAD]};
        const tile t = {line,
                        s->job->tables,
                        (point *)s->memory + vector * line->footprint,
                        (lines + SF_LANES - 1) / SF_LANES,
                        {&from, NULL},
                        s->ahead};
        if (s->recipe->fold.spills && index + 1 < end) {
            look_past(s, &t, &from);
        }
        transform_tile(&t);
    }
}

/* Puts the rows of vector `index` in the lanes of `to`. Each square is done in two halves, for
 * which the compiler keeps only the shuffles that they need, so that it fits the registers. */
SF_INLINE void turn(const sweep *s, int64_t index, point *to, bool factored) {
    const sf_cpu_line *columns = &s->recipe->line[0];
    const sf_cpu_line *rows = &s->recipe->line[1];
    const sf_cpu_fold *fold = &s->recipe->fold;
    const char *tables = s->job->tables;
    const int64_t footprint = columns->footprint;
    const int64_t breadth = rows->line.length;
    const int32_t *from_places = (const int32_t *)(tables + columns->places[SF_STORE]) +
                                 sf_min(index * SF_LANES, columns->line.length - SF_LANES);
    const int32_t *to_places = (const int32_t *)(tables + rows->places[SF_LOAD]);
    const point *lane_roots =
        (const point *)(tables + fold->lane_roots) + !factored * index * breadth;
    const number *vector_roots =
        (const number *)(tables + fold->vector_roots) + factored * index * breadth;
    const point *from = (const point *)s->memory;
    for (int64_t next = 0; next < breadth; next += SF_LANES, from += footprint) {
        const int64_t first = sf_min(next, breadth - SF_LANES);
        SF_UNROLL
        for (int half = 0; half < (SF_PIECES > 1 ? 2 : 1); half++) {
            lanes parts[2][SF_LANES];
            SF_UNROLL
            for (int i = 0; i < SF_LANES; i++) {
                const point *source = &from[from_places[SF_LINE_IN(i)]];
                parts[0][i] = source->re;
                parts[1][i] = source->im;
                if (factored && half == 0) {
                    __builtin_prefetch(source + 4 * footprint);
                }
            }
            transpose(parts[0]);
            transpose(parts[1]);
            SF_UNROLL
            for (int i = 0; i < SF_LANES; i++) {
                const int64_t column = first + SF_LINE_IN(i);
                if (i / SF_PIECE % 2 == half) {
                    const point value =
                        times_each((point){{parts[0][i], parts[1][i]}}, lane_roots[column]);
                    put_point(&to[to_places[column]],
                              factored ? times(value, vector_roots[column]) : value);
                }
            }
        }
    }
}

static void transform_rows(const sweep *s, int64_t first, int64_t end, char *tile_memory) {
    const sf_cpu_line *line = &s->recipe->line[1];
    const int height = s->recipe->line[0].line.length;
    for (int64_t index = first; index < end; index++) {
        const int lines = lines_in_tile(line, height, index);
        const int64_t k = index * line->width * SF_LANES;
        const panel to = {(char *)(s->to + k), height * (int64_t)sizeof(number),
                          (lines - SF_LANES) * (int64_t)sizeof(number), s->factors[SF_STORE]};
        const tile t = {
            line,        s->job->tables, (point *)tile_memory, (lines + SF_LANES - 1) / SF_LANES,
            {NULL, &to}, s->ahead};
        for (int w = 0; w < t.width; w++) {
            const int64_t row = index * line->width + w;
            point *points = t.points + (int64_t)w * line->footprint;
            s->recipe->fold.factored ? turn(s, row, points, true) : turn(s, row, points, false);
        }
        if (s->recipe->fold.spills && index + 1 < end) {
            look_past(s, &t, &to);
        }
        transform_tile(&t);
    }
}

/* From s.from to s.to, which may be the same. */
static void transform_matrix(const sweep *s, char *tile_memory) {
    const sf_cpu_line *columns = &s->recipe->line[0];
    const sf_cpu_line *rows = &s->recipe->line[1];
    const int height = columns->line.length;
    const int breadth = rows->line.length;
    run_step(s, transform_columns, s->recipe->fold.tiles[0],
             (int64_t)height * columns->width * SF_LANES, tile_memory);
    run_step(s, transform_rows, s->recipe->fold.tiles[1], (int64_t)breadth * rows->width * SF_LANES,
             tile_memory);
}

static sweep between(const sweep *s, const number *from, number *to, number loaded, number stored,
                     int64_t table) {
    return (sweep){s->job,
                   s->recipe,
                   s->memory,
                   s->ahead,
                   s->at,
                   from,
                   to,
                   {loaded, stored},
                   s->job->tables + table};
}

static const number same = {1, 1};
static const number conjugated = {1, -1};

/* See src/plan/fill.c. The filter's table is conjugated, so two more conjugations make the second
 * transform an inverse one. */
static void transform_by_bluestein(const sweep *s, char *tile_memory) {
    const sf_cpu_fold *fold = &s->recipe->fold;
    number *padded = (number *)(s->memory + fold->padded_at);
    sweep next = between(s, s->from, padded, s->factors[SF_LOAD], same, fold->chirp);
    run_step(&next, multiply, fold->inputs, 1, NULL);
    next.to += fold->inputs;
    run_step(&next, clear, fold->padded - fold->inputs, 1, NULL);
    next = between(s, padded, padded, same, same, fold->filter);
    transform_matrix(&next, tile_memory);
    next.factors[SF_LOAD] = conjugated;
    run_step(&next, multiply, fold->padded, 1, NULL);
    next.factors[SF_LOAD] = same;
    transform_matrix(&next, tile_memory);
    next = between(s, padded, s->to, conjugated, s->factors[SF_STORE], fold->chirp);
    run_step(&next, multiply, fold->outputs, 1, NULL);
}

/* Point 0, and then bin 0, waits after the others. */
static void transform_by_rader(const sweep *s, char *tile_memory) {
    const sf_cpu_fold *fold = &s->recipe->fold;
    const number *factors = s->factors;
    number *padded = (number *)(s->memory + fold->padded_at);
    const number zero = {s->from[0].re, s->from[0].im * factors[SF_LOAD].im};
    sweep next = between(s, s->from, padded, factors[SF_LOAD], same, fold->powers);
    run_step(&next, permute, fold->padded, 1, NULL);
    next.from = padded;
    transform_matrix(&next, tile_memory);
    padded[fold->padded] = (number){(zero.re + padded[0].re) * factors[SF_STORE].re,
                                    (zero.im + padded[0].im) * factors[SF_STORE].im};
    next = between(s, padded, padded, same, same, fold->filter);
    run_step(&next, multiply, fold->padded, 1, NULL);
    padded[0] = (number){padded[0].re + zero.re, padded[0].im + zero.im};
    next.factors[SF_STORE] = factors[SF_STORE];
    transform_matrix(&next, tile_memory);
    next = between(s, padded, s->to, same, same, fold->slots);
    run_step(&next, permute, fold->outputs, 1, NULL);
}

/* Makes s.from the complex line that is to be transformed. */
static void load_line(sweep *s, number *buffer) {
    const sf_pattern *pattern = s->job->pattern;
    const sf_end *shape = &pattern->end[SF_LOAD];
    if (s->recipe->fold.buffered[SF_LOAD]) {
        sweep next = between(s, NULL, buffer, s->factors[SF_LOAD], same, 0);
        run_step(&next, gather, shape->points, 1, NULL);
        if (shape->form == SF_ONE_SIDED) {
            buffer[0] = (number){buffer[0].re / 2, 0};
            next.to += shape->points;
            run_step(&next, clear, pattern->length - shape->points, 1, NULL);
        }
        s->from = buffer;
        s->factors[SF_LOAD] = shape->form == SF_TWO_SPECTRA ? same : s->factors[SF_LOAD];
    }
    if (shape->form == SF_PACKED) {
        const scalar low = s->from[0].re;
        const scalar high = s->from[pattern->length].re;
        s->table = s->job->arguments->table[SF_HALF_TURN];
        run_step(s, unpack_bins, pattern->length / 2 / SF_LANES, 2 * SF_LANES, NULL);
        s->to[0] = (number){low + high, high - low};
        s->from = s->to;
        s->factors[SF_LOAD] = same;
    }
}

static void store_line(sweep *s) {
    const sf_pattern *pattern = s->job->pattern;
    const sf_end *shape = &pattern->end[SF_STORE];
    if (shape->form == SF_PACKED) {
        const number zero = s->to[0];
        s->from = s->to;
        s->table = s->job->arguments->table[SF_HALF_TURN];
        run_step(s, unpack_bins, pattern->length / 2 / SF_LANES, 2 * SF_LANES, NULL);
        s->to[0] = (number){2 * (zero.re + zero.im), 0};
        s->to[pattern->length] = (number){2 * (zero.re - zero.im), 0};
    } else if (shape->form == SF_ONE_SIDED) {
        s->to[0].im = 0;
    }
    if (s->recipe->fold.buffered[SF_STORE]) {
        run_step(s, scatter, shape->points, 1, NULL);
    }
}

/* The points that go through stages, for each line. */
static int64_t work_of_fold(const sf_cpu_recipe *recipe) {
    const int64_t stages = recipe->line[0].line.stage_count + recipe->line[1].line.stage_count;
    return recipe->fold.padded / SF_LANES *
           (recipe->fold.method == SF_DIRECT ? stages : 2 * stages);
}

static void look_at_line(const sf_cpu_job *job, const sf_location *at, lookahead *ahead) {
    const sf_cpu_recipe *recipe = job->recipe;
    region rows[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_port_arguments *port = &job->arguments->port[end];
        const sf_end *shape = &job->pattern->end[end];
        rows[end] = (region){(uintptr_t)(port->data + at->offset[end]), 0,
                             shape->points * port->stride, shape->contiguous};
    }
    rows[SF_STORE].rows &= rows[SF_STORE].row != rows[SF_LOAD].row;
    if (rows[SF_LOAD].rows > 0) {
        look_ahead(ahead, rows[SF_LOAD], rows[SF_STORE], work_of_fold(recipe));
    }
}

sf_cpu_kernel SF_NAME(run_folded);

/* A team's line lies after all of its tiles; a lone thread's, after its own. */
void SF_NAME(run_folded)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_arguments *arguments = job->arguments;
    const sf_cpu_recipe *recipe = job->recipe;
    const sf_cpu_fold *fold = &recipe->fold;
    const double *factors = arguments->factors_f64;
    char *line_memory = memory + recipe->tile_bytes * (fold->team ? job->threads : 1);
    number *buffer = (number *)(line_memory + fold->buffer_at);
    lookahead ahead = look_at_upcoming(job, work_of_fold(recipe) * (end - first));
    for (sf_location next = sf_locate(arguments, (uint64_t)first); first < end; first++) {
        const sf_location at = next;
        if (first + 1 < end) {
            next = sf_locate(arguments, (uint64_t)first + 1);
        }
        if (first + 1 < end && job->prefetches && !fold->spills) {
            look_at_line(job, &next, &ahead);
        }
        number *output = (number *)(arguments->port[SF_STORE].data + at.offset[SF_STORE]);
        sweep s = {job,
                   recipe,
                   line_memory,
                   &ahead,
                   &at,
                   (const number *)(arguments->port[SF_LOAD].data + at.offset[SF_LOAD]),
                   fold->buffered[SF_STORE] ? buffer : output,
                   {{1, (scalar)factors[0]}, {(scalar)factors[1], (scalar)factors[2]}},
                   NULL};
        load_line(&s, buffer);
        (fold->method == SF_DIRECT  ? transform_matrix
         : fold->method == SF_RADER ? transform_by_rader
                                    : transform_by_bluestein)(&s, memory);
        store_line(&s);
    }
}
