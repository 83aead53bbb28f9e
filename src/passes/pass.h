/* A pass reads and writes memory once, and transforms many lines of one length, a tile at a time.
 * Whatever else a transform needs (real packing, chirps, the twiddles of a long line, scaling) is
 * done at its two *ends*, on loading or on storing. These types hold one another:
 *
 *     sf_pattern   what a kernel must do: the length, and an sf_end for each end
 *     sf_recipe    a pattern, and how it is done: the stages (sf_line) and the sf_tile
 *     sf_design    the one to three recipes of one GPU kernel (in program.h)
 *     sf_pass      a recipe, and where its data lies: an sf_port for each end, and its loops */
#ifndef SF_PASS_H
#define SF_PASS_H

#include "base/integers.h"
#include "passes/line.h"
#include "passes/map.h"
#include "surefft.h"

#include <stdint.h>

/* What a kernel must know of one end. The structs from here to sf_recipe decide a kernel's text,
 * and hold only ints, so that they can be compared as bytes. */
typedef struct {
    sf_form form;
    int points;      /* of one line or spectrum in memory */
    int indexed;     /* each point's index in its long line matters here */
    int factors;     /* loading gives v * factor; storing, conj(v) * factor */
    int interleaved; /* an imaginary part directly follows its real part */
    int contiguous;  /* the points of a line follow one another with no gaps */
    int across;      /* neighbouring lines are nearer in memory than neighbouring points */
    int aliased;     /* the end is `across`, with points a multiple of 2 KiB apart */
    sf_hook hook;
    sf_medium medium;
    sf_clearing clears;
    int plain;   /* nothing is ever scaled or conjugated here */
    int aligned; /* every point is known to be aligned to a whole complex number */
    int spent;   /* nothing reads the points again, so the cache need not write them to memory */
    int swap;    /* if not 0, point j lies at (j % swap) (points / swap) + j / swap */
    /* These are the sf_port's distances if the kernel has them as constants, or else 0. */
    int stride, imaginary, partner, mirror, gate_pitch;
    sf_map map;
} sf_end;

enum {
    SF_FEW_LOOPS = 4,
    SF_LONG_STRIDE = 1024 /* scalars: runs of that many use memory well in any order */
};

/* An sf_loop that the kernel is made for. */
typedef struct {
    int length;
    int stride[2];
    int weight, filter;
    int gate[2]; /* 0 in the last loop, whose strides in the gates are always arguments */
} sf_fixed_loop;

/* A pattern is filled in this order, and each step may read what the earlier ones wrote:
 *
 *  1. The builder of an axis sets the lengths, forms, maps and multiplications.
 *  2. sf_builder_connect sets each end's medium.
 *  3. sf_pass_arrange sets what follows from the strides. Pairing rows changes the forms.
 *  4. sf_pass_open_end takes the signal's length out of an end that has an open map.
 *  5. sf_builder_close_chain sets the medium of a chain's two outer ends back to memory.
 *  6. A GPU's planner sets `spent`, and then chooses the recipe. */
typedef struct {
    int scalar_bytes;
    int length;
    sf_end end[2];
    int twiddled; /* storing multiplies by the twiddles of a long line */
    int filtered; /* the line is convolved rather than transformed: see SF_CYCLIC */
    sf_multiplier product;
    sf_long bin_stride; /* in the caller's spectrum, in complex numbers */
    int mirrors;        /* the line is part of a long real row, whose spectrum ends at its middle */
    int unpacks;        /* the filtered line is a packed real row, whose own bins are multiplied */
    int int_indices;    /* indices in the long line fit an int, even when doubled */
    int real_digit;     /* the pass's real_digit if storing needs it, or else 0 */
    /* What lies within a member does not change with the batch, so all loops but the last are
     * usually fixed. If they are not, a tile's lines are `located` once, into shared memory. */
    int located;
    int bundle; /* if not 0, the length of the first loop: see sf_pass */
    int fixed_loops, paired_loop, odd_rows;
    sf_fixed_loop loop[SF_FEW_LOOPS]; /* the fixed loops, then the last with no length */
} sf_pattern;

