/* `surefft tune`: makes measured plans, and moves their results between machines. */
#include "command.h"
#include "options.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>

static bool tune(const char *token, const char *device) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_plan *plan = NULL;
    problem.device = device;
    surefft_status status = surefft_token_parse(token, &problem);
    problem.flags |= SUREFFT_MEASURE;
    status = status ? status : surefft_plan_create(&problem, &plan);
    status = status ? status : surefft_plan_get_info(plan, &info);
    const bool listed = !status && surefft_plan_part_count(plan) > 1;
    surefft_plan_destroy(plan);
    if (status != SUREFFT_OK) {
        return FAIL("%s: %s", token, surefft_last_error());
    }
    if (listed && problem.memory_limit == 0) {
        printf("%s  each GPU's share is tuned; `surefft plan` shows their times\n", token);
    } else if (info.tuned_seconds == 0) {
        printf("%s  not measured: that takes a GPU, some data, and no memory=\n", token);
    } else {
        printf("%s  default %.4g ms  tuned %.4g ms  speed-up %.2f\n", token,
               1e3 * info.default_seconds, 1e3 * info.tuned_seconds,
               info.default_seconds / info.tuned_seconds);
    }
    fflush(stdout);
    return true;
}

static bool tune_all(char **tokens, int count, const char *device) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    /* Saving first finds a damaged file before the slow part. */
    if (!succeeded(surefft_device_get_info(device, &info)) ||
        !succeeded(surefft_tuning_export(NULL))) {
        return false;
    }
    printf("%s (%s)\n", info.device, info.model);
    bool all = true;
    for (int i = 0; i < count; i++) {
        all &= tune(tokens[i], device);
    }
    return succeeded(surefft_tuning_export(NULL)) && all;
}

static int run(const command *self, char **words) {
    const char *device = NULL, *from = NULL, *to = NULL;
    const option options[] = {
        {"--device", &device, false},
        {"--import", &from, false},
        {"--export", &to, false},
        {0},
    };
    int count = 0;
    if (!options_parse(words, options, &count)) {
        return EXIT_USAGE;
    }
    if (count == 0 && !from && !to) {
        report("%s needs a token, such as r2c:f32:64x48, or --import or --export", self->name);
        return EXIT_USAGE;
    }
    from = from && options_is_dash(from) ? "/dev/stdin" : from;
    if (to && options_is_dash(to) && count > 0) {
        report("--export - would mix the results with the times that are printed; export them in a "
               "second command");
        return EXIT_USAGE;
    }
    to = to && options_is_dash(to) ? "/dev/stdout" : to;
    for (int i = 0; i < count; i++) {
        surefft_problem problem = SUREFFT_INIT(surefft_problem);
        if (!succeeded(surefft_token_parse(words[i], &problem))) {
            return EXIT_USAGE;
        }
    }
    if (from && !succeeded(surefft_tuning_import(from))) {
        return EXIT_FAILURE;
    }
    const bool tuned = count == 0 || tune_all(words, count, device);
    const bool exported = !to || succeeded(surefft_tuning_export(to));
    return tuned && exported ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command tune_command = {
    "tune",
    "[TOKEN...] [--device D] [--import FILE] [--export FILE]",
    "Time several plans for each problem on a GPU, and keep the fastest",
    "Later plans for the same problem and model of GPU use the result, in any program. A problem\n"
    "is measured once. The times are of one run in each of its directions, added up.\n\n"
    "  --device D     auto (default), cuda:N, or a list of GPUs\n"
    "  --import FILE  first add the results in that file to yours; - is standard input\n"
    "  --export FILE  finally write all your results to that file; - is standard output\n\n"
    "Results are kept in $XDG_DATA_HOME/surefft/tuning.txt (by default under ~/.local/share), or\n"
    "in the file that SUREFFT_TUNING names; SUREFFT_TUNING=off keeps none.\n\n" TOKEN_HELP,
    run,
};
