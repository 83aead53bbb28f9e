/* Copies between a host array of any layout and a stretch of its packed form, on several threads:
 * one core moves a fraction of what the link to a GPU can take. */
#ifndef SF_PACKING_H
#define SF_PACKING_H

#include "problem/copy.h"

typedef struct {
    sf_nest nest;  /* the array is its far side, and the packed form its near one */
    char *zero;    /* the array's element zero */
    char *stretch; /* holds `bytes` bytes of the packed form, from `first` on */
    int64_t first, bytes;
    bool unpack;
} sf_packing;

void sf_packing_run(const sf_packing *packing, int threads);

#endif
