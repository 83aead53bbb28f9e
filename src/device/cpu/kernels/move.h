/* Moves a vector of lines between the caller's memory and the lanes. */
#ifndef SF_MOVE_H
#define SF_MOVE_H

#include "device/cpu/kernels/gather.h"

/* A row in memory for each line, and its points in the tile. A row's parts are interleaved; where
 * real and imaginary parts lie apart, each makes a row of its own. */
typedef struct {
    char *start[SF_LANES]; /* by lane; lanes with no line of their own repeat another */
    int64_t stride;        /* in bytes */
    int count;
    int first_part; /* 1 if the row is imaginary parts */
    point *tile;
    const int32_t *places; /* NULL: in order */
    scalar factor[2];      /* of each part */
} rows;

SF_INLINE point *point_at(const rows *r, int j) {
    return &r->tile[r->places ? r->places[j] : j];
}

/* Scalar i of a row, counted from point j. */
SF_INLINE lanes *part_at(const rows *r, int parts, int j, int i) {
    return &point_at(r, j + i / parts)->part[parts == 2 ? i % 2 : r->first_part];
}

SF_INLINE scalar factor_at(const rows *r, int parts, int i) {
    return r->factor[parts == 2 ? i % 2 : r->first_part];
}

SF_INLINE bool are_neighbours(const rows *r, int parts) {
    for (int lane = 1; lane < SF_LANES; lane++) {
        if (r->start[lane] - r->start[0] != SF_LINE_IN(lane) * parts * (int)sizeof(scalar)) {
            return false;
        }
    }
    return true;
}

/* The rows are next to each other, so a point of each is one or two whole vectors. */
SF_INLINE void move_across(const rows *r, int parts, bool storing) {
    const number factors = {factor_at(r, parts, 0), factor_at(r, parts, 1)};
    for (int j = 0; j < r->count; j++) {
        char *address = r->start[0] + j * r->stride;
        if (parts == 1 && storing) {
            store_reals(address, *part_at(r, 1, j, 0) * factors.re);
        } else if (parts == 1) {
            *part_at(r, 1, j, 0) = load_reals(address) * factors.re;
        } else if (storing) {
            store_point(address, scaled(*point_at(r, j), factors));
        } else {
            *point_at(r, j) = scaled(load_point(address), factors);
        }
    }
}

/* A vector from each row, transposed. */
SF_INLINE void load_square(char *const start[SF_LANES], int64_t offset, lanes square[SF_LANES]) {
    SF_UNROLL
    for (int i = 0; i < SF_LANES; i++) {
        square[i] = load_lanes(start[i] + offset);
    }
    transpose(square);
}

SF_INLINE void store_square(char *const start[SF_LANES], int64_t offset, lanes square[SF_LANES]) {
    transpose(square);
    SF_UNROLL
    for (int i = 0; i < SF_LANES; i++) {
        store_lanes(start[i] + offset, square[i]);
    }
}

/* Each row is contiguous: squares are transposed, the last one overlapping the one before. */
SF_INLINE void move_along(const rows *r, int parts, bool storing) {
    const int step = SF_LANES / parts;
    for (int next = 0; next < r->count; next += step) {
        const int first = next + step <= r->count ? next : r->count - step;
        const int64_t offset = (int64_t)first * parts * (int64_t)sizeof(scalar);
        lanes square[SF_LANES];
        if (!storing) {
            load_square(r->start, offset, square);
        }
        SF_UNROLL
        for (int i = 0; i < SF_LANES; i++) {
            lanes *part = part_at(r, parts, first, i);
            if (storing) {
                square[i] = *part * factor_at(r, parts, i);
            } else {
                *part = square[i] * factor_at(r, parts, i);
            }
        }
        if (storing) {
            store_square(r->start, offset, square);
        }
    }
}

SF_INLINE void move_singly(const rows *r, int parts, bool storing) {
    const number factors = {factor_at(r, parts, 0), factor_at(r, parts, 1)};
    for (int j = 0; j < r->count; j++) {
        char *at[SF_LANES];
        SF_UNROLL
        for (int lane = 0; lane < SF_LANES; lane++) {
            at[parts == 2 ? SF_LINE_IN(lane) : lane] = r->start[lane] + j * r->stride;
        }
        if (parts == 2 && storing) {
            scatter_point(at, scaled(*point_at(r, j), factors));
            continue;
        }
        if (parts == 2) {
            put_point(point_at(r, j), scaled(gather_point(at), factors));
            continue;
        }
        lanes value = storing ? *part_at(r, 1, j, 0) * factors.re : (lanes){0};
        SF_UNROLL
        for (int lane = 0; lane < SF_LANES; lane++) {
            if (storing) {
                *(scalar *)at[lane] = value[lane];
            } else {
                value[lane] = *(const scalar *)at[lane];
            }
        }
        if (!storing) {
            *part_at(r, 1, j, 0) = value * factors.re;
        }
    }
}

SF_INLINE void move(const rows *given, int parts, bool storing) {
    /* A copy, which the compiler knows that no store can change. */
    const rows r = *given;
    if (r.stride == parts * (int)sizeof(scalar) && r.count * parts >= SF_LANES) {
        move_along(&r, parts, storing);
    } else if (are_neighbours(&r, parts)) {
        move_across(&r, parts, storing);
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