typedef struct {
    int lines;
    int pitch; /* places from line to line */
    int bytes;
    /* On a GPU only. */
    int threads;
    int blocks;         /* that should fit on a multiprocessor, which caps the registers */
    int separate[2];    /* that end is a phase of its own, not part of the first or last stage */
    int two_threads;    /* the last stage has two threads to a butterfly: see two_threads.cuh */
    int burst;          /* points that a thread loads before it uses the first */
    int prefetch;       /* each block asks the cache for the tile that will take its place */
    int prefetch_bytes; /* or if not 0, for the data that far ahead: see device/gpu/prefetch.c */
    int prefetch_first; /* it does the latter before its own loads, not after them */
    int outgrows_cache; /* its accesses tell the cache so: see policy_of in kernels/points.cuh */
    int twiddle_split;  /* how twiddles are factored: see twiddles.cuh */
    int besides;        /* bytes of shared memory that the block needs for something else */
    int carve_out; /* the percentage of a multiprocessor's shared memory that the blocks need */
    /* The blocks that share a chain's unit or a lone pass's tile, or 0 if there is no cluster. */
    int cluster;
    /* In a chain through a cluster, and otherwise 0: see device/gpu/cluster.c. */
    int slab_bytes;     /* of the unit, in each block */
    int slab_points[2]; /* of a line in each slab, at an end where lines are spread over them */
} sf_tile;

/* Returns how many blocks the tile is divided among: see device/gpu/sections.c. Its pitch and its
 * bytes are those of one block's section. */
static inline int sf_tile_sections(const sf_tile *tile) {
    return tile->cluster > 0 && tile->slab_bytes == 0 ? tile->cluster : 1;
}

typedef struct {
    sf_pattern pattern;
    sf_line line;
    sf_tile tile;
} sf_recipe;

typedef enum {
    SF_INPUT,
    SF_INPUT_COPY, /* scratch for the members that are being convolved in place, in blocks */
    SF_OUTPUT,
    SF_TAPS,        /* a filter that is given to a convolution; the arrays after it are aligned */
    SF_STAGING,     /* scratch for whole members */
    SF_OUTPUT_TAIL, /* the end of the output, used as staging before it is written */
    SF_LINES,       /* scratch for long lines */
    SF_TABLES,
    SF_MULTIPLIERS,    /* the spectrum that a convolution multiplies by */
    SF_BLOCK_MEMORY,   /* shared memory, between the passes of one block */
    SF_FILTER_SPECTRA, /* this and the next two are scratch: see spectra.c */
    SF_SIGNAL_SPECTRA,
    SF_SUMS,
    SF_LOAD_GATE,
    SF_STORE_GATE,
    SF_ARRAYS
} sf_array;

/* Where one end of a pass lies. The fields are those of sf_port_arguments, but in scalars. */
typedef struct {
    sf_array array;
    int64_t offset, stride, imaginary, partner, step, count, mirror;
    int64_t samples, lag;
    int64_t unit_stride; /* in a chain */
    struct {
        int64_t offset, pitch, imaginary, unit_stride;
    } gate;
    bool conjugate;
} sf_port;

/* Loops go over axes, and in a chain also over its units. */
enum {
    SF_UNITS = SUREFFT_MAX_RANK,
    SF_LOOP_AXES
};

enum {
    SF_OWN_RECIPE_BYTES = 2048
};

/* A loop over a pass's lines. The fields are those of sf_loop_arguments, but in scalars. */
typedef struct {
    int64_t length;
    int axis; /* if not -1, length is multiplied by the length of that axis's current chunk */
    int64_t stride[2];
    int64_t weight, filter;
    int64_t gate[2];
    bool pairable; /* its lines belong to one member */
} sf_loop;

