// A seeded permutation of 0 to count - 1: rising, falling, or by a random stride from a random
// start.
#pragma once

#include "state.hpp"

#include <numeric>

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
