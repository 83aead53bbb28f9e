/* Recipes that put a whole member in each lane: see sf_cpu_members. */
#ifndef SF_CPU_MEMBERS_H
#define SF_CPU_MEMBERS_H

#include "device/cpu/line.h"
#include "passes/builder.h"

/* The passes that make up a member, or any other small unit. Their last loop counts the units. */
typedef struct {
    int count;
    const sf_pass *pass[SF_MAX_CHAIN];
    int64_t units;
    int64_t stride[2]; /* from unit to unit at the two outer ends, in scalars */
    bool in_place;
} sf_cpu_units;

/* Returns the cost of all the units, or infinity if they are large or have gaps. */
double sf_cpu_members_choose(const sf_cpu_vectors *vectors, const sf_cpu_units *units,
                             sf_cpu_recipe *recipes);

#endif
