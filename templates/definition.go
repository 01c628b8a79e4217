package templates

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Definitions are entries as they are written, by function: the [template.NAME] tables of bist.toml.
type Definitions map[string]Definition

// Definition is an entry as it is written. Strings name parameters, or are expressions over them;
// docs/templates-own.md describes each key.
type Definition struct {
	Prototype string `toml:"prototype,omitempty"`

	Reads    []AccessDefinition `toml:"reads,omitempty"`
	Writes   []AccessDefinition `toml:"writes,omitempty"`
	Disjoint bool               `toml:"disjoint,omitempty"`
	Nullable []string           `toml:"nullable,omitempty"`
	Keeps    []string           `toml:"keeps,omitempty"`
	Printf   string             `toml:"printf,omitempty"`
	Scanf    string             `toml:"scanf,omitempty"`

	Allocates *AllocationDefinition `toml:"allocates,omitempty"`
	Frees     string                `toml:"frees,omitempty"`
	Pool      string                `toml:"pool,omitempty"`
	Resets    bool                  `toml:"resets,omitempty"`

	Opens  bool   `toml:"opens,omitempty"`
	Closes string `toml:"closes,omitempty"`
	Stream string `toml:"stream,omitempty"`

	Returns     string `toml:"returns,omitempty"`
	ReturnsInto string `toml:"returns-into,omitempty"`
	MayBeNull   bool   `toml:"may-be-null,omitempty"`
	NoReturn    bool   `toml:"no-return,omitempty"`

	Outside string   `toml:"outside,omitempty"`
	Fails   *Failure `toml:"fails,omitempty"`
	Safer   string   `toml:"safer,omitempty"`

	Quick  string `toml:"quick,omitempty"`
	Before string `toml:"before,omitempty"`
	After  string `toml:"after,omitempty"`
	Body   string `toml:"body,omitempty"`
}

// AccessDefinition is an Access as it is written. Either At or String names the pointer.
type AccessDefinition struct {
	At     string `toml:"at,omitempty"`
	String string `toml:"string,omitempty"`
	Offset string `toml:"offset,omitempty"`
	Count  string `toml:"count,omitempty"`
	Most   string `toml:"most,omitempty"`
	When   string `toml:"when,omitempty"`
	Copied bool   `toml:"copied,omitempty"`
	From   string `toml:"from,omitempty"`
}

// AllocationDefinition is an Allocation as it is written.
type AllocationDefinition struct {
	Size string `toml:"size,omitempty"`
	Set  bool   `toml:"set,omitempty"`
}

// resolver turns a definition's names into an entry's indexes, and keeps the first error.
type resolver struct {
	entry *Entry
	err   error
}

func (r *resolver) fail(key string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", key, err)
	}
}

func (r *resolver) require(holds bool, key, message string) {
	if !holds {
		r.fail(key, errors.New(message))
	}
}

// pointer resolves a parameter that the entry uses as a pointer, which a typedef may hide.
func (r *resolver) pointer(key, name string) Index {
	if name == "" {
		return None
	}
	index, err := r.entry.parameter(name)
	if r.fail(key, err); err != nil {
		return None
	}
	parameter := &r.entry.Parameters[index]
	words := strings.Fields(parameter.Type)
	last := words[len(words)-1]
	arithmetic := !parameter.Pointer && (slices.Contains(typeKeywords, last) || last == "size_t")
	r.require(!arithmetic, key, name+" is not a pointer")
	parameter.Pointer = true
	return index
}

