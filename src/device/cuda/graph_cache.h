/* Graphs that the library makes for itself, of short runs that come again with the same buffers.
 * The host queues a whole graph in less time than one kernel. */
#ifndef SF_GRAPH_CACHE_H
#define SF_GRAPH_CACHE_H

#include "device/cuda/kernel_cache.h"
#include "passes/program.h"

typedef struct sf_graph_cache sf_graph_cache;

/* Everything that the launches of one engine's run depend on. It has no padding. */
typedef struct {
    cu_id stream; /* set by sf_graph_cache_queue */
    long long schedule;
    const char *side[SF_SIDES], *scratch;
    sf_call_arguments call[2];
} sf_graph_key;

/* Queues a run's kernels on the stream, or if there is a draft, adds them to that. */
typedef surefft_status sf_launcher(void *subject, cu_stream stream, sf_graph_draft *draft);

/* Returns NULL if the host has no memory. */
sf_graph_cache *sf_graph_cache_create(void);

/* Queues a run, as a graph if it has come often enough, and otherwise by `launch`. The stream must
 * not be capturing. */
surefft_status sf_graph_cache_queue(sf_graph_cache *cache, sf_graph_key key, cu_stream stream,
                                    sf_launcher *launch, void *subject);

/* Destroys the graphs, whose context must be current. Those that are queued still run. */
void sf_graph_cache_clear(sf_graph_cache *cache);

void sf_graph_cache_destroy(sf_graph_cache *cache);

#endif
