/* What one run of a pass is told: addresses, strides and counts. Both back ends read it, and the
 * GPU kernels include this very file, so it includes nothing and is valid C and C++. */
#ifndef SF_ARGUMENTS_H
#define SF_ARGUMENTS_H

enum {
    SF_MAX_LOOPS = 16,
    SF_MAX_STAGES = 12,
    SF_MAX_CHAIN = 3 /* passes */
};

/* Each kilobyte of arguments delays a launch by half a microsecond, so a kernel that is made for
 * its loops takes a struct that ends after the first. */
#ifndef SF_KEPT_LOOPS
#define SF_KEPT_LOOPS SF_MAX_LOOPS
#endif

/* The two ends of a pass. */
enum {
    SF_LOAD,
    SF_STORE
};

/* How a line of n complex points stands in memory. Code compares forms by their order: those from
 * SF_PACKED on are spectra of real rows, and those from SF_ONE_SIDED on hold one row's own bins. */
typedef enum {
    SF_COMPLEX,     /* as it is; also 2 n reals of one row, or two real rows, taken in pairs */
    SF_REAL,        /* real parts only */
    SF_TWO_REALS,   /* two real rows, of which the last line of an odd number has only the first */
    SF_PACKED,      /* bins 0 to n of the row of 2 n reals that the line holds */
    SF_TWO_SPECTRA, /* bins 0 to n/2 of each of the two real rows that the line holds */
    SF_ONE_SIDED,   /* bins 0 to n/2 of a real row; loading takes the others for zero */
    SF_MIRRORED     /* bins of a long real row: one past the middle is its mirror's conjugate */
} sf_form;

/* How a line's rough part is transformed: see passes/line.h. */
typedef enum {
    SF_DIRECT,    /* rough = padded = 1 */
    SF_RADER,     /* rough is prime, and padded = rough - 1 */
    SF_BLUESTEIN, /* padded is about twice rough */
    SF_CYCLIC     /* no transform: the line itself is convolved, and has a filter of its own */
} sf_method;

/* A *hook* is a GPU kernel's own code at one end: see device/gpu/kernels/extension.cuh. */
typedef enum {
    SF_NO_HOOK,
    SF_POINT_HOOK, /* it supplies or takes each point */
    SF_TILE_HOOK   /* it fills or drains the tile in shared memory, as a phase of its own */
} sf_hook;

/* What a map multiplies by: see passes/map.h. */
typedef enum {
    SF_UNWEIGHTED,
    SF_BY_SAMPLE,  /* each part, by the real weight of its sample */
    SF_BY_POINT,   /* the point, by the complex weight of its position */
    SF_BY_SPECTRUM /* the point, by the line's own bin of a convolution's spectrum */
} sf_weighting;

/* What a map multiplies each sample by as it lies in memory: see passes/map.h. */
typedef enum {
    SF_NO_GATE,
    SF_REAL_GATE,
    SF_COMPLEX_GATE
} sf_gating;

/* An sf_indexing, as a GPU's kernels have it. */
typedef struct {
    long long split, start[2];
    short slope[2], negated[2];
} sf_indexing_arguments;

/* What a GPU's kernel takes from an end's sf_port_arguments and not as a constant, so that it
 * serves signals of many lengths. These are bits. */
enum {
    SF_OPEN_SAMPLES = 1,
    SF_OPEN_LAG = 2,
    SF_OPEN_STRIDE = 4
};

/* What a map stores in place of a complex number. */
typedef enum {
    SF_UNREDUCED,
    SF_POWER,
    SF_MAGNITUDE
} sf_reduction;

/* Where a pass stores the zeros that pad a real row: see sf_problem.clears_padding. */
typedef enum {
    SF_CLEARS_NOTHING,
    SF_CLEARS_AFTER_LINE, /* each line holds whole rows */
    SF_CLEARS_AFTER_ROW   /* the lines are pieces of a long row, whose first line does it */
} sf_clearing;

/* What the pass at which a convolution turns round multiplies by. */
typedef enum {
    SF_NO_PRODUCT,
    SF_TIMES_SPECTRUM,
    SF_TIMES_CONJUGATE
} sf_multiplier;

/* Where points wait between two passes. */
typedef enum {
    SF_MEMORY,
    SF_CACHE, /* in memory, but so briefly that they need not leave the cache */
    SF_SHARED /* in the shared memory of the block that does both passes */
} sf_medium;

/* A pass's tables. The first SF_MAX_STAGES are the twiddles of each stage. */
enum {
    SF_CHIRP = SF_MAX_STAGES, /* Bluestein's w(j^2, 2 n) */
    SF_FILTER,                /* the convolution's filter, in the order of the middle stage */
    SF_POWERS,                /* Rader: slot t holds point g^t */
    SF_SLOTS,                 /* Rader: each point's slot; point 0 comes after the others */
    SF_PACKING_ROOTS,         /* w(k, 2 n), for SF_PACKED */
    SF_COARSE,                /* the twiddles between the passes of a long line, in two factors */
    SF_FINE,                  /* the second factor less 1, which leaves it no error to speak of */
    SF_LOAD_FACTORS,          /* the factors at each end, by index in the long line */
    SF_STORE_FACTORS,
    SF_LOAD_WEIGHTS, /* the map's weights, or with a product the caller's spectrum */
    SF_STORE_WEIGHTS,
    SF_TABLE_ROLES
};

