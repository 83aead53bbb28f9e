/* Device names, and the entry points that tell what this machine has. */
#include "api/devices.h"

#include "api/structs.h"
#include "base/arrays.h"
#include "base/integers.h"
#include "device/cpu/engine.h"
#include "device/cuda/engine.h"
#include "device/gpu/plan.h"

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    ASSUMED_ARCHITECTURE = 90
};

static surefft_status use_cpu(int64_t threads, sf_device *device) {
    *device = (sf_device){.backend = &sf_cpu_backend,
                          .memory = SUREFFT_MEMORY_HOST,
                          .target = sf_cpu_target(threads),
                          .name = "cpu"};
    return SUREFFT_OK;
}

static surefft_status use_gpu(int ordinal, sf_device *device) {
    *device =
        (sf_device){.backend = &sf_cuda_backend, .memory = SUREFFT_MEMORY_CUDA, .ordinal = ordinal};
    snprintf(device->name, sizeof device->name, "cuda:%d", ordinal);
    return sf_cuda_find(device);
}

static surefft_status assume_gpu(int architecture, sf_device *device) {
    *device = (sf_device){.memory = SUREFFT_MEMORY_CUDA};
    snprintf(device->name, sizeof device->name, "sm_%d", architecture);
    return sf_target_for_architecture(architecture, &device->target);
}

/* The number after a prefix, or -1 if the name is anything else. */
static int number_after(const char *name, const char *prefix) {
    if (strncmp(name, prefix, strlen(prefix)) != 0) {
        return -1;
    }
    const char *rest = name + strlen(prefix);
    int64_t number;
    return sf_read_integer(&rest, &number) && !*rest && number >= 0 && number <= INT32_MAX
               ? (int)number
               : -1;
}

static surefft_status find_one(const char *name, int64_t threads, bool dry, sf_device *device) {
    if (!name || strcmp(name, "auto") == 0) {
        const surefft_status status = use_gpu(0, device);
        return status == SUREFFT_ERROR_NO_DEVICE ? use_cpu(threads, device) : status;
    }
    if (strcmp(name, "cpu") == 0) {
        return use_cpu(threads, device);
    }
    const int ordinal = strcmp(name, "cuda") == 0 ? 0 : number_after(name, "cuda:");
    if (ordinal >= 0) {
        const surefft_status status = use_gpu(ordinal, device);
        return status == SUREFFT_ERROR_NO_DEVICE && dry ? assume_gpu(ASSUMED_ARCHITECTURE, device)
                                                        : status;
    }
    if (dry && number_after(name, "sm_") >= 0) {
        return assume_gpu(number_after(name, "sm_"), device);
    }
    return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                   "the device \"%.100s\" is not known; use auto, cpu, cuda:N, a list such as "
                   "cuda:0,cuda:1, or for a dry run an architecture such as sm_90",
                   name);
}

/* Reads the entry of a list at *cursor, and moves past it and its comma. */
static surefft_status find_listed(const char *list, const char **cursor, bool dry,
                                  sf_device *device) {
    char name[32];
    const size_t length = strcspn(*cursor, ",");
    snprintf(name, sizeof name, "%.*s", (int)(length < sizeof name ? length : sizeof name),
             *cursor);
    *cursor += length + 1;
    if (number_after(name, "cuda:") < 0 && number_after(name, "sm_") < 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the device list \"%.100s\" has the entry \"%s\"; list only GPUs, as in "
                       "cuda:0,cuda:1",
                       list, name);
    }
    return find_one(name, 0, dry, device);
}

surefft_status sf_devices_find(const char *name, int64_t threads, bool dry, sf_devices *devices) {
    size_t count = 1;
    for (const char *letter = name; letter && *letter; letter++) {
        count += *letter == ',';
    }
    if (count > SF_MOST_DEVICES) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the device list has %zu entries; use at most %d",
                       count, SF_MOST_DEVICES);
    }
    SF_TRY(SF_NEW(devices->device, count));
    for (const char *cursor = name; (size_t)devices->count < count; devices->count++) {
        sf_device *device = &devices->device[devices->count];
        SF_TRY(count > 1 ? find_listed(name, &cursor, dry, device)
                         : find_one(name, threads, dry, device));
    }
    return SUREFFT_OK;
}

static atomic_bool may_count_loads;

/* In a child of fork, the lock of the loader's list may belong to a thread that the child lacks. */
static void stop_counting_loads(void) {
    may_count_loads = false;
}

static void start_counting_loads(void) {
    may_count_loads = pthread_atfork(NULL, NULL, stop_counting_loads) == 0;
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    return 1;
}

/* To find that the driver is absent, the loader searches its folders, which takes longer than a
 * small plan does. That answer holds until another library is loaded. */
static bool has_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_ullong loads_when_absent;
    pthread_once(&once, start_counting_loads);
    if (!may_count_loads) {
        return sf_driver_is_present();
    }
    unsigned long long loads = 0;
    dl_iterate_phdr(read_load_count, &loads);
    const bool present = loads != loads_when_absent && sf_driver_is_present();
    if (!present && !sf_driver_has_forked()) {
        loads_when_absent = loads;
    }
    return present;
}

void sf_devices_note_limit(sf_devices *devices, bool has_limit) {
    for (int i = 0; i < devices->count; i++) {
        devices->device[i].no_extra_memory = has_limit;
    }
}

surefft_status sf_devices_open(sf_devices *devices) {
    for (int i = 0; i < devices->count; i++) {
        SF_TRY(SF_DEVICE(open, &devices->device[i]));
    }
    devices->near_gpus = sf_devices_are_gpus(devices) || has_driver();
    devices->open = true;
    return SUREFFT_OK;
}

void sf_devices_release(sf_devices *devices) {
    for (int i = 0; i < devices->count && devices->device[i].state; i++) {
        devices->device[i].backend->close(&devices->device[i]);
    }
    free(devices->device);
}

surefft_status sf_devices_check_open(const sf_devices *devices) {
    return devices->open ? SUREFFT_OK
                         : SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                                   "the plan was made with SUREFFT_DRY_RUN, so it can only be "
                                   "inspected; plan again without that flag");
}

surefft_status sf_devices_wait(const sf_devices *devices) {
    SF_TRY(sf_devices_check_open(devices));
    for (int i = 0; i < devices->count; i++) {
        SF_TRY(SF_DEVICE(wait, &devices->device[i]));
    }
    return SUREFFT_OK;
}

int surefft_gpu_count(void) {
    return sf_driver_device_count();
}

surefft_status surefft_device_get_info(const char *device, surefft_device_info *info) {
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_device_info), "info", info));
    sf_devices found = {0};
    surefft_device_info ours = SUREFFT_INIT(surefft_device_info);
    surefft_status status = sf_devices_find(device, 0, false, &found);
    status = status ? status : found.device->backend->describe(found.device, &ours);
    if (status == SUREFFT_OK) {
        memcpy(ours.device, found.device->name, sizeof ours.device);
        sf_struct_write(SF_STRUCT(surefft_device_info), info, &ours);
    }
    sf_devices_release(&found);
    return status;
}

const char *surefft_version(void) {
    return SF_VERSION;
}
