package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// longList is the size from which a YAML list is read an item at a time. Parsing takes some thirty times a text's size.
const longList = 1 << 20

var itemsStart = regexp.MustCompile(`^items: *\n( *)- `)

// splitItems returns a document without its items, and each of them as a list of one.
func (d document) splitItems() (head document, items []document) {
	start, end, offset, number := 0, len(d.text), 0, d.Line
	var dash []byte
	for line := range bytes.Lines(d.text) {
		switch {
		case dash == nil:
			if match := itemsStart.FindSubmatch(d.text[offset:min(offset+100, len(d.text))]); match != nil {
				start, dash = offset, slices.Concat(match[1], []byte("- "))
			}
		case bytes.HasPrefix(line, dash):
			items = append(items, document{Position{d.File, number}, line})
		case line[0] == ' ' || line[0] == '\n' || line[0] == '#':
			last := &items[len(items)-1]
			last.text = d.text[offset-len(last.text) : offset+len(line)]
		default:
			end = offset
		}
		if offset, number = offset+len(line), number+1; end < len(d.text) {
			break
		}
	}
	return document{d.Position, slices.Concat(d.text[:start], d.text[end:])}, items
}

// appendLongList reports false if the document has to be read whole, as when its items share an anchor.
func appendLongList(objects []Object, d document) ([]Object, bool, error) {
	head, items := d.splitItems()
	var list metav1.TypeMeta
	if len(items) == 0 {
		return objects, false, nil
	}
	if converted, err := head.fromYAML(); err != nil || json.Unmarshal(converted, &list) != nil || !strings.HasSuffix(list.Kind, "List") {
		return objects, false, nil //nolint:nilerr // Reading it whole reports that.
	}
	more, room := objects, 2*len(d.text)+MaxAliasGrowth
	for _, item := range items {
		converted, err := item.fromYAML()
		if err != nil {
			// A broken dump is not read a second time, at thirty times its size, only to fail again.
			return objects, len(d.text) > 64*longList, err
		}
		if room -= len(converted); room < 0 {
			return nil, true, d.tooManyAliases()
		}
		if err = checkDepth(item.Position, converted); err == nil {
			more, err = appendItems(more, item.Position, converted, &list)
		}
		if err != nil {
			return nil, true, err
		}
	}
	return more, true, nil
}
