/* What the subcommands stft, istft, zoom and czt share: they transform one axis of an array that is
 * held in memory, and take their other axes for a batch. */
#ifndef CLI_LINE_TRANSFORM_H
#define CLI_LINE_TRANSFORM_H

#include "input.h"
#include "request.h"

/* The axes of the library's problem. The signal has length 1 along LINE_FRAMES. */
enum {
    LINE_OUTER,
    LINE_INNER,
    LINE_FRAMES,
    LINE_TIME,
    LINE_RANK
};

typedef struct line_transform {
    request transform; /* its device, direction and window */
    input_format format;
    const char *output_path, *memory_limit;
    surefft_problem problem;
    /* Is called once the problem has its kind, and the input's lengths along LINE_FRAMES and
     * LINE_TIME. It sets the result's lengths along those axes, and all else that the input
     * decides.
     */
    bool (*complete)(struct line_transform *self, const npy_file *source);
} line_transform;

/* The entries for a subcommand's list of options. */
/* clang-format off */
#define LINE_OPTIONS(line)                              \
    {"-o", &(line)->output_path, false},                \
    {"--device", &(line)->transform.device, false},     \
    {"--memory-limit", &(line)->memory_limit, false},   \
    INPUT_OPTIONS(&(line)->format)
/* clang-format on */

#define LINE_HELP                                                                                  \
    DEVICES_HELP INPUT_HELP "  --time-axis A the axis of the signal's samples; default: the "      \
                            "last\n"

/* Parses the words, and reads the options that all have. */
bool line_transform_parse(line_transform *self, char **words, const option *options);

/* Returns the exit status. */
int line_transform_run(line_transform *self, const char *path);

#endif
