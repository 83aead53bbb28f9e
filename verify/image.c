/* Guarded buffers, moved as raw bytes so that the library's idea of a layout plays no part. */
#include "image.h"

#include "values.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUARD_BYTES = 1024 /* a multiple of any alignment that a fast path may want */
};

surefft_status verify_image_create(const surefft_plan *plan, const surefft_layout *layout,
                                   verify_scalar type, verify_options options,
                                   verify_image *image) {
    const size_t scalar = (size_t)verify_scalar_bytes(type);
    const size_t start =
        GUARD_BYTES + (options.misaligned && layout->offset / scalar % 2 == 0 ? scalar : 0);
    const size_t scalars = (start + layout->bytes + GUARD_BYTES) / scalar;
    *image = (verify_image){.device = SUREFFT_INIT(surefft_buffer)};
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_status status = surefft_plan_get_info(plan, &info);
    if (status != SUREFFT_OK) {
        return status;
    }
    const bool mirrored = !options.on_host && strcmp(info.device, "cpu") != 0;
    if (!options.on_host) {
        status = surefft_allocate_bytes(plan, scalars * scalar, &image->device);
    }
    if (status != SUREFFT_OK) {
        return status;
    }
    char *host = mirrored || options.on_host ? calloc(scalars, scalar) : image->device.data;
    char *used = options.on_host ? host : image->device.data;
    image->host = surefft_wrap(host, scalars * scalar);
    image->host.memory = SUREFFT_MEMORY_HOST;
    image->zero = image->host.data ? (char *)image->host.data + start + layout->offset : NULL;
    image->buffer = surefft_wrap(used ? used + start : NULL, layout->bytes);
    image->buffer.memory = options.on_host ? SUREFFT_MEMORY_HOST : SUREFFT_MEMORY_DEFAULT;
    image->buffer.offset = layout->offset;
    image->whole = verify_array_flat((int64_t)scalars, type);
    return SUREFFT_OK;
}

static bool is_mirrored(const verify_image *image) {
    return image->device.data && image->host.data != image->device.data;
}

void verify_image_destroy(verify_image *image) {
    if (image->host.data != image->device.data) {
        free(image->host.data);
    }
    if (image->device.data) {
        surefft_free(&image->device);
    }
}

surefft_status verify_image_upload(const surefft_plan *plan, const verify_image *image) {
    return is_mirrored(image) ? surefft_copy_bytes(plan, &image->device, &image->host) : SUREFFT_OK;
}

surefft_status verify_image_download(const surefft_plan *plan, const verify_image *image) {
    return is_mirrored(image) ? surefft_copy_bytes(plan, &image->host, &image->device) : SUREFFT_OK;
}

void verify_image_poison(const verify_image *image) {
    verify_fill_poison(&image->whole, image->host.data);
}

void verify_image_erase(const verify_image *image, const verify_array *array) {
    verify_fill_poison(array, image->zero);
}

void verify_image_erase_buffer(const verify_image *image) {
    const int bytes = verify_scalar_bytes(image->whole.scalar);
    const verify_array used =
        verify_array_flat(((int64_t)image->buffer.bytes + bytes - 1) / bytes, image->whole.scalar);
    verify_image_erase(image, &used);
}

bool verify_image_find_damage(const verify_image *image, int64_t *byte) {
    int64_t offset;
    if (!verify_find_damage(&image->whole, image->host.data, &offset)) {
        return false;
    }
    *byte = offset * verify_scalar_bytes(image->whole.scalar) -
            (image->zero - (char *)image->host.data);
    return true;
}
