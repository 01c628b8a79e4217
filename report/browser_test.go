package report_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// browser drives a headless Chromium by the WebDriver protocol.
type browser struct {
	*testing.T
	session string
}

func newBrowser(t *testing.T) *browser {
	driver := exec.Command("chromedriver", "--port=0")
	driver.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	output := bufio.NewScanner(must(driver.StdoutPipe())(t))
	if err := driver.Start(); err != nil {
		t.Fatalf("this test needs chromium and chromedriver: %v", err)
	}
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
	b := &browser{T: t}
	for b.session == "" && output.Scan() {
		if port := regexp.MustCompile(`successfully on port (\d+)`).FindStringSubmatch(output.Text()); port != nil {
			b.session = "http://127.0.0.1:" + port[1] + "/session"
		}
	}
	flags := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--window-size=1280,800"}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	var opened struct{ SessionID string }
	reply := b.call("POST", "", `{"capabilities": {"alwaysMatch": {"goog:loggingPrefs": {"browser": "ALL"}, "goog:chromeOptions": {"args": %s}}}}`, asJSON(flags))
	if err := json.Unmarshal(reply, &opened); err != nil {
		t.Fatal(err)
	}
	b.session += "/" + opened.SessionID
	t.Cleanup(func() { b.call("DELETE", "", "") })
	return b
}

func asJSON[T any](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

func (b *browser) call(method, path, body string, parts ...any) json.RawMessage {
	b.Helper()
	request := must(http.NewRequest(method, b.session+path, bytes.NewReader(fmt.Appendf(nil, body, parts...))))(b.T)
	response := must(new(http.Transport).RoundTrip(request))(b.T)
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))(b.T)
	var reply struct{ Value json.RawMessage }
	if err := json.Unmarshal(text, &reply); err != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s %s: %.500s", method, path, text)
	}
	return reply.Value
}

func (b *browser) open(address string) { b.call("POST", "/url", `{"url": %s}`, asJSON(address)) }

func (b *browser) element(selector string) string {
	b.Helper()
	var found map[string]string
	_ = json.Unmarshal(b.call("POST", "/element", `{"using": "css selector", "value": %s}`, asJSON(selector)), &found)
	return "/element/" + found["element-6066-11e4-a52e-4f735466cecf"]
}

func (b *browser) click(selector string) { b.call("POST", b.element(selector)+"/click", "{}") }

func (b *browser) press(selector, keys string) {
	b.call("POST", b.element(selector)+"/value", `{"text": %s}`, asJSON(keys))
}

// expect waits for a JavaScript expression to have a value, as text.
func (b *browser) expect(expression, want string) {
	b.Helper()
	script := `const [want, done] = arguments, end = Date.now() + 10000;
		(function poll() { const got = String(` + expression + `); got === want || Date.now() > end ? done(got) : setTimeout(poll, 20); })()`
	var got string
	_ = json.Unmarshal(b.call("POST", "/execute/async", `{"script": %s, "args": [%s]}`, asJSON(script), asJSON(want)), &got)
	if got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) expectSilentConsole() {
	if log := string(b.call("POST", "/se/log", `{"type": "browser"}`)); log != "[]" {
		b.Errorf("the console says %s", log)
	}
}
