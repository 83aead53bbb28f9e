/* Recalling takes three steps. The routes decide which kernels there are; each kernel's design is
 * then sifted from the planner's own; and the resulting program must give the same records. */
#include "tune/recall.h"

#include "base/status.h"
#include "device/gpu/design.h"

#include <stdlib.h>
#include <string.h>

/* -1 for a step that launches nothing by itself. */
static int kernel_at(const sf_schedule *schedule, int *index) {
    const sf_step *step = &schedule->step[(*index)++];
    if (step->kind == SF_CHAIN) {
        *index += step->chain.count;
        return step->chain.kernel;
    }
    return step->kind == SF_PASS ? step->pass.kernel : -1;
}

static bool runs_before(const sf_schedule *schedule, int kernel, int end) {
    for (int index = 0; index < end;) {
        if (kernel_at(schedule, &index) == kernel) {
            return true;
        }
    }
    return false;
}

const sf_design *sf_program_kernel(const sf_program *program, int direction, int nth) {
    const sf_schedule *schedule = &program->schedule[direction];
    for (int index = 0; index < schedule->count;) {
        const int start = index;
        const int kernel = kernel_at(schedule, &index);
        if (kernel >= 0 && !runs_before(schedule, kernel, start) && --nth == 0) {
            return &program->design[kernel];
        }
    }
    return NULL;
}

static surefft_status record_direction(const sf_program *program, sf_direction direction,
                                       sf_records *records) {
    for (int i = 0; i < program->decision_count; i++) {
        if (program->decision[i].direction == direction) {
            SF_TRY(sf_records_add(records, sf_record_of_route(&program->decision[i])));
        }
    }
    const sf_design *design;
    for (int nth = 1; (design = sf_program_kernel(program, (int)direction, nth)); nth++) {
        for (int i = 0; i < design->count; i++) {
            SF_TRY(sf_records_add(records, sf_record_of_pass(direction, nth, design->group_units,
                                                             &design->recipe[i])));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_program_record(const sf_program *program, sf_records *records) {
    SF_TRY(record_direction(program, SF_FORWARD, records));
    return record_direction(program, SF_INVERSE, records);
}

typedef struct {
    const sf_record *wanted; /* one for each pass */
    sf_design *design;
    bool found;
} lookup;

static bool is_wanted(void *context, int pass, const sf_recipe *recipe) {
    const sf_record *wanted = &((const lookup *)context)->wanted[pass];
    if (recipe->tile.threads != wanted->threads) { /* most are refused this cheaply */
        return false;
    }
    const sf_record offered =
        sf_record_of_pass(wanted->direction, wanted->kernel, wanted->group, recipe);
    return memcmp(&offered, wanted, sizeof offered) == 0;
}

static void take(void *context, const sf_design *design, double cost) {
    (void)cost;
    lookup *search = context;
    if (design->group_units == search->wanted->group) {
        *search->design = *design;
        search->found = true;
    }
}

/* Replaces the design of the kernel whose passes start at `wanted`, and returns how many it has. */
static int recall_design(const sf_target *target, const sf_record *wanted, int available,
                         sf_program *program) {
    const sf_design *task = sf_program_kernel(program, (int)wanted->direction, (int)wanted->kernel);
    if (!task || task->count > available) {
        return 0;
    }
    const sf_design start = *task;
    lookup search = {wanted, &program->design[task - program->design], false};
    if (sf_design_sift(target, &start, is_wanted, take, &search) != SUREFFT_OK || !search.found) {
        return 0;
    }
    sf_design_finish(target, search.design);
    return start.count;
}

static bool recall_designs(const sf_target *target, sf_records choices, sf_program *program) {
    for (int i = 0, used = 1; i < choices.count; i += used) {
        used = choices.record[i].kind == SF_RECORD_PASS
                   ? recall_design(target, &choices.record[i], choices.count - i, program)
                   : 1;
        if (used == 0) {
            return false;
        }
    }
    return true;
}

static bool follow_routes(const sf_problem *problem, const sf_target *target, sf_records choices,
                          sf_program *program) {
    sf_decision *decisions = calloc((size_t)choices.count + 1, sizeof *decisions);
    sf_advice advice = {.decision = decisions};
    for (int i = 0; decisions && i < choices.count; i++) {
        if (choices.record[i].kind == SF_RECORD_ROUTE) {
            decisions[advice.decision_count++] = sf_record_decision(&choices.record[i]);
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
