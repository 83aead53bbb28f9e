/* Finds NVRTC, and compiles a kernel with it. */
#include "cuda/compiler.h"

#include "base/integers.h"
#include "base/status.h"
#include "cuda/driver.h"
#include "cuda/source.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion, (int *, int *))                                                                \
    X(nvrtcGetNumSupportedArchs, (int *))                                                          \
    X(nvrtcGetSupportedArchs, (int *))                                                             \
    X(nvrtcCreateProgram,                                                                          \
      (void **, const char *, const char *, int, const char *const *, const char *const *))        \
    X(nvrtcDestroyProgram, (void **))                                                              \
    X(nvrtcCompileProgram, (void *, int, const char *const *))                                     \
    X(nvrtcGetProgramLogSize, (void *, size_t *))                                                  \
    X(nvrtcGetProgramLog, (void *, char *))                                                        \
    X(nvrtcGetCUBINSize, (void *, size_t *))                                                       \
    X(nvrtcGetCUBIN, (void *, char *))                                                             \
    X(nvrtcGetPTXSize, (void *, size_t *))                                                         \
    X(nvrtcGetPTX, (void *, char *))

enum {
    NVRTC_OUT_OF_MEMORY = 1,
    NEWEST_MAJOR = 13,
    OLDEST_MAJOR = 12
};

typedef struct {
#define MEMBER(name, parameters) int(*name) parameters; // NOLINT: not expressions
    NVRTC_FUNCTIONS(MEMBER)
#undef MEMBER
    bool tried;
    const char *path; /* NULL if it could not be loaded */
    int major, minor;
    int architectures[64]; /* rising, then zeros */
} nvrtc;

/* An NVRTC, and what it compiles to for one GPU. */
typedef struct {
    const nvrtc *library;
    bool portable; /* the GPU is newer than NVRTC, so the driver finishes the job from PTX */
    char option[48];
} compiler;

static const char *const fixed_options[] = {"--std=c++17", "--device-as-default-execution-space"};

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value ? value : "";
}

static void open_file(nvrtc *library, const char *path) {
    void *handle = dlopen(path, RTLD_LAZY);
    bool complete = handle;
#define FIND(name, parameters)                                                                     \
    *(void **)&library->name = complete ? dlsym(handle, #name) : NULL;                             \
    complete = library->name;
    NVRTC_FUNCTIONS(FIND)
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
}

static void search_for(nvrtc *library, int major) {
    if (*setting("SUREFFT_NVRTC")) {
        open_file(library, setting("SUREFFT_NVRTC"));
        return;
    }
    const char *const homes[] = {NULL, setting("CUDA_HOME"), setting("CUDA_PATH"),
                                 "/usr/local/cuda"};
    for (int i = 0; i < SF_COUNT(homes) && !library->path; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", i ? homes[i] : "", i ? "/lib64/" : "",
                 major);
        open_file(library, path);
    }
}

static const nvrtc *library_of(int major) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static nvrtc libraries[NEWEST_MAJOR - OLDEST_MAJOR + 1];
    nvrtc *library = &libraries[major - OLDEST_MAJOR];
    pthread_mutex_lock(&lock);
    if (!library->tried) {
        search_for(library, major);
        library->tried = true;
    }
    pthread_mutex_unlock(&lock);
    return library->path ? library : NULL;
}

static surefft_status adapt(const nvrtc *library, int architecture, compiler *found) {
    int best = 0;
    for (const int *known = library->architectures; *known && *known <= architecture; known++) {
        best = *known;
    }
    if (library->major < OLDEST_MAJOR || library->major > sf_driver.version / 1000) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "%s is NVRTC %d, but the driver needs one from 12 to %d; install that, or "
                       "update the driver",
                       library->path, library->major, sf_driver.version / 1000);
    }
    if (best == 0) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "NVRTC %d.%d cannot compile for a GPU as old as sm_%d; install NVRTC 12, or "
                       "use the device \"cpu\"",
                       library->major, library->minor, architecture);
    }
    *found = (compiler){.library = library, .portable = best != architecture};
    snprintf(found->option, sizeof found->option, "--gpu-architecture=%s_%d",
             found->portable ? "compute" : "sm", best);
    return SUREFFT_OK;
}

