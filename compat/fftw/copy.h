/* Copies between two layouts of one side, which is how split arrays become interleaved. */
#ifndef FFTW_DROPIN_COPY_H
#define FFTW_DROPIN_COPY_H

#include "request.h"

/* The two requests differ only in their strides. */
void copy_side(side which, const request *from_layout, array from, const request *to_layout,
               array to);

#endif
