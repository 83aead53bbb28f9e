/* The shortest way to run one direction of a plan on the host, for a caller that has checked its
 * two addresses. A short line takes less time than the checks and the layers of an ordinary run. */
#ifndef SF_SHORTCUT_H
#define SF_SHORTCUT_H

#include "surefft.h"

#include <stdbool.h>

typedef struct {
    /* Takes element zero of each side. It fails only for want of memory, and before it writes. */
    surefft_status (*run)(const void *subject, const char *from, char *to);
    const void *subject;
    /* The bytes that the input and the output reach below element zero, and from there up. */
    size_t below[2], above[2];
    bool in_place;
} sf_shortcut;

/* Whether two arrays are the same if the plan is in place, or else wholly apart. An ordinary run
 * can also tell whether arrays that interleave share an element. */
static inline bool sf_shortcut_takes(const sf_shortcut *shortcut, const void *from,
                                     const void *to) {
    const uintptr_t input = (uintptr_t)from;
    const uintptr_t output = (uintptr_t)to;
    return shortcut->in_place ? input == output
                              : input + shortcut->above[0] + shortcut->below[1] <= output ||
                                    output + shortcut->above[1] + shortcut->below[0] <= input;
}

/* Returns the shortcut of the direction that reads that side. This is for the FFTW drop-in and not
 * for programs: it may change with any release. */
SUREFFT_API const sf_shortcut *surefft_internal_shortcut(const surefft_plan *plan,
                                                         surefft_side input);

#endif
