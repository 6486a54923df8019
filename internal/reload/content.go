package reload

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Content is a source as it was read. It is never kept. The zero value is that of one which does not exist.
type Content struct {
	Version     string
	Annotations map[string]string
	Data        map[string][]byte
}

// Summary is what is kept of a source.
type Summary struct {
	// Version is empty if it does not exist.
	Version string
	// Watched is the version that a watch had when it was read, which may be behind.
	Watched                  string
	exists, matches, ignored bool
	// whole is the digest of all of it. keys has those that were asked for, and is nil for most sources.
	whole string
	keys  map[string]string
}

// digest takes "" for the whole. It returns "" for a key that was not asked for.
func (s *Summary) digest(key string) string {
	if key == "" {
		return s.whole
	}
	return s.keys[key]
}

// Hasher is a secret key. Without it, a digest gives no way to test a guess at the content.
type Hasher []byte

// absent is the digest of what does not exist.
const absent = "absent"

// ID tells hashers apart.
func (h Hasher) ID() string { return h.sum() }

func (h Hasher) sum(fields ...[]byte) string {
	mac := hmac.New(sha256.New, h)
	for _, field := range fields {
		_, _ = fmt.Fprintf(mac, "%d:%s", len(field), field)
	}
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// Summarize has the names in each digest, so that nobody can learn one by storing a guess somewhere else.
func (h Hasher) Summarize(namespace string, source kubepod.Source, c Content, keys []string) *Summary {
	s := &Summary{
		Version: c.Version, exists: c.Version != "",
		matches: c.Annotations[reloaderMatch] == "true", ignored: c.Annotations[reloaderIgnore] == "true",
	}
	digest := func(exists bool, keys ...string) string {
		fields := [][]byte{[]byte(namespace), []byte(source.Kind), []byte(source.Name)}
		for _, key := range keys {
			fields = append(fields, []byte(key), c.Data[key])
		}
		if !exists {
			return absent
		}
		return h.sum(fields...)
	}
	for _, key := range keys {
		if key == "" {
			continue
		}
		if s.keys == nil {
			s.keys = map[string]string{}
		}
		_, has := c.Data[key]
		s.keys[key] = digest(has, key)
	}
	s.whole = digest(s.exists, slices.Sorted(maps.Keys(c.Data))...)
	return s
}

// Covers reports whether the summary has digests for the keys.
func (s *Summary) Covers(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return s.digest(key) == "" })
}

// Summaries has nil for the sources that may not be read.
type Summaries map[kubepod.Source]*Summary

// Missing returns the first thing that a pod cannot start without, and that is known not to exist. It is nil if there is none.
func (all Summaries) Missing(uses []kubepod.Use) *Part {
	for _, use := range uses {
		switch s := all[use.Source]; {
		case s == nil, !use.Required:
		case !s.exists:
			return &Part{Source: use.Source}
		case s.digest(use.Key) == absent:
			return &Part{use.Source, use.Key}
		}
	}
	return nil
}

// Needs has the keys to summarize for each source, besides the whole.
type Needs map[kubepod.Source][]string

// AddRequired adds what Missing goes by.
func (n Needs) AddRequired(uses []kubepod.Use) {
	for _, use := range uses {
		if use.Required {
			n.add(Part{use.Source, use.Key})
		}
	}
}

func (n Needs) add(p Part) {
	keys := n[p.Source]
	if p.Key != "" && !slices.Contains(keys, p.Key) {
		keys = append(keys, p.Key)
	}
	n[p.Source] = keys
}