func (r *resolver) pointers(key string, names ...string) []Index {
	var indexes []Index
	for _, name := range names {
		if index := r.pointer(key, name); index != None {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func (r *resolver) expr(key, text string) *Expr {
	if text == "" {
		return nil
	}
	x, err := r.entry.parseExpr(text)
	r.fail(key, err)
	return x
}

func (r *resolver) accesses(key string, definitions []AccessDefinition) []Access {
	var accesses []Access
	for _, d := range definitions {
		r.require((d.At == "") != (d.String == ""), key, "give either at or string")
		r.require(d.At == "" || d.Count != "" || d.Most != "", key, "at needs a count or a most")
		r.require(d.From == "" || d.Count != "", key, "from needs a count")
		access := Access{
			At: r.pointer(key, cmp.Or(d.At, d.String)), From: r.pointer(key, d.From),
			Offset: r.expr(key, d.Offset), Count: r.expr(key, d.Count), Most: r.expr(key, d.Most),
			When: r.expr(key, d.When), String: d.String != "", Copied: d.Copied,
		}
		r.require(!access.Most.Has(Result) && !access.Offset.Has(Result), key, "most and offset cannot use the result")
		accesses = append(accesses, access)
	}
	return accesses
}

func (r *resolver) format(d Definition) *Format {
	if d.Printf == "" && d.Scanf == "" {
		return nil
	}
	e, kind := r.entry, Printf
	if d.Scanf != "" {
		kind = Scanf
	}
	format := &Format{Kind: kind, At: r.pointer(string(kind), cmp.Or(d.Scanf, d.Printf)), First: None}
	if format.At == None {
		return nil
	}
	format.Wide = strings.Contains(e.Parameters[format.At].Type, "wchar_t")
	if e.Variadic {
		format.First = Index(len(e.Parameters))
	} else {
		r.require(e.Parameters[len(e.Parameters)-1].Type == "va_list", string(kind),
			"the prototype must end with ... or a va_list")
	}
	return format
}

func newEntry(name, family string, d Definition) (*Entry, error) {
	e := &Entry{
		Name: name, Family: family, Own: family == OwnFamily || family == checkpointFamily, Prototype: d.Prototype, definition: d,
		Disjoint: d.Disjoint, Opens: d.Opens, MayBeNull: d.MayBeNull, NoReturn: d.NoReturn, Fails: d.Fails, Safer: d.Safer,
		Pool: d.Pool != "", Resets: None,
	}
	if err := e.parsePrototype(); err != nil {
		return nil, err
	}
	r := resolver{entry: e}
	e.Reads, e.Writes = r.accesses("reads", d.Reads), r.accesses("writes", d.Writes)
	for _, write := range e.Writes {
		if write.From != None {
			e.Reads = append(e.Reads, Access{At: write.From, Count: write.Count, When: write.When, Copied: true, From: None})
		}
	}
	e.Frees = r.pointer("frees", d.Frees)
	for _, index := range r.pointers("nullable", append([]string{d.Frees}, d.Nullable...)...) {
		e.Parameters[index].Nullable = true
	}
	e.Keeps = r.pointers("keeps", d.Keeps...)
	e.Format = r.format(d)
	e.Offers = e.Format != nil && e.Format.Kind == Scanf && !e.Own
	if d.Allocates != nil {
		e.Allocates = &Allocation{Size: r.expr("allocates", d.Allocates.Size), Set: d.Allocates.Set}
	}
	if _, err := e.parameter(d.Pool); err == nil {
		if pool := r.pointer("pool", d.Pool); d.Resets {
			e.Resets = pool
		}
	}
	e.Closes, e.Streams = r.pointer("closes", d.Closes), r.pointers("stream", d.Stream, d.Closes)
	e.Returns, e.ReturnsInto = r.pointer("returns", d.Returns), r.pointer("returns-into", d.ReturnsInto)
	e.Outside = r.expr("outside", d.Outside)
	r.checkConsistency(d)
	return e, r.err
}

func (r *resolver) checkConsistency(d Definition) {
	e := r.entry
	r.require(d.Printf == "" || d.Scanf == "", "scanf", "a function has one format")
	r.require(!d.Resets || e.Pool, "resets", "say which pool, with pool")
	r.require(e.Result != "void" || e.Allocates == nil && !e.Opens && e.Returns == None && e.ReturnsInto == None && e.Fails == nil,
		"prototype", "the entry describes a result, but the function returns void")
	r.require(e.Outside == nil || len(e.Parameters) > 0 && !slices.ContainsFunc(e.Parameters, func(p Parameter) bool { return p.Pointer }),
		"outside", "the function must take numbers only")
	r.require(d.Body == "" || d.Before == "" && d.After == "", "body", "it replaces the whole wrapper, with before and after")
	r.require(d.Quick == "" || !e.Variadic, "quick", "variable arguments cannot be passed on")
	r.require(!e.Pool || e.Allocates == nil || e.Allocates.Size != nil || !strings.Contains(e.Result, "void"),
		"allocates", "a pool's block needs a size")
	if e.Fails != nil {
		_, known := errorNumbers[e.Fails.Errno]
		r.require(e.Fails.Result != "", "fails", "give the result that means failure")
		r.require(known, "fails", "errno must be one of"+strings.Join(slices.Sorted(maps.Keys(errorNumbers)), " "))
	}
}
