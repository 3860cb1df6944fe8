package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/cl"
)

var compiledTargets = []string{"avx512", "avx2", "neon"}

// offer has the shell complete a flag with these values.
func offer(c *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func completeDevices(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	choices := []cobra.Completion{"all", string(cl.CPU), string(cl.GPU)}
	devices, _ := cl.Devices()
	for _, d := range devices {
		choices = append(choices, cobra.CompletionWithDesc(strconv.Itoa(d.Index), d.Name))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
