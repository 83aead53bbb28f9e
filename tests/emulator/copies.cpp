// Copies and fills. Host memory counts as pageable, and each copy returns as early as CUDA allows:
// one to the host when it is done, one from the host when its source has been read, and one
// between devices at once.
#include "state.hpp"

#include <cstring>

namespace {

// One side of CUDA_MEMCPY2D.
struct Side {
    size_t x_bytes, y;
    int memory_type;
    char *host, *device;
    void *array;
    size_t pitch;

    char *first() const {
        return (memory_type == 1 ? host : device) + y * pitch + x_bytes;
    }
};

struct RowCopy {
    Side from, to;
    size_t width, height;
};

struct Rows {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, width, height;

    void move() const {
        for (size_t row = 0; row < height; row++) {
            memmove(to + row * to_pitch, from + row * from_pitch, width);
        }
    }
};

void copy(Rows rows, Stream &stream) {
    if (rows.width == 0 || rows.height == 0) {
        return;
    }
    const bool to_device = is_on_device(rows.to, (rows.height - 1) * rows.to_pitch + rows.width);
    const bool from_device =
        is_on_device(rows.from, (rows.height - 1) * rows.from_pitch + rows.width);
    std::shared_ptr<char[]> staged;
    if (to_device && !from_device) {
        staged.reset(new char[rows.width * rows.height]);
        Rows{staged.get(), rows.from, rows.width, rows.from_pitch, rows.width, rows.height}.move();
        rows.from = staged.get();
        rows.from_pitch = rows.width;
    }
    submit(stream, [rows, staged] {
        expose_devices(~0u);
        rows.move();
    });
    if (!to_device) {
        finish_stream(stream);
    }
}

} // namespace

EXPORT int cuMemcpyAsync(char *to, const char *from, size_t bytes, Stream *stream) {
    return call(__func__, [&] { copy({to, from, bytes, bytes, bytes, 1}, resolve(stream)); });
}

EXPORT int cuMemcpy2DUnaligned_v2(const RowCopy *given) {
    return call(__func__, [&] {
        const auto &[from, to, width, height] = *given;
        for (const size_t pitch : {from.pitch, to.pitch}) {
            require(pitch >= width && pitch <= INT32_MAX, INVALID_VALUE);
        }
        copy({to.first(), from.first(), to.pitch, from.pitch, width, height}, resolve(nullptr));
    });
}

EXPORT int cuMemsetD8Async(char *to, unsigned char value, size_t bytes, Stream *stream) {
    return call(__func__, [&] {
        require(is_on_device(to, bytes), INVALID_VALUE);
        submit(resolve(stream), [=] {
            expose_devices(~0u);
            memset(to, value, bytes);
        });
    });
}
