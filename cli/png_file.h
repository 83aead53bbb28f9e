/* Writes PNG files through libpng, which only `surefft spectrum` needs. */
#ifndef CLI_PNG_FILE_H
#define CLI_PNG_FILE_H

#include "output.h"

#include <stdint.h>

enum {
    PALETTE_COLOURS = 256
};

typedef struct {
    int64_t width, height;
    uint8_t *pixels; /* rows from the top, of places in the palette */
    uint8_t palette[PALETTE_COLOURS][3];
} raster;

/* Call it first. If libpng is missing, it says how to get it. */
bool png_file_prepare(void);

bool png_file_write(const raster *image, const output *sink);

#endif
