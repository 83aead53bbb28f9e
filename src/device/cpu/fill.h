/* The values of the tables that only the CPU has. */
#ifndef SF_CPU_FILL_H
#define SF_CPU_FILL_H

#include "passes/tables.h"

sf_table_filler sf_cpu_fill_table;

#endif
