/* Transforms some axes of a box that lies elsewhere, on the host or on other GPUs, a piece at a
 * time. A piece is whole along those axes. It is copied to a slot, where it lies packed, is
 * transformed there, and is copied out. */
#ifndef SF_PIECES_H
#define SF_PIECES_H

#include "cuda/copies.h"
#include "cuda/track.h"
#include "split/parts.h"
#include "split/team.h"

typedef struct {
    sf_box whole; /* of the spectrum */
    sf_partition cuts;
    int64_t count;
    sf_unit unit[2];    /* for the longer pieces, and any that are one shorter */
    cu_context context; /* of the slots */
    size_t table_bytes;
    size_t side_offset[2], scratch_offset, slot_bytes;
} sf_pieces;

/* What the data of the smallest piece takes in a slot. */
int64_t sf_pieces_least_bytes(const sf_problem *problem, sf_axes axes);

/* Takes zeroed pieces with `whole` filled in. They get at most `most_bytes` of data if they can,
 * and their axes lie in the order of `model`. Destroy them even after a failure. */
surefft_status sf_pieces_plan(sf_pieces *pieces, const sf_problem *problem, sf_axes axes,
                              const sf_layout *model, int64_t most_bytes, const sf_gpu *gpu);
surefft_status sf_pieces_load(sf_pieces *pieces, const sf_gpu *gpu);
void sf_pieces_destroy(sf_pieces *pieces);

/* A box of an array, and where it lies. */
typedef struct {
    sf_box box;
    sf_layout layout;
    char *first;
    cu_context context; /* NULL on the host */
} sf_block;

/* All of one side of a problem, on the host. */
sf_block sf_block_of_side(const sf_problem *problem, surefft_side side, char *zero);

/* What a block holds of a box, which may be nothing. */
sf_block sf_block_within(const sf_block *block, const sf_box *box, int scalar_bytes);

typedef struct {
    const sf_unit *unit;
    sf_block side[2];
    char *scratch;
} sf_piece;

sf_piece sf_pieces_get(const sf_pieces *pieces, int64_t index, char *slot);

surefft_status sf_piece_transform(const sf_piece *piece, sf_direction direction, cu_stream stream);

/* Queues a piece's copies from the blocks of its input, its transform, and its copies to the blocks
 * of its output. There are `count` of each. The stream's context must be current. */
surefft_status sf_piece_queue(const sf_piece *piece, sf_direction direction, const sf_block *from,
                              const sf_block *to, int count, cu_stream stream);

#endif
