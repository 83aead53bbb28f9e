/* libsndfile is loaded here rather than linked, so that a wheel's command starts on a machine
 * without it. The samples stay interleaved, which is channels × samples in column-major order. */
#include "sound_file.h"

#include "report.h"

#ifdef SUREFFT_HAS_SNDFILE

#include "spool.h"

#include <dlfcn.h>
#include <errno.h>
#include <sndfile.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK_SAMPLES = 1 << 13 /* several times libsndfile's limit on channels */
};

static struct {
    __typeof__(sf_open_fd) *open_fd;
    __typeof__(sf_readf_double) *readf_double;
    __typeof__(sf_error) *error;
    __typeof__(sf_strerror) *strerror;
    __typeof__(sf_close) *close;
} sndfile;

typedef struct {
    SNDFILE *handle;
    SF_INFO info;
    sf_count_t decoded; /* samples of each channel */
} sound;

static bool load_library(const char *path) {
    void *library = dlopen("libsndfile.so.1", RTLD_NOW);
#define FIND(name) (*(void **)&sndfile.name = dlsym(library, "sf_" #name))
    return (library && FIND(open_fd) && FIND(readf_double) && FIND(error) && FIND(strerror) &&
            FIND(close)) ||
           FAIL("%s is a sound file, and those need libsndfile; install it (%s)", path, dlerror());
#undef FIND
}

/* Of the lengths that libsndfile reports, only FLAC's is both exact and not cut to the file's size.
 */
static bool is_cut_short(const sound *self) {
    return (self->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC &&
           self->info.frames != SF_COUNT_MAX && self->decoded < self->info.frames;
}

static bool write_samples(const npy_file *file, void *source, FILE *spool) {
    sound *self = source;
    double chunk[CHUNK_SAMPLES];
    for (sf_count_t got = 1; got > 0; self->decoded += got) {
        got = sndfile.readf_double(self->handle, chunk, CHUNK_SAMPLES / self->info.channels);
        if (sndfile.error(self->handle) != SF_ERR_NO_ERROR) {
            return FAIL("%s is truncated or damaged: %s", file->path,
                        sndfile.strerror(self->handle));
        }
        if (!spool_write(file, spool, chunk, (size_t)(got * self->info.channels) * sizeof *chunk)) {
            return false;
        }
    }
    if (is_cut_short(self)) {
        return FAIL("%s is truncated: its header promises %lld samples, and it holds %lld",
                    file->path, (long long)self->info.frames, (long long)self->decoded);
    }
    return self->decoded > 0 || FAIL("%s is a sound file with no samples", file->path);
}

bool sound_file_decode(npy_file *file) {
    if (!load_library(file->path)) {
        return false;
    }
    /* The stream has read ahead of its position. libsndfile gets a descriptor of its own, since it
     * closes the one that it is given when it fails. */
    const off_t start = ftello(file->stream);
    const int descriptor = dup(fileno(file->stream));
    if (descriptor < 0 || lseek(descriptor, start, SEEK_SET) < 0) {
        return FAIL("cannot read %s: %s", file->path, strerror(errno));
    }
    sound self = {0};
    self.handle = sndfile.open_fd(descriptor, SFM_READ, &self.info, SF_TRUE);
    if (!self.handle) {
        return FAIL("libsndfile cannot read %s: %s", file->path, sndfile.strerror(NULL));
    }
    const bool decoded = spool_replace(file, write_samples, &self);
    sndfile.close(self.handle);
    file->rate = self.info.samplerate;
    file->stored = (array){.type = {.kind = 'f', .bytes = sizeof(double)},
                           .column_major = self.info.channels > 1,
                           .rank = self.info.channels > 1 ? 2 : 1,
                           .shape = {self.decoded, self.info.channels}};
    return decoded && array_pack(&file->stored);
}

#else

bool sound_file_decode(npy_file *file) {
    return FAIL("%s is a sound file, and those need libsndfile, which this surefft was built "
                "without; install its headers (libsndfile1-dev or libsndfile-devel), and build or "
                "install surefft again",
                file->path);
}

#endif
