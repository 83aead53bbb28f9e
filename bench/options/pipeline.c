/* What the pipelines share: cuFFT's plans, memory, and the loop over chunks. */
#include "options/pipeline.h"

#include "device.h"

#define CALL(function, ...) device_succeeded(cufft.function(__VA_ARGS__), "cufft" #function)

static const pipeline_kind *kind_of(const options_job *job) {
    return job->direction == VERIFY_CONVOLVE ? &pipeline_convolution : &pipeline_spectrogram;
}

int pipeline_axis(const verify_geometry *geometry, int slot) {
    const int axis = geometry->problem.rank - CUFFT_MAX_RANK + slot;
    return axis >= 0 && geometry->transformed[axis] ? axis : -1;
}

bool pipeline_fits(const options_job *job) {
    const verify_geometry *geometry = &job->geometry;
    const int rank = geometry->problem.rank;
    bool fits = geometry->problem.precision == SUREFFT_F32 &&
                rank - !geometry->transformed[0] <= CUFFT_MAX_RANK &&
                (geometry->real_axis < 0 || geometry->real_axis == rank - 1);
    for (int axis = 1; axis < rank; axis++) {
        fits &= geometry->transformed[axis];
    }
    /* The kernels count in 32 bits, and padding may double the points. */
    return fits && verify_members(geometry, SUREFFT_SIGNAL) * geometry->points <= 1 << 30 &&
           geometry->lengths[rank - 1] <= 1 << 28 && kind_of(job)->fits(geometry);
}

bool pipeline_allocate(pipeline *p, char **memory, int64_t bytes) {
    p->bytes += (double)bytes;
    return bytes == 0 || (*memory = device_allocate((size_t)bytes));
}

bool pipeline_plan(pipeline *p, int slot, int64_t batch, int64_t pitch, int64_t distance) {
    const int64_t *n = p->choice.lengths;
    long long lengths[] = {n[0], n[1], n[2]};
    long long embed[][CUFFT_MAX_RANK] = {{n[0], n[1], pitch}, {n[0], n[1], p->row_bins}};
    const long long distances[] = {distance ? distance : n[0] * n[1] * pitch, p->bins};
    const bool inverse = slot / 2 == PIPELINE_INVERSE / 2;
    const int type = !p->real ? CUFFT_C2C : inverse ? CUFFT_C2R : CUFFT_R2C;
    const int skipped = CUFFT_MAX_RANK - p->rank;
    size_t bytes = 0;
    p->planned[slot] = CALL(Create, &p->plans[slot]);
    const bool planned =
        p->planned[slot] && CALL(SetAutoAllocation, p->plans[slot], 0) &&
        CALL(MakePlanMany64, p->plans[slot], p->rank, lengths + skipped, embed[inverse] + skipped,
             1, distances[inverse], embed[!inverse] + skipped, 1, distances[!inverse], type, batch,
             &bytes);
    p->area_bytes = bytes > p->area_bytes ? bytes : p->area_bytes;
    return planned;
}

bool pipeline_plan_chunks(pipeline *p, int slot, int64_t pitch, int64_t distance) {
    const int64_t left = p->members % p->choice.chunk;
    return pipeline_plan(p, slot, p->choice.chunk, pitch, distance) &&
           (left == 0 || pipeline_plan(p, slot + 1, left, pitch, distance));
}

bool pipeline_transform(const pipeline *p, int slot, int64_t count, void *input, void *output) {
    const int plan = p->plans[slot + (count < p->choice.chunk)];
    const bool inverse = slot == PIPELINE_INVERSE;
    return !p->real  ? CALL(ExecC2C, plan, input, output, inverse ? 1 : -1)
           : inverse ? CALL(ExecC2R, plan, input, output)
                     : CALL(ExecR2C, plan, input, output);
}

bool pipeline_create(pipeline *p, const options_job *job, pipeline_choice choice) {
    const verify_geometry *geometry = &job->geometry;
    *p = (pipeline){
        .job = job,
        .choice = choice,
        .rank = geometry->problem.rank - !geometry->transformed[0],
        .real = geometry->real_axis >= 0,
        .members = verify_members(geometry, SUREFFT_SIGNAL),
    };
    p->row_bins = p->real ? choice.lengths[2] / 2 + 1 : choice.lengths[2];
    p->bins = choice.lengths[0] * choice.lengths[1] * p->row_bins;
    const pipeline_kind *kind = kind_of(job);
    bool ready = kind->prepare(p) && pipeline_allocate(p, &p->area, (int64_t)p->area_bytes);
    for (int slot = 0; ready && p->area && slot < PIPELINE_PLANS; slot++) {
        ready = !p->planned[slot] || CALL(SetWorkArea, p->plans[slot], p->area);
    }
    return ready && (!kind->transform_filter || kind->transform_filter(p));
}

void pipeline_destroy(pipeline *p) {
    for (int slot = 0; slot < PIPELINE_PLANS; slot++) {
        if (p->planned[slot]) {
            cufft.Destroy(p->plans[slot]);
        }
    }
    device_free(p->area);
    device_free(p->work);
    device_free(p->factor);
    *p = (pipeline){0};
}

bool pipeline_execute(const pipeline *p, bool with_filter) {
    const pipeline_kind *kind = kind_of(p->job);
    bool done = !with_filter || kind->transform_filter(p);
    for (int64_t first = 0; done && first < p->members; first += p->choice.chunk) {
        const int64_t left = p->members - first;
        done = kind->run_chunk(p, first, left < p->choice.chunk ? left : p->choice.chunk);
    }
    return done;
}
