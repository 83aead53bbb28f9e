/* The entry points that make, inspect and destroy plans. */
#include "device/cpu/plan.h"
#include "api/services.h"
#include "api/structs.h"
#include "base/arrays.h"
#include "base/log.h"
#include "base/text.h"
#include "nodes/list.h"
#include "problem/token.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const surefft_plan *plan;
    const surefft_problem *given;
    const char *kernels; /* those that it is running on, or NULL */
} described_plan;

static void print_plan(FILE *out, const void *subject) {
    const described_plan *described = subject;
    const surefft_plan *plan = described->plan;
    const sf_device *device = plan->devices.device;
    char token[SUREFFT_TOKEN_BYTES];
    sf_token_format(described->given, token);
    sf_print(out, "problem: %s\n", token);
    if (plan->devices.count == 1 && !plan->messenger) {
        sf_print(out, "device: %s", device->name);
        if (!device->backend) {
            fputs(" (assumed)", out);
        } else if (sf_devices_are_gpus(&plan->devices)) {
            sf_print(out, " (sm_%d)", device->target.architecture);
        }
        fputc('\n', out);
    }
    plan->node->kind->print(out, plan->node);
    if (described->kernels) {
        sf_print(out, "running on: %s\n", described->kernels);
    }
}

static const char *const kernel_names[] = {"compiled kernels", "the general kernel"};

sf_general_use sf_plan_general_use(const surefft_plan *plan) {
    sf_general_use all = {0};
    for (int i = 0; i < plan->devices.count && plan->text[1]; i++) {
        const sf_device *device = &plan->devices.device[i];
        const sf_general_use use = device->backend->general_use(device);
        all.expected |= use.expected;
        all.runs += use.runs;
    }
    return all;
}

/* A text must last as long as its plan, so there is one for each kind of kernel. */
static surefft_status create_texts(const surefft_problem *given, surefft_plan *plan) {
    const bool compiles = plan->devices.open && sf_devices_are_gpus(&plan->devices);
    for (int i = 0; i <= (compiles && plan->devices.device->compiling != SF_COMPILE_WAIT); i++) {
        const described_plan described = {plan, given, compiles ? kernel_names[i] : NULL};
        SF_TRY(sf_text_create(print_plan, &described, &plan->text[i]));
    }
    return SUREFFT_OK;
}

static void log_kernels(const surefft_plan *plan, bool general) {
    const char *token = strchr(plan->text[0], ' ') + 1;
    sf_log("%.*s is running on %s", (int)strcspn(token, "\n"), token, kernel_names[general]);
}

void sf_plan_note_kernels(const surefft_plan *plan, bool general) {
    if (plan->on_general != general &&
        atomic_exchange(&((surefft_plan *)plan)->on_general, general) != general) {
        log_kernels(plan, general);
    }
}

static surefft_status choose_compiling(uint32_t flags, surefft_plan *plan) {
    sf_devices *devices = &plan->devices;
    static const char *const words[] = {[SF_COMPILE_WAIT] = "wait",
                                        [SF_COMPILE_AS_NEEDED] = "",
                                        [SF_COMPILE_IN_BACKGROUND] = "background",
                                        [SF_COMPILE_NEVER] = "never"};
    sf_compiling compiling = (flags & SUREFFT_COMPILE_NEVER) / SUREFFT_COMPILE_AS_NEEDED;
    const char *setting = sf_devices_are_gpus(devices) ? getenv("SUREFFT_COMPILE") : NULL;
    if (setting && *setting) {
        for (compiling = 0; strcmp(setting, words[compiling]) != 0; compiling++) {
            if (compiling == SF_COMPILE_NEVER) {
                return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                               "SUREFFT_COMPILE is \"%.100s\"; set it to wait, background or never",
                               setting);
            }
        }
    }
    /* The general kernel cannot run code that it was not compiled with. */
    compiling = sf_problem_has_callbacks(&plan->problem) ? SF_COMPILE_WAIT : compiling;
    for (int i = 0; i < devices->count; i++) {
        devices->device[i].compiling = compiling;
    }
    return SUREFFT_OK;
}

/* Steps for host arrays are planned later, when the caller's values may be gone. */
static surefft_status keep_window(const surefft_problem *given, surefft_plan *plan) {
    if (given->window_count == 0) {
        return SUREFFT_OK;
    }
    SF_TRY(SF_NEW(plan->window, given->window_count));
    memcpy(plan->window, given->window_values, given->window_count * sizeof *plan->window);
    for (int axis = 0; axis < given->rank; axis++) {
        const double **values = &plan->problem.window_values[axis];
        *values = *values ? plan->window + (*values - given->window_values) : NULL;
    }
    return SUREFFT_OK;
}

