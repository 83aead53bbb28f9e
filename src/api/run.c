/* The entry points that run a plan, and all that they check before anything is written. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/status.h"

static surefft_status find_scratch(const surefft_plan *plan, int part, const surefft_buffer *given,
                                   sf_run *run) {
    const size_t needed = plan->node->scratch_bytes;
    if (needed == 0 || (!given && !plan->lacks_scratch)) {
        return SUREFFT_OK;
    }
    if (!given) {
        /* A graph gets scratch of its own. */
        bool captured = false;
        SF_TRY(SF_DEVICE(is_capturing, plan->devices.device, run->stream, &captured));
        return captured ? SUREFFT_OK
                        : SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                                  "the plan was made %s, but options has no scratch; pass a buffer "
                                  "of %zu bytes",
                                  plan->lacks_scratch, needed);
    }
    surefft_buffer scratch;
    SF_TRY(sf_part_read(plan, part, "scratch", given, &scratch));
    if (scratch.bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "%s needs %zu bytes of scratch; the buffer has %zu. Take the size from "
                       "surefft_plan_get_info",
                       sf_problem_title(&plan->problem).text, needed, scratch.bytes);
    }
    SF_TRY(sf_buffer_check_data("scratch", &scratch));
    run->scratch = (sf_region){scratch.data, scratch.data, needed};
    SF_FOR_SIDES(side, &plan->problem) {
        if (sf_regions_overlap(run->scratch, run->side[side])) {
            return SF_FAIL(
                SUREFFT_ERROR_OVERLAP,
                "the scratch (%zu bytes at %p) overlaps the %s; give it memory of its own", needed,
                scratch.data, sf_side_name(side));
        }
    }
    return SUREFFT_OK;
}

static surefft_status check_part(const surefft_plan *plan, int part, const surefft_buffer *scratch,
                                 sf_run *run) {
    const sf_problem *problem = &plan->part[part].problem;
    if (run->side[problem->reads[run->direction]].bytes > 0 &&
        run->side[problem->writes[run->direction]].bytes > 0) {
        SF_TRY(sf_regions_check_placement(problem, run->direction, run->side));
    }
    return find_scratch(plan, part, scratch, run);
}

/* What an entry point asks for. */
typedef struct {
    sf_direction direction;
    bool convolution;
    int count;
    surefft_side side[SF_SIDES];
    const surefft_buffer *buffer[SF_SIDES];
} request;

/* Fills a run for each device. */
static surefft_status check_on_devices(const surefft_plan *plan, const request *r,
                                       const surefft_run_options *options, sf_run *runs) {
    for (int part = 0; part < plan->devices.count; part++) {
        runs[part] = (sf_run){.direction = r->direction, .stream = options->stream};
    }
    SF_TRY(options->load_data || options->store_data ? sf_plan_find_calls(plan, options, runs)
                                                     : SUREFFT_OK);
    for (int i = 0; i < r->count; i++) {
        SF_TRY(sf_parts_locate(plan, r->side[i], r->buffer[i], runs));
    }
    if (!sf_problem_has_work(&plan->problem, r->direction)) {
        return SUREFFT_OK;
    }
    for (int part = 0; part < plan->devices.count; part++) {
        SF_TRY(sf_part_blame(&plan->devices, part,
                             check_part(plan, part, options->scratch, &runs[part])));
    }
    /* A lone device checks what it can reach as it runs. */
    return plan->devices.count > 1 || plan->messenger ? sf_parts_check_runs(plan, runs)
                                                      : SUREFFT_OK;
}

/* A convolution's spectrum may stay on the GPUs from one run to the next. */
static surefft_status run_on_host(const surefft_plan *plan, const request *r,
                                  const surefft_run_options *options) {
    const sf_devices *devices = &plan->devices;
    sf_run runs[SF_MOST_DEVICES] = {{.direction = r->direction}};
    sf_run *run = runs;
    sf_run parts[SF_MOST_DEVICES] = {{.direction = r->direction}};
    SF_TRY(sf_plan_check_callbacks(plan, true));
    SF_TRY(sf_plan_find_calls(plan, options, runs));
    for (int i = 0; i < r->count; i++) {
        const surefft_side side = r->side[i];
        surefft_buffer buffer;
        SF_TRY(sf_buffer_read(sf_side_name(side), r->buffer[i], &buffer));
        if (buffer.memory == SUREFFT_MEMORY_HOST) {
            SF_TRY(sf_buffer_locate(&plan->problem, side, &buffer, &run->side[side]));
            SF_TRY(sf_devices_check_host(devices, sf_side_name(side), buffer.data));
        } else {
            SF_TRY(sf_parts_locate(plan, side, r->buffer[i], parts));
            SF_TRY(sf_parts_check_runs(plan, parts));
        }
    }
    SF_TRY(sf_regions_check_placement(&plan->problem, r->direction, run->side));
    SF_TRY(sf_devices_finish(devices->device, devices->count, options->stream));
    const sf_holdings spectrum = {devices->count, plan->part, parts, NULL};
    return sf_host_run(plan->host, runs,
                       run->side[sf_problem_factor(&plan->problem)].zero ? NULL : &spectrum,
                       options);
}

