/* What every kind of device does in the same way, in terms of its own functions. */
#include "device/device.h"

#include "base/status.h"

surefft_status sf_stream_follow(const sf_device *device, void *stream, const sf_stream *earlier) {
    SF_TRY(SF_DEVICE(record, device, earlier->event, earlier->handle));
    return SF_DEVICE(await, device, stream, earlier->event);
}

surefft_status sf_resources_open(const sf_device *device, sf_resources *resources) {
    for (int i = 0; i < SF_STREAMS; i++) {
        SF_TRY(SF_DEVICE(open_stream, device, &resources->stream[i]));
    }
    return SUREFFT_OK;
}

void sf_resources_finish(const sf_device *device, const sf_resources *resources) {
    for (int i = 0; i < SF_STREAMS && resources->stream[i].handle; i++) {
        (void)SF_DEVICE(finish, device, resources->stream[i].handle);
    }
}

void sf_resources_close(const sf_device *device, sf_resources *resources) {
    for (int i = 0; i < SF_STREAMS && resources->stream[i].handle; i++) {
        (void)SF_DEVICE(close_stream, device, &resources->stream[i]);
    }
    if (resources->scratch) {
        device->backend->release(resources->scratch);
    }
    *resources = (sf_resources){0};
}

int sf_device_repeats(const sf_device *devices, int count, int index) {
    int repeats = 1;
    for (int other = 0; other < count; other++) {
        repeats += other != index && devices[other].ordinal == devices[index].ordinal;
    }
    return repeats;
}

surefft_status sf_devices_finish(const sf_device *devices, int count, void *stream) {
    for (int i = 0; i < (sf_stream_is_default(stream) ? count : 1); i++) {
        bool capturing = false;
        SF_TRY(SF_DEVICE(is_capturing, &devices[i], stream, &capturing));
        if (capturing) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "the stream is capturing a graph, which cannot hold a run on host "
                           "memory; run it outside the capture, or put its arrays on the device");
        }
        SF_TRY(SF_DEVICE(finish, &devices[i], stream));
    }
    return SUREFFT_OK;
}
