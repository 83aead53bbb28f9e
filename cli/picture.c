/* A small plane is enlarged by a whole factor. In a large one each pixel shows the greatest of the
 * powers that it covers, so that no narrow peak is lost. */
#include "picture.h"

#include "canvas.h"
#include "report.h"

#include <math.h>
#include <string.h>

/* In pixels. */
enum {
    LEAST_PIXELS = 512,
    MOST_PIXELS = 2048,
    LEFT_MARGIN = 100,
    TOP_MARGIN = 24, /* and between panels */
    BOTTOM_MARGIN = 48,
    BAR_GAP = 24,
    BAR_WIDTH = 16,
    BAR_HEIGHT = 255,
    RIGHT_MARGIN = 76,
    TICK = 5
};

/* The palette's other colours show powers. */
enum {
    BLACK = 0,
    WHITE = PALETTE_COLOURS - 1,
    BRIGHTEST = WHITE - 1
};

typedef struct {
    void *image;
    int left, top, width, height;
} area;

/* From black through violet, red and orange to pale yellow. Brightness rises all the way. */
static void mix_palette(void *image) {
    static const double stops[][3] = {{0, 0, 0},     {45, 15, 100},  {135, 35, 120},
                                      {220, 75, 65}, {250, 165, 30}, {255, 255, 200}};
    const int spans = sizeof stops / sizeof *stops - 1;
    for (int colour = 0; colour <= BRIGHTEST; colour++) {
        const double place = (double)(colour * spans) / BRIGHTEST;
        const int span = place < spans ? (int)place : spans - 1;
        int parts[3];
        for (int part = 0; part < 3; part++) {
            const double rise = stops[span + 1][part] - stops[span][part];
            parts[part] = (int)lround(stops[span][part] + rise * (place - span));
        }
        gd.gdImageColorAllocate(image, parts[0], parts[1], parts[2]);
    }
    gd.gdImageColorAllocate(image, 255, 255, 255);
}

/* Up to four panels share the height that one would have. */
static int pixels_along(const picture *drawn, int direction) {
    const int64_t count = drawn->count[direction], other = drawn->count[!direction];
    const int64_t measure = drawn->stretches || count > other ? count : other;
    const int64_t shares = direction == 1 ? 1 : drawn->panels < 4 ? drawn->panels : 4;
    if (measure > MOST_PIXELS / shares) {
        const int64_t merged = (measure - 1) / (MOST_PIXELS / shares) + 1;
        return (int)((count - 1) / merged + 1);
    }
    return (int)(count * ((LEAST_PIXELS / shares - 1) / measure + 1));
}

/* Over rows and columns from `first` up to `end`, and at least one of each. NaN if any is. */
static double greatest(const picture *drawn, int64_t panel, const int64_t first[2],
                       const int64_t end[2]) {
    const double *powers = drawn->top_left + panel * drawn->panel_step;
    double most = 0;
    for (int64_t row = first[0]; row == first[0] || row < end[0]; row++) {
        for (int64_t column = first[1]; column == first[1] || column < end[1]; column++) {
            const double power = powers[row * drawn->step[0] + column * drawn->step[1]];
            most = power > most || isnan(power) ? power : most;
        }
    }
    return most;
}

static void paint(const picture *drawn, int64_t panel, double peak, const area *at) {
    const int64_t *count = drawn->count;
    for (int y = 0; y < at->height; y++) {
        for (int x = 0; x < at->width; x++) {
            const int64_t first[] = {y * count[0] / at->height, x * count[1] / at->width};
            const int64_t end[] = {(y + 1) * count[0] / at->height, (x + 1) * count[1] / at->width};
            const double power = greatest(drawn, panel, first, end);
            const double level = power > 0 ? 1 + 10 * log10(power / peak) / drawn->range : 0;
            gd.gdImageSetPixel(at->image, at->left + x, at->top + y,
                               level > 0 ? (int)lround(level * BRIGHTEST) : BLACK);
        }
    }
}

/* Coordinates count from the area's corner. */
static void fill(const area *at, int x, int y, int width, int height, int colour) {
    gd.gdImageFilledRectangle(at->image, at->left + x, at->top + y, at->left + x + width - 1,
                              at->top + y + height - 1, colour);
}

/* `halves` of the text, from 0 to 2, lie to the left of x. */
static void write_across(const area *at, int x, int y, int halves, const char *text) {
    gd.gdImageString(at->image, gd.gdFontGetMediumBold(),
                     at->left + x - halves * (int)strlen(text) * LETTER_WIDTH / 2,
                     at->top + y - LETTER_HEIGHT / 2, text, BLACK);
}

