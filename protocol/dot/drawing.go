package dot

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// drawing is a DOT graph with its defaults applied and its edge chains taken apart.
type drawing struct {
	nodes    []*node // in order of first mention
	byName   map[string]*node
	edges    []edge
	clusters []string
	tokens   []token
}

const noCluster = -1

type attributes map[string]string

type node struct {
	name          string
	attributes    attributes
	cluster, line int
}

type edge struct {
	from, to      *node
	label         string // still quoted
	cluster, line int
}

// scope is what a subgraph inherits.
type scope struct {
	node, edge attributes
	cluster    int
}

// The parser's tree has no positions, so it is walked in step with the text's names.
type token struct {
	text string
	line int
}

var tokenPattern = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|#[^\n]*|"(?:[^"\\]|\\.)*"|<(?:[^<>]|<[^<>]*>)*>|` +
	`[A-Za-z_[:^ascii:]][\w[:^ascii:]]*|-?(?:\.\d+|\d+\.?\d*)`)

// joinStrings turns "a" + "b", which the parser does not know, into one string on the same lines.
func joinStrings(text string) string {
	var joined strings.Builder
	copied, stringEnd := 0, -1
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		if text[at[0]] != '"' {
			continue
		}
		if between := text[max(stringEnd, 0):at[0]]; stringEnd > 0 && strings.TrimSpace(between) == "+" {
			joined.WriteString(text[copied:stringEnd-1] + strings.Repeat("\\\n", strings.Count(between, "\n")))
			copied = at[0] + 1
		}
		stringEnd = at[1]
	}
	return joined.String() + text[copied:]
}

func parse(file, text string) (*drawing, error) {
	text = joinStrings(text)
	parsed, err := dot.ParseString(text)
	if err != nil {
		if place, cause, found := strings.Cut(err.Error(), ": error: "); found {
			return nil, fmt.Errorf("%s:%s: not valid DOT: %s", file, place, strings.ReplaceAll(cause, "graphx", "graph"))
		}
		return nil, fmt.Errorf("%s: not valid DOT: %w", file, err)
	}
	if len(parsed.Graphs) != 1 || !parsed.Graphs[0].Directed {
		return nil, fmt.Errorf("%s:1: a model is exactly one digraph", file)
	}
	d := &drawing{byName: map[string]*node{}}
	line, counted := 1, 0
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		d.tokens = append(d.tokens, token{strings.ReplaceAll(text[at[0]:at[1]], "\\\n", ""), line})
	}
	d.pass(parsed.Graphs[0].ID)
	d.statements(parsed.Graphs[0].Stmts, scope{attributes{}, attributes{}, noCluster})
	return d, nil
}

// pass moves beyond the next use of a name and returns its line.
func (d *drawing) pass(name string) int {
	for i := 0; name != "" && i < len(d.tokens); i++ {
		if t := d.tokens[i]; t.text == name {
			d.tokens = d.tokens[i+1:]
			return t.line
		}
	}
	return 1
}

func (d *drawing) apply(to attributes, list []*ast.Attr) {
	for _, a := range list {
		d.pass(a.Key)
		d.pass(a.Val)
		to[unquote(a.Key)] = a.Val
	}
}

// statements returns the nodes that the statements mention.
func (d *drawing) statements(list []ast.Stmt, in scope) (mentioned []*node) {
	for _, statement := range list {
		switch s := statement.(type) {
		case *ast.Attr:
			d.apply(attributes{}, []*ast.Attr{s})
		case *ast.AttrStmt:
			d.apply(map[ast.Kind]attributes{ast.NodeKind: in.node, ast.EdgeKind: in.edge, ast.GraphKind: {}}[s.Kind], s.Attrs)
		case *ast.NodeStmt:
			nodes, _ := d.vertex(s.Node, in)
			d.apply(nodes[0].attributes, s.Attrs)
			mentioned = append(mentioned, nodes...)
		case *ast.Subgraph:
			nodes, _ := d.vertex(s, in)
			mentioned = append(mentioned, nodes...)
		case *ast.EdgeStmt:
			mentioned = append(mentioned, d.chain(s, in)...)
		}
	}
	return mentioned
}

func (d *drawing) chain(s *ast.EdgeStmt, in scope) []*node {
	sources, _ := d.vertex(s.From, in)
	mentioned := sources
	var edges []edge
	for link := s.To; link != nil; link = link.To {
		targets, line := d.vertex(link.Vertex, in)
		for _, from := range sources {
			for _, to := range targets {
				edges = append(edges, edge{from: from, to: to, cluster: in.cluster, line: max(line, to.line)})
			}
		}
		sources, mentioned = targets, append(mentioned, targets...)
	}
	own := maps.Clone(in.edge)
	d.apply(own, s.Attrs)
	for _, e := range edges {
		e.label = own["label"]
		// An invisible edge without a label only steers the layout.
		if e.label != "" || unquote(own["style"]) != "invis" || e.from.isStartMark() {
			d.edges = append(d.edges, e)
		}
	}
	return mentioned
}

func (d *drawing) vertex(v ast.Vertex, in scope) (nodes []*node, line int) {
	if sub, ok := v.(*ast.Subgraph); ok {
		d.pass(sub.ID)
		inner := scope{maps.Clone(in.node), maps.Clone(in.edge), in.cluster}
		if id := unquote(sub.ID); clusterPrefix.MatchString(id) || saysCluster(sub.Stmts) {
			// A subgraph can be opened again by its name.
			if inner.cluster = slices.Index(d.clusters, id); inner.cluster < 0 || id == "" {
				inner.cluster, d.clusters = len(d.clusters), append(d.clusters, id)
			}
		}
		return d.statements(sub.Stmts, inner), 0
	}
	id := v.(*ast.Node).ID
	name, line := unquote(id), d.pass(id)
	n := d.byName[name]
	if n == nil {
		n = &node{name, maps.Clone(in.node), noCluster, line}
		d.byName[name] = n
		d.nodes = append(d.nodes, n)
	}
	if n.cluster == noCluster {
		n.cluster = in.cluster
	}
	return []*node{n}, line
}

var clusterPrefix = regexp.MustCompile(`(?i)^cluster[_ ]*`)

// saysCluster reports whether a subgraph has the attribute cluster=true.
func saysCluster(statements []ast.Stmt) bool {
	says := func(a *ast.Attr) bool {
		return unquote(a.Key) == "cluster" && slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(unquote(a.Val)))
	}
	return slices.ContainsFunc(statements, func(statement ast.Stmt) bool {
		switch s := statement.(type) {
		case *ast.Attr:
			return says(s)
		case *ast.AttrStmt:
			return s.Kind == ast.GraphKind && slices.ContainsFunc(s.Attrs, says)
		}
		return false
	})
}

func (n *node) isStartMark() bool { return strings.HasPrefix(n.name, "__start") }

func unquote(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	}
	return id
}
