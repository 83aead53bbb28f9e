/* surefft: Fourier transforms of any size on NVIDIA GPUs and on CPUs.
 *
 *     surefft_problem problem = surefft_describe(SUREFFT_REAL, SUREFFT_F32, 3, shape, flags);
 *     surefft_plan_create(&problem, &plan);
 *     surefft_allocate(plan, SUREFFT_SIGNAL, &data);
 *     surefft_forward(plan, &data, &data, NULL);
 *     surefft_plan_destroy(plan);
 *
 * The sections are errors, problems, plans, buffers, runs, convolutions, tuning and devices. A
 * plain transform needs only the fields of surefft_problem up to `memory_limit`. The later ones are
 * options, and each is off while it is zero.
 *
 * Every function may be called from any thread. A function that fails returns a status other than
 * SUREFFT_OK, and surefft_last_error() says why. The library never exits or aborts, and prints only
 * if the variable SUREFFT_LOG asks for that. */
#ifndef SUREFFT_H
#define SUREFFT_H

#include <stddef.h>
#include <stdint.h>

#define SUREFFT_VERSION_MAJOR 0
#define SUREFFT_VERSION_MINOR 1
#define SUREFFT_VERSION_PATCH 0

#define SUREFFT_MAX_RANK 8

/* Bytes that hold any problem's token, with its terminator. */
#define SUREFFT_TOKEN_BYTES 2048

#if defined(__GNUC__)
#define SUREFFT_API __attribute__((visibility("default")))
#define SUREFFT_CHECKED __attribute__((visibility("default"), warn_unused_result))
#else
#define SUREFFT_API
#define SUREFFT_CHECKED
#endif

/* The helpers are inline in C and C++. The library also exports them, for other languages. */
#ifdef SUREFFT_EXPORT_HELPERS_
#define SUREFFT_HELPER_ SUREFFT_API
#else
#define SUREFFT_HELPER_ static inline
#endif

/* Every struct starts with its own size, so that later releases can add fields. Start each one,
 * also those that a function fills, as `surefft_buffer data = SUREFFT_INIT(surefft_buffer);`.
 * That zeroes the other fields, and zero always means the usual thing. */
