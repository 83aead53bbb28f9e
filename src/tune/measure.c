/* Which programs a measured plan tries: first the promising routes, with the model's designs; then
 * the fastest routes, with other designs for one kernel at a time; then the best of those together.
 */
#include "tune/measure.h"
#include "base/integers.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* Nearly all the time goes to compiling, and each design is one kernel. */
enum {
    MOST_ROUTES = 6,
    FINE_ROUTES = 2, /* whose designs are varied */
    MOST_DESIGNS = 40,
    MOST_FOR_A_KERNEL = 8,
    MOST_ALIKE = 2
};

_Static_assert(MOST_ROUTES + MOST_DESIGNS + FINE_ROUTES <= SF_MOST_TRIALS, "too many trials");

/* How far the model is often wrong, how far it may be about a whole width of tile, and how much
 * designs may change the order of two routes. */
static const double model_margin = 1.6, width_margin = 2.5, route_margin = 1.15;

static bool has_signatures_of(const sf_program *program, const sf_program *other) {
    bool same = program->kernel_count == other->kernel_count;
    for (int i = 0; same && i < program->kernel_count; i++) {
        same = sf_design_find(&program->design[i], 1, &other->design[i]) == 0;
    }
    return same;
}

static bool is_listed(const sf_measurement *measurement, const sf_program *program) {
    for (const sf_trial *t = measurement->trial; t < measurement->trial + measurement->count; t++) {
        if (t->program.kernel_count == program->kernel_count &&
            memcmp(t->program.design, program->design,
                   (size_t)program->kernel_count * sizeof(sf_design)) == 0) {
            return true;
        }
    }
    return false;
}

/* Passes over a program that is no news, or that the workspace limit refuses or rearranges. */
static surefft_status propose(sf_measurement *measurement, const sf_advice *advice, int route,
                              int kernel) {
    sf_trial *trial = &measurement->trial[measurement->count];
    *trial = (sf_trial){.base = route, .kernel = kernel};
    const surefft_status status = sf_program_create(
        measurement->problem, &measurement->device->target, advice, &trial->program);
    if (status != SUREFFT_OK) {
        return status == SUREFFT_ERROR_WORKSPACE_LIMIT && measurement->count > 0 ? SUREFFT_OK
                                                                                 : status;
    }
    if (is_listed(measurement, &trial->program) ||
        !has_signatures_of(&trial->program, &measurement->trial[route].program)) {
        sf_program_destroy(&trial->program);
    } else {
        measurement->count++;
    }
    return SUREFFT_OK;
}

/* Both directions take the route, so that they go on sharing kernels. */
static surefft_status propose_route(sf_measurement *measurement, sf_decision decision, int route) {
    decision.taken = route;
    sf_decision both[2] = {decision, decision};
    both[0].direction = SF_FORWARD;
    both[1].direction = SF_INVERSE;
    return propose(measurement, &(sf_advice){2, 0, both, NULL}, measurement->count, -1);
}

static int rank_of(const sf_decision *decision, int route) {
    int rank = 0;
    for (int other = 0; other < decision->count; other++) {
        rank += decision->cost[other] < decision->cost[route];
    }
    return rank;
}

/* Every decision's second choice comes before any third. */
static surefft_status propose_routes(sf_measurement *measurement) {
    SF_TRY(propose(measurement, NULL, 0, -1));
    const sf_program *usual = &measurement->trial->program;
    for (int rank = 0; rank < SF_MAX_ROUTES; rank++) {
        for (int i = 0; i < usual->decision_count; i++) {
            const sf_decision *d = &usual->decision[i];
            for (int route = 0; route < d->count && measurement->count < MOST_ROUTES; route++) {
                if (route != d->taken && rank_of(d, route) == rank &&
                    d->cost[route] <= model_margin * d->cost[d->taken]) {
                    SF_TRY(propose_route(measurement, *d, route));
                }
            }
        }
    }
    return SUREFFT_OK;
}

/* Whether a candidate is the best of those with its widths of tile. */
static bool leads_its_width(const sf_candidates *list, int index) {
    const sf_design *design = &list->candidate[index].design;
    for (const sf_candidate *earlier = list->candidate; earlier < list->candidate + index;
         earlier++) {
        bool same = earlier->design.recipe->tile.cluster == design->recipe->tile.cluster;
        for (int i = 0; i < design->count; i++) {
            same &= earlier->design.recipe[i].tile.lines == design->recipe[i].tile.lines;
        }
        if (same) {
            return false;
        }
    }
    return true;
}

static bool is_favourite(const sf_candidates *list, int index) {
    int alike = 0;
    for (int earlier = 0; earlier < index; earlier++) {
        alike +=
            sf_designs_are_alike(&list->candidate[index].design, &list->candidate[earlier].design);
    }
    return alike < MOST_ALIKE &&
           list->candidate[index].cost <= model_margin * list->candidate->cost;
}

/* Proposes the candidates that `is_wanted` picks, until there are `end` trials. */
static surefft_status propose_some(sf_measurement *measurement, int route, int kernel,
                                   const sf_candidates *list,
                                   bool (*is_wanted)(const sf_candidates *, int), int end) {
    const sf_program *base = &measurement->trial[route].program;
    for (int i = 0; i < list->count && measurement->count < end; i++) {
        if (is_wanted(list, i)) {
            sf_design design = list->candidate[i].design;
            sf_design_finish(&measurement->device->target, &design);
            const sf_advice advice = {base->decision_count, 1, base->decision, &design};
            SF_TRY(propose(measurement, &advice, route, kernel));
        }
    }
    return SUREFFT_OK;
}

