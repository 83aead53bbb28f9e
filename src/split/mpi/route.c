/* The steps of a transform over ranks, the choice of a grid, and the layouts of parts. */
#include "split/mpi/route.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

static sf_cutting cut_spectrum(const sf_mpi_route *route, int64_t first, int64_t second,
                               int64_t third) {
    sf_cutting cutting = {.partition = {.rank = route->rank, .cuts = {first, second, third}}};
    memcpy(cutting.partition.length, route->shape, sizeof route->shape);
    if (route->real) {
        cutting.partition.length[route->rank - 1] = route->shape[route->rank - 1] / 2 + 1;
    }
    return cutting;
}

sf_box sf_cutting_box(const sf_cutting *cutting, int rank) {
    const int64_t *cuts = cutting->partition.cuts;
    const int64_t holder = cutting->swapped ? rank % cuts[1] * cuts[2] + rank / cuts[1] : rank;
    return sf_partition_box(&cutting->partition, holder);
}

/* Where the data waits between steps. Out of place, an inverse may not keep it in its input, and a
 * real signal is too small for it. */
static sf_place middle_place(const sf_mpi_route *route, sf_direction direction) {
    if (route->flags & SUREFFT_TRANSPOSED) {
        return SF_PLACE_WORK;
    }
    if (direction == SF_FORWARD || route->flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT)) {
        return SF_PLACE_SPECTRUM;
    }
    return route->real ? SF_PLACE_WORK : SF_PLACE_SIGNAL;
}

/* Sets the step that is `index`th in the forward transform, in both directions. */
static void set_step(sf_mpi_route *route, int index, sf_axes axes, sf_cutting lines) {
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        const bool inverse = direction == SF_INVERSE;
        const sf_place middle = middle_place(route, direction);
        sf_mpi_step *step = &route->steps[direction][inverse ? route->count - 1 - index : index];
        *step = (sf_mpi_step){.axes = axes, .lines = lines, .cuts = {1, 1, 1}};
        step->place[inverse] = index == 0 ? SF_PLACE_SIGNAL : middle;
        step->place[!inverse] = index == route->count - 1 ? SF_PLACE_SPECTRUM : middle;
        for (int end = SF_FROM; end <= SF_TO; end++) {
            const int64_t *cuts = route->cutting[step->place[end]].partition.cuts;
            step->remote[end] = memcmp(cuts, lines.partition.cuts, sizeof step->cuts) != 0;
        }
    }
}

static void set_grid(sf_mpi_route *route, int32_t rows, int32_t columns) {
    const bool transposed = route->flags & SUREFFT_TRANSPOSED;
    const sf_cutting first = cut_spectrum(route, rows, columns, 1);
    const sf_cutting second = cut_spectrum(route, rows, 1, columns);
    sf_cutting last = cut_spectrum(route, 1, rows, columns);
    if (!transposed && columns > 1) {
        last = cut_spectrum(route, 1, columns, rows);
        last.swapped = true;
    }
    route->grid[0] = rows;
    route->grid[1] = columns;
    route->cutting[SF_PLACE_SIGNAL] = first;
    route->cutting[SF_PLACE_SPECTRUM] = transposed ? last : first;
    route->cutting[SF_PLACE_WORK] = transposed ? second : first;
    route->count = columns > 1 ? 3 : 2;
    if (columns > 1) {
        set_step(route, 0, 1U << 2, first);
        set_step(route, 1, 1U << 1, second);
    } else {
        set_step(route, 0, sf_all_axes(route->rank) & ~1U, first);
    }
    set_step(route, route->count - 1, 1U, last);
}

/* The elements that the busiest rank transforms and exchanges. Rank 0 has the longest runs. */
static double cost(const sf_mpi_route *route) {
    double sum = 0;
    for (int i = 0; i < route->count; i++) {
        const sf_mpi_step *step = &route->steps[SF_FORWARD][i];
        const sf_box lines = sf_cutting_box(&step->lines, 0);
        sum += (double)sf_box_count(&lines) * __builtin_popcount(step->axes);
        for (int end = SF_FROM; end <= SF_TO; end++) {
            const sf_box held = sf_cutting_box(&route->cutting[step->place[end]], 0);
            sum += step->remote[end] * (double)sf_max(sf_box_count(&lines), sf_box_count(&held));
        }
    }
    /* Slabs do two axes while a plane is in the cache, so they win unless they idle ranks. */
    return route->grid[1] > 1 ? 1.25 * sum : sum;
}

