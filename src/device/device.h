/* A device: its memory, its streams and events, its copies, and the programs that it runs. Each
 * kind of device is one sf_backend and one sf_planner, and the layers above use nothing else of it.
 */
#ifndef SF_DEVICE_H
#define SF_DEVICE_H

#include "device/shortcut.h"
#include "passes/program.h"

typedef struct sf_backend sf_backend;

/* When a device that compiles its kernels does so. Until then, a program runs on a *general
 * kernel*, which is slower and gives the same bits. The order is that of the public flags. */
typedef enum {
    SF_COMPILE_WAIT,          /* while planning */
    SF_COMPILE_AS_NEEDED,     /* while planning, until the process has waited its allowance */
    SF_COMPILE_IN_BACKGROUND, /* once a shape comes again */
    SF_COMPILE_NEVER
} sf_compiling;

/* What the engines of a device have needed of the general kernel so far. */
typedef struct {
    bool expected; /* one of them lacked its own kernels when it was loaded */
    uint64_t runs;
} sf_general_use;

typedef struct {
    const sf_backend *backend; /* NULL for a GPU that a dry run only assumes */
    surefft_memory memory;     /* the kind of memory that its programs work in */
    int ordinal;
    size_t memory_bytes; /* all that a GPU has; 0 for the CPU */
    sf_target target;
    sf_compiling compiling;
    bool no_extra_memory; /* a plan takes none beyond its workspace just to be faster */
    char name[64];
    void *state; /* what `open` made */
} sf_device;

/* The arguments of one run on one device. */
typedef struct {
    sf_direction direction;
    sf_region side[SF_SIDES]; /* empty if the direction has no use for it */
    sf_region scratch;        /* empty: the plan's own */
    void *stream;
    sf_call_arguments call[2]; /* by end; only their data and origins */
} sf_run;

/* A stream of the library's own, with an event by which other streams can follow it. */
typedef struct {
    void *handle, *event;
} sf_stream;

/* With three streams a device can receive one piece, compute another and send a third. */
enum {
    SF_INWARD,
    SF_OUTWARD,
    SF_COMPUTING,
    SF_STREAMS
};

/* What runs need for themselves. Runs that are captured in a graph use the graph's own. */
typedef struct {
    char *scratch;
    sf_stream stream[SF_STREAMS];
} sf_resources;

/* A copy of `count` rows of `bytes` bytes. */
typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, count;
    /* The devices that the rows lie on. If either is NULL, the addresses alone say where they lie.
     */
    const sf_device *to_device, *from_device;
} sf_rows;

typedef surefft_status sf_stream_work(const void *subject, void *stream);

/* A function that a device has no use for is NULL, so call those through SF_DEVICE. All but
 * `describe` need the device to be open. None of them needs or changes a current context. */
struct sf_backend {
    surefft_status (*describe)(const sf_device *device, surefft_device_info *info);
    surefft_status (*open)(sf_device *device);
    void (*close)(sf_device *device);

    /* Memory. `purpose` and `name` are for the message of a failure. Pinned memory is the host's,
     * and the device can copy it while the host does other work. */
    surefft_status (*allocate)(const sf_device *device, size_t bytes, const char *purpose,
                               char **memory);
    void (*release)(char *memory); /* it waits for the device's queued work */
    surefft_status (*pin)(const sf_device *device, size_t bytes, char **memory);
    surefft_status (*unpin)(const sf_device *device, char *memory);
    bool (*is_pinned)(sf_region region);
    surefft_status (*count_free)(const sf_device *device, size_t *bytes);
    /* Refuses memory that the device's copies cannot reach. */
    surefft_status (*check)(const sf_device *device, const char *name, sf_region region);
    /* Lets copies go straight to and from another device, if the hardware can. */
    surefft_status (*reach)(const sf_device *device, const sf_device *peer);

