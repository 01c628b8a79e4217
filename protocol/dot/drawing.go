package dot

import (
	"cmp"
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
	nodes     []*node // in order of first mention
	byName    map[string]*node
	edges     []edge
	clusters  []string
	subgraphs map[string]*subgraph
	tokens    []token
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
	label         string   // still quoted
	text          []string // the label's lines
	cluster, line int
}

// subgraph is what a subgraph keeps for when it is opened again by its name.
type subgraph struct {
	scope
	nodes []*node
}

// scope is what a subgraph inherits.
type scope struct {
	node, edge attributes
	cluster    int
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
	d := &drawing{byName: map[string]*node{}, subgraphs: map[string]*subgraph{}, tokens: tokensOf(text)}
	d.pass(parsed.Graphs[0].ID)
	d.statements(parsed.Graphs[0].Stmts, scope{attributes{}, attributes{}, noCluster})
	return d, nil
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
		e.label = cmp.Or(own["label"], own["xlabel"])
		e.text = lines(e.label, map[byte]string{'T': e.from.name, 'H': e.to.name})
		if unquote(own["dir"]) == "back" {
			e.from, e.to = e.to, e.from
		}
		// An invisible edge without a label only steers the layout.
		if e.text != nil || !own.isInvisible() || e.from.isStartMark() {
			d.edges = append(d.edges, e)
		}
	}
	return mentioned
}

func (d *drawing) vertex(v ast.Vertex, in scope) (nodes []*node, line int) {
	if sub, ok := v.(*ast.Subgraph); ok {
		return d.subgraph(sub, in), 0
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

// subgraph returns all the nodes that a subgraph has so far.
func (d *drawing) subgraph(s *ast.Subgraph, in scope) []*node {
	d.pass(s.ID)
	id := unquote(s.ID)
	sub := d.subgraphs[id]
	if sub == nil || id == "" {
		sub = &subgraph{scope: scope{maps.Clone(in.node), maps.Clone(in.edge), in.cluster}}
		if d.subgraphs[id] = sub; clusterPrefix.MatchString(id) || saysCluster(s.Stmts) {
			sub.cluster, d.clusters = len(d.clusters), append(d.clusters, id)
		}
	}
	sub.nodes = append(sub.nodes, d.statements(s.Stmts, sub.scope)...)
	return slices.Clip(sub.nodes)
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
