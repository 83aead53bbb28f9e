/* What a back end does for a plan. */
#ifndef SF_BACKEND_H
#define SF_BACKEND_H

#include "plan/program.h"
#include "problem/copy.h"

typedef struct {
    sf_direction direction;
    sf_region side[SF_SIDES]; /* empty if the direction has no use for it */
    sf_region scratch;        /* empty: the plan's own */
    void *stream;
} sf_run;

/* `engine` is a program made ready on one device. It keeps no pointer to the program. */
typedef struct {
    surefft_memory memory;
    /* Even after a failure, the caller destroys an engine that is not NULL. */
    surefft_status (*create)(const sf_program *program, const sf_target *target, int ordinal,
                             bool with_scratch, void **engine);
    void (*destroy)(void *engine);
    /* Refuses memory that the device cannot reach, as `run` does. NULL on the host, like `wait`. */
    surefft_status (*check)(void *engine, const char *name, sf_region region);
    surefft_status (*run)(void *engine, const sf_program *program, const sf_run *run);
    surefft_status (*wait)(void *engine);
    surefft_status (*allocate)(void *engine, size_t bytes, char **memory);
    void (*release)(char *memory);
    /* Between the host and the device, or within either. What it writes on the device is there
     * after the next wait. */
    sf_row_copier *copy;
} sf_backend;

#endif
