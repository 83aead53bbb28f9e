/* What the test plugin exports. Its path is the macro PLUGIN. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include <surefft.h>

/* Transforms `points` complex numbers in place with four threads, and destroys the plan. */
surefft_status plugin_transform(const char *device, int64_t points, void *data, void *stream);

#endif
