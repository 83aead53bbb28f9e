/* Compiles a kernel with NVRTC, and names that compiler for the keys of the cache. */
#include "device/cuda/compiler.h"

#include "base/status.h"
#include "device/cuda/linker.h"
#include "device/cuda/subprocess.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What the disk cache remembers of the NVRTC that a search found. */
typedef struct {
    sf_compiler_identity identity;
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

static bool is_terminated(const sf_compiler_identity *identity) {
    return memchr(identity->text, 0, sizeof identity->text) &&
           memchr(identity->target, 0, sizeof identity->target) &&
           memchr(identity->path, 0, sizeof identity->path);
}

static bool read_note(const char *key, sf_compiler_identity *identity) {
    const sf_blob stored = sf_disk_cache_read(key);
    const note *known = (const note *)stored.data;
    int64_t stamp[3];
    const bool current = stored.bytes == sizeof *known && is_terminated(&known->identity) &&
                         stamp_file(known->identity.path, stamp) &&
                         memcmp(stamp, known->stamp, sizeof stamp) == 0;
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
    sf_compiler_identity noted = {0};
    if (read_note(key, &noted) && !load) {
        *identity = noted;
        return SUREFFT_OK;
    }
    sf_compiler found;
    SF_TRY(sf_nvrtc_find(architecture, &found));
    note fresh = {.identity.architecture = architecture};
    snprintf(fresh.identity.target, sizeof fresh.identity.target, "%s", found.option);
    snprintf(fresh.identity.path, sizeof fresh.identity.path, "%s", found.library->path);
    const bool stamped = stamp_file(fresh.identity.path, fresh.stamp);
    /* NVRTC does not tell its patch level, so its size stands in for that. */
    snprintf(fresh.identity.text, sizeof fresh.identity.text,
             "NVRTC %d.%d (%lld bytes) %s %s %s %s", found.library->major, found.library->minor,
             (long long)fresh.stamp[0], found.option, SF_NVRTC_STANDARD, SF_NVRTC_SPACE,
             sf_device_files_digest);
    if (stamped && strcmp(fresh.identity.text, noted.text) != 0) {
        sf_disk_cache_write(key, (sf_blob){(char *)&fresh, sizeof fresh});
    }
    *identity = fresh.identity;
    return SUREFFT_OK;
}

static sf_nvrtc_job make_job(const char *target, const sf_kernel_spec *spec, const char *source) {
    return (sf_nvrtc_job){.target = target,
                          .contracts = spec->contracts,
                          .source = source,
                          .file_count = sf_device_file_count,
                          .file_names = sf_device_file_names,
                          .file_texts = sf_device_file_texts,
                          .has_callbacks = spec->has_callbacks,
                          .is_linked = spec->lto_ir_bytes[0] + spec->lto_ir_bytes[1] > 0};
}

/* The pieces of LTO-IR, end to end. */
static sf_blob lto_ir_of(const sf_kernel_spec *spec) {
    const size_t bytes = spec->lto_ir_bytes[0] + spec->lto_ir_bytes[1];
    return (sf_blob){bytes > 0 ? (char *)spec->subject + spec->subject_bytes - bytes : NULL, bytes};
}

surefft_status sf_compile(int architecture, const sf_kernel_spec *spec, const char *source,
                          sf_blob *binary) {
    sf_compiler with;
    SF_TRY(sf_nvrtc_find(architecture, &with));
    const sf_nvrtc_job job = make_job(with.option, spec, source);
    if (!job.is_linked) {
        return sf_nvrtc_compile(with.library, &job, binary);
    }
    sf_blob pieces[3];
    SF_TRY(sf_nvrtc_compile(with.library, &job, &pieces[0]));
    int count = 1;
    char *next = lto_ir_of(spec).data;
    for (int i = 0; i < 2; next += spec->lto_ir_bytes[i++]) {
        pieces[count] = (sf_blob){next, spec->lto_ir_bytes[i]};
        count += spec->lto_ir_bytes[i] > 0;
    }
    const surefft_status status = sf_link(&with, pieces, count, binary);
    free(pieces[0].data);
    return status;
}

/* A kernel that is being obtained. */
typedef struct {
    sf_compiler_identity *compiler;
    const sf_kernel_spec *spec;
    char *source;
} request;

static void print_key(FILE *out, const void *subject) {
    const request *wanted = subject;
    fprintf(out, "%s\n%s", wanted->compiler->text, wanted->source);
    const sf_blob lto_ir = lto_ir_of(wanted->spec);
    for (size_t i = 0; i < lto_ir.bytes; i++) {
        fprintf(out, "%02x", (unsigned char)lto_ir.data[i]);
    }
}

static surefft_status read_cached(const request *wanted, sf_blob *binary) {
    char *key;
    SF_TRY(sf_text_create(print_key, wanted, &key));
    *binary = sf_disk_cache_read(key);
    free(key);
    return SUREFFT_OK;
}

static surefft_status compile_and_keep(const request *wanted, sf_where where, sf_blob *binary) {
    sf_compiler_identity *compiler = wanted->compiler;
    /* The NVRTC that this process really loads may not be the one that the cache remembered. */
    SF_TRY(where == SF_HERE ? sf_compiler_identify(compiler->architecture, true, compiler)
                            : SUREFFT_OK);
    char *key;
    SF_TRY(sf_text_create(print_key, wanted, &key));
    const sf_nvrtc_job job = make_job(compiler->target, wanted->spec, wanted->source);
    const surefft_status status =
        where == SF_HERE ? sf_compile(compiler->architecture, wanted->spec, wanted->source, binary)
                         : sf_compile_in_subprocess(compiler->path, &job, binary);
    if (status == SUREFFT_OK) {
        sf_disk_cache_write(key, *binary);
    }
    free(key);
    return status;
}

surefft_status sf_binary_obtain(sf_compiler_identity *compiler, const sf_kernel_spec *spec,
                                sf_where where, sf_blob *binary) {
    request wanted = {compiler, spec, NULL};
    *binary = (sf_blob){0};
    SF_TRY(sf_text_create(spec->print, spec->subject, &wanted.source));
    surefft_status status = read_cached(&wanted, binary);
    if (status == SUREFFT_OK && !binary->data && where != SF_NOWHERE) {
        status = compile_and_keep(&wanted, where, binary);
    }
    free(wanted.source);
    return status;
}
