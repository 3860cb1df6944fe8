package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"trefoil": main})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestScriptsWithPoCL(t *testing.T) {
	devicetest.NeedPoCL(t)
	runScripts(t, "testdata/pocl")
}

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir) // and so the code cache
			env.Setenv("FASTEST", target.Available()[0].String())
			env.Setenv("TREFOIL_DEVICE", "0") // even where there is a GPU
			env.Setenv("OCL_ICD_VENDORS", os.Getenv("OCL_ICD_VENDORS"))
			return nil
		},
	})
}
