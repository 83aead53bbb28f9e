/* A buffer on the plan's device with a guard at each end, and its image on the host. */
#ifndef VERIFY_IMAGE_H
#define VERIFY_IMAGE_H

#include "array.h"
#include "verify.h"

typedef struct {
    surefft_buffer buffer;       /* what a run is given: all but the guards */
    char *zero;                  /* element zero, on the host */
    surefft_buffer device, host; /* with the guards; the same memory on a CPU */
    verify_array whole;          /* every scalar, counted from the start of the first guard */
} verify_image;

/* Takes the size and the offset from `layout`. Destroy the image even if this fails. If the host
 * has no memory for it, the status is SUREFFT_OK and `zero` is NULL. */
surefft_status verify_image_create(const surefft_plan *plan, const surefft_layout *layout,
                                   verify_scalar type, verify_options options, verify_image *image);
void verify_image_destroy(verify_image *image);

surefft_status verify_image_upload(const surefft_plan *plan, const verify_image *image);
surefft_status verify_image_download(const surefft_plan *plan, const verify_image *image);

/* These act on the host. Poison everything; put it back over one array; look for what is left,
 * and give its distance in bytes from element zero. */
void verify_image_poison(const verify_image *image);
void verify_image_erase(const verify_image *image, const verify_array *array);
bool verify_image_find_damage(const verify_image *image, int64_t *byte);

/* Puts the poison back over all but the guards, as for a scratch, whose contents are arbitrary. */
void verify_image_erase_buffer(const verify_image *image);

#endif
