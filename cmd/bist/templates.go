package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/internal/diagnostic"
	"bist/internal/settings"
	"bist/preproc/project"
	"bist/templates"
)

func init() { commands = append(commands, newTemplatesCommand) }

func newTemplatesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "templates [FAMILY|FUNCTION...]",
		Short: "List and show the template functions",
		Long: `List and show the template functions: the library functions whose calls bist checks, and those that the
project describes in bist.toml, whose family is "project". A family is listed, and a function is shown.`,
		Example: `  bist templates
  bist templates stdio
  bist templates show strcpy
  bist templates header > bist.h`,
		Args: cobra.ArbitraryArgs,
		RunE: printTemplates(true, true),
	}
	command.AddCommand(&cobra.Command{
		Use:     "list [FAMILY...]",
		Short:   "List the template functions, or those of some families",
		Example: "  bist templates list string project",
		RunE:    printTemplates(true, false),
	}, &cobra.Command{
		Use:     "show FUNCTION...",
		Short:   "Show a function's entry, and the C that stands in for it",
		Example: "  bist templates show strcpy",
		Args:    cobra.MinimumNArgs(1),
		RunE:    printTemplates(false, true),
	}, &cobra.Command{
		Use:     "header",
		Short:   "Print bist.h, which gives BIST_CHECKPOINT and BIST_EXPECT",
		Example: "  bist templates header > bist.h",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := io.WriteString(command.OutOrStdout(), templates.Header)
			return err
		},
	})
	return command
}

func printTemplates(families, functions bool) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, names []string) error {
		library, err := projectTemplates()
		if err != nil {
			return err
		}
		out, all := command.OutOrStdout(), library.Entries()
		if len(names) == 0 {
			return listTemplates(out, all)
		}
		for _, name := range names {
			family := slices.DeleteFunc(slices.Clone(all), func(e *templates.Entry) bool { return e.Family != name })
			switch entry := library.Lookup(name); {
			case families && (len(family) > 0 || name == templates.OwnFamily):
				err = listTemplates(out, family)
			case functions && entry != nil:
				_, err = fmt.Fprintf(out, "# %s: %s\n%s\n%s", entry.Family, entry.Summary(), entry.Source(), entry.Wrapper(true))
			default:
				err = fmt.Errorf("no template is named %q; \"bist templates\" lists them", name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func projectTemplates() (*templates.Library, error) {
	dir, err := project.WorkingDir()
	if err != nil {
		return nil, err
	}
	found, err := settings.Find(dir)
	if err != nil {
		return nil, err
	}
	options, err := testmode.NewOptions(found, "")
	return options.Templates, err
}

func listTemplates(out io.Writer, entries []*templates.Entry) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Family\tFunction\tWhat it does")
	for _, entry := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s\n", entry.Family, diagnostic.Printable(entry.Name), entry.Summary())
	}
	return table.Flush()
}
