// Package junit writes test results as the JUnit XML that CI servers read.
package junit

import (
	"encoding/xml"
	"io"
	"strconv"
	"time"
)

// Suite is a named group of results.
type Suite struct {
	Name  string
	Cases []Case
}

// Case is the result of one test. It passed if Failure, Error and Skipped are all nil.
type Case struct {
	Name    string
	File    string // where the test is written, if anywhere
	Line    int
	Time    time.Duration
	Failure *Problem // the test ran and its expectation did not hold
	Error   *Problem // the test could not run to its end
	Skipped *Problem
	Stdout  string
	Stderr  string
}

// Problem is a one-line message with its details.
type Problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Details string `xml:",chardata"`
}

type totals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	totals
	Suites []suiteElement `xml:"testsuite"`
}

type suiteElement struct {
	Name string `xml:"name,attr"`
	totals
	Cases []caseElement `xml:"testcase"`
}

type caseElement struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Time    seconds  `xml:"time,attr"`
	Failure *Problem `xml:"failure"`
	Error   *Problem `xml:"error"`
	Skipped *Problem `xml:"skipped"`
	Stdout  string   `xml:"system-out,omitempty"`
	Stderr  string   `xml:"system-err,omitempty"`
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(s).Seconds(), 'f', 3, 64), nil
}

func (t *totals) count(c Case) {
	t.Tests++
	t.Time += seconds(c.Time)
	switch {
	case c.Error != nil:
		t.Errors++
	case c.Failure != nil:
		t.Failures++
	case c.Skipped != nil:
		t.Skipped++
	}
}

// Write writes the suites as one document. Bytes that XML cannot hold become U+FFFD.
func Write(w io.Writer, suites ...Suite) error {
	var doc document
	for _, suite := range suites {
		element := suiteElement{Name: suite.Name}
		for _, c := range suite.Cases {
			doc.count(c)
			element.count(c)
			element.Cases = append(element.Cases, caseElement{
				c.Name, suite.Name, c.File, c.Line, seconds(c.Time), c.Failure, c.Error, c.Skipped, c.Stdout, c.Stderr,
			})
		}
		doc.Suites = append(doc.Suites, element)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}
