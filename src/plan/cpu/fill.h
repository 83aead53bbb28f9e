/* The values of the tables that only the CPU has, and what they share with the others. */
#ifndef SF_CPU_FILL_H
#define SF_CPU_FILL_H

#include "base/roots.h"
#include "plan/tables.h"

/* An array of complex numbers in any of the three precisions. */
typedef struct {
    void *data;
    size_t scalar_bytes;
} sf_column;

static inline void sf_put(sf_column to, int64_t index, sf_wide value) {
    if (to.scalar_bytes == sizeof(float)) {
        ((float *)to.data)[2 * index] = (float)value.re;
        ((float *)to.data)[2 * index + 1] = (float)value.im;
    } else if (to.scalar_bytes == sizeof(double)) {
        ((double *)to.data)[2 * index] = (double)value.re;
        ((double *)to.data)[2 * index + 1] = (double)value.im;
    } else {
        ((sf_wide *)to.data)[index] = value;
    }
}

/* For the kinds from SF_TABLE_COLUMNS to SF_TABLE_LANE_ROOTS. */
surefft_status sf_cpu_fill_roots(const sf_table *table, sf_column to);

/* For the kinds from SF_TABLE_LOAD_PLACES on. */
void sf_cpu_fill_places(const sf_table *table, int32_t *to);

#endif
