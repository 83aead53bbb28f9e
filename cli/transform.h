/* From one .npy file to another, by any transform. */
#ifndef CLI_TRANSFORM_H
#define CLI_TRANSFORM_H

#include "request.h"

bool transform_file(const request *asked, const char *input_path, const char *output_path);

#endif
