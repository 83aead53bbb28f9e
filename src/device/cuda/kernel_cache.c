/* From a specification to a kernel that can be launched: memory, then disk, then NVRTC. */
#include "device/cuda/kernel_cache.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/pool.h"
#include "device/cuda/compilation.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_IDLE_BYTES = 16 << 20, /* a few hundred kernels */
    /* What a kernel counts for until it is loaded. It may hold a binary by then. */
    UNLOADED_BYTES = 8 << 10
};

struct sf_kernel {
    sf_compilation compilation; /* its specification's subject is the copy below */
    sf_context context;
    pthread_mutex_t loading;
    cu_module module;
    _Atomic(cu_function) function;
    atomic_size_t bytes;
    atomic_bool used;
    int processors;
    int users;
    sf_kernel *next;
    _Alignas(int64_t) char subject[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sf_kernel *known; /* the latest to be found first */

static bool is_same(const sf_kernel *kernel, const sf_context *context, const sf_kernel_spec *b) {
    const sf_kernel_spec *a = &kernel->compilation.spec;
    return kernel->context.id == context->id && a->print == b->print &&
           a->subject_bytes == b->subject_bytes &&
           memcmp(a->subject, b->subject, a->subject_bytes) == 0;
}

static sf_kernel *create(const sf_context *context, int architecture, const sf_kernel_spec *spec) {
    sf_kernel *kernel = calloc(1, sizeof *kernel + spec->subject_bytes);
    if (kernel) {
        kernel->compilation.architecture = architecture;
        kernel->compilation.spec = *spec;
        kernel->compilation.spec.subject =
            memcpy(kernel->subject, spec->subject, spec->subject_bytes);
        kernel->context = *context;
        kernel->bytes = UNLOADED_BYTES;
        pthread_mutex_init(&kernel->loading, NULL);
    }
    return kernel;
}

surefft_status sf_kernel_find(const sf_context *context, int architecture,
                              const sf_kernel_spec *spec, sf_kernel **kernel) {
    pthread_mutex_lock(&lock);
    sf_kernel **link = &known;
    while (*link && !is_same(*link, context, spec)) {
        link = &(*link)->next;
    }
    sf_kernel *found = *kernel = *link ? *link : create(context, architecture, spec);
    if (found) {
        found->users++;
        *link = found->next;
        found->next = known;
        known = found;
    }
    pthread_mutex_unlock(&lock);
    return found ? SUREFFT_OK : SF_OUT_OF_MEMORY(sizeof *found, "a kernel");
}

/* A context that is gone took its modules with it. */
static void unload(sf_kernel *kernel) {
    sf_visit visit;
    if (kernel->module && sf_context_is_alive(&kernel->context) &&
        sf_context_enter(&kernel->context, &visit) == SUREFFT_OK) {
        sf_driver.cuModuleUnload(kernel->module);
        sf_context_leave(&visit);
    }
    kernel->module = NULL;
}

void sf_kernel_release(sf_kernel *kernel) {
    sf_kernel *evicted = NULL;
    size_t idle_bytes = 0;
    pthread_mutex_lock(&lock);
    kernel->users--;
    for (sf_kernel **link = &known; *link;) {
        sf_kernel *entry = *link;
        idle_bytes += entry->users == 0 ? entry->bytes : 0;
        if (entry->users == 0 && idle_bytes > MOST_IDLE_BYTES &&
            sf_compilation_withdraw(&entry->compilation)) {
            *link = entry->next;
            entry->next = evicted;
            evicted = entry;
        } else {
            link = &entry->next;
        }
    }
    pthread_mutex_unlock(&lock);
    while (evicted) {
        sf_kernel *next = evicted->next;
        unload(evicted);
        pthread_mutex_destroy(&evicted->loading);
        free(evicted);
        evicted = next;
    }
}

static surefft_status load_module(sf_kernel *kernel, sf_blob binary) {
    const sf_kernel_spec *spec = &kernel->compilation.spec;
    cu_function function;
    SF_TRY(SF_CUDA(cuDeviceGetAttribute, &kernel->processors, CU_DEVICE_PROCESSORS,
                   kernel->context.ordinal));
    SF_TRY(SF_CUDA(cuModuleLoadData, &kernel->module, binary.data));
    SF_TRY(SF_CUDA(cuModuleGetFunction, &function, kernel->module, spec->name));
    SF_TRY(SF_CUDA(cuFuncSetAttribute, function, CU_FUNCTION_CARVE_OUT, spec->carve_out));
    SF_TRY(SF_CUDA(cuFuncSetAttribute, function, CU_FUNCTION_DYNAMIC_SHARED_BYTES,
                   spec->shared_bytes));
    kernel->bytes = binary.bytes;
    kernel->function = function;
    return SUREFFT_OK;
}

/* Loads the binary, if there is one. The kernel's lock must be held. */
static surefft_status load_binary(sf_kernel *kernel) {
    const sf_blob binary = sf_compilation_take(&kernel->compilation);
    const surefft_status status =
        binary.data && !kernel->function ? load_module(kernel, binary) : SUREFFT_OK;
    free(binary.data);
    if (status != SUREFFT_OK) {
        unload(kernel);
    }
    return status;
}

bool sf_kernel_is_ready(const sf_kernel *kernel) {
    return kernel->compilation.progress == SF_FINISHED;
}

surefft_status sf_kernel_load_if_ready(sf_kernel *kernel, bool reads_disk) {
    const bool ready = reads_disk || sf_kernel_is_ready(kernel);
    if (kernel->function || !ready || pthread_mutex_trylock(&kernel->loading) != 0) {
        return SUREFFT_OK;
    }
    surefft_status status = sf_compilation_finish(&kernel->compilation, false);
    status = status ? status : load_binary(kernel);
    pthread_mutex_unlock(&kernel->loading);
    return status;
}

/* A kernel that is not loaded, and how its compilation went. */
typedef struct {
    sf_kernel *kernel;
    sf_outcome outcome;
} order;

/* Another thread may have loaded the kernel meanwhile. Its lock must be held. */
static surefft_status compile_unless_loaded(sf_kernel *kernel) {
    return kernel->function ? SUREFFT_OK : sf_compilation_finish(&kernel->compilation, true);
}

static void compile_order(void *orders, int64_t index, int worker) {
    (void)worker;
    order *wanted = (order *)orders + index;
    pthread_mutex_lock(&wanted->kernel->loading);
    sf_outcome_keep(&wanted->outcome, compile_unless_loaded(wanted->kernel));
    pthread_mutex_unlock(&wanted->kernel->loading);
}

/* It compiles again only if another thread has taken the binary, and failed to load it. */
static surefft_status load_order(const order *wanted) {
    SF_TRY(sf_outcome_report(&wanted->outcome));
    pthread_mutex_lock(&wanted->kernel->loading);
    surefft_status status = compile_unless_loaded(wanted->kernel);
    status = status ? status : load_binary(wanted->kernel);
    pthread_mutex_unlock(&wanted->kernel->loading);
    return status;
}

surefft_status sf_kernels_load(sf_kernel *const *kernels, int count) {
    order *orders;
    SF_TRY(SF_NEW(orders, count));
    int missing = 0;
    for (int i = 0; i < count; i++) {
        if (kernels[i] && !kernels[i]->function) {
            orders[missing++].kernel = kernels[i];
        }
    }
    sf_parallel_for(missing, sf_core_count(), compile_order, orders);
    surefft_status status = SUREFFT_OK;
    for (int i = 0; i < missing && status == SUREFFT_OK; i++) {
        status = load_order(&orders[i]);
    }
    free(orders);
    return status;
}

void sf_kernel_request(sf_kernel *kernel, double lost_seconds) {
    sf_compilation_request(&kernel->compilation, lost_seconds);
}

double sf_kernel_loss_after_failure(const sf_kernel *kernel) {
    return kernel->function ? 0 : sf_compilation_loss_after_failure(&kernel->compilation);
}

bool sf_kernel_note_use(sf_kernel *kernel) {
    return atomic_exchange(&kernel->used, true);
}

cu_function sf_kernel_function(const sf_kernel *kernel) {
    return kernel->function;
}

/* In a graph, kernels that start early were measured to be no faster, and some much slower. */
static surefft_status add_to_draft(const sf_kernel *kernel, int64_t blocks, void *arguments,
                                   sf_graph_draft *draft) {
    const sf_kernel_spec *spec = &kernel->compilation.spec;
    const cu_kernel_node node = {.function = kernel->function,
                                 .grid = {(unsigned)blocks, 1, 1},
                                 .block = {(unsigned)spec->threads, 1, 1},
                                 .shared_bytes = (unsigned)spec->shared_bytes,
                                 .arguments = &arguments};
    const cu_node before = draft->last;
    return SF_CUDA(cuGraphAddKernelNode, &draft->last, draft->graph, before ? &before : NULL,
                   before != NULL, &node);
}

surefft_status sf_kernel_launch(const sf_kernel *kernel, int64_t blocks, void *arguments,
                                sf_start start) {
    const sf_kernel_spec *spec = &kernel->compilation.spec;
    if (start.draft) {
        return add_to_draft(kernel, blocks, arguments, start.draft);
    }
    cu_launch_attribute attributes[] = {{CU_LAUNCH_EARLY, {{1}}},
                                        {CU_LAUNCH_CLUSTER, {{start.cluster, 1, 1}}}};
    const cu_launch launch = {
        .grid = {(unsigned)blocks, 1, 1},
        .block = {(unsigned)(start.threads ? start.threads : spec->threads), 1, 1},
        .shared_bytes = (unsigned)(start.threads ? start.shared_bytes : spec->shared_bytes),
        .stream = start.stream,
        .attributes = attributes + !start.early,
        .attribute_count = (unsigned)(start.early + (start.cluster > 1)),
    };
    return SF_CUDA(cuLaunchKernelEx, &launch, kernel->function, &arguments, NULL);
}

surefft_status sf_kernel_launch_pass(const sf_kernel *kernel, const sf_tile *tile,
                                     sf_arguments *arguments, sf_start start) {
    const int sections = sf_tile_sections(tile);
    arguments->lookahead = (int64_t)kernel->processors * tile->blocks * tile->lines;
    for (arguments->first_line = 0; arguments->first_line < arguments->line_count;) {
        const int64_t left = arguments->line_count - arguments->first_line;
        const int64_t tiles = sf_min(sf_divide_up(left, tile->lines), INT32_MAX / sections);
        SF_TRY(sf_kernel_launch(kernel, tiles * sections, arguments, start));
        arguments->first_line += tiles * tile->lines;
    }
    return SUREFFT_OK;
}
