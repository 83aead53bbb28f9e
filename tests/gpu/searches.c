/* The planner's bounds and its memory of earlier searches change no plan. No GPU is needed. */
#include "api/plan.h"
#include "device/gpu/design.h"
#include "test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const tokens[] = {
    "c2c:f32:100000x1000:axes=1",
    "c2c:f64:7x1499:axes=1",
    "r2c:f32:317221",
    "r2c:f64:1000003",
    "c2c:f32:4x8x21x74:axes=1,2,3",
    "r2c:f32:1500x329x225:axes=1,2",
    "c2c:f64:4096x4096",
    "dct2:f16:300x47x120:axes=1,2",
    "r2c:f32:90000x700:axes=1:convolve=same:filter=1,31",
    "c2c:f32:53x155:convolve=valid:filter=6,7",
};

static const char *const devices[] = {"sm_90", "sm_75", "sm_86"};

static surefft_plan *dry_plan(surefft_problem problem, const char *device) {
    problem.flags |= SUREFFT_DRY_RUN;
    problem.device = device;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        exit(1);
    }
    return plan;
}

static const sf_program *program_of(const surefft_plan *plan) {
    return &((const sf_passes *)plan->node)->program;
}

static void for_each_design(void (*check)(const char *, const sf_target *, const sf_design *)) {
    for (int t = 0; t < SF_COUNT(tokens); t++) {
        for (int d = 0; d < SF_COUNT(devices); d++) {
            surefft_plan *plan = dry_plan(test_problem("%s", tokens[t]), devices[d]);
            const sf_program *program = program_of(plan);
            EXPECT(program->kernel_count > 0);
            for (int k = 0; k < program->kernel_count; k++) {
                check(tokens[t], &plan->devices.device->target, &program->design[k]);
            }
            surefft_plan_destroy(plan);
        }
    }
}

static void check_bound(const char *token, const sf_target *target, const sf_design *design,
                        int pass) {
    const sf_recipe *recipe = &design->recipe[pass];
    const sf_workload workload = sf_workload_of_pass(design, pass);
    sf_phases phases;
    sf_bound bound;
    sf_recipe_phases(recipe, &phases);
    sf_bound_create(target, workload, recipe, &phases, &bound);
    const double cost = sf_model_cost(target, workload, recipe, &phases);
    EXPECT_THAT(!sf_bound_exceeds(target, &bound, recipe->tile.threads, recipe->tile.blocks, cost),
                "%s: a recipe of length %d costs less than its bound", token, recipe->line.length);
}

static void check_against_all(const char *token, const sf_target *target, const sf_design *chosen) {
    sf_candidates all;
    if (EXPECT_OK(sf_design_list(target, chosen, NULL, INFINITY, &all)) && EXPECT(all.count > 0)) {
        for (const sf_candidate *c = all.candidate; c < all.candidate + all.count; c++) {
            for (int i = 0; i < c->design.count; i++) {
                check_bound(token, target, &c->design, i);
            }
        }
        sf_design_finish(target, &all.candidate->design);
        EXPECT_THAT(memcmp(&all.candidate->design, chosen, sizeof *chosen) == 0,
                    "%s: sm_%d did not get the cheapest design", token, target->architecture);
    }
    free(all.candidate);
}

/* The second time, every design comes from the memory of searches. */
static void a_plan_has_the_cheapest_of_all_designs(void) {
    for_each_design(check_against_all);
    for_each_design(check_against_all);
}

static void no_line_costs_less_than_its_bits(void) {
    surefft_plan *plan = dry_plan(test_problem("8"), "sm_90");
    const sf_target *target = &plan->devices.device->target;
    for (int scalar_bytes = 4; scalar_bytes <= 8; scalar_bytes *= 2) {
        const double cost_of_bit = sf_recipe_least_bit_cost(target, scalar_bytes);
        for (int length = 2; length <= 5000; length++) {
            EXPECT_THAT(sf_recipe_line_cost(target, scalar_bytes, length, false) * (1 + 1e-12) >=
                            cost_of_bit * log2(length),
                        "length %d", length);
        }
    }
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"a_plan_has_the_cheapest_of_all_designs", a_plan_has_the_cheapest_of_all_designs},
    {"no_line_costs_less_than_its_bits", no_line_costs_less_than_its_bits},
};

TEST_MAIN(tests)
