package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/cl"
)

// listDevices returns the usable devices, and says why any driver has none.
func listDevices(c *cobra.Command) []cl.DeviceInfo {
	devices, broken := cl.Devices()
	if broken != nil {
		c.PrintErrln(withoutCall(broken))
	}
	return devices
}

func devicesCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "devices",
		Short: "List the devices",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			devices := listDevices(c)
			if asJSON {
				return writeJSON(c.OutOrStdout(), devices)
			}
			table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "INDEX\tTYPE\tNAME\tPLATFORM\tUNITS\tMEMORY")
			for _, d := range devices {
				fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%d\t%.1f GiB\n",
					d.Index, d.Type, d.Name, d.Platform, d.ComputeUnits, float64(d.GlobalMemory)/(1<<30))
			}
			return table.Flush()
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print every property, as JSON")
	return c
}
