package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"trefoil": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir) // and so the code cache
			env.Setenv("FASTEST", target.Available()[0].String())
			return nil
		},
	})
}
