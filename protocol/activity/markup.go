package activity

import (
	"strings"
)

var (
	// tag matches bold marks, the tags of PlantUML's Creole, and icons.
	tag = lazy(`(?i)\*\*|</?(?:b|i|u|s|w|color|size|font|back)\b[^<>=]*(?:=[^<>]*)?>|<[&$][\w-]+>|<:\w+:>`)
	// The other marks are operators too, so they count only around words.
	marked = lazy(strings.ReplaceAll(`//W//|""W""|\b__W__\b|--W--|~~W~~`, "W", `([\pL\pN](?:[\pL\pN_ ]*?[\pL\pN])??)`))
	link   = lazy(`\[\[[^\s\]]+\s+([^\]]+)\]\]`)
)

// plain returns a label on one line, without its markup.
func plain(label string) string {
	label = tag().ReplaceAllString(strings.ReplaceAll(label, `\n`, " "), "")
	label = marked().ReplaceAllString(link().ReplaceAllString(label, "$1"), "$1$2$3$4$5")
	return strings.Join(strings.Fields(label), " ")
}
