/* The CPU's planner, and what its files ask of one another. Costs are in cycles, and are infinite
 * where a kernel cannot do the work. */
#ifndef SF_CPU_PLAN_H
#define SF_CPU_PLAN_H

#include "device/cpu/recipe.h"
#include "passes/planner.h"

enum {
    /* The bytes of scratch for a chunk of long lines. Only strided lines go through scratch, and a
     * chunk must hold whole vectors of them. */
    SF_CPU_LINE_BUDGET = 32 << 20
};

extern const sf_planner sf_cpu_planner;

/* Returns the most threads that a problem gains from. */
int64_t sf_cpu_useful_threads(const sf_problem *problem);

/* ---- long_lines.c ---- */

/* Whether a task is to have a pass for each digit of its length. */
bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task);

/* ---- print.c ---- */

void sf_cpu_print_recipe(FILE *out, const sf_pass *pass);

/* ---- choice.c ---- */

/* Sets a pass's recipe, but for its tables, and returns the cost of that many lines. The threads
 * play no part, so they do not change the bits of a result. */
double sf_cpu_choose(const sf_target *target, sf_pass *pass, int64_t lines);

/* Neighbouring lines that are transformed one by one each fetch the cache lines that they share.
 * This is that cost, for each line. */
double sf_cpu_refetching_cost(const sf_pass *pass);

/* ---- line.c: the stages for a vector of lines ---- */

/* The vectors that a recipe is for. */
typedef struct {
    int bytes, lanes;
    int widest;      /* the bytes in the processor's widest vectors */
    double slowness; /* the time of an instruction, against that of one on 32 bytes */
    bool strided;    /* the stages themselves store far-apart points */
    int capacity;    /* the most places in a line */
} sf_cpu_vectors;

sf_cpu_vectors sf_cpu_vectors_of(int bytes, int scalar_bytes);

/* Chooses the stages of a line, and returns the cost of one vector of such lines. */
double sf_cpu_line_choose(const sf_cpu_vectors *vectors, int length, int inputs, int outputs,
                          sf_line *line);

/* Returns a lower bound of that cost, which spares the searches that could not win. `rough` is what
 * is left of the length without the primes that are radices. All the points must be used, or if the
 * line is `halved`, half of them at one end. */
double sf_cpu_line_bound(const sf_cpu_vectors *vectors, int length, int rough, bool halved);

/* Lays out the tile for chosen->line. The tile gets `segment` bytes of neighbouring lines if they
 * fit the second-level cache, and more if they fit the first, but at most `most` vectors. */
void sf_cpu_line_arrange(const sf_cpu_vectors *vectors, int segment, int64_t most,
                         sf_cpu_line *chosen);

surefft_status sf_cpu_line_add_tables(sf_tables *tables, sf_cpu_line *chosen);

/* ---- fold.c: recipes that give one line all the lanes. See sf_cpu_fold. ---- */

/* Chooses a fold that keeps within the workspace's bound, and returns the cost of one line. Folds
 * that cost more than `limit` may be passed over. */
double sf_cpu_fold_choose(const sf_cpu_vectors *vectors, const sf_pattern *pattern, double limit,
                          sf_cpu_recipe *recipe);

/* Asks for a folded pass's tables, and adds the set-up passes that complete them. */
surefft_status sf_cpu_fold_add_tables(sf_builder *builder, sf_pass *pass);

/* ---- interleaved.c: recipes with whole complex numbers in the vectors ---- */

/* Returns the cost of that many lines, of which the pass must take all the points. */
double sf_cpu_interleaved_choose(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines,
                                 sf_cpu_recipe *recipe);

surefft_status sf_cpu_interleaved_add_tables(sf_tables *tables, sf_pass *pass);

/* ---- dense.c: recipes that multiply each line by a matrix ---- */

/* Whether a task between two real sides is faster as a matrix than as maps around stages. */
bool sf_cpu_prefers_matrix(const sf_builder *builder, const sf_task *task);

/* Returns the cost of that many lines. */
double sf_cpu_dense_choose(const sf_cpu_vectors *vectors, const sf_pass *pass, int64_t lines,
                           sf_cpu_recipe *recipe);

surefft_status sf_cpu_dense_add_tables(sf_builder *builder, sf_pass *pass);

/* ---- members.c: recipes that put a whole member in each lane. See sf_cpu_members. ---- */

/* The passes that make up a member, or any other small unit. Their last loop counts the units. */
typedef struct {
    int count;
    const sf_pass *pass[SF_MAX_CHAIN];
    int64_t units;
    int64_t stride[2]; /* from unit to unit at the two outer ends, in scalars */
    bool in_place;
} sf_cpu_units;

/* Sets each pass's recipe, and returns the cost of all units. They must be small, with no gaps. */
double sf_cpu_members_choose(const sf_cpu_vectors *vectors, const sf_cpu_units *units,
                             sf_cpu_recipe *recipes);

#endif