#ifdef __cplusplus
template <class Struct>
inline Struct surefft_initial() {
    Struct value = Struct();
    value.size = sizeof value;
    return value;
}
#define SUREFFT_INIT(type) surefft_initial<type>()
extern "C" {
#else
#define SUREFFT_INIT(type)                                                                         \
    { .size = sizeof(type) }
#endif

/* ---- Errors ---- */

/* Numbers are never reused; later releases may add more. */
typedef enum surefft_status {
    SUREFFT_OK = 0,
    SUREFFT_ERROR_ARGUMENT = 1,        /* an argument or a field makes no sense */
    SUREFFT_ERROR_TOO_LARGE = 2,       /* an array would span more than 2^56 bytes */
    SUREFFT_ERROR_BUFFER_SIZE = 3,     /* a buffer is too small for its layout */
    SUREFFT_ERROR_OVERLAP = 4,         /* an output overlaps itself, or buffers overlap wrongly */
    SUREFFT_ERROR_POINTER = 5,         /* a pointer is null, misaligned or out of reach */
    SUREFFT_ERROR_MEMORY = 6,          /* the host or the device has too little memory */
    SUREFFT_ERROR_WORKSPACE_LIMIT = 7, /* no plan fits in workspace_limit or memory_limit */
    SUREFFT_ERROR_NO_DEVICE = 8,       /* the GPU, its driver or NVRTC is missing or unusable */
    SUREFFT_ERROR_DEVICE = 9,          /* the driver or NVRTC reported a failure */
    SUREFFT_ERROR_FILE = 10            /* a tuning file cannot be read, understood or written */
} surefft_status;

/* The cause and remedy of this thread's latest failure, in UTF-8; valid until its next one. */
SUREFFT_API const char *surefft_last_error(void);

/* The name of the constant, such as "SUREFFT_ERROR_OVERLAP". */
SUREFFT_API const char *surefft_status_name(surefft_status status);

/* The version of the library in use, such as "0.1.0". */
SUREFFT_API const char *surefft_version(void);

/* ---- Problems ---- */

typedef enum surefft_kind {
    SUREFFT_COMPLEX = 0, /* complex signal and spectrum, each (real, imaginary) interleaved */
    SUREFFT_REAL = 1,    /* real signal; the spectrum keeps n/2 + 1 bins of the last listed axis */
    /* Cosine and sine transforms, as SciPy defines and scales them. Both sides are real. */
    SUREFFT_DCT1 = 2,
    SUREFFT_DCT2 = 3,
    SUREFFT_DCT3 = 4,
    SUREFFT_DCT4 = 5,
    SUREFFT_DST1 = 6,
    SUREFFT_DST2 = 7,
    SUREFFT_DST3 = 8,
    SUREFFT_DST4 = 9,
    /* These have two real sides too. The first is the real Fourier transform, with the real part of
     * bin k at k, and its imaginary part at n - k. The second is its inverse. Each undoes the
     * other. */
    SUREFFT_R2HC = 10,
    SUREFFT_HC2R = 11,
    SUREFFT_DHT = 12 /* Hartley's transform, by cos + sin, which undoes itself */
} surefft_kind;

typedef enum surefft_precision {
    SUREFFT_F32 = 0,
    SUREFFT_F64 = 1,
    /* Stored in 16 bits, and computed in f32. Only the final values are rounded to 16 bits. */
    SUREFFT_F16 = 2,
    SUREFFT_BF16 = 3
} surefft_precision;

/* The first three are NumPy's. N is the number of points in one transform. */
typedef enum surefft_norm {
    SUREFFT_NORM_BACKWARD = 0, /* the inverse is divided by N */
    SUREFFT_NORM_ORTHO = 1,    /* both directions are divided by the square root of N */
    SUREFFT_NORM_FORWARD = 2,  /* the forward transform is divided by N */
    SUREFFT_NORM_NONE = 3      /* neither is scaled, as in cuFFT and FFTW */
} surefft_norm;

/* What the forward transform multiplies the signal by, along every transformed axis. A named
 * window is periodic, as in SciPy's get_window, and as long as the part of the axis that is read.
 */
typedef enum surefft_window {
    SUREFFT_NO_WINDOW = 0,
    SUREFFT_HANN = 1,
    SUREFFT_HAMMING = 2,
    SUREFFT_BLACKMAN = 3,
    SUREFFT_CUSTOM_WINDOW = 4 /* window_values */
} surefft_window;

/* What a convolution of n samples with a filter of m gives. Full, same and valid are SciPy's. */
typedef enum surefft_convolution {
    SUREFFT_NO_CONVOLUTION = 0,
    SUREFFT_CIRCULAR = 1, /* n samples; the period is the transform's length, by default n */
    SUREFFT_FULL = 2,     /* n + m - 1 */
    SUREFFT_SAME = 3,     /* the middle n of those */
    SUREFFT_VALID = 4,    /* the |n - m| + 1 that need no padding */
    SUREFFT_CAUSAL = 5    /* the first n of the full result */
} surefft_convolution;

/* How a short-time transform extends the signal a b c d, by half a frame at each end. */
typedef enum surefft_padding {
    SUREFFT_PAD_REFLECT = 0, /* c b | a b c d | c b */
    SUREFFT_PAD_ZEROS = 1,
    SUREFFT_PAD_EDGE = 2, /* a a | a b c d | d d */
    SUREFFT_PAD_WRAP = 3, /* c d | a b c d | a b */
    SUREFFT_PAD_ODD = 4,  /* 2a - c, 2a - b | a b c d | 2d - c, 2d - b */
    SUREFFT_PAD_NONE = 5  /* the first frame starts at sample 0, and is not centered on it */
} surefft_padding;

/* Bits of surefft_problem.flags. */
enum {
    SUREFFT_IN_PLACE = 1 << 0,         /* signal and spectrum share their element zero */
    SUREFFT_FORWARD_ONLY = 1 << 1,     /* prepare nothing for the inverse */
    SUREFFT_INVERSE_ONLY = 1 << 2,     /* prepare nothing for the forward transform */
    SUREFFT_OVERWRITE_INPUT = 1 << 3,  /* out of place, a run may destroy its input */
    SUREFFT_SIGNAL_STRIDED = 1 << 4,   /* use signal_strides even if all of them are zero */
    SUREFFT_SPECTRUM_STRIDED = 1 << 5, /* likewise spectrum_strides */
    SUREFFT_CALLER_SCRATCH = 1 << 6, /* allocate no scratch: a run is given some, or is captured */
    SUREFFT_DRY_RUN = 1 << 7,        /* only decide: the plan can be inspected, but not run */
    SUREFFT_TRANSPOSED = 1 << 8,     /* split plans leave the spectrum cut along a later axis */
    SUREFFT_MEASURE = 1 << 9,        /* on GPUs, time several plans: see "Tuning" below */

    /* Of m stored bins, bin 0 lies at m/2, as after fftshift. The halved axis of a real transform
     * is not shifted. */
    SUREFFT_CENTERED = 1 << 10,
    SUREFFT_POWER = 1 << 11,     /* the spectrum is real: each bin's re^2 + im^2. Forward only. */
    SUREFFT_MAGNITUDE = 1 << 12, /* likewise, its square root */

    /* SciPy's `orthogonalize` for cosines and sines, which by default SUREFFT_NORM_ORTHO sets. */
    SUREFFT_ORTHOGONALIZE = 1 << 13,
    SUREFFT_NO_ORTHOGONALIZE = 1 << 14,

    SUREFFT_CORRELATE = 1 << 15,      /* convolve with the filter reversed and conjugated */
    SUREFFT_SPECTRUM_GIVEN = 1 << 16, /* prepare nothing for surefft_transform_filter */
    SUREFFT_FILTER_STRIDED = 1 << 17, /* use filter_strides even if all of them are zero */

    /* Planning for a GPU waits for its kernels to be compiled, unless one of these three is given.
     * The plan then starts on a general kernel, which is slower and gives the same bits. The
     * variable SUREFFT_COMPILE overrides them. */
    SUREFFT_COMPILE_AS_NEEDED = 1 << 18,     /* wait, until the process has waited for about 2 s */
    SUREFFT_COMPILE_IN_BACKGROUND = 2 << 18, /* compile once the plan runs again */
    SUREFFT_COMPILE_NEVER = 3 << 18,         /* stay on the general kernel */

    /* Each direction becomes the adjoint (conjugate transpose) of the opposite direction of the
     * plan without this flag. So the inverse, and not the forward transform, has the window. */
    SUREFFT_ADJOINT = 1 << 20,
    /* Of n samples along a Fourier axis, sample n/2 lies at time 0, as after fftshift. */
    SUREFFT_CENTERED_SIGNAL = 1 << 21,

    /* Gates are arrays that a convolution multiplies by, element by element: its signal before it
     * is convolved, and its result afterwards. Each run names them in its options. */
    SUREFFT_GATE_BEFORE = 1 << 22,
    SUREFFT_GATE_AFTER = 1 << 23,

    /* surefft_convolve takes the filter in place of its spectrum, and transforms a few members'
     * filters at a time in scratch. There is no surefft_transform_filter. */
    SUREFFT_FILTER_GIVEN = 1 << 24
};

/* Some evenly spaced elements of an array, as a callback on the CPU is given them. */
typedef struct surefft_elements {
    size_t size;
    void *first;
    int64_t count;
    int64_t stride;            /* in bytes */
    int64_t index, index_step; /* element i has the index `index + i * index_step` */
    /* `count` packed values of the plan's arithmetic: floats or doubles, or pairs of them on a
     * complex side. A load callback writes them, and a store callback reads them. */
    void *values;
    void *data; /* the run's load_data or store_data */
} surefft_elements;

/* Bits of surefft_callback.flags. */
enum {
    /* The function has the signature of a cuFFT callback: it gets the whole array and an offset in
     * it. It may touch any part of the array, so that buffer is not checked. */
    SUREFFT_CUFFT_SIGNATURE = 1 << 0
};

/* The caller's own code, in place of the loads of a run's input or the stores of its output. It is
 * given each element once, with that element's row-major index in the whole array. On a GPU:
 *
 *     __device__ Value load(const Element *element, long long index, Data *data);
 *     __device__ void store(Element *element, long long index, Value value, Data *data);
 *
 * Value is float or double, and on a complex side float2 or double2. The other two types are the
 * callback's choice. The plan keeps a copy of this struct and of its code. */
typedef struct surefft_callback {
    size_t size;
    /* For the CPU. Several threads may call it at once. */
    void (*function)(const surefft_elements *elements);
    /* For a GPU: CUDA C++ that includes no header. */
    const char *source;
    /* For a GPU: NVRTC's LTO-IR, or nvcc's fatbin of it. Without source, it holds the function
     * itself, which is extern "C" and takes pointers to void. */
    const void *lto_ir;
    size_t lto_ir_bytes;
    const char *name;     /* of the function on a GPU; NULL: "load" or "store" */
    size_t element_bytes; /* of an element in memory; 0: as without the callback */
    size_t shared_bytes;  /* of shared memory, with SUREFFT_CUFFT_SIGNATURE */
    uint32_t flags;
} surefft_callback;

/* What to transform, and where. The axes that are not transformed form the batch. */
typedef struct surefft_problem {
    size_t size;
    surefft_kind kind;
    surefft_precision precision;
    surefft_norm norm;
    uint32_t flags;
    int32_t rank;                    /* of the whole array, batch axes included */
    int32_t axis_count;              /* 0: transform every axis */
    int32_t axes[SUREFFT_MAX_RANK];  /* negative numbers count from the end */
    int64_t shape[SUREFFT_MAX_RANK]; /* of the signal */
    /* In elements of that side: real numbers for a real signal, else complex ones. All zero means
     * packed row-major, except that a real signal in place has n padded to 2 (n/2 + 1). */
    int64_t signal_strides[SUREFFT_MAX_RANK];
    int64_t spectrum_strides[SUREFFT_MAX_RANK];
    /* "auto" or NULL (the first GPU, else the CPU), "cpu", "cuda", "cuda:N", or a list of GPUs to
     * split the problem over, such as "cuda:0,cuda:1". A dry run also takes an architecture, such
     * as "sm_80", and takes a GPU that is missing for an sm_90. */
    const char *device;
    size_t workspace_limit; /* the most bytes of tables plus scratch; 0: no limit */
    int64_t threads;        /* on the CPU; 0: OMP_NUM_THREADS, else the cores available */
    /* The most bytes that the plan takes on each GPU to run on host memory; 0: what is free. A GPU
     * plan with a limit allocates no scratch for other runs, as with SUREFFT_CALLER_SCRATCH. */
    size_t memory_limit;

    /* Padding and cropping, by axis of the array; 0, as on every batch axis, means none. `lengths`
     * are the transform's, as NumPy's s: a shorter signal is padded with zeros going forward, and
     * cropped coming back. Of a longer one only the start is read, and there is no inverse. */
    int64_t lengths[SUREFFT_MAX_RANK];
    /* The bins that are stored: the first, or if centered those nearest bin 0. The inverse takes
     * the others for zero. In place, default strides put both sides in one corner of an array that
     * holds either. */
    int64_t spectrum_shape[SUREFFT_MAX_RANK];

    surefft_window window;
    /* Makes the plan a convolution of a real or complex kind: see "Convolutions" below. */
    surefft_convolution convolution;
    /* On the host: a window for each transformed axis, from the lowest on, end to end. The plan
     * keeps a copy. */
    const double *window_values;
    size_t window_count;
    /* On a transformed axis 0 is the signal's length. On a batch axis it is the signal's, for a
     * filter to each member, or 1 or 0, for one that they share; a signal of length 1 there meets
     * any number of filters. A listed axis on which just one of the two has length 1 is not
     * transformed, unless `lengths` is set on it. */
    int64_t filter_shape[SUREFFT_MAX_RANK];
    int64_t filter_strides[SUREFFT_MAX_RANK];
    int64_t result_strides[SUREFFT_MAX_RANK];

    /* A real-to-real kind for single axes of the array; 0 leaves an axis to `kind`, which also
     * says whether the signal is real. The halved axis is the last listed one that is left to
     * SUREFFT_REAL. A window and SUREFFT_CENTERED apply to the Fourier axes alone. */
    surefft_kind axis_kinds[SUREFFT_MAX_RANK];
    /* For a list of devices, the number of parts along axes 0 and 1, as in surefft_mpi_options.
     * With {0, 0} the library cuts one axis of its own choice. */
    int32_t grid[2];

    /* A convolution keeps `result_shape` samples of its mode's result from `result_start` on, and
     * with a shape of 0 all the rest. A circular one may keep any part of its period. On a batch
     * axis, a shape of 1 sums the members' results. */
    int64_t result_start[SUREFFT_MAX_RANK];
    int64_t result_shape[SUREFFT_MAX_RANK];

    /* A transform with a callback runs forward only, or with SUREFFT_INVERSE_ONLY inverse only. A
     * convolution's callbacks load its signal and store its result. */
    const surefft_callback *load, *store;

    /* Of the gates, which have the shape and the elements of the signal and of the result. All zero
     * means packed row-major. Otherwise a 0 repeats the gate along that axis. */
    int64_t before_strides[SUREFFT_MAX_RANK];
    int64_t after_strides[SUREFFT_MAX_RANK];

    /* If one of these is not 0, that complex side of a transform is *planar*: each imaginary part
     * lies so many real numbers from its real part, and the side's strides count real numbers. */
    int64_t signal_imaginary_offset;
    int64_t spectrum_imaginary_offset;

    /* A frame that is not 0 makes a short-time transform along the one transformed axis. The
     * spectrum has its frames along the axis before that one, where the signal has length 1. There
     * `spectrum_shape` may set their number. The window, `lengths` and the norm are those of a
     * frame. The inverse adds up the windowed frames, and divides by the sum of the squared
     * windows. */
    int64_t frame;
    int64_t hop; /* the samples from one frame to the next; 0: half a frame, rounded up */
    surefft_padding padding;
    int32_t reserved; /* zero */

    /* A step that is not {0, 0} makes a chirp z-transform along the one transformed axis. Bin k of
     * `spectrum_shape` is the sum of x[t] z^-t, at z = exp(radius + k growth + 2 pi i (start + k
     * step)). Each of the four is a fraction: its numerator, and then its denominator, of at most
     * 2^58. The spectrum is complex, and there is no inverse but the adjoint. */
    int64_t chirp_start[2], chirp_step[2], chirp_radius[2], chirp_growth[2];
} surefft_problem;

/* A packed problem over every axis, on the best device. Set more fields in the result at will. */
SUREFFT_HELPER_ surefft_problem surefft_describe(surefft_kind kind, surefft_precision precision,
                                                 int rank, const int64_t *shape, uint32_t flags) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = kind;
    problem.precision = precision;
    problem.rank = rank;
    problem.flags = flags;
    for (int axis = 0; shape && axis < rank && axis < SUREFFT_MAX_RANK; axis++) {
        problem.shape[axis] = shape[axis];
    }
    return problem;
}

