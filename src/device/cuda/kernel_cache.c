/* From a specification to a kernel that can be launched: memory, then disk, then NVRTC. */
#include "device/cuda/kernel_cache.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/pool.h"
#include "device/cuda/compiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_IDLE_BYTES = 16 << 20 /* a few hundred kernels */
};

struct sf_kernel {
    sf_kernel_spec spec; /* its subject is the copy below */
    sf_context context;
    cu_module module;
    cu_function function;
    size_t bytes;
    int processors;
    int users;
    sf_kernel *next;
    char subject[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sf_kernel *loaded; /* the latest to be used first */

static bool is_same(const sf_kernel_spec *a, const sf_kernel_spec *b) {
    return a->print == b->print && a->subject_bytes == b->subject_bytes &&
           memcmp(a->subject, b->subject, a->subject_bytes) == 0;
}

static sf_kernel *find_loaded(const sf_context *context, const sf_kernel_spec *spec) {
    pthread_mutex_lock(&lock);
    sf_kernel **link = &loaded;
    while (*link && ((*link)->context.id != context->id || !is_same(&(*link)->spec, spec))) {
        link = &(*link)->next;
    }
    sf_kernel *found = *link;
    if (found) {
        found->users++;
        *link = found->next;
        found->next = loaded;
        loaded = found;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

/* A context that is gone took its modules with it. */
static void unload(sf_kernel *kernel) {
    sf_visit visit;
    if (kernel->module && sf_context_is_alive(&kernel->context) &&
        sf_context_enter(&kernel->context, &visit) == SUREFFT_OK) {
        sf_driver.cuModuleUnload(kernel->module);
        sf_context_leave(&visit);
    }
    free(kernel);
}

void sf_kernel_release(sf_kernel *kernel) {
    sf_kernel *evicted = NULL;
    size_t idle_bytes = 0;
    pthread_mutex_lock(&lock);
    kernel->users--;
    for (sf_kernel **link = &loaded; *link;) {
        sf_kernel *entry = *link;
        idle_bytes += entry->users == 0 ? entry->bytes : 0;
        if (entry->users == 0 && idle_bytes > MOST_IDLE_BYTES) {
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
        evicted = next;
    }
}

static surefft_status load_module(sf_kernel *kernel, sf_blob binary) {
    SF_TRY(SF_CUDA(cuDeviceGetAttribute, &kernel->processors, CU_DEVICE_PROCESSORS,
                   kernel->context.ordinal));
    SF_TRY(SF_CUDA(cuModuleLoadData, &kernel->module, binary.data));
    SF_TRY(SF_CUDA(cuModuleGetFunction, &kernel->function, kernel->module, kernel->spec.name));
    SF_TRY(SF_CUDA(cuFuncSetAttribute, kernel->function, CU_FUNCTION_CARVE_OUT,
                   kernel->spec.carve_out));
    return SF_CUDA(cuFuncSetAttribute, kernel->function, CU_FUNCTION_DYNAMIC_SHARED_BYTES,
                   kernel->spec.shared_bytes);
}

static surefft_status load(const sf_context *context, const sf_kernel_spec *spec, sf_blob binary,
                           sf_kernel **result) {
    sf_kernel *kernel = malloc(sizeof *kernel + spec->subject_bytes);
    if (!kernel) {
        return SF_OUT_OF_MEMORY(sizeof *kernel, "a kernel");
    }
    *kernel = (sf_kernel){.spec = *spec, .context = *context, .bytes = binary.bytes, .users = 1};
    kernel->spec.subject = memcpy(kernel->subject, spec->subject, spec->subject_bytes);
    const surefft_status status = load_module(kernel, binary);
    if (status != SUREFFT_OK) {
        unload(kernel);
        return status;
    }
    pthread_mutex_lock(&lock);
    kernel->next = loaded;
    loaded = *result = kernel;
    pthread_mutex_unlock(&lock);
    return SUREFFT_OK;
}

/* A kernel that is not in memory. */
typedef struct {
    int architecture;
    const sf_kernel_spec *spec;
    sf_kernel **result;
    sf_blob binary;
    sf_outcome outcome;
} order;

static surefft_status make_key(const order *wanted, bool load_compiler, const char *source,
                               char **key) {
    sf_compiler_identity identity;
    SF_TRY(sf_compiler_identify(wanted->architecture, load_compiler, &identity));
    if (asprintf(key, "%s\n%s", identity.text, source) < 0) {
        return SF_OUT_OF_MEMORY(strlen(source), "a kernel's source");
    }
    return SUREFFT_OK;
}

static surefft_status read_or_compile(order *wanted, const char *source) {
    char *key;
    SF_TRY(make_key(wanted, false, source, &key));
    wanted->binary = sf_disk_cache_read(key);
    free(key);
    if (wanted->binary.data) {
        return SUREFFT_OK;
    }
    /* The NVRTC that is really loaded may not be the one that the cache remembered. */
    SF_TRY(make_key(wanted, true, source, &key));
    const surefft_status status = sf_compile(wanted->architecture, source, &wanted->binary);
    if (status == SUREFFT_OK) {
        sf_disk_cache_write(key, wanted->binary);
    }
    free(key);
    return status;
}

static void obtain_binary(void *orders, int64_t index, int worker) {
    (void)worker;
    order *wanted = (order *)orders + index;
    char *source;
    surefft_status status = sf_text_create(wanted->spec->print, wanted->spec->subject, &source);
    if (status == SUREFFT_OK) {
        status = read_or_compile(wanted, source);
        free(source);
    }
    sf_outcome_keep(&wanted->outcome, status);
}

surefft_status sf_kernels_acquire(const sf_context *context, int architecture,
                                  const sf_kernel_spec *specs, int count, sf_kernel **kernels) {
    order *orders;
    SF_TRY(SF_NEW(orders, count));
    int missing = 0;
    for (int i = 0; i < count; i++) {
        kernels[i] = find_loaded(context, &specs[i]);
        if (!kernels[i]) {
            orders[missing++] =
                (order){.architecture = architecture, .spec = &specs[i], .result = &kernels[i]};
        }
    }
    sf_parallel_for(missing, sf_core_count(), obtain_binary, orders);
    surefft_status status = SUREFFT_OK;
    for (order *next = orders; next < orders + missing; next++) {
        status = status ? status : sf_outcome_report(&next->outcome);
        status = status ? status : load(context, next->spec, next->binary, next->result);
        free(next->binary.data);
    }
    free(orders);
    return status;
}

cu_function sf_kernel_function(const sf_kernel *kernel) {
    return kernel->function;
}

surefft_status sf_kernel_launch(const sf_kernel *kernel, int64_t blocks, void *arguments,
                                sf_start start) {
    const cu_launch launch = {
        .grid = {(unsigned)blocks, 1, 1},
        .block = {(unsigned)kernel->spec.threads, 1, 1},
        .shared_bytes = (unsigned)kernel->spec.shared_bytes,
        .stream = start.stream,
        .attributes = &(cu_launch_attribute){.id = CU_LAUNCH_EARLY, .value = 1},
        .attribute_count = start.early,
    };
    return SF_CUDA(cuLaunchKernelEx, &launch, kernel->function, &arguments, NULL);
}

surefft_status sf_kernel_launch_pass(const sf_kernel *kernel, const sf_tile *tile,
                                     sf_arguments *arguments, sf_start start) {
    arguments->lookahead = (int64_t)kernel->processors * tile->blocks * tile->lines;
    for (arguments->first_line = 0; arguments->first_line < arguments->line_count;) {
        const int64_t left = arguments->line_count - arguments->first_line;
        const int64_t blocks = sf_min(sf_divide_up(left, tile->lines), INT32_MAX);
        SF_TRY(sf_kernel_launch(kernel, blocks, arguments, start));
        arguments->first_line += blocks * tile->lines;
    }
    return SUREFFT_OK;
}
