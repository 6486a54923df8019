package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var byteOrderMark = []byte("\ufeff")

// normalize returns UTF-8 with Unix line ends and no byte-order mark.
func normalize(file string, content []byte) ([]byte, error) {
	if order, is := utf16Order(content); is {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(content)
		if err != nil || len(content)%2 != 0 {
			return nil, Position{file, 1}.Errorf("the file is UTF-16, but damaged or cut short")
		}
		content = decoded
	}
	for _, fix := range [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\n\ufeff", "\n"}} {
		// The last is for files that were joined with cat, each with its own mark.
		if bytes.Contains(content, []byte(fix[0])) {
			content = bytes.ReplaceAll(content, []byte(fix[0]), []byte(fix[1]))
		}
	}
	content = bytes.TrimPrefix(content, byteOrderMark)

	number := 0
	for line := range bytes.Lines(content) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, Position{file, number}.Errorf("%w", errEncoding)
		}
	}
	return content, nil
}

var errEncoding = errors.New("this is neither UTF-8 nor UTF-16 text; save the file as UTF-8")

// utf16Order recognises UTF-16 by its byte-order mark or, without one, by the zero byte of an ASCII character.
func utf16Order(content []byte) (unicode.Endianness, bool) {
	if len(content) < 2 {
		return unicode.LittleEndian, false
	}
	switch a, b := content[0], content[1]; {
	case a == 0xff && b == 0xfe, a != 0 && b == 0:
		return unicode.LittleEndian, true
	case a == 0xfe && b == 0xff, a == 0 && b != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}
