/* The scratch that a plan on the CPU owns. A run that finds it in use has its own, so that threads
 * never wait. Its users align it themselves, as they must a caller's scratch. */
#ifndef SF_CPU_SCRATCH_H
#define SF_CPU_SCRATCH_H

#include "base/pages.h"
#include "base/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

typedef struct {
    size_t bytes;
    char *memory; /* NULL if the plan has none; else the owner frees it */
    atomic_bool is_taken;
} sf_cpu_scratch;

/* Fills in a zeroed sf_cpu_scratch. Its memory is allocated only if the plan is to own some. */
static inline surefft_status sf_cpu_scratch_create(sf_cpu_scratch *scratch, size_t bytes,
                                                   bool owned) {
    scratch->bytes = bytes;
    scratch->memory = owned ? sf_pages_allocate(bytes, _Alignof(max_align_t)) : NULL;
    return scratch->memory || !owned ? SUREFFT_OK : SF_OUT_OF_MEMORY(bytes, "the plan's scratch");
}

/* Takes the plan's memory if no other run has it, or else allocates some. Return it afterwards. */
static inline surefft_status sf_cpu_scratch_take(sf_cpu_scratch *scratch, char **memory) {
    const bool borrows = scratch->memory && !atomic_exchange(&scratch->is_taken, true);
    *memory = borrows ? scratch->memory : sf_pages_allocate(scratch->bytes, _Alignof(max_align_t));
    return *memory ? SUREFFT_OK : SF_OUT_OF_MEMORY(scratch->bytes, "a run's scratch");
}

static inline void sf_cpu_scratch_return(sf_cpu_scratch *scratch, char *memory) {
    if (memory == scratch->memory) {
        atomic_store_explicit(&scratch->is_taken, false, memory_order_release);
    } else {
        free(memory);
    }
}

#endif
