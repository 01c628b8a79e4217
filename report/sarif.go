package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"bist/internal/diagnostic"
	"bist/internal/finding"
)

// The objects of SARIF 2.1.0 that bist uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Bases      map[string]sarifArtifact `json:"originalUriBaseIds"`
		ColumnKind string                   `json:"columnKind"`
		Results    []sarifResult            `json:"results"`
		Properties struct {
			Totals map[string]Tally `json:"totals"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID    finding.Rule `json:"id"`
		Short sarifMessage `json:"shortDescription"`
		Full  sarifMessage `json:"fullDescription"`
		Help  sarifMessage `json:"help"`
	}
	sarifResult struct {
		Rule       finding.Rule     `json:"ruleId"`
		Level      finding.Severity `json:"level"`
		Message    sarifMessage     `json:"message"`
		Locations  []sarifLocation  `json:"locations"`
		CodeFlows  []sarifCodeFlow  `json:"codeFlows,omitempty"`
		Stacks     []sarifStack     `json:"stacks,omitempty"`
		Properties struct {
			Evidence Evidence `json:"evidence"`
			Hint     string   `json:"hint"`
			Stale    bool     `json:"stale,omitempty"`
		} `json:"properties"`
	}
	sarifCodeFlow struct {
		Threads []sarifThreadFlow `json:"threadFlows"`
	}
	sarifThreadFlow struct {
		Steps []sarifStep `json:"locations"`
	}
	sarifStack struct {
		Frames []sarifStep `json:"frames"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region,omitzero"`
		} `json:"physicalLocation,omitzero"`
		Message sarifMessage `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId,omitempty"`
	}
	sarifRegion struct {
		Line      int `json:"startLine"`
		Column    int `json:"startColumn"`
		EndLine   int `json:"endLine"`
		EndColumn int `json:"endColumn"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
)

const sarifRoot = "SRCROOT"

// In a message, braces would stand for an argument, and brackets before a parenthesis for a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifText(text string) sarifMessage { return sarifMessage{sarifEscapes.Replace(text)} }

// WriteSARIF writes the findings as SARIF 2.1.0, each with its notes as a code flow and its callers as a stack.
func (r *Report) WriteSARIF(w io.Writer) error {
	root := url.URL{Scheme: "file", Path: strings.TrimSuffix(r.Root, "/") + "/"}
	run := sarifRun{
		Bases: map[string]sarifArtifact{sarifRoot: {URI: root.String()}}, ColumnKind: "utf16CodeUnits",
		Results: mapped(r.Findings, r.sarifResult),
	}
	run.Tool.Driver.Name = "bist"
	run.Tool.Driver.Rules = mapped(finding.Rules, describeRule)
	run.Properties.Totals = r.Totals.byKey()
	return writeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// GitHub's code scanning requires all three texts of a rule, and all four numbers of a region.
func describeRule(info finding.RuleInfo) sarifRule {
	return sarifRule{
		ID: info.Rule, Short: sarifText(string(info.Rule)), Help: sarifText(info.Hint),
		Full: sarifText("The code breaks the rule " + string(info.Rule) + ". Hint: " + info.Hint + "."),
	}
}

func (r *Report) sarifResult(f Finding) sarifResult {
	result := sarifResult{
		Rule: f.Rule, Level: f.Severity, Message: sarifText(f.Message), Locations: []sarifLocation{r.sarifLocation(f.Position, "")},
	}
	result.Properties.Evidence, result.Properties.Hint, result.Properties.Stale = f.Evidence, diagnostic.Hint(f.Finding), f.Stale
	var path, callers []sarifStep
	for _, note := range f.Notes {
		if step := (sarifStep{r.sarifLocation(note.Position, note.Message)}); diagnostic.IsCaller(note) {
			callers = append(callers, step)
		} else {
			path = append(path, step)
		}
	}
	fault := sarifStep{r.sarifLocation(f.Position, f.Message)}
	if len(path) > 0 {
		result.CodeFlows = []sarifCodeFlow{{[]sarifThreadFlow{{append(path, fault)}}}}
	}
	if len(callers) > 0 {
		result.Stacks = []sarifStack{{slices.Insert(callers, 0, fault)}}
	}
	return result
}

func (r *Report) sarifLocation(at finding.Position, message string) sarifLocation {
	location := sarifLocation{Message: sarifText(message)}
	if at.File == "" {
		return location
	}
	address, artifact := url.URL{Path: r.Name(at.File)}, &location.Physical.Artifact
	if filepath.IsAbs(address.Path) {
		address.Scheme = "file"
	} else {
		artifact.Base = sarifRoot
	}
	artifact.URI = address.String()
	if line, known := r.sourceLine(at); known {
		columnAfter := func(text string) int { return 1 + len(utf16.Encode([]rune(text))) }
		before := line[:min(max(at.Column-1, 0), len(line))]
		location.Physical.Region = sarifRegion{at.Line, columnAfter(before), at.Line, columnAfter(line)}
	}
	return location
}
