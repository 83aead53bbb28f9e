/* How the points at one end of a pass relate to the samples in an array, where that is not one to
 * one. Padding, cropping, centering, windows, 16-bit storage, power spectra and all of the cosine
 * and sine transforms are such maps around the same Fourier passes.
 *
 * A point's real part has a *position* t in its whole line, and its imaginary part t + lead. Each
 * part's *course* turns that into the index of a sample along the axis. If there is no such sample,
 * the part is zero on loading, and dropped on storing. For example, padding is the course i = t
 * with fewer samples than points. */
#ifndef SF_MAP_H
#define SF_MAP_H

#include "base/storage.h"
#include "passes/arguments.h"

#include <stdbool.h>
#include <stdint.h>

/* A struct of ints and these has no gaps, so it can be compared as bytes. */
typedef int64_t sf_long __attribute__((aligned(4)));

/* Two straight pieces, i = start + slope t: the first for t < split, the second for the rest. */
typedef struct {
    sf_long split;
    sf_long start[2];
    int slope[2];
    int negated[2];
} sf_course;

typedef struct {
    int on; /* if not, a pattern's map is all zeros */
    sf_long samples;
    sf_course part[2];
    sf_weighting weighting;
    sf_reduction reduction;
    /* What the pass makes of it. */
    sf_storage storage;
    int reals;   /* the samples are real numbers */
    int one_row; /* they are, and the two parts of a complex point lie among the same ones */
    int spacing; /* of the positions of a short line's points: 2 if it is a packed real row */
    sf_long lead;
} sf_map;

static inline sf_course sf_straight_course(int64_t start, int slope) {
    return (sf_course){.start = {0, start}, .slope = {0, slope}};
}

static inline sf_course sf_no_course(void) {
    return sf_straight_course(-1, 0);
}

static inline bool sf_course_is_empty(const sf_course *course) {
    return course->split == 0 && course->slope[1] == 0;
}

/* `samples` samples of a line of `length` points, from position `first` on and around its end. */
sf_map sf_map_stretch(int64_t length, int64_t samples, int64_t first);

/* Whether the sample of an imaginary part always comes right after that of its real part, if it
 * would without the map. */
bool sf_map_keeps_pairs(const sf_map *map);

/* From which position on no part has a sample, as far as is plain to see; else INT64_MAX. */
int64_t sf_map_reach(const sf_map *map);

/* Whether the map does no more than leave out the points from its reach on. */
bool sf_map_only_shortens(const sf_map *map);

/* Whether every index fits an int, given positions below 2^29. */
bool sf_map_is_narrow(const sf_map *map);

#endif