typedef struct {
    /* A device with a recipe of its own type keeps that in `own_recipe`, and uses only the pattern
     * of this one. */
    sf_recipe recipe;
    _Alignas(int64_t) char own_recipe[SF_OWN_RECIPE_BYTES];
    sf_port port[2];
    int loop_count, paired_loop;
    sf_loop loop[SF_MAX_LOOPS];
    /* On a GPU, a loop whose lines must share a tile. Arranging makes it the first, but threads
     * still follow the next. */
    sf_loop bundle;
    int64_t real_length, real_digit, rows, partner_weight;
    int64_t twiddle_order, twiddle_step, bin_pitch;
    int64_t unit_filter; /* in a chain, the bins from one unit's filter to the next */
    double scale;
    int64_t table[SF_TABLE_ROLES]; /* offsets among the plan's tables, in bytes */
    int axis;                      /* for printing; -1 for a copy */
    int kernel;                    /* the index of its design among the plan's different ones */
} sf_pass;

/* Appends a loop, unless its length is always 1. */
void sf_pass_add_loop(sf_pass *pass, sf_loop loop);

/* Orders and merges the loops, and fills in what the pattern says of the layout. `real_end` is the
 * end at which two real rows are to make one line, or -1. */
void sf_pass_arrange(sf_pass *pass, int real_end);

/* Moves what changes with the signal's length from an arranged pass's pattern to its port, at an
 * end that has an open map. */
void sf_pass_open_end(sf_pass *pass, int end);

/* Returns how many lines a pass has, given the current lengths of chunked axes. */
int64_t sf_pass_lines(const sf_pass *pass, const int64_t *chunks);

/* Whether the form's points are made from two others, so that no stage can load or store them. */
static inline bool sf_form_mixes(sf_form form) {
    return form == SF_PACKED || form == SF_TWO_SPECTRA;
}

/* Whether the threads that multiply by a spectrum go across the lines. A long line's digit has
 * neighbouring bins in neighbouring lines. */
static inline bool sf_pattern_multiplies_across(const sf_pattern *pattern) {
    return pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across ||
           (pattern->product && pattern->filtered && pattern->twiddled);
}

/* Returns the bytes in which one end stores a real number. */
static inline int sf_end_scalar_bytes(const sf_pattern *pattern, int end) {
    return sf_stored_bytes(pattern->end[end].map.storage, pattern->scalar_bytes);
}

static inline int sf_gate_scalar_bytes(const sf_pattern *pattern, int end) {
    return sf_stored_bytes(pattern->end[end].map.gate_storage, pattern->scalar_bytes);
}

/* Returns how many parts of a point have a place in memory. */
static inline int sf_end_parts(const sf_end *spec) {
    const sf_map *map = &spec->map;
    const bool lacks_one =
        map->on && (sf_indexing_is_empty(&map->part[0]) || sf_indexing_is_empty(&map->part[1]));
    return spec->form == SF_REAL || lacks_one ? 1 : 2;
}

/* Halves an end's points for as long as they include the first `needed`. Each count of points is
 * another kernel, so this suits an end that is to serve signals of many lengths. */
static inline void sf_end_halve(sf_end *spec, int64_t needed) {
    while (spec->points > 1 && (spec->points + 1) / 2 >= needed) {
        spec->points = (spec->points + 1) / 2;
    }
}

/* Whether a short line is padded or cropped at an end with no map, by having fewer points. */
static inline bool sf_end_is_shortened(const sf_pattern *pattern, int end) {
    const sf_end *spec = &pattern->end[end];
    return spec->form < SF_PACKED && !spec->indexed && spec->points < pattern->length;
}

static inline bool sf_pattern_is_shortened(const sf_pattern *pattern) {
    return sf_end_is_shortened(pattern, SF_LOAD) || sf_end_is_shortened(pattern, SF_STORE);
}

/* Returns how many of a line's points loading may make non-zero, or storing wants. */
static inline int sf_pattern_points(const sf_pattern *pattern, int end) {
    return sf_form_mixes(pattern->end[end].form) ? pattern->length : pattern->end[end].points;
}

/* Works out a run's arguments from each array's element zero and each chunked axis's length. */
void sf_pass_resolve(const sf_pass *pass, char *const arrays[SF_ARRAYS], const int64_t *chunks,
                     sf_arguments *arguments);

#endif
