package suite

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"bist/protocol/model"
)

// WriteText writes one step a line.
func (s *Suite) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	for i, test := range s.Tests {
		fmt.Fprintln(out, test.Title(i))
		for _, step := range test.Steps {
			fmt.Fprintf(out, "  %s\n", step)
		}
	}
	return out.Flush()
}

// Title names the test at an index of its suite.
func (t Test) Title(index int) string {
	if t.Purpose == "" {
		return fmt.Sprint("test ", index+1)
	}
	return fmt.Sprintf("test %d: %s", index+1, t.Purpose)
}

type jsonSuite struct {
	Version   int             `json:"version"`
	Model     string          `json:"model"`
	Method    string          `json:"method"`
	Guarantee string          `json:"guarantee"`
	Warnings  []model.Warning `json:"warnings,omitempty"`
	Tests     []jsonTest      `json:"tests"`
}

type jsonTest struct {
	Purpose string     `json:"purpose,omitempty"`
	Steps   []jsonStep `json:"steps"`
}

type jsonStep struct {
	Input   string           `json:"input"`
	Output  string           `json:"output"`
	State   string           `json:"state"`
	Message string           `json:"message,omitempty"`
	Fields  map[string]Field `json:"fields,omitempty"`
	Given   []string         `json:"given,omitempty"`
}

// MarshalJSON writes a number, a string, or null for a missing field.
func (f Field) MarshalJSON() ([]byte, error) {
	if f.Kind == Number || f.Kind == Missing {
		return f.Number.MarshalJSON()
	}
	return json.Marshal(f.Text)
}

// WriteJSON writes the suite as one JSON object.
func (s *Suite) WriteJSON(w io.Writer) error {
	doc := jsonSuite{1, s.Graph.File, s.Method, s.Guarantee, s.Warnings, make([]jsonTest, len(s.Tests))}
	for i, test := range s.Tests {
		doc.Tests[i] = jsonTest{test.Purpose, make([]jsonStep, len(test.Steps))}
		for j, step := range test.Steps {
			spelled := jsonStep{Input: step.InputText(), Output: step.OutputText(), State: step.State, Given: step.Given}
			if spelled.Input != step.Input.Name {
				spelled.Message, spelled.Fields = step.Input.Name, map[string]Field{}
				for _, f := range step.Input.Fields {
					spelled.Fields[f.Name] = f
				}
			}
			doc.Tests[i].Steps[j] = spelled
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(doc)
}
