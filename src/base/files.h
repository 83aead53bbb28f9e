/* The user's own files: where they lie, and how they are replaced. */
#ifndef SF_FILES_H
#define SF_FILES_H

#include "base/text.h"

#include <limits.h>
#include <stdbool.h>

/* Writes the path of `name` within the XDG folder that `variable` names, or else within `usual` in
 * the home folder. Returns the path's whole length, even if that did not fit, or -1 with no home.
 */
int sf_user_path(const char *variable, const char *usual, const char *name,
                 char path[PATH_MAX + 1]);

/* Makes the missing folders before each slash of a path, for this user alone. */
void sf_make_folders(char *path);

/* Returns the descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or else -1. */
int sf_descriptor_named(const char *path);

/* Writes what `print` writes at the descriptor's position, and leaves it open. A failure sets
 * errno.
 */
bool sf_descriptor_write(int descriptor, sf_printer *print, const void *subject);

/* Writes what `print` writes to a new file beside `path`, and renames it, so that a reader sees the
 * old file or the whole new one. A `mode` of -1 is the default. A `durable` file is on the disk
 * before it is renamed. A failure sets errno, and leaves nothing behind. */
bool sf_file_replace(const char *path, int mode, bool durable, sf_printer *print,
                     const void *subject);

#endif