/* A gate that the plan lacks is refused, since it would otherwise be ignored. */
static surefft_status add_gate(const sf_problem *problem, surefft_side gate,
                               const surefft_buffer *buffer, request *r) {
    const bool applies = sf_problem_applies_gate(problem, r->direction, gate);
    if (buffer ? !sf_problem_has_side(problem, (int)gate) : applies) {
        const bool before = gate == SUREFFT_BEFORE;
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT, "the plan was made %s SUREFFT_GATE_%s, but options->%s is %s",
            buffer ? "without" : "with", before ? "BEFORE" : "AFTER", before ? "before" : "after",
            buffer ? "set; clear it, or plan with that flag" : "NULL; pass the gate");
    }
    if (applies) {
        r->side[r->count] = gate;
        r->buffer[r->count++] = buffer;
    }
    return SUREFFT_OK;
}

static surefft_status check_request(const surefft_plan *plan, request *r,
                                    const surefft_run_options *given, surefft_run_options *options,
                                    bool *on_host) {
    SF_TRY(plan->devices.open ? SUREFFT_OK : sf_devices_check_open(&plan->devices));
    if (r->convolution != (plan->problem.convolution != SUREFFT_NO_CONVOLUTION)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the plan is for the %s; run it by %s",
                       sf_problem_title(&plan->problem).text,
                       r->convolution ? "surefft_forward or surefft_inverse"
                                      : "surefft_transform_filter and surefft_convolve");
    }
    SF_TRY(sf_problem_check_direction(&plan->problem, r->direction));
    if (given) {
        SF_TRY(sf_struct_read(SF_STRUCT(surefft_run_options), "options", given, options));
    }
    if (plan->messenger && options->scratch) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "options has scratch, but an MPI plan owns its scratch; clear it, and set "
                       "workspace_limit to bound the scratch");
    }
    SF_TRY(add_gate(&plan->problem, SUREFFT_BEFORE, options->before, r));
    SF_TRY(add_gate(&plan->problem, SUREFFT_AFTER, options->after, r));
    *on_host = plan->host;
    for (int i = 0; i < r->count && *on_host; i++) {
        surefft_buffer buffer;
        SF_TRY(sf_buffer_read(sf_side_name(r->side[i]), r->buffer[i], &buffer));
        *on_host = buffer.memory == SUREFFT_MEMORY_HOST ||
                   (r->convolution && r->side[i] == SUREFFT_SPECTRUM);
    }
    return SUREFFT_OK;
}

/* Only a plan with a second text can use the general kernel. */
static uint64_t count_general_runs(const surefft_plan *plan) {
    return plan->text[1] ? sf_plan_general_use(plan).runs : 0;
}

/* Notes which kind of kernel a run used, and returns its status. `general_runs` is the count from
 * before the run. */
static surefft_status note_kernels(const surefft_plan *plan, uint64_t general_runs,
                                   surefft_status status) {
    if (plan->text[1] && status == SUREFFT_OK) {
        sf_plan_note_kernels(plan, count_general_runs(plan) != general_runs);
    }
    return status;
}

static surefft_status run_plan(const surefft_plan *plan, request *r,
                               const surefft_run_options *given) {
    SF_TRY(sf_require(plan, "plan"));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    sf_run runs[SF_MOST_DEVICES];
    bool on_host = false;
    surefft_status status = check_request(plan, r, given, &options, &on_host);
    status = status || on_host ? status : check_on_devices(plan, r, &options, runs);
    SF_TRY(sf_plan_agree(plan, status));
    if (!sf_problem_has_work(&plan->problem, r->direction)) {
        return SUREFFT_OK;
    }
    const uint64_t general_runs = count_general_runs(plan);
    return note_kernels(plan, general_runs,
                        on_host ? run_on_host(plan, r, &options)
                                : sf_plan_agree(plan, plan->node->kind->run(plan->node, runs)));
}

/* Returns element zero of a buffer that is evidently fit for one end of a shortcut, or else NULL.
 */
