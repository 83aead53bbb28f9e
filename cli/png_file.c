/* libpng is loaded here rather than linked, so that a wheel's command starts on a machine without
 * it. */
#include "png_file.h"

#include "report.h"

#ifdef SUREFFT_HAS_PNG

#include <dlfcn.h>
#include <errno.h>
#include <png.h>
#include <string.h>

static __typeof__(png_image_write_to_stdio) *write_to_stdio;

bool png_file_prepare(void) {
    void *library = dlopen("libpng16.so.16", RTLD_NOW);
    *(void **)&write_to_stdio = library ? dlsym(library, "png_image_write_to_stdio") : NULL;
    return write_to_stdio || FAIL("pictures need libpng 1.6; install it (%s)", dlerror());
}

bool png_file_write(const raster *image, const output *sink) {
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)image->width,
                        .height = (png_uint_32)image->height,
                        .format = PNG_FORMAT_RGB_COLORMAP,
                        .colormap_entries = PALETTE_COLOURS};
    return write_to_stdio(&header, sink->stream, 0, image->pixels, 0, image->palette) ||
           FAIL("cannot write %s: %s", sink->path,
                ferror(sink->stream) ? strerror(errno) : header.message);
}

#else

bool png_file_prepare(void) {
    return FAIL("pictures need libpng, and this surefft was built without it; install its headers "
                "(libpng-dev or libpng-devel), and build or install surefft again");
}

bool png_file_write(const raster *image, const output *sink) {
    (void)image;
    (void)sink;
    return png_file_prepare();
}

#endif
