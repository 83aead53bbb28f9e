/* Finds the nvJitLink that belongs to the NVRTC in use, and calls it. */
#include "device/cuda/linker.h"

#include "base/integers.h"
#include "base/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each is exported as __nvJitLink<name>_<major>_0 by every release of that major version. */
#define FUNCTIONS(X)                                                                               \
    X(Create, (void **, uint32_t, const char *const *))                                            \
    X(Destroy, (void **))                                                                          \
    X(AddData, (void *, int, const void *, size_t, const char *))                                  \
    X(Complete, (void *))                                                                          \
    X(GetErrorLogSize, (void *, size_t *))                                                         \
    X(GetErrorLog, (void *, char *))                                                               \
    X(GetLinkedCubinSize, (void *, size_t *))                                                      \
    X(GetLinkedCubin, (void *, char *))                                                            \
    X(GetLinkedPtxSize, (void *, size_t *))                                                        \
    X(GetLinkedPtx, (void *, char *))

enum {
    ANY_INPUT = 10 /* NVRTC's LTO-IR and nvcc's fatbins are told apart by their contents */
};

typedef struct {
#define MEMBER(name, parameters) int(*name) parameters; // NOLINT: not expressions
    FUNCTIONS(MEMBER)
#undef MEMBER
} linker;

/* A linker reads no LTO-IR that is newer than itself, so the one beside NVRTC comes first. The
 * wheels for CUDA 12 have a folder for each library. */
static void *open_library(const sf_nvrtc *nvrtc) {
    static const char *const places[] = {"", "../../nvjitlink/lib/"};
    const char *slash = strrchr(nvrtc->path, '/');
    void *library = NULL;
    for (int i = 0; i <= SF_COUNT(places) && !library; i++) {
        const bool beside = slash && i < SF_COUNT(places);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%slibnvJitLink.so.%d",
                 beside ? (int)(slash + 1 - nvrtc->path) : 0, nvrtc->path, beside ? places[i] : "",
                 nvrtc->major);
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

static surefft_status load(const sf_nvrtc *nvrtc, linker *found) {
    void *library = open_library(nvrtc);
    bool complete = library;
    char symbol[64];
#define FIND(name, parameters)                                                                     \
    snprintf(symbol, sizeof symbol, "__nvJitLink" #name "_%d_0", nvrtc->major);                    \
    *(void **)&found->name = complete ? dlsym(library, symbol) : NULL;                             \
    complete = found->name;
    FUNCTIONS(FIND)
#undef FIND
    return complete
               ? SUREFFT_OK
               : SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                         "a callback in LTO-IR needs libnvJitLink.so.%d, which is neither beside "
                         "%s nor on the loader's path; install it, as with pip's "
                         "nvidia-nvjitlink%s",
                         nvrtc->major, nvrtc->path, nvrtc->major == 12 ? "-cu12" : "");
}

static surefft_status join(const linker *with, void *job, const sf_blob *pieces, int count) {
    int result = 0;
    for (int i = 0; i < count && result == 0; i++) {
        result = with->AddData(job, ANY_INPUT, pieces[i].data, pieces[i].bytes,
                               i == 0 ? "kernel" : "callback");
    }
    result = result ? result : with->Complete(job);
    if (result == 0) {
        return SUREFFT_OK;
    }
    sf_blob log;
    SF_TRY(sf_nvrtc_fetch(job, with->GetErrorLogSize, with->GetErrorLog, &log));
    sf_set_message("a callback could not be linked (nvJitLink's error %d); check its name and its "
                   "signature, and that it is LTO-IR for this GPU from a compiler no newer than "
                   "nvJitLink: %s",
                   result, log.data);
    free(log.data);
    return SUREFFT_ERROR_ARGUMENT;
}

surefft_status sf_link(const sf_compiler *with, const sf_blob *pieces, int count, sf_blob *binary) {
    linker library;
    SF_TRY(load(with->library, &library));
    const bool portable = sf_nvrtc_gives_ptx(with->option);
    char target[sizeof with->option];
    snprintf(target, sizeof target, "-arch%s", strchr(with->option, '='));
    const char *const options[] = {target, "-lto", "-ptx"};
    void *job = NULL;
    const int result = library.Create(&job, (uint32_t)(SF_COUNT(options) - !portable), options);
    if (result != 0) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE,
                       "nvJitLink refused %s (error %d); install the release that NVRTC has",
                       target, result);
    }
    surefft_status status = join(&library, job, pieces, count);
    status = status ? status
             : portable
                 ? sf_nvrtc_fetch(job, library.GetLinkedPtxSize, library.GetLinkedPtx, binary)
                 : sf_nvrtc_fetch(job, library.GetLinkedCubinSize, library.GetLinkedCubin, binary);
    library.Destroy(&job);
    return status;
}
