// Package archive reads tar, gzip and zip as streams, within limits, and writes files to an archive or a folder.
// Nothing that it reads reaches the disk, so the names in an archive are only names.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// The limits on one archive.
const (
	// MaxSize is the most that it may expand to.
	MaxSize = 8 << 30
	// MaxEntries counts files, folders and links.
	MaxEntries = 500_000
	// MaxRatio is the most times its size that it may expand to, once it is past ratioFrom. It spares reading MaxSize
	// to find out. Dumps stay under 100, and one repeated byte reaches 1,000.
	MaxRatio  = 500
	ratioFrom = 64 << 20
)

var (
	errTooLarge   = fmt.Errorf("it expands to more than %d GiB; unpack what you need, and give the folder", MaxSize>>30)
	errTooMany    = fmt.Errorf("it has more than %d entries; unpack what you need, and give the folder", MaxEntries)
	errRatio      = fmt.Errorf("it expands to more than %d times its size, which no dump does", MaxRatio)
	errZipInAPipe = errors.New("a zip archive cannot be read from a pipe; give its file name")
)

// A Visitor is given a file's path within its archive, with slashes. The content is valid until it returns.
type Visitor func(name string, content io.Reader)

// Walk visits the regular files of an archive, which it knows by its first bytes. Anything else is visited once, with
// an empty name, and decompressed if it is gzip.
func Walk(from io.Reader, visit Visitor) error {
	packed := &counter{from: from}
	content := bufio.NewReaderSize(packed, 64<<10)
	switch {
	case hasAt(content, 0, "PK\x03\x04"), hasAt(content, 0, "PK\x05\x06"):
		return explain(walkZip(from, visit))
	case hasAt(content, 0, "\x1f\x8b"):
		return explain(walkGzip(content, packed, visit))
	}
	return explain(walkPlain(content, visit))
}

func hasAt(from *bufio.Reader, offset int, magic string) bool {
	// A short file is no archive, and its reader meets any other error again.
	start, _ := from.Peek(offset + len(magic))
	return len(start) > offset && bytes.Equal(start[offset:], []byte(magic))
}

func explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("the archive is cut short or damaged: %w", err)
	}
	return err
}

func walkGzip(from io.Reader, packed *counter, visit Visitor) error {
	unzipped, err := gzip.NewReader(from)
	if err != nil {
		return err
	}
	expanded := &counter{from: unzipped, packed: packed}
	if err := walkPlain(bufio.NewReaderSize(expanded, 64<<10), visit); err != nil {
		return cmp.Or(expanded.err, err)
	}
	// The checksum comes last.
	_, err = io.Copy(io.Discard, expanded)
	return err
}

func walkPlain(from *bufio.Reader, visit Visitor) error {
	if !hasAt(from, 257, "ustar\x00") && !hasAt(from, 257, "ustar  \x00") {
		visit("", from)
		return nil
	}
	entries, room := tar.NewReader(from), int64(MaxSize)
	for count := 1; ; count++ {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case count > MaxEntries:
			return errTooMany
		case header.Size > room:
			return errTooLarge
		case header.Typeflag == tar.TypeReg:
			visit(clean(header.Name), entries)
		}
		room -= max(header.Size, 0)
	}
}

func walkZip(from io.Reader, visit Visitor) error {
	file, isFile := from.(*os.File)
	if !isFile {
		return errZipInAPipe
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errZipInAPipe)
	}
	entries, err := zip.NewReader(file, info.Size())
	if err != nil {
		return err
	}
	if len(entries.File) > MaxEntries {
		return errTooMany
	}
	// The reader fails on an entry that is longer than it says.
	var size int64
	for _, entry := range entries.File {
		size += int64(min(entry.UncompressedSize64, MaxSize+1)) //nolint:gosec // It fits.
	}
	if err := checkSize(size, info.Size()); err != nil {
		return err
	}
	for _, entry := range entries.File {
		if !entry.Mode().IsRegular() {
			continue
		}
		if entry.Flags&1 != 0 {
			return errors.New("it is encrypted; unpack it, and give the folder")
		}
		content, err := entry.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
		visit(clean(entry.Name), content)
		_ = content.Close() // Its errors were those of reading.
	}
	return nil
}

// clean also takes the backslashes that Windows PowerShell writes.
func clean(name string) string {
	return cmp.Or(path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:], ".")
}

func checkSize(expanded, packed int64) error {
	switch {
	case expanded > MaxSize:
		return errTooLarge
	case expanded > ratioFrom && expanded/MaxRatio > packed:
		return errRatio
	}
	return nil
}

// A counter counts what is read. One that is unpacked from another keeps to the limits.
type counter struct {
	from   io.Reader
	packed *counter
	size   int64
	err    error
}

func (c *counter) Read(into []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.from.Read(into)
	c.size += int64(n)
	if c.packed != nil {
		c.err = checkSize(c.size, c.packed.size)
	}
	return n, err
}
