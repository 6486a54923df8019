package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text hands out the lines of a file, a document at a time, in UTF-8 with Unix line ends.
type text struct {
	source *bufio.Scanner
	// line is the current one, at Position. A very long one comes in pieces, and continued marks all but the first.
	Position
	line      []byte
	continued bool
	// hasObjectKey is whether any line so far shows that the file was meant to hold objects.
	hasObjectKey bool
	spare        []byte
	size         int64
	ended        bool
	err          error
}

const linePiece = 16 << 10

var (
	errEncoding = errors.New("this is neither UTF-8 nor UTF-16 with a byte-order mark; save the file as UTF-8")
	objectKey   = regexp.MustCompile(`(^|[{,"]\s*)(kind|metadata)"?\s*:`)
	// YAML allows no such line within a document, not even in a string.
	marker = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	filler = regexp.MustCompile(`^(\s*(#.*)?|%.*)\n?$`)
)

func newText(file string, from io.Reader) *text {
	source := bufio.NewScanner(transform.NewReader(from, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)))
	source.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		switch end := bytes.IndexAny(data, "\r\n"); {
		case end >= 0 && data[end] == '\n':
			return end + 1, data[:end+1], nil
		case end >= 0 && (end+1 < len(data) || atEOF):
			return len(data) - len(bytes.TrimPrefix(data[end+1:], []byte("\n"))), append(data[:end], '\n'), nil
		case end < 0 && len(data) >= linePiece, atEOF && len(data) > 0:
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return &text{source: source, Position: Position{File: file}}
}

// next moves on by a line.
func (t *text) next() {
	t.continued = len(t.line) > 0 && t.line[len(t.line)-1] != '\n'
	if !t.continued {
		t.Line++
	}
	t.ended = t.ended || !t.source.Scan()
	t.line = t.source.Bytes()
	t.size += int64(len(t.line))
	switch err := t.source.Err(); {
	case t.err != nil:
	case bytes.IndexByte(t.line, 0) >= 0, t.ended && errors.Is(err, encoding.ErrInvalidUTF8):
		t.err = t.Errorf("%w", errEncoding)
	case t.ended && err != nil:
		t.err = Position{File: t.File}.Errorf("%w", err)
	case t.size > MaxFileSize:
		t.err = Position{File: t.File}.Errorf("%w", errTooLarge)
	}
	t.ended = t.ended || t.err != nil
	if !t.continued {
		// Files that were joined with cat each have their own mark.
		t.line = bytes.TrimPrefix(t.line, []byte("\ufeff"))
	}
	t.hasObjectKey = t.hasObjectKey || objectKey.Match(t.line)
}

func (t *text) inDocument() bool {
	return !t.ended && (t.continued || len(t.line) == 0 || (t.line[0] != '-' && t.line[0] != '.') || !marker.Match(t.line))
}

// nextDocument returns the start of one, which is all of it unless it is long. It leaves out what comes before the
// first content, so the position is one that people recognise.
func (t *text) nextDocument() document {
	for ; !t.ended; t.next() {
		if !t.inDocument() {
			t.line = t.line[len("---"):]
		}
		// Content may follow a whole piece of spaces.
		if !t.continued && (!filler.Match(t.line) || len(bytes.TrimLeft(t.line, " \t")) == 0 && len(t.line) >= linePiece) {
			break
		}
	}
	d := document{Position: t.Position}
	for ; t.inDocument() && len(d.text) < longDocument; t.next() {
		d.text = append(d.text, t.line...)
	}
	return d
}

// take returns the next line of a document and its number: first those of its start, which it uses up, and then the
// file's. The line is valid until the next call, and nil at the end.
func (t *text) take(start *document) (line []byte, number int) {
	if len(start.text) == 0 && t.inDocument() {
		t.spare = append(t.spare[:0], t.line...)
		start.Line, start.text = t.Line, t.spare
		t.next()
	}
	for line := range bytes.Lines(start.text) {
		start.text, start.Line = start.text[len(line):], start.Line+1
		return line, start.Line - 1
	}
	return nil, 0
}
