package model

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns a model or mapping file as UTF-8 lines that each end in a newline.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) + "\n", err
}
