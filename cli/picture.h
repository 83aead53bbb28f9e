/* Draws planes of powers as a PNG file, one above another, with their axes and a colour bar. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "output.h"

#include <stdint.h>

/* What the cells along one direction stand for. */
typedef struct {
    const char *label;
    double first, spacing; /* the value in the middle of the first cell, and from one to the next */
} picture_scale;

typedef struct {
    const double *top_left;
    int64_t count[2], step[2]; /* down a panel, then across it */
    picture_scale scale[2];
    int64_t panels, panel_step; /* several are the channels of a recording */
    bool stretches;             /* its two directions need not keep one scale */
    double range;               /* the decibels from the darkest colour to the brightest */
} picture;

bool picture_write(const picture *drawn, const output *sink);

#endif
