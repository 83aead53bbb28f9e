/* What the user asks of a convolution, and what that means for two arrays. */
#ifndef CLI_CONVOLVE_H
#define CLI_CONVOLVE_H

#include "input.h"
#include "request.h"

typedef struct {
    request common;      /* its axes, device, memory_limit and half */
    input_format format; /* of the signal */
    surefft_convolution mode;
    bool correlates;
    bool given; /* the second array is the filter's spectrum */
} convolution_request;

/* Turns the two stored arrays into those that they are to be read into, and describes the job's
 * signal and filter as views of them: in the signal's order of axes, and of its rank. */
bool convolution_resolve(const convolution_request *asked, array *signal, array *filter, job *work);

/* Plans the job, and describes the result as a packed array in the signal's order of axes. */
bool convolution_plan(const convolution_request *asked, const job *work, surefft_plan **plan,
                      array *result);

#endif
