// What the kernels of chains have in common. The generated source defines the struct `Chain`, and
// each of its passes as a `Link`. Shared memory has the largest tile, and then the chain's own.
#pragma once

#include "device/gpu/kernels/pass.cuh"

extern __shared__ Complex shared_memory[];

struct Arguments {
    sf_chain_arguments chain;
    sf_arguments pass[Chain::count];
};

// The lines of pass L in one group, from `first_line` on.
template <int L>
inline Frame frame_of(const Arguments &arguments, unsigned group, unsigned slot,
                      unsigned first_line) {
    const sf_chain_arguments &chain = arguments.chain;
    const sf_link_arguments &link = chain.link[L];
    const unsigned units = group + 1 < chain.groups ? chain.group_units : chain.last_units;
    Frame frame = {{},
                   first_line,
                   units * link.unit_lines,
                   (long long)group * (chain.group_units * link.unit_lines)};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        frame.data[end] = arguments.pass[L].port[end].data +
                          (link.slotted[end] ? slot : group) * link.stride[end];
    }
    return frame;
}
