# SUREFFT_SANITIZE: instruments everything but the emulator. `make sanitize` is the usual way in.
add_compile_options(-fsanitize=${SUREFFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${SUREFFT_SANITIZE})
# Instrumented code draws false warnings, and looking for them is slow. The plain build has them.
set(CMAKE_C_FLAGS_RELEASE "-Og -g1 -w")
# With their inlining forced, the CPU's kernels would take many minutes to instrument.
add_compile_definitions("SF_INLINE=static inline")
