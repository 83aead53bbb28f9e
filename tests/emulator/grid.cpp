// Each GPU thread is a fibre that runs from one barrier to the next without interruption. So if a
// barrier is missing, some thread reads too early or writes too late in nearly every order. Blocks
// start in any order, and a few are resident at a time and take turns.
#include "grid.hpp"

#include "fibre.hpp"
#include "state.hpp"

#include <algorithm>
#include <numeric>

namespace {

// More would find no more faults, and their stacks would crowd the host's cache.
constexpr unsigned RESIDENT_BLOCKS = 3;

constexpr int EXITED = -1;

// A permutation of 0 to count - 1: rising, falling, or by a random stride from a random start.
class Order {
  public:
    explicit Order(uint64_t size) : count(size) {
        const uint64_t kind = chance() % 4;
        next_index = kind == 0 ? 0 : kind == 1 ? count - 1 : chance() % count;
        stride = kind == 0 ? 1 : kind == 1 ? count - 1 : chance() % count;
        while (std::gcd(stride, count) != 1) {
            stride++;
        }
    }

    unsigned next() {
        const uint64_t index = next_index;
        next_index += stride;
        next_index -= next_index >= count ? count : 0;
        return unsigned(index);
    }

  private:
    uint64_t count, next_index, stride;
};

// The launch in progress, and the line of the barrier at which its latest thread paused.
const EmulatorKernel *active_kernel;
const Grid *active_grid;
int paused_at;

void barrier(int line) {
    paused_at = line;
    Fibre::pause();
}

// A fibre serves one thread after another.
[[noreturn]] void serve_threads() {
    for (;;) {
        active_kernel->run(active_grid->parameter.data());
        barrier(EXITED);
    }
}

// The place of one resident block.
class Slot {
  public:
    void prepare() {
        while (fibres.size() < active_grid->threads) {
            fibres.emplace_back().prepare(serve_threads);
        }
        if (!shared || shared->bytes != active_grid->shared_bytes) {
            shared = std::make_unique<Guarded>(active_grid->shared_bytes, 16);
        }
    }

    void start(unsigned index) {
        block = index;
        barriers = 0;
        shared->poison();
    }

    // Takes every thread to its next barrier. False if they have exited instead.
    bool advance() {
        active_kernel->use_shared_memory(shared->data);
        active_kernel->running->block.x = block;
        const bool sabotaged = ++barriers == sabotage.nth_barrier;
        Order order(active_grid->threads);
        for (unsigned i = 0; i < active_grid->threads; i++) {
            const int others_at = paused_at;
            const unsigned thread = active_kernel->running->thread.x = order.next();
            fibres[thread].resume();
            if (sabotaged && paused_at != EXITED) {
                fibres[thread].resume();
            }
            if (i > 0 && paused_at != others_at) {
                fatal("the threads of block %u do not all reach the barrier on line %d", block,
                      std::max(paused_at, others_at));
            }
        }
        if (!shared->margins_are_intact()) {
            fatal("block %u wrote outside its %zu bytes of shared memory", block, shared->bytes);
        }
        return paused_at != EXITED;
    }

  private:
    std::deque<Fibre> fibres;
    std::unique_ptr<Guarded> shared;
    unsigned block = 0;
    int barriers = 0;
};

} // namespace

void run_grid(const EmulatorKernel &kernel, const Grid &grid) {
    static Slot *const slots = new Slot[RESIDENT_BLOCKS];
    active_kernel = &kernel;
    active_grid = &grid;
    *kernel.running = {{0, 0, 0}, {0, 0, 0}, {grid.threads, 1, 1}, {grid.blocks, 1, 1}, barrier};
    Order order(grid.blocks);
    std::vector<Slot *> resident;
    unsigned started = 0;
    for (; started < std::min(grid.blocks, RESIDENT_BLOCKS); started++) {
        slots[started].prepare();
        slots[started].start(order.next());
        resident.push_back(&slots[started]);
    }
    while (!resident.empty()) {
        const auto slot = resident.begin() + long(chance() % resident.size());
        if ((*slot)->advance()) {
            continue;
        }
        if (started < grid.blocks) {
            (*slot)->start(order.next());
            started++;
        } else {
            resident.erase(slot);
        }
    }
}