static char *zero_for_shortcut(const surefft_plan *plan, const sf_shortcut *shortcut, int end,
                               const surefft_buffer *buffer) {
    const bool fits = buffer && buffer->size == sizeof *buffer && buffer->data &&
                      (buffer->memory == SUREFFT_MEMORY_DEFAULT ||
                       buffer->memory == plan->devices.device->memory) &&
                      buffer->bytes <= UINTPTR_MAX - (uintptr_t)buffer->data &&
                      buffer->offset >= shortcut->below[end] && buffer->offset <= buffer->bytes &&
                      buffer->bytes - buffer->offset >= shortcut->above[end];
    char *zero = fits ? (char *)buffer->data + buffer->offset : NULL;
    return (uintptr_t)zero & (uintptr_t)(plan->problem.scalar_bytes - 1) ? NULL : zero;
}

_Static_assert(offsetof(surefft_run_options, after) + sizeof(void *) == sizeof(surefft_run_options),
               "has_only_a_stream must know of every option");

static bool has_only_a_stream(const surefft_run_options *options) {
    return options->size == sizeof *options && !options->scratch && !options->load_data &&
           !options->store_data && !options->before && !options->after;
}

/* The GPU itself checks that it can reach the two arrays. */
static surefft_status run_on_one_gpu(const surefft_plan *plan, sf_direction direction,
                                     char *const zero[2], void *stream) {
    const sf_shortcut *shortcut = &plan->shortcut[direction];
    sf_run run = {.direction = direction, .stream = stream};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        run.side[sf_side_at(&plan->problem, direction, end)] =
            (sf_region){zero[end], zero[end] - shortcut->below[end],
                        shortcut->below[end] + shortcut->above[end]};
    }
    const uint64_t general_runs = count_general_runs(plan);
    return note_kernels(plan, general_runs, plan->node->kind->run(plan->node, &run));
}

/* A short transform takes less time than the full checks. Whatever is not evidently right gets
 * those, and they say what is wrong. They also keep a GPU's pointers from the CPU, in a process
 * that has any. */
static surefft_status run_transform(const surefft_plan *plan, sf_direction direction,
                                    const surefft_buffer *input, const surefft_buffer *output,
                                    const surefft_run_options *options) {
    if (!plan) {
        return sf_require(plan, "plan");
    }
    const sf_shortcut *shortcut = &plan->shortcut[direction];
    const bool on_cpu = shortcut->run && !options && !plan->devices.near_gpus;
    if (on_cpu ||
        (plan->host && shortcut->above[SF_STORE] > 0 && (!options || has_only_a_stream(options)))) {
        char *from = zero_for_shortcut(plan, shortcut, SF_LOAD, input);
        char *to = zero_for_shortcut(plan, shortcut, SF_STORE, output);
        if (from && to && sf_shortcut_takes(shortcut, from, to)) {
            return on_cpu ? shortcut->run(shortcut->subject, from, to)
                          : run_on_one_gpu(plan, direction, (char *[]){from, to},
                                           options ? options->stream : NULL);
        }
    }
    const bool forward = direction == SF_FORWARD;
    request r = {direction,
                 false,
                 2,
                 {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
                 {forward ? input : output, forward ? output : input}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_forward(const surefft_plan *plan, const surefft_buffer *signal,
                               const surefft_buffer *spectrum, const surefft_run_options *options) {
    return run_transform(plan, SF_FORWARD, signal, spectrum, options);
}

surefft_status surefft_inverse(const surefft_plan *plan, const surefft_buffer *spectrum,
                               const surefft_buffer *signal, const surefft_run_options *options) {
    return run_transform(plan, SF_INVERSE, spectrum, signal, options);
}

surefft_status surefft_transform_filter(const surefft_plan *plan, const surefft_buffer *filter,
                                        const surefft_buffer *spectrum,
                                        const surefft_run_options *options) {
    request r = {SF_FORWARD, true, 2, {SUREFFT_FILTER, SUREFFT_SPECTRUM}, {filter, spectrum}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_convolve(const surefft_plan *plan, const surefft_buffer *signal,
                                const surefft_buffer *spectrum, const surefft_buffer *result,
                                const surefft_run_options *options) {
    SF_TRY(sf_require(plan, "plan"));
    request r = {SF_CONVOLVE,
                 true,
                 3,
                 {SUREFFT_SIGNAL, sf_problem_factor(&plan->problem), SUREFFT_RESULT},
                 {signal, spectrum, result}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_wait(const surefft_plan *plan) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_wait(&plan->devices);
}