/* What the callback of one end needs from a run: see passes/numbering.h. */
typedef struct {
    char *zero;       /* element zero of its side */
    void *data;       /* the user's */
    long long origin; /* the index of that element */
} sf_call_arguments;

/* Where one end's gate lies. Distances are in bytes. The element for sample i of a line is at
 * data + the line's `gate` offset + i * pitch. */
typedef struct {
    const char *data;
    long long pitch;
    long long imaginary;   /* what is added for the imaginary part of a point */
    long long last_stride; /* of the last loop */
} sf_gate_arguments;

/* Where one end lies. Distances are in bytes. A line that is a piece of a long one has the points
 * with the indices coordinate + j * step there. */
typedef struct {
    char *data;
    long long stride;    /* from point to point */
    long long imaginary; /* from a real part to its imaginary part */
    long long partner;   /* from the first spectrum to the second */
    long long step;
    long long count;   /* indices from here on are zero on loading, and dropped on storing */
    long long mirror;  /* from sample to sample along the axis, at a mirrored or mapped end */
    long long aligned; /* every point is aligned to a whole complex number */
    /* An end with a callback has no open map, and every byte of a kernel's arguments takes time. */
    union {
        struct {
            long long samples, lag; /* of a map: see passes/map.h */
            long long last_stride;  /* of the last loop */
        };
        sf_call_arguments call;
    };
    sf_gate_arguments gate;
} sf_port_arguments;

typedef struct {
    long long length;
    long long stride[2];
    long long weight; /* what a step adds to the line's coordinate */
    long long filter; /* what a step adds to the place of the line's own filter */
    long long gate[2];
} sf_loop_arguments;

typedef struct {
    sf_port_arguments port[2];
    long long first_line, line_count;
    long long lookahead;      /* on a GPU: how many lines are being worked on at any time */
    long long real_length;    /* of the whole row, in a real transform */
    long long real_digit;     /* the length of the pass that is real, in a long real row */
    long long rows;           /* the real rows along paired_loop, before pairing */
    long long bin_pitch;      /* from bin to bin along the axis, in a convolution's spectrum */
    long long partner_weight; /* the second row's coordinate, less the first's */
    long long twiddle_step;   /* bin k is multiplied by root number k * coordinate * twiddle_step */
    int twiddle_shift;
    int loop_count, paired_loop;
    /* Factors of the imaginary part on loading, and of both parts on storing, in each precision.
     * Conjugating at both ends makes a forward kernel an inverse one. */
    float factors_f32[3];
    double factors_f64[3];
    const void *table[SF_TABLE_ROLES];
    sf_loop_arguments loop[SF_KEPT_LOOPS]; /* the fastest first */
} sf_arguments;

/* Where one line lies, as sf_locate works it out from the line's number. */
typedef struct {
    long long offset[2];
    long long coordinate;
    int has_partner;
    int own_mirror; /* the mirrors of this line's bins are bins of this line too */
    long long filter;
    long long gate[2];
} sf_location;

static inline void sf_advance(sf_location *at, const sf_loop_arguments *loop, long long steps) {
    at->offset[SF_LOAD] += steps * loop->stride[SF_LOAD];
    at->offset[SF_STORE] += steps * loop->stride[SF_STORE];
    at->coordinate += steps * loop->weight;
    at->filter += steps * loop->filter;
    at->gate[SF_LOAD] += steps * loop->gate[SF_LOAD];
    at->gate[SF_STORE] += steps * loop->gate[SF_STORE];
}

static inline sf_location sf_locate(const sf_arguments *arguments, unsigned long long line) {
    sf_location at = {{0, 0}, 0, 1, 0, 0, {0, 0}};
    for (int d = 0; d < arguments->loop_count; d++) {
        const unsigned long long length = (unsigned long long)arguments->loop[d].length;
        const unsigned long long rest = d + 1 < arguments->loop_count ? line / length : 0;
        const long long index = (long long)(line - rest * length);
        line = rest;
        sf_advance(&at, &arguments->loop[d], index);
        if (d == arguments->paired_loop) {
            at.has_partner = 2 * index + 1 < arguments->rows;
        }
    }
    if (arguments->real_digit != 0) {
        at.own_mirror = 2 * at.coordinate % arguments->real_digit == 0;
    }
    return at;
}

/* One pass of a chain: see sf_chain. Its own arguments describe the first group. */
typedef struct {
    long long stride[2]; /* from group to group; or from slot to slot, at an end that is slotted */
    int slotted[2];
    unsigned unit_lines;
    unsigned tiles, slice_tiles; /* in a group, and in a slice of it */
} sf_link_arguments;

enum {
    SF_FIRST_COUNTER = 32 /* the count of tickets has the cache line before it to itself */
};

typedef struct {
    unsigned groups, group_units, last_units, slots;
    /* For a GPU's chain through the cache: see device/gpu/tickets.c. */
    unsigned slices, lag, step_tiles;
    unsigned *counters;
    sf_link_arguments link[SF_MAX_CHAIN];
} sf_chain_arguments;

#endif
