/* Finds what an output's path leads to, by following its symbolic links. */
#ifndef CLI_DESTINATION_H
#define CLI_DESTINATION_H

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char path[PATH_MAX];   /* after the last link; the file need not exist */
    char folder[PATH_MAX]; /* that holds it */
    bool is_in_proc;       /* so it may stand for an open file, whatever that file's name is */
    int descriptor;        /* of this process, as for /dev/stdout or /dev/fd/3; otherwise -1 */
} destination;

/* Returns false with errno set on failure. */
bool destination_find(const char *path, destination *found);

#endif
