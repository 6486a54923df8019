package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// Parse returns the objects in one file.
func Parse(file string, content []byte) ([]Object, error) {
	content, err := normalize(file, content)
	if err != nil {
		return nil, err
	}
	var objects []Object
	// JSON may take several bytes for one of YAML.
	room := 8*len(content) + MaxAliasGrowth
	for _, doc := range splitYAML(file, content) {
		if len(doc.text) >= longList && !doc.looksLikeJSON() {
			more, done, err := appendLongList(objects, doc)
			if objects = more; done && err != nil {
				return nil, err
			} else if done {
				continue
			}
		}
		values, err := doc.toJSON()
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if room -= len(value.text); room < 0 {
				return nil, doc.tooManyAliases()
			}
			if objects, err = Append(objects, value.Position, value.text); errors.Is(err, errNotAnObject) && !objectKey.Match(content) {
				return nil, fmt.Errorf("%w; %w", err, errNoObjects)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return objects, nil
}

var (
	errNoObjects = errors.New("nor is anything else in the file")
	// A file with either key at the top of a document, or anywhere in JSON, was meant to hold objects.
	objectKey = regexp.MustCompile(`(?m)(^|[{,"]\s*)(kind|metadata)"?\s*:`)
)

// A document is some text and the line that it starts at.
type document struct {
	Position
	text []byte
}

func (d document) at(offset int) Position {
	return Position{d.File, d.Line + bytes.Count(d.text[:min(offset, len(d.text))], []byte("\n"))}
}

var (
	// YAML allows no such line within a document, not even in a string.
	marker = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	filler = regexp.MustCompile(`^(\s*(#.*)?|%.*)\n?$`)
)

// splitYAML leaves out what comes before each document's first content, so its position is one that people recognise.
func splitYAML(file string, content []byte) []document {
	var docs []document
	start, offset, number, open := 0, 0, 0, false
	for line := range bytes.Lines(content) {
		number++
		end := offset + len(line)
		if (line[0] == '-' || line[0] == '.') && marker.Match(line) {
			open, offset, line = false, offset+len("---"), line[len("---"):]
		}
		if !open && !filler.Match(line) {
			docs = append(docs, document{Position: Position{file, number}})
			start, open = offset, true
		}
		if open {
			docs[len(docs)-1].text = content[start:end]
		}
		offset = end
	}
	return docs
}

// toJSON returns one value for YAML. JSON may have several in a row, as jq prints them.
func (d document) toJSON() ([]document, error) {
	var jsonErr error
	if d.looksLikeJSON() {
		values, err := d.splitJSON()
		if err == nil || len(values) > 0 {
			return values, err
		}
		// It may still be YAML in flow style.
		jsonErr = err
	}
	// Nor is a large dump that was cut short worth a second parser's memory.
	if jsonErr != nil && len(d.text) >= longList {
		return nil, jsonErr
	}
	converted, err := d.fromYAML()
	if err != nil && !errors.Is(err, errTemplate) {
		err = cmp.Or(jsonErr, err)
	}
	return []document{{d.Position, converted}}, err
}

var errTemplate = errors.New("this looks like an unrendered template; render it first, as with helm template")

func (d document) looksLikeJSON() bool { return jsonStart.Match(d.text[:min(len(d.text), 256)]) }

func (d document) fromYAML() ([]byte, error) {
	if err := d.checkAliases(); err != nil {
		return nil, err
	}
	converted, err := yaml.YAMLToJSONStrict(d.text)
	if err != nil && bytes.Contains(d.text, []byte("<<:")) {
		// The strict parser takes a key that overrides a merged one for a duplicate.
		converted, err = yaml.YAMLToJSON(d.text)
	}
	if err == nil {
		return converted, nil
	}
	if template := templateAction.FindIndex(d.text); template != nil {
		return nil, d.at(template[1]).Errorf("%w", errTemplate)
	}
	return nil, d.explainYAML(err)
}

var (
	jsonStart      = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	templateAction = regexp.MustCompile(`(?m)^(?:[^#"'\n{]*[^#"'\n{$])?\{\{`)
	yamlLine       = regexp.MustCompile(`line (\d+): (.*)`)
)

func (d document) splitJSON() ([]document, error) {
	var values []document
	decoder := json.NewDecoder(bytes.NewReader(d.text))
	rest := d
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return values, d.at(int(syntax.Offset)-1).Errorf("invalid JSON: %w", err)
		} else if err != nil {
			return values, d.at(len(bytes.TrimRight(d.text, " \n"))).Errorf("invalid JSON: %w", err)
		}
		end := int(decoder.InputOffset()) - (len(d.text) - len(rest.text))
		values = append(values, document{rest.at(end - len(value)), value})
		rest = document{rest.at(end), rest.text[end:]}
	}
}

// hints are what copying and pasting leaves in a file, and the parser's message does not name.
var hints = []struct{ sign, meaning string }{
	{"\n\t", "a tab; YAML is indented with spaces"},
	{"\u00a0", "a non-breaking space"},
	{"```", "a Markdown code fence"},
}

// explainYAML turns the parser's line, which counts from the document's start, into the file's.
func (d document) explainYAML(err error) error {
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
