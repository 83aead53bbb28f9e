/* Runs passes and chains on the pool's threads. */
#ifndef SF_SHARING_H
#define SF_SHARING_H

#include "passes/program.h"

typedef struct {
    const char *tables;
    char *tiles;
    int64_t tile_bytes; /* for each thread */
    int threads;
} sf_cpu_crew;

/* Its context is a crew. It cannot fail. */
extern const sf_runner sf_cpu_runner;

#endif
