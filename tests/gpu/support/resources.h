/* The less usual things that a program can ask of the driver: virtual memory and green contexts. */
#ifndef RESOURCES_H
#define RESOURCES_H

#include "cuda_calls.h"

enum {
    RESERVATION_BYTES = 2 << 20 /* the least that a GPU can map */
};

/* Makes two reservations side by side on the first GPU, and returns the address where they meet.
 * Only RESERVATION_BYTES on either side of it are mapped. */
char *reservations_create(void);
void reservations_destroy(char *seam);

/* Whether the first GPU's kernels can reach memory from malloc. */
bool reaches_pageable_memory(void);

/* Makes a green context on the first GPU current. On an older driver it skips the test, and returns
 * NULL. */
void *green_context_begin(void);

/* Destroys it, and makes the primary context current. */
void green_context_end(void *green);

#endif
