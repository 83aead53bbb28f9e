/* The order of a tile's stages, and what a convolution does between them. */
#include "device/cpu/kernels/butterflies.h"
#include "device/cpu/kernels/prologue.h"

typedef void stage_runner(const tile *t, const sf_cpu_stage *stage, int first, int end);

#define DEFINE(kind, name, radix)                                                                  \
    static void run_##kind##_##name(const tile *t, const sf_cpu_stage *stage, int first,           \
                                    int end) {                                                     \
        run_stage(kind, radix, butterfly_##name, t, stage, first, end);                            \
    }
#define LIST(kind, name, radix) [kind] = run_##kind##_##name,
/* clang-format off */
#define EACH_KIND(X, name, radix)                                                                  \
    X(OPENING, name, radix) X(TWIDDLED, name, radix) X(PLAIN, name, radix)                         \
    X(CLOSING, name, radix) X(FILTERING, name, radix) X(RETURNING, name, radix)                    \
    X(ENTERING, name, radix) X(PASSING, name, radix)
/* clang-format on */
#define DEFINE_RADIX(radix) EACH_KIND(DEFINE, radix, radix)
#define LIST_RADIX(radix) [radix] = {EACH_KIND(LIST, radix, radix)},

SF_CPU_RADICES(DEFINE_RADIX)
EACH_KIND(DEFINE, prime, stage->radix)

static stage_runner *const straight[SF_MAX_RADIX + 1][KINDS] = {SF_CPU_RADICES(LIST_RADIX)};
static stage_runner *const looped[KINDS] = {EACH_KIND(LIST, prime, 0)};

/* On one block, or if that is -1 on all. */
SF_INLINE void apply(const tile *t, int s, stage_kind kind, int block) {
    const sf_cpu_stage *stage = &t->line->stage[s];
    stage_runner *run = straight[stage->radix][kind] ? straight[stage->radix][kind] : looped[kind];
    run(t, stage, block < 0 ? 0 : block * stage->share,
        block < 0 ? stage->count : (block + 1) * stage->share);
}

/* A line of one stage, or of one point. */
static void transform_at_once(const tile *t) {
    const panel *from = t->end[SF_LOAD];
    const panel *to = t->end[SF_STORE];
    if (t->line->line.length == 1) {
        copy_panel(t, SF_LOAD);
        copy_panel(t, SF_STORE);
    } else if (from && to && from->last % (int64_t)sizeof(point) != 0) {
        /* Vectors that overlap must both be read before either is written. */
        tile part = *t;
        part.width -= 2;
        apply(&part, 0, PASSING, -1);
        const int64_t done = part.width * (int64_t)sizeof(point);
        const panel rest[2] = {{from->data + done, from->stride, from->last - done, from->factors},
                               {to->data + done, to->stride, to->last - done, to->factors}};
        part = (tile){t->line, t->tables, t->points, 2, {&rest[0], &rest[1]}, t->ahead};
        apply(&part, 0, ENTERING, -1);
        copy_panel(&part, SF_STORE);
    } else {
        apply(t, 0, from && to ? PASSING : from ? ENTERING : to ? CLOSING : PLAIN, -1);
    }
}

static void transform_directly(const tile *t) {
    const sf_cpu_line *chosen = t->line;
    const int last = chosen->line.stage_count - 1;
    const stage_kind opening = t->end[SF_LOAD] ? OPENING : TWIDDLED;
    for (int s = 0; s < chosen->depth; s++) {
        apply(t, s, s == 0 ? opening : TWIDDLED, -1);
    }
    for (int block = 0; block < chosen->blocks; block++) {
        for (int s = chosen->depth; s < last; s++) {
            apply(t, s, s == 0 ? opening : TWIDDLED, block);
        }
        apply(t, last, t->end[SF_STORE] ? CLOSING : PLAIN, block);
    }
}

/* Rader's point 0 gains the sum of the others, which the first middle butterfly's inputs add up
 * to. Every result gains point 0, which those outputs pass on. */
static void filter_with_point_zero(const tile *t) {
    const sf_line *line = &t->line->line;
    const int last = line->stage_count - 1;
    const int zero = places_of(t, SF_LOAD)[0];
    point before[SF_CPU_MOST_VECTORS];
    for (int w = 0; w < t->width; w++) {
        point *points = t->points + (int64_t)w * t->line->footprint;
        point sum = before[w] = points[zero];
        for (int i = 0; i < line->radix[last]; i++) {
            sum = plus(sum, points[i]);
        }
        points[zero] = sum;
    }
    apply(t, last, FILTERING, 0);
    for (int w = 0; w < t->width; w++) {
        point *points = t->points + (int64_t)w * t->line->footprint;
        for (int i = 0; i < line->radix[last]; i++) {
            points[i] = plus(points[i], before[w]);
        }
    }
}

static void convolve(const tile *t) {
    const sf_cpu_line *chosen = t->line;
    const int opening = chosen->line.split_count + chosen->pruned;
    const int depth = (int)sf_max(opening, chosen->depth);
    const int last = chosen->line.stage_count - 1;
    for (int s = opening; s < depth; s++) {
        apply(t, s, TWIDDLED, -1);
    }
    for (int block = 0; block < chosen->blocks; block++) {
        for (int s = depth; s < last; s++) {
            apply(t, s, TWIDDLED, block);
        }
        if (block == 0 && chosen->line.method == SF_RADER) {
            filter_with_point_zero(t);
        } else {
            apply(t, last, FILTERING, block);
        }
        for (int s = last - 1; s >= depth; s--) {
            apply(t, s, RETURNING, block);
        }
    }
    for (int s = depth - 1; s >= opening; s--) {
        apply(t, s, RETURNING, -1);
    }
}

static void transform_by_convolution(const tile *t) {
    const sf_line *line = &t->line->line;
    const bool bluestein = line->method == SF_BLUESTEIN;
    if (bluestein && line->split_count == 0) {
        apply_chirp(t, t->end[SF_LOAD], SF_LOAD);
        convolve(t);
        apply_chirp(t, t->end[SF_STORE], SF_STORE);
        return;
    }
    copy_panel(t, SF_LOAD);
    for (int s = 0; s < line->split_count; s++) {
        apply(t, s, TWIDDLED, -1);
    }
    tile sub_line = *t;
    for (int first = 0; first < line->length; first += line->rough) {
        sub_line.points = t->points + places_of(t, SF_LOAD)[first + !bluestein];
        if (bluestein) {
            apply_chirp(&sub_line, NULL, SF_LOAD);
        }
        convolve(&sub_line);
        if (bluestein) {
            apply_chirp(&sub_line, NULL, SF_STORE);
        }
    }
    copy_panel(t, SF_STORE);
}

void transform_tile(const tile *t) {
    const sf_line *line = &t->line->line;
    if (line->method != SF_DIRECT) {
        transform_by_convolution(t);
    } else if (line->stage_count > 1) {
        transform_directly(t);
    } else {
        transform_at_once(t);
    }
}
