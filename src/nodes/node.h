/* A node is a plan for one problem, which may hold plans for smaller ones: its children. */
#ifndef SF_NODE_H
#define SF_NODE_H

#include "device/device.h"
#include "tune/tune.h"

enum {
    SF_MOST_DEVICES = 64 /* in a list */
};

typedef struct sf_node sf_node;

typedef struct {
    /* Takes what the node needs on its devices, which must be open. Until then it can only be
     * printed. Without scratch, every run must bring some, or be captured in a graph. */
    surefft_status (*load)(sf_node *node, bool with_scratch);
    /* `runs` has checked arguments for each device, all with one direction and stream. */
    surefft_status (*run)(sf_node *node, const sf_run *runs);
    void (*print)(FILE *out, const sf_node *node);
    void (*destroy)(sf_node *node);
} sf_node_kind;

/* Every kind of node starts with this. */
struct sf_node {
    const sf_node_kind *kind;
    size_t table_bytes, scratch_bytes; /* on the device that needs most */
    sf_tuning tuning;
};

/* Every node on one device starts with this. Every child is such a node. */
typedef struct {
    sf_node node;
    sf_problem problem;
    const sf_device *device;
} sf_local;

/* A list of passes. */
typedef struct {
    sf_local local;
    sf_program program;
    void *engine;
} sf_passes;

extern const sf_node_kind sf_passes_kind;

/* Plans passes from stored tuning, by measuring if `measures` is set, or else from the cost model.
 * A composite problem gets a parent of passes: see parent.h. The device must outlive the node.
 * Destroy the node even after a failure. */
surefft_status sf_node_create(const sf_problem *problem, const sf_device *device, bool measures,
                              sf_node **node);

/* These load and destroy a node of any kind. They do nothing if the node is NULL. */
surefft_status sf_node_load(sf_node *node, bool with_scratch);
void sf_node_destroy(sf_node *node);

/* Runs a node that sf_node_create made. `zero` has element zero of each side that the direction
 * uses, and NULL for the others. `calls` is as in sf_run, or NULL if there are no callbacks. */
surefft_status sf_child_run(sf_node *child, sf_direction direction, char *const zero[SF_SIDES],
                            const sf_call_arguments *calls, char *scratch, void *stream);

#endif
