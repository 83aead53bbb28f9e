/* How the CPU runs a pass. Tables are named by their offsets among the plan's, in bytes. */
#ifndef SF_CPU_RECIPE_H
#define SF_CPU_RECIPE_H

#include "passes/pass.h"

#include <stdint.h>

/* The radices that the CPU has straight-line code for. It does larger primes in a loop. */
/* clang-format off */
#define SF_CPU_RADICES(X)                                                                          \
    X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(20) X(32)
#define SF_CPU_INTERLEAVED_RADICES(X) SF_CPU_RADICES(X) X(25)
/* clang-format on */

/* The interleaved kernel is not built for vectors of more bytes, which short lines cannot fill. */
#define SF_CPU_WIDEST_INTERLEAVED 32

enum {
    SF_CPU_LARGEST_STRAIGHT_PRIME = 13,
    SF_CPU_MOST_COLUMN_BINS = 13, /* of neighbouring real lines that the dense kernel takes */
    SF_CPU_MOST_VECTORS = 16,     /* in a tile */
    SF_CPU_BUFFERED_LINES = 256,  /* the most in a buffer */
    SF_CPU_INTERLEAVED_STAGES = 3,
    /* A lone line of 4 m points needs no tile, for m from 4 to this. */
    SF_CPU_LARGEST_IN_REGISTERS = 8,
    SF_CPU_LONGEST_PACKED = 8,    /* points in a packed real row that is unpacked in registers */
    SF_CPU_LARGEST_SUMMED = 127,  /* the radix of an interleaved stage that sums directly */
    SF_CPU_LONGEST_DENSE = 96,    /* scalars in a line that is multiplied by a matrix */
    SF_CPU_PANEL_VECTORS = 3,     /* the most of neighbouring lines that a matrix takes at a time */
    SF_CPU_STACK_BYTES = 36 << 10 /* the largest tile that a lone line keeps on the stack */
};

/* Sizes that nearly every current core has or exceeds, less room for what else passes through. */
enum {
    SF_CPU_FIRST_CACHE = 24 << 10,
    SF_CPU_SECOND_CACHE = 512 << 10,
    SF_CPU_THIRD_CACHE = 4 << 20, /* one core's share */
    /* A larger tile would leave the second-level cache of any current core. */
    SF_CPU_LARGEST_TILE = 1 << 20
};

typedef struct {
    int radix, span, pitch;
    int count;        /* butterflies: in the line, or for a convolution's stage in a sub-line */
    int share;        /* the butterflies in one block */
    int64_t starts;   /* the place of each butterfly's first point */
    int64_t twiddles; /* by butterfly within the span; for a convolution's middle, the filter */
    int64_t matrix;   /* w(j k, radix), for a prime that is done in a loop */
} sf_cpu_stage;

/* A line in each lane of a vector. The stages before `depth` cut it into blocks, and the others
 * finish one block at a time, in the first-level cache. */
typedef struct {
    sf_line line;
    int footprint; /* places from one vector of lines to the next */
    int width;     /* vectors in a tile; the last tile of a run may have one more */
    int depth, blocks;
    bool pruned; /* Bluestein's first stage is a 2 whose second inputs are 0: see prologue.h */
    sf_cpu_stage stage[SF_MAX_STAGES];
    int64_t places[2]; /* where each point lies in the tile, before and after */
    int64_t bins;      /* the first bin of each butterfly of the last stage */
    int64_t chirp;
} sf_cpu_line;

/* One line at a time, folded into a matrix whose columns, then rows, fill the lanes. If `method` is
 * not SF_DIRECT, the matrix holds the `padded` points of a convolution. */
typedef struct {
    sf_method method;
    int padded, inputs, outputs;
    int tiles[2];     /* of columns, and of rows */
    bool factored;    /* a twiddle is a lane's root times a vector's, else a lane's alone */
    bool buffered[2]; /* that end is not one array of complex numbers, and is copied */
    bool spills;      /* the line does not fit the second-level cache */
    bool team;        /* the threads share each line */
    int64_t lane_roots, vector_roots;
    int64_t table[SF_TABLE_ROLES];       /* the convolution's tables, by role */
    int64_t padded_at, buffer_at, bytes; /* in a line's memory, which starts with the matrix */
} sf_cpu_fold;

/* What one end of a pass covers of each member, and where a group of those lies transposed. */
typedef struct {
    int scalars;
    int grain;   /* scalars that stay together: 2 for complex numbers */
    bool padded; /* the pass leaves some of them alone */
    int64_t stride, at;
} sf_cpu_image;

/* A member in each lane, through all of its passes. */
typedef struct {
    int passes;
    int group; /* members in an image */
    int loops; /* how many of this pass's loops lie within a member */
    int64_t tile_at;
    sf_cpu_image image[2];
} sf_cpu_members;

