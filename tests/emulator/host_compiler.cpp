// Writes a kernel's files to a temporary folder, and runs the host compiler on them.
#include "host_compiler.hpp"

#include "temporary.hpp"

#include <algorithm>
#include <fcntl.h>
#include <regex>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace {

const Files wrapping = {
#include "wrapping.inc"
};

const std::vector<std::string> command = {
    HOST_COMPILER,
    "-std=c++17",
    // Most kernels in tests run once on little data, so compiling is what takes the time.
    "-O0",
    "-ffp-contract=off",
    "-pipe",
    "-shared",
    "-fPIC",
    "-s",
    // NVRTC has no standard headers either.
    "-nostdinc",
    "-nostdlib",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-asynchronous-unwind-tables",
    "-fno-stack-protector",
    "-Werror=attributes",
    "-fsanitize=alignment,signed-integer-overflow",
    "-fsanitize-undefined-trap-on-error",
};

// Declares and exports each kernel just before its definition, and moves nothing to another line.
std::string export_kernels(std::string text) {
    static const std::regex head(
        R"(__global__\s+void\s+(?:__launch_bounds__\s*\(([^;{]*)\)\s*)?(\w+)\s*(\([^()]*\))\s*\{)");
    for (size_t at = 0; (at = text.find("__global__", at)) != std::string::npos; at++) {
        std::smatch match;
        if (std::regex_search(text.cbegin() + long(at), text.cend(), match, head,
                              std::regex_constants::match_continuous)) {
            std::string added = match.format("void $2$3; EMULATOR_EXPORT($2, ($1)) extern \"C\" ");
            std::replace(added.begin(), added.end(), '\n', ' ');
            text.insert(at, added);
            at += added.size();
        }
    }
    return text;
}

bool run(std::vector<std::string> words, const std::string &log) {
    std::vector<char *> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string &word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY, 0);
    pid_t child;
    const int error = posix_spawn(&child, arguments[0], &actions, nullptr, &arguments[0], environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), words[0]);
    }
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

} // namespace

Compiled compile_for_host(const std::string &source, const Files &headers) {
    try {
        const TemporaryFolder folder;
        for (const auto &[name, text] : wrapping) {
            folder.write(name, text);
        }
        for (const auto &[name, text] : headers) {
            folder.write(name, export_kernels(text));
        }
        const std::string whole = "#include \"prelude.hpp\"\n#line 1\n" + export_kernels(source);
        std::vector<std::string> words = command;
        words.insert(words.end(), {"-I", folder.path(""), folder.write("kernel.cpp", whole), "-o",
                                   folder.path("kernel.so")});
        // The general kernel is compiled once, and then interprets a great deal.
        if (source.find("general.cuh") != std::string::npos) {
            words.emplace_back("-O1");
        }
        const bool compiled = run(words, folder.write("log", ""));
        return {compiled ? folder.read("kernel.so") : "", folder.read("log")};
    } catch (const std::system_error &error) {
        return {"", error.what()};
    }
}

unsigned host_compiler_fingerprint() {
    std::string everything = __VERSION__;
    for (const std::string &word : command) {
        everything += word;
    }
    for (const auto &[name, text] : wrapping) {
        everything += text;
    }
    return unsigned(std::hash<std::string>()(everything));
}
