package manifest

import (
	"bytes"
	"regexp"

	yamlnode "go.yaml.in/yaml/v3"
)

// The limits on one file.
const (
	// MaxFileSize is well above a dump of 150,000 pods as indented JSON.
	MaxFileSize = 8 << 30
	// MaxDepth is the most levels of lists and mappings.
	MaxDepth = 200
	// MaxAliasGrowth is the most that aliases may add to a file, besides a few times its own size.
	MaxAliasGrowth = 32 << 20
)

// checkDepth takes valid JSON.
func checkDepth(position Position, value []byte) error {
	for i, depth := 0, 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			for i++; value[i] != '"'; i++ {
				if value[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > MaxDepth {
				return position.Errorf("it is nested more than %d levels deep", MaxDepth)
			}
		case '}', ']':
			depth--
		}
	}
	return nil
}

var anchor = regexp.MustCompile(`(?:^|[\s\[{,:?-])&[\w-]`)

// hasAnchors may be wrong only in saying yes.
func (d document) hasAnchors() bool { return bytes.IndexByte(d.text, '&') >= 0 && anchor.Match(d.text) }

// checkAliases works out what a document would grow to, without expanding it. The parser's own limit counts nodes, and
// so misses many aliases of one long text.
func (d document) checkAliases() error {
	var root yamlnode.Node
	// What does not parse is reported by the parser that counts.
	if !d.hasAnchors() || yamlnode.Unmarshal(d.text, &root) != nil {
		return nil //nolint:nilerr // See above.
	}
	limit, sizes := 2*len(d.text)+MaxAliasGrowth, map[*yamlnode.Node]int{}
	var size func(*yamlnode.Node) int
	size = func(n *yamlnode.Node) int {
		if n.Alias != nil {
			// An anchor comes before its aliases, unless it holds one of them.
			if known, done := sizes[n.Alias]; done {
				return known
			}
			return limit + 1
		}
		total := len(n.Value) + 2
		for _, child := range n.Content {
			total = min(total+size(child), limit+1)
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	if size(&root) > limit {
		return d.tooManyAliases()
	}
	return nil
}

func (d document) tooManyAliases() error {
	return d.Errorf("its aliases would add more than %d MiB, or refer to themselves", MaxAliasGrowth>>20)
}
