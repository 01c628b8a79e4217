package ir

import (
	"math"

	"bist/preproc/syntax"
)

func classOf(name string, salt int64) Class {
	hash := uint32(salt)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return Class((hash ^ hash>>15) % Classes)
}

func (u *unitLowering) fieldClass(f *syntax.Field) Class {
	class, seen := u.fields[f]
	if !seen {
		class = classOf(f.Name, f.Offset)
		u.fields[f] = class
	}
	return class
}

func typeClass(t *syntax.Type) Class { return classOf("*", t.Size<<4|int64(t.Kind)) }

func scalarOf(t *syntax.Type) Scalar {
	switch {
	case t.Kind == syntax.Pointer || t.Kind == syntax.Array || t.Kind == syntax.Func:
		return Scalar{Bits: 64, Pointer: true}
	case t.Kind == syntax.Bool:
		return Scalar{Bits: 1}
	case t.Kind == syntax.Float:
		return Scalar{Float: true}
	case t.Kind == syntax.Integer && 0 < t.Size && t.Size <= 8:
		return Scalar{Bits: uint8(8 * t.Size), Signed: t.Signed}
	}
	return Scalar{}
}

// Range returns the values of the type. Those of 64 unsigned bits are held as signed ones.
func (s Scalar) Range() (low, high int64) {
	switch {
	case s.Bits == 0 || s.Bits == 64:
		return math.MinInt64, math.MaxInt64
	case s.Signed:
		return -1 << (s.Bits - 1), 1<<(s.Bits-1) - 1
	}
	return 0, 1<<s.Bits - 1
}

// Wrap converts a number to the type.
func (s Scalar) Wrap(value int64) int64 {
	switch spare := 64 - s.Bits; {
	case s.Bits == 0:
		return value
	case s.Bits == 1:
		return syntax.Truth(value != 0)
	case s.Signed:
		return value << spare >> spare
	default:
		return int64(uint64(value) << spare >> spare)
	}
}
