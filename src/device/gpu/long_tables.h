/* Tables that a GPU computes for itself, because the host would take longer over them than over the
 * rest of planning: see kernels/tables.cuh. */
#ifndef SF_LONG_TABLES_H
#define SF_LONG_TABLES_H

#include "device/gpu/kernels/table_arguments.h"
#include "device/gpu/source.h"

/* One kernel serves every kind of table, in both precisions. */
sf_kernel_spec sf_long_table_spec(void);

bool sf_table_is_long(const sf_table *table);

/* Returns the kernel's arguments for a long table. `memory` is where the plan's tables start. */
sf_table_arguments sf_long_table_arguments(const sf_table *table, int scalar_bytes, char *memory);

#endif
