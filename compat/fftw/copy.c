/* Copies one side of a request line by line, along its last axis. */
#include "copy.h"

typedef struct {
    side which;
    const request *from_layout, *to_layout;
    array from, to;
} copy;

static void copy_line(int64_t length, const real *from, int64_t from_stride, real *to,
                      int64_t to_stride) {
    for (int64_t i = 0; i < length; i++) {
        to[i * to_stride] = from[i * from_stride];
    }
}

static void copy_axes(const copy *job, int index, int64_t from, int64_t to) {
    const int count = job->from_layout->count;
    const int64_t length = count ? side_length(job->from_layout, job->which, index) : 1;
    const int64_t from_stride = count ? job->from_layout->axes[index].strides[job->which] : 0;
    const int64_t to_stride = count ? job->to_layout->axes[index].strides[job->which] : 0;
    if (index + 1 < count) {
        for (int64_t i = 0; i < length; i++) {
            copy_axes(job, index + 1, from + i * from_stride, to + i * to_stride);
        }
        return;
    }
    copy_line(length, job->from.re + from, from_stride, job->to.re + to, to_stride);
    if (side_is_complex(job->from_layout, job->which)) {
        copy_line(length, job->from.im + from, from_stride, job->to.im + to, to_stride);
    }
}

void copy_side(side which, const request *from_layout, array from, const request *to_layout,
               array to) {
    copy_axes(&(copy){which, from_layout, to_layout, from, to}, 0, 0, 0);
}
