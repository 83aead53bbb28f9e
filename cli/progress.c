/* The line is redrawn only when its percentage changes. */
#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    bool enabled;
    const char *stage; /* NULL while nothing is shown */
    size_t done, bytes;
    int percent;
} line;

void progress_enable(void) {
    line.enabled = isatty(STDERR_FILENO);
}

void progress_begin(const char *stage, size_t bytes) {
    progress_end();
    if (line.enabled) {
        line.stage = stage;
        line.done = 0;
        line.bytes = bytes;
        line.percent = -1;
        fputs(stage, stderr);
    }
}

void progress_add(size_t bytes) {
    line.done += bytes;
    if (line.stage && line.done <= line.bytes) {
        progress_set(NULL, (double)line.done / (double)line.bytes);
    }
}

void progress_set(void *unused, double fraction) {
    (void)unused;
    const int percent = (int)(100 * fraction);
    if (line.stage && percent != line.percent) {
        line.percent = percent;
        fprintf(stderr, "\r%s %3d%%", line.stage, percent);
    }
}

void progress_end(void) {
    if (line.stage) {
        fprintf(stderr, "\r%*s\r", (int)sizeof "transforming 100%", "");
    }
    line.stage = NULL;
}
