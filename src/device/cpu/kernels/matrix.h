/* Transforms one line by folding it into a matrix, which fills the lanes.
 *
 * With n = a b, point j b + c is in row j and column c. The columns are transformed first, a vector
 * of them at a time. Then squares are transposed, so that the rows fill the lanes in turn, and
 * bin k of column c is multiplied by w(k c, n). Bin q of row k is bin k + q a of the line. */
#ifndef SF_MATRIX_H
#define SF_MATRIX_H

#include "base/pool.h"
#include "device/cpu/kernels/sweeps.h"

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
SF_INLINE void transpose_rows(const sweep *s, int64_t index, point *to, bool factored) {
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
            s->recipe->fold.factored ? transpose_rows(s, row, points, true)
                                     : transpose_rows(s, row, points, false);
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

#endif
