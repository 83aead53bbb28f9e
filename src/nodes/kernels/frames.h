/* Cuts frames from a padded signal, and adds overlapping frames up into one.
 *
 * Sample j of frame f lies at the *place* f hop + j of the padded signal, and so at the time
 * place - before. Every output is computed by one thread, which adds its frames in order. */
#ifndef SF_FRAMES_KERNEL_H
#define SF_FRAMES_KERNEL_H

#include "nodes/kernels/elements.h"

/* The values of surefft_padding. */
enum {
    SF_PAD_REFLECT,
    SF_PAD_ZEROS,
    SF_PAD_EDGE,
    SF_PAD_WRAP,
    SF_PAD_ODD
};

/* Some frames of each member, packed in scratch as members × frames × samples. */
typedef struct {
    char *data;
    long long first, count;
} sf_held_frames;

typedef struct {
    int adds; /* else it cuts */
    int scalar_bytes, width;
    sf_storage storage; /* of the signal */
    int padding;        /* what is cut from beyond the signal's ends, or added to them from there */
    long long samples, frame, hop, before;
    long long overlap; /* the most frames that hold one place */
    char *signal;
    long long stride; /* in scalars */
    sf_members members;
    const double *window; /* null for none */
    /* For each place, 1 over the sum of the squared weights that it gets, or null for ones. The
     * table is that of a signal with `skipped` frames fewer, since its middle repeats at every hop.
     */
    const double *gains;
    long long gain_count, skipped;
    /* The frames that are cut or added, then those that hold the padding before and after. */
    sf_held_frames held[3];
    /* The outputs of each member: samples of its frames, or of the signal from `first` on. */
    long long first, count;
} sf_frames_job;

/* A place is given as a number of hops and the rest. */
static inline double sf_gain_at(const sf_frames_job *job, sf_quotient place) {
    const long long steady = place.whole - (job->overlap - 1);
    const long long shift = steady < 0 ? 0 : steady < job->skipped ? steady : job->skipped;
    const long long index = (place.whole - shift) * job->hop + place.rest;
    return index < job->gain_count ? job->gains[index] : 0;
}

/* One part of the padded signal at any time. `start` is the offset of that part at time 0. */
static inline double sf_padded_sample(const sf_frames_job *job, int bytes, long long start,
                                      long long time) {
    const long long end = time < 0 ? 0 : job->samples - 1;
    const int outside = time < 0 || time >= job->samples;
    if (outside && (job->padding == SF_PAD_ZEROS || time >= job->samples + job->before)) {
        return 0;
    }
    const long long source = !outside                      ? time
                             : job->padding == SF_PAD_EDGE ? end
                             : job->padding == SF_PAD_WRAP
                                 ? time + (time < 0 ? job->samples : -job->samples)
                                 : 2 * end - time;
    const double value =
        sf_load_scalar(job->signal, start + source * job->stride, bytes, job->storage);
    return outside && job->padding == SF_PAD_ODD
               ? 2 * sf_load_scalar(job->signal, start + end * job->stride, bytes, job->storage) -
                     value
               : value;
}

static inline void sf_cut_frames(const sf_frames_job *job, int bytes, sf_share share) {
    const long long member = share.member;
    const long long start = sf_member_offset(&job->members, member);
    const sf_quotient leap = sf_divide(share.step, job->frame);
    sf_quotient sample = sf_divide(share.first, job->frame); /* its frame, and its index there */
    for (long long i = share.first; i < share.end;
         i += share.step, sf_step_on(&sample, leap, job->frame)) {
        const long long place = (job->held[0].first + sample.whole) * job->hop + sample.rest;
        const double weight =
            job->window ? job->window[sample.rest] * sf_gain_at(job, sf_divide(place, job->hop))
                        : 1;
        for (int part = 0; part < job->width; part++) {
            sf_store_scalar(job->held[0].data, (member * job->count + i) * job->width + part, bytes,
                            SF_AS_COMPUTED,
                            weight *
                                sf_padded_sample(job, bytes, start + part, place - job->before));
        }
    }
}

/* The sum of the windowed samples that some frames have at a place. */
static inline double sf_overlap_sum(const sf_frames_job *job, int bytes, const sf_held_frames *held,
                                    long long member, int part, sf_quotient place) {
    const long long last = held->first + held->count - 1;
    const long long frame = place.whole < last ? place.whole : last;
    long long j = (place.whole - frame) * job->hop + place.rest;
    long long index =
        ((member * held->count + frame - held->first) * job->frame + j) * job->width + part;
    double sum = 0;
    for (long long f = frame; f >= held->first && j < job->frame; f--) {
        sum += job->window[j] * sf_load_scalar(held->data, index, bytes, SF_AS_COMPUTED);
        j += job->hop;
        index -= (job->frame - job->hop) * job->width;
    }
    return sum;
}

/* What a sample gets from the padding that was made of it, before the signal or else after it. */
static inline double sf_padding_sum(const sf_frames_job *job, int bytes, int after,
                                    long long member, int part, long long time) {
    const long long end = after ? job->samples - 1 : 0;
    const long long outward = after ? 1 : -1;
    const long long depth = (end - time) * outward;
    /* The padding from `near` to `far` samples beyond the end holds this sample, times `factor`. */
    long long near = job->padding == SF_PAD_WRAP ? job->samples - depth : depth;
    long long far = job->padding == SF_PAD_EDGE ? 0 : near;
    double factor = job->padding == SF_PAD_ODD ? -1 : 1;
    if (depth == 0 && (job->padding == SF_PAD_EDGE || job->padding == SF_PAD_ODD)) {
        near = 1;
        far = job->before;
        factor = job->padding == SF_PAD_ODD ? 2 : 1;
    }
    double sum = 0;
    for (long long beyond = near; beyond > 0 && beyond <= far && far <= job->before; beyond++) {
        sum += sf_overlap_sum(job, bytes, &job->held[1 + after], member, part,
                              sf_divide(job->before + end + outward * beyond, job->hop));
    }
    return factor * sum;
}

static inline void sf_add_frames(const sf_frames_job *job, int bytes, sf_share share) {
    const long long member = share.member;
    const long long start = sf_member_offset(&job->members, member);
    const sf_quotient leap = sf_divide(share.step, job->hop);
    sf_quotient place = sf_divide(job->before + job->first + share.first, job->hop);
    for (long long time = job->first + share.first; time < job->first + share.end;
         time += share.step, sf_step_on(&place, leap, job->hop)) {
        const int folds = job->padding != SF_PAD_ZEROS &&
                          (time <= job->before || time >= job->samples - 1 - job->before);
        for (int part = 0; part < job->width; part++) {
            double sum = sf_overlap_sum(job, bytes, &job->held[0], member, part, place);
            for (int after = 0; folds && after < 2; after++) {
                sum += sf_padding_sum(job, bytes, after, member, part, time);
            }
            sf_store_scalar(job->signal, start + time * job->stride + part, bytes, job->storage,
                            job->gains ? sum * sf_gain_at(job, place) : sum);
        }
    }
}

/* Takes one thread's share of a block. */
static inline void sf_frames_block(const sf_frames_job *job, long long block, int thread,
                                   int threads) {
    const sf_share share = sf_share_of(block, job->count, thread, threads);
    if (job->adds && job->scalar_bytes == 4) {
        sf_add_frames(job, 4, share);
    } else if (job->adds) {
        sf_add_frames(job, 8, share);
    } else {
        sf_cut_frames(job, job->scalar_bytes, share);
    }
}

#endif
