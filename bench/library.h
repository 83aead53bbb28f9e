/* Libraries that are loaded at run time, so that the benchmark builds without them. */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include <stdbool.h>

/* The first of a NULL-terminated list that loads, or NULL. */
void *bench_library_open(const char *const *names);

/* Stores the address of `prefix` + `name` in the pointer at `slot`; false if there is none. */
bool bench_library_find(void *library, const char *prefix, const char *name, void *slot);

/* Fills the member of `table` that is named as the symbol is, less its prefix. */
#define BENCH_FIND(library, prefix, table, name)                                                   \
    bench_library_find(library, prefix, #name, &(table).name)

#endif
