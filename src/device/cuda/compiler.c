/* Compiles a kernel with NVRTC, and names that compiler for the keys of the cache. */
#include "device/cuda/compiler.h"

#include "base/integers.h"
#include "base/status.h"
#include "device/cuda/nvrtc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const fixed_options[] = {"--std=c++17", "--device-as-default-execution-space"};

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
    const bool current =
        stored.bytes == sizeof *known && memchr(known->path, 0, sizeof known->path) &&
        memchr(known->identity.text, 0, sizeof known->identity.text) &&
        stamp_file(known->path, stamp) && memcmp(stamp, known->stamp, sizeof stamp) == 0;
    if (current) {
        *identity = known->identity;
    }
    free(stored.data);
    return current;
}

surefft_status sf_compiler_identify(int architecture, bool load, sf_compiler_identity *identity) {
    char key[PATH_MAX];
    const size_t used = (size_t)snprintf(key, sizeof key, "%s\n", sf_device_files_digest);
    sf_nvrtc_describe_search(architecture, key + used, sizeof key - used);
    sf_compiler_identity noted = {""};
    if (read_note(key, &noted) && !load) {
        *identity = noted;
        return SUREFFT_OK;
    }
    sf_compiler found;
    SF_TRY(sf_nvrtc_find(architecture, &found));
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

static surefft_status status_of(int result) {
    return result == SF_NVRTC_OUT_OF_MEMORY ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_DEVICE;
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

static surefft_status build(const sf_compiler *with, void *program, bool contracts,
                            sf_blob *binary) {
    const sf_nvrtc *library = with->library;
    /* From 12.9 NVRTC has a cache of its own, which would only repeat ours. */
    const bool caches = library->major > 12 || library->minor >= 9;
    const char *const options[] = {with->option, fixed_options[0], fixed_options[1],
                                   contracts ? "--fmad=true" : "--fmad=false", "--no-cache"};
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
    return status_of(result);
}

surefft_status sf_compile(int architecture, const char *source, bool contracts, sf_blob *binary) {
    sf_compiler with;
    SF_TRY(sf_nvrtc_find(architecture, &with));
    void *program = NULL;
    const int result =
        with.library->nvrtcCreateProgram(&program, source, "surefft.cu", sf_device_file_count,
                                         sf_device_file_texts, sf_device_file_names);
    if (result != 0) {
        return SF_FAIL(status_of(result), "nvrtcCreateProgram failed with error %d", result);
    }
    const surefft_status status = build(&with, program, contracts, binary);
    with.library->nvrtcDestroyProgram(&program);
    return status;
}

static surefft_status make_key(int architecture, bool load_compiler, const char *source,
                               char **key) {
    sf_compiler_identity identity;
    SF_TRY(sf_compiler_identify(architecture, load_compiler, &identity));
    if (asprintf(key, "%s\n%s", identity.text, source) < 0) {
        return SF_OUT_OF_MEMORY(strlen(source), "a kernel's source");
    }
    return SUREFFT_OK;
}

static surefft_status read_cached(int architecture, const char *source, sf_blob *binary) {
    char *key;
    SF_TRY(make_key(architecture, false, source, &key));
    *binary = sf_disk_cache_read(key);
    free(key);
    return SUREFFT_OK;
}

/* The NVRTC that is really loaded may not be the one that the cache remembered. */
static surefft_status compile_and_keep(int architecture, const char *source, bool contracts,
                                       sf_blob *binary) {
    char *key;
    SF_TRY(make_key(architecture, true, source, &key));
    const surefft_status status = sf_compile(architecture, source, contracts, binary);
    if (status == SUREFFT_OK) {
        sf_disk_cache_write(key, *binary);
    }
    free(key);
    return status;
}

surefft_status sf_binary_obtain(int architecture, const sf_kernel_spec *spec, bool may_compile,
                                sf_blob *binary) {
    char *source;
    *binary = (sf_blob){0};
    SF_TRY(sf_text_create(spec->print, spec->subject, &source));
    surefft_status status = read_cached(architecture, source, binary);
    if (status == SUREFFT_OK && !binary->data && may_compile) {
        status = compile_and_keep(architecture, source, spec->contracts, binary);
    }
    free(source);
    return status;
}