/* A token names a problem, all but its device, in one word: "r2c:f32:8x64x64:axes=1,2:inplace".
 * Parsing keeps the problem's device and replaces the rest. */
SUREFFT_CHECKED surefft_status surefft_token_format(const surefft_problem *problem, char *token,
                                                    size_t bytes);
SUREFFT_CHECKED surefft_status surefft_token_parse(const char *token, surefft_problem *problem);

/* ---- Plans ---- */

/* Immutable: any number of threads and streams may run one plan at once. */
typedef struct surefft_plan surefft_plan;

typedef enum surefft_side {
    SUREFFT_SIGNAL = 0,
    SUREFFT_SPECTRUM = 1, /* in a convolution, the filter's */
    SUREFFT_FILTER = 2,   /* only a convolution has these two */
    SUREFFT_RESULT = 3,
    SUREFFT_BEFORE = 4, /* only a convolution with that gate has these */
    SUREFFT_AFTER = 5
} surefft_side;

/* For a list of devices: the most bytes that any one of them needs, and the name of the first. */
typedef struct surefft_plan_info {
    size_t size;
    size_t table_bytes;   /* owned by the plan */
    size_t scratch_bytes; /* what a run needs; owned by the plan unless SUREFFT_CALLER_SCRATCH */
    char device[64];      /* "cpu", "cuda:0", or the architecture of a dry run */
    /* For a tuned plan, else 0: the measured time of a run in each of its directions, added up, and
     * that of the default plan. They are equal if nothing was faster. */
    double tuned_seconds, default_seconds;
    int64_t lengths[SUREFFT_MAX_RANK]; /* the transform's, even if chosen; 0 on a batch axis */
    /* All the memory that the plan holds at this moment, on its devices and pinned on the host. A
     * run on host arrays may raise it. */
    size_t held_bytes;
} surefft_plan_info;

