/* Device names, and the entry points that tell what this machine has. */
#include "api/devices.h"

#include "api/structs.h"
#include "base/integers.h"
#include "base/status.h"
#include "cpu/engine.h"
#include "cpu/levels.h"
#include "cuda/engine.h"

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

surefft_status sf_device_find(const char *name, int64_t threads, bool dry, sf_device *device) {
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
                   "the device \"%.100s\" is not known; use auto, cpu or cuda:N, or for a dry run "
                   "an architecture such as sm_90",
                   name);
}

int surefft_gpu_count(void) {
    return sf_driver_load() == SUREFFT_OK ? sf_driver.device_count : 0;
}

surefft_status surefft_device_get_info(const char *device, surefft_device_info *info) {
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_device_info), "info", info));
    sf_device found;
    SF_TRY(sf_device_find(device, 0, false, &found));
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