surefft_status sf_route_create(const surefft_problem *problem, int ranks, const int32_t grid[2],
                               sf_mpi_route *route) {
    sf_mpi_route trial = {.rank = problem->rank,
                          .flags = problem->flags,
                          .real = problem->kind == SUREFFT_REAL,
                          .complex_bytes = problem->precision == SUREFFT_F32 ? 8 : 16};
    memcpy(trial.shape, problem->shape, sizeof trial.shape);
    double least = INFINITY;
    for (int columns = 1; columns <= (problem->rank == 3 ? ranks : 1); columns++) {
        const int rows = ranks / columns;
        if (ranks % columns || (grid[0] && grid[0] != rows) || (grid[1] && grid[1] != columns)) {
            continue;
        }
        set_grid(&trial, rows, columns);
        if (cost(&trial) < least) {
            least = cost(&trial);
            *route = trial;
        }
    }
    if (isinf(least)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "grid is {%d, %d}, which does not suit %d ranks; its product must be that "
                       "number%s. Zeros are worked out",
                       grid[0], grid[1], ranks,
                       problem->rank == 2 ? ", and in 2D its second entry 1" : "");
    }
    return SUREFFT_OK;
}

/* `order` lists the axes from the slowest. */
static sf_mpi_block lay_out(const sf_box *box, int element_bytes, const int *order) {
    sf_mpi_block block = {.box = *box, .element_bytes = element_bytes};
    int64_t stride = element_bytes;
    for (int i = box->rank - 1; i >= 0; i--) {
        const int axis = order ? order[i] : i;
        block.stride[axis] = stride;
        stride *= sf_max(1, box->length[axis]);
    }
    block.bytes = (size_t)(sf_box_count(box) * element_bytes);
    return block;
}

sf_mpi_block sf_block_packed(const sf_box *box, int element_bytes, char *data) {
    sf_mpi_block block = lay_out(box, element_bytes, NULL);
    block.data = data;
    return block;
}

sf_mpi_block sf_route_block(const sf_mpi_route *route, sf_place place, int rank) {
    /* With axis 1 slowest, a piece of the last step is written in one stretch. */
    static const int transposed[SUREFFT_MAX_RANK] = {1, 0, 2};
    sf_box box = sf_cutting_box(&route->cutting[place], rank);
    if (place != SF_PLACE_SIGNAL || !route->real) {
        const bool turned = place == SF_PLACE_SPECTRUM && route->flags & SUREFFT_TRANSPOSED;
        return lay_out(&box, route->complex_bytes, turned ? transposed : NULL);
    }
    const int last = route->rank - 1;
    box.length[last] = route->flags & SUREFFT_IN_PLACE ? 2 * box.length[last] : route->shape[last];
    sf_mpi_block block = lay_out(&box, route->complex_bytes / 2, NULL);
    block.box.length[last] = route->shape[last];
    return block;
}

char *sf_block_address(const sf_mpi_block *block, const sf_box *box) {
    int64_t offset = 0;
    for (int axis = 0; axis < box->rank; axis++) {
        offset += (box->start[axis] - block->box.start[axis]) * block->stride[axis];
    }
    return block->data + offset;
}

void sf_step_cut(sf_mpi_step *step, int complex_bytes, int64_t piece_bytes) {
    sf_box piece = sf_cutting_box(&step->lines, 0);
    for (int axis = 0; axis < piece.rank; axis++) {
        if (!sf_has_axis(step->axes, axis)) {
            const int64_t length = piece.length[axis];
            const int64_t layer_bytes = sf_box_count(&piece) / length * complex_bytes;
            step->cuts[axis] = sf_divide_up(length, sf_max(1, piece_bytes / layer_bytes));
            piece.length[axis] = sf_divide_up(length, step->cuts[axis]);
        }
    }
}

int64_t sf_step_rounds(const sf_mpi_step *step) {
    return step->cuts[0] * step->cuts[1] * step->cuts[2];
}

sf_box sf_step_piece(const sf_mpi_step *step, int rank, int64_t round) {
    const sf_box lines = sf_cutting_box(&step->lines, rank);
    sf_partition pieces = {.rank = lines.rank};
    memcpy(pieces.length, lines.length, sizeof pieces.length);
    memcpy(pieces.cuts, step->cuts, sizeof pieces.cuts);
    sf_box piece = sf_partition_box(&pieces, round);
    for (int axis = 0; axis < piece.rank; axis++) {
        piece.start[axis] += lines.start[axis];
    }
    return piece;
}