/* One side of a plan, with the defaults filled in. */
typedef struct surefft_layout {
    size_t size;
    size_t bytes;  /* the smallest buffer; in place, the smallest that holds both sides */
    size_t offset; /* where element zero lies in that buffer, in bytes */
    int32_t element_bytes;
    int32_t rank;
    int64_t shape[SUREFFT_MAX_RANK];
    int64_t strides[SUREFFT_MAX_RANK]; /* in elements */
} surefft_layout;

/* The box of one side that one device, or one MPI rank, holds, and how it lies in its buffer. */
typedef struct surefft_part {
    size_t size;
    size_t bytes;  /* the smallest buffer; in place, the smallest that holds both sides */
    size_t offset; /* where the box's first element lies in that buffer, in bytes */
    int32_t element_bytes;
    int32_t rank;
    int64_t start[SUREFFT_MAX_RANK]; /* the index of that element in the whole array */
    int64_t shape[SUREFFT_MAX_RANK]; /* has a zero if the part is empty */
    int64_t strides[SUREFFT_MAX_RANK];
    char device[64];
} surefft_part;

/* Touches none of the caller's data. On failure *plan is NULL. */
SUREFFT_CHECKED surefft_status surefft_plan_create(const surefft_problem *problem,
                                                   surefft_plan **plan);

