/* What the parts of `surefft spectrum` share. It draws a recording's spectrograms, or the spectrum
 * of an image or of a volume's central slice, and works in double precision. */
#ifndef CLI_SPECTRUM_H
#define CLI_SPECTRUM_H

#include "input.h"
#include "output.h"
#include "request.h"

typedef struct {
    request transform;
    const char *output_path, *window, *axis, *image;
    input_format format;
    int64_t range;
    double rate;      /* 0: not known */
    int64_t channel;  /* -1: none is chosen */
    int channel_axis; /* -1, unless several channels are drawn */
} drawing;

/* Decides what the file holds, and completes the request. `wanted` describes the part of the file
 * that is to be read, and `start`, which comes as zeros, says where that part begins. */
bool spectrum_choose(drawing *asked, const npy_file *source, array *wanted, int64_t *start);

/* Reads the file, transforms it, and writes the picture. */
bool spectrum_draw(drawing *asked, const npy_file *source, const output *sink);

#endif
