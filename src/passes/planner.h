/* The choices that the files of this folder leave to each kind of device. They call these functions
 * through the target, so they know no device by name. */
#ifndef SF_PLANNER_H
#define SF_PLANNER_H

#include "passes/builder.h"

struct sf_planner {
    /* Sets the builder's budgets for scratch and the program's threads, before any limit. */
    void (*start)(sf_builder *builder);

    /* The most complex points that one line may take up in a tile, with any padding. */
    int (*capacity)(const sf_target *target, int scalar_bytes);

    /* Whether a task needs several passes, because its lines fit no tile. */
    bool (*is_long_axis)(const sf_builder *builder, const sf_task *task);

    /* Whether one pass can take a task's lines forward, through the product, and back. */
    bool (*can_filter)(const sf_builder *builder, const sf_task *task);

    /* Whether one end of a pass may have fewer points in place of a map that pads or crops. NULL if
     * it always may. */
    bool (*may_shorten)(const sf_builder *builder, const sf_task *task, int end,
                        const sf_pattern *pattern);

    /* Whether a task between two real sides is to be one product with the matrix of its kind. Its
     * pass then has no maps, and the form SF_REAL at both ends. It may be NULL. */
    bool (*prefers_matrix)(const sf_builder *builder, const sf_task *task);

    /* Chooses the recipe of a pass outside any chain, asks for its tables, and adds its cost. */
    surefft_status (*plan_pass)(sf_builder *builder, sf_step *step);

    /* Whether a chain of the units in builder->chain is worth trying. */
    bool (*may_chain)(const sf_builder *builder, sf_medium medium);

    /* Chooses the recipes and tables of the passes that follow a chain's step, and adds their cost.
     * It also sets the size of the chain's groups and the number of its slots. */
    surefft_status (*plan_chain)(sf_builder *builder, sf_step *step);

    /* Replaces the digits of a long convolution of contiguous lines if it knows better ones, whose
     * product is at least `least`. It may be NULL. */
    void (*refine_digits)(const sf_target *target, int scalar_bytes, int64_t least,
                          sf_digits *digits);

    /* These print one line about the whole program, and the recipe of one pass. */
    void (*print_program)(FILE *out, const sf_program *program);
    void (*print_recipe)(FILE *out, const sf_pass *pass);

    double full_tile_cost; /* the sweeps that a pass loses when one line fills its tile */
    bool opens_maps;       /* its kernels are compiled, so they gain by open maps: see map.h */
    bool filters_digits;   /* one pass can take a digit of a long line forward and back */
    bool maps_products;    /* a pass that goes both ways needs a map at each end */
    bool sorts_in_place;   /* its kernels can run the two passes of self_sorting.c */
};

#endif
