/* The argument of the kernel that pads and crops, as both the host and the device see it. */
#ifndef BENCH_OPTIONS_BOX_H
#define BENCH_OPTIONS_BOX_H

enum {
    BOX_RANK = 4,      /* members, two axes, and a row of floats */
    BOX_SEGMENT = 512, /* floats of a row that one warp copies */
    BLOCK_WARPS = 8,
    BLOCK_POINTS = 1024 /* for each block of the other kernels */
};

/* Index i of an axis is read from (i + first) mod period, and is zero from `stored` on. */
typedef struct {
    long long to_strides[BOX_RANK - 1], from_strides[BOX_RANK - 1];
    int shape[BOX_RANK], first[BOX_RANK], period[BOX_RANK], stored[BOX_RANK];
} element_box;

#endif
