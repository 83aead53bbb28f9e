/* Each slot has a track, whose order keeps its copies and its transform apart. The host sends while
 * a slot is free, and otherwise receives; copies back are queued as soon as the ring has room, so
 * both directions of the link work while the host packs. */
#include "split/ferry.h"

#include "base/integers.h"
#include "base/status.h"
#include "cuda/memory.h"
#include "split/packing.h"

enum {
    OUTWARD,
    HOMEWARD
};

/* Shorter rows than this the host packs faster than a GPU fetches them. */
enum {
    LEAST_DIRECT_BYTES = 512
};

static surefft_status open_here(sf_ferry *ferry) {
    for (int track = 0; track < SF_TRACKS; track++) {
        SF_TRY(sf_track_open(&ferry->track[track]));
    }
    for (int i = 0; i < 2 * SF_STRIPS; i++) {
        SF_TRY(SF_CUDA(cuEventCreate, &ferry->moved[i % 2][i / 2], CU_EVENT_WITHOUT_TIMING));
    }
    const size_t bytes = (size_t)ferry->strip_bytes * 2 * SF_STRIPS;
    const cu_result result = sf_driver.cuMemHostAlloc(&ferry->rings, bytes, 0);
    ferry->rings = result == 0 ? ferry->rings : NULL;
    return result == CU_OUT_OF_MEMORY ? SF_OUT_OF_MEMORY(bytes, "pinned buffers")
                                      : sf_driver_status(result, "cuMemHostAlloc");
}

surefft_status sf_ferry_open(sf_ferry *ferry, const sf_context *context, int64_t strip_bytes) {
    ferry->context = context;
    ferry->strip_bytes = strip_bytes;
    SF_RETURN_IN_CONTEXT(context, open_here(ferry));
}

static surefft_status free_slots_here(sf_ferry *ferry) {
    char *slots = ferry->slots;
    ferry->slots = NULL;
    return slots ? SF_CUDA(cuMemFree, slots) : SUREFFT_OK;
}

void sf_ferry_close(sf_ferry *ferry) {
    sf_visit visit;
    if (ferry->context && sf_context_enter(ferry->context, &visit) == SUREFFT_OK) {
        for (int track = 0; track < SF_TRACKS && ferry->track[track].stream; track++) {
            sf_driver.cuStreamSynchronize(ferry->track[track].stream);
            sf_track_close(&ferry->track[track]);
        }
        for (int i = 0; i < 2 * SF_STRIPS && ferry->moved[i % 2][i / 2]; i++) {
            sf_driver.cuEventDestroy(ferry->moved[i % 2][i / 2]);
        }
        if (ferry->rings) {
            sf_driver.cuMemFreeHost(ferry->rings);
        }
        (void)free_slots_here(ferry);
        sf_context_leave(&visit);
    }
    *ferry = (sf_ferry){0};
}

surefft_status sf_ferry_take_slots(sf_ferry *ferry, size_t bytes) {
    SF_RETURN_IN_CONTEXT(ferry->context, sf_cuda_allocate(ferry->context, bytes,
                                                          "pieces of the array", &ferry->slots));
}

surefft_status sf_ferry_free_slots(sf_ferry *ferry) {
    SF_RETURN_IN_CONTEXT(ferry->context, free_slots_here(ferry));
}

static bool has_turn(const sf_crossing *crossing, int64_t turn) {
    return crossing->first + turn * crossing->step < crossing->pieces->count;
}

bool sf_ferry_is_done(const sf_ferry *ferry) {
    return !has_turn(&ferry->crossing, ferry->crossing.received.turn);
}

/* The strip at a cursor. */
typedef struct {
    sf_piece piece;
    const sf_track *track;
    int64_t piece_bytes;
    sf_packing packing;
    char *on_gpu;
    cu_event moved;
} strip;

static strip strip_at(const sf_ferry *ferry, const sf_cursor *cursor, int way) {
    const sf_crossing *crossing = &ferry->crossing;
    const size_t slot = (size_t)(cursor->turn % crossing->slots);
    const int64_t place = cursor->strips % SF_STRIPS;
    strip found = {
        .piece = sf_pieces_get(crossing->pieces, crossing->first + cursor->turn * crossing->step,
                               ferry->slots + slot * crossing->pieces->slot_bytes),
        .track = &ferry->track[slot],
        .moved = ferry->moved[way][place],
    };
    const int scalar_bytes = found.piece.unit->problem.scalar_bytes;
    const sf_block *packed =
        &found.piece.side[way == OUTWARD ? crossing->direction : !crossing->direction];
    const sf_block array = sf_block_within(way == OUTWARD ? &crossing->from : &crossing->to,
                                           &packed->box, scalar_bytes);
    found.piece_bytes = sf_box_count(&packed->box) * packed->layout.width * scalar_bytes;
    found.on_gpu = packed->first + cursor->byte;
    found.packing = (sf_packing){
        .nest = sf_nest_create(&array.layout, &packed->layout, scalar_bytes),
        .zero = array.first,
        .stretch = ferry->rings + (way * SF_STRIPS + place) * ferry->strip_bytes,
        .first = cursor->byte,
        .bytes = sf_min(ferry->strip_bytes, found.piece_bytes - cursor->byte),
        .unpack = way == HOMEWARD,
    };
    return found;
}

