/* Chooses among routes by building each one, reading its cost, and taking it back. */
#include "base/arrays.h"
#include "base/status.h"
#include "passes/builder.h"

#include <string.h>

/* Arrays only grow, so their counts and the sizes of scratch are all that there is to restore. */
static void take_back(sf_program *program, const sf_program *before) {
    sf_program restored = *before;
    for (int i = 0; i < SF_SCHEDULES; i++) {
        restored.schedule[i].step = program->schedule[i].step;
    }
    restored.design = program->design;
    restored.decision = program->decision;
    restored.tables.table = program->tables.table;
    *program = restored;
}

static bool is_advised(const sf_advice *advice, const sf_decision *decision,
                       const sf_route *route) {
    for (int i = 0; i < advice->decision_count; i++) {
        const sf_decision *advised = &advice->decision[i];
        if (advised->direction == decision->direction && advised->axis == decision->axis) {
            const sf_route *taken = &advised->route[advised->taken];
            return taken->medium == route->medium && taken->axes == route->axes &&
                   memcmp(taken->digits.length, route->digits.length,
                          sizeof route->digits.length) == 0;
        }
    }
    return false;
}

static surefft_status price(sf_builder trial, const sf_route *route, sf_route_builder *build,
                            const void *subject, double *cost) {
    const sf_program before = *trial.program;
    sf_builder_schedule(&trial)->cost = 0;
    const surefft_status status = build(&trial, route, subject);
    *cost = sf_builder_schedule(&trial)->cost;
    take_back(trial.program, &before);
    return status;
}

surefft_status sf_builder_decide(sf_builder *builder, sf_decision decision, sf_route_builder *build,
                                 const void *subject) {
    if (decision.count == 1) {
        return build(builder, &decision.route[0], subject);
    }
    decision.direction = (sf_direction)builder->schedule;
    int open = 0;
    int advised = -1;
    for (int i = 0; i < decision.count; i++) {
        decision.route[open] = decision.route[i];
        const surefft_status status =
            price(*builder, &decision.route[open], build, subject, &decision.cost[open]);
        if (status == SF_NOT_APPLICABLE) {
            continue;
        }
        SF_TRY(status);
        advised = is_advised(builder->advice, &decision, &decision.route[open]) ? open : advised;
        decision.taken =
            decision.cost[open] < decision.cost[decision.taken] ? open : decision.taken;
        open++;
    }
    if (open == 0) {
        return SF_NOT_APPLICABLE;
    }
    decision.count = open;
    decision.taken = advised >= 0 ? advised : decision.taken;
    sf_program *program = builder->program;
    SF_TRY(sf_append((void *)&program->decision, &program->decision_count, &decision,
                     sizeof decision));
    return build(builder, &decision.route[decision.taken], subject);
}
