package activity

import (
	"regexp"
	"sync"
)

// lazyPattern compiles on first use. This package has fifty, and each call of bist cc would pay for them.
type lazyPattern func() *regexp.Regexp

func lazy(expression string) lazyPattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
