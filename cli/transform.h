/* From one file to another, by any transform. */
#ifndef CLI_TRANSFORM_H
#define CLI_TRANSFORM_H

#include "input.h"
#include "request.h"

bool transform_file(request *asked, const input_format *format, const char *input_path,
                    const char *output_path);

#endif
