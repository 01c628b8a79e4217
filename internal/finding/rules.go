package finding

import "slices"

// Rule names a kind of fault.
type Rule string

// The rules.
const (
	OutOfBounds     Rule = "out-of-bounds"
	Overlap         Rule = "overlap"
	LiteralWrite    Rule = "literal-write"
	UseAfterFree    Rule = "use-after-free"
	UseAfterScope   Rule = "use-after-scope"
	DoubleFree      Rule = "double-free"
	InvalidFree     Rule = "invalid-free"
	NullDereference Rule = "null-dereference"
	Uninitialized   Rule = "uninitialized"
	Format          Rule = "format"
	SignedOverflow  Rule = "signed-overflow"
	DivideByZero    Rule = "divide-by-zero"
	Shift           Rule = "shift"
	FloatConversion Rule = "float-conversion"
	FileMisuse      Rule = "file-misuse"
	Expectation     Rule = "expectation"
	Leak            Rule = "leak"
	FileLeak        Rule = "file-leak"
	MathDomain      Rule = "math-domain"
	InputMismatch   Rule = "input-mismatch"
	UnsignedWrap    Rule = "unsigned-wrap"
	Narrowing       Rule = "narrowing"
	FloatDivide     Rule = "float-divide"
	RiskyCall       Rule = "risky-call"
	StaleIgnore     Rule = "stale-ignore"
)

// RuleInfo describes a rule.
type RuleInfo struct {
	Rule     Rule
	Severity Severity // at run time
	Optional bool     // off until enabled
	Hint     string
}

// Rules lists every rule. The runtime's table of rules is generated from it, in this order.
var Rules = []RuleInfo{
	{OutOfBounds, Error, false, "keep the index or length within the object, or make the object larger"},
	{Overlap, Error, false, "use memmove, or copy through a separate buffer"},
	{LiteralWrite, Error, false, "copy the literal into an array first: char text[] = \"...\""},
	{UseAfterFree, Error, false, "finish with the block before freeing it, and use the pointer that realloc returns"},
	{UseAfterScope, Error, false, "declare the variable where it outlives the pointer, or allocate it"},
	{DoubleFree, Error, false, "free each block once; set the pointer to NULL afterwards"},
	{InvalidFree, Error, false, "pass free exactly the pointer that the allocator returned"},
	{NullDereference, Error, false, "test the pointer for NULL before using it"},
	{Uninitialized, Error, false, "give it a value on every path before this use"},
	{Format, Error, false, "make the conversions and the arguments agree in number and type"},
	{SignedOverflow, Error, false, "use a wider or an unsigned type, or test the operands first"},
	{DivideByZero, Error, false, "test the divisor for zero first"},
	{Shift, Error, false, "keep the count below the type's width, and shift unsigned values"},
	{FloatConversion, Error, false, "test the value's range before converting it"},
	{FileMisuse, Error, false, "use a stream only between a successful open and its one close"},
	{Expectation, Error, false, "fix the code, or the expectation if it is the one that is wrong"},
	{Leak, Warning, false, "free the block before its last pointer is lost"},
	{FileLeak, Warning, false, "close the stream on every path"},
	{MathDomain, Warning, false, "test that the argument is in the function's domain"},
	{InputMismatch, Warning, false, "check the count that the call returns"},
	{UnsignedWrap, Warning, true, "use a wider type, or test the operands first"},
	{Narrowing, Warning, true, "use a wider type, or cast to show that the loss is meant"},
	{FloatDivide, Warning, true, "test the divisor for zero first"},
	{RiskyCall, Warning, false, "use a call that takes the size of the buffer"},
	{StaleIgnore, Warning, false, "remove the comment"},
}

// Info returns the rule's description, and whether there is such a rule.
func (r Rule) Info() (RuleInfo, bool) {
	i := slices.IndexFunc(Rules, func(info RuleInfo) bool { return info.Rule == r })
	if i < 0 {
		return RuleInfo{}, false
	}
	return Rules[i], true
}
