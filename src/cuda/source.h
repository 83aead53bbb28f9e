/* The text of a kernel: the device files, embedded in the library, and a short generated source. */
#ifndef SF_SOURCE_H
#define SF_SOURCE_H

#include "plan/pass.h"
#include "surefft.h"

#define SF_KERNEL_NAME "surefft_pass"

/* Made by cmake/embed.cmake. */
extern const int sf_device_file_count;
extern const char *const sf_device_file_names[];
extern const char *const sf_device_file_texts[];
extern const char sf_device_files_digest[];

/* The caller frees *source. */
surefft_status sf_source_create(const sf_recipe *recipe, char **source);

#endif