/* One stage of the interleaved kernel. Distances are in bytes. */
typedef struct {
    int64_t radix;
    int64_t count;              /* butterflies in a group */
    int64_t groups, group_step; /* in a line, and from one to the next in the tile */
    int64_t pitch[2];           /* from point to point of a butterfly, by end */
    /* Going backward, the points from 1 on are in reverse order at one end: the load of the first
     * stage, or the store of a later one. This is added to their addresses. */
    int64_t turn;
    int64_t offsets, roots; /* tables, by butterfly */
} sf_cpu_interleaved_stage;

/* Whole complex numbers in the vectors: see kernels/interleaved.c. */
typedef struct {
    int stage_count; /* 0 if a line is one butterfly, and a vector holds a point of several lines */
    bool summed;     /* the first stage's radix is odd, and it sums each bin directly */
    bool fetches_near;             /* the next tile is small enough for the first-level cache */
    bool buffered[2];              /* that end is not the stages' own input or output */
    int lines;                     /* in a tile */
    int64_t line_bytes, buffer_at; /* of each line in the tile, and of the buffer in the tile */
    sf_cpu_interleaved_stage stage[2][SF_CPU_INTERLEAVED_STAGES]; /* forward, and backward */
} sf_cpu_interleaved;

/* Whether those stages go backward, given whether loading conjugates. That and the forward
 * transform give the conjugate of the backward one. A packed spectrum is unpacked to suit. */
static inline bool sf_cpu_goes_backward(const sf_pattern *pattern, bool conjugates) {
    return conjugates || pattern->end[SF_LOAD].form == SF_PACKED;
}

/* A line's scalars times a matrix: see kernels/dense.c. Distances are in bytes. */
typedef struct {
    int inputs, outputs;
    int lines;         /* that are taken at a time */
    int mirror;        /* the length, if it is folded and `inputs` counts half of it; else 0 */
    int skipped;       /* inputs after the first that are not read */
    bool across;       /* the lanes hold neighbouring lines, and not one line's outputs */
    int64_t stride[2]; /* from scalar to scalar, by end */
    int64_t gap[2];    /* what is added after every second scalar, at an end with strided bins */
    int64_t pitch;     /* from the matrix's row for one input to the next */
    int64_t matrix;
} sf_cpu_dense;

/* A mapped end goes through a buffer of a few lines, in which the other kernels find plain complex
 * numbers: see kernels/buffered.c. Strides are in scalars. */
typedef struct {
    int lines; /* 0 if there is no such end */
    bool across;
    int64_t line_stride, point_stride;
    int64_t at, bytes; /* in the memory of a thread, or of a team */
} sf_cpu_buffer;

/* Whether the pass is the matrix of a transform between two real sides: see passes/planner.h. */
static inline bool sf_pattern_is_matrix(const sf_pattern *pattern) {
    return pattern->end[SF_LOAD].form == SF_REAL && pattern->end[SF_STORE].form == SF_REAL;
}

static inline bool sf_pattern_is_packed(const sf_pattern *pattern) {
    return pattern->end[SF_LOAD].form == SF_PACKED || pattern->end[SF_STORE].form == SF_PACKED;
}

static inline bool sf_pattern_is_mapped(const sf_pattern *pattern) {
    return pattern->end[SF_LOAD].map.on || pattern->end[SF_STORE].map.on;
}

/* Returns the pattern as those kernels see it, with the buffer in place of each mapped end. */
sf_pattern sf_cpu_buffered_pattern(const sf_pattern *pattern, const sf_cpu_buffer *buffer);

typedef enum {
    SF_CPU_LANES,
    SF_CPU_FOLDED,
    SF_CPU_MEMBERS,
    SF_CPU_INTERLEAVED,
    SF_CPU_DENSE,
    SF_CPU_KERNELS
} sf_cpu_kernel_kind;

typedef struct {
    sf_cpu_kernel_kind kernel;
    int lanes; /* lines in a vector */
    bool prefetches;
    int64_t tile_bytes;
    union {
        sf_cpu_line line[2]; /* the pass's lines; or a fold's columns, and its rows */
        sf_cpu_interleaved interleaved;
        sf_cpu_dense dense;
    };
    sf_cpu_fold fold;
    sf_cpu_members members;
    sf_cpu_buffer buffer;
} sf_cpu_recipe;

_Static_assert(sizeof(sf_cpu_recipe) <= SF_OWN_RECIPE_BYTES, "a pass has no room for the recipe");

/* Returns the CPU's recipe, which a pass carries as plain bytes. */
static inline sf_cpu_recipe *sf_cpu_recipe_of(const sf_pass *pass) {
    return (sf_cpu_recipe *)pass->own_recipe;
}

/* Which of a vector's lines is in a lane. This is the order in which real and imaginary parts come
 * apart when no number crosses from one 16-byte piece of a vector to another. */
#define SF_LINE_IN_LANE(lane, lanes, piece)                                                        \
    ((lane) % (piece) / ((piece) / 2) * ((lanes) / 2) + (lane) / (piece) * ((piece) / 2) +         \
     (lane) % ((piece) / 2))

#endif