static surefft_status find_compiler(int architecture, compiler *found) {
    surefft_status status = SUREFFT_OK;
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--) {
        const nvrtc *library = library_of(major);
        if (library && (status = adapt(library, architecture, found)) == SUREFFT_OK) {
            return SUREFFT_OK;
        }
    }
    if (status != SUREFFT_OK) {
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

/* What the disk cache remembers of the NVRTC that a search found. */
typedef struct {
    sf_compiler_identity identity;
    char path[PATH_MAX];
    int64_t stamp[3];
} note;

static bool stamp_file(const char *path, int64_t stamp[3]) {
    struct stat file;
    if (stat(path, &file) != 0) {
        return false;
    }
    stamp[0] = file.st_size;
    stamp[1] = file.st_mtim.tv_sec;
    stamp[2] = file.st_mtim.tv_nsec;
    return true;
}

static bool read_note(const char *key, sf_compiler_identity *identity) {
    const sf_blob stored = sf_disk_cache_read(key);
    const note *known = (const note *)stored.data;
    int64_t stamp[3];
    const bool current = stored.bytes == sizeof *known && stamp_file(known->path, stamp) &&
                         memcmp(stamp, known->stamp, sizeof stamp) == 0;
    if (current) {
        *identity = known->identity;
    }
    free(stored.data);
    return current;
}

surefft_status sf_compiler_identify(int architecture, bool load, sf_compiler_identity *identity) {
    char key[PATH_MAX];
    snprintf(key, sizeof key, "NVRTC for sm_%d, driver %d, %s\n%s\n%s\n%s\n%s", architecture,
             sf_driver.version, sf_device_files_digest, setting("SUREFFT_NVRTC"),
             setting("CUDA_HOME"), setting("CUDA_PATH"), setting("LD_LIBRARY_PATH"));
    sf_compiler_identity noted = {""};
    if (read_note(key, &noted) && !load) {
        *identity = noted;
        return SUREFFT_OK;
    }
    compiler found;
    SF_TRY(find_compiler(architecture, &found));
    note fresh = {0};
    snprintf(fresh.path, sizeof fresh.path, "%s", found.library->path);
    const bool stamped = stamp_file(fresh.path, fresh.stamp);
    /* NVRTC does not tell its patch level, so its size stands in for that. */
    snprintf(fresh.identity.text, sizeof fresh.identity.text,
             "NVRTC %d.%d (%lld bytes) %s %s %s %s", found.library->major, found.library->minor,
             (long long)fresh.stamp[0], found.option, fixed_options[0], fixed_options[1],
             sf_device_files_digest);
    if (stamped && strcmp(fresh.identity.text, noted.text) != 0) {
        sf_disk_cache_write(key, (sf_blob){(char *)&fresh, sizeof fresh});
    }
    *identity = fresh.identity;
    return SUREFFT_OK;
}

static surefft_status fetch(void *program, int (*get_size)(void *, size_t *),
                            int (*get)(void *, char *), sf_blob *blob) {
    *blob = (sf_blob){0};
    if (get_size(program, &blob->bytes) == 0 && !(blob->data = calloc(blob->bytes + 1, 1))) {
        return SF_OUT_OF_MEMORY(blob->bytes, "a compiled kernel");
    }
    if (!blob->data || get(program, blob->data) != 0) {
        free(blob->data);
        blob->data = NULL;
        return SF_FAIL(SUREFFT_ERROR_DEVICE, "NVRTC did not hand over its output; try again");
    }
    return SUREFFT_OK;
}

static surefft_status build(const compiler *with, void *program, sf_blob *binary) {
    const nvrtc *library = with->library;
    /* From 12.9 NVRTC has a cache of its own, which would only repeat ours. */
    const bool caches = library->major > 12 || library->minor >= 9;
    const char *const options[] = {with->option, fixed_options[0], fixed_options[1], "--no-cache"};
    const int result = library->nvrtcCompileProgram(program, SF_COUNT(options) - !caches, options);
    if (result == 0) {
        return with->portable
                   ? fetch(program, library->nvrtcGetPTXSize, library->nvrtcGetPTX, binary)
                   : fetch(program, library->nvrtcGetCUBINSize, library->nvrtcGetCUBIN, binary);
    }
    sf_blob log;
    SF_TRY(fetch(program, library->nvrtcGetProgramLogSize, library->nvrtcGetProgramLog, &log));
    sf_set_message("%s could not compile a kernel (error %d); if its installation is whole, please "
                   "report this: %s",
                   library->path, result, log.data);
    free(log.data);
    return result == NVRTC_OUT_OF_MEMORY ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_DEVICE;
}

surefft_status sf_compile(int architecture, const char *source, sf_blob *binary) {
    compiler with;
    SF_TRY(find_compiler(architecture, &with));
    void *program = NULL;
    const int result =
        with.library->nvrtcCreateProgram(&program, source, "surefft.cu", sf_device_file_count,
                                         sf_device_file_texts, sf_device_file_names);
    if (result != 0) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE, "nvrtcCreateProgram failed with error %d", result);
    }
    const surefft_status status = build(&with, program, binary);
    with.library->nvrtcDestroyProgram(&program);
    return status;
}
