/* Reads --window, which is a name or a file. A file holds one line of weights, which serves every
 * Fourier axis. */
#include "window.h"

#include "report.h"
#include "table.h"

#include <inttypes.h>
#include <string.h>

void window_choose(const char *text, request *asked) {
    static const char *const names[] = {[SUREFFT_NO_WINDOW] = "none",
                                        [SUREFFT_HANN] = "hann",
                                        [SUREFFT_HAMMING] = "hamming",
                                        [SUREFFT_BLACKMAN] = "blackman"};
    if (!text) {
        return;
    }
    /* The search ends at SUREFFT_CUSTOM_WINDOW, and then the text is taken for a path. */
    asked->window = SUREFFT_NO_WINDOW;
    while (asked->window < SUREFFT_CUSTOM_WINDOW && strcmp(text, names[asked->window]) != 0) {
        asked->window++;
    }
    asked->window_path = asked->window == SUREFFT_CUSTOM_WINDOW ? text : NULL;
}

static bool repeat_weights(const table *weights, const job *work, surefft_problem *problem,
                           double **values) {
    const int64_t count = table_length(weights, 0);
    int64_t total = 0;
    for (int i = 0; i < work->axis_count; i++) {
        if (work->kinds[i]) {
            continue;
        }
        total += count;
        if (work->signal.shape[work->axes[i]] != count) {
            return FAIL("%s has %" PRId64 " weights, but %" PRId64
                        " samples are read along a transformed axis",
                        weights->file.path, count, work->signal.shape[work->axes[i]]);
        }
    }
    problem->window_count = (size_t)total;
    array memory = {.bytes = problem->window_count * sizeof **values};
    if (!array_allocate(&memory)) {
        return false;
    }
    problem->window_values = *values = (double *)memory.data;
    for (int64_t i = 0; i < total; i++) {
        (*values)[i] = table_value(weights, i % count);
    }
    return true;
}

bool window_describe(const request *asked, const job *work, surefft_problem *problem,
                     double **values) {
    problem->window = asked->window;
    if (!asked->window_path) {
        return true;
    }
    if (!options_check_file("--window", "none|hann|hamming|blackman", asked->window_path)) {
        return false;
    }
    table weights;
    const bool described = table_open(asked->window_path, 1, "a line of weights", &weights) &&
                           table_load(&weights) && repeat_weights(&weights, work, problem, values);
    table_close(&weights);
    return described;
}
