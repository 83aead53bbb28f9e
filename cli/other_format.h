/* Says what a file is, when it is not a .npy file. */
#ifndef CLI_OTHER_FORMAT_H
#define CLI_OTHER_FORMAT_H

#include <stdbool.h>
#include <stdio.h>

/* Reports the refusal and returns false. The first few `bytes` have been read into `start`. */
bool other_format_refuse(FILE *stream, const char *path, const char *start, size_t bytes);

#endif
