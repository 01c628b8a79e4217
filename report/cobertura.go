package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The elements of Cobertura's coverage-04.dtd. It needs each list's element even where the list is empty.
type (
	coberturaRates struct {
		LineRate   float64 `xml:"line-rate,attr"`
		BranchRate float64 `xml:"branch-rate,attr"`
		Complexity int     `xml:"complexity,attr"`
	}
	coberturaCoverage struct {
		XMLName xml.Name `xml:"coverage"`
		coberturaRates
		LinesCovered    int                `xml:"lines-covered,attr"`
		LinesValid      int                `xml:"lines-valid,attr"`
		BranchesCovered int                `xml:"branches-covered,attr"`
		BranchesValid   int                `xml:"branches-valid,attr"`
		Version         string             `xml:"version,attr"`
		Timestamp       int64              `xml:"timestamp,attr"`
		Sources         []string           `xml:"sources>source"`
		Packages        []coberturaPackage `xml:"packages>package"`
	}
	coberturaPackage struct {
		Name string `xml:"name,attr"`
		coberturaRates
		Classes []coberturaClass `xml:"classes>class"`
	}
	coberturaClass struct {
		Name     string `xml:"name,attr"`
		Filename string `xml:"filename,attr"`
		coberturaRates
		Methods []coberturaMethod `xml:"methods>method"`
		Lines   []coberturaLine   `xml:"lines>line"`
	}
	coberturaMethod struct {
		Name      string `xml:"name,attr"`
		Signature string `xml:"signature,attr"`
		coberturaRates
		Lines []coberturaLine `xml:"lines>line"`
	}
	coberturaLine struct {
		Number   int    `xml:"number,attr"`
		Hits     uint64 `xml:"hits,attr"`
		Branch   bool   `xml:"branch,attr"`
		Coverage string `xml:"condition-coverage,attr,omitempty"`
	}
)

func ratesOf(t Totals) coberturaRates {
	return coberturaRates{LineRate: t[Lines].Rate(), BranchRate: t[Branches].Rate()}
}

// WriteCobertura writes Cobertura's XML, with a package for each folder and a class for each file.
func (r *Report) WriteCobertura(w io.Writer) error {
	document := coberturaCoverage{
		coberturaRates: ratesOf(r.Totals),
		LinesCovered:   r.Totals[Lines].Covered, LinesValid: r.Totals[Lines].Total,
		BranchesCovered: r.Totals[Branches].Covered, BranchesValid: r.Totals[Branches].Total,
		Version: "bist", Timestamp: time.Now().Unix(), Sources: []string{r.Root},
	}
	folders := map[string][]*File{}
	for _, file := range r.current() {
		folders[filepath.Dir(file.Name)] = append(folders[filepath.Dir(file.Name)], file)
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		var totals Totals
		for _, file := range folders[folder] {
			totals.add(file.Totals)
		}
		document.Packages = append(document.Packages, coberturaPackage{
			Name: strings.ReplaceAll(folder, "/", "."), coberturaRates: ratesOf(totals),
			Classes: mapped(folders[folder], (*File).coberturaClass),
		})
	}
	text, err := xml.MarshalIndent(document, "", " ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s<!DOCTYPE coverage SYSTEM \"http://cobertura.sourceforge.net/xml/coverage-04.dtd\">\n%s\n", xml.Header, text)
	}
	return err
}

func (f *File) coberturaClass() coberturaClass {
	class := coberturaClass{Name: filepath.Base(f.Name), Filename: f.Name, coberturaRates: ratesOf(f.Totals)}
	branches := f.branchesByLine()
	var lines []*Line
	for _, line := range f.Lines {
		if line.Excluded {
			continue
		}
		entry := coberturaLine{Number: line.Number, Hits: line.Hits}
		if tally := branches[line.Number]; tally.Total > 0 {
			entry.Branch, entry.Coverage = true, fmt.Sprintf("%d%% (%s)", 100*tally.Covered/tally.Total, tally)
		}
		lines, class.Lines = append(lines, line), append(class.Lines, entry)
	}
	for _, function := range f.distinctFunctions() {
		first, end := firstLineFrom(lines, function.Line), firstLineFrom(lines, function.EndLine+1)
		var totals Totals
		for _, line := range lines[first:end] {
			totals[Lines].count(line.Hits > 0)
			totals.add(Totals{Branches: branches[line.Number]})
		}
		class.Methods = append(class.Methods, coberturaMethod{Name: function.Name, coberturaRates: ratesOf(totals), Lines: class.Lines[first:end]})
	}
	return class
}
