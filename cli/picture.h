/* Draws a plane of powers, on a scale of decibels, as a PNG file. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "output.h"

#include <stdint.h>

typedef struct {
    const double *top_left;
    int64_t count[2], step[2]; /* down the picture, then across it */
    bool stretches;            /* its two directions need not keep one scale */
    double range;              /* the decibels from the darkest colour to the brightest */
} picture;

bool picture_write(const picture *drawn, const output *sink);

#endif
