# Writes OUTPUT, a C file with the bytes of PROGRAM: see src/device/cuda/subprocess.h.
file(READ ${PROGRAM} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"device/cuda/subprocess.h\"
const unsigned char sf_compiler_program[] = {${bytes}};
const size_t sf_compiler_program_bytes = sizeof sf_compiler_program;
")
