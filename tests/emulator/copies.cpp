// Copies and fills. Each copy returns as early as CUDA allows: one to pageable memory when it is
// done, one from pageable memory when its source has been read, and any other at once.
#include "state.hpp"

#include <algorithm>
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

// One side of CUDA_MEMCPY3D_PEER.
struct PeerSide {
    size_t x_bytes, y, z, level;
    int memory_type;
    char *host, *device;
    void *array;
    const Context *context;
    size_t pitch, height;
};

struct PeerCopy {
    PeerSide from, to;
    size_t width, height, depth;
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
    const size_t to_bytes = (rows.height - 1) * rows.to_pitch + rows.width;
    const size_t from_bytes = (rows.height - 1) * rows.from_pitch + rows.width;
    const Context *to = owner_of(rows.to, to_bytes);
    const Context *from = owner_of(rows.from, from_bytes);
    if (to && from && to->device != from->device) {
        const bool direct = to->peers >> from->device & from->peers >> to->device & 1;
        (direct ? counters.peer_bytes : counters.staged_bytes) += int64_t(rows.width * rows.height);
    }
    std::shared_ptr<char[]> staged;
    if (to && !from && !is_pinned(rows.from, from_bytes)) {
        staged.reset(new char[rows.width * rows.height]);
        Rows{staged.get(), rows.from, rows.width, rows.from_pitch, rows.width, rows.height}.move();
        rows.from = staged.get();
        rows.from_pitch = rows.width;
    }
    submit(stream, [rows, staged] {
        expose_devices(~0u);
        rows.move();
    });
    if (!to && !(from && is_pinned(rows.to, to_bytes))) {
        finish_stream(stream);
    }
}

void copy_pitched(const Rows &rows, Stream &stream) {
    for (const size_t pitch : {rows.from_pitch, rows.to_pitch}) {
        require(pitch >= rows.width && pitch <= INT32_MAX, INVALID_VALUE);
    }
    copy(rows, stream);
}

Rows rows_of(const RowCopy &given) {
    const auto &[from, to, width, height] = given;
    return {to.first(), from.first(), to.pitch, from.pitch, width, height};
}

template <class Value>
void fill(Value *to, Value value, size_t count, Stream *stream) {
    require(reinterpret_cast<uintptr_t>(to) % sizeof value == 0 && count <= SIZE_MAX / sizeof value,
            INVALID_VALUE);
    require(owner_of(to, count * sizeof value), INVALID_VALUE);
    submit(resolve(stream), [=] {
        expose_devices(~0u);
        std::fill_n(to, count, value);
    });
}

} // namespace

EXPORT int cuMemcpyAsync(char *to, const char *from, size_t bytes, Stream *stream) {
    return call(__func__, [&] { copy({to, from, bytes, bytes, bytes, 1}, resolve(stream)); });
}

EXPORT int cuMemcpy2DUnaligned_v2(const RowCopy *given) {
    return call(__func__, [&] { copy_pitched(rows_of(*given), resolve(nullptr)); });
}

EXPORT int cuMemcpy2DAsync_v2(const RowCopy *given, Stream *stream) {
    return call(__func__, [&] { copy_pitched(rows_of(*given), resolve(stream)); });
}

EXPORT int cuMemcpy3DPeerAsync(const PeerCopy *given, Stream *stream) {
    return call(__func__, [&] {
        const auto &[from, to, width, height, depth] = *given;
        break_capture(resolve(stream), CAPTURE_UNSUPPORTED);
        for (const PeerSide &side : {from, to}) {
            if (depth != 1 || side.x_bytes || side.y || side.z || side.memory_type != 2) {
                fatal("only copies of one plane of device memory, from its corner, are emulated");
            }
            require(owner_of(side.device, width) == side.context && side.height >= height,
                    INVALID_VALUE);
        }
        copy_pitched({to.device, from.device, to.pitch, from.pitch, width, height},
                     resolve(stream));
    });
}

EXPORT int cuMemsetD8Async(unsigned char *to, unsigned char value, size_t count, Stream *stream) {
    return call(__func__, [&] { fill(to, value, count, stream); });
}

EXPORT int cuMemsetD32Async(unsigned *to, unsigned value, size_t count, Stream *stream) {
    return call(__func__, [&] { fill(to, value, count, stream); });
}
