# "make" builds everything into build/. It needs Go; the OpenCL platform also needs a C compiler.
GO ?= go

.PHONY: all build/trefoil test clean
all: build/trefoil

build/trefoil:
	CGO_ENABLED=0 $(GO) build -trimpath -o $@ ./cmd/trefoil

test:
	$(GO) test ./...

clean:
	rm -rf build
