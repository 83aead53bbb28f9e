/* Counts how often each of an engine's latest runs has come, and gives the frequent ones a graph.
 *
 * Graphs are put together node by node. To capture them would make another thread's
 * cudaDeviceSynchronize fail meanwhile. Each belongs to one stream, since the launches of a graph
 * wait for one another. A run for which no graph can be made is queued kernel by kernel. */
#include "device/cuda/graph_cache.h"

#include "base/log.h"
#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENTRIES = 16,
    /* A graph takes about as long to make as this many runs lose without it. */
    RUNS_BEFORE_GRAPH = 8,
    MOST_GRAPHS = 128 /* in the process, since each takes about 0.1 MB of the GPU's memory */
};

typedef struct {
    sf_graph_key key;
    uint64_t last_use;
    int runs; /* it stops at RUNS_BEFORE_GRAPH */
    cu_executable graph;
} entry;

struct sf_graph_cache {
    pthread_mutex_t lock; /* no two threads may launch one graph at once */
    uint64_t uses;
    entry entry[ENTRIES];
};

static atomic_int graph_count;

sf_graph_cache *sf_graph_cache_create(void) {
    sf_graph_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        pthread_mutex_init(&cache->lock, NULL);
    }
    return cache;
}

static void forget_entry(entry *old) {
    graph_count -= old->graph != NULL;
    *old = (entry){0};
}

static void clear_entry(entry *old) {
    if (old->graph) {
        sf_driver.cuGraphExecDestroy(old->graph);
    }
    forget_entry(old);
}

/* A new run takes the place of the one that came longest ago. */
static entry *find_entry(sf_graph_cache *cache, const sf_graph_key *key) {
    entry *oldest = cache->entry;
    for (entry *each = cache->entry; each < cache->entry + ENTRIES; each++) {
        if (memcmp(&each->key, key, sizeof *key) == 0) {
            return each;
        }
        oldest = each->last_use < oldest->last_use ? each : oldest;
    }
    clear_entry(oldest);
    oldest->key = *key;
    return oldest;
}

/* A graph's kernels would use the whole GPU, and not only a green context's share of it. */
static bool is_green(cu_stream stream) {
    void *green = NULL;
    return sf_driver.cuStreamGetGreenCtx &&
           (sf_driver.cuStreamGetGreenCtx(stream, &green) != 0 || green);
}

static surefft_status make_graph(entry *run, sf_launcher *launch, void *subject) {
    sf_graph_draft draft = {0};
    SF_TRY(SF_CUDA(cuGraphCreate, &draft.graph, 0));
    cu_executable graph = NULL;
    surefft_status status = launch(subject, NULL, &draft);
    status = status ? status : SF_CUDA(cuGraphInstantiateWithFlags, &graph, draft.graph, 0);
    sf_driver.cuGraphDestroy(draft.graph);
    if (status == SUREFFT_OK) {
        run->graph = graph;
        graph_count++;
    }
    return status;
}

/* Returns the run's graph, if it has one by now. */
static cu_executable count_run(sf_graph_cache *cache, const sf_graph_key *key, cu_stream stream,
                               sf_launcher *launch, void *subject) {
    entry *run = find_entry(cache, key);
    run->last_use = ++cache->uses;
    if (run->runs < RUNS_BEFORE_GRAPH && ++run->runs == RUNS_BEFORE_GRAPH &&
        graph_count < MOST_GRAPHS && !is_green(stream) &&
        make_graph(run, launch, subject) != SUREFFT_OK) {
        sf_log("a run that has come again gets no graph: %s", surefft_last_error());
    }
    return run->graph;
}

surefft_status sf_graph_cache_queue(sf_graph_cache *cache, sf_graph_key key, cu_stream stream,
                                    sf_launcher *launch, void *subject) {
    SF_TRY(SF_CUDA(cuStreamGetId, stream, &key.stream));
    /* The thread that has the lock may be waiting for room in its own stream's queue. */
    if (pthread_mutex_trylock(&cache->lock) != 0) {
        return launch(subject, stream, NULL);
    }
    const cu_executable graph = count_run(cache, &key, stream, launch, subject);
    const surefft_status status = graph ? SF_CUDA(cuGraphLaunch, graph, stream) : SUREFFT_OK;
    pthread_mutex_unlock(&cache->lock);
    return graph ? status : launch(subject, stream, NULL);
}

void sf_graph_cache_clear(sf_graph_cache *cache) {
    for (int i = 0; cache && i < ENTRIES; i++) {
        clear_entry(&cache->entry[i]);
    }
}

void sf_graph_cache_destroy(sf_graph_cache *cache) {
    if (cache) {
        pthread_mutex_destroy(&cache->lock);
        for (int i = 0; i < ENTRIES; i++) {
            forget_entry(&cache->entry[i]); /* a graph that is left has gone with its context */
        }
    }
    free(cache);
}
