// Compiles a kernel's source into a shared object, with the host's C++ compiler.
#pragma once

#include <map>
#include <string>

using Files = std::map<std::string, std::string>;

struct Compiled {
    std::string object; // empty on failure
    std::string log;
};

Compiled compile_for_host(const std::string &source, const Files &headers);

// Changes whenever the same source could give another object.
unsigned host_compiler_fingerprint();
