/* The interleaved kernel's butterflies, and how each kind of stage fetches their points and
 * delivers their bins. */
#ifndef SF_INTERLEAVED_FLOW_H
#define SF_INTERLEAVED_FLOW_H

#include "device/cpu/kernels/numbers.h"

typedef enum {
    FIRST,        /* transposes its bins into rows of the tile */
    LATER,        /* multiplies by twiddles first */
    LATER_SCALED, /* the same, with the store's factors */
    /* The others take whole lines. */
    HELD,       /* the points are in registers, and so are the bins */
    NEIGHBOURS, /* the lines of a vector follow one another in memory */
    GATHERED,   /* they lie anywhere */
    /* The points of each line are contiguous, and are transposed to be stored as whole vectors.
     * With fewer than four lines in a vector the factors would be a quarter of the work, so they
     * must be those of an unscaled transform. */
    TRANSPOSED,
    UNSCALED,
    ALONG = NUMBERS > 2 ? TRANSPOSED : UNSCALED
} stage_kind;

/* Where one butterfly's points come from and go to. `radix` and `delivered` are constants wherever
 * this is used. So is the kind of stage, which is an argument of its own because the compiler then
 * drops the other kinds' code sooner. */
typedef struct {
    int radix;
    const char *from;
    char *to;
    int64_t pitch[2]; /* from point to point, by end */
    int64_t turn;     /* see sf_cpu_interleaved_stage */
    lanes factors[2]; /* by end */
    const char *twiddles;
    char *rows[2][NUMBERS]; /* of each number in a vector, at an end where they lie apart */
    uint64_t delivered;     /* bit k: bins[k] is known */
    lanes *bins;
    const lanes *points; /* if they are HELD */
} flow;

/* The first point of a line's vector `index`, where the last vector overlaps the one before. */
SF_INLINE int first_of_vector(const flow *io, int index) {
    return index * NUMBERS <= io->radix - NUMBERS ? index * NUMBERS : io->radix - NUMBERS;
}

SF_INLINE void find_numbers(const flow *io, int end, int64_t offset, char *at[NUMBERS]) {
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        at[i] = io->rows[end][i] + offset;
    }
}

SF_INLINE lanes fetch(stage_kind kind, const flow *io, int i) {
    char *at[NUMBERS];
    if (kind == HELD) {
        return io->points[i];
    }
    if (kind == TRANSPOSED) {
        const int first = i == io->radix - 1 ? i - 1 : i / 2 * 2;
        find_numbers(io, SF_LOAD, first * NUMBER_BYTES, at);
        return load_one_of_two(at, i - first) * io->factors[SF_LOAD];
    }
    const bool turns = kind == FIRST || kind == UNSCALED;
    const int64_t offset = (turns && i > 0 ? io->turn : 0) + i * io->pitch[SF_LOAD];
    if (kind == GATHERED || kind == UNSCALED) {
        find_numbers(io, SF_LOAD, offset, at);
        return kind == UNSCALED ? load_numbers(at) : load_numbers(at) * io->factors[SF_LOAD];
    }
    const lanes value = load_lanes(io->from + offset);
    if (kind == LATER || kind == LATER_SCALED) {
        return i == 0 ? value
                      : times_parts(value, load_parts(io->twiddles + (i - 1) * VECTOR_BYTES));
    }
    return kind == FIRST ? value : value * io->factors[SF_LOAD];
}

/* Stores vector `index` of each row, if bin k was the last that it lacked. */
SF_INLINE void store_if_complete(stage_kind kind, const flow *io, int k, int index) {
    const int first = first_of_vector(io, index);
    const uint64_t needed = (((uint64_t)1 << NUMBERS) - 1) << (first & 63);
    if (!(needed >> k & 1) || (io->delivered & needed) != needed) {
        return;
    }
    lanes square[NUMBERS];
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        square[i] = io->bins[first + i];
    }
    transpose_numbers(square);
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        store_lanes(io->rows[SF_STORE][i] +
                        (kind == ALONG ? first : index * NUMBERS) * NUMBER_BYTES,
                    square[i]);
    }
}

SF_INLINE void deliver(stage_kind kind, flow *io, int k, lanes value) {
    if (kind == HELD) {
        io->bins[k] = value;
        return;
    }
    const int64_t offset = (k > 0 ? io->turn : 0) + k * io->pitch[SF_STORE];
    if (kind != FIRST && kind != LATER && kind != UNSCALED) {
        value *= io->factors[SF_STORE];
    }
    if (kind == FIRST || kind == ALONG) {
        const int last = (io->radix - 1) / NUMBERS;
        io->bins[k] = value;
        io->delivered |= (uint64_t)1 << k;
        store_if_complete(kind, io, k, k / NUMBERS);
        if (k / NUMBERS != last) {
            store_if_complete(kind, io, k, last);
        }
    } else if (kind == GATHERED) {
        char *at[NUMBERS];
        find_numbers(io, SF_STORE, offset, at);
        store_numbers(at, value);
    } else {
        store_lanes(io->to + offset, value);
    }
}

typedef void butterfly(stage_kind kind, flow *io);

#include "interleaved_butterflies.inc"

#endif
