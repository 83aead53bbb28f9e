/* libgd is loaded here rather than linked, so that a wheel's command starts on a machine without
 * it. */
#include "canvas.h"

#include "npy_write.h"
#include "report.h"

#include <dlfcn.h>

gd_functions gd;

#define FIND(name) (*(void **)&gd.name = dlsym(library, #name))

bool canvas_prepare(void) {
    void *library = dlopen("libgd.so.3", RTLD_NOW);
    return (library && FIND(gdImageCreate) && FIND(gdImageDestroy) && FIND(gdImageColorAllocate) &&
            FIND(gdImageSetPixel) && FIND(gdImageFilledRectangle) && FIND(gdFontGetMediumBold) &&
            FIND(gdImageString) && FIND(gdImageStringUp) && FIND(gdImagePngPtr) && FIND(gdFree)) ||
           FAIL("pictures need libgd; install the package libgd3, or gd (%s)", dlerror());
}

bool canvas_write(void *image, const output *sink) {
    int bytes = 0;
    char *file = gd.gdImagePngPtr(image, &bytes);
    if (!file) {
        return FAIL("libgd could not make a PNG file for %s", sink->path);
    }
    const bool written = npy_write_bytes(sink, file, (size_t)bytes);
    gd.gdFree(file);
    return written;
}