/* Queued runs and captured graphs stay valid. NULL is allowed. */
SUREFFT_API void surefft_plan_destroy(surefft_plan *plan);

SUREFFT_CHECKED surefft_status surefft_plan_get_info(const surefft_plan *plan,
                                                     surefft_plan_info *info);
SUREFFT_CHECKED surefft_status surefft_plan_get_layout(const surefft_plan *plan, surefft_side side,
                                                       surefft_layout *layout);

/* A plan has one part for each device in its list, in that order. A lone part is the whole. */
SUREFFT_API int surefft_plan_part_count(const surefft_plan *plan);
SUREFFT_CHECKED surefft_status surefft_plan_get_part(const surefft_plan *plan, surefft_side side,
                                                     int index, surefft_part *part);

/* What the plan runs, for people to read: the wording may change. It lives as long as the plan. */
SUREFFT_API const char *surefft_plan_text(const surefft_plan *plan);

/* The workspace that a plan would need. Needs no device, and allocates nothing on one. */
SUREFFT_CHECKED surefft_status surefft_workspace(const surefft_problem *problem,
                                                 surefft_plan_info *info);

/* ---- Buffers ---- */

typedef enum surefft_memory {
    SUREFFT_MEMORY_DEFAULT = 0, /* wherever the plan runs */
    SUREFFT_MEMORY_HOST = 1,    /* a GPU plan takes such a buffer through its devices */
    SUREFFT_MEMORY_CUDA = 2,
    SUREFFT_MEMORY_PARTS = 3 /* data and bytes are an array of buffers, one for each part */
} surefft_memory;

