/* Multiplies each line by a chirp, on its way to the convolution or back. */
#ifndef SF_CHIRP_KERNEL_H
#define SF_CHIRP_KERNEL_H

#include "nodes/kernels/elements.h"

#ifndef __cplusplus
#include <math.h>
#endif

enum {
    SF_KEEP_VALUE,
    SF_KEEP_POWER,
    SF_KEEP_MAGNITUDE
};

typedef struct {
    int stores; /* it writes the caller's array, and else reads it */
    int scalar_bytes, width;
    int kept; /* what is stored of each product; of a value, a real array gets the real part */
    sf_storage storage;
    char *array;
    long long stride; /* in scalars */
    sf_members members;
    char *lines;         /* complex, and packed in scratch */
    const double *chirp; /* a complex factor for each point */
    long long count;     /* of the points of a line */
} sf_chirp_job;

/* Takes one thread's share of a block. */
static inline void sf_chirp_block(const sf_chirp_job *job, long long block, int thread,
                                  int threads) {
    const sf_share share = sf_share_of(block, job->count, thread, threads);
    const long long start = sf_member_offset(&job->members, share.member);
    const int bytes = job->scalar_bytes;
    const char *from = job->stores ? job->lines : job->array;
    char *to = job->stores ? job->array : job->lines;
    const sf_storage read = job->stores ? SF_AS_COMPUTED : job->storage;
    const sf_storage written = job->stores ? job->storage : SF_AS_COMPUTED;
    for (long long i = share.first; i < share.end; i += share.step) {
        const long long in_array = start + i * job->stride;
        const long long in_lines = 2 * (share.member * job->count + i);
        const long long source = job->stores ? in_lines : in_array;
        const long long target = job->stores ? in_array : in_lines;
        const double x = sf_load_scalar(from, source, bytes, read);
        const double y =
            job->stores || job->width == 2 ? sf_load_scalar(from, source + 1, bytes, read) : 0;
        const double re = x * job->chirp[2 * i] - y * job->chirp[2 * i + 1];
        const double im = x * job->chirp[2 * i + 1] + y * job->chirp[2 * i];
        sf_store_scalar(to, target, bytes, written,
                        job->kept == SF_KEEP_POWER       ? re * re + im * im
                        : job->kept == SF_KEEP_MAGNITUDE ? hypot(re, im)
                                                         : re);
        if (!job->stores || job->width == 2) {
            sf_store_scalar(to, target + 1, bytes, written, im);
        }
    }
}

#endif
