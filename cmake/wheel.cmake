# The compiled parts of the wheel, which lie in the package's folder.

# A wheel holds no links, so each library is there only under the name that the loader asks for.
# NVRTC is looked for along this library's search path, which leads to NVIDIA's wheels.
set_target_properties(surefft PROPERTIES VERSION 0
  INSTALL_RPATH "$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cuda_nvrtc/lib")
set_target_properties(surefft_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
# Otherwise CMake pads the run paths with colons, which the loader takes for the working folder.
set_target_properties(surefft surefft_command surefft_python PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS surefft LIBRARY DESTINATION surefft/lib NAMELINK_SKIP)
install(TARGETS dropin_11 dropin_12 dropin_loader ${fftw_dropins}
        LIBRARY DESTINATION surefft/lib/surefft NAMELINK_SKIP)
install(TARGETS surefft_command DESTINATION surefft/bin)
install(TARGETS surefft_python DESTINATION surefft)
