/* Whatever the array's rank, the library sees four axes: those outside the time axis in memory,
 * those inside it, the frames and the time axis itself. */
#include "line_transform.h"

#include "extension.h"
#include "npy_write.h"
#include "report.h"
#include "run.h"
#include "window.h"

#include <stdlib.h>

bool line_transform_parse(line_transform *self, char **words, const option *options) {
    int operands = 0;
    self->transform.memory_limit = SIZE_MAX;
    return options_parse(words, options, &operands) && input_read_options(&self->format) &&
           options_read_bytes("--memory-limit", self->memory_limit,
                              &self->transform.memory_limit) &&
           options_check_operands(words, operands, 1, "one input file") &&
           (self->output_path || FAIL("name the result with -o OUT.npy")) &&
           extension_check(self->output_path, ".npy");
}

/* Describes the signal or the spectrum. It has the input's axes, except that the `taken` axes from
 * `time` on are replaced by the last `given` lengths of `shape`. */
static bool lay_out(const array *input, int time, int taken, const int64_t *shape, int given,
                    array *side, int64_t *strides) {
    side->column_major = input->column_major;
    side->rank = input->rank - taken + given;
    if (side->rank > ARRAY_MAX_RANK) {
        return FAIL("the result would have more than %d dimensions", ARRAY_MAX_RANK);
    }
    for (int axis = 0; axis < side->rank; axis++) {
        side->shape[array_axis(side, axis)] = axis < time ? array_length(input, axis)
                                              : axis >= time + given
                                                  ? array_length(input, axis - given + taken)
                                                  : shape[LINE_RANK - given + axis - time];
    }
    if (!array_pack(side)) {
        return FAIL("the result would be too large");
    }
    strides[LINE_FRAMES] = (int64_t)(side->strides[array_axis(side, time)] / side->type.bytes);
    strides[LINE_TIME] =
        (int64_t)(side->strides[array_axis(side, time + given - 1)] / side->type.bytes);
    strides[LINE_INNER] = 1;
    strides[LINE_OUTER] = (side->column_major ? strides[LINE_FRAMES] : strides[LINE_TIME]) *
                          shape[LINE_FRAMES] * shape[LINE_TIME];
    return true;
}

/* Finds the signal's time axis, and sets what the input says of the problem. */
static bool describe_input(line_transform *self, const npy_file *source, int *time) {
    const array *input = &source->stored;
    const bool inverse = self->transform.inverse;
    if (input->rank < 1 + inverse || input->bytes == 0) {
        return FAIL("%s must hold %s", source->path, inverse ? "frames × bins" : "samples");
    }
    npy_file signal = *source;
    signal.stored.rank -= inverse;
    if (!input_find_time_axis(&self->format, &signal, time)) {
        return false;
    }
    if (!inverse) {
        input_note_tall(
            &self->format, source,
            "each row is taken for a signal; if time runs down its columns, give --time-axis 0");
    }
    surefft_problem *problem = &self->problem;
    problem->kind = input->type.kind == 'c' ? SUREFFT_COMPLEX : SUREFFT_REAL;
    problem->shape[LINE_OUTER] = problem->shape[LINE_INNER] = problem->shape[LINE_FRAMES] = 1;
    for (int axis = 0; axis < input->rank; axis++) {
        const bool outer = (axis < *time) != input->column_major;
        problem->shape[outer ? LINE_OUTER : LINE_INNER] *=
            axis < *time || axis > *time + inverse ? array_length(input, axis) : 1;
    }
    int64_t *shape = inverse ? problem->spectrum_shape : problem->shape;
    shape[LINE_FRAMES] = inverse ? array_length(input, *time) : 1;
    shape[LINE_TIME] = array_length(input, *time + inverse);
    return true;
}

static bool describe(line_transform *self, const npy_file *source, job *work) {
    int time = 0;
    if (!describe_input(self, source, &time) || !self->complete(self, source)) {
        return false;
    }
    surefft_problem *problem = &self->problem;
    const array *input = &source->stored;
    const int taken = 1 + self->transform.inverse;
    work->signal.type = element_promote(input->type, problem->kind == SUREFFT_COMPLEX);
    work->spectrum.type =
        element_promote(input->type, !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE)));
    problem->precision = element_precision(work->signal.type);
    problem->rank = LINE_RANK;
    problem->axis_count = 1;
    problem->axes[0] = LINE_TIME;
    problem->device = self->transform.device;
    problem->memory_limit = self->transform.memory_limit;
    problem->flags |= SUREFFT_COMPILE_IN_BACKGROUND |
                      (self->transform.inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
    return lay_out(input, time, taken, problem->shape, 1, &work->signal, problem->signal_strides) &&
           lay_out(input, time, taken, problem->spectrum_shape, problem->frame ? 2 : 1,
                   &work->spectrum, problem->spectrum_strides);
}

static bool transform(line_transform *self, const npy_file *source, const output *sink) {
    const request *asked = &self->transform;
    const job one_frame = {.signal.shape = {self->problem.frame}, .axis_count = 1};
    job work = {0};
    array *input = job_input(asked, &work), *result = job_result(asked, &work);
    double *weights = NULL;
    surefft_plan *plan = NULL;
    const bool done = describe(self, source, &work) && output_check_space(sink, result->bytes) &&
                      window_describe(asked, &one_frame, &self->problem, &weights) &&
                      succeeded(surefft_plan_create(&self->problem, &plan)) &&
                      array_allocate(input) && array_allocate(result) && npy_read(source, input) &&
                      run_on_arrays(plan, asked, &work) && npy_write(sink, result);
    surefft_plan_destroy(plan);
    free(weights);
    free(input->data);
    free(result->data);
    return done;
}

int line_transform_run(line_transform *self, const char *path) {
    npy_file source;
    if (!input_open(path, &self->format, &source)) {
        return EXIT_FAILURE;
    }
    output sink;
    const bool done = output_open(self->output_path, &sink) &&
                      output_close(&sink, transform(self, &source, &sink));
    npy_close(&source);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
