/* Packs strips and queues their copies. A download is queued as far as its ring has room, so both
 * directions of the link work while the host packs the next upload. */
#include "nodes/pinned.h"

#include "base/pool.h"
#include "base/status.h"

enum {
    STRIP_BYTES = 16 << 20,   /* enough to be worth waking the threads for */
    LEAST_DIRECT_BYTES = 512, /* the host packs shorter rows faster than a GPU fetches them */
    MOST_THREADS = 16         /* more would only compete for the memory's bandwidth */
};

surefft_status sf_pinned_open(sf_pinned *pinned, const sf_device *device, int64_t most_strip_bytes,
                              int64_t threads) {
    pinned->device = device;
    pinned->threads = (int)sf_min(threads ? threads : sf_core_count(), MOST_THREADS);
    pinned->strip_bytes = sf_max(1, sf_min(STRIP_BYTES, most_strip_bytes));
    SF_TRY(sf_resources_open(device, &pinned->resources));
    for (int i = 0; i < 2 * SF_STRIPS; i++) {
        SF_TRY(SF_DEVICE(open_event, device, false, &pinned->moved[i % 2][i / 2]));
    }
    return SF_DEVICE(pin, device, sf_pinned_bytes(pinned), &pinned->rings);
}

void sf_pinned_close(sf_pinned *pinned) {
    const sf_device *device = pinned->device;
    if (device) {
        sf_resources_finish(device, &pinned->resources);
        sf_resources_close(device, &pinned->resources);
        for (int i = 0; i < 2 * SF_STRIPS && pinned->moved[i % 2][i / 2]; i++) {
            (void)SF_DEVICE(close_event, device, pinned->moved[i % 2][i / 2]);
        }
        (void)(pinned->rings ? SF_DEVICE(unpin, device, pinned->rings) : SUREFFT_OK);
    }
    *pinned = (sf_pinned){0};
}

/* A GPU copies rows that rise in memory and do not overlap. */
static bool goes_directly(const sf_pinned *pinned, const sf_transfer *transfer) {
    int64_t span = transfer->run_bytes;
    for (int loop = 0; loop < transfer->loop_count; loop++) {
        if (transfer->stride[loop][0] < transfer->run_bytes) {
            return false;
        }
        span += (transfer->length[loop] - 1) * transfer->stride[loop][0];
    }
    return transfer->run_bytes >= LEAST_DIRECT_BYTES &&
           pinned->device->backend->is_pinned((sf_region){.begin = transfer->far, (size_t)span});
}

static surefft_status queue_rows(const sf_pinned *pinned, int way, const sf_transfer *transfer) {
    return sf_transfer_queue(transfer, pinned->device, pinned->resources.stream[way].handle,
                             (sf_rows){0});
}

static char *strip_of(const sf_pinned *pinned, int way, int64_t number) {
    return pinned->rings + (way * SF_STRIPS + number % SF_STRIPS) * pinned->strip_bytes;
}

/* The length of the strip that starts at byte `first` of a transfer. */
static int64_t strip_length(const sf_pinned *pinned, const sf_transfer *transfer, int64_t first) {
    return sf_min(pinned->strip_bytes, transfer->bytes - first);
}

static surefft_status queue_strip(const sf_pinned *pinned, int way, int64_t number,
                                  const sf_transfer *transfer, int64_t first) {
    const int64_t bytes = strip_length(pinned, transfer, first);
    const sf_transfer strip = {strip_of(pinned, way, number),
                               transfer->near + first,
                               transfer->to_near,
                               bytes,
                               bytes,
                               .length = {1}};
    SF_TRY(queue_rows(pinned, way, &strip));
    return SF_DEVICE(record, pinned->device, pinned->moved[way][number % SF_STRIPS],
                     pinned->resources.stream[way].handle);
}

/* Waits until the GPU has finished with a strip, and then packs or unpacks it. */
static surefft_status work_on_strip(const sf_pinned *pinned, int way, int64_t number,
                                    const sf_transfer *transfer, int64_t first) {
    SF_TRY(SF_DEVICE(finish_event, pinned->device, pinned->moved[way][number % SF_STRIPS]));
    sf_transfer_on_host(transfer, first, strip_length(pinned, transfer, first),
                        strip_of(pinned, way, number), pinned->threads);
    return SUREFFT_OK;
}

surefft_status sf_pinned_upload(sf_pinned *pinned, const sf_subarray *to, const sf_subarray *from) {
    const sf_transfer transfer = sf_transfer_create(from, to, true);
    if (goes_directly(pinned, &transfer)) {
        return queue_rows(pinned, SF_INWARD, &transfer);
    }
    for (int64_t first = 0; first < transfer.bytes; first += pinned->strip_bytes) {
        SF_TRY(work_on_strip(pinned, SF_INWARD, pinned->strips_sent, &transfer, first));
        SF_TRY(queue_strip(pinned, SF_INWARD, pinned->strips_sent++, &transfer, first));
    }
    return SUREFFT_OK;
}

/* Queues a strip of the download, if it has one with that number. */
static surefft_status ask_for_strip(const sf_pinned *pinned, int64_t number) {
    const int64_t first = number * pinned->strip_bytes;
    return first < pinned->download.bytes
               ? queue_strip(pinned, SF_OUTWARD, number, &pinned->download, first)
               : SUREFFT_OK;
}

surefft_status sf_pinned_start_download(sf_pinned *pinned, const sf_subarray *to,
                                        const sf_subarray *from) {
    pinned->download = sf_transfer_create(to, from, false);
    if (goes_directly(pinned, &pinned->download)) {
        const sf_transfer direct = pinned->download;
        pinned->download.bytes = 0;
        return queue_rows(pinned, SF_OUTWARD, &direct);
    }
    for (int number = 0; number < SF_STRIPS; number++) {
        SF_TRY(ask_for_strip(pinned, number));
    }
    return SUREFFT_OK;
}

surefft_status sf_pinned_finish_download(sf_pinned *pinned) {
    for (int64_t number = 0; number * pinned->strip_bytes < pinned->download.bytes; number++) {
        SF_TRY(work_on_strip(pinned, SF_OUTWARD, number, &pinned->download,
                             number * pinned->strip_bytes));
        SF_TRY(ask_for_strip(pinned, number + SF_STRIPS));
    }
    pinned->download.bytes = 0;
    return SF_DEVICE(finish, pinned->device, pinned->resources.stream[SF_OUTWARD].handle);
}