typedef struct surefft_buffer {
    size_t size;
    void *data;    /* the lowest address, aligned to the scalar type */
    size_t bytes;  /* how many belong to the buffer from there on */
    size_t offset; /* bytes from data to element zero, which negative strides need */
    surefft_memory memory;
    uint32_t mark; /* zero; the library sets it in what it allocates, for surefft_free */
} surefft_buffer;

/* A buffer over the caller's own memory: a device pointer for a GPU plan, else a host pointer. */
SUREFFT_HELPER_ surefft_buffer surefft_wrap(void *data, size_t bytes) {
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    buffer.data = data;
    buffer.bytes = bytes;
    return buffer;
}

/* A buffer over memory that must not be written. Pass it only as an input that is preserved: not in
 * place, and not with SUREFFT_OVERWRITE_INPUT. The library does not check this. */
SUREFFT_HELPER_ surefft_buffer surefft_wrap_const(const void *data, size_t bytes) {
#ifdef __cplusplus
    return surefft_wrap(const_cast<void *>(data), bytes);
#else
    return surefft_wrap((void *)(uintptr_t)data, bytes);
#endif
}

/* Allocate on the plan's device, by one side's layout or by size. The contents are arbitrary. In
 * place, one buffer of either side serves both. A buffer may outlive its plan. For a list of
 * devices the result is SUREFFT_MEMORY_PARTS; by size, each part has that many bytes. */
