/* Draws and writes pictures through libgd, which only `surefft spectrum` needs. */
#ifndef CLI_CANVAS_H
#define CLI_CANVAS_H

#include "output.h"

enum {
    PALETTE_COLOURS = 256,
    LETTER_WIDTH = 7,
    LETTER_HEIGHT = 13
};

/* The functions that surefft uses, as version 2.1 of libgd and later ones declare them. The origin
 * is at the top left, and a colour is a place in the palette. */
typedef struct {
    void *(*gdImageCreate)(int width, int height);
    void (*gdImageDestroy)(void *image);
    int (*gdImageColorAllocate)(void *image, int red, int green, int blue);
    void (*gdImageSetPixel)(void *image, int x, int y, int colour);
    void (*gdImageFilledRectangle)(void *image, int left, int top, int right, int bottom,
                                   int colour);
    void *(*gdFontGetMediumBold)(void);
    void (*gdImageString)(void *image, void *font, int x, int y, const char *text, int colour);
    void (*gdImageStringUp)(void *image, void *font, int x, int y, const char *text, int colour);
    void *(*gdImagePngPtr)(void *image, int *bytes);
    void (*gdFree)(void *memory);
} gd_functions;

extern gd_functions gd;

/* Call it first. If libgd is missing, it says how to get it. */
bool canvas_prepare(void);

bool canvas_write(void *image, const output *sink);

#endif
