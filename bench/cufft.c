/* cuFFT as a peer, through its 64-bit plans. */
#include "cufft_calls.h"
#include "library.h"
#include "peer.h"

#include <stdio.h>

cufft_calls cufft;

/* A complex transform has one plan, and a real one has a plan for each direction. */
static struct {
    int plans[2];
    int count;
    bool real, single;
} current;

#define FIND(function) BENCH_FIND(library, "cufft", cufft, function)

static const char *open_cufft(const surefft_device_info *device) {
    (void)device;
    void *library = bench_library_open(
        (const char *[]){"libcufft.so.12", "libcufft.so.11", "/usr/local/cuda/lib64/libcufft.so.12",
                         "/usr/local/cuda/lib64/libcufft.so.11", NULL});
    if (!(library && FIND(GetProperty) && FIND(Create) && FIND(Plan1d) && FIND(Destroy) &&
          FIND(SetAutoAllocation) && FIND(SetWorkArea) && FIND(MakePlanMany64) && FIND(ExecC2C) &&
          FIND(ExecZ2Z) && FIND(ExecR2C) && FIND(ExecD2Z) && FIND(ExecC2R) && FIND(ExecZ2D))) {
        return NULL;
    }
    int parts[3] = {0};
    for (int part = 0; part < 3; part++) {
        cufft.GetProperty(part, &parts[part]);
    }
    static char version[64];
    snprintf(version, sizeof version, "%d.%d.%d", parts[0], parts[1], parts[2]);
    return version;
}

static bool add_plan(const verify_geometry *geometry, verify_direction direction,
                     size_t *workspace) {
    const surefft_layout *layouts = geometry->layout;
    const int rank = layouts[SUREFFT_SIGNAL].rank - 1;
    long long lengths[CUFFT_MAX_RANK];
    long long embed[2][CUFFT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        lengths[axis] = layouts[SUREFFT_SIGNAL].shape[axis + 1];
        /* cuFFT takes the lengths with their padding, where a layout has strides. */
        for (int side = 0; side < 2; side++) {
            embed[side][axis] = layouts[side].strides[axis] / layouts[side].strides[axis + 1];
        }
    }
    if (cufft.Create(&current.plans[direction]) != 0) {
        return false;
    }
    current.count++;
    const int kind = !current.real                 ? CUFFT_C2C
                     : direction == VERIFY_FORWARD ? CUFFT_R2C
                                                   : CUFFT_C2R;
    return cufft.MakePlanMany64(current.plans[direction], rank, lengths, embed[direction], 1,
                                layouts[direction].strides[0], embed[!direction], 1,
                                layouts[!direction].strides[0],
                                current.single ? kind : kind + CUFFT_DOUBLE,
                                layouts[SUREFFT_SIGNAL].shape[0], workspace) == 0;
}

static bool plan(const verify_geometry *geometry, void *const arrays[2], double *workspace) {
    (void)arrays;
    current.real = geometry->real_axis >= 0;
    current.single = geometry->side[SUREFFT_SIGNAL].scalar == VERIFY_F32;
    size_t bytes[2] = {0, 0};
    if (geometry->side[SUREFFT_SIGNAL].rank - 1 > CUFFT_MAX_RANK ||
        !add_plan(geometry, VERIFY_FORWARD, &bytes[0]) ||
        (current.real && !add_plan(geometry, VERIFY_INVERSE, &bytes[1]))) {
        return false;
    }
    /* Not their sum: a careful caller would let the two plans share one work area. */
    *workspace = (double)(bytes[0] > bytes[1] ? bytes[0] : bytes[1]);
    return true;
}

static bool run(verify_direction direction, void *input, void *output) {
    if (!current.real) {
        const int sign = direction == VERIFY_FORWARD ? -1 : 1;
        return (current.single ? cufft.ExecC2C : cufft.ExecZ2Z)(current.plans[0], input, output,
                                                                sign) == 0;
    }
    if (direction == VERIFY_FORWARD) {
        return (current.single ? cufft.ExecR2C : cufft.ExecD2Z)(current.plans[0], input, output) ==
               0;
    }
    return (current.single ? cufft.ExecC2R : cufft.ExecZ2D)(current.plans[1], input, output) == 0;
}

static void destroy(void) {
    while (current.count > 0) {
        cufft.Destroy(current.plans[--current.count]);
    }
}

const bench_peer bench_cufft = {
    .name = "cuFFT",
    .remedy = "put the directory of libcufft.so.12 or .11 in LD_LIBRARY_PATH",
    .open = open_cufft,
    .plan = plan,
    .run = run,
    .destroy = destroy,
};
