/* Loads one NVRTC library, and compiles a source with it. */
#include "device/cuda/nvrtc_library.h"

#include "base/integers.h"
#include "base/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NVRTC_OUT_OF_MEMORY = 1,
    NVRTC_MISTAKE_IN_SOURCE = 6
};

/* NVRTC opens libnvrtc-builtins by its bare name, which fails in a toolkit that is off the loader's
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

surefft_status sf_nvrtc_fetch(void *program, int (*get_size)(void *, size_t *),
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
                       "the compiler did not hand over its output (error %d); try again", result);
    }
    return SUREFFT_OK;
}

static surefft_status explain(const sf_nvrtc *library, const sf_nvrtc_job *job, void *program,
                              int result) {
    sf_blob log;
    SF_TRY(sf_nvrtc_fetch(program, library->nvrtcGetProgramLogSize, library->nvrtcGetProgramLog,
                          &log));
    const surefft_status status =
        job->has_callbacks && result == NVRTC_MISTAKE_IN_SOURCE
            ? SF_FAIL(SUREFFT_ERROR_ARGUMENT, "a callback does not compile: %s", log.data)
            : SF_FAIL(
                  status_of(result),
                  "%s could not compile a kernel (error %d); if its installation is whole, please "
                  "report this: %s",
                  library->path, result, log.data);
    free(log.data);
    return status;
}

static surefft_status build(const sf_nvrtc *library, const sf_nvrtc_job *job, void *program,
                            sf_blob *binary) {
    /* Warnings would only push an error out of the message. */
    const char *options[7] = {job->target, SF_NVRTC_STANDARD, SF_NVRTC_SPACE, "--disable-warnings",
                              job->contracts ? "--fmad=true" : "--fmad=false"};
    int count = 5;
    /* From 12.9 NVRTC has a cache of its own, which would only repeat ours. */
    if (library->major > 12 || library->minor >= 9) {
        options[count++] = "--no-cache";
    }
    if (job->is_linked) {
        options[count++] = "--dlink-time-opt";
    }
    const int result = library->nvrtcCompileProgram(program, count, options);
    if (result != 0) {
        return explain(library, job, program, result);
    }
    return job->is_linked
               ? sf_nvrtc_fetch(program, library->nvrtcGetLTOIRSize, library->nvrtcGetLTOIR, binary)
           : sf_nvrtc_gives_ptx(job->target)
               ? sf_nvrtc_fetch(program, library->nvrtcGetPTXSize, library->nvrtcGetPTX, binary)
               : sf_nvrtc_fetch(program, library->nvrtcGetCUBINSize, library->nvrtcGetCUBIN,
                                binary);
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
