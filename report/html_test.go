package report_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bist/instrument/testmode"
)

const (
	hostile     = `</noscript></script><script>window.owned=1</script><img src=x onerror=window.owned=1>`
	hostileName = `a #?%<img src=x onerror=window.owned=1>.c`
)

// The second part lies so far down that the page keeps it folded.
var longProgram = `#include <string.h>
static int full(int n) { return n; }
#include "z.h"


int near(int n) { /* ` + hostile + ` */
  if (n > 0 && strcmp("` + hostile + `", n ? "" : "x"))
    return full(other(1));
  return 0;
}` + strings.Repeat("\n", 6000) + `int main(int argc, char **argv) { // ` + hostile + `
  int unset[1];
  if (argc > 5)
    return 2;
  return near(argc) + unset[argc - 1];
}
`

func TestHTMLInChromium(t *testing.T) {
	t.Parallel()
	headers := t.TempDir()
	if err := os.WriteFile(filepath.Join(headers, "z.h"), []byte("static int other(int n) { return n; }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	p := newProject(t, hostileName, longProgram, testmode.Mode{}, "gcc", "-I", headers)
	p.run("<b>one")
	overview := must(p.load().WriteHTML(filepath.Join(p.dir, "the #1 report")))(t)
	b := newBrowser(t)
	b.open((&url.URL{Scheme: "file", Path: overview}).String())

	const names = `[...document.querySelectorAll("#files tbody tr:not([hidden]) td:first-child")].map(e => e.textContent[0])`
	b.expect(names, "/,a")
	b.expect(`document.querySelector("#total-lines span").textContent`, p.load().Totals[0].String())
	b.click("#files th:nth-child(3)")
	b.expect(names, "a,/")
	b.click("#files th:nth-child(3)")
	b.expect(names, "/,a")
	b.click("#incomplete")
	b.expect(names, "a")
	b.click("#incomplete")
	b.press("body", "/")
	b.expect("document.activeElement.id", "filter")
	b.press("#filter", "Z.H")
	b.expect(names, "/")
	b.press("#filter", strings.Repeat("\uE003", 3))
	b.expect(`[window.owned, document.images.length, document.querySelector("#tests .tag").textContent]`, ",0,<b>one")

	const selected, status = `document.querySelector(".selected")`, `document.getElementById("status").textContent`
	b.click("#findings .where a")
	b.expect(selected+"?.id", "L6014")
	b.expect(selected+`.getBoundingClientRect().top < innerHeight && `+selected+`.nextElementSibling.matches(".finding.error")`, "true")
	b.expect(`document.getElementById("L6010").textContent.endsWith(`+string(asJSON(hostile))+`)`, "true")
	b.expect(`document.getElementById("L4700")`, "null")
	b.press("body", "n")
	b.expect(status, "miss 1 of 4 · line 7 · reached by <b>one")
	b.expect(`[...`+selected+`.querySelectorAll("b")].map(e => e.title)`, "was true,never false,was true,never false,was true,never false")
	b.expect(selected+`.nextElementSibling.firstChild.firstChild.textContent`, "n > 0")
	b.press("body", "nn")
	b.expect(selected+".id", "L6012")
	b.click("#previous-miss")
	b.expect(selected+".id", "L9")
	b.press("body", "f")
	b.expect(selected+".id", "L6014")
	b.expect("(scrollTo(0, 0), scrollY)", "0")
	b.click("#functions summary")
	b.expect(`document.querySelectorAll("#functions tbody tr").length`, "3")

	const dark = `getComputedStyle(document.body).backgroundColor !== "rgb(255, 255, 255)"`
	b.expect(dark, "false")
	b.press("body", "t")
	b.expect(dark, "true")
	b.expect(`[window.owned, document.images.length, document.title]`, ",0,"+hostileName)
	b.expect(`performance.getEntriesByType("resource").filter(e => !e.name.startsWith("file:")).length`, "0")
	b.press("body", "u")
	b.expect(`[document.body.className, document.documentElement.dataset.theme]`, "overview,dark")
	b.expectSilentConsole()
}
