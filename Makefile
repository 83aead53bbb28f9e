# The short way in. CMake does the building; scripts/prepare.sh installs whatever is missing.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

.PHONY: all demo test lint clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all:
	@scripts/prepare.sh build
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	MAKEFLAGS=-s cmake --build $(BUILD) --parallel $(JOBS)

demo: all
	$(BUILD)/bin/surefft-demo

# The build has to find what the tests need, MPI among it.
test:
	@scripts/prepare.sh test
	@$(MAKE) all
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

# After a build, since clang-tidy reads the compile commands and the generated headers.
lint: all
	@scripts/prepare.sh lint
	scripts/lint.sh $(BUILD) $(JOBS)

clean:
	rm -rf $(BUILD)
