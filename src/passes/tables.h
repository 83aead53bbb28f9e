/* The constants that a plan owns. Passes ask for tables while planning, equal requests share one,
 * and nothing is computed until the plan is made for real. */
#ifndef SF_TABLES_H
#define SF_TABLES_H

#include "base/roots.h"
#include "passes/matrix.h"
#include "passes/pass.h"
#include "surefft.h"

typedef enum {
    SF_TABLE_ROOTS,        /* w(k step, order) for k < count */
    SF_TABLE_INCREMENTS,   /* w(k step, order) - 1 for k < count */
    SF_TABLE_TWIDDLES,     /* w(i k, order) for 0 < i < order / step and k < step, by rows of i */
    SF_TABLE_CHIRP,        /* w(j^2, 2 order) for j < count */
    SF_TABLE_LONG_FILTER,  /* Bluestein's filter for `order` points, with `inputs` and `outputs`, in
                            * `count` slots; the plan's set-up passes turn it into its spectrum */
    SF_TABLE_RADER_FILTER, /* Rader's filter for the prime `order`, also completed by passes */
    SF_TABLE_FILTER,       /* the spectrum of the filter of `line` */
    SF_TABLE_ROTATIONS,    /* w(first + k step, order) for k < count; the step may be negative */
    SF_TABLE_WINDOW,       /* `order` real numbers, two to an entry, of the surefft_window `step` */
    SF_TABLE_SLOT_FILTER,  /* as SF_TABLE_FILTER, but in the order of the line's slots */
    /* A device that asks for one of these computes it too. */
    SF_TABLE_COLUMNS,      /* as SF_TABLE_TWIDDLES, but by rows of k */
    SF_TABLE_MATRIX,       /* w(j k, order) for 0 < j, k <= order / 2 */
    SF_TABLE_VECTOR_ROOTS, /* w(k r, order) for k < inputs, by vectors of a fold, where r is the
                            * first of a vector's `step` rows */
    SF_TABLE_LANE_ROOTS,   /* w(k r, order) for every row r, as the lanes of vectors */
    SF_TABLE_ROW_ROOTS,    /* those of stage `step` of `line`, for the interleaved kernel */
    SF_TABLE_DENSE,        /* `matrix`, with `inputs` and `outputs`, two scalars to an entry */
    /* The rest hold indices, of `line`. */
    SF_TABLE_POWERS,
    SF_TABLE_SLOTS,
    SF_TABLE_LOAD_PLACES,
    SF_TABLE_STORE_PLACES,
    SF_TABLE_STARTS,  /* of stage `step` */
    SF_TABLE_OFFSETS, /* of stage `step`, for the interleaved kernel */
    SF_TABLE_BINS
} sf_table_kind;

/* A table's first and last values are multiplied by the square roots of these, unless 0. */
typedef struct {
    double first, last;
} sf_edges;

typedef struct {
    sf_table_kind kind;
    int64_t order, step, count, inputs, outputs, first;
    sf_edges edges;
    const double *values; /* the caller's window */
    sf_line line;
    sf_matrix matrix;
    int64_t offset; /* in bytes */
} sf_table;

typedef struct {
    int scalar_bytes;
    int count;
    sf_table *table;
    int64_t bytes;
} sf_tables;

/* Of n samples, a named window has term[0] + term[1] cos(2 pi i / n) + term[2] cos(4 pi i / n). */
extern const long double sf_window_terms[][3];

static inline sf_table sf_window_table(surefft_window window, int64_t samples,
                                       const double *values) {
    return (sf_table){.kind = SF_TABLE_WINDOW,
                      .order = samples,
                      .step = window,
                      .count = (samples + 1) / 2,
                      .values = values};
}

/* Asks for a table, and sets *offset to where it will lie among the plan's tables, in bytes. */
surefft_status sf_tables_add(sf_tables *tables, sf_table table, int64_t *offset);

/* Asks for Bluestein's chirp or Rader's two permutations, and sets their offsets by role. */
surefft_status sf_tables_add_for_method(sf_tables *tables, const sf_line *line,
                                        int64_t offsets[SF_TABLE_ROLES]);

/* Asks for the tables that a pass's two ends need. */
surefft_status sf_tables_add_for_ends(sf_tables *tables, sf_pass *pass);

/* Asks for all the tables of a pass with a GPU's recipe: those of its stages and its ends. */
surefft_status sf_tables_add_for_pass(sf_tables *tables, sf_pass *pass);

/* An array of complex numbers in either precision. */
typedef struct {
    void *data;
    size_t scalar_bytes;
} sf_column;

static inline void sf_put_scalar(sf_column to, int64_t index, double value) {
    if (to.scalar_bytes == sizeof(float)) {
        ((float *)to.data)[index] = (float)value;
    } else {
        ((double *)to.data)[index] = value;
    }
}

static inline void sf_put(sf_column to, int64_t index, sf_complex value) {
    sf_put_scalar(to, 2 * index, value[0]);
    sf_put_scalar(to, 2 * index + 1, value[1]);
}

static inline void sf_put_root(sf_column to, int64_t index, const sf_roots *roots, int64_t power) {
    sf_put(to, index, sf_roots_at(roots, power, to.scalar_bytes));
}

/* Computes one table. `roots` are those of the table's order, if it has one. */
typedef void sf_table_filler(sf_column to, const sf_roots *roots, const sf_table *table);

/* Computes every table into host memory of tables->bytes bytes. `own` computes the kinds that
 * belong to one device's kernels, and may be NULL if there are none. */
surefft_status sf_tables_fill(const sf_tables *tables, sf_table_filler *own, char *memory);

/* The alignment of every table, and of every array in scratch: a GPU's widest cache line. */
enum {
    SF_ALIGNMENT = 128
};

/* Returns the first address from `memory` on that has this alignment. NULL stays NULL. */
static inline char *sf_aligned(char *memory) {
    return memory ? memory + -(uintptr_t)memory % SF_ALIGNMENT : NULL;
}

#endif
