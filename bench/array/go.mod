module github.com/trefoil-cl/trefoil/bench/array

go 1.26.0

require (
	github.com/trefoil-cl/trefoil v0.0.0
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/ebitengine/purego v0.11.3 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/trefoil-cl/trefoil => ../..
