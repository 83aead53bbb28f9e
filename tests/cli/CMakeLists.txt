# Only the transforms differ by device. The emulator gets a few, as each kernel costs a compile.
set(run ${run_pytest} ${CMAKE_CURRENT_SOURCE_DIR})
surefft_test(cli cpu ${run})
surefft_test(cli emulator ${run} -m emulator)
surefft_test(cli gpu ${run} -m "emulator or gpu")
