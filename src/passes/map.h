/* How the points at one end of a pass relate to the samples in an array, where that is not one to
 * one. Padding, cropping, centering, windows, 16-bit storage, callbacks, power spectra and all of
 * the cosine and sine transforms are such maps around the same Fourier passes.
 *
 * A point's real part has a *position* t in its whole line, and its imaginary part t + lead. Each
 * part's *indexing* turns that into the index of a sample along the axis. If there is no such
 * sample, the part is zero on loading, and dropped on storing. For example, padding is the indexing
 * i = t with fewer samples than points.
 *
 * A *gate* is a second array with an element for each sample, and strides of its own. A sample is
 * multiplied by its element just after it is read, or just before it is written.
 *
 * An *open* map leaves the numbers that change with a signal's length to the pass's port. Its own
 * `samples` then counts only those that are sure to exist, and its indexing applies to t less the
 * port's `lag`. */
#ifndef SF_MAP_H
#define SF_MAP_H

#include "base/storage.h"
#include "passes/arguments.h"

#include <stdbool.h>
#include <stdint.h>

/* A 64-bit integer that leaves no gaps among ints, so that a struct can be compared as bytes. */
typedef int64_t sf_long __attribute__((aligned(4)));

/* An indexing is two straight pieces, i = start + slope t. The first is for t < split. */
typedef struct {
    sf_long split;
    sf_long start[2];
    int slope[2];
    int negated[2];
} sf_indexing;

typedef struct {
    int on;   /* if not, a pattern's map is all zeros */
    int open; /* SF_OPEN_SAMPLES and the bits that follow it */
    sf_long samples;
    sf_indexing part[2];
    sf_weighting weighting;
    sf_reduction reduction;
    sf_gating gate;
    sf_storage gate_storage;
    /* The builder sets these when it gives the map to a pass. */
    sf_storage storage;
    int reals;    /* the samples are real numbers */
    int one_row;  /* both parts of a complex point are samples of the same real row */
    int complete; /* the samples are a callback's, and every point has one */
    int spacing;  /* of the positions of a short line's points: 2 if it is a packed real row */
    sf_long lead;
} sf_map;

static inline sf_indexing sf_straight_indexing(int64_t start, int slope) {
    return (sf_indexing){.start = {0, start}, .slope = {0, slope}};
}

static inline sf_indexing sf_no_samples(void) {
    return sf_straight_indexing(-1, 0);
}

static inline bool sf_indexing_is_empty(const sf_indexing *indexing) {
    return indexing->split == 0 && indexing->slope[1] == 0;
}

/* Maps `samples` samples to the positions from `first` on, wrapping round at `length`. */
sf_map sf_map_stretch(int64_t length, int64_t samples, int64_t first);

/* Moves a stretch to the earliest positions at which it has the same pieces, and returns the
 * distance that it was moved. */
int64_t sf_map_advance(sf_map *map);

/* Whether the sample of an imaginary part always comes right after that of its real part, if it
 * would without the map. */
bool sf_map_keeps_pairs(const sf_map *map);

/* Returns the position from which no part has a sample, or INT64_MAX if that is not evident. */
int64_t sf_map_reach(const sf_map *map);

/* Whether the map does no more than leave out the points from its reach on. */
bool sf_map_only_shortens(const sf_map *map);

/* Whether every index fits an int, given positions below 2^29. */
bool sf_map_fits_int(const sf_map *map);

#endif
