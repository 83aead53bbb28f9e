// The place of one resident block, which serves one block after another.
#pragma once

#include "fibre.hpp"
#include "grid.hpp"

#include <memory>

class Block {
  public:
    // What happened during one call of advance.
    struct Turn {
        bool exited, slept;
        bool changed; // a value, by an atomic
        bool arrived; // at the cluster's barrier, which it leaves in its next turn
    };

    // The places of a cluster's blocks must be neighbours in an array, in the order of their ranks.
    void start(const EmulatorKernel &launched, const Grid &shape, unsigned block);

    // Runs threads until all are at a barrier, or none can go on, or one gives way after an atomic.
    Turn advance();

  private:
    enum State {
        READY,
        ASLEEP,
        MEETING, // waits for lanes of its warp
        AT_BARRIER,
        AT_CLUSTER_BARRIER,
        EXITED
    };

    struct Thread {
        Fibre fibre;
        State state = EXITED;
        int line = 0;     // where it waits
        int barriers = 0; // how many it has reached
        unsigned mask = 0, source = 0;
        unsigned long long offered = 0, received = 0;
    };

    // These run on a thread's fibre.
    [[noreturn]] static void serve_threads();
    static void pause(State state, int line);
    static void barrier(int line);
    static unsigned long long meet(int line, unsigned mask, unsigned long long offered,
                                   unsigned source);
    static void signal(EmulatorSignal what);
    static void cluster_barrier();
    static void *in_block(void *address, unsigned rank);

    void resume(unsigned thread);
    unsigned lanes_in(unsigned first, State state) const;
    bool end_meeting(unsigned first);
    void run_lanes(unsigned first, unsigned mask);
    void pass_barrier();

    static Block *active;
    static Thread *running;

    const EmulatorKernel *kernel = nullptr;
    const Grid *grid = nullptr;
    std::vector<std::unique_ptr<Thread>> threads;
    std::unique_ptr<Guarded> shared;
    unsigned index = 0;
    Turn turn = {};
    bool gives_way = false;
    bool has_begun = false;
};
