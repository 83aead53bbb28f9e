/* Moves the lines of a tile between the caller's memory and the lanes of vectors. */
#ifndef SF_MOVE_H
#define SF_MOVE_H

#include "cpu/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* A row in memory for each lane, and its points in the tile. A row's parts are interleaved; where
 * real and imaginary parts lie apart, each makes a row of its own. */
typedef struct {
    char *start[SF_LANES];
    int used;       /* lanes from here on repeat an earlier one, and are not stored */
    int64_t stride; /* in bytes */
    int count;
    int first_part; /* 1 if the row is imaginary parts */
    point *tile;
    const int32_t *places; /* NULL: in order */
    scalar factor[2];      /* of each part */
} rows;

SF_INLINE lanes *part_at(const rows *r, int parts, int index) {
    const int j = index / parts;
    return &r->tile[r->places ? r->places[j] : j].part[r->first_part + index % parts];
}

SF_INLINE scalar factor_at(const rows *r, int parts, int index) {
    return r->factor[r->first_part + index % parts];
}

SF_INLINE bool are_neighbours(const rows *r, int parts) {
    bool neighbours = r->used == SF_LANES;
    for (int lane = 1; lane < SF_LANES; lane++) {
        neighbours &= r->start[lane] - r->start[lane - 1] == parts * (int)sizeof(scalar);
    }
    return neighbours;
}

/* The rows are next to each other, so a point of each is one or two whole vectors. */
SF_INLINE void move_across(const rows *r, int parts, bool storing) {
    for (int j = 0; j < r->count; j++) {
        char *address = r->start[0] + j * r->stride;
        lanes *first = part_at(r, parts, j * parts);
        const scalar *factor = &r->factor[r->first_part];
        if (parts == 1 && storing) {
            store_lanes(address, *first * *factor);
        } else if (parts == 1) {
            *first = load_lanes(address) * *factor;
        } else if (storing) {
            const point zipped = zip(first[0] * factor[0], first[1] * factor[1]);
            store_lanes(address, zipped.part[0]);
            store_lanes(address + sizeof(lanes), zipped.part[1]);
        } else {
            const point value = unzip(load_lanes(address), load_lanes(address + sizeof(lanes)));
            first[0] = value.re * factor[0];
            first[1] = value.im * factor[1];
        }
    }
}

/* Each row is contiguous: square blocks are transposed, the last one overlapping the one before. */
SF_INLINE void move_along(const rows *r, int parts, bool storing) {
    const int scalars = r->count * parts;
    /* The next tile most likely lies this far on. Asking for it now overlaps its trip from memory
     * with this tile's arithmetic; a wrong guess is harmless. */
    const uintptr_t ahead = (uintptr_t)(r->start[1] - r->start[0]) * SF_LANES;
    for (int next = 0; next < scalars; next += SF_LANES) {
        const int first = (next + SF_LANES <= scalars ? next : scalars - SF_LANES) / parts * parts;
        const size_t offset = (size_t)first * sizeof(scalar);
        lanes block[SF_LANES];
#pragma GCC unroll 16
        for (int i = 0; i < SF_LANES; i++) {
            block[i] = storing ? *part_at(r, parts, first + i) * factor_at(r, parts, i)
                               : load_lanes(r->start[i] + offset);
            __builtin_prefetch((const void *)((uintptr_t)r->start[i] + offset + ahead), 0, 2);
        }
        transpose(block);
#pragma GCC unroll 16
        for (int i = 0; i < SF_LANES; i++) {
            if (!storing) {
                *part_at(r, parts, first + i) = block[i] * factor_at(r, parts, i);
            } else if (i < r->used) {
                store_lanes(r->start[i] + offset, block[i]);
            }
        }
    }
}

SF_INLINE void move_singly(const rows *r, int parts, bool storing) {
    for (int index = 0; index < r->count * parts; index++) {
        const int64_t offset = index / parts * r->stride + index % parts * (int64_t)sizeof(scalar);
        lanes *part = part_at(r, parts, index);
        if (storing) {
            const lanes value = *part * factor_at(r, parts, index);
            for (int lane = 0; lane < r->used; lane++) {
                *(scalar *)(r->start[lane] + offset) = value[lane];
            }
        } else {
            lanes value = {0};
#pragma GCC unroll 16
            for (int lane = 0; lane < SF_LANES; lane++) {
                value[lane] = *(const scalar *)(r->start[lane] + offset);
            }
            *part = value * factor_at(r, parts, index);
        }
    }
}

SF_INLINE void move(const rows *given, int parts, bool storing) {
    /* A copy, which the compiler knows that no store can change. */
    const rows r = *given;
    if (are_neighbours(&r, parts)) {
        move_across(&r, parts, storing);
    } else if (r.stride == parts * (int)sizeof(scalar) && r.count * parts >= SF_LANES) {
        move_along(&r, parts, storing);
    } else {
        move_singly(&r, parts, storing);
    }
}

static void move_rows(const rows *r, bool interleaved, bool storing) {
    if (interleaved && storing) {
        move(r, 2, true);
    } else if (interleaved) {
        move(r, 2, false);
    } else if (storing) {
        move(r, 1, true);
    } else {
        move(r, 1, false);
    }
}

#endif
