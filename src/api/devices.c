/* Device names, and the entry points that tell what this machine has. */
#include "api/devices.h"

#include "api/structs.h"
#include "base/integers.h"
#include "base/status.h"
#include "cpu/engine.h"
#include "cpu/levels.h"
#include "cuda/engine.h"

#include <stdlib.h>
#include <string.h>

enum {
    ASSUMED_ARCHITECTURE = 90
};

static surefft_status use_cpu(int64_t threads, sf_device *device) {
    *device =
        (sf_device){.backend = &sf_cpu_backend, .target = sf_cpu_target(threads), .name = "cpu"};
    return SUREFFT_OK;
}

static surefft_status use_gpu(int ordinal, sf_device *device) {
    *device = (sf_device){.backend = &sf_cuda_backend, .ordinal = ordinal};
    snprintf(device->name, sizeof device->name, "cuda:%d", ordinal);
    return sf_cuda_target(ordinal, &device->target);
}

static surefft_status assume_gpu(int architecture, sf_device *device) {
    *device = (sf_device){0};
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

surefft_status sf_devices_find(const char *name, int64_t threads, bool dry, sf_device *first,
                               sf_team *team) {
    size_t count = 1;
    for (const char *letter = name; letter && *letter; letter++) {
        count += *letter == ',';
    }
    if (count > SF_MOST_GPUS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the device list has %zu entries; use at most %d",
                       count, SF_MOST_GPUS);
    }
    *team = (sf_team){0, calloc(count, sizeof *team->gpu)};
    if (!team->gpu) {
        return SF_OUT_OF_MEMORY(count * sizeof *team->gpu, "the plan");
    }
    const char *cursor = name;
    for (size_t index = 0; index < count; index++) {
        sf_device later;
        sf_device *device = index == 0 ? first : &later;
        SF_TRY(count > 1 ? find_listed(name, &cursor, dry, device)
                         : find_one(name, threads, dry, device));
        team->gpu[index] = (sf_gpu){.ordinal = device->ordinal, .target = device->target};
        memcpy(team->gpu[index].name, device->name, sizeof device->name);
        team->count += device->target.gpu;
    }
    return SUREFFT_OK;
}

int surefft_gpu_count(void) {
    return sf_driver_load() == SUREFFT_OK ? sf_driver.device_count : 0;
}

surefft_status surefft_device_get_info(const char *device, surefft_device_info *info) {
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_device_info), "info", info));
    sf_device found;
    sf_team team = {0};
    const surefft_status status = sf_devices_find(device, 0, false, &found, &team);
    free(team.gpu);
    SF_TRY(status);
    surefft_device_info ours = SUREFFT_INIT(surefft_device_info);
    memcpy(ours.device, found.name, sizeof ours.device);
    if (found.target.gpu) {
        SF_TRY(sf_cuda_describe(found.ordinal, &ours));
    } else {
        sf_cpu_describe(&ours);
    }
    sf_struct_write(SF_STRUCT(surefft_device_info), info, &ours);
    return SUREFFT_OK;
}

const char *surefft_version(void) {
    return SF_VERSION;
}
