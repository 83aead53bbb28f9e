/* Covers a range of pairs with patches, so that each signal's spectrum serves many pairs while it
 * is in a cache. */
#ifndef SF_PATCHES_H
#define SF_PATCHES_H

#include "pairs/shared/cells.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    sf_patch whole;    /* the smallest box around the range */
    int rows, columns; /* of a patch, at most */
    int64_t panels;    /* patches side by side */
    int64_t count;
} sf_patches;

/* For `count` > 0 pairs from `first` on. */
sf_patches sf_patches_cover(const sf_grid *grid, int64_t first, int64_t count, int rows,
                            int columns);

/* False if that patch has no pair of the grid. */
bool sf_patches_get(const sf_patches *patches, int64_t index, sf_patch *patch);

/* The shape of a patch of at most `cells` cells: as square as the grid allows, with sides that are
 * multiples of `unit`, a power of two, or else powers of two, unless they are the grid's own. */
void sf_patch_shape(const sf_grid *grid, int64_t cells, int unit, int *rows, int *columns);

#endif
