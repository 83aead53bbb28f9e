/* Frames of a signal, which overlap in memory: one axis is seen as two, frames and then samples. */
#ifndef CLI_FRAMES_H
#define CLI_FRAMES_H

#include "request.h"

/* Restates a request for frames as a transform along one axis of the array of frames. The request
 * lists at most one axis. */
bool frames_describe(const request *asked, const array *input, request *along, array *frames);

/* Once that is resolved, lays the job's signal over the samples that are to be read. */
bool frames_lay_out(const request *asked, const array *input, job *work);

#endif
