/* Transforms the lines of a tile: src/passes/line.h, with a line in each lane. No lane ever mixes
 * with another. */
#ifndef SF_STAGES_H
#define SF_STAGES_H

#include "device/cpu/engine.h"
#include "device/cpu/kernels/ahead.h"

/* Lines that are neighbours in memory, so that a point of each makes up whole vectors. The first
 * and the last stage read and write these themselves. */
typedef struct {
    char *data;
    int64_t stride; /* from point to point, in bytes */
    int64_t last;   /* to the last vector, which may overlap the one before */
    number factors; /* of each part */
} panel;

typedef struct {
    const sf_cpu_line *line;
    const char *tables;
    point *points;
    int width;
    const panel *end[2]; /* NULL: the points are in the tile, at the line's places */
    lookahead *ahead;
} tile;

static inline const int32_t *places_of(const tile *t, int end) {
    return (const int32_t *)(t->tables + t->line->places[end]);
}

#define transform_tile SF_NAME(transform_tile)
void transform_tile(const tile *t);

/* The kernel of SF_CPU_LANES. Unless the job prefetches, it carries on with `ahead`. */
#define transform_lanes SF_NAME(transform_lanes)
void transform_lanes(const sf_cpu_job *job, int64_t first, int64_t end, char *memory,
                     lookahead *ahead);

/* The points that go through stages, for each vector. */
static inline int64_t work_of(const sf_cpu_line *chosen) {
    const sf_line *line = &chosen->line;
    const int passes = 2 * (line->stage_count - line->split_count);
    return (int64_t)line->length * line->split_count + (int64_t)chosen->footprint * passes;
}

#endif
