/* From a program to the records of its choices, and back. The way back takes three steps. The
 * routes decide which kernels there are; each kernel's design is then sifted from the planner's
 * own; and the resulting program must give the same records. */
#include "tune/record.h"

#include "base/integers.h"
#include "base/status.h"
#include "device/gpu/design.h"

#include <stdlib.h>
#include <string.h>

int sf_schedule_find_kernel(const sf_schedule *schedule, int kernel) {
    for (int index = 0; index < schedule->count; index++) {
        if (schedule->step[index].kind == SF_PASS && schedule->step[index].pass.kernel == kernel) {
            return index;
        }
    }
    return -1;
}

sf_design *sf_program_kernel(const sf_program *program, int direction, int nth) {
    const sf_schedule *schedule = &program->schedule[direction];
    for (int index = 0; index < schedule->count; index++) {
        const sf_step *step = &schedule->step[index];
        if (step->kind == SF_PASS &&
            sf_schedule_find_kernel(schedule, step->pass.kernel) == index && --nth == 0) {
            return &program->design[step->pass.kernel];
        }
    }
    return NULL;
}

static sf_record record_of_route(const sf_decision *decision) {
    const sf_route *route = &decision->route[decision->taken];
    sf_record record = {.direction = decision->direction,
                        .kind = SF_RECORD_ROUTE,
                        .medium = route->medium,
                        .axes = route->axes,
                        .axis = sf_max(decision->axis, 0)};
    memcpy(record.digits, route->digits.length, (size_t)route->digits.count * sizeof(int64_t));
    return record;
}

static sf_decision decision_of(const sf_record *record) {
    sf_route route = {.medium = (sf_medium)record->medium, .axes = (int)record->axes};
    memcpy(route.digits.length, record->digits, sizeof record->digits);
    while (route.digits.count < SF_MAX_DIGITS && record->digits[route.digits.count] > 0) {
        route.digits.count++;
    }
    return (sf_decision){.direction = (sf_direction)record->direction,
                         .axis = route.digits.count > 0 ? (int)record->axis : -1,
                         .count = 1,
                         .route = {route}};
}

sf_record sf_record_of_pass(int64_t direction, int64_t kernel, int64_t group,
                            const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const sf_tile *tile = &recipe->tile;
    sf_record record = {.direction = direction,
                        .kind = SF_RECORD_PASS,
                        .kernel = kernel,
                        .group = group,
                        .length = line->length,
                        .method = line->method,
                        .split = line->method == SF_DIRECT ? 0 : line->split_count,
                        .lines = tile->lines,
                        .threads = tile->threads,
                        .blocks = tile->blocks,
                        .separate = {tile->separate[SF_LOAD], tile->separate[SF_STORE]},
                        .two_threads = tile->two_threads,
                        .cluster = tile->cluster};
    for (int stage = 0; stage < line->stage_count; stage++) {
        record.radices[stage] = line->radix[stage];
    }
    return record;
}

surefft_status sf_program_record(const sf_program *program, sf_records *records) {
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        for (int i = 0; i < program->decision_count; i++) {
            if (program->decision[i].direction == direction) {
                SF_TRY(sf_records_add(records, record_of_route(&program->decision[i])));
            }
        }
        const sf_design *design;
        for (int nth = 1; (design = sf_program_kernel(program, (int)direction, nth)); nth++) {
            for (int i = 0; i < design->count; i++) {
                SF_TRY(
                    sf_records_add(records, sf_record_of_pass(direction, nth, design->group_units,
                                                              &design->recipe[i])));
            }
        }
    }
    return SUREFFT_OK;
}

/* `records` has one for each pass of the kernel. */
static bool is_recorded(const void *records, int pass, int group_units, const sf_recipe *recipe) {
    const sf_record *wanted = (const sf_record *)records + pass;
    if (recipe->tile.threads != wanted->threads) { /* most are refused this cheaply */
        return false;
    }
    const sf_record offered =
        sf_record_of_pass(wanted->direction, wanted->kernel, group_units, recipe);
    return memcmp(&offered, wanted, sizeof offered) == 0;
}

static bool recall_designs(const sf_target *target, sf_records choices, sf_program *program) {
    for (int i = 0; i < choices.count; i++) {
        const sf_record *first = &choices.record[i];
        if (first->kind != SF_RECORD_PASS) {
            continue;
        }
        sf_design *design = sf_program_kernel(program, (int)first->direction, (int)first->kernel);
        if (!design || design->count > choices.count - i ||
            sf_design_choose(target, &(sf_sieve){is_recorded, first}, design) != SUREFFT_OK) {
            return false;
        }
        i += design->count - 1;
    }
    return true;
}

static bool follow_routes(const sf_problem *problem, const sf_target *target, sf_records choices,
                          sf_program *program) {
    sf_decision *decisions = calloc((size_t)choices.count + 1, sizeof *decisions);
    sf_advice advice = {.decision = decisions};
    for (int i = 0; decisions && i < choices.count; i++) {
        if (choices.record[i].kind == SF_RECORD_ROUTE) {
            decisions[advice.decision_count++] = decision_of(&choices.record[i]);
        }
    }
    const bool built =
        decisions && sf_program_create(problem, target, &advice, program) == SUREFFT_OK;
    free(decisions);
    return built;
}

static bool has_choices(const sf_program *program, sf_records choices) {
    sf_records own = {0};
    const bool same =
        sf_program_record(program, &own) == SUREFFT_OK && own.count > 0 &&
        own.count == choices.count &&
        memcmp(own.record, choices.record, (size_t)own.count * sizeof(sf_record)) == 0;
    free(own.record);
    return same;
}

bool sf_program_recall(const sf_problem *problem, const sf_target *target, sf_records choices,
                       sf_program *program) {
    sf_program routed = {0};
    *program = (sf_program){0};
    bool recalled = follow_routes(problem, target, choices, &routed) &&
                    recall_designs(target, choices, &routed);
    const sf_advice advice = {routed.decision_count, routed.kernel_count, routed.decision,
                              routed.design};
    recalled = recalled && sf_program_create(problem, target, &advice, program) == SUREFFT_OK &&
               has_choices(program, choices);
    sf_program_destroy(&routed);
    if (!recalled) {
        sf_program_destroy(program);
    }
    return recalled;
}
