/* Intel's MKL as a peer, through its own interface. It chooses for itself how many of its threads
 * to use. */
#include "library.h"
#include "peer.h"

#include <stdlib.h>
#include <string.h>

/* As in mkl_dfti.h, less the prefix. */
enum {
    NUMBER_OF_TRANSFORMS = 7,
    CONJUGATE_EVEN_STORAGE = 10,
    PLACEMENT = 11,
    INPUT_STRIDES = 12,
    OUTPUT_STRIDES = 13,
    INPUT_DISTANCE = 14,
    OUTPUT_DISTANCE = 15,
    COMPLEX = 32,
    REAL = 33,
    SINGLE = 35,
    DOUBLE = 36,
    COMPLEX_COMPLEX = 39,
    NOT_INPLACE = 44
};

static struct {
    long (*DftiCreateDescriptor)(void **descriptor, int precision, int domain, long rank, ...);
    long (*DftiSetValue)(void *descriptor, int parameter, ...);
    long (*DftiCommitDescriptor)(void *descriptor);
    long (*DftiComputeForward)(void *descriptor, void *data, ...);
    long (*DftiComputeBackward)(void *descriptor, void *data, ...);
    long (*DftiFreeDescriptor)(void **descriptor);
    void (*MKL_Set_Num_Threads)(int threads);
    void (*MKL_Get_Version_String)(char *text, int bytes);
} mkl;

static void *descriptors[2];

#define FIND(function) BENCH_FIND(library, "", mkl, function)

static const char *open_mkl(const surefft_device_info *device) {
    /* Its idle threads would spin for 200 ms, through the turns of the others. A millisecond keeps
     * them awake through its own. */
    setenv("KMP_BLOCKTIME", "1", 0);
    void *library = bench_library_open((const char *[]){"libmkl_rt.so.3", "libmkl_rt.so.2", NULL});
    if (!(library && FIND(DftiCreateDescriptor) && FIND(DftiSetValue) &&
          FIND(DftiCommitDescriptor) && FIND(DftiComputeForward) && FIND(DftiComputeBackward) &&
          FIND(DftiFreeDescriptor) && FIND(MKL_Set_Num_Threads) && FIND(MKL_Get_Version_String))) {
        return NULL;
    }
    mkl.MKL_Set_Num_Threads((int)device->processors);
    static char text[256];
    mkl.MKL_Get_Version_String(text, sizeof text - 1);
    char *version = text + strcspn(text, "0123456789");
    version[strspn(version, "0123456789.")] = '\0';
    return version;
}

/* MKL's strides start with an offset, where ours have the batch. */
static bool set_side(void *descriptor, const surefft_layout *layout, int strides, int distance) {
    long steps[SUREFFT_MAX_RANK] = {0};
    for (int axis = 1; axis < layout->rank; axis++) {
        steps[axis] = layout->strides[axis];
    }
    return mkl.DftiSetValue(descriptor, strides, steps) == 0 &&
           mkl.DftiSetValue(descriptor, distance, (long)layout->strides[0]) == 0;
}

static bool plan_direction(const verify_geometry *geometry, verify_direction direction,
                           bool in_place) {
    const surefft_layout *signal = &geometry->layout[SUREFFT_SIGNAL];
    const int precision = geometry->side[SUREFFT_SIGNAL].scalar == VERIFY_F32 ? SINGLE : DOUBLE;
    const int domain = geometry->real_axis < 0 ? COMPLEX : REAL;
    const long rank = signal->rank - 1;
    void **made = &descriptors[direction];
    const long status =
        rank == 1 ? mkl.DftiCreateDescriptor(made, precision, domain, rank, signal->shape[1])
                  : mkl.DftiCreateDescriptor(made, precision, domain, rank, signal->shape + 1);
    return status == 0 && (in_place || mkl.DftiSetValue(*made, PLACEMENT, NOT_INPLACE) == 0) &&
           (domain == COMPLEX ||
            mkl.DftiSetValue(*made, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX) == 0) &&
           mkl.DftiSetValue(*made, NUMBER_OF_TRANSFORMS, (long)signal->shape[0]) == 0 &&
           set_side(*made, &geometry->layout[direction], INPUT_STRIDES, INPUT_DISTANCE) &&
           set_side(*made, &geometry->layout[!direction], OUTPUT_STRIDES, OUTPUT_DISTANCE) &&
           mkl.DftiCommitDescriptor(*made) == 0;
}

/* MKL does not tell its workspace. */
static bool plan(const verify_geometry *geometry, void *const arrays[2], double *workspace) {
    (void)workspace;
    const bool in_place = arrays[0] == arrays[1];
    return plan_direction(geometry, VERIFY_FORWARD, in_place) &&
           plan_direction(geometry, VERIFY_INVERSE, in_place);
}

static bool run(verify_direction direction, void *input, void *output) {
    return (direction == VERIFY_FORWARD ? mkl.DftiComputeForward : mkl.DftiComputeBackward)(
               descriptors[direction], input, output) == 0;
}

static void destroy(void) {
    for (int i = 0; i < 2; i++) {
        if (descriptors[i]) {
            mkl.DftiFreeDescriptor(&descriptors[i]);
            descriptors[i] = NULL;
        }
    }
}

const bench_peer bench_mkl = {
    .name = "MKL",
    .remedy = "install it (pip install mkl), and put the folder of libmkl_rt on LD_LIBRARY_PATH",
    .open = open_mkl,
    .plan = plan,
    .run = run,
    .destroy = destroy,
};
