# The short way in. CMake does the building; scripts/prepare.sh installs whatever is missing.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

.PHONY: all demo test test-slow sanitize lint clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all:
	@scripts/prepare.sh build
	cmake -S . -B $(BUILD) -DSUREFFT_TESTS=ON $(CMAKE_FLAGS)
	MAKEFLAGS=-s cmake --build $(BUILD) --parallel $(JOBS)

# Builds only the library and the demo. A new build directory is configured without the tests, which
# would need a C++ compiler; `make` turns them on, and reuses what was compiled here.
demo:
	@scripts/prepare.sh demo
	cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/cmake_install.cmake),,-DSUREFFT_TESTS=OFF) $(CMAKE_FLAGS)
	MAKEFLAGS=-s cmake --build $(BUILD) --parallel $(JOBS) --target surefft-demo
	$(BUILD)/bin/surefft-demo

# The build has to find what the tests need, MPI among it.
test: LABELS = -LE slow
test-slow: LABELS = -L slow
test test-slow:
	@scripts/prepare.sh test $(BUILD)
	@$(MAKE) all
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure $(LABELS) $(CTEST_FLAGS)

# Two more builds, which borrow the first one's emulator and the kernels that it has compiled.
sanitize: all
	@$(call run_sanitized,address,address$(comma)undefined)
	@$(call run_sanitized,thread,thread)

comma := ,
run_sanitized = cmake -S . -B $(BUILD)/$(1) $(CMAKE_FLAGS) -DSUREFFT_SANITIZE=$(2) \
	-DSUREFFT_EMULATOR_BUILD=$(abspath $(BUILD)) -DSUREFFT_MPI=OFF -DSUREFFT_PYTHON=OFF && \
	MAKEFLAGS=-s CTEST_PARALLEL_LEVEL=$(JOBS) \
	cmake --build $(BUILD)/$(1) --parallel $(JOBS) --target sanitize

# After a build, since clang-tidy reads the compile commands and the generated headers.
lint: all
	@scripts/prepare.sh lint
	scripts/lint.sh $(BUILD) $(JOBS)

clean:
	rm -rf $(BUILD)
