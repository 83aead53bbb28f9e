/* A token is refused in one line, or else names a problem whose own token names it again. If a
 * second line names a device, the problem is also planned for it in a dry run. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <surefft.h>

static bool succeeds(surefft_status status) {
    REQUIRE(status == SUREFFT_OK || is_presentable(surefft_last_error()));
    return status == SUREFFT_OK;
}

static void check_round_trip(const surefft_problem *problem) {
    char token[SUREFFT_TOKEN_BYTES];
    char again[SUREFFT_TOKEN_BYTES];
    surefft_problem read = SUREFFT_INIT(surefft_problem);
    REQUIRE(surefft_token_format(problem, token, sizeof token) == SUREFFT_OK);
    REQUIRE(surefft_token_parse(token, &read) == SUREFFT_OK);
    REQUIRE(surefft_token_format(&read, again, sizeof again) == SUREFFT_OK);
    REQUIRE(strcmp(token, again) == 0);
    REQUIRE(read.rank == problem->rank &&
            memcmp(read.shape, problem->shape, sizeof read.shape) == 0);
}

static void plan_for(const char *device, surefft_problem problem) {
    problem.device = device;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (succeeds(surefft_workspace(&problem, &info)) && problem.workspace_limit > 0) {
        REQUIRE(info.table_bytes <= problem.workspace_limit &&
                info.scratch_bytes <= problem.workspace_limit - info.table_bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *text = strndup((const char *)data, bytes);
    char *rest = text;
    const char *token = strsep(&rest, "\n");
    const char *device = strsep(&rest, "\n");
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    if (succeeds(surefft_token_parse(token, &problem))) {
        check_round_trip(&problem);
        if (device && *device) {
            plan_for(device, problem);
        }
    }
    free(text);
    return 0;
}
