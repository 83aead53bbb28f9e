/* What the files that turn a problem into steps have in common. */
#ifndef SF_BUILDER_H
#define SF_BUILDER_H

#include "plan/program.h"

typedef struct {
    const sf_problem *problem;
    const sf_target *target;
    sf_program *program;
    int64_t staging_budget, line_budget; /* bytes of scratch beyond one member, or one line */
    int schedule;                        /* the one being written */
    sf_axes chunked;                     /* by the repeats that are open */
} sf_builder;

/* An array as the steps being written see it: along a chunked axis, one chunk long. */
typedef struct {
    sf_array array;
    sf_layout layout;
} sf_view;

/* The transform of one axis, from one view to another that may be the same. */
typedef struct {
    int axis; /* -1 for a plain copy */
    int64_t length;
    int real_end; /* the end that is a real signal, or -1 */
    bool inverse;
    double scale;
    sf_view view[2];
} sf_task;

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction);

/* Whether sf_build_long_axis should take the task: else it is one pass. */
bool sf_is_long_axis(const sf_builder *builder, const sf_task *task);
surefft_status sf_build_long_axis(sf_builder *builder, sf_task task);

/* A pass of complex lines, with no loops or hooks yet. */
sf_pass sf_builder_start_pass(const sf_builder *builder, int axis, int64_t length);

/* Adds a loop for each axis but the pass's own. `pairable` axes belong to one member. */
void sf_builder_add_loops(const sf_builder *builder, sf_pass *pass, const sf_layout *from,
                          const sf_layout *to, sf_axes pairable);

/* Takes a pass that has been arranged, and gives it a recipe and tables. */
surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass);

typedef struct {
    int first, count; /* the repeats */
    sf_axes chunked_before;
} sf_chunking;

/* Opens repeats so that a chunk has at most `most` indices along `axes` together, and shortens both
 * views to one chunk. The steps added until it is closed are repeated. */
surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most, sf_chunking *chunking);
void sf_builder_close_chunks(sf_builder *builder, const sf_chunking *chunking);

/* Makes *reserved bytes of scratch enough for a packed array of complex numbers. */
void sf_builder_reserve(const sf_builder *builder, int64_t *reserved, const sf_layout *layout);

#endif
