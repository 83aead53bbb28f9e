/* Looks for NVRTC 13 and then 12 in each usual place, and takes the first that can be used. */
#include "device/cuda/nvrtc.h"

#include "base/status.h"
#include "device/cuda/driver.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NEWEST_MAJOR = 13,
    OLDEST_MAJOR = 12,
    PLACES = 4,
    CANDIDATES = (NEWEST_MAJOR - OLDEST_MAJOR + 1) * PLACES,
    /* Earlier releases fuse two products by negative constants into one dp2a, and truncate a
     * constant such as -200 to fit it. Addresses then come out wrong, already in the PTX. */
    OLDEST_MINOR = 4
};

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value ? value : "";
}

static bool compiles(const sf_nvrtc *library) {
    void *program = NULL;
    if (library->nvrtcCreateProgram(&program, "", "empty.cu", 0, NULL, NULL) != 0) {
        return false;
    }
    const int result = library->nvrtcCompileProgram(program, 0, NULL);
    library->nvrtcDestroyProgram(&program);
    return result == 0;
}

/* SUREFFT_NVRTC, if it is set, is the only candidate. */
static void open_candidate(sf_nvrtc *library, int index) {
    const char *const homes[PLACES] = {"", setting("CUDA_HOME"), setting("CUDA_PATH"),
                                       "/usr/local/cuda"};
    const char *home = homes[index % PLACES];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", home, *home ? "/lib64/" : "",
             NEWEST_MAJOR - index / PLACES);
    const char *chosen = setting("SUREFFT_NVRTC");
    if (*chosen ? index == 0 : *home || index % PLACES == 0) {
        const bool whole = sf_nvrtc_open(library, *chosen ? chosen : path);
        /* libnvrtc-builtins may have another name or place, and then only a trial can tell. */
        library->broken = library->path && !whole && !*chosen && !compiles(library);
    }
}

surefft_status sf_nvrtc_adapt(const sf_nvrtc *library, int architecture, sf_compiler *found) {
    int best = 0;
    for (const int *known = library->architectures; *known && *known <= architecture; known++) {
        best = *known;
    }
    if (best == 0) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "NVRTC %d.%d cannot compile for a GPU as old as sm_%d; install NVRTC 12, or "
                       "use the device \"cpu\"",
                       library->major, library->minor, architecture);
    }
    if (library->major < OLDEST_MAJOR ||
        (library->major == OLDEST_MAJOR && library->minor < OLDEST_MINOR)) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "%s is NVRTC %d.%d, and those before 12.4 compile some kernels wrongly; set "
                       "SUREFFT_NVRTC to a later one, as from pip's nvidia-cuda-nvrtc-cu12, which "
                       "works with the same driver",
                       library->path, library->major, library->minor);
    }
    /* A driver runs the binaries of every NVRTC up to its own major version. */
    const int driver_major = sf_driver.version / 1000;
    if (library->major > driver_major) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "%s is NVRTC %d, but the driver is for CUDA %d; install NVRTC %d, or update "
                       "the driver",
                       library->path, library->major, driver_major, driver_major);
    }
    if (library->broken) {
        return SF_FAIL(
            SUREFFT_ERROR_NO_DEVICE,
            "%s cannot compile without libnvrtc-builtins.so.%d.%d; install that beside it",
            library->path, library->major, library->minor);
    }
    found->library = library;
    /* For a GPU that is newer than NVRTC, the driver finishes the job from PTX. */
    snprintf(found->option, sizeof found->option, "--gpu-architecture=%s_%d",
             best != architecture ? "compute" : "sm", best);
    return SUREFFT_OK;
}

surefft_status sf_nvrtc_find(int architecture, sf_compiler *found) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static sf_nvrtc libraries[CANDIDATES];
    /* Candidates that were passed over are not sought again, so that the choice stays the same. */
    static int passed;
    surefft_status status = SUREFFT_OK;
    found->library = NULL;
    pthread_mutex_lock(&lock);
    for (int index = 0; index < CANDIDATES && !found->library; index++) {
        sf_nvrtc *library = &libraries[index];
        if (!library->path && index >= passed) {
            open_candidate(library, index);
        }
        status = library->path ? sf_nvrtc_adapt(library, architecture, found) : status;
        passed = found->library && index > passed ? index : passed;
    }
    pthread_mutex_unlock(&lock);
    if (status != SUREFFT_OK || found->library) {
        return status;
    }
    const char *chosen = setting("SUREFFT_NVRTC");
    return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                   "NVRTC, which compiles the GPU's kernels, cannot be loaded (%s%s); install the "
                   "CUDA toolkit or its cuda-nvrtc package, set SUREFFT_NVRTC to the library's "
                   "path, or use the device \"cpu\"",
                   *chosen ? "SUREFFT_NVRTC is " : "looked for libnvrtc.so.13 and libnvrtc.so.12",
                   chosen);
}

void sf_nvrtc_describe_search(int architecture, char *text, size_t bytes) {
    snprintf(text, bytes, "NVRTC for sm_%d, driver %d\n%s\n%s\n%s\n%s", architecture,
             sf_driver.version, setting("SUREFFT_NVRTC"), setting("CUDA_HOME"),
             setting("CUDA_PATH"), setting("LD_LIBRARY_PATH"));
}