    /* Programs. An *engine* is a program's kernels and tables on the device. It keeps no pointer to
     * the program. Even after a failure, the caller unloads an engine that is not NULL. */
    surefft_status (*load)(const sf_device *device, const sf_program *program, bool with_scratch,
                           void **engine);
    surefft_status (*run)(void *engine, const sf_program *program, const sf_run *run);
    void (*unload)(void *engine);
    /* Sets `run` and `subject`, which hold while the engine and the program do. */
    void (*find_shortcut)(void *engine, const sf_program *program, sf_direction direction,
                          sf_shortcut *shortcut);
    sf_general_use (*general_use)(const sf_device *device);

    /* Streams and events. `finish`, `finish_event` and `wait` block the host: until one stream is
     * idle, until an event has happened, and until every stream is idle. */
    surefft_status (*open_stream)(const sf_device *device, sf_stream *stream);
    surefft_status (*close_stream)(const sf_device *device, sf_stream *stream);
    surefft_status (*open_event)(const sf_device *device, bool timed, void **event);
    surefft_status (*close_event)(const sf_device *device, void *event);
    surefft_status (*record)(const sf_device *device, void *event, void *stream);
    surefft_status (*await)(const sf_device *device, void *stream, void *event);
    surefft_status (*finish)(const sf_device *device, void *stream);
    surefft_status (*finish_event)(const sf_device *device, void *event);
    surefft_status (*wait)(const sf_device *device);
    surefft_status (*measure)(const sf_device *device, void *const events[2], float *milliseconds);
    /* Queues work on a new stream and waits for it. The work then neither waits for the caller's
     * streams nor joins or breaks a capture. */
    surefft_status (*run_now)(const sf_device *device, sf_stream_work *work, const void *subject);

    /* A caller's stream. A default stream is every device's own. `claim` gives resources that live
     * as long as the graph which a stream of `owner` is capturing. */
    surefft_status (*owns)(const sf_device *device, void *stream, bool *owned);
    surefft_status (*is_capturing)(const sf_device *device, void *stream, bool *capturing);
    surefft_status (*claim)(const sf_device *device, const sf_device *owner, void *stream,
                            size_t scratch_bytes, const sf_resources **resources);

    /* Queues a copy between the host and the device, or within either. The host's own copies need
     * no device, so the CPU has no such function. */
    surefft_status (*copy)(const sf_device *device, void *stream, const sf_rows *rows);
};

/* Calls one of a device's functions, or succeeds if it has none: SF_DEVICE(finish, device, s). */
#define SF_DEVICE(function, ...)                                                                   \
    (SF_FIRST_ARGUMENT(__VA_ARGS__, 0)->backend->function                                          \
         ? SF_FIRST_ARGUMENT(__VA_ARGS__, 0)->backend->function(__VA_ARGS__)                       \
         : SUREFFT_OK)
#define SF_FIRST_ARGUMENT(first, ...) (first)

/* Whether a caller's stream is one of the defaults, which have small numbers for handles. */
static inline bool sf_stream_is_default(const void *stream) {
    return (uintptr_t)stream <= 2;
}

/* Makes the later work of a stream wait for what has been queued on another. */
surefft_status sf_stream_follow(const sf_device *device, void *stream, const sf_stream *earlier);

/* Opens all the streams of zeroed resources. Close them even after a failure. Closing frees the
 * scratch too. */
surefft_status sf_resources_open(const sf_device *device, sf_resources *resources);
void sf_resources_close(const sf_device *device, sf_resources *resources);

/* Blocks until the streams are idle, as is needed before returning from a run that has failed. */
void sf_resources_finish(const sf_device *device, const sf_resources *resources);

/* How many entries of a list are the same device as the one with that index. */
int sf_device_repeats(const sf_device *devices, int count, int index);

/* Blocks until a caller's stream is idle, before a run on host memory whose input it may be
 * filling. It refuses a stream that is capturing a graph. */
surefft_status sf_devices_finish(const sf_device *devices, int count, void *stream);

#endif
