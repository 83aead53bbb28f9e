/* A small plane is enlarged by a whole factor. In a large one each pixel shows the greatest of the
 * powers that it covers, so that no narrow peak is lost. */
#include "picture.h"

#include "array.h"
#include "png_file.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_PIXELS = 512,
    MOST_PIXELS = 2048
};

/* From black through violet, red and orange to pale yellow. Brightness rises all the way. */
static void mix_palette(raster *image) {
    static const double stops[][3] = {{0, 0, 0},     {45, 15, 100},  {135, 35, 120},
                                      {220, 75, 65}, {250, 165, 30}, {255, 255, 200}};
    const int spans = sizeof stops / sizeof *stops - 1;
    for (int colour = 0; colour < PALETTE_COLOURS; colour++) {
        const double place = (double)(colour * spans) / (PALETTE_COLOURS - 1);
        const int span = place < spans ? (int)place : spans - 1;
        for (int part = 0; part < 3; part++) {
            const double rise = stops[span + 1][part] - stops[span][part];
            image->palette[colour][part] =
                (uint8_t)lround(stops[span][part] + rise * (place - span));
        }
    }
}

static int64_t pixels_along(const picture *drawn, int direction) {
    const int64_t count = drawn->count[direction], other = drawn->count[!direction];
    const int64_t measure = drawn->stretches || count > other ? count : other;
    if (measure > MOST_PIXELS) {
        const int64_t merged = (measure - 1) / MOST_PIXELS + 1;
        return (count - 1) / merged + 1;
    }
    return count * ((LEAST_PIXELS - 1) / measure + 1);
}

/* Over rows and columns from `first` up to `end`, and at least one of each. NaN if any is. */
static double greatest(const picture *drawn, const int64_t first[2], const int64_t end[2]) {
    double most = 0;
    for (int64_t row = first[0]; row == first[0] || row < end[0]; row++) {
        for (int64_t column = first[1]; column == first[1] || column < end[1]; column++) {
            const double power = drawn->top_left[row * drawn->step[0] + column * drawn->step[1]];
            most = power > most || isnan(power) ? power : most;
        }
    }
    return most;
}

static void paint(const picture *drawn, double peak, raster *image) {
    const int64_t *count = drawn->count;
    for (int64_t y = 0; y < image->height; y++) {
        for (int64_t x = 0; x < image->width; x++) {
            const int64_t first[] = {y * count[0] / image->height, x * count[1] / image->width};
            const int64_t end[] = {(y + 1) * count[0] / image->height,
                                   (x + 1) * count[1] / image->width};
            const double level = 1 + 10 * log10(greatest(drawn, first, end) / peak) / drawn->range;
            image->pixels[y * image->width + x] =
                (uint8_t)(level > 0 ? lround(level * (PALETTE_COLOURS - 1)) : 0);
        }
    }
}

bool picture_write(const picture *drawn, const output *sink) {
    const double peak = greatest(drawn, (int64_t[]){0, 0}, drawn->count);
    if (!isfinite(peak)) {
        return FAIL("the input holds NaN or infinity, or the window is too large; replace them");
    }
    raster image = {.height = pixels_along(drawn, 0), .width = pixels_along(drawn, 1)};
    array memory = {.bytes = (size_t)(image.width * image.height)};
    if (!array_allocate(&memory)) {
        return false;
    }
    image.pixels = (uint8_t *)memory.data;
    mix_palette(&image);
    if (peak > 0) {
        paint(drawn, peak, &image);
    }
    const bool written = png_file_write(&image, sink);
    free(memory.data);
    return written;
}
