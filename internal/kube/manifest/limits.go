package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"

	yamlnode "go.yaml.in/yaml/v3"
)

// The limits on one file.
const (
	// MaxFileSize is well above a dump of 150,000 pods as indented JSON.
	MaxFileSize = 8 << 30
	// MaxYAMLSize is the most YAML that is parsed in one piece.
	MaxYAMLSize = 64 << 20
	// MaxDepth is the most levels of lists and mappings.
	MaxDepth = 200
	// MaxAliasGrowth is the most that aliases may add to a file, besides a few times its own size.
	MaxAliasGrowth = 32 << 20
)

var (
	errTooLarge     = fmt.Errorf("is larger than %d GiB", MaxFileSize>>30)
	errYAMLTooLarge = fmt.Errorf("over %d MiB, YAML must be Lists as kubectl writes them, without anchors and with --- between them", MaxYAMLSize>>20)
	errTooDeep      = fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
	errAliases      = fmt.Errorf("its aliases would add more than %d MiB, or refer to themselves", MaxAliasGrowth>>20)
)

// depth takes valid JSON.
func depth(value []byte) (deepest int) {
	for i, level := 0, 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			for i++; value[i] != '"'; i++ {
				if value[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			level++
			deepest = max(deepest, level)
		case '}', ']':
			level--
		}
	}
	return deepest
}

var anchor = regexp.MustCompile(`(?:^|[\s\[{,:?-])&[\w-]`)

// checkNodes looks at a document that may have anchors or merges. It finds duplicate keys, and works out what the
// document would grow to without expanding it: the parser's own limit counts nodes, and so misses many aliases of one long text.
func (d document) checkNodes() (anchors bool, err error) {
	var root yamlnode.Node
	suspect := bytes.Contains(d.text, []byte("<<:")) || (bytes.IndexByte(d.text, '&') >= 0 && anchor.Match(d.text))
	if !suspect || yamlnode.Unmarshal(d.text, &root) != nil {
		return false, nil // What does not parse is reported by the parser that counts.
	}
	limit, sizes := 2*len(d.text)+MaxAliasGrowth, map[*yamlnode.Node]int{}
	var size func(*yamlnode.Node) int
	size = func(n *yamlnode.Node) int {
		if n.Alias != nil {
			// An anchor comes before its aliases, unless it holds one of them.
			return cmp.Or(sizes[n.Alias], limit+1)
		}
		total, keys := len(n.Value)+2, map[string]bool{}
		for i, child := range n.Content {
			if n.Kind == yamlnode.MappingNode && i%2 == 0 && child.Kind == yamlnode.ScalarNode && child.Value != "<<" {
				if keys[child.Value] && err == nil {
					err = Position{d.File, d.Line + child.Line - 1}.Errorf("invalid YAML: key %q already set in map", child.Value)
				}
				keys[child.Value] = true
			}
			total = min(total+size(child), limit+1)
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	if size(&root) > limit {
		return true, d.Errorf("%w", errAliases)
	}
	return len(sizes) > 0, err
}