/* Returns whether that was the last strip of its piece. */
static bool pass_strip(sf_cursor *cursor, const strip *passed) {
    cursor->strips++;
    cursor->byte = (cursor->byte + passed->packing.bytes) % passed->piece_bytes;
    cursor->turn += cursor->byte == 0;
    return cursor->byte == 0;
}

static surefft_status send_strip(sf_ferry *ferry) {
    sf_crossing *crossing = &ferry->crossing;
    const strip next = strip_at(ferry, &crossing->sent, OUTWARD);
    SF_TRY(SF_CUDA(cuEventSynchronize, next.moved));
    sf_packing_run(&next.packing, crossing->threads);
    SF_TRY(SF_CUDA(cuMemcpyAsync, next.on_gpu, next.packing.stretch, (size_t)next.packing.bytes,
                   next.track->stream));
    SF_TRY(SF_CUDA(cuEventRecord, next.moved, next.track->stream));
    return pass_strip(&crossing->sent, &next)
               ? sf_piece_transform(&next.piece, crossing->direction, next.track->stream)
               : SUREFFT_OK;
}

static surefft_status ask_for_strips(sf_ferry *ferry) {
    sf_crossing *crossing = &ferry->crossing;
    while (crossing->asked.turn < crossing->sent.turn &&
           crossing->asked.strips - crossing->received.strips < SF_STRIPS) {
        const strip next = strip_at(ferry, &crossing->asked, HOMEWARD);
        SF_TRY(SF_CUDA(cuMemcpyAsync, next.packing.stretch, next.on_gpu, (size_t)next.packing.bytes,
                       next.track->stream));
        SF_TRY(SF_CUDA(cuEventRecord, next.moved, next.track->stream));
        pass_strip(&crossing->asked, &next);
    }
    return SUREFFT_OK;
}

static surefft_status receive_strip(sf_ferry *ferry, int64_t *delivered) {
    const strip next = strip_at(ferry, &ferry->crossing.received, HOMEWARD);
    SF_TRY(SF_CUDA(cuEventSynchronize, next.moved));
    sf_packing_run(&next.packing, ferry->crossing.threads);
    pass_strip(&ferry->crossing.received, &next);
    *delivered += next.packing.bytes;
    return SUREFFT_OK;
}

static surefft_status send_piece(sf_ferry *ferry) {
    sf_crossing *crossing = &ferry->crossing;
    const strip next = strip_at(ferry, &crossing->sent, OUTWARD);
    crossing->sent.turn++;
    return sf_piece_queue(&next.piece, crossing->direction, &crossing->from, &crossing->to, 1,
                          next.track->stream);
}

static surefft_status receive_piece(sf_ferry *ferry, int64_t *delivered) {
    const strip next = strip_at(ferry, &ferry->crossing.received, HOMEWARD);
    ferry->crossing.received.turn++;
    *delivered += next.piece_bytes;
    return SF_CUDA(cuStreamSynchronize, next.track->stream);
}

/* A GPU copies rows that rise in memory and do not overlap. The test is on the GPU's first piece,
 * so that the answer holds for the whole crossing. */
static bool goes_directly(const sf_ferry *ferry) {
    bool direct = ferry->crossing.pinned;
    for (int way = OUTWARD; direct && way <= HOMEWARD; way++) {
        const sf_layout *layout =
            &(way == OUTWARD ? &ferry->crossing.from : &ferry->crossing.to)->layout;
        direct = strip_at(ferry, &(sf_cursor){0}, way).packing.nest.bytes >= LEAST_DIRECT_BYTES &&
                 sf_layout_extent(layout, ~0U).below == 0;
    }
    return direct;
}

static surefft_status advance_here(sf_ferry *ferry, int64_t *delivered) {
    const sf_crossing *crossing = &ferry->crossing;
    const bool sends = has_turn(crossing, crossing->sent.turn) &&
                       crossing->sent.turn - crossing->received.turn < crossing->slots;
    if (goes_directly(ferry)) {
        return sends ? send_piece(ferry) : receive_piece(ferry, delivered);
    }
    SF_TRY(sends ? send_strip(ferry) : receive_strip(ferry, delivered));
    return ask_for_strips(ferry);
}

surefft_status sf_ferry_advance(sf_ferry *ferry, int64_t *delivered) {
    SF_RETURN_IN_CONTEXT(ferry->context, advance_here(ferry, delivered));
}
