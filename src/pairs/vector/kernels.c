/* The CPU's kernels for pairs, compiled once for each instruction set and precision, as those of
 * src/cpu are. Here the lanes of a vector are neighbouring bins. */
#include "pairs/vector/products.h"
#include "pairs/vector/rows.h"

const sf_pairs_kernels SF_JOIN(SF_KERNEL, _pairs) = {prepare, keep, rescale, multiply, write_row};
