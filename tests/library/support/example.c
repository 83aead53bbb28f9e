/* Checks that an example reaches what it was chosen for, and that it is right. */
#include "example.h"

#include <regex.h>
#include <string.h>

bool is_sm_90(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    const bool is = strcmp(info.architecture, "sm_90") == 0;
    if (!is) {
        test_skip("these examples were chosen for sm_90");
    }
    return is;
}

static void expect_reached(surefft_problem problem, const char *pattern) {
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan;
    regex_t expression;
    if (EXPECT_OK(surefft_plan_create(&problem, &plan)) &&
        EXPECT(regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) == 0)) {
        EXPECT_THAT(regexec(&expression, surefft_plan_text(plan), 0, NULL, 0) == 0,
                    "choose another example for \"%s\"; this one no longer reaches it:\n%s",
                    pattern, surefft_plan_text(plan));
        regfree(&expression);
    }
    surefft_plan_destroy(plan);
}

static void check_example(int64_t index, const void *examples) {
    const example *chosen = (const example *)examples + index;
    surefft_problem problem = test_problem("%s", chosen->token);
    if (device_is_cpu()) {
        /* The limits are a GPU's, with no room for the CPU's tiles. */
        problem.workspace_limit = 0;
    } else {
        expect_reached(problem, chosen->reaches);
    }
    check_problem(&problem, (verify_options){.seed = (uint64_t)index + 1,
                                             .misaligned = chosen->misaligned,
                                             .general = !device_is_cpu()});
}

void check_examples(const example *examples, int count) {
    in_parallel(0, count, check_example, examples);
}
