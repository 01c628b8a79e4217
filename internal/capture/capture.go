// Package capture keeps the start of what a program writes, which a faulty one may do without end.
package capture

import "sync"

const limit = 64 << 10

// Head is a writer that drops all beyond its limit. It is safe for concurrent use.
type Head struct {
	mutex sync.Mutex
	text  []byte
}

func (h *Head) Write(data []byte) (int, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.text = append(h.text, data[:min(len(data), limit-len(h.text))]...)
	return len(data), nil
}

// Take returns what has been kept, and starts afresh.
func (h *Head) Take() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	text := string(h.text)
	h.text = nil
	return text
}
