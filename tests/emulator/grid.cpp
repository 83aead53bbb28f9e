// Blocks start in any order. A few are resident at a time and take turns at random, while one of
// them may be held back for long. A block that waits for one which has not started waits for ever.
#include "grid.hpp"

#include "block.hpp"
#include "order.hpp"

#include <algorithm>

namespace {

// Where blocks cannot wait for one another, more would find no more faults, and their stacks would
// crowd the host's cache.
constexpr unsigned USUAL_RESIDENTS = 3;
constexpr unsigned MOST_RESIDENTS = 8;

// A stall lasts up to 2 to this power of other blocks' turns.
constexpr unsigned LONGEST_STALL = 12;

// So many sleeps of every resident block, with no change in between, count as for ever.
constexpr unsigned HOPELESS_SLEEPS = 1000;

struct Resident {
    Block *block;
    unsigned sleeps; // since an atomic last changed a value, or a block exited
};

class Residents {
  public:
    std::vector<Resident> all;

    std::vector<Resident>::iterator choose() {
        const auto is_busy = [&](const Resident &resident) {
            return resident.block != stalled && resident.sleeps == 0;
        };
        if (stalled && (--stall == 0 || std::none_of(all.begin(), all.end(), is_busy))) {
            stalled = nullptr;
        }
        auto chosen = all.end();
        while (chosen == all.end() || chosen->block == stalled) {
            chosen = all.begin() + long(chance() % all.size());
        }
        return chosen;
    }

    void note(Resident &resident, Block::Turn turn) {
        resident.sleeps += turn.slept;
        if (turn.changed || turn.exited) {
            for (Resident &each : all) {
                each.sleeps = 0;
            }
        } else if (turn.slept && std::all_of(all.begin(), all.end(), is_hopeless)) {
            fatal("deadlock: all %zu resident blocks sleep, and nothing changes. A block may wait "
                  "only for blocks that have started",
                  all.size());
        }
        if (!stalled && !turn.exited && !turn.slept && chance() % 4 == 0) {
            stalled = resident.block;
            stall = 2u << chance() % LONGEST_STALL;
        }
    }

  private:
    static bool is_hopeless(const Resident &resident) {
        return resident.sleeps >= HOPELESS_SLEEPS;
    }

    const Block *stalled = nullptr;
    unsigned stall = 0;
};

unsigned choose_resident_count(bool signals) {
    if (!signals) {
        return USUAL_RESIDENTS;
    }
    return chance() % 4 == 0 ? 1 : 2 + unsigned(chance() % (MOST_RESIDENTS - 1));
}

// Each block in turn goes all the way to the next barrier, as far ahead of the others as it may.
void run_cluster(Block *blocks, unsigned size) {
    for (unsigned exited = 0; exited < size;) {
        Order order(size);
        for (unsigned i = 0; i < size; i++) {
            Block &block = blocks[order.next()];
            Block::Turn turn = {};
            while (!turn.arrived && !turn.exited) {
                turn = block.advance();
            }
            exited += turn.exited;
        }
        if (exited % size != 0) {
            fatal("the blocks of a cluster do not all reach its barrier");
        }
    }
}

void run_clusters(const EmulatorKernel &kernel, const Grid &grid, Block *places) {
    const unsigned count = grid.blocks / grid.cluster;
    Order order(count);
    for (unsigned i = 0; i < count; i++) {
        const unsigned first = order.next() * grid.cluster;
        for (unsigned rank = 0; rank < grid.cluster; rank++) {
            places[rank].start(kernel, grid, first + rank);
        }
        run_cluster(places, grid.cluster);
    }
}

} // namespace

void run_grid(const EmulatorKernel &kernel, bool signals, const Grid &grid) {
    static Block *const places = new Block[std::max(MOST_RESIDENTS, LARGEST_CLUSTER)];
    if (grid.cluster > 1) {
        run_clusters(kernel, grid, places);
        return;
    }
    Order order(grid.blocks);
    Residents residents;
    unsigned started = std::min(grid.blocks, choose_resident_count(signals));
    for (unsigned i = 0; i < started; i++) {
        places[i].start(kernel, grid, order.next());
        residents.all.push_back({&places[i], 0});
    }
    while (!residents.all.empty()) {
        const auto resident = residents.choose();
        const Block::Turn turn = resident->block->advance();
        residents.note(*resident, turn);
        if (turn.exited && started < grid.blocks) {
            resident->block->start(kernel, grid, order.next());
            started++;
        } else if (turn.exited) {
            residents.all.erase(resident);
        }
    }
}
