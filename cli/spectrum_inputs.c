/* Decides whether an array is a recording, an image or a volume, and which transform shows it. */
#include "report.h"
#include "spectrum.h"
#include "window.h"

#include <inttypes.h>

enum {
    LONGEST_DEFAULT_FRAME = 1024,
    WANTED_FRAMES = 1024,
    MOST_PANELS = 32,
    /* An array that is this thin and this long is taken for a recording. */
    FEW_CHANNELS = 8,
    MANY_SAMPLES = 256
};

/* The axes that are longer than 1, as the user numbers them. */
static integer_list long_axes(const array *input) {
    integer_list axes = {0};
    for (int axis = 0; axis < input->rank; axis++) {
        if (array_length(input, axis) > 1) {
            axes.values[axes.count++] = axis;
        }
    }
    return axes;
}

/* By default, frames resolve time about as finely as frequency, and fill the picture's width. */
static void choose_frames(request *asked, int64_t samples) {
    if (!asked->frame) {
        asked->frame = 2;
        while (asked->frame < LONGEST_DEFAULT_FRAME && asked->frame * asked->frame < 8 * samples &&
               2 * asked->frame <= samples) {
            asked->frame *= 2;
        }
    }
    if (!asked->hop) {
        const int64_t spread = (samples - asked->frame) / WANTED_FRAMES;
        const int64_t hop = spread < asked->frame / 2 ? spread : asked->frame / 2;
        asked->hop = hop > 1 ? hop : 1;
    }
}

/* Makes the volume one slice thick, and takes that axis off the list. */
static bool choose_slice(const drawing *asked, array *input, integer_list *axes, int64_t *start) {
    int cut = 0;
    for (int i = 1; i < axes->count; i++) {
        cut =
            array_length(input, axes->values[i]) < array_length(input, axes->values[cut]) ? i : cut;
    }
    if (asked->axis) {
        const int64_t given = asked->transform.axes.values[0];
        for (cut = 0; axes->values[cut] != (given < 0 ? given + input->rank : given);) {
            if (++cut == axes->count) {
                return FAIL("--axis is %s, which is none of the volume's three", asked->axis);
            }
        }
    }
    const int place = array_axis(input, (int)axes->values[cut]);
    start[place] = input->shape[place] / 2;
    input->shape[place] = 1;
    for (axes->count--; cut < axes->count; cut++) {
        axes->values[cut] = axes->values[cut + 1];
    }
    return true;
}

/* The longer axis of a plane that is too thin to be taken for an image, or else -1. */
static int guess_time_axis(const array *input) {
    if (input->rank != 2) {
        return -1;
    }
    const int time = array_length(input, 1) >= array_length(input, 0);
    return array_length(input, 1 - time) <= FEW_CHANNELS &&
                   array_length(input, time) >= MANY_SAMPLES
               ? time
               : -1;
}

/* Finds a recording's channels, and cuts it down to a chosen one. */
static bool choose_channels(drawing *asked, const npy_file *source, array *input, int64_t *start) {
    const bool named = source->rate || asked->format.time_axis;
    int time = named ? -1 : guess_time_axis(input);
    if (asked->image) {
        return true;
    }
    if (!named && time < 0 && asked->channel < 0 && asked->rate == 0) {
        if (long_axes(input).count == 2) {
            input_note_tall(&asked->format, source,
                            "it is drawn as an image; for spectrograms, give --time-axis 0");
        }
        return true;
    }
    if (input->rank < 1 || input->rank > 2) {
        return FAIL("--time-axis, --rate and --channel are for a recording, with 1 or 2 "
                    "dimensions; %s has %d",
                    source->path, input->rank);
    }
    if (time < 0) {
        input_note_tall(
            &asked->format, source,
            "each row is taken for a channel; if time runs down its columns, give --time-axis 0");
        if (!input_find_time_axis(&asked->format, source, &time)) {
            return false;
        }
    }
    const int64_t channels = input->rank == 2 ? array_length(input, 1 - time) : 1;
    if (asked->channel >= channels || (asked->channel < 0 && channels > MOST_PANELS)) {
        return FAIL("%s has %" PRId64 " channel%s, numbered from 0; choose one with --channel",
                    source->path, channels, channels == 1 ? "" : "s");
    }
    if (channels > 1 && asked->channel < 0) {
        asked->channel_axis = 1 - time;
    } else if (channels > 1) {
        const int place = array_axis(input, 1 - time);
        start[place] = asked->channel;
        input->shape[place] = 1;
    }
    asked->rate = asked->rate > 0 ? asked->rate : source->rate;
    return true;
}

/* A signal gets a spectrogram. An image, or the slice of a volume, gets one centered spectrum. */
static bool choose_transform(drawing *asked, array *input, int64_t *start) {
    request *transform = &asked->transform;
    integer_list axes = long_axes(input);
    if (asked->channel_axis >= 0) {
        axes = (integer_list){axes.count - 1, {1 - asked->channel_axis}};
    }
    if (input->bytes == 0 || axes.count < 1 || axes.count > 3) {
        return FAIL("the array must be a signal, an image or a volume, with 1 to 3 axes longer "
                    "than 1; it %s",
                    input->bytes == 0 ? "is empty"
                    : axes.count      ? "has more"
                                      : "has none");
    }
    if (axes.count > 1 && (transform->frame || transform->hop)) {
        return FAIL("--frame and --hop are for a signal, and this array has %d axes", axes.count);
    }
    if (axes.count < 3 && asked->axis) {
        return FAIL("--axis is for a volume, and this array has %d axes", axes.count);
    }
    if (axes.count == 3 && !choose_slice(asked, input, &axes, start)) {
        return false;
    }
    const bool real = input->type.kind != 'c';
    transform->axes = axes;
    transform->kind = axes.count == 1 && real ? SUREFFT_REAL : SUREFFT_COMPLEX;
    transform->flags = SUREFFT_POWER | SUREFFT_CENTERED;
    if (axes.count == 1) {
        choose_frames(transform, array_length(input, axes.values[0]));
        transform->window = SUREFFT_HANN;
    }
    window_choose(asked->window, transform);
    input->type =
        (element_type){.kind = real ? 'f' : 'c', .bytes = (real ? 1 : 2) * sizeof(double)};
    return true;
}

bool spectrum_choose(drawing *asked, const npy_file *source, array *wanted, int64_t *start) {
    *wanted = source->stored;
    return choose_channels(asked, source, wanted, start) && choose_transform(asked, wanted, start);
}
