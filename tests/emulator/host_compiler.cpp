// Writes a kernel's files to a temporary folder, and runs the host compiler on them.
#include "host_compiler.hpp"

#include "temporary.hpp"

#include <fcntl.h>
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
        for (const Files *files : {&wrapping, &headers}) {
            for (const auto &[name, text] : *files) {
                folder.write(name, text);
            }
        }
        const std::string whole =
            "#include \"prelude.hpp\"\n#line 1\n" + source + "\n#include \"epilogue.hpp\"\n";
        std::vector<std::string> words = command;
        words.insert(words.end(), {"-I", folder.path(""), folder.write("kernel.cpp", whole), "-o",
                                   folder.path("kernel.so")});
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
