// Memory between two unmapped pages. It ends as near the second as its alignment allows, and the
// margins that remain hold a poison that is checked.
#pragma once

#include <cstddef>

class Guarded {
  public:
    // Every float and double that is made of this byte is a NaN.
    static constexpr unsigned char POISON = 0xff;

    Guarded(size_t size, size_t alignment);
    Guarded(const Guarded &) = delete;
    Guarded &operator=(const Guarded &) = delete;
    ~Guarded();

    void poison();
    void set_accessible(bool wanted);

    // True also while it is not accessible, since nothing can write to it then.
    bool margins_are_intact() const;

    char *data;
    const size_t bytes;

  private:
    char *pages;
    size_t page_bytes;
    bool accessible = false;
};
