/* Fills the two tables, each of about the square root of n. */
#include "roots.h"

#include <stdlib.h>

bool verify_roots_create(verify_roots *roots, int64_t n) {
    *roots = (verify_roots){0};
    while ((n - 1) >> 2 * roots->bits > 0) {
        roots->bits++;
    }
    const int64_t span = INT64_C(1) << roots->bits;
    roots->coarse = calloc(2 * (size_t)span, sizeof(wide));
    if (!roots->coarse) {
        return false;
    }
    roots->fine = roots->coarse + span;
    for (int64_t i = 0; i < span; i++) {
        roots->coarse[i] = wide_root(i * span % n, n);
        roots->fine[i] = wide_root(i, n);
    }
    return true;
}

void verify_roots_destroy(verify_roots *roots) {
    free(roots->coarse);
}
