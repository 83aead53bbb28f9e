/* `surefft plan`: what a problem would run and need, without running or allocating anything. */
#include "command.h"
#include "options.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_list(const char *label, const int64_t *values, int count, char separator) {
    fputs(label, stdout);
    for (int i = 0; i < count; i++) {
        if (i > 0) {
            putchar(separator);
        }
        printf("%" PRId64, values[i]);
    }
}

static bool print_buffer(const surefft_plan *plan, surefft_side side) {
    static const char *const names[] = {"signal", "spectrum", "filter",
                                        "result", "before",   "after"};
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    if (!succeeded(surefft_plan_get_layout(plan, side, &layout))) {
        return false;
    }
    printf("%s buffer: %zu bytes", names[side], layout.bytes);
    print_list(", shape ", layout.shape, layout.rank, 'x');
    print_list(", strides ", layout.strides, layout.rank, ',');
    printf(" in elements of %d bytes", layout.element_bytes);
    if (layout.offset > 0) {
        printf(", element zero at byte %zu", layout.offset);
    }
    putchar('\n');
    return true;
}

static bool print_plan(const surefft_problem *problem) {
    surefft_plan *plan = NULL;
    if (!succeeded(surefft_plan_create(problem, &plan))) {
        return false;
    }
    fputs(surefft_plan_text(plan), stdout);
    const surefft_side last = problem->convolution ? SUREFFT_RESULT : SUREFFT_SPECTRUM;
    bool printed = true;
    for (surefft_side side = SUREFFT_SIGNAL; printed && side <= last; side++) {
        printed = print_buffer(plan, side);
    }
    printed =
        printed && (!(problem->flags & SUREFFT_GATE_BEFORE) || print_buffer(plan, SUREFFT_BEFORE));
    printed =
        printed && (!(problem->flags & SUREFFT_GATE_AFTER) || print_buffer(plan, SUREFFT_AFTER));
    if (printed && (problem->flags & SUREFFT_IN_PLACE)) {
        printf("in place: one buffer serves as %s\n",
               problem->convolution ? "signal and result" : "both");
    }
    surefft_plan_destroy(plan);
    return printed;
}

static int run(const command *self, char **words) {
    (void)self;
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    const option options[] = {{"--device", &problem.device, false}, {0}};
    int operands = 0;
    if (!options_parse(words, options, &operands) ||
        !options_check_operands(words, operands, 1, "one token, such as r2c:f32:64x48") ||
        !succeeded(surefft_token_parse(words[0], &problem))) {
        return EXIT_USAGE;
    }
    problem.flags |= SUREFFT_DRY_RUN;
    return print_plan(&problem) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command plan_command = {
    "plan",
    "TOKEN [--device D]",
    "Show what a problem would run, and the memory that it needs",
    "  --device D    auto (default), cpu, cuda:N, an architecture such as sm_80, or a list.\n"
    "                No GPU is needed: one that is absent is taken for an sm_90\n\n" TOKEN_HELP,
    run,
};
