/* The numbers and structs that programs exchange with cuFFT, under names of our own, so that the
 * drop-in builds without a toolkit and a test can compare them with a toolkit's. */
#ifndef DROPIN_TYPES_H
#define DROPIN_TYPES_H

#include <stddef.h>

/* Some clients know no number above 16. */
typedef enum {
    RESULT_SUCCESS = 0,
    RESULT_INVALID_PLAN = 1,
    RESULT_ALLOC_FAILED = 2,
    RESULT_INVALID_TYPE = 3,
    RESULT_INVALID_VALUE = 4,
    RESULT_INTERNAL_ERROR = 5,
    RESULT_EXEC_FAILED = 6,
    RESULT_SETUP_FAILED = 7,
    RESULT_INVALID_SIZE = 8,
    RESULT_INVALID_DEVICE = 11,
    RESULT_NO_WORKSPACE = 13,
    RESULT_NOT_IMPLEMENTED = 14,
    RESULT_NOT_SUPPORTED = 16
} result;

enum {
    NO_HANDLE = -1, /* may be destroyed, as NULL may be freed */
    MOST_GPUS = 64,
    DESCRIPTOR_VERSION = 1 << 24
};

/* The sign of the exponent. */
enum {
    DIRECTION_FORWARD = -1,
    DIRECTION_INVERSE = 1
};

enum {
    TYPE_C2C = 41,
    TYPE_R2C = 42,
    TYPE_C2R = 44,
    TYPE_Z2Z = 105,
    TYPE_D2Z = 106,
    TYPE_Z2D = 108
};

/* The element types of the Xt calls. */
enum {
    DATA_REAL_F32 = 0,
    DATA_REAL_F64 = 1,
    DATA_REAL_F16 = 2,
    DATA_COMPLEX_F32 = 4,
    DATA_COMPLEX_F64 = 5,
    DATA_COMPLEX_F16 = 6,
    DATA_REAL_BF16 = 14,
    DATA_COMPLEX_BF16 = 15
};

/* The type of a callback is made of these bits. */
enum {
    CALLBACK_DOUBLE = 1,
    CALLBACK_REAL = 2,
    CALLBACK_STORES = 4,
    CALLBACK_TYPES = 8
};

enum {
    VERSION_MAJOR,
    VERSION_MINOR,
    VERSION_PATCH
};

enum {
    PROPERTY_PATIENT_JIT = 1,
    PROPERTY_HOST_THREADS = 2
};

enum {
    POLICY_MINIMAL,
    POLICY_USER,
    POLICY_PERFORMANCE
};

enum {
    FORMAT_INPUT,
    FORMAT_OUTPUT,
    FORMAT_IN_PLACE,
    FORMAT_SHUFFLED,
    FORMAT_LINE_SHUFFLED,
    FORMAT_DISTRIBUTED_INPUT,
    FORMAT_DISTRIBUTED_OUTPUT
};

enum {
    COPY_FROM_HOST,
    COPY_TO_HOST,
    COPY_BETWEEN_GPUS
};

enum {
    QUERY_LINE_FACTORS
};

/* An axis of FFTW's guru interface. */
typedef struct {
    long long length;
    long long stride[2]; /* of the input and the output, in their elements */
} dimension;

typedef struct {
    int version;
    int count;
    int gpu[MOST_GPUS];
    void *data[MOST_GPUS];
    size_t bytes[MOST_GPUS];
    void *reserved;
} descriptor_parts;

/* An array that is spread over several GPUs. */
typedef struct {
    int version;
    descriptor_parts *parts;
    int library;
    int format;
    void *owner; /* private to whoever made the descriptor */
} descriptor;

/* How one long line is permuted over several GPUs. */
typedef struct {
    long long points, strings, string_points, substring_points, factor[2];
    long long string_mask, substring_mask, factor_mask[2];
    int string_shift, substring_shift, factor_shift[2];
} line_factors;

#endif
