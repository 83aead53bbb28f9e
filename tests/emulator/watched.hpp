// One call to the driver or NVRTC, as the test's watcher sees it.
#pragma once

#include "emulator.h"

class WatchedCall {
  public:
    explicit WatchedCall(const char *name)
        : watcher(emulator_current_watcher()), result(watcher ? watcher->enter(name) : 0) {
    }
    WatchedCall(const WatchedCall &) = delete;

    ~WatchedCall() {
        if (watcher) {
            watcher->leave();
        }
    }

    // The CUresult with which the call must fail, or 0.
    int injected() const {
        return result;
    }

  private:
    const emulator_watcher *watcher;
    int result;
};
