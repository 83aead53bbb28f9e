/* The node for a list of GPUs, each of which holds a part of the arrays. */
#ifndef SF_LIST_H
#define SF_LIST_H

#include "nodes/exchange.h"

/* Plans for a list. The split's problem, the parts and the devices must outlive the node. Destroy
 * the node even after a failure. */
surefft_status sf_list_create(const sf_split *split, const sf_part *parts, const sf_device *devices,
                              bool measures, sf_node **node);

#endif
