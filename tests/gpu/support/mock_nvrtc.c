/* A library that passes for NVRTC 12.MINOR during a search. Compiling gives COMPILE_RESULT. */

int nvrtcVersion(int *major, int *minor) {
    *major = 12;
    *minor = MINOR;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
    *architectures = 90;
    return 0;
}

#define RETURNS(result, name)                                                                      \
    int name(void) {                                                                               \
        return result;                                                                             \
    }

RETURNS(COMPILE_RESULT, nvrtcCompileProgram)
RETURNS(0, nvrtcCreateProgram)
RETURNS(0, nvrtcDestroyProgram)
RETURNS(0, nvrtcGetProgramLogSize)
RETURNS(0, nvrtcGetProgramLog)
RETURNS(0, nvrtcGetCUBINSize)
RETURNS(0, nvrtcGetCUBIN)
RETURNS(0, nvrtcGetPTXSize)
RETURNS(0, nvrtcGetPTX)
RETURNS(0, nvrtcGetLTOIRSize)
RETURNS(0, nvrtcGetLTOIR)
