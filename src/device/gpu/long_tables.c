/* Decides which tables a GPU computes, and gives it the formulas that passes/fill.c uses. */
#include "device/gpu/long_tables.h"

#include <math.h>

enum {
    MOST_HOST_ENTRIES = 4096 /* the host computes this many in about the time of a launch */
};

static void print_source(FILE *out, const void *subject) {
    (void)subject;
    fputs("#include \"device/gpu/kernels/tables.cuh\"\n", out);
}

sf_kernel_spec sf_long_table_spec(void) {
    return (sf_kernel_spec){.name = "surefft_table",
                            .print = print_source,
                            .subject = "",
                            .threads = 256,
                            .carve_out = -1};
}

bool sf_table_is_long(const sf_table *table) {
    const sf_table_kind kind = table->kind;
    return table->count > MOST_HOST_ENTRIES &&
           (kind == SF_TABLE_CHIRP || kind == SF_TABLE_LONG_FILTER || kind == SF_TABLE_ROTATIONS ||
            (kind == SF_TABLE_WINDOW && !table->values));
}

static double edge_factor(double square) {
    return square > 0 ? sqrt(square) : 1;
}

sf_table_arguments sf_long_table_arguments(const sf_table *table, int scalar_bytes, char *memory) {
    sf_table_arguments arguments = {
        .table = memory + table->offset,
        .count = table->count,
        .order = table->order,
        .edge = {edge_factor(table->edges.first), edge_factor(table->edges.last)},
        .scalar_bytes = scalar_bytes,
    };
    if (table->kind == SF_TABLE_WINDOW) {
        arguments.formula = SF_FORMULA_WINDOW;
        arguments.count = table->order;
        arguments.step = 1;
        for (int i = 0; i < 3; i++) {
            arguments.term[i] = (double)sf_window_terms[table->step][i];
        }
    } else if (table->kind == SF_TABLE_ROTATIONS) {
        arguments.formula = SF_FORMULA_ROTATIONS;
        arguments.first = table->first;
        arguments.step = sf_abs(table->step);
        arguments.conjugate = table->step < 0;
    } else {
        arguments.formula = SF_FORMULA_CHIRP;
        arguments.order = 2 * table->order;
        arguments.conjugate = table->kind == SF_TABLE_LONG_FILTER;
        arguments.ahead = arguments.conjugate ? table->outputs : table->count;
        arguments.behind = arguments.conjugate ? table->inputs : 0;
    }
    return arguments;
}
