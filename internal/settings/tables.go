package settings

import (
	"fmt"
	"reflect"
)

// fields holds one field for each top-level key: together they are the struct that the file is decoded into.
var fields []reflect.StructField

// Table is a top-level key of bist.toml, whose value decodes into a T.
type Table[T any] struct{ key string }

// Register adds a top-level key. Call it once, in the declaration of a package-level variable:
//
//	var table = settings.Register[[]Spec]("template") // [[template]]
//
// T's fields carry `toml:"name"` tags. A key that has no field is an error with its line, and so is the error of a
// field whose type is a struct with an UnmarshalText method: that is the way to validate a value.
func Register[T any](key string) Table[T] {
	fields = append(fields, reflect.StructField{
		Name: fmt.Sprintf("Key%d", len(fields)),
		Type: reflect.TypeFor[T](),
		Tag:  reflect.StructTag(fmt.Sprintf("toml:%q", key)),
	})
	return Table[T]{key}
}

// Of returns the table's value in some settings, which may be nil. It is T's zero value where the key is absent.
func (t Table[T]) Of(s *Settings) (value T) {
	if s != nil && s.tables != nil {
		value, _ = reflect.TypeAssert[T](s.tables[t.key])
	}
	return value
}