static surefft_status split_problem(const surefft_problem *given, surefft_plan *plan) {
    const sf_messenger *messenger = plan->messenger;
    plan->split = (sf_split){.problem = &plan->problem,
                             .transposed = given->flags & SUREFFT_TRANSPOSED,
                             .over_ranks = messenger};
    SF_TRY(sf_split_create(&plan->split, messenger ? messenger->size : plan->devices.count,
                           given->grid));
    SF_TRY(SF_NEW(plan->part, plan->devices.count));
    for (int i = 0; i < plan->devices.count; i++) {
        sf_split_part(&plan->split, messenger ? messenger->rank : i, &plan->part[i]);
    }
    return SUREFFT_OK;
}

/* Measuring takes whole arrays on the GPU, which would break a memory limit. */
static surefft_status create_node(const surefft_problem *given, surefft_plan *plan) {
    const sf_device *device = plan->devices.device;
    const bool measures =
        given->flags & SUREFFT_MEASURE && plan->devices.open && !given->memory_limit;
    if (plan->messenger) {
        return sf_ranks_create(&plan->split, plan->part, device, plan->messenger, measures,
                               &plan->node);
    }
    return plan->devices.count > 1
               ? sf_list_create(&plan->split, plan->part, device, measures, &plan->node)
               : sf_node_create(&plan->problem, device, measures, &plan->node);
}

/* Scratch can be as large as the array. Where the two could never be on the GPU together, the plan
 * is for host arrays, and must not fail for want of much scratch that it will not use. */
static const char *why_no_scratch(const surefft_problem *given, const surefft_plan *plan) {
    if (given->flags & SUREFFT_CALLER_SCRATCH) {
        return "with SUREFFT_CALLER_SCRATCH";
    }
    const sf_devices *devices = &plan->devices;
    for (int i = 0; i < devices->count && sf_devices_are_gpus(devices) && !plan->messenger; i++) {
        const sf_problem *part = &plan->part[i].problem;
        const size_t total = devices->device[i].memory_bytes /
                             (size_t)sf_device_repeats(devices->device, devices->count, i);
        size_t bytes = plan->node->scratch_bytes;
        SF_FOR_SIDES(side, part) {
            bytes += sf_problem_partner(part, side) < side ? 0 : sf_part_layout(part, side).bytes;
        }
        if (given->memory_limit > 0 || (bytes > total && plan->node->scratch_bytes > total / 16)) {
            return given->memory_limit > 0 ? "with a memory_limit"
                                           : "for more than the GPU can hold";
        }
    }
    return NULL;
}

static void find_shortcuts(surefft_plan *plan) {
    const sf_problem *problem = &plan->problem;
    const sf_backend *backend = plan->devices.device->backend;
    if (plan->node->kind != &sf_passes_kind || plan->messenger || problem->convolution ||
        (plan->lacks_scratch && plan->node->scratch_bytes > 0) ||
        sf_problem_has_callbacks(problem)) {
        return;
    }
    sf_passes *passes = (sf_passes *)plan->node;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        sf_shortcut *shortcut = &plan->shortcut[direction];
        if (!problem->runs[direction] || !sf_problem_has_work(problem, direction)) {
            continue;
        }
        shortcut->in_place = problem->in_place;
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            const surefft_side side = sf_side_at(problem, direction, end);
            const int64_t scalar = sf_side_scalar_bytes(problem, side);
            shortcut->below[end] = (size_t)(problem->extent[side].below * scalar);
            shortcut->above[end] = (size_t)(problem->extent[side].above * scalar);
        }
        if (backend->find_shortcut && !plan->lacks_scratch) {
            backend->find_shortcut(passes->engine, &passes->program, direction, shortcut);
        }
    }
}

