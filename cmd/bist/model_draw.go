package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"bist/preproc/project"
	"bist/protocol"
	"bist/protocol/draw"
)

func newModelDrawCommand() *cobra.Command {
	var format, output, otherwise string
	var withRun bool
	command := &cobra.Command{
		Use:   "draw FILE",
		Short: "Draw a machine, a converted diagram, or a run's coverage and failing path",
		Example: `  bist model draw handshake.puml -o handshake.svg
  bist model draw login.dot --run | dot -Tpng > run.png`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&format, "format", "", "the `FORMAT`: dot, or svg, which needs Graphviz (default by the output's extension, or dot)")
	command.Flags().StringVarP(&output, "output", "o", "", "write the drawing to `FILE`")
	command.Flags().BoolVar(&withRun, "run", false, "colour the drawing by the model's last run")
	addOtherwise(command, &otherwise)
	command.RunE = func(command *cobra.Command, args []string) error {
		format = cmp.Or(format, map[string]string{".svg": "svg", ".png": "png", ".pdf": "pdf"}[filepath.Ext(output)], "dot")
		if format != "dot" && format != "svg" {
			return fmt.Errorf("there is no format %q; the formats are dot and svg", format)
		}
		dir, err := project.WorkingDir()
		if err = cmp.Or(err, refuseToOverwrite(output, args[0])); err != nil {
			return err
		}
		loaded, err := protocol.Load(args[0], otherwise)
		if err != nil {
			return err
		}
		var marks *draw.Marks
		if withRun {
			if marks, err = draw.LastRun(dir, loaded.Graph); err != nil {
				return err
			}
		}
		return writeModelOutput(command, output, func(w io.Writer) (err error) {
			drawing := draw.DOT(loaded.Graph, marks)
			if format == "svg" {
				drawing, err = draw.SVG(command.Context(), drawing)
			}
			if err == nil {
				_, err = w.Write(drawing)
			}
			return err
		})
	}
	return command
}
