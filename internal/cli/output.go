package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// outputFormat is the value of -o. It is empty for the form that is meant for people.
type outputFormat string

func (f *outputFormat) String() string { return string(*f) }

func (*outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(value string) error {
	if value != "json" && value != "yaml" {
		return errors.New("it must be json or yaml")
	}
	*f = outputFormat(value)
	return nil
}

// printAs does not use cli-runtime's JSON printer, which indents by four.
func printAs[T any](out io.Writer, format outputFormat, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if format == "yaml" {
		return new(printers.YAMLPrinter).PrintObj(&runtime.Unknown{Raw: escapeJSON(encoded)}, out)
	}
	_, err = out.Write(append(escapeJSON(encoded), '\n'))
	return err
}

// printResult prints a value as -o asks, or else in the form that is meant for people.
func printResult[T any](out io.Writer, format outputFormat, value T, forPeople func(io.Writer)) error {
	if format != "" {
		return printAs(out, format, value)
	}
	forPeople(out)
	return nil
}

// escapeJSON escapes what encoding/json leaves, such as U+009B: a terminal acts on it, and the YAML parser refuses it.
// That parser cannot read surrogate pairs, and no character above U+FFFF is a control.
func escapeJSON(encoded []byte) (escaped []byte) {
	for _, r := range string(encoded) {
		if r < '\x7f' || r > '\uffff' || unicode.IsGraphic(r) {
			escaped = utf8.AppendRune(escaped, r)
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		}
	}
	return escaped
}

// table aligns rows as kubectl does. The cells may hold other people's text.
func table(rows [][]string) []byte {
	var out bytes.Buffer
	w := printers.GetNewTabWriter(&out)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Printable(cell)
		}
		_, _ = io.WriteString(w, strings.Join(cells, "\t")+"\n")
	}
	_ = w.Flush()
	return out.Bytes()
}

// items is the JSON of a command that lists.
type items[T any] struct {
	Items    []T      `json:"items"`
	Warnings []string `json:"warnings,omitempty"`
}

func warn(stderr io.Writer, warnings []string) {
	for _, warning := range warnings {
		printMessage(stderr, "warning", warning)
	}
}

// printMessage prints one line that may hold other people's text.
func printMessage(stderr io.Writer, level, message string) {
	if message != "" {
		_, _ = fmt.Fprintf(stderr, "%s: %s\n", level, text.Printable(message))
	}
}
