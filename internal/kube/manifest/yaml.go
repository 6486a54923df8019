package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

var (
	// firstItem ends with the dash that starts each item.
	firstItem      = regexp.MustCompile(`(?m)^items: *(?:#.*)?\n(?: *(?:#.*)?\n)*( *- )`)
	templateAction = regexp.MustCompile(`(?m)^(?:[^#"'\n{]*[^#"'\n{$])?\{\{`)
	yamlLine       = regexp.MustCompile(`line (\d+): (.*)`)
	errTemplate    = errors.New("this looks like an unrendered template; render it first, as with helm template")
)

func (s *scanner) yaml(start document) error {
	position, list := start.Position, &longList{visit: s.visit}
	var itemErr error
	if len(start.text) >= longDocument {
		var err error
		if start, itemErr, err = s.yamlItems(start, list); err != nil {
			return err
		}
	}
	for ; s.inDocument(); s.next() {
		start.text = append(start.text, s.line...)
		if len(start.text) > MaxYAMLSize {
			return cmp.Or(itemErr, position.Errorf("%w", errYAMLTooLarge))
		}
	}
	converted, _, err := s.toJSON(start)
	if err != nil {
		return err
	}
	return list.end(document{position, converted})
}

// yamlItems adds each item by itself, up to the first that has an anchor or does not parse alone. It returns the start
// of the document without them, numbered so that the lines after them are right.
func (s *scanner) yamlItems(start document, list *longList) (rest document, itemErr, err error) {
	match := firstItem.FindSubmatchIndex(start.text)
	if match == nil {
		return start, nil, nil
	}
	head, dash := document{start.Position, start.text[:match[2]]}, start.text[match[2]:match[3]]
	if converted, anchors, err := s.toJSON(head); err != nil || anchors || json.Unmarshal(converted, &list.TypeMeta) != nil {
		return start, nil, nil //nolint:nilerr // Reading it whole reports that.
	}
	start = document{start.at(match[2]), start.text[match[2]:]}
	first := start.Line
	line, number := s.take(&start)
	for bytes.HasPrefix(line, dash) {
		item := document{Position: Position{s.File, number}}
		for last := number; line != nil && len(item.text) <= MaxYAMLSize && (number == last || strings.IndexByte(" #\n", line[0]) >= 0 && !bytes.HasPrefix(line, dash)); {
			item.text, last = append(item.text, line...), number
			line, number = s.take(&start)
		}
		if len(item.text) > MaxYAMLSize {
			return rest, nil, item.Errorf("%w", errYAMLTooLarge)
		}
		// Without its dash it is a document.
		item.text[len(dash)-2] = ' '
		converted, anchors, err := s.toJSON(item)
		if err != nil || anchors {
			line, number, itemErr = slices.Concat(dash, item.text[len(dash):], line), item.Line, err
			break
		}
		if err := list.add(document{item.Position, converted}); err != nil {
			return rest, nil, err
		}
	}
	head.Line += max(number-first, 0)
	return document{head.Position, slices.Concat(head.text, line, start.text)}, itemErr, nil
}

// flowYAML reads what looked like JSON, and is not.
func (s *scanner) flowYAML(d document, jsonErr error) error {
	converted, _, err := s.toJSON(d)
	if errors.Is(err, errTemplate) {
		return err
	} else if err != nil {
		return jsonErr
	}
	return s.visit.value(document{d.Position, converted}, nil)
}

func (s *scanner) toJSON(d document) (converted []byte, anchors bool, err error) {
	convert := yaml.YAMLToJSONStrict
	if bytes.Contains(d.text, []byte("<<:")) {
		// The strict parser takes a key that overrides a merged one for a duplicate, so checkNodes looks for those.
		convert = yaml.YAMLToJSON
	}
	if anchors, err = d.checkNodes(); err != nil {
		return nil, false, err
	}
	if converted, err = convert(d.text); err != nil {
		return nil, false, d.explainYAML(err)
	}
	// JSON may take several bytes for one of YAML.
	s.room += 8*len(d.text) - len(converted)
	if s.room < 0 {
		return nil, false, d.Errorf("%w", errAliases)
	}
	return converted, anchors, nil
}

func (d document) at(offset int) Position {
	return Position{d.File, d.Line + bytes.Count(d.text[:offset], []byte("\n"))}
}

// hints are what copying and pasting leaves in a file, and the parser's message does not name.
var hints = []struct{ sign, meaning string }{
	{"\n\t", "a tab; YAML is indented with spaces"},
	{"\u00a0", "a non-breaking space"},
	{"```", "a Markdown code fence"},
}

// explainYAML turns the parser's line, which counts from the document's start, into the file's.
func (d document) explainYAML(err error) error {
	if template := templateAction.FindIndex(d.text); template != nil {
		return d.at(template[1]).Errorf("%w", errTemplate)
	}
	position, cause := d.Position, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlLine.FindStringSubmatch(cause); match != nil {
		line, _ := strconv.Atoi(match[1])
		position.Line, cause = d.Line+line-1, match[2]
	}
	for _, hint := range hints {
		if at := bytes.Index(d.text, []byte(hint.sign)); at >= 0 {
			cause += fmt.Sprintf(" (line %d has %s)", d.at(at+len(hint.sign)).Line, hint.meaning)
			break
		}
	}
	return position.Errorf("invalid YAML: %s", cause)
}