static void write_upwards(const area *at, int x, int y, const char *text) {
    const int half = (int)strlen(text) * LETTER_WIDTH / 2;
    gd.gdImageStringUp(at->image, gd.gdFontGetMediumBold(), at->left + x,
                       half + (at->top + y > half ? at->top + y : half), text, BLACK);
}

typedef enum {
    LEFT,
    BOTTOM,
    RIGHT
} edge;

/* Marks round values, at least 32 pixels apart along an upright edge and 80 along the bottom. */
static void draw_ticks(const area *at, edge side, const picture_scale *scale, int64_t cells) {
    const int pixels = side == BOTTOM ? at->width : at->height;
    const double start = scale->first - scale->spacing / 2, span = scale->spacing * (double)cells;
    const double least = fabs(span) * (side == BOTTOM ? 80 : 32) / pixels;
    const double decade = pow(10, floor(log10(least)));
    const double step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    const double lowest = ceil(fmin(start, start + span) / step);
    for (int i = 0; i < pixels && (lowest + i) * step < fmax(start, start + span); i++) {
        const double value = (lowest + i) * step;
        const int place = (int)((value - start) / span * pixels);
        char text[32];
        snprintf(text, sizeof text, "%.8g", value);
        if (side == BOTTOM) {
            fill(at, place, at->height, 1, TICK, BLACK);
            write_across(at, place, at->height + 3 * TICK, 1, text);
        } else {
            fill(at, side == LEFT ? -TICK : at->width, place, TICK, 1, BLACK);
            write_across(at, side == LEFT ? -2 * TICK : at->width + 2 * TICK, place,
                         side == LEFT ? 2 : 0, text);
        }
    }
}

static void draw_bar(const area *at, double range) {
    fill(at, -1, -1, at->width + 2, at->height + 2, BLACK);
    for (int y = 0; y < at->height; y++) {
        fill(at, 0, y, at->width, 1, BRIGHTEST - y);
    }
    draw_ticks(at, RIGHT, &(picture_scale){.spacing = -range / BRIGHTEST}, at->height);
    write_upwards(at, at->width + RIGHT_MARGIN - 2 * LETTER_HEIGHT, at->height / 2,
                  "Power (dB from the peak)");
}

/* `at` is the first panel's area. */
static void draw_panels(const picture *drawn, double peak, area at) {
    const int height = (int)drawn->panels * (at.height + TOP_MARGIN) - TOP_MARGIN;
    write_upwards(&at, TICK - LEFT_MARGIN, height / 2, drawn->scale[0].label);
    write_across(&at, at.width / 2, height + BOTTOM_MARGIN - LETTER_HEIGHT, 1,
                 drawn->scale[1].label);
    for (int panel = 0; panel < drawn->panels; panel++, at.top += at.height + TOP_MARGIN) {
        fill(&at, -1, -1, at.width + 2, at.height + 2, BLACK);
        paint(drawn, panel, peak, &at);
        draw_ticks(&at, LEFT, &drawn->scale[0], drawn->count[0]);
        if (panel == drawn->panels - 1) {
            draw_ticks(&at, BOTTOM, &drawn->scale[1], drawn->count[1]);
        }
        if (drawn->panels > 1) {
            char title[32];
            snprintf(title, sizeof title, "Channel %d", panel);
            write_across(&at, at.width / 2, -2 * TICK, 1, title);
        }
    }
}

bool picture_write(const picture *drawn, const output *sink) {
    double peak = 0;
    for (int64_t panel = 0; panel < drawn->panels; panel++) {
        const double own = greatest(drawn, panel, (int64_t[]){0, 0}, drawn->count);
        if (!isfinite(own)) {
            return FAIL(
                "the input holds NaN or infinity, or the window is too large; replace them");
        }
        peak = fmax(peak, own);
    }
    const int width = pixels_along(drawn, 1), height = pixels_along(drawn, 0);
    const int bar = LEFT_MARGIN + width + BAR_GAP;
    const int bottom = (int)drawn->panels * (TOP_MARGIN + height);
    area all = {.width = bar + BAR_WIDTH + RIGHT_MARGIN,
                .height = BOTTOM_MARGIN + (int)fmax(bottom, TOP_MARGIN + BAR_HEIGHT)};
    all.image = gd.gdImageCreate(all.width, all.height);
    if (!all.image) {
        return FAIL("there is no memory for the picture");
    }
    mix_palette(all.image);
    fill(&all, 0, 0, all.width, all.height, WHITE);
    draw_panels(drawn, peak, (area){all.image, LEFT_MARGIN, TOP_MARGIN, width, height});
    draw_bar(&(area){all.image, bar, TOP_MARGIN, BAR_WIDTH, BAR_HEIGHT}, drawn->range);
    const bool written = canvas_write(all.image, sink);
    gd.gdImageDestroy(all.image);
    return written;
}