SUREFFT_CHECKED surefft_status surefft_allocate(const surefft_plan *plan, surefft_side side,
                                                surefft_buffer *buffer);
SUREFFT_CHECKED surefft_status surefft_allocate_bytes(const surefft_plan *plan, size_t bytes,
                                                      surefft_buffer *buffer);

/* Frees what either of those gave, once queued runs are over, and empties the struct. It does
 * nothing to any other buffer, nor to one whose data or memory has been changed since. */
SUREFFT_API void surefft_free(surefft_buffer *buffer);

/* Copy between a packed row-major host array, never padded, and a buffer in one side's layout.
 * Gaps in the buffer stay as they are. All copies wait for earlier runs, and block until done. */
SUREFFT_CHECKED surefft_status surefft_copy_in(const surefft_plan *plan, surefft_side side,
                                               const surefft_buffer *buffer, const void *packed,
                                               size_t packed_bytes);
SUREFFT_CHECKED surefft_status surefft_copy_out(const surefft_plan *plan, surefft_side side,
                                                const surefft_buffer *buffer, void *packed,
                                                size_t packed_bytes);

/* Copies from->bytes bytes as they are. Either buffer may be on the host or the plan's device. */
SUREFFT_CHECKED surefft_status surefft_copy_bytes(const surefft_plan *plan,
                                                  const surefft_buffer *to,
                                                  const surefft_buffer *from);

/* ---- Runs ---- */