static surefft_status build(surefft_problem *given, surefft_plan *plan) {
    const bool dry = given->flags & SUREFFT_DRY_RUN;
    SF_TRY(sf_plan_keep_callbacks(given, plan));
    SF_TRY(sf_problem_create(given, &plan->problem));
    SF_TRY(keep_window(given, plan));
    /* Counting the cores would be a sixth of a small plan's time. A rank reports its count. */
    const bool one_thread = !plan->messenger && sf_cpu_useful_threads(&plan->problem) == 1;
    const int64_t threads = one_thread ? 1 : given->threads;
    SF_TRY(sf_devices_find(given->device, threads, dry, &plan->devices));
    SF_TRY(choose_compiling(given->flags, plan));
    sf_devices_note_limit(&plan->devices, given->workspace_limit > 0 || given->memory_limit > 0);
    SF_TRY(split_problem(given, plan));
    SF_TRY(sf_plan_check_callbacks(plan, plan->split.packs || given->memory_limit > 0));
    SF_TRY(dry ? SUREFFT_OK : sf_devices_open(&plan->devices));
    SF_TRY(create_node(given, plan));
    SF_TRY(create_texts(given, plan));
    if (dry) {
        return SUREFFT_OK;
    }
    plan->lacks_scratch = why_no_scratch(given, plan);
    SF_TRY(sf_node_load(plan->node, !plan->lacks_scratch));
    find_shortcuts(plan);
    plan->on_general = sf_plan_general_use(plan).expected;
    if (sf_devices_are_gpus(&plan->devices)) {
        log_kernels(plan, plan->on_general);
    }
    const sf_host_settings settings = {&plan->problem,      plan->devices.device,
                                       plan->devices.count, given->threads,
                                       given->memory_limit, plan->node->table_bytes};
    return sf_devices_are_gpus(&plan->devices) && !plan->messenger
               ? sf_host_create(&settings, &plan->host)
               : SUREFFT_OK;
}

surefft_status sf_plan_create(const surefft_problem *problem, sf_messenger *messenger,
                              surefft_plan **plan) {
    SF_TRY(sf_require(plan, "plan"));
    *plan = NULL;
    surefft_problem given;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_problem), "problem", problem, &given));
    surefft_plan *made;
    SF_TRY(SF_NEW(made, 1));
    made->messenger = messenger;
    const surefft_status status = build(&given, made);
    if (status == SUREFFT_OK) {
        *plan = made;
    } else {
        surefft_plan_destroy(made);
    }
    return status;
}

surefft_status surefft_plan_create(const surefft_problem *problem, surefft_plan **plan) {
    return sf_plan_create(problem, NULL, plan);
}

void surefft_plan_destroy(surefft_plan *plan) {
    if (!plan) {
        return;
    }
    /* Cleaning up after a failure must not replace its message. */
    sf_outcome earlier;
    sf_outcome_keep(&earlier, SUREFFT_ERROR_DEVICE);
    sf_host_destroy(plan->host);
    sf_node_destroy(plan->node);
    sf_devices_release(&plan->devices);
    sf_outcome_report(&earlier);
    free(plan->window);
    free(plan->callback[SF_LOAD]);
    free(plan->callback[SF_STORE]);
    free(plan->part);
    free(plan->text[0]);
    free(plan->text[1]);
    free(plan);
}

surefft_status surefft_plan_get_info(const surefft_plan *plan, surefft_plan_info *info) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_plan_info), "info", info));
    const sf_node *node = plan->node;
    const size_t each = node->table_bytes + (plan->lacks_scratch ? 0 : node->scratch_bytes);
    surefft_plan_info ours = {
        .table_bytes = node->table_bytes,
        .scratch_bytes = node->scratch_bytes,
        .tuned_seconds = node->tuning.tuned_seconds,
        .default_seconds = node->tuning.default_seconds,
        .held_bytes =
            plan->devices.open ? each * (size_t)plan->devices.count + sf_host_bytes(plan->host) : 0,
    };
    memcpy(ours.device, plan->devices.device->name, sizeof ours.device);
    for (int axis = 0; axis < plan->problem.rank; axis++) {
        ours.lengths[axis] =
            sf_has_axis(plan->problem.transformed, axis) ? plan->problem.length[axis] : 0;
    }
    if (plan->problem.frame) {
        ours.lengths[plan->problem.time_axis - 1] = 0;
    }
    sf_struct_write(SF_STRUCT(surefft_plan_info), info, &ours);
    return SUREFFT_OK;
}

surefft_status surefft_workspace(const surefft_problem *problem, surefft_plan_info *info) {
    surefft_problem given;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_problem), "problem", problem, &given));
    given.size = sizeof given;
    given.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    SF_TRY(surefft_plan_create(&given, &plan));
    const surefft_status status = surefft_plan_get_info(plan, info);
    surefft_plan_destroy(plan);
    return status;
}

const char *surefft_plan_text(const surefft_plan *plan) {
    return plan ? plan->text[plan->on_general] : "";
}

static void set_message(const char *text) {
    sf_set_message("%s", text);
}

const sf_shortcut *surefft_internal_shortcut(const surefft_plan *plan, surefft_side input) {
    return &plan->shortcut[input];
}

const sf_services *surefft_internal_services(void) {
    static const sf_services services = {set_message, sf_plan_create, sf_plan_get_part,
                                         sf_problem_is_strided, sf_process_cores};
    return &services;
}
