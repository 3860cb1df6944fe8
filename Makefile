# "make" builds everything into build/. It needs Go; the OpenCL platform, on Linux, also needs a C compiler.
GO ?= go
BUILD ?= build
CFLAGS ?= -O2 -Wall -Wextra

FRONT := cmd/libtrefoil/front
LAYER := cmd/libtrefoil/layer
# The core lives in other people's processes: it takes no signal for preemption, keeps the
# stack room that their signal handlers need, and accepts any value as a pointer of theirs.
CORE_DEBUG := asyncpreemptoff=1,gcshrinkstackoff=1,invalidptr=0,updatemaxprocs=0

# Go knows best what is out of date, so its targets are always remade.
.PHONY: all platform dist test lint-foreign clean $(BUILD)/trefoil $(BUILD)/libtrefoil-core.so $(BUILD)/answers.h $(BUILD)/vendors/trefoil.icd
.DELETE_ON_ERROR:

all: $(BUILD)/trefoil $(if $(filter linux,$(shell $(GO) env GOOS)),platform)

platform: $(BUILD)/libtrefoil.so $(BUILD)/libtrefoil-trace.so $(BUILD)/libtrefoil-core.so $(BUILD)/vendors/trefoil.icd

$(BUILD)/trefoil:
	CGO_ENABLED=0 $(GO) build -trimpath -o $@ ./cmd/trefoil

$(BUILD)/libtrefoil-core.so:
	CGO_ENABLED=1 CC="$(CC)" $(GO) build -trimpath -buildmode=c-shared \
		-ldflags="-w -X=runtime.godebugDefault=$(CORE_DEBUG)" -o $@ ./cmd/libtrefoil
	@rm -f $(BUILD)/libtrefoil-core.h

$(BUILD)/answers.h:
	@mkdir -p $(@D)
	CGO_ENABLED=0 GOOS= GOARCH= $(GO) run -trimpath ./cmd/libtrefoil/answers > $@

# -Bsymbolic keeps the dispatch table from binding to the loader's functions of the same names.
$(BUILD)/libtrefoil.so: $(wildcard $(FRONT)/*.[ch]) $(BUILD)/answers.h
	$(CC) -std=c11 $(CFLAGS) -fPIC -fvisibility=hidden -I$(BUILD) -shared -pthread $(LDFLAGS) \
		-Wl,-Bsymbolic,-z,nodelete,-soname,libtrefoil.so -o $@ $(FRONT)/*.c -ldl

$(BUILD)/libtrefoil-trace.so: $(wildcard $(LAYER)/*.[ch] $(FRONT)/*.[ch])
	@mkdir -p $(@D)
	$(CC) -std=c11 $(CFLAGS) -fPIC -fvisibility=hidden -DCORE_PREFIX='"trefoilLayer"' -shared -pthread $(LDFLAGS) \
		-Wl,-Bsymbolic,-z,nodelete -o $@ $(LAYER)/*.c $(FRONT)/core.c $(FRONT)/callback.c -ldl

$(BUILD)/vendors/trefoil.icd:
	@mkdir -p $(@D)
	echo "$$(cd $(BUILD) && pwd)/libtrefoil.so" > $@

dist: all
	GO="$(GO)" packaging/dist $(BUILD)

test:
	$(GO) test ./...

# The Fortran and Java clients are judged by their compilers' warnings, in the tests.
CLIENTS := cmd/libtrefoil/clients/testdata
C_SOURCES := $(filter-out %/entries.c %/indices.h,$(wildcard $(FRONT)/*.[ch] $(LAYER)/*.[ch] $(CLIENTS)/*.[ch] $(CLIENTS)/*.cpp examples/*/*.c bench/yardstick/*.[ch] cl/installed/testdata/*.c))
lint-foreign:
	clang-format --dry-run --Werror $(C_SOURCES)
	cppcheck --quiet --error-exitcode=1 --inline-suppr --enable=warning,performance,portability $(filter-out %.h,$(C_SOURCES))
	flake8 bench/compare bench/programs bench/chart bench/array $(CLIENTS)
	mypy --strict --cache-dir=/dev/null --scripts-are-modules bench/compare bench/programs bench/chart bench/array/*.py
	cd internal/trace/report/page && tsc -p . && NODE_PATH=/usr/share/nodejs eslint --format unix .
	shellcheck .ci/* bench/install-peers packaging/dist
	mypy --strict --ignore-missing-imports --cache-dir=/dev/null $(CLIENTS)/*.py

clean:
	rm -rf $(BUILD)