/* Up to half of the trials go to other widths of tile, even if the model dislikes them. */
static surefft_status propose_designs(sf_measurement *measurement, int route, int kernel,
                                      int most) {
    const sf_design *signature = &measurement->trial[route].program.design[kernel];
    const int start = measurement->count;
    sf_candidates list;
    surefft_status status =
        sf_design_list(&measurement->device->target, signature, NULL, width_margin, &list);
    status =
        status ? status
               : propose_some(measurement, route, kernel, &list, leads_its_width, start + most / 2);
    status = status ? status
                    : propose_some(measurement, route, kernel, &list, is_favourite, start + most);
    free(list.candidate);
    return status;
}

/* Kernels that only complete the tables do not matter. */
static bool is_run(const sf_program *program, int kernel) {
    return sf_schedule_find_kernel(&program->schedule[SF_FORWARD], kernel) >= 0 ||
           sf_schedule_find_kernel(&program->schedule[SF_INVERSE], kernel) >= 0;
}

static surefft_status vary_route(sf_measurement *measurement, int route, int budget) {
    const sf_program *base = &measurement->trial[route].program;
    int left = 0;
    for (int kernel = 0; kernel < base->kernel_count; kernel++) {
        left += is_run(base, kernel);
    }
    const int end = measurement->count + budget;
    for (int kernel = 0; left > 0; kernel++) {
        if (is_run(base, kernel)) {
            const int share = (int)sf_min(MOST_FOR_A_KERNEL, (end - measurement->count) / left--);
            SF_TRY(propose_designs(measurement, route, kernel, share));
        }
    }
    return SUREFFT_OK;
}

/* Gives each kernel of the route the design with which it was fastest. */
static surefft_status combine_designs(sf_measurement *measurement, int route) {
    const sf_program *base = &measurement->trial[route].program;
    sf_design *designs = calloc((size_t)base->kernel_count + 1, sizeof *designs);
    if (!designs) {
        return SF_OUT_OF_MEMORY((size_t)base->kernel_count * sizeof *designs, "measuring");
    }
    for (int kernel = 0; kernel < base->kernel_count; kernel++) {
        const sf_trial *best = &measurement->trial[route];
        for (const sf_trial *t = measurement->trial; t < measurement->trial + measurement->timed;
             t++) {
            best = t->base == route && t->kernel == kernel && t->seconds < best->seconds ? t : best;
        }
        designs[kernel] = best->program.design[kernel];
    }
    const sf_advice advice = {base->decision_count, base->kernel_count, base->decision, designs};
    const surefft_status status = propose(measurement, &advice, route, -1);
    free(designs);
    return status;
}

/* Of the trials but one; that one if there is no other. */
static int fastest(const sf_measurement *measurement, int except) {
    int best = except;
    for (int i = 0; i < measurement->count; i++) {
        if (i != except &&
            (best == except || measurement->trial[i].seconds < measurement->trial[best].seconds)) {
            best = i;
        }
    }
    return best;
}

static surefft_status run_trials(sf_measurement *measurement, sf_records *records) {
    SF_TRY(propose_routes(measurement));
    SF_TRY(sf_timer_open(&measurement->timer, measurement->problem, measurement->device));
    SF_TRY(sf_measurement_time_trials(measurement));
    const int first = fastest(measurement, -1);
    const int routes[FINE_ROUTES] = {first, fastest(measurement, first)};
    const bool close = routes[1] != first && measurement->trial[routes[1]].seconds <=
                                                 route_margin * measurement->trial[first].seconds;
    const int count = close ? FINE_ROUTES : 1;
    for (int i = 0; i < count; i++) {
        SF_TRY(vary_route(measurement, routes[i], MOST_DESIGNS / count));
    }
    SF_TRY(sf_measurement_time_trials(measurement));
    for (int i = 0; i < count; i++) {
        SF_TRY(combine_designs(measurement, routes[i]));
    }
    SF_TRY(sf_measurement_time_trials(measurement));
    return sf_measurement_compare(measurement,
                                  &measurement->trial[fastest(measurement, -1)].program, records);
}

surefft_status sf_measure(const sf_problem *problem, const sf_device *device, sf_records *records) {
    sf_measurement *measurement = calloc(1, sizeof *measurement);
    if (!measurement) {
        return SF_OUT_OF_MEMORY(sizeof *measurement, "measuring");
    }
    measurement->problem = problem;
    /* The times must be those of compiled kernels. */
    sf_device waiting = *device;
    waiting.compiling = SF_COMPILE_WAIT;
    measurement->device = &waiting;
    sf_outcome outcome;
    sf_outcome_keep(&outcome, run_trials(measurement, records));
    sf_timer_close(&measurement->timer);
    (void)sf_program_unload(measurement->kernels, SUREFFT_OK);
    sf_program_destroy(&measurement->all);
    for (int i = 0; i < measurement->count; i++) {
        sf_program_destroy(&measurement->trial[i].program);
    }
    free(measurement);
    return sf_outcome_report(&outcome);
}