typedef struct surefft_run_options {
    size_t size;
    /* A cudaStream_t or CUstream; NULL: the default stream. With a list of devices, a stream of any
     * of them: on every device the run follows the stream's earlier work, and precedes its later
     * work. NULL then stands for the default streams of all of them. */
    void *stream;
    const surefft_buffer *scratch; /* at least scratch_bytes; NULL: use the plan's */
    /* Called by a GPU plan's run on host memory, on the caller's thread, with the fraction that is
     * done, rising to 1. It must not run or destroy the plan. */
    void (*progress)(void *progress_context, double fraction);
    void *progress_context;
    /* What each callback gets as its `data`, on the plan's device; NULL: a null pointer. The GPUs
     * of a list get the same address, or from SUREFFT_MEMORY_PARTS one each. */
    const surefft_buffer *load_data, *store_data;
    /* For surefft_convolve, the gates that the plan was made with. They are only read, so they may
     * share memory with each other, and with a signal that is preserved. */
    const surefft_buffer *before, *after;
} surefft_run_options;

/* A run on host memory returns when it is done; any other, when it is queued. In place, pass the
 * same buffer twice. `options` may be NULL. A run that is refused writes nothing. */
SUREFFT_CHECKED surefft_status surefft_forward(const surefft_plan *plan,
                                               const surefft_buffer *signal,
                                               const surefft_buffer *spectrum,
                                               const surefft_run_options *options);
SUREFFT_CHECKED surefft_status surefft_inverse(const surefft_plan *plan,
                                               const surefft_buffer *spectrum,
                                               const surefft_buffer *signal,
                                               const surefft_run_options *options);

/* Blocks until the work queued on the plan's devices, on any stream, is done. */
SUREFFT_CHECKED surefft_status surefft_wait(const surefft_plan *plan);

/* ---- Convolutions ---- */

/* A convolution's plan runs by these two functions. The spectrum is NumPy's fftn or rfftn of the
 * filter at the plan's lengths, in f32 if the other sides have 16 bits. Keep it for any number of
 * runs, or write it yourself; it may be on the GPU while the other sides are on the host. With
 * SUREFFT_FILTER_GIVEN, pass the filter itself as `spectrum`. In place, signal and result share
 * their element zero, and by default a real circular convolution's rows are padded as a
 * transform's. */
SUREFFT_CHECKED surefft_status surefft_transform_filter(const surefft_plan *plan,
                                                        const surefft_buffer *filter,
                                                        const surefft_buffer *spectrum,
                                                        const surefft_run_options *options);
SUREFFT_CHECKED surefft_status surefft_convolve(const surefft_plan *plan,
                                                const surefft_buffer *signal,
                                                const surefft_buffer *spectrum,
                                                const surefft_buffer *result,
                                                const surefft_run_options *options);

/* ---- Tuning ---- */

/* SUREFFT_MEASURE times plans on memory of its own, unless the problem has been measured on that
 * model of GPU. Results go to the user's tuning file, which every later plan consults, with or
 * without the flag. The variable SUREFFT_TUNING names another file, or is "off". */

/* Adds a file's results to the user's, replacing those for the same GPU model and problem. A
 * failure changes nothing. */
SUREFFT_CHECKED surefft_status surefft_tuning_import(const char *path);

/* Writes all results, the user's and this process's, to a file. NULL stands for the user's own: a
 * measured plan does not fail when it cannot save there, and this tries again and tells why. */
SUREFFT_CHECKED surefft_status surefft_tuning_export(const char *path);

/* ---- Devices ---- */

typedef struct surefft_device_info {
    size_t size;
    size_t memory_bytes;
    int64_t processors; /* multiprocessors of a GPU; the default threads of the CPU */
    char device[64];    /* "cpu" or "cuda:N" */
    char model[256];
    char architecture[32]; /* such as "sm_90" or "avx2" */
} surefft_device_info;

/* The number of GPUs that the driver shows; 0 without a driver. */
SUREFFT_API int surefft_gpu_count(void);

/* Describes a device named as in surefft_problem, or says what it lacks; of a list, the first. */
SUREFFT_CHECKED surefft_status surefft_device_get_info(const char *device,
                                                       surefft_device_info *info);

#ifdef __cplusplus
}
#endif

#endif
