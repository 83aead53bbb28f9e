// The functions of nvJitLink, which the emulator's NVRTC library exports too.
//
// Here LTO-IR is text. A callback's is its source. A kernel's is its source, and then the name and
// the text of each header, all ended by nulls. Linking compiles the sources as one.
#include "nvrtc.hpp"

#include <cstring>
#include <vector>

namespace {

constexpr int INVALID_INPUT = 3;

struct Job {
    std::string target;
    Program program;
};

int copy_size(const std::string &text, size_t *bytes) {
    *bytes = text.size();
    return 0;
}

int copy_text(const std::string &text, char *copy) {
    text.copy(copy, std::string::npos);
    return 0;
}

} // namespace

std::string lto_ir_of(const Program &program) {
    std::string text = program.source + '\0';
    for (const auto &[name, contents] : program.headers) {
        text.append(name).append(1, '\0').append(contents).append(1, '\0');
    }
    return text;
}

EXPORT int __nvJitLinkCreate_13_0(Job **job, unsigned, const char *const *options) {
    *job = new Job{std::string("--gpu-architecture") + strchr(options[0], '='), {}};
    return 0;
}

EXPORT int __nvJitLinkDestroy_13_0(Job **job) {
    delete *job;
    return 0;
}

EXPORT int __nvJitLinkAddData_13_0(Job *job, int, const char *data, size_t bytes, const char *) {
    std::vector<std::string> strings;
    for (size_t at = 0; at < bytes; at += strings.back().size() + 1) {
        strings.emplace_back(data + at, strnlen(data + at, bytes - at));
    }
    job->program.source += '\n' + strings.at(0);
    for (size_t i = 1; i + 1 < strings.size(); i += 2) {
        job->program.headers[strings[i]] = strings[i + 1];
    }
    return 0;
}

EXPORT int __nvJitLinkComplete_13_0(Job *job) {
    const char *const options[] = {job->target.c_str()};
    // A hidden function that nothing defines is an error at once, as any is to nvJitLink.
    job->program.source.insert(0, "#pragma GCC visibility push(hidden)\n");
    return nvrtcCompileProgram(&job->program, 1, options) == 0 ? 0 : INVALID_INPUT;
}

#define OUTPUT(name, member)                                                                       \
    EXPORT int __nvJitLinkGet##name##Size_13_0(Job *job, size_t *bytes) {                          \
        return copy_size(job->program.member, bytes);                                              \
    }                                                                                              \
    EXPORT int __nvJitLinkGet##name##_13_0(Job *job, char *copy) {                                 \
        return copy_text(job->program.member, copy);                                               \
    }

OUTPUT(ErrorLog, log)
OUTPUT(LinkedCubin, cubin)
OUTPUT(LinkedPtx, ptx)
