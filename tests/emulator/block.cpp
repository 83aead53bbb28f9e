// Each GPU thread is a fibre that runs from one barrier to the next without interruption. So if a
// barrier is missing, some thread reads too early or writes too late in nearly every order. A warp
// whose lanes meet runs on alone to the block's next barrier, as far ahead of the others as it may.
#include "block.hpp"

#include "order.hpp"

#include <algorithm>

namespace {

constexpr unsigned WARP = 32;

// What a shuffle gets from a lane that takes no part: a NaN.
constexpr unsigned long long POISON = ~0ull;

} // namespace

Block *Block::active;
Block::Thread *Block::running;

// A fibre serves one thread after another.
void Block::serve_threads() {
    for (;;) {
        active->kernel->run(active->grid->parameter.data());
        pause(EXITED, 0);
    }
}

void Block::pause(State state, int line) {
    running->state = state;
    running->line = line;
    Fibre::pause();
}

void Block::barrier(int line) {
    if (++running->barriers != sabotage.nth_barrier) {
        pause(AT_BARRIER, line);
    }
}

unsigned long long Block::meet(int line, unsigned mask, unsigned long long offered,
                               unsigned source) {
    if (!(mask >> active->kernel->running->thread.x % WARP & 1)) {
        fatal("a lane is missing from its own mask on line %d", line);
    }
    running->mask = mask;
    running->offered = offered;
    running->source = source;
    pause(MEETING, line);
    return running->received;
}

// Other blocks may act on an atomic at once, while this block's other threads are still behind.
void Block::signal(EmulatorSignal what) {
    active->turn.changed |= what == EmulatorSignal::ATOMIC_CHANGED;
    if (what == EmulatorSignal::SLEEP) {
        active->turn.slept = true;
        pause(ASLEEP, 0);
    } else if (chance() % 2 == 0) {
        active->gives_way = true;
        pause(READY, 0);
    }
}

void Block::cluster_barrier() {
    pause(AT_CLUSTER_BARRIER, 0);
}

// A block has shared memory only while it runs. An address in any other block faults when used.
void *Block::in_block(void *address, unsigned rank) {
    const unsigned size = active->grid->cluster;
    const Block *other = rank < size ? active - active->index % size + rank : nullptr;
    const bool runs = other && other->has_begun && !other->turn.exited;
    return runs ? other->shared->data + (static_cast<char *>(address) - active->shared->data)
                : nullptr;
}

void Block::start(const EmulatorKernel &launched, const Grid &shape, unsigned block) {
    kernel = &launched;
    grid = &shape;
    index = block;
    has_begun = false;
    while (threads.size() < grid->threads) {
        threads.emplace_back(std::make_unique<Thread>())->fibre.prepare(serve_threads);
    }
    for (unsigned i = 0; i < grid->threads; i++) {
        threads[i]->state = READY;
        threads[i]->barriers = 0;
    }
    if (!shared || shared->bytes != grid->shared_bytes) {
        shared = std::make_unique<Guarded>(grid->shared_bytes, 16);
    }
    shared->poison();
}

void Block::resume(unsigned thread) {
    running = threads[thread].get();
    if (running->state == READY) {
        kernel->running->thread.x = thread;
        running->fibre.resume();
    }
}

// As a mask, for the warp that begins at thread `first`. Lanes past the block's end have exited.
unsigned Block::lanes_in(unsigned first, State state) const {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < WARP; lane++) {
        const State found = first + lane < grid->threads ? threads[first + lane]->state : EXITED;
        lanes |= unsigned(found == state) << lane;
    }
    return lanes;
}

// Lets one group of lanes go on, if all that their mask names have come or exited.
bool Block::end_meeting(unsigned first) {
    const unsigned exited = lanes_in(first, EXITED);
    for (unsigned left = lanes_in(first, MEETING); left != 0;) {
        const unsigned mask = threads[first + unsigned(__builtin_ctz(left))]->mask;
        unsigned group = 0;
        for (unsigned lane = 0; lane < WARP; lane++) {
            group |= unsigned((left >> lane & 1) && threads[first + lane]->mask == mask) << lane;
        }
        left &= ~group;
        if ((mask & ~exited) != group) {
            continue;
        }
        for (unsigned lane = 0; lane < WARP; lane++) {
            if (group >> lane & 1) {
                Thread &thread = *threads[first + lane];
                const bool answered = group >> thread.source & 1;
                thread.received = answered ? threads[first + thread.source]->offered : POISON;
                thread.state = READY;
            }
        }
        return true;
    }
    return false;
}

void Block::run_lanes(unsigned first, unsigned mask) {
    const unsigned lanes = std::min(WARP, grid->threads - first);
    do {
        Order order(lanes);
        for (unsigned i = 0; i < lanes && !gives_way; i++) {
            const unsigned lane = order.next();
            if (mask >> lane & 1) {
                resume(first + lane);
            }
        }
    } while (!gives_way && end_meeting(first));
}

// No thread can go on by itself, so all must be at one barrier or have exited.
void Block::pass_barrier() {
    const State state = threads[0]->state;
    const int line = threads[0]->line;
    for (unsigned i = 0; i < grid->threads; i++) {
        Thread &thread = *threads[i];
        if (thread.state == MEETING) {
            fatal("in block %u, the lanes of mask %#x do not all reach the warp barrier on line %d",
                  index, thread.mask, thread.line);
        }
        if (thread.state != state || thread.line != line) {
            fatal("the threads of block %u do not all reach the barrier on line %d", index,
                  std::max(line, thread.line));
        }
        thread.state = READY;
    }
    turn.exited = state == EXITED;
    turn.arrived = state == AT_CLUSTER_BARRIER;
}

Block::Turn Block::advance() {
    active = this;
    turn = {};
    gives_way = false;
    has_begun = true;
    *kernel->shared_address = shared->data;
    *kernel->running = {{},
                        {index, 0, 0},
                        {grid->threads, 1, 1},
                        {grid->blocks, 1, 1},
                        {barrier, meet, signal, cluster_barrier, in_block}};
    Order order(grid->threads);
    for (unsigned i = 0; i < grid->threads && !gives_way; i++) {
        const unsigned thread = order.next();
        resume(thread);
        if (threads[thread]->state == MEETING) {
            // The lanes that it names go ahead even of their own warp.
            run_lanes(thread - thread % WARP, threads[thread]->mask);
            run_lanes(thread - thread % WARP, ~0u);
        }
    }
    if (!shared->margins_are_intact()) {
        fatal("block %u wrote outside its %zu bytes of shared memory", index, shared->bytes);
    }
    if (turn.slept) {
        for (unsigned i = 0; i < grid->threads; i++) {
            threads[i]->state = threads[i]->state == ASLEEP ? READY : threads[i]->state;
        }
    } else if (!gives_way) {
        pass_barrier();
    }
    return turn;
}
