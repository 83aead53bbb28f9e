/* The constants that a plan owns. Passes ask for tables while planning, equal requests share one,
 * and nothing is computed until the plan is made for real. */
#ifndef SF_TABLES_H
#define SF_TABLES_H

#include "plan/pass.h"
#include "surefft.h"

typedef enum {
    SF_TABLE_ROOTS,       /* w(k step, order) for k < count */
    SF_TABLE_INCREMENTS,  /* the same, less 1 */
    SF_TABLE_TWIDDLES,    /* w(i k, order) for 0 < i < order / step and k < step, by rows of i */
    SF_TABLE_CHIRP,       /* w(j^2, 2 order) for j < count */
    SF_TABLE_LONG_FILTER, /* Bluestein's filter for `order` points, with `inputs` and `outputs`, in
                           * `count` slots; the plan's set-up passes turn it into its spectrum */
    SF_TABLE_FILTER,      /* the rest are those of `line` */
    SF_TABLE_POWERS,
    SF_TABLE_SLOTS,
    SF_TABLE_LOAD_PLACES,
    SF_TABLE_STORE_PLACES
} sf_table_kind;

typedef struct {
    sf_table_kind kind;
    int64_t order, step, count, inputs, outputs;
    sf_line line;
    int64_t offset; /* in bytes */
} sf_table;

typedef struct {
    int scalar_bytes;
    int count;
    sf_table *table;
    int64_t bytes;
} sf_tables;

/* Sets table->offset. */
surefft_status sf_tables_add(sf_tables *tables, sf_table *table);

/* Asks for what a pass's recipe and twiddles need. */
surefft_status sf_tables_add_for_pass(sf_tables *tables, sf_pass *pass, bool cpu);

/* Computes every table into host memory of tables->bytes bytes. */
surefft_status sf_tables_fill(const sf_tables *tables, char *memory);

/* The alignment of every table, and of every array in scratch: a GPU's widest cache line. */
enum {
    SF_ALIGNMENT = 128
};

#endif
