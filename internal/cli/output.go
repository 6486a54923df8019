package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"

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

func printAs[T any](out io.Writer, format outputFormat, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if encoded = append(encoded, '\n'); err == nil && format == "yaml" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err == nil {
		_, err = out.Write(encoded)
	}
	return err
}

// table aligns rows as kubectl does. The cells may hold other people's text.
func table(rows [][]string) []byte {
	var out bytes.Buffer
	w := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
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
		tell(stderr, "warning", warning)
	}
}

// tell prints one line that may hold other people's text.
func tell(stderr io.Writer, level, message string) {
	if message != "" {
		_, _ = fmt.Fprintf(stderr, "%s: %s\n", level, text.Printable(message))
	}
}
