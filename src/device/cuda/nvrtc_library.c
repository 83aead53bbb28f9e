/* Calls NVRTC. */
#include "device/cuda/nvrtc_library.h"

#include "base/integers.h"
#include "base/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NVRTC_OUT_OF_MEMORY = 1
};

/* NVRTC opens this companion by its bare name, which fails in a toolkit that is off the loader's
 * path unless the file is loaded already. */
static bool open_builtins(const sf_nvrtc *library) {
    const char *slash = strrchr(library->path, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - library->path) : 0, library->path, library->major,
             library->minor);
    return dlopen(path, RTLD_LAZY);
}

bool sf_nvrtc_open(sf_nvrtc *library, const char *path) {
    void *handle = dlopen(path, RTLD_LAZY);
    bool complete = handle;
#define FIND(name, parameters)                                                                     \
    *(void **)&library->name = complete ? dlsym(handle, #name) : NULL;                             \
    complete = library->name;
    SF_NVRTC_FUNCTIONS(FIND)
#undef FIND
    int count = 0;
    Dl_info file;
    if (complete && library->nvrtcVersion(&library->major, &library->minor) == 0 &&
        library->nvrtcGetNumSupportedArchs(&count) == 0 &&
        count < SF_COUNT(library->architectures) &&
        library->nvrtcGetSupportedArchs(library->architectures) == 0 &&
        dladdr(*(void **)&library->nvrtcVersion, &file)) {
        library->path = file.dli_fname;
    }
    return library->path && open_builtins(library);
}

static surefft_status status_of(int result) {
    return result == NVRTC_OUT_OF_MEMORY ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_DEVICE;
}

static surefft_status fetch(void *program, int (*get_size)(void *, size_t *),
                            int (*get)(void *, char *), sf_blob *blob) {
    *blob = (sf_blob){0};
    int result = get_size(program, &blob->bytes);
    if (result == 0 && !(blob->data = calloc(blob->bytes + 1, 1))) {
        return SF_OUT_OF_MEMORY(blob->bytes, "a compiled kernel");
    }
    result = result ? result : get(program, blob->data);
    if (result != 0) {
        free(blob->data);
        blob->data = NULL;
        return SF_FAIL(status_of(result),
                       "NVRTC did not hand over its output (error %d); try again", result);
    }
    return SUREFFT_OK;
}

static surefft_status build(const sf_nvrtc *library, const sf_nvrtc_job *job, void *program,
                            sf_blob *binary) {
    /* From 12.9 NVRTC has a cache of its own, which would only repeat ours. */
    const bool caches = library->major > 12 || library->minor >= 9;
    const char *const options[] = {job->target, SF_NVRTC_STANDARD, SF_NVRTC_SPACE,
                                   job->contracts ? "--fmad=true" : "--fmad=false", "--no-cache"};
    const int result = library->nvrtcCompileProgram(program, SF_COUNT(options) - !caches, options);
    if (result == 0) {
        return strstr(job->target, "=compute_")
                   ? fetch(program, library->nvrtcGetPTXSize, library->nvrtcGetPTX, binary)
                   : fetch(program, library->nvrtcGetCUBINSize, library->nvrtcGetCUBIN, binary);
    }
    sf_blob log;
    SF_TRY(fetch(program, library->nvrtcGetProgramLogSize, library->nvrtcGetProgramLog, &log));
    sf_set_message("%s could not compile a kernel (error %d); if its installation is whole, please "
                   "report this: %s",
                   library->path, result, log.data);
    free(log.data);
    return status_of(result);
}

surefft_status sf_nvrtc_compile(const sf_nvrtc *library, const sf_nvrtc_job *job, sf_blob *binary) {
    void *program = NULL;
    const int result = library->nvrtcCreateProgram(
        &program, job->source, "surefft.cu", job->file_count, job->file_texts, job->file_names);
    if (result != 0) {
        return SF_FAIL(status_of(result), "nvrtcCreateProgram failed with error %d", result);
    }
    const surefft_status status = build(library, job, program, binary);
    library->nvrtcDestroyProgram(&program);
    return status;
}
