/* Public structs carry their size, so that programs built against any release keep working. */
#ifndef SF_STRUCTS_H
#define SF_STRUCTS_H

#include "surefft.h"

#include <stdbool.h>
#include <string.h>

/* The size of each struct in the first release. A caller may lack any later field. */
#define SF_SIZE_UP_TO(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))
#define SF_FIRST_surefft_problem SF_SIZE_UP_TO(surefft_problem, result_strides)
#define SF_FIRST_surefft_callback SF_SIZE_UP_TO(surefft_callback, flags)
#define SF_FIRST_surefft_plan_info SF_SIZE_UP_TO(surefft_plan_info, lengths)
#define SF_FIRST_surefft_layout SF_SIZE_UP_TO(surefft_layout, strides)
#define SF_FIRST_surefft_part SF_SIZE_UP_TO(surefft_part, device)
#define SF_FIRST_surefft_buffer SF_SIZE_UP_TO(surefft_buffer, mark)
#define SF_FIRST_surefft_run_options SF_SIZE_UP_TO(surefft_run_options, progress_context)
#define SF_FIRST_surefft_device_info SF_SIZE_UP_TO(surefft_device_info, architecture)

typedef struct {
    const char *name;
    size_t first_size, size;
} sf_struct;

#define SF_STRUCT(type) ((sf_struct){#type, SF_FIRST_##type, sizeof(type)})

/* Refuses NULL, and a size that no release has. `argument` is for the message. */
surefft_status sf_struct_check(sf_struct type, const char *argument, const void *given);

/* The part of sf_struct_read that handles NULL and the sizes of other releases. */
surefft_status sf_struct_convert(sf_struct type, const char *argument, const void *given,
                                 void *ours);

/* Checks a caller's struct, and copies it. Fields that the caller's release lacks become zero, and
 * fields that ours lacks must be zero. It is inline because every run reads five structs. */
static inline surefft_status sf_struct_read(sf_struct type, const char *argument, const void *given,
                                            void *ours) {
    if (!given || *(const size_t *)given != type.size) {
        return sf_struct_convert(type, argument, given, ours);
    }
    memcpy(ours, given, type.size);
    return SUREFFT_OK;
}

/* Fills a struct that has been checked, keeping its size. */
void sf_struct_write(sf_struct type, void *given, const void *ours);

/* Refuses an argument that is NULL. */
surefft_status sf_require(const void *pointer, const char *argument);

#endif
